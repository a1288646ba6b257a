"""Values and breakpoints over the discount, or over a parameter."""

from bisect import bisect_left
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from scipy.sparse import eye_array
from scipy.sparse.linalg import factorized

from exactmdp.algebra.linear.arrays import RowArrays
from exactmdp.algebra.roots import AlgebraicNumber
from exactmdp.render.blocks import counted
from exactmdp.render.plots import draw
from exactmdp.render.plots.lettering import (
    ABOUT,
    GAMMA,
    MINUS,
    chosen_names,
    clipped,
    numeral,
    short_space,
)
from exactmdp.render.plots.scales import chart_unit, ratio
from exactmdp.render.plots.sheet import GREY, HUES, TINTS, Sheet
from exactmdp.render.plots.tables import Tile, actions_text, labelled_table
from exactmdp.solving.optimizer.stopping import with_stops
from exactmdp.solving.sweeps import Breakpoint, Sweep, problem_of

_MAX_CURVES, _MAX_BREAKPOINTS, _MAX_STATES = 6, 16, 12
_DASHES = ("-", (0, (5, 2)), (0, (1, 1.2)), (0, (6, 1.5, 1, 1.5)), (0, (3, 1)), (0, (9, 2)))
_NEAR_ONE = 1 - 1e-7
_MARGIN = 1e-4  # of the range, kept clear of its ends, where values can have poles
_WIDTH = 340
_DENSE = 50  # states, up to which scipy's overhead exceeds a solve (benchmarks/pictures.py)
_LEADER = {
    "arrowstyle": "-",
    "color": GREY,
    "lw": 0.6,
    "shrinkB": 0,
    "patchA": None,
    "relpos": (0.5, 0),
}


@draw.register
def _sweep(result: Sweep, sheet: Sheet) -> None:
    points, labels, last = result.breakpoints, result.kernel.states, result.intervals[-1].optimal
    name = "the discount" if result.over is None else sheet.label(_letter(result))
    sheet.title(f"{counted(len(points), 'breakpoint')} in {name}")
    stages = [x.optimal for x in points] + [x.optimal for x in result.intervals]
    changing = [s for s, x in enumerate(labels) if any(sets[x] != last[x] for sets in stages)]
    shown = sorted(list(dict.fromkeys([*changing, *range(len(labels))]))[:_MAX_CURVES])
    places = [point.approx for point in points]
    span = _span(result, places)
    with sheet.chart("values", _WIDTH) as axes:
        cut = _draw_curves(sheet, axes, result, places, span, shown)
        _draw_breakpoints(axes, _letter(result), places, span)
    some = f"The curves are those of {len(shown)} of the {len(labels):,} states."
    sheet.caption(
        some if len(shown) < len(labels) else "",
        f"The factor 1 {MINUS} {GAMMA} keeps the curves bounded." if result.over is None else "",
        "Some values run off the chart." if cut else "",
        "Each vertical line is a breakpoint." if points else "",
    )
    if len(points) <= 3 and len(labels) <= _MAX_STATES:
        _draw_intervals(sheet, result)
    elif points:
        _draw_changes(sheet, result, changing)


def _letter(result: Sweep) -> str:
    return GAMMA if result.over is None else clipped(result.over, 14)


def _span(result: Sweep, places: Sequence[float]) -> tuple[float, float]:
    """Return the range, with an open end replaced by one a little beyond the breakpoints."""
    low, high = (
        None if x is None else x.approx
        for x in (result.intervals[0].low, result.intervals[-1].high)
    )
    known = [x for x in (low, *places, high) if x is not None] or [0.0]
    margin = (known[-1] - known[0]) / 4 or abs(known[0]) or 1
    return known[0] - margin if low is None else low, known[-1] + margin if high is None else high


