"""Sorts kernels into classes by an invariant, and confirms each member exactly."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from random import Random
from typing import Any

from exactmdp.algebra.linear import Resolvent
from exactmdp.algebra.numbers import fraction, kind_of
from exactmdp.algebra.rows import dot
from exactmdp.arguments import NumberLike, Settings
from exactmdp.budget import DEFAULT_TIMEOUT, Budget, Progress
from exactmdp.display import Displayable
from exactmdp.equivalence.results import RewardClass
from exactmdp.equivalence.state_action import find_value_map
from exactmdp.errors import InputError
from exactmdp.frozen import FrozenMap
from exactmdp.identifiability.hidden import hidden_rows
from exactmdp.identifiability.members import LowAndHigh
from exactmdp.model import Kernel, align, as_kernels
from exactmdp.model.matching import match_terminals
from exactmdp.model.space import by_label
from exactmdp.orbit.invariants import invariant_rows
from exactmdp.orbit.value_map import ValueMap
from exactmdp.tuning import TUNING

_Classes = list[list[int]]

_STATE_PROBES = 3


@dataclass(frozen=True)
class Grouping(Displayable, view="grouping"):
    """Kernels sorted into their classes, each a tuple of names, in order of first appearance."""

    rewards: RewardClass
    groups: tuple[tuple[str, ...], ...]
    kernels: Mapping[str, Kernel] = field(repr=False)


def group(
    kernels: Mapping[Any, Kernel] | Iterable[Kernel],
    rewards: RewardClass = "state-action",
    *,
    discount: NumberLike | None = None,
    set: Settings | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> Grouping:
    """Sort kernels into the classes of one equivalence.

    `kernels` maps names to kernels, or lists them, and then the names are "0", "1", and so on. They
    are matched by label and share one discount. If the time runs out, `OutOfBudget` is raised.

    >>> from exactmdp import example
    >>> pair = {"p": example("3.9-p"), "q": example("3.9-q")}
    >>> group(pair).groups, group(pair, rewards="transition").groups
    ((('p', 'q'),), (('p',), ('q',)))
    """
    if rewards not in ("state-action", "state", "transition"):
        choices = '"state-action", "state" or "transition"'
        raise InputError(f"the reward class is {choices}, not {kind_of(rewards)}.")
    budget = Budget(timeout, progress)
    named = _aligned(kernels, discount, set)
    names, models = list(named), list(named.values())
    sorter = _Sorter(models, budget)
    classes = sorter.merge([[k] for k in range(len(models))], lambda kernel: tuple(kernel.rows))
    if rewards == "transition":
        classes = sorter.transition(classes)
    else:
        classes = sorter.state_action(classes)
        if rewards == "state":
            classes = sorter.state(classes)
    groups = tuple(tuple(names[k] for k in members) for members in sorted(map(sorted, classes)))
    return Grouping(rewards, groups, FrozenMap(named))


def _aligned(kernels: Any, discount: Any, settings: Settings | None) -> dict[str, Kernel]:
    """Return the kernels by name, in the first one's label order and with one discount."""
    if not isinstance(kernels, Iterable) or isinstance(kernels, str):
        raise InputError(f"expected kernels, in a list or by name, found {kind_of(kernels)}.")
    given = kernels if isinstance(kernels, Mapping) else dict(enumerate(kernels))
    listed = by_label(given, "kernels")
    named = dict(zip(listed, as_kernels(listed.values(), discount, settings)))
    if not named:
        raise InputError("there are no kernels to group.")
    named = dict(zip(named, match_terminals(list(named.values()))))
    lead = next((name for name in named if named[name].discount), next(iter(named)))
    first = next(iter(named))
    P = align(named[first], named[lead], names=(first, lead))[0]
    P.require_discount()
    return {name: align(P, Q, names=(lead, name))[1] for name, Q in named.items()}


