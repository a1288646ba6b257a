"""The claim of a `solve` result."""

from exactmdp.certificates import encoding
from exactmdp.certificates.presenter import Claims, Footprint, claims
from exactmdp.errors import OutOfBudget
from exactmdp.solving.results import Solution


@claims.register
def _solution(result: Solution) -> Claims:
    if result.evidence is None:
        raise OutOfBudget(f"a solution with undecided states has no certificate: {result.reason}")
    space = result.kernel.space
    claim = {
        "rewards": result.reward.kind,
        "goal": "minimize" if result.minimize else "maximize",
        "optimal": {
            state: list(map(space.action_of, sorted(result.rows_at(s))))
            for s, state in enumerate(space.states)
        },
        "values": encoding.vector(*result.estimate) if result.exact else None,
        "evidence": None if result.exact else encoding.enclosure(result.evidence),
    }
    return Claims("solve", [claim], [result.kernel], result.reward, Footprint(skipped=["optimal"]))
