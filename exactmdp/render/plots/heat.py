"""Sparse tables of any size as heat maps, with a row for each state and action."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, to_hex

from exactmdp.algebra.numbers import fraction
from exactmdp.algebra.rows import Row, entries
from exactmdp.model.space import Space
from exactmdp.render.plots.lettering import ABOUT, numeral
from exactmdp.render.plots.scales import colour_bar, ratio
from exactmdp.render.plots.sheet import GREY, INK, ORANGE, RULE, SMALL, Extent, Sheet
from exactmdp.render.plots.tables import ROW, Tile, column_widths, row_labels, table

_MAX_ROWS, _MAX_COLUMNS = 200, 100  # of cells; beyond that, one stands for a block of entries
_FEW = 40


@dataclass(frozen=True)
class Layer:
    """One table: sparse rows, the size of the entry that gets the darkest shade, and a ramp."""

    title: str
    rows: Sequence[Row]
    peak: Fraction
    ramp: LinearSegmentedColormap
    signed: bool = False


def peak(rows: Iterable[Row]) -> Fraction:
    """Return the largest size of an entry, or 1 if all are 0."""
    top, bottom = 0, 1
    for row in rows:
        largest = max(map(abs, row.numerators), default=0)
        if largest * bottom > top * row.denominator:
            top, bottom = largest, row.denominator
    return fraction(top or 1, bottom)


def row_names(space: Space, rows: Sequence[int]) -> list[str]:
    """Name some rows by state and action."""
    return [f"{space.states[space.owners[i]]}, {space.action_of(i)}" for i in rows]


def draw_numbers(
    sheet: Sheet,
    top: float,
    space: Space,
    layers: Sequence[Layer],
    place: tuple[Sequence[int], Sequence[int]],
    marked: Sequence[int] = (),
) -> None:
    """Draw these rows and columns of each layer with their numbers, wrapping a wide page."""
    rows, columns = place
    top -= 0 if layers[0].title else 18
    header = [space.states[c] for c in columns]
    start = left = sheet.width(*row_names(space, rows), size=SMALL) + 16
    for layer in layers:
        cells = [_cells(layer, i, columns) for i in rows]
        widths = [max(column_widths(sheet, header, cells))] * len(columns)
        if left > start and left + sum(widths) > 640:
            left, top = start, sheet.bottom
            if layer.signed and marked:  # its other rows are empty
                rows, cells = marked, [cells[rows.index(i)] for i in marked]
        if left == start:
            row_labels(sheet, (left - 14, top + 28), row_names(space, rows))
            heights = [top + 28 + (rows.index(i) + 0.5) * ROW for i in marked]
            sheet.marks([(left - 7, y) for y in heights], ">", 6, ORANGE)
        sheet.text((left + sum(widths) / 2, top + 4), layer.title, 11, bold=True)
        left = table(sheet, (left, top + 28), header, cells, widths).right + 14


def _cells(layer: Layer, row: int, columns: Sequence[int]) -> list[Tile]:
    found, cells = entries(layer.rows[row]), []
    for value in (found.get(c, Fraction(0)) for c in columns):
        text = numeral(value)
        if layer.signed and value > 0:
            text = f"{ABOUT}+{text[1:]}" if text[0] == ABOUT else f"+{text}"
        share = float(ratio(abs(value), layer.peak))
        fill, ink = to_hex(layer.ramp(share)), INK if share < 0.66 else "white"
        cells.append(Tile(text, fill, ink) if value else Tile(""))
    return cells


def draw_maps(
    sheet: Sheet, top: float, space: Space, layers: Sequence[Layer], marked: Sequence[int] = ()
) -> str:
    """Draw each layer whole, and return the words that explain the cells."""
    count, n = space.starts[-1], len(space.states)
    shape = min(count, _MAX_ROWS), min(n, _MAX_COLUMNS)
    width, height = 150 if len(layers) > 1 else 340, min(300, max(120, 10 * count))
    shown = _spread(count, height // 10 if count <= 30 else 11)
    labels = row_names(space, shown)
    left, top = sheet.width(*labels, size=SMALL) + 16, top + 16 if layers[0].title else top
    for i, label in zip(shown, labels):
        sheet.text((left - 14, top + height * (i + 0.5) / count), label, SMALL, "right")
    bands = sorted({i * shape[0] // count for i in marked})
    heights = [top + height * (band + 0.5) / shape[0] for band in bands]
    sheet.marks([(left - 6, y) for y in heights], ">", 6 if len(bands) < 50 else 3, ORANGE)
    for k, layer in enumerate(layers):
        box = Extent(left + k * (width + 14), top, left + k * (width + 14) + width, top + height)
        sheet.text((box.centre[0], top - 13), layer.title, 11, bold=True)
        _draw_map(sheet, box, layer, _largest(layer, shape, n))
        _column_labels(sheet, box, space.states)
    below = sheet.extent.bottom + 8
    for k, layer in enumerate(layers):
        ends = "above 0", numeral(layer.peak)
        colour_bar(sheet, (left + k * (width + 14), below), width, layer.ramp, ends)
    blocks = "" if shape == (count, n) else " Each cell shows the largest entry of a block."
    return f"Rows are (state, action) and columns are next states. White is exactly 0.{blocks}"


def _spread(count: int, most: int) -> list[int]:
    """Return up to `most` evenly spaced indices, from the first to the last."""
    return [k * (count - 1) // max(1, min(count, most) - 1) for k in range(min(count, most))]


def _column_labels(sheet: Sheet, box: Extent, states: Sequence[str]) -> None:
    """Name some of the states under a box that has a column for each."""
    width = box.right - box.left
    shown = _spread(len(states), int(width // 18))
    xs = [box.left + width * (s + 0.5) / len(states) for s in shown]
    sheet.lines([[(x, box.bottom), (x, box.bottom + 3)] for x in xs], RULE)
    labels = [states[s] for s in shown]
    upright = sheet.width(*labels, size=SMALL) > 0.8 * width / len(shown)
    for x, label in zip(xs, labels):
        at = x, box.bottom + (5 if upright else 10)
        sheet.text(at, label, SMALL, "right" if upright else "center", colour=GREY, upright=upright)


def _draw_map(sheet: Sheet, box: Extent, layer: Layer, cells: np.ndarray) -> None:
    colours = np.asarray(layer.ramp(cells, bytes=True))
    colours[cells < 0] = 255
    sheet.image(box, colours)
    filled = np.argwhere(cells >= 0)
    if len(filled) <= _FEW and cells.size > 100 * _FEW:  # ring what would be mere specks
        size = box.right - box.left, box.bottom - box.top
        places = ((filled + 0.5) / cells.shape)[:, ::-1] * size + (box.left, box.top)
        sheet.marks(places.tolist(), "o", 9, "none", ORANGE)


def _largest(layer: Layer, shape: tuple[int, int], n: int) -> np.ndarray:
    """Return each cell's largest entry as a share of the peak, or -1 if it has none at all."""
    rows, (top, bottom) = layer.rows, layer.peak.as_integer_ratio()
    columns = np.fromiter(chain.from_iterable(row.columns for row in rows), np.int64)
    lengths = [len(row.columns) for row in rows]
    bands = np.repeat(np.arange(len(rows)) * shape[0] // len(rows), lengths)
    shares = np.abs([x * bottom / (row.denominator * top) for row in rows for x in row.numerators])
    cells = np.full(shape, -1.0)
    np.maximum.at(cells, (bands, columns * shape[1] // n), shares)
    return cells
