"""Writing a model as an edge list that loads back equal."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import repeat
from math import gcd
from typing import Any

from exactmdp.algebra.numbers import integer_text, to_fraction
from exactmdp.algebra.rows import Row
from exactmdp.errors import InputError
from exactmdp.formats.documents import CsvText
from exactmdp.formats.model_data import require_plain
from exactmdp.formats.syntax.csv_files import write_label
from exactmdp.model import Kernel

_REWARD_COLUMNS = {"state": "state_reward", "state-action": "action_reward", "transition": "reward"}
_WRITTEN = re.compile(
    r"state([,\t])action\1next\1probability(\1(state_|action_)?reward)?(\1terminated)?"
    r"(\1discount)?\r\n"
)


def is_as_saved(sheet: CsvText, values: Mapping[str, Sequence[Any]]) -> bool:
    """Tell whether `_edge_list` could have written a sheet, byte for byte."""
    header = _WRITTEN.match(sheet.text)
    if header is None or sheet.marked == sheet.text.isascii():
        return False
    states = list(dict.fromkeys(values["state"]))
    rank = dict(zip(states, range(len(states))))
    pairs = list(zip(values["state"], values["action"]))
    if not rank.keys() >= set(values["next"]) or None in rank:
        return False
    first = {pair: k for k, pair in enumerate(dict.fromkeys(pairs))}
    places = [(rank[pair[0]], first[pair], rank[to]) for pair, to in zip(pairs, values["next"])]

    def cell(role: str, value: str | None) -> str:
        if role in ("state", "action", "next"):
            return "" if value is None else write_label(value)
        if role == "terminated":
            return "true" if value == "true" else "false"
        return _number(*to_fraction(value or 0).as_integer_ratio())

    lines = zip(*([cell(role, x) for x in column] for role, column in values.items()))
    csv.writer(stream := io.StringIO(), delimiter=header[1]).writerows(lines)
    return places == sorted(set(places)) and header[0] + stream.getvalue() == sheet.text


def write_csv(kernel: Kernel) -> str:
    """Return a model as an edge list with commas."""
    return _edge_list(kernel, ",")


def write_tsv(kernel: Kernel) -> str:
    """Return a model as an edge list with tabs."""
    return _edge_list(kernel, "\t")


def _edge_list(kernel: Kernel, delimiter: str) -> str:
    """Return one line for each transition, with the rewards, flags and discount in columns."""
    require_plain(kernel, "an edge list")
    header = ["state", "action", "next", "probability"]
    header += [] if kernel.rewards is None else [_REWARD_COLUMNS[kernel.rewards.kind]]
    header += ["terminated"] if kernel.terminal or kernel.ends else []
    header += [] if kernel.discount is None else ["discount"]
    stream = io.StringIO()
    writer = csv.writer(stream, delimiter=delimiter)
    writer.writerow(header)
    writer.writerows(_edges(kernel))
    # Excel reads a file as UTF-8 only if it starts with a byte-order mark.
    text = stream.getvalue()
    return text if text.isascii() else f"\ufeff{text}"


def _edges(kernel: Kernel) -> Iterator[tuple[str, ...]]:
    """Yield the cells of each line, under the header that `_edge_list` writes."""
    space, reward = kernel.space, kernel.rewards
    label = cache(lambda x: _fitting(write_label(x)))
    states = list(map(label, space.states))
    discount = [] if kernel.discount is None else [_number(*kernel.discount.as_integer_ratio())]
    by_successor = reward.data if reward is not None and reward.kind == "transition" else ()
    by_row = () if reward is None or by_successor else reward.expected(kernel.rows)
    ending = kernel.terminal | kernel.ends
    for i, (state, action) in enumerate(space.pairs()):
        row, paid = _cells(kernel.rows[i]), _cells(by_successor[i]) if by_successor else {}
        amount = [_number(*by_row[i].as_integer_ratio())] if by_row else []
        source = label(state)
        for c in sorted(row.keys() | paid.keys()) if paid else row:
            ended = c in row and state in ending
            yield (
                source,
                "" if ended and state in kernel.terminal else label(action),
                states[c],
                row.get(c, "0"),
                *([paid.get(c, "0")] if by_successor else amount),
                *(["true" if ended else "false"] if ending else ()),
                *discount,
            )


def _cells(row: Row) -> dict[int, str]:
    return dict(zip(row.columns, map(_number, row.numerators, repeat(row.denominator))))


def _number(numerator: int, denominator: int) -> str:
    """Write a short decimal where that is exact, since a spreadsheet takes 1/2 for a date."""
    divisor = gcd(numerator, denominator)
    p, q = numerator // divisor, denominator // divisor
    if q == 1:
        return _fitting(integer_text(p))
    if 10**8 % q or abs(p) >= 10**5 * q:
        return _fitting(f"{integer_text(p)}/{integer_text(q)}")
    whole, decimals = divmod(abs(p) * (10**8 // q), 10**8)
    return f"{'-' if p < 0 else ''}{whole}.{decimals:08}".rstrip("0")


def _fitting(cell: str) -> str:
    if len(cell) > csv.field_size_limit():
        raise InputError("a number or a label is too long for a CSV cell. Write JSON.")
    return cell
