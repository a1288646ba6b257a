"""Writing a model as an edge list that loads back equal."""

import csv
import io
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from functools import cache

from exactmdp.algebra.numbers import Number, number_text
from exactmdp.algebra.rows import ZERO_ROW, entries
from exactmdp.errors import InputError
from exactmdp.formats.cells import write_label
from exactmdp.model import Kernel

_REWARD_COLUMNS = {"state": "state_reward", "state-action": "action_reward", "transition": "reward"}


def edge_list(kernel: Kernel, delimiter: str) -> str:
    """Return one line for each transition, with the rewards, flags and discount in columns."""
    header = ["state", "action", "next", "probability"]
    header += [] if kernel.rewards is None else [_REWARD_COLUMNS[kernel.rewards.kind]]
    header += ["terminated"] if kernel.terminal or kernel.ends else []
    header += [] if kernel.discount is None else ["discount"]
    stream = io.StringIO()
    writer = csv.DictWriter(stream, header, extrasaction="ignore", delimiter=delimiter)
    writer.writeheader()
    writer.writerows(_edges(kernel))
    # Excel reads a file as UTF-8 only if it starts with a byte-order mark.
    text = stream.getvalue()
    return text if text.isascii() else f"\ufeff{text}"


def _edges(kernel: Kernel) -> Iterator[dict[str, str]]:
    space, reward = kernel.space, kernel.rewards
    label, number = cache(lambda x: _fitting(write_label(x))), cache(_number)
    discount = "" if kernel.discount is None else number(kernel.discount)
    by_successor = reward is not None and reward.kind == "transition"
    by_row = () if reward is None or by_successor else reward.expected(kernel.rows)
    for i, (state, action) in enumerate(space.pairs()):
        row = entries(kernel.rows[i])
        paid = entries(reward.data[i] if reward is not None and by_successor else ZERO_ROW)
        amount = number(by_row[i]) if by_row else ""
        for c in sorted(row.keys() | paid.keys()):
            ended = c in row and (state in kernel.terminal or state in kernel.ends)
            yield {
                "state": label(state),
                "action": "" if ended and state in kernel.terminal else label(action),
                "next": label(space.states[c]),
                "probability": number(row.get(c, 0)),
                "reward": number(paid.get(c, 0)),
                "state_reward": amount,
                "action_reward": amount,
                "terminated": "true" if ended else "false",
                "discount": discount,
            }


def _number(value: Number) -> str:
    """Write a short decimal where that is exact, since a spreadsheet takes 1/2 for a date."""
    scaled = Fraction(value) * 10**8
    if scaled.denominator > 1 or value.denominator == 1 or abs(scaled) >= 10**13:
        return _fitting(number_text(value))
    return f"{Decimal(f'{scaled.numerator}e-8'):f}".rstrip("0")


def _fitting(cell: str) -> str:
    if len(cell) > csv.field_size_limit():
        raise InputError("a number or a label is too long for a CSV cell. Write JSON.")
    return cell
