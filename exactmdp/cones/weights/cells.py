"""Full-dimensional parts of a family's weights."""

from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property

from exactmdp.algebra.lp import Infeasible
from exactmdp.budget import Budget
from exactmdp.cones.facets import analyse
from exactmdp.cones.points import IntVector, find_point, inner, negated, shortened
from exactmdp.cones.rays import Generators
from exactmdp.cones.weights.domain import Domain
from exactmdp.tuning import TUNING


class WeightCell:
    """The part of a domain on which none of some primitive rows is negative.

    `facets` includes those walls of the domain that bound it.
    """

    def __init__(
        self, domain: Domain, rows: Iterable[IntVector], budget: Budget, outer: Generators | None
    ) -> None:
        """`outer` is the domain's own generators, or None to do without generators."""
        self.domain, self._budget = domain, budget
        self.generators = None if outer is None else outer.cut(rows, budget)
        if self.generators is None:
            shape = analyse(domain.size, [*domain.walls, *rows], budget)
            self.facets, self._point = list(shape.facets.values()), shape.point
        else:
            self.facets = self.generators.facets()

    @cached_property
    def point(self) -> IntVector:
        """Small integers strictly inside."""
        point = self._point if self.generators is None else self.generators.centre()
        return self.domain.whole(shortened(point, self.facets))

    def vertices(self) -> list[tuple[Fraction, ...]]:
        """Return the weights at the corners. If the family is bounded, the cell is their hull."""
        everything = Generators.everything(self.domain.size)
        return corners(self.domain, self.generators or everything.cut(self.facets, self._budget))

    def support(self, row: IntVector) -> list[IntVector]:
        """Return independent facets that, with positive weights, add up to a row.

        The row must be nowhere negative on the cell.
        """
        if not any(row):
            return []
        if self.generators is None:
            proof = find_point(len(row), [negated(row)], self.facets, self._budget)
            assert isinstance(proof, Infeasible)
            return [facet for facet, weight in zip(self.facets, proof.farkas[1:]) if weight]
        # Take away as much as possible of a facet that holds every ray on which the rest is zero.
        rest, used = [inner(row, ray) for ray in self.generators.rays], []
        while any(rest):
            facet, heights = next(
                (facet, heights)
                for facet, heights in self._heights.items()
                if all(x or not height for x, height in zip(rest, heights))
            )
            above, below = 1, 0
            for x, height in zip(rest, heights):
                if height and x * below < above * height:
                    above, below = x, height
            rest = [x * below - above * height for x, height in zip(rest, heights)]
            used.append(facet)
        return used

    @cached_property
    def _heights(self) -> dict[IntVector, list[int]]:
        assert self.generators is not None
        rays = self.generators.rays
        return {facet: [inner(facet, ray) for ray in rays] for facet in self.facets}


def corners(domain: Domain, cone: Generators) -> list[tuple[Fraction, ...]]:
    """Return the weights for which a cone's rays stand, in order."""
    return sorted(domain.weights(ray) for ray in cone.rays if inner(domain.scale, ray))


def generators_of(domain: Domain, budget: Budget) -> Generators:
    """Return the generators of a whole domain."""
    return Generators.everything(domain.size).cut(domain.walls, budget)


def outer_generators(domain: Domain, budget: Budget) -> Generators | None:
    """Return the generators of a domain whose cells should have them."""
    return generators_of(domain, budget) if domain.size <= TUNING.ray_dimensions else None
