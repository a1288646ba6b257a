"""The one solver behind `solve`, the witnesses and the regions."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from exactmdp.algebra.linear import Vector
from exactmdp.algebra.numbers import Number
from exactmdp.budget import Budget
from exactmdp.model import Kernel
from exactmdp.solving.evidence import Evidence
from exactmdp.solving.iteration import PolicyIteration
from exactmdp.solving.problem import Problem

__all__ = ["Evidence", "Optimizer"]


class Optimizer:
    """Finds the exact optimal rows of a kernel, for one expected reward for each row."""

    def __init__(
        self,
        kernel: Kernel,
        rewards: Sequence[Number],
        budget: Budget,
        start: Sequence[int] | None = None,
    ) -> None:
        choices = [range(*ends) for ends in pairwise(kernel.space.starts)]
        policy = start or [max(rows, key=rewards.__getitem__) for rows in choices]
        search = PolicyIteration(
            Problem(kernel.rows, rewards, choices, kernel.gamma), policy, budget
        )
        self._values = search.run()[:2]
        self._optimal = search.leaders

    def candidates(self, s: int) -> tuple[int, ...]:
        """Return the rows at s that are not yet excluded."""
        return self.optimal(s)

    def optimal(self, s: int) -> tuple[int, ...]:
        """Return every optimal row at s."""
        return tuple(self._optimal[s])

    def values(self) -> Vector:
        """Return V*."""
        return self._values

    def evidence(self, states: Iterable[int]) -> Evidence:
        """Return what proves the optimal sets at these states."""
        return Evidence(tuple(self._values[0]), self._values[1])
