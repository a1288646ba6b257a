"""The difference of two kernels, exactly and in floats, for the searches at both ends."""

from functools import cached_property
from typing import Any

import numpy as np
from highspy import Highs
from scipy.sparse import csr_array

from exactmdp.algebra.linear.arrays import Floats, RowArrays
from exactmdp.algebra.rows import difference
from exactmdp.budget import Budget
from exactmdp.losses.results import Question
from exactmdp.solving.optimizer.float_estimate import KernelArrays

_LARGEST_DISCOUNT = 1 - 2.0**-30
_PROGRAM_STATES = 400
_PROGRAM_WORK = 10**7  # states times probabilities


class Pair:
    """`changes` holds the rows of P - Q. `delta` is gamma (P - Q), and `bellman` is E - gamma Q."""

    def __init__(self, question: Question) -> None:
        self.P, self.Q, self.start, _ = question
        self.states, self.rows = len(self.P.states), len(self.P.rows)
        self.gamma = min(float(self.P.gamma), _LARGEST_DISCOUNT)
        self.truth, self.model = self.P.derived(KernelArrays), self.Q.derived(KernelArrays)
        self.changes = list(map(difference, self.P.rows, self.Q.rows))
        self.delta = RowArrays(self.changes, self.states).floats * self.gamma
        places = np.arange(self.rows), self.truth.owners
        self._own = csr_array((np.ones(self.rows), places), shape=(self.rows, self.states))
        self.bellman = csr_array(self._own - self.gamma * self.model.rows.floats)

    @property
    def takes_programs(self) -> bool:
        """Whether the pair is small enough for linear programs over the values."""
        work = self.states * (self.bellman.nnz + self.delta.nnz + self.rows * 10)
        return self.states <= _PROGRAM_STATES and bool(work <= _PROGRAM_WORK)

    @cached_property
    def true_bellman(self) -> Floats:
        """E - gamma P, as a dense matrix."""
        return np.asarray((self._own - self.gamma * self.truth.rows.floats).toarray())


class FloatProgram:
    """A linear program that HiGHS solves again and again, each time from its last basis."""

    def __init__(
        self, matrix: Any, rows: tuple[Floats, Floats], columns: tuple[Floats, Floats]
    ) -> None:
        self.highs = highs = Highs()
        highs.setOptionValue("output_flag", False)
        highs.setOptionValue("presolve", "off")
        highs.setOptionValue("simplex_iteration_limit", 50 * sum(matrix.shape))
        A = csr_array(matrix)
        highs.addVars(A.shape[1], *columns)
        highs.addRows(A.shape[0], *rows, A.nnz, A.indptr[:-1], A.indices, A.data)
        self.columns = np.arange(A.shape[1], dtype=np.int32)

    def maximize(self, gains: Floats, budget: Budget) -> tuple[Floats, Floats]:
        """Return a point, and the rows' multipliers. They are finite, but may be anything."""
        highs = self.highs
        highs.setOptionValue("time_limit", highs.getRunTime() + budget.remaining)
        highs.changeColsCost(len(gains), self.columns, -gains)
        highs.run()
        found = highs.getSolution()
        point, duals = np.array(found.col_value), -np.array(found.row_dual)
        return np.nan_to_num(point, posinf=0, neginf=0), np.nan_to_num(duals, posinf=0, neginf=0)
