"""Float solves with a sparse matrix I - gamma P. They only guess, and may be far off."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array, eye_array
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.sparse.linalg import bicgstab, splu

from exactmdp.algebra.linear.arrays import Floats
from exactmdp.budget import Budget

_PLANAR = 16  # a grid's band, squared, is a small multiple of its size, and it factors well
_MOST_WORK = 2e10  # a factorisation cannot be interrupted, so it must not take long
_STEP_OVERHEAD = 20_000  # the cost of one Krylov step in Python, in multiplications
_KRYLOV_STEPS = 300
_PLAIN_STEPS = 2_000


def one_minus(gamma: float, transitions: Any) -> Any:
    """Return I - gamma P."""
    return eye_array(transitions.shape[0], format="csr") - gamma * transitions


class FloatSolver:
    """Solves by sparse LU where the factors stay thin, and by iteration where they would fill in.

    Between the two it iterates until that has cost as much as a factorisation would.
    """

    def __init__(self, matrix: Any) -> None:
        self._matrix = csr_array(matrix)
        self._factors: Any = None
        self._spent = 0.0
        widths = _band(self._matrix)
        self._fill, self._work = widths.sum(), np.square(widths).sum()
        self._factor_next = self._work <= _PLANAR * len(widths) ** 2 and len(widths) > 0

    def solve(self, b: Floats, budget: Budget, tolerance: float = 1e-13) -> Floats:
        """Return about A^-1 b. On failure the result is poor, or not finite."""
        with np.errstate(all="ignore"):
            if not self._factor_next:
                x = self._krylov(b, budget, tolerance)
                if np.abs(self._matrix @ x - b).max() <= 1e-3 * np.abs(b).max():
                    return x
                if self._work > _MOST_WORK:
                    return self._plain(b, budget)
                self._factor_next = True
            return self._direct(b)

    def _direct(self, b: Floats) -> Floats:
        if self._factors is None:
            try:
                self._factors = splu(self._matrix.tocsc())
            except RuntimeError:  # singular in floats
                return np.full(len(b), np.nan)
        return np.asarray(self._factors.solve(b))

    def _krylov(self, b: Floats, budget: Budget, tolerance: float) -> Floats:
        before = self._spent

        def step(_: Floats) -> None:
            budget.check("solving in floats")
            self._spent += 4 * self._matrix.nnz + _STEP_OVERHEAD

        # From zero, a sparse right side soon breaks the method down; a generic start does not.
        start = np.cos(np.arange(len(b))) * np.abs(b).max() / 64
        x, _ = bicgstab(
            self._matrix, b, start, rtol=tolerance, maxiter=_KRYLOV_STEPS, callback=step
        )
        affordable = self._work < min(_MOST_WORK, 4 * self._spent)
        self._factor_next = affordable and self._fill < self._spent - before
        return np.asarray(x)

    def _plain(self, b: Floats, budget: Budget) -> Floats:
        """Sum the Neumann series, which is slow but cannot break down."""
        x = b.copy()
        for _ in range(_PLAIN_STEPS):
            budget.check("solving in floats")
            x += b - self._matrix @ x
        return x


def _band(matrix: Any) -> Floats:
    """Return how far each row reaches back in a good order. Hubs go last, and count for nothing."""
    pattern = abs(matrix) + abs(matrix.T)
    size = pattern.shape[0]
    ordinary = np.flatnonzero(np.diff(pattern.indptr) <= 20 * pattern.nnz / size)
    pattern = pattern[ordinary][:, ordinary] + eye_array(len(ordinary), format="csr")
    place = np.argsort(reverse_cuthill_mckee(pattern, symmetric_mode=True))
    first = np.minimum.reduceat(place[pattern.indices], pattern.indptr[:-1])
    return np.asarray(place - first, dtype=float)
