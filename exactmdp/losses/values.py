"""Optimal values over some of a kernel's rows, either exact or enclosed, and their differences."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import chain
from typing import NamedTuple

from exactmdp.algebra.linear import Resolvent
from exactmdp.algebra.numbers import Number, fraction
from exactmdp.algebra.rows import ScaledVector
from exactmdp.budget import Budget
from exactmdp.model import Kernel, Space
from exactmdp.solving.optimizer import Optimizer
from exactmdp.solving.optimizer.problem import Problem

OfferedRows = Sequence[Sequence[int]]
"""The rows on offer at each state."""

_ZERO = Fraction(0)


class Values(NamedTuple):
    """Values that lie between `vector` + `low` and `vector` + `high`, as do those of `policy`."""

    vector: ScaledVector
    low: Fraction
    high: Fraction
    policy: Sequence[int]

    def __neg__(self) -> "Values":
        numerators, denominator = self.vector
        opposite = ScaledVector([-x for x in numerators], denominator)
        return Values(opposite, -self.high, -self.low, self.policy)


class Gap(NamedTuple):
    """Bounds on a difference of values. At `state` it is at least `low`."""

    low: Fraction
    high: Fraction
    state: int


def greatest(
    kernel: Kernel,
    rewards: Sequence[Number],
    width: Fraction,
    budget: Budget,
    choices: OfferedRows | None = None,
) -> Values:
    """Return the optimal values: exact if `width` is 0, else enclosed about that narrowly."""
    if choices is not None and len(kept := list(chain.from_iterable(choices))) < len(rewards):
        actions = tuple([tuple(map(kernel.space.action_of, rows)) for rows in choices])
        rows = [kernel.rows[i] for i in kept]
        part = Kernel.from_rows(Space(kernel.states, actions), rows, kernel.gamma)
        found = greatest(part, [rewards[i] for i in kept], width, budget)
        return found._replace(policy=[kept[i] for i in found.policy])
    if not width and len(rewards) == len(kernel.states):
        vector = Resolvent(kernel.rows, kernel.gamma).solve(rewards, budget)
        return Values(vector, _ZERO, _ZERO, range(len(rewards)))
    if not width:
        optimizer = Optimizer(kernel, rewards, budget)
        vector = optimizer.values()
        policy = [optimizer.optimal(s)[0] for s in range(len(kernel.states))]
        return Values(vector, _ZERO, _ZERO, policy)
    from exactmdp.solving.optimizer.array_enclosure import ArrayEnclosure

    enclosure = ArrayEnclosure(kernel, Problem.of(kernel, rewards), budget)
    while True:
        low, high = (end / (1 - kernel.gamma) for end in enclosure.residuals())
        if high - low <= width or not enclosure.tighten():
            return Values(enclosure.vector(), low, high, enclosure.policy)


def least(
    kernel: Kernel, rewards: Sequence[Number], width: Fraction, budget: Budget, choices: OfferedRows
) -> Values:
    """Return the values of the worst policy among the choices."""
    return -greatest(kernel, [-r for r in rewards], width, budget, choices)


def gap(first: Values, second: Values, start: int | None) -> Gap:
    """Enclose `first` - `second` at the start or, with none, where it is largest."""
    (xs, p), (ys, q) = first.vector, second.vector
    if start is None:
        differences = [x * q - y * p for x, y in zip(xs, ys)]
        start = differences.index(max(differences))
    middle = fraction(xs[start] * q - ys[start] * p, p * q)
    return Gap(middle + first.low - second.high, middle + first.high - second.low, start)
