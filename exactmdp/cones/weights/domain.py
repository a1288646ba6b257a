"""The weights that a family allows, as a full-dimensional cone."""

from collections.abc import Sequence
from fractions import Fraction

from exactmdp.algebra.numbers import Number, primitive
from exactmdp.cones.points import IntVector, direction, inner
from exactmdp.model import Kernel
from exactmdp.model.families import Features, gains_of
from exactmdp.model.family_weights import WeightRange


class Domain:
    """Coordinates x in which a family's rewards are linear, and its weights fill a cone.

    The base has the weight t = `scale` . x, and x stands for the weights (`lift` x) / t. So the
    family is the part of {x : wall . x >= 0 for all `walls`} on which t > 0. For mixtures, x is
    the weights and t their sum. Otherwise x lists the weights that can vary, and then t.
    """

    def __init__(self, family: Features) -> None:
        self.family = family
        count, allowed = len(family.names), family.weights
        self.mixtures = allowed == "mixtures"
        ranges = [WeightRange(None, None)] * count if isinstance(allowed, str) else allowed
        self._fixed = {j: a for j, (a, b) in enumerate(ranges) if a is not None and a == b}
        self.free = [j for j in range(count) if j not in self._fixed]
        self.size = count if self.mixtures else len(self.free) + 1
        axes = [tuple([int(i == j) for i in range(self.size)]) for j in range(self.size)]
        self.scale: IntVector = (1,) * count if self.mixtures else axes[-1]
        along = dict(zip(self.free, axes))
        self.lift: list[Sequence[Number]] = [
            along[j] if j in along else [self._fixed[j] * t for t in self.scale]
            for j in range(count)
        ]
        ends = [
            tuple(primitive([sign * (x - end * t) for x, t in zip(along[j], self.scale)]))
            for j in self.free
            for sign, end in zip((1, -1), ranges[j])
            if end is not None
        ]
        self.walls: list[IntVector] = [*(axes if self.mixtures else ends), self.scale]
        self.inside: IntVector = self.scale
        if not self.mixtures:
            self.inside = tuple(primitive([*(_middle(ranges[j]) for j in self.free), 1]))
        # Whether every positive multiple of a member is a member, so that t plays no part.
        self.conical = family.base is None and not self.mixtures and not any(map(any, ranges))

    def weights(self, x: Sequence[int]) -> tuple[Fraction, ...]:
        """Return the weights for which a point with t > 0 stands."""
        t = inner(self.scale, x)
        return tuple(Fraction(sum(a * b for a, b in zip(row, x)), t) for row in self.lift)

    def whole(self, x: IntVector) -> IntVector:
        """Return a point whose weights are integers, if that only rescales the reward."""
        return (*direction(x[:-1]), 1) if self.conical else x

    def holds(self, x: IntVector) -> bool:
        """Tell whether a point stands for a member of the family."""
        return inner(self.scale, x) > 0 and all(inner(wall, x) >= 0 for wall in self.walls)

    def terms(self, kernel: Kernel) -> list[Sequence[Number]]:
        """Return the expected reward of each row for each feature, and last for the base."""
        paid = [gain.expected(kernel.rows) for gain in gains_of(self.family)]
        return [*paid, [0] * len(kernel.rows)] if self.family.base is None else paid

    def columns(self, kernel: Kernel) -> list[Sequence[Number]]:
        """Return the expected reward of each row for each coordinate."""
        terms, found = self.terms(kernel), []
        if self.family.base is None:
            terms.pop()
        for factors in zip(*self.lift, self.scale):
            used = [(factor, term) for factor, term in zip(factors, terms) if factor]
            column: Sequence[Number] = [0] * len(kernel.rows)
            for k, (factor, term) in enumerate(used):
                plain = k == 0 and factor == 1
                column = term if plain else [x + factor * r for x, r in zip(column, term)]
            found.append(column)
        return found

    def inequality(self, row: IntVector) -> IntVector:
        """Rewrite row . x >= 0 with a coefficient for each weight, and then a constant."""
        if self.mixtures:
            return (*row, 0)
        known = dict(zip(self.free, row))
        return (*(known.get(j, 0) for j in range(len(self.lift))), row[-1])

    def equations(self) -> list[IntVector]:
        """Return what all the allowed weights satisfy, in the form of `inequality`."""
        if self.mixtures:
            return [(*self.scale, -1)]
        count = len(self.lift)
        return [
            (*(value.denominator * (i == j) for i in range(count)), -value.numerator)
            for j, value in self._fixed.items()
        ]


def _middle(ends: WeightRange) -> Number:
    low, high = ends
    if low is None:
        return 1 if high is None else high - 1
    return low + 1 if high is None else (low + high) / 2
