"""An enclosure of V* for large models, which floats tighten and integers keep rigorous.

The exact advantages r + gamma P v - v are themselves a reward, whose optimal values are V* - v. So
each round rescales them, solves that problem in floats, and adds the answer to v. It gains a few
dozen bits, however large the rewards and however small the gaps.
"""

from fractions import Fraction
from operator import attrgetter

import numpy as np

from exactmdp.algebra.linear.arrays import (
    WORD,
    Floats,
    Integers,
    bit_length,
    difference,
    digit_width,
    exponent,
    integers,
    narrowed,
    product,
    quotients,
    rounded,
    shifted,
)
from exactmdp.algebra.rows import ScaledVector
from exactmdp.budget import Budget
from exactmdp.model import Kernel
from exactmdp.solving.optimizer.enclosure import margin
from exactmdp.solving.optimizer.float_estimate import KernelArrays, guess_values
from exactmdp.solving.optimizer.problem import Problem

_HOPELESS = 2**32  # in floats, an action further behind than this many spans stops there
_PATIENCE = 64  # bits of precision to add, after the last exclusion, before suspecting a tie
_LEAST_GAIN = 4
_STEEPEST = 500  # rescaling by more bits than this could overflow a float


class _Position:
    """A vector v over 2^bits, and the survivors that its exact advantages leave.

    Row i's advantage is advantages[i] / (weights[i] 2^bits). The ends `low` and `high` of Tv - v
    are rounded outward to the same unit.
    """

    def __init__(
        self, owner: "ArrayEnclosure", v: Integers, bits: int, advantages: Integers
    ) -> None:
        self.v, self.bits, self.advantages = v, bits, advantages
        model = owner.model
        floors = narrowed(advantages // owner.weights)
        best = model.largest(floors)
        self.low, self.high = int(best.min()), int(best.max()) + 1
        if self.high == self.low + 1:
            self.high = -int((-advantages // owner.weights).min())
        behind = best.repeat(model.counts) - floors
        self.greedy = behind == 0
        allowed = margin(owner.gamma, self.high - self.low) + (self.high > self.low)
        self.alive = behind <= allowed
        self.count = int(self.alive.sum())
        self.precision = bits - allowed.bit_length()


class ArrayEnclosure:
    """An `Enclosure` that can be tightened."""

    def __init__(self, kernel: Kernel, problem: Problem, budget: Budget) -> None:
        self.model = kernel.derived(KernelArrays)
        self.gamma = problem.gamma
        self._budget = budget
        rewards = problem.rewards
        tops = integers(lambda: map(attrgetter("numerator"), rewards), len(rewards))
        self._bottoms = integers(lambda: map(attrgetter("denominator"), rewards), len(rewards))
        scales = product(self.model.rows.denominators, self.gamma.denominator)
        self.weights = product(scales, self._bottoms)
        self._paid = product(tops, scales)
        self._enough = bit_length(self.weights) + _PATIENCE
        self._origin = _Position(self, np.zeros(len(kernel.states), np.int64), 0, self._paid)
        self._stand(self._origin)
        self._stalled = False
        self.tighten()

    def _stand(self, position: _Position) -> None:
        self._at = position
        self.policy: list[int] = self.model.pick(position.greedy).tolist()
        self._counts = np.add.reduceat(position.alive, self.model.starts, dtype=np.intp)
        self._lone = (self._counts == 1).tolist()

    def _moved(self, start: _Position, step: Integers, power: int) -> _Position:
        """Return the position at v + step * 2^power, with the power in the unit of `start`."""
        spent = self.model.rows.discounted(self.gamma, step, step.repeat(self.model.counts))
        spent = shifted(product(spent, self._bottoms), power)
        v = difference(shifted(start.v, -power), shifted(-step, power))
        advantages = difference(shifted(start.advantages, -power), spent)
        return _Position(self, v, start.bits + max(0, -power), advantages)

    def tighten(self) -> bool:
        """Take one more round, unless none is likely to exclude anything. Tell if v moved."""
        at = self._at
        if self._stalled or self.exact or (at.precision > self._enough and at is not self._origin):
            return False
        rewards, scale = self._rescaled()
        step = guess_values(self.model, rewards, float(self.gamma), self._budget)
        step = np.where(np.abs(step) < _HOPELESS**2, step, 0)
        used = max(bit_length(self.weights) + exponent(step), bit_length(at.advantages) - scale)
        width = digit_width(WORD - 3 - used)
        position = self._moved(at, rounded(step, width), scale - width)
        self._stalled = (
            position.precision < at.precision + _LEAST_GAIN and position.high > position.low
        )
        return self._accept(position)

    def _rescaled(self) -> tuple[Floats, int]:
        """Return the advantages less a constant, over 2^scale, so that each best lies in [0, 1]."""
        at = self._at
        span = at.high - at.low
        centred = difference(at.advantages, product(self.weights, at.low))
        if bit_length(centred) > (span * _HOPELESS).bit_length():
            centred = np.maximum(centred, product(self.weights, -span * _HOPELESS))
        rewards, size = quotients(centred, self.weights)
        rise = max(exponent(self.model.largest(rewards)), -_STEEPEST)
        scale = min(size + rise, span.bit_length())
        return np.ldexp(rewards, size - scale), scale

    def adopt(self, values: ScaledVector) -> None:
        """Move to a vector found elsewhere, if it is better."""
        numerators, denominator = values
        bits = denominator.bit_length()
        v = narrowed(np.array([(x << bits) // denominator for x in numerators], object))
        self._accept(self._moved(self._origin, v, -bits))

    def _accept(self, position: _Position) -> bool:
        if position.precision <= self._at.precision and position.high > position.low:
            return False
        if position.count < self._at.count:
            self._enough = max(self._enough, position.precision + _PATIENCE)
        self._stand(position)
        return True

    def contested(self) -> list[int]:
        """Return the states with several survivors."""
        return list(np.flatnonzero(self._counts > 1).tolist())

    def survivors(self, s: int) -> tuple[int, ...]:
        """Return the rows at s that v does not exclude."""
        if self._lone[s]:
            return (self.policy[s],)
        first = int(self.model.starts[s])
        alive = self._at.alive[first : first + self.model.counts[s]].tolist()
        return tuple([i for i, survives in enumerate(alive, first) if survives])

    @property
    def exact(self) -> bool:
        """Whether Tv - v is constant, so that every survivor is optimal."""
        return self._at.low == self._at.high

    def vector(self) -> ScaledVector:
        """Return v."""
        return ScaledVector(self._at.v.tolist(), 1 << self._at.bits)

    def residuals(self) -> tuple[Fraction, Fraction]:
        """Return a lower and an upper bound on the entries of Tv - v."""
        unit = 1 << self._at.bits
        return Fraction(self._at.low, unit), Fraction(self._at.high, unit)
