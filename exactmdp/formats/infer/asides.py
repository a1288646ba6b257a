"""The titles, comments and footnotes of a sheet, which are refused if they could matter."""

import re
from collections.abc import Collection, Container, Iterable, Iterator
from typing import Any, NamedTuple

from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.formats.infer.column_roles import LABELS, Naming, Roles
from exactmdp.formats.infer.locales import looks_numeric
from exactmdp.formats.infer.misaligned import is_data
from exactmdp.formats.infer.unread import CRITERION
from exactmdp.formats.infer.unread_keys import PROSE, REMARK, UnreadKeys, are_captions
from exactmdp.formats.options import Options
from exactmdp.formats.syntax.csv_files import Line, read_label
from exactmdp.formats.syntax.csv_grids import Grid
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.vocabulary import folded

_COST = re.compile(r"(?<!low-)\b(costs?|loss(es)?|penalt(y|ies))\b")
_DISCOUNT = re.compile(r"discount|\bgamma|\bbeta|\u03b3|\u03b2")
_SETTING = re.compile(
    r"(?<![^:=,;|\t])(?:(?![:=,;|\t])[\W\d])*+"  # One try for each part keeps the search linear.
    r"([^\W\d][^:=,;|\t]*+)(?:(?<!\d):|=)\s*([^\s,;|/][^\s,;|]*+) *(?:$|[,;|\t])"
)
"""A name with a value that is no sentence, such as "steps = 10"."""
_SPACED_SETTING = re.compile(r"[# ]*([^\W\d][\w-]*(?: [^\W\d][\w-]*){0,5}) +(\S+)")
_SETTING_NAME = re.compile(
    r"(?i).*((?P<anywhere>steps|default|otherwise|elsewhere)|rewards?|scale|offset)"
    r"( per \w+| is| of)?|[nth]"
)
_PLURAL = re.compile(r"(?i)(?!exercises|problems|solutions)(number of |\w+ )?\w+[^\Wcisu]s")
"""What a number counts, as in "Periods 10", and does not name, as in "Gridworld 2"."""
_SERIAL = re.compile(r"[1-9][0-9.]*|0[0-9]*")
_YEAR = r"(?!2000)(19[5-9]|20[0-3])[0-9]\b"
_DATE = re.compile(rf"{_YEAR}([-/.][0-9]+)*|([0-9]+[-/.]){{2}}[0-9]+")
_CREDIT = re.compile(
    r"(?i:(# *)?(homework|assignment): *[0-9]+)|"
    rf"# (?!(?i:{_SETTING_NAME.pattern[4:]}) )[A-Z][^\W\d_]+ {_YEAR}"
)
"""The lines that only look like a name with a value, such as "# Puterman, 1994"."""
_CITED = re.compile(
    rf"\({_YEAR}\)|\b(?i:from|after|see|and) [A-Z][^\W\d_]+ {_YEAR}|"
    r"\b(?i:pp?\.|page|chapter|section|example|exercise|figure|table|problem|version|week) ?"
    r"[0-9][0-9.-]*"
)
"""The numbers with which a footnote cites its source."""
_DIGIT = re.compile(r"[\d\xbc-\xbe\u2150-\u215e]")
_LAST_NUMBER = re.compile(rf"(?<!\w){_DIGIT.pattern}[\d./eE-]*+\W*$")
_ORDINAL = re.compile(r"(?<=[^\W\d]) [\d.]++(?=\W+[^\W\d])")
"""A number between words, as in "Chapter 3, Example 2"."""
_AS_ROW = (
    "If it is a row, write it as the others, with the same delimiter and below any header. If it "
    'changes nothing, delete it, or start it with "Note:".'
)


def _not_read(number: int, text: str, advice: str = _AS_ROW) -> InputError:
    return InputError(
        f"line {number}: {quoted(text)} could change the answer, but is not read. {advice}"
    )


def refuse_hashed_rows(
    lines: Iterable[Line], grid: Grid, roles: Roles, naming: Naming, delimiter: str
) -> None:
    """Refuse a comment as wide as a row if no space follows its #, or if labels have a # too."""
    hashed = [line for line in lines if line[1][0][:1] == "#"]
    columns = [k for k, role in enumerate(roles) if role in LABELS and roles[0] in LABELS]
    is_wall = re.compile(r"(?!')(.* )?#+( |$)").match
    has_walls = hashed and any(any(map(is_wall, {*grid.columns[k]})) for k in columns)
    for number, cells in hashed:
        mark = cells[0] == "#" if delimiter == " " else roles[0] and re.match("#+ ", cells[0])
        has_number = is_data(cells, roles)
        doubt = f"line {number}: {quoted(cells[0])} could be a label or a comment"
        if not mark and (has_number or len(naming.form.required) <= len(cells) <= len(roles)):
            raise InputError(
                f"{doubt}, or a spreadsheet's error. Put an apostrophe before a label. For a "
                f"comment, {'put a space after the #' if roles[0] else 'delete the line'}."
            )
        is_walled = has_walls or any(is_wall(x) for k, x in enumerate(cells) if k and k in columns)
        if is_walled and (has_number or cells[2:]):
            raise InputError(
                f"{doubt}, since other labels have a # too. Put an apostrophe before every label "
                "that starts with #, or delete the comment."
            )


