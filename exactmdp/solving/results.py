"""What `solve` and `evaluate` return. Numbers are reduced to lowest terms only when read."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from fractions import Fraction
from functools import cached_property
from operator import sub
from typing import Any, TypeVar

from exactmdp.algebra.deferred import DeferredNumbers
from exactmdp.algebra.linear.lowest import LowestTerms
from exactmdp.algebra.numbers import Number, fraction
from exactmdp.algebra.rows import ZERO_ROW, Row, ScaledVector, dot, entries
from exactmdp.display import Displayable
from exactmdp.errors import InputError
from exactmdp.frozen import FrozenMap, LazyMap, SparseMap
from exactmdp.model import Kernel, Policy, Reward
from exactmdp.solving.optimizer.evidence import Evidence
from exactmdp.solving.optimizer.problem import Problem

T = TypeVar("T")


def gains(kernel: Kernel, reward: Reward, minimize: bool) -> Sequence[Number]:
    """Return what is to be maximised: each row's expected reward, negated if it is a cost."""
    expected = reward.expected(kernel.rows)
    if minimize and isinstance(expected, DeferredNumbers):
        return expected.negated()
    return [-r for r in expected] if minimize else expected


def paying_once(kernel: Kernel, reward: Reward, minimize: bool = False) -> Problem:
    """Return the problem in which a state that pays once pays in full, and then has no successor.

    That is right at any discount and any horizon.
    """
    problem = Problem.of(kernel, gains(kernel, reward.as_written(), minimize))
    if not reward.once:
        return problem
    rows = list(kernel.rows)
    for s in reward.once:
        for i in kernel.space.rows_at(s):
            rows[i] = ZERO_ROW
    return problem._replace(rows=rows)


def action_set(kernel: Kernel, rows: Sequence[int]) -> frozenset[str]:
    """Return the action labels of some rows."""
    return frozenset(map(kernel.space.action_of, rows))


@dataclass(frozen=True, repr=False)
class Valued(Displayable):
    """A model, a reward, and a value for each state. Under `minimize` all numbers are costs."""

    kernel: Kernel
    reward: Reward
    minimize: bool

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def _vector(self) -> ScaledVector:
        raise NotImplementedError

    def _next_vector(self) -> ScaledVector:
        """Return the values one step later, over the same denominator."""
        return self._vector()

    def _by_state(self, value: Callable[[int], T]) -> Mapping[str, T]:
        return LazyMap(self.kernel.space.index, value)

    def _by_pair(self, value: Callable[[int, int], T]) -> Mapping[str, Mapping[str, T]]:
        space = self.kernel.space
        return self._by_state(
            lambda s: FrozenMap((space.action_of(i), value(s, i)) for i in space.rows_at(s))
        )

    @cached_property
    def _problem(self) -> Problem:
        return paying_once(self.kernel, self.reward)

    @cached_property
    def values(self) -> Mapping[str, Fraction]:
        """The value of each state."""
        return self._by_state(LowestTerms(*self._vector()).entry)

    @cached_property
    def action_values(self) -> Mapping[str, Mapping[str, Fraction]]:
        """State -> action -> the expected reward plus the discounted value of the next state."""
        vector, later, states = self._vector(), self._next_vector(), self.kernel.states

        def value(s: int, i: int) -> Fraction:
            p, q = self._problem.action_value(i, later)
            if p == q * vector.numerators[s]:
                return self.values[states[s]]
            return fraction(p, q * vector.denominator)

        return self._by_pair(value)

    @cached_property
    def advantages(self) -> Mapping[str, Mapping[str, Fraction]]:
        """State -> action -> the action's value minus the state's."""
        vector, later = self._vector(), self._next_vector()

        def advantage(s: int, i: int) -> Fraction:
            p, q = self._problem.action_value(i, later)
            return fraction(p - q * vector.numerators[s], q * vector.denominator)

        return self._by_pair(advantage)


@dataclass(frozen=True)
class OptimalValues(Valued, view="solving"):
    """Exact optimal values that are already known, and what follows from them by substitution."""

    vector: ScaledVector

    def _vector(self) -> ScaledVector:
        return self.vector


