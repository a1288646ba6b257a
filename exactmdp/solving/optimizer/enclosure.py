"""Enclosures of V*, which exclude actions without exact values. `Evidence` proves the rule."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from operator import sub
from typing import Protocol

from exactmdp.algebra.rounding import binary_size
from exactmdp.algebra.rows import ScaledVector, dot
from exactmdp.budget import Budget
from exactmdp.solving.optimizer.problem import Problem

_PRECISION = 48
_MOST_EXTRA = 12  # steps of the greedy policy alone, between backups
_STEADY = 2  # slow backups that leave the greedy policy alone so often have found a good start


class Enclosure(Protocol):
    """A vector v, and bounds on Tv - v. Its survivors include those of the exact rule."""

    policy: list[int]
    """A row at each state that is greedy for v, up to rounding."""

    def survivors(self, s: int) -> tuple[int, ...]:
        """Return the rows at s that v does not exclude."""

    def vector(self) -> ScaledVector:
        """Return v."""

    def residuals(self) -> tuple[Fraction, Fraction]:
        """Return a lower and an upper bound on the entries of Tv - v."""


def margin(gamma: Fraction, span: int) -> int:
    """Return how far behind the best an optimal action can seem, if Tv - v has this span."""
    return gamma.numerator * span // (gamma.denominator - gamma.numerator)


class FixedPointEnclosure:
    """Modified policy iteration in fixed point, for models too small to repay importing numpy.

    It stops at one survivor for each state, or after the work of `limit` backups. Each q is rounded
    down twice, so the true one lies less than 2 units above it.
    """

    def __init__(self, problem: Problem, limit: int, budget: Budget) -> None:
        self._problem = problem
        _, rewards, choices, gamma = problem
        ratios = [r.as_integer_ratio() for r in rewards]
        size = binary_size(ratios)
        self._bits = max(0, _PRECISION + margin(gamma, 1).bit_length() - min(size, 20))
        self._paid = [(p << self._bits) // q for p, q in ratios]
        self._best = [max(map(self._paid.__getitem__, rows)) for rows in choices]
        self.policy: list[int] = []
        self._margin = steady = extra = 0
        work = limit * len(rewards)
        while work > 0 and steady < _STEADY:
            budget.check("enclosing the optimal values")
            policy, doubt = self.policy, self._margin
            v = self._best
            for _ in range(extra):
                v = self._back_up(policy, v)
            self._back_up_all(v)
            self.settled = all(problem.identical(self.survivors(s)) for s in range(len(choices)))
            if self.settled:
                break
            steady = steady + 1 if self.policy == policy and self._margin << extra > doubt else 0
            work -= len(rewards) + extra * len(choices)
            extra = min(2 * extra + 2, _MOST_EXTRA)

    def _back_up(self, chosen: Iterable[int], v: Sequence[int]) -> list[int]:
        rows, paid = self._problem.rows, self._paid
        top, bottom = self._problem.gamma.as_integer_ratio()
        return [paid[i] + top * dot(rows[i], v) // (bottom * rows[i].denominator) for i in chosen]

    def _back_up_all(self, start: Sequence[int]) -> None:
        rows, _, choices, gamma = self._problem
        least = min(start)
        self._v = v = [x - least for x in start]
        self._q = q = self._back_up(range(len(rows)), v)
        self.policy = [max(offered, key=q.__getitem__) for offered in choices]
        self._best = [q[i] for i in self.policy]
        changes: Sequence[int] = list(map(sub, self._best, v))
        self._low, self._high = min(changes), max(changes) + 2
        self._margin = margin(gamma, self._high - self._low) + 2

    def survivors(self, s: int) -> tuple[int, ...]:
        """Return the rows at s that v does not exclude."""
        bar = self._best[s] - self._margin
        return tuple([i for i in self._problem.choices[s] if self._q[i] >= bar])

    def vector(self) -> ScaledVector:
        """Return v."""
        return ScaledVector(self._v, 1 << self._bits)

    def residuals(self) -> tuple[Fraction, Fraction]:
        """Return a lower and an upper bound on the entries of Tv - v."""
        return Fraction(self._low, 1 << self._bits), Fraction(self._high, 1 << self._bits)
