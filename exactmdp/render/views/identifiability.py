"""What optimal actions reveal: identification, classes, distances and groups."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from exactmdp.identifiability.distances.results import Distance
from exactmdp.identifiability.grouping.results import Grouping
from exactmdp.identifiability.identification.evidence import Cause, Range
from exactmdp.identifiability.identification.results import Identification
from exactmdp.model import Kernel
from exactmdp.render.blocks import (
    MAX_ROWS,
    Block,
    Cell,
    Headline,
    Text,
    counted,
    in_full,
    inline,
    some,
    summary,
)
from exactmdp.render.presenters import describe, document, sources
from exactmdp.render.views.model import kernel_table
from exactmdp.render.views.orbit import matrix_document


@sources.register
def _identification_sources(result: Identification) -> Iterable[object]:
    return [result.P]


@sources.register
def _distance_sources(result: Distance) -> Iterable[object]:
    return result.P, result.Q


@sources.register
def _grouping_sources(result: Grouping) -> Iterable[object]:
    return result.kernels.values()


@document.register
def _distance_document(result: Distance) -> dict[str, Any]:
    found = {"distance": result.distance, "regret": result.regret, "nearest": result.nearest}
    return found | matrix_document(result.value_map, result.P.states)


@document.register
def _grouping_document(result: Grouping) -> dict[str, Any]:
    return {"rewards": result.rewards, "groups": result.groups}


@document.register
def _identification_document(result: Identification) -> dict[str, Any]:
    found: dict[str, Any] = {
        "rewards": result.rewards,
        "identified": result.identified,
        "alternative": result.alternative,
    }
    if result.cause is not None and result.value_map is not None:
        found["cause"] = vars(result.cause)
        found |= matrix_document(result.value_map, result.P.states)
    if result.hidden is not None:
        found["hidden"] = result.hidden
    if result.dimension is not None:
        found |= {"dimension": result.dimension, "ambient_dimension": result.ambient_dimension}
    if result.bounds is not None:
        found["bounds"] = result.bounds
    return found


@describe.register
def _identification(result: Identification) -> Iterator[Block]:
    same = f"the same optimal actions for every {result.rewards} reward"
    if result.identified:
        yield Headline(f"identified: no other kernel has {same}", "yes")
    else:
        yield Headline(f"not identified: other kernels have {same}", "no")
    yield Text(_why(result))
    if result.dimension is not None:
        yield Text(
            f"The class has dimension {result.dimension:,}, in a space of kernels of dimension "
            f"{result.ambient_dimension:,}."
        )
    if result.alternative is not None:
        yield _changes(result.P, result.alternative, "An equivalent kernel", ("yours", "Q"))
    if (bounds := result.bounds_evidence()) is not None:
        yield from _bounds(result.P, bounds.ranges)


def _why(result: Identification) -> str:
    if len(result.P.states) == 1:
        return "With one state, there is only one kernel."
    if result.hidden is not None:
        return _why_hidden(result.P, result.hidden)
    if result.cause is not None:
        return _why_second(result.cause)
    return (
        "No state has a successor, other than itself, to which all its actions can lead, and the "
        "states at which every action can stay put form no pocket. This depends only on which "
        "probabilities are zero, so it holds at every discount."
    )


def _why_second(cause: Cause) -> str:
    states, y = some(cause.states), cause.successor
    if cause.kind == "restart":
        return (
            f"Every action at every state can lead to state {y}. No choice affects the part of "
            f"that chance which they all share, so it could as well go to state {states}."
        )
    if cause.kind == "common":
        return (
            f"Every action at state {states} can lead to state {y}. Some of that chance can go to "
            f"staying at {states} instead, if the rows that enter {states} make up for it."
        )
    one = len(cause.states) == 1
    pocket = f"State {states} is" if one else f"The {len(cause.states):,} states {states} are"
    return (
        f"{pocket} a pocket: every action there can stay put, and every row that enters from "
        f"outside can also lead to state {y}. Some of the chance of staying can go to {y} instead, "
        "if the rows that enter make up for it."
    )


def _why_hidden(P: Kernel, hidden: tuple[str, ...]) -> str:
    single = sum(len(actions) == 1 for actions in P.space.actions)
    if not single:
        return "Every state has a choice, so a reward can test each row directly (Corollary 4.3)."
    if not hidden:
        return (
            "A reward can test each row at a state with a choice. For each state with one action, "
            "a reward for visiting it changes some choice, which exposes its row (Corollary 4.3)."
        )
    which = f"state {hidden[0]}" if len(hidden) == 1 else f"each of {len(hidden):,} states"
    return (
        f"The row of {which}{'' if len(hidden) == 1 else f' ({some(hidden)})'} could be any "
        "distribution: the state has one action, and a reward for visiting it changes no choice. "
        "Every other row is determined (Theorem 4.2)."
    )


def _changes(given: Kernel, other: Kernel, caption: str, names: tuple[str, str]) -> Block:
    """Tabulate the rows of `other` that differ from `given`. `names` are those of the two."""
    changed = [i for i, (p, q) in enumerate(zip(given.rows, other.rows)) if p != q]
    if len(changed) < len(given.rows):
        caption += f", in the {counted(len(changed), 'row')} where it differs from {names[0]}"
    return kernel_table(other, caption, changed, name=names[1])


def _bounds(P: Kernel, asked: Sequence[Range]) -> Iterator[Block]:
    wide = [found for found in asked if found.low != found.high]
    shown = asked if len(asked) <= MAX_ROWS else wide

    def line(row: int, column: int) -> list[Cell]:
        place = P.states[P.space.owners[row]], P.space.action_of(row), P.states[column]
        return [*place, P.probability(*place)]

    if shown:
        lines = ([*line(found.row, found.column), found.low, found.high] for found in shown)
        header = ["state", "action", "next", "given", "least", "greatest"]
        caption = "Range of each probability over the class"
        if len(shown) > MAX_ROWS:
            caption += f" ({in_full('bounds')} gives them all)"
        yield summary(caption, header, lines, len(shown))
    if fixed := len(asked) - len(shown):
        rest = "The other" if shown else "All"
        yield Text(
            f"{rest} {fixed:,} of the probabilities asked for can take only the given value."
        )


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
    yield _changes(result.Q, result.nearest, "The nearest member of P's class", ("Q", "N"))


@describe.register
def _grouping(result: Grouping) -> Iterator[Block]:
    count = len(result.groups)
    classes = f"{count:,} {result.rewards} {'class' if count == 1 else 'classes'}"
    yield Headline(f"{classes} among {counted(len(result.kernels), 'kernel')}")
    for number, names in enumerate(result.groups, 1):
        yield Text(f"{number}: {', '.join(names)}")
