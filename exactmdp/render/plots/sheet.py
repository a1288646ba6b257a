"""A page to draw on, measured in points with y downward, that grows to hold what is drawn."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib import rc_context
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox, BboxTransformFrom

from exactmdp.render.plots.lettering import HINTING, Lettering

Point = tuple[float, float]
Side = Literal["left", "center", "right"]

# The hues are from Okabe and Ito's palette for colour-blind readers.
INK, GREY, RULE = "#1a1a1a", "#595959", "#c8c8c8"
BLUE, ORANGE = "#0072b2", "#c25400"
HUES = (BLUE, "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
TINTS = ("#b4dcf5", "#f7d591", "#a3dccb", "#e9c3d8", "#f8f3ad", "#d9d9d9")

SIZE, SMALL = 10.0, 8.5
LEADING = 1.3
BASELINE = 0.34  # below the middle of a line, in ems
GAP = 16.0
_MARGIN = 10.0
_LEAST_WIDTH = 400.0
_CELLS: dict[str, Any] = {"origin": "upper", "aspect": "auto", "interpolation": "none"}
_CHART_STYLE: dict[Any, Any] = {
    **dict.fromkeys(["font.size", "xtick.labelsize", "ytick.labelsize", "legend.fontsize"], SMALL),
    **dict.fromkeys(["axes.edgecolor", "xtick.color", "ytick.color"], GREY),
    **dict.fromkeys(["text.color", "axes.labelcolor"], INK),
    **dict.fromkeys(["axes.spines.top", "axes.spines.right", "legend.frameon"], False),
    **dict.fromkeys(["xtick.bottom", "ytick.left", "text.usetex"], False),
    **dict.fromkeys(["axes.grid", "axes.axisbelow", "text.parse_math"], True),
    "axes.facecolor": "none",
    "axes.labelsize": SIZE,
    "axes.titley": 1,  # a fixed height saves measuring every tick at every drawing
    "grid.color": RULE,
    "grid.linewidth": 0.4,
}
_DPI = 200
_UNDATED: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": None, "Type": None, "Format": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
    "png": {"Software": None},
}


class Picture(Figure):
    """A matplotlib figure that shows itself in a notebook without pyplot."""

    def encode(self, extension: str, dpi: float = _DPI) -> bytes:
        """Return the figure as an "svg", "png" or "pdf" file with no date and nothing random."""
        stream = BytesIO()
        with rc_context({"svg.hashsalt": "exactmdp"}):
            self.savefig(stream, format=extension, dpi=dpi, metadata=_UNDATED[extension])
        return stream.getvalue()

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self.encode("png", 192), {"width": round(self.get_figwidth() * 96)}


class Extent(NamedTuple):
    """A rectangle on the sheet."""

    left: float
    top: float
    right: float
    bottom: float

    @staticmethod
    def around(centre: Point, width: float, height: float) -> "Extent":
        x, y = centre
        return Extent(x - width / 2, y - height / 2, x + width / 2, y + height / 2)

    @staticmethod
    def holding(*points: Point) -> "Extent":
        xs, ys = zip(*points)
        return Extent(min(xs), min(ys), max(xs), max(ys))

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def corners(self) -> list[Point]:
        left, top, right, bottom = self
        return [(left, top), (right, top), (right, bottom), (left, bottom)]

    def meets(self, other: "Extent", slack: float = 1.5) -> bool:
        across = self.left - slack < other.right and other.left - slack < self.right
        return across and self.top - slack < other.bottom and other.top - slack < self.bottom


class Sheet:
    """Lays out charts, and a canvas for diagrams and text, so that no layout engine has to run."""

    def __init__(self) -> None:
        self.figure = Picture(figsize=(1, 1), facecolor="white")
        self.figure.set_layout_engine("none")
        self._page = Bbox.unit()
        self._canvas = BboxTransformFrom(self._page) + self.figure.transFigure
        self._images: Axes | None = None
        self._frames: dict[Axes, Extent] = {}
        self.lettering = Lettering()
        self.extent = Extent(0, 0, 0, 0)
        self._taken: list[Extent] = []
        self._title: Sequence[str] = ()

    @property
    def bottom(self) -> float:
        """The height at which the next panel starts."""
        return self.extent.bottom + GAP

    def cover(self, points: Iterable[Point]) -> None:
        """Grow the sheet to hold these points."""
        self.extent = Extent.holding(*points, *self.extent.corners)

    def reserve(self, box: Extent) -> None:
        """Keep later labels off a box."""
        self._taken.append(box)
        self.cover(box.corners)

    def is_free(self, box: Extent) -> bool:
        """Tell whether a box is clear of all text so far."""
        return not any(map(box.meets, self._taken))

    def width(self, *texts: str, size: float = SIZE, bold: bool = False) -> float:
        """Return the width of the widest text."""
        return max((self.lettering.width(text, size, bold) for text in texts), default=0)

    def box(self, at: Point, text: str, size: float = SIZE) -> Extent:
        """Return where a centred `text` would lie."""
        return Extent.around(at, self.width(text, size=size), size * 1.1)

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
    ) -> Extent:
        """Write one line, centred on the height of `at`, or `upright`, reading upward from it."""
        (x, y), width = at, self.width(text, size=size, bold=bold)
        back = {"left": 0, "center": width / 2, "right": width}[side]
        box = Extent.around((x - back + width / 2, y), width, size * 1.1)
        start = x - back / HINTING, y + BASELINE * size
        if upright:
            box = Extent.around((x, y + back - width / 2), size, width)
            start = x + BASELINE * size, y + back / HINTING
        if text:
            self._add(self.lettering.line(start, text, size, colour, bold, 90 if upright else 0))
            self.reserve(box)
        return box

    def _add(self, artist: Artist) -> None:
        artist.set_transform(self._canvas)
        self.figure.add_artist(artist)

    def lines(self, paths: Sequence[Sequence[Point]], colour: Any = INK, **style: Any) -> None:
        """Draw open paths."""
        style = {"linewidths": 0.8, "zorder": 2} | style
        self._add(LineCollection(paths, colors=colour, **style))
        self.cover(point for path in paths for point in path)

    def shapes(self, polygons: Sequence[Sequence[Point]], fill: Any, **style: Any) -> None:
        """Draw filled polygons."""
        shapes = PolyCollection(polygons, facecolors=fill, edgecolors="none", zorder=1)
        shapes.set(**style)
        self._add(shapes)
        self.cover(point for polygon in polygons for point in polygon)

    def marks(
        self, points: Sequence[Point], marker: Any, size: float, fill: str, edge: str = "none"
    ) -> None:
        """Draw one marker at each point."""
        xs, ys = [x for x, _ in points], [y for _, y in points]
        line = Line2D(xs, ys, linestyle="none", marker=marker, markersize=size, zorder=4)
        line.set(markerfacecolor=fill, markeredgecolor=edge, markeredgewidth=0.9)
        self._add(line)
        self.cover((x + d, y + d) for x, y in points for d in (-size / 2, size / 2))

    def image(self, box: Extent, colours: np.ndarray) -> None:
        """Fill a box with an array of RGBA cells, and frame it."""
        if self._images is None:  # only axes keep an image's cells sharp in a vector file
            self._images = Axes(self.figure, (0, 0, 1, 1), label="images", navigate=False)
            self._images.set_axis_off()
        span = box.left, box.right, box.bottom, box.top
        self._images.imshow(colours, extent=span, **_CELLS)
        self.shapes([box.corners], "none", edgecolors=GREY, linewidths=0.5, zorder=2)

    @contextmanager
    def chart(
        self, name: str, width: float = 340, height: float = 180, at: Point | None = None
    ) -> Iterator[Axes]:
        """Add matplotlib axes of this size in points, below what is drawn or from the corner `at`.

        Plot in data coordinates inside the block, and pass users' text through `label`. The sheet
        then makes room for the ticks, titles and legend. `name` is the axes' `get_label()`.

        >>> sheet = Sheet()
        >>> with sheet.chart("prices") as axes:
        ...     bars = axes.barh([sheet.label("$1 or $2"), "free"], [3, 5])
        >>> sheet.finish().axes[0].get_label()
        'prices'
        """
        left, top = at or (0, self.bottom)
        with rc_context(_CHART_STYLE | {"font.family": self.lettering.families}):
            axes = self.figure.add_axes((0, 0, width / 72, height / 72), label=name)
            yield axes
            texts = [text for text in axes.texts if text.get_in_layout()]
            outside = [*texts, *filter(None, [axes.get_legend()])]
            ruler = RendererAgg(1, 1, self.figure.dpi)  # type: ignore[no-untyped-call]
            drawn = axes.get_tightbbox(ruler, bbox_extra_artists=outside) or axes.bbox
        x0, y0, x1, y1 = (x * 72 / self.figure.dpi for x in drawn.extents)
        self._frames[axes] = Extent(left - x0, top + y1 - height, left - x0 + width, top + y1)
        self.reserve(Extent(left, top, left + x1 - x0, top + y1 - y0))

    def label(self, text: str) -> str:
        """Return a text that a chart shows as it is: not as mathtext, nor hidden from a legend."""
        return re.sub("^_", " _", self.lettering.spelled(text)).replace("$", r"\$")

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
        left, top, right, bottom = left - _MARGIN, top - _MARGIN, right + _MARGIN, bottom + _MARGIN
        self._page.set_points(np.array([[left, bottom], [right, top]]))
        self.figure.set_size_inches((right - left) / 72, (bottom - top) / 72)
        for axes, frame in self._frames.items():
            corners = Bbox.from_extents(frame.left, frame.bottom, frame.right, frame.top)
            axes.set_position(corners.transformed(BboxTransformFrom(self._page)))
        if self._images is not None:  # last, so that a user finds the charts first
            self._images.set(xlim=(left, right), ylim=(bottom, top))
            self.figure.add_axes(self._images)
        return self.figure
