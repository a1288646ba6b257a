"""How far one kernel is from the class of another."""

from collections.abc import Iterable, Iterator
from typing import Any

from exactmdp.identifiability import Distance
from exactmdp.render.blocks import Block, Headline, Text, inline
from exactmdp.render.presenters import describe, document, sources
from exactmdp.render.views.model import changed_rows
from exactmdp.render.views.orbit import matrix_document


@describe.register
def _distance(result: Distance) -> Iterator[Block]:
    if not result.distance:
        yield Headline("distance 0: the kernels are state-action equivalent", "yes")
        yield Text("They have the same optimal actions for every reward r(s,a).")
        return
    yield Headline(f"distance {inline(result.distance)}")
    yield Text(
        "Every kernel that is state-action equivalent to the first (P) differs from the second (Q) "
        "by at least this total variation in some row. The one below differs by no more in any."
    )
    yield Text(
        "Regret: for any reward r(s,a), an action that is optimal under Q falls short of optimal "
        f"under P by at most {inline(result.regret)} x (max r - min r)."
    )
    if result.regret >= (trivial := 1 / (1 - result.P.gamma)):
        yield Text(
            f"That says nothing here: no action falls short by over {inline(trivial)} x that."
        )
    yield Text("For a sharper bound, on the loss of a whole policy, use exactmdp's `regret`.")
    yield changed_rows(result.Q, result.nearest, "The nearest member of P's class", ("Q", "N"))


@document.register
def _distance_document(result: Distance) -> dict[str, Any]:
    found = {"distance": result.distance, "regret": result.regret, "nearest": result.nearest}
    return found | matrix_document(result.value_map, result.P.states)


@sources.register
def _distance_sources(result: Distance) -> Iterable[object]:
    return result.P, result.Q
