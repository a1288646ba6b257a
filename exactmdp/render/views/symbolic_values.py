"""A policy's values as expressions."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from exactmdp.formats.model_data import action_lists, ranges_document
from exactmdp.render.blocks import Block, Cell, Headline, Table, counted, summary
from exactmdp.render.presenters import describe, document, sources
from exactmdp.render.views.model import actions_text
from exactmdp.solving.symbolic_values import SymbolicEvaluation

_KEYS = "values action_values advantages start expected_return occupancy action_occupancy"


@describe.register
def _describe(result: SymbolicEvaluation) -> Iterator[Block]:
    space, names, better = result.kernel.space, ", ".join(result.parameters), result.improvements
    if result.is_optimal:
        yield Headline(f"The policy is optimal for all {names}.", "yes")
    elif better:
        where = counted(len(better), "state")
        yield Headline(f"For some {names}, the policy can be improved at {where}.", "no")
    else:
        yield Headline(f"Evaluated. Whether the policy is optimal for all {names} is open.", "open")
    word = "cost" if result.minimize else "value"
    if result.expected_return is not None:
        title = f"expected {'cost' if result.minimize else 'return'} from the start"
        yield Table("", [title], [[result.expected_return]])
    columns: dict[str, Callable[[str], Cell]] = {word: result.values.__getitem__}
    if result.occupancy:
        columns["occupancy"] = result.occupancy.__getitem__
    if better:
        columns["better at times"] = lambda s: actions_text(space, s, better.get(s, ()))
    lines = ([s, *(cell(s) for cell in columns.values())] for s in space.states)
    yield summary("", ["state", *columns], lines, len(space.states))
    rows: Iterator[list[Cell]] = ([s, a, result.advantages[s][a]] for s, a in space.pairs())
    yield summary("", ["state", "action", "advantage"], rows, len(result.kernel.rows))


@document.register
def _document(result: SymbolicEvaluation) -> dict[str, Any]:
    return {
        "parameters": ranges_document(result.parameters),
        "minimize": result.minimize,
        "is_optimal": result.is_optimal,
        "improvements": action_lists(result.kernel.space, result.improvements),
        **{key: getattr(result, key) for key in _KEYS.split()},
    }


@sources.register
def _sources(result: SymbolicEvaluation) -> Iterable[object]:
    return *result.notes, result.kernel, result.reward, result.policy