def refuse_row_above(line: Line, roles: Roles, naming: Naming, labels: Container[str]) -> None:
    """Refuse a row that sorting has put above the header, or the top half of that header."""
    number, cells = line
    if "next" not in roles and naming.role("".join(cells)) == "next":
        advice = "If it is part of the header, write the header on one line. If not, delete it."
        raise _not_read(number, "".join(cells), advice)
    if cells[0][:1] == "#" or cells[0][-1:] == ":" or len(cells) < len(naming.form.required):
        return
    has_number = not {*roles}.isdisjoint(("probability", "reward")) and is_data(cells, roles)
    if has_number or any(cell in labels for cell, role in zip(cells, roles) if role in LABELS):
        raise InputError(
            f"line {number} could be a row. If so, write it as the others, below any header. If "
            'not, start it with "# ".'
        )


def refuse_dropped_state(line: Line, roles: Roles, states: Container[Any], delimiter: str) -> None:
    """Refuse to take a line for a header or a comment if it has a cell that is a model's state."""
    number, cells = line
    if cells[1:] and (delimiter != " " or len(cells) <= len(roles)):
        for cell in cells[:1] if cells[0][:1] == "#" else cells:
            if read_label(cell) in states:
                raise InputError(
                    f"line {number} names the state {quoted(cell)}, but is not read as a row. "
                    "Write it below any header, with a plain number, and with an apostrophe "
                    "before any #. If it is no row, delete it."
                )


def refuse_stray_rows(lines: list[Line], labels: Collection[str], top: int, end: int) -> None:
    """Refuse the titles and footnotes that could be rows, typed with another delimiter.

    The titles reach down to line `top`, and the last row is on line `end`.
    """
    sizes, caseless = set(map(len, labels)), set(map(str.casefold, labels))

    def places(text: str) -> list[int]:
        starts = (found.start() for found in re.finditer(r"(?<!\w)\S", text))
        spans = ((k, k + size) for k in starts for size in sizes if k + size <= len(text))
        return [k for k, j in spans if text[k:j] in labels and not text[j : j + 1].isalnum()]

    for number, cells in (line for line in lines if line[1][0][:1] != "#"):
        text = " ".join(filter(None, cells))[:1000]
        name = re.match(r"(?:[^\W\d]+ ?){1,2}+[\d.]* ?(?=:)", text)
        is_marked = name and re.fullmatch(PROSE, folded(name[0]).removeprefix("last"))
        if is_marked or _CREDIT.fullmatch(text):
            continue
        held = places(text)
        if number > top:
            rest = _CITED.sub("", text)
            is_named = places(rest) or any(not text[k].isdigit() for k in held)
            is_doubtful = bool(number < end or is_named or _DIGIT.search(rest))
        else:
            rest, has_number = _LAST_NUMBER.subn("", _ORDINAL.sub("", text))
            is_led = 0 in held and (any(held) or _DIGIT.search(text.partition(" ")[2]))
            bare = _LAST_NUMBER.sub("", text).casefold().strip(" :=,;|\t-")
            is_row = bare and (bare in caseless or caseless.issuperset(bare.split()))
            is_doubtful = bool(
                is_led or text in labels or (has_number and (is_row or places(rest)))
            )
        if is_doubtful:
            raise _not_read(number, text)


