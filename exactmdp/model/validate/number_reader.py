"""How one input's numbers are read, and the record of every number not taken as written."""

import re
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from exactmdp.algebra.doubles import float_reading, float_text, precision_of
from exactmdp.algebra.numbers import Ratio, brief_text, fraction, is_float, to_fraction, to_ratio
from exactmdp.errors import InputError, is_on, option

_SHOWN = 6


class NumberReader:
    """The options for one input, and what was done under them.

    Python and numpy floats get the float reading unless `as_written`. Text gets it once `floats`
    is set, by the caller or by a row that is valid in no other way. `bits` is set where
    probabilities given as text spell binary floats of that precision, as those of an array do.

    A caller that lacks `as_written`, or `snap` and `normalize`, leaves them None, and no message
    then advises them.
    """

    action_first = False
    """Whether the input goes with transitions that were written with the action first."""

    def __init__(
        self,
        snap: Any = None,
        normalize: bool | None = None,
        as_written: bool | None = None,
        floats: bool = False,
    ) -> None:
        self.snap = None if snap is None else _tolerance(snap)
        self.normalize = is_on("normalize", normalize)
        self.offers_repairs = normalize is not None
        self.as_written = is_on("as_written", as_written)
        self.offers_as_written = as_written is not None
        self.floats = floats
        self.bits: int | None = None
        self.doubles: dict[str, Ratio] = {}
        self.counts_doubles = True  # False once a bulk reader has left some out of `doubles`
        self.names: set[str] = set()  # the parameters that some expression holds
        self.remarks: list[str] = []
        self.assumptions: list[str] = []
        self._known: dict[bool, dict[str, Fraction]] = {False: {}, True: {}}

    def assume(self, remark: str) -> None:
        """Record a choice about the layout, which is reported even if the input is then refused."""
        self.remarks.append(remark)
        self.assumptions.append(remark)

    def float_reading(
        self, value: Any, *, in_row: bool = False, padded: bool = False
    ) -> Ratio | None:
        """Return the float reading of a value, if that is in force and changes it."""
        if self.as_written or not (self.floats if isinstance(value, str) else is_float(value)):
            return None
        if isinstance(value, str):
            return float_reading(value, self.bits if in_row else None, in_row=in_row, padded=padded)
        return float_reading(float_text(value), precision_of(value), in_row=in_row, padded=padded)

    def number(self, value: Any) -> Fraction:
        """Read a number that is not a probability, and each distinct text once."""
        if type(value) is not str:
            return value if type(value) is Fraction else self._number(value)
        known = self._known[self.floats]
        if value not in known:
            known[value] = self._number(value)
        return known[value]

    def _number(self, value: Any) -> Fraction:
        if ratio := self.float_reading(value):
            self.doubles[float_text(value)] = ratio
        return fraction(*(ratio or to_ratio(value)))

    def record(self, values: Iterable[Any], changes: Iterable[Ratio | None]) -> None:
        """Record the float reading of those values that it changed."""
        self.doubles.update((float_text(x), new) for x, new in zip(values, changes) if new)

    def discount(self, value: Any) -> Fraction:
        """Read a discount, which is above 0 and at most 1."""
        if type(value).__name__ == "ndarray" and value.ndim == 0:
            value = value[()]  # an array without axes, as a .npz file gives
        try:
            near_one = self.float_reading(value) == (1, 1)
            discount = fraction(*to_ratio(value)) if near_one else self.number(value)
        except InputError as error:
            raise error.within("discount") from None
        if not 0 < discount <= 1:
            raise InputError(
                f"the discount is {brief_text(discount)}, but it must be above 0 and at most 1."
            )
        return discount

    def notes(self) -> tuple[str, ...]:
        """Report the float reading, and then everything else that was remarked on."""
        if not self.doubles:
            return tuple(self.remarks)
        shown = [
            f"{text} as {brief_text(fraction(*ratio))}"
            for (text, ratio), _ in zip(self.doubles.items(), range(_SHOWN))
        ]
        more = f" and {len(self.doubles) - _SHOWN:,} more" if len(self.doubles) > _SHOWN else ""
        if not self.counts_doubles:
            more = " and possibly others" if not more else more.replace("and", "and at least")
        way_out = f"{option('as_written', True)} turns this off."
        if not self.offers_as_written:
            way_out = "A Fraction is always taken as it is."
        return f"float reading: took {', '.join(shown)}{more}. {way_out}", *self.remarks


def float_readings(notes: Iterable[str]) -> list[str]:
    """Return what each note of a float reading says was taken, as in "0.33333334 as 1/3"."""
    found = (re.search(r"float reading: took ([^:]*)\. [^.:]*\.$", note) for note in notes)
    return [match[1] for match in found if match]


def _tolerance(snap: Any) -> Fraction:
    try:
        tolerance = to_fraction(snap)
    except InputError as error:
        raise error.within(option("snap")) from None
    if not 0 < tolerance < Fraction(1, 2):
        raise InputError(
            f"{option('snap')} takes a tolerance above 0 and below 1/2, such as 0.001."
        )
    return tolerance
