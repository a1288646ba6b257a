"""The numbers and the flags in a spreadsheet's cells, as each locale writes them."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from exactmdp.algebra.numbers import parse_ratio, to_fraction
from exactmdp.errors import InputError, quoted
from exactmdp.model.validate.vocabulary import to_flag

_NUMERIC = re.compile(
    r"[-+\u2212\u2013]inf|'?\(?[-+\u2212\u2013$\xa3\xa5\u20ac\s]*[.,]?[0-9\xbc-\xbe\u2150-\u215e]"
    r"[-+\u2013$\xa3\xa5\u20ac0-9.,eE/%'\u2019\s]*\)?"
)
_BRACKETED = re.compile(r"\(([0-9]+|[0-9]+(,[0-9]{3})*\.[0-9]+)\)")
_PARTS = re.compile(r"([-+\u2212\u2013]?\s*+)([0-9.,'\u2019\s]*[0-9.,])((?:[eE][-+]?[0-9]+)?\s*%?)")
# What every locale reads alike: an integer, p/q, or a decimal that cannot be 1.234 for 1234.
_PLAIN = (
    r"-?+(?![1-9][0-9]{0,2}+\.[0-9]{3}\0)[0-9]{1,500}+(?:/[1-9][0-9]{0,500}+|\.[0-9]{1,500}+)?+"
)
_PADDED = re.compile(r"\0-?[1-9][0-9]{0,2}\.[0-9]{2}0\0")
_WHOLE = re.compile(r"\0-?[1-9][0-9]*\0")
_UNUSUAL = re.compile(rf"\0(?!{_PLAIN}\0)([^\0]*+)(?=\0)")
"""Finds the other cells, when each stands between NUL characters, which no text file has."""
_THREE_DIGITS = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_GROUPED = re.compile(r"([1-9][0-9]{0,2}([.,'\u2019\s])[0-9]{3}(?:\2[0-9]{3})*)(?:([.,])([0-9]+))?")
_DATE = re.compile(r"\d+[-. ]+[^\W\d]{3,}.*|[^\W\d]{3,4}[-. ]+\d+|\d+([-/.])\d+\1\d+( .*)?")
_OTHER_MARK = {".": ",", ",": "."}
_FLAG_WORDS = {
    **dict.fromkeys(["wahr", "vrai", "verdadero"], True),
    **dict.fromkeys(["falsch", "faux", "falso"], False),
}


def read_flag(cell: object) -> bool:
    """Read true or false, as programs and spreadsheets write them."""
    return to_flag(_FLAG_WORDS.get(str(cell).strip().casefold(), cell))


def looks_numeric(cell: str) -> bool:
    """Tell whether a cell was meant as a number, even if it cannot be read as one."""
    return _NUMERIC.fullmatch(cell) is not None


def may_sum_to_1(cells: Iterable[str]) -> bool:
    """Tell whether some cells could be a distribution, rounded or not yet readable."""
    try:
        return 0.98 < sum(to_fraction(cell.replace(",", ".")) for cell in cells) < 1.02
    except InputError:
        return True


def _signed(cell: str) -> str:
    """Drop the apostrophe that keeps 1/3 as text, and write an accountant's (4) as -4."""
    return f"-{cell[1:-1]}" if _BRACKETED.fullmatch(cell) else cell.removeprefix("'")


def plain_numbers(
    columns: Mapping[str, list[str]],
    delimiter: str,
    place: Callable[[int], str],
    counts: bool = False,
    flags: Iterable[str] = (),
) -> dict[str, list[Any]]:
    """Return columns of numbers as text with a decimal point, and None for an empty cell.

    Whether 1,234 is a decimal is settled by the file's other numbers, or else it is refused. As
    a probability it can only be a decimal, unless the probabilities may be `counts`. One of the
    `flags`, such as WAHR, may show a locale in which 1.234 is in doubt too.
    """
    small = {"discount"} if counts else {"discount", "probability"}
    marks = _Marks(delimiter, any(flag.casefold() in _FLAG_WORDS for flag in flags))
    unusual: dict[str, dict[str, str | None]] = {}
    for role, column in columns.items():
        repeats = 2 * len(set(sample := column[:2000])) < len(sample)
        cells = dict.fromkeys(column) if repeats else column
        text = "\0{}\0".format("\0".join(cells))
        found = _UNUSUAL.findall(text) if cells else []
        unusual[role] = dict.fromkeys(found)
        if text.count(".") > "".join(found).count("."):
            marks.decimal.add(".")
        if delimiter == "\t" and role not in small and _PADDED.search(text):
            # No format for decimals prints both 1.250 and 750.
            marks.may_group_by_points |= _WHOLE.search(text) is not None
        for cell in unusual[role]:
            marks.observe(cell, role in small)
    problems = []
    for role, plain in unusual.items():
        for cell in filter(None, plain):
            try:
                plain[cell] = marks.plain(cell, role in small, role == "probability")
            except InputError as error:
                problems.append(f"{place(columns[role].index(cell))}: {role}: {error}")
                if len(problems) == 100:
                    raise InputError(*problems, "there may be more such cells.") from None
    if problems:
        raise InputError(*problems)
    if counts and any(cell.endswith("%") for cell in unusual.get("probability", ())):
        _refuse_bare_percentages(columns["probability"], unusual["probability"], place)
    changes = {role: {a: b for a, b in unusual[role].items() if a != b} for role in columns}
    return {
        role: list(map(changes[role].get, cells, cells)) if changes[role] else cells
        for role, cells in columns.items()
    }


