"""Rewards r(s), r(s,a) and r(s,a,s')."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

from exactmdp.algebra.numbers import Number, fraction, to_fraction
from exactmdp.algebra.rows import ZERO_ROW, Row, entries, renumbered, sparse_row
from exactmdp.display import Displayable
from exactmdp.errors import InputError, quoted
from exactmdp.frozen import FrozenMap
from exactmdp.model.space import Space, by_label

RewardClass = Literal["state", "state-action", "transition"]
_KINDS: tuple[RewardClass, ...] = ("state", "state-action", "transition")


@dataclass(frozen=True, eq=False, repr=False)
class Reward(Displayable, Mapping[str, Any]):
    """A reward of one `kind`, which reads as a nested mapping from labels to Fractions.

    `data` holds a number for each state, a number for each row, or a sparse `Row` for each row.
    """

    space: Space
    kind: RewardClass
    data: tuple[Any, ...]

    def __getitem__(self, state: str) -> Any:
        s = self.space.index[state]
        if self.kind == "state":
            return Fraction(self.data[s])
        by_action = self.space.at_state(s, self.data).items()
        if self.kind == "state-action":
            return FrozenMap((action, Fraction(value)) for action, value in by_action)
        labels = self.space.states
        return FrozenMap(
            (action, FrozenMap((labels[c], value) for c, value in entries(row).items()))
            for action, row in by_action
        )

    def __iter__(self) -> Iterator[str]:
        return iter(self.space.states)

    def __len__(self) -> int:
        return len(self.space.states)

    def __repr__(self) -> str:
        return f"<Reward: {self.kind}, {len(self)} states>"

    def expected(self, rows: Sequence[Row]) -> Sequence[Number]:
        """Return the expected reward of each of a kernel's rows: formula (25)."""
        if self.kind == "state":
            return [self.data[s] for s in self.space.owners]
        if self.kind == "state-action":
            return self.data
        return [_inner(row, paid) if paid[0] else 0 for row, paid in zip(rows, self.data)]

    def on(self, space: Space) -> "Reward":
        """Return this reward in the order of another space with the same labels."""
        if space is self.space or space == self.space:
            return self
        if problems := self.space.mismatches(space, ("the reward", "the model")):
            raise InputError(*problems)
        states, rows = space.positions_in(self.space)
        data = [self.data[i] for i in (states if self.kind == "state" else rows)]
        if self.kind == "transition":
            position = [space.index[label] for label in self.space.states]
            data = [renumbered(row, position) for row in data]
        return Reward(space, self.kind, tuple(data))


def _inner(row: Row, paid: Row) -> Fraction:
    amounts = dict(zip(paid[0], paid[1]))
    return fraction(sum(p * amounts.get(c, 0) for c, p in zip(row[0], row[1])), row[2] * paid[2])


def read_reward(space: Space, written: Any) -> Reward:
    """Read a mapping of depth one, two or three. What it omits is 0."""
    if isinstance(written, Reward):
        return written.on(space)
    try:
        return _read(space, by_label(written, "states to rewards"))
    except InputError as error:
        raise error.within("rewards") from None


def _read(space: Space, table: dict[str, Any]) -> Reward:
    kind = _kind(table)
    size = len(space.states) if kind == "state" else space.starts[-1]
    data: list[Any] = [ZERO_ROW if kind == "transition" else 0] * size
    for state, value in table.items():
        s = space.find_state(state)
        if kind == "state":
            data[s] = _number(value, f"state {quoted(state)}")
            continue
        for action, paid in by_label(value, "actions to rewards").items():
            i = space.find_row(s, action)
            if kind == "state-action":
                data[i] = _number(paid, space.place(i))
            else:
                by_successor = by_label(paid, "successors to rewards").items()
                data[i] = sparse_row(
                    (space.find_state(x), _number(r, space.place(i))) for x, r in by_successor
                )
    return Reward(space, kind, tuple(data))


def _number(value: Any, place: str) -> Fraction:
    try:
        return to_fraction(value)
    except InputError as error:
        raise error.within(place) from None


def _kind(table: dict[str, Any]) -> RewardClass:
    """Tell the class from the depth. An empty mapping fits any depth below its own."""
    depths: dict[int, str] = {}
    least = 0
    for state, value in table.items():
        if not isinstance(value, Mapping):
            depths.setdefault(0, state)
            continue
        least = max(least, 1)
        for paid in value.values():
            depths.setdefault(2 if isinstance(paid, Mapping) else 1, state)
    if len(depths) > 1:
        forms = ("r(s)", "r(s,a)", "r(s,a,s')")
        found = " and ".join(f"{forms[d]} at state {quoted(s)}" for d, s in depths.items())
        raise InputError(f"the depths are mixed: {found}. Use one form throughout.")
    return _KINDS[next(iter(depths), least)]
