"""Bases guessed by HiGHS. Nothing else that it says is believed.

Rows are scaled to a largest entry of 1, and one-variable inequalities become column bounds. The
model persists, so each run starts from the last basis. A lazy row joins it once it is violated.
Refinement follows Gleixner, Steffy and Wolter: move the origin to the exact basic point, and
magnify what is still wrong there.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import highspy
import numpy as np
from numpy.typing import NDArray

from exactmdp.algebra.lp.basis import Basis, FlintVector
from exactmdp.algebra.lp.constraints import ConstraintSystem, LinearForm
from exactmdp.algebra.lp.simplex import improving
from exactmdp.algebra.numbers import Integer
from exactmdp.budget import Budget
from exactmdp.tuning import TUNING

# Magnified numbers are clipped here. Larger ones stall the solver on an ill-conditioned basis.
_CLIP = 10**3
_TOLERANCE = 1e-9
_OPTIONS = {
    "output_flag": False,
    "presolve": "off",  # it would leave no basis behind for an infeasible program
    "simplex_strategy": 0,  # primal after a change of objective, and otherwise dual
    "simplex_scale_strategy": 0,  # its own scaling costs many pivots on magnified errors
    "small_matrix_value": 1e-12,
    "primal_feasibility_tolerance": _TOLERANCE,
    "dual_feasibility_tolerance": _TOLERANCE,
}

Floats = NDArray[np.float64]


class _Rows(NamedTuple):
    """Some scaled rows, in compressed form."""

    starts: NDArray[np.int32]
    columns: NDArray[np.int32]
    values: Floats

    @classmethod
    def of(cls, system: ConstraintSystem, chosen: Sequence[int]) -> "_Rows":
        rows = [system.rows[i] for i in chosen]
        return cls(
            np.array([0, *accumulate(map(len, rows))], dtype=np.int32),
            np.array([j for row in rows for j in row], dtype=np.int32),
            np.array([e / system.norms[i] for i, row in zip(chosen, rows) for e in row.values()]),
        )

    def times(self, x: Floats) -> Floats:
        count = len(self.starts) - 1
        owners = np.arange(count).repeat(np.diff(self.starts))
        return np.bincount(owners, self.values * x[self.columns], count).astype(float)


class Guesser:
    """A floating-point copy of a system."""

    def __init__(self, system: ConstraintSystem) -> None:
        self._system = system
        self._lower: dict[int, int] = {}  # variable -> the constraint that is its bound
        self._upper: dict[int, int] = {}
        self._general: list[int] = []  # the constraints that are rows of the model, in its order
        eager: list[int] = []
        lazy: list[int] = []
        for i, row in enumerate(system.rows):
            if len(row) == 1 and i not in system.equalities:
                ((j, entry),) = row.items()
                if (self._lower if entry > 0 else self._upper).setdefault(j, i) == i:
                    continue
            (lazy if i in system.lazy else eager).append(i)
        self._waiting, self._lazy = np.array(lazy, dtype=np.intp), _Rows.of(system, lazy)
        self._bounds = np.zeros(len(system.rows))
        self._columns = np.arange(system.size, dtype=np.int32)
        self._highs = highspy.Highs()
        for name, value in _OPTIONS.items():
            self._highs.setOptionValue(name, value)
        self._highs.addVars(system.size, np.zeros(system.size), np.zeros(system.size))
        self._load(eager)
        self._shifted = True

    def _load(self, chosen: list[int]) -> None:
        starts, columns, values = _Rows.of(self._system, chosen)
        lower, upper = self._bounds[chosen], np.full(len(chosen), np.inf)
        self._highs.addRows(len(chosen), lower, upper, len(values), starts[:-1], columns, values)
        self._general += chosen

    def _load_violated(self) -> bool:
        """Add the lazy rows that the last run broke worst, and tell whether there were any."""
        status = self._highs.getModelStatus()
        if not len(self._waiting) or status == highspy.HighsModelStatus.kInfeasible:
            return False
        excess = np.ones(len(self._waiting))  # without an optimum, any of them may be needed
        if status == highspy.HighsModelStatus.kOptimal:
            x = np.array(self._highs.getSolution().col_value)
            excess = self._bounds[self._waiting] - self._lazy.times(x)
        excess[np.isin(self._waiting, self._general)] = 0
        broken = np.flatnonzero(excess > _TOLERANCE)
        worst = broken[np.argsort(-excess[broken], kind="stable")[: self._system.size]]
        if len(worst):
            self._load(self._waiting[worst].tolist())
        return bool(len(worst))

    def _set_bounds(self, bounds: Sequence[float]) -> None:
        self._bounds = np.array(bounds, dtype=float)
        lower, upper = np.full(self._system.size, -np.inf), np.full(self._system.size, np.inf)
        lower[list(self._lower)] = [bounds[i] for i in self._lower.values()]
        upper[list(self._upper)] = [-bounds[i] for i in self._upper.values()]
        self._highs.changeColsBounds(len(lower), self._columns, lower, upper)
        for k, i in enumerate(self._general):
            top = bounds[i] if i in self._system.equalities else np.inf
            self._highs.changeRowBounds(k, bounds[i], top)

    def guess(self, objective: LinearForm, budget: Budget) -> list[int] | None:
        """Return the rows of a basis that looks final, if HiGHS finds one."""
        system = self._system
        if self._shifted:
            self._set_bounds([_ratio(b, n, 10**15) for b, n in zip(system.bounds, system.norms)])
            self._shifted = False
        largest = max(map(abs, objective.values()), default=1)
        costs = np.zeros(system.size)
        costs[list(objective)] = [entry / largest for entry in objective.values()]
        return self._run(costs, budget)

    def refine(self, basis: Basis, dual: FlintVector, budget: Budget) -> list[int] | None:
        """Return the rows of a better basis than the last guess, whose exact dual is given."""
        system = self._system
        (_, scale), slacks = basis.vertex()
        # The shift keeps a violation far below its row's norm from being rounded up.
        shift = max(system.norms, default=1).bit_length()
        slacks = [slack << shift for slack in slacks]
        wrong = (abs(slacks[i]) // system.norms[i] for i in system.violated(slacks))
        unit = max(wrong, default=scale << shift)
        self._set_bounds([_ratio(-s, unit * n, _CLIP) for s, n in zip(slacks, system.norms)])
        self._shifted = True
        weights = [weight * system.norm(i) for i, weight in zip(basis.active, dual[0])]
        errors = [abs(weights[k]) for k in improving(basis, weights)]
        unit = max(errors or map(abs, weights)) or 1
        costs = np.zeros(system.size)
        for i, weight in zip(basis.active, weights):
            if weight:
                row, norm, size = system.row(i), system.norm(i), _ratio(weight, unit, _CLIP)
                costs[list(row)] += [size * (entry / norm) for entry in row.values()]
        return self._run(costs, budget)

    def suspect(self, active: Sequence[int]) -> int | None:
        """Return the constraint that the last run could not satisfy, if it gave up on one."""
        if self._highs.getModelStatus() != highspy.HighsModelStatus.kInfeasible:
            return None
        _, found, ray = self._highs.getDualRay()
        if not found:
            return None
        system, held = self._system, set(active)
        sizes = {i: abs(weight) for i, weight in zip(self._general, ray)}
        rest = np.zeros(system.size)
        for i, weight in zip(self._general, ray):
            if weight:
                row = system.rows[i]
                rest[list(row)] -= [weight * (entry / system.norms[i]) for entry in row.values()]
        sizes |= {i: rest[j] for j, i in self._lower.items()}
        sizes |= {i: -rest[j] for j, i in self._upper.items()}
        return max(sizes.keys() - held, key=sizes.__getitem__, default=None)

    def _run(self, costs: Floats, budget: Budget) -> list[int] | None:
        highs, status = self._highs, highspy.HighsBasisStatus
        highs.changeColsCost(len(costs), self._columns, costs)
        self._solve(budget)
        while self._load_violated():
            self._solve(budget)
        found = highs.getBasis()
        if not found.valid:
            return None
        basic = status.kBasic
        active = [i for i, at in zip(self._general, found.row_status) if at != basic]
        for j, at in enumerate(found.col_status):
            if at != basic:
                active.append((self._upper if at == status.kUpper else self._lower).get(j, ~j))
        return active if len(active) == self._system.size else None

    def _solve(self, budget: Budget) -> None:
        highs = self._highs
        # The limit applies to the sum of all runs.
        highs.setOptionValue("time_limit", highs.getRunTime() + budget.remaining)
        large = self._system.size >= TUNING.interior_point_variables
        # Perturbed bounds send the simplex wandering among the bases of a degenerate vertex, so
        # they are kept for a run that stalls.
        if (large and not highs.getBasis().valid) or not self._pivot(0.0, self._system.size):
            if large:
                highs.setOptionValue("solver", "ipm")  # its crossover leaves a basis
                highs.run()
            # On an ill-conditioned basis the simplex method can fail, and lose an optimal one.
            if highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
                self._pivot(1.0, highspy.kHighsIInf)
        budget.check()

    def _pivot(self, perturbation: float, limit: int) -> bool:
        """Run the simplex method, and tell whether it ended well within `limit` pivots."""
        highs = self._highs
        highs.setOptionValue("solver", "simplex")
        highs.setOptionValue("primal_simplex_bound_perturbation_multiplier", perturbation)
        highs.setOptionValue("simplex_iteration_limit", limit)
        highs.run()
        highs.setOptionValue("simplex_iteration_limit", highspy.kHighsIInf)
        status = highspy.HighsModelStatus
        return highs.getModelStatus() not in (status.kIterationLimit, status.kSolveError)


def _ratio(top: Integer, bottom: Integer, limit: int) -> float:
    """Return top/bottom, for a positive bottom, clipped to [-limit, limit]."""
    if abs(top) >= limit * bottom:
        return float(limit if top > 0 else -limit)
    return int(top) / int(bottom)
