"""The full-dimensional regions of a kernel, as a stream."""

import random
from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any, overload

from exactmdp.arguments import NumberLike, PolicyLike, RewardLike, TerminalRule
from exactmdp.budget import DEFAULT_TIMEOUT, Budget, Progress
from exactmdp.cones.policies import Region, gap_finder, region_at, require_small
from exactmdp.cones.search import Fan, FanCell
from exactmdp.display import Displayable
from exactmdp.errors import InputError, OutOfBudget, listed
from exactmdp.model import Kernel, Policy, Reward, as_kernel, as_policy
from exactmdp.solving.optimizer import Optimizer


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


class RegionStream(Iterator[Region]):
    """One reading of up to `limit` regions. At its end, `reason` says why if there may be more."""

    def __init__(self, query: "Regions", limit: int | None = None) -> None:
        self.reason: str | None = None
        self._regions = self._read(query, limit)

    def __next__(self) -> Region:
        return next(self._regions)

    def _read(self, query: "Regions", limit: int | None) -> Iterator[Region]:
        try:
            for count, region in enumerate(query):
                if count == limit:
                    self.reason = f"there are more than {limit:,}"
                    return
                yield region
        except OutOfBudget as error:
            self.reason = str(error)


@dataclass(frozen=True, eq=False)
class Regions(Displayable, view="cones", plot="regions"):
    """The answer of `regions`: a stream that can be read again, always in the same order.

    Each reading has `timeout` seconds and raises `OutOfBudget` after them, so a loop that ends by
    itself has seen every region. `len` and `complete` run the whole search once, and keep it.
    """

    kernel: Kernel
    policy: Policy | None
    reward: Reward | None
    timeout: float | None
    progress: Progress | None = field(repr=False)

    def __iter__(self) -> Iterator[Region]:
        # `list` asks for the length after the iterator, so this looks only when first advanced.
        if "_kept" in vars(self) and self.complete:
            yield from self._kept.found
        else:
            yield from self._search(Budget(self.timeout, self.progress))

    def _search(self, budget: Budget) -> Iterator[Region]:
        if self.policy is not None:
            region = region_at(self.kernel, self.policy.chosen, budget)
            if self.reward is None or self.reward in region:
                yield region
        else:
            allowed = None if self.reward is None else _optimal(self.kernel, self.reward, budget)
            yield from _full_dimensional(self.kernel, allowed, budget)

    def take(self, limit: int | None = None) -> Listing:
        """Return the regions found within the budget, up to `limit`, and whether that is all."""
        stream = RegionStream(self, limit)
        found = tuple(stream)
        return Listing(self, found, stream.reason)

    @cached_property
    def _kept(self) -> Listing:
        return self.take()

    @property
    def complete(self) -> bool:
        """Whether the search finds every region within the budget."""
        return self._kept.complete

    def __len__(self) -> int:
        if not self.complete:
            raise OutOfBudget(self._kept.reason)
        return len(self._kept.found)

    def __bool__(self) -> bool:
        return next(iter(self), None) is not None

    @overload
    def __getitem__(self, position: int) -> Region: ...
    @overload
    def __getitem__(self, position: slice) -> tuple[Region, ...]: ...
    def __getitem__(self, position: int | slice) -> Region | tuple[Region, ...]:
        """Search no further than the position, unless it counts from the end."""
        ends = position if isinstance(position, slice) else slice(position, position + 1)
        forward = all(x is None or x >= 0 for x in (ends.start, ends.stop, ends.step))
        return tuple(islice(self, ends.stop if forward else None))[position]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"progress": None}


def regions(
    P: Kernel,
    policy: Policy | PolicyLike | None = None,
    reward: Reward | RewardLike | None = None,
    *,
    discount: NumberLike | None = None,
    terminal_reward: TerminalRule | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> Regions:
    """Return the full-dimensional regions R_P(pi) of Section 5, which cover all state rewards.

    Policies that differ only between identical rows share a region, listed under the first such
    actions. With a `policy`, return its region alone, whatever its dimension. With a `reward`,
    return only the regions that contain it.

    >>> from exactmdp import example
    >>> P = example("5.4-p")
    >>> sorted(region.inequalities for region in regions(P))
    [((-1, 1),), ((1, -1),)]
    >>> [dict(region.policy) for region in regions(P, reward={"1": 1})]
    [{'0': 'b', '1': 'b'}]
    """
    P = as_kernel(P, discount)
    P.require_discount()
    Budget(timeout)  # a bad timeout is refused now, not when the stream is first read
    require_small(P)
    pi = None if policy is None else as_policy(P.space, policy)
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
    optimizer = Optimizer(kernel, reward.expected(kernel.rows), budget)
    return {i for s in range(len(kernel.states)) for i in optimizer.optimal(s)}


def _full_dimensional(
    kernel: Kernel, allowed: Container[int] | None, budget: Budget
) -> Iterator[Region]:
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
        yield region_at(kernel, chosen, budget, values, gap)
