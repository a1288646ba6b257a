"""The upper end of the bracket: bounds on each row of R = gamma (P - Q) - B_P D, added up under P.

docs/theory/regret.md has the proof. Any D and any non-negative multipliers give a true bound, so
floats choose both, and the bound that they give is then worked out exactly.
"""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property

import numpy as np
from flint import fmpz_mat

from exactmdp.algebra.linear.arrays import Floats, RowArrays, integers, product
from exactmdp.algebra.products import bellman_matrix, combine
from exactmdp.algebra.rounding import binary_size, rounded_up
from exactmdp.algebra.rows import (
    Row,
    ScaledVector,
    dense_numerators,
    difference,
    make_row,
    unit_row,
)
from exactmdp.budget import Budget
from exactmdp.errors import OutOfBudget
from exactmdp.frozen import FrozenMap
from exactmdp.losses.float_program import FloatProgram
from exactmdp.losses.pair import KernelPair
from exactmdp.losses.results import Ceiling
from exactmdp.losses.values import Values, gap, greatest
from exactmdp.model import Kernel

_GRID = 1 << 40  # the denominator of the constraints, which the checker rounds in the same way
_BITS = 24  # that a multiplier or a row's bound keeps
_CENTRE_UNIT = 10**6
_EXACT_STATES = 100  # up to here the bounds are added exactly, so that a total of 0 stays 0
_HUGE = Fraction(10**9)  # larger limits and prices are cut to this before floats see them


class ValueSet:
    """Linear constraints that hold for the optimal values V under Q of every reward in [0, 1].

    Row k of `matrix`, times V, is at most `limits[k]`. The first N say that B_Q V >= 0, and the
    next n that no state is worth more than 1 above its best successors. `own[i]` times V is at
    most 1 where row i is optimal. As V >= 0, the entries are rounded down.
    """

    def __init__(self, Q: Kernel) -> None:
        gamma, space = Q.gamma, Q.space
        exact = [_bellman_row(s, row, gamma) for s, row in zip(space.owners, Q.rows)]
        self.own = [_on_grid(row, 1) for row in exact]
        self.matrix, self.limits = [_on_grid(row, -1) for row in exact], [Fraction(0)] * len(exact)
        for s in range(len(Q.states)):
            shared = _shared_part([Q.rows[i] for i in space.rows_at(s)])
            self.matrix.append(_on_grid(_bellman_row(s, shared, gamma), 1))
            mass = Fraction(sum(shared.numerators), shared.denominator)
            self.limits.append((1 - gamma * mass) / (1 - gamma))
        self.floats = RowArrays(self.matrix, len(Q.states)).floats
        self.float_limits = np.array([float(min(x, _HUGE)) for x in self.limits])


def _bellman_row(s: int, row: Row, gamma: Fraction) -> Row:
    return combine([(gamma.denominator, unit_row(s)), (-gamma.numerator, row)], gamma.denominator)


