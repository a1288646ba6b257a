"""The difference of two kernels, exactly and in floats, for the searches at both ends."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from exactmdp.algebra.linear.arrays import Floats, RowArrays
from exactmdp.algebra.rows import difference
from exactmdp.losses.results import Question
from exactmdp.solving.optimizer.float_estimate import KernelArrays

_LARGEST_DISCOUNT = 1 - 2.0**-30
_PROGRAM_STATES = 400
_PROGRAM_WORK = 10**7  # states times probabilities


class KernelPair:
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
