"""Regions of the weights of features."""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any

from exactmdp.algebra.numbers import integer_text
from exactmdp.cones.weights.results import WeightListing, WeightRegion, WeightRegions
from exactmdp.model.families import Features
from exactmdp.render.blocks import MAX_ROWS, Block, Headline, Text, counted, inline, some
from exactmdp.render.presenters import describe, document, sources
from exactmdp.render.views.cones import SHOWN_REGIONS, conditions, ending, policy_lines


@describe.register
def _region(region: WeightRegion) -> Iterator[Block]:
    return _blocks(region, "Region")


@describe.register
def _listing(thing: WeightRegions | WeightListing) -> Iterator[Block]:
    listing = thing.take(SHOWN_REGIONS) if isinstance(thing, WeightRegions) else thing
    yield headline(listing.query, len(listing.found), listing.reason)
    yield from preface(listing.query)
    for number, region in enumerate(listing.found, 1):
        yield from region_blocks(listing.query, region, number)


@document.register
def _listing_document(thing: WeightRegions | WeightListing) -> dict[str, Any]:
    listing = thing.take() if isinstance(thing, WeightRegions) else thing
    regions = list(map(_region_document, listing.found))
    return {**opening(listing.query), "regions": regions, **ending(listing.reason)}


@document.register
def _region_document(region: WeightRegion) -> dict[str, Any]:
    found: dict[str, Any] = {
        "policy": dict(region.policy),
        "inequalities": [list(map(integer_text, row)) for row in region.inequalities],
        "interior": region.interior,
    }
    optional = {"values": region.values, "base_value": region.base_value}
    return found | {key: value for key, value in optional.items() if value is not None}


@sources.register
def _sources(thing: WeightRegions | WeightListing) -> Iterable[object]:
    query = thing if isinstance(thing, WeightRegions) else thing.query
    return *query.family.notes, *query.notes, query.kernel


def opening(query: WeightRegions) -> dict[str, Any]:
    """Return the keys that come before the regions."""
    return {"features": query.features}


def preface(query: WeightRegions) -> Iterator[Block]:
    """Yield what comes before the regions."""
    yield family_text(query.family)


def headline(query: WeightRegions, count: int, reason: str | None) -> Headline:
    """Say what was found."""
    found = f"{counted(count, 'region')} of weights"
    if query.start is not None:
        found = f"{counted(count, 'value vector')} in the convex coverage set"
    return Headline(found) if reason is None else Headline(f"incomplete: {found}; {reason}", "open")


def family_text(family: Features) -> Text:
    """Say which rewards a family holds."""
    if isinstance(family.weights, str):
        allowed = "are free" if family.weights == "all" else "are not negative, and sum to 1"
    else:
        ranges = [_range(name, *ends) for name, ends in zip(family.names, family.weights)]
        allowed = f"have ranges: {some(ranges)}"
    base = "" if family.base is None else "the base plus "
    what = "cost" if family.minimize else "reward"
    return Text(
        f"The {what} is {base}a weighted sum of {some(family.names)}. The weights {allowed}."
    )


def _range(name: str, low: Fraction | None, high: Fraction | None) -> str:
    if low is None:
        return f"any {name}" if high is None else f"{name} <= {inline(high)}"
    if high is None:
        return f"{name} >= {inline(low)}"
    return (
        f"{name} = {inline(low)}" if low == high else f"{inline(low)} <= {name} <= {inline(high)}"
    )


def region_blocks(query: WeightRegions, region: WeightRegion, number: int) -> Iterator[Block]:
    """Explain one region of a list."""
    return _blocks(region, f"Region {number:,}")


def _named(numbers: Mapping[str, Fraction]) -> str:
    return some([f"{name} = {inline(x)}" for name, x in numbers.items()], MAX_ROWS)


def _blocks(region: WeightRegion, name: str) -> Iterator[Block]:
    walls = region.inequalities[: len(region.inequalities) - 2 * len(region.domain.equations())]
    yield Headline(f"{name}: {counted(len(walls), 'facet')}")
    if region.values is not None:
        base = "" if region.base_value is None else f", and {inline(region.base_value)} of the base"
        yield Text(f"Values at the start: {_named(region.values)}{base}.")
    yield from policy_lines(region.policy)
    yield Text(f"Weights inside: {_named(region.interior)}.")
    if walls:
        yield conditions([(row, ">=", "") for row in walls], [*region.features, None])
    else:
        yield Text("It holds all the weights.")
