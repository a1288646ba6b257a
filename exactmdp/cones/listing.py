"""The full-dimensional regions of a kernel, as a stream."""

import random
from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, cast, overload

from exactmdp.arguments import Labelled, NumberLike, PolicyLike, RewardLike, Settings, TerminalRule
from exactmdp.budget import DEFAULT_TIMEOUT, Budget, Progress
from exactmdp.cones.policies import Region, gap_finder, region_at, require_small
from exactmdp.cones.search import Fan, FanCell
from exactmdp.cones.streams import Pending, RegionSearch, ready
from exactmdp.display import Displayable
from exactmdp.errors import InputError, listed, option
from exactmdp.model import Kernel, Policy, Reward, as_kernel, as_policy
from exactmdp.model.families import Features, negated
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.solving.optimizer import Optimizer

if TYPE_CHECKING:
    from exactmdp.cones.weights.results import WeightRegions


@dataclass(frozen=True)
class Listing(Displayable, view="cones", plot="regions"):
    """The regions `found` for a `query`, and the `reason` for stopping if there may be more."""

    query: "Regions"
    found: tuple[Region, ...]
    reason: str | None

    @property
    def complete(self) -> bool:
        """Whether every region was found."""
        return self.reason is None

    @property
    def policy(self) -> Policy | None:
        """The policy whose region was asked for."""
        return self.query.policy

    @property
    def reward(self) -> Reward | None:
        """The reward that the regions had to contain."""
        return self.query.reward


@dataclass(frozen=True, eq=False)
class Regions(RegionSearch[Region], Displayable, view="cones", plot="regions"):
    """The answer of `regions` for state rewards: a stream that can be read again."""

    kernel: Kernel
    policy: Policy | None
    reward: Reward | None
    timeout: float | None
    progress: Progress | None = field(repr=False)

    def _search(self, budget: Budget) -> Iterator[Pending[Region]]:
        if self.policy is not None:
            region = region_at(self.kernel, self.policy.chosen, budget)
            if self.reward is None or self.reward in region:
                yield ready(region)
        else:
            allowed = None if self.reward is None else _optimal(self.kernel, self.reward, budget)
            yield from _full_dimensional(self.kernel, allowed, budget)

    def take(self, limit: int | None = None) -> Listing:
        """Return the regions found within the budget, up to `limit`, and whether that is all."""
        return Listing(self, *self._take(limit))


@overload
def regions(
    P: Kernel,
    policy: Policy | PolicyLike | None = ...,
    reward: Reward | RewardLike | None = ...,
    *,
    features: None = ...,
    discount: NumberLike | None = ...,
    terminal_reward: TerminalRule | None = ...,
    set: Settings | None = ...,
    timeout: float | None = ...,
    progress: Progress | None = ...,
) -> Regions: ...
@overload
def regions(
    P: Kernel,
    *,
    features: "Labelled | Features",
    weights: str | Labelled | None = ...,
    base: RewardLike | None = ...,
    start: str | int | Labelled | None = ...,
    discount: NumberLike | None = ...,
    terminal_reward: TerminalRule | None = ...,
    set: Settings | None = ...,
    timeout: float | None = ...,
    progress: Progress | None = ...,
) -> "WeightRegions": ...
def regions(
    P: Kernel,
    policy: Policy | PolicyLike | None = None,
    reward: Reward | RewardLike | None = None,
    *,
    features: "Labelled | Features | None" = None,
    weights: str | Labelled | None = None,
    base: RewardLike | None = None,
    start: str | int | Labelled | None = None,
    discount: NumberLike | None = None,
    terminal_reward: TerminalRule | None = None,
    set: Settings | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> "Regions | WeightRegions":
    """Return the full-dimensional regions R_P(pi) of Section 5, which cover all state rewards.

    Policies that differ only between identical rows share a region, listed under the first such
    actions. With a `policy`, return its region alone, whatever its dimension. With a `reward`,
    return only the regions that contain it. `set` fixes parameters.

    With `features`, return the regions of their `weights` instead. With a `start` as well, return
    those on which one vector of the features' values there is best: the convex coverage set.

    >>> from exactmdp import example
    >>> P = example("5.4-p")
    >>> sorted(region.inequalities for region in regions(P))
    [((-1, 1),), ((1, -1),)]
    >>> [dict(region.policy) for region in regions(P, reward={"1": 1})]
    [{'0': 'b', '1': 'b'}]
    """
    P = as_kernel(P, discount, set)
    P.require_discount()
    Budget(timeout)  # a bad timeout is refused now, not when the stream is first read
    if features is not None:
        if policy is not None or reward is not None:
            other = option("reward" if policy is None else "policy")
            raise InputError(
                f"{other} selects regions of state rewards. Omit it or {option('features')}."
            )
        from exactmdp.cones.weights.results import WeightRegions
        from exactmdp.model.family_reading import read_family
        from exactmdp.solving.evaluation import read_start, start_notes

        family = read_family(
            [P], features=features, weights=weights, base=base, terminal_reward=terminal_reward
        )
        reading = NumberReader(floats=P.floats)
        origin = None if start is None else read_start(P, start, reading)
        return WeightRegions(
            P, cast("Features", family), origin, timeout, progress, start_notes(reading)
        )
    for name, given in (("weights", weights), ("base", base), ("start", start)):
        if given is not None:
            raise InputError(f"{option(name)} goes with {option('features')}.")
    require_small(P)
    pi = None if policy is None else as_policy(P.space, policy, terminal=P.terminal)
    if pi is not None and not pi.deterministic:
        raise InputError("a region belongs to a deterministic policy: one action for each state.")
    r = None if reward is None else P.reward(reward, terminal_reward)
    if r is not None and r.kind != "state":
        raise InputError(
            f"regions hold state rewards, and this is a {r.kind} reward. "
            "Give one number for each state."
        )
    if r is not None and r.once:
        paid = listed(P.states[s] for s in r.once)
        note = f"regions hold rewards for each step, so at {paid} this one is scaled by 1 - gamma."
        r = replace(r, notes=(*r.notes, note))
    return Regions(P, pi, r, timeout, progress)


def _optimal(kernel: Kernel, reward: Reward, budget: Budget) -> set[int]:
    gain = negated(reward) if kernel.minimize else reward
    optimizer = Optimizer(kernel, gain.expected(kernel.rows), budget)
    return {i for s in range(len(kernel.states)) for i in optimizer.optimal(s)}


def _full_dimensional(
    kernel: Kernel, allowed: Container[int] | None, budget: Budget
) -> Iterator[Pending[Region]]:
    space = kernel.space
    choices = {}
    for s in range(len(space.states)):
        first = {kernel.rows[i]: i for i in reversed(space.rows_at(s))}
        if len(first) > 1:
            choices[s] = sorted(first.values())
    fan, gap = Fan(kernel.rows, choices), gap_finder(kernel)
    cells = fan.walk(fan.frame.point_near({}, random.Random(0)), budget, allowed)
    for count, cell in enumerate(node for node in cells if isinstance(node, FanCell)):
        budget.check(f"{count:,} regions so far")
        chosen = list(space.starts[:-1])
        for s, i in zip(choices, cell.chosen):
            chosen[s] = i
        values = tuple(fan.frame.values(cell.point, len(chosen)))
        yield partial(region_at, kernel, chosen, budget, values, gap)
