"""The verdict on a family of features."""

from collections.abc import Iterable, Iterator
from typing import Any

from exactmdp.equivalence.features.results import FeatureComparison
from exactmdp.render.blocks import Block, Headline, Text, counted
from exactmdp.render.presenters import describe, document, sources
from exactmdp.render.views.equivalence import result_document, witness_blocks
from exactmdp.render.views.value_maps import MAP_FORMULAS, matrix_blocks
from exactmdp.render.views.weights import family_text

_HEADLINES = {
    "equivalent": Headline("equivalent: the same optimal actions for all the weights", "yes"),
    "different": Headline("different: some weights give different optimal actions", "no"),
    "undecided": Headline("undecided: no verdict for these features", "open"),
}


@describe.register
def _comparison(result: FeatureComparison) -> Iterator[Block]:
    yield _HEADLINES[result.verdict]
    yield family_text(result.family)
    if result.reason is not None:
        yield Text(f"Stopped: {result.reason}.")
    elif result.witness is not None:
        yield from witness_blocks(result)
    elif result.value_map is not None:
        yield Text(
            "The kernels agree for every state-action reward: Q = Phi_L(P), so V_Q = L V_P "
            "(Theorem 3.4).",
            formulas=MAP_FORMULAS,
        )
        yield from matrix_blocks(result.value_map, result.P.states)
    else:
        yield Text(
            f"The weights fall into {counted(result.covered, 'region')}. Both kernels have the "
            "same optimal actions throughout each, its boundary included."
        )
    if result.decides_state_action:
        yield Text(
            "These features are rich enough to decide state-action equivalence: the verdict for "
            "them is the verdict for all rewards r(s,a)."
        )


@document.register
def _document(result: FeatureComparison) -> dict[str, Any]:
    own = {key: getattr(result, key) for key in ("features", "covered", "decides_state_action")}
    return {"results": [result_document(result) | own]}


@sources.register
def _sources(result: FeatureComparison) -> Iterable[object]:
    return *result.family.notes, result.P, result.Q
