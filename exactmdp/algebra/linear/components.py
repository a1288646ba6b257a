"""Solves with many sparse rows at once, one strong component of P at a time.

A sparse answer costs time in proportion to its entries.
"""

import heapq
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import compress
from typing import Protocol

from exactmdp.algebra.linear.dense import right_solve_dense
from exactmdp.algebra.linear.system import BellmanSystem
from exactmdp.algebra.memory import MemoryLimit
from exactmdp.algebra.numbers import Number, Ratio, common_denominator, fraction
from exactmdp.algebra.products import combine, is_dense, restricted, times
from exactmdp.algebra.rows import ZERO_ROW, Row, ScaledVector, entries, make_row, sparse_row
from exactmdp.budget import Budget

_SERIES_TERMS = 4


class Solver(Protocol):
    """Solves the system of one component."""

    def solve(self, b: Sequence[Number], budget: Budget, transposed: bool) -> ScaledVector:
        """Solve it, or its transpose, for one right side."""

    def solve_columns(
        self, right: Sequence[Row], columns: Sequence[int], budget: Budget
    ) -> Iterator[ScaledVector]:
        """Solve it for each of these columns of a matrix."""


def finite_series(rows: Sequence[Row], gamma: Fraction, start: Row) -> Row | None:
    """Sum start (gamma P)^t if it soon dies out, as it does where two branches rejoin."""
    terms = [start]
    for _ in range(_SERIES_TERMS):
        terms.append(combine([(gamma.numerator, times(terms[-1], rows))], gamma.denominator))
        if not terms[-1].columns:
            return combine((1, term) for term in terms)
        if len(terms[-1].columns) > 16 * len(start.columns):
            break
    return None


class Components:
    """The strong components of a system. `solver` makes the solver for the rows inside one."""

    def __init__(self, system: BellmanSystem, solver: Callable[[list[Row]], Solver]) -> None:
        self._system, self._rows, self._gamma = system, system.rows, system.gamma
        self._solver = solver
        self._solvers: dict[int, Solver] = {}

    def solve_rows(self, right: Sequence[Row], budget: Budget, room: MemoryLimit) -> list[Row]:
        """Return X = right + gamma P X, solving downstream components first."""
        rows, top, bottom = self._rows, self._gamma.numerator, self._gamma.denominator
        X = [ZERO_ROW] * len(rows)
        solved: set[int] = set()
        for done, states in enumerate(self._system.components):
            # X is still zero inside the component, so this gathers only what comes from outside.
            known = [
                right[s]
                if solved.isdisjoint(rows[s].columns)
                else combine([(bottom, right[s]), (top, times(rows[s], X))], bottom)
                for s in states
            ]
            if any(row.columns for row in known):
                budget.check(f"solving, at component {done:,}")
                for s, row in zip(states, self._solve_inside(states, known, budget)):
                    room.take(len(row.columns), row.denominator)
                    X[s] = row
                solved.update(states)
        return X

    def left_solve(self, start: Row, budget: Budget) -> Row:
        """Return start (I - gamma P)^-1, pushing its signed mass downstream until it cancels."""
        mass, rank = entries(start), self._rank
        queued = {rank[s] for s in mass}
        queue = sorted(queued)
        while queue:
            budget.check()
            k = heapq.heappop(queue)
            states = self._system.components[-k]
            inflow = [mass.get(s, Fraction(0)) for s in states]
            if not any(inflow):
                continue
            for s, visits in zip(states, self._visits(states, inflow, budget)):
                mass[s] = visits
                columns, numerators, denominator = self._rows[s]
                for t, p in zip(columns, numerators):
                    if visits and (later := rank[t]) != k:
                        mass[t] = mass.get(t, 0) + self._gamma * visits * p / denominator
                        if later not in queued:
                            queued.add(later)
                            heapq.heappush(queue, later)
        return sparse_row(mass.items())

    @cached_property
    def _rank(self) -> dict[int, int]:
        """Minus the position of each state's component, so that upstream ones are least."""
        return {s: -k for k, states in enumerate(self._system.components) for s in states}

    def _inside(self, states: list[int]) -> list[Row]:
        return restricted([self._rows[s] for s in states], states)

    def _returns(self, s: int) -> Fraction:
        """Return the discounted visits from a state to itself, if it is a component alone."""
        return 1 / (1 - self._gamma * entries(self._rows[s]).get(s, 0))

    def _visits(self, states: list[int], inflow: list[Fraction], budget: Budget) -> list[Fraction]:
        if len(states) == 1:
            return [inflow[0] * self._returns(states[0])]
        if states[0] not in self._solvers:
            self._solvers[states[0]] = self._solver(self._inside(states))
        numerators, denominator = self._solvers[states[0]].solve(inflow, budget, True)
        return [fraction(x, denominator) for x in numerators]

    def _solve_inside(self, states: list[int], right: list[Row], budget: Budget) -> Iterator[Row]:
        size = len(states)
        if size == 1:
            factor = self._returns(states[0])
            yield combine([(factor.numerator, right[0])], factor.denominator)
            return
        inside = self._inside(states)
        columns = sorted({column for row in right for column in row.columns})
        if is_dense(inside, size):
            yield from right_solve_dense(inside, self._gamma, right, columns, budget)
            return
        solved, room = self._solver(inside).solve_columns(right, columns, budget), MemoryLimit()
        found: list[list[tuple[int, Ratio]]] = [[] for _ in states]
        for column, (numerators, denominator) in zip(columns, solved):
            reached = list(compress(range(size), numerators))
            room.take(len(reached), denominator)
            for s in reached:
                found[s].append((column, (numerators[s], denominator)))
        for line in found:
            budget.check()
            yield make_row([c for c, _ in line], *common_denominator([ratio for _, ratio in line]))