def rescaled_values(result: Sweep, places: Sequence[float]) -> tuple[np.ndarray, Fraction]:
    """Return the values at each place in floats, and their unit.

    Over the discount they are multiplied by 1 - gamma.
    """
    problem = problem_of(result.kernel, result.reward, result.minimize, result.over)
    size = len(problem.choices)
    dense = size <= _DENSE
    identity = np.eye(size) if dense else eye_array(size, format="csr")
    values, units, matrix = [], [], None
    for x in map(Fraction, places):
        there = with_stops(problem.at(x), ())
        if matrix is None or problem.varying:
            matrix = RowArrays(there.rows, size).floats
            matrix = matrix.toarray() if dense else matrix
        rows = list(result.intervals[bisect_left(result.breakpoints, x)].rows)
        paid = [int(there.rewards[i]) for i in rows]
        largest = max(map(abs, paid))
        system = identity - float(there.gamma) * matrix[rows]
        solved = _solved(system, np.array([r / (largest or 1) for r in paid]))
        values.append(solved * (1 if result.over else float(1 - x)))
        units.append(largest * problem.unit(x))
    unit = max(units) or Fraction(1)
    shares = np.array([[ratio(own, unit)] for own in units])
    return np.array(values) * (-shares if result.minimize else shares), unit


def _solved(system: Any, right: np.ndarray) -> np.ndarray:
    """Return NaN, which leaves a gap in the curves, if a chance of stopping is lost in rounding."""
    try:
        if isinstance(system, np.ndarray):
            return np.linalg.solve(system, right)
        return np.asarray(factorized(system.tocsc())(right))
    except (np.linalg.LinAlgError, RuntimeError):
        return np.full(len(right), np.nan)


def _samples(result: Sweep, places: Sequence[float], low: float, high: float) -> list[float]:
    """Return where to draw, strictly inside the range."""
    steps = 80 if len(result.kernel.states) <= 300 else 24
    if result.over is None:
        even = [1 - (k / steps) ** 1.5 for k in range(steps + 1)]  # denser where the curves bend
        return sorted({min(gamma, _NEAR_ONE) for gamma in (*even, *places[:steps])})
    edge = (high - low) * _MARGIN
    # A total can jump at a breakpoint, so the corners are drawn from just beside it.
    beside = [x + side * edge for x in places[:steps] for side in (-1, 1)]
    even = np.linspace(low + edge, high - 2 * edge, steps + 1).tolist()
    return sorted({x for x in (*even, *beside) if low < x < high})


def _draw_curves(
    sheet: Sheet,
    axes: Axes,
    result: Sweep,
    places: Sequence[float],
    span: tuple[float, float],
    shown: Sequence[int],
) -> bool:
    """Draw some states' values, and tell whether any is too steep near an end to be shown whole."""
    samples = _samples(result, places, *span)
    values, largest = rescaled_values(result, samples)
    values = values[:, shown]
    known = np.nan_to_num(values)
    inner = known[np.abs(np.array(samples) - sum(span) / 2) < 0.48 * (span[1] - span[0])]
    cut = result.over is not None and np.abs(known).max() > 4 * np.abs(inner).max()
    noun = f"optimal {'cost' if result.minimize else 'value'}"
    if result.over is None:
        noun = f"(1 {MINUS} {GAMMA}) \N{MULTIPLICATION SIGN} {noun}"
    else:
        peak = np.abs(inner if cut else known).max() or 1.0
        values, inner, largest = values / peak, inner / peak, largest * Fraction(peak)
    unit, title = chart_unit(largest, noun)
    scale = ratio(largest, unit)
    for s, curve, hue, dashes in zip(shown, values.T, HUES, _DASHES):
        label = sheet.label(short_space(result.kernel).states[s])
        axes.plot(samples, scale * curve, color=hue, lw=1.6, linestyle=dashes, label=label)
    if cut:
        axes.set_ylim(scale * (inner.min() - 0.1), scale * (inner.max() + 0.1))
    elif np.ptp(values) < 1e-4:  # do not magnify the floats' errors
        axes.set_ylim(scale * (values[0, 0] + np.array([-2e-4, 2e-4])))
    name = f"discount {GAMMA}" if result.over is None else sheet.label(_letter(result))
    axes.set(xlim=span, xlabel=name, ylabel=title)
    axes.locator_params("y", nbins=6)
    axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), handlelength=3)
    return bool(cut)


