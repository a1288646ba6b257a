"""A long CSV or TSV table as columns, read a piece at a time, with equal cells kept once."""

import csv
import re
from array import array
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, compress, count, zip_longest
from operator import itemgetter
from typing import Any

from exactmdp.errors import InputError
from exactmdp.formats.syntax.csv_files import Line, read_lines, require_few_lines
from exactmdp.model.validate.limits import MAX_STATES, require_at_most

_PIECE = 2**15
"""How many characters are split at once. Their cells then stay in the processor's cache."""
_FEW = 2**12
"""How many different cells a column of numbers may have, and still be worth sharing."""
_SPARE = 10_000
"""Room for the comments and headers that stand among the states until they are dropped."""
_LINE_END = re.compile(r"\r\n?|\n")
_OTHER_ENDS = "\v\f\x1c\x1d\x1e\x85\u2028\u2029"
_SPACES = " \t\v\f\x1c\x1d\x1e\x1f"

_Piece = tuple[Sequence[int], Sequence[Sequence[str]], list[Line]]
"""Line numbers, trimmed columns, and the lines that have more cells than there are columns."""


class LineNumbers(Sequence[int]):
    """The number of each line in its file, kept as the runs in which they were read."""

    def __init__(self) -> None:
        self._runs: list[Sequence[int]] = []
        self._starts = [0]

    def extend(self, run: Sequence[int]) -> None:
        """Append some numbers."""
        self._runs.append(run if isinstance(run, range) else array("I", run))
        self._starts.append(self._starts[-1] + len(run))

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[int]:
        return chain.from_iterable(self._runs)

    def __getitem__(self, position: Any) -> Any:
        k = bisect_right(self._starts, position) - 1
        return self._runs[k][position - self._starts[k]]


class Grid:
    """The lines that are not blank, column by column, with "" for a missing cell."""

    def __init__(self, kinds: Sequence[str | None]) -> None:
        shared: dict[str | None, dict[str, str]] = {kind: {} for kind in kinds if kind}
        self.numbers = LineNumbers()
        self.columns: list[list[str]] = [[] for _ in kinds]
        self.distinct = [shared.get(kind, {}) for kind in kinds]
        """For a column of labels, all its cells, and those of the other columns of its kind."""
        self.wide: dict[int, list[str]] = {}
        """By line number, the cells of each line that has too many."""
        self._kinds = kinds

    def add(self, piece: _Piece) -> None:
        """Append some lines."""
        numbers, columns, wide = piece
        self.numbers.extend(numbers)
        self.wide.update(wide)
        for kind, seen, column, cells in zip(self._kinds, self.distinct, self.columns, columns):
            if cells and cells[0] == cells[-1] and cells.count(cells[0]) == len(cells):
                column += [seen.setdefault(cells[0], cells[0])] * len(cells)
            else:
                column += map(seen.setdefault, cells, cells) if kind or len(seen) < _FEW else cells
            if kind:
                require_at_most(len(seen) - _SPARE, MAX_STATES, f"{kind}s")

    def cells(self, column: int) -> Collection[str]:
        """Return every cell of a column at least once, perhaps with others."""
        complete = self._kinds[column] or len(self.distinct[column]) < _FEW
        return self.distinct[column] if complete else self.columns[column]

    def find(self, column: int, cells: set[str]) -> list[int]:
        """Return the positions at which a column has one of these cells."""
        if not cells or cells.isdisjoint(self.cells(column)):
            return []
        return list(compress(count(), map(cells.__contains__, self.columns[column])))

    def line(self, position: int) -> Line:
        """Return one line."""
        number, cells = self.numbers[position], [column[position] for column in self.columns]
        while cells and not cells[-1]:
            cells.pop()
        return number, self.wide.get(number, cells)

    def lines_with(self, column: int, cells: set[str]) -> Iterator[Line]:
        """Return the lines in which a column has one of these cells."""
        return map(self.line, self.find(column, cells))

    def drop(self, positions: Collection[int]) -> None:
        """Remove some lines."""
        if not positions:
            return
        kept = bytearray(b"\1") * len(self.numbers)
        for position in positions:
            kept[position] = 0
            self.wide.pop(self.numbers[position], None)
        left, self.numbers = array("I", compress(self.numbers, kept)), LineNumbers()
        self.numbers.extend(left)
        for column in self.columns:
            column[:] = compress(column, kept)


def read_grid(text: str, delimiter: str, kinds: Sequence[str | None], after: int) -> Grid:
    """Read the lines after the one numbered `after`.

    `kinds` says of each column what it labels, such as "state", or has None if it holds no labels.
    """
    require_few_lines(text)
    grid = Grid(kinds)
    for piece in pieces(text, delimiter, len(kinds), after):
        grid.add(piece)
    return grid


def pieces(text: str, delimiter: str, width: int, after: int) -> Iterator[_Piece]:
    """Yield the lines after the one numbered `after`, some hundreds at a time."""
    start, first, size = 0, 1, _PIECE
    while start < len(text):
        end = _LINE_END.search(text, start + size)
        part = text[start : end.end() if end else len(text)]
        columns = _even_columns(part, delimiter, width) if first > after else None
        if columns:
            height = len(columns[0])
            yield range(first, first + height), columns, []
        else:
            try:
                lines = [x for x in read_lines(part, delimiter, first=first) if x[0] > after]
            except InputError:
                if end is None or size > 4 * csv.field_size_limit():
                    raise
                size *= 2  # the piece may end within quotation marks
                continue
            height = len(_LINE_END.findall(part))
            yield _uneven_piece(lines, width)
        start, first, size = start + len(part), first + height, _PIECE


def may_pad_labels(text: str, delimiter: str) -> bool:
    """Tell whether a table has spaces around cells, other than one after a delimiter."""
    if delimiter == " " or " " not in text:
        return False
    marks = f" {delimiter}", f"{delimiter}  ", "\n ", " \r", " \n"
    return any(mark in text for mark in marks)


def _uneven_piece(lines: list[Line], width: int) -> _Piece:
    table = zip_longest(*map(itemgetter(1), lines), [""] * width, fillvalue="")
    columns = [column[:-1] for column, _ in zip(table, range(width))]
    return [number for number, _ in lines], columns, [x for x in lines if len(x[1]) > width]


def _split_lines(text: str) -> list[str]:
    """Split at CR, LF and CRLF, and at none of the other marks that `splitlines` takes."""
    if "\r" in text:
        if not any(mark in text for mark in _OTHER_ENDS):
            return text.splitlines()
        text = _LINE_END.sub("\n", text)
    return text.removesuffix("\n").split("\n")


def _even_columns(text: str, delimiter: str, width: int) -> list[Sequence[str]] | None:
    """Split whole lines in bulk, if all have as many cells, and none is blank or too wide."""
    lines = _split_lines(text)
    height = len(lines)
    columns: list[Sequence[str]]
    if '"' in text or delimiter == " ":
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            columns = list(zip(*reader, strict=True))
        except (csv.Error, ValueError):
            return None
    else:
        cells = f"{delimiter}\n{delimiter}".join(lines).split(delimiter)
        step, rest = divmod(len(cells) + 1, height)
        if rest or cells[step - 1 :: step].count("\n") < height - 1:
            return None
        columns = [cells[k::step] for k in range(step - 1)]
    if len(columns) < width or len(columns[0]) < height:
        return None
    if (
        not text.isascii()
        or any(mark in text for mark in _SPACES if mark != delimiter)
        or ('"' in text)
    ):
        columns = [list(map(str.strip, column)) for column in columns]
    if any(map(any, columns[width:])) or not any(map(all, columns)):
        return None
    return columns[:width]
