"""A solution's values, with every optimal action."""

from collections import Counter

import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.ticker import MaxNLocator

from exactmdp.builders import grid_layout
from exactmdp.render.blocks import counted
from exactmdp.render.plots.grids import draw_grid
from exactmdp.render.plots.kernels import discount_text
from exactmdp.render.plots.lettering import actions_text, short_space
from exactmdp.render.plots.presenter import draw
from exactmdp.render.plots.readings import Readings
from exactmdp.render.plots.scales import chart_unit
from exactmdp.render.plots.sheet import BLUE, GREY, SMALL, Sheet
from exactmdp.render.plots.tables import ROW, chart_column, chart_rows
from exactmdp.solving.results import Solution

_MAX_BARS, _MAX_ACTIONS, _COLUMNS = 40, 12, 200
_MAX_SIDE = 500  # cells, beyond which a gridworld's arrows are smaller than a printer's dots


@draw.register
def _solution(solution: Solution, sheet: Sheet) -> None:
    kernel, values = solution.kernel, Readings(solution)
    sheet.title(f"Optimal {values.noun}s and actions{discount_text(kernel)}")
    layout = grid_layout(kernel)
    if layout is not None and max(layout.height, layout.width) <= _MAX_SIDE:
        legend = draw_grid(sheet, solution, values, layout)
    elif len(kernel.states) <= _MAX_BARS:
        _draw_bars(sheet, solution, values)
        legend = []
    else:
        legend = _draw_profile(sheet, solution, values)
    ties, undecided = len(solution.ties), len(solution.undecided)
    sheet.caption(
        *legend,
        f"Actions tie exactly at {counted(ties, 'state')}." if ties else "",
        f"? marks what is undecided, at {counted(undecided, 'state')}." if undecided else "",
        values.accuracy,
    )


def _draw_bars(sheet: Sheet, solution: Solution, values: Readings) -> None:
    space, (unit, title) = short_space(solution.kernel), chart_unit(values.largest, values.noun)
    states = range(len(space.states))
    numbers = [values.text(s, 11, 5) for s in states]
    actions = [actions_text([space.action_of(i) for i in solution.rows_at(s)], 5) for s in states]
    for s in values.undecided:
        actions[s] = f"? {actions[s]}"
    with sheet.chart("values", 180, ROW * len(states)) as axes:
        axes.barh(states, values.in_units(unit), 0.62, color=BLUE)
        axes.axvline(0, color=GREY, linewidth=0.8)
        axes.set_xlabel(title)
        axes.locator_params("x", nbins=3)
        chart_rows(sheet, axes, space.states)
        chart_column(sheet, axes, 10, numbers, values.noun)
        offset = 28 + sheet.width(values.noun, *numbers, size=SMALL)
        chart_column(sheet, axes, offset, actions, "optimal actions")


def _draw_profile(sheet: Sheet, solution: Solution, values: Readings) -> list[str]:
    """Draw the values along the states and, beneath them, where each action is optimal."""
    space, n = short_space(solution.kernel), len(values.numerators)
    used = [(s, space.action_of(i)) for s in range(n) for i in solution.rows_at(s)]
    undecided = values.undecided
    counts = Counter(action for s, action in used if s not in undecided)
    actions = sorted(action for action, _ in counts.most_common(_MAX_ACTIONS))
    lane = {name: k for k, name in enumerate([*actions, "?"] if undecided else actions)}
    marked = np.zeros((len(lane), min(n, _COLUMNS)), bool)
    for s, action in used:
        if (name := "?" if s in undecided else action) in lane:
            marked[lane[name], s * marked.shape[1] // n] = True
    # Of the points that would fall on one another, one is drawn.
    dots = list({(s * 400 // n, round(y * 150)): s for s, y in enumerate(values.shares)}.values())
    unit, title = chart_unit(values.largest, values.noun)
    with sheet.chart("values", 400, 150) as axes:
        heights = np.take(values.in_units(unit), dots)
        axes.plot(dots, heights, "o", color=BLUE, markersize=3 if n <= 400 else 1.3, mew=0)
        axes.set_ylabel(title)
        axes.xaxis.set_visible(False)
        strip = axes.inset_axes((0, -0.08 * (1 + len(lane)), 1, 0.08 * len(lane)), sharex=axes)
        colours = np.where(marked[..., None], to_rgba(BLUE), 1.0)
        extent = -0.5, n - 0.5, len(lane) - 0.5, -0.5
        strip.imshow(colours, extent=extent, origin="upper", aspect="auto", interpolation="none")
        strip.hlines(np.arange(0.5, len(lane) - 1), -0.5, n - 0.5, "white", linewidth=2)
        chart_rows(sheet, strip, list(lane))
        room = int(400 / (sheet.width(max(space.states, key=len), size=SMALL) + 30))
        strip.xaxis.set_major_locator(MaxNLocator(min(room, 6), integer=True))
        strip.xaxis.set_major_formatter(lambda s, _: sheet.label(space.states[int(s) % n]))
        strip.tick_params(bottom=True, grid_alpha=0)
    where = "somewhere in a block of states" if n > _COLUMNS else "at a state"
    legend = [f"A dark cell marks an action that is optimal {where}."]
    if len(actions) < len(counts):
        legend.append(f"These are the {len(actions)} most often optimal, of {len(counts):,}.")
    return legend
