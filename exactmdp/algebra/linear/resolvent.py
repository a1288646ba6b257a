"""The inverse of I - gamma P, applied exactly or to any precision."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from operator import mul

from exactmdp.algebra.linear.blocks import Blocks
from exactmdp.algebra.linear.system import Approximation, System, Vector
from exactmdp.algebra.numbers import Number
from exactmdp.algebra.rows import Row
from exactmdp.budget import Budget


class Resolvent:
    """Solves (I - gamma P) x = b, for square substochastic rows P and 0 < gamma < 1."""

    def __init__(self, rows: Sequence[Row], gamma: Fraction) -> None:
        self._system = System(rows, gamma)
        self._blocks: dict[bool, Blocks] = {}

    def solve(self, b: Sequence[Number], budget: Budget, transposed: bool = False) -> Vector:
        """Return the exact solution, as numerators over one positive denominator."""
        if transposed not in self._blocks:
            self._blocks[transposed] = Blocks(self._system, transposed)
        right, common = self._system.right_side(b, transposed)
        numerators, denominator = self._blocks[transposed].solve(right, budget)
        if transposed:
            numerators = list(map(mul, numerators, self._system.scales))
        return numerators, denominator * common

    def approximations(
        self, b: Sequence[Number], budget: Budget, transposed: bool = False
    ) -> Iterator[Approximation]:
        """Yield ever better solutions with rigorous errors. The last is exact, with error 0."""
        yield Approximation(*self.solve(b, budget, transposed), Fraction(0))
