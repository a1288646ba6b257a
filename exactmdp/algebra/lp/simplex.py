"""The exact simplex method, from any basis: dual pivots to a feasible point, then primal ones.

Pivots are greedy while they gain. After a run that gains nothing they follow Bland's least-index
rule until one does, so the method ends. A placeholder never returns to the basis, and an equality
never leaves it.
"""

from collections.abc import Iterable, Sequence

from exactmdp.algebra.lp.basis import Basis, FlintVector
from exactmdp.algebra.lp.constraints import LinearForm, dense, dot
from exactmdp.algebra.lp.outcomes import Infeasible, Optimal, Outcome, Unbounded
from exactmdp.algebra.numbers import Integer, fraction
from exactmdp.algebra.rows import ScaledVector
from exactmdp.budget import Budget

_PATIENCE = 12


def minimize(basis: Basis, objective: LinearForm, budget: Budget) -> Outcome:
    """Pivot `basis` to an answer."""
    return _make_feasible(basis, objective, budget) or _descend(basis, objective, budget)


def improving(basis: Basis, weights: Sequence[Integer]) -> list[int]:
    """Return the positions whose release lowers the objective that has these weights."""
    equalities = basis.system.equalities
    return [
        k
        for k, (i, weight) in enumerate(zip(basis.active, weights))
        if weight and (i < 0 or (weight < 0 and i not in equalities))
    ]


def optimum(basis: Basis, objective: LinearForm, dual: FlintVector) -> Optimal:
    """Return the answer at a feasible basis with no improving position."""
    (x, scale), _ = basis.vertex()
    value = fraction(dot(objective, x), scale)
    return Optimal(
        value, ScaledVector.of(x, scale), ScaledVector.of(_spread(basis, dual[0]), dual[1])
    )


def refutation(basis: Basis, i: int) -> Infeasible | None:
    """Return the proof, if there is one, that constraint `i` contradicts the active ones."""
    if i not in basis.system.violated(basis.vertex()[1]):
        return None
    against, own = _cancelling(basis, i)
    return None if improving(basis, against) else _farkas(basis, against, i, own)


def _cancelling(basis: Basis, i: int) -> tuple[list[Integer], Integer]:
    """Return weights on the active rows and on the violated row `i` under which they cancel."""
    weights, scale = basis.express(basis.system.rows[i])
    return ([-w for w in weights], scale) if basis.vertex()[1][i] < 0 else (weights, -scale)


def _farkas(basis: Basis, against: Sequence[Integer], i: int, own: Integer) -> Infeasible:
    farkas = _spread(basis, against)
    farkas[i] = own
    return Infeasible(tuple(map(int, farkas)))


def _make_feasible(basis: Basis, objective: LinearForm, budget: Budget) -> Infeasible | None:
    system = basis.system
    guide: LinearForm | None = objective or None
    stalled = 0
    while violated := system.violated(slacks := basis.vertex()[1]):
        budget.check()
        if stalled > _PATIENCE:
            i = min(violated)
        else:
            i = max(violated, key=lambda i: (abs(slacks[i]) << 20) // system.norms[i])
        against, own = _cancelling(basis, i)
        positions = improving(basis, against)
        if not positions:
            return _farkas(basis, against, i, own)
        if free := [k for k in positions if basis.active[k] < 0]:
            k = free[0]
        else:
            guide, costs = _dual_feasible(basis, guide)
            order = sorted(positions, key=basis.active.__getitem__)
            k = _least_ratio((k, costs[k], -against[k]) for k in order)
            stalled = 0 if costs[k] else stalled + 1
        basis.replace(k, i)
    return None


def _dual_feasible(basis: Basis, guide: LinearForm | None) -> tuple[LinearForm, list[Integer]]:
    """Return an objective that this basis minimises, `guide` if possible, and its weights."""
    if guide is not None:
        costs, _ = basis.express(guide)
        if not improving(basis, costs):
            return guide, costs
    system = basis.system
    largest = max(map(system.norm, basis.active))
    costs = [largest // system.norms[i] if i >= 0 else 0 for i in basis.active]
    left, _ = system.combine({i: cost for i, cost in zip(basis.active, costs) if cost})
    return dict(enumerate(left)), costs


def _descend(basis: Basis, objective: LinearForm, budget: Budget) -> Optimal | Unbounded:
    system, active = basis.system, basis.active
    stalled = 0
    while True:
        weights, scale = basis.express(objective)
        positions = improving(basis, weights)
        if not positions:
            return optimum(basis, objective, (weights, scale))
        budget.check()
        if stalled > _PATIENCE:
            k = min(positions, key=active.__getitem__)
        else:
            k = max(positions, key=lambda k: abs(weights[k]) * system.norm(active[k]))
        ray, _ = basis.solve(dense({k: 1 if weights[k] < 0 else -1}, system.size))
        rates = system.slacks(ray, 0)
        point, slacks = basis.vertex()
        blocking = sorted(system.violated(rates))
        if not blocking:
            return Unbounded(ScaledVector.of(*point), tuple(map(int, ray)))
        i = _least_ratio((i, slacks[i], abs(rates[i])) for i in blocking)
        stalled = 0 if slacks[i] else stalled + 1
        basis.replace(k, i)


def _least_ratio(candidates: Iterable[tuple[int, Integer, Integer]]) -> int:
    """Return the name of the first least top/bottom. Tops are >= 0 and bottoms are > 0."""
    best, best_top, best_bottom = -1, 1, 0
    for name, top, bottom in candidates:
        if not top:
            return name
        if top * best_bottom < best_top * bottom:
            best, best_top, best_bottom = name, top, bottom
    return best


def _spread(basis: Basis, weights: Sequence[Integer]) -> list[Integer]:
    """Return weights by constraint, given them by position in the basis."""
    return dense({i: w for i, w in zip(basis.active, weights) if w}, len(basis.system.rows))
