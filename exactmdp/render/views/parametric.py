"""Where two kernels with free parameters are equivalent."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from exactmdp.algebra.varieties import Condition
from exactmdp.equivalence.parametric import ParametricComparison, condition_text
from exactmdp.errors import option
from exactmdp.formats.model_data import ranges_document
from exactmdp.render.blocks import MAX_ROWS, Block, Headline, Text, in_full, some
from exactmdp.render.presenters import describe, document
from exactmdp.render.views import algebra
from exactmdp.render.views.equivalence import result_document
from exactmdp.render.views.symbolic_orbit import matrix_block, matrix_document
from exactmdp.render.views.value_maps import MAP_FORMULAS

_LONGEST_CONDITION = 600


def _headline(result: ParametricComparison) -> Headline:
    names = ", ".join(result.parameters)
    if result.always is None:
        return Headline("undecided: no verdict for state-action rewards", "open")
    if result.always:
        return Headline(
            f"equivalent: the same optimal actions for every reward r(s,a), for all {names}", "yes"
        )
    if result.factors == ((),):
        ranges = "range" if len(result.parameters) == 1 else "ranges"
        return Headline(
            f"different: state-action equivalent for no {names} strictly inside the {ranges}", "no"
        )
    if result.solutions:
        values = some(list(map(algebra.short_text, result.solutions)))
        return Headline(f"different: state-action equivalent at {names} = {values} only", "no")
    return Headline("different: state-action equivalent only where the conditions hold", "no")


@describe.register
def _describe(result: ParametricComparison) -> Iterator[Block]:
    yield _headline(result)
    if result.reason is not None:
        yield Text(f"Stopped: {result.reason}.")
    for root in result.solutions or ():
        if root.rational is None:
            (name,) = result.parameters
            yield Text(f"{name} = {algebra.algebraic_text(root, name)}.")
    if result.solutions is None and result.factors and result.factors != ((),):
        yield Text("Inside the ranges, they are equivalent exactly where:")
        yield from map(_condition, result.factors[:MAX_ROWS])
        if len(result.factors) > MAX_ROWS:
            yield Text(
                f"... and {len(result.factors) - MAX_ROWS:,} more; see {in_full('conditions')}."
            )
    if result.verdict == "different":
        yield Text(f"The ends of a range are not examined. Use {option('set')} to test one.")
    if result.offset is not None:
        yield Text(
            "Q = Phi_L(P) identically, so V_Q = L V_P and all advantages agree (Theorem 3.4).",
            formulas=MAP_FORMULAS,
        )
        yield matrix_block(result.offset, result.P.states)
    if result.at_witness is not None:
        yield from islice(describe(result.at_witness), 1, None)


def _condition(factors: Condition) -> Text:
    text = condition_text(factors)
    if len(text) > _LONGEST_CONDITION:
        return Text(f"  a polynomial of {len(text):,} characters is 0; see {in_full('conditions')}")
    source = "".join(
        f"({f.latex()})" if factors[1:] and len(f.top) > 1 else f"{f.latex()} " for f in factors
    )
    return Text(f"  {text} = 0", formulas={f"{text} = 0": f"{source} = 0"})


@document.register
def _document(result: ParametricComparison) -> dict[str, Any]:
    found = result_document(result if result.at_witness is None else result.at_witness)
    found |= {"always": result.always, "conditions": result.conditions}
    if result.solutions is not None:
        found["solutions"] = list(map(document, result.solutions))
    if result.offset is not None:
        found["L"] = matrix_document(result.offset, result.P.states)
    return {"parameters": ranges_document(result.parameters), "results": [found]}
