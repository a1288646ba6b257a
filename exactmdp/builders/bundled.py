"""The bundled models."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from exactmdp.arguments import Settings
from exactmdp.builders.grids import gridworld
from exactmdp.errors import InputError, listed, quoted
from exactmdp.frozen import FrozenMap
from exactmdp.model import Kernel
from exactmdp.model.space import unknown


class Example(NamedTuple):
    """A bundled model: what it is, where it comes from, and how to build it."""

    about: str
    credit: str
    build: Callable[[], Kernel]


def _two_states(discount: str, *actions: Mapping[str, str]) -> Kernel:
    table = {s: {a: row.split() for a, row in rows.items()} for s, rows in enumerate(actions)}
    return Kernel(table, discount, states=table)


def _paper(number: str, about: str, discount: str, *actions: Mapping[str, str]) -> Example:
    return Example(
        about, f"Example {number} of N. Batra's paper", partial(_two_states, discount, *actions)
    )


def _taxicab() -> Kernel:
    table = {
        "A": {
            "cruise": ("1/2 1/4 1/4", (10, 4, 8)),
            "stand": ("1/16 3/4 3/16", (8, 2, 4)),
            "radio": ("1/4 1/8 5/8", (4, 6, 4)),
        },
        "B": {"cruise": ("1/2 0 1/2", (14, 0, 18)), "stand": ("1/16 7/8 1/16", (8, 16, 8))},
        "C": {
            "cruise": ("1/4 1/4 1/2", (10, 2, 8)),
            "stand": ("1/8 3/4 1/8", (6, 4, 2)),
            "radio": ("3/4 1/16 3/16", (4, 0, 8)),
        },
    }
    rows = {s: {a: row.split() for a, (row, _) in table[s].items()} for s in table}
    fares = {s: {a: dict(zip(table, paid)) for a, (_, paid) in table[s].items()} for s in table}
    return Kernel(rows, "9/10", states=table, rewards=fares)


def _gambler() -> Kernel:
    goal = 100
    stakes = {s: range(1, min(s, goal - s) + 1) for s in range(goal + 1)}
    table = {s: {a: {s - a: "3/5", s + a: "2/5"} for a in stakes[s]} for s in stakes}
    prize = {s: {goal - s: {goal: 1}} for s in range(goal // 2, goal)}
    return Kernel(table, 1, states=table, rewards=prize)


_restarting = partial(gridworld, slip="1/10", restart="1/20")
_COIN = {"a": "1/2 1/2", "b": "1/2 1/2"}

EXAMPLES: Mapping[str, Example] = FrozenMap(
    {
        "3.9-p": _paper(
            "3.9",
            "equivalent to 3.9-q for state-action rewards",
            "4/5",
            {"a": "13/20 7/20", "b": "7/20 13/20"},
            {"a": "11/20 9/20", "b": "1/4 3/4"},
        ),
        "3.9-q": _paper(
            "3.9",
            "the partner of 3.9-p",
            "4/5",
            {"a": "23/36 13/36", "b": "11/36 25/36"},
            {"a": "2/3 1/3", "b": "1/3 2/3"},
        ),
        "4.5-p": _paper(
            "4.5", "equivalent to 4.5-q for transition rewards", "9/10", _COIN, {"c": "1 0"}
        ),
        "4.5-q": _paper("4.5", "the partner of 4.5-p", "9/10", _COIN, {"c": "1/2 1/2"}),
        "5.4-p": _paper(
            "5.4",
            "equivalent to 5.4-q for state rewards only",
            "9/10",
            {"a": "8/10 2/10", "b": "4/10 6/10"},
            {"a": "7/10 3/10", "b": "5/10 5/10"},
        ),
        "5.4-q": _paper(
            "5.4",
            "the partner of 5.4-p",
            "9/10",
            {"a": "6/10 4/10", "b": "5/10 5/10"},
            {"a": "8/10 2/10", "b": "5/10 5/10"},
        ),
        "taxicab": Example(
            "Howard's taxicab, with fares r(s,a,s')",
            "R. Howard, via P. Preux's notes (2021)",
            _taxicab,
        ),
        "gridworld": Example(
            "a deterministic 4x4 grid with a goal and a trap",
            "exactmdp",
            partial(gridworld, ["S...", ".T..", "....", "...G"]),
        ),
        "4x3": Example(
            "the 4x3 world at discount 1, with a step reward c",
            "S. Russell and P. Norvig",
            partial(
                gridworld,
                ["...G", ".#.T", "S..."],
                discount=1,
                slip="1/10",
                step_reward="c",
                parameters={"c": [-2, 0]},
            ),
        ),
        "gambler": Example(
            "the gambler's problem, to 100 at discount 1", "R. Sutton and A. Barto", _gambler
        ),
        "restart-p": Example(
            "a slippery 4x4 grid that restarts at the top left",
            "exactmdp",
            partial(_restarting, ["S...", ".T..", "....", "...G"]),
        ),
        "restart-q": Example(
            "the same, restarting at the bottom left",
            "exactmdp",
            partial(_restarting, ["....", ".T..", "....", "S..G"]),
        ),
    }
)


def example(name: str, *, set: Settings | None = None) -> Kernel:
    """Return a bundled model. `exactmdp.builders.EXAMPLES` lists them.

    >>> example("3.9-p").probability("0", "a", "0")
    Fraction(13, 20)
    """
    name = str(name)
    if name in EXAMPLES:
        return EXAMPLES[name].build().subs(set)
    if pair := [other for other in EXAMPLES if other.startswith(f"{name}-")]:
        raise InputError(f"the example {quoted(name)} is a pair. Name one of {listed(pair)}.")
    raise InputError(unknown("example", name, EXAMPLES))
