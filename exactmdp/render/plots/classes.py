"""What optimal actions reveal: a kernel's class, and the distance to it."""

from fractions import Fraction

from matplotlib.path import Path
from matplotlib.transforms import Bbox

from exactmdp.algebra.rows import entries, sparse_row
from exactmdp.errors import OutOfBudget
from exactmdp.identifiability import identify
from exactmdp.identifiability.evidence import Range
from exactmdp.identifiability.results import Distance, Identification
from exactmdp.model import Kernel
from exactmdp.model.space import Space
from exactmdp.render.plots.heat import Layer, draw_maps, peak
from exactmdp.render.plots.kernels import discount_text, draw_kernel, draw_pair
from exactmdp.render.plots.lettering import equation, numeral, short_space
from exactmdp.render.plots.scales import ORANGES, UNIT, Chart, margin
from exactmdp.render.plots.sheet import BLUE, GREY, INK, ORANGE, SMALL, TINTS, Box, Point, Sheet
from exactmdp.render.plots.tables import ROW, row_labels

_MAX_BARS = 36
_BOUNDS_TIMEOUT = 20.0
_SIDE = 190.0


def draw(sheet: Sheet, result: Identification | Distance) -> None:
    if isinstance(result, Distance):
        distance = equation("d", result.distance)
        sheet.title(f"Distance from Q to the class of P: {distance}{discount_text(result.P)}")
        draw_pair(sheet, result.nearest, result.Q, ("nearest", "Q"))
        return
    verdict = "Identified" if result.identified else "Not identified"
    sheet.title(f"{verdict} by {result.rewards} rewards{discount_text(result.P)}")
    if result.alternative is None:
        draw_kernel(sheet, result.P)
        sheet.caption("No other kernel has the same optimal actions for every such reward.")
    elif (ranges := _ranges(result)) is None:
        draw_pair(sheet, result.P, result.alternative)
        sheet.caption("Q is another kernel with the same optimal actions for every such reward.")
    else:
        _draw_class(sheet, result, result.alternative, ranges)


def _ranges(result: Identification) -> tuple[Range, ...] | None:
    """Return the ranges that were asked for. Those of a small model are found unasked."""
    P, found = result.P, result.ranges
    if found is None and len(P.rows) * len(P.states) <= _MAX_BARS:
        try:
            found = identify(P, result.rewards, bounds=True, timeout=_BOUNDS_TIMEOUT).ranges
        except OutOfBudget:
            return None
    return found.ranges if found is not None and found.ranges else None


def _draw_class(
    sheet: Sheet, result: Identification, other: Kernel, ranges: tuple[Range, ...]
) -> None:
    P, top, space = result.P, sheet.bottom, short_space(result.P)
    free = [found for found in ranges if found.low < found.high]
    shown = list(ranges) if len(ranges) <= _MAX_BARS else free
    legend = "\N{BLACK CIRCLE} is P, and \N{WHITE DIAMOND} is another member of its class."
    if not 0 < len(shown) <= _MAX_BARS:
        sheet.caption(draw_maps(sheet, top, space, [_widths(P, ranges)]), _left_out(P, ranges))
        shown = sorted(ranges, key=lambda found: found.low - found.high)[:12]
        top = sheet.heading(f"The {len(shown)} widest of {len(ranges):,} ranges")
    elif len(shown) < len(ranges):
        legend += f" The other {len(ranges) - len(shown):,} probabilities are fixed."
    left = _draw_ranges(sheet, top, P, other, shown)
    if len(P.states) == 2:
        legend += _draw_polygon(
            sheet, (left + 24, top), P, other, result.equivalence_class.vertices()
        )
    sheet.caption("Each bar spans the values that a probability takes over the class.", legend)


def _left_out(P: Kernel, ranges: tuple[Range, ...]) -> str:
    return "Entries not asked for are white too." * (len(ranges) < len(P.rows) * len(P.states))


def _widths(P: Kernel, ranges: tuple[Range, ...]) -> Layer:
    cells: list[list[tuple[int, Fraction]]] = [[] for _ in P.rows]
    for found in ranges:
        cells[found.row].append((found.column, found.high - found.low))
    rows = list(map(sparse_row, cells))
    return Layer("Width of each probability's range", rows, peak(rows), ORANGES)


def _name(space: Space, row: int, column: int) -> str:
    return f"P({space.states[column]} | {space.states[space.owners[row]]}, {space.action_of(row)})"


def _value(kernel: Kernel, row: int, column: int) -> Fraction:
    return entries(kernel.rows[row]).get(column, Fraction(0))


