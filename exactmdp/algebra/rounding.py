"""The size of numbers, and short decimals on their safe side."""

import math
from collections.abc import Iterable
from fractions import Fraction


def binary_size(ratios: Iterable[tuple[int, int]]) -> int:
    """Return about the binary logarithm of the quotient that is largest in size; 0 if all are 0.

    >>> binary_size([(0, 1), (-1, 8), (1, 1024)])
    -3
    """
    return max((p.bit_length() - q.bit_length() for p, q in ratios if p), default=0)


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
