"""CSV and TSV as spreadsheets save them: any usual delimiter, titles, blank rows and notes."""

import re
from collections.abc import Sequence
from typing import Any

from exactmdp.errors import InputError, quoted
from exactmdp.formats.documents import CsvText
from exactmdp.formats.infer.column_roles import FLAGS, LABELS, Naming
from exactmdp.formats.infer.columns import Columns, by_role, missing_roles, record_columns
from exactmdp.formats.infer.locales import looks_numeric, plain_numbers
from exactmdp.formats.infer.unread import pass_over_lines, refuse_commented_header
from exactmdp.formats.infer.unread_keys import REMARK
from exactmdp.formats.options import Options
from exactmdp.formats.syntax.csv_files import DELIMITERS, Line, read_label, read_lines
from exactmdp.formats.syntax.csv_grids import Grid, read_grid
from exactmdp.model.validate.number_reader import NumberReader

_HEAD = 60


def header_of(text: str, naming: Naming) -> tuple[str, int] | None:
    """Return the delimiter and the position of the first line that names every required role."""
    for delimiter in DELIMITERS:
        for position, (_, cells) in enumerate(read_lines(text, delimiter, _HEAD)):
            # In a sentence, words such as "a" and "to" are no header.
            prose = delimiter == " " and not all(map(naming.role, set(cells) - {"#"}))
            if not prose and set(naming.roles(cells)).issuperset(naming.form.required):
                return delimiter, position
    return None


def table_columns(table: Any, naming: Naming, options: Options, reader: NumberReader) -> Columns:
    """Read any table, as CSV text or a list of records, into a column for each role."""
    if isinstance(table, CsvText):
        return _sheet_columns(table.text, naming, options, reader)
    return record_columns(table, naming, reader)


def _sheet_columns(text: str, naming: Naming, options: Options, reader: NumberReader) -> Columns:
    """Read a table by its header or, if it has none, by the order of its columns."""
    if found := header_of(text, naming):
        delimiter, position = found
        head = read_lines(text, delimiter, _HEAD)
        above, names = head[:position], head[position][1]
        names = names[1:] if delimiter == " " and names[0] == "#" else names
        roles = naming.header_roles(names)
        _refuse_data_above(above, roles)
        last = head[position][0]
        headers = [names, [names[0].lstrip("# "), *names[1:]]]  # joined files repeat the header
    else:
        delimiter, roles = _layout(text, naming)
        above = _titles(read_lines(text, delimiter, len(text)), roles, naming)
        naming.require_header()
        names, last, headers = [role or "" for role in roles], above[-1][0] if above else 0, []
        order = ", ".join(filter(None, roles))
        reader.assume(f"with no known header, read the columns as {order}.")
    kinds = ["state" if role == "next" else role if role in LABELS else None for role in roles]
    grid = read_grid(text, delimiter, kinds, after=last)
    repeats = [header for header in headers if text.count(header[0]) > 1]
    asides = _remove_asides(grid, roles, repeats, has_comments="#" in text)
    if not (found or naming.by_position):
        for number, remark in above + asides:
            refuse_commented_header(number, delimiter.join(remark), roles, naming)
    _check_widths(grid, roles, has_header=bool(found))
    if delimiter == ",":
        _refuse_spilt_digits(grid, names, roles, naming)
    values, ignored = by_role(names, roles, grid.columns, naming)
    pays = any(role.endswith("reward") for role in values) and "reward" not in dict(naming.pairs)
    pass_over_lines(above + asides, delimiter, options, reader, pays)
    named = {role: name for role, name in zip(roles, names) if role} if found else None
    columns = Columns(values, grid.numbers, "line", ignored, {}, named)
    for role in values.keys() & LABELS:
        cells = grid.distinct[roles.index(role)]
        if labels := {cell: read_label(cell) for cell in cells if cell[:1] in "'"}:
            values[role] = list(map(labels.get, values[role], values[role]))
    numeric = {role: values[role] for role in values if role not in (*LABELS, *FLAGS)}
    values.update(plain_numbers(numeric, delimiter, columns.place, counts=bool(reader.normalize)))
    return columns


def _is_data(cells: Sequence[str], roles: Sequence[str | None]) -> bool:
    """Tell whether a line has a number where the first number belongs."""
    for role in ("probability", "reward"):
        if role in roles:
            return len(cells) > roles.index(role) and looks_numeric(cells[roles.index(role)])
    return len(cells) == len(roles)


def _refuse_data_above(above: list[Line], roles: Sequence[str | None]) -> None:
    for number, cells in above:
        if len(cells) > 2 and _is_data(cells, roles) and not cells[0].startswith("#"):
            raise InputError(f"line {number} looks like data, but it stands above the header.")


