"""The fractions behind rounded decimals: the float reading, and the simplest fraction nearby."""

import re
from fractions import Fraction

Ratio = tuple[int, int]

DOUBLE = 53
"""The bits in the significand of a double."""

MAX_DENOMINATOR = 10**6
_UNITS = 4
# By significand: the fewest and the most digits that betray rounding, and the largest denominator.
_PRECISIONS = {DOUBLE: (14, 17, MAX_DENOMINATOR), 24: (6, 9, 1000), 11: (3, 5, 12)}
_DECIMAL = re.compile(r"\s*([-+\u2212]?)([0-9]{0,40})\.([0-9]{0,60})(?:[eE]([-+]?[0-9]{1,3}))?\s*")


def simplest_ratio(low: Ratio, high: Ratio) -> Ratio:
    """Return the fraction with the least denominator strictly between 0 <= low < high.

    >>> simplest_ratio((332, 1000), (334, 1000))
    (1, 3)
    """
    (a, b), (c, d) = low, high
    p, q, last_p, last_q = 1, 0, 0, 1
    while True:
        whole = a // b
        if (whole + 1) * d < c:
            return p * (whole + 1) + last_p, q * (whole + 1) + last_q
        p, q, last_p, last_q = p * whole + last_p, q * whole + last_q, p, q
        a, b, c, d = d, c - whole * d, b, a - whole * b


def simplest_near(value: Fraction, tolerance: Fraction) -> Fraction:
    """Return the fraction with the least denominator that is less than `tolerance` away."""
    if abs(value) < tolerance:
        return Fraction(0)
    low, high = abs(value) - tolerance, abs(value) + tolerance
    p, q = simplest_ratio(low.as_integer_ratio(), high.as_integer_ratio())
    return Fraction(p if value > 0 else -p, q)


def precision_of(value: object) -> int:
    """Return the significand bits of a numpy float, array or dtype, or else of a double."""
    return {2: 11, 4: 24}.get(getattr(value, "itemsize", 8), DOUBLE)


def float_reading(text: str, bits: int = DOUBLE, *, in_row: bool = False) -> Ratio | None:
    """Return the short fraction that a printed float stands for, if it is not the decimal itself.

    A probability `in_row` may also carry the rounding error of 1 - p. Any other number has no row
    sum to confirm it, so its denominator must be short enough to make a coincidence unlikely.

    >>> float_reading("0.33333333333333337"), float_reading("0.333"), float_reading("0.5")
    ((1, 3), None, None)
    """
    fewest, most, limit = _PRECISIONS[bits]
    if len(text) <= fewest or (match := _DECIMAL.fullmatch(text)) is None:
        return None
    sign, whole, decimals, exponent = match.groups()
    digits = (whole + decimals).lstrip("0")
    places = len(decimals) - int(exponent or 0)
    # numpy's savetxt and C's %.18e print a double with 19 digits.
    if not fewest <= len(digits) <= (19 if exponent and bits == DOUBLE else most) or places <= 0:
        return None
    top, bottom = int(digits) << bits, 10**places << bits
    slack = max(_UNITS << bits, _UNITS * int(digits), 10**places if in_row else 0)
    if slack >= top:
        return None
    p, q = simplest_ratio((top - slack, bottom), (top + slack, bottom))
    unconfirmed = not in_row and q > 12 and q * q * slack * 1000 > bottom
    if q > limit or unconfirmed or p * bottom == q * top:
        return None
    return (p if sign in "+" else -p), q