def _on_grid(row: Row, sign: int) -> Row:
    columns, numerators, denominator = row
    return make_row(columns, [sign * x * _GRID // denominator for x in numerators], _GRID)


def _shared_part(rows: Sequence[Row]) -> Row:
    """Return the least probability of each successor, rounded down."""
    tables = [{c: x * _GRID // bottom for c, x in zip(cs, xs)} for cs, xs, bottom in rows]
    return make_row(tables[0], [min(t.get(c, 0) for t in tables) for c in tables[0]], _GRID)


class Bounder:
    """Turns each offset D into a `Ceiling`."""

    def __init__(self, pair: KernelPair) -> None:
        self._pair = pair
        self._horizon = 1 / (1 - pair.P.gamma)
        self._centre, self._span = _span_bound(pair)

    @cached_property
    def value_set(self) -> ValueSet:
        """The constraints of the rows' programs."""
        return ValueSet(self._pair.Q)

    def ceiling(self, offset: Sequence[Row], programs: bool, budget: Budget) -> Ceiling:
        """Return the bound for an offset. If time runs out among the programs, use those done."""
        pair = self._pair
        budget.check("bounding each row")
        if offset or programs:
            rows = self._residuals(offset)
            bounds = [[self._over_box(row, sign) for row in rows] for sign in (1, -1)]
        else:
            bounds = [self._total_variations()] * 2
        duals: tuple[dict[int, Row], dict[int, Row]] = {}, {}
        if programs:
            with suppress(OutOfBudget):
                self._tighten(rows, bounds, duals, budget)
            budget = Budget()  # a pair that takes programs is small, and this work is short
        gains = self._total(bounds[0], budget)
        losses = gains if bounds[1] is bounds[0] else self._total(bounds[1], budget)
        bound = gap(gains, -losses, pair.start).high
        multipliers = FrozenMap(duals[0]), FrozenMap(duals[1])
        return Ceiling(
            bound, tuple(offset), self._centre, multipliers, (gains.vector, losses.vector)
        )

    def _total_variations(self) -> list[Fraction]:
        top, bottom = (self._span * self._pair.P.gamma / 2).as_integer_ratio()
        return [Fraction(top * sum(map(abs, xs)), bottom * d) for _, xs, d in self._pair.changes]

    def _residuals(self, offset: Sequence[Row]) -> list[Row]:
        P, n = self._pair.P, self._pair.states
        top, bottom = P.gamma.as_integer_ratio()
        rows = [combine([(top, row)], bottom) for row in self._pair.changes]
        if not offset:
            return rows
        unit = max(row.denominator for row in offset)  # they are powers of two
        D = fmpz_mat(
            [[x * (unit // r.denominator) for x in dense_numerators(r, n)] for r in offset]
        )
        moved = (bellman_matrix(P.rows, P.space.owners, P.gamma, n) * D).tolist()
        return [
            difference(row, make_row(range(n), list(map(int, line)), bottom * p.denominator * unit))
            for row, line, p in zip(rows, moved, P.rows)
        ]

    def _over_box(self, row: Row, sign: int) -> Fraction:
        """Return the most that sign * row * V can be, knowing only V's range and its span."""
        total = sign * sum(row.numerators)
        rising = (sum(map(abs, row.numerators)) + total) // 2
        return (
            self._span * rising + (self._horizon - self._span) * max(total, 0)
        ) / row.denominator

    @cached_property
    def _program(self) -> FloatProgram:
        """The last variable is the excess of one row's B_Q V over 1, which a gain must pay."""
        pair, known = self._pair, self.value_set
        matrix = np.zeros((len(known.matrix) + 1, pair.states + 1))
        matrix[:-1, :-1], matrix[-1, -1] = known.floats.toarray(), -1
        limits = np.r_[known.float_limits, 1.0]
        columns = np.zeros(pair.states + 1), np.full(pair.states + 1, 1 / (1 - pair.gamma))
        return FloatProgram(matrix, (np.full(len(limits), -np.inf), limits), columns)

    def _tighten(
        self,
        rows: Sequence[Row],
        bounds: list[list[Fraction]],
        duals: tuple[dict[int, Row], dict[int, Row]],
        budget: Budget,
    ) -> None:
        pair, known, program = self._pair, self.value_set, self._program
        last, own = len(known.matrix), np.zeros(pair.states)
        for i, row in enumerate(rows):
            budget.check(f"bounding row {i + 1:,} of {len(rows):,}")
            if not row.columns:
                continue
            own, before = pair.bellman[[i]].toarray()[0], own
            for c in np.flatnonzero(own != before).tolist():
                program.highs.changeCoeff(last, c, own[c])
            largest = max(map(abs, row.numerators))
            gains = np.array([x / largest for x in dense_numerators(row, pair.states)])
            scale = Fraction(largest, row.denominator)
            for side, sign in enumerate((1, -1)):
                price = float(_HUGE if side else min(1 / scale, _HUGE))
                _, found = program.maximize(np.r_[sign * gains, -price], budget)
                dual = _multipliers(found, scale, capped=not side)
                if (bound := self._dual_bound(i, row, sign, dual)) < bounds[side][i]:
                    bounds[side][i], duals[side][i] = bound, dual

    def _dual_bound(self, i: int, row: Row, sign: int, dual: Row) -> Fraction:
        known = self.value_set
        matrix, limits = [*known.matrix, known.own[i]], [*known.limits, Fraction(1)]
        terms = [(-y, matrix[k]) for k, y in zip(dual.columns, dual.numerators)]
        rest = combine([(sign * dual.denominator, row), *terms], dual.denominator)
        paid = sum(
            y * limits[k] for k, y in zip(dual.columns, dual.numerators) if k >= len(known.own)
        )
        return Fraction(paid) / dual.denominator + self._over_box(rest, 1)

    def _total(self, bounds: Sequence[Fraction], budget: Budget) -> Values:
        """Enclose the optimal values under P of the bounds, rounded up to one denominator."""
        ratios = [x.as_integer_ratio() for x in bounds]
        size = binary_size(ratios)
        bits = max(_BITS - size, 0)
        whole = [-((-p << bits) // q) for p, q in ratios]
        width = Fraction(self._pair.states > _EXACT_STATES)
        (numerators, unit), low, high, policy = greatest(self._pair.P, whole, width, budget)
        vector = ScaledVector(numerators, unit << bits)
        return Values(vector, low / (1 << bits), high / (1 << bits), policy)


def _multipliers(found: Floats, scale: Fraction, capped: bool) -> Row:
    """Return the guessed multipliers times `scale`. If `capped`, the last is at most 1."""
    bits = max(_BITS + 8 + scale.denominator.bit_length() - scale.numerator.bit_length(), 0)
    whole = np.rint(np.clip(found, 0, 1e12) * float(scale * (1 << bits)))
    columns = np.flatnonzero(whole).tolist()
    numerators = [int(y) for y in whole[columns].tolist()]
    if capped and whole[-1]:
        numerators[-1] = min(numerators[-1], 1 << bits)
    return make_row(columns, numerators, 1 << bits)


def _span_bound(pair: KernelPair) -> tuple[Row | None, Fraction]:
    """Return a bound on the span of the values, and the centre of Q's rows if that proves it."""
    gamma, floats = pair.Q.gamma, pair.model.rows.floats
    mean = floats.mean(axis=0)
    overlaps = np.add.reduceat(np.minimum(floats.data, mean[floats.indices]), floats.indptr[:-1])
    if overlaps.min() < 0.51:
        return None, 1 / (1 - gamma)
    weights = (mean * _CENTRE_UNIT).astype(np.int64)
    total = int(weights.sum())

    def shared(row: Row) -> Fraction:
        own = product(integers(lambda: row.numerators, len(row.columns)), total)
        theirs = weights if len(own) == len(weights) else weights[list(row.columns)]
        least = np.minimum(own, product(theirs, row.denominator))
        return Fraction(int(least.sum()), row.denominator * total)

    overlap = min(map(shared, pair.Q.rows))
    apart = min(rounded_up(2 * (1 - overlap), 3), Fraction(1))
    return make_row(range(pair.states), weights.tolist(), total), 1 / (1 - gamma * apart)
