"""The answers of `identify`, `distance` and `group`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from exactmdp.algebra.rows import Row
from exactmdp.display import Displayable
from exactmdp.equivalence.results import RewardClass
from exactmdp.frozen import FrozenMap
from exactmdp.identifiability.evidence import Bounds, HiddenRows, Separation
from exactmdp.model import Kernel

if TYPE_CHECKING:
    from exactmdp.identifiability.classes import EquivalenceClass
    from exactmdp.orbit.value_map import ValueMap

IdentifiableClass = Literal["state-action", "transition"]
Interval = tuple[Fraction, Fraction]


def member(P: Kernel, rows: Iterable[Row]) -> Kernel:
    """Return other rows on P's states, with P's discount and reward.

    A terminal state may no longer be absorbing in them, so the model's rules about terminal states
    are left behind, and with them a reward that relies on those rules.
    """
    kernel = Kernel.from_rows(P.space, rows, P.discount)
    if kernel.rows == P.rows:
        return P
    return kernel if P.terminal or P.ends else kernel.replace(rewards=P.rewards)


@dataclass(frozen=True)
class Cause:
    """What, in the support graph, lets a second kernel have the same optimal actions.

    "restart": every row can lead to `successor`, and could as well go to the one state in `states`.
    "common": every action of the one state in `states` can lead to `successor`, another state.
    "pocket": every action of each of the `states` can stay put, and every row of another state
    that can lead into them can also lead to `successor`.
    """

    kind: Literal["restart", "common", "pocket"]
    states: tuple[str, ...]
    successor: str


@dataclass(frozen=True)
class Identification(
    Displayable, view="identifiability", plot="classes", certificate="identifications"
):
    """Whether P is the only kernel with its optimal actions, for one class of `rewards`.

    If it is not, `alternative` is another. For state-action rewards, `value_map` is the L^-1 that
    carries P to it, whole and sparse, and `cause` says why it exists. `identified` and `dimension`
    need no stored evidence there: the dimension is the number of pairs that `orbit.support`
    lists, and P is identified when there are none.

    For transition rewards, `hidden_rows` proves which rows are free. The alternative differs from
    P in one of them, and the dimension is n - 1 for each. With one state, P is identified.

    `dimension` and `ranges` are None unless they were asked for.
    """

    P: Kernel = field(repr=False)
    rewards: IdentifiableClass
    identified: bool
    alternative: Kernel | None = None
    cause: Cause | None = None
    dimension: int | None = None
    value_map: "ValueMap | None" = field(default=None, repr=False)
    hidden_rows: HiddenRows | None = field(default=None, repr=False)
    ranges: Bounds | None = field(default=None, repr=False)

    def __bool__(self) -> bool:
        return self.identified

    @property
    def ambient_dimension(self) -> int:
        """The dimension of the space of all kernels on these states and actions: formula (23)."""
        return (len(self.P.states) - 1) * len(self.P.rows)

    @property
    def hidden(self) -> tuple[str, ...] | None:
        """For transition rewards, the one-action states whose rows could be anything."""
        if self.hidden_rows is None:
            return None
        return tuple(self.P.states[u] for u in self.hidden_rows.states)

    @cached_property
    def bounds(self) -> Mapping[str, Mapping[str, Mapping[str, Interval]]] | None:
        """The ranges asked for, as state -> action -> successor -> (low, high)."""
        if self.ranges is None:
            return None
        space = self.P.space
        by_row: dict[int, dict[str, Interval]] = {}
        for found in self.ranges.ranges:
            by_row.setdefault(found.row, {})[space.states[found.column]] = found.low, found.high
        by_state: dict[str, dict[str, Mapping[str, Interval]]] = {}
        for i, row in by_row.items():
            actions = by_state.setdefault(space.states[space.owners[i]], {})
            actions[space.action_of(i)] = FrozenMap(row)
        return FrozenMap((state, FrozenMap(rows)) for state, rows in by_state.items())

    @cached_property
    def equivalence_class(self) -> "EquivalenceClass":
        """P's class, to test, sample and optimise over."""
        from exactmdp.identifiability.classes import EquivalenceClass

        return EquivalenceClass(self.P, self.rewards)


@dataclass(frozen=True)
class Distance(Displayable, view="identifiability", plot="classes", certificate="identifications"):
    """How far Q is from P's state-action class.

    `distance` is the least, over the members, of the largest total variation between a row of Q
    and that row of the member. `nearest` attains it. `value_map` is the L or L^-1 between P and
    `nearest`, as in a comparison of the two, and `separation` proves that no member is nearer.
    """

    P: Kernel = field(repr=False)
    Q: Kernel = field(repr=False)
    distance: Fraction
    nearest: Kernel
    value_map: "ValueMap" = field(repr=False)
    separation: Separation = field(repr=False)

    @property
    def regret(self) -> Fraction:
        """2 gamma d / (1 - gamma)^2, the most that trusting Q costs, per unit of a reward's span.

        For any r(s,a), an action that is optimal under Q has an optimal advantage under P of at
        least -regret * (max r - min r).
        """
        return 2 * self.P.gamma * self.distance / (1 - self.P.gamma) ** 2


@dataclass(frozen=True)
class Grouping(Displayable, view="identifiability"):
    """Kernels sorted into their classes, each a tuple of names, in order of first appearance."""

    rewards: RewardClass
    groups: tuple[tuple[str, ...], ...]
    kernels: Mapping[str, Kernel] = field(repr=False)
