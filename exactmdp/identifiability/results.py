"""The answers of `identify` and `distance`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

from exactmdp.budget import Budget
from exactmdp.display import Displayable
from exactmdp.errors import OutOfBudget, option
from exactmdp.frozen import FrozenMap
from exactmdp.identifiability.evidence import Bounds, Cause, EntryRange, HiddenRows, Separation
from exactmdp.identifiability.members import IdentifiableClass, LowAndHigh
from exactmdp.model import Kernel
from exactmdp.orbit.free_pairs import Support
from exactmdp.orbit.value_map import ValueMap

if TYPE_CHECKING:
    from exactmdp.identifiability.classes import EquivalenceClass

_SMALL_MODEL = 36  # probabilities
_UNASKED_TIMEOUT = 20.0


@dataclass(frozen=True)
class Identification(
    Displayable, view="identification", plot="classes", certificate="identifications"
):
    """Whether P is the only kernel with its optimal actions, for one class of `rewards`.

    If it is not, `alternative` is another. For state-action rewards, `value_map` is the L^-1 that
    carries P to it, whole and sparse, and `cause` says why it exists. `identified` and `dimension`
    need no stored evidence there: the dimension is the number of pairs that `orbit.free_pairs`
    lists, and P is identified when there are none.

    For transition rewards, `hidden_rows` proves which rows are free. The alternative differs from
    P in one of them, and the dimension is n - 1 for each. With one state, P is identified.

    `dimension` and `bounds` are None unless they were asked for. With `within`, each of the
    `bounds` holds the true range, and each end is at most so far from the true one.
    """

    P: Kernel = field(repr=False)
    rewards: IdentifiableClass
    identified: bool
    alternative: Kernel | None = None
    cause: Cause | None = None
    dimension: int | None = None
    value_map: ValueMap | None = field(default=None, repr=False)
    hidden_rows: HiddenRows | None = field(default=None, repr=False)
    _ranges: Bounds | None = field(default=None, repr=False)
    within: Fraction | None = None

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
    def bounds(self) -> Mapping[str, Mapping[str, Mapping[str, LowAndHigh]]] | None:
        """The ranges asked for, as state -> action -> successor -> (low, high)."""
        if self._ranges is None:
            return None
        space = self.P.space
        by_row: dict[int, dict[str, LowAndHigh]] = {}
        for found in self._ranges.ranges:
            by_row.setdefault(found.row, {})[space.states[found.column]] = found.low, found.high
        by_state: dict[str, dict[str, Mapping[str, LowAndHigh]]] = {}
        for i, row in by_row.items():
            actions = by_state.setdefault(space.states[space.owners[i]], {})
            actions[space.action_of(i)] = FrozenMap(row)
        return FrozenMap((state, FrozenMap(rows)) for state, rows in by_state.items())

    def bounds_evidence(self) -> Bounds | None:
        """Return `bounds` by row and column, with their proofs."""
        return self._ranges

    def affordable_ranges(self) -> tuple[EntryRange, ...]:
        """Return the ranges asked for. If none were, find those of a small model, given time."""
        if self._ranges is not None:
            return self._ranges.ranges
        if len(self.P.rows) * len(self.P.states) > _SMALL_MODEL:
            return ()
        from exactmdp.identifiability.bounds import find_bounds, read_places

        budget = Budget(_UNASKED_TIMEOUT)
        shape = self.hidden_rows or Support(self.P, budget)
        try:
            return find_bounds(self.P, shape, read_places(self.P.space, True), budget).ranges
        except OutOfBudget:
            return ()

    @cached_property
    def equivalence_class(self) -> "EquivalenceClass":
        """P's class, to test, sample and optimise over."""
        from exactmdp.identifiability.classes import EquivalenceClass

        return EquivalenceClass(self.P, self.rewards)


@dataclass(frozen=True)
class Distance(Displayable, view="distances", plot="classes", certificate="identifications"):
    """How far Q is from P's state-action class.

    `distance` is the least, over the members, of the largest total variation between a row of Q
    and that row of the member. `nearest` attains it. `value_map` is the L or L^-1 between P and
    `nearest`, as in a comparison of the two, and `separation` proves that no member is nearer.

    `lower` and `upper` are the distance too, unless `within` was given. Then they enclose it and
    are at most so far apart, and `nearest` is a member that is no farther than `upper`.
    """

    P: Kernel = field(repr=False)
    Q: Kernel = field(repr=False)
    lower: Fraction
    upper: Fraction
    nearest: Kernel
    value_map: ValueMap = field(repr=False)
    separation: Separation = field(repr=False)
    within: Fraction | None = None

    @property
    def distance(self) -> Fraction:
        """The exact distance. An enclosure has one only if its ends meet."""
        if self.lower != self.upper:
            raise AttributeError(
                f"with {option('within')}, the distance is only enclosed: read .lower and .upper"
            )
        return self.upper

    @property
    def regret(self) -> Fraction:
        """2 gamma d / (1 - gamma)^2, the most that trusting Q costs, per unit of a reward's span.

        For any r(s,a), an action that is optimal under Q has an optimal advantage under P of at
        least -regret * (max r - min r). In an enclosure, d is `upper`.
        """
        return 2 * self.P.gamma * self.upper / (1 - self.P.gamma) ** 2
