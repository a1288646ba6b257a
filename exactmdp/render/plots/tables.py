"""Tables of shaded cells, and lists of bars."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from exactmdp.algebra.numbers import Number
from exactmdp.render.plots.scales import Scale
from exactmdp.render.plots.sheet import BLUE, GREY, INK, RULE, SMALL, Box, Point, Sheet

ROW = 16.0


class Cell(NamedTuple):
    """The text of a cell, with its fill and ink."""

    text: str
    fill: str = "white"
    ink: str = INK


def column_widths(
    sheet: Sheet, header: Sequence[str], rows: Sequence[Sequence[Cell]]
) -> list[float]:
    """Return widths that hold each column's cells and title."""
    columns = ([title, *(row[j].text for row in rows)] for j, title in enumerate(header))
    return [max(sheet.width(*texts, size=SMALL) + 10, 24) for texts in columns]


def row_labels(sheet: Sheet, at: Point, labels: Sequence[str], step: float = ROW) -> None:
    """Write labels that end at `at`, beside rows that start at its height."""
    for k, label in enumerate(labels):
        sheet.text((at[0], at[1] + (k + 0.5) * step), label, SMALL, "right")


def table(
    sheet: Sheet,
    at: Point,
    header: Sequence[str],
    rows: Sequence[Sequence[Cell]],
    widths: Sequence[float],
) -> Box:
    """Draw cells from `at` down, under their header, and return the box that they fill."""
    edges, top = list(accumulate(widths, initial=at[0])), at[1]
    for title, left, right in zip(header, edges, edges[1:]):
        sheet.text(((left + right) / 2, top - 8), title, SMALL)
    cells = [
        (Box(left, top + k * ROW, right, top + (k + 1) * ROW), cell)
        for k, row in enumerate(rows)
        for cell, left, right in zip(row, edges, edges[1:])
    ]
    fills = [cell.fill for _, cell in cells]
    sheet.shapes([box.corners for box, _ in cells], fills, edgecolors=RULE, linewidths=0.5)
    for box, cell in cells:
        if cell.text:
            sheet.text(box.centre, cell.text, SMALL, colour=cell.ink)
    return Box(edges[0], top, edges[-1], top + len(rows) * ROW)


def labelled_table(
    sheet: Sheet,
    top: float,
    labels: Sequence[str],
    header: Sequence[str],
    rows: Sequence[Sequence[Cell]],
) -> Box:
    """Draw a table at the left of the sheet, with its header at `top`."""
    left = sheet.width(*labels, size=SMALL) + 6
    row_labels(sheet, (left - 6, top + 14), labels)
    return table(sheet, (left, top + 14), header, rows, column_widths(sheet, header, rows))


def bars(sheet: Sheet, at: Point, width: float, scale: Scale, values: Sequence[Number]) -> None:
    """Draw a bar from 0 to each value, one to a row. The scale includes 0."""
    left, top = at
    zero = left + width * scale.share(0)
    ends = (left + width * scale.share(value) for value in values)
    boxes = [Box(zero, top + k * ROW + 3, x, top + (k + 1) * ROW - 3) for k, x in enumerate(ends)]
    sheet.shapes([box.corners for box in boxes], BLUE)
    sheet.lines([[(zero, top), (zero, top + len(values) * ROW)]], GREY)
