"""Small kernels as state diagrams, like Figure 1 of the paper.

Points of the plane are complex numbers here.
"""

import cmath
import math
from collections.abc import Container, Sequence
from dataclasses import dataclass

from exactmdp.algebra.rows import entries
from exactmdp.model import Kernel
from exactmdp.render.plots.lettering import numeral, short_space
from exactmdp.render.plots.sheet import GREY, INK, LEADING, ORANGE, Extent, Point, Sheet

_MAX_STATES, _MAX_LINES, _MAX_ENTRIES = 6, 4, 30
_SIZE = 9.0
_NODE = 28.0
_STEPS = 48
PITCH = 215.0  # between two kernels, so that the panels below line up with them
CHANGED = "\N{BLACK RIGHT-POINTING SMALL TRIANGLE}"

_Edge = tuple[int, int]
_Labels = dict[_Edge, list[tuple[str, bool]]]


@dataclass(frozen=True)
class _Layout:
    """Where the nodes, arrows and labels lie. All the kernels of one picture share it."""

    nodes: list[Extent]
    arrows: dict[_Edge, list[complex]]
    labels: dict[_Edge, Extent]


def draw_diagrams(
    sheet: Sheet, kernels: Sequence[Kernel], titles: Sequence[str], changed: Container[int]
) -> bool:
    """Draw the kernels side by side, or return False if their labels would crowd each other."""
    if len(kernels[0].states) > _MAX_STATES or any(
        sum(len(row.columns) for row in kernel.rows) > _MAX_ENTRIES for kernel in kernels
    ):
        return False
    states = short_space(kernels[0]).states
    labels = [_labels(kernel, changed) for kernel in kernels]
    sizes: dict[_Edge, tuple[float, float]] = {}
    for edge, lines in (item for one in labels for item in one.items()):
        if len(lines) > _MAX_LINES:
            return False
        width, known = _width(sheet, lines), sizes.get(edge, (0, 0))
        sizes[edge] = max(known[0], width), max(known[1], len(lines) * _SIZE * LEADING)
    widths = [max(_NODE, sheet.width(state) + 14) for state in states]
    layouts = (_layout(widths, sizes, spacing) for spacing in range(120, 201, 20))
    if (layout := next(filter(None, layouts), None)) is None:
        return False
    points = [_point(z) for arrow in layout.arrows.values() for z in arrow]
    points += [p for box in (*layout.nodes, *layout.labels.values()) for p in box.corners]
    box, top = Extent.holding(*points), sheet.bottom
    for k, (title, one) in enumerate(zip(titles, labels)):
        left = k * max(box.right - box.left + 30, PITCH)
        if title:
            sheet.text((left + (box.right - box.left) / 2, top), title, 11, bold=True)
        drop = top + 14 if title else top
        _draw(sheet, layout, complex(left - box.left, drop - box.top), states, one)
    return True


def _labels(kernel: Kernel, changed: Container[int]) -> _Labels:
    space, labels = short_space(kernel), _Labels()
    for i, row in enumerate(kernel.rows):
        for t, p in entries(row).items():
            text = f"{CHANGED if i in changed else ''}{space.action_of(i)}: {numeral(p)}"
            labels.setdefault((space.owners[i], t), []).append((text, i in changed))
    return labels


def _width(sheet: Sheet, lines: Sequence[tuple[str, bool]]) -> float:
    """Return the width of a label, whose unmarked lines are indented beside marked ones."""
    indent = CHANGED if any(bold for _, bold in lines) else ""
    return max(sheet.width(text if b else indent + text, size=_SIZE, bold=b) for text, b in lines)


def _point(z: complex) -> Point:
    return z.real, z.imag


def _inside(z: complex, box: Extent, slack: float) -> bool:
    x, y = z.real, z.imag
    return box.left - slack < x < box.right + slack and box.top - slack < y < box.bottom + slack


