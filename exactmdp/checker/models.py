"""The embedded models and rewards, validated, and the graph of a model."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import Any

from .graphs import reachable
from .guards import Refused, afford, common_multiple, mention, need, within
from .reading import fields, items, labels, lookup, number, ratio, typed
from .rows import Row, kept, minus, same

REWARD_SHAPES = ("transition", "state-action", "state")
"""The classes of rewards. Equivalence for one implies it for the later ones (Corollary 5.5)."""


@dataclass(frozen=True)
class Model:
    """States 0..n-1, and one row for each of their actions, numbered 0..N-1 state by state."""

    states: list[str]
    actions: list[list[str]]
    gamma: Fraction
    rows: list[Row]

    @cached_property
    def index(self) -> dict[str, int]:
        """The number of each state."""
        return {label: s for s, label in enumerate(self.states)}

    @cached_property
    def at(self) -> list[range]:
        """The rows of each state."""
        starts = list(accumulate(map(len, self.actions), initial=0))
        return list(map(range, starts, starts[1:]))

    @cached_property
    def named(self) -> list[dict[str, int]]:
        """The row of each action, for each state."""
        return [dict(zip(*pair)) for pair in zip(self.actions, self.at)]

    @cached_property
    def owner(self) -> list[int]:
        """The state of each row."""
        return [s for s, rows in enumerate(self.at) for _ in rows]

    @cached_property
    def single(self) -> set[int]:
        """The states that have one action."""
        return {s for s, rows in enumerate(self.at) if len(rows) == 1}

    @cached_property
    def first(self) -> list[Row]:
        """The row of each state's first action."""
        return [self.rows[rows[0]] for rows in self.at]

    @cached_property
    def before(self) -> list[set[int]]:
        """For each state, the states that have a row leading to it."""
        found: list[set[int]] = [set() for _ in self.states]
        for s, row in zip(self.owner, self.rows):
            for t in row.entries:
                found[t].add(s)
        return found

    @cached_property
    def sources(self) -> set[int]:
        """The states to which two actions of one state give different probabilities."""
        found: set[int] = set()
        for i in range(1, len(self.rows)):
            if self.owner[i] == self.owner[i - 1] and len(found) < len(self.states):
                found.update(minus(self.rows[i], self.rows[i - 1]).entries)
        return found

    def walk(self, starts: Iterable[int], closed: Collection[int] = ()) -> set[int]:
        """Return the starts, and what first actions reach from them without entering `closed`."""
        return reachable(starts, lambda s: (t for t in self.first[s].entries if t not in closed))

    def place(self, i: int) -> str:
        """Name a row in a refusal."""
        s = self.owner[i]
        action = self.actions[s][i - self.at[s][0]]
        return f"state {mention(self.states[s])}, action {mention(action)}"

    def changed(self, other: "Model") -> list[int]:
        """Return the rows in which another model differs."""
        return [i for i, pair in enumerate(zip(self.rows, other.rows)) if not same(*pair)]


class _Ratios(dict[str, tuple[int, int]]):
    """A model repeats few numbers many times, so each text is read once."""

    def __missing__(self, text: str) -> tuple[int, int]:
        self[text] = found = ratio(text)
        return found


def _read_row(value: Any, index: dict[str, int], ratios: _Ratios) -> Row:
    """Read successor -> number, or a list of numbers in state order."""
    sparse = type(value) is dict
    try:
        columns = list(map(index.__getitem__, value)) if sparse else range(len(index))
        pairs = list(
            map(ratios.__getitem__, value.values() if sparse else items(value, len(index)))
        )
    except KeyError as error:
        raise Refused(f"the label {mention(error.args[0])} is unknown") from None
    except TypeError:
        raise Refused('a number is not written as "p" or "p/q"') from None
    common = common_multiple([q for _, q in pairs], len(pairs))
    return Row({c: p * (common // q) for c, (p, q) in zip(columns, pairs) if p}, common)


def _distributions(table: Any, states: list[str], actions: list[list[str]]) -> Iterator[Row]:
    index, ratios = {label: s for s, label in enumerate(states)}, _Ratios()
    need(typed(table, dict).keys() == index.keys(), "the transitions are not for these states")
    for state, names in zip(states, actions):
        try:
            rows = typed(table[state], dict)
            need(names and rows.keys() == set(names), "its actions are not those listed")
            for name in names:
                row = _read_row(rows[name], index, ratios)
                need(sum(row.entries.values()) == row.denominator, "a row does not sum to 1")
                need(min(row.entries.values()) > 0, "a probability is negative")
                yield row
        except Refused as refusal:
            raise Refused(f"state {mention(state)}: {refusal}") from None


def read_model(
    value: Any, actions: list[list[str]], like: Model | None = None, undiscounted: bool = False
) -> Model:
    """Read a kernel with these actions, and with the states and the discount of `like`."""
    version, discount, listed, table = fields(value, "version discount states transitions")
    need(typed(version, int) == 1, "the model's version is not 1")
    states, gamma = labels(listed), number(discount)
    need(
        0 < gamma < 1 or (undiscounted and gamma == 1),
        "the discount is not strictly between 0 and 1",
    )
    need(0 < len(states) == len(actions), "there is not one list of actions for each state")
    afford(sum(map(len, actions)) * gamma.denominator.bit_length())
    if like is not None:
        need(states == like.states, "its states are not the first model's")
        need(gamma == like.gamma, "its discount is not the first model's")
    return Model(states, actions, gamma, kept(_distributions(table, states, actions)))


def expected_reward(value: Any, kind: str, model: Model) -> list[Fraction]:
    """Read a reward of one shape, and return its expectation on each row: formula (25)."""
    paid, ratios, digits = [Fraction(0)] * len(model.rows), _Ratios(), 0
    with within(f"the {kind} reward"):
        for state, entry in typed(value, dict).items():
            s = lookup(state, model.index)
            if kind == "state":
                rows = model.at[s]
                paid[rows.start : rows.stop] = [number(entry)] * len(rows)
                afford(4 * (digits := digits + len(entry) * len(rows)))
                continue
            for action, amount in typed(entry, dict).items():
                i = lookup(action, model.named[s])
                if kind == "state-action":
                    paid[i] = number(amount)
                else:
                    amounts = _read_row(typed(amount, dict), model.index, ratios)
                    paid[i] = amounts.inner(model.rows[i])
    return paid
