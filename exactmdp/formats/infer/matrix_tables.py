"""A square matrix as a sheet, with or without the states along its top and its side."""

import re
from collections.abc import Sequence
from typing import Any

from exactmdp.errors import InputError, listed, quoted
from exactmdp.formats.infer.aliases import COLUMN
from exactmdp.formats.infer.asides import Asides, refuse_stray_rows
from exactmdp.formats.infer.locales import looks_numeric, may_sum_to_1, plain_numbers
from exactmdp.formats.infer.unread import commented_cells
from exactmdp.formats.options import Options
from exactmdp.formats.syntax.csv_files import Line, guess_lines, read_label
from exactmdp.model.space import distinct, unknown
from exactmdp.model.validate.number_reader import NumberReader

_AXIS = re.compile(r"(?i)\b(rows?|col(umn)?s?|transposed?)\b")


def matrix_table(text: str, states: Sequence[str], options: Options, reader: NumberReader) -> Any:
    """Return a grid of numbers, with the states along its top, its side, both or neither."""
    delimiter, every = guess_lines(text)
    lines = [line for line in every if not _is_aside(line[1], states)]
    asides = [line for line in every if _is_aside(line[1], states)]
    n = len(states)
    start, header = lines.pop(0) if len(lines) == n + 1 else (0, [])
    if len(lines) != n:
        raise InputError(f"the matrix has {len(lines)} rows, but the model has {n} states.")
    rows = [cells for _, cells in lines]
    side = _order([cells[0] for cells in rows], states) if min(map(len, rows)) > n else None
    top = _order(header[-n:], states) if header else side or list(states)
    if header:
        _refuse_axis_names(" ".join(header[:-n]), asides, range(start, lines[0][0]))
    for number, remark in [] if header else asides:
        _refuse_comment(number, delimiter.join(remark), top)
    Asides(asides, delimiter, states, top=every[-1][0]).pass_over(options, reader)
    refuse_stray_rows(asides, set(states), top=every[-1][0], end=0)
    rows = [cells[1:] for cells in rows] if side else rows
    numbers = [number for (number, _), row in zip(lines, rows) for _ in row]
    cells = {"entry": [cell for row in rows for cell in row]}
    entries = iter(plain_numbers(cells, delimiter, lambda k: f"line {numbers[k]}")["entry"])
    by_state = dict(zip(side or top, [[next(entries) for _ in row] for row in rows]))
    matrix = [by_state[state] for state in top]
    return {"states": top, "L": matrix} if header or side else matrix


def _refuse_axis_names(corner: str, asides: list[Line], gap: range) -> None:
    """Refuse what could say that the states along the top are those from which the rows start."""
    plain = re.sub("[\u2019\u2032]", "'", corner.lstrip("# "))
    axes = [COLUMN.role(name) for name in re.split(r"[\\/]|->|\u2192", plain)]
    doubts = [corner] if plain and axes not in (["state"], ["state", "next"]) else []
    for number, cells in asides:
        names_axis = COLUMN.role(cells[0].strip("#:= ->\u2192")) == "state"
        if number in gap or names_axis or _AXIS.search(" ".join(cells)):
            doubts.append(cells[0])
    if doubts:
        raise InputError(
            f"{listed(doubts)} could mean that the matrix is transposed. Write the row of each "
            "state on its line, directly below the states along the top, and leave the corner "
            "empty, with no other name for the rows or the columns."
        )


def _refuse_comment(number: int, text: str, order: list[str]) -> None:
    """Refuse a comment in a matrix with no header, unless it is just that header or a row."""
    for _, cells in commented_cells(text, len(order)):
        is_row = all(map(looks_numeric, cells)) and may_sum_to_1(cells) and {*cells} != {*order}
        if cells == order or is_row:
            return
    raise InputError(
        f"line {number}: {quoted(text)} is not read, and could give the order of the states. Write "
        "the states along the top of the matrix, one to a cell and with no #, or delete the line."
    )


def _order(cells: Sequence[str], states: Sequence[str]) -> list[str]:
    labels = [read_label(cell) or "" for cell in cells]
    known = set(states)
    if strangers := [label for label in labels if label not in known]:
        raise InputError(
            f"the matrix has a row or a column of labels: {unknown('state', strangers[0], states)}"
        )
    if len(distinct(labels, "state")) < len(states):
        raise InputError(f"the matrix names only {len(labels)} of the {len(states)} states.")
    return labels


def _is_aside(cells: list[str], states: Sequence[str]) -> bool:
    lone = len(cells) == 1 or cells[0].startswith("# ")
    return lone and not looks_numeric(cells[0]) and cells[0] not in states
