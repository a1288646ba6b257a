"""Solves with many right sides at once, in dense matrices."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import lcm
from operator import mul

from flint import fmpz_mat

from exactmdp.algebra.linear.system import BellmanSystem
from exactmdp.algebra.matrices import integer_matrix, solve_dense
from exactmdp.algebra.multimodular import entry_bits, flint_seconds
from exactmdp.algebra.numbers import Number
from exactmdp.algebra.products import bellman_matrix, combine, diagonal_matrix, restricted
from exactmdp.algebra.rows import Row, make_row
from exactmdp.budget import Budget
from exactmdp.tuning import TUNING

_ENTRIES_AT_ONCE = 50_000  # of a solution that is handed on row by row
_ROWS_AT_ONCE = 32
_FEW_SIDES = 4
_SMALL_INVERSE = 50


def solve_integers(A: fmpz_mat, B: fmpz_mat, budget: Budget) -> tuple[list[list[int]], int]:
    """Return the rows of A^-1 B over one denominator. A singular A raises ZeroDivisionError."""
    size, sides = B.nrows(), B.ncols()
    seconds = flint_seconds(size, entry_bits(A) + entry_bits(B) // size, sides)
    # flint cannot be interrupted. It is the faster for a few right sides, and on a small matrix.
    quick = sides < _FEW_SIDES or size <= TUNING.dense_block_unknowns
    if seconds > max(TUNING.longest_flint_solve, budget.remaining if quick else 0):
        from exactmdp.algebra.linear.lifting import lift

        return lift(A, B, budget)
    numerators, denominator = solve_dense(A, B).numer_denom()
    return [list(map(int, line)) for line in numerators.tolist()], int(denominator)


def left_solve_dense(
    system: BellmanSystem, left: Sequence[Row], factor: Number, budget: Budget
) -> Iterator[Row]:
    """Yield each row times `factor` (I - gamma P)^-1."""
    n = len(system.rows)
    matrix = bellman_matrix(system.rows, range(n), system.gamma, n)
    scales = [scale * factor.numerator for scale in system.scales]
    # For many rows, products with one small inverse are quicker than solves.
    inverse = None
    if n <= min(_SMALL_INVERSE, len(left)):
        lines, common = solve_integers(matrix, diagonal_matrix(scales), budget)
        inverse = fmpz_mat(lines)
    step = _ROWS_AT_ONCE if inverse is not None else max(_ROWS_AT_ONCE, _ENTRIES_AT_ONCE // n)
    for start in range(0, len(left), step):
        budget.check()
        batch = left[start : start + step]
        given = integer_matrix(batch, n)
        if inverse is None:
            lines, common = solve_integers(matrix.transpose(), given.transpose(), budget)
            solved = (list(map(mul, line, scales)) for line in zip(*lines))
        else:
            solved = (list(map(int, line)) for line in (given * inverse).tolist())
        for row, line in zip(batch, solved):
            budget.check()
            yield make_row(range(n), line, common * factor.denominator * row.denominator)


def right_solve_dense(
    rows: list[Row], gamma: Fraction, right: list[Row], columns: list[int], budget: Budget
) -> list[Row]:
    """Return X = right + gamma P X, where `right` is zero outside the `columns`."""
    size = len(rows)
    # Each equation is cleared of its own denominators, so no common multiple of them all arises.
    scales = [
        lcm(gamma.denominator * row.denominator, b.denominator) for row, b in zip(rows, right)
    ]
    factors = [scale // (gamma.denominator * row.denominator) for row, scale in zip(rows, scales)]
    widened = [Row(c, tuple(x * k for x in xs), d * k) for (c, xs, d), k in zip(rows, factors)]
    A = bellman_matrix(widened, range(size), gamma, size)
    cleared = [combine([(scale, b)]) for scale, b in zip(scales, right)]
    return solved_rows(
        A, integer_matrix(restricted(cleared, columns), len(columns)), columns, budget
    )


def solved_rows(A: fmpz_mat, B: fmpz_mat, columns: Sequence[int], budget: Budget) -> list[Row]:
    """Return A^-1 B as sparse rows, on these ascending columns."""
    lines, denominator = solve_integers(A, B, budget)
    rows = []
    for line in lines:
        budget.check("solving exactly")
        rows.append(make_row(columns, line, denominator))
    return rows
