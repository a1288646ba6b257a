"""Sparse rational rows, and their linear combinations."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from operator import mul
from typing import NamedTuple

from .guards import Refused, afford, common_multiple


class Row(NamedTuple):
    """The non-zero numerators by column, over a positive denominator. It need not be reduced."""

    entries: dict[int, int]
    denominator: int

    def at(self, column: int) -> Fraction:
        """Return one entry."""
        return Fraction(self.entries.get(column, 0), self.denominator)

    def dot(self, vector: Mapping[int, int]) -> int:
        """Return the numerators times an integer vector."""
        return sum(map(mul, self.entries.values(), map(vector.__getitem__, self.entries)))

    def inner(self, other: "Row") -> Fraction:
        """Return the inner product."""
        total = sum(x * other.entries.get(c, 0) for c, x in self.entries.items())
        return Fraction(total, self.denominator * other.denominator)


ZERO = Row({}, 1)


def same(a: Row, b: Row) -> bool:
    """Tell whether two rows are equal."""
    if a.denominator == b.denominator or a.entries.keys() != b.entries.keys():
        return a.entries == b.entries
    return all(x * b.denominator == b.entries[c] * a.denominator for c, x in a.entries.items())


def combine(terms: Iterable[tuple[int, Row]], denominator: int = 1) -> Row:
    """Return the sum of coefficient * row, over a positive integer."""
    used = [(k, row) for k, row in terms if row.entries]
    common = common_multiple([row.denominator for _, row in used], len(used))
    total: dict[int, int] = {}
    longest = 0
    for k, (entries, below) in used:
        factor = k * (common // below)
        if (longest := max(longest, factor.bit_length())) > 64:
            afford((len(total) + len(entries)) * longest)
        for c, x in entries.items():
            total[c] = total.get(c, 0) + factor * x
    return Row({c: x for c, x in total.items() if x}, common * denominator)


def minus(a: Row, b: Row) -> Row:
    """Return a - b."""
    return ZERO if a == b else combine([(1, a), (-1, b)])


def times(row: Row, matrix: Mapping[int, Row]) -> Row:
    """Return a row times a matrix, whose missing rows are zero."""
    return combine([(k, matrix[c]) for c, k in row.entries.items() if c in matrix], row.denominator)


def kept(rows: Iterable[Row]) -> list[Row]:
    """Return computed rows as a list, if there is room for them all."""
    found, bits = [], 0
    for row in rows:
        bits += sum(map(int.bit_length, row.entries.values())) + row.denominator.bit_length()
        afford(bits)
        found.append(row)
    return found


def products(rows: Sequence[Row], matrix: Mapping[int, Row]) -> Iterator[Row]:
    """Yield each row times the matrix."""
    columns = sorted(set().union(*[row.entries for row in matrix.values()]))
    filled = sum(len(row.entries) for row in matrix.values())
    dense = len(matrix) > 2 and 3 * filled > len(matrix) * len(columns)
    if dense and sum(len(row.entries) for row in rows) > 2 * len(rows):
        try:
            return map(_Packed(rows, matrix, columns).times, rows)
        except Refused:
            pass  # there is no room for the packed form, but there may be for one row at a time
    return (times(row, matrix) for row in rows)


class _Packed:
    """A dense matrix whose rows are each one integer, with a slot of w bits for each column.

    A combination of these integers is the sum of v(c) 2^(w c), where v is that combination of the
    rows. Each |v(c)| is at most `mass` * `largest`, which is below `half` = 2^(w - 1). So adding
    `half` in every slot gives digits in [0, 2^w), and they can be read off with no carries.
    """

    def __init__(self, rows: Sequence[Row], matrix: Mapping[int, Row], columns: list[int]) -> None:
        cells = len(matrix) * len(columns)
        self.columns = columns
        self.common = common_multiple([row.denominator for row in matrix.values()], cells)
        afford(cells * self.common.bit_length())
        scales = {t: self.common // row.denominator for t, row in matrix.items()}
        largest = max(abs(x) * scales[t] for t in matrix for x in matrix[t].entries.values())
        mass = max(sum(map(abs, row.entries.values())) for row in rows)
        self.size = (mass * largest).bit_length() // 8 + 1  # w / 8
        afford(cells * 8 * self.size)
        self.half = 1 << (8 * self.size - 1)
        self.halves = self._join([0] * len(columns))
        self.packed = {
            t: (self._join([row.entries.get(c, 0) for c in columns]) - self.halves) * scales[t]
            for t, row in matrix.items()
        }

    def _join(self, values: list[int]) -> int:
        digits = [(x + self.half).to_bytes(self.size, "little") for x in values]
        return int.from_bytes(b"".join(digits), "little")

    def times(self, row: Row) -> Row:
        packed, size, half = self.packed, self.size, self.half
        total = sum([k * packed[t] for t, k in row.entries.items() if t in packed], self.halves)
        data = total.to_bytes(size * len(self.columns), "little")
        digits = [int.from_bytes(data[k : k + size], "little") for k in range(0, len(data), size)]
        entries = {c: digit - half for c, digit in zip(self.columns, digits) if digit != half}
        return Row(entries, self.common * row.denominator)