def _draw_members(sheet: Sheet, own: list[Point], other: list[Point]) -> None:
    sheet.marks(other, "D", 5.5, "white", ORANGE)
    sheet.marks(own, "o", 4.5, INK)


def _draw_ranges(sheet: Sheet, top: float, P: Kernel, other: Kernel, ranges: list[Range]) -> float:
    """Draw a bar for each range, with its exact ends beside it. Return the right edge."""
    labels = [_name(short_space(P), found.row, found.column) for found in ranges]
    left, step = sheet.width(*labels, size=SMALL) + 10, ROW
    if len(P.states) == 2:  # as tall as the polygon beside it
        step = max(ROW, _SIDE / len(ranges))
    chart = Chart(sheet, Box(left, top, left + 170, top + step * len(ranges)))
    chart.x_axis(UNIT.ticks(), "probability")
    row_labels(sheet, (left - 10, top), labels, step)
    heights = [1 - (k + 0.5) / len(ranges) for k in range(len(ranges))]
    spans = [
        [chart.at(float(r.low), y), chart.at(float(r.high), y)] for r, y in zip(ranges, heights)
    ]
    sheet.lines(spans, TINTS[0], linewidths=8, capstyle="butt")
    sheet.marks([end for span in spans for end in span], "|", 8, BLUE, BLUE)
    own, others = (
        [chart.at(float(_value(K, r.row, r.column)), y) for r, y in zip(ranges, heights)]
        for K in (P, other)
    )
    _draw_members(sheet, own, others)
    boxes = [
        sheet.text((chart.box.right + 10, span[0][1]), _ends(found), SMALL, "left", colour=GREY)
        for found, span in zip(ranges, spans)
    ]
    return max(box.right for box in boxes)


def _ends(found: Range) -> str:
    low, high = numeral(found.low), numeral(found.high)
    if found.low == found.high:
        return f"{low}, fixed"
    return f"[{low}, {high}]" if low != high else f"{low}, width {numeral(found.high - found.low)}"


def _draw_polygon(
    sheet: Sheet, at: Point, P: Kernel, other: Kernel, corners: tuple[Kernel, ...]
) -> str:
    """Draw a two-state class by each state's first row, which fix L, and return its legend."""
    space, ticks = short_space(P), UNIT.ticks()
    left, top = at[0] + margin(sheet, ticks), at[1]
    chart = Chart(sheet, Box(left, top, left + _SIDE, top + _SIDE))
    titles = _name(space, 0, 0), _name(space, space.starts[1], 0)
    fits = sheet.width(*titles) <= _SIDE
    chart.x_axis(ticks, titles[0] if fits else "x")
    chart.y_axis(ticks, titles[1] if fits else "y")
    pairs = [(_value(K, 0, 0), _value(K, space.starts[1], 0)) for K in (P, other, *corners)]
    own, second, *outline = (chart.at(float(x), float(y)) for x, y in pairs)
    width = 1 if len(corners) > 2 else 3
    sheet.shapes([outline], TINTS[0], edgecolors=BLUE, linewidths=width, joinstyle="round")
    sheet.marks(outline, "o", 3, BLUE)
    _draw_members(sheet, [own], [second])
    for point in (own, second, *outline):
        sheet.reserve(Box.around(point, 4, 4))
    for (x, y), point in zip(pairs[2:], outline):
        _name_corner(chart, point, outline, f"({numeral(x)}, {numeral(y)})")
    axes = "these two probabilities" if fits else f"x = {titles[0]} and y = {titles[1]}"
    return f" On the right is the whole class: {axes} fix all the others."


def _name_corner(chart: Chart, corner: Point, outline: list[Point], text: str) -> None:
    """Write a corner's coordinates beside it, if there is a place that no line crosses."""
    sheet, (x, y) = chart.sheet, corner
    frame = [chart.at(0, 1), chart.at(0, 0), chart.at(1, 0)]
    walls = Path(outline + outline[:1]), Path(frame)
    across = sheet.width(text, size=SMALL) / 2 + 5
    for dx, dy in ((1, 0), (-1, 0), (0, -1), (0, 1), (1, -1), (-1, -1), (1, 1), (-1, 1)):
        box = sheet.box((x + dx * across, y + dy * 10), text, SMALL)
        crossed = any(wall.intersects_bbox(Bbox.from_extents(*box), False) for wall in walls)
        if (
            sheet.is_free(box)
            and not crossed
            and box.left > frame[1][0]
            and box.bottom < frame[1][1]
        ):
            sheet.text(box.centre, text, SMALL, colour=BLUE)
            return
