"""Regions of weights as polygons: on a strip, a triangle, a plane, or slices of a space."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from exactmdp.algebra.numbers import primitive
from exactmdp.budget import Budget
from exactmdp.cones.points import IntVector
from exactmdp.cones.rays import Generators
from exactmdp.cones.weights.cells import corners
from exactmdp.cones.weights.domain import Domain
from exactmdp.cones.weights.results import ByFeature, WeightListing, WeightRegion
from exactmdp.errors import InputError
from exactmdp.render.plots.lettering import STAR, equation, names
from exactmdp.render.plots.sheet import GREY, INK, ORANGE, SMALL, TINTS, Point, Sheet

MOST_FEATURES = 3
_SIDE, _PITCH = 190.0, 250.0
_Ends = tuple[Fraction, Fraction]
_Weights = Sequence[Fraction]


def real(value: Fraction) -> float:
    """Return a number as a coordinate."""
    if abs(value) > 10**150:
        raise InputError("a weight or a value is too large to draw.")
    return float(value)


def tint(number: int) -> str:
    """Return the colour of a numbered region."""
    return TINTS[number % len(TINTS)]


class _Piece(NamedTuple):
    number: int
    outline: list[Point]


def draw_maps(
    sheet: Sheet,
    listings: Sequence[WeightListing],
    titles: Sequence[str],
    witness: ByFeature | None = None,
) -> None:
    """Draw each listing's regions side by side. A policy has one number and colour in all."""
    domain = Domain(listings[0].query.family)
    if domain.size == 1:
        sheet.caption("The family holds a single reward, so there are no regions to draw.")
        return
    mark = None if witness is None else tuple(witness.values())
    view, numbers = _View(sheet, domain, listings, mark), dict[tuple[int, ...], int]()
    for listing in listings:
        for region in listing.found:
            numbers.setdefault(tuple(region.policy.chosen), len(numbers))
    top, levels = sheet.bottom, view.levels()
    for row, (listing, title) in enumerate(zip(listings, titles)):
        for column, level in enumerate(levels):
            pieces = [
                _Piece(numbers[tuple(region.policy.chosen)], outline)
                for region in listing.found
                if (outline := view.outline(region, level))
            ]
            stacked = len(levels) > 1 or view.dimension == 1
            top = sheet.bottom if stacked and row and not column else top
            view.draw((_PITCH * (column if stacked else row), top), title, level, pieces)
    counts = " and ".join(f"{len(listing.found):,}" for listing in listings)
    shared = f"There are {counts} regions, and those with one number have the same optimal policy."
    sheet.caption(
        shared if len(listings) > 1 else "The regions are numbered as they are listed.",
        "Only those with room for it show their number." if view.unnamed else "",
        "" if domain.family.bounded else "They go on beyond the frame wherever a range is open.",
        "" if mark is None else f"{STAR} is the witness.",
        *(f"The blank part was not searched: {x.reason}." for x in listings if x.reason),
    )


