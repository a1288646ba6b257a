"""The decision procedure: accept, probe, and compare the margins on each of P's regions."""

from collections.abc import Iterator
from dataclasses import replace

from exactmdp.algebra.lp import Infeasible
from exactmdp.budget import Budget
from exactmdp.cones.facets import analyse, short_point
from exactmdp.cones.points import IntVector, direction, find_point, inner, negated, shortened
from exactmdp.cones.signs import carry_sign
from exactmdp.cones.weights.cells import WeightCell
from exactmdp.cones.weights.domain import Domain
from exactmdp.cones.weights.planning import Plan, WeightSolver, walls_of
from exactmdp.cones.weights.walk import walk
from exactmdp.equivalence.features.results import Agreement, FeatureComparison
from exactmdp.equivalence.features.richness import is_rich
from exactmdp.equivalence.features.trials import WeightTrials
from exactmdp.equivalence.state_action import find_value_map
from exactmdp.errors import OutOfBudget
from exactmdp.model import Kernel
from exactmdp.model.families import Features
from exactmdp.orbit.value_map import ValueMap


def compare_features(P: Kernel, Q: Kernel, family: Features, budget: Budget) -> FeatureComparison:
    """Decide whether aligned kernels have the same optimal sets for all the family's weights.

    The verdict is "undecided", with what was covered, if the budget runs out.

    >>> from exactmdp import example
    >>> from exactmdp.model.family_reading import read_family
    >>> P, Q = example("5.4-p"), example("5.4-q")
    >>> family = read_family([P, Q], features={"left": {"0": 1}, "right": {"1": 1}})
    >>> result = compare_features(P, Q, family, Budget())
    >>> result.verdict, result.covered
    ('equivalent', 2)
    """
    result = FeatureComparison("features", "undecided", P, Q, family=family)
    domain, agreed = Domain(family), list[Agreement]()
    try:
        if all(list(a) == list(b) for a, b in zip(domain.terms(P), domain.terms(Q))):
            result = replace(result, decides_state_action=is_rich(P, domain, budget))
            if isinstance(found := find_value_map(P, Q, budget), ValueMap):
                return replace(result, verdict="equivalent", value_map=found)
        trials = WeightTrials(P, Q, domain, budget)
        if witness := trials.probe():
            return replace(result, verdict="different", witness=witness)
        other = WeightSolver(Q, domain, budget)
        for plan, cell, earlier in walk(P, family, budget):
            if point := _disagreement(cell, plan, other.evaluate(plan.chosen), budget):
                result = replace(result, verdict="different", witness=trials.simplest(point))
                break
            agreed.append(Agreement(plan.chosen, tuple(earlier)))
        else:
            result = replace(result, verdict="equivalent")
    except OutOfBudget as error:
        covered = f"{len(agreed):,} region{'' if len(agreed) == 1 else 's'} of weights"
        cause = str(error).removesuffix(f" ({len(agreed):,} regions so far)")
        result = replace(result, reason=f"{cause}, with {covered} covered and no difference found")
    return replace(result, agreements=tuple(agreed))


def unlike_margins(first: Plan, second: Plan) -> Iterator[tuple[int, IntVector, IntVector]]:
    """Yield each row whose margins are not positive multiples of each other, with both."""
    for i, (ours, theirs) in enumerate(zip(first.margins, second.margins)):
        if ours != theirs and (ours := direction(ours)) != (theirs := direction(theirs)):
            yield i, ours, theirs


def _disagreement(cell: WeightCell, first: Plan, second: Plan, budget: Budget) -> IntVector | None:
    """Return a short witness, if one policy's margins differ in sign anywhere on P's cell."""
    domain = cell.domain
    corners = None if cell.generators is None else list(cell.generators.directions())
    for _, ours, theirs in unlike_margins(first, second):
        if corners and all(_sign(inner(ours, x)) == _sign(inner(theirs, x)) for x in corners):
            continue
        for old, new in ((ours, theirs), (theirs, ours)):
            if isinstance(carry_sign(old, new, cell.facets, budget, [domain.scale]), list):
                # Some point with new <= 0 has old > new and t > 0, so all the inner ones do.
                shape = analyse(domain.size, [*cell.facets, domain.scale, negated(new)], budget)
                untied = _beyond(domain, second, ours, budget) if shape.equations else None
                return untied or short_point(shape)
    return None


def _beyond(domain: Domain, second: Plan, ours: IntVector, budget: Budget) -> IntVector | None:
    """Look for a point at which the policy is optimal under Q, and has a negative margin under P.

    A difference on a wall of P's region often goes on past it, where a point survives rounding.
    """
    rows = [*domain.walls, *filter(any, walls_of(second)), negated(ours)]
    found = find_point(domain.size, rows, [], budget)
    return None if isinstance(found, Infeasible) else shortened(found, rows)


def _sign(value: int) -> int:
    return (value > 0) - (value < 0)
