"""The three answers to "minimise c . x", and the substitutions that prove each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from exactmdp.algebra.lp.constraints import ConstraintSystem, LinearForm, dense, dot
from exactmdp.algebra.rows import ScaledVector


@dataclass(frozen=True)
class Optimal:
    """`point` is feasible, and c . point is the minimum, `value`.

    `dual` has one multiplier for each constraint, non-negative on inequalities. It combines the
    left sides into c and the right sides into `value`.
    """

    value: Fraction
    point: ScaledVector
    dual: ScaledVector


@dataclass(frozen=True)
class Infeasible:
    """No point is feasible.

    `farkas` has one multiplier for each constraint, non-negative on inequalities. It combines the
    left sides into zero and the right sides into a positive number.
    """

    farkas: tuple[int, ...]


@dataclass(frozen=True)
class Unbounded:
    """`point + t * ray` is feasible for every t >= 0, and c . ray < 0."""

    point: ScaledVector
    ray: tuple[int, ...]


Outcome = Optimal | Infeasible | Unbounded


def proves(outcome: Outcome, system: ConstraintSystem, objective: LinearForm) -> bool:
    """Return whether the outcome's vectors prove it, by substitution alone."""
    if isinstance(outcome, Infeasible):
        weights = _support(outcome.farkas)
        left, right = system.combine(weights)
        return _signed(system, weights) and not any(left) and right > 0
    x, scale = outcome.point
    if scale <= 0 or system.violated(system.slacks(x, scale)):
        return False
    if isinstance(outcome, Unbounded):
        ray = outcome.ray
        return not system.violated(system.slacks(ray, 0)) and dot(objective, ray) < 0
    weights, dual_scale = _support(outcome.dual.numerators), outcome.dual.denominator
    left, right = system.combine(weights)
    top, bottom = outcome.value.as_integer_ratio()
    return bool(
        dual_scale > 0
        and _signed(system, weights)
        and left == [dual_scale * entry for entry in dense(objective, system.size)]
        and right * bottom == top * dual_scale
        and dot(objective, x) * bottom == top * scale
    )


def _support(weights: Sequence[int]) -> dict[int, int]:
    return {i: weight for i, weight in enumerate(weights) if weight}


def _signed(system: ConstraintSystem, weights: Mapping[int, int]) -> bool:
    return all(weight > 0 or i in system.equalities for i, weight in weights.items())
