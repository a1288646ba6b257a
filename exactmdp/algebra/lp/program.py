"""A linear program that can be minimised for one objective after another."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from exactmdp.algebra.lp import simplex
from exactmdp.algebra.lp.angular import AngularBasis, Layout
from exactmdp.algebra.lp.basis import Basis, LargeBasis, SmallBasis
from exactmdp.algebra.lp.constraints import Constraint, ConstraintSystem, LinearForm
from exactmdp.algebra.lp.outcomes import Outcome, proves
from exactmdp.budget import Budget
from exactmdp.tuning import TUNING

if TYPE_CHECKING:
    from exactmdp.algebra.lp.guess import Guesser

_REFINEMENTS = 8
_LARGEST_ADJUGATE = 150


class Program:
    """Integer constraints on `size` free rational variables. Write x_j >= 0 as a constraint.

    Small programs are pivoted exactly. For large ones HiGHS guesses a basis, which is checked
    exactly, refined, and if need be finished by exact pivots. Each call starts from the basis of
    the last. Every answer is proved by substitution before it is returned. `blocks`, a partition of
    the variables into small sets that few constraints link, only make the exact checks quicker.

    >>> triangle = Program(2, [Constraint({0: 1}), Constraint({1: 1}),
    ...                        Constraint({0: -2, 1: -3}, -1)])
    >>> best = triangle.minimize({0: -1, 1: -1})
    >>> best.value, best.point.fractions()
    (Fraction(-1, 2), (Fraction(1, 2), Fraction(0, 1)))
    >>> Program(1, [Constraint({0: 1}, 1), Constraint({0: -1})]).minimize({})
    Infeasible(farkas=(1, 1))
    """

    def __init__(
        self,
        size: int,
        constraints: Iterable[Constraint],
        blocks: Sequence[Sequence[int]] | None = None,
    ) -> None:
        self._system = system = ConstraintSystem(size, constraints)
        self._basis: Basis | None = None
        self._guesser: Guesser | None = None
        self._layout = None if blocks is None else Layout(system, blocks)
        if size and not _is_small(system):
            from exactmdp.algebra.lp import guess

            self._guesser = guess.Guesser(system)

    def minimize(self, objective: Mapping[int, int], budget: Budget | None = None) -> Outcome:
        """Minimise `objective . x`. The empty objective asks for any feasible point.

        Raises `OutOfBudget` when the time is up; the program can still be used afterwards.
        """
        budget = self._system.budget = budget or Budget()
        budget.check()
        objective = {j: entry for j, entry in objective.items() if entry}
        self._system.check_variables(objective)
        if self._guesser is None:
            outcome = simplex.minimize(self._last_basis(), objective, budget)
        else:
            outcome = self._from_guesses(self._guesser, objective, budget)
        budget.check()
        if not proves(outcome, self._system, objective):
            raise AssertionError("the simplex method gave an answer that fails its exact check")
        return outcome

    def _last_basis(self) -> Basis:
        if self._basis is None:
            system = self._system
            if system.size <= _LARGEST_ADJUGATE:
                self._basis = SmallBasis(system)
            else:
                self._basis = LargeBasis(system, [~j for j in range(system.size)])
        return self._basis

    def _from_guesses(self, guesser: "Guesser", objective: LinearForm, budget: Budget) -> Outcome:
        seen: set[frozenset[int]] = set()
        active = guesser.guess(objective, budget)
        while active is not None and frozenset(active) not in seen and self._adopt(active):
            seen.add(frozenset(active))
            basis = self._last_basis()
            budget.check()
            dual = basis.express(objective)
            if self._system.violated(basis.vertex()[1]):
                suspect = guesser.suspect(active)
                if suspect is not None and (proof := simplex.refutation(basis, suspect)):
                    return proof
            elif not simplex.improving(basis, dual[0]):
                return simplex.optimum(basis, objective, dual)
            if len(seen) > _REFINEMENTS:
                break
            active = guesser.refine(basis, dual, budget)
        return simplex.minimize(self._last_basis(), objective, budget)

    def _adopt(self, active: list[int]) -> bool:
        """Make these rows the basis, unless they are dependent."""
        if self._basis is None or set(active) != set(self._basis.active):
            try:
                if self._layout is None:
                    self._basis = LargeBasis(self._system, active)
                else:
                    self._basis = AngularBasis(self._layout, active)
            except ZeroDivisionError:
                return False
        return True


def _is_small(system: ConstraintSystem) -> bool:
    """Estimate the work: about n pivots, each on n (n + m) numbers of n times the input's bits."""
    n, bits = system.size, max(system.norms, default=1).bit_length()
    work = n**3 * (n + len(system.rows) // 4) * (bits + 16) if n > 8 else 0
    return work <= TUNING.exact_pivoting_work
