"""The ways in which a sheet's cells can stand in other columns or rows than their author meant."""

import csv
import io
import re
from collections import ChainMap
from collections.abc import Collection, Container, Sequence
from contextlib import suppress
from itertools import islice, pairwise, zip_longest
from typing import Any

from exactmdp.algebra.numbers import to_fraction
from exactmdp.errors import InputError, option, quoted
from exactmdp.formats.infer.column_roles import EDGES, LABELS, Naming, Roles
from exactmdp.formats.infer.locales import looks_numeric
from exactmdp.formats.infer.unread import is_for_words, is_remark
from exactmdp.formats.syntax.csv_grids import Grid, may_pad_labels

_NO_QUOTE_OR_LINE_END = bytes(x for x in range(256) if x not in b'"\r\n')
_COMPLEMENT = re.compile(r"1 [-\u2212] [^\W\d]\w*")
"""A remark such as "1 - alpha", which says where a probability comes from."""


def check_cells(
    text: str,
    delimiter: str,
    grid: Grid,
    names: Sequence[str],
    roles: Roles,
    kinds: Roles,
    naming: Naming,
) -> None:
    """Refuse the cells that could have been split or joined otherwise than was meant."""
    if delimiter == " ":
        _refuse_gaps(grid, roles, naming)
    if "#" in text:
        _refuse_error_labels(grid, kinds)
    if '"' in text:
        labels = ChainMap(*(cells for cells, kind in zip(grid.distinct, kinds) if kind))
        _refuse_bare_gaps(text, delimiter, labels)
        _refuse_padded_labels(text, delimiter, labels)
    _refuse_shifted_labels(text, delimiter, kinds, grid)
    if kinds[-1]:
        _refuse_end_comments(grid, text)
    _refuse_spilt_numbers(grid, names, roles, naming, delimiter)
    if delimiter == " ":
        _refuse_spilt_labels(grid, names, kinds, naming)


def is_data(cells: Sequence[str], roles: Roles) -> bool:
    """Tell whether a line has a number where the first number belongs."""
    for role in ("probability", "reward"):
        if role in roles:
            return len(cells) > roles.index(role) and looks_numeric(cells[roles.index(role)])
    return len(cells) == len(roles)


def _refuse_error_labels(grid: Grid, kinds: Roles) -> None:
    """Refuse a spreadsheet's error, such as #N/A, where a label belongs."""
    for column in (k for k, kind in enumerate(kinds) if kind):
        errors = set(filter(re.compile(r"#(N/[AVD]|[A-Z/0]+[!?])").fullmatch, grid.cells(column)))
        for number, cells in grid.lines_with(column, errors):
            raise InputError(
                f"line {number}: {quoted(cells[column])} is a spreadsheet's error. Mend the cell "
                "or, if it is a label, put an apostrophe before it."
            )


def _refuse_padded_labels(text: str, delimiter: str, labels: Container[str]) -> None:
    """Refuse a label whose quotes hold spaces at an end, since trimming could make it another."""
    if not any(f'"{x}' in text or f'{x}"' in text for x in " \xa0" + "\t" * (delimiter != "\t")):
        return
    for cell in dict.fromkeys(re.findall(rf'"(?<![^{delimiter}\s]")((?:[^"]+|"")*+)"', text)):
        if cell != (label := cell.strip()) and label and label.replace('""', '"') in labels:
            raise InputError(
                f"the label {quoted(cell)} has spaces at an end, inside its quotes. Delete them "
                "or, if they set it apart from another label, write ~ for each."
            )


def _refuse_shifted_labels(text: str, delimiter: str, kinds: Roles, grid: Grid) -> None:
    """Refuse labels that differ only in bare spaces at their ends, unless those align a column.

    Aligning gives no label two spellings of one width in a column. Nor does it give it two that
    both stand as state and as next state, in a table whose other cells have no spaces around them.
    """
    if not may_pad_labels(text, delimiter):
        return
    after = grid.numbers[0] - 1
    body = text.find("\n") + 1 if after else 0

    def spellings(part: str) -> list[set[str]]:
        columns: list[set[str]] = [set() for _ in kinds]
        rows = csv.reader(islice(io.StringIO(part, newline=""), after, None), delimiter=delimiter)
        with suppress(csv.Error):
            while batch := list(islice(rows, 500)):
                whole = (row for row in batch if row[1:] or not kinds[1:])
                for column, cells in zip(columns, zip_longest(*whole, fillvalue="")):
                    column.update(cells)
        return columns

    head = zip(spellings(text[: text.rfind("\n", 0, 2**12) + 1] if text[2**12 :] else text), kinds)
    padded = [(cells, kind) for cells, kind in head if any(x != x.strip() for x in cells)]
    is_tight = kinds.count("state") > 1 and all(
        kind == "state" and (len(cells) == 1 or len({*map(len, cells)}) > 1)
        for cells, kind in padded
    )
    has_tails = any(f" {mark}" in text for mark in (delimiter, "\n", "\r"))
    is_flush = "\n " not in text and f"{delimiter}  " not in text
    is_flush = is_flush and text.count(f"{delimiter} ", body) in (0, text.count(delimiter, body))
    if not is_tight and (is_flush or not has_tails):
        return
    columns = spellings(text)
    groups: list[tuple[set[str], Any]] = [
        (cells, len) for cells, kind in zip(columns, kinds) if kind
    ]
    if is_tight:
        states = (cells for cells, kind in zip(columns, kinds) if kind == "state")
        groups.append((set.intersection(*states), bool))
    for cells, width in groups:
        seen: dict[tuple[str, int], str] = {}
        for cell in sorted(filter(str.strip, cells)):
            if (other := seen.setdefault((cell.strip(), width(cell)), cell)) != cell:
                raise InputError(
                    f"the labels {quoted(other)} and {quoted(cell)} differ only in the spaces at "
                    "their ends. Delete those or, if they set the labels apart, write ~ for each."
                )


