"""Float guesses at whether the other rows of a cone imply one."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import nnls

from exactmdp.cones.points import IntVector

_APART = 1e-9


class Projections:
    """Projects each row on the cone that the others span, by non-negative least squares."""

    def __init__(self, rows: Sequence[IntVector]) -> None:
        largest = [max(map(abs, row)) for row in rows]
        self._rows = np.array([[x / top for x in row] for row, top in zip(rows, largest)])

    def guess(self, i: int) -> tuple[IntVector | None, list[int]]:
        """Return a ray on which only row i seems to fall, or else rows that seem to imply it."""
        others = np.delete(np.arange(len(self._rows)), i)
        try:
            weights, distance = nnls(self._rows[others].T, self._rows[i])
        except RuntimeError:
            return None, []
        if not distance > _APART:
            return None, others[weights > _APART].tolist()
        ray = (weights @ self._rows[others] - self._rows[i]) * (2.0**50 / distance)
        return tuple(map(int, ray)), []
