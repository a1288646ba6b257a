"""The walk from region to region of a family's weights, across their facets."""

from collections.abc import Iterator
from typing import NamedTuple

from exactmdp.budget import Budget
from exactmdp.cones.points import IntVector
from exactmdp.cones.weights.cells import WeightCell, outer_generators
from exactmdp.cones.weights.domain import Domain
from exactmdp.cones.weights.planning import Plan, WeightSolver, walls_of
from exactmdp.model import Kernel
from exactmdp.model.families import Features


class WalkStep(NamedTuple):
    """A `cell` of weights, and a `plan` that is optimal at every state exactly there.

    `earlier` numbers the steps before this one, from 0, with which it shares a facet.
    """

    plan: Plan
    cell: WeightCell
    earlier: list[int]


class _Crossing(NamedTuple):
    """A facet of the step with this `number`, and a guess at the policy `beyond` it."""

    number: int
    facet: IntVector
    beyond: tuple[int, ...]


def walk(kernel: Kernel, family: Features, budget: Budget) -> Iterator[WalkStep]:
    """Yield each full-dimensional region of the weights once, or raise `OutOfBudget`.

    >>> from exactmdp.model.family_reading import read_family
    >>> P = Kernel({"s": {"a": [1], "b": [1]}}, "1/2")
    >>> features = {"x": {"s": {"a": 2}}, "y": {"s": {"b": 1}}}
    >>> family = read_family([P], features=features, weights="mixtures")
    >>> [[str(x) for x, _ in step.cell.vertices()] for step in walk(P, family, Budget())]
    [['1/3', '1'], ['0', '1/3']]
    """
    domain = Domain(family)
    planner = WeightSolver(kernel, domain, budget)
    outer = outer_generators(domain, budget)
    boundary, zero = set(domain.walls), (0,) * domain.size
    # A facet is known by the rows that are optimal on it. One that is met twice has both its
    # regions, so each crossing of an open one finds a new region.
    unmatched: dict[tuple[int, ...], _Crossing] = {}
    plan, number = planner.first(), 0
    while True:
        budget.check(f"{number:,} regions so far")
        walls = walls_of(plan)
        always = walls.pop(zero)
        cell, earlier = WeightCell(domain, walls, budget, outer), []
        for facet in cell.facets:
            if facet not in boundary:
                tied = tuple(sorted(always + walls[facet]))
                if tied in unmatched:
                    earlier.append(unmatched.pop(tied).number)
                else:
                    beyond = planner.switched(plan.chosen, walls[facet])
                    unmatched[tied] = _Crossing(number, facet, beyond)
        yield WalkStep(plan, cell, earlier)
        if not unmatched:
            return
        tied, crossing = next(iter(unmatched.items()))
        plan, number = planner.across(crossing.beyond, crossing.facet, tied), number + 1
