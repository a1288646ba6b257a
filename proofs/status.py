"""Replaying claims with all that they cite, and giving each the status that its steps earn."""

from collections.abc import Sequence

from exactmdp.budget import Budget
from exactmdp.replay_results import (
    ALL_SIZES,
    FAILED,
    FROM_FACTS,
    ILLUSTRATED,
    PROOF,
    PROSE,
    PROVED,
    Claim,
    Step,
)

from .catalogue import STATEMENTS, citable
from .facts import FACTS
from .proof import Statement


def replay_claim(statement: Statement, done: dict[str, Claim], budget: Budget) -> Claim:
    """Replay a claim and whatever it cites, unless they are in `done`, and add them to it."""
    if statement.id not in done:
        steps = statement.steps(citable(statement), budget)
        ids = {id for step in steps if step.part == PROOF for id in step.cites}
        cited = [replay_claim(each, done, budget) for each in STATEMENTS if each.id in ids]
        facts = ids.union(*(claim.facts for claim in cited))
        done[statement.id] = Claim(
            statement.id,
            statement.name,
            statement.title,
            steps,
            _status(statement, steps, cited),
            (*(id for id in FACTS if id in ids), *(claim.id for claim in cited)),
            tuple(id for id in FACTS if id in facts),
        )
    return done[statement.id]


def _status(statement: Statement, steps: Sequence[Step], cited: Sequence[Claim]) -> str:
    """No status is declared: a claim is no stronger than its own checks, or than what it cites."""
    checks = [step for step in steps if step.passed is not None]
    inherited = {claim.status for claim in cited}
    if not checks or not all(step.passed for step in checks) or FAILED in inherited:
        return FAILED
    proving = [
        s for s in checks if s.part == PROOF and (statement.by_example or s.kind == ALL_SIZES)
    ]
    if not proving or ILLUSTRATED in inherited:
        return ILLUSTRATED
    argued = any(step.kind == PROSE or step.cites for step in steps if step.part == PROOF)
    return FROM_FACTS if argued else PROVED