def _refuse_bare_percentages(
    column: list[str], plain: Mapping[str, str | None], place: Callable[[int], str]
) -> None:
    """Refuse a weight above 1 among percentages, which may have lost its sign."""
    for cell in dict.fromkeys(column):
        if cell and not cell.endswith("%") and to_fraction(plain.get(cell) or cell) > 1:
            raise InputError(
                f"{place(column.index(cell))}: probability: {quoted(cell)} could be a percentage, "
                "as others in its column are. Write % after all of them, or after none."
            )


class _Marks:
    """The decimal and the thousands marks that a file's numbers show beyond doubt."""

    def __init__(self, delimiter: str, is_translated: bool) -> None:
        self.delimiter = delimiter
        self.may_group_by_points = is_translated or delimiter == ";"
        self.decimal: set[str] = set()
        self.thousands: set[str] = set()

    def observe(self, cell: str, small: bool) -> None:
        parts = _PARTS.fullmatch(_signed(cell))
        if parts is None or (_THREE_DIGITS.fullmatch(parts[2]) and not small):
            return
        if grouped := _grouped(parts[2]):
            self.thousands.add(grouped[2])
            self.decimal.update(grouped[3] or _OTHER_MARK.get(grouped[2], ""))
        else:
            self.decimal.update(mark for mark in ".," if mark in parts[2])

    def plain(self, cell: str, small: bool, is_count: bool) -> str:
        text = _signed(cell)
        if parts := _PARTS.fullmatch(text):
            sign, digits, tail = parts.groups()
            if grouped := _grouped(digits):
                digits = grouped[1].replace(grouped[2], "") + f".{grouped[4] or ''}"
            elif _THREE_DIGITS.fullmatch(digits) and not small:
                groups = self._groups(cell, digits, is_count)
                digits = digits.replace(digits[-4], "" if groups else ".")
            if digits.count(",") == 1 and "." not in digits:
                digits = digits.replace(",", ".")
            text = sign + digits + tail
        elif "/" in text:
            for digits in filter(_THREE_DIGITS.fullmatch, re.findall("[0-9.,]+", text)):
                if self._groups(cell, digits, is_count):
                    text = text.replace(digits, digits.replace(digits[-4], ""))
        try:
            parse_ratio(text)
        except InputError:
            if _DATE.fullmatch(cell):
                raise InputError(
                    f"{quoted(cell)} looks like a date, which a spreadsheet makes of a fraction. "
                    "Format the column as text and type it again."
                ) from None
            raise
        return text

    def _groups(self, cell: str, digits: str, is_count: bool) -> bool:
        """Tell whether the mark in a cell's digits, such as 1,234, separates thousands."""
        mark = digits[-4]
        is_usual = mark == "." and not (self.may_group_by_points or is_count)
        if self.decimal == {mark} or (not self.decimal and is_usual):
            return False
        if self.decimal == {_OTHER_MARK[mark]} and mark in {*self.thousands, self.delimiter}:
            return True
        whole, part = cell.replace(mark, ""), cell.replace(digits, f"{digits}0")
        raise InputError(f"{quoted(cell)} could be a decimal or {whole}. Write {part} or {whole}.")


def _grouped(digits: str) -> re.Match[str] | None:
    """Match a number whose thousands marks can be nothing else."""
    match = None if _THREE_DIGITS.fullmatch(digits) else _GROUPED.fullmatch(digits)
    return None if match is None or match[2] == match[3] else match
