"""The columns and lines of a table that are not read, and are refused if they could matter."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.formats.cells import looks_numeric
from exactmdp.formats.columns import Columns
from exactmdp.formats.infer.column_roles import Naming
from exactmdp.formats.options import Options
from exactmdp.model.names import folded
from exactmdp.model.validate.number_reader import NumberReader

_REMARKS = re.compile(
    r"(row|line|edge|transition)?(id|index|no\.?|nr|#)|row|line|unnamed:0|"
    r"(note|comment|remark)s?|description|date|updated|year|reference"
)
_AMOUNT = re.compile(r"cost|loss|penalt|price|profit|pay|utilit|reward|prob|discount|gamma")
_SHARE = re.compile(r"prob|count|weight|freq|^p_")
_COST = re.compile(r"\b(costs?|loss(es)?|penalt(y|ies))\b")
_DISCOUNT = re.compile(r"(discount|\bgamma|\bbeta|\u03b3|\u03b2).*[0-9]|[0-9].*discount", re.DOTALL)
_CRITERION = re.compile(
    r"horizon\b|objective|criterion|minimi[sz]|\bmin$|(lower|less|smaller) is better|undiscounted|"
    r"average.(reward|cost)|transposed|"
    r"^\W*(terminal|absorbing)\b|(terminal|absorbing)( states?)? ?[:=]"
)
_FLAGS = {"true", "false", "yes", "no", "min", "max", "cost", "minimize", "minimise"}


def pass_over_columns(columns: Columns, naming: Naming, reading: NumberReader) -> None:
    """Report the columns without a role, and refuse those that hold more than remarks."""
    names = [name for name, cells in columns.ignored.items() if _matters(name, cells, naming)]
    if "" in names:
        raise InputError("a column of numbers or flags has no header. Give it one, or delete it.")
    if names:
        advice = _way_out(names, naming)
        raise InputError(f"what stands under {listed(names)} could change the answer. {advice}")
    if named := list(filter(None, columns.ignored)):
        reading.remarks.append(f"ignored the columns {listed(named)}.")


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
    reading: NumberReader,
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
        elif _DISCOUNT.search(words) and options.get("discount") is None:
            advice = f"Give the discount with {option('discount')}, or delete the line."
        else:
            continue
        raise InputError(
            f"line {number}: {quoted(text)} could change the answer, but is not read. {advice}"
        )
    if texts:
        reading.remarks.append(f"ignored the lines {listed(texts, 4)}.")
