"""The labelled states and actions of a model, and their indices."""

import numbers
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, islice
from typing import Any, NamedTuple, TypeVar
from unicodedata import normalize

from exactmdp.algebra.matrices import is_list, refuse_other_order
from exactmdp.algebra.numbers import integer_text, kind_of
from exactmdp.errors import InputError, listed, quoted
from exactmdp.frozen import LazyMap

T = TypeVar("T")

STAY = "stay"
"""The one action of a terminal state."""
END = "__end__"
"""The terminal state that is added for outcomes that end the episode."""


def to_label(value: object) -> str:
    """Return a label as text: 0 and "0" are one label."""
    if isinstance(value, str):
        return str.__str__(value)  # a member of a `str` enum equals its text, but prints its name
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        return integer_text(int(value))
    raise InputError(f"a label is text or an integer, not {kind_of(value)}.")


def by_label(mapping: Any, what: str) -> dict[str, Any]:
    """Return a user's mapping with text keys. `what` says what it should map."""
    if type(mapping) is dict and set(map(type, mapping)) <= {str}:
        return mapping
    if not isinstance(mapping, Mapping):
        raise InputError(f"expected a mapping of {what}, found {kind_of(mapping)}.")
    labels = distinct(map(to_label, mapping), "key")
    return dict(zip(labels, mapping.values()))


def label_list(labels: Any, what: str) -> tuple[str, ...]:
    """Return a user's list of labels as text."""
    if isinstance(labels, str | bytes) or not isinstance(labels, Iterable):
        raise InputError(f"expected a list of {what}s, found {kind_of(labels)}.")
    if is_list(labels):
        refuse_other_order(labels, labels)
    every = tuple(labels)
    texts = every if set(map(type, every)) <= {str} else tuple(map(to_label, every))
    if what.endswith("state") and set(texts) <= {"0", "1"} and len(set(texts)) < len(texts):
        raise InputError(
            f"expected the {what}s themselves, each once, found a 0 or a 1 for each of "
            f"{len(texts):,}. List the {what}s that such a mask marks, as np.flatnonzero does."
        )
    return distinct(texts, what)


def in_order(labels: Any, what: str) -> tuple[str, ...]:
    """Return labels that give an order. A mapping's values could give another than its keys."""
    if isinstance(labels, set | frozenset | Mapping):
        raise InputError(f"the {what}s are a set or a mapping, which has no order. Pass a list.")
    return label_list(labels, what)


def flagged_states(labels: Any, what: str) -> tuple[str, ...]:
    """Return a user's list of some states. A mapping's keys would include those marked false."""
    if isinstance(labels, Mapping):
        raise InputError(f"expected a list of {what}s, found a mapping.")
    return () if labels is None else label_list(labels, what)


def distinct(labels: Iterable[str], what: str) -> tuple[str, ...]:
    """Return the labels, none of which may appear twice."""
    every = tuple(labels)
    if len(set(every)) < len(every):
        seen: set[str] = set()
        for label in every:
            if label in seen:
                raise InputError(f"the {what} {quoted(label)} appears twice.")
            seen.add(label)
    return every


def unknown(what: str, label: str, known: Collection[str]) -> str:
    """Say that a label is unknown, with its nearest match if there is one."""
    from difflib import get_close_matches

    # The search is quadratic in a label's length and linear in their number, so both are capped.
    folded = {_plain(other): other for other in islice(known, 2_000)}
    near = get_close_matches(_plain(label), folded, n=1)
    hint = f"Did you mean {quoted(folded[near[0]])}?" if near else f"Known: {listed(known)}."
    if near and normalize("NFC", label) == normalize("NFC", folded[near[0]]):
        hint += " It looks the same, but its accents are other Unicode characters."
    return f"unknown {what} {quoted(label)}. {hint}"


def _plain(label: str) -> str:
    return normalize("NFKC", label[:80]).strip().casefold()


class Split(NamedTuple):
    """A transition that only sometimes ends the episode, and so goes in part to `END`."""

    state: str
    action: str
    successor: str
    is_priced: bool
    """Whether the model's own reward was given outcome by outcome, and so covers both parts."""


