"""Tables of shaded cells, and columns of text beside a chart."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.transforms import Bbox, TransformedBbox, offset_copy

from exactmdp.render.plots.lettering import HINTING
from exactmdp.render.plots.sheet import BASELINE, INK, RULE, SMALL, Extent, Point, Sheet

ROW = 16.0


class Tile(NamedTuple):
    """The text of a cell, with its fill and ink."""

    text: str
    fill: str = "white"
    ink: str = INK


Tiles = Sequence[Sequence[Tile]]


def actions_text(actions: Sequence[str], limit: int = 3) -> str:
    """Write one action, or a set of tied ones."""
    if len(actions) > limit + 1:
        actions = [*actions[:limit], f"+{len(actions) - limit} more"]
    return actions[0] if len(actions) == 1 else "{" + ", ".join(actions) + "}"


def column_widths(sheet: Sheet, header: Sequence[str], rows: Tiles) -> list[float]:
    """Return widths that hold each column's cells and title."""
    columns = ([title, *(row[j].text for row in rows)] for j, title in enumerate(header))
    return [max(sheet.width(*texts, size=SMALL) + 10, 24) for texts in columns]


def row_labels(sheet: Sheet, at: Point, labels: Sequence[str]) -> None:
    """Write labels that end at `at`, beside rows that start at its height."""
    for k, label in enumerate(labels):
        sheet.text((at[0], at[1] + (k + 0.5) * ROW), label, SMALL, "right")


def table(
    sheet: Sheet, at: Point, header: Sequence[str], rows: Tiles, widths: Sequence[float]
) -> Extent:
    """Draw cells from `at` down, under their header, and return the box that they fill."""
    edges, top = list(accumulate(widths, initial=at[0])), at[1]
    for title, left, right in zip(header, edges, edges[1:]):
        sheet.text(((left + right) / 2, top - 8), title, SMALL)
    cells = [
        (Extent(left, top + k * ROW, right, top + (k + 1) * ROW), cell)
        for k, row in enumerate(rows)
        for cell, left, right in zip(row, edges, edges[1:])
    ]
    fills = [cell.fill for _, cell in cells]
    sheet.shapes([box.corners for box, _ in cells], fills, edgecolors=RULE, linewidths=0.5)
    for box, cell in cells:
        sheet.text(box.centre, cell.text, SMALL, colour=cell.ink)
    return Extent(edges[0], top, edges[-1], top + len(rows) * ROW)


def labelled_table(
    sheet: Sheet, top: float, labels: Sequence[str], header: Sequence[str], rows: Tiles
) -> Extent:
    """Draw a table at the left of the sheet, with its header at `top`."""
    left = sheet.width(*labels, size=SMALL) + 6
    row_labels(sheet, (left - 6, top + 14), labels)
    return table(sheet, (left, top + 14), header, rows, column_widths(sheet, header, rows))


def chart_rows(sheet: Sheet, axes: Axes, labels: Sequence[str]) -> None:
    """Give a chart a row for each label, at y = 0, 1, ... from the top."""
    axes.set(ylim=(len(labels) - 0.5, -0.5), yticks=[])
    chart_column(sheet, axes, -6, labels)


def chart_column(sheet: Sheet, axes: Axes, offset: float, texts: Sequence[str]) -> None:
    """Write beside each row of a chart, `offset` points to its right or, if negative, its left."""
    across = axes.bbox.width * 72 / sheet.figure.dpi
    rows = offset_copy(axes.get_yaxis_transform(), sheet.figure, 0, -BASELINE * SMALL, "points")
    in_view = TransformedBbox(Bbox([[-50, 0], [50, 1]]), axes.transAxes)
    widths = [sheet.width(text, size=SMALL) / HINTING for text in texts]
    for k, (text, width) in enumerate(zip(texts, widths)):
        start = offset - width if offset < 0 else across + offset
        line = sheet.lettering.line((start / across, k), text, SMALL, INK, False, 0)
        line.set_transform(rows)
        line.set_in_layout(k == widths.index(max(widths)))
        axes.add_artist(line).set_clip_box(in_view)
