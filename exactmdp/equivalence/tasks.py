"""Comparing two kernels on a list of tasks."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from exactmdp.budget import Budget
from exactmdp.equivalence.results import Comparison, Verdict, Witness
from exactmdp.equivalence.witnesses import check_witness
from exactmdp.errors import OutOfBudget
from exactmdp.frozen import FrozenMap, LazyMap
from exactmdp.model import Kernel
from exactmdp.model.families import Tasks, gains_of
from exactmdp.solving.task_solver import TaskSolver, rows_in

TaskOutcome = Literal["same", "within", "different", "undecided"]
"""How Q's optimal sets stand to P's under one task: equal, inside them, or neither."""

_GRAVITY = {"same": 0, "within": 1, "different": 2}


@dataclass(frozen=True)
class TaskComparison(Comparison, view="tasks", plot="tasks", certificate="tasks"):
    """Whether P and Q have the same optimal actions under each of some tasks.

    The verdict is "equivalent" only if every task is "same". If the time ran out, `reason` says so
    and the remaining tasks are "undecided", even where an earlier one made the verdict "different".
    """

    family: Tasks = field(kw_only=True, repr=False)
    optimal_rows: tuple[tuple[int, int], ...] = field(kw_only=True, repr=False)
    """For each task that was solved, the optimal rows of P and of Q, as bits."""

    def __getstate__(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @cached_property
    def tasks(self) -> Mapping[str, TaskOutcome]:
        """The outcome of each task. Under "within", planning in Q is safe."""
        outcomes: dict[str, TaskOutcome] = dict.fromkeys(self.family.names, "undecided")
        outcomes.update(zip(self.family.names, (_outcome(*pair) for pair in self.optimal_rows)))
        return FrozenMap(outcomes)

    @cached_property
    def where(self) -> Mapping[str, tuple[str, ...]]:
        """For each task that is "within" or "different", the states at which the sets differ."""
        return self._states({k: p ^ q for k, (p, q) in enumerate(self.optimal_rows)})

    @cached_property
    def unsafe(self) -> Mapping[str, tuple[str, ...]]:
        """For each "different" task, the states at which Q allows an action that P does not."""
        return self._states({k: q & ~p for k, (p, q) in enumerate(self.optimal_rows)})

    def _states(self, rows: dict[int, int]) -> Mapping[str, tuple[str, ...]]:
        space = self.P.space
        return LazyMap(
            {self.family.names[k]: k for k, bits in rows.items() if bits},
            lambda k: tuple(dict.fromkeys(space.states[space.owners[i]] for i in rows_in(rows[k]))),
        )


def _outcome(first: int, second: int) -> TaskOutcome:
    return "same" if first == second else "different" if second & ~first else "within"


def compare_tasks(P: Kernel, Q: Kernel, tasks: Tasks, budget: Budget) -> TaskComparison:
    """Solve each task under both kernels. The witness is the first task of the gravest outcome."""
    solvers = TaskSolver(P, tasks, budget), TaskSolver(Q, tasks, budget)
    solved: list[tuple[int, int]] = []
    witness, gravest, reason = None, 0, None
    try:
        for k in range(len(tasks.names)):
            first, second = (solver.optimal(k) for solver in solvers)
            if (gravity := _GRAVITY[_outcome(first, second)]) > gravest:
                disputed = second & ~first or first ^ second
                witness, gravest = _witness(P, Q, tasks, k, disputed, budget), gravity
            solved.append((first, second))
    except OutOfBudget as error:
        reason = f"{error}, with {len(solved):,} of {len(tasks.names):,} tasks decided"
    verdict: Verdict = "different" if gravest else "undecided" if reason else "equivalent"
    return TaskComparison(
        "tasks", verdict, P, Q, witness, reason=reason, family=tasks, optimal_rows=tuple(solved)
    )


def _witness(P: Kernel, Q: Kernel, tasks: Tasks, k: int, disputed: int, budget: Budget) -> Witness:
    state = P.space.owners[rows_in(disputed)[0]]
    witness = check_witness(P, Q, gains_of(tasks)[k], budget, focus=[state])
    assert witness is not None
    return replace(witness, task=tasks.names[k])
