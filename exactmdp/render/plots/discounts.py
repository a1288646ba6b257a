"""Values and breakpoints over the discount."""

from bisect import bisect_left
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate, pairwise

import numpy as np
from scipy.sparse import csr_array, eye_array
from scipy.sparse.linalg import spsolve

from exactmdp.render.blocks import counted
from exactmdp.render.plots.lettering import (
    ABOUT,
    GAMMA,
    MINUS,
    actions_text,
    chosen_names,
    numeral,
    short_space,
)
from exactmdp.render.plots.scales import Chart, Scale, margin, ratio
from exactmdp.render.plots.sheet import GREY, HUES, SMALL, TINTS, Box, Sheet
from exactmdp.render.plots.tables import Cell, labelled_table
from exactmdp.solving.discounts import Breakpoint, Sweep

_MAX_CURVES, _MAX_BREAKPOINTS, _MAX_STATES = 6, 16, 12
_DASHES = ("-", (0, (5, 2)), (0, (1, 1.2)), (0, (6, 1.5, 1, 1.5)), (0, (3, 1)), (0, (9, 2)))
_NEAR_ONE = 1 - 1e-7


def draw(sheet: Sheet, result: Sweep) -> None:
    points, labels = result.breakpoints, result.kernel.states
    sheet.title(f"{counted(len(points), 'breakpoint')} in the discount")
    changing = [
        s
        for s, x in enumerate(labels)
        if any(point.optimal[x] != result.blackwell[x] for point in points)
    ]
    others = sorted(set(range(len(labels))).difference(changing))
    shown = sorted([*changing, *others][:_MAX_CURVES])
    places = [point.approx for point in points]
    chart = _draw_curves(sheet, result, places, shown)
    _draw_breakpoints(chart, places)
    sheet.caption(
        f"The curves are those of {len(shown)} of the {len(labels):,} states."
        * (len(shown) < len(labels)),
        f"The factor 1 {MINUS} {GAMMA} keeps the curves bounded.",
        "Each vertical line is a breakpoint." * bool(points),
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
    starts = list(accumulate((len(row.columns) for row in kernel.rows), initial=0))
    chances = [x / row.denominator for row in kernel.rows for x in row.numerators]
    columns = [c for row in kernel.rows for c in row.columns]
    matrix = csr_array((chances, columns, starts), shape=(len(paid), len(space.states)))
    values = []
    for gamma in gammas:
        optimal = result.intervals[bisect_left(result.breakpoints, Fraction(gamma))].optimal
        rows = [space.find_row(s, min(optimal[x])) for s, x in enumerate(space.states)]
        system = eye_array(len(rows), format="csr") - gamma * matrix[rows]
        earned = np.where(once, (1 - gamma) * rewards, rewards)[rows]
        values.append((1 - gamma) * spsolve(system, earned))
    return np.array(values), unit


def _draw_curves(
    sheet: Sheet, result: Sweep, places: Sequence[float], shown: Sequence[int]
) -> Chart:
    steps = 80 if len(result.kernel.states) <= 300 else 24
    even = [1 - (k / steps) ** 1.5 for k in range(steps + 1)]  # denser where the curves bend
    gammas = sorted({min(gamma, _NEAR_ONE) for gamma in (*even, *places[:steps])})
    values, unit = rescaled_values(result, gammas)
    curves = values[:, shown].T
    pad = max(0.05 * np.ptp(curves), 1e-4)
    low, high = curves.min() - pad, curves.max() + pad
    ticks = Scale(Fraction(low) * unit, Fraction(high) * unit).ticks()
    left, top = margin(sheet, ticks), sheet.bottom + 12 * bool(places)
    chart = Chart(sheet, Box(left, top, left + 340, top + 180))
    chart.x_axis(Scale(0, 1).ticks(), f"discount {GAMMA}")
    noun = "cost" if result.minimize else "value"
    chart.y_axis(ticks, f"(1 {MINUS} {GAMMA}) \N{MULTIPLICATION SIGN} optimal {noun}")
    for k, (s, curve) in enumerate(zip(shown, curves)):
        path = [chart.at(x, (y - low) / (high - low)) for x, y in zip(gammas, curve)]
        x, y = chart.box.right + 12, top + 6 + 14 * k
        sheet.lines([path, [(x, y), (x + 24, y)]], HUES[k], linewidths=1.6, linestyles=[_DASHES[k]])
        sheet.text((x + 30, y), short_space(result.kernel).states[s], SMALL, "left")
    return chart


def _draw_breakpoints(chart: Chart, places: Sequence[float]) -> None:
    """Rule each breakpoint, and number the first few, fanning out those that are close."""
    sheet, top = chart.sheet, chart.box.top
    sheet.lines([[chart.at(x, 0), chart.at(x, 1)] for x in places], GREY, linewidths=0.6)
    feet = [chart.at(x, 1)[0] for x in places[:_MAX_BREAKPOINTS]]
    heads = list(accumulate(feet, lambda before, x: max(x, before + 19)))
    heads = [min(x, chart.box.right - 19 * (len(feet) - k)) for k, x in enumerate(heads, 1)]
    sheet.lines([[(x, top), (h, top - 9)] for x, h in zip(feet, heads)], GREY, linewidths=0.6)
    for k, x in enumerate(heads, 1):
        sheet.text((x, top - 16), _symbol(k), SMALL)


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
    return f"{_symbol(k)} {sign} {f'1 {MINUS} ' * near_one}{text.removeprefix(ABOUT)}"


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
        rows.append([Cell(actions_text(actions), tints.get(actions, "white")) for actions in sets])
    top = sheet.heading("The optimal actions")
    labelled_table(sheet, top, short_space(kernel).states, header, rows)
    sheet.caption("The last column is Blackwell optimal.")


def _draw_changes(sheet: Sheet, result: Sweep, changing: Sequence[int]) -> None:
    """List what changes at each of the first breakpoints."""
    kernel, labels, rows = result.kernel, [], []
    for k, point in enumerate(result.breakpoints[:_MAX_BREAKPOINTS], 1):
        stages = result.intervals[k - 1].optimal, point.optimal, result.intervals[k].optimal
        moved = [s for s in changing if len({at[kernel.states[s]] for at in stages}) > 1]
        s, more = moved[0], f" (+{len(moved) - 1:,} more)" * (len(moved) > 1)
        sets = (actions_text(chosen_names(kernel, s, at[kernel.states[s]])) for at in stages)
        labels.append(_place(k, point))
        rows.append([Cell(short_space(kernel).states[s] + more), *map(Cell, sets)])
    whole = len(rows) == len(result.breakpoints)
    top = sheet.heading(
        f"The optimal actions at {'each' if whole else 'the first'} breakpoint{'s' * (not whole)}"
    )
    labelled_table(sheet, top, labels, ["state", "below", "at", "above"], rows)
