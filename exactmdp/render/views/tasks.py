"""A comparison on tasks: the count of each outcome, and the table."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from exactmdp.equivalence.tasks import TaskComparison
from exactmdp.errors import option
from exactmdp.render.blocks import Block, Cell, Headline, Text, counted, some, summary
from exactmdp.render.presenters import describe, document, sources
from exactmdp.render.views.equivalence import TONES, result_document, witness_blocks

OUTCOMES = ("different", "within", "undecided", "same")
"""The order in which tasks are shown."""

_MEANINGS = {
    "different": "at the states listed, Q calls an action optimal that is not optimal under P",
    "within": "at the states listed Q has fewer ties than P, and planning in Q is safe",
}


@sources.register
def _sources(result: TaskComparison) -> Iterable[object]:
    return (*result.family.notes, result.P, result.Q)


@document.register
def _document(result: TaskComparison) -> dict[str, Any]:
    table = {"tasks": result.tasks, "where": result.where, "unsafe": result.unsafe}
    return {"results": [result_document(result) | table], "tasks": result.tasks}


def tally(result: TaskComparison) -> str:
    """Count the tasks of each outcome that occurs."""
    counts = Counter[str](result.tasks.values())
    return ", ".join(f"{counts[x]:,} {x}" for x in reversed(OUTCOMES) if counts[x])


def in_order(result: TaskComparison) -> list[str]:
    """Return the tasks, those that differ most gravely first."""
    return sorted(result.tasks, key=lambda name: OUTCOMES.index(result.tasks[name]))


def _headline(result: TaskComparison) -> str:
    count, safe = len(result.tasks), not (result.unsafe or result.reason)
    every = "the task" if count == 1 else "both tasks" if count == 2 else f"all {count:,} tasks"
    if result.verdict == "equivalent":
        return f"the same optimal actions for {every}"
    if safe:
        return f"only in ties, so planning in Q is safe for {every} ({tally(result)})"
    return f"of {counted(count, 'task')}, {tally(result)}"


@describe.register
def _describe(result: TaskComparison) -> Iterator[Block]:
    yield Headline(f"{result.verdict}: {_headline(result)}", TONES[result.verdict])
    if result.reason is not None:
        yield Text(f"Stopped: {result.reason}. A larger {option('timeout')} covers more.")
    if result.verdict == "equivalent":
        return

    def line(name: str) -> list[Cell]:
        states = result.unsafe.get(name) or result.where.get(name, ())
        more = f" ({len(states):,} states)" if len(states) > 6 else ""
        return [name, result.tasks[name], some(states, 6) + more]

    header = ["task", "optimal actions", "where"]
    yield summary("Tasks", header, map(line, in_order(result)), len(result.tasks))
    for outcome, meaning in _MEANINGS.items():
        if outcome in result.tasks.values():
            yield Text(f"{outcome}: {meaning}.")
    yield from witness_blocks(result)
