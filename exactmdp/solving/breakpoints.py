"""The search for every value of one parameter at which the optimal rows change.

Solve at one rational value. That policy stays optimal, with the same ties, up to the nearest
roots of its advantage polynomials on either side, and at each root another row joins the tie.
What lies beyond those roots is then covered in the same way. For the discount, these are
Smallwood's regions.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

from flint import fmpz_poly

from exactmdp.algebra.graphs import closed_classes
from exactmdp.algebra.numbers import brief_text
from exactmdp.algebra.roots import (
    AlgebraicNumber,
    End,
    algebraic_ends,
    cleared_value,
    nearest_roots,
    rational_between,
    roots_between,
)
from exactmdp.algebra.rows import ZERO_ROW, Row
from exactmdp.budget import Budget
from exactmdp.errors import InputError
from exactmdp.model import Kernel
from exactmdp.solving.episodes import best_totals, unbounded
from exactmdp.solving.one_parameter import PolynomialProblem
from exactmdp.solving.optimizer import Optimizer
from exactmdp.solving.optimizer.problem import Problem
from exactmdp.solving.optimizer.stopping import resting_rows
from exactmdp.solving.polynomials import advantage_polynomials

_ADVICE = "Narrow the parameter's range."


class Piece(NamedTuple):
    """An open interval, the rows that are optimal on it, and those optimal at its upper end."""

    low: End
    high: End
    sample: Fraction
    policy: Sequence[int]
    """Optimal rows. At discount 1, the number after the last row stands for stopping."""
    optimal: bytes
    tied: bytes
    """Each holds a 1 for every optimal row, and a 0 for any other."""


class _Trial(NamedTuple):
    """A policy's advantages, and the interval around `sample` on which it is optimal."""

    low: End
    high: End
    sample: Fraction
    policy: Sequence[int]
    advantages: list[fmpz_poly]


def pieces(problem: PolynomialProblem, budget: Budget) -> list[Piece]:
    """Return the pieces of the range in order. The optimal rows change wherever two meet."""
    merged: list[Piece] = []
    for piece in _Search(problem, budget).cover():
        if merged and merged[-1].optimal == merged[-1].tied == piece.optimal:
            piece = piece._replace(low=merged.pop().low)
        merged.append(piece)
    return merged


