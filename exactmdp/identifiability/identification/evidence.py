"""The evidence behind `identify`, in the terms of `identifiability.members`."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from exactmdp.identifiability.members import Offset, Weights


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
class Extreme:
    """Proof that a linear function c of the kernel has the least value v over the class.

    The offset `Bounds.members[member]` gives a kernel at which c is v. The table c - `dual` is
    balanced, and v is the sum of (c - dual)(i,x) P(i,x).
    """

    member: int
    dual: Weights


@dataclass(frozen=True)
class Range:
    """Over the class, the probability at (`row`, `column`) takes all values from `low` to `high`.

    For state-action rewards, `proofs` are the extremes of that probability, with v = low, and of
    its negative, with v = -high. For transition rewards they are None: the range is [0, 1] in a
    hidden row, and otherwise P's value alone.
    """

    row: int
    column: int
    low: Fraction
    high: Fraction
    proofs: tuple[Extreme, Extreme] | None


@dataclass(frozen=True)
class Bounds:
    """The `ranges` asked for, and the `members` that their proofs share. Member 0 is P."""

    ranges: tuple[Range, ...]
    members: tuple[Offset, ...]