def _layout(text: str, naming: Naming) -> tuple[str, list[str | None]]:
    """Return the delimiter and the roles under which most lines look like data."""
    best: tuple[int, str, Sequence[str | None]] = 0, "", ()
    heads = {delimiter: read_lines(text, delimiter, _HEAD) for delimiter in DELIMITERS}
    given, form = naming.by_position, naming.form
    for delimiter, head in heads.items():
        for roles in [given] if given else form.orders.values():
            fitting = (
                cells for _, cells in head if len(cells) == len(roles) or (given and cells[1:])
            )
            count = sum(_is_data(cells, roles) for cells in fitting)
            if count > best[0]:
                best = count, delimiter, roles
    if best[0]:
        return best[1], list(best[2])
    lines = [cells for delimiter in DELIMITERS[:-1] for _, cells in heads[delimiter]]
    names = max(
        lines, key=lambda cells: (sum(map(bool, naming.roles(cells))), len(cells)), default=[]
    )
    raise missing_roles(names, naming.roles(names), form)


def _titles(lines: list[Line], roles: list[str | None], naming: Naming) -> list[Line]:
    """Return the lines before the data. Only `columns` overrules a header that is not known."""
    number, cells = lines[0]
    named = all(len(cell) > 2 and naming.role(cell) for cell in cells)
    if named and len(cells) > 1 and not naming.by_position:
        raise missing_roles(cells, naming.roles(cells), naming.form).within(f"line {number}")
    first = next((k for k, (_, cells) in enumerate(lines) if _is_data(cells, roles)), 0)
    labels = {cells[0] for _, cells in lines[first:]} if first else set()
    for k, (number, cells) in enumerate(lines[:first]):
        full = sum(map(bool, cells)) >= min(len(roles), 4) and not cells[0].startswith("#")
        if cells[0] in labels or (full and any(map(looks_numeric, cells))):
            return lines[:k]  # a faulty row, which is reported with the others
        # pandas leaves the header of its index blank, and that column may be only a row number.
        known = [(naming.role(cell), role) for cell, role in zip(cells, roles) if cell]
        indexed = len(cells) == len(roles) and len(known) > 1 and any(a != b for a, b in known)
        if (full or (indexed and not cells[0])) and not naming.by_position:
            raise missing_roles(cells, naming.roles(cells), naming.form).within(f"line {number}")
    return lines[:first]


def _remove_asides(
    grid: Grid, roles: Sequence[str | None], headers: list[list[str]], has_comments: bool
) -> list[Line]:
    """Drop repeated headers. Set aside comments and lone cells, unless they name a successor."""
    starts = {cell for cell in grid.cells(0) if cell[:1] == "#"} if has_comments else set()
    starts.update(header[0] for header in headers)
    suspects = {*grid.find(0, starts), *(grid.find(1, {""}) if roles[1:] else ())}
    lines = {k: grid.line(k) for k in sorted(suspects)}
    dropped = {k for k, (_, cells) in lines.items() if cells in headers}
    column = roles.index("next") if "next" in roles else None
    successors = set(grid.columns[column]) if lines and column is not None else set()
    asides: list[Line] = []
    for k, (number, cells) in lines.items():
        first = cells[0]
        lone = len(cells) == 1 and column is not None and _is_prose(first)
        if k in dropped or not (lone or first.startswith("#")) or first in successors:
            continue
        if first[1:2].isalnum() and not lone and _is_data(cells, roles):
            raise InputError(
                f"line {number}: {quoted(first)} could be a label or a comment. Put an "
                "apostrophe before a label, or a space after the # of a comment."
            )
        asides.append((number, cells))
        dropped.add(k)
    grid.drop(dropped)
    if not grid.numbers:
        raise InputError("the table has no rows.")
    return asides


def _is_prose(cell: str) -> bool:
    """Tell a note from a row that was typed with another delimiter."""
    return not any(len(cell.split(mark)) > 3 for mark in DELIMITERS[:-1]) and not (
        len(words := cell.split()) > 3 and looks_numeric(words[3]) and len(words) < 7
    )


def _refuse_spilt_digits(
    grid: Grid, names: Sequence[str], roles: Sequence[str | None], naming: Naming
) -> None:
    """Refuse bare digits in a column of remarks, where the comma in 1,000 would leave them."""
    for k, (name, before) in enumerate(zip(names[1:], roles), 1):
        is_remark = re.fullmatch(REMARK, name.casefold())
        if is_remark and before not in (None, *LABELS) and not (roles[k] or naming.skips(name, k)):
            for number, whole, part in zip(grid.numbers, grid.columns[k - 1], grid.columns[k]):
                if part.isdigit() and whole[-1:].isdigit():
                    raise InputError(
                        f"line {number}: {whole},{part} could be one number. If so, "
                        f"put it in quotes. If not, pass {naming.advice(f'_={name}')}."
                    )


def _check_widths(grid: Grid, roles: Sequence[str | None], has_header: bool) -> None:
    width = len(roles)
    if problems := [
        f"line {number} has {len(cells)} cells for {width} columns. A number with a decimal "
        "comma needs quotes, or semicolons between the cells."
        for number, cells in grid.wide.items()
    ]:
        raise InputError(*problems)
    if has_header:
        return
    # Without a header, a reward of 2,1 in one line would pass for a reward and a flag.
    for number, cells in map(grid.line, grid.find(width - 1, {""})):
        if _is_data(cells, roles):
            raise InputError(
                f"line {number} has {len(cells)} cells and other lines have {width}. Fill it in, "
                "or add a header."
            )
