"""Quick guesses at a short L or L^-1. They decide nothing."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from flint import nmod_mat

from exactmdp.algebra.linear.reconstruction import ratio_from_residue, vector_from_residues
from exactmdp.algebra.products import bellman_matrix, combine, is_dense
from exactmdp.algebra.rows import Row, difference, make_row
from exactmdp.orbit.value_map import ValueMap

PRIME = 2**62 - 57
_SHORT = 2**30


def guesses(first: Sequence[Row], second: Sequence[Row], gamma: Fraction) -> Iterator[ValueMap]:
    """Yield candidates for formula (20), given a policy's rows under P and under Q."""
    n = len(first)
    steps = {difference(second[s], first[s]) for s in {0, n // 2, n - 1}}
    if len(steps) == 1 and (step := steps.pop()).columns:
        # A changed restart adds the same step to every row: L = I + 1 step gamma / (1 - gamma).
        top, bottom = gamma.as_integer_ratio()
        yield ValueMap((combine([(top, step)], bottom - top),) * n)
    if first != second and is_dense([*first, *second], n):
        yield from _modular(first, second, gamma)


def _modular(first: Sequence[Row], second: Sequence[Row], gamma: Fraction) -> Iterator[ValueMap]:
    """Yield L and then L^-1, from one solve modulo a prime, where they look short."""
    n = len(first)
    if any(row.denominator % PRIME == 0 for row in (*first, *second)):
        return
    P, Q = (nmod_mat(bellman_matrix(rows, range(n), gamma, n), PRIME) for rows in (first, second))
    ratios = nmod_mat(n, n, PRIME)
    for s in range(n):
        ratios[s, s] = second[s].denominator * pow(first[s].denominator, -1, PRIME) % PRIME
    P = ratios * P  # now each row of both is scaled by the same number
    for inverse, source, target in ((False, Q, P), (True, P, Q)):
        try:
            # One column is far cheaper than all, and shows whether the entries are short.
            column = source.solve(target * nmod_mat(n, 1, [1] + [0] * (n - 1), PRIME))
            if any(ratio_from_residue(int(x), PRIME) is None for x in column.entries()[:12]):
                continue
            offset = _short_rows(source.solve(target - source))
        except ZeroDivisionError:
            continue
        if offset is not None:
            yield ValueMap(offset, inverse)


def _short_rows(matrix: nmod_mat) -> tuple[Row, ...] | None:
    n = matrix.ncols()
    flat = list(map(int, matrix.entries()))
    rows = []
    denominator = 1
    for start in range(0, n * n, n):
        residues = flat[start : start + n]
        # Rows tend to share a denominator, and then no entry needs reconstructing.
        numerators: Sequence[int] = [(x * denominator + _SHORT) % PRIME - _SHORT for x in residues]
        if max(numerators) > _SHORT:
            if (found := vector_from_residues(residues, PRIME)) is None:
                return None
            numerators, denominator = found
        rows.append(make_row(range(n), numerators, denominator))
    return tuple(rows)
