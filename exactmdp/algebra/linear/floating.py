"""Float solves with a sparse matrix I - gamma P. They only guess, and may be far off."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array, eye_array

from exactmdp.algebra.linear.arrays import Floats
from exactmdp.budget import Budget
from exactmdp.tuning import TUNING

_STEP_OVERHEAD = 20_000  # the cost of one Krylov step in Python, in multiplications
_UNKNOWNS_PER_SIDE = 200  # with more, dense factors cost more than they save


def one_minus(gamma: float, transitions: Any) -> Any:
    """Return I - gamma P."""
    return eye_array(transitions.shape[0], format="csr") - gamma * transitions


class FloatSolver:
    """Solves by sparse LU where the factors stay thin, and by iteration where they would fill in.

    Between the two it iterates until that has cost as much as a factorisation would. A caller that
    already knows the chain to mix slowly passes `slow`.
    """

    def __init__(self, matrix: Any, slow: bool = False) -> None:
        self._matrix = csr_array(matrix)
        self._factors: Any = None
        self._slow = slow
        self._steps = self._solves = 0

    def solve(self, b: Floats, budget: Budget, tolerance: float = 1e-13) -> Floats:
        """Return about A^-1 b. On failure the result is poor, or not finite."""
        with np.errstate(all="ignore"):
            if not self._slow:
                x, miss = self._krylov(b, budget, tolerance, TUNING.quick_krylov_steps)
                self._slow = miss > 1e-8 or self._steps > 2 * TUNING.quick_krylov_steps
                if miss <= 1e-8:
                    return x
            if self._factors is None and not self._worth_factoring():
                x, miss = self._krylov(b, budget, tolerance, TUNING.krylov_steps)
                if miss <= 1e-3:
                    return x
                if self._band[1] > TUNING.most_factoring_work:
                    return self._plain(b, budget)
            return self._direct(b)

    def solve_each(self, sides: Floats, budget: Budget) -> Floats:
        """Solve for each row. Where sparse factors would fill in, dense ones serve all at once."""
        count, size = sides.shape
        repaid = size <= min(TUNING.dense_float_unknowns, _UNKNOWNS_PER_SIDE * count)
        if repaid and self._band[0] > size * size / 8:
            from scipy.linalg.lapack import dgetrs

            budget.check("solving in floats")
            return np.asarray(dgetrs(*self._dense_factors, sides.T)[0].T)
        return np.array([self.solve(b, budget) if b.any() else b for b in sides])

    @cached_property
    def _dense_factors(self) -> tuple[Floats, Any]:
        from scipy.linalg.lapack import dgetrf

        factors, pivots, _ = dgetrf(self._matrix.toarray(order="F"), overwrite_a=True)
        return factors, pivots

    def _worth_factoring(self) -> bool:
        fill, work = self._band
        spent = self._steps * (4 * self._matrix.nnz + _STEP_OVERHEAD)
        planar = work <= TUNING.planar_band * self._matrix.shape[0] ** 2
        return bool(
            planar
            or (work < min(TUNING.most_factoring_work, 4 * spent) and fill * self._solves < spent)
        )

    @cached_property
    def _band(self) -> tuple[float, float]:
        """The size and the work of a banded factorisation in a good order, hubs aside."""
        from scipy.sparse.csgraph import reverse_cuthill_mckee

        pattern = abs(self._matrix) + abs(self._matrix.T)
        ordinary = np.flatnonzero(np.diff(pattern.indptr) <= 20 * pattern.nnz / pattern.shape[0])
        pattern = pattern[ordinary][:, ordinary] + eye_array(len(ordinary), format="csr")
        place = np.argsort(reverse_cuthill_mckee(pattern, symmetric_mode=True))
        first = np.minimum.reduceat(place[pattern.indices], pattern.indptr[:-1])
        widths = (place - first).astype(float)
        return float(widths.sum()), float(np.square(widths).sum())

    def _direct(self, b: Floats) -> Floats:
        if self._factors is None:
            from scipy.sparse.linalg import splu

            try:
                # Relaxed supernodes store zeros, for which each of the many solves would pay.
                self._factors = splu(self._matrix.tocsc(), relax=1)
            except RuntimeError:  # singular in floats
                return np.full(len(b), np.nan)
        return np.asarray(self._factors.solve(b))

    def _krylov(
        self, b: Floats, budget: Budget, tolerance: float, limit: int
    ) -> tuple[Floats, float]:
        """Run BiCGSTAB. Return its best x, and that residual relative to b.

        scipy's own takes inner products through a threaded BLAS, which crawls on a busy machine.
        """
        A, size = self._matrix, _inner(b, b)
        shadow = np.cos(np.arange(len(b)))  # the usual choice, b, soon breaks down if it is sparse
        best = x = np.zeros(len(b))
        least, r, p, rho = size, b, b, _inner(shadow, b)
        self._solves += 1
        for _ in range(limit):
            budget.check("solving in floats")
            self._steps += 1
            v = A @ p
            alpha = rho / _inner(shadow, v)
            s = r - alpha * v
            t = A @ s
            omega = _inner(t, s) / (_inner(t, t) or 1.0)
            x, r = x + alpha * p + omega * s, s - omega * t
            if (left := _inner(r, r)) < least:
                best, least = x, left
            if not left > tolerance**2 * size:
                break
            rho, before = _inner(shadow, r), rho
            p = r + (rho / before * alpha / omega) * (p - omega * v)
        return best, float(np.abs(A @ best - b).max() / (np.abs(b).max() or 1.0))

    def _plain(self, b: Floats, budget: Budget) -> Floats:
        """Sum the Neumann series, which is slow but cannot break down."""
        x = b.copy()
        for _ in range(TUNING.series_steps):
            budget.check("solving in floats")
            x += b - self._matrix @ x
        return x


def _inner(first: Floats, second: Floats) -> Any:
    return np.einsum("i,i", first, second)