def check_widths(grid: Grid, roles: Roles, has_header: bool) -> None:
    """Refuse a line with too many cells or, without a header, too few."""
    width = len(roles)
    if has_header and len({x[0] for x in grid.wide.values()}) == len(grid.numbers) > 1:
        advice = "If each line starts with a row name, as in R, delete those."
    else:
        advice = ""
    if problems := [
        f"line {number} has {len(cells)} cells for {width} columns. A number with a decimal "
        f"comma needs quotes, or semicolons between the cells. {advice}".strip()
        for number, cells in grid.wide.items()
    ]:
        raise InputError(*problems)
    if has_header:
        return
    # Without a header, a reward of 2,1 in one line would pass for a reward and a flag.
    for number, cells in grid.lines_with(width - 1, {""}):
        if is_data(cells, roles):
            raise InputError(
                f"line {number} has {len(cells)} cells and other lines have {width}. Fill it in, "
                "or add a header."
            )


def refuse_numbered_header(grid: Grid, roles: Roles, naming: Naming, may_count: bool) -> None:
    """Refuse a first line that counts the columns, as pandas heads those that have no names."""
    number, cells = grid.line(0)
    named = cells[1:] if cells[0] == "" else cells
    if len(grid.numbers) < 2 or named != list(map(str, range(len(named)))):
        return
    way_out = "add a header above it"
    # Read as a row, the header would spoil a policy or a distribution, but no rewards or weights.
    if cells == ["0", "1"] and grid.columns[0][1] == "1":
        if "reward" in roles and not naming.by_position:
            way_out += f" or pass {option('columns', ','.join(map(str, roles)))}"
        elif not (may_count and "probability" in roles):
            return
    raise InputError(
        f"line {number} could be data, or the header that pandas gives unnamed columns. If it is "
        f"data, {way_out}. If not, write the columns' names in its place."
    )


def refuse_numbered_rows(grid: Grid, roles: Roles, naming: Naming, may_count: bool) -> None:
    """Refuse an edge list whose first column counts the lines, if the others fit a model too."""
    first = grid.columns[0]
    if naming.form is not EDGES or naming.by_position or len(roles) < 5 or len(first) < 2:
        return
    if any(cell != str(k) for k, cell in enumerate(first, int(first[0] == "1"))):
        return
    states, actions, successors, shares = grid.columns[1:5]
    if not {*successors} <= {*states, ""}:
        return
    totals: dict[tuple[str, str], Any] = {}
    for state, action, cell in zip(states, actions, shares):
        try:
            share = to_fraction(cell.replace(",", "."))
        except InputError:
            return
        if share < 0:
            return
        totals[state, action] = totals.get((state, action), 0) + share
    if all(total > 0 if may_count else 0.98 < total < 1.02 for total in totals.values()):
        order = list(filter(None, roles))
        raise InputError(
            "the first column could hold the states, or number the rows. For row numbers, pass "
            f"{option('columns', ','.join(['_', *order[:-1]]))}. For states, add a header or "
            f"pass {option('columns', ','.join(order))}."
        )


def _refuse_gaps(grid: Grid, roles: Roles, naming: Naming) -> None:
    """Refuse a short line between spaces, which does not show which of its cells is empty."""
    last = max(k for k, role in enumerate(roles) if role)
    for number, cells in grid.lines_with(last, {""}):
        if len(cells) > len(naming.form.required):
            raise InputError(
                f"line {number} has {len(cells)} cells for {len(roles)} columns, and spaces do not "
                "show which is empty. Fill it in, or put commas between the cells."
            )


