"""Float corrections for an exact residual, in parts that are each well conditioned.

As gamma nears 1, I - gamma P nears a singular matrix, with one null vector for each closed class
of P. Writing x = h + g/(1 - gamma) on each class, with g constant and h zero at one anchor, gives
a system in (g, h) whose condition no longer depends on gamma. The other states are a second part.
"""

from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from exactmdp.algebra.linear.arrays import (
    WORD,
    Floats,
    Integers,
    RowArrays,
    bit_length,
    digit_width,
    exponent,
    quotients,
    rounded,
)
from exactmdp.algebra.linear.floating import FloatSolver, one_minus
from exactmdp.budget import Budget

_NEAR_ONE = Fraction(1, 2**24)
_LARGEST = 2.0**900


class Stalled(Exception):
    """Floats make no progress on this system."""


class Subsystem:
    """Some unknowns, and the float solver for their own equations."""

    weight = 0
    """A residual here can become an error this many bits larger, beyond that of other parts."""

    def __init__(self, states: NDArray[np.intp] | slice, matrix: Any, room: int) -> None:
        self.states = states
        self._solver = FloatSolver(matrix)
        self.room = room

    def correction(self, residual: Floats, budget: Budget) -> tuple[Integers, int]:
        """Return integers and a width w: over 2^w, they nearly cancel the residual."""
        x = self._solve(residual, budget)
        width = digit_width(self.room - exponent(x))
        return rounded(x, width), width

    def solve_each(self, residuals: Floats, budget: Budget) -> Floats:
        """Return the float solution for each row of residuals."""
        return _bounded(self._solver.solve_each(residuals, budget))

    def _solve(self, residual: Floats, budget: Budget) -> Floats:
        return _bounded(self._solver.solve(residual, budget))


def _bounded(x: Floats) -> Floats:
    if not np.abs(x).max() < _LARGEST:
        raise Stalled
    return x


class _Transposed(Subsystem):
    """The unknowns are z = y/D, and the residual comes in units of the largest scale in D."""

    def __init__(self, matrix: Any, denominators: Integers, room: int) -> None:
        super().__init__(slice(None), matrix.T, room - len(denominators).bit_length())
        largest = np.full(len(denominators), denominators.max(), denominators.dtype)
        factors, size = quotients(largest, denominators)
        if size > 800:
            raise Stalled
        self._factors = np.ldexp(factors, size)

    def _solve(self, residual: Floats, budget: Budget) -> Floats:
        return super()._solve(residual, budget) * self._factors


class _Closed(Subsystem):
    """The closed classes. Each anchor's unknown stands for its class's g."""

    def __init__(self, states: NDArray[np.intp], labels: Any, matrix: Any, gamma: Fraction) -> None:
        _, self._anchors, self._classes = np.unique(labels, return_index=True, return_inverse=True)
        size = len(states)
        free = np.ones(size)
        free[self._anchors] = 0
        ones = csr_array(
            (np.ones(size), (np.arange(size), self._anchors[self._classes])), (size,) * 2
        )
        super().__init__(states, matrix[states][:, states] @ diags_array(free) + ones, 0)
        self._horizon = 1 / (1 - gamma)
        self.weight = int(self._horizon).bit_length()

    def correction(self, residual: Floats, budget: Budget) -> tuple[Integers, int]:
        h, width = super().correction(residual, budget)
        g = h[self._anchors].astype(object)
        h[self._anchors] = 0
        return h + (g * self._horizon.numerator // self._horizon.denominator)[self._classes], width


def is_near_one(gamma: Fraction) -> bool:
    """Tell whether closed classes need unknowns of their own."""
    return 0 < 1 - gamma <= _NEAR_ONE


def subsystems(rows: RowArrays, gamma: Fraction, transposed: bool) -> list[Subsystem]:
    """Split the unknowns of M x = c, or of M^T z = c, into parts."""
    matrix = one_minus(float(gamma), rows.floats)
    room = WORD - 1 - bit_length(rows.denominators) - gamma.denominator.bit_length()
    if transposed:
        return [_Transposed(matrix, rows.denominators, room)]
    if not is_near_one(gamma):
        return [Subsystem(slice(None), matrix, room)]
    from scipy.sparse.csgraph import connected_components

    _, labels = connected_components(rows.floats, connection="strong")
    edges = rows.floats.tocoo()
    short = rows.times(np.ones(len(labels), np.int64)) != rows.denominators
    leaving = edges.row[labels[edges.row] != labels[edges.col]]
    is_open = np.isin(labels, np.concatenate((labels[leaving], labels[short])))
    closed, others = np.flatnonzero(~is_open), np.flatnonzero(is_open)
    found: list[Subsystem] = [_Closed(closed, labels[closed], matrix, gamma)] if len(closed) else []
    return [*found, Subsystem(others, matrix[others][:, others], room)] if len(others) else found
