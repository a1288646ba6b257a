"""The simplest fraction in an interval."""

from fractions import Fraction

Ratio = tuple[int, int]
"""A numerator and a positive denominator, not always in lowest terms."""


def simplest_ratio(low: Ratio, high: Ratio) -> Ratio:
    """Return the fraction with the least denominator strictly between 0 <= low < high.

    (1, 0) is infinity.

    >>> simplest_ratio((332, 1000), (334, 1000))
    (1, 3)
    """
    (a, b), (c, d) = low, high
    # Follow the continued fraction that both bounds share, with its last two convergents.
    p, q, last_p, last_q = 1, 0, 0, 1
    while True:
        whole = a // b
        if (whole + 1) * d < c:
            return p * (whole + 1) + last_p, q * (whole + 1) + last_q
        p, q, last_p, last_q = p * whole + last_p, q * whole + last_q, p, q
        a, b, c, d = d, c - whole * d, b, a - whole * b


def simplest_between(low: Fraction, high: Fraction | None) -> Fraction:
    """Return the fraction with the least terms strictly between the bounds. None is infinity.

    >>> simplest_between(Fraction(3, 10), Fraction(1, 2))
    Fraction(1, 3)
    """
    if high is not None and high <= 0:
        return -simplest_between(-high, -low)
    if low < 0:
        return Fraction(0)
    top = (1, 0) if high is None else high.as_integer_ratio()
    return Fraction(*simplest_ratio(low.as_integer_ratio(), top))


def simplest_within(low: Fraction | None, high: Fraction | None) -> Fraction:
    """Return `simplest_between`, where either end may be open.

    >>> simplest_within(None, Fraction(-3, 2))
    Fraction(-2, 1)
    """
    if low is not None:
        return simplest_between(low, high)
    return Fraction(0) if high is None else -simplest_between(-high, None)