class Asides(NamedTuple):
    """The titles, comments and footnotes of a table, and what they are judged against."""

    lines: list[Line]
    delimiter: str
    labels: Container[str]
    pays: bool = False
    states: Container[Any] = ()
    """The states of a side file's model, whose rows may have been commented out."""
    top: int = 0
    """The last line above the rows."""

    def pass_over(self, options: Options, reader: NumberReader) -> None:
        """Report the lines, and refuse any that holds data, or says how to read or solve."""
        texts = {}
        has_discount = options.get("discount") is not None
        name, name_line = "", 0
        for number, cells in self.lines:
            filled = list(filter(None, cells))
            texts[text := " ".join(filled)] = number
            if advice := self._way_out(filled, has_discount, number):
                raise _not_read(number, text, advice)
            bare = text.lstrip("# ")
            if not looks_numeric(bare) or filled[1 + (text[:2] == "# ") :]:
                name, name_line = (bare, number) if bare else (name, name_line)
            elif name and (number <= self.top or number == name_line + 1):
                self._refuse_value_below(name, bare, has_discount, number)
                name = ""
        if texts:
            reader.remarks.append(f"ignored the lines {listed(texts, 4)}.")

    def _refuse_value_below(self, name: str, value: str, has_discount: bool, number: int) -> None:
        """Refuse a lone number that could be the value of the line above it."""
        is_harmless = _DATE.fullmatch(value) or re.fullmatch(PROSE, folded(name.rstrip(":=")))
        is_struck = number > self.top and _DIGIT.search(name)  # the line above is no name
        if not (is_harmless or is_struck or (has_discount and _DISCOUNT.search(name.casefold()))):
            raise _not_read(
                number,
                value,
                f"If it is the discount, give it with {option('discount')} and delete the line. "
                "If it changes nothing, delete it.",
            )

    def _way_out(self, cells: list[str], has_discount: bool, number: int) -> str | None:
        words = " ".join(cells)[:1000].casefold()
        if CRITERION.search(words) or (self.pays and _COST.search(words)):
            return (
                "Delete it if the table stands as written, with rewards summed under a discount "
                f"for ever. For costs, also pass {option('minimize', True)} when solving."
            )
        if _DISCOUNT.search(words) and re.search("[0-9]", words) and not has_discount:
            return f"Give the discount with {option('discount')}, or delete the line."
        first = folded(re.split("[:=]", cells[0])[0].lstrip("#"))
        if re.fullmatch(REMARK, first) or _CREDIT.fullmatch(" ".join(cells)):
            return None
        spaced = self._spaced_setting(cells, number <= self.top)
        for name, value in (*self._settings(cells), *spaced):
            if folded(name) == first and re.fullmatch(PROSE, first):
                continue
            may_be_row = len(cells) > 2 or name in self.labels
            is_harmless = UnreadKeys().passes(name, value)
            is_harmless = is_harmless and not (may_be_row and are_captions(name, [value]))
            is_discount = has_discount and _DISCOUNT.search(name.casefold())
            if not (is_discount or is_harmless):
                return _AS_ROW
        return None

    def _spaced_setting(self, cells: list[str], is_title: bool) -> list[tuple[str, str]]:
        """Return a setting such as "steps 10", but no title such as "Week 3", and no row."""
        found = _SPACED_SETTING.fullmatch(" ".join(cells)[:1000])
        if not found or not looks_numeric(found[2]):
            return []
        name, first = found[1], found[1].split()[0]
        is_row = first in self.labels or first in self.states
        known = _SETTING_NAME.fullmatch(name)
        is_amount = _PLURAL.fullmatch(name) or not _SERIAL.fullmatch(found[2])
        is_amount = is_amount and not _DATE.fullmatch(found[2])
        is_setting = known or is_amount or (name.islower() and name.count(" ") < 2)
        is_setting = is_setting if is_title else bool(known and known["anywhere"])
        return [(name, found[2])] if is_setting and not is_row else []

    def _settings(self, cells: list[str]) -> Iterator[tuple[str, str]]:
        """Yield each name with its value. In a line of data, the first cell counts as the name."""
        for name, value in _SETTING.findall(self.delimiter.join(cells)[:1000]):
            is_header = folded(name) in ("columns", "cols", "header", "fields", "format")
            if (len(name.split()) < 3 and not is_header) or self._is_data(value):
                yield name.strip(), value
        data = list(map(self._is_data, cells))
        if self.delimiter == " ":
            counts = all(data[1:]) and (len(cells) == 2 or data[0])
        else:
            counts = any(data) or (len(cells) == 2 and " " not in "".join(cells))
        name = cells[0].lstrip("# ").rstrip(":=")
        if not cells[1:] or re.search("[:=].", cells[0]):
            return
        if cells[0].startswith("#"):  # which may well be a row that was taken out
            is_pair = len(cells) == 2 and 0 < len(name.split()) < 3 and looks_numeric(cells[1])
            if is_pair and not (self._is_data(name) or read_label(name) in self.states):
                yield name, cells[1]
        elif counts:
            yield name, cells[1]
            if self.delimiter != " ":
                pairs = zip(cells[2::2], cells[3::2])
                yield from ((a, b) for a, b in pairs if looks_numeric(b) and not self._is_data(a))

    def _is_data(self, cell: str) -> bool:
        return cell in self.labels or looks_numeric(cell)
