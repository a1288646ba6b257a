"""Deterministic and stochastic stationary policies."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from numbers import Integral
from typing import Any

from exactmdp.algebra.matrices import is_list
from exactmdp.algebra.rows import Row, entries, sparse_row
from exactmdp.display import Displayable
from exactmdp.errors import InputError, listed, quoted
from exactmdp.frozen import LabelledMap, SparseMap, key_in
from exactmdp.model.per_state import Choices, labelled, refuse_dashes, refuse_records
from exactmdp.model.space import STAY, Space, by_label
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.rows import read_distributions

_FORMS = "Write state -> action, or state -> action -> probability"


@dataclass(frozen=True, eq=False, repr=False)
class Policy(Displayable, LabelledMap[str, Any], Choices, view="model"):
    """A mapping from each state to its action, or to action -> probability where it randomises.

    `weights` holds, for each state, a sparse distribution over the kernel's rows.
    """

    space: Space
    weights: tuple[Row, ...]
    notes: tuple[str, ...] = ()

    @classmethod
    def from_rows(cls, space: Space, chosen: Sequence[int]) -> "Policy":
        """Return the deterministic policy that takes row `chosen[s]` at state s."""
        return cls(space, tuple(Row((i,), (1,), 1) for i in chosen))

    @property
    def deterministic(self) -> bool:
        """Whether every state has one action."""
        return all(len(weight.columns) == 1 for weight in self.weights)

    @property
    def chosen(self) -> list[int]:
        """The row that a deterministic policy takes at each state."""
        if not self.deterministic:
            raise InputError("this needs a deterministic policy: one action for each state.")
        return [weight.columns[0] for weight in self.weights]

    def __getitem__(self, state: str) -> str | Mapping[str, Fraction]:
        s = self.space.index[key_in(self.space.index, state)]
        weight = self.weights[s]
        if len(weight.columns) == 1:
            return self.space.action_of(weight.columns[0])
        shares = ((self.space.action_of(i), p) for i, p in entries(weight).items())
        return SparseMap(shares, self.space.actions[s])

    def __iter__(self) -> Iterator[str]:
        return iter(self.space.states)

    def __len__(self) -> int:
        return len(self.space.states)

    def __repr__(self) -> str:
        return f"Policy({dict(self)!r})"

    def transition_rows(self, rows: Sequence[Row]) -> list[Row]:
        """Return the rows of P^pi, given the kernel's."""
        return [
            rows[w.columns[0]] if len(w.columns) == 1 else _mixture(w, rows) for w in self.weights
        ]


def _mixture(weight: Row, rows: Sequence[Row]) -> Row:
    total: dict[int, Fraction] = {}
    for i, share in entries(weight).items():
        for column, p in entries(rows[i]).items():
            total[column] = total.get(column, 0) + share * p
    return sparse_row(total.items())


def as_policy(
    space: Space, written: Any, reader: NumberReader | None = None, terminal: Collection[str] = ()
) -> Policy:
    """Read state -> action, or state -> action -> probability, or list those in state order.

    A mapping may omit the states that have one action. A list's `terminal` entries are moot.
    """
    if isinstance(written, Policy) and written.space == space:
        return written
    try:
        table = choices_by_position(space, written, terminal) if is_list(written) else written
        return _read(space, by_label(table, "states to actions"), reader or NumberReader())
    except InputError as error:
        raise error.within("policy") from None


def choices_by_position(
    space: Space, written: Any, terminal: Collection[str], order: Sequence[str] | None = None
) -> dict[str, Any]:
    """Label an action, or a list of probabilities, for each state: in `order`, if one is stated.

    Terminal states' are moot.
    """
    table = labelled(space.states if order is None else order, written, "states", order is not None)
    refuse_dashes(table.values(), table)
    choices = [
        (x, space.actions[space.find_state(x[0])]) for x in table.items() if x[0] not in terminal
    ]
    if any(map(is_list, written)):
        if len({*space.actions} - {(STAY,)}) > 1:
            raise InputError(f"a nested list is in doubt here. {_FORMS}.")
        rows = [x.tolist() if hasattr(x, "tolist") else x for x in table.values()]
        refuse_records(rows, table, set().union(*space.actions), _FORMS, shares=True)
    if not _are_columns(space):
        _refuse_positions([(x, actions) for (_, x), actions in choices])
    return {
        state: labelled(actions, choice, "actions") if is_list(choice) else choice
        for (state, choice), actions in choices
    }


def _are_columns(space: Space) -> bool:
    """Tell whether each action's label is its column in an (S, A) table, which may have gaps."""
    offers = {*space.actions} - {(STAY,)}
    labels = set().union(*offers)
    is_numbered = labels == {*map(str, range(len(labels)))}
    return is_numbered and all([*x] == sorted(x, key=int) for x in offers)


def _refuse_positions(choices: list[tuple[Any, tuple[str, ...]]]) -> None:
    """Refuse integers that are labels of actions, and also the positions of other actions."""
    fit = all(isinstance(k, Integral) and 0 <= int(k) < len(x) and str(k) in x for k, x in choices)
    if fit and any(actions[k] != str(k) for k, actions in choices):
        raise InputError(
            "the integers could be the labels of actions or their positions, which differ. Write "
            "state -> action."
        )


def _read(space: Space, given: dict[str, Any], reader: NumberReader) -> Policy:
    choices = {space.find_state(state): choice for state, choice in given.items()}
    if missing := [x for x, a in zip(space.states, space.actions) if a[1:] and x not in given]:
        raise InputError(f"no action is given for the states {listed(missing)}.")
    weights: list[Row] = [Row((first,), (1,), 1) for first in space.starts[:-1]]
    mixed = {}
    for s, choice in choices.items():
        if isinstance(choice, Mapping):
            rows = dict(zip(space.actions[s], space.rows_at(s)))
            mixed[s] = f"state {quoted(space.states[s])}", choice, rows
        else:
            weights[s] = Row((space.find_row(s, choice),), (1,), 1)
    for s, weight in zip(mixed, read_distributions(list(mixed.values()), "action", reader)):
        weights[s] = weight
    return Policy(space, tuple(weights), reader.notes())
