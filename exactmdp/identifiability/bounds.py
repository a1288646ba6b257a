"""The exact range of transition probabilities over a class."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

from exactmdp.algebra.numbers import fraction, kind_of
from exactmdp.algebra.rows import ScaledVector, numerator_at
from exactmdp.budget import Budget
from exactmdp.errors import InputError, OutOfBudget
from exactmdp.identifiability.enclosures import advised, outward, patch_for
from exactmdp.identifiability.evidence import Bounds, EntryRange, Extreme, HiddenRows
from exactmdp.identifiability.members import Multipliers, Offset
from exactmdp.identifiability.polytope import Entry, Polytope
from exactmdp.model import Kernel, Space
from exactmdp.orbit.free_pairs import Support

if TYPE_CHECKING:
    from exactmdp.identifiability.enclosed_bounds import Encloser

MAX_RANGES = 1_000_000

EXACT_DIMENSION = 100
"""Up to this dimension, exact programs that start from one another's answers beat enclosures."""

_ZERO, _ONE = Fraction(0), Fraction(1)
_CONSTANT = (Extreme(0, Multipliers()),) * 2


def read_places(space: Space, places: Any) -> list[Entry]:
    """Return all entries for True, or those of some states, rows and entries, in model order."""
    n = len(space.states)
    entries: set[Entry] = set()
    if places is True:
        rows = set(range(space.starts[-1]))
    elif isinstance(places, Iterable) and not isinstance(places, str | tuple | Mapping):
        rows, entries = _named(space, places)
    else:
        found = "a bare tuple" if isinstance(places, tuple) else kind_of(places)
        raise InputError(
            "bounds is True, or a list of states, (state, action) pairs and "
            f"(state, action, successor) triples, such as [('0', 'a')]; not {found}."
        )
    if len(rows) * n > MAX_RANGES:
        raise OutOfBudget(
            f"that is {len(rows) * n:,} ranges, and the limit is {MAX_RANGES:,}: "
            "name the states, rows or entries that you need"
        )
    return sorted(entries.union((i, x) for i in rows for x in range(n)))


def _named(space: Space, places: Iterable[Any]) -> tuple[set[int], set[Entry]]:
    rows: set[int] = set()
    entries: set[Entry] = set()
    for place in places:
        labels = place if isinstance(place, list | tuple) else (place,)
        if not 1 <= len(labels) <= 3:
            raise InputError(f"a place has 1 to 3 labels, not {len(labels)}.")
        s = space.find_state(labels[0])
        if len(labels) == 3:
            entries.add((space.find_row(s, labels[1]), space.find_state(labels[2])))
        else:
            rows.update([space.find_row(s, labels[1])] if labels[1:] else space.rows_at(s))
    return rows, entries


def _probability(P: Kernel, entry: Entry) -> Fraction:
    row = P.rows[entry[0]]
    numerator = numerator_at(row, entry[1])
    return fraction(numerator, row.denominator) if numerator else _ZERO


def find_bounds(
    P: Kernel,
    shape: Support | HiddenRows,
    entries: Sequence[Entry],
    budget: Budget,
    within: Fraction | None = None,
) -> Bounds:
    """Return the ranges over the class that has these free pairs, or these hidden rows."""
    if isinstance(shape, HiddenRows):
        return _transition_bounds(P, shape.states, entries)
    return _state_action_bounds(P, _Search(P, shape, within, budget), entries)


def _transition_bounds(P: Kernel, hidden: Sequence[int], entries: Iterable[Entry]) -> Bounds:
    """Return [0, 1] in the hidden rows, and P's own values elsewhere."""
    free = {P.space.starts[u] for u in hidden if len(P.states) > 1}

    def interval(entry: Entry) -> tuple[Fraction, Fraction]:
        return (_ZERO, _ONE) if entry[0] in free else (p := _probability(P, entry), p)

    return Bounds(tuple(EntryRange(*entry, *interval(entry), None) for entry in entries), ((),))


