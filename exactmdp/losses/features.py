"""The regret over weighted sums of features, which is greatest at a vertex of Q's regions."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from exactmdp.algebra.numbers import brief_text
from exactmdp.budget import Budget
from exactmdp.cones.points import inner
from exactmdp.cones.rays import Generators
from exactmdp.cones.weights.cells import WeightCell
from exactmdp.cones.weights.walk import walk
from exactmdp.errors import InputError, option, quoted
from exactmdp.frozen import FrozenMap
from exactmdp.losses.results import Corner, Question, Regret
from exactmdp.losses.tasks import Measured, has_short_values, measure, plan
from exactmdp.losses.values import OfferedRows, gap, greatest, least
from exactmdp.model.families import Features, gain_at

_Vector = tuple[Fraction, ...]


def feature_regret(question: Question, family: Features, budget: Budget) -> Regret:
    """Return the worst loss over the weights, or refuse a family on which it has no bound."""
    P, Q = question.P, question.Q
    numbers: dict[_Vector, int] = {}
    regions, endless = [], _Endless(question, family, budget)
    for step in walk(Q, family, budget):
        vertices = step.cell.vertices()
        regions.append(tuple([numbers.setdefault(v, len(numbers)) for v in vertices]))
        if not family.bounded:
            endless.refuse_growth(vertices, set(_directions(step.cell, budget)))
    exact = has_short_values(P, len(numbers))
    corners: list[Corner] = []
    worst: tuple[Measured, Corner] | None = None
    for vertex in numbers:
        budget.check(f"vertex {len(corners) + 1:,} of {len(numbers):,}")
        found = measure(question, gain_at(family, vertex), exact, budget, len(numbers))
        corners.append(Corner(FrozenMap(zip(family.names, vertex)), found.loss.worst))
        if worst is None or found.loss.worst_at_least > worst[0].loss.worst_at_least:
            worst = found, corners[-1]
    assert worst is not None
    return Regret(
        P,
        Q,
        "features",
        worst[0].loss.worst_at_least,
        max(corner.worst for corner in corners),
        replace(worst[0].witness(P, family.minimize), weights=worst[1].weights),
        question.start_label,
        question.at_most,
        corners=tuple(corners),
        regions=tuple(regions),
        minimize=family.minimize,
        notes=family.notes,
    )


def _directions(cell: WeightCell, budget: Budget) -> Iterator[_Vector]:
    """Yield the directions in which a cell has no end."""
    domain = cell.domain
    cone = cell.generators or Generators.everything(domain.size).cut(cell.facets, budget)
    for x in cone.directions():
        if not inner(domain.scale, x):
            yield tuple(Fraction(sum(a * b for a, b in zip(row, x))) for row in domain.lift)


class _Endless:
    """A policy is optimal along a whole ray if it is so at the ray's vertex and for its direction.

    Its loss is convex on the ray. It grows without bound if it is positive for the direction, taken
    as a reward with no base, and otherwise it is greatest at the vertex.
    """

    def __init__(self, question: Question, family: Features, budget: Budget) -> None:
        self._question, self._family, self._budget = question, family, budget
        self._seen: set[tuple[_Vector, _Vector]] = set()

    def refuse_growth(self, vertices: Sequence[_Vector], directions: Collection[_Vector]) -> None:
        """Raise `InputError` if the loss grows on a ray from one of these vertices."""
        rays = {(vertex, d) for vertex in vertices for d in directions} - self._seen
        self._seen |= rays
        for vertex, direction in sorted(rays):
            if self._grows(vertex, direction):
                parts = zip(map(quoted, self._family.names), map(brief_text, direction))
                raise InputError(
                    "the regret is unbounded: it grows without limit as the weights move in the "
                    f"direction {', '.join(map(' = '.join, parts))}. Give each weight a range with "
                    f"two ends, or pass {option('weights', 'mixtures')}."
                )

    def _grows(self, vertex: _Vector, direction: _Vector) -> bool:
        (P, Q, start, _), budget = self._question, self._budget
        reward = gain_at(self._family, direction, base=0)
        near = plan(Q, gain_at(self._family, vertex), budget)[1]
        far = plan(Q, reward, budget)[1]
        ties: OfferedRows = [[i for i in rows if i in others] for rows, others in zip(near, far)]
        paid, width = reward.expected(P.rows), Fraction(0)
        optimal, worst = greatest(P, paid, width, budget), least(P, paid, width, budget, ties)
        return gap(optimal, worst, start).low > 0
