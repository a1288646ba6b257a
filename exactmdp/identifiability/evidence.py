"""The evidence behind `identify` and `distance`, in the terms of `identifiability.members`."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from exactmdp.algebra.rows import Row
from exactmdp.identifiability.members import Multipliers, Offset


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

    In an enclosure, the member may miss v by its width, and the table may prove more than v. With
    `bits`, the table is only nearly balanced, as in a `Separation`.
    """

    member: int
    dual: Multipliers
    bits: int | None = None


@dataclass(frozen=True)
class EntryRange:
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

    ranges: tuple[EntryRange, ...]
    members: tuple[Offset, ...]


@dataclass(frozen=True)
class Separation:
    """Proof that every member of P's class has a row at least d from Q's, in total variation.

    `rows` holds a non-negative w(i) in column i, with a sum of at most 1. `table`, f, is balanced.
    d is the sum over (i,x) of min(f(i,x), w(i)) Q(i,x) - f(i,x) P(i,x). For d = 0 both are empty.

    With `bits`, f is only nearly balanced, and the sum of f P gives way to a ceiling on the sum of
    f Q' over the members Q', found from P's probabilities to so many binary places.
    """

    rows: Row
    table: Multipliers
    bits: int | None = None


@dataclass(frozen=True)
class Probe:
    """Proof that some columns of G are not zero. The base policy takes each state's first action.

    Let g be the sum over the rows i of `weights[i]` (P_i - P_base(s(i))), and y the solution of
    y = g + gamma y P^base. Then gamma y is a combination of G's rows, so y(u) != 0 proves that
    column u is not zero. The signs of y are found without solving for it:

    1. `estimate` is None, or has n numerators e over `denominator`. If it is given, the 1-norm of
       g + gamma e P^base - e is at most (1 - gamma) `error`. So each state with |e(s)| > `error`
       is *settled*: y(s) has the sign of e(s). The hidden states and the gates are settled
       too, with no sign.
    2. A settled state is marked with its sign, and any other with the sign of g(s), if it has one.
       Marks then flow along the base policy's transitions into every state that is not settled.

    A state that ends with exactly one of the two marks has y != 0.
    """

    weights: tuple[int, ...]
    estimate: tuple[int, ...] | None = None
    denominator: int = 1
    error: Fraction = Fraction(0)


@dataclass(frozen=True)
class HiddenRows:
    """Proof that `states` are exactly the one-action states whose column of G is zero.

    The base policy takes each state's first action. `vectors` lists pairs (u, h), with h a sparse
    row over the states, in the order in which to check them. h - gamma P^base h is 1 at u, and 0
    at every other state except earlier gates. If (P_i - P_base(s(i))) h is 0 for every row i, then
    u is a *gate*: its column of G is zero, whatever its number of actions. Otherwise it is not.

    A *source* is a state to which two actions of one state give different probabilities. Walk from
    the sources along the base policy's transitions, never starting at or entering a gate. Every
    one-action state that the walk misses is hidden. Every one that it reaches is shown not to be,
    by its vector or by one of the `probes`.
    """

    states: tuple[int, ...]
    vectors: tuple[tuple[int, Row], ...] = ()
    probes: tuple[Probe, ...] = ()
