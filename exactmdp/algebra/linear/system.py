"""The system (I - gamma P) x = b with its denominators cleared, row by row."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from math import gcd, lcm, log2
from operator import mul
from typing import NamedTuple

from flint import fmpq, fmpz

from exactmdp.algebra.graphs import strong_components
from exactmdp.algebra.memory import require_room
from exactmdp.algebra.numbers import Number
from exactmdp.algebra.rows import Row, ScaledVector, dot, numerator_at
from exactmdp.budget import Budget

_LONG_BITS = 256


class Approximation(NamedTuple):
    """Numerators over one denominator, each within `error` of the true entry."""

    numerators: Sequence[int]
    denominator: int
    error: Fraction

    @property
    def vector(self) -> ScaledVector:
        """The entries without their error."""
        return ScaledVector(self.numerators, self.denominator)


class BellmanSystem:
    """The integer matrix M = D (I - gamma P), where the diagonal matrix D is `scales`.

    Then x solves M x = D b. For the transpose, y = D z where z solves M^T z = b.
    """

    def __init__(self, rows: Sequence[Row], gamma: Fraction) -> None:
        self.rows = rows
        self.gamma = gamma
        bottom = gamma.denominator
        self.scales = [bottom * row.denominator for row in rows]

    @cached_property
    def columns(self) -> Sequence[Row]:
        """The numerators of P by column, as rows whose denominator means nothing."""
        places: list[list[int]] = [[] for _ in self.rows]
        values: list[list[int]] = [[] for _ in self.rows]
        for i, row in enumerate(self.rows):
            for j, numerator in zip(row.columns, row.numerators):
                places[j].append(i)
                values[j].append(numerator)
        return [Row(tuple(c), tuple(x), 1) for c, x in zip(places, values)]

    @cached_property
    def components(self) -> list[list[int]]:
        """The strong components of P, each in ascending order and after all that it can reach."""
        return list(map(sorted, strong_components([row.columns for row in self.rows])))

    @cached_property
    def likely_bits(self) -> int:
        """Estimate the length of a solution's denominator, unless much in it cancels.

        It has the determinant of the largest block of M, which is near the product of its diagonal.
        """
        top, rows, scales = self.gamma.numerator, self.rows, self.scales

        def bits(block: list[int]) -> float:
            return sum(log2(scales[s] - top * numerator_at(rows[s], s)) for s in block)

        return int(max(map(bits, self.components)))

    def right_side(self, b: Sequence[Number], transposed: bool, budget: Budget) -> ScaledVector:
        """Return b, or D b, as integers over one denominator."""
        tops = [x.numerator for x in b]
        if not transposed:
            tops = [x * scale for x, scale in zip(tops, self.scales)]
        bottoms = [x.denominator for x in b]
        if max(bottoms, default=1).bit_length() > _LONG_BITS:
            return _cleared_in_flint(tops, bottoms, budget)
        common = lcm(*{q // gcd(p, q) for p, q in zip(tops, bottoms) if q > 1})
        return ScaledVector([p * common // q for p, q in zip(tops, bottoms)], common)

    def solved_by(self, vector: ScaledVector, right: Sequence[int], transposed: bool) -> bool:
        """Tell, by substitution, whether the vector is x, or y, for an integer right side."""
        unknowns, denominator = vector
        if transposed:
            common = lcm(*set(self.scales))
            unknowns = list(map(mul, unknowns, [common // scale for scale in self.scales]))
            denominator *= common
        top = self.gamma.numerator
        lines = self.columns if transposed else self.rows
        return all(
            scale * x - top * dot(line, unknowns) == side * denominator
            for line, scale, x, side in zip(lines, self.scales, unknowns, right)
        )


def _cleared_in_flint(tops: list[int], bottoms: list[int], budget: Budget) -> ScaledVector:
    """Clear long denominators, whose common multiple can be as long as all of them together."""
    ratios, common, numerators = [], fmpz(1), []
    for top, bottom in zip(tops, bottoms):
        budget.check("solving exactly")
        ratios.append(ratio := fmpq(top, bottom))
        common = common.lcm(ratio.q)
    require_room(len(tops), common.bit_length())
    for ratio in ratios:
        budget.check("solving exactly")
        numerators.append(int(common // ratio.q * ratio.p))
    return ScaledVector(numerators, int(common))
