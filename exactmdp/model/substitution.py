"""Giving parameters values. Each part of a model that is left without one becomes numbers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from exactmdp.algebra.expressions import Expression
from exactmdp.algebra.rows import Row, sparse_row
from exactmdp.errors import quoted
from exactmdp.frozen import FrozenMap
from exactmdp.model.parameters import Range, Symbolic
from exactmdp.model.reward import Reward
from exactmdp.model.space import Space
from exactmdp.model.validate.domains import Demand, require_point, valid_ranges
from exactmdp.model.validate.symbols import Terms, lifted


class Parts(NamedTuple):
    """The fields of a `Kernel` that can hold expressions, and the ranges of the parameters."""

    rows: Sequence[Row]
    discount: Any
    rewards: Reward | None
    features: Mapping[str, Reward]
    parameters: Mapping[str, Range]


def substituted(
    space: Space, parts: Parts, values: Mapping[str, Fraction], narrowing: bool
) -> tuple[Parts, list[str]]:
    """Return the parts at some values, with notes, or say where they would be no model.

    With `narrowing`, the ranges of the other parameters shrink as far as they then must.
    """
    require_point(_demands(space, parts), values)
    ranges = {name: ends for name, ends in parts.parameters.items() if name not in values}
    parts = _Substitution(values, ranges).parts(parts)
    narrowed, notes = valid_ranges(_demands(space, parts), ranges, narrowing)
    same = all(narrowed[name] is ends for name, ends in ranges.items())
    return (parts if same else _Substitution({}, narrowed).parts(parts)), notes


def _demands(space: Space, parts: Parts) -> dict[Demand, str]:
    demands: dict[Demand, str] = {}
    if isinstance(parts.discount, Expression):
        demands[Demand(parts.discount, "discount")] = "the discount"
    seen: set[Expression] = set()
    for i, row in enumerate(parts.rows.entries if isinstance(parts.rows, Symbolic) else ()):
        for column, value in row:
            if value not in seen:
                seen.add(value)
                place = f"{space.place(i)}: the probability of {quoted(space.states[column])}"
                demands[Demand(value, "probability")] = place
    for reward in (parts.rewards, *parts.features.values()):
        for value, k in _amounts(reward):
            if reward is not None and value not in seen:
                seen.add(value)
                by_state = reward.kind == "state"
                place = f"state {quoted(space.states[k])}" if by_state else space.place(k)
                demands[Demand(value, "finite")] = f"{place}: the reward"
    return demands


def _amounts(reward: Reward | None) -> Iterator[tuple[Expression, int]]:
    if reward is not None and isinstance(reward.data, Symbolic):
        for k, paid in enumerate(reward.data.entries):
            yield from ((x, k) for _, x in paid) if reward.kind == "transition" else [(paid, k)]


class _Substitution:
    """Evaluates each distinct entry once."""

    def __init__(self, values: Mapping[str, Fraction], free: Mapping[str, Range]) -> None:
        self._free = FrozenMap(free)
        self._entry = cache(lambda entry: entry.subs(values))
        self._number = cache(lambda entry: entry.constant)

    def parts(self, parts: Parts) -> Parts:
        rows, discount = parts.rows, parts.discount
        if isinstance(discount, Expression):
            discount = self._entry(discount)
            discount = discount if discount.names else discount.constant
        varies = isinstance(discount, Expression)
        if varies or isinstance(rows, Symbolic):
            rows = self._rows(rows.entries if isinstance(rows, Symbolic) else lifted(rows), varies)
        rewards = None if parts.rewards is None else self._reward(parts.rewards)
        features = FrozenMap((x, self._reward(paid)) for x, paid in parts.features.items())
        return Parts(rows, discount, rewards, features, self._free)

    def _rows(self, rows: Sequence[Terms], keep: bool = False) -> Any:
        found = [tuple([(c, y) for c, x in row if (y := self._entry(x))]) for row in rows]
        if keep or any(self._number(x) is None for row in found for _, x in row):
            return Symbolic.holding(found, self._free)
        return tuple([sparse_row([(c, self._number(x)) for c, x in row]) for row in found])

    def _reward(self, reward: Reward) -> Reward:
        if not isinstance(reward.data, Symbolic):
            return reward
        if reward.kind == "transition":
            return replace(reward, data=self._rows(reward.data.entries))
        found = list(map(self._entry, reward.data.entries))
        numbers = tuple(map(self._number, found))
        varies = any(x is None for x in numbers)
        return replace(reward, data=Symbolic.holding(found, self._free) if varies else numbers)


def reward_at(reward: Reward, free: Mapping[str, Range], values: Mapping[str, Fraction]) -> Reward:
    """Return a written reward at some values. It may have no pole in the other ranges."""
    parts, notes = substituted(reward.space, Parts((), None, reward, {}, free), values, False)
    assert parts.rewards is not None
    return replace(parts.rewards, notes=(*reward.notes, *notes))


def as_symbolic(reward: Reward, free: Mapping[str, Range]) -> Reward:
    """Return a reward with its amounts as expressions."""
    if reward.is_symbolic:
        return reward
    data = lifted(reward.data) if reward.kind == "transition" else map(Expression.of, reward.data)
    return replace(reward, data=Symbolic.holding(data, free))
