"""The keys, columns and lines that are not read, and are refused if they could matter."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.formats.infer.column_roles import Naming
from exactmdp.formats.infer.columns import Columns
from exactmdp.formats.infer.locales import looks_numeric
from exactmdp.formats.options import Options
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.vocabulary import folded

_REMARKS = re.compile(
    r"(row|line|edge|transition)?(id|index|no\.?|nr|#)|row|line|unnamed:0|"
    r"(note|comment|remark)s?|description|date|updated|year|reference"
)
_AMOUNT = re.compile(r"cost|loss|penalt|price|profit|pay|utilit|reward|prob|discount|gamma")
_SHARE = re.compile(r"prob|count|weight|freq|^p_")
_COST = re.compile(r"\b(costs?|loss(es)?|penalt(y|ies))\b")
_STATES_DISCOUNT = re.compile(
    r"(discount|\bgamma|\bbeta|\u03b3|\u03b2).*[0-9]|[0-9].*discount", re.DOTALL
)
_CRITERION = re.compile(
    r"horizon\b|objective|criterion|minimi[sz]|\bmin$|(lower|less|smaller) is better|undiscounted|"
    r"average.(reward|cost)|transposed|"
    r"^\W*(terminal|absorbing)\b|(terminal|absorbing)( states?)? ?[:=]"
)
_FLAGS = {"true", "false", "yes", "no", "min", "max", "cost", "minimize", "minimise"}
_WAYS_OUT = {
    "cost|penalt|^loss|objective|minimi[sz]|maximi[sz]|^sense$|^opt(imi[sz].*|sense|dir.*)?$"
    "|^min$|^minimum$|^c$": 'Give costs as "rewards" and pass {minimize} when solving',
    "horizon|criteri|^finite|^average$|undiscounted|^total$|^h$|timelimit"
    "|^(n|num|max)?(time)?(steps|stages|periods|epochs)$": (
        "Only the discounted sum over an infinite horizon is solved"
    ),
    "reward|payoff|utilit|bonus": 'Put every reward, as it is paid, under "rewards"',
    "termina|absorb|^goals$|(goal|final|end|sink)state": 'List terminal states under "terminal"',
    "(allowed|available|valid|legal|admissible|feasible|forbidden)action|mask|constraint"
    "|transitions?$": "Give each state just the actions that it has, with their transitions",
    "observation(s$|prob|model|func|matri)|pomdp|^ctm(c|dp)$|^(exit|transition)?rates$"
    "|continuoustime|sojourn": "Only fully observed models in discrete time are read",
    "transpose|columnstochastic": 'Give the order of an array as "axes"',
}
_DISCOUNT = "discount|gamma|^beta$|\u03b3"
_MAXIMIZED = re.compile(r"(max(imi[sz]e|imum)?)?(discounted)?(rewards?)?")
_COUNT = re.compile(r"(n[_ -]|num[_ -]?|n(?=T))[tT](erminal|ransition).*")
_SETTING = re.compile(
    r"costs?|loss|min(imi[sz](e|ation)|imum)?(costs?)?|(average|total)(reward|cost)?|undiscounted"
    r"|finite(horizon)?|ssp|pomdp|ctm(c|dp)|continuoustime|columnstochastic"
)
_PROSE = {"name", "id", "title", "label", "description", "comment", "note", "notes"}


def refuse_unread(fields: Mapping[Any, Any], discount: Any = None) -> None:
    """Refuse a key or a setting, at any depth, that speaks of what is optimized or how.

    If a `discount` is given, a key that names a different one is refused too.

    >>> refuse_unread({"author": "N. Batra", "solver": {"objective": "maximize"}})
    """
    ways_out = _WAYS_OUT if discount is None else _WAYS_OUT | {_DISCOUNT: "Give one discount"}
    for key, value in fields.items():
        name = folded(str(key))
        text = folded(str(value)) if isinstance(value, str | int) else ""
        if value is None or _changes_nothing(str(key), name, text):
            continue
        if str(value) == str(discount) and re.search(_DISCOUNT, name):
            continue
        subject = text if name not in _PROSE and _SETTING.fullmatch(text) else name
        for pattern, way_out in ways_out.items():
            if re.search(pattern, subject) or re.search(pattern, name):
                said = quoted(str(key)) + (f": {quoted(str(value))}" if text else "")
                advice = way_out.format(minimize=option("minimize", True))
                raise InputError(
                    f"{said} could change the answer, but is not read. {advice}. Then delete "
                    f"{quoted(str(key))}."
                )
        for inner in value if isinstance(value, list | tuple) else [value]:
            if isinstance(inner, Mapping):
                refuse_unread(inner, discount)


def _changes_nothing(key: str, name: str, text: str) -> bool:
    """Tell a count, or a setting that says what is assumed anyway."""
    if _COUNT.fullmatch(key):
        return text.isdigit()
    if name.startswith(("minimi", "maximi")):
        return text == str(name.startswith("max")).lower()
    if "horizon" in name:
        return text in ("inf", ".inf", "infinite", "infinity")
    return bool(text and "cost" not in name and _MAXIMIZED.fullmatch(text))


def pass_over_columns(columns: Columns, naming: Naming, reader: NumberReader) -> None:
    """Report the columns without a role, and refuse those that hold more than remarks."""
    names = [name for name, cells in columns.ignored.items() if _matters(name, cells, naming)]
    if "" in names:
        raise InputError("a column of numbers or flags has no header. Give it one, or delete it.")
    if names:
        advice = _way_out(names, naming)
        raise InputError(f"what stands under {listed(names)} could change the answer. {advice}")
    if named := list(filter(None, columns.ignored)):
        reader.remarks.append(f"ignored the columns {listed(named)}.")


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
    key, filled = folded(name), {str(cell) for cell in cells if cell not in (None, "")}
    if not filled or _REMARKS.fullmatch(key) or key in naming.form.results:
        return False
    if _AMOUNT.search(key) or _CRITERION.search(key):
        return True
    return any(x.casefold() in _FLAGS or looks_numeric(x.strip("$\u20ac\xa3 ")) for x in filled)


def pass_over_lines(
    lines: Iterable[tuple[int, list[str]]],
    options: Options,
    reader: NumberReader,
    pays: bool = False,
) -> None:
    """Report titles, comments and footnotes, and refuse any that says how to read or solve.

    If the table `pays` rewards, a line that speaks of costs puts their sign in doubt.
    """
    texts = {" ".join(filter(None, cells)): number for number, cells in lines}
    for text, number in texts.items():
        words = text[:1000].casefold()
        if _CRITERION.search(words) or (pays and _COST.search(words)):
            advice = (
                "Delete it if the table stands as written, with rewards summed under a discount "
                f"for ever. For costs, also pass {option('minimize', True)} when solving."
            )
        elif _STATES_DISCOUNT.search(words) and options.get("discount") is None:
            advice = f"Give the discount with {option('discount')}, or delete the line."
        else:
            continue
        raise InputError(
            f"line {number}: {quoted(text)} could change the answer, but is not read. {advice}"
        )
    if texts:
        reader.remarks.append(f"ignored the lines {listed(texts, 4)}.")
