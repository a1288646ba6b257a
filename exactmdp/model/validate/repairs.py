"""Rows that are not plainly valid: the float reading, the repairs on request, and the messages."""

from array import array
from collections.abc import Sequence
from fractions import Fraction
from itertools import compress, count, islice
from math import gcd, lcm
from typing import Any

from exactmdp.algebra.doubles import DOUBLE, FLOAT_SIZED, MAX_DENOMINATOR, float_text
from exactmdp.algebra.numbers import brief_text, decimal_text, fraction, to_ratio
from exactmdp.algebra.simplest import Ratio, simplest_between
from exactmdp.errors import InputError, option
from exactmdp.model.validate.float_rows import Changes, Distribution, FloatRows, replaced
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.row_forms import Faults, Line, Namer, Weights

_SHOWN = 6
_ADVISED = 200  # every faulty row is listed, but only the first are searched for likely fractions
_ROUNDED = 10**9  # a row over a shorter denominator holds no printed double


class Repairs:
    """Rereads lines in place, by the first of these that sums to 1.

    The order is: snapped, under the float reading, as written, normalized.
    """

    def __init__(
        self, lines: Sequence[Line], weights: Weights, reader: NumberReader, name: Namer
    ) -> None:
        self.lines = lines
        self.numerators, self.denominators = weights
        self.reader = reader
        self.name = name
        self.float_rows = FloatRows(reader)
        self.taken: dict[tuple[Any, ...], Distribution] = {}
        self.snapped: dict[Ratio, Ratio] = {}
        self.snaps: dict[str, tuple[Ratio, int, int]] = {}
        self.largest_snap = Fraction(0)
        self.sums: dict[int, Ratio] = {}

    def run(self, invalid: list[int], has_floats: bool, copies: Sequence[int]) -> Faults:
        """Repair what the options allow, and return the problems that remain."""
        suspects = (i for i in invalid if min(self.numerators[i] or [0]) < 0)
        faults = {i: problems for i in suspects if (problems := self._unreadable(i))}
        pending = set(invalid) - faults.keys()
        readable = [i for i in range(len(self.lines)) if i not in faults]
        if self.reader.snap:
            readable = [
                i for i in readable if not self._snap(i, self.reader.snap, i not in pending)
            ]
            pending.intersection_update(readable)
            self._report_snaps()
        if not self.reader.floats:
            self.reader.floats = True
            self.reader.floats = any(map(self._is_printed_text, sorted(pending)))
            self.float_rows = FloatRows(self.reader)
        if self.reader.floats or has_floats:
            pending.difference_update([i for i in readable if self._take_floats(i, has_floats)])
        for i in sorted(pending):
            if problems := self._negative(i) or self._normalize(i, len(faults) < _ADVISED):
                faults[i] = problems
        self._report_divisions(copies)
        return faults

    def _unreadable(self, i: int) -> list[str]:
        problems = []
        for k, (value, numerator) in enumerate(zip(self.lines[i], self.numerators[i])):
            try:
                if numerator < 0:
                    to_ratio(value)
            except InputError as error:
                problems.append(f"the probability of {self.name(i, k)}: {error}")
        return problems

    def _negative(self, i: int) -> list[str]:
        problems = []
        for k, p in enumerate(self.numerators[i]):
            if p < 0:
                value = brief_text(fraction(p, self.denominators[i]))
                problems.append(f"the probability of {self.name(i, k)} is negative: {value}.")
                if self.reader.offers_repairs and -p * FLOAT_SIZED < self.denominators[i]:
                    problems[-1] += f" If that is rounding, pass {option('snap', '1e-13')}."
        return problems

    def _replaced(self, i: int, changes: Changes) -> Distribution | None:
        weights = replaced(self.numerators[i], self.denominators[i], changes)
        return weights if weights and min(weights[0]) >= 0 else None

    def _written(self, i: int) -> tuple[Any, ...]:
        """Return a line's non-zero entries, as written. No repair touches a zero."""
        return tuple(compress(self.lines[i], self.numerators[i]))

    def _store(self, i: int, weights: Distribution) -> None:
        numerators, self.denominators[i] = weights
        if len(numerators) < len(self.numerators[i]):
            full = list(self.numerators[i])
            for k, numerator in zip(compress(count(), self.numerators[i]), numerators):
                full[k] = numerator
            numerators = tuple(full)
        self.numerators[i] = numerators

    def _floats(self, i: int) -> tuple[Changes, Distribution] | None:
        found = self.float_rows.read(self._written(i), self.numerators[i], self.denominators[i])
        return found if found and min(found[1][0]) >= 0 else None

    def _is_printed_text(self, i: int) -> bool:
        found = self._floats(i)
        if found is None:
            return False
        return any(isinstance(value, str) for value in compress(self._written(i), found[0]))

    def _take_floats(self, i: int, has_floats: bool) -> bool:
        if self.denominators[i] < _ROUNDED and not has_floats and (self.reader.bits or DOUBLE) > 24:
            return False
        line = self._written(i)
        # Floats of different precisions can be equal and yet be read differently.
        if has_floats or line not in self.taken:
            if (found := self._floats(i)) is None:
                return False
            changes, self.taken[line] = found
            self.reader.record(line, changes)
        self._store(i, self.taken[line])
        return True

    def _near(self, i: int, tolerance: Fraction) -> Changes:
        """Return the simplest fraction near each entry that is not already a short fraction."""
        changes: Changes = []
        for value, p in zip(self._written(i), filter(None, self.numerators[i])):
            divisor = gcd(p, self.denominators[i])
            old = p // divisor, self.denominators[i] // divisor
            is_fraction = "/" in value if isinstance(value, str) else hasattr(value, "denominator")
            if is_fraction and old[1] <= MAX_DENOMINATOR:
                changes.append(None)
                continue
            if old not in self.snapped:
                low, high = fraction(*old) - tolerance, fraction(*old) + tolerance
                self.snapped[old] = simplest_between(low, high).as_integer_ratio()
            changes.append(None if self.snapped[old] == old else self.snapped[old])
        return changes

    def _is_convincing(self, i: int, changes: Changes, tolerance: Fraction) -> bool:
        """Tell whether the new fractions are shorter than chance, and drop nothing but noise."""
        return all(
            2 * new[1] ** 2 * tolerance <= 1
            and (new[0] or old * FLOAT_SIZED < self.denominators[i])
            for new, old in zip(changes, filter(None, self.numerators[i]))
            if new
        )

    def _snap(self, i: int, tolerance: Fraction, valid: bool) -> bool:
        changes = self._near(i, tolerance)
        if valid and not self._is_convincing(i, changes, tolerance):
            return False
        if not any(changes) or (weights := self._replaced(i, changes)) is None:
            return False
        for value, new in zip(self._written(i), changes):
            if new:
                if _spelled(value) not in self.snaps:
                    change = abs(fraction(*new) - fraction(*to_ratio(value)))
                    self.largest_snap = max(self.largest_snap, change)
                _, first, times = self.snaps.get(_spelled(value), (new, i, 0))
                self.snaps[_spelled(value)] = new, first, times + 1
        self._store(i, weights)
        return True

    def _report_snaps(self) -> None:
        if not self.snaps:
            return
        shown = "; ".join(
            f"{text} to {brief_text(fraction(*new))} at {self.name(first, None)}"
            for text, (new, first, _) in islice(self.snaps.items(), _SHOWN)
        )
        total = sum(times for _, _, times in self.snaps.values())
        if len(self.snaps) > _SHOWN:
            shown += " and more"
        if total > 1:
            shown += f" ({total:,} entries in all)"
        if len(self.snaps) > 1:
            shown += f". The largest change is {decimal_text(self.largest_snap, 2)}"
        self.reader.remarks.append(f"snapped {shown}.")

    def _report_divisions(self, copies: Sequence[int]) -> None:
        def change(i: int) -> Fraction:
            total, unit = self.sums[i]
            return fraction(max(self.numerators[i]) * abs(total - unit), total * unit)

        if not self.sums:
            return
        i = max(self.sums, key=change)
        rows = sum(map(copies.__getitem__, self.sums)) if copies else len(self.sums)
        place, total = self.name(i, None), brief_text(fraction(*self.sums[i]))
        self.reader.remarks.append(
            f"normalized {place}: divided by its sum, {total}."
            if rows == 1
            else f"normalized {rows:,} rows: divided each by its sum. The largest change "
            f"to an entry is {decimal_text(change(i), 2)}, at {place}."
        )

    def _normalize(self, i: int, search: bool) -> list[str]:
        weight = sum(self.numerators[i])
        if not weight:
            return [
                "probabilities sum to 0, not 1. To make an action unavailable, leave its row out "
                "or, in an array, give it the reward -inf."
            ]
        if self.reader.normalize:
            self.sums[i], self.denominators[i] = (weight, self.denominators[i]), weight
            return []
        total = fraction(weight, self.denominators[i])
        advice = self._advice(i, total, search) if self.reader.offers_repairs else ""
        return [f"probabilities sum to {brief_text(total)}, not 1.{advice}"]

    def _advice(self, i: int, total: Fraction, search: bool) -> str:
        """Name the likely fractions, and the option that would repair the line."""
        gap, written = abs(total - 1), self._written(i)
        if search and len(written) <= 200 and gap < Fraction(1, 20):
            places = max(map(_places, written))
            single = places > 7 and (places <= 9 or all(map(_is_single, written)))
            for digits in (min(places, 13), 6) if single else (min(places, 13),):
                if digits >= 2 and (advice := self._likely(i, digits, digits == places)):
                    return advice
        normalize = option("normalize", True)
        if gap < Fraction(1, 10**6):
            return f" That is off by {decimal_text(gap, 2)}: {normalize} divides a row by its sum."
        if total > 1 and all(p % self.denominators[i] == 0 for p in self.numerators[i]):
            return f" If these are counts or percentages, {normalize} divides a row by its sum."
        return f" Correct the row, or pass {normalize} to divide it by its sum."

    def _likely(self, i: int, digits: int, typed: bool) -> str:
        """Suggest fractions that are shorter than chance and round, or cut, to what was typed."""
        self.snapped, unit = {}, Fraction(1, 10**digits)
        changes = self._near(i, unit)
        likely = {_spelled(v): new for v, new in zip(self._written(i), changes) if new}
        if not likely or self._replaced(i, changes) is None:
            return ""
        changed = ((old, new) for old, new in zip(self._written(i), changes) if new)
        gaps = (fraction(*new) - fraction(*to_ratio(old)) for old, new in changed)
        if not self._is_convincing(i, changes, unit) or (typed and min(gaps) < -unit / 2):
            return ""
        if _chance([new[1] for new in changes if new], unit) ** 2 > unit:
            return ""
        pairs = [(old, brief_text(fraction(*new))) for old, new in list(likely.items())[:4]]
        looks = ", ".join(f"{old} looks like {new}" for old, new in pairs)
        tolerance = f"{10.0**-digits:.{digits}f}" if digits < 5 else f"1e-{digits}"
        return f' {looks}. Write "{pairs[0][1]}", or pass {option("snap", tolerance)}.'


def _chance(denominators: list[int], tolerance: Fraction) -> Fraction:
    """Estimate how often random entries with a given sum lie this near to such short fractions.

    About q^k / k! rows of k entries have a common denominator of at most q, and each is near to a
    share (k - 1)! (2 tolerance)^(k - 1) of all rows.
    """
    k = max(2, len(denominators))
    return Fraction(lcm(*denominators)) ** k * (2 * tolerance) ** (k - 1) / k


def _is_single(value: Any) -> bool:
    """Tell whether a probability could be a single-precision float, printed as a double."""
    double = float(fraction(*to_ratio(value)))
    return array("f", [double])[0] == double


def _spelled(value: Any) -> str:
    exact = not isinstance(value, str) and hasattr(value, "denominator")
    return brief_text(fraction(*to_ratio(value))) if exact else float_text(value)[:200]


def _places(value: Any) -> int:
    """Count the decimal places to which a number was written."""
    if isinstance(value, str) and "/" in value:
        return 0
    bottom = to_ratio(value)[1]
    places = round((bottom.bit_length() - 0.5) * 0.30103)
    return places if bottom == 10**places else 0
