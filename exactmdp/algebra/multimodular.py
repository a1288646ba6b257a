"""Integer functions of a rational matrix, from their values modulo enough primes."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from math import prod

from flint import fmpz, fmpz_mat, nmod_mat

from exactmdp.algebra.matrices import integer_matrix
from exactmdp.algebra.rows import Row
from exactmdp.budget import Budget
from exactmdp.errors import OutOfBudget
from exactmdp.tuning import TUNING


def entry_bits(matrix: fmpz_mat) -> int:
    """Return the length of a matrix's longest entry."""
    return int(max(map(fmpz.bit_length, matrix.entries()), default=0))


def flint_seconds(size: int, bits: int, sides: int = 1) -> float:
    """Guess how long flint takes to solve a dense system, if the solution is as long as may be.

    The guess is about twice the time on a current machine.
    """
    steps = size**2 * (size + 50) * (sides + 3) * bits * (1 + min(bits, 2_000 + bits / 50) / 200)
    return steps / TUNING.flint_steps_per_second


def require_time_to_solve(size: int, bits: int, budget: Budget) -> None:
    """Refuse a dense system on which flint would take well over the time that is left."""
    if flint_seconds(size, bits) > 3 * budget.remaining + 1:
        raise _too_slow(size)


def require_time_modulo_prime(size: int, budget: Budget) -> None:
    """Refuse a matrix so large that one elimination modulo a prime would outlast the budget."""
    if 4 * size**3 > TUNING.flint_steps_per_second * (budget.remaining + 1):
        raise _too_slow(size)


def _too_slow(size: int) -> OutOfBudget:
    return OutOfBudget(f"solving {size:,} equations by elimination would outlast the budget")


def _primes() -> Iterator[int]:
    return (p for p in count(2**62 - 1, -2) if fmpz(p).is_prime())


def determinant(matrix: fmpz_mat, budget: Budget) -> int:
    """Return a determinant, one prime at a time unless flint will find it within the budget."""
    size = matrix.nrows()
    if flint_seconds(size, entry_bits(matrix), 8) <= budget.remaining + 0.1:
        return int(matrix.det())
    require_time_modulo_prime(size, budget)
    lengths = (sum(map(abs, line)).bit_length() for line in matrix.tolist())
    found, modulus, primes, bits = 0, 1, _primes(), sum(lengths) + 2
    while modulus.bit_length() <= bits:
        budget.check("computing the determinant")
        p = next(primes)
        found += (int(nmod_mat(matrix, p).det()) - found) * pow(modulus, -1, p) % p * modulus
        modulus *= p
    return found - modulus if 2 * found > modulus else found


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
    require_time_modulo_prime(size, budget)
    numerators = integer_matrix(rows, size)
    primes = (p for p in _primes() if scale % p)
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
