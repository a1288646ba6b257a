"""The regions of state rewards on which each policy is optimal."""

from collections.abc import Sequence

from exactmdp.cones import Listing, Region, Regions
from exactmdp.errors import InputError
from exactmdp.model import Kernel, Reward
from exactmdp.render.blocks import counted
from exactmdp.render.plots import draw
from exactmdp.render.plots.diagrams import PITCH
from exactmdp.render.plots.kernels import discount_text
from exactmdp.render.plots.lettering import STAR, chosen_names, short_space
from exactmdp.render.plots.sheet import SMALL, TINTS, Point, Sheet
from exactmdp.render.plots.tables import Tile, actions_text, column_widths, table
from exactmdp.render.plots.wedges import RADIUS, Disc, span
from exactmdp.render.views.cones import headline

_MAX_NAMED, _MAX_LISTED, _MAX_STATES = 16, 24, 12
_Choice = tuple[tuple[str, ...], ...]
_Names = list[tuple[Region, str]]


@draw.register
def _regions(thing: Regions | Listing | Region, sheet: Sheet) -> None:
    if isinstance(thing, Region):
        if thing.interior.kind != "state":
            raise InputError("only regions of state rewards can be drawn.")
        thing = Listing(Regions(thing.kernel, thing.policy, None, None, None), (thing,), None)
    kernel = (thing if isinstance(thing, Regions) else thing.query).kernel
    flat = len(kernel.states) in (2, 3)
    listing = thing.take(None if flat else _MAX_LISTED) if isinstance(thing, Regions) else thing
    title = headline(listing.query, len(listing.found), listing.reason).text
    sheet.title(title[0].upper() + title[1:] + discount_text(kernel))
    if flat:
        draw_discs(sheet, sheet.bottom, [listing], [""], listing.query.reward, "the reward")
    elif listing.found:
        shown = listing.found[:_MAX_LISTED]
        key = {_choice(region): Tile(f"R{k}") for k, region in enumerate(shown, 1)}
        count = _draw_key(sheet, (0, sheet.bottom), kernel, key)
        sheet.caption(
            f"The optimal actions inside {len(shown)} of {counted(len(listing.found), 'region')},",
            f"at {count} of {counted(len(kernel.states), 'state')}.",
            "The regions themselves are drawn for 2 or 3 states.",
        )


def _choice(region: Region) -> _Choice:
    """Return all the optimal actions of each state, in order."""
    optimal = enumerate(region.optimal.values())
    return tuple(chosen_names(region.kernel, s, actions) for s, actions in optimal)


def _draw_key(sheet: Sheet, at: Point, kernel: Kernel, key: dict[_Choice, Tile]) -> int:
    """Tabulate named policies at as many states as fit, those where they differ first."""
    states = short_space(kernel).states
    varied = sorted(range(len(states)), key=lambda s: len({choice[s] for choice in key}) == 1)
    texts = (actions_text(choice[s]) for choice in key for s in varied[:_MAX_STATES])
    widest = sheet.width(*texts, *(states[s] for s in varied[:_MAX_STATES]), size=SMALL) + 10
    shown = sorted(varied[: min(_MAX_STATES, max(3, int(700 / widest)))])
    rows = [[name, *(Tile(actions_text(choice[s])) for s in shown)] for choice, name in key.items()]
    header = ["at state", *(states[s] for s in shown)]
    table(sheet, (at[0], at[1] + 14), header, rows, column_widths(sheet, header, rows))
    return len(shown)


