"""The claim of a comparison on features."""

from collections.abc import Iterator, Sequence
from typing import Any

from exactmdp.algebra.numbers import number_text
from exactmdp.algebra.rows import Row, make_row
from exactmdp.budget import Budget
from exactmdp.certificates import encoding
from exactmdp.certificates.encoding import Document
from exactmdp.certificates.presenter import Claims, claims, undecided
from exactmdp.cones.points import IntVector
from exactmdp.cones.signs import carry_sign
from exactmdp.cones.weights.cells import WeightCell, outer_generators
from exactmdp.cones.weights.domain import Domain
from exactmdp.cones.weights.front import lead, value_at
from exactmdp.cones.weights.planning import Plan, WeightSolver, walls_of
from exactmdp.equivalence.features.procedure import unlike_margins
from exactmdp.equivalence.features.results import FeatureComparison
from exactmdp.formats.model_data import action_list, reward_document
from exactmdp.model.families import Features, gains_of


@claims.register
def _comparison(result: FeatureComparison) -> Claims:
    if result.verdict == "undecided":
        raise undecided(result.reason)
    claim: Document = {"rewards": "features", "verdict": result.verdict, "witness": None}
    claim["family"] = _family(result.family)
    if (witness := result.witness) is not None:
        assert witness.weights is not None
        claim["witness"] = {
            "weights": list(map(number_text, witness.weights.values())),
            "state": witness.state,
            "first": action_list(result.P.space, witness.state, witness.first),
            "second": action_list(result.P.space, witness.state, witness.second),
        }
        claim["evidence"] = list(map(encoding.enclosure, witness.evidence))
    elif result.value_map is not None:
        claim["evidence"] = encoding.value_map(result.value_map)
    else:
        claim["evidence"] = {"regions": list(_regions(result))}
    return Claims("features", [claim], (result.P, result.Q))


def _family(family: Features) -> Document:
    weights: Any = family.weights
    if not isinstance(weights, str):
        weights = [[None if end is None else number_text(end) for end in ends] for ends in weights]
    return {
        "shape": gains_of(family)[0].kind,
        "names": family.names,
        "features": list(map(reward_document, gains_of(family)[: len(family.names)])),
        "base": None if family.base is None else reward_document(gains_of(family)[-1]),
        "weights": weights,
    }


def _regions(result: FeatureComparison) -> Iterator[Document]:
    """Give each policy's values, and the combinations that spare the checker any geometry."""
    domain, budget, n = Domain(result.family), Budget(), len(result.P.states)
    first, second = (WeightSolver(kernel, domain, budget) for kernel in (result.P, result.Q))
    outer, everywhere = outer_generators(domain, budget), Row(tuple(range(n)), (1,) * n, 1)
    totals = [value_at(everywhere, first.evaluate(chosen)) for chosen, _ in result.agreements]
    neighbours = [list(earlier) for _, earlier in result.agreements]
    for k, (_, earlier) in enumerate(result.agreements):
        for other in earlier:
            neighbours[other].append(k)
    for (chosen, _), total, beside in zip(result.agreements, totals, map(sorted, neighbours)):
        ours, theirs = first.evaluate(chosen), second.evaluate(chosen)
        walls = [domain.scale, *domain.walls[:-1], *(lead(total, totals[k]) for k in beside)]
        cell, place = (
            WeightCell(domain, walls, budget, outer),
            {wall: j for j, wall in enumerate(walls)},
        )
        supports: list[list[int]] = [[]] * len(ours.margins)
        for margin, rows in walls_of(ours).items():
            support = sorted(place[facet] for facet in cell.support(margin))
            for i in rows:
                supports[i] = support
        yield {
            "policy": chosen,
            "first": _values(ours),
            "second": _values(theirs),
            "neighbours": beside,
            "supports": supports,
            "signs": [
                [i, _carried(a, b, walls, budget), _carried(b, a, walls, budget)]
                for i, a, b in unlike_margins(ours, theirs)
            ],
        }


def _values(plan: Plan) -> list[Any]:
    return encoding.vector((x for line in plan.values for x in line), plan.denominator)


def _carried(
    old: IntVector, new: IntVector, walls: Sequence[IntVector], budget: Budget
) -> list[Any]:
    found = carry_sign(old, new, walls[1:], budget, walls[:1])
    if isinstance(found, list):
        raise AssertionError("margins that agreed in sign no longer do")
    return encoding.row(make_row(range(len(walls) + 1), *found))
