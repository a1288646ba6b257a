"""What optimal actions reveal: a kernel's class, and the distance to it."""

from collections.abc import Sequence
from fractions import Fraction

from matplotlib.axes import Axes
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from exactmdp.algebra.rows import entries, sparse_row
from exactmdp.identifiability import Distance, EntryRange, Identification
from exactmdp.model import Kernel
from exactmdp.model.space import Space
from exactmdp.render.plots import draw
from exactmdp.render.plots.heat import Layer, draw_maps, peak
from exactmdp.render.plots.kernels import discount_text, draw_kernel, draw_pair
from exactmdp.render.plots.lettering import equation, numeral, short_space
from exactmdp.render.plots.scales import ORANGES
from exactmdp.render.plots.sheet import BLUE, INK, ORANGE, SMALL, TINTS, Extent, Point, Sheet
from exactmdp.render.plots.tables import ROW, chart_column, chart_rows
from exactmdp.render.views.decimals import amount

_AT_MOST = "\N{LESS-THAN OR EQUAL TO}"
_MAX_BARS = 36
_SIDE = 190.0
_TICKS = 0, 0.5, 1
_LIMITS = -0.025, 1.025  # of a probability, with room for a mark at either end


@draw.register
def _distance(result: Distance, sheet: Sheet) -> None:
    distance = equation("d", result.upper)
    if result.lower != result.upper:
        distance = f"{amount(result.lower)} {_AT_MOST} d {_AT_MOST} {amount(result.upper)}"
    sheet.title(f"Distance from Q to the class of P: {distance}{discount_text(result.P)}")
    draw_pair(sheet, result.nearest, result.Q, ("nearest", "Q"))


@draw.register
def _identification(result: Identification, sheet: Sheet) -> None:
    verdict = "Identified" if result.identified else "Not identified"
    sheet.title(f"{verdict} by {result.rewards} rewards{discount_text(result.P)}")
    if result.alternative is None:
        draw_kernel(sheet, result.P)
        sheet.caption("No other kernel has the same optimal actions for every such reward.")
    elif not (ranges := result.affordable_ranges()):
        draw_pair(sheet, result.P, result.alternative)
        sheet.caption("Q is another kernel with the same optimal actions for every such reward.")
    else:
        _draw_class(sheet, result, result.alternative, ranges)


def _draw_class(
    sheet: Sheet, result: Identification, other: Kernel, ranges: tuple[EntryRange, ...]
) -> None:
    P, top, space = result.P, sheet.bottom, short_space(result.P)
    free = [found for found in ranges if found.low < found.high]
    shown = list(ranges) if len(ranges) <= _MAX_BARS else free
    legend = "\N{BLACK CIRCLE} is P, and \N{WHITE DIAMOND} is another member of its class."
    if not 0 < len(shown) <= _MAX_BARS:
        whole = len(ranges) == len(P.rows) * len(P.states)
        left_out = "" if whole else "Entries not asked for are white too."
        sheet.caption(draw_maps(sheet, top, space, [_widths(P, ranges)]), left_out)
        shown = sorted(ranges, key=lambda found: found.low - found.high)[:12]
        top = sheet.heading(f"The {len(shown)} widest of {len(ranges):,} ranges")
    elif len(shown) < len(ranges):
        legend += f" The other {len(ranges) - len(shown):,} probabilities are fixed."
    _draw_ranges(sheet, top, P, other, shown)
    if len(P.states) == 2:
        corners = result.equivalence_class.vertices()
        legend += _draw_polygon(sheet, (sheet.extent.right + 24, top), P, other, corners)
    if result.within is not None:
        legend += f" A bar may reach up to {amount(result.within)} too far at either end."
    sheet.caption("Each bar spans the values that a probability takes over the class.", legend)


def _widths(P: Kernel, ranges: tuple[EntryRange, ...]) -> Layer:
    cells: list[list[tuple[int, Fraction]]] = [[] for _ in P.rows]
    for found in ranges:
        cells[found.row].append((found.column, found.high - found.low))
    rows = list(map(sparse_row, cells))
    return Layer("Width of each probability's range", rows, peak(rows), ORANGES)


def _name(space: Space, row: int, column: int) -> str:
    return f"P({space.states[column]} | {space.states[space.owners[row]]}, {space.action_of(row)})"


def _value(kernel: Kernel, row: int, column: int) -> Fraction:
    return entries(kernel.rows[row]).get(column, Fraction(0))


