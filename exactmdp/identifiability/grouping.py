"""`group`: sort kernels into classes by an invariant, and confirm each member exactly."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from random import Random
from typing import Any

from exactmdp.algebra.linear import Resolvent
from exactmdp.algebra.numbers import fraction, kind_of
from exactmdp.algebra.rows import dot
from exactmdp.budget import DEFAULT_TIMEOUT, Budget, Progress
from exactmdp.equivalence.state_action import find_value_map
from exactmdp.errors import InputError
from exactmdp.frozen import FrozenMap
from exactmdp.identifiability.results import Grouping
from exactmdp.model import Kernel, RewardClass, align, as_kernel
from exactmdp.model.space import by_label
from exactmdp.orbit.gaps import invariant_matrix
from exactmdp.orbit.offsets import ValueMap

_Classes = list[list[int]]

_WHOLE_STATES = 20  # up to here the whole of G is quicker to find than one L
_CHEAP_STATES = 200  # up to here an exact solve costs about as much as one comparison
_FEW_CLASSES = 6
_STATE_PROBES = 3


def group(
    kernels: Mapping[Any, Kernel] | Iterable[Kernel],
    rewards: RewardClass = "state-action",
    *,
    discount: Any = None,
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
    named = _aligned(kernels, discount)
    names, models = list(named), list(named.values())
    sorter = _Sorter(models, budget)
    classes = sorter.merge([[k] for k in range(len(models))], lambda kernel: kernel.rows)
    if rewards == "transition":
        classes = sorter.transition(classes)
    else:
        classes = sorter.state_action(classes)
        if rewards == "state":
            classes = sorter.state(classes)
    groups = tuple(tuple(names[k] for k in members) for members in sorted(map(sorted, classes)))
    return Grouping(rewards, groups, FrozenMap(named))


def _aligned(kernels: Any, discount: Any) -> dict[str, Kernel]:
    """Return the kernels by name, in the first one's label order and with one discount."""
    if not isinstance(kernels, Iterable) or isinstance(kernels, str):
        raise InputError(f"expected kernels, in a list or by name, found {kind_of(kernels)}.")
    given = kernels if isinstance(kernels, Mapping) else dict(enumerate(kernels))
    named = {name: as_kernel(k, discount) for name, k in by_label(given, "kernels").items()}
    if not named:
        raise InputError("there are no kernels to group.")
    lead = next((name for name in named if named[name].discount), next(iter(named)))
    first = next(iter(named))
    P = align(named[first], named[lead], names=(first, lead))[0]
    P.gamma  # noqa: B018  (a class is defined only at a discount)
    return {name: align(P, Q, names=(lead, name))[1] for name, Q in named.items()}


def _invariant(P: Kernel) -> Hashable:
    numerators, denominator = invariant_matrix(P, P.space.starts[:-1]).numer_denom()
    return int(denominator), *map(int, numerators.entries())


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

    def _confirmed(self, classes: _Classes, same: Callable[[Kernel, Kernel], bool]) -> _Classes:
        merged: _Classes = []
        for done, members in enumerate(classes, 1):
            self._budget.check(f"confirming kernel {done:,} of {len(classes):,}")
            Q = self._kernels[members[0]]
            if home := next((c for c in merged if same(self._kernels[c[0]], Q)), None):
                home += members
            else:
                merged.append(list(members))
        return merged

    def state_action(self, classes: _Classes) -> _Classes:
        """Sort by G itself if it is small, else by G w for a random w, confirmed by finding L."""
        n = len(self._kernels[0].states)
        if n <= _WHOLE_STATES:
            return self.merge(classes, _invariant)
        w = [self._rng.getrandbits(30) for _ in range(n)]
        few = n > _CHEAP_STATES and len(classes) <= _FEW_CLASSES
        buckets = [classes] if few else self._buckets(classes, lambda P: self._gaps(P, w))

        def same(P: Kernel, Q: Kernel) -> bool:
            return isinstance(find_value_map(P, Q, self._budget), ValueMap)

        return [c for bucket in buckets for c in self._confirmed(bucket, same)]

    def _gaps(self, P: Kernel, w: list[int]) -> Hashable:
        starts = P.space.starts
        resolvent = Resolvent([P.rows[i] for i in starts[:-1]], P.gamma)
        values, denominator = resolvent.solve(w, self._budget)
        later = [(dot(row, values), row[2]) for row in P.rows]
        pairs = ((later[i], later[starts[s]]) for i, s in enumerate(P.space.owners))
        return hash(tuple(fraction(a * d - c * b, b * d * denominator) for (a, b), (c, d) in pairs))

    def transition(self, classes: _Classes) -> _Classes:
        """Kernels are equivalent exactly when the same rows are hidden and the others are equal."""
        from exactmdp.identifiability.hidden import hidden_rows

        space = self._kernels[0].space
        choices = [i for i, s in enumerate(space.owners) if len(space.actions[s]) > 1]

        def visible(P: Kernel) -> Hashable:
            hidden = set(hidden_rows(P, self._budget).states)
            return tuple(None if s in hidden else row for row, s in zip(P.rows, space.owners))

        buckets = self._buckets(classes, lambda P: tuple(P.rows[i] for i in choices))
        return [c for bucket in buckets for c in self.merge(bucket, visible)]

    def state(self, classes: _Classes) -> _Classes:
        """Sort by the optimal actions for a few state rewards, and confirm by a full comparison."""
        from exactmdp.equivalence.state import compare_state
        from exactmdp.solving.optimizer import Optimizer

        space = self._kernels[0].space

        def refined(bucket: _Classes, reward: list[int]) -> list[_Classes]:
            def optimal(P: Kernel) -> Hashable:
                solved = Optimizer(P, [reward[s] for s in space.owners], self._budget)
                return tuple(frozenset(solved.optimal(s)) for s in range(len(reward)))

            return self._buckets(bucket, optimal)

        def same(P: Kernel, Q: Kernel) -> bool:
            return bool(compare_state(P, Q, self._budget))

        buckets = [classes]
        for _ in range(_STATE_PROBES * len(classes).bit_length()):
            reward = [self._rng.randint(-99, 99) for _ in space.states]
            buckets = [part for bucket in buckets for part in refined(bucket, reward)]
        return [c for bucket in buckets for c in self._confirmed(bucket, same)]
