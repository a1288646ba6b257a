"""CSV and TSV as spreadsheets save them: any usual delimiter, titles, blank rows and notes."""

import re
from collections import ChainMap
from collections.abc import Container, Iterator
from itertools import chain, pairwise, starmap
from operator import sub
from typing import Any

from exactmdp.errors import InputError
from exactmdp.formats.documents import CsvText
from exactmdp.formats.infer import misaligned
from exactmdp.formats.infer.asides import (
    Asides,
    refuse_dropped_state,
    refuse_hashed_rows,
    refuse_row_above,
    refuse_stray_rows,
)
from exactmdp.formats.infer.column_roles import FLAGS, LABELS, Naming, Roles
from exactmdp.formats.infer.columns import Columns, by_role, missing_roles, record_columns
from exactmdp.formats.infer.locales import looks_numeric, plain_numbers
from exactmdp.formats.infer.misaligned import is_data
from exactmdp.formats.infer.stacked import rounds
from exactmdp.formats.infer.unread import (
    is_remark,
    pays,
    refuse_commented_header,
    refuse_second_header,
    refuse_side_cells,
)
from exactmdp.formats.infer.unread_keys import REMARK
from exactmdp.formats.options import Options
from exactmdp.formats.syntax.csv_files import DELIMITERS, Line, read_label, read_lines
from exactmdp.formats.syntax.csv_grids import Grid, read_grid
from exactmdp.model.space import Space
from exactmdp.model.validate.number_reader import NumberReader

_HEAD = 60
_FAMILY = re.compile("(?i)task|feature")
_HEADING = re.compile(
    r"#\W*(([^\W\d]++ ?){1,2}(\d+|(?<= )[A-Z])\b"
    r"|(?i:(\w+ )?(task|feature|scenario|variant)\b"
    r"|(second|other|alternative) |reward[ _]function"
    r"|(reward|case|version|model|action)\W+\w+\W*$))"
)
"""A comment that numbers or names what follows it."""
_NOTE = re.compile(rf"(?i)#\W*({REMARK})\s*:")
_R_HEADER = re.compile(r'"[^"\n]+"(?:([ \t;])"[^"\n]+")+\r?\n')


def header_of(text: str, naming: Naming) -> tuple[str, int] | None:
    """Return the delimiter and the position of the first line that names every required role."""
    for delimiter in DELIMITERS:
        head = [cells for _, cells in read_lines(text, delimiter, _HEAD)]
        for position, (cells, below) in enumerate(zip(head, [*head[1:], []])):
            # In a sentence, words such as "a" and "to" are no header.
            tops_row = len(below) == len(cells) and any(map(looks_numeric, below))
            others = [x for x in cells if not naming.role(x)]
            is_known = {*others} == {"#"} if "#" in cells else all(map(is_remark, others))
            prose = delimiter == " " and not (is_known or (tops_row and "#" not in cells))
            if not prose and set(naming.roles(cells)).issuperset(naming.form.required):
                return delimiter, position
    return None


def table_columns(
    table: Any, naming: Naming, options: Options, reader: NumberReader, space: Space | None = None
) -> Columns:
    """Read CSV text or records into a column for each role. A side file has a model's `space`."""
    if isinstance(table, CsvText):
        text = table.text if naming.listing else _with_row_names_headed(table.text)
        return _sheet_columns(text, naming, options, reader, space)
    return record_columns(table, naming, reader)


def _with_row_names_headed(text: str) -> str:
    """Add the header cell that R's write.table leaves out, above its quoted row numbers."""
    if header := _R_HEADER.match(text):
        width = header[0].count('"') // 2
        row = rf'"[0-9]+"(?:{header[1]}(?:"[^"\n]*"|[^"\s;]+)){{{width}}}\r?(?:\n|\Z)'
        if re.compile(f"(?:{row})++").fullmatch(text, header.end()):
            return f'""{header[1]}{text}'
    return text


