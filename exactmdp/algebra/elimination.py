"""Exact solves with a sparse square matrix and its transpose.

Cheap pivots are eliminated one by one, and what is left, the core, goes to flint as a dense matrix.
"""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from flint import fmpq, fmpq_mat, fmpz

from exactmdp.algebra.matrices import require_dense, solve_vector
from exactmdp.algebra.multimodular import require_time_to_solve
from exactmdp.algebra.numbers import Integer
from exactmdp.budget import Budget

# A pivot that updates more entries than this costs more in Python than it saves in flint.
_MOST_UPDATES = 400


class _Step(NamedTuple):
    row: int
    column: int
    pivot: fmpq
    rest: dict[int, fmpq]  # the pivot row without its pivot
    factors: dict[int, fmpq]  # how much of the pivot row was taken from each later row


class Elimination:
    """A factored square matrix. A singular one raises ZeroDivisionError, at once or in a solve."""

    def __init__(self, rows: Sequence[Mapping[int, Integer]], budget: Budget | None = None) -> None:
        self._size = len(rows)
        self._rows = {i: {j: fmpq(e) for j, e in row.items()} for i, row in enumerate(rows)}
        self._columns: dict[int, set[int]] = {j: set() for j in range(self._size)}
        for i, row in enumerate(rows):
            for j in row:
                self._columns[j].add(i)
        self._budget = budget or Budget()
        self._steps = [self._eliminate(i, j) for i, j in self._pivots(self._budget)]
        position = {j: k for k, j in enumerate(self._columns)}
        require_dense(len(position), len(position))
        self._bits = sum(map(_length, self._rows.values())) // max(1, len(position))
        self._core = fmpq_mat(len(position), len(position))
        for k, remaining in enumerate(self._rows.values()):
            for j, entry in remaining.items():
                self._core[k, position[j]] = entry

    def _pivots(self, budget: Budget) -> Iterator[tuple[int, int]]:
        """Yield pivots by Markowitz's rule, with costs brought up to date only when drawn."""
        while True:
            before = len(self._columns)
            queue = sorted((self._cheapest(j)[0], j) for j in self._columns)
            while queue and queue[0][0] <= _MOST_UPDATES:
                queued, j = heapq.heappop(queue)
                cost, i = self._cheapest(j)
                if cost > queued:
                    heapq.heappush(queue, (cost, j))
                else:
                    budget.check()
                    yield i, j
            if len(self._columns) == before:
                return

    def _cheapest(self, j: int) -> tuple[int, int]:
        column = self._columns[j]
        if not column:
            raise ZeroDivisionError("singular matrix")
        length, i = min((len(self._rows[i]), i) for i in column)
        return (length - 1) * (len(column) - 1), i

    def _eliminate(self, i: int, j: int) -> _Step:
        rest = self._rows.pop(i)
        pivot = rest.pop(j)
        for k in rest:
            self._columns[k].remove(i)
        factors = {}
        for other in self._columns.pop(j) - {i}:
            row = self._rows[other]
            factor = factors[other] = row.pop(j) / pivot
            for k, entry in rest.items():
                if updated := row.get(k, 0) - factor * entry:
                    row[k] = updated
                    self._columns[k].add(other)
                else:
                    del row[k]
                    self._columns[k].remove(other)
        return _Step(i, j, pivot, rest, factors)

    def solve(
        self, right: Sequence[Integer], budget: Budget | None = None
    ) -> tuple[list[Integer], Integer]:
        """Return x with A x = right, as numerators and a positive denominator."""
        budget = budget or self._budget
        require_time_to_solve(len(self._columns), self._bits, budget)
        b = list(map(fmpq, right))
        for step in self._steps:
            if b[step.row]:
                budget.check()
                for i, factor in step.factors.items():
                    b[i] -= factor * b[step.row]
        core, scale = solve_vector(self._core, [b[i] for i in self._rows])
        # Working with scale * x keeps the long denominator out of every gcd below.
        x = dict(zip(self._columns, core))
        for step in reversed(self._steps):
            budget.check()
            known = sum(entry * x[j] for j, entry in step.rest.items())
            x[step.column] = (scale * b[step.row] - known) / step.pivot
        return _cleared([x[j] for j in range(self._size)], scale)

    def solve_transposed(self, right: Sequence[Integer]) -> tuple[list[Integer], Integer]:
        """Return y with y A = right, as numerators and a positive denominator."""
        require_time_to_solve(len(self._columns), self._bits, self._budget)
        c = list(map(fmpq, right))
        for step in self._steps:
            if c[step.column]:
                c[step.column] /= step.pivot
                for j, entry in step.rest.items():
                    c[j] -= entry * c[step.column]
        core, scale = solve_vector(self._core.transpose(), [c[j] for j in self._columns])
        y = dict(zip(self._rows, core))
        for step in reversed(self._steps):
            known = sum(factor * y[i] for i, factor in step.factors.items())
            y[step.row] = scale * c[step.column] - known
        return _cleared([y[i] for i in range(self._size)], scale)


def _length(row: dict[int, fmpq]) -> int:
    """Return the bits of a row's longest numerator or denominator."""
    return max((int(entry.height_bits()) for entry in row.values()), default=0)


def _cleared(entries: list[Integer], scale: fmpz) -> tuple[list[Integer], Integer]:
    numerators, denominator = fmpq_mat(1, len(entries), entries).numer_denom()
    return list(numerators.entries()), scale * denominator
