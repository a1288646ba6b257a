"""Enclosures of V*, which exclude actions without exact values. `Evidence` proves the rule."""

from collections.abc import Sequence
from fractions import Fraction
from operator import sub
from typing import Protocol

from exactmdp.algebra.linear import Vector
from exactmdp.algebra.rows import dot
from exactmdp.budget import Budget
from exactmdp.solving.problem import Problem

_PRECISION = 48
_STEADY = 8  # slow sweeps that leave the greedy policy alone so often have found a good start


class Enclosure(Protocol):
    """A vector v, and bounds on Tv - v. Its survivors include those of the exact rule."""

    policy: list[int]
    """A row at each state that is greedy for v, up to rounding."""

    def survivors(self, s: int) -> tuple[int, ...]:
        """Return the rows at s that v does not exclude."""

    def vector(self) -> Vector:
        """Return v."""

    def residuals(self) -> tuple[Fraction, Fraction]:
        """Return a lower and an upper bound on the entries of Tv - v."""


def margin(gamma: Fraction, span: int) -> int:
    """Return how far behind the best an optimal action can seem, if Tv - v has this span."""
    return gamma.numerator * span // (gamma.denominator - gamma.numerator)


class Sweeps:
    """Value iteration in fixed point, in plain Python, for models too small to repay numpy.

    It stops when every state has one survivor, or when `limit` sweeps are done. Each q is rounded
    down twice, so the true one lies less than 2 units above it.
    """

    def __init__(self, problem: Problem, limit: int, budget: Budget) -> None:
        self._problem = problem
        _, rewards, choices, gamma = problem
        ratios = [r.as_integer_ratio() for r in rewards]
        size = max((p.bit_length() - q.bit_length() for p, q in ratios if p), default=0)
        self._bits = max(0, _PRECISION + margin(gamma, 1).bit_length() - min(size, 20))
        self._paid = [(p << self._bits) // q for p, q in ratios]
        self._best = [max(map(self._paid.__getitem__, rows)) for rows in choices]
        self.policy: list[int] = []
        self._margin = steady = 0
        for _ in range(limit):
            budget.check("enclosing the optimal values")
            policy, doubt = self.policy, self._margin
            self._sweep()
            steady = steady + 1 if self.policy == policy and 4 * self._margin > doubt else 0
            self.settled = all(problem.alike(self.survivors(s)) for s in range(len(choices)))
            if self.settled or steady >= _STEADY:
                break

    def _sweep(self) -> None:
        rows, _, choices, gamma = self._problem
        top, bottom = gamma.as_integer_ratio()
        least = min(self._best)
        self._v = v = [x - least for x in self._best]
        self._q = q = [
            r + top * dot(row, v) // (bottom * row[2]) for r, row in zip(self._paid, rows)
        ]
        self.policy = [max(offered, key=q.__getitem__) for offered in choices]
        self._best = [q[i] for i in self.policy]
        changes: Sequence[int] = list(map(sub, self._best, v))
        self._low, self._high = min(changes), max(changes) + 2
        self._margin = margin(gamma, self._high - self._low) + 2

    def survivors(self, s: int) -> tuple[int, ...]:
        """Return the rows at s that v does not exclude."""
        bar = self._best[s] - self._margin
        return tuple([i for i in self._problem.choices[s] if self._q[i] >= bar])

    def vector(self) -> Vector:
        """Return v."""
        return self._v, 1 << self._bits

    def residuals(self) -> tuple[Fraction, Fraction]:
        """Return a lower and an upper bound on the entries of Tv - v."""
        return Fraction(self._low, 1 << self._bits), Fraction(self._high, 1 << self._bits)
