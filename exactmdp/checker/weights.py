"""An embedded family of features, and coordinates x in which its rewards are linear."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from math import gcd
from typing import Any

from .guards import afford, common_multiple, need, quote
from .models import REWARD_SHAPES, Model, expected_reward
from .reading import fields, items, labels, number, one_of

Vector = list[int]


def cleared(values: Sequence[Fraction | int]) -> tuple[Vector, int]:
    """Return numerators over a common denominator."""
    below = common_multiple([x.denominator for x in values], len(values))
    return [x.numerator * (below // x.denominator) for x in values], below


def primitive(vector: Iterable[int]) -> Vector:
    """Return the positive multiple whose entries share no factor."""
    entries = list(vector)
    divisor = gcd(*entries) or 1
    return [x // divisor for x in entries]


class Family:
    """The rewards base + sum of weight * feature.

    The base has the weight t = `walls[0]` . x. For mixtures, x is the weights and t their sum.
    Otherwise x is t times the weights that can vary, and then t. The members are, up to a positive
    factor, the points with t > 0 at which no wall is negative.
    """

    def __init__(self, value: Any, models: list[Model]) -> None:
        shape, names, features, base, allowed = fields(value, "shape names features base weights")
        self.names, self.shape = labels(names), one_of(shape, REWARD_SHAPES)
        count = len(self.names)
        need(count, "there is no feature")
        afford(512 * (count + 1) * (len(models[0].rows) + count))
        written: list[Any] = [*items(features, count), {} if base is None else base]
        self.terms = [
            [expected_reward(reward, self.shape, model) for reward in written] for model in models
        ]
        self.mixtures = allowed == "mixtures"
        if allowed in ("all", "mixtures"):
            allowed = [["0" if self.mixtures else None, None]] * count
        self.ranges = [
            [None if end is None else number(end) for end in items(ends, 2)]
            for ends in items(allowed, count)
        ]
        ordered = all(a is None or b is None or a <= b for a, b in self.ranges)
        need(ordered, "a range is empty")
        self.free = [j for j, (a, b) in enumerate(self.ranges) if a is None or a != b]
        self.size = len(self.free) + (not self.mixtures)
        self.walls = list(self._walls())

    def _walls(self) -> Iterator[Vector]:
        t = [1] * self.size if self.mixtures else [0] * len(self.free) + [1]
        yield t
        for k, j in enumerate(self.free):
            for sign, end in zip((1, -1), self.ranges[j]):
                if end is not None:
                    above, below = end.as_integer_ratio()
                    yield [sign * (below * (c == k) - above * t[c]) for c in range(self.size)]

    def allows(self, weights: list[Fraction]) -> bool:
        """Tell whether some weights belong to the family."""
        inside = (
            (low is None or low <= w) and (high is None or w <= high)
            for w, (low, high) in zip(weights, self.ranges)
        )
        return all(inside) and (not self.mixtures or sum(weights) == 1)

    def gains(self, side: int, weights: Sequence[Fraction]) -> list[Fraction]:
        """Return the expected reward of each of one model's rows, for some weights."""
        factors, unit = cleared([*weights, 1])
        found, bits = [], 0
        for amounts, below in map(cleared, zip(*self.terms[side])):
            found.append(Fraction(sum(w * r for w, r in zip(factors, amounts)), unit * below))
            afford(bits := bits + sum(x.bit_length() for x in found[-1].as_integer_ratio()))
        return found

    def linear_gains(self, side: int) -> list[tuple[Vector, int]]:
        """Return the expected reward of each of one model's rows, for each coordinate."""
        free = set(self.free)
        fixed = [Fraction(0 if j in free else low or 0) for j, (low, _) in enumerate(self.ranges)]
        found, bits = [], 0
        for constant, paid in zip(self.gains(side, fixed), zip(*self.terms[side])):
            varying = [paid[j] for j in self.free]
            line = [r + constant for r in varying] if self.mixtures else [*varying, constant]
            found.append(cleared(line))
            afford(bits := bits + sum(map(int.bit_length, found[-1][0])))
        return found

    def allowed_text(self) -> str:
        """Say which weights are allowed."""
        if self.mixtures:
            return "are not negative, and sum to 1"
        bounds = [
            " <= ".join(filter(None, [_text(low), quote(name), _text(high)]))
            for name, (low, high) in zip(self.names, self.ranges)
            if (low, high) != (None, None)
        ]
        return "obey " + ", ".join(bounds) if bounds else "are any numbers"


def _text(end: Fraction | None) -> str:
    """`Decimal` writes integers of any length, which `str` refuses to do."""
    if end is None:
        return ""
    return f"{Decimal(end.numerator)}/{Decimal(end.denominator)}".removesuffix("/1")
