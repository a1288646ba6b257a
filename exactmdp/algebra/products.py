"""Linear combinations of sparse rows, and systems whose right-hand sides are sparse rows."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import compress
from math import inf, lcm
from typing import cast

from flint import fmpq_mat, fmpz_mat

from exactmdp.algebra.graphs import strong_components
from exactmdp.algebra.linear import Resolvent
from exactmdp.algebra.matrices import integer_matrix, rows_of
from exactmdp.algebra.numbers import fraction
from exactmdp.algebra.rows import ZERO_ROW, Row, dense_numerators, make_row, sparse_row
from exactmdp.budget import Budget
from exactmdp.errors import OutOfBudget

_LONG_ROW = 32
_COLUMNS_AT_ONCE = 100  # flint cannot be interrupted, so it gets the columns in batches
_MOST_BYTES = 2 * 10**9
_ENTRY_BYTES = 48  # a short Python integer, its column, and a reference to each


class OutOfRoom(OutOfBudget):
    """A matrix has outgrown its `MemoryLimit`."""


class MemoryLimit:
    """Counts the entries of a growing matrix, and stops it before it exhausts the memory."""

    def __init__(self, most_entries: float = inf) -> None:
        self._most_entries = most_entries
        self._entries = self._bytes = 0

    def take(self, count: int, denominator: int) -> None:
        """Count more entries, each about as long as their denominator, or raise `OutOfRoom`."""
        self._entries += count
        self._bytes += count * (_ENTRY_BYTES + denominator.bit_length() // 8)
        if self._entries > self._most_entries or self._bytes > _MOST_BYTES:
            raise OutOfRoom(
                f"an exact matrix grew too large to hold, at {self._entries:,} entries and "
                f"{self._bytes // 10**6:,} MB"
            )


def combine(terms: Iterable[tuple[int, Row]], denominator: int = 1) -> Row:
    """Return the sum of coefficient * row, divided by a positive integer."""
    used = [term for term in terms if term[1].columns]
    if not used:
        return ZERO_ROW
    common = lcm(*[row.denominator for _, row in used])
    if len(used[0][1].columns) >= _LONG_ROW:
        width = max([row.columns[-1] for _, row in used]) + 1
        if 3 * sum([len(row.columns) for _, row in used]) >= 2 * width * len(used):
            line = [0] * width
            for coefficient, row in used:
                factor = coefficient * (common // row.denominator)
                line = [t + factor * x for t, x in zip(line, dense_numerators(row, width))]
            return make_row(range(width), line, common * denominator)
    total: dict[int, int] = {}
    for coefficient, (columns, numerators, bottom) in used:
        factor = coefficient * (common // bottom)
        for column, numerator in zip(columns, numerators):
            total[column] = total.get(column, 0) + factor * numerator
    order = sorted(total)
    return make_row(order, [total[column] for column in order], common * denominator)


def times(row: Row, matrix: Sequence[Row]) -> Row:
    """Return a row times a matrix."""
    return combine(zip(row.numerators, map(matrix.__getitem__, row.columns)), row.denominator)


def is_dense(rows: Sequence[Row], width: int) -> bool:
    """Tell whether flint's dense matrices will beat sparse loops on these rows."""
    return width <= 40 or 12 * sum(len(row.columns) for row in rows) >= len(rows) * width


def bellman_matrix(
    rows: Sequence[Row], owners: Iterable[int], gamma: Fraction, width: int
) -> fmpz_mat:
    """Return E - gamma * rows, each row multiplied by its own denominator and by gamma's."""
    matrix = integer_matrix(rows, width) * -gamma.numerator
    for i, (row, owner) in enumerate(zip(rows, owners)):
        matrix[i, owner] += gamma.denominator * row.denominator
    return matrix


def solve_rows(
    rows: Sequence[Row],
    gamma: Fraction,
    right: Sequence[Row],
    budget: Budget,
    most_entries: float = inf,
) -> list[Row]:
    """Return the exact X with X = right + gamma * rows * X, for square substochastic rows.

    Strong components are solved one by one, each on the columns that reach it, so a sparse X
    costs time in proportion to its entries. It raises `OutOfRoom` beyond `most_entries`.
    """
    top, bottom = gamma.numerator, gamma.denominator
    X = [ZERO_ROW] * len(rows)
    solved: set[int] = set()
    room = MemoryLimit(most_entries)
    for done, block in enumerate(strong_components([row.columns for row in rows])):
        block.sort()
        # X is still zero inside the block, so this gathers only what flows in from outside.
        known = [
            right[s]
            if solved.isdisjoint(rows[s].columns)
            else combine([(bottom, right[s]), (top, times(rows[s], X))], bottom)
            for s in block
        ]
        if any(row.columns for row in known):
            budget.check(f"solving, at component {done:,}")
            inside = restricted([rows[s] for s in block], block)
            for s, row in zip(block, _solve_block(inside, gamma, known, budget)):
                room.take(len(row.columns), row.denominator)
                X[s] = row
            solved.update(block)
    return X


def restricted(rows: Sequence[Row], kept: Sequence[int]) -> list[Row]:
    """Return the rows on the `kept` columns, renumbered in that order."""
    position = {column: j for j, column in enumerate(kept)}
    result = []
    for columns, numerators, denominator in rows:
        pairs = sorted((position[c], x) for c, x in zip(columns, numerators) if c in position)
        result.append(make_row([c for c, _ in pairs], [x for _, x in pairs], denominator))
    return result


def _solve_block(rows: list[Row], gamma: Fraction, right: list[Row], budget: Budget) -> list[Row]:
    size = len(rows)
    if size == 1:
        factor = 1 / (1 - gamma * fraction(sum(rows[0].numerators), rows[0].denominator))
        return [combine([(factor.numerator, right[0])], factor.denominator)]
    columns = sorted({column for row in right for column in row.columns})
    if is_dense(rows, size):
        return _solve_dense(rows, gamma, right, columns, budget)
    by_column: dict[int, list[tuple[int, Fraction]]] = {column: [] for column in columns}
    for s, row in enumerate(right):
        for column, numerator in zip(row.columns, row.numerators):
            by_column[column].append((s, fraction(numerator, row.denominator)))
    resolvent, room = Resolvent(rows, gamma), MemoryLimit()
    found: list[list[tuple[int, Fraction]]] = [[] for _ in rows]
    for done, (column, given) in enumerate(by_column.items()):
        budget.check(f"solving column {done + 1:,} of {len(columns):,}")
        b: list[int | Fraction] = [0] * size
        for s, value in given:
            b[s] = value
        numerators, denominator = resolvent.solve(b, budget)
        reached = list(compress(range(size), numerators))
        room.take(len(reached), denominator)
        for s in reached:
            found[s].append((column, fraction(numerators[s], denominator)))
    return list(map(sparse_row, found))


def _solve_dense(
    rows: list[Row], gamma: Fraction, right: list[Row], columns: list[int], budget: Budget
) -> list[Row]:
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
        solved = rows_of(cast(fmpq_mat, A.solve(sides)))
        parts.append(
            [
                Row(tuple(batch[j] for j in row.columns), row.numerators, row.denominator)
                for row in solved
            ]
        )
    return parts[0] if len(parts) == 1 else [combine((1, p) for p in row) for row in zip(*parts)]
