"""The state-action class of P: the kernels P + P H - E H / gamma, over all H with H 1 = 0.

- A row *risks* x if one of its successors is x or is bound for x. A state is *bound for* x if all
  its rows risk x (the least solution). An *anchor* is bound for nothing.
- (s,x), with x != s, is *free* if no path of rows that do not risk x leads from an anchor to s.

Off the diagonal, H is zero except at the free pairs, and their number is the class's dimension.
Sets of x are the bits of an integer, for one window of x at a time.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import reduce
from operator import or_
from typing import Any

from .guards import afford, need
from .maps import carried
from .models import Model
from .reading import matrix, typed
from .rows import Row, combine

WINDOW_BITS = 1 << 28  # for all states together
MOST_BITS = 256  # binary places to which probabilities are rounded


def free_pairs(model: Model) -> Iterator[tuple[int, int, int]]:
    """Yield s, a first x, and the bits, counted from there, of the x for which (s,x) is free."""
    n = len(model.states)
    supports = [[model.rows[i].entries.keys() for i in rows] for rows in model.at]
    forced = {s for s, rows in enumerate(supports) if set(rows[0]).intersection(*rows)}
    if not forced:
        return
    width, order = max(WINDOW_BITS // n, 1), _postorder(model)
    windows = [range(x, min(x + width, n)) for x in range(0, n, width)]
    loose: set[int] = set()  # the states that are not anchors
    for window in windows:
        risk, bound = _risks(model, window, order, forced)
        loose |= bound
    for window in windows:
        if len(windows) > 1 and len(loose) < n:
            risk, _ = _risks(model, window, order, forced)
        everything = _all(window)
        for s, bits in _safely_reached(model, window, order, loose, risk).items():
            yield s, window.start, everything & ~(bits | _bit(s, window))


def _bit(s: int, window: range) -> int:
    return 1 << (s - window.start) if s in window else 0


def _all(window: range) -> int:
    return (1 << len(window)) - 1


def _risks(
    model: Model, window: range, order: list[int], forced: set[int]
) -> tuple[list[int], set[int]]:
    """Return, for each state, itself and the x for which it is bound; and those bound for any."""
    risk = [_bit(s, window) for s in range(len(model.states))]
    bound: set[int] = set()

    def update(s: int) -> Iterable[int]:
        bits = -1
        for i in model.at[s]:
            if not (bits := bits & reduce(or_, map(risk.__getitem__, model.rows[i].entries))):
                return ()
        bound.add(s)
        old, risk[s] = risk[s], risk[s] | bits
        return model.before[s] if risk[s] != old else ()

    # Until something changes, only a state whose rows share a successor can be bound.
    _settle(order, forced, update)
    return risk, bound


def _safely_reached(
    model: Model, window: range, order: list[int], loose: set[int], risk: list[int]
) -> dict[int, int]:
    """Return, for each state that is no anchor, the x that some path from an anchor avoids."""
    reached, everything = dict.fromkeys(loose, 0), _all(window)

    def update(s: int) -> Iterator[int]:
        for successors in (model.rows[i].entries for i in model.at[s]):
            if not loose.isdisjoint(successors):
                safe = reached.get(s, everything) & ~reduce(or_, map(risk.__getitem__, successors))
                for t in successors:
                    if t in loose and safe & ~reached[t]:
                        reached[t] |= safe
                        yield t

    _settle(order[::-1], set(order) - loose, update)
    return reached


def _settle(order: list[int], starts: set[int], update: Callable[[int], Iterable[int]]) -> None:
    """Update states, back and forth, until none changes. `update` returns those to do again."""
    stale, place, backwards = set(starts), {s: k for k, s in enumerate(order)}, False
    while stale:
        ahead = sorted(map(place.__getitem__, stale))
        for s in order[ahead[-1] :: -1] if backwards else order[ahead[0] :]:
            if s in stale:
                stale.remove(s)
                stale.update(update(s))
        backwards = not backwards


def _postorder(model: Model) -> list[int]:
    """Return each state after its successors, as far as cycles allow. It only saves time."""
    order: list[int] = []
    seen, stack = set(), list(range(len(model.states)))
    while stack:
        if (s := stack.pop()) < 0:
            order.append(~s)
        elif s not in seen:
            seen.add(s)
            stack += [~s, *(t for i in model.at[s] for t in model.rows[i].entries if t not in seen)]
    return order


class StateActionClass:
    """Checks members of P's class, and linear functions that are constant on it."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.free: dict[int, int] = {}  # the columns in which each row of H may not be zero
        for s, start, bits in free_pairs(model):
            if bits:
                afford(len(self.free) * len(model.states))
                self.free[s] = self.free.get(s, 1 << s) | bits << start

    def member(self, given: Any, wanted: Collection[int]) -> dict[int, Row]:
        """Check that an offset H gives a kernel, and return the wanted rows of it."""
        model, n = self.model, len(self.model.states)
        offset = matrix(given, n, n)
        need(not any(sum(h.entries.values()) for h in offset.values()), "H 1 is not 0")
        moved = set(offset).union(*[model.before[t] for t in offset])
        rows = [i for s in moved for i in model.at[s]]
        found, bits = {i: model.rows[i] for i in wanted}, 0
        for i, line in zip(rows, carried(model, offset, rows)):
            need(min(line.entries.values()) > 0, "a member has a negative probability")
            if i in found:
                afford(bits := bits + len(line.entries) * line.denominator.bit_length())
                found[i] = line
        return found

    def ceiling(self, table: Mapping[int, Row], bits: Any = None) -> Fraction:
        """Return a number that the sum of table[x](i) Q(i,x) exceeds for no member Q.

        Without `bits` the table must balance. With them, P is rounded down to so many binary
        places. Row s of H sums to 0, and its positive entries to at most gamma / (1 - gamma). So
        it adds at most that times the spread of its coefficients, over its free columns.
        """
        if bits is None:
            return self._constant(table)
        need(0 <= typed(bits, int) <= MOST_BITS, f"the bits are not from 0 to {MOST_BITS}")
        model, (top, bottom) = self.model, self.model.gamma.as_integer_ratio()
        floors = {}
        for i in {i for line in table.values() for i in line.entries}:
            entries, below = model.rows[i]
            floors[i] = Row({s: (p << bits) // below for s, p in entries.items()}, 1 << bits)
        pulls: dict[int, list[Fraction]] = defaultdict(list)
        total = size = Fraction(0)
        held = 0
        for x, (weights, below) in table.items():
            rows = combine([(y, floors[i]) for i, y in weights.items()], below)
            total += rows.at(x)
            size += Fraction(sum(map(abs, weights.values())), below << bits)
            coefficients, unit = self._coefficients(rows, Row(weights, below))
            afford(held := held + len(coefficients) * unit.bit_length())
            for s, coefficient in coefficients.items():
                if self.free.get(s, 0) >> x & 1:
                    pulls[s].append(Fraction(coefficient, unit))
        for s, found in pulls.items():
            if len(found) < self.free[s].bit_count():
                found.append(Fraction(0))
        spread = sum(max(found) - min(found) for found in pulls.values())
        # Rounding has moved the total, and each state's spread, by at most `size`.
        return total + size + Fraction(top, bottom - top) * (spread + size * len(self.free))

    def _coefficients(self, rows: Row, line: Row) -> Row:
        """Return the coefficient of each H(s,x), from the table's line x and its sum of rows."""
        top, bottom = self.model.gamma.as_integer_ratio()
        owner, (weights, below) = self.model.owner, line
        own = [(-bottom * y, Row({owner[i]: 1}, below)) for i, y in weights.items()]
        return combine([(top, rows), *own], top)

    def _constant(self, table: Mapping[int, Row]) -> Fraction:
        """Check that the sum of table[x](i) Q(i,x) is the same for every member Q, and return it.

        H(s,x) enters it with some coefficient. Row s of H sums to 0, so it drops out if that
        coefficient is the same in all the columns x in which the row may not be zero.
        """
        model = self.model
        value: dict[int, tuple[int, int]] = {}
        columns: dict[int, int] = defaultdict(int)
        bits, total = 0, Fraction(0)
        for x, (weights, below) in table.items():
            rows = combine([(y, model.rows[i]) for i, y in weights.items()], below)
            total += rows.at(x)
            coefficients, unit = self._coefficients(rows, Row(weights, below))
            for s, coefficient in coefficients.items():
                if self.free.get(s, 0) >> x & 1:
                    if s not in value:
                        afford(bits := bits + coefficient.bit_length())
                    p, q = value.setdefault(s, (coefficient, unit))
                    need(p * unit == q * coefficient, "the multipliers do not balance")
                    columns[s] += 1
        whole = all(count == self.free[s].bit_count() for s, count in columns.items())
        need(whole, "the multipliers do not balance")
        return total