class _Search:
    def __init__(self, problem: PolynomialProblem, budget: Budget) -> None:
        self._problem, self._budget = problem, budget
        self._resting = list(resting_rows(self._pattern(None))) if problem.undiscounted else []

    def cover(self) -> list[Piece]:
        """Return pieces that cover the range, in order."""
        problem = self._problem
        low, high = algebraic_ends(problem.low, problem.high)
        cuts = self._cuts() if problem.undiscounted else []
        found: list[Piece] = []
        for start, end in pairwise([low, *cuts, high]):
            found += self._cover(start, end)
            if end is not None and end is not high:
                found[-1] = found[-1]._replace(tied=self._at_cut(end, found[-1]))
        return found

    def _cover(self, low: End, high: End) -> list[Piece]:
        found: list[Piece] = []
        count = len(self._problem.rows)
        gaps: list[tuple[End, End, Sequence[int] | None]] = [(low, high, None)]
        while gaps:
            self._budget.check(f"{len(found):,} intervals found")
            low, high, guess = gaps.pop()
            trial = (guess and self._continued(guess, low, high)) or self._probe(low, high)
            left, right, sample, policy, advantages = trial
            optimal = bytes(p.is_zero() for p in advantages[:count])
            tied = b"" if right is None else bytes(map(right.is_root_of, advantages))
            found.append(Piece(left, right, sample, policy, optimal, tied[:count]))
            if left != low:
                gaps.append((low, left, None))
            if right != high:
                gaps.append((right, high, self._pivoted(trial, tied)))
        return sorted(found, key=lambda piece: piece.sample)

    def _probe(self, low: End, high: End) -> _Trial:
        """Solve at a value in the gap that is no breakpoint."""
        below = low
        while True:
            x = rational_between(below, high)
            policy = self._solve(x)[0]
            advantages = self._advantages(policy)
            below = AlgebraicNumber.of(x)
            if all(p.is_zero() or cleared_value(p, x) for p in advantages):
                left, right = nearest_roots(advantages, low, below, high, self._budget)
                return _Trial(left, right, x, policy, advantages)

    def _pivoted(self, trial: _Trial, tied: bytes) -> Sequence[int] | None:
        """Guess the next policy: it takes the rows that join the tie at the upper end."""
        problem, policy = self._problem, list(trial.policy)
        count = len(problem.rows)
        owners = [*problem.space.owners, *self._resting]
        for i, polynomial in enumerate(trial.advantages):
            if tied[i] and not polynomial.is_zero():
                policy[owners[i]] = min(i, count)
        if problem.undiscounted and _loops(problem.rows, policy):
            return None
        return policy

    def _continued(self, policy: Sequence[int], low: End, high: End) -> _Trial | None:
        """Return the interval from `low` on which a policy is optimal, if there is one."""
        assert low is not None
        advantages = self._advantages(policy)
        _, right = nearest_roots(advantages, low, low, high, self._budget)
        x = rational_between(low, right)
        if any(cleared_value(p, x) > 0 for p in advantages):
            return None
        return _Trial(low, right, x, policy, advantages)

    def _advantages(self, policy: Sequence[int]) -> list[fmpz_poly]:
        return advantage_polynomials(self._problem, policy, self._resting, self._budget)

    def _solve(self, x: Fraction) -> tuple[Sequence[int], Iterable[Sequence[int]]]:
        """Return an optimal policy at one value, and each state's optimal rows."""
        space, there = self._problem.space, self._problem.at(x)
        if there.gamma == 1:
            try:
                totals = best_totals(space, there, self._budget, _ADVICE)
            except InputError as error:
                raise error.within(f"at {self._problem.name} = {brief_text(x)}") from None
            return totals.policy, totals.leaders
        kernel = Kernel.from_rows(space, there.rows, there.gamma)
        optimizer = Optimizer(kernel, there.rewards, self._budget)
        leaders = list(map(optimizer.optimal, range(len(space.states))))
        return [rows[0] for rows in leaders], leaders

    def _cuts(self) -> list[AlgebraicNumber]:
        """Return where a probability or a reward vanishes. At discount 1, totals can jump there."""
        problem = self._problem
        chances: Any = (p for i in problem.varying for p in problem.rows[i].numerators)
        distinct = {tuple(p.coeffs()): p for p in (*chances, *problem.rewards) if p.degree() > 0}
        ends = problem.low, problem.high
        return sorted({x for p in distinct.values() for x in roots_between(p, *ends, self._budget)})

    def _at_cut(self, x: AlgebraicNumber, below: Piece) -> bytes:
        """Return the optimal rows at a cut."""
        count = len(self._problem.rows)
        if x.rational is not None:
            best = {i for rows in self._solve(x.rational)[1] for i in rows}
            return bytes(i in best for i in range(count))
        try:
            return bytes(sign == 0 for sign in self._final_signs(x, below.policy)[:count])
        except InputError as error:
            raise error.within(f"at {self._problem.name} = ~{x.approx:.6g}") from None

    def _final_signs(self, x: AlgebraicNumber, guess: Sequence[int]) -> list[int]:
        """Run policy iteration at an irrational value, on the signs of the advantages there."""
        problem, pattern = self._problem, self._pattern(x)
        resting, policy = list(resting_rows(pattern)), list(guess)
        if _loops(pattern.rows, policy):
            policy = best_totals(problem.space, pattern, self._budget, _ADVICE).policy
        owners = [*problem.space.owners, *resting]
        while True:
            advantages = advantage_polynomials(problem, policy, resting, self._budget)
            signs = list(map(x.sign_of, advantages))
            if 1 not in signs:
                return signs
            for i in (i for i, sign in enumerate(signs) if sign > 0):
                policy[owners[i]] = min(i, len(problem.rows))
            if loops := _loops(pattern.rows, policy):
                raise unbounded(problem.space, (policy[s] for s in loops[0]), _ADVICE)

    def _pattern(self, x: AlgebraicNumber | None) -> Problem:
        """Return a problem with the successors and the zero rewards at x, or at most values.

        Every other reward is -1, so no loop gains.
        """
        problem = self._problem
        vanishes = fmpz_poly.is_zero if x is None else x.is_root_of
        rows, rewards = list(problem.rows), [0 if vanishes(r) else -1 for r in problem.rewards]
        for i in problem.varying:
            chances: Any = zip(rows[i].columns, rows[i].numerators)
            kept = tuple(c for c, p in chances if not vanishes(p))
            rows[i] = Row(kept, (1,) * len(kept), len(kept))
        return Problem(rows, rewards, problem.choices, Fraction(1))


def _loops(rows: Sequence[Row], policy: Sequence[int]) -> Sequence[Sequence[int]]:
    offered = [*rows, ZERO_ROW]
    return closed_classes([offered[i].columns for i in policy])
