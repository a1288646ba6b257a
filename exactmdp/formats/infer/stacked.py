"""The one rule against stacked tables: nothing that is passed over may split a whole.

A whole is a reward, or a distribution that is to be divided by its sum. Any other distribution
shows by its sum that it is one. A table of several rewards names them under the role "task".
"""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, cycle
from typing import Any

from exactmdp.errors import InputError, option, quoted
from exactmdp.formats.infer.column_roles import LABELS, Naming
from exactmdp.formats.infer.columns import Columns
from exactmdp.formats.infer.unread_keys import REMARK, are_captions
from exactmdp.model.validate.vocabulary import folded

_FREE = re.compile(
    rf"({REMARK}|desc|doc|about|summary|explanation|why|reason|caption|(reference|author|source)s?"
    r"|ref|citation|url|link|page|verified|(updated|modified|checked)(at|by|on)?)\d*"
)
_ROW_NUMBER = re.compile(r"(row|line|edge|transition)?(id|no\.?|nr|#|index)|row|line|unnamed:0")
_NAME = re.compile(r"(from|to|next|(next)?state|action)?(name|label)|title")


def refuse_stacked(columns: Columns, naming: Naming, normalize: bool) -> None:
    """Refuse the lines and columns without a role that could set several tables apart."""
    keys = [role for role in LABELS if role in columns.values]
    is_reward = "reward" in naming.form.required
    if not (is_reward or (normalize and "probability" in columns.values)):
        return
    whole, what = (["task"], "reward") if is_reward else (keys[:-1], "distribution")
    apart = "If they are several, give each a file."
    tables = (bisect(columns.breaks, number) for number in columns.numbers)
    if columns.breaks and (k := _split(columns, whole, tables)):
        line = columns.breaks[bisect(columns.breaks, columns.numbers[k]) - 1]
        raise InputError(
            f"line {line} could start a second table. If the rows are one {what}, delete any "
            "header, comment, blank line or fresh row numbers between them. A comment may stay if "
            f'it starts with "# Note:". {apart}'
        )
    costs = f", and for costs pass {option('minimize', True)} when solving" if is_reward else ""
    for name, cells in columns.ignored.items():
        texts = ["" if cell is None else str(cell) for cell in cells]
        is_pivoted = (name, (columns.headers or {}).get("reward")) == ("name", "value")  # as in R
        if (
            (is_pivoted and any(x and naming.role(x) != "reward" for x in texts))
            or (not is_reward and _split(columns, keys, texts))
            or _split(columns, whole, _marks(name, texts, columns, naming))
        ):
            raise InputError(
                f"the column {quoted(name)} could say what each number is, or to which table it "
                f"belongs. If the rows are one {what}, {naming.way_to_skip(name)}{costs}. {apart}"
            )


def _marks(name: str, texts: list[str], columns: Columns, naming: Naming) -> Iterable[Any]:
    """Return the table in which a column puts each row. Remarks and names put it in none."""
    key, filled = folded(name), set(texts) - {""}
    if len(filled) < 2 or _FREE.fullmatch(key) or key in naming.form.results:
        return ()
    if are_captions(name, filled):
        return ()
    if _ROW_NUMBER.fullmatch(key) and len({re.sub(r"[\d.]+", "0", x) for x in filled}) == 1:
        return rounds(texts)
    if found := _NAME.fullmatch(key):
        before = columns.names[: columns.names.index(name)]
        for role in columns.values.keys() & LABELS:
            rows = {x for x in zip(columns.get("task"), texts, columns.values[role]) if x[1]}
            is_beside = found[1] or (columns.headers or {}).get(role) in before
            if is_beside and len(rows) == len({x[:2] for x in rows}):
                return ()
    return accumulate(texts, lambda above, text: text or above)  # as under a merged cell


def rounds(numbers: Iterable[str]) -> Iterator[int]:
    """Yield, for each row, how often a column of row numbers has come back to an earlier one."""
    seen: set[str] = set()
    count = 0
    for number in numbers:
        if number and number in seen:
            count, seen = count + 1, set()
        seen.add(number)
        yield count


def _split(columns: Columns, roles: Sequence[str], marks: Iterable[Any]) -> int | None:
    """Return the first row whose mark is not that of an earlier row with the same labels."""
    labels = zip(*map(columns.get, roles)) if roles else [()] * len(columns.numbers)
    first: dict[Any, Any] = {}
    rows = zip(cycle(enumerate(labels)), marks)  # columns of one name are joined end to end
    return next((k for (k, own), mark in rows if first.setdefault(own, mark) != mark), None)
