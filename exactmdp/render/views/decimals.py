"""The ends of an enclosure, which are short decimals."""

from decimal import Decimal
from fractions import Fraction

from exactmdp.render.blocks import inline


def amount(value: Fraction) -> str:
    """Write a number that is a short decimal as one, and any other as usual."""
    top, bottom = value.as_integer_ratio()
    if bottom.bit_length() < 400 and 10**120 % bottom == 0 and top.bit_length() < 40:
        written = Decimal(top) / bottom
        if written == value:
            return f"{written:g}"
    return inline(value)
