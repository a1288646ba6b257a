"""Depth-first search for the choices of action that some value vector V makes strictly best.

The map from V to the reward r = V - gamma max_a P_sa V is a bijection, and linear wherever the
choices are fixed. So the cells found here are the full-dimensional regions of rewards, while the
search itself needs only the kernel's own short numbers.
"""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from exactmdp.algebra.lp import Infeasible
from exactmdp.algebra.numbers import primitive
from exactmdp.algebra.rows import Row, make_row
from exactmdp.budget import Budget
from exactmdp.cones.frames import POINT_SIZE, Frame
from exactmdp.cones.points import IntVector, find_point, inner, negated, shortened, step_inside


@dataclass(frozen=True, slots=True)
class Branch:
    """A node with one child for each of the `rows` of `state`, in that order."""

    state: int
    rows: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Cut:
    """A node whose choices no V makes strictly best.

    `weights` is a sparse vector of positive integers whose columns are rows (s,a) that the path
    to this node passed over for some (s,c). The sum of weight * (P_sc - P_sa) is zero.
    """

    weights: Row


@dataclass(frozen=True, slots=True)
class FanCell:
    """One row for each state of the search, and a `point` of the fan that makes each the best."""

    chosen: tuple[int, ...]
    point: IntVector


_Walls = dict[IntVector, tuple[int, Fraction]]
"""Primitive normals, each with the row that loses there and the normal's multiple of the gap."""


class Fan:
    """The cells of some states' `choices`: for each state, rows of which no two are equal."""

    def __init__(self, rows: Sequence[Row], choices: Mapping[int, Sequence[int]]) -> None:
        self.frame = Frame(rows, choices.values())
        self._levels = list(choices.items())
        self._known: dict[int, _Walls] = {}

    def _walls(self, level: int, i: int) -> _Walls:
        """Return the walls within which row `i` is the best at its state."""
        if i not in self._known:
            gaps = ((j, *self.frame.gap(i, j)) for j in self._levels[level][1] if j != i)
            self._known[i] = {normal: (j, multiple) for j, normal, multiple in gaps}
        return self._known[i]

    def walk(
        self, start: IntVector, budget: Budget, allowed: Container[int] | None = None
    ) -> Iterator[Branch | Cut | FanCell]:
        """Yield the search tree in preorder, beginning with the cell around `start`.

        With `allowed`, only its rows are chosen, though all still compete.
        """
        pending: list[tuple[tuple[int, ...], _Walls, IntVector]] = [((), {}, start)]
        while pending:
            budget.check()
            chosen, walls, point = pending.pop()
            depth = len(chosen)
            if chosen:
                added = self._walls(depth - 1, chosen[-1])
                walls = added | walls
                if not _inside(point, added):
                    found = _move(point, walls, added, budget)
                    if isinstance(found, Cut):
                        yield found
                        continue
                    point = found
            if depth == len(self._levels):
                yield FanCell(chosen, point)
                continue
            state, rows = self._levels[depth]
            options = [i for i in rows if allowed is None or i in allowed]
            options.sort(key=lambda i: not _inside(point, self._walls(depth, i)))
            yield Branch(state, tuple(options))
            pending += [((*chosen, i), walls, point) for i in reversed(options)]


def _inside(point: IntVector, walls: _Walls) -> bool:
    return all(inner(normal, point) > 0 for normal in walls)


def _move(point: IntVector, walls: _Walls, added: _Walls, budget: Budget) -> IntVector | Cut:
    """Return a point within the walls, or the proof that there is none."""
    for normal in added:
        if (opposite := negated(normal)) in walls:
            return _cut([(walls[normal], 1), (walls[opposite], 1)])
    normals = list(walls)
    found = step_inside(point, normals) or find_point(len(point), normals, [], budget)
    if isinstance(found, Infeasible):
        return _cut(list(zip(walls.values(), found.farkas)))
    return shortened(found, normals, POINT_SIZE)


def _cut(weighted: Sequence[tuple[tuple[int, Fraction], int]]) -> Cut:
    used = sorted((i, multiple * weight) for (i, multiple), weight in weighted if weight)
    return Cut(make_row([i for i, _ in used], primitive([weight for _, weight in used]), 1))
