"""The regions of a kernel with two or three states, as wedges of a disc.

With two states the disc lies in the plane of rewards. With three it is that space seen along
(1, 1, 1), which loses nothing: adding a constant to a reward changes no action. Points of the
plane are complex numbers, with the imaginary part upward.
"""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass

from exactmdp.algebra.numbers import primitive
from exactmdp.cones import Region
from exactmdp.cones.points import IntVector, inner, negated
from exactmdp.model import Reward
from exactmdp.render.plots.sheet import GREY, INK, ORANGE, SIZE, SMALL, Extent, Point, Sheet

RADIUS = 72.0
_AXES = {2: (1 + 0j, 1j), 3: tuple(cmath.rect(1, math.radians(a)) for a in (90, 210, 330))}


def _direction(vector: Sequence[int]) -> complex:
    """Return the unit vector on which a reward is drawn, or 0 for the centre."""
    if len(vector) == 3:
        vector = [x - min(vector) for x in vector]
    largest = max(map(abs, vector))
    if not largest:
        return 0j
    z = sum(x / largest * axis for x, axis in zip(vector, _AXES[len(vector)]))
    return z / abs(z)


def _along(wall: IntVector) -> IntVector:
    """Return the direction of a wall that has the wall's positive side on its left."""
    if len(wall) == 2:
        return wall[1], -wall[0]
    a, b, c = wall
    return b - c, c - a, a - b


def span(region: Region) -> tuple[float, float]:
    """Return the angle at which a full-dimensional region starts, and the angle that it fills."""
    if not region.facets:
        return 0, 2 * math.pi
    first, last = region.facets[0], region.facets[-1]
    if inner(last, _along(first)) < 0:  # exact, so that a sliver is never turned inside out
        first, last = last, first
    start, end = _direction(_along(first)), _direction(negated(_along(last)))
    return cmath.phase(start), abs(cmath.phase(end / start))


@dataclass(frozen=True)
class Disc:
    """The plane of rewards, drawn around a point of the sheet."""

    sheet: Sheet
    centre: Point

    def at(self, z: complex) -> Point:
        return self.centre[0] + RADIUS * z.real, self.centre[1] - RADIUS * z.imag

    def _rim(self, start: float, angle: float) -> list[Point]:
        steps = 1 + int(angle * 20)
        return [self.at(cmath.rect(1, start + angle * k / steps)) for k in range(steps + 1)]

    def axes(self, names: Sequence[str]) -> None:
        """Draw the rim, and an axis for each state's reward."""
        sheet = self.sheet
        sheet.lines([self._rim(0, 2 * math.pi)], GREY, linewidths=0.5)
        for name, axis in zip(names, _AXES[len(names)]):
            tail = -axis if len(names) == 2 else 0j
            sheet.lines([[self.at(tail), self.at(1.08 * axis)]], GREY, lw=0.6, linestyles=":")
            head = [self.at(axis * z) for z in (1.14, 1.06 + 0.03j, 1.06 - 0.03j)]
            sheet.shapes([head], GREY)
            sheet.reserve(Extent.around(self.at(1.1 * axis), 5, 5))
            sheet.text(self._outside(1.16 * axis, name, SMALL), name, SMALL, colour=GREY)

    def _outside(self, z: complex, text: str, size: float) -> Point:
        """Return the centre of a text that starts at z and lies away from the disc."""
        (x, y), unit = self.at(z), z / abs(z)
        across = max(-1, min(1, 2 * unit.real)) * (self.sheet.width(text, size=size) / 2 + 1)
        return x + across, y - unit.imag * size * 0.7

    def fill(self, region: Region, colour: str) -> None:
        """Draw a region: a wedge, or the line, ray or point that a flat one leaves."""
        if not region.equations:
            outline = self._rim(*span(region)) + ([self.centre] if region.facets else [])
            self.sheet.shapes([outline], colour, edgecolors=INK, linewidths=0.7, joinstyle="round")
        elif len(region.equations) == 2:
            self.sheet.marks([self.centre], "o", 7, INK)
        else:
            line = _along(region.equations[0])
            ends = [v for v in (line, negated(line)) if all(inner(c, v) > 0 for c in region.facets)]
            self.sheet.lines([[self.centre, self.at(_direction(v))] for v in ends], linewidths=2.5)

    def within(self, region: Region, text: str) -> Point | None:
        """Return a place for a name inside a wedge, if it fits."""
        start, angle = span(region)
        if not region.facets:
            return self.at(0.3 - 0.3j) if self.sheet.width(text) < RADIUS else None
        for share, depth in ((u, d) for u in (0.5, 0.3, 0.7) for d in (0.58, 0.72, 0.84, 0.4)):
            at = self.at(cmath.rect(depth, start + share * angle))
            box = self.sheet.box(at, f"{text}.", SIZE)
            corners = [complex(x - self.centre[0], self.centre[1] - y) for x, y in box.corners]
            turned = [(cmath.phase(z) - start) % (2 * math.pi) for z in corners]
            if max(map(abs, corners)) < RADIUS and max(turned) < angle and self.sheet.is_free(box):
                return at
        return None

    def name(self, region: Region, text: str) -> None:
        """Name a wedge inside itself or, if it is too thin, at the end of a leader."""
        if at := self.within(region, text):
            self.sheet.text(at, text)
        else:
            start, angle = span(region)
            self._lead(cmath.rect(1, start + angle / 2), text)

    def _lead(self, rim: complex, text: str) -> None:
        turns = (sign * k / 20 for k in range(64) for sign in (1, -1))
        ends = [rim * cmath.rect(1.16, turn) for turn in turns]
        places = ((z, self._outside(z, text, SMALL)) for z in ends)
        for z, at in places:
            if self.sheet.is_free(self.sheet.box(at, text, SMALL)):
                self.sheet.lines([[self.at(0.97 * rim), self.at(1.04 * rim), self.at(z)]], lw=0.5)
                self.sheet.text(at, text, SMALL)
                return

    def star(self, reward: Reward) -> None:
        """Mark the direction of a state reward."""
        at = self.at(0.8 * _direction(primitive(reward.data)))
        self.sheet.marks([at], "*", 14, ORANGE, "white")
        self.sheet.reserve(Extent.around(at, 12, 12))
