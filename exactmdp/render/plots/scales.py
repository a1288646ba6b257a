"""Exact numbers of any size as positions and shades."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, to_hex

from exactmdp.algebra.numbers import Number
from exactmdp.render.plots.lettering import numeral
from exactmdp.render.plots.sheet import GREY, INK, RULE, SMALL, Box, Point, Sheet

# Each ramp darkens steadily, and starts far enough from white to tell the least entry from 0.
BLUES = LinearSegmentedColormap.from_list("blues", ["#d3e6f5", "#5ea6d6", "#08306b"])
ORANGES = LinearSegmentedColormap.from_list("oranges", ["#fddcb5", "#f08a2c", "#7a2a04"])


def shade(ramp: LinearSegmentedColormap, share: float) -> tuple[str, str]:
    """Return a fill, and the colour of text that can be read on it."""
    return to_hex(ramp(float(share))), INK if share < 0.66 else "white"


def ratio(top: Number, bottom: Number) -> float:
    """Divide numbers beyond the range of floats, whose quotient is within it, with no gcd."""
    return top.numerator * bottom.denominator / (top.denominator * bottom.numerator)


def magnitude(value: Number) -> int:
    """Return the exponent of a positive number's leading digit, give or take a rounding."""
    return math.floor(math.log10(value.numerator) - math.log10(value.denominator))


@dataclass(frozen=True)
class Scale:
    """The numbers from `low` to `high`, laid from 0 to 1."""

    low: Number
    high: Number

    def share(self, value: Number) -> float:
        return ratio(value - self.low, self.high - self.low) if self.high > self.low else 0.5

    def ticks(self) -> list[tuple[float, str]]:
        """Return a few round numbers, with their places."""
        span = Fraction(self.high - self.low)
        if not span:
            return [(0.5, numeral(self.low))]
        unit = Fraction(10) ** (magnitude(span) - 1)
        step = next(unit * k for k in (2, 5, 10, 20, 50) if span <= 6 * unit * k)
        counts = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return [(self.share(k * step), numeral(k * step, 0, 6)) for k in counts]


UNIT = Scale(0, 1)


@dataclass(frozen=True)
class Chart:
    """A box whose points are given as shares of its width and, upward, of its height."""

    sheet: Sheet
    box: Box

    def at(self, x: float, y: float) -> Point:
        left, top, right, bottom = self.box
        return left + x * (right - left), bottom - y * (bottom - top)

    def x_axis(self, ticks: Sequence[tuple[float, str]], title: str = "") -> None:
        """Draw the lower edge, with a rule and a number at each tick that has room."""
        sheet, bottom = self.sheet, self.box.bottom
        sheet.lines([[self.at(0, 0), self.at(1, 0)]], GREY)
        self._rules([[self.at(x, 0), self.at(x, 1)] for x, _ in ticks])
        for x, text in ticks:
            place = self.at(x, 0)[0], bottom + 9
            if sheet.is_free(sheet.box(place, f" {text} ", SMALL)):
                sheet.text(place, text, SMALL, colour=GREY)
        if title:
            sheet.text((self.box.centre[0], bottom + 24), title)

    def y_axis(self, ticks: Sequence[tuple[float, str]], title: str) -> None:
        """Draw the left edge likewise. `margin` gives the room that this needs."""
        sheet, left = self.sheet, self.box.left
        sheet.lines([[self.at(0, 0), self.at(0, 1)]], GREY)
        self._rules([[self.at(0, y), self.at(1, y)] for y, _ in ticks])
        for y, text in ticks:
            sheet.text((left - 5, self.at(0, y)[1]), text, SMALL, "right", colour=GREY)
        sheet.text((left - margin(sheet, ticks) + 5, self.box.centre[1]), title, upright=True)

    def _rules(self, paths: Sequence[Sequence[Point]]) -> None:
        self.sheet.lines(paths, RULE, linewidths=0.4, zorder=0.5)


def margin(sheet: Sheet, ticks: Sequence[tuple[float, str]]) -> float:
    """Return the width of a vertical axis's numbers and title."""
    return sheet.width(*(text for _, text in ticks), size=SMALL) + 22


def image(sheet: Sheet, box: Box, colours: np.ndarray) -> None:
    """Fill a box with an array of RGBA cells, and frame it."""
    extent = box.left, box.right, box.bottom, box.top
    sheet.axes.imshow(colours, extent=extent, origin="upper", aspect="auto", interpolation="none")
    sheet.shapes([box.corners], "none", edgecolors=GREY, linewidths=0.5, zorder=2)


def colour_bar(
    sheet: Sheet, at: Point, width: float, ramp: LinearSegmentedColormap, ends: tuple[str, str]
) -> None:
    """Draw a ramp from `at` rightward, with the values at its ends."""
    x, y = at
    image(sheet, Box(x, y, x + width, y + 6), ramp(np.linspace(0, 1, 64)[None, :], bytes=True))
    sheet.text((x, y + 14), ends[0], SMALL, "left", colour=GREY)
    sheet.text((x + width, y + 14), ends[1], SMALL, "right", colour=GREY)