def refuse_quoted_rows(text: str, roles: Roles, delimiter: str) -> None:
    """Refuse a cell that takes in the end of a row, as one between two ditto marks does."""
    if '"' not in text:
        return
    cells = rf'"(?<![^{delimiter}\s]")(?:[^"\r\n]++|"")*+(?:"|([\r\n])(?:[^"]++|"")*+")'
    marks = text.encode(errors="replace").translate(None, _NO_QUOTE_OR_LINE_END)
    if b'"' not in marks.replace(b'""', b""):  # every line closes its own quotes
        return
    for found in re.finditer(cells, text):
        if found[1] and delimiter in (cell := found[0][1:-1]):
            rows = [line.split(delimiter) for line in cell.splitlines()]
            is_ditto = not rows[0][0].strip()
            if is_ditto or any(len(row) == len(roles) and is_data(row, roles) for row in rows):
                raise InputError(
                    f"line {len(text[: found.start() + 1].splitlines())}: a quotation mark opens "
                    "a cell that takes in the next row. If it is a ditto mark, write out what it "
                    "stands for."
                )


def _refuse_bare_gaps(text: str, delimiter: str, labels: Collection[str]) -> None:
    """Refuse NA without quotes where the labels have them, which is how R writes a gap."""
    if "NA" in labels and re.search(rf"(?<![^{delimiter}\r\n])NA(?![^{delimiter}\r\n])", text):
        words = re.findall(rf'(?<![^{delimiter}\r\n])"([\w.]+)"(?![^{delimiter}\r\n])', text)
        if "NA" not in words and any(word in labels for word in words):
            raise InputError(
                "NA without quotes could be a missing label. Fill it in or, if it is a label, put "
                "it in quotes like the others."
            )


def _refuse_end_comments(grid: Grid, text: str) -> None:
    """Refuse a label in the last column that runs on into what could be a comment."""
    last = len(grid.columns) - 1
    marked = filter(re.compile(r"\s(#(?![0-9])|//)|.#\s").search, grid.cells(last))
    bare = {cell for cell in marked if f'{cell}"' not in text}
    for number, cells in grid.lines_with(last, bare):
        raise InputError(
            f"line {number}: {quoted(cells[last])} could end in a comment. Give the comment a "
            "line of its own or, if it is all one label, put it in quotes."
        )


def _refuse_spilt_labels(grid: Grid, names: Sequence[str], kinds: Roles, naming: Naming) -> None:
    """Refuse remarks at the ends of lines, if only a space parts them from a label."""
    k, name = len(names) - 1, names[-1]
    if k and kinds[k - 1] and not kinds[k] and is_for_words(name):
        filled = set() if naming.skips(name, k, names) else {*grid.cells(k)} - {""}
        for number, cells in grid.lines_with(k, filled):
            raise InputError(
                f"line {number}: {quoted(' '.join(cells[k - 1 :]))} could be one label. If so, put "
                f"it in quotes. If {quoted(cells[k])} is a remark, pass "
                f"{naming.advice(f'_={name}')}."
            )


def refuse_spilt_thousands(grid: Grid, roles: Roles, delimiter: str) -> None:
    """Refuse a number such as 000 or 050 that could be the end of the count before it."""
    for k, pair in enumerate(pairwise(roles), 1):
        if delimiter in ", " and pair[0] == "probability" and pair[1] not in (None, *LABELS):
            tails = set(filter(re.compile(r"0[0-9]{2}(\.[0-9]+)?").fullmatch, grid.cells(k)))
            for number, cells in grid.lines_with(k, tails):
                if re.fullmatch(r"[1-9][0-9]{0,2}", cells[k - 1]):
                    raise InputError(
                        f"line {number}: {cells[k - 1]}{delimiter}{cells[k]} could be one number. "
                        "If so, write it without a thousands mark. If not, drop the leading zeros."
                    )


def _refuse_spilt_numbers(
    grid: Grid, names: Sequence[str], roles: Roles, naming: Naming, delimiter: str
) -> None:
    """Refuse a number among remarks, where 1,000 or 2 1/2 or shifted cells would leave it."""
    for k, (name, before) in enumerate(zip(names[1:], roles), 1):
        if not before or roles[k] or not is_remark(name) or naming.skips(name, k, names):
            continue
        joins = before not in LABELS and delimiter in ", "
        may_count = not is_for_words(name) and not (joins and "" in grid.columns[k])
        if may_count or (before in LABELS and names[k + 1 :]):
            continue
        spilt = {x for x in grid.cells(k) if looks_numeric(x.partition(" ")[0] if joins else x)}
        spilt = {x for x in spilt if not _COMPLEMENT.fullmatch(x)}
        for number, cells in grid.lines_with(k, spilt):
            whole, part = cells[k - 1 : k + 1]
            doubt = f"{part} could be the {before}. If so, move it"
            if whole and joins:
                doubt = f"{whole}{delimiter}{part} could be one number. If so, put it in quotes"
            raise InputError(
                f"line {number}: {doubt}. If the lines start with row numbers, delete those. "
                f"If {part} is a remark, pass {naming.advice(f'_={name}')}."
            )
