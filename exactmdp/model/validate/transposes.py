"""Tables whose columns are distributions, which dividing the rows by their sums would hide."""

from collections.abc import Hashable, Iterable, Sequence

NEARLY = 1e-5
"""Wider than the rounding of single-precision floats."""
ROUNDING = 0.021
"""How far, as a share, the sum of a distribution that was rounded by hand may miss."""
TOTALS = (1, 100)
"""The sums of probabilities and of percentages."""
MARGIN = 5
"""The rows must miss their total by this many times as much as the columns do."""

IF_COUNTS = "If the rows do hold counts or weights, double them all."


def column_total(
    rows: Iterable[tuple[Iterable[Hashable], Sequence[float], int]], is_square: bool
) -> int | None:
    """Return the total of every column in use, if the rows do not have it too.

    A row is its columns, its numerators and its denominator. Unless the table `is_square`, columns
    with one entry each are no evidence: counts of 1 give them.
    """
    columns: dict[Hashable, float] = {}
    sums, entries = [], 0
    for labels, tops, bottom in rows:
        if min(tops or [0]) < 0 or max(tops or [0]) > max(TOTALS) * bottom:
            return None
        sums.append(sum(tops) / bottom)
        for label, p in zip(labels, tops):
            if p:
                columns[label] = columns.get(label, 0) + p / bottom
                entries += 1
    if len(columns) < 2 or not (is_square or entries > len(columns)):
        return None
    for total in TOTALS:
        by_column, by_row = (max(abs(x / total - 1) for x in xs) for xs in (columns.values(), sums))
        if by_column < ROUNDING and by_row > max(NEARLY, MARGIN * by_column):
            return total
    return None
