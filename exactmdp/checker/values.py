"""Optimal actions and values, from a vector v that encloses V*."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any

from .guards import afford, need
from .models import Model
from .reading import fields, indices, vector
from .rows import same


class Backup:
    """The action values q(s,a) = r(s,a) + gamma P(s,a).v of one vector, all times `unit`."""

    def __init__(
        self, model: Model, paid: Sequence[Fraction], v: dict[int, int], below: int
    ) -> None:
        self.model, self.paid, self.v = model, paid, v
        self.unit = below * model.gamma.denominator
        afford(max(map(len, model.at)) * max(map(int.bit_length, [self.unit, *v.values()])))

    def q(self, rows: Sequence[int]) -> list[Fraction]:
        """Return the action values of some rows of one state."""
        found, top = [], self.model.gamma.numerator
        for i in rows:
            row, (above, below) = self.model.rows[i], self.paid[i].as_integer_ratio()
            total = above * self.unit * row.denominator + top * below * row.dot(self.v)
            found.append(Fraction(total, below * row.denominator))
        return found

    def best(self, s: int, rows: Sequence[int]) -> tuple[Fraction, list[int]]:
        """Return the largest q among the rows of s, less v(s), and the rows that attain it."""
        q = self.q(rows)
        largest = max(q)
        residual = largest - self.v[s] * self.model.gamma.denominator
        return residual, [i for i, value in zip(rows, q) if value == largest]

    def residual_range(
        self, choices: Iterable[Sequence[int]], pick: Callable[[Iterable[Fraction]], Fraction]
    ) -> tuple[Fraction, Fraction]:
        """Return the least and greatest Tv - v, where T takes the `max` or `min` of some rows."""
        bottom = self.model.gamma.denominator
        residuals = (pick(self.q(rows)) - self.v[s] * bottom for s, rows in enumerate(choices))
        low = high = next(residuals)
        for residual in residuals:
            low, high = min(low, residual), max(high, residual)
        return low, high


def exact_optimum(model: Model, paid: list[Fraction], v: list[int], below: int) -> list[list[int]]:
    """Check that v / below solves the optimality equation, and return every state's best rows."""
    backup, found = Backup(model, paid, dict(enumerate(v)), below), []
    for s, rows in enumerate(model.at):
        residual, best = backup.best(s, rows)
        need(residual == 0, "the values do not solve the optimality equation")
        found.append(best)
    return found


def backed_up(
    model: Model, paid: list[Fraction], later: tuple[list[int], int], now: tuple[list[int], int]
) -> list[list[int]]:
    """Check that `now` is one backup of `later`, and return every state's best rows."""
    backup, found = Backup(model, paid, dict(enumerate(later[0])), later[1]), []
    for value, rows in zip(now[0], model.at):
        largest = max(q := backup.q(rows))
        need(largest * now[1] == value * backup.unit, "a stage does not follow from the next")
        found.append([i for i, x in zip(rows, q) if x == largest])
    return found


class Enclosure:
    """The optimal rows that an approximate v, and exact values on a closed set, establish.

    With `span` the range of Tv - v, an action that is more than gamma span / (1 - gamma) behind
    the best is not optimal. The others *survive*.
    """

    def __init__(self, model: Model, paid: list[Fraction], evidence: Any) -> None:
        estimate, closed, exact = fields(evidence, "estimate closed exact")
        n = len(model.states)
        self.model, self.paid = model, paid
        v, below = vector(estimate, n)
        self.backup = Backup(model, paid, dict(enumerate(v)), below)
        low, high = self.backup.residual_range(model.at, max)
        self.slack = (high - low) * model.gamma / (1 - model.gamma)
        self.solved = self._solved(indices(closed, n), exact)

    def _survivors(self, s: int) -> list[int]:
        q = self.backup.q(self.model.at[s])
        least = max(q) - self.slack
        return [i for i, value in zip(self.model.at[s], q) if value >= least]

    def _solved(self, closed: list[int], exact: Any) -> dict[int, list[int]]:
        """Survivors never leave `closed`, so V* there is the one solution of their equation."""
        numerators, below = vector(exact, len(closed))
        values = dict(zip(closed, numerators))
        backup, found = Backup(self.model, self.paid, values, below), {}
        for s in closed:
            rows = self._survivors(s)
            stay = all(self.model.rows[i].entries.keys() <= values.keys() for i in rows)
            need(stay, "an action that may be optimal leaves the closed set")
            residual, found[s] = backup.best(s, rows)
            need(residual == 0, "the exact values do not solve the optimality equation")
        return found

    def optimal(self, s: int) -> list[int]:
        """Return all the optimal rows at s."""
        if s in self.solved:
            return self.solved[s]
        survivors, rows, paid = self._survivors(s), self.model.rows, self.paid
        pairs = pairwise(survivors)
        alike = all(paid[i] == paid[j] and same(rows[i], rows[j]) for i, j in pairs)
        need(self.slack == 0 or alike, "the estimate is too coarse to settle the optimal actions")
        return survivors
