"""The convex coverage set: the value vectors at a start that are best for some weights."""

from collections.abc import Iterator
from math import gcd

from exactmdp.algebra.rows import Row, ScaledVector, dot
from exactmdp.budget import Budget
from exactmdp.cones.points import IntVector, direction
from exactmdp.cones.weights.cells import WeightCell, generators_of
from exactmdp.cones.weights.domain import Domain
from exactmdp.cones.weights.planning import Plan, WeightSolver
from exactmdp.model import Kernel
from exactmdp.model.families import Features


def front(
    kernel: Kernel, family: Features, start: Row, budget: Budget
) -> Iterator[tuple[Plan, WeightCell]]:
    """Yield each full-dimensional cell on which one value vector at the start is best.

    The best value is convex in the weights, so a vector that is best at a cell's corners is best
    throughout. Solving at a corner either confirms it or finds a vector that cuts it off. Each
    plan attains its vector, and is optimal at every state at the cell's `point`.
    """
    domain = Domain(family)
    planner, outer = WeightSolver(kernel, domain, budget), generators_of(domain, budget)
    first = planner.first()
    known = {value_at(start, first): first.chosen}
    queue, solved = list(known), set[IntVector]()
    for count, value in enumerate(queue):
        budget.check(f"{count:,} regions so far")
        plan = planner.evaluate(known[value])
        cone = outer.cut((lead(value, other) for other in queue if other is not value), budget)
        while corner := next((x for x in cone.directions() if x not in solved), None):
            budget.check()
            best = planner.best(plan, corner)
            solved.add(corner)
            if (other := value_at(start, best)) not in known:
                known[other] = best.chosen
                queue.append(other)
                cone = cone.cut([lead(value, other)], budget)
        cell = WeightCell(domain, [], budget, cone)
        yield planner.best(plan, cell.point), cell


def value_at(start: Row, plan: Plan) -> ScaledVector:
    """Return the mean value of the start's states, for each coordinate, in lowest terms."""
    totals = [dot(start, column) for column in zip(*plan.values)]
    divisor = gcd(below := start.denominator * plan.denominator, *totals)
    return ScaledVector(tuple([x // divisor for x in totals]), below // divisor)


def lead(value: ScaledVector, other: ScaledVector) -> IntVector:
    """Return the primitive direction of one vector minus another."""
    pairs = zip(value.numerators, other.numerators)
    return direction([x * other.denominator - y * value.denominator for x, y in pairs])
