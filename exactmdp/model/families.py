"""Families of rewards: a list of tasks, or features whose weights range over a polyhedron."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Literal, NamedTuple, overload

from exactmdp.algebra.matrices import is_list, refuse_other_order
from exactmdp.algebra.numbers import Number, over_common_denominator
from exactmdp.algebra.products import combine
from exactmdp.arguments import NumberLike
from exactmdp.errors import InputError, listed
from exactmdp.frozen import FrozenMap
from exactmdp.model.parameters import Symbolic
from exactmdp.model.reward import Reward
from exactmdp.model.space import Space, by_label, unknown
from exactmdp.model.validate.number_reader import NumberReader

Observed = Mapping[str, Mapping[str, frozenset[str]]]
"""Task -> state -> the actions that were seen to be optimal there."""


def negated(reward: Reward) -> Reward:
    """Turn a cost into the reward with the same optimal actions, or back."""
    reward = replace(reward, from_costs=False)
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
    """Named rewards, each ready to be maximised, and any actions `observed` under them."""

    names: tuple[str, ...]
    rewards: Sequence[Reward] = field(repr=False)
    observed: Observed = field(default=FrozenMap(), repr=False)
    notes: tuple[str, ...] = ()
    minimize: bool = False
    """Whether the user gave costs, of which `rewards` are the negatives."""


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


class WeightRange(NamedTuple):
    """A closed range for one weight. None is an open end."""

    low: Fraction | None
    high: Fraction | None


Weights = Literal["all", "mixtures"] | tuple[WeightRange, ...]
"""Every vector, the non-negative ones that sum to 1, or a range for each feature."""


@dataclass(frozen=True)
class Features:
    """The rewards `base` + sum of weight * feature. All of them are stored in one shape."""

    names: tuple[str, ...]
    rewards: tuple[Reward, ...] = field(repr=False)
    base: Reward | None = field(default=None, repr=False)
    weights: Weights = "all"
    notes: tuple[str, ...] = ()
    minimize: bool = False
    """Whether the user gave costs, of which `rewards` and `base` are the negatives."""
    given: tuple[Reward, ...] = field(default=(), repr=False, compare=False)
    """The features and then any base, each with its own sign and shape, which suit any kernel."""

    @property
    def bounded(self) -> bool:
        """Whether the weights range over a bounded set."""
        if isinstance(self.weights, str):
            return self.weights == "mixtures"
        return all(None not in ends for ends in self.weights)

    def reward_at(self, weights: Mapping[str, NumberLike] | Sequence[NumberLike]) -> Reward:
        """Return the member with these weights, as what it pays at each step, to be maximised.

        They are in the order of `names`, or by name with 0 for any left out.
        """
        exact = weights_by(self.names, weights)
        terms = list(self.rewards) if self.base is None else [*self.rewards, self.base]
        factors = [*exact, 1][: len(terms)]
        first, places = terms[0], zip(*(term.data for term in terms))
        if first.kind == "transition":
            whole, denominator = over_common_denominator(factors)
            rows = [combine(zip(whole, paid), denominator) for paid in places]
            return Reward(first.space, first.kind, tuple(rows), from_costs=self.minimize)
        sums = [sum(w * r for w, r in zip(factors, paid) if r) for paid in places]
        return Reward(first.space, first.kind, tuple(sums), from_costs=self.minimize)


Family = Tasks | Features


def weights_by(
    names: Sequence[str], weights: Mapping[str, NumberLike] | Sequence[NumberLike]
) -> list[Number]:
    """Read one weight for each feature: in order, or by name with 0 for any left out."""
    if isinstance(weights, Mapping):
        named = by_label(weights, "features to weights")
        if strange := [name for name in named if name not in names]:
            raise InputError(unknown("feature", strange[0], names))
        weights = [named.get(name, 0) for name in names]
    if not is_list(weights) or len(weights) != len(names):
        raise InputError(f"expected one weight for each of {listed(names)}.")
    refuse_other_order(weights, names)
    read = NumberReader().number
    return [w if type(w) is int or type(w) is Fraction else read(w) for w in weights]
