"""A table whose lines repeat, as its different lines and how often each occurs."""

from collections import Counter
from collections.abc import Iterable
from itertools import repeat
from operator import itemgetter

_PIECE = 2**16
_TRIAL = 100_000
"""Counting stops if there are this many different lines, and they are most of those read."""


def count_lines(text: str, delimiter: str, skipped: int) -> tuple[str, list[int]] | None:
    """Return the text of the different lines, without their first `skipped` cells, and the counts.

    Return None if few lines repeat, or if a line of the text may not be a row of the table.
    """
    if skipped and ('"' in text or "#" in text or delimiter == " "):
        return None
    counts: Counter[str] = Counter()
    start = total = 0
    while start < len(text):
        end = text.find("\n", start + _PIECE) + 1 or len(text)
        lines = text[start:end].removesuffix("\n").split("\n")
        start, total = end, total + len(lines)
        rests: Iterable[str] = lines
        if skipped:
            cells = map(str.split, filter(str.strip, lines), repeat(delimiter), repeat(skipped))
            rests = map(itemgetter(skipped), cells)
        try:
            counts.update(rests)
        except IndexError:
            return None
        if len(counts) > max(_TRIAL, 0.9 * total):
            return None
    short = "\n".join(counts) + "\n"
    if short.count("\r") != short.count("\r\n") or any(line.count('"') % 2 for line in counts):
        return None
    if skipped and not all(line.strip(f" \r{delimiter}") for line in counts):
        return None
    return short, list(counts.values())
