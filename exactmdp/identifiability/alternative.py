"""A second member of the state-action class, read off the support graph.

A restart, mass that every row gives to one state, can simply go elsewhere. The two general
constructions take a set T of states and a state y outside it, and let each row t of L^-1 - I be
h (e_y - e_t). A common successor y of T = {t} allows some h > 0, and a pocket T some h < 0.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from exactmdp.algebra.rows import ZERO_ROW, Row, difference, make_row, numerator_at, sparse_row
from exactmdp.algebra.simplest import simplest_between
from exactmdp.budget import Budget
from exactmdp.identifiability.evidence import Cause
from exactmdp.identifiability.members import member
from exactmdp.model import Kernel
from exactmdp.orbit.free_pairs import Support, common_successors
from exactmdp.orbit.value_map import ValueMap

_VISIBLE = Fraction(1, 100)
_RESTART = Fraction(1, 20)
_FEW_ENTRIES = 2_000  # up to here, several step sizes are tried for the shortest fractions


class _Move(NamedTuple):
    states: list[int]
    successor: int
    limit: Fraction  # the h farthest from 0 that is allowed


def second_member(P: Kernel, budget: Budget) -> tuple[Kernel, ValueMap, Cause] | None:
    """Return another kernel of P's class, its L^-1 and the cause, or None if there is none."""
    if restarted := _restarted(P):
        return restarted
    move = _common_move(P)
    if move is None or move.limit < _VISIBLE * P.gamma:
        moves = filter(None, (move, _pocket_move(P, budget)))
        move = max(moves, key=lambda move: abs(move.limit), default=None)
    if move is None:
        return None
    found = ((_carried(P, move, h), h) for h in _steps(P, move.limit))
    rows, h = min(found, key=lambda pair: _length(pair[0]))
    states = tuple(P.states[t] for t in move.states)
    cause = Cause("common" if move.limit > 0 else "pocket", states, P.states[move.successor])
    return member(P, rows), ValueMap(_offset(P, move, h), inverse=True), cause


def _restarted(P: Kernel) -> tuple[Kernel, ValueMap, Cause] | None:
    """Move the largest restart, if it is large enough to see, to the least likely state."""
    n, shared = len(P.states), set.intersection(*P.derived(common_successors))
    floors = {x: _floor(P.rows, x) for x in sorted(shared)}
    x = max(floors, key=floors.__getitem__, default=None)
    if x is None or n == 1 or floors[x] < _RESTART:
        return None
    y = min((t for t in range(n) if t != x), key=lambda t: numerator_at(P.rows[0], t))

    def moved(rows: Sequence[Row], amount: Fraction) -> list[Row]:
        step = sparse_row([(x, amount), (y, -amount)])
        return [difference(row, step) for row in rows]

    amounts = floors[x], simplest_between(floors[x] / 2, floors[x])
    amount = min(amounts, key=lambda amount: _length(moved(P.rows[:50], amount)))
    h = amount * P.gamma / (1 - P.gamma)
    value_map = ValueMap((sparse_row([(x, h), (y, -h)]),) * n, inverse=True)
    cause = Cause("restart", (P.states[y],), P.states[x])
    return member(P, moved(P.rows, amount)), value_map, cause


def _floor(rows: Sequence[Row], column: int) -> Fraction:
    """Return the least entry of a column, or 0 as soon as that is too small for a restart."""
    top, bottom = 1, 1
    for row in rows:
        if (numerator := numerator_at(row, column)) * bottom < top * row.denominator:
            top, bottom = numerator, row.denominator
            if top < _RESTART * bottom:
                return Fraction(0)
    return Fraction(top, bottom)


def _length(rows: Sequence[Row]) -> int:
    return sum(row.denominator.bit_length() for row in rows)


def _common_move(P: Kernel) -> _Move | None:
    """Take the common successor whose least probability is the largest."""
    best, pair = -1.0, None
    starts = P.space.starts
    for s, common in enumerate(P.derived(common_successors)):
        if not common:
            continue
        rows = P.rows[starts[s] : starts[s + 1]]
        for y in sorted(common - {s}):
            least = 1.0
            for row in rows:
                if (least := min(least, numerator_at(row, y) / row.denominator)) <= best:
                    break
            else:
                best, pair = least, (s, y)
    if pair is None:
        return None
    s, y = pair
    rows = P.rows[starts[s] : starts[s + 1]]
    limit = min(
        numerator_at(row, y) / (row.denominator / P.gamma - numerator_at(row, s)) for row in rows
    )
    return _Move([s], y, min(limit, Fraction(1)))


