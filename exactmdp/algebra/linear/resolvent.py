"""The inverse of I - gamma P, applied exactly or to any precision."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import repeat
from math import gcd, inf, lcm
from operator import mul
from typing import TYPE_CHECKING

from exactmdp.algebra.linear.blocks import Blocks
from exactmdp.algebra.linear.components import Components, finite_series
from exactmdp.algebra.linear.dense import left_solve_dense
from exactmdp.algebra.linear.first_estimate import first_estimate
from exactmdp.algebra.linear.system import Approximation, BellmanSystem
from exactmdp.algebra.memory import MemoryLimit
from exactmdp.algebra.numbers import Number
from exactmdp.algebra.products import combine, is_dense
from exactmdp.algebra.rows import Row, ScaledVector
from exactmdp.budget import Budget
from exactmdp.tuning import TUNING

if TYPE_CHECKING:
    from exactmdp.algebra.linear.refinement import Refiner

_SHALLOW = 1_000  # a system of this size in small blocks is substituted at once
_ESTIMATES = 5  # a larger one gives this many approximations first
_FEW_COLUMNS = 4  # fewer are solved one by one
_COLUMNS_AT_ONCE = 64
_ENTRIES_AT_ONCE = 2**19


class Resolvent:
    """Solves (I - gamma P) x = b, for square substochastic rows P and 0 < gamma <= 1.

    At gamma = 1, a path must lead from every state to a row that sums to less than 1.

    Small strongly connected blocks go to flint. Large ones are refined from floats until the
    solution can be reconstructed, so the work follows the length of the answer. Factorisations are
    kept between calls.

    >>> swap = Resolvent([Row((1,), (1,), 1), Row((0,), (1,), 1)], Fraction(1, 2))
    >>> swap.solve([1, 0], Budget())
    ScaledVector(numerators=[4, 2], denominator=3)
    """

    def __init__(self, rows: Sequence[Row], gamma: Fraction) -> None:
        self._system = BellmanSystem(rows, gamma)
        self._blocks: dict[bool, Blocks] = {}
        self._refiners: dict[bool, Refiner] = {}

    def solve(self, b: Sequence[Number], budget: Budget, transposed: bool = False) -> ScaledVector:
        """Return the exact solution, as numerators over one positive denominator."""
        stages = self._stages(b, budget, transposed, 0)
        return next(ScaledVector(x, denominator) for x, denominator, error in stages if not error)

    def solve_columns(
        self, right: Sequence[Row], columns: Sequence[int], budget: Budget
    ) -> Iterator[ScaledVector]:
        """Yield the solution for each of these columns of a matrix."""
        scales, size = self._system.scales, len(right)
        common = lcm(*{b.denominator // gcd(b.denominator, d) for b, d in zip(right, scales)})
        given: dict[int, dict[int, int]] = {column: {} for column in columns}
        for s, ((places, numerators, denominator), scale) in enumerate(zip(right, scales)):
            factor = scale * common // denominator
            for column, x in zip(places, numerators):
                given[column][s] = x * factor
        step = max(1, min(_COLUMNS_AT_ONCE, _ENTRIES_AT_ONCE // size))
        together = size > TUNING.flint_unknowns
        for start in range(0, len(columns), step):
            budget.check(f"solving column {start + 1:,} of {len(columns):,}")
            batch = map(given.__getitem__, columns[start : start + step])
            sides = [list(map(side.get, range(size), repeat(0))) for side in batch]
            found = None
            if together and len(sides) >= _FEW_COLUMNS:
                found = self._solve_together(sides, budget)
                together = found is not None
            for line, bottom in found or (self._solve_cleared(side, budget) for side in sides):
                yield ScaledVector(line, bottom * common)

    def _solve_cleared(self, side: Sequence[int], budget: Budget) -> ScaledVector:
        """Solve M x = side, in the terms of `BellmanSystem`."""
        budget.check("solving exactly")
        divisor = gcd(*side) or 1
        stages = self._cleared_stages([x // divisor for x in side], 1, budget, False, 0)
        x, denominator, _ = next(stage for stage in stages if not stage.error)
        shared = gcd(divisor, denominator)
        return ScaledVector([p * (divisor // shared) for p in x], denominator // shared)

    def _solve_together(self, sides: list[list[int]], budget: Budget) -> list[ScaledVector] | None:
        """Solve M x = side for every side, unless floats stall."""
        from exactmdp.algebra.linear.columns import solve_columns
        from exactmdp.algebra.linear.correction import Stalled, is_near_one

        def denominator_of(side: list[int]) -> int:
            denominator = self._solve_cleared(side, budget).denominator
            MemoryLimit().take(len(sides) * len(side), denominator)
            return denominator

        if not is_near_one(self._system.gamma):
            with suppress(Stalled):
                lines, common = solve_columns(self._refiner(False), sides, denominator_of, budget)
                return [ScaledVector(line, common) for line in lines]
        return None

    def solve_rows(
        self, right: Sequence[Row], budget: Budget, most_entries: float = inf
    ) -> list[Row]:
        """Return (I - gamma P)^-1 times a matrix, or raise `OutOfRoom` beyond `most_entries`."""
        return self._components().solve_rows(right, budget, MemoryLimit(most_entries))

    def left_solve_rows(
        self, left: Sequence[Row], budget: Budget, factor: Number = 1
    ) -> Iterator[Row]:
        """Yield each row times `factor` (I - gamma P)^-1."""
        rows, gamma = self._system.rows, self._system.gamma
        if is_dense(rows, len(rows)):
            return left_solve_dense(self._system, left, factor, budget)
        walk = self._components()
        starts = (combine([(factor.numerator, row)], factor.denominator) for row in left)
        return (finite_series(rows, gamma, row) or walk.left_solve(row, budget) for row in starts)

    def first_left_estimate(self, g: Sequence[int]) -> Approximation | None:
        """Estimate g (I - gamma P)^-1 for a large P, if that is quicker than importing scipy."""
        if len(g) <= TUNING.flint_unknowns:
            return None
        return first_estimate(self._system.rows, self._system.gamma, g)

    def _components(self) -> Components:
        return Components(self._system, lambda rows: Resolvent(rows, self._system.gamma))

    def approximations(
        self, b: Sequence[Number], budget: Budget, transposed: bool = False
    ) -> Iterator[Approximation]:
        """Yield solutions of about doubling precision. The last is exact, with error 0."""
        return self._stages(b, budget, transposed, _ESTIMATES if len(b) > _SHALLOW else 0)

    def _stages(
        self, b: Sequence[Number], budget: Budget, transposed: bool, estimates: int
    ) -> Iterator[Approximation]:
        right, common = self._system.right_side(b, transposed, budget)
        yield from self._cleared_stages(right, common, budget, transposed, estimates)

    def _cleared_stages(
        self, right: Sequence[int], common: int, budget: Budget, transposed: bool, estimates: int
    ) -> Iterator[Approximation]:
        if len(right) > (small := TUNING.flint_unknowns):
            refined = self._refined(right, budget, transposed)
            while estimates > 0 or max(map(len, self._split(transposed).blocks)) > small:
                if (stage := next(refined, None)) is None:
                    break
                yield Approximation(
                    stage.numerators, stage.denominator * common, stage.error / common
                )
                if not stage.error:
                    return
                estimates -= 1
        numerators, denominator = self._split(transposed).solve(right, budget)
        if transposed:
            numerators = list(map(mul, numerators, self._system.scales))
        yield Approximation(numerators, denominator * common, Fraction(0))

    def _split(self, transposed: bool) -> Blocks:
        if transposed not in self._blocks:
            self._blocks[transposed] = Blocks(self._system, transposed)
        return self._blocks[transposed]

    def _refined(
        self, right: Sequence[int], budget: Budget, transposed: bool
    ) -> Iterator[Approximation]:
        """Yield what refinement gives, which stops short of the solution if floats stall."""
        from exactmdp.algebra.linear.correction import Stalled

        with suppress(Stalled):
            yield from self._refiner(transposed).approximations(right, budget)

    def _refiner(self, transposed: bool) -> "Refiner":
        from exactmdp.algebra.linear.refinement import Refiner

        if transposed not in self._refiners:
            self._refiners[transposed] = Refiner(self._system, transposed)
        return self._refiners[transposed]
