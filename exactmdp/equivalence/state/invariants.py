"""The rows of G, at a cost that follows their entries when a large model keeps them sparse."""

import heapq
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cmp_to_key

from exactmdp.algebra.graphs import reachable, strong_components
from exactmdp.algebra.linear import Resolvent
from exactmdp.algebra.numbers import fraction
from exactmdp.algebra.products import MemoryLimit, combine, is_dense, restricted, times
from exactmdp.algebra.rows import (
    ZERO_ROW,
    Row,
    dense_numerators,
    difference,
    entries,
    make_row,
    sparse_row,
)
from exactmdp.budget import Budget
from exactmdp.cones.policies import discounted
from exactmdp.model import Kernel

_SERIES_TERMS = 4
_LOCAL_STATES = 8
_LOCAL_ACTIONS = 4


def base_policy(P: Kernel, Q: Kernel) -> tuple[int, ...]:
    """Take each state's lexicographically least row, among those that the kernels share if any.

    Shared rows keep the differences in G few. The order gives the same rows of G to states whose
    actions differ from each other in the same ways, whatever their labels.
    """

    def order(i: int, j: int) -> int:
        gap = (
            difference(P.rows[i], P.rows[j]).numerators
            or difference(Q.rows[i], Q.rows[j]).numerators
        )
        return gap[0] if gap else 0

    spans = map(P.space.rows_at, range(len(P.states)))
    choices = ([i for i in rows if P.rows[i] == Q.rows[i]] or rows for rows in spans)
    return tuple(min(rows, key=cmp_to_key(order)) for rows in choices)


def is_local(kernel: Kernel, base: Sequence[int]) -> bool:
    """Tell whether every choice is small and concerns only a few states, so that G is cheap."""
    policy = [kernel.rows[i] for i in base]

    def stays_near(gap: Row) -> bool:
        if len(gap.columns) > _LOCAL_STATES:
            return False
        seen = frontier = set(gap.columns)
        while frontier and len(seen) <= _LOCAL_STATES:
            frontier = {t for s in frontier for t in policy[s].columns} - seen
            seen = seen | frontier
        return not frontier or _finite_series(policy, kernel.gamma, gap) is not None

    gaps = (difference(row, policy[s]) for row, s in zip(kernel.rows, kernel.space.owners))
    return max(map(len, kernel.space.actions)) <= _LOCAL_ACTIONS and all(map(stays_near, gaps))


def invariant_rows(
    P: Kernel, Q: Kernel, base: Sequence[int], budget: Budget
) -> tuple[tuple[Row, ...], tuple[Row, ...]]:
    """Return G_P and G_Q, each with one sparse row for each of the kernel's."""
    found = {ZERO_ROW: ZERO_ROW}
    first = _invariant(P, base, found, budget)
    # A row of G is the same in Q unless its gap leads to a state whose base row has changed.
    sources: list[list[int]] = [[] for _ in base]
    for s, i in enumerate(base):
        for t in P.rows[i].columns:
            sources[t].append(s)
    stale = reachable(sources, [s for s, i in enumerate(base) if P.rows[i] != Q.rows[i]])
    found = {gap: row for gap, row in found.items() if stale.isdisjoint(gap.columns)}
    return first, _invariant(Q, base, found, budget)


def _invariant(
    kernel: Kernel, base: Sequence[int], found: dict[Row, Row], budget: Budget
) -> tuple[Row, ...]:
    """Return G, and add its rows to `found` under their gaps from the base policy."""
    policy, gamma = [kernel.rows[i] for i in base], kernel.gamma
    gaps = [difference(row, policy[s]) for row, s in zip(kernel.rows, kernel.space.owners)]
    missing = list(dict.fromkeys(gap for gap in gaps if gap not in found))
    solve = _dense if is_dense(policy, len(policy)) else _sparse
    room = MemoryLimit()
    for done, (gap, row) in enumerate(zip(missing, solve(policy, gamma, missing, budget)), 1):
        budget.check(f"computing G, row {done:,} of {len(missing):,}")
        room.take(len(row.columns), row.denominator)
        numerators = [gamma.numerator * x for x in row.numerators]
        found[gap] = make_row(row.columns, numerators, gamma.denominator * row.denominator)
    return tuple(map(found.__getitem__, gaps))


def _dense(policy: list[Row], gamma: Fraction, gaps: list[Row], budget: Budget) -> Iterator[Row]:
    n = len(policy)
    solved = discounted(policy, gamma, [dense_numerators(gap, n) for gap in gaps], budget)
    for gap, (numerators, denominator) in zip(gaps, solved):
        yield Row(tuple(range(n)), numerators, denominator * gap.denominator)


def _sparse(policy: list[Row], gamma: Fraction, gaps: list[Row], budget: Budget) -> Iterator[Row]:
    flows = _Flows(policy, gamma)
    for gap in gaps:
        yield _finite_series(policy, gamma, gap) or flows.total(gap, budget)


def _finite_series(policy: list[Row], gamma: Fraction, gap: Row) -> Row | None:
    """Sum gap (gamma P)^t if it soon dies out, as it does where the branches of a choice rejoin."""
    terms = [gap]
    for _ in range(_SERIES_TERMS):
        terms.append(combine([(gamma.numerator, times(terms[-1], policy))], gamma.denominator))
        if not terms[-1].columns:
            return combine((1, term) for term in terms)
        if len(terms[-1].columns) > 16 * len(gap.columns):
            break
    return None


class _Flows:
    """Pushes a signed mass through the strong components, upstream first, until it cancels."""

    def __init__(self, policy: list[Row], gamma: Fraction) -> None:
        self._policy, self._gamma = policy, gamma
        self._components = strong_components([row.columns for row in policy])[::-1]
        self._rank = {s: k for k, states in enumerate(self._components) for s in states}
        self._resolvents: dict[int, Resolvent] = {}

    def total(self, gap: Row, budget: Budget) -> Row:
        """Return gap (I - gamma P)^-1."""
        mass = entries(gap)
        queued = {self._rank[s] for s in mass}
        queue = sorted(queued)
        while queue:
            budget.check()
            k = heapq.heappop(queue)
            states = self._components[k]
            inflow = [mass.get(s, Fraction(0)) for s in states]
            if not any(inflow):
                continue
            for s, visits in zip(states, self._visits(k, inflow, budget)):
                mass[s] = visits
                columns, numerators, denominator = self._policy[s]
                for t, p in zip(columns, numerators):
                    if visits and (later := self._rank[t]) != k:
                        mass[t] = mass.get(t, 0) + self._gamma * visits * p / denominator
                        if later not in queued:
                            queued.add(later)
                            heapq.heappush(queue, later)
        return sparse_row(mass.items())

    def _visits(self, k: int, inflow: list[Fraction], budget: Budget) -> list[Fraction]:
        states = self._components[k]
        if len(states) == 1:
            stay = entries(self._policy[states[0]]).get(states[0], 0)
            return [inflow[0] / (1 - self._gamma * stay)]
        if k not in self._resolvents:
            inside = restricted([self._policy[s] for s in states], states)
            self._resolvents[k] = Resolvent(inside, self._gamma)
        numerators, denominator = self._resolvents[k].solve(inflow, budget, transposed=True)
        return [fraction(x, denominator) for x in numerators]
