"""Full-dimensional parts of a family's weights."""

from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property

from exactmdp.budget import Budget
from exactmdp.cones.facets import analyse
from exactmdp.cones.points import IntVector, inner, shortened
from exactmdp.cones.rays import Generators
from exactmdp.cones.weights.domain import Domain

FEW_DIMENSIONS = 6  # beyond this a cone may have too many rays, and linear programs find facets


class Cell:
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
    def interior(self) -> tuple[Fraction, ...]:
        """Small weights strictly inside."""
        point = self._point if self.generators is None else self.generators.centre()
        return self.domain.weights(self.domain.whole(shortened(point, self.facets)))

    def vertices(self) -> list[tuple[Fraction, ...]]:
        """Return the weights at the corners. If the family is bounded, the cell is their hull."""
        domain = self.domain
        cone = self.generators or Generators.everything(domain.size).cut(self.facets, self._budget)
        return sorted(domain.weights(ray) for ray in cone.rays if inner(domain.scale, ray))


def generators_of(domain: Domain, budget: Budget) -> Generators:
    """Return the generators of a whole domain."""
    return Generators.everything(domain.size).cut(domain.walls, budget)
