"""The transition kernel of a finite discounted MDP."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Any, TypeVar

from exactmdp.algebra.matrices import MatrixKind, export_matrix, table
from exactmdp.algebra.numbers import brief_text
from exactmdp.algebra.rows import Row, entries, renumbered
from exactmdp.display import Displayable
from exactmdp.errors import InputError
from exactmdp.frozen import FrozenMap
from exactmdp.model.policy import as_policy
from exactmdp.model.reward import Reward, read_reward
from exactmdp.model.space import Space, by_label, distinct, to_label
from exactmdp.model.transitions import read_discount, read_transitions

T = TypeVar("T")


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Kernel(Displayable):
    """Labelled transition probabilities, with an optional discount and reward.

    `transitions` is state -> action -> row. A row maps successors to probabilities, or lists them
    in state order: that of `states`, else that of the keys.

    >>> P = Kernel({"low": {"wait": ["2/3", "1/3"]}, "high": {"wait": {"low": 1}}}, "9/10")
    >>> P.probability("low", "wait", "high")
    Fraction(1, 3)
    """

    space: Space
    rows: tuple[Row, ...]
    discount: Fraction | None
    rewards: Reward | None
    notes: tuple[str, ...]
    """What the reader has to report about this model, such as ignored keys."""

    def __init__(
        self,
        transitions: Mapping[Any, Any],
        discount: Any = None,
        *,
        states: Iterable[Any] | None = None,
        rewards: Any = None,
    ) -> None:
        space, rows = read_transitions(transitions, states)
        vars(self).update(
            space=space,
            rows=tuple(rows),
            discount=None if discount is None else read_discount(discount),
            rewards=None if rewards is None else read_reward(space, rewards),
            notes=(),
        )

    @classmethod
    def from_rows(cls, space: Space, rows: Iterable[Row], discount: Fraction | None) -> "Kernel":
        """Wrap rows that are already known to be canonical distributions."""
        kernel = cls.__new__(cls)
        vars(kernel).update(
            space=space, rows=tuple(rows), discount=discount, rewards=None, notes=()
        )
        return kernel

    @classmethod
    def from_matrix(
        cls, matrix: Any, actions: Mapping[Any, Iterable[Any]] | None = None, discount: Any = None
    ) -> "Kernel":
        """Build a kernel from the stack of all its rows, given each state's actions in order.

        Without `actions` the matrix is square, such as P^pi, and each state has the one action "0".
        """
        lines = table(matrix)
        given = {s: [0] for s in range(len(lines))} if actions is None else actions
        labels = {
            state: distinct(map(to_label, names), "action")
            for state, names in by_label(given, "states to lists of actions").items()
        }
        if len(lines) != (count := sum(map(len, labels.values()))):
            raise InputError(f"the matrix has {len(lines)} rows for {count} state-action pairs.")
        rows = iter(lines)
        stack = {state: {a: next(rows) for a in names} for state, names in labels.items()}
        return cls(stack, discount, states=labels)

    @classmethod
    def from_matrices(
        cls, matrices: Mapping[Any, Any], discount: Any = None, states: Sequence[Any] | None = None
    ) -> "Kernel":
        """Build a kernel from one square matrix for each action. States default to 0, 1, ..."""
        tables = {a: table(m) for a, m in by_label(matrices, "actions to matrices").items()}
        order = range(max(map(len, tables.values()), default=0)) if states is None else states
        if any(len(lines) != len(order) for lines in tables.values()):
            raise InputError(f"each action's matrix needs {len(order)} rows, one for each state.")
        stack = {x: {a: lines[s] for a, lines in tables.items()} for s, x in enumerate(order)}
        return cls(stack, discount, states=order)

    @property
    def states(self) -> tuple[str, ...]:
        """The state labels, in the order of every matrix."""
        return self.space.states

    @property
    def actions(self) -> Mapping[str, tuple[str, ...]]:
        """The action labels of each state."""
        return self.space.per_state(self.space.actions)

    @property
    def gamma(self) -> Fraction:
        """The discount, for work that cannot do without one."""
        if self.discount is None:
            raise InputError(
                'the model has no discount. Add "discount" to it, or pass --discount '
                "(discount= in Python)."
            )
        return self.discount

    def row(self, state: Any, action: Any) -> Mapping[str, Fraction]:
        """Return the successors that have positive probability."""
        row = self.rows[self.space.find_row(self.space.find_state(state), action)]
        return FrozenMap((self.states[c], p) for c, p in entries(row).items())

    def probability(self, state: Any, action: Any, successor: Any) -> Fraction:
        """Return P(successor | state, action)."""
        label = self.states[self.space.find_state(successor)]
        return self.row(state, action).get(label, Fraction(0))

    def matrix(
        self, action: Any = None, *, policy: Any = None, kind: MatrixKind = "fraction"
    ) -> Any:
        """Return the stack of all rows, one action's matrix, or P^pi for a policy."""
        rows: Sequence[Row] = self.rows
        if action is not None and policy is not None:
            raise InputError("give an action or a policy, not both.")
        if action is not None:
            rows = [rows[self.space.find_row(s, action)] for s in range(len(self.states))]
        elif policy is not None:
            rows = as_policy(self.space, policy).transition_rows(rows)
        return export_matrix(rows, len(self.states), kind)

    def with_discount(self, discount: Any) -> "Kernel":
        """Return this model with another discount."""
        value = read_discount(discount)
        return self if value == self.discount else self.replace(discount=value)

    def with_rewards(self, rewards: Any) -> "Kernel":
        """Return this model with another reward, or with none."""
        return self.replace(rewards=None if rewards is None else read_reward(self.space, rewards))

    def reward(self, written: Any = None) -> Reward:
        """Return a user's reward, read against this model, or by default the model's own."""
        if written is not None:
            return read_reward(self.space, written)
        if self.rewards is None:
            raise InputError('there is no reward. Add "rewards" to the model, or pass --reward.')
        return self.rewards

    def replace(self, **changes: Any) -> "Kernel":
        """Return a copy with some fields changed to values that are already valid."""
        kernel = Kernel.__new__(Kernel)
        vars(kernel).update(self.__getstate__(), **changes)
        return kernel

    def on(self, space: Space) -> "Kernel":
        """Return this model in the order of another space with the same labels."""
        if space is self.space or space == self.space:
            return self
        rows = [self.rows[i] for i in space.positions_in(self.space)[1]]
        if space.states != self.states:
            position = [space.index[label] for label in self.states]
            rows = [renumbered(row, position) for row in rows]
        rewards = None if self.rewards is None else self.rewards.on(space)
        return self.replace(space=space, rows=tuple(rows), rewards=rewards)

    def derived(self, build: Callable[["Kernel"], T]) -> T:
        """Return `build(self)`, computed once: flint matrices and float arrays are kept here."""
        cache = vars(self).setdefault("_derived", {})
        if build not in cache:
            cache[build] = build(self)
        return cache[build]  # type: ignore[no-any-return]

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __eq__(self, other: object) -> bool:
        """Models are equal when their rows, discounts and rewards agree label by label."""
        if not isinstance(other, Kernel):
            return NotImplemented
        if self.discount != other.discount or self.space.mismatches(other.space, ("", "")):
            return False
        other = other.on(self.space)
        return self.rows == other.rows and self.rewards == other.rewards

    def __hash__(self) -> int:
        return hash((frozenset(self.states), self.discount, sum(row[2] for row in self.rows)))

    def __repr__(self) -> str:
        discount = "no discount" if self.discount is None else f"discount {brief_text(self.gamma)}"
        return f"<Kernel: {len(self.states)} states, {len(self.rows)} rows, {discount}>"
