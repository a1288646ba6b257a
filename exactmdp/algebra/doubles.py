"""The fractions behind rounded decimals: the float reading."""

import re
import sys
from functools import lru_cache
from math import gcd
from typing import Any, cast

from exactmdp.algebra.simplest import Ratio, simplest_ratio
from exactmdp.errors import InputError

DOUBLE = 53
"""The bits in the significand of a double."""

FLOAT_SIZED = 10**13
"""One over the largest gap that rounding a probability to 14 digits leaves."""

MAX_DENOMINATOR = 10**6
_UNITS = 4  # times 2^-bits of the value, which is two to four units in its last place
# By significand: the fewest and the most digits that betray rounding, and the largest denominator.
_PRECISIONS = {DOUBLE: (14, 17, MAX_DENOMINATOR), 24: (6, 9, 1000), 11: (3, 5, 12)}
_EXTENDED = 18, 36, MAX_DENOMINATOR
_DECIMAL = r"\s*([-+\u2212]?)([0-9]{0,40})\.([0-9]{0,60})(?:[eE]([-+]?[0-9]{1,3}))?\s*"


def float_text(value: Any) -> str:
    """Write a float of any width as its shortest decimal, and a whole one in full.

    Unlike `str`, this does not depend on numpy's print options. Other values give their `str`.

    >>> float_text(0.1), float_text(2.0**60), float_text("1/3")
    ('0.1', '1152921504606846976', '1/3')
    """
    if isinstance(value, float):
        text = float.__repr__(value)
    elif getattr(getattr(value, "dtype", None), "kind", "") == "f" and not value.ndim:
        text = _numpy_text(value[()])
    elif hasattr(value, "_mpf_"):
        return _mpmath_text(value)
    else:
        return str(value)
    if text.endswith(".0"):
        return f"{int(value)}.0" if value else text
    is_whole = "e+" in text and value % 1 == 0 and len(text.split("+")[1]) < 4
    return str(int(value)) if is_whole else text


def _mpmath_text(value: Any) -> str:
    """Write one of mpmath's floats, or of sympy's, which print fewer digits than they hold."""
    bits = value.context.prec if hasattr(value, "context") else getattr(value, "_prec", None)
    if bits == DOUBLE:
        return float_text(float(value))
    if bits and sys.modules["mpmath"].libmp.from_str(str(value), bits, "n") != value._mpf_:
        raise InputError(
            f"the {bits}-bit float near {float(value):.6g} holds more digits than it prints. Give "
            "a fraction, or a float of Python or numpy."
        )
    return str(value)


@lru_cache(maxsize=4096, typed=True)
def _numpy_text(value: Any) -> str:
    import numpy as np

    if value == 0 or 1e-4 <= abs(float(value)) < 1e16:
        return np.format_float_positional(value or abs(value), trim="0")
    return np.format_float_scientific(value, trim="-")


def precision_of(value: object) -> int:
    """Return the significand bits of a numpy float, array or dtype, or else of a double."""
    size = 8 if isinstance(value, str) else getattr(value, "itemsize", 8)
    if size > 8 and (dtype := getattr(value, "dtype", value)) == "longdouble":
        import numpy as np

        return int(np.finfo(cast(Any, dtype)).nmant) + 1
    return {2: 11, 4: 24}.get(size, DOUBLE)


def float_reading(
    text: str, bits: int | None = None, *, in_row: bool = False, padded: bool = False
) -> Ratio | None:
    """Return the short fraction that a printed float stands for, if it is not the decimal itself.

    A binary float of `bits` must lie within a few units in its own last place of the fraction.
    Without `bits` the text was printed from a double, and may also be the fraction rounded.

    A probability `in_row` may also carry the rounding error of 1 - p. Any other number has no row
    sum to confirm it, so its denominator must be short enough to make a coincidence unlikely.
    With `padded`, a short decimal is taken to have lost its trailing zeros in printing.

    >>> float_reading("0.33333333333333337"), float_reading("0.333"), float_reading("0.5")
    ((1, 3), None, None)
    """
    printed, bits = bits is None, bits or DOUBLE
    fewest, most, limit = _PRECISIONS.get(bits, _EXTENDED)
    if (len(text) <= fewest and not padded) or (match := re.fullmatch(_DECIMAL, text)) is None:
        return None
    sign, whole, decimals, exponent = match.groups()
    digits = (whole + decimals).lstrip("0")
    zeros = max(0, fewest - len(digits)) if padded and digits else 0
    places = len(decimals) + zeros - int(exponent or 0)
    # numpy's savetxt and C's %.18e print a double with 19 digits.
    most = 19 if exponent and bits == DOUBLE else most
    if not fewest <= len(digits) + zeros <= most or places <= 0:
        return None
    units = int(digits) * 10**zeros
    top, bottom = units << bits, 10**places << bits
    # The fraction was rounded twice: to a double, and then to the digits that were printed.
    rounding = units + (1 << bits - 1) if printed else 0
    slack = max(rounding, _UNITS * units, 10**places if in_row else 0)
    if slack >= top or top % bottom == 0:
        return None
    p, q = simplest_ratio((top - slack, bottom), (top + slack, bottom))
    unconfirmed = not in_row and q * q * slack * 1000 > bottom
    if q > limit or unconfirmed or p * bottom == q * top:
        return None
    return (p if sign in "+" else -p), q


def reading_over(text: str, denominator: int) -> Ratio | None:
    """Return a probability's float reading if it has this denominator: a shortcut within a row.

    Fractions with short denominators lie much further apart than doubles, so one that rounds to
    the same double as the text is the one that `float_reading` finds.

    >>> reading_over("0.16666666666666666", 12), reading_over("0.14285714285714285", 12)
    ((1, 6), None)
    """
    digits = text[2:].lstrip("0")
    if not (text.startswith("0.") and 14 <= len(digits) <= 17 and len(text) < 30):
        return None
    if denominator > MAX_DENOMINATOR or not (digits.isascii() and digits.isdigit()):
        return None
    value = float(text)
    p = round(value * denominator)
    divisor = gcd(p, denominator)
    q = denominator // divisor
    return (p // divisor, q) if p / denominator == value and 10**20 % q else None
