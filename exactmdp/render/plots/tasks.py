"""A comparison on tasks, as a chart of tasks against states."""

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from exactmdp.equivalence.tasks import TaskComparison
from exactmdp.render.plots import draw
from exactmdp.render.plots.kernels import discount_text
from exactmdp.render.plots.lettering import names, short_space
from exactmdp.render.plots.sheet import BLUE, ORANGE, RULE, Sheet
from exactmdp.render.views.tasks import tally

_MEANINGS = {
    "same optimal actions": "#f4f4f4",
    "not decided": "#a0a0a0",
    "Q has fewer ties: safe": BLUE,
    "Q allows an action that P does not": ORANGE,
}
_MOST_CELLS = 300  # along one axis
_MOST_LABELS = 30
_LONGEST_NAME = 24


@draw.register
def _tasks(result: TaskComparison, sheet: Sheet) -> None:
    sheet.title(f"{result.verdict.capitalize()} on tasks: {tally(result)}{discount_text(result.P)}")
    cells = _cells(result)
    count, n = cells.shape
    steps = [-(-size // _MOST_CELLS) for size in cells.shape]
    for axis, step in enumerate(steps):
        cells = np.maximum.reduceat(cells, np.arange(0, cells.shape[axis], step), axis)
    tasks = names(list(result.tasks), _LONGEST_NAME)
    states, side = short_space(result.P).states, max(14, min(28, 340 // max(count, n)))
    with sheet.chart("tasks", min(side * n, 420), min(side * count, 420)) as axes:
        palette = ListedColormap(list(_MEANINGS.values()))
        span = -0.5, cells.shape[1] * steps[1] - 0.5, cells.shape[0] * steps[0] - 0.5, -0.5
        axes.imshow(cells, palette, vmin=0, vmax=3, extent=span, interpolation="none")
        axes.set(xlabel="state", ylabel="task", aspect="auto")
        axes.grid(False)
        for ruler, labels in ((axes.xaxis, states), (axes.yaxis, tasks)):
            ticks = range(0, len(labels), -(-len(labels) // _MOST_LABELS))
            ruler.set_ticks(ticks, [sheet.label(labels[k]) for k in ticks])
        if max(count, n) <= _MOST_LABELS:
            axes.hlines(np.arange(count - 1) + 0.5, -0.5, n - 0.5, "white")
            axes.vlines(np.arange(n - 1) + 0.5, -0.5, count - 0.5, "white")
        if max(map(len, states)) > 2:
            axes.tick_params("x", labelrotation=90)
        keys = [Patch(facecolor=fill, edgecolor=RULE, label=x) for x, fill in _MEANINGS.items()]
        shown = [keys[k] for k in np.unique(cells).tolist()]
        axes.legend(handles=shown, loc="upper left", bbox_to_anchor=(1.02, 1), borderaxespad=0)
    if max(steps) > 1:
        sheet.caption(f"A cell shows the gravest of {steps[0]} tasks by {steps[1]} states.")


def _cells(result: TaskComparison) -> np.ndarray:
    """Return the position in `_MEANINGS` of each task at each state."""
    index = result.P.space.index
    cells = np.zeros((len(result.tasks), len(index)), np.int8)
    for row, (name, outcome) in zip(cells, result.tasks.items()):
        row[:] = outcome == "undecided"
        row[[index[state] for state in result.where.get(name, ())]] = 2
        row[[index[state] for state in result.unsafe.get(name, ())]] = 3
    return cells
