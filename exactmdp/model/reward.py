"""Rewards r(s), r(s,a) and r(s,a,s')."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal

from exactmdp.algebra.deferred import DeferredNumbers
from exactmdp.algebra.matrices import is_list, plain, refuse_other_order
from exactmdp.algebra.numbers import Number, fraction
from exactmdp.algebra.rows import ZERO_ROW, Row, entries, make_row, renumbered, sparse_row
from exactmdp.display import Displayable
from exactmdp.errors import InputError, listed, quoted
from exactmdp.frozen import FrozenMap, LabelledMap, SparseMap, key_in
from exactmdp.model.parameters import Symbolic
from exactmdp.model.per_state import (
    by_state,
    labelled,
    refuse_dashes,
    refuse_records,
    zero_elsewhere,
)
from exactmdp.model.space import STAY, Space
from exactmdp.model.validate.limits import MAX_PROBLEMS, TOO_MANY
from exactmdp.model.validate.number_reader import NumberReader

RewardShape = Literal["state", "state-action", "transition"]
"""How a reward is stored: by state, by state and action, or by transition."""
_KINDS: tuple[RewardShape, ...] = ("state", "state-action", "transition")


@dataclass(frozen=True, eq=False, repr=False)
class Reward(Displayable, LabelledMap[str, Any], view="model"):
    """A reward of one `kind`, which reads as a nested mapping from labels to Fractions.

    The mapping has the amounts as they were given. `data`, which is for computing, holds what is
    paid at each step: a number for each state, a number for each row, or a sparse `Row` for each
    row. While an amount has a free parameter it is `Symbolic`, and is never scaled.
    """

    space: Space
    kind: RewardShape
    data: Sequence[Any]
    final: bool = True
    """False for a reward as a user wrote it, which `Kernel.reward` has yet to settle."""
    once: tuple[int, ...] = ()
    """The terminal states that pay once. `data` is scaled by 1 - `discount`, unless that is 0."""
    discount: Fraction | None = None
    notes: tuple[str, ...] = ()
    minimize: bool | None = field(default=None, kw_only=True)
    """Whether the amounts are costs, once a model has said."""
    origin: tuple[Space, Sequence[Row]] | None = field(default=None, kw_only=True)
    """The labels and rows of the model whose own transition reward this is."""

    @property
    def is_symbolic(self) -> bool:
        """Whether the amounts are expressions."""
        return isinstance(self.data, Symbolic)

    @cached_property
    def _unscaled(self) -> "Reward":
        return self.as_written()

    def __getitem__(self, state: str) -> Any:
        if self.once:
            return self._unscaled[state]
        s = self.space.index[key_in(self.space.index, state)]
        if isinstance(self.data, Symbolic):
            return self._expressions(s, self.data.entries)
        if self.kind == "state":
            return Fraction(self.data[s])
        by_action = self.space.at_state(s, self.data).items()
        if self.kind == "state-action":
            return FrozenMap((action, Fraction(value)) for action, value in by_action)
        labels = self.space.states
        return FrozenMap(
            (action, SparseMap(((labels[c], r) for c, r in entries(row).items()), labels))
            for action, row in by_action
        )

    def _expressions(self, s: int, amounts: Sequence[Any]) -> Any:
        if self.kind == "state":
            return amounts[s]
        by_action, labels = self.space.at_state(s, amounts), self.space.states
        if self.kind == "state-action":
            return FrozenMap(by_action)
        return FrozenMap(
            (action, SparseMap(((labels[c], r) for c, r in row), labels))
            for action, row in by_action.items()
        )

    def __iter__(self) -> Iterator[str]:
        return iter(self.space.states)

    def __len__(self) -> int:
        return len(self.space.states)

    def __eq__(self, other: object) -> bool:
        """Two rewards with the same amounts differ if only one pays once at some state."""
        if isinstance(other, Reward) and self._paid_once() != other._paid_once():
            return False
        return super().__eq__(other)

    def _paid_once(self) -> set[str]:
        return {self.space.states[s] for s in self.once}

    def __repr__(self) -> str:
        return f"<Reward: {self.kind}, {len(self)} states>"

    def expected(self, rows: Sequence[Row]) -> Sequence[Number]:
        """Return the expected reward of each of a kernel's rows: formula (25)."""
        if self.kind == "state":
            if isinstance(self.data, DeferredNumbers):
                return self.data.repeated(list(map(len, self.space.actions)))
            return [self.data[s] for s in self.space.owners]
        if self.kind == "state-action":
            return self.data
        return [_inner(row, paid) if paid.columns else 0 for row, paid in zip(rows, self.data)]

    def scaled_at(self, states: Sequence[int], factor: Fraction) -> "Reward":
        """Return this reward with what it pays at some states multiplied by a positive number."""
        data, space = list(self.data), self.space
        for i in states if self.kind == "state" else [i for s in states for i in space.rows_at(s)]:
            if self.kind == "transition":
                columns, numerators, denominator = data[i]
                scaled = [x * factor.numerator for x in numerators]
                data[i] = make_row(columns, scaled, denominator * factor.denominator)
            else:
                data[i] *= factor
        return replace(self, data=tuple(data))

    def as_written(self) -> "Reward":
        """Return this reward without its rule for terminal states, which no model file holds."""
        if self.discount is None:
            return replace(self, final=False, once=())
        whole = self if self.discount == 1 else self.scaled_at(self.once, 1 / (1 - self.discount))
        return replace(whole, final=False, once=(), discount=None)

    def on(self, space: Space) -> "Reward":
        """Return this reward in the order of another space with the same labels."""
        if space is self.space or space == self.space:
            return self
        if problems := self.space.mismatches(space, ("the reward", "the model")):
            raise InputError(*problems)
        states, rows = space.positions_in(self.space)
        order = states if self.kind == "state" else rows
        position = [space.index[label] for label in self.space.states]
        once = tuple(sorted(position[s] for s in self.once))
        if isinstance(self.data, Symbolic):
            moved = self.data.reordered(order, position if self.kind == "transition" else None)
            return replace(self, space=space, data=moved, once=once)
        data = [self.data[i] for i in order]
        if self.kind == "transition":
            data = [renumbered(row, position) for row in data]
        return replace(self, space=space, data=tuple(data), once=once)


