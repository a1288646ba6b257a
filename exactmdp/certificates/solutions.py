"""The claim of a `solve` result."""

from collections.abc import Iterable, Sequence

from exactmdp.certificates import encoding
from exactmdp.certificates.encoding import Document
from exactmdp.certificates.presenter import Claims, Footprint, claims
from exactmdp.errors import OutOfBudget
from exactmdp.model import Space
from exactmdp.solving.horizons import StagedSolution
from exactmdp.solving.results import Solution


def _objective(result: Solution) -> Document:
    return {"rewards": result.reward.kind, "goal": "minimize" if result.minimize else "maximize"}


def _optimal(space: Space, rows: Iterable[Sequence[int]]) -> Document:
    return {x: list(map(space.action_of, sorted(best))) for x, best in zip(space.states, rows)}


@claims.register
def _solution(result: Solution) -> Claims:
    kernel, space = result.kernel, result.kernel.space
    rows = map(result.rows_at, range(len(space.states)))
    claim = _objective(result) | {"optimal": _optimal(space, rows)}
    if kernel.discount == 1:
        claim |= {
            "values": encoding.vector(*result.estimate),
            "policy": dict(zip(space.states, map(space.action_of, result.chosen))),
            "once": result.reward.once,
        }
        return Claims("total", [claim], [kernel], result.reward)
    if result.evidence is None:
        raise OutOfBudget(f"a solution with undecided states has no certificate: {result.reason}")
    claim |= {
        "values": encoding.vector(*result.estimate) if result.exact else None,
        "evidence": None if result.exact else encoding.enclosure(result.evidence),
    }
    return Claims("solve", [claim], [kernel], result.reward, Footprint(skipped=["optimal"]))


@claims.register
def _stages(result: StagedSolution) -> Claims:
    space = result.kernel.space
    stages = [
        {"optimal": _optimal(space, stage.rows), "values": encoding.vector(*stage.vector)}
        for stage in result.stages
    ]
    claim = _objective(result) | {"stages": stages, "once": result.reward.once}
    return Claims("horizon", [claim], [result.kernel], result.reward)
