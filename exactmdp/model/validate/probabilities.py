"""From written probabilities to integers over one denominator a row, checked to sum to 1.

Rows that are valid as written pass through whole-row operations. The rest go to `repairs`.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate, chain, compress, count, islice, pairwise, repeat
from math import lcm
from operator import attrgetter, itemgetter, mul, ne, or_
from typing import Any

from exactmdp.algebra.numbers import Ratio, common_denominator, is_float, parse_ratio, to_ratio
from exactmdp.errors import InputError
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.row_forms import Faults, Line, Namer, Weights

_SAMPLE = 4096
_BLOCK = 8192
_UNREAD = (-1, 1)  # a negative entry sends its line to `repairs`, which says what is wrong


def read_rows(
    lines: Sequence[Line],
    reader: NumberReader,
    name: Namer,
    copies: Sequence[int] = (),
    divided: dict[int, Ratio] | None = None,
) -> tuple[Weights, Faults]:
    """Read every line as a distribution. The weights of a faulty line mean nothing.

    `copies` says how many rows each line stands for, where the divisions are counted. `divided`
    receives the sum of each line that is divided by it, over the line's own denominator.
    """
    plain = _AsWritten()
    numerators, denominators = weights = plain.read(lines)
    wrong: Iterator[bool] = map(ne, map(sum, numerators), denominators)
    if plain.negative:
        wrong = map(or_, wrong, (min(line, default=0) < 0 for line in numerators))
    invalid = list(compress(count(), wrong))
    if not (invalid or reader.snap or reader.floats or plain.has_floats):
        return weights, {}
    from exactmdp.model.validate.repairs import Repairs

    repairs = Repairs(lines, weights, reader, name)
    faults = repairs.run(invalid, plain.has_floats, copies)
    if divided is not None:
        divided.update(repairs.sums)
    return weights, faults


class _AsWritten(dict[str, Ratio]):
    """Reads lines exactly as written, and each distinct spelling once."""

    negative = False
    has_floats = False

    def __missing__(self, text: str) -> Ratio:
        self[text] = ratio = self._ratio(text)
        return ratio

    def _ratio(self, value: Any) -> Ratio:
        try:
            ratio = parse_ratio(value) if type(value) is str else to_ratio(value)
        except InputError:
            ratio = _UNREAD
        if ratio[0] < 0:
            self.negative = True
        return ratio

    def read(self, lines: Sequence[Line]) -> Weights:
        size = sum(map(len, lines))
        repeating = _repeats(lines, size)
        if repeating and (shared := self._over_one_denominator(lines)):
            return shared
        weights = Weights([], [])
        step = max(1, _BLOCK * len(lines) // (size + 1))
        for first in range(0, len(lines), step):
            block = lines[first : first + step]
            tops, bottoms = self._split(list(chain.from_iterable(block)), repeating)
            _add_lines(weights, list(map(len, block)), tops, bottoms)
        return weights

    def _over_one_denominator(self, lines: Sequence[Line]) -> Weights | None:
        """Read text whose denominators all divide one short number, by one look-up an entry."""
        try:
            denominator = _short_lcm((self[text][1] for text in _spellings(lines)), 2**60)
        except TypeError:
            return None
        if denominator is None:
            return None
        scaled = {text: p * (denominator // q) for text, (p, q) in self.items()}
        return Weights(looked_up(scaled, lines), [denominator] * len(lines))

    def _split(self, values: list[Any], repeating: bool) -> tuple[list[int], list[int]]:
        """Return the numerators and the denominators of any values."""
        if not repeating and (integers := _simple_fractions(values)):
            return integers[::2], integers[1::2]
        types = set(map(type, values))
        if types <= {int, Fraction}:
            tops = list(map(attrgetter("numerator"), values))
            self.negative |= min(tops, default=0) < 0
            return tops, list(map(attrgetter("denominator"), values))
        if types == {str}:
            ratios = list(map(self.__getitem__ if repeating else self._ratio, values))
        else:
            self.has_floats = self.has_floats or any(map(is_float, values))
            ratios = [self[repr(v)] if type(v) is float else self._ratio(v) for v in values]
        return list(map(itemgetter(0), ratios)), list(map(itemgetter(1), ratios))


def _short_lcm(bottoms: Iterable[int], limit: int) -> int | None:
    denominator = 1
    for bottom in bottoms:
        if denominator % bottom and (denominator := lcm(denominator, bottom)) > limit:
            return None
    return denominator


def _add_lines(weights: Weights, lengths: list[int], tops: list[int], bottoms: list[int]) -> None:
    """Cut a block into lines: over one denominator if they nearly share one, else each its own."""
    different = set(bottoms)
    if shared := _short_lcm(different, 64 * max(different, default=1)):
        factor = {q: shared // q for q in different}
        scaled = map(mul, tops, map(factor.__getitem__, bottoms))
        weights.numerators.extend(map(tuple, map(islice, repeat(scaled), lengths)))
        weights.denominators.extend([shared] * len(lengths))
        return
    for start, end in pairwise(accumulate(lengths, initial=0)):
        line, denominator = common_denominator(zip(tops[start:end], bottoms[start:end]))
        weights.numerators.append(tuple(line))
        weights.denominators.append(denominator)


def looked_up(table: Mapping[str, int], lines: Sequence[Line]) -> list[tuple[int, ...]]:
    """Return each line with its items replaced by their values in `table`."""
    return list(map(tuple, map(map, repeat(table.__getitem__), lines)))


def _spellings(lines: Sequence[Line]) -> set[str]:
    """Return the distinct entries, or raise `TypeError` unless all are text."""
    spellings = set(chain.from_iterable(lines))
    if set(map(type, spellings)) - {str}:
        raise TypeError
    return spellings


def _repeats(lines: Sequence[Line], size: int) -> bool:
    """Guess from a sample whether the entries are text with few distinct spellings."""
    spread = chain.from_iterable(lines[:: size // _SAMPLE + 1])
    sample = list(islice(spread, 2 * _SAMPLE))
    if set(map(type, sample)) != {str}:
        return False
    return size <= _SAMPLE or 2 * len(set(sample)) < len(sample)


def _marks(text: str) -> bytes:
    return text.encode().translate(None, b"0123456789")


def _simple_fractions(values: list[Any]) -> list[int] | None:
    """Return p, q, p, q, ... in one call to C, if all but a few decimals are "p/q" or "p".

    The JSON decoder refuses empty parts, leading zeros and integers of thousands of digits.
    """
    try:
        text = ",".join(values)
        marks, wanted = _marks(text), (b"/," * len(values))[:-1]
        if marks != wanted and not marks.strip(b"/,.") and 4 * marks.count(b".") < len(values):
            if b"." in marks:
                values = ["{}/{}".format(*parse_ratio(x)) if "." in x else x for x in values]
            text = ",".join([value if "/" in value else f"{value}/1" for value in values])
            marks = _marks(text)
        if marks != wanted:
            return None
        integers: list[int] = json.loads(f"[{text.replace('/', ',')}]")
    except (TypeError, ValueError):
        return None
    return integers if all(integers[1::2]) else None