def _inner(row: Row, paid: Row) -> Fraction:
    amounts = dict(zip(paid.columns, paid.numerators))
    return fraction(
        sum(p * amounts.get(c, 0) for c, p in zip(row.columns, row.numerators)),
        row.denominator * paid.denominator,
    )


class StateFirst(dict[str, Any]):
    """A reward whose outer keys are known to be the states, as when it was made from records."""


def state_first(reward: Any) -> Any:
    """Spare a reward the doubt of `refuse_square_rewards`."""
    return StateFirst(reward) if type(reward) is dict else reward


def refuse_square_rewards(
    written: Any, states: Sequence[str], actions: set[str], terminal: Collection[str]
) -> None:
    """Refuse rewards that could be action first too, as the actions have the states' labels."""
    has_keys = not isinstance(written, list | tuple)
    written = written if has_keys else dict(zip(states, written))
    if not isinstance(written, Mapping) or isinstance(written, Reward | StateFirst):
        return
    if actions.isdisjoint(states):
        return
    tables = {str(state): x for state, x in written.items() if isinstance(x, Mapping)}
    paid = {(state, str(a)): r for state, x in tables.items() for a, r in x.items()}
    is_square = {*states} - {*terminal} <= actions <= {*states}
    fits = has_keys and {*map(str, written)} <= actions and {a for _, a in paid} <= {*states}
    if (is_square or fits) and any(str(paid.get((a, s))) != str(r) for (s, a), r in paid.items()):
        raise InputError(
            "the transitions have the action first, and the rewards could have either first. "
            'Write them as records with "state", "action" and "reward". Tasks or features go in '
            'a file that is one list of such records, each also with its "task" or "feature". '
            "For a base, convert the model first, which puts its states first."
        )


def refuse_square_list(paid: Any, size: int) -> None:
    """Refuse a table that could have a row for each action, as the transitions have."""
    if not isinstance(paid, list) or len(paid) != size:
        return
    rows = (isinstance(x, list) and len(x) == size and not any(map(is_list, x)) for x in paid)
    if all(rows) and any(str(paid[i][j]) != str(paid[j][i]) for i in range(size) for j in range(i)):
        raise InputError(
            "the transitions have the action first, and the square table of rewards could have "
            'either first. Write state -> action -> reward, or records with "state", "action" '
            'and "reward".'
        )


def refuse_action_first(space: Space, written: Any, terminal: Collection[str]) -> None:
    """Refuse a reward that could have the action first, as the transitions of its model have.

    Where no state or action has a name, a list is the (S, A) table that goes with such arrays.
    """
    actions = set().union(*{*space.actions}) - {STAY}
    refuse_square_rewards(written, space.states, actions, terminal)
    if len(actions) == len(space.states) and not (
        actions == {*space.states} == {*map(str, range(len(actions)))}
    ):
        refuse_square_list(written, len(actions))


