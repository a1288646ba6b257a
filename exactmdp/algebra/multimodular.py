"""Integer functions of a rational matrix, from their values modulo enough primes."""

from collections.abc import Callable, Sequence
from itertools import count
from math import prod

from flint import fmpz, fmpz_mat, nmod_mat

from exactmdp.algebra.matrices import integer_matrix
from exactmdp.algebra.rows import Row
from exactmdp.budget import Budget


def cleared_image(
    rows: Sequence[Row], image: Callable[[nmod_mat], nmod_mat], bound: int | fmpz, budget: Budget
) -> fmpz_mat:
    """Return image(P) times the product of the denominators of P's square `rows`, exactly.

    `image` is a polynomial map, evaluated modulo primes. The caller guarantees that the result is
    integral, and that no entry of image(P) exceeds `bound` in size. flint's rational routines
    would bring all the rows to one enormous denominator.

    >>> def determinant(P):
    ...     return nmod_mat([[P.det()]], P.modulus())
    >>> cleared_image([Row((1,), (1,), 3), Row((0, 1), (2, 1), 5)], determinant, 1, Budget())
    [-2]
    """
    size, scale = len(rows), prod(row.denominator for row in rows)
    numerators = integer_matrix(rows, size)
    primes = (p for p in count(2**62 - 1, -2) if fmpz(p).is_prime() and scale % p)
    found, modulus = fmpz_mat(0, 0), fmpz(1)
    while modulus <= 2 * scale * bound or modulus == 1:
        budget.check(f"finding polynomials of degree {size:,}")
        p = next(primes)
        units = nmod_mat(size, size, p)
        for s, row in enumerate(rows):
            units[s, s] = pow(row.denominator, -1, p)
        residues = image(units * nmod_mat(numerators, p)) * (scale % p)
        if modulus == 1:
            found = fmpz_mat(residues.nrows(), residues.ncols())
        step = (residues - nmod_mat(found, p)) * pow(int(modulus), -1, p)
        balanced = [x - p if 2 * x > p else x for x in map(int, step.entries())]
        found += fmpz_mat(found.nrows(), found.ncols(), balanced) * modulus
        modulus *= p
    return found
