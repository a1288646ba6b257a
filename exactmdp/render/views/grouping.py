"""Kernels sorted into classes."""

from collections.abc import Iterable, Iterator
from typing import Any

from exactmdp.identifiability import Grouping
from exactmdp.render.blocks import Block, Headline, Text, counted
from exactmdp.render.presenters import describe, document, sources


@describe.register
def _grouping(result: Grouping) -> Iterator[Block]:
    count = len(result.groups)
    classes = f"{count:,} {result.rewards} {'class' if count == 1 else 'classes'}"
    yield Headline(f"{classes} among {counted(len(result.kernels), 'kernel')}")
    for number, names in enumerate(result.groups, 1):
        yield Text(f"{number}: {', '.join(names)}")


@document.register
def _grouping_document(result: Grouping) -> dict[str, Any]:
    return {"rewards": result.rewards, "groups": result.groups}


@sources.register
def _grouping_sources(result: Grouping) -> Iterable[object]:
    return result.kernels.values()