def read_reward(
    space: Space, written: Any, reader: NumberReader | None = None, terminal: Collection[str] = ()
) -> Reward:
    """Read a mapping of depth one, two or three, or a list by state. What it omits is 0.

    At the `terminal` states, which absorb, "stay" and the actions that it replaces are one.
    """
    if isinstance(written, Reward):
        if not _differs_in_idle_actions(written, space, terminal):
            return written.on(space)
        own = replace(space, replaced=tuple(zip(written.space.states, written.space.actions)))
        moved = _RewardReader(own, NumberReader(), terminal).read(dict(replace(written, once=())))
        once = tuple(sorted(space.index[written.space.states[s]] for s in written.once))
        return replace(written, space=space, data=moved.data, once=once)
    try:
        if getattr(written, "is_Matrix", False):  # sympy's, whose vectors have two axes
            is_vector = sorted(written.shape) == [1, len(space.states)]
            written = list(written) if is_vector else written.tolist()
        if reader is not None and reader.action_first:
            refuse_action_first(space, written, terminal)
        if is_list(written):
            written = by_position(space, written)
        elif isinstance(written, Mapping) and is_list(next(iter(written.values()), None)):
            raise InputError("a state's list has no labels. Write state -> action -> reward.")
        rewards = _RewardReader(space, reader or NumberReader(), terminal)
        return rewards.read(zero_elsewhere(written, len(space.states), "states to rewards"))
    except InputError as error:
        raise error.within("rewards") from None


def _differs_in_idle_actions(reward: Reward, space: Space, terminal: Collection[str]) -> bool:
    """Tell whether a reward has the labels of a space, but for actions that change no amount.

    Those are "stay" at terminal states, and any action of a reward by state.
    """
    own = reward.space
    if own == space or reward.is_symbolic or own.index.keys() != space.index.keys():
        return False
    pairs = ((x, ours, space.actions[space.index[x]]) for x, ours in zip(own.states, own.actions))
    changed = [x in terminal and (STAY,) in (a, b) for x, a, b in pairs if set(a) != set(b)]
    return bool(changed) and (reward.kind == "state" or all(changed))


def has_vector_per_action(written: Any, actions: int, toolbox: bool = False) -> bool:
    """Tell whether a sequence of reward vectors has one for each action, not one for each state.

    The shape settles it or, beside transitions in pymdptoolbox's order, that `toolbox`'s habit of
    a tuple of numpy vectors. Nested lists and an array with two axes have a row for each state.
    """
    if getattr(written, "ndim", 1) > 1 or len(plain(written)) != actions:
        return False
    arrays = all(getattr(vector, "ndim", 0) == 1 for vector in written)
    lists = isinstance(written, tuple) and all(isinstance(vector, list) for vector in written)
    if not (arrays or lists) or len(lengths := {len(plain(x)) for x in written}) > 1:
        return False
    if lengths != {actions} or (toolbox and arrays and isinstance(written, tuple)):
        return True
    if any(is_list(x[0]) for x in written):
        return False
    if any(written[i][j] != written[j][i] for i in range(actions) for j in range(i)):
        raise InputError(
            f"{actions} vectors of {actions} rewards could be one for each state or one for each "
            "action. Pass np.array(R) for the first, or np.array(R).T for the second."
        )
    return False


def refuse_pairs(states: Sequence[str], written: Any, actions: Collection[Any] = range(5)) -> None:
    """Refuse a table of rewards whose rows could be records that start with a state.

    Where the `actions` have no labels yet, they are numbered from 0 or from 1.
    """
    refuse_records(written, states, actions, "Write state -> reward, or state -> action -> reward")


def _would_omit_states(states: Sequence[str], written: Any) -> bool:
    """Tell lists of three that, as (state, action, reward) records, would leave a state out."""
    if not isinstance(written, list) or any(type(x) is not list or len(x) != 3 for x in written):
        return False
    return len({str(row[0]).removesuffix(".0") for row in written}) < len(states)


def by_position(space: Space, written: Any, order: Sequence[str] | None = None) -> dict[str, Any]:
    """Label a number, or a list of them by action, for each state: in `order`, if one is stated."""
    states = space.states if order is None else order
    if not _would_omit_states(space.written_states if order is None else order, written):
        refuse_pairs(states, written, set().union(*{*space.actions}))
    if has_vector_per_action(written, len(widest := max(space.actions, key=len))):
        refuse_other_order(written, widest)
        written = list(zip(*(labelled(states, x, "states").values() for x in written)))
    table = labelled(states, written, "states", stated=order is not None)
    refuse_dashes(table.values(), table)
    moving = {*space.actions} - {(STAY,)}
    for state, value in table.items():
        if is_list(value):
            actions = space.actions[space.find_state(state)]
            if any(map(is_list, value)) or len(moving) > 1:
                raise InputError("a nested list is in doubt here. Write state -> action -> reward.")
            labels = min(moving) if moving and actions == (STAY,) and len(value) > 1 else actions
            table[state] = labelled(labels, value, "actions")
    return table


