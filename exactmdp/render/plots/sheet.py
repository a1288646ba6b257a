"""A page to draw on, measured in points with y downward, that grows to hold what is drawn."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D

from exactmdp.render.plots.lettering import Lettering
from exactmdp.render.plots.picture import Picture

Point = tuple[float, float]
Side = Literal["left", "center", "right"]

# The hues are from Okabe and Ito's palette for colour-blind readers.
INK, GREY, RULE = "#1a1a1a", "#595959", "#c8c8c8"
BLUE, ORANGE = "#0072b2", "#c25400"
HUES = (BLUE, "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
TINTS = ("#b4dcf5", "#f7d591", "#a3dccb", "#e9c3d8", "#f8f3ad", "#d9d9d9")

SIZE, SMALL = 10.0, 8.5
LEADING = 1.3
GAP = 16.0
_MARGIN = 10.0
_LEAST_WIDTH = 400.0


class Box(NamedTuple):
    """A rectangle on the sheet."""

    left: float
    top: float
    right: float
    bottom: float

    @staticmethod
    def around(centre: Point, width: float, height: float) -> "Box":
        x, y = centre
        return Box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def corners(self) -> list[Point]:
        left, top, right, bottom = self
        return [(left, top), (right, top), (right, bottom), (left, bottom)]

    def meets(self, other: "Box", slack: float = 1.5) -> bool:
        return (
            self.left - slack < other.right
            and other.left - slack < self.right
            and self.top - slack < other.bottom
            and other.top - slack < self.bottom
        )


class Sheet:
    """Draws on one pair of axes that fills the figure, so that no layout engine has to run."""

    def __init__(self) -> None:
        self.figure = Picture(facecolor="white")
        self.figure.set_layout_engine("none")
        self.axes = self.figure.add_axes((0, 0, 1, 1))
        self.axes.set_axis_off()
        self.axes.set_autoscale_on(False)
        self.lettering = Lettering()
        self.extent = Box(0, 0, 0, 0)
        self._taken: list[Box] = []
        self._title: Sequence[str] = ()

    @property
    def bottom(self) -> float:
        """The height at which the next panel starts."""
        return self.extent.bottom + GAP

    def cover(self, points: Iterable[Point]) -> None:
        """Grow the sheet to hold these points."""
        xs, ys = zip(*points, self.extent[:2], self.extent[2:])
        self.extent = Box(min(xs), min(ys), max(xs), max(ys))

    def reserve(self, box: Box) -> None:
        """Keep later labels off a box."""
        self._taken.append(box)
        self.cover(box.corners)

    def is_free(self, box: Box) -> bool:
        """Tell whether a box is clear of all text so far."""
        return not any(map(box.meets, self._taken))

    def width(self, *texts: str, size: float = SIZE, bold: bool = False) -> float:
        """Return the width of the widest text."""
        return max((self.lettering.width(text, size, bold) for text in texts), default=0)

    def box(self, at: Point, text: str, size: float = SIZE, side: Side = "center") -> Box:
        """Return where `text` would lie."""
        return _anchored(at, self.width(text, size=size), size, side)

    def text(
        self,
        at: Point,
        text: str,
        size: float = SIZE,
        side: Side = "center",
        *,
        colour: str = INK,
        bold: bool = False,
        upright: bool = False,
    ) -> Box:
        """Write one line, centred on the height of `at`, or `upright`, reading upward from it."""
        box = _anchored(at, self.width(text, size=size, bold=bold), size, side)
        x, y = at
        if upright:
            box = Box(x - size / 2, y - (box.right - x), x + size / 2, y + (x - box.left))
        base = (x + 0.34 * size, y) if upright else (x, y + 0.34 * size)
        if not text:
            return box
        self.axes.text(
            *base,
            self.lettering.spelled(text, bold),
            size=size,
            color=colour,
            family=self.lettering.families,
            weight="bold" if bold else "normal",
            ha=side,
            va="baseline",
            rotation=90 * upright,
            rotation_mode="anchor",
            parse_math=False,
            usetex=False,
        )
        self.reserve(box)
        return box

    def lines(self, paths: Sequence[Sequence[Point]], colour: Any = INK, **style: Any) -> None:
        """Draw open paths."""
        style = {"linewidths": 0.8, "zorder": 2} | style
        self.axes.add_collection(LineCollection(paths, colors=colour, **style), autolim=False)
        self.cover(point for path in paths for point in path)

    def shapes(self, polygons: Sequence[Sequence[Point]], fill: Any, **style: Any) -> None:
        """Draw filled polygons."""
        shapes = PolyCollection(polygons, facecolors=fill, edgecolors="none", zorder=1)
        shapes.set(**style)
        self.axes.add_collection(shapes, autolim=False)
        self.cover(point for polygon in polygons for point in polygon)

    def marks(
        self, points: Sequence[Point], marker: Any, size: float, fill: str, edge: str = "none"
    ) -> None:
        """Draw one marker at each point."""
        xs, ys = [x for x, _ in points], [y for _, y in points]
        line = Line2D(xs, ys, linestyle="none", marker=marker, markersize=size, zorder=4)
        line.set(markerfacecolor=fill, markeredgecolor=edge, markeredgewidth=0.9)
        self.axes.add_line(line)
        self.cover((x + d, y + d) for x, y in points for d in (-size / 2, size / 2))

    def title(self, *lines: str) -> None:
        """Set the lines that will head the sheet, once its width is known."""
        self._title = lines
        self.figure.set_label("; ".join(lines))

    def heading(self, text: str) -> float:
        """Start a panel, and return the height at which its drawing starts."""
        return self.text((0, self.bottom + 4), text, SIZE, "left", bold=True).bottom + 10

    def caption(self, *sentences: str) -> None:
        """Write a paragraph under everything so far."""
        top = self.extent.bottom + 13
        for k, line in enumerate(self._wrapped(" ".join(filter(None, sentences)), SMALL)):
            self.text((0, top + k * SMALL * 1.4), line, SMALL, "left", colour=GREY)

    def _wrapped(self, text: str, size: float, bold: bool = False) -> list[str]:
        return self.lettering.wrapped(text, max(self.extent.right, _LEAST_WIDTH), size, bold)

    def finish(self) -> Picture:
        """Write the title, and fit the figure to the drawing."""
        lines = [line for text in self._title for line in self._wrapped(text, 11.5, True)]
        for k, line in enumerate(reversed(lines)):
            self.text((0, -6 - 16 * k), line, 11.5, "left", bold=True)
        left, top, right, bottom = self.extent
        self.axes.set_xlim(left - _MARGIN, right + _MARGIN)
        self.axes.set_ylim(bottom + _MARGIN, top - _MARGIN)
        width, height = right - left + 2 * _MARGIN, bottom - top + 2 * _MARGIN
        self.figure.set_size_inches(width / 72, height / 72)
        return self.figure


def _anchored(at: Point, width: float, size: float, side: Side) -> Box:
    shift = {"left": width / 2, "center": 0, "right": -width / 2}[side]
    return Box.around((at[0] + shift, at[1]), width, size * 1.1)
