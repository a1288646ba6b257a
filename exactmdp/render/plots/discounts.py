"""Values and breakpoints over the discount."""

from bisect import bisect_left
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate, groupby, pairwise

import numpy as np
from matplotlib.axes import Axes
from scipy.sparse import eye_array
from scipy.sparse.linalg import spsolve

from exactmdp.algebra.linear.arrays import RowArrays
from exactmdp.render.blocks import counted
from exactmdp.render.plots import draw
from exactmdp.render.plots.lettering import ABOUT, GAMMA, MINUS, chosen_names, numeral, short_space
from exactmdp.render.plots.scales import chart_unit, ratio
from exactmdp.render.plots.sheet import GREY, HUES, TINTS, Sheet
from exactmdp.render.plots.tables import Tile, actions_text, labelled_table
from exactmdp.solving.discounts import Breakpoint, Sweep

_MAX_CURVES, _MAX_BREAKPOINTS, _MAX_STATES = 6, 16, 12
_DASHES = ("-", (0, (5, 2)), (0, (1, 1.2)), (0, (6, 1.5, 1, 1.5)), (0, (3, 1)), (0, (9, 2)))
_NEAR_ONE = 1 - 1e-7
_WIDTH = 340
_DENSE = 50  # states, up to which scipy's overhead exceeds a solve (benchmarks/pictures.py)
_LEADER = {"arrowstyle": "-", "color": GREY, "lw": 0.6, "shrinkB": 0, "patchA": None}


@draw.register
def _sweep(result: Sweep, sheet: Sheet) -> None:
    points, labels = result.breakpoints, result.kernel.states
    sheet.title(f"{counted(len(points), 'breakpoint')} in the discount")
    changes = (any(p.optimal[x] != result.blackwell[x] for p in points) for x in labels)
    changing = [s for s, changed in enumerate(changes) if changed]
    shown = sorted(list(dict.fromkeys([*changing, *range(len(labels))]))[:_MAX_CURVES])
    places = [point.approx for point in points]
    with sheet.chart("values", _WIDTH) as axes:
        _draw_curves(sheet, axes, result, places, shown)
        _draw_breakpoints(axes, places)
    some = f"The curves are those of {len(shown)} of the {len(labels):,} states."
    sheet.caption(
        some if len(shown) < len(labels) else "",
        f"The factor 1 {MINUS} {GAMMA} keeps the curves bounded.",
        "Each vertical line is a breakpoint." if points else "",
    )
    if len(points) <= 3 and len(labels) <= _MAX_STATES:
        _draw_intervals(sheet, result)
    elif points:
        _draw_changes(sheet, result, changing)


def rescaled_values(result: Sweep, gammas: Sequence[float]) -> tuple[np.ndarray, Fraction]:
    """Return (1 - gamma) V at each discount, in floats, and the unit that they are given in."""
    kernel, reward, space = result.kernel, result.reward, result.kernel.space
    paid = list(reward.expected(kernel.rows))
    once = np.isin(space.owners, reward.once)
    for i in np.flatnonzero(once):
        paid[i] /= 1 - (reward.discount or Fraction(0))
    unit = Fraction(max(max(paid), -min(paid)) or 1)
    rewards = np.array([ratio(r, unit) for r in paid])
    matrix = RowArrays(kernel.rows, len(space.states)).floats
    values, identity, solve = [], eye_array(len(space.states), format="csr"), spsolve
    if len(space.states) <= _DENSE:
        matrix, identity, solve = matrix.toarray(), identity.toarray(), np.linalg.solve
    for k, within in groupby(gammas, lambda x: bisect_left(result.breakpoints, Fraction(x))):
        optimal = result.intervals[k].optimal
        rows = [space.find_row(s, min(optimal[x])) for s, x in enumerate(space.states)]
        moves = matrix[rows]
        for gamma in within:
            earned = np.where(once, (1 - gamma) * rewards, rewards)[rows]
            values.append((1 - gamma) * solve(identity - gamma * moves, earned))
    return np.array(values), unit