class _RewardReader:
    """Reads a table of rewards, and keeps every problem."""

    def __init__(self, space: Space, reader: NumberReader, terminal: Collection[str]) -> None:
        self.space = space
        self.reader = reader
        self.terminal = terminal
        self.replaced = dict(space.replaced)

    @cached_property
    def _actions(self) -> set[str]:
        return set().union(*{*self.space.actions} - {(STAY,)})

    def read(self, table: dict[str, Any]) -> Reward:
        space, kind = self.space, _kind(table)
        size = len(space.states) if kind == "state" else space.starts[-1]
        data: list[Any] = [ZERO_ROW if kind == "transition" else 0] * size
        problems: list[str] = []
        for state, value in table.items():
            try:
                s = space.find_state(state)
                if kind == "state":
                    data[s] = self._number(value, s)
                else:
                    by_action = zero_elsewhere(value, len(space.actions[s]), "actions to rewards")
                    self._fill(data, s, by_action, kind)
            except InputError as error:
                problems += error.problems
                if len(problems) > MAX_PROBLEMS:
                    raise InputError(*problems[:MAX_PROBLEMS], TOO_MANY) from None
        if problems:
            raise InputError(*problems)
        return Reward(space, kind, tuple(data), final=False)

    def _fill(self, data: list[Any], s: int, by_action: dict[str, Any], kind: RewardShape) -> None:
        space = self.space
        read = self._row if kind == "transition" else self._number
        is_terminal = space.states[s] in self.terminal
        if not is_terminal and tuple(by_action) == space.actions[s]:
            data[space.starts[s] : space.starts[s + 1]] = [
                read(paid, s, action) for action, paid in by_action.items()
            ]
            return
        amounts = {action: read(paid, s, action) for action, paid in by_action.items()}
        if is_terminal and space.actions[s] == (STAY,):
            amounts = self._staying(space.states[s], amounts)
        elif is_terminal and amounts.keys() == {STAY} and STAY not in space.actions[s]:
            amounts = dict.fromkeys(space.actions[s], amounts[STAY])
        for action, amount in amounts.items():
            data[space.find_row(s, action)] = amount

    def _staying(self, state: str, amounts: dict[str, Any]) -> dict[str, Any]:
        """Return what `stay` pays, which every action that it stands for must pay."""
        if not (paid := set(amounts.values())) - {0, ZERO_ROW}:
            return {}
        written = {*self.replaced.get(state, ())}
        if amounts.keys() == {STAY} and STAY not in written:
            return amounts
        if unknown := amounts.keys() - self._actions - written - {STAY}:
            return {action: amounts[action] for action in sorted(unknown)}
        if len(paid) > 1 or not amounts.keys() >= (written or self._actions):
            way_out = "" if STAY in written else f", or to {quoted(STAY)} alone"
            raise InputError(
                f"state {quoted(state)} is terminal, so its actions must pay alike, and an omitted "
                f"one pays 0. Give one amount to {listed(sorted(written or self._actions))}"
                f"{way_out}."
            )
        return {STAY: paid.pop()}

    def _row(self, paid: Any, s: int, action: str) -> Row:
        return sparse_row(
            (self.space.find_state(x), self._number(r, s, action))
            for x, r in by_state(self.space, paid, "rewards").items()
        )

    def _number(self, value: Any, s: int, action: str | None = None) -> Fraction:
        try:
            return self.reader.number(value)
        except InputError as error:
            place = f"state {quoted(self.space.states[s])}"
            place += "" if action is None else f", action {quoted(action)}"
            raise error.within(place) from None


def _kind(table: dict[str, Any]) -> RewardShape:
    """Tell the class from the depth. An empty mapping fits any depth below its own."""
    depths: dict[int, str] = {}
    least = 0
    for state, value in table.items():
        if type(value) is str or not isinstance(value, Mapping):
            depths.setdefault(0, state)
            continue
        least = max(least, 1)
        for paid in value.values():
            nested = type(paid) is not str and (isinstance(paid, Mapping) or is_list(paid))
            depths.setdefault(2 if nested else 1, state)
    if len(depths) > 1:
        forms = ("r(s)", "r(s,a)", "r(s,a,s')")
        found = " and ".join(f"{forms[d]} at state {quoted(s)}" for d, s in depths.items())
        raise InputError(f"the depths are mixed: {found}. Use one form throughout.")
    return _KINDS[next(iter(depths), least)]