class _View:
    """A bounded window on the weights that vary."""

    def __init__(
        self, sheet: Sheet, domain: Domain, listings: Sequence[WeightListing], mark: _Weights | None
    ) -> None:
        self.sheet, self.domain, self.mark = sheet, domain, mark
        self.dimension, self.unnamed = domain.size - 1, False
        self.names = names(domain.family.names, 18)
        landmarks = [] if mark is None else [mark]
        if not domain.family.bounded and not domain.conical:
            for region in (region for listing in listings for region in listing.found):
                landmarks += self._corners(region.facets)
        self.window = [self._ends(j, [w[j] for w in landmarks]) for j in domain.free]

    def _corners(self, rows: Sequence[IntVector]) -> list[tuple[Fraction, ...]]:
        return corners(self.domain, Generators.everything(self.domain.size).cut(rows, Budget()))

    def _ends(self, j: int, seen: list[Fraction]) -> _Ends:
        allowed = self.domain.family.weights
        if allowed == "mixtures":
            return Fraction(0), Fraction(1)
        low, high = (None, None) if isinstance(allowed, str) else allowed[j]
        seen = [*seen, *(end for end in (low, high) if end is not None)] or [Fraction(0)]
        if self.domain.conical:
            reach = max([Fraction(1), *map(abs, self.mark or ())])
            seen = [-reach, reach]
        room = (max(seen) - min(seen)) / 5 or Fraction(1)
        return min(seen) - room if low is None else low, max(seen) + room if high is None else high

    def levels(self) -> list[Fraction | None]:
        """Return the values of a third weight at which to slice, if there is one."""
        if self.dimension < 3:
            return [None]
        low, high = self.window[2]
        middle = (low + high) / 2 if self.mark is None else self.mark[self.domain.free[2]]
        return [*sorted({low, middle, high})]

    def _walls(self, level: Fraction | None) -> Iterator[IntVector]:
        window = self.window if level is None else [*self.window[:2], (level, level)]
        for k, ends in enumerate(window):
            for sign, end in zip((1, -1), ends):
                row = [(c == k) - end * t for c, t in enumerate(self.domain.scale)]
                yield tuple(primitive([sign * x for x in row]))

    def _place(self, weights: _Weights) -> Point:
        x, y, *_ = [*(real(weights[j]) for j in self.domain.free), 0.5]
        if self.dimension == 1:
            return x, 0.5
        return (
            (y + (z := real(weights[2])) / 2, z * math.sqrt(0.75))
            if self.domain.mixtures
            else (x, y)
        )

    def outline(self, region: WeightRegion, level: Fraction | None) -> list[Point]:
        """Return the part of a region that shows, or nothing if that has no area."""
        points = list(map(self._place, self._corners([*region.facets, *self._walls(level)])))
        if self.dimension == 1:
            points = [(x, y) for x, _ in points for y in (0.0, 1.0)]
        if len(points) < 3:
            return []
        x, y = _middle(points)
        return sorted(points, key=lambda point: math.atan2(point[1] - y, point[0] - x))

    def draw(self, at: Point, title: str, level: Fraction | None, pieces: list[_Piece]) -> None:
        """Draw one map, with its corner at a point of the sheet."""
        sheet, strip = self.sheet, self.dimension == 1
        triangle = self.domain.mixtures and not strip
        size = (2 * _SIDE, 34.0) if strip else (_SIDE, _SIDE * (math.sqrt(0.75) if triangle else 1))
        if level is not None:
            title = ", ".join(filter(None, [title, equation(self.names[2], level)]))
        with sheet.chart(title or "weights", *size, at) as axes:
            if triangle:
                self._triangle(axes)
            else:
                self._frame(axes)
            axes.set_title(sheet.label(title), loc="left", fontweight="bold")
            outlines, colours = [p.outline for p in pieces], [tint(p.number) for p in pieces]
            width = 0.6 if len(pieces) < 60 else 0.25
            polygons = PolyCollection(
                outlines, facecolors=colours, edgecolors=INK, linewidths=width
            )
            axes.add_collection(polygons, autolim=False)
            self._name(axes, size, pieces)
            if self.mark is not None and level in (None, self.mark[-1]):
                x, y = self._place(self.mark)
                axes.plot(x, y, "*", color=ORANGE, mec="white", ms=14, clip_on=False, zorder=5)

    def _triangle(self, axes: Axes) -> None:
        axes.set(xlim=(0, 1), ylim=(0, math.sqrt(0.75)))
        axes.set_axis_off()
        places = [(0, -0.06, "left"), (1, -0.06, "right"), (0.54, 0.85, "left")]
        for name, (x, y, side) in zip(self.names, places):
            axes.text(x, y, self.sheet.label(f"{name} = 1"), ha=side, va="center", color=GREY)

    def _frame(self, axes: Axes) -> None:
        shown = [self.names[j] for j in self.domain.free]
        rest = f"; {shown[1]} has the rest" if self.domain.mixtures else ""
        axes.grid(False)
        axes.set_xlim(*map(real, self.window[0]))
        axes.set_xlabel(self.sheet.label(f"weight of {shown[0]}{rest}"))
        if self.dimension == 1:
            axes.set(ylim=(0, 1), yticks=[])
        else:
            axes.set_ylim(*map(real, self.window[1]))
            axes.set_ylabel(self.sheet.label(f"weight of {shown[1]}"))

    def _name(self, axes: Axes, size: Point, pieces: list[_Piece]) -> None:
        """Write the number of each region that has room for it."""
        (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
        unit = (right - left) / size[0], (top - bottom) / size[1]
        # A slice that lies in a wall shows both its sides in one place.
        shown = {tuple(piece.outline): piece for piece in pieces}
        for number, outline in shown.values():
            (x, y), text = _middle(outline), str(number + 1)
            across, up = (self.sheet.width(text, size=SMALL) / 2 + 1) * unit[0], 4 * unit[1]
            box = [(x + a, y + b) for a in (-across, across) for b in (-up, up)]
            if all(_holds(outline, corner) for corner in box):
                axes.text(x, y, text, ha="center", va="center_baseline", in_layout=False)
            else:
                self.unnamed = True


def _middle(points: Sequence[Point]) -> Point:
    return sum(x for x, _ in points) / len(points), sum(y for _, y in points) / len(points)


def _holds(outline: list[Point], point: Point) -> bool:
    x, y = point
    edges = zip(outline, [*outline[1:], outline[0]])
    return all((c - a) * (y - b) > (d - b) * (x - a) for (a, b), (c, d) in edges)
