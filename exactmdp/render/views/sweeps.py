"""The optimal actions at every discount."""

from collections.abc import Iterable, Iterator
from typing import Any

from exactmdp.formats.model_data import action_list, action_lists
from exactmdp.render.blocks import Block, Cell, Headline, counted, summary
from exactmdp.render.presenters import describe, document, sources
from exactmdp.render.views import algebra
from exactmdp.solving import Sweep


def _changes(result: Sweep) -> Iterator[list[Cell]]:
    """Yield a line for each state whose optimal actions change at each breakpoint."""
    for point, below, above in zip(result.breakpoints, result.intervals, result.intervals[1:]):
        for s in result.kernel.states:
            sets = below.optimal[s], point.optimal[s], above.optimal[s]
            if len(set(sets)) > 1:
                texts = [
                    ", ".join(action_list(result.kernel.space, s, actions)) for actions in sets
                ]
                yield [algebra.short_text(point), s, *texts]


@describe.register
def _sweep(result: Sweep) -> Iterator[Block]:
    kernel, points = result.kernel, result.breakpoints
    ends = [result.intervals[0].optimal, result.blackwell] if points else [result.blackwell]
    rows: Iterator[list[Cell]] = (
        [s, *(", ".join(action_list(kernel.space, s, sets[s])) for sets in ends)]
        for s in kernel.states
    )
    actions = "least-cost actions" if result.minimize else "optimal actions"
    if not points:
        yield Headline(f"The {actions} are the same at every discount.", "yes")
        yield summary("", ["state", "optimal (and Blackwell optimal)"], rows, len(kernel.states))
        return
    yield Headline(f"The {actions} change at {counted(len(points), 'discount')}.", "yes")
    yield summary("", ["state", "near 0", "near 1 (Blackwell optimal)"], rows, len(kernel.states))
    changes = list(_changes(result))
    yield summary("", ["discount", "state", "below", "at", "above"], changes, len(changes))
    if irrational := [point for point in points if point.rational is None]:
        exactly = ([algebra.short_text(x), algebra.definition_text(x)] for x in irrational)
        yield summary("", ["discount", "exactly"], exactly, len(irrational))


@document.register
def _sweep_document(result: Sweep) -> dict[str, Any]:
    kernel = result.kernel
    return {
        "minimize": result.minimize,
        "breakpoints": [
            document(point) | {"optimal": action_lists(kernel.space, point.optimal)}
            for point in result.breakpoints
        ],
        "intervals": [
            {"sample": part.sample, "optimal": action_lists(kernel.space, part.optimal)}
            for part in result.intervals
        ],
        "blackwell": action_lists(kernel.space, result.blackwell),
    }


@sources.register
def _sources(result: Sweep) -> Iterable[object]:
    return result.kernel, result.reward
