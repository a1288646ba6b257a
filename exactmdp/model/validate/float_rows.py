"""The float reading of a whole row, which holds only if the row then sums to 1."""

from collections.abc import Sequence
from math import lcm

from exactmdp.algebra.doubles import DOUBLE, MAX_DENOMINATOR, reading_over
from exactmdp.algebra.numbers import Ratio, common_denominator
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.row_forms import Line

Changes = list[Ratio | None]
"""For each non-zero entry of a row, what replaces it."""
Distribution = tuple[tuple[int, ...], int]


def replaced(numerators: Sequence[int], denominator: int, changes: Changes) -> Distribution | None:
    """Return a row's non-zero entries with some changed, if they sum to 1."""
    ratios = [new or (p, denominator) for new, p in zip(changes, filter(None, numerators))]
    tops, bottom = common_denominator(ratios)
    return (tuple(tops), bottom) if sum(tops) == bottom else None


class FloatRows:
    """Reads rows while the reader's settings stay as they are, and each spelling once."""

    def __init__(self, reader: NumberReader) -> None:
        self.reader = reader
        self.known: dict[str | float, Ratio | None] = {}

    def read(
        self, written: Line, numerators: Sequence[int], denominator: int
    ) -> tuple[Changes, Distribution] | None:
        """Return the changes to the non-zero entries, which are `written`, and the new row."""
        changes = self._changes(written)
        if not any(changes):
            return None
        if not (weights := replaced(numerators, denominator, changes)):
            # Among many printed fractions, a few happen to end in zeros, which are not printed.
            changes = [
                new or self.reader.float_reading(value, in_row=True, padded=True)
                for value, new in zip(written, changes)
            ]
            weights = replaced(numerators, denominator, changes)
        return weights and (changes, weights)

    def _changes(self, line: Line) -> Changes:
        """Return the float reading of each entry, or nothing if they look like random doubles."""
        reader = self.reader
        in_text = reader.floats and reader.bits in (None, DOUBLE)
        doubles = () if reader.as_written else (float, str) if in_text else (float,)
        changes: Changes = []
        misses, denominator = 0, 1
        for value in line:
            if type(value) not in (str, float):
                ratio = reader.float_reading(value, in_row=True)
            elif value in self.known:
                ratio = self.known[value]
            else:
                text = value if type(value) is str else repr(value)
                ratio = reading_over(text, denominator) if type(value) in doubles else None
                if ratio is None and (ratio := reader.float_reading(value, in_row=True)):
                    denominator = min(lcm(denominator, ratio[1]), MAX_DENOMINATOR + 1)
                self.known[value] = ratio
            if ratio is None and misses >= 0 and type(value) in (str, float):
                text = value if type(value) is str else repr(value)
                misses += len(text) > 16 and "/" not in text
                if misses > 8:
                    return []
            elif ratio:
                misses = -1  # one fraction shows that the row is not random
            changes.append(ratio)
        return changes
