"""Polyhedral cones of rewards."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from exactmdp.algebra.lp import Unbounded
from exactmdp.algebra.matrices import is_list, refuse_other_order, table
from exactmdp.algebra.numbers import kind_of, primitive, to_fraction
from exactmdp.arguments import MatrixLike, RewardLike
from exactmdp.budget import DEFAULT_TIMEOUT, Budget
from exactmdp.cones.facets import analyse, short_point
from exactmdp.cones.points import IntVector, inner, negated, program, terms
from exactmdp.display import Displayable
from exactmdp.errors import InputError
from exactmdp.model import Kernel, Reward, as_kernel
from exactmdp.model.per_state import labelled
from exactmdp.model.reward import read_reward
from exactmdp.model.space import Space


@dataclass(frozen=True, eq=False, repr=False)
class Cone(Displayable, view="cones"):
    """The rewards r with e . r == 0 for the `equations` and c . r >= 0 for the `facets`.

    The rows are primitive integers in the order of `coordinates`, and none can be left out. If
    `strict`, the cone is open: c . r > 0. `interior` lies in the relative interior. Cones behave
    as sets under `in`, `<=`, `<` and `==`, matched by label.

    >>> from exactmdp import Kernel
    >>> P = Kernel({s: {"stay": {s: 1}} for s in "xyz"})
    >>> cone = Cone.from_inequalities(P, [[2, -2, 0], [0, 1, -1], [1, 0, -1]])
    >>> cone.inequalities, cone.dimension, {"x": 2, "y": 1} in cone
    (((1, -1, 0), (0, 1, -1)), 3, True)
    >>> cone < Cone.from_inequalities(P, [[1, 0, -1]])
    True
    """

    equations: tuple[IntVector, ...]
    facets: tuple[IntVector, ...]
    interior: Reward
    strict: bool

    @staticmethod
    def from_inequalities(
        P: Kernel,
        rows: MatrixLike,
        rewards: Literal["state", "state-action"] = "state",
        *,
        timeout: float | None = DEFAULT_TIMEOUT,
    ) -> "Cone":
        """Return the cone of P's rewards with c . r >= 0 for each row c."""
        if rewards not in ("state", "state-action"):
            raise InputError(f'rewards is "state" or "state-action", not {kind_of(rewards)}.')
        space = as_kernel(P).space
        size = len(space.states) if rewards == "state" else space.starts[-1]
        shape = analyse(size, [_listed(row, size) for row in table(rows)], Budget(timeout))
        interior = Reward(space, rewards, short_point(shape))
        return Cone(tuple(shape.equations), tuple(shape.facets.values()), interior, False)

    @property
    def space(self) -> Space:
        """The states and actions that the rewards are given on."""
        return self.interior.space

    @property
    def coordinates(self) -> tuple[str | tuple[str, str], ...]:
        """The states, or the (state, action) pairs, in the order of every row."""
        return self.space.states if self.interior.kind == "state" else tuple(self.space.pairs())

    @property
    def dimension(self) -> int:
        """The dimension of the cone's span."""
        return len(self.interior.data) - len(self.equations)

    @property
    def inequalities(self) -> tuple[IntVector, ...]:
        """The facets, and then each equation as two opposite inequalities."""
        return (*self.facets, *(row for e in self.equations for row in (e, negated(e))))

    @property
    def closure(self) -> "Cone":
        """The cone with its boundary."""
        return Cone(self.equations, self.facets, self.interior, False) if self.strict else self

    def __contains__(self, reward: Reward | RewardLike) -> bool:
        """Test a reward, written as in a model file or listed in the order of `coordinates`."""
        if is_list(reward) and self.interior.kind == "state":
            reward = labelled(self.space.states, reward, "states")
        refuse_other_order(reward)
        r = _listed(reward, len(self.interior.data)) if is_list(reward) else self._read(reward)
        least = int(self.strict)
        return all(inner(row, r) >= least for row in self.inequalities)

    def _read(self, written: Any) -> IntVector:
        reward = read_reward(self.space, written)
        if reward.kind == self.interior.kind:
            return tuple(primitive(reward.data))
        if reward.kind == "state":
            return tuple(primitive([reward.data[s] for s in self.space.owners]))
        raise InputError(f"the cone holds {self.interior.kind} rewards, not {reward.kind} rewards.")

    def _rows_of(self, other: "Cone") -> Sequence[IntVector]:
        """Return another cone's inequalities in this one's order."""
        position = {label: j for j, label in enumerate(other.coordinates)}
        if position.keys() != set(self.coordinates):
            raise InputError("the cones hold rewards on different states or actions.")
        order = [position[label] for label in self.coordinates]
        return [tuple([row[j] for j in order]) for row in other.inequalities]

    def __le__(self, other: "Cone") -> bool:
        if not isinstance(other, Cone):
            return NotImplemented
        own = self.inequalities
        unproved = set(self._rows_of(other)).difference(own)
        if other.strict and other.facets and not (self.strict and self.facets):
            return False  # only this cone holds the zero reward
        inside = program(len(self.interior.data), own, [0] * len(own))
        return not any(isinstance(inside.minimize(terms(c)), Unbounded) for c in unproved)

    def __lt__(self, other: "Cone") -> bool:
        if not isinstance(other, Cone):
            return NotImplemented
        return self <= other and not other <= self

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Cone):
            return NotImplemented
        return self._signature() == other._signature() and self <= other <= self

    def _signature(self) -> Hashable:
        return frozenset(self.coordinates), self.dimension, len(self.facets)

    def __hash__(self) -> int:
        # The facets of a lower-dimensional cone are written in a way that depends on the order.
        rows = () if self.equations else self.facets
        labels = self.coordinates
        return hash((self._signature(), frozenset(frozenset(zip(labels, row)) for row in rows)))

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__}: dimension {self.dimension} of {len(self.interior.data)}, "
            f"{len(self.facets)} facets>"
        )


def _listed(row: Any, size: int) -> IntVector:
    if len(row) != size:
        raise InputError(f"expected a list of {size} numbers, found {len(row)}.")
    return tuple(primitive(list(map(to_fraction, row))))
