"""Guesses, in floats, at the offset D that makes the upper bound least.

The best D solves one linear program, far too large for the simplex method. Its dual asks for
visits m_i to each row, and values X_i / m_i that obey the constraints, once for the gains and once
for the losses, with B_P^T (X - X') = 0. D is the multiplier of that equation. The equation acts on
rows and the constraints on columns, so a step of Douglas-Rachford splitting is two small products.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from exactmdp.algebra.linear.arrays import Floats, exponent, rounded
from exactmdp.algebra.rows import Row, make_row
from exactmdp.budget import Budget
from exactmdp.losses.ceilings import ValueSet
from exactmdp.losses.pair import KernelPair

_FITTED_ENTRIES = 1_500_000  # rows times states
_TRIAL_COLUMNS = 8  # mixtures of columns, which show cheaply whether a fit would gain
_RIDGE = 1e-11  # keeps the normal equations of that trial regular, for a discount near 1
_SPLITTING_ROWS = 700
_BITS = 20  # that an offset keeps, below the size of what it leaves
_STRIDE = 30.0  # the step, for residuals of mean size 1 in each row
_BOX_WEIGHT = 0.3  # of the constraints on single states, beside those on rows
_RELAXATION = 1.6
_LEARNING_RATE = 0.05  # of the mixture of starts
_FIRST_STEPS = 400
_ROUNDS = 5


def fitted_offset(pair: KernelPair) -> list[Row] | None:
    """Return the least-squares D, if Q is much nearer to P's class than it is to P."""
    if pair.rows * pair.states > _FITTED_ENTRIES:
        return None
    B, delta = pair.true_bellman, pair.delta.toarray()
    trial = delta @ np.random.default_rng(0).normal(size=(pair.states, _TRIAL_COLUMNS))
    rough = np.linalg.solve(B.T @ B + _RIDGE * np.eye(pair.states), B.T @ trial)
    if 2 * np.abs(trial - B @ rough).sum() >= np.abs(trial).sum():
        return None
    D = np.linalg.lstsq(B, delta)[0]
    return _exact(D, np.abs(delta - B @ D).max())


def _exact(D: Floats, size: float) -> list[Row]:
    bits = min(max(_BITS - exponent(np.array([size or 2.0**-60])), 0), 900)
    D = np.where(np.abs(D) < 2.0**100, D, 0)
    return [make_row(range(len(D)), rounded(line, bits).tolist(), 1 << bits) for line in D]


def split_offsets(pair: KernelPair, known: ValueSet, budget: Budget) -> Iterator[list[Row]]:
    """Yield offsets from runs of doubling length."""
    if pair.rows > _SPLITTING_ROWS:
        return
    splitting = _Splitting(pair, known)
    for turn in range(_ROUNDS):
        for _ in range(_FIRST_STEPS << max(turn - 1, 0)):
            budget.check("looking for a lower ceiling")
            splitting.step()
        yield _exact(splitting.offset(), splitting.size)


class _Splitting:
    """Row i of `_state` holds the slacks of all constraints for (X_i, m_i), less their prices."""

    def __init__(self, pair: KernelPair, known: ValueSet) -> None:
        n, rows, rest = pair.states, pair.rows, 1 - pair.gamma
        box = _BOX_WEIGHT * rest**0.5 * np.eye(n)
        slacks = np.block(
            [
                [-known.floats.toarray(), known.float_limits[:, None]],
                [box, np.zeros((n, 1))],
                [-box, box.diagonal()[:, None] / rest],
                [np.zeros((1, n)), np.ones((1, 1))],
            ]
        )
        slacks[rows : rows + n] *= _BOX_WEIGHT
        self._metric = slacks.T @ slacks
        inverse = np.linalg.pinv(self._metric)
        self._to_slacks = slacks.T.astype(np.float32, order="C")
        self._from_slacks = (slacks @ inverse).astype(np.float32)
        self._along_visits = inverse[-1] / inverse[-1, -1]
        self._B = pair.true_bellman
        self._fit = np.linalg.pinv(self._B)
        delta = pair.delta.toarray()
        self._fitted = self._fit @ delta
        left = delta - self._B @ self._fitted
        self.size = float(np.abs(left).sum()) / rows or 1.0
        self._pull = np.c_[left / self.size, np.zeros(rows)] @ inverse * _STRIDE
        self._mass, self._fixed = rows * rest, pair.start is not None
        self._starts = np.full(n, 1 / n) if pair.start is None else np.eye(n)[pair.start]
        self._state: NDArray[np.float32] = np.zeros((2 * rows, len(slacks)), np.float32)
        self._own = np.arange(2 * rows), np.arange(2 * rows) % rows
        self._prices = np.zeros((n, n + 1))

    def step(self) -> None:
        """Project on the constraints, then on the equations, and move between the two."""
        state, own, B = self._state, self._own, self._B
        allowed = np.maximum(state, 0)
        # A row that is visited pays at most 1.
        over = state[own] > allowed[:, -1]
        middle = np.maximum((state[own] + state[:, -1]) / 2, 0)
        allowed[own] = np.where(over, middle, allowed[own])
        allowed[:, -1] = np.where(over, middle, allowed[:, -1])
        gains, losses = np.split((2 * allowed - state) @ self._from_slacks, 2)
        apart, mean = (gains - losses) / 2 + self._pull, (gains + losses) / 2
        self._prices = self._fit @ apart
        apart -= B @ self._prices
        values = self._fit @ (mean[:, -1] - self._fit.T @ self._starts * self._mass)
        mean = mean - np.outer(B @ values, self._along_visits)
        if not self._fixed:
            lead = (values - values.max()) / (np.abs(values).max() or 1.0)
            self._starts *= np.exp(_LEARNING_RATE * lead)
            self._starts = self._starts / self._starts.sum() + 1e-6 / len(lead)
        both = np.concatenate([mean + apart, mean - apart], dtype=np.float32)
        state += _RELAXATION * (both @ self._to_slacks - allowed)

    def offset(self) -> Floats:
        """Return D as the prices stand."""
        found = (self._prices @ self._metric)[:, :-1] * (self.size / _STRIDE)
        return np.asarray(self._fitted + found)
