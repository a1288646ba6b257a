"""State-action equivalence (Theorem 3.4): find L or its inverse, or a row at which G differs."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from functools import cache, partial
from math import inf

from exactmdp.algebra.memory import OutOfRoom
from exactmdp.algebra.rows import ZERO_ROW, Row, difference, dot, same_rows
from exactmdp.budget import Budget
from exactmdp.equivalence.guesses import guesses
from exactmdp.equivalence.results import Comparison
from exactmdp.model import Kernel
from exactmdp.orbit.invariants import AdvantageEstimates, base_rows, choice_rows, choice_scope
from exactmdp.orbit.value_map import ValueMap, misses, solve_offset

WHOLE_UP_TO = 100
"""States up to which evidence is given on all of them, however long its numbers."""

_SHORT_BITS = 512
_VERY_SHORT_BITS = 64
_SECOND_LOOK = 3  # a pass over all the rows waits for so many times the precision of the last
_LIKELIEST_ROWS = 64
_FILL = 4  # a matrix with more entries than so many times P's and Q's base rows is not sparse


@dataclass(frozen=True)
class Difference:
    """Against the policy `base`, the kernels' invariants G differ in `row`."""

    base: Sequence[int]
    row: int


class _Shorter(Enum):
    """Which of the two matrices has short entries."""

    L = auto()
    INVERSE = auto()
    NEITHER = auto()


def compare_state_action(P: Kernel, Q: Kernel, budget: Budget) -> Comparison:
    """Decide state-action equivalence of aligned kernels."""
    found = find_value_map(P, Q, budget)
    if isinstance(found, ValueMap):
        return Comparison("state-action", "equivalent", P, Q, value_map=found)
    from exactmdp.equivalence.state_action_witness import state_action_witness

    witness = state_action_witness(P, Q, found.base, found.row, budget)
    return Comparison("state-action", "different", P, Q, witness=witness)


def find_value_map(P: Kernel, Q: Kernel, budget: Budget) -> ValueMap | Difference:
    """Return L or its inverse, checked exactly on every row, or a proved difference."""
    n = len(P.states)
    if same_rows(P.rows, Q.rows):
        return ValueMap((ZERO_ROW,) * n)
    budget.check()
    base = shared_base_policy(P, Q)
    for guess in guesses(base_rows(P, base), base_rows(Q, base), P.gamma):
        if _first_miss(P, Q, guess, base, budget) is None:
            return guess
    return _search(P, Q, base, budget)


def shared_base_policy(P: Kernel, Q: Kernel) -> list[int]:
    """Prefer rows that the kernels share: only the others put anything into formula (20)."""
    same = [p == q for p, q in zip(P.rows, Q.rows)]
    spans = map(P.space.rows_at, range(len(P.states)))
    return [max(rows, key=same.__getitem__) for rows in spans]


def _search(P: Kernel, Q: Kernel, base: list[int], budget: Budget) -> ValueMap | Difference:
    """Try one reward. Unless it separates the kernels, solve for whichever matrix is shorter."""
    from random import Random

    n = len(base)
    w = Random(0).choices(range(1, 1000), k=n)
    narrowed = cache(partial(_narrowed, P, Q, base))

    def too_long(bits: int) -> bool:
        return n > WHOLE_UP_TO and bits > _SHORT_BITS and narrowed() is not None

    scope, outcome = None, _probe(P, Q, base, w, None, too_long, budget)
    if outcome is _Shorter.NEITHER:
        # Both matrices are long, so compute no more of one than the verdict needs.
        scope = narrowed()
        outcome = _probe(P, Q, base, w, scope, lambda _: False, budget)
    if isinstance(outcome, Difference):
        return outcome
    found = _solved(P, Q, base, outcome is _Shorter.INVERSE, scope, budget)
    row = _first_miss(P, Q, found, base, budget)
    return found if row is None else Difference(base, row)


