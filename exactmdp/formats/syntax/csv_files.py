"""The lines and cells of CSV and TSV, and labels that survive a spreadsheet."""

import csv
import io
import json
import re
from contextlib import suppress
from itertools import islice
from unicodedata import normalize

from exactmdp.errors import InputError
from exactmdp.formats.documents import CsvText
from exactmdp.formats.files import Source, decode
from exactmdp.model.validate.limits import MAX_ENTRIES, require_at_most

_FORMULA = ("=", "+", "-", "@")

Line = tuple[int, list[str]]
"""A line's number and its cells, trimmed, without the empty ones at its end."""

DELIMITERS = "\t;,| "


def read(path: Source, data: bytes) -> CsvText:
    """Return a file's text. Its delimiter is found with its header."""
    return CsvText(decode(data), data.startswith(b"\xef\xbb\xbf"))


def require_few_lines(text: str) -> None:
    """Refuse a table with more lines than a model may have entries."""
    if len(text) > 2 * MAX_ENTRIES:
        require_at_most(max(map(text.count, "\n\r")), MAX_ENTRIES, "entries")


def read_lines(text: str, delimiter: str, limit: int | None = None, first: int = 1) -> list[Line]:
    """Return the lines that are not blank. With a `limit`, return a few, and never fail."""
    if limit is None:
        require_few_lines(text)
    try:
        return _lines(text if limit is None else text[: 2**18], delimiter, limit, first)
    except InputError:
        # Columns aligned by hand have spaces after their closing quotes.
        return _lines(re.sub(rf'" +(?=[{delimiter}\r\n]|\Z)', '"', text), delimiter, limit, first)


def guess_lines(text: str, limit: int | None = None) -> tuple[str, list[Line]]:
    """Split by the first delimiter that divides most lines."""
    for delimiter in DELIMITERS:
        head = read_lines(text, delimiter, 20)
        if 2 * sum(len(cells) > 1 for _, cells in head) >= len(head):
            break
    return delimiter, read_lines(text, delimiter, limit)


def _lines(text: str, delimiter: str, limit: int | None, number: int) -> list[Line]:
    stream = io.StringIO(text, newline="")
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True, strict=limit is None)
    lines = []
    first = number
    try:
        for row in islice(reader, limit):
            cells = list(map(str.strip, row))
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                lines.append((number, cells))
            number = first + reader.line_num
    except csv.Error as error:
        if limit is None:
            raise InputError(f"line {number}: {error}. Check its quotation marks.") from None
    return lines


def write_label(label: str) -> str:
    """Guard a label that a spreadsheet would run as a formula, or that a cell would not keep."""
    kept = label.isprintable() and label == normalize("NFC", label.strip())
    if not (label and kept) or label[0] in "'\"":
        return "'" + json.dumps(label)
    is_integer = re.fullmatch("-[0-9]+", label)
    return f"'{label}" if label.startswith((*_FORMULA, "#")) and not is_integer else label


def read_label(cell: str) -> str | None:
    """Undo `write_label`. An empty cell holds no label."""
    if cell.startswith("'\""):
        with suppress(ValueError):
            return str(json.loads(cell[1:]))
    guarded = cell.startswith("'") and cell[1:].startswith((*_FORMULA, "#"))
    return cell[1:] if guarded else cell or None
