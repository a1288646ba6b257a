"""Transition-reward equivalence (Theorem 4.2).

The kernels are equivalent exactly when they differ only at one-action states whose column of G is
zero. Changing such a row leaves G as it is, so the theorem's condition (i) follows.
"""

from collections.abc import Sequence
from fractions import Fraction
from random import Random

from exactmdp.algebra.numbers import primitive
from exactmdp.algebra.rows import ZERO_ROW, Row, entries, sparse_row
from exactmdp.algebra.simplest import simplest_between
from exactmdp.budget import Budget
from exactmdp.equivalence.results import Comparison, Witness
from exactmdp.equivalence.state_action import WHOLE_UP_TO
from exactmdp.model import Kernel, Reward
from exactmdp.orbit.invariants import AdvantageEstimates, Visits, choice_rows, choice_scope, visits

_LONG_BITS = 1_000  # beyond this, a simpler bet is not worth looking for


def compare_transition(P: Kernel, Q: Kernel, budget: Budget) -> Comparison:
    """Decide transition-reward equivalence of aligned kernels."""
    space = P.space
    changed = [i for i, (p, q) in enumerate(zip(P.rows, Q.rows)) if p != q]
    if at_choices := [i for i in changed if len(space.actions[space.owners[i]]) > 1]:
        bets = {}
        for i in at_choices[:50]:
            bets[i] = _bet(P.rows[i], Q.rows[i])
            if P.rows[i].denominator.bit_length() > _LONG_BITS:
                break
        row = min(bets, key=lambda i: sum(map(abs, bets[i].numerators)))
        paid = bets[row]
    else:
        found = _hidden(P, [space.owners[i] for i in changed], budget)
        if isinstance(found, Visits):
            return Comparison("transition", "equivalent", P, Q, visits=found)
        row = space.starts[found]
        paid = _fair_bet(P.rows[row], Q.rows[row])
    return Comparison("transition", "different", P, Q, witness=_witness(P, Q, row, paid, budget))


def _hidden(P: Kernel, states: Sequence[int], budget: Budget) -> Visits | int:
    """Return the vectors (26) if they all satisfy (27), or else a state whose vector does not."""
    base = P.space.starts[:-1]
    if not states:
        return Visits((), (ZERO_ROW,) * len(base), None)
    scope = None
    if len(base) > WHOLE_UP_TO:
        scope = choice_scope([P], base)
        inside = [u for u in states if u in scope]
        if inside and (state := _seen_quickly(P, inside, scope, budget)) is not None:
            return state
    vectors = visits(P, states, scope, budget)
    return min(vectors.seen(P), default=vectors)


def _seen_quickly(
    P: Kernel, states: list[int], scope: frozenset[int], budget: Budget
) -> int | None:
    """Find a non-zero column of G from estimates alone: exact vectors can be enormous."""
    base, owners = P.space.starts[:-1], P.space.owners
    weights = dict(zip(states, Random(0).choices(range(1, 1000), k=len(states))))
    gaps = AdvantageEstimates(P, base, budget, scope)
    rows = choice_rows(P, base)

    def reward(i: int) -> int:
        return weights.get(owners[i], 0)

    for value in gaps.values(reward):
        if (row := gaps.clear_gap(reward, value, rows)) is None:
            continue
        for estimate in gaps.row(row):
            size, u = max((abs(estimate.numerators[u]), u) for u in states)
            if size > estimate.error * estimate.denominator:
                return u
    return None


def _opposed(p: Row, q: Row) -> tuple[tuple[int, Fraction, Fraction], ...]:
    """Return the successors that the first row most favours and most disfavours, with both odds."""
    first, second, zero = entries(p), entries(q), Fraction(0)
    odds = [(x, first.get(x, zero), second.get(x, zero)) for x in sorted({*first, *second})]
    return tuple(pick(odds, key=lambda o: o[1] / (o[1] + o[2])) for pick in (max, min))


def _bet(p: Row, q: Row) -> Row:
    """Return two small integers whose expectation is positive under p and negative under q."""
    (x, px, qx), (y, py, qy) = _opposed(p, q)
    stake = simplest_between(py / px, qy / qx if qx else None)
    return sparse_row([(x, stake.numerator), (y, -stake.denominator)])


def _fair_bet(p: Row, q: Row) -> Row:
    """Return two integers whose expectation is positive under p and zero under q."""
    (x, _, qx), (y, _, qy) = _opposed(p, q)
    return sparse_row(zip((x, y), primitive([qy, -qx])))


def _witness(P: Kernel, Q: Kernel, row: int, paid: Row, budget: Budget) -> Witness:
    from exactmdp.equivalence.witnesses import check_witness

    data = tuple(paid if i == row else ZERO_ROW for i in range(len(P.rows)))
    s = P.space.owners[row]
    # At a choice, the rewarded state itself shows the difference, and is the easiest to check.
    focus = {s} if len(P.space.actions[s]) > 1 else None
    witness = check_witness(P, Q, Reward(P.space, "transition", data), budget, focus=focus)
    if witness is None:
        raise RuntimeError("a reward that was built to separate the kernels does not")
    return witness
