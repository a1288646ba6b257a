"""Whether one linear function is positive on a cone wherever another is, with the proof."""

from collections.abc import Sequence

from exactmdp.algebra.lp import Infeasible
from exactmdp.algebra.rows import ScaledVector
from exactmdp.budget import Budget
from exactmdp.cones.points import IntVector, find_point, negated


def carry_sign(
    old: IntVector,
    new: IntVector,
    walls: Sequence[IntVector],
    budget: Budget,
    positive: Sequence[IntVector] = (),
) -> ScaledVector | list[int]:
    """Show that `new` is never negative, and vanishes only where `old` does; or find where not.

    The set is that on which the `walls` are not negative and the `positive` rows are positive.
    It must be full-dimensional, and `old` must not be negative on it. The proof writes `new` with
    non-negative weights on `old`, the `positive` rows and the `walls`, in that order, and some
    weight lies before the walls. By Farkas's lemma, there is either that or a point.

    >>> carry_sign((1, 0), (2, 1), [(1, 0), (0, 1)], Budget()).fractions()[0] > 0
    True
    >>> carry_sign((1, 1), (1, 0), [(1, 0), (0, 1)], Budget())
    [0, 1]
    """
    strict = [tuple([x - y for x, y in zip(old, new)]), *positive]
    found = find_point(len(new), strict, [negated(new), *walls], budget)
    if not isinstance(found, Infeasible):
        return list(found)
    weights = list(found.farkas)
    alone = weights.pop(len(strict))
    return ScaledVector(weights, weights[0] + alone)
