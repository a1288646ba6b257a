"""The answer of `distance`, and its evidence in the terms of `identifiability.members`."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING

from exactmdp.algebra.rows import Row
from exactmdp.display import Displayable
from exactmdp.identifiability.members import Weights
from exactmdp.model import Kernel

if TYPE_CHECKING:
    from exactmdp.orbit.value_map import ValueMap


@dataclass(frozen=True)
class Separation:
    """Proof that every member of P's class has a row at least d from Q's, in total variation.

    `rows` holds a non-negative w(i) in column i, with a sum of at most 1. `table`, f, is balanced.
    d is the sum over (i,x) of min(f(i,x), w(i)) Q(i,x) - f(i,x) P(i,x). For d = 0 both are empty.
    """

    rows: Row
    table: Weights


@dataclass(frozen=True)
class Distance(Displayable, view="distances", plot="classes", certificate="identifications"):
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
