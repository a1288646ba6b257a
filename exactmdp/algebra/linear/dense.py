"""Solves with many right sides at once, in flint's dense matrices."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import lcm

from flint import fmpz_mat

from exactmdp.algebra.linear.system import BellmanSystem
from exactmdp.algebra.matrices import integer_matrix, rows_of, solve_dense
from exactmdp.algebra.numbers import Number
from exactmdp.algebra.products import bellman_matrix, combine, restricted
from exactmdp.algebra.rows import Row, make_row, renumbered
from exactmdp.budget import Budget

# flint cannot be interrupted, so it gets the right sides in batches.
_COLUMNS_AT_ONCE = 100
_ROWS_AT_ONCE = 32
_SMALL_INVERSE = 50


def left_solve_dense(
    system: BellmanSystem, left: Sequence[Row], factor: Number, budget: Budget
) -> Iterator[Row]:
    """Yield each row times `factor` (I - gamma P)^-1."""
    n = len(system.rows)
    matrix = bellman_matrix(system.rows, range(n), system.gamma, n)
    scales = fmpz_mat(n, n)
    for s, scale in enumerate(system.scales):
        scales[s, s] = scale * factor.numerator
    # For many rows, products with one small inverse are quicker than solves.
    inverted = n <= min(_SMALL_INVERSE, len(left))
    if inverted:
        scales, common = solve_dense(matrix, scales).numer_denom()
    for start in range(0, len(left), _ROWS_AT_ONCE):
        budget.check()
        batch = left[start : start + _ROWS_AT_ONCE]
        given = integer_matrix(batch, n)
        if not inverted:
            solved, common = solve_dense(matrix.transpose(), given.transpose()).numer_denom()
            given = solved.transpose()
        flat = list(map(int, (given * scales).entries()))
        denominator = int(common) * factor.denominator
        for k, row in enumerate(batch):
            yield make_row(range(n), flat[k * n : (k + 1) * n], denominator * row.denominator)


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
    parts: list[list[Row]] = []
    for start in range(0, len(columns), _COLUMNS_AT_ONCE):
        budget.check(f"solving column {start + 1:,} of {len(columns):,}")
        batch = columns[start : start + _COLUMNS_AT_ONCE]
        sides = integer_matrix(restricted(cleared, batch), len(batch))
        solved = rows_of(solve_dense(A, sides))
        parts.append([renumbered(row, batch) for row in solved])
    return parts[0] if len(parts) == 1 else [combine((1, p) for p in row) for row in zip(*parts)]
