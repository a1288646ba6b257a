"""The order of a log's columns, when they have no names."""

import re
from collections.abc import Sequence
from numbers import Number
from typing import Any

from exactmdp.errors import InputError, option
from exactmdp.formats.infer.locales import looks_numeric, read_flag

_INTEGER = re.compile(r"-?[0-9]+")
_UNLIKE = {"flag", "float", "fractional", "negative"}
"""The traits that rule a column out as the next states, unless the states have them too."""
_SAMPLE = 20_000


def column_order(table: Sequence[Sequence[Any]]) -> tuple[str, ...]:
    """Return the one usual order that the cells allow: (s, a, s', r, ...) or (s, a, r, s', ...).

    Only the kind of a cell counts as evidence. That a reward of 1 is also the label of a state
    proves nothing, and neither does a next state that no row starts from.
    """
    if 2 < len(table) < 7 and all(map(_is_flags, table[4:])):
        states, third = _traits(table[0]), _traits(table[2])
        fourth = _traits(table[3]) if len(table) > 3 else {"flag"}
        unlike = _UNLIKE - states - ({"negative"} if "marked" in states else set())
        if len(table) < 5 and fourth == {"flag"}:
            order = ("state", "action", "next", "done")[: len(table)]
            if len(table) == 4 or third & unlike:
                why = "stands before a flag" if table[3:] else "is written unlike the states"
                raise InputError(
                    f"the columns have no names, and the third {why}, so it "
                    "could be a reward or the next state. A log needs the next state. If that is "
                    f"it, pass {option('columns', ','.join(order))}."
                )
            return order
        flags = ((), ("done",), ("terminated", "truncated"))[len(table) - 4]
        readings = [
            ("state", "action", *middle, *flags)
            for middle, successors, rewards in (
                (("next", "reward"), third, fourth),
                (("reward", "next"), fourth, third),
            )
            if rewards.isdisjoint({"flag", "text"}) and not successors & unlike
        ]
        if len(readings) == 1:
            if readings[0][-1] == "next" and _is_flags(table[3]) and not _is_flags(table[0]):
                raise InputError(
                    "the columns have no names, and the last could be the next state or mark the "
                    "ends of episodes. A log needs the next state. If that is it, pass "
                    f"{option('columns', ','.join(readings[0]))}."
                )
            _refuse_next_actions(table, readings[0])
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


def _refuse_next_actions(table: Sequence[Sequence[Any]], order: tuple[str, ...]) -> None:
    """Refuse a fifth column that is written as the actions are, since rows come in any order."""
    if len(table) < 5 or "flag" in _traits(table[4]) - (actions := _traits(table[1])):
        return
    if actions != {"text"} or any(_is_flags([x]) for x in set(map(str, table[1][:_SAMPLE]))):
        without = [*order[:4], "_", *["done"] * (len(table) - 5)]
        first, second = (option("columns", ",".join(x)) for x in (order, without))
        raise InputError(
            "the columns have no names, and the fifth could mark the ends of episodes or be the "
            f"next action. Pass {first} or {second}."
        )


def _is_flags(column: Sequence[Any]) -> bool:
    try:
        for cell in set(column[:_SAMPLE]):
            read_flag(cell)
    except (InputError, TypeError):
        return False
    return True


def _traits(column: Sequence[Any]) -> set[str]:
    """Say how a column's cells are written. One negative label among others may mark the end."""
    if any(kind.__hash__ is None for kind in set(map(type, column[:_SAMPLE]))):
        return {"text"}
    traits, values = set(), set()
    # 1 and 1.0 are equal, but differ here.
    for _, cell in dict.fromkeys(zip(map(type, column), column[:_SAMPLE])):
        text = str(cell)
        if text.casefold() in ("true", "false"):
            traits.add("flag")
        elif not (looks_numeric(text) if isinstance(cell, str) else isinstance(cell, Number)):
            traits.add("text")
        else:
            traits.add("integer" if _INTEGER.fullmatch(text) else "float")
            try:
                values.add(float(cell))
            except (ValueError, TypeError, OverflowError):
                traits.add("fractional")
    if not all(map(float.is_integer, values)):
        traits.add("fractional")
    if negative := sum(value < 0 for value in values):
        traits.add("negative" if negative > 1 or len(values) == 1 else "marked")
    return traits
