"""The optimal actions at every discount, or every value of a parameter."""

from collections.abc import Iterable, Iterator
from typing import Any

from exactmdp.formats.model_data import action_lists
from exactmdp.render.blocks import Block, Cell, Headline, Text, counted, summary
from exactmdp.render.presenters import describe, document, sources
from exactmdp.render.views import algebra
from exactmdp.render.views.model import actions_text
from exactmdp.solving import Breakpoint, Sweep


def _changes(result: Sweep) -> Iterator[list[Cell]]:
    """Yield a line for each state whose optimal actions change at each breakpoint."""
    for point, below, above in zip(result.breakpoints, result.intervals, result.intervals[1:]):
        for s in result.kernel.states:
            sets = below.optimal[s], point.optimal[s], above.optimal[s]
            if len(set(sets)) > 1:
                texts = [actions_text(result.kernel.space, s, actions) for actions in sets]
                yield [algebra.short_text(point), s, *texts]


@describe.register
def _breakpoint(point: Breakpoint) -> list[Block]:
    return [Text(algebra.algebraic_text(point, point.variable))]


def _wording(result: Sweep) -> tuple[str, str, list[str]]:
    """Return how to say "every value" and "n values", and the headings of the two ends."""
    count, name = len(result.breakpoints), result.over
    if name is None:
        ends = ["near 0", "near 1 (Blackwell optimal)"]
        return "every discount", counted(count, "discount"), ends
    low, high = (
        x and algebra.short_text(x) for x in (result.intervals[0].low, result.intervals[-1].high)
    )
    within = f"{name} in ({low or '-infinity'}, {high or 'infinity'})"
    ends = [f"near {low}" if low else f"low {name}", f"near {high}" if high else f"high {name}"]
    return f"every {within}", f"{counted(count, 'value')} of {within}", ends


@describe.register
def _sweep(result: Sweep) -> Iterator[Block]:
    kernel, points, name = result.kernel, result.breakpoints, result.over or "discount"
    ends = [result.intervals[0], result.intervals[-1]] if points else result.intervals
    rows: Iterator[list[Cell]] = (
        [s, *(actions_text(kernel.space, s, end.optimal[s]) for end in ends)] for s in kernel.states
    )
    actions = "least-cost actions" if result.minimize else "optimal actions"
    everywhere, places, headings = _wording(result)
    if not points:
        yield Headline(f"The {actions} are the same at {everywhere}.", "yes")
        heading = "optimal" if result.over else "optimal (and Blackwell optimal)"
        yield summary("", ["state", heading], rows, len(kernel.states))
        return
    yield Headline(f"The {actions} change at {places}.", "yes")
    yield summary("", ["state", *headings], rows, len(kernel.states))
    changes = list(_changes(result))
    yield summary("", [name, "state", "below", "at", "above"], changes, len(changes))
    if irrational := [point for point in points if point.rational is None]:
        exactly = (
            [algebra.short_text(x), algebra.definition_text(x, x.variable)] for x in irrational
        )
        yield summary("", [name, "exactly"], exactly, len(irrational))


@document.register
def _sweep_document(result: Sweep) -> dict[str, Any]:
    kernel = result.kernel
    return {
        "minimize": result.minimize,
        "over": result.over,
        "breakpoints": [
            document(point) | {"optimal": action_lists(kernel.space, point.optimal)}
            for point in result.breakpoints
        ],
        "intervals": [
            {"sample": part.sample, "optimal": action_lists(kernel.space, part.optimal)}
            for part in result.intervals
        ],
        "blackwell": result.blackwell and action_lists(kernel.space, result.blackwell),
    }


@sources.register
def _sources(result: Sweep) -> Iterable[object]:
    return result.kernel, result.reward
