"""The paper's Figure 1, for a replay that includes Example 4.5."""

from exactmdp.builders.bundled import example
from exactmdp.errors import InputError
from exactmdp.render.plots import draw
from exactmdp.render.plots.kernels import draw_pair
from exactmdp.render.plots.sheet import Sheet
from exactmdp.replay_results import Replay


@draw.register
def _figure_1(replay: Replay, sheet: Sheet) -> None:
    if all(claim.id != "4.5" for claim in replay):
        raise InputError("only Example 4.5 has a figure. Replay the claim 4.5 to draw it.")
    sheet.title("Figure 1: the kernels in Example 4.5")
    draw_pair(sheet, example("4.5-p"), example("4.5-q"))
    sheet.caption(
        "Actions a and b have the same row under both kernels. Only the row of the one action c at "
        "state 1 changes, and no reward reveals it through the optimal actions."
    )