def _draw_members(axes: Axes, own: Sequence[Point], other: Sequence[Point]) -> None:
    axes.plot(*zip(*other), "D", ms=5.5, mfc="white", mec=ORANGE, label="another member")
    axes.plot(*zip(*own), "o", ms=4.5, color=INK, mew=0, label="P")


def _draw_ranges(
    sheet: Sheet, top: float, P: Kernel, other: Kernel, ranges: list[EntryRange]
) -> None:
    """Draw a bar for each range, with its exact ends beside it."""
    height = max(ROW * len(ranges), _SIDE if len(P.states) == 2 else 0)  # that of the polygon
    rows = range(len(ranges))
    lows, highs = [float(r.low) for r in ranges], [float(r.high) for r in ranges]
    own, others = (
        [(float(_value(K, r.row, r.column)), k) for k, r in enumerate(ranges)] for K in (P, other)
    )
    with sheet.chart("ranges", 170, height, (0, top)) as axes:
        axes.hlines(rows, lows, highs, TINTS[0], linewidth=8, capstyle="butt")
        axes.plot([*lows, *highs], [*rows, *rows], "|", ms=8, color=BLUE)
        _draw_members(axes, own, others)
        axes.set(xlim=_LIMITS, xlabel="probability")
        axes.set_xticks(_TICKS)
        axes.spines.left.set_visible(False)
        chart_rows(sheet, axes, [_name(short_space(P), r.row, r.column) for r in ranges])
        chart_column(sheet, axes, 6, list(map(_ends, ranges)))


def _ends(found: EntryRange) -> str:
    low, high = numeral(found.low), numeral(found.high)
    if found.low == found.high:
        return f"{low}, fixed"
    return f"[{low}, {high}]" if low != high else f"{low}, width {numeral(found.high - found.low)}"


def _draw_polygon(
    sheet: Sheet, at: Point, P: Kernel, other: Kernel, corners: tuple[Kernel, ...]
) -> str:
    """Draw a two-state class by each state's first row, which fix L, and return its legend."""
    space = short_space(P)
    titles = _name(space, 0, 0), _name(space, space.starts[1], 0)
    fits = sheet.width(*titles) <= _SIDE
    pairs = [(_value(K, 0, 0), _value(K, space.starts[1], 0)) for K in (P, other, *corners)]
    own, second, *outline = ((float(x), float(y)) for x, y in pairs)
    with sheet.chart("class", _SIDE, _SIDE, at) as axes:
        xlabel, ylabel = map(sheet.label, titles) if fits else ("x", "y")
        axes.set(xlim=_LIMITS, ylim=_LIMITS, xticks=_TICKS, yticks=_TICKS)
        axes.set(xlabel=xlabel, ylabel=ylabel)
        axes.fill(*zip(*outline), fc=TINTS[0], ec=BLUE, lw=1 if len(corners) > 2 else 3)
        axes.plot(*zip(*outline), "o", ms=3, color=BLUE, mew=0)
        _draw_members(axes, [own], [second])
        names = [f"({numeral(x)}, {numeral(y)})" for x, y in pairs[2:]]
        _name_corners(sheet, axes, outline, names, [own, second])
    fixing = "these two probabilities" if fits else f"x = {titles[0]} and y = {titles[1]}"
    return f" On the right is the whole class: {fixing} fix all the others."


def _name_corners(
    sheet: Sheet, axes: Axes, outline: list[Point], names: list[str], marks: list[Point]
) -> None:
    """Write each corner's coordinates beside it, if there is a place that nothing crosses."""
    point = (_LIMITS[1] - _LIMITS[0]) / _SIDE  # as a probability
    walls = Path(outline + outline[:1])
    taken = [Extent.around(mark, 4 * point, 4 * point) for mark in (*marks, *outline)]
    for (x, y), name in zip(outline, names):
        width = sheet.width(name, size=SMALL)
        for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)):
            shift = dx * (width / 2 + 5), dy * 10
            box = Extent.around(
                (x + shift[0] * point, y + shift[1] * point), width * point, 9 * point
            )
            crossed = walls.intersects_bbox(Bbox.from_extents(*box), False)
            free = not crossed and not any(box.meets(other, point) for other in taken)
            if free and min(box) > _LIMITS[0] + point:
                note = axes.annotate(name, (x, y), shift, textcoords="offset points")
                note.set(color=BLUE, ha="center", va="center")
                taken.append(box)
                break
