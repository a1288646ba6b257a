"""The invariant G, and the advantages against a base policy from which it is made.

G(s,a) = gamma (P_sa - P_s,base(s)) (I - gamma P^base)^-1. Its entry at x is what a reward of 1 on
the base action at x adds to the advantage of (s,a). A base policy is one row for each state.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

from exactmdp.algebra import linear
from exactmdp.algebra.graphs import predecessors, reachable
from exactmdp.algebra.linear.system import Approximation
from exactmdp.algebra.matrices import fraction_matrix, require_dense
from exactmdp.algebra.memory import MemoryLimit
from exactmdp.algebra.numbers import Number, Ratio, fraction
from exactmdp.algebra.products import times
from exactmdp.algebra.rows import ZERO_ROW, Row, action_value, difference, entries, unit_row
from exactmdp.arguments import NumberLike, PolicyLike, Settings
from exactmdp.budget import DEFAULT_TIMEOUT, Budget
from exactmdp.frozen import FrozenMap
from exactmdp.model import Kernel, as_kernel, as_policy

Scope = Collection[int] | None

_ROWS_AT_ONCE = 16


def invariant_rows(
    kernels: Sequence[Kernel], base: Sequence[int], budget: Budget
) -> list[tuple[Row, ...]]:
    """Return G for each of some aligned kernels, with one sparse row for each of the kernel's."""
    found = {ZERO_ROW: ZERO_ROW}
    matrices = [_invariant(kernels[0], base, found, budget)]
    for P, Q in pairwise(kernels):
        # A row of G is the same in Q unless its gap leads to a state whose base row has changed.
        changed = [s for s, i in enumerate(base) if P.rows[i] != Q.rows[i]]
        stale = reachable(predecessors([P.rows[i].columns for i in base]), changed)
        found = {gap: row for gap, row in found.items() if stale.isdisjoint(gap.columns)}
        matrices.append(_invariant(Q, base, found, budget))
    return matrices


def _invariant(
    kernel: Kernel, base: Sequence[int], found: dict[Row, Row], budget: Budget
) -> tuple[Row, ...]:
    """Return G, and add its rows to `found` under their gaps from the base policy."""
    policy, gamma = base_rows(kernel, base), kernel.gamma
    gaps = [difference(row, policy[s]) for row, s in zip(kernel.rows, kernel.space.owners)]
    missing = [gap for gap in dict.fromkeys(gaps) if gap not in found]
    solved = linear.Resolvent(policy, gamma).left_solve_rows(missing, budget, gamma)
    room = MemoryLimit()
    for done, (gap, row) in enumerate(zip(missing, solved)):
        if done % _ROWS_AT_ONCE == 0:
            budget.check(f"computing G, row {done + 1:,} of {len(missing):,}")
        room.take(len(row.columns), row.denominator)
        found[gap] = row
    return tuple(map(found.__getitem__, gaps))


