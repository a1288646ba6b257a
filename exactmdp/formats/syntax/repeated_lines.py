"""A table whose lines repeat, as its different lines and how often each occurs."""

import decimal
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

from exactmdp.formats.syntax.csv_files import require_few_lines
from exactmdp.formats.syntax.csv_grids import may_pad_labels, pieces

EXACT = decimal.Context(
    prec=1000, Emax=400, Emin=-400, traps=[decimal.Inexact, decimal.InvalidOperation]
)
"""Decimal arithmetic that raises an error rather than round."""
_PIECE = 2**16
_TRIAL = 100_000
"""Counting stops if there are this many different lines, and they are most of those read."""


def count_lines(text: str, delimiter: str, skipped: int) -> tuple[str, list[int]] | None:
    """Return the text of the different lines, without their first `skipped` cells, and the counts.

    Return None if few lines repeat, if a line of the text may not be a row of the table, or if a
    skipped cell below the header is no whole number.
    """
    if skipped and ('"' in text or "#" in text or delimiter == " "):
        return None
    counts: Counter[str] = Counter()
    start = total = 0
    numbers = re.compile("\n" + f"[0-9]+{re.escape(delimiter)}" * skipped)
    while start < len(text):
        end = text.find("\n", start + _PIECE) + 1 or len(text)
        piece = text[start:end].removesuffix("\n")
        if not skipped:
            lines = piece.split("\n")
        else:
            piece = piece.rstrip("\r\n")
            lines = numbers.split("\n" + piece)
            header = lines.pop(0)
            if not start:
                lines.insert(0, header[1:].split(delimiter, skipped)[-1])
            if len(lines) != piece.count("\n") + 1:
                return None
        start, total = end, total + len(lines)
        counts.update(lines)
        if len(counts) > max(_TRIAL, 0.9 * total):
            return None
    short = "\n".join(counts) + "\n"
    if short.count("\r") != short.count("\r\n") or any(line.count('"') % 2 for line in counts):
        return None
    if skipped and any(delimiter not in line.strip(f" \t\r{delimiter}") for line in counts):
        return None
    return short, list(counts.values())


def merge_lines(
    text: str,
    delimiter: str,
    header: Sequence[str],
    kept: Sequence[int],
    summed: int | None,
    samples: Mapping[int, set[str]],
    numbered: Container[int],
) -> tuple[str, list[int]] | None:
    """Return a table with one line for all that agree in the `kept` columns, and the counts.

    The header is the first line. The exact sum of the decimals in the column `summed` comes last.
    The `samples` gain the cells of their columns, but for runs of whole numbers in the `numbered`.
    Return None if few lines agree, or if a line of the text may not be a row of the table.
    """
    if '"' in text or "#" in text or delimiter == " " or may_pad_labels(text, delimiter):
        return None
    require_few_lines(text)
    counts: Counter[str] = Counter()
    tallies: defaultdict[str, list[Any]] = defaultdict([0, 0].copy)
    for numbers, columns, wide in pieces(text, delimiter, len(header), after=1):
        for k, sample in samples.items():
            if not (k in numbered and all(columns[k]) and _are_digits("".join(columns[k]))):
                sample.update(columns[k])
        lines = map(delimiter.join, zip(*map(columns.__getitem__, kept)))
        if summed is None:
            counts.update(lines)
        elif not _add_up(map(tallies.__getitem__, lines), columns[summed]):
            return None
        if wide or (numbers and len(counts or tallies) > max(_TRIAL, 0.9 * numbers[-1])):
            return None
    names = delimiter.join(header[k] for k in kept)
    short = counts or tallies
    if names in short or any(delimiter not in line.strip(delimiter) for line in short):
        return None
    if summed is None:
        return "\n".join([names, *counts, ""]), [1, *counts.values()]
    if any(not (total or isinstance(total, int)) for _, total in tallies.values()):
        return None  # the sum would hide amounts that cancel
    rows = (f"{line}{delimiter}{total:f}" for line, (_, total) in tallies.items())
    table = "\n".join([names + delimiter + header[summed], *rows, ""])
    return table, [1, *(count for count, _ in tallies.values())]


def _are_digits(text: str) -> bool:
    return text.encode().isdigit()


def _add_up(tallies: Iterable[list[Any]], cells: Sequence[str]) -> bool:
    """Add each cell to its tally, a count and a sum. Tell whether all were decimals."""
    try:
        with decimal.localcontext(EXACT):
            for tally, amount in zip(tallies, map(EXACT.create_decimal, cells)):
                tally[0] += 1
                if amount:  # so the sum of nothing but zeros stays an int
                    tally[1] += amount
    except ArithmeticError:
        return False
    return "".join(cells).isascii()
