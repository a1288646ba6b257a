"""Exact integer arrays in numpy.

An array is int64 while its range is proved to fit, and otherwise holds Python integers. Every
operation here bounds its result before it computes it, so nothing ever wraps around.
"""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import chain
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from exactmdp.algebra.rounding import binary_size
from exactmdp.algebra.rows import Row

Integers = NDArray[Any]
Floats = NDArray[np.float64]

WORD = 62
"""Numbers of this many bits can be added, two at a time, in an int64."""

_FLOAT_RANGE = 1_000
_DIGIT = 48
_LEAST_DIGIT = 24  # narrower digits in int64 gain less than wide ones in Python integers


def integers(values: Callable[[], Iterable[int]], count: int) -> Integers:
    """Return the integers that `values()` yields. It is called again if they prove long."""
    try:
        array = np.fromiter(values(), np.int64, count)
    except OverflowError:
        return np.fromiter(values(), object, count)
    return _fit(array, bit_length(array))


def bit_length(array: Integers) -> int:
    """Return the bit length of the entry that is largest in size."""
    return max(int(array.max(initial=0)), -int(array.min(initial=0))).bit_length()


def _fit(array: Integers, bits: int) -> Integers:
    return array.astype(np.int64 if bits <= WORD else object, copy=False)


def narrowed(array: Integers) -> Integers:
    """Return the array as int64 if it fits."""
    return _fit(array, bit_length(array))


def product(array: Integers, factor: Integers | int) -> Integers:
    """Multiply entry by entry."""
    if isinstance(factor, int) and factor == 1:
        return array
    if array.dtype != object:
        bits = factor.bit_length() if isinstance(factor, int) else bit_length(factor)
        array = _fit(array, bit_length(array) + bits)
    return array * factor


def shifted(array: Integers, bits: int) -> Integers:
    """Multiply by 2^bits, or by 1 if `bits` is negative."""
    if bits <= 0:
        return array
    return (array if array.dtype == object else _fit(array, bit_length(array) + bits)) << bits


def difference(first: Integers, second: Integers) -> Integers:
    """Subtract entry by entry."""
    return narrowed(first - second)


def digit_width(room: int) -> int:
    """Return how many bits a step should take from floats, if `room` bits keep it in int64."""
    return min(room, _DIGIT) if room >= _LEAST_DIGIT else _DIGIT


def rounded(values: Floats, bits: int) -> Integers:
    """Return the integers nearest to finite floats times 2^bits."""
    scaled = np.rint(np.ldexp(values, bits))
    if exponent(scaled) <= WORD:
        return scaled.astype(np.int64)
    return np.fromiter(map(int, scaled.tolist()), object, len(scaled))


def exponent(values: Floats) -> int:
    """Return the least e such that every entry is below 2^e in size; 0 if all are zero."""
    return int(np.frexp(np.abs(values).max(initial=0))[1])


def quotients(tops: Integers, bottoms: Integers) -> tuple[Floats, int]:
    """Return floats below 1 in size, and e, such that tops/bottoms is about those times 2^e."""
    if all(x.dtype != object or bit_length(x) < _FLOAT_RANGE for x in (tops, bottoms)):
        values, scale = tops.astype(float) / bottoms.astype(float), 0
    else:
        pairs = list(zip(tops.tolist(), bottoms.tolist()))
        scale = binary_size(pairs)
        up, down = max(0, -scale), max(0, scale)
        values = np.array([(p << up) / (q << down) for p, q in pairs])
    size = exponent(values)
    return np.ldexp(values, -size), scale + size


class RowArrays:
    """Substochastic rows: `floats` is their sparse matrix, and `times` their exact product."""

    def __init__(self, rows: Sequence[Row], width: int) -> None:
        columns, numerators = [row.columns for row in rows], [row.numerators for row in rows]
        lengths = np.fromiter(map(len, columns), np.int64, len(rows))
        count = int(lengths.sum())
        index = np.int32 if count < 2**31 else np.int64
        self._starts: Integers = np.concatenate(([0], lengths.cumsum())).astype(index)
        self._columns: Integers = np.fromiter(chain.from_iterable(columns), index, count)
        self._numerators = integers(lambda: chain.from_iterable(numerators), count)
        self.denominators = integers(lambda: map(attrgetter("denominator"), rows), len(rows))
        self._bits = bit_length(self.denominators)
        self._shape = len(rows), width
        self.floats = self._matrix((self._numerators / self.denominators.repeat(lengths)), float)
        self._words = self._matrix(self._numerators, np.int64) if self._bits <= WORD else None

    def _matrix(self, entries: NDArray[Any], kind: type) -> Any:
        data: NDArray[Any] = entries.astype(kind, copy=False)
        return csr_array((data, self._columns, self._starts), shape=self._shape)

    def times(self, vector: Integers, transposed: bool = False) -> Integers:
        """Return the matrix of numerators, or its transpose, times an integer vector."""
        terms = self._shape[0].bit_length() if transposed else 0
        fits = vector.dtype != object and self._bits + terms + bit_length(vector) <= WORD
        if fits and self._words is not None:
            return np.asarray((self._words.T if transposed else self._words) @ vector)
        vector, lengths = vector.astype(object, copy=False), np.diff(self._starts)
        result = np.zeros(self._shape[transposed], object)
        if transposed:
            np.add.at(result, self._columns, vector.repeat(lengths) * self._numerators)
        elif len(self._columns):
            products = vector[self._columns] * self._numerators
            result[lengths > 0] = np.add.reduceat(products, self._starts[:-1][lengths > 0])
        return result

    def discounted(
        self, gamma: Fraction, vector: Integers, own: Integers, transposed: bool = False
    ) -> Integers:
        """Return own - gamma * rows * vector, each row times both its denominator and gamma's."""
        kept = product(product(own, self.denominators), gamma.denominator)
        return difference(kept, product(self.times(vector, transposed), gamma.numerator))