def _sheet_columns(
    text: str, naming: Naming, options: Options, reader: NumberReader, space: Space | None
) -> Columns:
    """Read a table by its header or, if it has none, by the order of its columns."""
    if found := header_of(text, naming):
        delimiter, position = found
        head = read_lines(text, delimiter, _HEAD)
        above, names = head[:position], head[position][1]
        names = names[1:] if delimiter == " " and names[0] == "#" else names
        roles = naming.header_roles(names)
        last = head[position][0]
        headers = [names, _unhashed(names)]  # joined files repeat the header
    else:
        delimiter, roles = _layout(text, naming)
        above = _titles(read_lines(text, delimiter, len(text)), roles, naming)
        naming.require_header()
        names, last, headers = [role or "" for role in roles], above[-1][0] if above else 0, []
        order = ", ".join(filter(None, roles))
        reader.assume(f"with no known header, read the columns as {order}.")
    kinds = ["state" if role == "next" else role if role in LABELS else None for role in roles]
    misaligned.refuse_quoted_rows(text, roles, delimiter)
    grid = read_grid(text, delimiter, kinds, after=last)
    repeats = [header for header in headers if text.count(header[0]) > 1]
    removed = _remove_asides(grid, roles, repeats, has_comments="#" in text)
    below = [line for line in removed if line[1] not in repeats]
    asides = above + below
    known = ChainMap(*(cells for cells, kind in zip(grid.distinct, kinds) if kind))
    refuse_hashed_rows(asides, grid, roles, naming, delimiter)
    for number, remark in [] if found or naming.by_position else asides:
        refuse_commented_header(number, delimiter.join(remark), roles, naming, known)
    for number, remark in below:
        refuse_second_header(number, delimiter.join(remark), roles, naming)
    if not grid.numbers:
        raise InputError("the table has no rows.")
    misaligned.check_widths(grid, roles, has_header=bool(found))
    if not found:
        misaligned.refuse_numbered_header(grid, roles, naming, bool(reader.normalize))
        misaligned.refuse_numbered_rows(grid, roles, naming, bool(reader.normalize))
    labelled = [kind or (x if _FAMILY.match(x) else None) for kind, x in zip(kinds, names)]
    misaligned.check_cells(text, delimiter, grid, names, roles, labelled, naming)
    if reader.normalize:
        misaligned.refuse_spilt_thousands(grid, roles, delimiter)
    values, ignored = by_role(names, roles, grid.columns, naming)
    unread = (x for k, x in enumerate(names) if not (roles[k] or naming.skips(x, k, names)))
    refuse_side_cells((x for x in unread if x not in ignored), naming)
    states, end = space.index if space else (), grid.numbers[len(grid.numbers) - 1]
    Asides(asides, delimiter, known, pays(values, naming), states, last).pass_over(options, reader)
    for line in above:
        is_split = delimiter != " " or (not found and len(line[1]) == len(roles))
        refuse_row_above(line, roles, naming, known if is_split else ())
    for line in asides:
        refuse_dropped_state(line, roles, states, delimiter)
    if any(cells[0][:1] != "#" for _, cells in asides):
        refuse_stray_rows(asides, _labels(grid, labelled, space), last, end)
    named = {role: name for role, name in zip(roles, names) if role} if found else None
    are_counts = reader.normalize and "probability" in roles
    breaks = [
        k
        for k, x in removed
        if _unhashed(x) in headers
        or (
            (_HEADING.match(text := " ".join(x)) or (are_counts and not _NOTE.match(text)))
            and not _is_struck(x, roles, states or known)
        )
    ]
    if are_counts:
        breaks += _gaps(sorted([*grid.numbers, *dict(removed)]))
    if found and not (names[0] or naming.by_position) and (are_counts or space):
        steps = zip(grid.numbers, pairwise(chain([0], rounds(grid.columns[0]))))
        breaks += [k for k, (old, new) in steps if old != new]
    columns = Columns(values, grid.numbers, "line", ignored, {}, named, names, sorted(breaks))
    for role in values.keys() & LABELS:
        cells = grid.distinct[roles.index(role)]
        if labels := {cell: read_label(cell) for cell in cells if cell[:1] in "'"}:
            values[role] = list(map(labels.get, values[role], values[role]))
    numeric = {role: values[role] for role in values if role not in (*LABELS, *FLAGS)}
    flags = set().union(*(values[role] for role in values.keys() & FLAGS))
    values.update(plain_numbers(numeric, delimiter, columns.place, bool(reader.normalize), flags))
    return columns


