"""The members of a class, and the terms in which evidence about them is stated.

Everything here is by index. i is a row, s(i) its state, and s, t, u, x, y are states. The
state-action class of P is the set of kernels

    Q(i,x) = P(i,x) + sum_s A(i,s) H(s,x),    where A(i,s) = P(i,s) - [s = s(i)] / gamma,

over the matrices H = L^-1 - I whose rows sum to 0. H is 0 outside its *free entries*: the pairs
(s,x), x != s, that `orbit.free_pairs` lists, and (s,s) for each s that has one. A table Y(i,x) is
*balanced* if, for each s, sum_i A(i,s) Y(i,x) is the same at all free (s,x). Then the sum of
Y(i,x) Q(i,x) is the same for every member Q.
"""

from collections.abc import Container, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from exactmdp.algebra.numbers import fraction, kind_of
from exactmdp.algebra.rows import ZERO_ROW, Row, difference, same_rows
from exactmdp.errors import InputError
from exactmdp.model import Kernel
from exactmdp.orbit.value_map import ValueMap

IdentifiableClass = Literal["state-action", "transition"]
LowAndHigh = tuple[Fraction, Fraction]

Offset = tuple[tuple[int, Row], ...]
"""The pairs (s, row s of H) for the rows that are not zero. The empty offset gives P itself."""


@dataclass(frozen=True)
class Multipliers:
    """A sparse table: `numerators[k] / denominator` at `entries[k]`, a (row, successor) pair.

    No entry is listed twice, every numerator is positive, and the other entries are 0.
    """

    entries: tuple[tuple[int, int], ...] = ()
    numerators: tuple[int, ...] = ()
    denominator: int = 1


def read_class(rewards: object) -> IdentifiableClass:
    """Return one of the two reward classes whose equivalence classes are polytopes."""
    if rewards == "state-action":
        return "state-action"
    if rewards == "transition":
        return "transition"
    raise InputError(f'the reward class is "state-action" or "transition", not {kind_of(rewards)}.')


def shortfall(
    P: Kernel, Q: Kernel, i: int, moving: Container[tuple[int, int]]
) -> tuple[Fraction, list[int]]:
    """Return by how much, and where, every member falls short of Q in a row's constant entries."""
    columns, numerators, denominator = difference(Q.rows[i], P.rows[i])
    short = {x: gap for x, gap in zip(columns, numerators) if gap > 0 and (i, x) not in moving}
    return fraction(sum(short.values()), denominator), list(short)


def value_map_of(P: Kernel, offset: Offset) -> ValueMap:
    """Return the L^-1 that has this offset."""
    rows = dict(offset)
    return ValueMap(tuple(rows.get(s, ZERO_ROW) for s in range(len(P.states))), True)


def member(P: Kernel, rows: Iterable[Row]) -> Kernel:
    """Return other rows on P's states, with P's discount, objective and reward.

    A terminal state may no longer be absorbing in them, so the model's rules about terminal states
    are left behind, and with them a reward that relies on those rules.
    """
    kernel = Kernel.from_rows(P.space, rows, P.discount).replace(minimize=P.minimize)
    if same_rows(kernel.rows, P.rows):
        return P
    return (
        kernel if P.terminal or P.ends else kernel.replace(rewards=P.rewards).admitting(P.rewards)
    )
