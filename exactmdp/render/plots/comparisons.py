"""A verdict: the two kernels, and the evidence that a picture can show."""

from collections.abc import Callable, Iterator
from functools import partial

from exactmdp.cones import Listing, regions
from exactmdp.equivalence import Comparison, Comparisons
from exactmdp.model import Kernel, Reward
from exactmdp.render.blocks import Table
from exactmdp.render.plots.kernels import discount_text, draw_pair
from exactmdp.render.plots.lettering import chosen_names, equation, numeral, short_space
from exactmdp.render.plots.regions import draw_discs
from exactmdp.render.plots.sheet import TINTS, Sheet
from exactmdp.render.plots.tables import Tile, labelled_table
from exactmdp.render.views.model import reward_block
from exactmdp.solving import solve

_REGIONS_TIMEOUT = 20.0
_MAX_ACTIONS, _MAX_PAID = 8, 6
_SMALL = 10  # states, up to which the witness is solved in full

Panel = Callable[[Sheet], None]


def draw(sheet: Sheet, thing: Comparison | Comparisons) -> None:
    results = thing.results if isinstance(thing, Comparisons) else (thing,)
    lines = [f"{r.verdict.capitalize()} for {r.rewards} rewards" for r in results]
    sheet.title(*lines[:-1], lines[-1] + discount_text(results[0].P))
    for _, panel in panels(thing):
        panel(sheet)


def panels(thing: Comparison | Comparisons) -> Iterator[tuple[str, Panel]]:
    """Yield what each part of the picture shows, and the function that draws it."""
    results = thing.results if isinstance(thing, Comparisons) else (thing,)
    # The last class is the coarsest, so its witness serves for the others too.
    last = results[-1]
    yield (
        "The kernels P and Q, with the changed rows marked",
        partial(draw_pair, P=last.P, Q=last.Q),
    )
    if len(last.P.states) in (2, 3) and (last.rewards == "state" or last.verdict == "equivalent"):
        listings = [regions(K, timeout=_REGIONS_TIMEOUT).take() for K in (last.P, last.Q)]
        if last.verdict != "equivalent" or len(listings[0].found) > 1:
            yield "The policy regions of P and of Q", partial(_draw_regions, last, listings)
    for result in [result for result in results if result.witness is not None][-1:]:
        yield "The optimal actions under the witness", partial(_draw_witness, result)


def _draw_regions(result: Comparison, listings: list[Listing], sheet: Sheet) -> None:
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
    small = len(space.states) <= _SMALL
    rows = []
    for kernel, chosen in zip((result.P, result.Q), sets):
        behind = solve(kernel, witness.reward).advantages[witness.state] if small else {}
        texts = {a: numeral(advantage) for a, advantage in behind.items()}
        rows.append(
            [Tile("optimal", TINTS[0]) if a in chosen else Tile(texts.get(a, "")) for a in shown]
        )
    top = sheet.heading(f"A {result.rewards} reward that separates them at state {space.states[s]}")
    labelled_table(sheet, top, ["under P", "under Q"], chosen_names(result.P, s, shown), rows)
    sheet.caption(
        _reward_text(result.P, witness.reward),
        "The numbers are advantages." if small else "",
        f"{len(shown)} of the {len(actions):,} actions are shown."
        if len(shown) < len(actions)
        else "",
    )


def _reward_text(kernel: Kernel, reward: Reward) -> str:
    paid = reward_block(Reward(short_space(kernel), reward.kind, reward.data), "")
    if not isinstance(paid, Table):
        return "The witness is 0 everywhere."
    terms = [
        equation(f"r({', '.join(map(str, place))})", value)
        for *place, value in paid.rows[:_MAX_PAID]
        if not isinstance(value, str)
    ]
    more = len(paid.rows) + paid.omitted - len(terms)
    rest = f"and {more:,} more entries" if more else "and 0 elsewhere"
    return f"The witness is {', '.join(terms)}, {rest}."