def _narrowed(P: Kernel, Q: Kernel, base: list[int]) -> frozenset[int] | None:
    scope = choice_scope((P, Q), base)
    return scope if len(scope) < len(base) else None


def _solved(
    P: Kernel,
    Q: Kernel,
    base: list[int],
    inverse: bool,
    scope: frozenset[int] | None,
    budget: Budget,
) -> ValueMap:
    """Solve (20) on the scope. Without one, still narrow a matrix whose short entries fill in."""

    def on(states: frozenset[int] | None, most: float = inf) -> ValueMap:
        source, target = (base_rows(K, base, states) for K in ((P, Q) if inverse else (Q, P)))
        return ValueMap(tuple(solve_offset(source, target, P.gamma, budget, most)), inverse, states)

    if scope is None:
        columns = {c for i in base for c in difference(P.rows[i], Q.rows[i]).columns}
        most = WHOLE_UP_TO**2 + _FILL * sum(len(K.rows[i].columns) for K in (P, Q) for i in base)
        if len(base) * len(columns) > most and (scope := _narrowed(P, Q, base)) is not None:
            with suppress(OutOfRoom):
                return on(None, most)
    return on(scope)


def _probe(
    P: Kernel,
    Q: Kernel,
    base: list[int],
    w: list[int],
    scope: frozenset[int] | None,
    too_long: Callable[[int], bool],
    budget: Budget,
) -> Difference | _Shorter:
    """Evaluate the reward (P - Q) w under both kernels, ever more closely.

    If they are equivalent, all its advantages vanish, and its values are (L^-1 - I) w / gamma
    under P and (I - L) w / gamma under Q. Return a difference, or the shorter matrix: neither, if
    the bits of both are `too_long`.
    """

    @cache
    def reward(i: int) -> int | Fraction:
        p, q = P.rows[i], Q.rows[i]
        if p == q:
            return 0
        gap = dot(p, w) * q.denominator - dot(q, w) * p.denominator
        return Fraction(gap, p.denominator * q.denominator)

    choices = {*choice_rows(P, base), *choice_rows(Q, base)}
    rows = sorted(choices, key=lambda i: (P.rows[i] == Q.rows[i], i))
    gaps = {
        _Shorter.L: AdvantageEstimates(Q, base, budget, scope),
        _Shorter.INVERSE: AdvantageEstimates(P, base, budget, scope),
    }
    sides = {matrix: side.values(reward) for matrix, side in gaps.items()}
    looked = 0  # the precision of the last look at every row
    while sides:
        lengths: dict[_Shorter, int] = {}
        for matrix, estimates in list(sides.items()):
            value = next(estimates)
            bits = value.denominator.bit_length()
            thorough = not lengths and (value.error == 0 or bits >= _SECOND_LOOK * looked)
            looked = bits if thorough else looked
            tried = rows if thorough else rows[:_LIKELIEST_ROWS]
            if (row := gaps[matrix].clear_gap(reward, value, tried)) is not None:
                return Difference(base, row)
            if value.error == 0 and bits <= _VERY_SHORT_BITS:
                return matrix
            if too_long(bits // 4 if value.error else bits):
                del sides[matrix]
            elif value.error == 0:
                lengths[matrix] = bits
        if lengths:
            return min(lengths, key=lengths.__getitem__)
    return _Shorter.NEITHER


def _first_miss(
    P: Kernel, Q: Kernel, found: ValueMap, base: list[int], budget: Budget
) -> int | None:
    """Return a row at which identity (11) fails or, outside the map's scope, identity (21)."""
    source, target = (P, Q) if found.inverse else (Q, P)
    errors: dict[int, Row] = {}
    for i, error in misses(source, found.offset, target, budget):
        if found.scope is None or P.space.owners[i] in found.scope:
            return i
        errors[i] = error()
    if not errors:
        return None
    owners = enumerate(P.space.owners)
    return next((i for i, s in owners if errors.get(i) != errors.get(base[s])), None)
