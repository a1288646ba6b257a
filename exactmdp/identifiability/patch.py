"""The part of a kernel that its class can move, held densely: here guesses become proofs.

A rounded offset is a member if its exact product has no negative entry. Rounded multipliers are not
quite balanced, but the positive entries of a row of H sum to at most gamma / (1 - gamma), which
bounds what the imbalance can hide.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import compress
from math import ceil, log10
from operator import mul

import numpy as np
from flint import fmpz_mat

from exactmdp.algebra.linear.arrays import Floats, rounded
from exactmdp.algebra.rows import ZERO_ROW, Row, make_row, numerator_at
from exactmdp.algebra.threads import one_thread
from exactmdp.identifiability.interior import FloatClass
from exactmdp.identifiability.members import Multipliers, Offset
from exactmdp.model import Kernel

BITS = 62
"""The binary places of the multipliers, and of the probabilities that they are checked against."""

_MOST_PLACES = 40


def _dense(row: Row, columns: Sequence[int]) -> list[int]:
    if len(row.columns) == len(columns) and row.columns == tuple(columns):
        return list(row.numerators)
    found = dict(zip(row.columns, row.numerators))
    return [found.get(x, 0) for x in columns]


class Patch:
    """The `rows` and `columns` of P that move when H is free at (s,x), for x in `free[s]`."""

    def __init__(self, P: Kernel, free: Mapping[int, Sequence[int]], rows: Sequence[int]) -> None:
        self.P, self.rows, self._states = P, rows, list(free)
        self.columns = sorted(set(free).union(*free.values()))
        top, bottom = P.gamma.as_integer_ratio()
        self._below = [P.rows[i].denominator for i in rows]
        inflow = [_dense(P.rows[i], self._states) for i in rows]
        own = np.equal.outer([P.space.owners[i] for i in rows], self._states)
        lines = list(zip(inflow, own.tolist(), self._below))
        levers = [[top * p - bottom * d * e for p, e in zip(ps, es)] for ps, es, d in lines]
        self._levers = fmpz_mat(levers)
        self._rounded_levers = fmpz_mat(
            [
                [top * ((p << BITS) // d) - (bottom * e << BITS) for p, e in zip(ps, es)]
                for ps, es, d in lines
            ]
        )
        self._given = fmpz_mat([_dense(P.rows[i], self.columns) for i in rows]) * top
        G = np.array([[x / (bottom * d) for x in line] for line, d in zip(levers, self._below)])
        mask = np.array([np.isin(self.columns, [s, *xs]) for s, xs in free.items()]).T
        touched = np.array([list(map(bool, line)) for line in levers], dtype=float)
        with one_thread():
            moving = mask @ touched.T > 0
        self.shape = FloatClass(G, self.floats(P)[moving], mask, moving, top / bottom)
        self.entries = [(rows[k], self.columns[j]) for j, k in np.argwhere(moving).tolist()]
        """The probabilities that move, in the order of the shape's."""
        self._floors = [
            (p << BITS) // P.rows[i].denominator
            for i in rows
            for p in _dense(P.rows[i], self.columns)
        ]

    def floats(self, kernel: Kernel) -> Floats:
        """Return a kernel's probabilities in the patch, column by column."""
        lines = map(kernel.rows.__getitem__, self.rows)
        return np.array([[p / r.denominator for p in _dense(r, self.columns)] for r in lines]).T

    def member(self, D: Floats, within: Fraction) -> Offset | None:
        """Round a guess to decimals, and return its offset if that gives a member."""
        shape, width = self.shape, len(self.columns)
        room = min(
            (shape.P + shape.change(D)).min(), float(min(within, Fraction(1))) / (20 * width)
        )
        if not room > 10.0**-_MOST_PLACES:
            return None
        # H is gamma times the rounded D.
        unit = 10 ** ceil(log10(2 * width / room))
        lines = [list(map(int, line)) for line in np.rint(D.T * float(unit)).tolist()]
        for line, own in zip(lines, np.searchsorted(self.columns, self._states)):
            line[own] -= sum(line)
        top, bottom = self.P.gamma.as_integer_ratio()
        H, unit = fmpz_mat(lines) * top, unit * bottom
        if min((self._given * unit + self._levers * H).entries()) < 0:
            return None
        offset = (make_row(self.columns, [top * x for x in line], unit) for line in lines)
        return tuple((s, h) for s, h in zip(self._states, offset) if h.columns)

    def value(self, offset: Offset, entry: tuple[int, int]) -> Fraction:
        """Return one probability of a member."""
        (i, x), P = entry, self.P
        row, lines = P.rows[i], dict(offset)

        def at(line: Row, column: int) -> Fraction:
            return Fraction(numerator_at(line, column), line.denominator)

        moved = sum(numerator_at(row, s) * at(h, x) for s, h in offset)
        own = at(lines.get(P.space.owners[i], ZERO_ROW), x)
        return at(row, x) + Fraction(moved, row.denominator) - own / P.gamma

    def weights(self, values: Sequence[int]) -> Multipliers:
        """Return non-negative numerators for the moving entries as a table."""
        return Multipliers(
            tuple(compress(self.entries, values)), tuple(filter(None, values)), 1 << BITS
        )

    def ceiling(self, values: Sequence[int], others: int = 0) -> Fraction:
        """Bound, over all members, the sum of the moving entries times `values` / 2^BITS.

        `others` is the total of the table's numerators at entries that do not move. Their own share
        of the sum is left to the caller, but the checker allows for rounding in them too.
        """
        shape, gamma = self.shape, self.P.gamma
        table = np.zeros(shape.moving.shape, dtype=object)
        table[shape.moving] = values
        pulls = (fmpz_mat(table.tolist()) * self._rounded_levers).transpose().tolist()
        kept = (list(compress(line, free)) for line, free in zip(pulls, shape.free.T.tolist()))
        imbalance = Fraction(int(sum(max(line) - min(line) for line in kept)), gamma.numerator)
        size, reach = sum(map(abs, values)) + others, gamma / (1 - gamma)
        total: int = sum(map(mul, table.T.ravel().tolist(), self._floors))
        return (total + size + reach * (imbalance + size * len(self._states))) / (1 << 2 * BITS)


def numerators(multipliers: Floats) -> list[int]:
    """Return positive floats as multiples of 2^-BITS."""
    return list(rounded(multipliers, BITS).tolist())