def _draw_breakpoints(
    axes: Axes, letter: str, places: Sequence[float], span: tuple[float, float]
) -> None:
    """Rule each breakpoint, and number the first few, fanning out those that are close."""
    edge = axes.get_xaxis_transform()
    axes.vlines(places, 0, 1, GREY, transform=edge, linewidth=0.6 if len(places) < 60 else 0.2)
    feet = [_WIDTH * (x - span[0]) / (span[1] - span[0]) for x in places[:_MAX_BREAKPOINTS]]
    for k, head in enumerate(accumulate(feet, lambda before, x: max(x, before + 19))):
        shift = min(head, _WIDTH - 19 * (len(feet) - k - 1)) - feet[k]
        name, at, by = _symbol(letter, k + 1), (places[k], 1), (shift, 11 if shift else 5)
        leader = _LEADER if shift else None
        axes.annotate(name, at, by, edge, "offset points", leader, True, ha="center")


def _symbol(name: str, k: int) -> str:
    return name[0] + "".join(chr(0x2080 + int(digit)) for digit in str(k))


def _place(name: str, point: Breakpoint) -> str:
    """Write a breakpoint. One that would round to 1 is given by its distance from 1."""
    exact = point.rational
    while point.width * 10**9 > min(abs(point.interval[0]), abs(1 - point.interval[1])):
        point = point.within(point.width / 2**32)
    value = point.interval[0]
    near_one = 0 < 1 - value < Fraction(1, 10**5)
    text = numeral(1 - value if near_one else value, 11, 6)
    sign = "=" if exact is not None and ABOUT not in text else ABOUT
    text = text.removeprefix(ABOUT)
    return f"{name} {sign} 1 {MINUS} {text}" if near_one else f"{name} {sign} {text}"


def _end(end: AlgebraicNumber | None, sign: str) -> str:
    return f"{sign}\N{INFINITY}" if end is None else numeral(end.interval[0])


def _draw_intervals(sheet: Sheet, result: Sweep) -> None:
    """Tabulate every state's optimal actions, on each interval and at each breakpoint."""
    inner = (_symbol(_letter(result), k) for k in range(1, len(result.intervals)))
    ends = [_end(result.intervals[0].low, MINUS), *inner, _end(result.intervals[-1].high, "")]
    header, columns = [], []
    for k, (low, high) in enumerate(pairwise(ends)):
        if k:
            header.append(_place(low, result.breakpoints[k - 1]))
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
    if result.blackwell:
        sheet.caption("The last column is Blackwell optimal.")


def _draw_changes(sheet: Sheet, result: Sweep, changing: Sequence[int]) -> None:
    """List what changes at each of the first breakpoints."""
    kernel, labels, rows = result.kernel, [], []
    for k, point in enumerate(result.breakpoints[:_MAX_BREAKPOINTS], 1):
        stages = result.intervals[k - 1].optimal, point.optimal, result.intervals[k].optimal
        moved = [s for s in changing if len({at[kernel.states[s]] for at in stages}) > 1]
        s, more = moved[0], f" (+{len(moved) - 1:,} more)" if len(moved) > 1 else ""
        sets = (actions_text(chosen_names(kernel, s, at[kernel.states[s]])) for at in stages)
        labels.append(_place(_symbol(_letter(result), k), point))
        rows.append([Tile(short_space(kernel).states[s] + more), *map(Tile, sets)])
    which = "each breakpoint" if len(rows) == len(result.breakpoints) else "the first breakpoints"
    top = sheet.heading(f"The optimal actions at {which}")
    labelled_table(sheet, top, labels, ["state", "below", "at", "above"], rows)
