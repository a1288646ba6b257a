"""The transition kernel of a finite MDP."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from typing import Any, Literal, TypeVar, overload

from flint import fmpq_mat

from exactmdp.algebra.matrices import Matrix, MatrixKind, export_matrix, table
from exactmdp.algebra.numbers import brief_text, kind_of
from exactmdp.algebra.rows import Row, entries, renumbered
from exactmdp.arguments import (
    Label,
    MatrixLike,
    NumberLike,
    PolicyLike,
    Ranges,
    RewardLike,
    Settings,
    TerminalRule,
)
from exactmdp.display import Displayable
from exactmdp.errors import InputError, is_on, listed, option
from exactmdp.frozen import FrozenMap, SparseMap
from exactmdp.model.borrowed_rewards import owned, require_direction, require_ends, with_gaps
from exactmdp.model.collector import collector_paused
from exactmdp.model.parameters import (
    Range,
    Symbolic,
    needs_numbers,
    read_ranges,
    read_settings,
    refuse_unknown,
    shared_ranges,
    values_in,
)
from exactmdp.model.policy import as_policy
from exactmdp.model.reward import Reward, read_reward
from exactmdp.model.space import Space, by_label, distinct, in_order
from exactmdp.model.validate.lookalikes import refuse_lookalike_states, refuse_wild_actions
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.whole_model import read_discount, read_fields

T = TypeVar("T")
Objective = Literal["maximize", "minimize"]
_NOTHING: Mapping[str, Any] = FrozenMap(())


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Kernel(Displayable, view="model", plot="kernels"):
    """Labelled transition probabilities, with an optional discount and reward.

    `transitions` is state -> action -> row. A row maps successors to probabilities, or lists them
    in state order: that of `states`, else that of the keys. It may also list outcomes, as
    (probability, next, reward, terminated). A state in `terminal`, or with no actions, is terminal.

    Floats get the float reading unless `as_written`. `snap` moves a probability to the simplest
    fraction less than that far away, and `normalize` divides a row by its sum. `notes` reports all
    three. With `parameters`, which maps names to [low, high], a probability, a reward or the
    discount may be an expression in them, as text or from sympy.

    >>> P = Kernel({"low": {"wait": ["2/3", "1/3"]}, "high": {"wait": {"low": 1}}}, "9/10")
    >>> P.probability("low", "wait", "high")
    Fraction(1, 3)
    """

    space: Space
    rows: Sequence[Row]
    """They refuse to be read while they or the discount have a free parameter."""
    discount: Fraction | Any | None
    """An `Expression` while it has a free parameter."""
    rewards: Reward | None = None
    """The model's own reward, as written. `reward()` returns it ready for solving."""
    terminal: frozenset[str] = frozenset()
    """The terminal states, which are absorbing and have the one action "stay"."""
    ends: frozenset[str] = frozenset()
    """Other absorbing states at which an outcome ends the episode. They keep their actions."""
    notes: tuple[str, ...] = ()
    """What the reader has to report about this model, such as ignored keys."""
    floats: bool = False
    """Whether the float reading was used, and so extends to rewards read against this model."""
    minimize: bool = False
    """Whether the rewards are costs."""
    says_maximize: bool = False
    """Whether its file states that they are gains, which a caller then cannot deny."""
    features: Mapping[str, Reward] = field(default_factory=dict)
    """The named reward structures, as written, of a model that has several."""
    parameters: Mapping[str, Range] = field(default_factory=dict)
    """The range of each parameter that is still free."""
    fixed: Mapping[str, Any] = field(default_factory=dict)
    """The parameters that were set, which rewards read against this model may still name."""
    minimized: frozenset[str] = frozenset()
    """The features whose minimum the model's file asks for, without making it the objective."""
    action_first: bool = False
    """Whether its source had the action first, as a file that is read against it then may."""
    _own_space: Space | None = None
    """The order that the model had before it was put in another's."""

    def __init__(
        self,
        transitions: Mapping[Any, Any],
        discount: NumberLike | None = None,
        *,
        states: Iterable[Label] | None = None,
        rewards: RewardLike | None = None,
        terminal: Iterable[Label] | None = None,
        objective: Objective = "maximize",
        parameters: Ranges | None = None,
        snap: NumberLike | None = None,
        normalize: bool = False,
        as_written: bool = False,
    ) -> None:
        reader = NumberReader(snap, normalize, as_written)
        ranges = {} if parameters is None else parameters
        if objective not in ("maximize", "minimize"):
            raise InputError(f'objective is "maximize" or "minimize", not {kind_of(objective)}.')
        parts = transitions, discount, states, rewards, terminal
        model = Kernel.read(reader, *parts, ranges=ranges, minimize=objective == "minimize")
        if states is None:
            refuse_wild_actions(transitions, 'list the states under "states"')
            refuse_lookalike_states(transitions, sorted(model.terminal))
        vars(self).update(vars(model))

    @classmethod
    @collector_paused()
    def read(
        cls,
        reader: NumberReader,
        transitions: Any,
        discount: Any = None,
        states: Any = None,
        rewards: Any = None,
        terminal: Any = None,
        ends: Any = None,
        features: Mapping[str, Any] = _NOTHING,
        ranges: Mapping[Any, Any] = _NOTHING,
        settings: Mapping[str, Any] = _NOTHING,
        minimize: bool = False,
    ) -> "Kernel":
        """Validate the parts of a model, from any format, and raise all their problems at once."""
        parts = transitions, discount, states, rewards, terminal, ends, features, ranges
        kernel = cls.__new__(cls)
        vars(kernel).update(read_fields(reader, *parts), fixed=_NOTHING, minimize=minimize)
        values = values_in(kernel.parameters, settings, reader)
        vars(kernel).update(notes=reader.notes(), floats=bool(reader.doubles))
        kernel._mark_rewards()
        kernel = kernel.admitting(rewards, *features.values())
        return kernel.checked(values) if ranges else kernel

    @classmethod
    def from_rows(cls, space: Space, rows: Iterable[Row], discount: Fraction | None) -> "Kernel":
        """Wrap rows that are already known to be canonical distributions."""
        kernel = cls.__new__(cls)
        vars(kernel).update(space=space, rows=tuple(rows), discount=discount)
        vars(kernel).update(features=_NOTHING, parameters=_NOTHING, fixed=_NOTHING)
        return kernel

    @classmethod
    def from_matrix(
        cls,
        matrix: MatrixLike,
        actions: Mapping[Any, Iterable[Label]] | None = None,
        discount: NumberLike | None = None,
        *,
        parameters: Ranges | None = None,
        snap: NumberLike | None = None,
        normalize: bool = False,
        as_written: bool = False,
    ) -> "Kernel":
        """Build a kernel from the stack of all its rows, given each state's actions in order.

        Without `actions` the matrix is square, such as P^pi, and each state has the one action "0".
        """
        given = {s: [0] for s in range(len(table(matrix)))} if actions is None else actions
        labels = {
            state: in_order(names, "action")
            for state, names in by_label(given, "states to lists of actions").items()
        }
        lines = table(matrix, labels)
        if len(lines) != (count := sum(map(len, labels.values()))):
            raise InputError(f"the matrix has {len(lines)} rows for {count} state-action pairs.")
        rows = iter(lines)
        stack = {state: {a: next(rows) for a in names} for state, names in labels.items()}
        return cls(
            stack,
            discount,
            states=list(labels),
            parameters=parameters,
            snap=snap,
            normalize=normalize,
            as_written=as_written,
        )

    @classmethod
    def from_matrices(
        cls,
        matrices: Mapping[Any, MatrixLike],
        discount: NumberLike | None = None,
        states: Sequence[Label] | None = None,
        *,
        parameters: Ranges | None = None,
        snap: NumberLike | None = None,
        normalize: bool = False,
        as_written: bool = False,
    ) -> "Kernel":
        """Build a kernel from one square matrix for each action. States default to 0, 1, ..."""
        named = () if states is None else in_order(states, "state")
        tables = {a: table(m, named) for a, m in by_label(matrices, "actions to matrices").items()}
        order = range(max(map(len, tables.values()), default=0)) if states is None else named
        if any(len(lines) != len(order) for lines in tables.values()):
            raise InputError(f"each action's matrix needs {len(order)} rows, one for each state.")
        stack = {x: {a: lines[s] for a, lines in tables.items()} for s, x in enumerate(order)}
        return cls(
            stack,
            discount,
            states=order,
            parameters=parameters,
            snap=snap,
            normalize=normalize,
            as_written=as_written,
        )

    @property
    def states(self) -> tuple[str, ...]:
        """The state labels, in the order of every matrix."""
        return self.space.states

    @property
    def actions(self) -> Mapping[str, tuple[str, ...]]:
        """The action labels of each state."""
        return self.space.per_state(self.space.actions)

    @property
    def is_symbolic(self) -> bool:
        """Whether a probability or the discount has a free parameter."""
        return isinstance(self.rows, Symbolic)

    @property
    def gamma(self) -> Fraction:
        """The discount, for work that needs one below 1."""
        return self.require_discount()

    def require_discount(self) -> Fraction:
        """Return the discount, or refuse a model that has none below 1."""
        if self.discount is None:
            raise InputError(no_discount())
        if not isinstance(self.discount, Fraction):
            raise needs_numbers(self.parameters)
        if self.discount == 1:
            raise InputError(
                "the discount is 1, but this needs one below 1: without discounting, I - gamma P "
                f"has no inverse. Pass {option('discount', '0.999')}, or use solve, evaluate "
                "or a sweep over a parameter, which take total reward."
            )
        return self.discount

    def minimizing(self, asked: bool | None) -> bool:
        """Tell whether rewards are costs, because the model or the caller says so."""
        if asked is not None and not is_on("minimize", asked) and self.minimize:
            raise InputError(
                "minimize=False contradicts the model, whose objective is to minimize. Omit it, "
                "or pass model.replace(minimize=False) to maximize the same amounts."
            )
        if asked and self.says_maximize and not self.minimize:
            raise InputError(
                f"{option('minimize', True)} contradicts the model, whose file says to maximize. "
                "Drop one."
            )
        return bool(asked) or self.minimize

    def row(self, state: Label, action: Label) -> Mapping[str, Fraction]:
        """Return the successors that have positive probability."""
        i = self.space.find_row(self.space.find_state(state), action)
        rows = self.rows
        row = rows.entries[i] if isinstance(rows, Symbolic) else entries(rows[i]).items()
        return SparseMap(((self.states[c], p) for c, p in row), self.states)

    def probability(self, state: Label, action: Label, successor: Label) -> Fraction:
        """Return P(successor | state, action)."""
        label = self.states[self.space.find_state(successor)]
        return self.row(state, action).get(label, Fraction(0))

    @overload
    def matrix(
        self,
        action: Label | None = None,
        *,
        policy: PolicyLike | None = None,
        kind: Literal["fraction"] = "fraction",
        snap: NumberLike | None = None,
        normalize: bool = False,
    ) -> Matrix: ...

    @overload
    def matrix(
        self,
        action: Label | None = None,
        *,
        policy: PolicyLike | None = None,
        kind: Literal["flint"],
        snap: NumberLike | None = None,
        normalize: bool = False,
    ) -> fmpq_mat: ...

    @overload
    def matrix(
        self,
        action: Label | None = None,
        *,
        policy: PolicyLike | None = None,
        kind: MatrixKind,
        snap: NumberLike | None = None,
        normalize: bool = False,
    ) -> Any: ...

    def matrix(
        self,
        action: Label | None = None,
        *,
        policy: PolicyLike | None = None,
        kind: MatrixKind = "fraction",
        snap: NumberLike | None = None,
        normalize: bool = False,
    ) -> Any:
        """Return the stack of all rows, one action's matrix, or P^pi for a policy.

        `snap` and `normalize` repair the policy's probabilities.
        """
        rows: Sequence[Row] = self.rows
        if action is not None and policy is not None:
            raise InputError("give an action or a policy, not both.")
        if isinstance(rows, Symbolic):
            from exactmdp.model.symbolic_matrices import symbolic_matrix

            reader = NumberReader(snap, normalize)
            chosen = policy if action is None else dict.fromkeys(self.states, action)
            pi = None if chosen is None else as_policy(self.space, chosen, reader, self.terminal)
            return symbolic_matrix(rows, len(self.states), pi, kind)
        if action is not None:
            rows = [rows[self.space.find_row(s, action)] for s in range(len(self.states))]
        elif policy is not None:
            pi = as_policy(self.space, policy, NumberReader(snap, normalize), self.terminal)
            rows = pi.transition_rows(rows)
        return export_matrix(rows, len(self.states), kind)

    def with_discount(self, discount: NumberLike) -> "Kernel":
        """Return this model with another discount."""
        reader = NumberReader()
        symbols = None
        if self.parameters or hasattr(discount, "names"):
            from exactmdp.model.validate.symbols import SymbolReader

            symbols = SymbolReader(self.parameters, reader)
        value = read_discount(discount, reader, symbols)
        kernel = self
        if value != self.discount:
            kernel = self.replace(discount=value)
            kernel = kernel.checked() if self.parameters else kernel
        return kernel.noted(f"discount: {note}" for note in reader.notes())

    def subs(self, values: Settings | None = None, /, **named: NumberLike) -> "Kernel":
        """Return this model with some parameters fixed, each within its range.

        >>> P = Kernel({"x": {"go": {"x": "p", "y": "1 - p"}}, "y": {}}, parameters={"p": [0, 1]})
        >>> P.probability("x", "go", "y"), P.subs(p="1/3").probability("x", "go", "y")
        (1 - p, Fraction(2, 3))
        """
        if not (settings := (given := read_settings(values)) | named):
            return self
        distinct([*given, *named], "parameter")
        refuse_unknown(settings, self.parameters)
        reader = NumberReader(floats=self.floats)
        kernel = self.checked(values_in(self.parameters, settings, reader))
        return kernel.noted(f"set: {note}" for note in reader.notes())

    def with_parameters(self, parameters: Ranges) -> "Kernel":
        """Return this model with more parameters, for a discount, a reward or a matrix to use.

        A name that was fixed becomes a new parameter, and the model keeps its numbers.
        """
        reader = NumberReader(floats=self.floats)
        ranges = shared_ranges(self.parameters, declared := read_ranges(parameters, reader))
        fixed = FrozenMap((x, value) for x, value in self.fixed.items() if x not in declared)
        if ranges == self.parameters and fixed == self.fixed:
            return self
        kernel = self.replace(parameters=FrozenMap(ranges), fixed=fixed).checked()
        return kernel.noted(f"parameters: {note}" for note in reader.notes())

    def checked(
        self, values: Mapping[str, Fraction] = _NOTHING, narrowing: bool = False
    ) -> "Kernel":
        """Return this model at some values, once its expressions are shown to make a model."""
        from exactmdp.model.substitution import Parts, substituted

        parts = Parts(self.rows, self.discount, self.rewards, self.features, self.parameters)
        parts, notes = substituted(self.space, parts, values, narrowing or bool(values))
        fixed = FrozenMap({**self.fixed, **values})
        return self.replace(**parts._asdict(), fixed=fixed).noted(notes)

    def rename(
        self, states: Mapping[Any, Any] | None = None, actions: Mapping[Any, Any] | None = None
    ) -> "Kernel":
        """Return this model with some labels replaced, each given as old -> new."""
        from exactmdp.model.renaming import renamed

        return renamed(self, states, actions)

    def noted(self, notes: Iterable[str]) -> "Kernel":
        """Return this model with those of the notes that it does not have yet."""
        new = tuple(note for note in notes if not any(x.endswith(note) for x in self.notes))
        return self.replace(notes=self.notes + new) if new else self

    def with_rewards(self, rewards: RewardLike | None) -> "Kernel":
        """Return this model with another reward, or with none."""
        if rewards is None:
            return self.replace(rewards=None)
        reader = NumberReader(floats=self.floats)
        paid = self.read_reward(rewards, reader).as_written()
        kernel = self.admitting(rewards)
        return kernel.replace(rewards=paid, notes=kernel.notes + reader.notes()).noted(paid.notes)

    def admitting(self, *given: object) -> "Kernel":
        """Return this model with the notes on each `Reward` that it is to hold, or refuse one.

        A model holds only amounts, under its own objective and rules. So whatever gives a model a
        reward or a feature calls this with them as they were given, before they lose their own.
        """
        kernel = self
        for reward in given:
            if isinstance(reward, Reward):
                kernel = kernel.noted(self._borrowed(reward).notes)
                require_ends(reward, self.terminal | self.ends)
                if isinstance(reward.data, Symbolic) and not (self.parameters or self.fixed):
                    raise InputError(
                        f"this reward has the parameters {listed(reward.data.free)}, but the model "
                        'has none. Give it "parameters", or take the reward after .subs().'
                    )
        return kernel

    def fixed_numbers(self) -> dict[str, Fraction]:
        """Return the values of the parameters that were set, without a format's own constants."""
        return {x: value for x, value in self.fixed.items() if isinstance(value, Fraction)}

    def read_reward(self, written: Any, reader: NumberReader) -> Reward:
        """Read a reward against this model's labels and parameters, free or fixed."""
        if not isinstance(written, Reward):
            return self._read_reward(written, reader)
        written = self._borrowed(written)
        reward = self._read_reward(written, reader)
        if not written.is_symbolic:
            return reward
        require_ends(written, self.terminal | self.ends)
        notes = tuple(dict.fromkeys(written.notes + reward.notes))
        return replace(reward, minimize=written.minimize, origin=written.origin, notes=notes)

    def _borrowed(self, reward: Reward) -> Reward:
        require_direction(reward, self.minimize)
        return with_gaps(reward, self.space, self.rows, self.terminal)

    def _read_reward(self, written: Any, reader: NumberReader) -> Reward:
        if not (self.parameters or self.fixed) or (
            isinstance(written, Reward) and not written.is_symbolic
        ):
            return read_reward(self.space, written, reader, self.terminal | self.ends)
        from exactmdp.model.substitution import reward_at
        from exactmdp.model.validate.symbols import SymbolReader

        values = self.fixed_numbers()
        symbols = SymbolReader([*self.parameters, *values], reader)
        reward = symbols.reward(self.space, written, self.terminal | self.ends, self.parameters)
        assert isinstance(reward.data, Symbolic)
        free = {x: ends for x, ends in reward.data.free.items() if x not in values}
        return reward_at(reward.as_written(), free | dict(self.parameters), values)

    def reward(
        self,
        written: RewardLike | None = None,
        terminal_reward: TerminalRule | None = None,
        *,
        minimize: bool | None = None,
    ) -> Reward:
        """Return a user's reward, by default the model's own, in a form that needs no more rules.

        If it pays at a terminal state, `terminal_reward` must say whether it does so "once" or
        "forever". A `Reward` that this method or a comparison returned keeps its own rule.
        The result holds costs if the model or `minimize` says so, and otherwise gains.

        >>> P = Kernel({"start": {"go": {"goal": 1}}, "goal": {}}, "9/10")
        >>> from exactmdp import solve
        >>> [solve(P, P.reward({"goal": 10}, rule)).values["goal"] for rule in ("once", "forever")]
        [Fraction(10, 1), Fraction(100, 1)]
        """
        if terminal_reward not in (None, "once", "forever"):
            found = kind_of(terminal_reward)
            raise InputError(f'terminal_reward is "once" or "forever", not {found}.')
        if written is None and self.rewards is None and self.features:
            name = next(iter(self.features))
            most, least = (option("reward_structure", f"{x}:{name}") for x in ("max", "min"))
            raise InputError(
                f"this needs one reward, but the model has the reward structures "
                f"{listed(self.features)}. Pick one as it is loaded, with {most} or {least}."
            )
        if written is None and self.rewards is None:
            raise InputError(
                f'there is no reward. Add "rewards" to the model, pass {option("reward")}, or load '
                f"a table with {option('columns', 'reward=NAME')} to name its column."
            )
        reader = NumberReader(floats=self.floats)
        given = self.rewards if written is None else written
        is_own = given is self.rewards
        if isinstance(given, Reward) and given.is_symbolic and given.final:
            terminal_reward = terminal_reward or ("once" if given.once else "forever")
            require_ends(given, self.terminal | self.ends)
            given = given.as_written()
        costs = self.minimizing(minimize)
        if minimize and isinstance(given, Reward):
            given = replace(given, minimize=None)
        reward = self.read_reward(given, reader)
        if reward.minimize is None:
            reward = replace(reward, minimize=costs)
        if reward.once and self.discount not in (None, reward.discount):
            raise InputError("this reward pays once at terminal states under another discount.")
        once = (x for x in map(self.states.__getitem__, reward.once) if x not in self.terminal)
        if left := [x for x in once if any(list(self.row(x, a)) != [x] for a in self.actions[x])]:
            raise InputError(
                f"this reward pays once at {listed(left)}, where this model does not end. Pass "
                "reward.as_written(), which has the amounts without the rule."
            )
        if reward.final and terminal_reward is None:
            return reward
        reward = replace(reward, notes=reward.notes + reader.notes())
        if not (self.terminal or self.ends or terminal_reward == "once"):
            return replace(reward, final=True)
        from exactmdp.model.terminals import settle

        if self.is_symbolic and not isinstance(self.discount, Fraction | None):
            from exactmdp.model.substitution import as_symbolic

            reward = as_symbolic(reward, self.parameters)
        ending, split = (self.terminal, self.ends), self.own_space.split
        return settle(reward, self.rows, ending, self.discount, terminal_reward, is_own, split)

    def replace(self, **changes: Any) -> "Kernel":
        """Return a copy with some fields changed to values that are already valid."""
        kernel = Kernel.__new__(Kernel)
        vars(kernel).update(self.__getstate__(), **changes)
        kernel._mark_rewards()
        return kernel

    def _mark_rewards(self) -> None:
        mine = self.space, self.rows, bool(self.minimize)
        if self.rewards is not None:
            vars(self)["rewards"] = owned(self.rewards, *mine)
        if self.features:
            vars(self)["features"] = FrozenMap(
                (name, owned(paid, *mine)) for name, paid in self.features.items()
            )

    def on(self, space: Space) -> "Kernel":
        """Return this model in the order of another space with the same labels."""
        if space is self.space or space == self.space:
            return self
        order = space.positions_in(self.space)[1]
        position = [space.index[label] for label in self.states]
        if isinstance(self.rows, Symbolic):
            rows = self.rows.reordered(order, position)
        elif space.states == self.states:
            rows = tuple([self.rows[i] for i in order])
        else:
            rows = tuple([renumbered(self.rows[i], position) for i in order])
        rewards = None if self.rewards is None else self.rewards.on(space)
        features = FrozenMap((name, paid.on(space)) for name, paid in self.features.items())
        moved = self.replace(space=space, rows=rows, rewards=rewards, features=features)
        return moved.replace(_own_space=self.own_space)

    @property
    def own_space(self) -> Space:
        """The labels in the order of the model's own source, which `on` does not change."""
        return self.space if self._own_space is None else self._own_space

    def derived(self, build: Callable[["Kernel"], T]) -> T:
        """Return `build(self)`, computed once: flint matrices and float arrays are kept here."""
        cache = vars(self).setdefault("_derived", {})
        if build not in cache:
            cache[build] = build(self)
        return cache[build]  # type: ignore[no-any-return]

    def __getstate__(self) -> dict[str, Any]:
        return {part.name: getattr(self, part.name) for part in fields(self)}

    def __eq__(self, other: object) -> bool:
        """Models are equal when their rows, flags, discounts, rewards and aims agree by label."""
        if not isinstance(other, Kernel):
            return NotImplemented
        if self.discount != other.discount or self.space.mismatches(other.space, ("", "")):
            return False
        return self._content() == other.on(self.space)._content()

    def _content(self) -> tuple[Any, ...]:
        paid = None if self.rewards is None else (self.rewards.kind, self.rewards.data)
        features = {name: (x.kind, x.data) for name, x in self.features.items()}
        rows = self.rows if self.is_symbolic else tuple(self.rows)
        return rows, self.terminal, self.ends, paid, features, self.minimize

    def __hash__(self) -> int:
        size = 0 if self.is_symbolic else sum(row.denominator for row in self.rows)
        return hash((frozenset(self.states), self.discount, size))

    def __repr__(self) -> str:
        return f"<Kernel: {len(self.states)} states, {len(self.rows)} rows, {discount_text(self)}>"


def discount_text(kernel: Kernel) -> str:
    """Say what a model's discount is."""
    if (value := kernel.discount) is None:
        return "no discount"
    return f"discount {brief_text(value) if isinstance(value, Fraction | int) else value}"


def no_discount() -> str:
    """Say that a model lacks the discount that it needs."""
    return f'the model has no discount. Add "discount" to it, or pass {option("discount")}.'
