"""Bases guessed by HiGHS. Nothing else that it says is believed.

Rows are scaled to a largest entry of 1, and one-variable inequalities become column bounds. The
model persists, so each run starts from the last basis. Refinement follows Gleixner, Steffy and
Wolter: move the origin to the exact basic point, and magnify what is still wrong there.
"""

from collections.abc import Sequence
from itertools import accumulate

import highspy
import numpy as np
from numpy.typing import NDArray

from exactmdp.algebra.lp.basis import Basis, Vector
from exactmdp.algebra.lp.simplex import improving
from exactmdp.algebra.lp.system import Integer, Row, System
from exactmdp.budget import Budget

# Magnified numbers are clipped here, where doubles still resolve the solver's tolerances.
_CLIP = 10**6
_INTERIOR_VARIABLES = 800  # from here on, an interior-point method finds the first basis sooner
_OPTIONS = {
    "output_flag": False,
    "presolve": "off",  # it would leave no basis behind for an infeasible program
    "solver": "simplex",
    "simplex_strategy": 0,  # primal after a change of objective, and otherwise dual
    "small_matrix_value": 1e-12,
    "primal_feasibility_tolerance": 1e-9,
    "dual_feasibility_tolerance": 1e-9,
}

Floats = NDArray[np.float64]


class Guesser:
    """A floating-point copy of a system."""

    def __init__(self, system: System) -> None:
        self._system = system
        self._lower: dict[int, int] = {}  # variable -> the constraint that is its bound
        self._upper: dict[int, int] = {}
        self._general: list[int] = []
        for i, row in enumerate(system.rows):
            if len(row) == 1 and i not in system.equalities:
                ((j, entry),) = row.items()
                if (self._lower if entry > 0 else self._upper).setdefault(j, i) == i:
                    continue
            self._general.append(i)
        self._columns = np.arange(system.size, dtype=np.int32)
        self._highs = highspy.Highs()
        for name, value in _OPTIONS.items():
            self._highs.setOptionValue(name, value)
        self._load_matrix()
        self._shifted = True
        self._cold = system.size >= _INTERIOR_VARIABLES

    def _load_matrix(self) -> None:
        system, count = self._system, len(self._general)
        self._highs.addVars(system.size, np.zeros(system.size), np.zeros(system.size))
        rows = [system.rows[i] for i in self._general]
        starts = np.array([0, *accumulate(map(len, rows))][:-1], dtype=np.int32)
        columns = np.array([j for row in rows for j in row], dtype=np.int32)
        values = [e / system.norms[i] for i, row in zip(self._general, rows) for e in row.values()]
        zeros = np.zeros(count)
        self._highs.addRows(count, zeros, zeros, len(values), starts, columns, np.array(values))

    def _set_bounds(self, bounds: Sequence[float]) -> None:
        lower, upper = np.full(self._system.size, -np.inf), np.full(self._system.size, np.inf)
        lower[list(self._lower)] = [bounds[i] for i in self._lower.values()]
        upper[list(self._upper)] = [-bounds[i] for i in self._upper.values()]
        self._highs.changeColsBounds(len(lower), self._columns, lower, upper)
        for k, i in enumerate(self._general):
            top = bounds[i] if i in self._system.equalities else np.inf
            self._highs.changeRowBounds(k, bounds[i], top)

    def guess(self, objective: Row, budget: Budget) -> list[int] | None:
        """Return the rows of a basis that looks final, if HiGHS finds one."""
        system = self._system
        if self._shifted:
            self._set_bounds([_ratio(b, n, 10**15) for b, n in zip(system.bounds, system.norms)])
            self._shifted = False
        largest = max(map(abs, objective.values()), default=1)
        costs = np.zeros(system.size)
        costs[list(objective)] = [entry / largest for entry in objective.values()]
        return self._run(costs, budget)

    def refine(self, basis: Basis, dual: Vector, budget: Budget) -> list[int] | None:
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
        # The limit applies to the sum of all runs.
        highs.setOptionValue("time_limit", highs.getRunTime() + budget.remaining)
        if self._cold:
            self._cold = False
            highs.setOptionValue("solver", "ipm")  # its crossover leaves a basis for the simplex
            highs.run()
            highs.setOptionValue("solver", "simplex")
        highs.run()
        budget.check()
        found = highs.getBasis()
        if not found.valid:
            return None
        active = [i for i, at in zip(self._general, found.row_status) if at != status.kBasic]
        for j, at in enumerate(found.col_status):
            if at != status.kBasic:
                active.append((self._upper if at == status.kUpper else self._lower).get(j, ~j))
        return active if len(active) == self._system.size else None


def _ratio(top: Integer, bottom: Integer, limit: int) -> float:
    """Return top/bottom, for a positive bottom, clipped to [-limit, limit]."""
    if abs(top) >= limit * bottom:
        return float(limit if top > 0 else -limit)
    return int(top) / int(bottom)
