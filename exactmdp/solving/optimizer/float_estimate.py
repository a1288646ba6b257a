"""Optimal values in floats, up to a constant. They only guess, and may be far off."""

from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from exactmdp.algebra.array_rows import ArrayRows
from exactmdp.algebra.linear.arrays import Floats, RowArrays
from exactmdp.algebra.linear.floating import FloatSolver, one_minus
from exactmdp.budget import Budget
from exactmdp.model import Kernel
from exactmdp.tuning import TUNING

_LARGEST_DISCOUNT = 1 - 2.0**-30
_TOLERANCE = 2.0**-42
_NOISE = 2.0**-49
_PATIENCE = 30  # rounds that may pass without a better span


class KernelArrays:
    """A kernel's rows and their grouping by state, kept with the kernel."""

    def __init__(self, kernel: Kernel) -> None:
        self._rows = kernel.rows
        ends = np.array(kernel.space.starts)
        self.starts, self.counts = ends[:-1], np.diff(ends)
        self.owners = np.arange(len(self.starts)).repeat(self.counts)
        self._width = int(self.counts[0]) if self.counts.max() == self.counts.min() else 0

    @cached_property
    def rows(self) -> RowArrays:
        """The exact rows."""
        return RowArrays(self._rows, len(self.starts))

    @cached_property
    def floats(self) -> Any:
        """The rows as a sparse matrix of doubles."""
        if not isinstance(rows := self._rows, ArrayRows):
            return self.rows.floats
        starts, columns = (x.astype(np.int32, copy=False) for x in rows.written[:2])
        return csr_array((rows.floats, columns, starts), shape=(len(rows), len(self.starts)))

    def largest(self, per_row: NDArray[Any]) -> NDArray[Any]:
        """Return the largest entry at each state."""
        if not 0 < self._width <= 8:
            return np.maximum.reduceat(per_row, self.starts)
        best = per_row[:: self._width].copy()
        for a in range(1, self._width):
            np.maximum(best, per_row[a :: self._width], out=best)
        return best

    def pick(self, marked: NDArray[np.bool_]) -> NDArray[np.intp]:
        """Return the first marked row at each state. Every state must have one."""
        rows = np.flatnonzero(marked)
        return rows[np.diff(self.owners[rows], prepend=-1) > 0]


def guess_values(
    model: KernelArrays,
    rewards: Floats,
    gamma: float,
    budget: Budget,
    tolerance: float = _TOLERANCE,
    start: Floats | None = None,
) -> Floats:
    """Return v with Tv - v nearly constant, for rewards whose best at each state is in [0, 1].

    This is modified policy iteration while the chain mixes fast. Once it proves slow, each policy
    is evaluated by a linear solve, and full backups carry the news between solves.
    """
    gamma = min(gamma, _LARGEST_DISCOUNT)
    P = model.floats
    v, slow = np.zeros(len(model.starts)) if start is None else start, False
    record, since = np.inf, 0
    for rounds in count():
        budget.check("estimating the optimal values")
        q = rewards + P @ (gamma * v)
        best = model.largest(q)
        span, noise = np.ptp(best - v), _NOISE * max(1.0, np.abs(v).max())
        goal = max(tolerance, 8 * noise)
        record, since = (span, 0) if span < record else (record, since + 1)
        if span <= goal or since > _PATIENCE:
            break
        # A policy that is still changing after many rounds is creeping along a corridor.
        if slow or rounds >= TUNING.float_policy_rounds:
            tied = q >= (best - noise).repeat(model.counts)
            v = _solved(model, rewards, gamma, tied, v, budget)
        else:
            policy = model.pick(q == best.repeat(model.counts))
            target = max(goal / 2, span * min(span, 1 / 16))
            v, slow = _backed_up(P[policy], rewards[policy], gamma, best, span, target)
    return v


def _backed_up(
    P: Any, rewards: Floats, gamma: float, v: Floats, span: float, target: float
) -> tuple[Floats, bool]:
    """Evaluate one policy by backups. Also tell whether they converge too slowly to be of use."""
    P.data *= gamma
    for _ in range(TUNING.float_sweeps):
        old, v = v, P @ v
        v += rewards
        if (left := np.ptp(v - old)) <= target:
            return v - v[0], False
    return v - v[0], bool(left > span / 16)


def _solved(
    model: KernelArrays,
    rewards: Floats,
    gamma: float,
    tied: NDArray[np.bool_],
    v: Floats,
    budget: Budget,
) -> Floats:
    """Evaluate the policy that mixes the tied rows evenly, and then back up with all rows.

    On a plateau, where all actions tie, the mixture spreads distant rewards over many states at
    once. A single greedy action would advance one state for each solve.
    """
    P, rows = model.floats, np.flatnonzero(tied)
    owners = model.owners[rows]
    mixture = csr_array((1 / np.bincount(owners)[owners], (owners, rows)), shape=P.shape[::-1])
    chain = mixture @ P
    residual = mixture @ rewards + chain @ (gamma * v) - v
    solver = FloatSolver(one_minus(gamma, chain), slow=True)
    step = solver.solve(residual - np.median(residual), budget, 1e-8)
    if np.isfinite(step).all():
        v = v + (step - step[0])
    for _ in range(TUNING.float_sweeps):
        v = model.largest(rewards + P @ (gamma * v))
    return np.asarray(v - v[0])
