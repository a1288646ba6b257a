"""The claim of a comparison on tasks: the outcome of each task that was decided."""

from exactmdp.certificates import encoding
from exactmdp.certificates.presenter import Claims, Footprint, claims
from exactmdp.equivalence.tasks import TaskComparison
from exactmdp.errors import OutOfBudget
from exactmdp.formats.model_data import reward_document


@claims.register
def _tasks(result: TaskComparison) -> Claims:
    if result.verdict == "undecided":
        raise OutOfBudget(f"an undecided comparison has no certificate: {result.reason}")
    solved = zip(result.tasks.items(), result.family.rewards, result.evidence())
    table = [
        {
            "name": name,
            "shape": reward.kind,
            "reward": reward_document(reward),
            "outcome": outcome,
            "evidence": list(map(encoding.enclosure, evidence)),
        }
        for (name, outcome), reward, evidence in solved
    ]
    claim = {"rewards": "tasks", "verdict": result.verdict, "tasks": table}
    return Claims("tasks", [claim], (result.P, result.Q), footprint=Footprint())
