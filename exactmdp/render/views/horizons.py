"""Solutions for a fixed number of steps."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from exactmdp.formats.model_data import action_lists
from exactmdp.render.blocks import Block, Cell, Text, counted, in_full, summary
from exactmdp.render.presenters import describe, document
from exactmdp.render.views.solving import solution_blocks, solution_document
from exactmdp.solving.horizons import StagedSolution


def _runs(result: StagedSolution) -> Iterator[list[Cell]]:
    """Yield each run of steps with the same optimal actions, at the states where they change."""
    space = result.kernel.space
    for s, state in enumerate(space.states):
        chosen = [stage.rows[s] for stage in result.stages]
        steps = result.horizon
        for rows, run in groupby(chosen):
            if (length := len(list(run))) < result.horizon:
                span = f"{steps} to {steps - length + 1}" if length > 1 else str(steps)
                yield [state, span, ", ".join(map(space.action_of, rows))]
            steps -= length


@describe.register
def _staged(result: StagedSolution) -> Iterator[Block]:
    yield from solution_blocks(result)
    runs = list(_runs(result))
    change = "change as follows" if runs else "are the same at every step"
    yield Text(
        f"This is with {counted(result.horizon, 'step')} to go; {in_full('stages')} has every "
        f"step. The optimal actions {change}."
    )
    if runs:
        yield summary("", ["state", "steps to go", "optimal"], runs, len(runs))


@document.register
def _document(result: StagedSolution) -> dict[str, Any]:
    space = result.kernel.space
    stages = [
        {"steps": x.steps, "values": x.values, "optimal": action_lists(space, x.optimal)}
        for x in result.stages
    ]
    return solution_document(result) | {"horizon": result.horizon, "stages": stages}
