"""Whether its optimal actions determine a kernel."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from exactmdp.identifiability import Cause, EntryRange, Identification
from exactmdp.model import Kernel
from exactmdp.render.blocks import MAX_ROWS, Block, Cell, Headline, Text, in_full, some, summary
from exactmdp.render.presenters import describe, document, sources
from exactmdp.render.views.decimals import amount
from exactmdp.render.views.model import changed_rows
from exactmdp.render.views.value_maps import matrix_document


@sources.register
def _identification_sources(result: Identification) -> Iterable[object]:
    return [result.P]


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
    if result.within is not None:
        found["within"] = result.within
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
        yield changed_rows(result.P, result.alternative, "An equivalent kernel", ("yours", "Q"))
    if (bounds := result.bounds_evidence()) is not None:
        yield from _bounds(result.P, bounds.ranges, result.within)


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


def _bounds(P: Kernel, asked: Sequence[EntryRange], within: Fraction | None) -> Iterator[Block]:
    wide = [found for found in asked if found.low != found.high]
    shown = asked if len(asked) <= MAX_ROWS else wide

    def line(row: int, column: int) -> list[Cell]:
        place = P.states[P.space.owners[row]], P.space.action_of(row), P.states[column]
        return [*place, P.probability(*place)]

    def ends(found: EntryRange) -> list[Cell]:
        return [x if within is None else amount(x) for x in (found.low, found.high)]

    if shown:
        lines = ([*line(found.row, found.column), *ends(found)] for found in shown)
        header = ["state", "action", "next", "given"]
        header += ["least", "greatest"] if within is None else ["at least", "at most"]
        caption = "Range of each probability over the class"
        if len(shown) > MAX_ROWS:
            caption += f" ({in_full('bounds')} gives them all)"
        yield summary(caption, header, lines, len(shown))
    if within is not None and wide:
        yield Text(
            f"These limits are proved, and some member comes within {amount(within)} of each."
        )
    if fixed := len(asked) - len(shown):
        rest = "The other" if shown else "All"
        yield Text(
            f"{rest} {fixed:,} of the probabilities asked for can take only the given value."
        )
