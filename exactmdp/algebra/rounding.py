"""Short decimals on the safe side of a number."""

import math
from fractions import Fraction


def decimal_unit(size: Fraction, digits: int) -> Fraction:
    """Return the power of ten that leaves a number of this size about so many digits."""
    exponent = math.log10(abs(size.numerator) or 1) - math.log10(size.denominator)
    return Fraction(10) ** (math.floor(exponent) + 1 - digits)


def rounded_down(value: Fraction, digits: int) -> Fraction:
    """Round towards minus infinity, to about so many significant digits.

    >>> rounded_down(Fraction(2, 3), 2), rounded_up(Fraction(2, 3), 2)
    (Fraction(33, 50), Fraction(67, 100))
    """
    unit = decimal_unit(value, digits)
    return value // unit * unit


def rounded_up(value: Fraction, digits: int) -> Fraction:
    """Round towards plus infinity, to about so many significant digits."""
    return -rounded_down(-value, digits)
