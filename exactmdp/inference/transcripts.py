"""The rewards that a planner was set, with its answers, and their form as a task file."""

import json
import os
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from exactmdp.algebra.numbers import ratio_texts
from exactmdp.errors import InputError
from exactmdp.model import Kernel
from exactmdp.model.space import Space


class Query(NamedTuple):
    """A reward of `units[i]` / 2^`bits` on each row, and the row that was chosen at each state."""

    name: str
    units: Sequence[int]
    bits: int
    answer: tuple[int, ...]


def by_labels(space: Space, per_row: Sequence[Any]) -> dict[str, dict[str, Any]]:
    """Return state -> action -> value."""
    values = iter(per_row)
    return {x: dict(zip(actions, values)) for x, actions in zip(space.states, space.actions)}


def task_data(
    like: Kernel, queries: Sequence[Query], rule: str | None, unexplained: Collection[str] = ()
) -> dict[str, Any]:
    """Return the data of a task file. `rule` says how terminal states paid, if there are any.

    The answers to the `unexplained` queries go under a key of that name, which no reader tests.
    """
    space = like.space
    data: dict[str, Any] = {"objective": "minimize" if like.minimize else "maximize"}
    data |= {"terminal_reward": rule} if rule else {}
    data |= {"paid_once": sorted(like.terminal | like.ends)} if rule == "once" else {}
    tasks = {q.name: by_labels(space, ratio_texts(q.units, 1 << q.bits)) for q in queries}
    observed = {q.name: dict(zip(space.states, map(space.action_of, q.answer))) for q in queries}
    apart = {name: observed.pop(name) for name in unexplained}
    data |= {"tasks": tasks, "observed": observed}
    return data | ({"unexplained": apart} if apart else {})


def write_transcript(path: str | os.PathLike[str], data: dict[str, Any] | None) -> None:
    """Write a task file with one task to a line. With no data, only check that it can be."""

    def member(value: Any) -> str:
        if not isinstance(value, dict):
            return json.dumps(value)
        lines = (f"\n    {json.dumps(name)}: {json.dumps(x)}" for name, x in value.items())
        return "{" + ",".join(lines) + "\n  }"

    text = ",\n".join(f'  "{key}": {member(value)}' for key, value in (data or {}).items())
    try:
        is_new = not os.path.lexists(path)
        with open(path, "w" if data else "a", encoding="utf-8") as file:
            file.write(f"{{\n{text}\n}}\n" if data else "")
        if is_new and not data:
            os.remove(path)
    except OSError as error:
        raise InputError(f"{os.fspath(path)}: cannot be written: {error.strerror}.") from None
