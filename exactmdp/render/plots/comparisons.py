"""A verdict: the two kernels, and the evidence that a picture can show."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial

from exactmdp.cones import Listing
from exactmdp.equivalence import Comparison, Comparisons
from exactmdp.equivalence.reward_classes import implied_by
from exactmdp.model import Kernel, Reward
from exactmdp.render.blocks import Table
from exactmdp.render.plots import draw
from exactmdp.render.plots.kernels import discount_text, draw_pair
from exactmdp.render.plots.lettering import chosen_names, equation, numeral, short_space
from exactmdp.render.plots.regions import draw_discs
from exactmdp.render.plots.sheet import TINTS, Sheet
from exactmdp.render.plots.tables import Tile, labelled_table
from exactmdp.render.views.model import reward_block

_MAX_ACTIONS, _MAX_PAID = 8, 6

Panel = Callable[[Sheet], None]


@draw.register
def _comparison(thing: Comparison | Comparisons, sheet: Sheet) -> None:
    results = thing.results if isinstance(thing, Comparisons) else (thing,)
    lines = [f"{r.verdict.capitalize()} for {r.rewards} rewards" for r in results]
    sheet.title(*lines[:-1], lines[-1] + discount_text(results[0].P))
    for _, panel in panels(thing):
        panel(sheet)


def panels(thing: Comparison | Comparisons) -> Iterator[tuple[str, Panel]]:
    """Yield what each part of the picture shows, and the function that draws it."""
    results = thing.results if isinstance(thing, Comparisons) else (thing,)
    P, Q = results[0].P, results[0].Q
    yield "The kernels P and Q, with the changed rows marked", partial(draw_pair, P=P, Q=Q)
    regional = next((result for result in results if _bears_on_regions(result)), None)
    if regional is not None and len(P.states) in (2, 3):
        listings = regional.region_listings()
        if regional.verdict != "equivalent" or len(listings[0].found) > 1:
            yield "The policy regions of P and of Q", partial(_draw_regions, regional, listings)
    # A witness serves also for every class whose equivalence would imply its own.
    separated = {result.rewards: result for result in results if result.witness is not None}
    for name, result in separated.items():
        if implied_by(name).isdisjoint(separated):
            yield "The optimal actions under the witness", partial(_draw_witness, result)


def _bears_on_regions(result: Comparison) -> bool:
    """Tell whether a verdict is about state rewards, or implies equivalence for them."""
    implied = implied_by(result.rewards) if result.verdict == "equivalent" else ()
    return result.rewards == "state" or "state" in implied


def _draw_regions(result: Comparison, listings: Sequence[Listing], sheet: Sheet) -> None:
    top = sheet.heading("The optimal actions for each state reward")
    reward = None if result.witness is None else result.witness.reward
    draw_discs(sheet, top, listings, "PQ", reward, "the witness")


def _draw_witness(result: Comparison, sheet: Sheet) -> None:
    """Tabulate the optimal actions at the witness's state, giving those in dispute precedence."""
    witness, space = result.witness, short_space(result.P)
    assert witness is not None
    s = result.P.space.index[witness.state]
    actions, sets = result.P.space.actions[s], (witness.first, witness.second)
    ranked = sorted(actions, key=lambda a: (2, 0, 1)[sum(a in chosen for chosen in sets)])
    shown = [a for a in actions if a in ranked[:_MAX_ACTIONS]]
    rows = []
    for k, chosen in enumerate(sets):
        behind = witness.worked[k].advantages[witness.state] if witness.worked else {}
        texts = {a: numeral(advantage) for a, advantage in behind.items()}
        rows.append(
            [Tile("optimal", TINTS[0]) if a in chosen else Tile(texts.get(a, "")) for a in shown]
        )
    top = sheet.heading(f"A {result.rewards} reward that separates them at state {space.states[s]}")
    labelled_table(sheet, top, ["under P", "under Q"], chosen_names(result.P, s, shown), rows)
    sheet.caption(
        _reward_text(result.P, witness.reward),
        "The numbers are advantages." if witness.worked else "",
        f"{len(shown)} of the {len(actions):,} actions are shown." if actions[len(shown) :] else "",
    )


def _reward_text(kernel: Kernel, reward: Reward) -> str:
    paid = reward_block(Reward(short_space(kernel), reward.kind, reward.data), "")
    if not isinstance(paid, Table):
        return "The witness is 0 everywhere."
    terms = [
        equation(f"r({', '.join(map(str, place))})", value)
        for *place, value in paid.rows[:_MAX_PAID]
        if isinstance(value, int | Fraction)
    ]
    more = len(paid.rows) + paid.omitted - len(terms)
    rest = f"and {more:,} more entries" if more else "and 0 elsewhere"
    return f"The witness is {', '.join(terms)}, {rest}."
