"""A verdict on features: the regions of weights under both kernels."""

from exactmdp.equivalence.features.results import FeatureComparison
from exactmdp.render.blocks import some
from exactmdp.render.plots import draw
from exactmdp.render.plots.kernels import discount_text, draw_pair
from exactmdp.render.plots.lettering import chosen_names, equation, names, short_space
from exactmdp.render.plots.sheet import Sheet
from exactmdp.render.plots.weight_maps import MOST_FEATURES, draw_maps


@draw.register
def _comparison(result: FeatureComparison, sheet: Sheet) -> None:
    sheet.title(f"{result.verdict.capitalize()} for these features{discount_text(result.P)}")
    witness = result.witness
    if len(result.features) > MOST_FEATURES:
        draw_pair(sheet, P=result.P, Q=result.Q)
        sheet.caption(f"The regions of weights are drawn for up to {MOST_FEATURES} features.")
    else:
        mark = None if witness is None else witness.weights
        draw_maps(sheet, result.weight_listings(), ["Under P", "Under Q"], mark)
    if witness is not None and witness.weights is not None:
        s = result.P.space.index[witness.state]
        weights = list(map(equation, names(result.features, 18), witness.weights.values()))
        first, second = (
            some(chosen_names(result.P, s, x)) for x in (witness.first, witness.second)
        )
        sheet.caption(
            f"With {some(weights)}, the optimal actions at state {short_space(result.P).states[s]}",
            f"are {{{first}}} under P and {{{second}}} under Q.",
        )
