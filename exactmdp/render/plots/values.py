"""A solution's values, with every optimal action."""

from collections import Counter

import numpy as np
from matplotlib.colors import to_rgba

from exactmdp.builders import grid_layout
from exactmdp.render.blocks import counted
from exactmdp.render.plots.grids import draw_grid
from exactmdp.render.plots.heat import column_labels
from exactmdp.render.plots.kernels import discount_text
from exactmdp.render.plots.lettering import actions_text, short_space
from exactmdp.render.plots.readings import Readings
from exactmdp.render.plots.scales import Chart, Scale, image, margin
from exactmdp.render.plots.sheet import BLUE, SMALL, Box, Sheet
from exactmdp.render.plots.tables import ROW, bars, row_labels
from exactmdp.solving.results import Solution

_MAX_BARS, _MAX_ACTIONS, _COLUMNS = 40, 12, 200
_MAX_SIDE = 500  # cells, beyond which a gridworld's arrows are smaller than a printer's dots


def draw(sheet: Sheet, solution: Solution) -> None:
    kernel, values = solution.kernel, Readings(solution)
    sheet.title(f"Optimal {values.noun}s and actions{discount_text(kernel)}")
    layout = grid_layout(kernel)
    if layout is not None and max(layout.height, layout.width) <= _MAX_SIDE:
        legend = draw_grid(sheet, solution, values, layout)
    elif len(kernel.states) <= _MAX_BARS:
        legend = _draw_bars(sheet, solution, values)
    else:
        legend = _draw_profile(sheet, solution, values)
    ties, unsettled = len(solution.ties), len(solution.unsettled)
    sheet.caption(
        legend,
        f"Actions tie exactly at {counted(ties, 'state')}." * bool(ties),
        f"? marks what is undecided, at {counted(unsettled, 'state')}." * bool(unsettled),
        values.accuracy,
    )


def _draw_bars(sheet: Sheet, solution: Solution, values: Readings) -> str:
    space, top = short_space(solution.kernel), sheet.bottom + 10
    states = range(len(space.states))
    left = sheet.width("state", *space.states, size=SMALL, bold=True) + 8
    row_labels(sheet, (left - 8, top), space.states)
    scale = Scale(min(0, *values.numerators), max(0, *values.numerators))
    bars(sheet, (left, top), 180, scale, values.numerators)
    sheet.text((left - 8, top - 8), "state", SMALL, "right", bold=True)
    columns = {
        values.noun: [values.text(s, 11, 5) for s in states],
        "optimal actions": [
            "? " * (s in solution.unsettled)
            + actions_text([space.action_of(i) for i in solution.rows_at(s)], 5)
            for s in states
        ],
    }
    left += 190
    for title, texts in columns.items():
        sheet.text((left, top - 8), title, SMALL, "left", bold=True)
        for s, text in enumerate(texts):
            sheet.text((left, top + (s + 0.5) * ROW), text, SMALL, "left")
        left += sheet.width(title, *texts, size=SMALL) + 18
    return ""


def _draw_profile(sheet: Sheet, solution: Solution, values: Readings) -> str:
    """Draw the values along the states and, beneath them, where each action is optimal."""
    space, n = short_space(solution.kernel), len(values.numerators)
    used = [(s, space.action_of(i)) for s in range(n) for i in solution.rows_at(s)]
    counts = Counter(action for s, action in used if s not in solution.unsettled)
    actions = sorted(action for action, _ in counts.most_common(_MAX_ACTIONS))
    ticks, top = values.scale.ticks(), sheet.bottom
    left = max(margin(sheet, ticks), sheet.width(*actions, size=SMALL) + 8)
    chart = Chart(sheet, Box(left, top, left + 400, top + 150))
    chart.y_axis(ticks, values.noun)
    # Points that would fall on one another are drawn once.
    dots = {(round((s + 0.5) / n * 400), round(y * 150)) for s, y in enumerate(values.shares)}
    points = [chart.at(x / 400, y / 150) for x, y in sorted(dots)]
    sheet.marks(points, "o", 3 if n <= 400 else 1.3, BLUE)
    lane = {name: k for k, name in enumerate(actions + ["?"] * bool(solution.unsettled))}
    marked = np.zeros((len(lane), min(n, _COLUMNS)), bool)
    for s, action in used:
        if (name := "?" if s in solution.unsettled else action) in lane:
            marked[lane[name], s * marked.shape[1] // n] = True
    box = Box(left, top + 162, left + 400, top + 162 + 12 * len(lane))
    image(sheet, box, np.where(marked[..., None], to_rgba(BLUE), 1.0))
    heights = [box.top + 12 * k for k in range(1, len(lane))]
    sheet.lines([[(box.left, y), (box.right, y)] for y in heights], "white", linewidths=2)
    row_labels(sheet, (left - 5, box.top), list(lane), 12)
    column_labels(sheet, box, space.states)
    where = "somewhere in a block of states" if n > _COLUMNS else "at a state"
    legend = f"A dark cell marks an action that is optimal {where}."
    if len(actions) < len(counts):
        legend += f" These are the {len(actions)} most often optimal, of {len(counts):,}."
    return legend
