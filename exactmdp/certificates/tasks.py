"""The claim of a comparison on tasks: the outcome of each task that was decided."""

from typing import TYPE_CHECKING

from exactmdp.budget import Budget
from exactmdp.certificates import encoding
from exactmdp.certificates.presenter import Claims, Footprint, claims, undecided
from exactmdp.equivalence.tasks import TaskComparison
from exactmdp.formats.model_data import reward_document
from exactmdp.model.families import gains_of
from exactmdp.solving.optimizer import Evidence
from exactmdp.solving.task_solver import TaskSolver

if TYPE_CHECKING:
    from exactmdp.solving.goal_batches import GoalEvidence


@claims.register
def _tasks(result: TaskComparison) -> Claims:
    if result.verdict == "undecided":
        raise undecided(result.reason)
    budget = Budget(result.timeout)
    solvers = [TaskSolver(kernel, result.family, budget) for kernel in (result.P, result.Q)]
    solved = zip(range(len(result.optimal_rows)), result.tasks.items(), gains_of(result.family))
    table = [
        {
            "name": name,
            "shape": reward.kind,
            "reward": reward_document(reward),
            "outcome": outcome,
            "evidence": [_written(solver.evidence(k)) for solver in solvers],
        }
        for k, (name, outcome), reward in solved
    ]
    claim = {"rewards": "tasks", "verdict": result.verdict, "tasks": table}
    return Claims("tasks", [claim], (result.P, result.Q), footprint=Footprint())


def _written(evidence: "Evidence | GoalEvidence") -> encoding.Document:
    if isinstance(evidence, Evidence):
        return encoding.enclosure(evidence)
    states, estimate, classes = evidence
    return {"states": states, "estimate": encoding.vector(*estimate), "classes": classes}
