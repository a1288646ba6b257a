"""When a family of features tells as much as all the state-action rewards do."""

from flint import fmpz_mat

from exactmdp.algebra.lp import Infeasible
from exactmdp.budget import Budget
from exactmdp.cones.points import echelon, find_point, negated
from exactmdp.cones.weights.domain import Domain
from exactmdp.cones.weights.planning import WeightSolver
from exactmdp.model import Kernel


def is_rich(kernel: Kernel, domain: Domain, budget: Budget) -> bool:
    """Tell whether the family holds an open set of the rewards that tie all the kernel's actions.

    Those rewards are (E - gamma P) V, for any V. Constants and positive factors come free. Another
    kernel that pays the family alike, and ties all actions there too, is state-action equivalent.
    """
    n = len(kernel.states)
    if domain.size + 1 < n:
        return False
    plan = WeightSolver(kernel, domain, budget).evaluate(tuple(kernel.space.starts[:-1]))
    tying, _ = fmpz_mat(plan.margins).nullspace()
    values = (fmpz_mat(plan.values) * tying).tolist()
    if fmpz_mat([[*line, 1] for line in values]).rank() < n:
        return False
    basis, _ = echelon(plan.margins)
    inside = find_point(domain.size, domain.walls, [*basis, *map(negated, basis)], budget)
    return not isinstance(inside, Infeasible)
