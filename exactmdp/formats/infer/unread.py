"""The columns and lines that are not read, and are refused if they could matter."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.formats.infer.column_roles import Naming, Roles
from exactmdp.formats.infer.columns import Columns
from exactmdp.formats.infer.locales import looks_numeric, read_flag
from exactmdp.formats.infer.unread_keys import PROSE, UnreadKeys
from exactmdp.formats.options import Options
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.vocabulary import folded

_REMARKS = re.compile(f"{PROSE}|(row|line|edge|transition)?index|row|line|unnamed:0|.+(name|label)")
_AMOUNT = re.compile(r"cost|loss|penalt|price|profit|pay|utilit|reward|prob|discount|gamma")
_SHARE = re.compile(r"prob|count|weight|freq|^p_")
_COST = re.compile(r"(?<!low-)\b(costs?|loss(es)?|penalt(y|ies))\b")
_STATES_DISCOUNT = re.compile(
    r"(discount|\bgamma|\bbeta|\u03b3|\u03b2).*[0-9]|[0-9].*discount", re.DOTALL
)
_CRITERION = re.compile(
    r"horizon\b|objective|criterion|minim(i[sz]|um)|\bmin$|(lower|less|smaller) is better|"
    r"undiscounted|average.(reward|cost)|transposed|\b(terminal|absorbing)\b|"
    r"\bfinite\b(?![ -](mdp|markov|state))"
)
_SETTING = re.compile(r"#?\s*([^\W\d]\w*(?: \w+(?=\s*[:=]))?)\s*[:=,;|\t]+\s*([^\s,;|]+)")
"""A name with a value that is no sentence, such as "steps = 10", in one cell or in two."""


def pass_over_columns(columns: Columns, naming: Naming, reader: NumberReader) -> None:
    """Report the columns without a role, and refuse those that are not named as remarks."""
    names = [x for x, cells in columns.ignored.items() if _matters(x, cells, naming)]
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
    advice = f"To leave that out, pass {naming.advice(*(f'_={name}' for name in names))}."
    name = min(names, key=lambda name: not _AMOUNT.search(name.casefold()))
    shares = _SHARE.search(name.casefold()) or not naming.form.uses("reward")
    role = "probability" if shares else "reward"
    if (
        role in dict(naming.pairs)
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


def _matters(name: str, cells: Sequence[Any], naming: Naming) -> bool:
    key = folded(name)
    is_harmless = _REMARKS.fullmatch(key) or (key in naming.form.results and key != "t")
    return not is_harmless and any(cell not in (None, "") for cell in cells)


def refuse_commented_header(number: int, text: str, roles: Roles, naming: Naming) -> None:
    """Refuse a line that ends with a name for each column, unless those give these very `roles`.

    numpy writes a header as a comment.
    """
    words = re.findall(r"[^\s,;|]+", text.rpartition(":")[2].strip("#()[] "))
    names, width = words[-len(roles) :], len(roles)
    found = list(map(naming.role, names))
    is_split = width - 1 in map(text.count, "\t;,|") and not any(map(looks_numeric, names))
    is_list = len(words) == width and (is_split or found.count(None) < min(2, width - 1))
    if (is_list or (len(words) > width > 2 and all(found))) and found != list(roles):
        raise InputError(
            f"line {number}: {listed(names, 6)} could be a header. List the roles of the "
            f"columns in their true order, as in {option('columns', ','.join(map(str, roles)))}."
        )


def pass_over_lines(
    lines: Iterable[tuple[int, list[str]]],
    delimiter: str,
    options: Options,
    reader: NumberReader,
    pays: bool = False,
) -> None:
    """Report titles, comments and footnotes, and refuse any that says how to read or solve.

    If the table `pays` rewards, a line that speaks of costs puts their sign in doubt.
    """
    texts = {}
    for number, cells in lines:
        filled = list(filter(None, cells))
        texts[text := " ".join(filled)] = number
        words, setting = text[:1000].casefold(), _SETTING.fullmatch(delimiter.join(filled)[:1000])
        if _CRITERION.search(words) or (pays and _COST.search(words)):
            advice = (
                "Delete it if the table stands as written, with rewards summed under a discount "
                f"for ever. For costs, also pass {option('minimize', True)} when solving."
            )
        elif _STATES_DISCOUNT.search(words):
            if options.get("discount") is not None:
                continue
            advice = f"Give the discount with {option('discount')}, or delete the line."
        elif setting and not UnreadKeys().passes(setting[1], setting[2]):
            advice = 'If it changes nothing, delete it, or start it with "Note:".'
        else:
            continue
        raise InputError(
            f"line {number}: {quoted(text)} could change the answer, but is not read. {advice}"
        )
    if texts:
        reader.remarks.append(f"ignored the lines {listed(texts, 4)}.")
