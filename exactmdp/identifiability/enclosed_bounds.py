"""Proved enclosures of the least and greatest values of a probability, from guesses in floats."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from exactmdp.algebra.linear.arrays import Floats
from exactmdp.algebra.threads import one_thread
from exactmdp.budget import Budget
from exactmdp.errors import OutOfBudget
from exactmdp.identifiability.enclosures import outward
from exactmdp.identifiability.evidence import Extreme
from exactmdp.identifiability.interior import towards_least
from exactmdp.identifiability.members import Multipliers, Offset
from exactmdp.identifiability.patch import BITS, Patch, numerators
from exactmdp.identifiability.polytope import Entry

MAX_NUMBERS = 20_000_000
"""In the members and multipliers that prove the greatest values."""


class Encloser:
    """Finds one end after another, and adds to `members` those that come near them."""

    def __init__(self, patch: Patch, within: Fraction, members: list[Offset], budget: Budget):
        self._patch, self._within, self._members, self._budget = patch, within, members, budget
        self._place = {entry: k for k, entry in enumerate(patch.entries)}
        self._near_zero = np.full(len(self._place), -1)  # a member in which the entry is that small
        self._note_zeros(patch.shape.P, 0)

    def _note_zeros(self, values: Floats, member: int) -> None:
        self._near_zero[
            (values < float(min(self._within, Fraction(1))) / 2) & (self._near_zero < 0)
        ] = member

    def plan(self, entries: Sequence[Entry]) -> list[Entry]:
        """Return the entries that are not constant, unless their proofs are too much to hold."""
        moving = [entry for entry in entries if entry in self._place]
        most = MAX_NUMBERS // (len(self._place) + self._patch.shape.free.size)
        if len(moving) > most:
            raise OutOfBudget(
                f"that is {len(moving):,} ranges, and the limit for a class of this size is "
                f"{most:,}: name the states, rows or entries that you need"
            )
        return moving

    @one_thread()
    def extreme(self, entry: Entry, sign: int) -> tuple[Fraction, Extreme] | None:
        """Return a bound below the entry for the sign 1, or above it for -1, if a guess is good."""
        patch, within, k = self._patch, self._within, self._place[entry]
        zero = Multipliers((entry,), (1,))
        known = int(self._near_zero[k])
        if sign > 0 and known >= 0 and patch.value(self._members[known], entry) <= within:
            return Fraction(0), Extreme(known, zero)
        for guess in towards_least(patch.shape, k, sign, self._budget):
            if guess.gap > within / 2 or (found := patch.member(guess.D, within)) is None:
                continue
            attained, number = patch.value(found, entry), len(self._members)
            if sign > 0 and attained <= within:
                end, proof = Fraction(0), Extreme(number, zero)
            else:
                y = numerators(guess.multipliers)
                proof = Extreme(number, patch.weights(y), BITS)
                y[k] -= sign << BITS
                end = outward(-sign * patch.ceiling(y), within, -sign)
                if end > 1:  # the rest of the row is not negative
                    i, columns = entry[0], {*patch.columns, *patch.P.rows[entry[0]].columns}
                    rest = tuple((i, x) for x in sorted(columns - {entry[1]}))
                    end, proof = Fraction(1), Extreme(number, Multipliers(rest, (1,) * len(rest)))
            if abs(attained - end) <= within:
                self._members.append(found)
                self._note_zeros(patch.shape.P + patch.shape.change(guess.D), number)
                return end, proof
        return None
