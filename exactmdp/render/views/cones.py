"""Cones of rewards, and lists of regions."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from exactmdp.algebra.numbers import decimal_text, integer_text
from exactmdp.cones import Cone, Listing, Region, Regions
from exactmdp.model import Policy
from exactmdp.render.blocks import MAX_ROWS, Block, Headline, Text, counted, in_full, some, summary
from exactmdp.render.presenters import describe, document, sources

SHOWN_REGIONS = 8
_SHOWN_TERMS = 12
_LONG = 10**9  # an inequality with a longer coefficient is shown rounded


@describe.register
def _cone(cone: Cone) -> Iterator[Block]:
    return cone_blocks(cone, "Region" if isinstance(cone, Region) else "Cone")


@describe.register
def _listing(thing: Regions | Listing) -> Iterator[Block]:
    listing = thing.take(SHOWN_REGIONS) if isinstance(thing, Regions) else thing
    yield headline(listing.query, len(listing.found), listing.reason)
    for number, region in enumerate(listing.found, 1):
        yield from region_blocks(listing.query, region, number)


@document.register
def _listing_document(thing: Regions | Listing) -> dict[str, Any]:
    listing = thing.take() if isinstance(thing, Regions) else thing
    return {"regions": list(map(_cone_document, listing.found)), **ending(listing.reason)}


@sources.register
def _region_sources(region: Region) -> Iterable[object]:
    return region.kernel, region.policy


@sources.register
def _listing_sources(thing: Regions | Listing) -> Iterable[object]:
    query = thing if isinstance(thing, Regions) else thing.query
    return query.kernel, query.reward, query.policy


def opening(query: Regions) -> dict[str, Any]:
    """Return the keys that come before the regions."""
    return {}


def preface(query: Regions) -> Iterable[Block]:
    """Return what comes before the regions."""
    return ()


def ending(reason: str | None) -> dict[str, Any]:
    """Return the keys that say whether a list of regions is whole."""
    return {"complete": True} if reason is None else {"complete": False, "reason": reason}


def headline(query: Regions, count: int, reason: str | None) -> Headline:
    """Say what was found."""
    if query.policy is not None and reason is None:
        if query.reward is None:
            return Headline("the state rewards for which the policy is optimal")
        if count:
            return Headline("the policy's region contains the reward", "yes")
        return Headline("the policy's region does not contain the reward", "no")
    found = counted(count, "region" if query.policy is not None else "full-dimensional region")
    found += " of state rewards" if query.reward is None else " containing the reward"
    return Headline(found) if reason is None else Headline(f"incomplete: {found}; {reason}", "open")


def region_blocks(query: Regions, region: Region, number: int) -> Iterator[Block]:
    """Explain one region of a list."""
    return cone_blocks(region, "Region" if query.policy is not None else f"Region {number:,}")


def cone_blocks(cone: Cone, name: str) -> Iterator[Block]:
    """Explain a cone: its size, a reward inside it, and its conditions."""
    size = f"{name}: dimension {cone.dimension:,} of {len(cone.coordinates):,}"
    yield Headline(f"{size}, {counted(len(cone.facets), 'facet')}")
    names = [f"r({c if isinstance(c, str) else ', '.join(c)})" for c in cone.coordinates]
    ties = [""] * len(cone.facets)
    if isinstance(cone, Region):
        yield from policy_lines(cone.policy)
        ties = [f"{action} at {state}" for state, action in cone.walls]
    paid = [f"{r} = {_integer(x)}" for r, x in zip(names, cone.interior.data) if x]
    rest = ", 0 elsewhere" if len(paid) < len(names) else ""
    yield Text(f"Inside: {some(paid, MAX_ROWS)}{rest}." if paid else "Inside: the zero reward.")
    rows = [(row, "=", "") for row in cone.equations]
    rows += [(row, ">" if cone.strict else ">=", tie) for row, tie in zip(cone.facets, ties)]
    if not rows:
        yield Text("It holds every reward.")
        return
    yield conditions(rows, names)


def policy_lines(policy: Policy) -> Iterator[Block]:
    """Give a deterministic policy's action at each state that has a choice."""
    choices = zip(policy.items(), policy.space.actions)
    if chosen := [f"{s}: {a}" for (s, a), actions in choices if len(actions) > 1]:
        yield Text(f"Policy: {some(chosen, MAX_ROWS)}.")


def conditions(
    rows: Sequence[tuple[Sequence[int], str, str]], names: Sequence[str | None]
) -> Block:
    """Tabulate rows, each with its relation to 0 and any rival. None names the constant term."""
    width = 2 if any(tie for _, _, tie in rows) else 1
    lines = ([tie, _condition(row, names, sign)][-width:] for row, sign, tie in rows)
    rounded = any(max(map(abs, row)) >= _LONG for row, _, _ in rows[:MAX_ROWS])
    title = (
        f"condition (~ is rounded; {in_full('inequalities')} is exact)" if rounded else "condition"
    )
    return summary("", ["against", title][-width:], lines, len(rows))


def _integer(value: int) -> str:
    return integer_text(value) if abs(value) < _LONG**5 else f"~{decimal_text(value)}"


def _condition(row: Sequence[int], names: Sequence[str | None], sign: str) -> str:
    """Write c . r >= 0 with the negative terms on the right."""
    largest = max(map(abs, row))

    def term(x: int, name: str | None) -> str:
        if name is None:
            if largest < _LONG:
                return str(x)
            return "1" if x == largest else f"~{decimal_text(Fraction(x, largest), 4)}"
        if largest >= _LONG and x != largest:
            return f"~{decimal_text(Fraction(x, largest), 4)} {name}"
        return name if x == 1 or largest >= _LONG else f"{x} {name}"

    def side(direction: int) -> str:
        terms = [(direction * x, name) for x, name in zip(row, names) if direction * x > 0]
        shown = [term(*pair) for pair in terms[:_SHOWN_TERMS]]
        return " + ".join([*shown, "..."] if len(terms) > _SHOWN_TERMS else shown) or "0"

    return f"{side(1)} {sign} {side(-1)}"


@document.register
def _cone_document(cone: Cone) -> dict[str, Any]:
    found: dict[str, Any] = {"policy": dict(cone.policy)} if isinstance(cone, Region) else {}
    return found | {
        "dimension": cone.dimension,
        "inequalities": [list(map(integer_text, row)) for row in cone.inequalities],
        "interior": dict(cone.interior),
        **({"strict": True} if cone.strict else {}),
    }