@dataclass(frozen=True)
class Space:
    """States 0..n-1 and their actions, whose pairs are the rows 0..N-1, state by state."""

    states: tuple[str, ...]
    actions: tuple[tuple[str, ...], ...]
    unplaced: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """The terminal states that come last only because the model's author gave them no place."""
    replaced: tuple[tuple[str, tuple[str, ...]], ...] = field(default=(), compare=False, repr=False)
    """Terminal states that were written with actions, each with those that `stay` stands for."""
    split: tuple[Split, ...] = field(default=(), compare=False, repr=False)

    @cached_property
    def written_states(self) -> tuple[str, ...]:
        """The states without `END`, to which a user who never wrote it gives no entry."""
        return tuple(x for x in self.states if x != END) if END in self.index else self.states

    @cached_property
    def index(self) -> Mapping[str, int]:
        """The index of each state label."""
        return dict(zip(self.states, range(len(self.states))))

    @cached_property
    def starts(self) -> tuple[int, ...]:
        """The first row of each state, and then N."""
        return tuple(accumulate(map(len, self.actions), initial=0))

    @cached_property
    def owners(self) -> tuple[int, ...]:
        """The state of each row."""
        return tuple([s for s, actions in enumerate(self.actions) for _ in actions])

    def __reduce__(self) -> tuple[Any, ...]:
        return Space, (self.states, self.actions, self.unplaced, self.replaced, self.split)

    def rows_at(self, state: int) -> range:
        """Return the rows of one state."""
        return range(self.starts[state], self.starts[state + 1])

    def action_of(self, row: int) -> str:
        """Return the action label of a row."""
        state = self.owners[row]
        return self.actions[state][row - self.starts[state]]

    def pairs(self) -> Iterator[tuple[str, str]]:
        """Yield the (state, action) labels of each row."""
        return ((s, a) for s, actions in zip(self.states, self.actions) for a in actions)

    def place(self, row: int) -> str:
        """Name a row in a message."""
        state = self.states[self.owners[row]]
        return f"state {quoted(state)}, action {quoted(self.action_of(row))}"

    def find_state(self, label: object) -> int:
        """Return the index of a user's state label."""
        text = to_label(label)
        if text not in self.index:
            raise InputError(unknown("state", text, self.states))
        return self.index[text]

    def find_row(self, state: int, action: object) -> int:
        """Return the row of a user's action label at a state."""
        text = to_label(action)
        if text not in self.actions[state]:
            problem = unknown("action", text, self.actions[state])
            raise InputError(f"state {quoted(self.states[state])}: {problem}")
        return self.starts[state] + self.actions[state].index(text)

    def at_state(self, state: int, per_row: Sequence[T]) -> dict[str, T]:
        """Return one state's part of a per-row sequence, by action label."""
        return dict(zip(self.actions[state], per_row[self.starts[state] : self.starts[state + 1]]))

    def per_state(self, values: Sequence[T]) -> Mapping[str, T]:
        """Return a per-state sequence as an immutable mapping by label."""
        return LazyMap(self.index, values.__getitem__)

    def positions_in(self, other: "Space") -> tuple[list[int], list[int]]:
        """Return where each state, and each row, stands in a space with the same labels."""
        states = [other.index[label] for label in self.states]
        rows: list[int] = []
        for actions, s in zip(self.actions, states):
            if actions == other.actions[s]:
                rows.extend(other.rows_at(s))
            else:
                rows.extend(map(dict(zip(other.actions[s], other.rows_at(s))).__getitem__, actions))
        return states, rows

    def mismatches(self, other: "Space", names: tuple[str, str]) -> list[str]:
        """List the states and actions that only one of two named spaces has."""
        if self == other:
            return []
        problems = _only_in(self.states, other.states, "the states differ", names)
        for state, actions in zip(self.states, self.actions):
            if state in other.index and actions != (theirs := other.actions[other.index[state]]):
                problems += _only_in(
                    actions, theirs, f"the actions differ at state {quoted(state)}", names
                )
        return problems


def _only_in(
    first: Sequence[str], second: Sequence[str], problem: str, names: tuple[str, str]
) -> list[str]:
    shared = set(first) & set(second)
    extra = [[label for label in labels if label not in shared] for labels in (first, second)]
    parts = [f"only {name} has {listed(labels)}" for name, labels in zip(names, extra) if labels]
    return [f"{problem}: {'; '.join(parts)}."] if parts else []
