"""The class of all kernels that are equivalent to one."""

from collections.abc import Iterable, Iterator
from typing import Any

from exactmdp.identifiability.classes import EquivalenceClass
from exactmdp.render.blocks import Block, Text, counted
from exactmdp.render.presenters import describe, document, sources


@describe.register
def _describe(result: EquivalenceClass) -> Iterator[Block]:
    yield Text(
        f"The {result.rewards} class of a kernel on {counted(len(result.P.states), 'state')}: "
        f"a polytope of dimension {result.dimension:,}."
    )


@document.register
def _document(result: EquivalenceClass) -> dict[str, Any]:
    return {"rewards": result.rewards, "dimension": result.dimension}


@sources.register
def _sources(result: EquivalenceClass) -> Iterable[object]:
    return [result.P]
