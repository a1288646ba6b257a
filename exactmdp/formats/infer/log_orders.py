"""The order of a log's columns, when they have no names."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from numbers import Number
from operator import eq
from typing import Any

from exactmdp.errors import InputError, option
from exactmdp.formats.infer.locales import looks_numeric, read_flag
from exactmdp.model.counting import Log

_INTEGER = re.compile(r"-?[0-9]+")
_UNLIKE = {"flag", "float", "fractional", "negative"}
"""The traits that rule a column out as the next states, unless the states have them too."""
_SAMPLE = 20_000


def column_order(table: Sequence[Sequence[Any]]) -> tuple[str, ...]:
    """Return the one usual order that the cells allow: (s, a, s', r, ...) or (s, a, r, s', ...).

    The kind of its cells rules a column out. But a program may save next states as 1.0, so whole
    numbers must also fit the states worse than the other column does.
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
            _refuse_late_actions(table, order)
            return order
        flags = ((), ("done",), ("done", "truncated"))[len(table) - 4]
        orders = [
            ("state", "action", *middle, *flags)
            for middle in (("next", "reward"), ("reward", "next"))
        ]
        readings = [
            order
            for order, successors, rewards in zip(orders, (third, fourth), (fourth, third))
            if rewards.isdisjoint({"flag", "text"}) and not successors & unlike
        ]
        if len(readings) == 1 and (third | fourth).isdisjoint({"flag", "fractional"}):
            chosen, other = (_fit(table[0], table[readings[0].index(x)]) for x in orders[0][2:4])
            if any(other) and other >= chosen and not _are_equal(table[2], table[3]):
                readings = orders
        elif len(readings) == 2:
            readings = [x for x in orders if _is_walk(dict(zip(x, table)))] or orders
        if len(readings) == 1:
            _refuse_next_actions(table, readings[0])
            _refuse_late_actions(table, readings[0])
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


def require_next_states(log: Log, columns: Mapping[str, Sequence[Any]], in_order: bool) -> None:
    """Refuse unnamed numbers as the next states without evidence: rewards and flags are numbers.

    They must be much the same as the states or, if the rows are `in_order`, lead to the next row.
    """
    starts, reached = {step[0] for step in log.steps}, {step[2] for step in log.steps}
    every = starts.union(to for _, _, to, ended in log.steps if not ended)
    shared = starts & reached
    if 2 * len(shared) > len(every):
        if 3 * len(shared) > 2 * len(starts):
            return
        draws: Counter[tuple[str, str]] = Counter()
        for step, count in zip(log.steps, log.counts):
            draws[step[:2]] += count
        # Sampling each pair alike also visits the states that nothing leads to.
        if len(set(draws.values())) == 1 and shared != {"0", "1"}:
            return
    if any(map(looks_numeric, reached)) and not (
        in_order and _fit(columns["state"], columns["next"])[0]
    ):
        raise InputError(
            f"the columns have no names, and column {list(columns).index('next') + 1} has too "
            "little in common with the states, so it could be a reward, a flag or the next state. "
            f"A log needs the next state. If that is it, pass "
            f"{option('columns', ','.join(columns))}."
        )


def refuse_probabilities(log: Log, roles: Sequence[str]) -> None:
    """Refuse unnamed rewards that add up to 1 for each state and action, give or take rounding."""
    table = list(zip(log.steps, log.counts, log.totals or ()))
    sums: Counter[tuple[str, str]] = Counter()
    for step, _, total in table:
        if total < 0:
            return
        sums[step[:2]] += total
    add_up = all(50 * abs(x - log.scale) <= log.scale for x in sums.values())
    if add_up and any(0 < 50 * x < 49 * n * log.scale for _, n, x in table):
        raise InputError(
            f"the columns have no names, and column {roles.index('reward') + 1} adds up to 1 for "
            "each state and action. If it holds probabilities, this is a model: load or convert "
            f"it. If it holds rewards, pass {option('columns', ','.join(roles))}."
        )


def refuse_counts(log: Log, roles: Sequence[str]) -> None:
    """Refuse positive whole rewards, if they vary for a state and action and no step repeats."""
    totals = log.totals or ()
    if len(roles) > 4 or max(log.counts) > 1 or any(x <= 0 or x % log.scale for x in totals):
        return
    pairs = [step[:2] for step in log.steps]
    if len(set(zip(pairs, totals))) > len(set(pairs)):
        raise InputError(
            "the columns have no names and no step is logged twice, so column "
            f"{roles.index('reward') + 1} could say how often each was seen. If so, this is a "
            f"model: load or convert it with {option('normalize', True)}. If it holds rewards, "
            f"pass {option('columns', ','.join(roles))}."
        )


def _is_walk(columns: Mapping[str, Sequence[Any]]) -> bool:
    """Tell whether the rows lead to one another through many states, and pay only 0 or 1."""
    (links, reached), other = (_fit(columns["state"], columns[x]) for x in ("next", "reward"))
    return bool(links) and reached > 4 and not other[0] and _is_flags(columns["reward"])


def _are_equal(first: Sequence[Any], second: Sequence[Any]) -> bool:
    """Tell whether two columns of whole numbers agree in every row, so that either order serves."""
    return all(eq(*(str(x).removesuffix(".0") for x in row)) for row in zip(first, second))


def _fit(states: Sequence[Any], column: Sequence[Any]) -> tuple[int, int]:
    """Count rows that lead to the next row's state, unless by chance, and the states reached."""
    starts, ends = ([str(x).removesuffix(".0") for x in c[:_SAMPLE]] for c in (states, column))
    links, later = sum(map(eq, ends, starts[1:])), Counter(starts[1:])
    chance = sum(later[x] for x in ends[:-1]) / max(later.total(), 1)
    chains = links == later.total() or 3 * (links - chance - 1) >= later.total() - chance
    return links if chains else 0, len(set(starts).intersection(ends))


def _refuse_late_actions(table: Sequence[Sequence[Any]], order: tuple[str, ...]) -> None:
    """Refuse actions that lead to the following row more often than the next states do."""
    second, usual = (_fit(table[0], table[k])[0] for k in (1, order.index("next")))
    if second > max(usual, 4):
        swapped = [{"action": "next", "next": "action"}.get(x, x) for x in order]
        first, other = (option("columns", ",".join(x)) for x in (swapped, order))
        raise InputError(
            "the columns have no names, and the second leads to the following row, so it could be "
            f"the next state or the action. Pass {first} or {other}."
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
    try:  # 1 and 1.0 are equal, but differ here
        cells = dict.fromkeys(zip(map(type, column), column[:_SAMPLE]))
    except TypeError:
        return {"text"}
    traits, values = set(), set()
    for _, cell in cells:
        text = str(cell)
        is_number = looks_numeric(text) if isinstance(cell, str) else isinstance(cell, Number)
        if text.casefold() in ("true", "false"):
            traits.add("flag")
        elif text == "nan" or not is_number:  # a next state may be missing, but a reward may not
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
