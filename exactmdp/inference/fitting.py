"""From an estimate of H = G - E to kernels with short fractions. All of this is guessing.

The kernels with a given H are Q = (E + H) X - H / gamma, where X holds the rows of the base policy.
They form an affine space, and those with no negative entry are the class.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain
from math import ceil, log10
from typing import Any

import numpy as np

from exactmdp.algebra.rows import Row, make_row, sparse_row
from exactmdp.algebra.simplest import simplest_between
from exactmdp.algebra.threads import one_thread
from exactmdp.budget import Budget
from exactmdp.inference.float_matrices import bellman_floats
from exactmdp.model.space import Space

_NEWTON_STEPS = 60
_AGREEMENT = 64  # a guess may miss the estimate by this many times its precision
_COMMON = 200  # the largest denominator that is tried for all entries at once
_WIDEST = 0.04  # the farthest that an entry moves to reach a short fraction


class Fit:
    """The member of the class that Newton's method reaches, or the nearest thing to one."""

    def __init__(self, space: Space, gamma: Fraction, resting: list[int], budget: Budget) -> None:
        self._space, self._gamma, self._budget = space, float(gamma), budget
        self._base = np.array(space.starts[:-1])
        self._E = np.eye(len(space.states))[list(space.owners)]
        self._H = self._W = self._sparse = self._E
        self._X: Any = None
        self._resting = np.isin(space.owners, resting)[:, None] & (self._E == 0)
        self._precision = 1.0

    @one_thread()
    def update(self, estimate: Any, precision: float) -> None:
        """Fit a new estimate, starting from the last fit."""
        self._H = estimate - estimate.mean(axis=1, keepdims=True)
        self._W, self._precision = self._E + self._H, precision
        if self._X is None:
            # A state whose actions all look alike is first taken for an absorbing one.
            idle = np.maximum.reduceat(np.abs(self._H).max(axis=1), self._base) < 4 * precision
            self._X = np.where(idle[:, None], np.eye(len(idle)), 1 / len(idle))
        # Terminal states stay absorbing if the class has such a member.
        self._X = self._descend(self._X, held := self._resting)
        if np.abs(self._kernel(self._X)[held]).max(initial=0) > _AGREEMENT * precision:
            self._X = self._descend(self._X, held := np.zeros_like(held))
        # Noise leaves small entries where there should be none. Holding them at 0 removes a bias.
        zeros = held | (self._kernel(self._X) < min(_WIDEST, 8 * precision))
        self._sparse = np.where(zeros, 0.0, self._kernel(self._descend(self._X, zeros)))

    @one_thread()
    def short_rows(self) -> list[Row] | None:
        """Return a kernel of short fractions that has the estimated H, if one is in sight."""
        tables = self._sparse, self._kernel(self._X)
        shared = (rows for table in tables for rows in _over_one_denominator(table))
        apart = (_simplest_rows(table, radius) for table in tables for radius in self._radii())
        return next(filter(self._agrees, filter(None, chain(shared, apart))), None)

    def rounded_rows(self) -> list[Row]:
        """Return the fit in decimals, with no more digits than its precision needs."""
        whole = 10 ** ceil(-log10(self._precision))
        Q = np.maximum(self._sparse, 0)
        Q += self._E * (Q.sum(axis=1, keepdims=True) == 0)
        # Rounding the running sums keeps every entry non-negative and every total exact.
        sums = np.cumsum(Q, axis=1)
        counts = np.diff(np.rint(sums / sums[:, -1:] * whole).astype(np.int64), prepend=0)
        return [make_row(range(len(line)), line, whole) for line in counts.tolist()]

    def _radii(self) -> Iterator[float]:
        radius = min(_WIDEST, 256 * self._precision)
        while radius > self._precision / 4:
            yield radius
            radius /= 2

    def _kernel(self, X: Any) -> Any:
        return self._W @ X - self._H / self._gamma

    def _agrees(self, rows: list[Row]) -> bool:
        B = bellman_floats(self._space, rows, self._gamma)
        H = np.linalg.solve(B[self._base].T, B.T).T - self._E
        return bool(np.abs(H - self._H).max() < _AGREEMENT * self._precision)

    def _descend(self, X: Any, zeros: Any) -> Any:
        """Minimise the squares of the negative entries and of `zeros`, keeping the row sums.

        Each column has a Hessian of its own, and only the multipliers of the sums couple them.
        """

        def faults(X: Any) -> Any:
            Q = self._kernel(X)
            return np.where(zeros | (Q < 0), Q, 0.0)

        W, identity, fault = self._W, np.eye(len(X)), faults(X)
        for _ in range(_NEWTON_STEPS):
            self._budget.check("fitting a kernel")
            if (worst := np.abs(fault).max()) < self._precision / 64:
                break
            damping = identity * max(worst / 100, 1e-9)
            inverses = np.linalg.inv([(A := W[held]).T @ A + damping for held in fault.T != 0])
            free = -np.einsum("xij,jx->ix", inverses, W.T @ fault)
            multipliers = np.linalg.solve(inverses.sum(axis=0), free.sum(axis=1))
            step = free - (inverses @ multipliers).T
            step -= step.mean(axis=1, keepdims=True)
            before = np.square(fault).sum()
            for _ in range(30):
                if (after := np.square(fault := faults(X + step)).sum()) < before:
                    break
                step /= 2
            X = X + step
            if after > 0.999 * before:
                break
        return X


def _over_one_denominator(table: Any) -> Iterator[list[Row]]:
    """Yield the roundings to multiples of 1/d that are kernels. They stand the most noise."""
    for d in range(1, _COMMON + 1):
        counts = np.maximum(np.rint(table * d), 0)
        if (counts.sum(axis=1) == d).all() and np.abs(table * d - counts).max() < 0.45:
            yield [make_row(range(len(line)), line, d) for line in counts.astype(int).tolist()]


def _simplest_rows(table: Any, radius: float) -> list[Row] | None:
    """Move each entry to the simplest fraction within `radius`, if the rows then sum to 1."""
    rows = []
    for line in table:
        near = {
            c: simplest_between(Fraction(line[c] - radius), Fraction(line[c] + radius))
            for c in np.flatnonzero(line > radius).tolist()
        }
        if sum(near.values()) != 1:
            return None
        rows.append(sparse_row(near.items()))
    return rows
