"""Solutions and evaluations."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from math import ceil, floor
from typing import Any

from exactmdp.algebra.numbers import decimal_text, integer_text
from exactmdp.formats.model_data import action_lists
from exactmdp.render.blocks import Block, Cell, Headline, Text, counted, inline, some, summary
from exactmdp.render.presenters import describe, document, sources
from exactmdp.render.views.model import actions_text
from exactmdp.solving import Evaluation, Solution
from exactmdp.solving.results import Valued

_PLACES = 6
_LONGEST_BOUND = 10**30


def _action_table(result: Valued) -> Block:
    rows: Iterator[list[Cell]] = (
        [s, a, result.action_values[s][a], result.advantages[s][a]]
        for s, a in result.kernel.space.pairs()
    )
    header = ["state", "action", "action value", "advantage"]
    return summary("", header, rows, len(result.kernel.rows))


@describe.register
def _values(result: Valued) -> list[Block]:
    return [_action_table(result)]


@document.register
def _value_document(result: Valued) -> dict[str, Any]:
    return {
        "values": result.values,
        "action_values": result.action_values,
        "advantages": result.advantages,
    }


def _bound(value: Fraction, upward: bool) -> str:
    """Round outward, so that what is shown is still a bound."""
    if abs(value) > _LONGEST_BOUND:
        return f"~{decimal_text(value, 10)}"
    scaled = (ceil if upward else floor)(value * 10**_PLACES)
    digits = integer_text(abs(scaled)).zfill(_PLACES + 1)
    return f"{'-' if scaled < 0 else ''}{digits[:-_PLACES]}.{digits[-_PLACES:]}"


def _solution_headline(result: Solution) -> Headline:
    if result.undecided:
        return Headline(f"Undecided at {counted(len(result.undecided), 'state')}.", "open")
    ties = f"actions tie at {counted(len(result.ties), 'state')}"
    found = ties if result.ties else "every state has one optimal action"
    return Headline(f"Solved{' for least cost' if result.minimize else ''}: {found}.", "yes")


@describe.register
def solution_blocks(result: Solution) -> Iterator[Block]:
    """Explain a solution."""
    states, space = result.kernel.states, result.kernel.space

    def line(s: int) -> list[Cell]:
        actions = ", ".join(map(space.action_of, result.rows_at(s)))
        cells: list[Cell] = [
            states[s],
            f"undecided: {actions}" if states[s] in result.undecided else actions,
        ]
        if result.looping:
            cells.append(space.action_of(result.chosen[s]))
        if result.exact:
            return [*cells, result.values[states[s]]]
        low, high = result.intervals[states[s]]
        return [*cells, _bound(low, upward=False), _bound(high, upward=True)]

    word = "cost" if result.minimize else "value"
    header = ["state", "optimal", *([word] if result.exact else [f"{word} at least", "at most"])]
    if result.looping:
        header.insert(2, "policy")
    yield _solution_headline(result)
    yield summary("", header, map(line, range(len(states))), len(states))
    if result.exact:
        yield _action_table(result)
    if result.looping:
        yield Text(
            f"Choosing freely among the tied actions can loop for ever, at "
            f'{some(result.looping)}. The column "policy" attains the {word}s.'
        )
    if result.undecided:
        yield Text(
            f"At {some(list(result.undecided))} several actions may be "
            f"optimal, and {result.reason}. All other states are proved."
        )


@document.register
def solution_document(result: Solution) -> dict[str, Any]:
    """Return the JSON of a solution."""
    space = result.kernel.space
    listed = {x: list(map(space.action_of, result.rows_at(s))) for s, x in enumerate(space.states)}
    undecided = {state: listed.pop(state) for state in result.undecided}
    found: dict[str, Any] = {"minimize": result.minimize, "optimal": listed}
    if not undecided:
        found["policy"] = dict(zip(space.states, map(space.action_of, result.chosen)))
    if result.kernel.discount == 1:
        found["looping"] = result.looping
    if result.exact:
        return found | _value_document(result)
    found |= {"intervals": result.intervals, "undecided": undecided}
    return found | ({"reason": result.reason} if undecided else {})


@describe.register
def _evaluation(result: Evaluation) -> Iterator[Block]:
    space, occupancy, better = result.kernel.space, result.occupancy, result.improvements
    if better:
        where = counted(len(better), "state")
        yield Headline(f"The policy is not optimal: it can be improved at {where}.", "no")
    else:
        yield Headline("The policy is optimal.", "yes")
    if result.expected_return is not None:
        word = "cost" if result.minimize else "return"
        yield Text(f"Expected {word} from the start: {inline(result.expected_return)}.")
    columns: dict[str, Callable[[str], Cell]] = {"state": str}
    columns["cost" if result.minimize else "value"] = result.values.__getitem__
    if occupancy:
        columns["occupancy"] = occupancy.__getitem__
    if better:
        columns["better actions"] = lambda s: actions_text(space, s, better.get(s, ()))
    rows = ([cell(s) for cell in columns.values()] for s in space.states)
    yield summary("", list(columns), rows, len(space.states))
    yield _action_table(result)


@document.register
def _evaluation_document(result: Evaluation) -> dict[str, Any]:
    return {
        "minimize": result.minimize,
        "is_optimal": result.is_optimal,
        "improvements": action_lists(result.kernel.space, result.improvements),
        **_value_document(result),
        "start": result.start,
        "expected_return": result.expected_return,
        "occupancy": result.occupancy,
        "action_occupancy": result.action_occupancy,
    }


@sources.register
def _evaluation_sources(result: Evaluation) -> Iterable[object]:
    return *result.notes, result.kernel, result.reward, result.policy


@sources.register
def _sources(result: Solution) -> Iterable[object]:
    return result.kernel, result.reward