def _draw_curves(
    sheet: Sheet, axes: Axes, result: Sweep, places: Sequence[float], shown: Sequence[int]
) -> None:
    steps = 80 if len(result.kernel.states) <= 300 else 24
    even = [1 - (k / steps) ** 1.5 for k in range(steps + 1)]  # denser where the curves bend
    gammas = sorted({min(gamma, _NEAR_ONE) for gamma in (*even, *places[:steps])})
    values, largest = rescaled_values(result, gammas)
    noun = "cost" if result.minimize else "value"
    unit, title = chart_unit(largest, f"(1 {MINUS} {GAMMA}) \N{MULTIPLICATION SIGN} optimal {noun}")
    scale = ratio(largest, unit)
    for s, hue, dashes in zip(shown, HUES, _DASHES):
        label = sheet.label(short_space(result.kernel).states[s])
        axes.plot(gammas, scale * values[:, s], color=hue, lw=1.6, linestyle=dashes, label=label)
    if np.ptp(values[:, shown]) < 1e-4:  # do not magnify the floats' errors
        axes.set_ylim(scale * (values[0, shown[0]] + np.array([-2e-4, 2e-4])))
    axes.set(xlim=(0, 1), xlabel=f"discount {GAMMA}", ylabel=title)
    axes.locator_params("y", nbins=6)
    axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), handlelength=3)


def _draw_breakpoints(axes: Axes, places: Sequence[float]) -> None:
    """Rule each breakpoint, and number the first few, fanning out those that are close."""
    edge = axes.get_xaxis_transform()
    axes.vlines(places, 0, 1, GREY, transform=edge, linewidth=0.6)
    feet = [_WIDTH * x for x in places[:_MAX_BREAKPOINTS]]
    for k, head in enumerate(accumulate(feet, lambda before, x: max(x, before + 19))):
        shift = min(head, _WIDTH - 19 * (len(feet) - k - 1)) - feet[k]
        name, at, by = _symbol(k + 1), (places[k], 1), (shift, 11 if shift else 5)
        leader = _LEADER if shift else None
        axes.annotate(name, at, by, edge, "offset points", leader, True, ha="center")


def _symbol(k: int) -> str:
    return GAMMA + "".join(chr(0x2080 + int(digit)) for digit in str(k))


def _place(k: int, point: Breakpoint) -> str:
    """Write a breakpoint. One that would round to 1 is given by its distance from 1."""
    exact = point.rational
    while point.width * 10**9 > min(point.interval[0], 1 - point.interval[1]):
        point = point.within(point.width / 2**32)
    value = point.interval[0]
    near_one = 1 - value < Fraction(1, 10**5)
    text = numeral(1 - value if near_one else value, 11, 6)
    sign = "=" if exact is not None and ABOUT not in text else ABOUT
    text = text.removeprefix(ABOUT)
    return f"{_symbol(k)} {sign} 1 {MINUS} {text}" if near_one else f"{_symbol(k)} {sign} {text}"


def _draw_intervals(sheet: Sheet, result: Sweep) -> None:
    """Tabulate every state's optimal actions, on each interval and at each breakpoint."""
    ends = ["0", *map(_symbol, range(1, len(result.intervals))), "1"]
    header, columns = [], []
    for k, (low, high) in enumerate(pairwise(ends)):
        if k:
            header.append(_place(k, result.breakpoints[k - 1]))
            columns.append(result.breakpoints[k - 1].optimal)
        header.append(f"({low}, {high})")
        columns.append(result.intervals[k].optimal)
    kernel, tints, rows = result.kernel, dict[tuple[str, ...], str](), []
    for s, x in enumerate(kernel.states):
        sets = [chosen_names(kernel, s, optimal[x]) for optimal in columns]
        for actions in sets[::2]:
            tints.setdefault(actions, TINTS[len(tints) % len(TINTS)])
        rows.append([Tile(actions_text(actions), tints.get(actions, "white")) for actions in sets])
    top = sheet.heading("The optimal actions")
    labelled_table(sheet, top, short_space(kernel).states, header, rows)
    sheet.caption("The last column is Blackwell optimal.")


def _draw_changes(sheet: Sheet, result: Sweep, changing: Sequence[int]) -> None:
    """List what changes at each of the first breakpoints."""
    kernel, labels, rows = result.kernel, [], []
    for k, point in enumerate(result.breakpoints[:_MAX_BREAKPOINTS], 1):
        stages = result.intervals[k - 1].optimal, point.optimal, result.intervals[k].optimal
        moved = [s for s in changing if len({at[kernel.states[s]] for at in stages}) > 1]
        s, more = moved[0], f" (+{len(moved) - 1:,} more)" if len(moved) > 1 else ""
        sets = (actions_text(chosen_names(kernel, s, at[kernel.states[s]])) for at in stages)
        labels.append(_place(k, point))
        rows.append([Tile(short_space(kernel).states[s] + more), *map(Tile, sets)])
    which = "each breakpoint" if len(rows) == len(result.breakpoints) else "the first breakpoints"
    top = sheet.heading(f"The optimal actions at {which}")
    labelled_table(sheet, top, labels, ["state", "below", "at", "above"], rows)