def _unhashed(cells: list[str]) -> list[str]:
    return [cells[0].lstrip("# "), *cells[1:]]


def _is_struck(cells: list[str], roles: Roles, labels: Container[str]) -> bool:
    """Tell a row that is commented out from a heading such as "# Scenario 2"."""
    if cells[0] == "#" and any(x in labels for x in cells[1:2]):  # between spaces
        cells = cells[1:]
    return len(cells) >= len(roles) - roles.count(None) and is_data(_unhashed(cells), roles)


def _gaps(numbers: list[int]) -> Iterator[int]:
    """Yield the lines that follow a gap. Double spacing makes no gaps."""
    spacing = max(starmap(sub, pairwise(numbers)), default=0)
    return (below for above, below in pairwise(numbers) if above - below < spacing)


def _layout(text: str, naming: Naming) -> tuple[str, list[str | None]]:
    """Return the delimiter and the roles under which most lines look like data."""
    best: tuple[int, str, Roles] = 0, "", ()
    heads = {delimiter: read_lines(text, delimiter, _HEAD) for delimiter in DELIMITERS}
    given, form = naming.by_position, naming.form
    for delimiter, head in heads.items():
        for roles in [given] if given else form.orders.values():
            fitting = (
                cells for _, cells in head if len(cells) == len(roles) or (given and cells[1:])
            )
            count = sum(is_data(cells, roles) for cells in fitting)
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
    """Return the lines before the data: comments, and any header that `columns` overrules."""
    number, cells = lines[0]
    named = all(len(cell) > 2 and naming.role(cell) for cell in cells)
    if named and len(cells) > 1 and not naming.by_position:
        raise missing_roles(cells, naming.roles(cells), naming.form).within(f"line {number}")
    first = next((k for k, (_, cells) in enumerate(lines) if is_data(cells, roles)), 0)
    labels = {cells[0] for _, cells in lines[first:]} if first else set()
    headed = False
    for k, (number, cells) in reversed([*enumerate(lines[:first])]):
        if cells[0].startswith("#") or (headed and len(cells) < len(roles)):
            continue
        if len(cells) < len(roles) and cells[0] not in labels:
            raise InputError(
                f"line {number} has too few cells for a row, and no header follows it. If it is a "
                "title, delete it, or add a header below it."
            )
        if cells[0] in labels or any(re.match(r"\W*\d", x) or looks_numeric(x) for x in cells):
            first = k  # a faulty row, which is reported with the others
        elif naming.by_position:
            headed = bool(naming.header_roles(cells[: len(roles)]))
        else:
            raise missing_roles(cells, naming.roles(cells), naming.form).within(f"line {number}")
    return lines[:first]


def _remove_asides(
    grid: Grid, roles: Roles, headers: list[list[str]], has_comments: bool
) -> list[Line]:
    """Take out repeated headers, and the comments and lone cells that name no successor."""
    starts = {cell for cell in grid.cells(0) if cell[:1] == "#"} if has_comments else set()
    starts.update(header[0] for header in headers)
    suspects = {*grid.find(0, starts), *(grid.find(1, {""}) if roles[1:] else ())}
    lines = {k: grid.line(k) for k in sorted(suspects)}
    column = roles.index("next") if "next" in roles else None
    if column == 0 and "state" in roles:  # where a comment would vouch for itself
        column = roles.index("state")
    successors = set(grid.columns[column]) if lines and column is not None else set()
    removed = {}
    for k, (number, cells) in lines.items():
        lone = len(cells) == 1 and column is not None and " " in cells[0]
        if cells in headers or ((lone or cells[0][:1] == "#") and cells[0] not in successors):
            removed[k] = number, cells
    grid.drop(removed)
    return list(removed.values())


def _labels(grid: Grid, kinds: Roles, space: Space | None) -> set[str]:
    """Return the labels in a table's rows, and those of its model."""
    cells = set().union(*(column for column, kind in zip(grid.columns, kinds) if kind))
    labels = set(filter(None, map(read_label, cells)))
    return labels.union(space.states, *space.actions) if space else labels