def _layout(
    widths: Sequence[float], sizes: dict[_Edge, tuple[float, float]], spacing: float
) -> _Layout | None:
    """Set the states on a circle, `spacing` apart, and find each label a clear place."""
    n = len(widths)
    radius = (spacing + max(widths) - _NODE) / 2 / math.sin(math.pi / max(n, 2))
    first = math.pi if n == 2 else -math.pi / 2 - math.pi / n * (n % 2 == 0)
    outward = [cmath.rect(1, first + 2 * math.pi * s / n) for s in range(n)]
    nodes = [Extent.around(_point(radius * z), w, _NODE) for z, w in zip(outward, widths)]
    arrows = {}
    for s, t in sizes:
        if s == t:
            # A loop stands above or below its node, which keeps a pair of diagrams narrow.
            curve = _loop(radius * outward[s], 1j if outward[s].imag > 0.01 else -1j)
        else:
            curve = _arc(radius * outward[s], radius * outward[t], 0.14 * ((t, s) in sizes))
        arrows[s, t] = [z for z in curve if _clear(z, nodes[s], 0) and _clear(z, nodes[t], 1)]
    if not all(_clear(z, node, -1) for a in arrows.values() for z in a for node in nodes):
        return None
    layout = _Layout(nodes, arrows, {})
    for edge in sorted(sizes, key=lambda edge: edge[0] != edge[1]):
        if (box := _place(layout, edge, *sizes[edge])) is None:
            return None
        layout.labels[edge] = box
    return layout


def _clear(z: complex, node: Extent, slack: float) -> bool:
    """Tell whether a point lies outside a node, whose ends are round."""
    nearest = min(max(z.real, node.left + _NODE / 2), node.right - _NODE / 2)
    return abs(z - complex(nearest, node.centre[1])) > _NODE / 2 + slack


def _loop(centre: complex, up: complex) -> list[complex]:
    turns = (cmath.rect(1, 2 * math.pi * k / _STEPS) for k in range(_STEPS + 1))
    return [centre + up * (22 - 13 * turn) for turn in turns]


def _arc(start: complex, end: complex, bend: float) -> list[complex]:
    shares = (k / (3 * _STEPS) for k in range(3 * _STEPS + 1))
    return [start + (end - start) * complex(u, -4 * bend * u * (1 - u)) for u in shares]


def _place(layout: _Layout, edge: _Edge, width: float, height: float) -> Extent | None:
    """Return a box that touches this arrow, and is well clear of all the others."""
    arrow = layout.arrows[edge]
    others = [z for key, other in layout.arrows.items() if key != edge for z in other[::2]]
    for share, side in ((u, side) for side in (-1j, 1j) for u in (0.5, 0.4, 0.6, 0.3, 0.7, 0.2)):
        k = int(share * len(arrow))
        normal = side * (arrow[k + 1] - arrow[k - 1]) / abs(arrow[k + 1] - arrow[k - 1])
        reach = (abs(normal.real) * width + abs(normal.imag) * height) / 2 + 3
        centres = (arrow[k] + normal * d for d in range(int(reach), 0, -2))
        box = None
        for nearer in (Extent.around(_point(z), width, height) for z in centres):
            if any(_inside(z, nearer, 2) for z in arrow[::2]):
                break
            box = nearer
        if box is None or any(_inside(z, box, 8) for z in others):
            continue
        if not any(box.meets(other, 4) for other in (*layout.nodes, *layout.labels.values())):
            return box
    return None


def _draw(
    sheet: Sheet, layout: _Layout, shift: complex, states: Sequence[str], labels: _Labels
) -> None:
    for state, node in zip(states, layout.nodes):
        centre, reach = complex(*node.centre) + shift, (node.right - node.left - _NODE) / 2
        half = [cmath.rect(_NODE / 2, math.pi * (k / 24 - 0.5)) + reach for k in range(25)]
        outline = [_point(centre + side * z) for side in (1, -1) for z in half]
        sheet.shapes([outline], "#eef4f9", edgecolors=INK, linewidths=1, zorder=2.5)
        sheet.text(_point(centre), state)
    for edge, lines in labels.items():
        marked = any(bold for _, bold in lines)
        _arrow(sheet, [z + shift for z in layout.arrows[edge]], marked)
        x, y = _point(complex(*layout.labels[edge].centre) + shift)
        x -= _width(sheet, lines) / 2
        indent = sheet.width(CHANGED, size=_SIZE) if marked else 0
        for k, (text, bold) in enumerate(lines):
            at = x if bold else x + indent, y + (k - (len(lines) - 1) / 2) * _SIZE * LEADING
            sheet.text(at, text, _SIZE, "left", colour=ORANGE if bold else INK, bold=bold)


def _arrow(sheet: Sheet, path: Sequence[complex], marked: bool) -> None:
    colour, tip = ORANGE if marked else GREY, path[-1]
    base = max(k for k, z in enumerate(path) if abs(z - tip) >= 6)
    back = (path[base] - tip) / abs(path[base] - tip)
    sheet.lines([[_point(z) for z in path[: base + 1]]], colour, linewidths=1.4 if marked else 0.9)
    head = [tip, tip + back * (7.5 + 2.8j), tip + back * (7.5 - 2.8j)]
    sheet.shapes([[_point(z) for z in head]], colour)
