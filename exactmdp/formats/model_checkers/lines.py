"""The lines of a model checker's file, and the messages that name one."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from exactmdp.algebra.numbers import parse_ratio
from exactmdp.errors import InputError, quoted
from exactmdp.formats.files import decode
from exactmdp.formats.named_rewards import PartsWithCosts
from exactmdp.formats.options import Options
from exactmdp.formats.parts import DiscountRule
from exactmdp.model import Kernel
from exactmdp.model.validate.limits import MAX_ENTRIES, require_at_most
from exactmdp.model.validate.number_reader import NumberReader

_parsed = lru_cache(maxsize=1024)(parse_ratio)


def lines_of(data: bytes) -> list[str]:
    """Return a file's lines, unless there are more than any model within the limits has."""
    text = decode(data)
    if len(text) > MAX_ENTRIES:
        require_at_most(text.count("\n"), 2 * MAX_ENTRIES, "lines")
    return text.splitlines()


def at_line(number: int, problem: str) -> InputError:
    """Return the error for a problem on a line."""
    return InputError(f"line {number}: {problem}")


def is_count(text: str) -> bool:
    """Tell whether text is a whole number without a sign, of a size that a count could have."""
    return text.isascii() and text.isdigit() and len(text) < 19


def read_index(text: str, size: int, what: str, line: int) -> int:
    """Read the index of one of `size` states or choices."""
    if not is_count(text):
        raise at_line(line, f"expected the number of a {what}, found {quoted(text)}.")
    if int(text) >= size:
        raise at_line(line, f"there is no {what} {text}: they run from 0 to {size - 1}.")
    return int(text)


def checked_number(text: str, line: int) -> str:
    """Return a number's text, or say on which line it is no number."""
    try:
        _parsed(text)
    except InputError as error:
        raise error.within(f"line {line}") from None
    return text


def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Return a JSON object, unless a key is given twice."""
    if len(found := dict(pairs)) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise InputError(f"the key {quoted(key)} is given twice.")
    return found


def check_count(stated: int, found: int, what: str) -> None:
    """Refuse a file that does not hold what its header promises."""
    if stated != found:
        cause = " Is it cut short?" if found < stated else ""
        raise InputError(f"the header says {stated:,} {what}, but the file has {found:,}.{cause}")


@dataclass(frozen=True, eq=False, repr=False)
class PartsWithLines(PartsWithCosts):
    """A model whose faulty rows are reported with their lines."""

    line_of: Callable[[str, str], int | None] = lambda state, action: None
    """The line on which a state's action starts."""
    doubt: str = ""
    """What else a file could be, if its rows are no distributions."""
    filled_in: Collection[str] = ()
    """The parameters whose values already stand in the rows."""

    def kernel(
        self, options: Options, reader: NumberReader, rule: DiscountRule = "optional"
    ) -> Kernel:
        """Return the validated model, or raise all its problems."""
        reader.names.update(self.filled_in)
        try:
            return super().kernel(options, reader, rule)
        except InputError as error:
            problems = list(map(self._placed, error.problems))
        if self.doubt and any("sum to" in problem for problem in problems):
            problems.insert(0, self.doubt)
        raise InputError(*problems)

    def _placed(self, problem: str) -> str:
        place = re.match(r'state "([^"]*)", action "([^"]*)"', problem)
        line = place and self.line_of(place[1], place[2])
        return f"line {line}: {problem}" if line else problem
