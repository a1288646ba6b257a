"""The regret: as a bracket, by task, or over the weights."""

import math
from collections.abc import Sequence
from fractions import Fraction

from matplotlib.axes import Axes

from exactmdp.algebra.numbers import decimal_text
from exactmdp.losses import Regret
from exactmdp.render.plots import draw, lettering
from exactmdp.render.plots.scales import ORANGES, chart_unit, ratio
from exactmdp.render.plots.sheet import BLUE, GREY, INK, ORANGE, RULE, TINTS, Sheet
from exactmdp.render.plots.tables import ROW, chart_column, chart_rows
from exactmdp.render.views.decimals import amount
from exactmdp.render.views.losses import scope

_MAX_BARS, _MAX_LABEL = 30, 40


@draw.register
def _regret(result: Regret, sheet: Sheet) -> None:
    ends = dict.fromkeys(decimal_text(end, 4) for end in (result.lower, result.upper))
    exact = all(Fraction(text) in (result.lower, result.upper) for text in ends)
    sheet.title(f"Regret {'' if exact else 'about '}{' to '.join(ends)}", scope(result))
    if result.rewards == "all":
        legend = _draw_bracket(sheet, result)
    elif result.rewards == "tasks":
        losses = [(name, loss.worst, loss.best) for name, loss in result.tasks.items()]
        legend = [
            "The whole bar is the loss of the worst of Q's optimal policies, and its dark part "
            "that of the best.",
            _draw_bars(sheet, result, losses, "tasks"),
        ]
    else:
        legend = _draw_corners(sheet, result)
    sheet.caption(*legend)


def _mark_limit(axes: Axes, result: Regret, unit: Fraction, upright: bool = True) -> str:
    limit = result.at_most
    if limit is None or not 0 <= limit <= 4 * result.upper:
        return ""
    line = axes.axvline if upright else axes.axhline
    line(ratio(limit, unit), color=INK, linestyle="--", linewidth=1)
    return f"The dashed line is the limit, {amount(limit)}."


def _draw_bracket(sheet: Sheet, result: Regret) -> list[str]:
    unit, title = chart_unit(result.upper, "loss")
    low, high = ratio(result.lower, unit), ratio(result.upper, unit)
    with sheet.chart("bracket", 360, 44) as axes:
        axes.barh(0, low, 0.5, color=BLUE)
        axes.barh(0, high - low, 0.5, left=low, color=TINTS[0])
        limit = _mark_limit(axes, result, unit)
        axes.set(xlabel=title, yticks=[], ylim=(-0.5, 0.5))
        axes.set_xlim(0, 1.05 * axes.get_xlim()[1] if high else 1)
        axes.spines.left.set_visible(False)
    return [
        "A known reward loses as much as the dark part. The worst loss lies in the light part, "
        "and no reward loses more.",
        f"No model can lose more than {decimal_text(1 / (1 - result.P.gamma))}.",
        limit,
    ]


def _draw_bars(
    sheet: Sheet, result: Regret, losses: Sequence[tuple[str, Fraction, Fraction]], what: str
) -> str:
    names, worst, best = zip(*sorted(losses, key=lambda loss: -loss[1])[:_MAX_BARS])
    unit, title = chart_unit(result.upper, "loss")
    rows = range(len(names))
    with sheet.chart("losses", 260, ROW * len(names)) as axes:
        for ends, colour in ((worst, TINTS[0]), (best, BLUE)):
            axes.barh(rows, [ratio(end, unit) for end in ends], 0.65, color=colour)
        limit = _mark_limit(axes, result, unit)
        axes.set_xlim(0, None if result.upper else 1)
        axes.set_xlabel(title)
        axes.locator_params("x", nbins=4)
        chart_rows(sheet, axes, lettering.names(names, _MAX_LABEL))
        chart_column(sheet, axes, 10, [decimal_text(end, 4) for end in worst])
    cut = f"These are the {len(names)} worst of {len(losses):,} {what}. "
    return (cut if len(names) < len(losses) else "") + limit


def _draw_corners(sheet: Sheet, result: Regret) -> list[str]:
    """Draw along the weights that vary, leaving out the last of a mixture."""
    corners = result.corners
    names = [x for x in corners[0].weights if len({c.weights[x] for c in corners}) > 1]
    if len({sum(c.weights.values()) for c in corners}) == 1:
        names = names[:-1]
    if len(names) not in (1, 2):
        labels = [", ".join(decimal_text(w, 3) for w in c.weights.values()) for c in corners]
        losses = [(label, c.worst, c.worst) for label, c in zip(labels, corners)]
        order = lettering.clipped(", ".join(corners[0].weights), _MAX_LABEL)
        more = _draw_bars(sheet, result, losses, "vertices")
        return [f"Each bar is the worst loss at a vertex of Q's regions: weights of {order}.", more]
    scales = [
        chart_unit(
            max(abs(c.weights[x]) for c in corners), f"weight of {lettering.clipped(x, _MAX_LABEL)}"
        )
        for x in names
    ]
    places = [[ratio(c.weights[x], unit) for c in corners] for x, (unit, _) in zip(names, scales)]
    unit, title = chart_unit(result.upper, "loss")
    heights = [ratio(c.worst, unit) for c in corners]
    top = heights.index(max(heights))
    with sheet.chart("weights", 340, 170 if len(names) == 1 else 280) as axes:
        axes.set_xlabel(sheet.label(scales[0][1]))
        if len(names) == 1:
            axes.vlines(places[0], 0, heights, RULE)
            axes.plot(places[0], heights, "o", color=BLUE, markersize=4, clip_on=False)
            axes.plot(places[0][top], heights[top], "o", color=ORANGE, clip_on=False)
            limit = _mark_limit(axes, result, unit, upright=False)
            axes.set_ylim(0, None if result.upper else 1)
            axes.set_ylabel(title)
            return [
                "Each dot is the worst loss at weights where Q's plan changes, or the range ends. "
                "Between two dots the loss is no more than the line that would join them.",
                limit,
            ]
        axes.set_ylabel(sheet.label(scales[1][1]))
        for region in result.regions:
            outline = _around([(places[0][k], places[1][k]) for k in region])
            axes.fill(*zip(*outline), fill=False, edgecolor=GREY, linewidth=0.5)
        shares = [height / (heights[top] or 1) for height in heights]
        sizes = [4 + 70 * share for share in shares]
        colours = [ORANGES(share) if share else GREY for share in shares]
        axes.grid(False)
        axes.scatter(places[0], places[1], s=sizes, c=colours, linewidths=0, zorder=3)
        axes.plot(places[0][top], places[1][top], "o", ms=14, mfc="none", mec=INK, zorder=4)
    return [
        "Lines join the vertices of each of Q's regions. A dot's area and darkness grow "
        "with the worst loss at that vertex, and a grey one loses nothing. A ring marks the worst."
    ]


def _around(points: list[tuple[float, float]]) -> list[tuple[float, float]]:
    x, y = (sum(axis) / len(points) for axis in zip(*points))
    return sorted(points, key=lambda point: math.atan2(point[1] - y, point[0] - x))
