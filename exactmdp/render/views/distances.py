"""How far one kernel is from the class of another."""

from collections.abc import Iterable, Iterator
from typing import Any

from exactmdp.identifiability import Distance
from exactmdp.render.blocks import Block, Headline, Text, inline
from exactmdp.render.presenters import describe, document, sources
from exactmdp.render.views.decimals import amount
from exactmdp.render.views.model import changed_rows
from exactmdp.render.views.value_maps import matrix_document


@describe.register
def _distance(result: Distance) -> Iterator[Block]:
    if not result.upper:
        yield Headline("distance 0: the kernels are state-action equivalent", "yes")
        yield Text("They have the same optimal actions for every reward r(s,a).")
        return
    every = (
        "Every kernel that is state-action equivalent to the first (P) differs from the second (Q)"
    )
    exact = result.lower == result.upper
    if exact:
        yield Headline(f"distance {inline(result.distance)}")
        yield Text(
            f"{every} by at least this total variation in some row. The one below differs by no "
            "more in any."
        )
    else:
        lower, upper = amount(result.lower), amount(result.upper)
        yield Headline(f"distance between {lower} and {upper}")
        yield Text(
            f"{every} by a total variation of at least {lower} in some row. The one below differs "
            f"by at most {upper} in any. Both ends are proved."
        )
        if not result.lower:
            yield Text("The distance is not 0: the kernels are not equivalent.")
    yield Text(
        "Regret: for any reward r(s,a), an action that is optimal under Q falls short of optimal "
        f"under P by at most {(inline if exact else amount)(result.regret)} x (max r - min r)."
    )
    if result.regret >= (trivial := 1 / (1 - result.P.gamma)):
        yield Text(
            f"That says nothing here: no action falls short by over {inline(trivial)} x that."
        )
    yield Text("For a sharper bound, on the loss of a whole policy, use exactmdp's `regret`.")
    caption = f"The nearest member {'of' if exact else 'found in'} P's class"
    yield changed_rows(result.Q, result.nearest, caption, ("Q", "N"))


@document.register
def _distance_document(result: Distance) -> dict[str, Any]:
    ends = ["distance"] if result.within is None else ["lower", "upper", "within"]
    found = {key: getattr(result, key) for key in (*ends, "regret", "nearest")}
    return found | matrix_document(result.value_map, result.P.states)


@sources.register
def _distance_sources(result: Distance) -> Iterable[object]:
    return result.P, result.Q