def _enclosures(P: Kernel, c: list[int], w: list[int], budget: Budget) -> Iterator[LowAndHigh]:
    """Yield ever tighter intervals around c G w / gamma. Each state's entries of c sum to 0."""
    resolvent = Resolvent([P.rows[i] for i in P.space.starts[:-1]], P.gamma)
    estimates, size, bits = resolvent.approximations(w, budget), sum(map(abs, c)), 64
    estimate = next(estimates)
    while True:
        budget.check("sorting the kernels")
        values, denominator, error = estimate
        total = sum(
            k * ((dot(row, values) << bits) // row.denominator) for k, row in zip(c, P.rows)
        )
        centre = fraction(total, denominator << bits)
        radius = size * (error + fraction(1, denominator << bits))
        yield centre - radius, centre + radius
        estimate, bits = next(estimates, estimate), bits + 64


def _overlapping(classes: _Classes, streams: Mapping[int, Iterator[LowAndHigh]]) -> list[_Classes]:
    """Split classes wherever their next enclosures leave a gap."""
    if len(classes) <= 2:
        return [classes] if classes else []
    runs: list[_Classes] = []
    reach = None
    for (low, high), members in sorted((next(streams[c[0]]), c) for c in classes):
        if reach is None or low > reach:
            runs.append([])
        runs[-1].append(members)
        reach = high if reach is None else max(reach, high)
    return runs


class _Sorter:
    """Each step merges classes that are already known, and looks at their first members only."""

    def __init__(self, kernels: Sequence[Kernel], budget: Budget) -> None:
        self._kernels, self._budget = kernels, budget
        self._rng = Random(0)

    def _buckets(self, classes: _Classes, key: Callable[[Kernel], Hashable]) -> list[_Classes]:
        if len(classes) == 1:
            return [classes]
        buckets: dict[Hashable, _Classes] = {}
        for done, members in enumerate(classes, 1):
            self._budget.check(f"sorting kernel {done:,} of {len(classes):,}")
            buckets.setdefault(key(self._kernels[members[0]]), []).append(members)
        return list(buckets.values())

    def merge(self, classes: _Classes, key: Callable[[Kernel], Hashable]) -> _Classes:
        """Merge by a complete invariant."""
        return [[k for c in bucket for k in c] for bucket in self._buckets(classes, key)]

    def state_action(self, classes: _Classes) -> _Classes:
        """Sort by G itself if it is small. Otherwise sort by enclosures of one number made from G.

        Each round tightens the enclosures, and takes one whole class from each run that overlaps.
        """
        space = self._kernels[0].space
        if len(space.states) <= TUNING.whole_invariant_states:
            base = space.starts[:-1]
            return self.merge(classes, lambda P: invariant_rows([P], base, self._budget)[0])
        w = [self._rng.getrandbits(20) for _ in space.states]
        c = [self._rng.getrandbits(20) for _ in space.owners]
        for s, first_row in enumerate(space.starts[:-1]):
            c[first_row] -= sum(c[i] for i in space.rows_at(s))
        streams = {k: _enclosures(self._kernels[k], c, w, self._budget) for k, *_ in classes}
        merged: _Classes = []
        runs = [classes]
        while runs:
            for first, *others in _overlapping(runs.pop(), streams):
                same = [self._equivalent(first[0], members[0]) for members in others]
                merged.append(first + [k for members in compress(others, same) for k in members])
                runs.append([members for members, found in zip(others, same) if not found])
        return merged

    def _equivalent(self, j: int, k: int) -> bool:
        self._budget.check(f"confirming kernel {k + 1:,} of {len(self._kernels):,}")
        found = find_value_map(self._kernels[j], self._kernels[k], self._budget)
        return isinstance(found, ValueMap)

    def transition(self, classes: _Classes) -> _Classes:
        """Kernels are equivalent exactly when the same rows are hidden and the others are equal."""
        space = self._kernels[0].space
        choices = [i for i, s in enumerate(space.owners) if len(space.actions[s]) > 1]

        def visible(P: Kernel) -> Hashable:
            hidden = set(hidden_rows(P, self._budget).states)
            return tuple(None if s in hidden else row for row, s in zip(P.rows, space.owners))

        buckets = self._buckets(classes, lambda P: tuple(P.rows[i] for i in choices))
        return [c for bucket in buckets for c in self.merge(bucket, visible)]

    def state(self, classes: _Classes) -> _Classes:
        """Sort by the optimal actions for a few state rewards, and confirm by a full comparison."""
        from exactmdp.solving.optimizer import Optimizer

        space = self._kernels[0].space

        def refined(bucket: _Classes, reward: list[int]) -> list[_Classes]:
            def optimal(P: Kernel) -> Hashable:
                solved = Optimizer(P, [reward[s] for s in space.owners], self._budget)
                return tuple(frozenset(solved.optimal(s)) for s in range(len(reward)))

            return self._buckets(bucket, optimal)

        buckets = [classes]
        for _ in range(_STATE_PROBES * len(classes).bit_length()):
            reward = [self._rng.randint(-99, 99) for _ in space.states]
            buckets = [part for bucket in buckets for part in refined(bucket, reward)]
        return [c for bucket in buckets for c in self._compared(bucket)]

    def _compared(self, classes: _Classes) -> _Classes:
        from exactmdp.equivalence.state import compare_state

        merged: _Classes = []
        for members in classes:
            Q = self._kernels[members[0]]
            homes = (c for c in merged if compare_state(self._kernels[c[0]], Q, self._budget))
            if home := next(homes, None):
                home += members
            else:
                merged.append(list(members))
        return merged