def _pocket_move(P: Kernel, budget: Budget) -> _Move | None:
    support = Support(P, budget, direct=True)
    if (pair := next(_pocket_pairs(P, support), None)) is None:
        return None
    s, y = pair
    owners = P.space.owners
    leads_to_y = {*support.entering[y], *P.space.rows_at(y)}
    states, inside = [s], {s}
    for t in states:
        found = {owners[i] for i in support.entering[t] if i not in leads_to_y} - inside
        inside |= found
        states += found
    return _Move(sorted(states), y, -_pocket_limit(P, inside, y))


def _pocket_pairs(P: Kernel, support: Support) -> Iterator[tuple[int, int]]:
    """Yield pairs (s,y) for which s lies in a pocket, first those where it is the whole pocket."""
    for s, common in enumerate(P.derived(common_successors)):
        if s in common:
            supports: list[Sequence[int]] = [P.rows[i].columns for i in support.entering[s]]
            first, *others = supports or [range(min(2, len(P.states)))]  # unentered: any y will do
            yield from ((s, y) for y in sorted(set(first).intersection(*others)) if y != s)
    for start, free in support.windows():
        yield from ((s, start + bits.bit_length() - 1) for s, bits in enumerate(free) if bits)


def _pocket_limit(P: Kernel, inside: set[int], y: int) -> Fraction:
    """Rows inside lose some of their self-loop, and rows that enter lose some of their y."""
    loops, entries = set(), set()
    for row, s in zip(P.rows, P.space.owners):
        if s in inside:
            loops.add((numerator_at(row, s), row.denominator))
        elif not inside.isdisjoint(row.columns):
            entering = sum(x for t, x in zip(row.columns, row.numerators) if t in inside)
            entries.add((numerator_at(row, y), entering))
    loop = min(Fraction(*pair) for pair in loops)
    return min([loop / (1 / P.gamma - loop), *(Fraction(*pair) for pair in entries)])


def _steps(P: Kernel, limit: Fraction) -> Iterator[Fraction]:
    """Yield values of h in the upper half of what is allowed, the likeliest to be short first."""
    size, sign = abs(limit), 1 if limit > 0 else -1
    yield sign * P.gamma * simplest_between(size / P.gamma / 2, size / P.gamma)
    if sum(len(row.columns) for row in P.rows) <= _FEW_ENTRIES:
        yield limit
        yield sign * simplest_between(size / 2, size)
        for unit in (P.gamma, Fraction(1)):
            first = -(-unit // size)
            yield from (sign * unit / k for k in range(first, min(2 * first, first + 4)))


def _carried(P: Kernel, move: _Move, h: Fraction) -> list[Row]:
    """Return the rows of the new kernel. A general product would take several times as long."""
    inside, y, rows = set(move.states), move.successor, list(P.rows)
    whole = h.denominator * P.gamma.numerator
    kept, stay = whole - h.numerator * P.gamma.numerator, h.numerator * P.gamma.denominator
    for i, ((columns, numerators, denominator), s) in enumerate(zip(P.rows, P.space.owners)):
        if s in inside or not inside.isdisjoint(columns):
            row = {t: x * (kept if t in inside else whole) for t, x in zip(columns, numerators)}
            if s in inside:
                row[s] = row.get(s, 0) + stay * denominator
            row[y] = row.get(y, 0) + whole * denominator - sum(row.values())
            order = sorted(row)
            rows[i] = make_row(order, [row[t] for t in order], whole * denominator)
    return rows


def _offset(P: Kernel, move: _Move, h: Fraction) -> tuple[Row, ...]:
    y, top, bottom = move.successor, h.numerator, h.denominator
    offset = [ZERO_ROW] * len(P.states)
    for t in move.states:
        offset[t] = Row((t, y), (-top, top), bottom) if t < y else Row((y, t), (top, -top), bottom)
    return tuple(offset)
