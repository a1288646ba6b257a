"""Sparse rational rows: integers over one denominator for each row.

Rows estimated from counts all have different denominators, whose common multiple is enormous.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import compress, repeat
from math import gcd
from operator import eq, mul
from typing import NamedTuple

from exactmdp.algebra.numbers import Integer, Number, Ratio, fraction, over_common_denominator


class Row(NamedTuple):
    """A sparse vector, with `numerators[k] / denominator` in `columns[k]`.

    The columns ascend, no numerator is zero and the integers share no factor, so two rows are equal
    exactly when their tuples are.
    """

    columns: tuple[int, ...]
    numerators: tuple[int, ...]
    denominator: int


class ScaledVector(NamedTuple):
    """A dense vector, as numerators over one positive denominator, not always reduced."""

    numerators: Sequence[int]
    denominator: int

    @classmethod
    def of(cls, numerators: Iterable[Integer], denominator: Integer) -> "ScaledVector":
        """Return the vector as a tuple of Python integers."""
        return cls(tuple(map(int, numerators)), int(denominator))

    def fractions(self) -> tuple[Fraction, ...]:
        """Return the entries in lowest terms."""
        return tuple([fraction(x, self.denominator) for x in self.numerators])


ZERO_ROW = Row((), (), 1)


def unit_row(column: int) -> Row:
    """Return the row with a 1 in this column."""
    return Row((column,), (1,), 1)


def make_row(columns: Iterable[int], numerators: Sequence[int], denominator: int) -> Row:
    """Return the canonical row for ascending columns and a positive denominator."""
    if 0 in numerators:
        columns = compress(columns, numerators)
        numerators = list(filter(None, numerators))
    divisor = gcd(denominator, *numerators)
    if divisor > 1:
        numerators, denominator = [x // divisor for x in numerators], denominator // divisor
    return Row(tuple(columns), tuple(numerators), denominator)


def rows_from(
    columns: Iterable[tuple[int, ...]],
    numerators: Iterable[tuple[int, ...]],
    denominators: Iterable[int],
) -> list[Row]:
    """Return many rows from their canonical parts, with no Python call for each."""
    return list(map(tuple.__new__, repeat(Row), zip(columns, numerators, denominators)))


def sparse_row(entries: Iterable[tuple[int, Number]]) -> Row:
    """Return the row with these (column, value) entries, in any order, no column twice."""
    ordered = sorted(entries)
    numerators, denominator = over_common_denominator([value for _, value in ordered])
    return make_row([column for column, _ in ordered], numerators, denominator)


def renumbered(row: Row, position: Sequence[int]) -> Row:
    """Return the row with each column c moved to `position[c]`."""
    columns, numerators, denominator = row
    if not columns:
        return row
    moved, reordered = zip(*sorted(zip(map(position.__getitem__, columns), numerators)))
    return Row(moved, reordered, denominator)


def entries(row: Row) -> dict[int, Fraction]:
    """Return the non-zero entries by column."""
    columns, numerators, denominator = row
    return {c: fraction(x, denominator) for c, x in zip(columns, numerators)}


def dense_numerators(row: Row, width: int) -> list[int]:
    """Return all `width` numerators, zeros included."""
    columns, numerators, _ = row
    if len(columns) == width:
        return list(numerators)
    dense = [0] * width
    for column, numerator in zip(columns, numerators):
        dense[column] = numerator
    return dense


def numerator_at(row: Row, column: int) -> int:
    """Return one numerator of a sparse row."""
    k = bisect_left(row.columns, column)
    return row.numerators[k] if k < len(row.columns) and row.columns[k] == column else 0


def dot(row: Row, vector: Sequence[int]) -> int:
    """Return the row's numerators times an integer vector; the denominator is the row's."""
    columns, numerators, _ = row
    if len(columns) == len(vector):
        return sum(map(mul, numerators, vector))
    return sum(map(mul, numerators, map(vector.__getitem__, columns)))


def difference(first: Row, second: Row) -> Row:
    """Return `first` minus `second`."""
    if first == second:
        return ZERO_ROW
    (columns, own, p), (others, theirs, q) = first, second
    if columns == others:
        return make_row(columns, [x * q - y * p for x, y in zip(own, theirs)], p * q)
    total = {c: x * q for c, x in zip(columns, own)}
    for column, numerator in zip(others, theirs):
        total[column] = total.get(column, 0) - numerator * p
    order = sorted(total)
    return make_row(order, [total[c] for c in order], p * q)


def same_rows(first: Sequence[Row], second: Sequence[Row]) -> bool:
    """Tell whether two sequences, of whatever types, hold the same rows."""
    return first is second or (len(first) == len(second) and all(map(eq, first, second)))


def action_value(reward: Number, gamma: Fraction, row: Row, values: ScaledVector) -> Ratio:
    """Return reward + gamma * row * values, times the values' denominator, and not reduced.

    Leaving that long denominator out keeps comparisons between actions cheap.
    """
    numerators, denominator = values
    scale = gamma.denominator * row.denominator
    later = gamma.numerator * reward.denominator * dot(row, numerators)
    return reward.numerator * scale * denominator + later, scale * reward.denominator


def reward_for_values(
    rows: Iterable[Row], owners: Iterable[int], gamma: Fraction, values: Sequence[int]
) -> list[Ratio]:
    """Return V(owner) - gamma * row * V for each row, over positive denominators, not reduced."""
    top, bottom = gamma.numerator, gamma.denominator
    return [
        (values[s] * (scale := bottom * row.denominator) - top * dot(row, values), scale)
        for row, s in zip(rows, owners)
    ]