def draw_discs(
    sheet: Sheet,
    top: float,
    listings: Sequence[Listing],
    titles: Sequence[str],
    reward: Reward | None,
    role: str,
) -> None:
    """Draw each kernel's regions, under names and colours that they share, and mark a reward."""
    kernel = listings[0].query.kernel
    states = short_space(kernel).states
    axes = [f"r({state})" for state in states]
    reach = sheet.width(*axes, size=SMALL)
    pitch = max(2 * RADIUS + 36 + (len(states) - 1) * reach, PITCH)
    top += RADIUS + (42 if any(titles) else 20)
    left = RADIUS + 6 + (len(states) - 2) * reach
    discs = [Disc(sheet, (left + k * pitch, top)) for k in range(len(listings))]
    for disc, title in zip(discs, titles):
        sheet.text((disc.centre[0], top - RADIUS - 36), title, 11, bold=True)
        disc.axes(axes)
        if reward is not None:
            disc.star(reward)
    named, key = _fill(discs, listings, reward)
    naming = f"Each region is named by its optimal actions at the states ({', '.join(states)})."
    if key:
        right = discs[-1].centre[0] + RADIUS + reach + 36
        corner = (right, top - RADIUS - 20) if right < 520 else (0, sheet.bottom)
        _draw_key(sheet, corner, kernel, key)
        naming = "The table gives the optimal actions inside each named region."
    if any(len(listing.found) > _MAX_NAMED for listing in listings):
        naming += f" There are {' and '.join(f'{len(x.found):,}' for x in listings)} regions."
    if not (found := [region for listing in listings for region in listing.found]):
        naming = ""
    elif found[0].equations:
        naming = "The region has no interior, and is drawn in black."
    view = "Adding a constant to r changes nothing, so the view is along (1, 1, 1)."
    sheet.caption(
        naming,
        "Actions tie on the walls.",
        view if len(states) == 3 else "",
        "" if reward is None else f"{STAR} is the direction of {role}.",
        "" if reward is None or len(titles) == 1 else _whereabouts(reward, named, titles),
        *(f"The blank part was not searched: {x.reason}." for x in listings if x.reason),
    )


def _whereabouts(reward: Reward, named: Sequence[_Names], titles: Sequence[str]) -> str:
    """Say exactly which regions hold a reward: it may lie nearer to a wall than ink can show."""
    places = []
    for regions, title in zip(named, titles):
        if held := [name for region, name in regions if reward in region]:
            where = f"in {held[0]}" if len(held) == 1 else f"where {' and '.join(held)} meet"
            places.append(f"{where} under {title}")
    return f"It lies {', and '.join(places)}." if places else ""


def _fill(
    discs: Sequence[Disc], listings: Sequence[Listing], reward: Reward | None
) -> tuple[list[_Names], dict[_Choice, Tile]]:
    """Colour and name the regions. Return the names, and their key if the actions did not fit."""
    named: list[tuple[Disc, Region, _Choice, str]] = []
    tints: dict[tuple[int, ...], str] = {}
    for disc, listing in zip(discs, listings):
        chosen = _worth_naming([region for region in listing.found if not region.equations], reward)
        for region in sorted(listing.found, key=lambda r: () if r.equations else span(r)):
            tint = tints.setdefault(tuple(region.policy.chosen), TINTS[len(tints) % len(TINTS)])
            disc.fill(region, tint)
        named += [(disc, r, _choice(r), tints[tuple(r.policy.chosen)]) for r in chosen]
    texts = {choice: f"({', '.join(map(actions_text, choice))})" for _, _, choice, _ in named}
    key: dict[_Choice, Tile] = {}
    if not all(disc.within(region, texts[choice]) for disc, region, choice, _ in named):
        for _, _, choice, tint in named:
            texts[choice] = key.setdefault(choice, Tile(f"R{len(key) + 1}", tint)).text
    for disc, region, choice, _ in named:
        disc.name(region, texts[choice])
    return [[(r, texts[c]) for d, r, c, _ in named if d is disc] for disc in discs], key


def _worth_naming(wedges: list[Region], reward: Reward | None) -> list[Region]:
    """Return all of a few wedges. Of many, return those that hold the reward, and the widest."""
    if len(wedges) <= _MAX_NAMED:
        return wedges
    ranked = sorted(wedges, key=lambda r: (reward is None or reward not in r, -span(r)[1]))
    return ranked[: _MAX_NAMED // 2]