def invariant(
    P: Kernel,
    policy: PolicyLike | None = None,
    *,
    discount: NumberLike | None = None,
    set: Settings | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Mapping[tuple[str, str], tuple[Fraction, ...]]:
    """Return the row of G for each (state, action) off the policy, by default the first actions.

    For one policy, two kernels have the same G exactly when they are state-action equivalent.

    >>> from exactmdp import example
    >>> invariant(example("3.9-p")) == invariant(example("3.9-q"))
    True
    """
    P = as_kernel(P, discount, set)
    pi = None if policy is None else as_policy(P.space, policy, terminal=P.terminal)
    base = P.space.starts[:-1] if pi is None else pi.chosen
    on_base = frozenset(base)
    require_dense(len(P.rows), len(P.states))
    budget = Budget(timeout)
    (G,) = invariant_rows([P], base, budget)
    found = {}
    for i, (pair, row) in enumerate(zip(P.space.pairs(), G)):
        if i not in on_base:
            budget.check("reducing the entries of G")
            (found[pair],) = fraction_matrix([row], len(P.states))
    return FrozenMap(found.items())


def choice_rows(kernel: Kernel, base: Sequence[int]) -> list[int]:
    """Return the rows that differ from their state's base row. G is zero on the others."""
    rows = kernel.rows
    return [i for i, s in enumerate(kernel.space.owners) if rows[i] != rows[base[s]]]


def choice_scope(kernels: Sequence[Kernel], base: Sequence[int]) -> frozenset[int]:
    """Return the states whose value can matter to a choice. G is zero in the other columns.

    They are those to which two actions of a state give different probabilities, and all that the
    base policy reaches from there, in any of the kernels.
    """
    owners = kernels[0].space.owners
    sources: set[int] = set()
    for kernel in kernels:
        for i in choice_rows(kernel, base):
            sources.update(difference(kernel.rows[i], kernel.rows[base[owners[i]]]).columns)
            if len(sources) == len(base):
                return frozenset(sources)
    successors = [[c for kernel in kernels for c in kernel.rows[i].columns] for i in base]
    return frozenset(reachable(successors, sources))


def base_rows(kernel: Kernel, base: Sequence[int], scope: Scope = None) -> list[Row]:
    """Return P^base, with zero rows outside a scope that the policy never leaves."""
    return [kernel.rows[i] if scope is None or s in scope else ZERO_ROW for s, i in enumerate(base)]


class AdvantageEstimates:
    """Rigorous estimates, ever closer, of one kernel's advantages against a base policy."""

    def __init__(
        self, kernel: Kernel, base: Sequence[int], budget: Budget, scope: Scope = None
    ) -> None:
        self._kernel = kernel
        self._base = base
        self._budget = budget
        self._scope = scope
        self._resolvent = linear.Resolvent(base_rows(kernel, base, scope), kernel.gamma)

    def values(self, reward: Callable[[int], Number]) -> Iterator[Approximation]:
        """Yield estimates of the base policy's value for a reward by row. The last is exact."""
        scope = range(len(self._base)) if self._scope is None else self._scope
        paid = [reward(i) if s in scope else 0 for s, i in enumerate(self._base)]
        if not any(paid):
            return iter([Approximation([0] * len(paid), 1, Fraction(0))])
        return self._resolvent.approximations(paid, self._budget)

    def clear_gap(
        self, reward: Callable[[int], Number], value: Approximation, rows: Sequence[int]
    ) -> int | None:
        """Return one of the rows whose advantage this estimate proves to be non-zero, if any."""
        kernel, vector = self._kernel, value.vector

        @lru_cache(2)  # a row, and the base row that it shares with the next
        def worth(i: int) -> Ratio:
            return action_value(reward(i), kernel.gamma, kernel.rows[i], vector)

        for start in range(0, len(rows), _ROWS_AT_ONCE):
            self._budget.check("looking for an action whose advantage differs")
            gaps = ((self._gap(worth, value, i), i) for i in rows[start : start + _ROWS_AT_ONCE])
            # The widest gap of a batch gives a witness with smaller numbers than the first would.
            if clear := [(fraction(*gap), i) for gap, i in gaps if gap]:
                return max(clear)[1]
        return None

    def _gap(self, worth: Callable[[int], Ratio], value: Approximation, i: int) -> Ratio | None:
        """Return the size of an estimated advantage, if that is more than its error."""
        error, j = value.error, self._base[self._kernel.space.owners[i]]
        (mine, unit), (base, base_unit) = worth(i), worth(j)
        gap, scale = abs(mine * base_unit - base * unit), unit * base_unit * value.denominator
        return (gap, scale) if gap * error.denominator > 2 * error.numerator * scale else None

    def row(self, i: int) -> Iterator[Approximation]:
        """Yield estimates of row `i` of G. The last is exact."""
        kernel = self._kernel
        b: list[Number] = [0] * len(self._base)
        step = difference(kernel.rows[i], kernel.rows[self._base[kernel.space.owners[i]]])
        for column, entry in entries(step).items():
            b[column] = kernel.gamma * entry
        return self._resolvent.approximations(b, self._budget, transposed=True)


@dataclass(frozen=True)
class Visits:
    """The vectors h_u of formula (26) for some `states`, under each state's first action.

    `rows[s]` holds h_u(s) in column u. If `scope` is given, only those s are held: it is
    `choice_scope`, outside which no value enters (27).
    """

    states: tuple[int, ...]
    rows: tuple[Row, ...]
    scope: frozenset[int] | None

    def seen(self, kernel: Kernel) -> set[int]:
        """Return the states for which (27) fails."""
        rows, base, owners = kernel.rows, kernel.space.starts, kernel.space.owners
        gaps = {difference(rows[i], rows[base[owners[i]]]) for i in choice_rows(kernel, base)}
        return {u for gap in gaps for u in times(gap, self.rows).columns}


def visits(
    kernel: Kernel, states: Iterable[int], scope: frozenset[int] | None, budget: Budget
) -> Visits:
    """Solve (26) exactly for each of the states."""
    wanted = tuple(states)
    right = [ZERO_ROW] * len(kernel.states)
    for u in wanted:
        if scope is None or u in scope:
            right[u] = unit_row(u)
    resolvent = linear.Resolvent(base_rows(kernel, kernel.space.starts[:-1], scope), kernel.gamma)
    rows = resolvent.solve_rows(right, budget)
    return Visits(wanted, tuple(rows), scope)