@dataclass(frozen=True, repr=False)
class Solution(Valued, view="solving", plot="values", certificate="solutions"):
    """Every optimal action, with exact optimal values or, if not `exact`, intervals for them."""

    exact: bool
    chosen: tuple[int, ...]
    """An optimal row at each state; at an undecided state, only a candidate."""
    ties: Mapping[int, tuple[int, ...]]
    """All the optimal rows, at each state that has several."""
    _unsettled: Mapping[int, tuple[int, ...]]
    """The candidate rows, at each state whose optimal rows were not proved in time."""
    estimate: ScaledVector
    offsets: tuple[Fraction, Fraction]
    """Each optimal value lies between its estimate plus the first, and plus the second."""
    evidence: Evidence | None
    """None if a state is undecided. Under `minimize` it is about the negated costs."""
    reason: str = ""
    """Why some states are undecided."""
    looping: tuple[str, ...] = ()
    """At discount 1, the states at which a free choice among tied actions can loop for ever."""

    def _vector(self) -> ScaledVector:
        if not self.exact:
            raise InputError("actions_only=True gives no exact values. Read `intervals` instead.")
        return self.estimate

    @cached_property
    def optimal(self) -> Mapping[str, frozenset[str]]:
        """Every optimal action of each state. Undecided states are left out."""
        space = self.kernel.space
        labels = [x[i] for x, i in zip(space.actions, map(sub, self.chosen, space.starts))]
        alone = {label: frozenset([label]) for label in set(labels)}
        sets = dict(zip(space.states, map(alone.__getitem__, labels)))
        shared: dict[frozenset[str], frozenset[str]] = {}
        for s, rows in self.ties.items():
            actions, first = space.actions[s], space.starts[s]
            tied = frozenset([actions[i - first] for i in rows])
            sets[space.states[s]] = shared.setdefault(tied, tied)
        for s in self._unsettled:
            del sets[space.states[s]]
        return FrozenMap(sets)

    @cached_property
    def undecided(self) -> Mapping[str, frozenset[str]]:
        """The undecided states, each with candidates that include all its optimal actions."""
        states, open_ = self.kernel.states, self._unsettled.items()
        return FrozenMap((states[s], action_set(self.kernel, rows)) for s, rows in open_)

    @cached_property
    def intervals(self) -> Mapping[str, tuple[Fraction, Fraction]]:
        """A lower and an upper bound on each optimal value."""
        (numerators, denominator), (low, high) = self.estimate, self.offsets

        def interval(s: int) -> tuple[Fraction, Fraction]:
            estimate = fraction(numerators[s], denominator)
            return estimate + low, estimate + high

        return self._by_state(interval)

    @property
    def policy(self) -> Policy | None:
        """A policy that attains the values; None if a state is undecided.

        It takes each state's first optimal action, except where at discount 1 that could loop.
        """
        return None if self._unsettled else Policy.from_rows(self.kernel.space, self.chosen)

    def rows_at(self, s: int) -> tuple[int, ...]:
        """Return the optimal rows at a state, by index, or its candidates if it is undecided."""
        return self.ties.get(s) or self._unsettled.get(s) or (self.chosen[s],)

    def __repr__(self) -> str:
        counts = f"{len(self.ties)} with ties, {len(self._unsettled)} undecided"
        return f"<Solution: {len(self.chosen)} states, {counts}>"


@dataclass(frozen=True, repr=False)
class Evaluation(Valued, view="solving"):
    """A policy's exact values and advantages and, given a start, where it spends its time."""

    policy: Policy
    vector: ScaledVector
    better: Mapping[int, tuple[int, ...]]
    """The rows that beat the policy, at each state that has any."""
    start_row: Row | None
    visits: ScaledVector | None
    """The expected discounted number of visits to each state. It is None at discount 1."""
    notes: tuple[str, ...] = ()
    """How the start was read."""

    def _vector(self) -> ScaledVector:
        return self.vector

    @property
    def is_optimal(self) -> bool:
        """Whether the policy is optimal from every state, which is when no action beats it."""
        return not self.better

    @property
    def improvements(self) -> Mapping[str, frozenset[str]]:
        """The actions that beat the policy, at each state that has any."""
        states, better = self.kernel.states, self.better.items()
        return FrozenMap((states[s], action_set(self.kernel, rows)) for s, rows in better)

    @property
    def start(self) -> Mapping[str, Fraction] | None:
        """The start distribution, without its zeros."""
        if self.start_row is None:
            return None
        states = self.kernel.states
        return SparseMap(((states[s], p) for s, p in entries(self.start_row).items()), states)

    @property
    def expected_return(self) -> Fraction | None:
        """The expected discounted return from the start distribution."""
        if self.start_row is None:
            return None
        return fraction(
            dot(self.start_row, self.vector.numerators),
            self.start_row.denominator * self.vector.denominator,
        )

    @cached_property
    def occupancy(self) -> Mapping[str, Fraction] | None:
        """(1 - gamma) times the sum over t of gamma^t Pr(s_t = s). It sums to 1; None at 1."""
        if self.visits is None:
            return None
        (counts, unit), (top, bottom) = self.visits, (1 - self.kernel.gamma).as_integer_ratio()
        return self._by_state(LowestTerms([top * x for x in counts], bottom * unit).entry)

    @cached_property
    def action_occupancy(self) -> Mapping[str, Mapping[str, Fraction]] | None:
        """State -> action -> the state's occupancy times the action's probability."""
        if (occupancy := self.occupancy) is None:
            return None
        states, weights = self.kernel.states, self.policy.weights
        return self._by_pair(lambda s, i: occupancy[states[s]] * entries(weights[s]).get(i, 0))

    def __repr__(self) -> str:
        verdict = "optimal" if self.is_optimal else "not optimal"
        return f"<Evaluation: {len(self.kernel.states)} states, {verdict}>"
