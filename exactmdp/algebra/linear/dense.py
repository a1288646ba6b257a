"""Solves with many right sides at once, in flint's dense matrices."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import lcm
from operator import mul

from exactmdp.algebra.linear.system import BellmanSystem
from exactmdp.algebra.matrices import integer_matrix, rows_of, solve_dense
from exactmdp.algebra.products import bellman_matrix, combine, restricted
from exactmdp.algebra.rows import Row, make_row
from exactmdp.budget import Budget

# flint cannot be interrupted, so it gets the right sides in batches.
_COLUMNS_AT_ONCE = 100
_ROWS_AT_ONCE = 32


def left_solve_dense(system: BellmanSystem, left: Sequence[Row], budget: Budget) -> Iterator[Row]:
    """Yield each row times (I - gamma P)^-1."""
    n = len(system.rows)
    matrix = bellman_matrix(system.rows, range(n), system.gamma, n).transpose()
    for start in range(0, len(left), _ROWS_AT_ONCE):
        budget.check()
        batch = left[start : start + _ROWS_AT_ONCE]
        solved = solve_dense(matrix, integer_matrix(batch, n).transpose())
        numerators, denominator = solved.numer_denom()
        for line, row in zip(numerators.transpose().tolist(), batch):
            scaled = list(map(mul, map(int, line), system.scales))
            yield make_row(range(n), scaled, int(denominator) * row.denominator)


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
        parts.append(
            [
                Row(tuple(batch[j] for j in row.columns), row.numerators, row.denominator)
                for row in solved
            ]
        )
    return parts[0] if len(parts) == 1 else [combine((1, p) for p in row) for row in zip(*parts)]
