"""The simplest fraction in an interval."""

from fractions import Fraction


def simplest_between(low: Fraction, high: Fraction | None) -> Fraction:
    """Return the fraction with the least terms strictly between the bounds. None is infinity.

    >>> simplest_between(Fraction(3, 10), Fraction(1, 2))
    Fraction(1, 3)
    """
    if high is not None and high <= 0:
        return -simplest_between(-high, -low)
    if low < 0:
        return Fraction(0)
    a, b = low.as_integer_ratio()
    c, d = (1, 0) if high is None else high.as_integer_ratio()
    # Follow the continued fraction that both bounds share, with its last two convergents.
    p, q, p_before, q_before = 1, 0, 0, 1
    while (a // b + 1) * d >= c:
        whole = a // b
        p, q, p_before, q_before = whole * p + p_before, whole * q + q_before, p, q
        a, b, c, d = d, c - whole * d, b, a - whole * b
    whole = a // b + 1
    return Fraction(whole * p + p_before, whole * q + q_before)
