"""A cone of a few dimensions by its generators: the double description method."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from exactmdp.budget import Budget
from exactmdp.cones.points import IntVector, direction, inner, negated
from exactmdp.errors import OutOfBudget

MAX_RAYS = 200_000


class Generators(NamedTuple):
    """The cone {x : row . x >= 0 for all `rows`}, as its extreme `rays` plus the span of `lines`.

    Bit j of `tight[k]` is set if `rows[j]` vanishes on `rays[k]`.

    >>> quadrant = Generators.everything(2).cut([(1, 0), (1, 1), (0, 1)], Budget())
    >>> sorted(quadrant.rays), quadrant.facets()
    ([(0, 1), (1, 0)], [(1, 0), (0, 1)])
    """

    size: int
    rows: tuple[IntVector, ...]
    rays: Sequence[IntVector]
    tight: Sequence[int]
    lines: Sequence[IntVector]

    @staticmethod
    def everything(size: int) -> "Generators":
        """Return the whole space."""
        axes = [tuple([int(i == j) for i in range(size)]) for j in range(size)]
        return Generators(size, (), [], [], axes)

    def cut(self, rows: Iterable[IntVector], budget: Budget) -> "Generators":
        """Return the part of the cone on which no row is negative."""
        cone = self
        for row in rows:
            if cone.lines and any(inner(row, line) for line in cone.lines):
                budget.check()
                cone = cone._halved(row)
            elif min(values := [inner(row, ray) for ray in cone.rays], default=0) < 0:
                cone = cone._trimmed(row, values, budget)
        return cone

    def directions(self) -> Iterator[IntVector]:
        """Yield vectors whose non-negative combinations are the cone."""
        yield from self.rays
        yield from self.lines
        yield from map(negated, self.lines)

    def facets(self) -> list[IntVector]:
        """Return the rows that the others do not imply, if the cone is full-dimensional."""
        faces = [
            sum(1 << k for k, tight in enumerate(self.tight) if tight >> j & 1)
            for j in range(len(self.rows))
        ]
        return [
            row
            for row, face in zip(self.rows, faces)
            if not any(face & other == face != other for other in faces)
        ]

    def centre(self) -> IntVector:
        """Return a point in the relative interior, to which all the rays contribute alike."""
        lengths = [max(map(abs, ray)) for ray in self.rays]
        longest = max(lengths, default=1) << 8
        scales = [longest // length for length in lengths]
        return tuple([inner(scales, [ray[j] for ray in self.rays]) for j in range(self.size)])

    def _halved(self, row: IntVector) -> "Generators":
        """Turn a line that crosses the wall into a ray, and slide the rest along it to the wall."""
        crossing = next(line for line in self.lines if inner(row, line))
        ray = crossing if inner(row, crossing) > 0 else negated(crossing)
        rate, bit = inner(row, ray), 1 << len(self.rows)

        def slid(vector: IntVector) -> IntVector:
            value = inner(row, vector)
            return direction([rate * x - value * y for x, y in zip(vector, ray)])

        return Generators(
            self.size,
            (*self.rows, row),
            [*map(slid, self.rays), ray],
            [*(tight | bit for tight in self.tight), bit - 1],
            [slid(line) for line in self.lines if line is not crossing],
        )

    def _trimmed(self, row: IntVector, values: list[int], budget: Budget) -> "Generators":
        """Drop the rays beyond the wall, and add one where each edge crosses it."""
        bit, needed = 1 << len(self.rows), self.size - len(self.lines) - 2
        old = list(zip(self.rays, self.tight, values))
        inside = [entry for entry in old if entry[2] > 0]
        rays = [ray for ray, _, value in old if value >= 0]
        tight = [walls if value else walls | bit for _, walls, value in old if value >= 0]
        for beyond, its_walls, below in (entry for entry in old if entry[2] < 0):
            budget.check()
            for ray, walls, above in inside:
                shared = walls & its_walls
                if shared.bit_count() < needed:
                    continue
                # The walls at a ray that has none to spare are independent, so these hold an edge.
                simple = needed + 1 in (walls.bit_count(), its_walls.bit_count())
                if simple or self._is_edge(shared, budget):
                    rays.append(direction([above * x - below * y for x, y in zip(beyond, ray)]))
                    tight.append(shared | bit)
            if len(rays) > MAX_RAYS:
                raise OutOfBudget(f"a set of weights has more than {MAX_RAYS:,} corners")
        return Generators(self.size, (*self.rows, row), rays, tight, self.lines)

    def _is_edge(self, walls: int, budget: Budget) -> bool:
        budget.check()
        return sum(tight & walls == walls for tight in self.tight) == 2
