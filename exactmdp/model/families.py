"""Families of rewards: a list of tasks, or features whose weights range over a polyhedron."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import overload

from exactmdp.algebra.numbers import Number, over_common_denominator
from exactmdp.algebra.products import combine
from exactmdp.arguments import NumberLike
from exactmdp.frozen import FrozenMap
from exactmdp.model.family_weights import Weights, weights_by
from exactmdp.model.parameters import Symbolic
from exactmdp.model.reward import Reward
from exactmdp.model.space import Space

Observed = Mapping[str, Mapping[str, frozenset[str]]]
"""Task -> state -> the actions that were seen to be optimal there."""


def negated(reward: Reward) -> Reward:
    """Turn a cost into the reward with the same optimal actions, or back.

    Negated costs carry no objective, as they are still read against the model that minimises.
    """
    reward = replace(reward, minimize=None if reward.minimize else True)
    if isinstance(data := reward.data, Symbolic):
        by_row = reward.kind == "transition"
        entries = (tuple((c, -r) for c, r in x) if by_row else -x for x in data.entries)
        return replace(reward, data=Symbolic.holding(entries, data.free))
    if reward.kind == "transition":
        rows = (row._replace(numerators=tuple(-x for x in row.numerators)) for row in reward.data)
        return replace(reward, data=tuple(rows))
    return replace(reward, data=tuple(-x for x in reward.data))


@dataclass(frozen=True)
class Tasks:
    """Named `rewards`, and any actions `observed` under them."""

    names: tuple[str, ...]
    _gains: Sequence[Reward] = field(repr=False)
    observed: Observed = field(default=FrozenMap(), repr=False)
    notes: tuple[str, ...] = ()
    minimize: bool = False
    """Whether the rewards are costs."""

    @cached_property
    def rewards(self) -> Sequence[Reward]:
        """The reward of each task, or its cost if the tasks were read for a model with costs."""
        return tuple(map(negated, self._gains)) if self.minimize else self._gains


@dataclass(frozen=True)
class GoalRewards(Sequence[Reward]):
    """For each state, the reward that pays `amounts[s]` at each step there and 0 elsewhere."""

    space: Space
    amounts: tuple[Number, ...]

    @overload
    def __getitem__(self, s: int) -> Reward: ...
    @overload
    def __getitem__(self, s: slice) -> Sequence[Reward]: ...
    def __getitem__(self, s: int | slice) -> Reward | Sequence[Reward]:
        if isinstance(s, slice):
            return [self[k] for k in range(len(self))[s]]
        data: list[Number] = [0] * len(self)
        data[s] = self.amounts[s]
        return Reward(self.space, "state", tuple(data))

    def __len__(self) -> int:
        return len(self.amounts)


@dataclass(frozen=True)
class Features:
    """The rewards `base` + sum of weight * feature."""

    names: tuple[str, ...]
    rewards: tuple[Reward, ...] = field(repr=False, compare=False)
    base: Reward | None = field(repr=False, compare=False)
    _gains: tuple[Reward, ...] = field(repr=False)
    weights: Weights = "all"
    notes: tuple[str, ...] = ()
    minimize: bool = False
    """Whether the features and the base are costs."""

    @property
    def bounded(self) -> bool:
        """Whether the weights range over a bounded set."""
        if isinstance(self.weights, str):
            return self.weights == "mixtures"
        return all(None not in ends for ends in self.weights)

    def reward_at(self, weights: Mapping[str, NumberLike] | Sequence[NumberLike]) -> Reward:
        """Return the member with these weights, which is a cost if the features are.

        They are in the order of `names`, or by name with 0 for any left out.
        """
        gain = gain_at(self, weights_by(self.names, weights))
        member = replace(negated(gain) if self.minimize else gain, minimize=self.minimize)
        if not (scaled := [term for term in self._gains if term.once]):
            return member
        once = tuple(sorted({s for term in scaled for s in term.once}))
        return replace(member, once=once, discount=scaled[0].discount)


Family = Tasks | Features


def gains_of(family: Family) -> Sequence[Reward]:
    """Return what is to be maximised for each task, or for each feature and then any base.

    Costs are negated, and features are all in one shape.
    """
    return family._gains


def gain_at(family: Features, weights: Sequence[Number], base: int = 1) -> Reward:
    """Return what a member pays at each step, to be maximised. `base` is the base's weight."""
    terms = family._gains
    factors = [*weights, base][: len(terms)]
    first, places = terms[0], zip(*(term.data for term in terms))
    if first.kind == "transition":
        whole, denominator = over_common_denominator(factors)
        rows = [combine(zip(whole, paid), denominator) for paid in places]
        return Reward(first.space, first.kind, tuple(rows))
    sums = [sum(w * r for w, r in zip(factors, paid) if r) for paid in places]
    return Reward(first.space, first.kind, tuple(sums))