def _state_action_bounds(P: Kernel, search: "_Search", entries: Sequence[Entry]) -> Bounds:
    """Return each entry's least and greatest value, with a member and a dual for both."""
    # Going column by column starts each program near its answer. The greatest values come first,
    # because each of their vertices shows many other entries to reach 0.
    moving = sorted(search.plan(entries), key=lambda e: (e[1], e[0]))
    highs = {entry: search.extreme(entry, -1) for entry in moving}
    lows = {entry: search.extreme(entry, 1) for entry in moving}

    def range_of(entry: Entry) -> EntryRange:
        if entry not in highs:
            return EntryRange(*entry, p := _probability(P, entry), p, _CONSTANT)
        (low, below), (high, above) = lows[entry], highs[entry]
        return EntryRange(*entry, low, high, (below, above))

    return Bounds(tuple(map(range_of, entries)), tuple(search.members))


class _Search:
    def __init__(
        self, P: Kernel, support: Support, within: Fraction | None, budget: Budget
    ) -> None:
        self._P, self._support, self._within, self._budget = P, support, within, budget
        self._done = self._count = 0
        self.members: list[Offset] = [()]
        self._numbers: dict[tuple[int, ScaledVector], int] = {}
        self._zero_in: dict[Entry, int] = {}
        self._encloser: Encloser | None = None
        if within and (patch := patch_for(P, support, within, EXACT_DIMENSION)):
            from exactmdp.identifiability import enclosed_bounds

            self._encloser = enclosed_bounds.Encloser(patch, within, self.members, budget)

    @cached_property
    def _polytope(self) -> Polytope:
        try:
            return Polytope.of_state_action(self._P, self._support, self._budget)
        except OutOfBudget as error:
            raise advised(error, self._within) from None

    def plan(self, entries: Sequence[Entry]) -> list[Entry]:
        """Return the entries that are not constant, each of which has two extremes to find."""
        if self._encloser is None:
            moving = [entry for entry in entries if entry in self._polytope.terms]
        else:
            moving = self._encloser.plan(entries)
        self._count = 2 * len(moving)
        return moving

    def extreme(self, entry: Entry, sign: int) -> tuple[Fraction, Extreme]:
        """Return an entry's least value for the sign 1, or its greatest for -1, and the proof."""
        self._done += 1
        if self._encloser is not None:
            self._budget.check(f"bound {self._done:,} of {self._count:,}")
            if enclosed := self._encloser.extreme(entry, sign):
                return enclosed
        polytope = self._polytope
        try:
            self._budget.check(f"bound {self._done:,} of {self._count:,}")
            value, proof = self._exact(polytope, entry, sign)
        except OutOfBudget as error:
            raise advised(error, self._within) from None
        return outward(value, self._within, -sign), proof

    def _exact(self, polytope: Polytope, entry: Entry, sign: int) -> tuple[Fraction, Extreme]:
        constant, scale = polytope.constant(entry), polytope.scale(entry[0])
        if sign > 0 and (not constant or entry in self._zero_in):
            return _ZERO, Extreme(
                self._zero_in[entry] if constant else 0, Multipliers((entry,), (1,))
            )
        factor = polytope.factor_of(entry)
        best = factor.least(factor.form(entry, sign), self._budget)
        member = self._numbers.setdefault((factor.states[0], best.point), len(self.members))
        if member == len(self.members):
            self.members.append(factor.offset(best.point))
        binding = {e: y for e, y in zip(factor.entries, best.dual.numerators) if y}
        self._zero_in.update(dict.fromkeys(binding, member))
        numerators = tuple([y * polytope.scale(i) for (i, _), y in binding.items()])
        dual = Multipliers(tuple(binding), numerators, best.dual.denominator * scale)
        return (constant + sign * best.value) / scale, Extreme(member, dual)
