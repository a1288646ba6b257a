"""A gridworld's values, with an arrow for every optimal action."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.textpath import TextPath

from exactmdp.builders import GridLayout
from exactmdp.model.space import STAY
from exactmdp.render.plots.lettering import MINUS, numeral
from exactmdp.render.plots.readings import Readings
from exactmdp.render.plots.scales import colour_bar, magnitude
from exactmdp.render.plots.sheet import GREY, INK, SMALL, Extent, Point, Sheet
from exactmdp.solving.results import Solution

# Light throughout, so that black arrows show on every cell and walls stand apart.
_RAMP = LinearSegmentedColormap.from_list("values", ["#fffbe0", "#b5e0d0", "#4f9fd3"])
_WALL = (61, 61, 61, 255)
_NUMBERED = 12  # cells a side, up to which each has room for its value
_QUESTION = TextPath((-0.27, -0.36), "?", size=1, usetex=False)


def draw_grid(sheet: Sheet, solution: Solution, values: Readings, layout: GridLayout) -> list[str]:
    """Draw the map, and return the sentences that explain it."""
    side = max(layout.height, layout.width)
    cell = (
        (60 if side <= 6 else 50) if side <= _NUMBERED else min(24, max(9, 560 / side), 1300 / side)
    )
    left, top = 20, sheet.bottom + 8
    box = Extent(left, top, left + cell * layout.width, top + cell * layout.height)
    cells = [layout.cells[state] for state in solution.kernel.states]
    colours = np.full((layout.height, layout.width, 4), _WALL, np.uint8)
    colours[tuple(zip(*cells))] = _RAMP(values.shares, bytes=True)
    sheet.image(box, colours)
    _draw_lines(sheet, box, layout, cell)
    centres = [complex(left + (c + 0.5) * cell, top + (r + 0.5) * cell) for r, c in cells]
    _draw_actions(sheet, solution, layout, centres, cell)
    numbers = _draw_numbers(sheet, values, centres, cell) if side <= _NUMBERED else ""
    prizes, raised = _prizes(solution), 0.22 * cell if numbers else 0
    for sign, marker in ((1, "+"), (-1, "_")):
        held = (centres[s] for s, prize in prizes.items() if prize == sign)
        sheet.marks([(z.real, z.imag - raised) for z in held], marker, min(8, 0.4 * cell), INK, INK)
    ends = values.text(values.ends[0], 0, 3), values.text(values.ends[1], 0, 3)
    colour_bar(sheet, (left, box.bottom + 10), max(150, min(300, box.right - left)), _RAMP, ends)
    earned = "cost" if solution.minimize else "reward"
    return [
        "An arrow marks each optimal action, and a frame a cell with no move.",
        f"Its + or {MINUS} is the sign of the {earned} for entering it." if prizes else "",
        "Dark cells are walls." if len(cells) < layout.height * layout.width else "",
        numbers,
    ]


def _draw_numbers(sheet: Sheet, values: Readings, centres: Sequence[complex], cell: float) -> str:
    """Write every value to the same decimal place, and return the sentence that says so."""
    exponent = magnitude(values.largest or 1)
    plain = -1 <= exponent <= 2
    unit, places = (1, min(2, 2 - exponent)) if plain else (Fraction(10) ** exponent, 2)
    texts = [f"{x:z.{places}f}".replace("-", MINUS) for x in values.in_units(unit)]
    size = min(9, 9 * 0.5 * cell / sheet.width(*texts, size=9))
    for centre, text in zip(centres, texts):
        sheet.text((centre.real, centre.imag), text, size)
    return "Numbers are rounded" + ("." if plain else f", in units of {numeral(unit, 5)}.")


def _prizes(solution: Solution) -> dict[int, int]:
    """Return the sign of what entering a goal or a trap pays, where every way in agrees on it."""
    space, signs = solution.kernel.space, dict[int, set[int]]()
    if solution.reward.kind != "transition":
        return {}
    held = {s for s, actions in enumerate(space.actions) if actions == (STAY,)}
    for s, row, paid in zip(space.owners, solution.kernel.rows, solution.reward.data):
        for x in held.intersection(row.columns) - {s}:
            amount = dict(zip(paid.columns, paid.numerators)).get(x, 0)
            signs.setdefault(x, set()).add((amount > 0) - (amount < 0))
    return {x: max(found) for x, found in signs.items() if found in ({1}, {-1})}


def _draw_lines(sheet: Sheet, box: Extent, layout: GridLayout, cell: float) -> None:
    """Rule the cells, and number the rows and columns as the state labels do."""
    xs = [box.left + c * cell for c in range(layout.width)]
    ys = [box.top + r * cell for r in range(layout.height)]
    if cell >= 9:
        rules = [[(x, box.top), (x, box.bottom)] for x in xs[1:]]
        rules += [[(box.left, y), (box.right, y)] for y in ys[1:]]
        sheet.lines(rules, GREY, linewidths=0.25)
    step = next(k * 10**e for e in range(7) for k in (1, 2, 5) if k * 10**e * cell >= 24 + 5 * e)
    for c in range(0, layout.width, step):
        sheet.text((xs[c] + cell / 2, box.top - 8), f"c{c}", SMALL, colour=GREY)
    for r in range(0, layout.height, step):
        sheet.text((box.left - 4, ys[r] + cell / 2), f"r{r}", SMALL, "right", colour=GREY)


def _draw_actions(
    sheet: Sheet, solution: Solution, layout: GridLayout, centres: Sequence[complex], cell: float
) -> None:
    """Draw one marker shape for each direction, which stays quick with a million arrows."""
    space, places = solution.kernel.space, dict[complex | None, list[Point]]()
    for s, centre in enumerate(centres):
        moves = (layout.directions[space.action_of(i)] for i in solution.rows_at(s))
        undecided = space.states[s] in solution.undecided
        for way in [None] if undecided else [complex(c, -r) for r, c in moves]:
            places.setdefault(way, []).append((centre.real, centre.imag))
    numbered = max(layout.height, layout.width) <= _NUMBERED
    base, neck, wing, stem = (0.27, 0.34, 0.085, 0.02) if numbered else (-0.04, 0.2, 0.16, 0.04)
    half = [complex(base, stem), complex(neck, stem), complex(neck, wing)]
    arrow = [*half, 0.47, *(z.conjugate() for z in reversed(half)), half[0]]
    for way, points in places.items():
        if way is None:
            raised = [(x, y - 0.3 * cell if numbered else y) for x, y in points]
            sheet.marks(raised, _QUESTION, min(10, 0.7 * cell), INK)
        elif way:
            outline = [((z * way).real, (z * way).imag) for z in arrow]
            sheet.marks(points, outline, 0.94 * cell, INK)
        else:
            sheet.marks(points, "s", 0.7 * cell, "none", INK)
