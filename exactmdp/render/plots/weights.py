"""The regions of a family's weights, and its convex coverage set."""

from itertools import combinations
from typing import Any

from matplotlib.axes import Axes

from exactmdp.cones.weights.results import WeightListing, WeightRegions
from exactmdp.errors import InputError
from exactmdp.render.plots import draw
from exactmdp.render.plots.kernels import discount_text
from exactmdp.render.plots.lettering import names
from exactmdp.render.plots.sheet import GREY, INK, Extent, Point, Sheet
from exactmdp.render.plots.weight_maps import MOST_FEATURES, draw_maps, real, tint
from exactmdp.render.views.weights import headline

_MAX_NAMED = 24


@draw.register
def _regions(thing: WeightRegions | WeightListing, sheet: Sheet) -> None:
    if (count := len(thing.features)) > MOST_FEATURES:
        raise InputError(f"weights are drawn for up to {MOST_FEATURES} features, not {count:,}.")
    listing = thing.take() if isinstance(thing, WeightRegions) else thing
    title = headline(listing.query, len(listing.found), listing.reason).text
    sheet.title(title[0].upper() + title[1:] + discount_text(listing.query.kernel))
    if listing.query.start is not None and listing.found:
        _draw_front(sheet, listing)
    draw_maps(sheet, [listing], [""])


def _draw_front(sheet: Sheet, listing: WeightListing) -> None:
    """Plot the value vectors, for each pair of features."""
    points = [[real(x) for x in (region.values or {}).values()] for region in listing.found]
    labels, top = names(listing.features, 18), sheet.bottom
    pairs = list(combinations(range(len(labels)), 2))
    # With two mixed features, neighbours in weight are neighbours on the front.
    chain = len(pairs) == 1 and listing.query.family.weights == "mixtures" and listing.complete
    for column, (a, b) in enumerate(pairs):
        size = (350, 220) if len(pairs) == 1 else (170, 170)
        with sheet.chart("front", *size, (column * 240, top)) as axes:
            xs, ys = [point[a] for point in points], [point[b] for point in points]
            if chain:
                order = sorted(
                    range(len(xs)), key=lambda k: listing.found[k].interior[listing.features[0]]
                )
                axes.plot([xs[k] for k in order], [ys[k] for k in order], color=GREY, lw=0.8)
            colours = list(map(tint, range(len(points))))
            axes.scatter(xs, ys, 30, colours, edgecolors=INK, linewidths=0.6, zorder=3)
            axes.set_xlabel(sheet.label(f"value of {labels[a]}"))
            axes.set_ylabel(sheet.label(f"value of {labels[b]}"))
            axes.margins(0.08)
            _name_points(axes, size, xs, ys)
    if pairs:
        sheet.caption(
            "Each point is the value vector of one policy at the start. It is best for the "
            "weights below that have its number and colour."
        )


def _name_points(axes: Axes, size: Point, xs: list[float], ys: list[float]) -> None:
    """Number the points whose labels meet no other label, and no point."""
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    places = [
        ((x - left) / (right - left) * size[0], (y - bottom) / (top - bottom) * size[1])
        for x, y in zip(xs, ys)
    ]
    taken = [Extent.around(place, 3, 3) for place in places]
    for k, (x, y) in enumerate(places[:_MAX_NAMED]):
        for dx, dy in ((9, 7), (-9, -7), (9, -7), (-9, 7)):
            if not any(map((box := Extent.around((x + dx, y + dy), 9, 7)).meets, taken)):
                taken.append(box)
                style: dict[str, Any] = {
                    "textcoords": "offset points",
                    "ha": "center",
                    "va": "center",
                }
                axes.annotate(str(k + 1), (xs[k], ys[k]), (dx, dy), **style)
                break
