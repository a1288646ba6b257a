"""The invariant G, and the advantages against a base policy from which it is made.

G(s,a) = gamma (P_sa - P_s,base(s)) (I - gamma P^base)^-1. Its entry at x is what a reward of 1 on
the base action at x adds to the advantage of (s,a). A base policy is one row for each state.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import fmpq_mat

from exactmdp.algebra.graphs import reachable
from exactmdp.algebra.linear import Approximation, Resolvent
from exactmdp.algebra.matrices import from_flint_matrix, rational_matrix
from exactmdp.algebra.numbers import Number, Ratio, fraction, to_flint
from exactmdp.algebra.products import solve_rows, times
from exactmdp.algebra.rows import ZERO_ROW, Row, difference, dot, entries
from exactmdp.budget import Budget
from exactmdp.frozen import FrozenMap
from exactmdp.model import Kernel, as_kernel, as_policy

Scope = Collection[int] | None

_ROWS_AT_ONCE = 16


def invariant_matrix(kernel: Kernel, base: Sequence[int]) -> fmpq_mat:
    """Return G as a dense N x n matrix. The base policy's rows are zero."""
    n, gamma = len(kernel.states), to_flint(kernel.gamma)
    chosen = [kernel.rows[i] for i in base]
    system = rational_matrix(chosen, n) * -gamma
    for s in range(n):
        system[s, s] += 1
    gaps = [difference(row, chosen[s]) for row, s in zip(kernel.rows, kernel.space.owners)]
    return system.transpose().solve(rational_matrix(gaps, n).transpose()).transpose() * gamma


def invariant(
    P: Kernel, policy: Any = None, *, discount: Any = None
) -> Mapping[tuple[str, str], tuple[Fraction, ...]]:
    """Return the row of G for each (state, action) off the policy, by default the first actions.

    For one policy, two kernels have the same G exactly when they are state-action equivalent.

    >>> from exactmdp import example
    >>> invariant(example("3.9-p")) == invariant(example("3.9-q"))
    True
    """
    P = as_kernel(P, discount)
    base = P.space.starts[:-1] if policy is None else as_policy(P.space, policy).chosen
    on_base = set(base)
    rows = zip(P.space.pairs(), from_flint_matrix(invariant_matrix(P, base)))
    return FrozenMap(item for i, item in enumerate(rows) if i not in on_base)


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
    sources = {
        column
        for kernel in kernels
        for i in choice_rows(kernel, base)
        for column in difference(kernel.rows[i], kernel.rows[base[owners[i]]]).columns
    }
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
        self._resolvent = Resolvent(base_rows(kernel, base, scope), kernel.gamma)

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
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            self._budget.check("looking for an action whose advantage differs")
            gaps = ((self._gap(reward, value, i), i) for i in rows[start : start + _ROWS_AT_ONCE])
            # The widest gap of a batch gives a witness with smaller numbers than the first would.
            if clear := [(fraction(*gap), i) for gap, i in gaps if gap]:
                return max(clear)[1]
        return None

    def _gap(self, reward: Callable[[int], Number], value: Approximation, i: int) -> Ratio | None:
        """Return the size of an estimated advantage, if that is more than its error."""
        kernel, (v, common, error) = self._kernel, value
        j = self._base[kernel.space.owners[i]]
        row, other, now = kernel.rows[i], kernel.rows[j], reward(i) - reward(j)
        later = kernel.gamma.numerator * (
            dot(row, v) * other.denominator - dot(other, v) * row.denominator
        )
        scale = kernel.gamma.denominator * common * row.denominator * other.denominator
        gap, scale = abs(later * now.denominator + now.numerator * scale), scale * now.denominator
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
            right[u] = Row((u,), (1,), 1)
    rows = solve_rows(
        base_rows(kernel, kernel.space.starts[:-1], scope), kernel.gamma, right, budget
    )
    return Visits(wanted, tuple(rows), scope)
