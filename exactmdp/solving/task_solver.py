"""The optimal rows of many tasks under one kernel, each set held as the bits of one integer."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from exactmdp.budget import Budget
from exactmdp.model import Kernel
from exactmdp.model.families import GoalRewards, Tasks, gains_of
from exactmdp.solving.optimizer import Evidence, Optimizer

if TYPE_CHECKING:
    from exactmdp.solving.goal_batches import GoalBatches, GoalEvidence

_BATCHED_STATES = 40  # with fewer, every goal is solved before numpy has been imported
_BATCHED_GOALS = 8
_ARRAY_ROWS = 5_000  # over all solves


def repays_arrays(kernel: Kernel, solves: int) -> bool:
    """Tell whether so many solves of one kernel save more time than importing numpy takes."""
    return solves * len(kernel.rows) >= _ARRAY_ROWS


def rows_in(bits: int) -> list[int]:
    """Return the rows of a set, in order.

    >>> rows_in(0b1101)
    [0, 2, 3]
    """
    return [i for i, digit in enumerate(reversed(f"{bits:b}")) if digit == "1"]


def _bits(rows: Iterable[int], count: int) -> int:
    digits = ["0"] * count
    for i in rows:
        digits[~i] = "1"
    return int("".join(digits), 2)


def _goals(tasks: Tasks) -> dict[int, int]:
    """Return the goal of each task that is a gain at one state, and nothing else."""
    if isinstance(gains_of(tasks), GoalRewards):
        return {s: s for s in range(len(tasks.names))}
    goals = {}
    for k, reward in enumerate(gains_of(tasks)):
        paying = [s for s, r in enumerate(reward.data) if r] if reward.kind == "state" else []
        if len(paying) == 1 and reward.data[paying[0]] > 0:
            goals[k] = paying[0]
    return goals


class TaskSolver:
    """Proves each task's optimal rows when it is asked for them. Goals are solved in batches.

    >>> from exactmdp.model.family_reading import read_family
    >>> P = Kernel({"x": {"stay": {"x": 1}, "go": {"y": 1}}, "y": {"go": {"x": 1}}}, "1/2")
    >>> solver = TaskSolver(P, read_family([P], goals=True), Budget())
    >>> rows_in(solver.optimal(0)), rows_in(solver.optimal(1))
    ([0, 2], [1, 2])
    """

    def __init__(self, kernel: Kernel, tasks: Tasks, budget: Budget) -> None:
        self._kernel, self._tasks, self._budget = kernel, tasks, budget
        self._batches: GoalBatches | None = None
        self._goals = _goals(tasks)
        self._repeated = repays_arrays(kernel, len(tasks.names))
        if len(self._goals) >= _BATCHED_GOALS and len(kernel.states) >= _BATCHED_STATES:
            from exactmdp.solving import goal_batches

            self._batches = goal_batches.GoalBatches(kernel, set(self._goals.values()), budget)

    def optimal(self, k: int) -> int:
        """Return the set of all optimal rows of the k-th task, or raise `OutOfBudget`."""
        self._budget.check(f"task {k + 1:,} of {len(self._tasks.names):,}")
        bits = self._batches.optimal(self._goals[k]) if self._batches and k in self._goals else None
        if bits is not None:
            return bits
        chosen, ties, _ = self.optimizer(k).outcome()
        tied = (i for rows in ties.values() for i in rows)
        return _bits([*chosen, *tied], len(self._kernel.rows))

    def evidence(self, k: int) -> "Evidence | GoalEvidence":
        """Return what proves all the optimal rows of the k-th task, or raise `OutOfBudget`."""
        self._budget.check(f"the evidence for task {k + 1:,} of {len(self._tasks.names):,}")
        if self._batches and k in self._goals and (found := self._batches.evidence(self._goals[k])):
            return found
        optimizer = self.optimizer(k)
        return optimizer.evidence(optimizer.contested())

    def optimizer(self, k: int) -> Optimizer:
        """Solve the k-th task alone, for its values or its evidence."""
        rewards = gains_of(self._tasks)[k].expected(self._kernel.rows)
        optimizer = Optimizer(self._kernel, rewards, self._budget, repeated=self._repeated)
        optimizer.settle()
        return optimizer
