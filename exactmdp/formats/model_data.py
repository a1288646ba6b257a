"""Models and rewards as the plain data of a model file."""

from collections.abc import Container, Mapping, Sequence
from fractions import Fraction
from functools import cache
from math import gcd
from typing import Any

from exactmdp.algebra.numbers import number_text, ratio_texts
from exactmdp.algebra.rows import Row
from exactmdp.errors import InputError, listed, option
from exactmdp.formats.unspread_rewards import has_confined
from exactmdp.model import Kernel, Reward
from exactmdp.model.parameters import Range, Symbolic
from exactmdp.model.space import Space

VERSION = 1


def row_document(row: Row, labels: Sequence[str]) -> dict[str, str]:
    """Return a sparse row as label -> number text."""
    return dict(
        zip(map(labels.__getitem__, row.columns), ratio_texts(row.numerators, row.denominator))
    )


def reward_document(reward: Reward) -> dict[str, Any]:
    """Return a reward as a model file holds it, without its zeros."""
    space = reward.space
    if reward.is_symbolic:
        return dict(_written(reward))
    if reward.kind == "state":
        return {x: number_text(r) for x, r in zip(space.states, reward.data) if r}
    document: dict[str, Any] = {}
    for (state, action), paid in zip(space.pairs(), reward.data):
        if reward.kind == "state-action":
            if paid:
                document.setdefault(state, {})[action] = number_text(paid)
        elif paid.columns:
            document.setdefault(state, {})[action] = row_document(paid, space.states)
    # The depth tells the class, so a reward that is zero everywhere keeps one entry.
    zero = "0" if reward.kind == "state-action" else {}
    return document or {space.states[0]: {space.actions[0][0]: zero}}


def _written(amounts: Any) -> Any:
    """Return nested mappings of expressions as text, without their zeros."""
    if not isinstance(amounts, Mapping):
        return str(amounts) if amounts else None
    return {label: text for label, x in amounts.items() if (text := _written(x))}


def ranges_document(ranges: Mapping[str, Range]) -> dict[str, list[str | None]]:
    """Return the ranges of parameters as a model file holds them."""
    return {x: [None if end is None else number_text(end) for end in ranges[x]] for x in ranges}


def discount_document(kernel: Kernel) -> str | None:
    """Return a model's discount as text."""
    value = kernel.discount
    if value is None:
        return None
    return number_text(value) if isinstance(value, Fraction | int) else str(value)


class _Texts(dict[int, str]):
    """The texts of the numerators over one denominator. Sparse rows repeat a few very often."""

    def __init__(self, denominator: int) -> None:
        self._denominator = denominator

    def __missing__(self, numerator: int) -> str:
        divisor = gcd(numerator, self._denominator)
        top, bottom = numerator // divisor, self._denominator // divisor
        self[numerator] = text = f"{top}/{bottom}" if bottom > 1 else str(top)
        return text


def model_document(kernel: Kernel) -> dict[str, Any]:
    """Return a model as the JSON data of a model file."""
    if kernel.minimized:
        from exactmdp.formats.named_rewards import require_savable_directions

        require_savable_directions(kernel)
    labels, texts = kernel.states, cache(_Texts)

    def written(row: Row) -> list[str] | dict[str, str]:
        if len(row.columns) == len(labels):
            return ratio_texts(row.numerators, row.denominator)
        if row.denominator.bit_length() > 64:
            return row_document(row, labels)
        shares = map(texts(row.denominator).__getitem__, row.numerators)
        return dict(zip(map(labels.__getitem__, row.columns), shares))

    if isinstance(kernel.rows, Symbolic):
        text = cache(str)
        rows: list[Any] = [{labels[c]: text(p) for c, p in row} for row in kernel.rows.entries]
    else:
        rows = list(map(written, kernel.rows))
    document: dict[str, Any] = {"version": VERSION}
    if kernel.parameters:
        document["parameters"] = ranges_document(kernel.parameters)
    if kernel.discount is not None:
        document["discount"] = discount_document(kernel)
    if kernel.minimize:
        document["objective"] = "minimize"
    document["states"] = list(labels)
    for key, flagged in (("terminal", kernel.terminal), ("ends", kernel.ends)):
        if flagged:
            document[key] = [label for label in labels if label in flagged]
    document["transitions"] = {x: kernel.space.at_state(s, rows) for s, x in enumerate(labels)}
    if kernel.rewards is not None:
        document["rewards"] = reward_document(kernel.rewards)
    if kernel.features:
        document["features"] = {x: reward_document(paid) for x, paid in kernel.features.items()}
    if has_confined(kernel):
        document["unspread"] = True
    return document


def require_plain(kernel: Kernel, form: str) -> None:
    """Refuse to put a model in a form that holds only numbers and one reward to maximize."""
    if kernel.is_symbolic or (kernel.rewards is not None and kernel.rewards.is_symbolic):
        raise InputError(
            f"{form} cannot hold expressions. Write JSON or YAML, or fix "
            f"{listed(kernel.parameters)} with {option('set')}."
        )
    for lost, what in (
        (kernel.minimize, "objective"),
        (kernel.features, "named rewards"),
        (has_confined(kernel), "reward, which is too large to list for every successor"),
    ):
        if lost:
            raise InputError(f"{form} cannot hold this model's {what}. Write JSON or YAML.")


def action_list(space: Space, state: str, chosen: Container[str]) -> list[str]:
    """Return some of a state's actions, in the model's order."""
    return [action for action in space.actions[space.index[state]] if action in chosen]


def action_lists(space: Space, sets: Mapping[str, Container[str]]) -> dict[str, list[str]]:
    """Return a set of actions for each of some states, in the model's order."""
    return {state: action_list(space, state, chosen) for state, chosen in sets.items()}
