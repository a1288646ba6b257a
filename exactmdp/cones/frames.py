"""As few coordinates as some rows can tell apart."""

import random
from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import repeat
from math import gcd

from exactmdp.algebra.matrices import require_dense
from exactmdp.algebra.numbers import fraction
from exactmdp.algebra.rows import Row, dense_numerators, difference, numerator_at
from exactmdp.cones.points import IntVector, echelon

POINT_SIZE = 1 << 24  # long enough that a random or rounded point seldom lands on a wall


def on(row: Row, columns: Sequence[int]) -> IntVector:
    """Return a sparse row's numerators in the given columns."""
    entries = dict(zip(row.columns, row.numerators))
    return tuple(map(entries.get, columns, repeat(0)))


def span(rows: Collection[Row]) -> tuple[list[Row], list[int]]:
    """Return the reduced echelon basis of the rows, over one denominator, and its pivot columns."""
    support = tuple(sorted({column for row in rows for column in row.columns}))
    require_dense(len(rows), len(support))
    basis, pivots = echelon([on(row, support) for row in rows if row.columns])
    sparse = [Row(support, row, row[j]) for row, j in zip(basis, pivots)]
    return sparse, [support[j] for j in pivots]


class Frame:
    """Coordinates for the values V that order a kernel's `rows` within each of the `choices`.

    A point lists V on `columns` alone, with zero elsewhere. That reaches every such order.
    """

    def __init__(self, rows: Sequence[Row], choices: Iterable[Sequence[int]]) -> None:
        self._rows = rows
        gaps = {difference(rows[i], rows[at[0]]) for at in choices for i in at[1:]}
        self._basis, self.columns = span(gaps)
        self._known: dict[int, IntVector] = {}

    def gap(self, i: int, j: int) -> tuple[IntVector, Fraction]:
        """Return the primitive direction of row i minus row j, and what multiple of it that is."""
        first, second = self._rows[i].denominator, self._rows[j].denominator
        normal = [x * second - y * first for x, y in zip(self._on(i), self._on(j))]
        if (divisor := gcd(*normal) or 1) > 1:
            normal = [x // divisor for x in normal]
        return tuple(normal), fraction(first * second, divisor)

    def _on(self, i: int) -> IntVector:
        if i not in self._known:
            self._known[i] = on(self._rows[i], self.columns)
        return self._known[i]

    def point_near(self, values: Mapping[int, int], rng: random.Random) -> IntVector:
        """Return a random point that keeps, all but surely, the strict orders of sparse values."""
        exact = (sum(x * numerator_at(row, c) for c, x in values.items()) for row in self._basis)
        return tuple([x * POINT_SIZE**2 + rng.randint(-POINT_SIZE, POINT_SIZE) for x in exact])

    def values(self, point: IntVector, size: int) -> list[int]:
        """Return the V of a point, for all `size` states."""
        return dense_numerators(Row(tuple(self.columns), point, 1), size)
