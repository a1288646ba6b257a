"""The regions of a family's weights, in the user's labels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from operator import mul

from exactmdp.algebra.linear import Resolvent
from exactmdp.algebra.numbers import over_common_denominator
from exactmdp.algebra.rows import Row, dense_numerators
from exactmdp.arguments import NumberLike
from exactmdp.budget import DEFAULT_TIMEOUT, Budget, Progress
from exactmdp.cones.points import IntVector, negated
from exactmdp.cones.rays import Generators
from exactmdp.cones.streams import Pending, RegionSearch, ready
from exactmdp.cones.weights.cells import WeightCell, corners
from exactmdp.cones.weights.domain import Domain
from exactmdp.cones.weights.front import front
from exactmdp.cones.weights.planning import Plan
from exactmdp.cones.weights.walk import walk
from exactmdp.display import Displayable
from exactmdp.frozen import FrozenMap
from exactmdp.model import Kernel, Policy
from exactmdp.model.families import Features
from exactmdp.model.family_weights import weights_by

ByFeature = Mapping[str, Fraction]


@dataclass(frozen=True, repr=False)
class WeightRegion(Displayable, view="weights"):
    """The weights for which `policy` is optimal: at every state or, given `values`, from a start.

    `interior` lies strictly inside, and there the policy is optimal at every state. `values` holds
    the policy's discounted total of each feature from the start, and `base_value` that of the base.
    """

    policy: Policy
    interior: ByFeature
    facets: tuple[IntVector, ...]
    """The walls, in the coordinates of the `domain`."""
    domain: Domain = field(compare=False)
    values: ByFeature | None = None
    base_value: Fraction | None = None
    ties: tuple[int, ...] = ()
    """The rows that are as good as the policy's for all these weights, if there is no start."""

    @property
    def features(self) -> tuple[str, ...]:
        """The names of the weights, in the order of every inequality."""
        return self.domain.family.names

    @cached_property
    def inequalities(self) -> tuple[IntVector, ...]:
        """Rows (c, d) of integers, each saying c . weights + d >= 0. An equation is two rows."""
        domain = self.domain
        walls = [domain.inequality(row) for row in self.facets if row != domain.scale]
        return (*walls, *(row for e in domain.equations() for row in (e, negated(e))))

    @cached_property
    def vertices(self) -> tuple[ByFeature, ...] | None:
        """The corners, of which the region is the convex hull; None if the family is unbounded."""
        if not self.domain.family.bounded:
            return None
        cone = Generators.everything(self.domain.size).cut(self.facets, Budget(DEFAULT_TIMEOUT))
        return tuple(FrozenMap(zip(self.features, w)) for w in corners(self.domain, cone))

    @property
    def optimal(self) -> Mapping[str, frozenset[str]] | None:
        """All the optimal actions strictly inside; None with a start, where they vary."""
        if self.values is not None:
            return None
        space, best = self.policy.space, {*self.policy.chosen, *self.ties}
        return FrozenMap(
            (state, frozenset(space.action_of(i) for i in space.rows_at(s) if i in best))
            for s, state in enumerate(space.states)
        )

    def __contains__(self, weights: Mapping[str, NumberLike] | Sequence[NumberLike]) -> bool:
        """Test weights, given in the order of `features`, or by name with 0 for any left out."""
        point = [*weights_by(self.features, weights), 1]
        return all(sum(map(mul, row, point)) >= 0 for row in self.inequalities)

    def __repr__(self) -> str:
        return (
            f"<WeightRegion: {len(self.features)} weights, {len(self.inequalities)} inequalities>"
        )


@dataclass(frozen=True)
class WeightListing(Displayable, view="weights", plot="weights"):
    """The regions `found` for a `query`, and the `reason` for stopping if there may be more."""

    query: "WeightRegions"
    found: tuple[WeightRegion, ...]
    reason: str | None

    @property
    def complete(self) -> bool:
        """Whether every region was found."""
        return self.reason is None

    @property
    def features(self) -> tuple[str, ...]:
        """The names of the weights, in the order of every inequality."""
        return self.query.features

    @property
    def regions(self) -> tuple[WeightRegion, ...]:
        """The regions that were found."""
        return self.found


@dataclass(frozen=True, eq=False)
class WeightRegions(RegionSearch[WeightRegion], Displayable, view="weights", plot="weights"):
    """The answer of `regions` for features: a stream like `Regions`."""

    kernel: Kernel
    family: Features
    start: Row | None
    timeout: float | None
    progress: Progress | None = field(default=None, repr=False)
    notes: tuple[str, ...] = ()

    @property
    def features(self) -> tuple[str, ...]:
        """The names of the weights, in the order of every inequality."""
        return self.family.names

    @property
    def regions(self) -> tuple[WeightRegion, ...]:
        """The regions that are found within the budget. `complete` tells whether that is all."""
        return self._kept[0]

    def take(self, limit: int | None = None) -> WeightListing:
        """Return the regions found within the budget, up to `limit`, and whether that is all."""
        return WeightListing(self, *self._take(limit))

    def _search(self, budget: Budget) -> Iterator[Pending[WeightRegion]]:
        start = self.start
        return map(ready, self._walk(budget) if start is None else self._front(start, budget))

    def _walk(self, budget: Budget) -> Iterator[WeightRegion]:
        for plan, cell, _ in walk(self.kernel, self.family, budget):
            tied = {i for i, margin in enumerate(plan.margins) if not any(margin)}
            yield WeightRegion(*self._shape(plan, cell), ties=tuple(sorted(tied - {*plan.chosen})))

    def _front(self, start: Row, budget: Budget) -> Iterator[WeightRegion]:
        kernel, family = self.kernel, self.family
        terms, sign = Domain(family).terms(kernel), -1 if family.minimize else 1
        origin = dense_numerators(start, len(kernel.states))
        for plan, cell in front(kernel, family, start, budget):
            resolvent = Resolvent([kernel.rows[i] for i in plan.chosen], kernel.gamma)
            visits, below = resolvent.solve(origin, budget, transposed=True)
            paid = (over_common_denominator([term[i] for i in plan.chosen]) for term in terms)
            *values, base = (
                Fraction(sign * int(sum(map(mul, visits, r))), int(below) * start.denominator * d)
                for r, d in paid
            )
            named = FrozenMap(zip(family.names, values))
            yield WeightRegion(
                *self._shape(plan, cell), named, None if family.base is None else base
            )

    def _shape(
        self, plan: Plan, cell: WeightCell
    ) -> tuple[Policy, ByFeature, tuple[IntVector, ...], Domain]:
        interior = FrozenMap(zip(self.features, cell.domain.weights(cell.point)))
        policy = Policy.from_rows(self.kernel.space, plan.chosen)
        return policy, interior, tuple(cell.facets), cell.domain
