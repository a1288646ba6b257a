"""Exact numbers of any size as floats and shades."""

import math
from fractions import Fraction

import numpy as np
from matplotlib.colors import LinearSegmentedColormap

from exactmdp.algebra.numbers import Number
from exactmdp.render.plots.lettering import numeral
from exactmdp.render.plots.sheet import GREY, SMALL, Extent, Point, Sheet

# Each ramp darkens steadily, and starts far enough from white to tell the least entry from 0.
BLUES = LinearSegmentedColormap.from_list("blues", ["#d3e6f5", "#5ea6d6", "#08306b"])
ORANGES = LinearSegmentedColormap.from_list("oranges", ["#fddcb5", "#f08a2c", "#7a2a04"])


def ratio(top: Number, bottom: Number) -> float:
    """Divide numbers beyond the range of floats, whose quotient is within it, with no gcd."""
    return top.numerator * bottom.denominator / (top.denominator * bottom.numerator)


def magnitude(value: Number) -> int:
    """Return the exponent of a positive number's leading digit, give or take a rounding."""
    return math.floor(math.log10(value.numerator) - math.log10(value.denominator))


def chart_unit(largest: Number, title: str) -> tuple[Fraction, str]:
    """Return the unit, usually 1, in which floats hold numbers up to this size, and the title."""
    exponent = magnitude(largest or 1)
    if abs(exponent) < 100:
        return Fraction(1), title
    unit = Fraction(10) ** exponent
    return unit, f"{title} / {numeral(unit)}"


def colour_bar(
    sheet: Sheet, at: Point, width: float, ramp: LinearSegmentedColormap, ends: tuple[str, str]
) -> None:
    """Draw a ramp from `at` rightward, with the values at its ends."""
    x, y = at
    sheet.image(Extent(x, y, x + width, y + 6), ramp(np.linspace(0, 1, 64)[None, :], bytes=True))
    sheet.text((x, y + 14), ends[0], SMALL, "left", colour=GREY)
    sheet.text((x + width, y + 14), ends[1], SMALL, "right", colour=GREY)
