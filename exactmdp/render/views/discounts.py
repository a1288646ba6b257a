"""The discounts at which two kernels are equivalent."""

from collections.abc import Iterable, Iterator
from typing import Any

from exactmdp.equivalence.discounts import EquivalentDiscounts
from exactmdp.render.blocks import Block, Headline, Text, some
from exactmdp.render.presenters import describe, document, sources
from exactmdp.render.views import algebra


@describe.register
def _describe(result: EquivalentDiscounts) -> Iterator[Block]:
    if result.always:
        yield Headline("state-action equivalent at every discount", "yes")
    elif not result.discounts:
        yield Headline("state-action equivalent at no discount", "no")
    else:
        listed = some(list(map(algebra.short_text, result.discounts)))
        yield Headline(f"state-action equivalent at gamma = {listed} only", "yes")
    for gamma in result.discounts:
        if gamma.rational is None:
            yield Text(f"gamma = {algebra.algebraic_text(gamma)}.")


@document.register
def _document(result: EquivalentDiscounts) -> dict[str, Any]:
    return {"always": result.always, "discounts": list(map(document, result.discounts))}


@sources.register
def _sources(result: EquivalentDiscounts) -> Iterable[object]:
    return result.P, result.Q
