"""The columns and lines that are not read, and are refused if they could matter."""

import re
from collections.abc import Collection, Container, Iterable, Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.formats.infer.column_roles import EDGES, FLAGS, LABELS, Naming, Roles
from exactmdp.formats.infer.columns import Columns
from exactmdp.formats.infer.locales import looks_numeric, read_flag
from exactmdp.formats.infer.unread_keys import PROSE, REMARK, UnreadKeys, are_captions
from exactmdp.formats.options import Options
from exactmdp.formats.syntax.csv_files import DELIMITERS, Line, read_label, read_lines
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.vocabulary import folded

_REMARKS = re.compile(
    f"{PROSE}|(row|line|edge|transition)?index|row|line|unnamed:0"
    "|(?P<named>from|to|next|(next)?state|action)(name|label)"
)
_NUMBERED = re.compile(r"(id|no\.?|nr|#|index|row|line|0|date|year|stamp|seed|version|page)$")
_AMOUNT = re.compile(r"cost|loss|penalt|price|profit|pay|utilit|reward|prob|discount|gamma")
_SHARE = re.compile(r"prob|count|weight|freq|^p_")
_COST = re.compile(r"(?<!low-)\b(costs?|loss(es)?|penalt(y|ies))\b")
_NAMES_COST = re.compile(r"(?i)([a-z]+[ _.])?(costs?|loss(es)?|penalt(y|ies))([ _.]\S+)?")
_SHORT_TITLE = re.compile(r"# [A-Z][a-z]+( [a-z]+){0,2}")
"""Too few words to name the columns of an edge list."""
_LAYOUT = re.compile(
    rf"(?i)col|field|order|first|second|third|last|swap|revers|rate|{_AMOUNT.pattern}|{_SHARE.pattern}"
)
_CRITERION = re.compile(
    r"horizon\b|objective|criterion|minim(i[sz]|um)|\bmin$|(lower|less|smaller) is better|"
    r"undiscounted|average.(reward|cost)|transposed|\b(terminal|absorbing)\b|"
    r"\bfinite\b(?![ -](mdp|markov|state))"
)
_DISCOUNT = re.compile(r"discount|\bgamma|\bbeta|\u03b3|\u03b2")
_SETTING = re.compile(
    r"(?<![^:=,;|\t])(?:(?![:=,;|\t])[\W\d])*+"  # One try for each part keeps the search linear.
    r"([^\W\d][^:=,;|\t]*+)(?:(?<!\d):|=)\s*([^\s,;|/][^\s,;|]*+) *(?:$|[,;|\t])"
)
"""A name with a value that is no sentence, such as "steps = 10"."""
_SPACED_SETTING = re.compile(r"[# ]*([^\W\d][\w-]*(?: [^\W\d][\w-]*){0,5}) +(\S+)")
_SETTING_NAME = re.compile(
    r"(?i)(.*(?P<anywhere>steps|default|otherwise|elsewhere)|.*(rewards?|scale|offset))"
    r"( per \w+| is| of)?|[nth]"
)
_YEAR = r"(?!2000)(19[5-9]|20[0-3])[0-9]\b"
_CREDIT = re.compile(
    r"(?i:(# *)?(homework|assignment): *[0-9]+)|"
    rf"# (?!(?i:{_SETTING_NAME.pattern[4:]}) )[A-Z][^\W\d_]+ {_YEAR}"
)
"""The lines that only look like a name with a value, such as "# Puterman, 1994"."""
_CITED = re.compile(
    rf"\({_YEAR}\)|\b(?i:from|after|see|and) [A-Z][^\W\d_]+ {_YEAR}|"
    r"\b(?i:pp?\.|page|chapter|section|example|exercise|figure|table) ?[0-9][0-9.-]*"
)
"""The numbers with which a footnote cites its source."""
_DIGIT = re.compile(r"[\d\xbc-\xbe\u2150-\u215e]")
_LAST_NUMBER = re.compile(rf"(?<!\w){_DIGIT.pattern}[\d./eE-]*+\W*$")
_ORDINAL = re.compile(r"(?<=[^\W\d]) [\d.]++(?=\W+[^\W\d])")
"""A number between words, as in "Chapter 3, Example 2"."""


