"""The one solver behind `solve`, the witnesses and the regions."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from math import inf
from typing import TYPE_CHECKING

from exactmdp.algebra.deferred import Deferred
from exactmdp.algebra.numbers import Number, Ratio, common_denominator
from exactmdp.algebra.rows import ScaledVector
from exactmdp.budget import Budget
from exactmdp.model import Kernel
from exactmdp.solving.optimizer.enclosure import Enclosure, FixedPointEnclosure
from exactmdp.solving.optimizer.evidence import Evidence
from exactmdp.solving.optimizer.iteration import PolicyIteration, SlowProgress
from exactmdp.solving.optimizer.problem import Problem
from exactmdp.tuning import TUNING

if TYPE_CHECKING:
    from exactmdp.solving.optimizer.array_enclosure import ArrayEnclosure
    from exactmdp.solving.optimizer.float_enclosure import FloatEnclosure

RowsByState = dict[int, tuple[int, ...]]


class Optimizer:
    """Finds the exact optimal rows of a kernel, given the expected reward of each row.

    A first pass encloses V*, which on most models leaves one candidate at each state. Where it
    leaves more, `optimal` tightens the enclosure, and then solves exactly on the states that the
    candidates can reach. `start` guesses an optimal row for each state. `repeated` says that this
    is one of many solves of the kernel, which repay importing numpy.

    >>> P = Kernel({"s": {"a": [1], "b": [1], "c": [1]}}, "1/2")
    >>> optimizer = Optimizer(P, [3, 1, 3], Budget())
    >>> optimizer.optimal(0), tuple(optimizer.values())
    ((0, 2), ([6], 1))
    """

    def __init__(
        self,
        kernel: Kernel,
        rewards: Sequence[Number],
        budget: Budget,
        start: Sequence[int] | None = None,
        repeated: bool = False,
    ) -> None:
        self._kernel, self._size = kernel, len(kernel.states)
        self._problem = problem = Problem.of(kernel, rewards)
        self._budget, self._start = budget, start
        self._enclosure: Enclosure | None = None
        self._refinement: ArrayEnclosure | None = None
        self._rough: FloatEnclosure | None = None  # the enclosure, until exact rows are needed
        self._optimal: RowsByState = {}
        self._exact: dict[int, Ratio] = {}
        self._values: ScaledVector | None = None
        self._allowance = 3 * self._size  # of states to solve piecemeal, before all go at once
        if self._size <= TUNING.exact_policy_iteration_states:
            self.values()
            return
        if isinstance(kernel.rows, Deferred) and problem.gamma < 1:
            from exactmdp.solving.optimizer.float_enclosure import enclose

            self._enclosure = self._rough = enclose(kernel, rewards, budget)
            if self._rough:
                return
        if not repeated and (limit := _backups_worth_doing(problem)):
            self._enclosure = enclosure = FixedPointEnclosure(problem, limit, budget)
            if enclosure.settled:
                return
            if self._size <= TUNING.flint_unknowns:
                with suppress(SlowProgress):  # along a chain, each round mends only one state
                    rounds = TUNING.exact_policy_iteration_work // self._size
                    self._solve(range(self._size), most_rounds=rounds)
                    return
        self._enclose_exactly()

    def _enclose_exactly(self) -> None:
        from exactmdp.solving.optimizer import array_enclosure

        enclosure = array_enclosure.ArrayEnclosure(self._kernel, self._problem, self._budget)
        self._enclosure, self._refinement, self._rough = enclosure, enclosure, None

    def _refine(self) -> bool:
        """Move to an enclosure that is likely to be tighter. Tell whether there is one."""
        if self._rough:
            self._enclose_exactly()
            return True
        return bool(self._refinement and self._refinement.tighten())

    def candidates(self, s: int) -> tuple[int, ...]:
        """Return the rows at s that are not yet excluded. Every optimal row is among them."""
        return self._optimal.get(s) or self._survivors(s)

    def known(self, s: int) -> tuple[int, ...] | None:
        """Return the optimal rows at s if they are already proved, and otherwise None."""
        return self._optimal.get(s) or self._enclosed(s)

    def optimal(self, s: int) -> tuple[int, ...]:
        """Return every optimal row at s, or raise `OutOfBudget`."""
        while (rows := self.known(s)) is None:
            if not self._settle_nearby(s) and not self._refine():
                self._solve(self._closure([s] if self._allowance > 0 else self._open()), s)
        return rows

    def settle(self) -> None:
        """Prove the optimal rows everywhere, the cheap ties first. It may raise `OutOfBudget`."""
        self._tighten()
        for s in self._open():
            if self.known(s) is None:
                self._settle_nearby(s)
        self._allowance = 0
        # A tighter enclosure can bring back a row that the last one excluded.
        while states := self._open():
            for s in states:
                self.optimal(s)

    def contested(self) -> Sequence[int]:
        """Return states that include all those at which the enclosure leaves several rows."""
        if self._rough:
            return list(self._rough.several)
        return self._refinement.contested() if self._refinement else range(self._size)

    def outcome(self) -> tuple[list[int], RowsByState, RowsByState]:
        """Return each state's first candidate, the proved ties, and the open states' candidates."""
        chosen = list(self._enclosure.policy) if self._enclosure else [0] * self._size
        ties, unsettled = {}, {}
        for s in self.contested():
            rows = self.candidates(s)
            chosen[s] = rows[0]
            if self.known(s) is None:
                unsettled[s] = rows
            elif len(rows) > 1:
                ties[s] = rows
        return chosen, ties, unsettled

    def values(self) -> ScaledVector:
        """Return V*, exactly."""
        if self._values is None:
            self._tighten()
            self._solve(range(self._size))
        assert self._values is not None
        return self._values

    def bounds(self) -> tuple[ScaledVector, Fraction, Fraction]:
        """Return v, low and high such that v + low <= V* <= v + high, with no further work."""
        if self._values is not None or self._enclosure is None:
            return self.values(), Fraction(0), Fraction(0)
        low, high = (end / (1 - self._problem.gamma) for end in self._enclosure.residuals())
        return self._enclosure.vector(), low, high

    def evidence(self, states: Iterable[int]) -> Evidence:
        """Return what proves the optimal rows at these states, or raise `OutOfBudget`."""
        states = list(states)
        for s in states:
            self.optimal(s)
        tied = self._closure([s for s in states if self._enclosed(s) is None and self._enclosure])
        if self._enclosure is None or len(tied) == self._size:
            numerators, denominator = self.values()
            return Evidence(tuple(numerators), denominator)
        if not all(s in self._exact for s in tied):
            self._solve(tied)
        v, unit = self._enclosure.vector()
        exact, common = common_denominator([self._exact[s] for s in tied])
        return Evidence(tuple(v), unit, tuple(tied), tuple(exact), common)

    def _survivors(self, s: int) -> tuple[int, ...]:
        return self._enclosure.survivors(s) if self._enclosure else tuple(self._problem.choices[s])

    def _enclosed(self, s: int) -> tuple[int, ...] | None:
        """Return the optimal rows at s if the enclosure alone proves them."""
        rows = self._survivors(s)
        if self._rough and s not in self._rough.doubtful:
            return rows
        proved = len(rows) == 1 or (self._refinement and self._refinement.exact)
        return rows if proved or self._problem.identical(rows) else None

    def _open(self) -> list[int]:
        states = sorted(self._rough.doubtful) if self._rough else self.contested()
        return [s for s in states if self.known(s) is None]

    def _tighten(self) -> None:
        if self._rough and all(self.known(s) or self._settle_nearby(s) for s in self._open()):
            return
        while (self._rough or self._refinement) and self._open() and self._refine():
            pass

    def _settle_nearby(self, s: int) -> bool:
        """Solve exactly from s, if that reaches few states. Tell whether it did."""
        if self._allowance <= 0:
            return False
        states = self._closure([s], TUNING.nearby_tie_states)
        if len(states) > TUNING.nearby_tie_states:
            self._allowance -= TUNING.nearby_tie_states // 4
            return False
        self._solve(states)
        return True

    def _closure(self, sources: Sequence[int], limit: float = inf) -> list[int]:
        """Return the states that survivors can reach, in order. Give up once past `limit`."""
        rows, seen, queue = self._problem.rows, set(sources), list(sources)
        for s in queue:
            if len(seen) > limit or len(seen) == self._size:
                break
            for i in self._survivors(s):
                queue += (fresh := [x for x in rows[i].columns if x not in seen])
                seen.update(fresh)
        return sorted(seen)

    def _solve(
        self, states: Sequence[int], asked: int | None = None, most_rounds: float = inf
    ) -> None:
        """Solve exactly on a set closed under the survivors, or until `asked` proves to be no tie.

        A gap too fine for the enclosure shows in the approximations, long before the exact values.
        """
        whole = len(states) == self._size
        offered = [self._survivors(s) for s in states]
        problem, names = self._problem.restricted(states, offered)
        guesses = map(self._guess, states, offered)
        policy = [rows[k] for rows, k in zip(problem.choices, guesses)]
        search = PolicyIteration(problem, policy, self._budget)
        for values in search.stages(most_rounds):
            if asked is None or not values.error or not self._refinement:
                continue
            if search.separates(states.index(asked), values):
                if not whole:
                    self._solve(range(self._size), asked)
                    return
                self._refinement.adopt(values.vector)
                if self.known(asked):
                    return
        self._allowance -= len(states)
        for s, leaders, numerator in zip(states, search.leaders, values.numerators):
            self._optimal[s] = tuple(map(names.__getitem__, leaders))
            self._exact[s] = numerator, values.denominator
        if whole:
            self._values = values.vector

    def _guess(self, s: int, offered: tuple[int, ...]) -> int:
        """Return the place among the survivors of the row from which to start."""
        if self._start is not None and self._start[s] in offered:
            return offered.index(self._start[s])
        if self._enclosure:
            return offered.index(self._enclosure.policy[s])
        return offered.index(max(offered, key=self._problem.rewards.__getitem__))


def _backups_worth_doing(problem: Problem) -> int:
    """Return how many plain backups cost about as much as an exact solve; 0 if numpy is better."""
    size = len(problem.choices)
    if size > TUNING.plain_sweep_entries // 4:
        return 0
    entries = sum(len(row.columns) for row in problem.rows)
    if size > TUNING.flint_unknowns and entries > TUNING.plain_sweep_entries:
        return 0
    bits = problem.gamma.denominator.bit_length() + problem.rows[0].denominator.bit_length()
    return min(max(size**3 * bits // (25 * entries + 700 * len(problem.rows)), 12), 80)
