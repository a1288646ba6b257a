"""Exact rows and numbers that stay in numpy arrays, beside doubles that are provably near them."""

from collections.abc import Sequence
from itertools import islice, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactmdp.algebra.deferred import Deferred, DeferredNumbers
from exactmdp.algebra.double_arrays import SHORT, Floats, Marks, may_be_fractions, scalars
from exactmdp.algebra.doubles import float_reading, float_text, precision_of
from exactmdp.algebra.numbers import Number, common_denominator, fraction, parse_ratio
from exactmdp.algebra.rows import Row, make_row, rows_from

Indices = NDArray[Any]
Distribution = tuple[tuple[int, ...], int]

SHORT_DECIMALS, DIVIDED = -1, -2
"""The kinds of row that need no table: decimals over `SHORT` that sum to 1, and any other
decimals, which are divided by their sum."""


class Sparse(NamedTuple):
    """A matrix by rows: row i has the `columns` and `values` from `starts[i]` to the next start."""

    starts: Indices
    columns: Indices
    values: NDArray[Any]

    @property
    def lengths(self) -> Indices:
        """The number of entries in each row."""
        return np.diff(self.starts)

    def places(self, rows: Indices) -> tuple[Indices, Indices]:
        """Return where some rows would start on their own, and the places of their entries here."""
        firsts = self.starts[rows]
        lengths = self.starts[rows + 1] - firsts
        starts = np.concatenate(([0], lengths.cumsum()))
        return starts, np.arange(starts[-1]) + (firsts - starts[:-1]).repeat(lengths)

    def take(self, rows: Indices) -> "Sparse":
        """Return the matrix of some rows."""
        starts, places = self.places(rows)
        return Sparse(starts, self.columns.take(places), self.values.take(places))

    def same(self, rows: Indices, others: Indices, columns: bool = True) -> Marks:
        """Tell which rows have the values, and the columns, of their partners. None is empty."""
        lengths = self.lengths
        equal: Marks = lengths[rows] == lengths[others]
        if equal.any():
            (starts, ours), theirs = self.places(rows[equal]), self.places(others[equal])[1]
            agree = self.values.take(ours) == self.values.take(theirs)
            if columns:
                agree &= self.columns.take(ours) == self.columns.take(theirs)
            equal[equal.copy()] = np.logical_and.reduceat(agree, starts[:-1])
        return equal

    def cut(self, items: Sequence[Any]) -> list[tuple[Any, ...]]:
        """Cut a list with an item for each entry into rows."""
        return list(map(tuple, map(islice, repeat(iter(items)), self.lengths.tolist())))


def decimals(values: NDArray[Any]) -> tuple[list[int], int]:
    """Return numbers as they print, over one denominator."""
    return common_denominator([parse_ratio(float_text(x)) for x in values.tolist()])


class ArrayRows(Deferred[Row]):
    """The distributions that the rows of a matrix with positive entries stand for.

    Row i is `table[kinds[i]]`, unless its kind is `SHORT_DECIMALS` or `DIVIDED`. Rows that are
    written alike are equal.

    `floats` has a double for each entry. In a row of k entries their errors add up to at most
    (k + 4) UNIT. A short decimal and an entry of the table are rounded once. In a divided row, each
    double is within UNIT of its decimal, relatively, so their computed sum is within k UNIT of the
    true one, and the division rounds once more. The last 2 UNIT cover the terms of second order,
    as k < 2^21, and any underflow, as the sum of a divided row lies between 2^-500 and 2^500.
    """

    def __init__(
        self, written: Sparse, kinds: Indices, table: Sequence[Distribution], floats: Floats
    ) -> None:
        super().__init__(len(kinds))
        self.written, self.floats = written, floats
        self._kinds, self._table = kinds, table

    def _make(self, i: int) -> Row:
        starts, columns, values = self.written
        span, kind = slice(starts[i], starts[i + 1]), self._kinds[i]
        if kind >= 0:
            return Row(tuple(columns[span].tolist()), *self._table[kind])
        if kind == SHORT_DECIMALS:
            numerators = [round(x * SHORT) for x in values[span].tolist()]
        else:
            numerators = decimals(values[span])[0]
        return make_row(columns[span].tolist(), numerators, sum(numerators))

    def _make_all(self) -> tuple[Row, ...]:
        written, kinds = self.written, self._kinds
        shared = np.arange(int(written.columns.max()) + 1).astype(object)  # one int for each state
        columns = written.cut(shared[written.columns].tolist())
        short = written.take(np.flatnonzero(kinds == SHORT_DECIMALS))
        units = np.rint(short.values.astype(float) * SHORT).astype(np.int64)
        divisors = np.gcd.reduceat(units, short.starts[:-1])
        tops = short.cut((units // divisors.repeat(short.lengths)).tolist())
        bottoms = (SHORT // divisors).tolist()
        if len(tops) == len(kinds):
            return tuple(rows_from(columns, tops, bottoms))
        shorts, table, made = zip(tops, bottoms), self._table, self._some
        weights = [
            table[kind]
            if kind >= 0
            else next(shorts)
            if kind == SHORT_DECIMALS
            else (made.get(i) or self._make(i))[1:]
            for i, kind in enumerate(kinds.tolist())
        ]
        return tuple(rows_from(columns, (x[0] for x in weights), (x[1] for x in weights)))


class ArrayNumbers(DeferredNumbers):
    """The numbers of an array: as they print or, unless `as_written`, under the float reading.

    Each of the `floats` is within 6 UNIT of its number, relatively, or else within 2^-1074.
    """

    def __init__(self, written: NDArray[Any], floats: Floats, as_written: bool) -> None:
        super().__init__(len(written))
        self.written, self.floats, self._as_written = written, floats, as_written

    def _number(self, value: Any, may_change: bool = True) -> Number:
        text, ratio = float_text(value), None
        if may_change and not self._as_written:
            ratio = float_reading(text, precision_of(value))
        top, bottom = ratio or parse_ratio(text.lstrip("-"))
        return fraction(-abs(top) if value < 0 else top, bottom)

    def _make(self, i: int) -> Number:
        return self._number(scalars(self.written[i : i + 1])[0])

    def _make_all(self) -> tuple[Number, ...]:
        different, positions = np.unique(self.written, return_inverse=True)
        doubtful = np.ones(len(different), bool)
        if different.dtype == float:
            doubtful = may_be_fractions(abs(different), in_row=False)
        numbers = list(map(self._number, scalars(different), doubtful.tolist()))
        return tuple(map(numbers.__getitem__, positions.tolist()))

    def repeated(self, counts: Sequence[int]) -> "ArrayNumbers":
        """Return each number as many times as its count says."""
        times = np.array(counts)
        return ArrayNumbers(self.written.repeat(times), self.floats.repeat(times), self._as_written)

    def negated(self) -> "ArrayNumbers":
        """Return the numbers with their signs changed."""
        return ArrayNumbers(-self.written, -self.floats, self._as_written)
