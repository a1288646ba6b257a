"""One kernel, or two with their changed rows marked."""

from collections.abc import Sequence
from fractions import Fraction

from exactmdp.algebra.rows import difference
from exactmdp.model import Kernel
from exactmdp.render.blocks import counted
from exactmdp.render.plots import draw
from exactmdp.render.plots.diagrams import CHANGED, draw_diagrams
from exactmdp.render.plots.heat import Layer, draw_maps, draw_numbers, peak
from exactmdp.render.plots.lettering import GAMMA, MINUS, equation, numeral, short_space
from exactmdp.render.plots.scales import BLUES, ORANGES
from exactmdp.render.plots.sheet import Sheet

_NUMBERED_ROWS, _NUMBERED_COLUMNS = 26, 8
_DETAIL_ROWS, _DETAIL_COLUMNS = 8, 4


@draw.register
def _kernel(kernel: Kernel, sheet: Sheet) -> None:
    states = counted(len(kernel.states), "state")
    sheet.title(f"Transition probabilities on {states}{discount_text(kernel)}")
    draw_kernel(sheet, kernel)


def discount_text(kernel: Kernel) -> str:
    """Return the end of a title that gives the discount, if there is one."""
    discount = kernel.discount
    return f", {equation(GAMMA, discount)}" if isinstance(discount, Fraction) else ""


def draw_kernel(sheet: Sheet, kernel: Kernel) -> None:
    """Draw a state diagram if it is legible, and otherwise a heat map."""
    if draw_diagrams(sheet, [kernel], [""], ()):
        sheet.caption("Arrows give action: probability.")
    else:
        layer = Layer("", kernel.rows, peak(kernel.rows), BLUES)
        sheet.caption(_draw_layers(sheet, kernel, [layer], []))


def draw_pair(sheet: Sheet, P: Kernel, Q: Kernel, titles: tuple[str, str] = ("P", "Q")) -> None:
    """Draw two aligned kernels, and mark exactly the rows in which they differ."""
    changed = [i for i, (p, q) in enumerate(zip(P.rows, Q.rows)) if p != q]
    gaps = list(map(difference, Q.rows, P.rows))
    gap = Layer(f"{titles[1]} {MINUS} {titles[0]}", gaps, peak(gaps), ORANGES, signed=True)
    marks = f"{titles[1]} equals {titles[0]}."
    if changed:
        marks = (
            f"{CHANGED} marks a changed row: {len(changed):,} of {len(P.rows):,}, "
            f"by up to {numeral(gap.peak)}."
        )
    if draw_diagrams(sheet, [P, Q], titles, changed):
        sheet.caption("Arrows give action: probability.", marks)
        return
    highest = max(peak(P.rows), peak(Q.rows))
    layers = [Layer(title, K.rows, highest, BLUES) for title, K in zip(titles, (P, Q))]
    if not changed or _is_numbered(P):
        shown = [*layers, gap] if changed else layers
        sheet.caption(_draw_layers(sheet, P, shown, changed), marks)
        return
    sizes = Layer(f"|{gap.title}|", gaps, gap.peak, ORANGES)
    sheet.caption(_draw_layers(sheet, P, [*layers, sizes], changed), marks)
    _draw_detail(sheet, P, [*layers, gap], changed)


def _is_numbered(kernel: Kernel) -> bool:
    return len(kernel.rows) <= _NUMBERED_ROWS and len(kernel.states) <= _NUMBERED_COLUMNS


def _draw_layers(sheet: Sheet, P: Kernel, layers: Sequence[Layer], changed: Sequence[int]) -> str:
    if not _is_numbered(P):
        return draw_maps(sheet, sheet.bottom, short_space(P), layers, changed)
    everything = range(len(P.rows)), range(len(P.states))
    draw_numbers(sheet, sheet.bottom, short_space(P), layers, everything, changed)
    return "Rows are (state, action) and columns are next states. An empty cell is exactly 0."


def _draw_detail(sheet: Sheet, P: Kernel, layers: Sequence[Layer], changed: Sequence[int]) -> None:
    """Give the numbers of a few changes, which a map of a large kernel can only locate."""
    gaps, rows = layers[-1].rows, list(changed[:_DETAIL_ROWS])
    differing = list(dict.fromkeys(c for i in rows for c in gaps[i].columns))
    columns = sorted(differing[:_DETAIL_COLUMNS])
    rows = [i for i in rows if not set(columns).isdisjoint(gaps[i].columns)]
    whole = len(rows) == len(changed) and len(columns) == len(differing)
    top = sheet.heading("Every changed entry" if whole else "The first changed entries")
    draw_numbers(sheet, top, short_space(P), layers, (rows, columns))
