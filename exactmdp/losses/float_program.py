"""Linear programs in floats, whose answers are only guesses."""

from typing import Any

import numpy as np
from highspy import Highs
from scipy.sparse import csr_array

from exactmdp.algebra.linear.arrays import Floats
from exactmdp.budget import Budget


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
