"""The order of a log's columns, when they have no names."""

import re
from collections.abc import Sequence
from numbers import Integral, Number
from typing import Any

from exactmdp.errors import InputError, option
from exactmdp.formats.infer.locales import looks_numeric, read_flag

_INTEGER = re.compile(r"-?[0-9]+")


def column_order(table: Sequence[Sequence[Any]]) -> tuple[str, ...]:
    """Return the one usual order that the cells allow: (s, a, s', r, ...) or (s, a, r, s', ...).

    Only the kind of a cell counts as evidence. That a reward of 1 is also the label of a state
    proves nothing, and neither does a next state that no row starts from.
    """
    if len(table) == 3:
        return "state", "action", "next"
    if 3 < len(table) < 7 and all(map(_is_flags, table[4:])):
        states, third, fourth = (_kinds(table[k]) for k in (0, 2, 3))
        if len(table) == 4 and fourth == {"flag"}:
            return "state", "action", "next", "done"
        flags = ((), ("done",), ("terminated", "truncated"))[len(table) - 4]
        readings = [
            ("state", "action", *middle, *flags)
            for middle, column, successors, rewards in (
                (("next", "reward"), table[2], third, fourth),
                (("reward", "next"), table[3], fourth, third),
            )
            if rewards <= {"integer", "negative", "float"}
            and _may_follow(states, successors, column)
        ]
        if len(readings) == 1 or (readings and table[2] == table[3]):
            return readings[0]
        if readings:
            first, second = (option("columns", ",".join(order)) for order in readings)
            raise InputError(
                "the columns have no names, and could be (state, action, next state, reward) or "
                f"(state, action, reward, next state). Pass {first} or {second}."
            )
    raise InputError(
        f"the {len(table)} columns have no names, and fit no usual order. List the role of each "
        f"in turn, as in {option('columns', 'state,action,reward,next,done')}, with _ to leave "
        "one out."
    )


def _may_follow(states: set[str], successors: set[str], column: Sequence[Any]) -> bool:
    """Tell whether a column is written as the states are. One negative label may mark the end."""
    if "float" in successors - states:
        return False
    if "negative" not in successors - states or "float" in states:
        return True
    marks = {str(cell) for cell in column if _kind(cell) == "negative"}
    return len(marks) == 1 and successors != {"negative"}


def _is_flags(column: Sequence[Any]) -> bool:
    try:
        for cell in set(column):
            read_flag(cell)
    except (InputError, TypeError):
        return False
    return True


def _kinds(column: Sequence[Any]) -> set[str]:
    types = set(map(type, column))
    if types == {float}:
        return {"float"}
    if any(kind.__hash__ is None for kind in types):
        return {"other"}
    # Equal values of two types, such as 1 and 1.0, are of two kinds.
    cells = set(column) if len(types) == 1 else [x for _, x in set(zip(map(type, column), column))]
    return set(map(_kind, cells))


def _kind(cell: Any) -> str:
    if str(cell).casefold() in ("true", "false"):
        return "flag"
    if isinstance(cell, Integral) or (isinstance(cell, str) and _INTEGER.fullmatch(cell)):
        return "negative" if str(cell).startswith("-") else "integer"
    is_number = looks_numeric(cell) if isinstance(cell, str) else isinstance(cell, Number)
    return "float" if is_number else "other"