def pass_over_columns(columns: Columns, naming: Naming, reader: NumberReader) -> None:
    """Report the columns without a role, and refuse those that are not named as remarks."""
    if any(x.endswith("reward") for x in columns.values) and "reward" not in dict(naming.pairs):
        for name, cells in columns.ignored.items():
            if is_remark(name) and all(_NAMES_COST.fullmatch(str(cell)) for cell in cells):
                raise InputError(
                    f"the column {quoted(name)} says that the numbers are costs. To read them, "
                    f"{naming.way_to_skip(name)}, and for costs pass {option('minimize', True)} "
                    "when solving."
                )
    names = [x for x in columns.ignored if _matters(x, columns, naming)]
    if "" in names:
        raise InputError("a column has no header. Give it one, such as note, or delete it.")
    if names:
        advice = _way_out(names, naming)
        flags = [x for x in names if holds_flags(columns.ignored[x])]
        has_place = naming.form.uses("terminated") and "terminated" not in columns.values
        if flags and has_place and not naming.by_position:
            others = (f"_={x}" for x in names if x != flags[0])
            marked = naming.advice(f"terminated={flags[0]}", *others)
            advice += f" If {quoted(flags[0])} marks the ends of episodes, pass {marked}."
        raise InputError(f"what stands under {listed(names)} could change the answer. {advice}")
    if named := list(filter(None, columns.ignored)):
        reader.remarks.append(f"ignored the columns {listed(named)}.")


def refuse_side_cells(names: Iterable[str], naming: Naming) -> None:
    """Refuse the header cells that have no role and nothing below them, unless they are remarks."""
    plain = (x for x in names if x and not re.fullmatch(r"Unnamed: \d+|info", x))
    if cells := [x for x in plain if not is_remark(x)]:
        raise InputError(
            f"the header has {listed(cells)} with nothing below, which could be a setting but is "
            "not read. Delete it. If it is an empty column, you can also pass "
            f"{naming.advice(*(f'_={x}' for x in cells))}."
        )


def is_remark(name: str) -> bool:
    """Tell a column of remarks or row numbers by its name."""
    return bool(_REMARKS.fullmatch(folded(name)))


def is_for_words(name: str) -> bool:
    """Tell a column of remarks in which a bare number is out of place."""
    return is_remark(name) and not _NUMBERED.search(folded(name))


def holds_flags(cells: Iterable[Any]) -> bool:
    """Tell whether every cell that is filled could be a flag."""
    try:
        for cell in cells:
            if cell not in (None, ""):
                read_flag(cell)
    except (InputError, TypeError, ValueError):
        return False
    return True


def _way_out(names: list[str], naming: Naming) -> str:
    if naming.by_position:
        return f"Give every column a role in {option('columns')}, or _ to leave it out."
    if naming.form.uses("reward") and folded(names[0]) in ("task", "feature"):
        return f"Keep the lines of one {folded(names[0])}, and delete that column."
    advice = f"To leave that out, pass {naming.advice(*(f'_={name}' for name in names))}."
    if role := _named_role(names[0], naming):
        pairs = naming.advice(f"{role}={names[0]}", *(f"_={other}" for other in names[1:]))
        if naming.form.uses(role):
            return f"{advice} If {quoted(names[0])} gives the {role}, pass {pairs}."
    name = min(names, key=lambda name: not _AMOUNT.search(name.casefold()))
    shares = _SHARE.search(name.casefold()) or not naming.form.uses("reward")
    role = "probability" if shares else "reward"
    if (
        role in dict(naming.pairs)
        or not naming.form.uses(role)
        or _CRITERION.search(name.casefold())
        or naming.role(name) not in (None, role)
    ):
        return advice
    pairs = naming.advice(f"{role}={name}", *(f"_={other}" for other in names if other != name))
    extra = (
        f"counts also {option('normalize', True)}"
        if shares
        else f"a cost also {option('minimize', True)} when solving"
    )
    return f"{advice} If {quoted(name)} alone gives the {role}, pass {pairs}, and for {extra}."


def _named_role(name: str, naming: Naming) -> str | None:
    """Return the role whose labels a column such as action_name spells out."""
    remark = _REMARKS.fullmatch(folded(name))
    return naming.role(remark["named"]) if remark and remark["named"] else None


def _matters(name: str, columns: Columns, naming: Naming) -> bool:
    key = folded(name)
    is_aside = is_remark(name) and _named_role(name, naming) in (None, *columns.values)
    is_harmless = is_aside or (key in naming.form.results and key != "t")
    filled = [] if is_harmless else [x for x in columns.ignored[name] if x not in (None, "")]
    return bool(filled) and not are_captions(name, filled)


def commented_cells(text: str, width: int) -> Iterator[tuple[str, list[str]]]:
    """Yield each delimiter that splits a comment into so many cells, with those cells."""
    for delimiter in DELIMITERS:
        for _, cells in read_lines(text.lstrip("# \t"), delimiter, 1):
            if len(cells) == width:
                yield delimiter, cells


