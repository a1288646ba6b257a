"""The columns that are not read, and the comments that could name columns."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import Any

from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.formats.infer.column_roles import EDGES, FLAGS, LABELS, Naming, Roles
from exactmdp.formats.infer.columns import Columns
from exactmdp.formats.infer.locales import looks_numeric, read_flag
from exactmdp.formats.infer.stacked import refuse_stacked
from exactmdp.formats.infer.unread_keys import PROSE, are_captions
from exactmdp.formats.syntax.csv_files import DELIMITERS, read_lines
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.vocabulary import folded

_REMARKS = re.compile(
    f"{PROSE}|(row|line|edge|transition)?index|row|line|unnamed:0"
    "|(?P<named>from|to|next|(next)?state|action)(name|label)"
)
_NUMBERED = re.compile(r"(id|no\.?|nr|#|index|row|line|0|date|year|stamp|seed|version|page)$")
_AMOUNT = re.compile(r"cost|loss|penalt|price|profit|pay|utilit|reward|prob|discount|gamma")
_SHARE = re.compile(r"prob|count|weight|freq|^p_")
_COST = re.compile(r"(?i)costs?|loss(es)?|penalt(y|ies)|expenses?")
_NAMES_COST = re.compile(rf"(?i)([a-z]+[ _.])?({_COST.pattern[4:]})([ _.]\S+)?")
_SHORT_TITLE = re.compile(r"# [A-Z][a-z]+( [a-z]+){0,2}")
"""Too few words to name the columns of an edge list."""
_LAYOUT = re.compile(
    rf"(?i)col|field|order|first|second|third|last|swap|revers|rate|{_AMOUNT.pattern}|{_SHARE.pattern}"
)
CRITERION = re.compile(
    r"horizon\b|objective|criterion|minim(i[sz]|um)|\bmin$|(lower|less|smaller) is better|"
    r"undiscounted|average.(reward|cost)|transposed|\b(terminal|absorbing)\b|"
    r"\bfinite\b(?![ -](mdp|markov|state))"
)


def pass_over_columns(columns: Columns, naming: Naming, reader: NumberReader) -> None:
    """Report the columns without a role, and refuse those that are not named as remarks."""
    if pays(columns.values, naming):
        for name, cells in columns.ignored.items():
            if _marks_costs(cells, columns) and not _matters(name, columns, naming):
                raise InputError(
                    f"the column {quoted(name)} says that numbers are costs. To read them as they "
                    "stand, "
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
    refuse_stacked(columns, naming, bool(reader.normalize))
    if named := list(filter(None, columns.ignored)):
        reader.remarks.append(f"ignored the columns {listed(named)}.")


def _marks_costs(cells: Sequence[Any], columns: Columns) -> bool:
    """Tell whether every cell names a cost, or one is just such a word beside a gain."""
    words = set(filter(_COST.fullmatch, set(map(str, cells))))
    paid = (x for role, x in columns.values.items() if words and role.endswith("reward"))
    marked = (str(x or 0) for own in paid for x, cell in zip(own, cells) if str(cell) in words)
    is_gain = any(x.strip("0.")[:1] not in "-" for x in marked)
    return is_gain or all(_NAMES_COST.fullmatch(str(cell)) for cell in cells)


def pays(roles: Iterable[str], naming: Naming) -> bool:
    """Tell whether a table has rewards whose sign a word such as "cost" would put in doubt."""
    return any(role.endswith("reward") for role in roles) and "reward" not in dict(naming.pairs)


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
        or CRITERION.search(name.casefold())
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
    """Refuse a comment in a table with no header, but for a short title, that header or a row."""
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
