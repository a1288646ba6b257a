"""A solution's values, with every optimal action."""

from collections import Counter

import numpy as np
from matplotlib.transforms import Bbox, TransformedBbox

from exactmdp.builders import grid_layout
from exactmdp.render.blocks import counted
from exactmdp.render.plots import draw
from exactmdp.render.plots.grids import draw_grid
from exactmdp.render.plots.kernels import discount_text
from exactmdp.render.plots.lettering import short_space
from exactmdp.render.plots.readings import Readings
from exactmdp.render.plots.scales import chart_unit
from exactmdp.render.plots.sheet import BLUE, SMALL, Sheet
from exactmdp.render.plots.tables import ROW, actions_text, chart_column, chart_rows
from exactmdp.solving.horizons import StagedSolution
from exactmdp.solving.results import Solution

_MAX_BARS, _MAX_ACTIONS, _COLUMNS = 40, 12, 200
_MAX_SIDE = 500  # cells, beyond which a gridworld's arrows are smaller than a printer's dots


@draw.register
def _solution(solution: Solution, sheet: Sheet) -> None:
    kernel, values = solution.kernel, Readings(solution)
    sheet.title(f"Optimal {values.noun}s and actions{discount_text(kernel)}")
    steps = solution.horizon if isinstance(solution, StagedSolution) else 0
    layout = grid_layout(kernel)
    if layout is not None and max(layout.height, layout.width) <= _MAX_SIDE:
        legend = draw_grid(sheet, solution, values, layout)
    elif len(kernel.states) <= _MAX_BARS:
        legend = _draw_bars(sheet, solution, values)
    else:
        legend = _draw_profile(sheet, solution, values)
    ties, undecided = len(solution.ties), len(solution.undecided)
    sheet.caption(
        *legend,
        f"Actions tie exactly at {counted(ties, 'state')}." if ties else "",
        "Choosing freely among the ties can loop for ever." if solution.looping else "",
        f"This is with {counted(steps, 'step')} to go." if steps else "",
        f"? marks what is undecided, at {counted(undecided, 'state')}." if undecided else "",
        values.accuracy,
    )


def _draw_bars(sheet: Sheet, solution: Solution, values: Readings) -> list[str]:
    space, (unit, title) = short_space(solution.kernel), chart_unit(values.largest, values.noun)
    states = range(len(space.states))
    numbers = [values.text(s, 11, 5) for s in states]
    actions = [actions_text([space.action_of(i) for i in solution.rows_at(s)], 5) for s in states]
    actions = [f"? {text}" if s in values.undecided else text for s, text in enumerate(actions)]
    offset = 28 + sheet.width(values.noun, *numbers, size=SMALL)
    with sheet.chart("values", 180, ROW * len(states)) as axes:
        axes.hlines(states, 0, values.in_units(unit), BLUE, linewidth=10, capstyle="butt")
        axes.locator_params("x", nbins=3)
        axes.set_xlabel(title)
        axes.spines.left.set_visible(False)
        chart_rows(sheet, axes, space.states)
        chart_column(sheet, axes, 10, numbers)
        chart_column(sheet, axes, offset, actions)
    return ["Beside each bar are its number and the state's optimal actions."]


def _draw_profile(sheet: Sheet, solution: Solution, values: Readings) -> list[str]:
    """Draw the values along the states and, above them, where each action is optimal."""
    space, n = short_space(solution.kernel), len(values.numerators)
    used = [
        (s, None if s in values.undecided else space.action_of(i))
        for s in range(n)
        for i in solution.rows_at(s)
    ]
    counts = Counter(action for _, action in used if action is not None)
    actions = sorted(action for action, _ in counts.most_common(_MAX_ACTIONS))
    lanes = [None, *reversed(actions)] if values.undecided else actions[::-1]
    heights = {action: 1.08 + 0.08 * k for k, action in enumerate(lanes)}
    # Of the marks that would fall on one another, one is drawn.
    blocks = min(n, _COLUMNS)
    cells = sorted({(s * blocks // n, heights[a]) for s, a in used if a in heights})
    marks = [((block + 0.5) * n / blocks - 0.5, y) for block, y in cells]
    dots = list({(s * 400 // n, round(y * 150)): s for s, y in enumerate(values.shares)}.values())
    unit, title = chart_unit(values.largest, values.noun)
    with sheet.chart("values", 400, 150) as axes:
        levels = np.take(values.in_units(unit), dots)
        axes.plot(dots, levels, "o", color=BLUE, markersize=3 if n <= 400 else 1.3, mew=0)
        (strips,) = axes.plot(*zip(*marks), "|", transform=axes.get_xaxis_transform())
        strips.set(color=BLUE, markersize=10, markeredgewidth=400 / blocks)
        strips.set_clip_box(TransformedBbox(Bbox([[0, 1], [1, 9]]), axes.transAxes))
        for action, y in heights.items():
            name = "?" if action is None else sheet.label(action)
            axes.text(-0.015, y, name, transform=axes.transAxes, ha="right", va="center")
        axes.set(xlim=(-0.5, n - 0.5), ylabel=title)
        axes.locator_params("y", nbins=5)
        room = int(400 / (sheet.width(max(space.states, key=len), size=SMALL) + 30))
        axes.locator_params("x", nbins=min(room, 4), integer=True)
        named = dict[float, str](enumerate(space.states))
        axes.xaxis.set_major_formatter(lambda s, _: sheet.label(named.get(s, "")))
    where = "somewhere in a block of states" if n > _COLUMNS else "at a state"
    legend = [f"A dark cell marks an action that is optimal {where}."]
    if len(actions) < len(counts):
        legend.append(f"These are the {len(actions)} most often optimal, of {len(counts):,}.")
    return legend