def refuse_commented_header(
    number: int, text: str, roles: Roles, naming: Naming, labels: Container[str] = ()
) -> None:
    """Refuse a comment in a table with no header, unless it is a short title, that header or a row."""
    is_title = naming.form is EDGES and _SHORT_TITLE.fullmatch(text)
    if is_title and not any(naming.role(x.rstrip("s")) or _LAYOUT.match(x) for x in text.split()):
        return
    for delimiter, cells in commented_cells(text, len(roles)):
        if list(map(naming.role, cells)) == list(roles):
            return
        words = [x for x, role in zip(cells, roles) if role in LABELS]
        amounts = [x for x, role in zip(cells, roles) if role not in (*LABELS, *FLAGS)]
        new = [x for x in words if x not in labels and not looks_numeric(x)]
        if amounts and delimiter != " ":  # they show a row, even if no other row has its labels
            new = [x for x in new if not x.isidentifier() or naming.role(x)]
        flags = (x for x, role in zip(cells, roles) if role in FLAGS)
        if not new and all(map(looks_numeric, amounts)) and holds_flags(flags):
            return
    raise InputError(
        f"line {number}: {quoted(text)} is not read, and could be a header or say what the columns "
        "are. Add a header, or list the roles of the columns in their true order, as in "
        f"{option('columns', ','.join(role or '_' for role in roles))}."
    )


def refuse_second_header(number: int, text: str, roles: Roles, naming: Naming) -> None:
    """Refuse a comment among the rows that names the columns otherwise than they are read."""
    for delimiter in DELIMITERS:
        for _, cells in read_lines(text.lstrip("# \t"), delimiter, 1):
            named = naming.roles(cells)
            is_prose = delimiter == " " and not all(map(naming.role, cells))
            is_whole = set(named) >= set(naming.form.required) and not is_prose
            is_alike = len(cells) == len(roles) and not any(map(looks_numeric, cells))
            moved = any(a and a != b for a, b in zip_longest(named, roles))
            if moved and (is_whole or (is_alike and not is_prose)):
                raise InputError(
                    f"line {number}: {quoted(text)} could be a header with another order. Put "
                    "the cells of every row in one order, and delete this line."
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
            is_doubtful = bool(is_led or (has_number and (is_row or places(rest))))
        if is_doubtful:
            raise InputError(
                f"line {number}: {quoted(text)} could change the answer, but is not read. If it is "
                "a row, write it as the others, with the same delimiter and below any header. If "
                'it changes nothing, delete it, or start it with "Note:".'
            )


class Asides(NamedTuple):
    """The titles, comments and footnotes of a table, and what they are judged against."""

    lines: list[tuple[int, list[str]]]
    delimiter: str
    labels: Container[str]
    pays: bool = False
    """Whether the table has rewards, whose sign a line that speaks of costs puts in doubt."""
    states: Container[Any] = ()
    """The states of a side file's model, whose rows may have been commented out."""
    top: int = 0
    """The last line above the rows."""

    def pass_over(self, options: Options, reader: NumberReader) -> None:
        """Report the lines, and refuse any that holds data, or says how to read or solve."""
        texts = {}
        for number, cells in self.lines:
            filled = list(filter(None, cells))
            texts[text := " ".join(filled)] = number
            if advice := self._way_out(filled, options.get("discount") is not None, number):
                raise InputError(
                    f"line {number}: {quoted(text)} could change the answer, but is not read. "
                    f"{advice}"
                )
        if texts:
            reader.remarks.append(f"ignored the lines {listed(texts, 4)}.")

    def _way_out(self, cells: list[str], has_discount: bool, number: int) -> str | None:
        words = " ".join(cells)[:1000].casefold()
        if _CRITERION.search(words) or (self.pays and _COST.search(words)):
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
                return (
                    "If it is a row, write it as the others, below any header. If it changes "
                    'nothing, delete it, or start it with "Note:".'
                )
        return None

    def _spaced_setting(self, cells: list[str], is_title: bool) -> list[tuple[str, str]]:
        """Return a setting such as "steps 10", but no title such as "Week 3", and no row."""
        found = _SPACED_SETTING.fullmatch(" ".join(cells)[:1000])
        if not found or not looks_numeric(found[2]):
            return []
        name, first = found[1], found[1].split()[0]
        is_row = first in self.labels or first in self.states
        known = _SETTING_NAME.fullmatch(name)
        is_setting = known or (name.islower() and name.count(" ") < 2)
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
