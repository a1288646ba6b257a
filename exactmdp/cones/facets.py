"""The one shortest description of a cone: equations in echelon form, and a row for each facet."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from flint import fmpq, fmpz_mat

from exactmdp.algebra.lp import Unbounded
from exactmdp.budget import Budget
from exactmdp.cones.points import (
    IntVector,
    direction,
    echelon,
    inner,
    negated,
    program,
    relative_interior,
    shortened,
    terms,
)
from exactmdp.tuning import TUNING


class Shape(NamedTuple):
    """A cone, with a point in its relative interior. `facets` keeps each row's first position."""

    equations: list[IntVector]
    facets: dict[int, IntVector]
    point: IntVector


def analyse(
    size: int, rows: Sequence[IntVector], budget: Budget, inside: IntVector | None = None
) -> Shape:
    """Describe {x : row . x >= 0}. Give `inside` if every non-zero row is positive there."""
    point, vanishing = relative_interior(size, rows, budget) if inside is None else (inside, {})
    shape = reduced(Shape([rows[i] for i in vanishing], dict(enumerate(rows)), point))
    first: dict[IntVector, int] = {}
    for i, row in shape.facets.items():
        if any(row):
            first.setdefault(row, i)
    walls = list(first)
    kept = sorted(_facets(walls, point, budget))
    return shape._replace(facets={first[walls[k]]: walls[k] for k in kept})


def reduced(shape: Shape) -> Shape:
    """Return the same cone in primitive rows, with the facets zero at the equations' pivots."""
    basis, pivots = echelon(shape.equations)
    equations = list(map(direction, basis))
    facets = {}
    for i, row in shape.facets.items():
        for equation, j in zip(equations, pivots):
            if row[j]:
                row = direction([equation[j] * x - row[j] * e for x, e in zip(row, equation)])
        facets[i] = direction(row)
    return Shape(equations, facets, shape.point)


def short_point(shape: Shape) -> IntVector:
    """Return small integers in the relative interior of a reduced shape."""
    basis, pivots = echelon(shape.equations)
    free = tuple([0 if j in pivots else x for j, x in enumerate(shape.point)])
    free = shortened(free, list(shape.facets.values()))
    point = [x * basis[0][pivots[0]] for x in free] if basis else list(free)
    for equation, j in zip(basis, pivots):
        point[j] = -inner(equation, free)
    return direction(point)


def _facets(rows: Sequence[IntVector], point: IntVector, budget: Budget) -> set[int]:
    """Return the rows that the others do not imply. No two are parallel; all are positive at point.

    A row is implied exactly when some linear relation has it alone on one side.
    """
    every = set(range(len(rows)))
    if len(rows) <= 2:
        return every
    if (arrows := _arrows(rows)) is not None:
        return _covering(arrows, point)
    matrix = fmpz_mat([list(row) for row in rows])
    if len(rows) <= len(point) + 1 and (implied := _implied_by_relation(matrix)) is not None:
        return every - implied
    return _clarkson(rows, matrix, point, budget)


def _implied_by_relation(matrix: fmpz_mat) -> set[int] | None:
    """Return the rows that the others imply, unless the rows have several relations."""
    relations, count = matrix.transpose().nullspace()
    if count > 1:
        return None
    signs = [relations[i, 0] for i in range(matrix.nrows())]
    sides = [{i for i, x in enumerate(signs) if sign * x > 0} for sign in (1, -1)]
    return set().union(*(side for side in sides if len(side) == 1))


def _arrows(rows: Sequence[IntVector]) -> list[tuple[int, int]] | None:
    """Return (a, b) for each row, if all say x[a] >= x[b], as a deterministic kernel's do."""
    if all(row.count(0) == len(row) - 2 and 1 in row and -1 in row for row in rows):
        return [(row.index(1), row.index(-1)) for row in rows]
    return None


def _covering(arrows: Sequence[tuple[int, int]], point: IntVector) -> set[int]:
    """Return the arrows for which no longer path stands in. The point falls along each."""
    below, kept = [1 << a for a in range(len(point))], set()
    for i, (a, b) in sorted(enumerate(arrows), key=lambda x: (point[x[1][0]], -point[x[1][1]])):
        if not below[a] >> b & 1:
            below[a] |= below[b]
            kept.add(i)
    return kept


def _clarkson(
    rows: Sequence[IntVector], matrix: fmpz_mat, point: IntVector, budget: Budget
) -> set[int]:
    """Test each row against the facets found so far. A failure is a ray that finds another."""
    size = len(point)
    values = [inner(row, point) for row in rows]

    def first_hit(ray: IntVector) -> int:
        return _first_hit(rows, values, (matrix * fmpz_mat(size, 1, list(ray))).entries())

    found = _alone_in_sign(rows)
    for row in rows:
        budget.check()
        found.add(first_hit(negated(row)))
    implied = set()
    if (len(rows) - len(found)) * size**2 > TUNING.projected_facet_work:
        from exactmdp.cones.projections import Projections

        projections = Projections(rows)
        for i in (i for i in range(len(rows)) if i not in found):
            budget.check()
            ray, support = projections.guess(i)
            if ray is not None and inner(rows[i], ray) < 0:
                found.add(first_hit(ray))
            elif 0 in (_implied_by_relation(fmpz_mat([rows[k] for k in (i, *support)])) or ()):
                implied.add(i)
    known = None
    for i, row in enumerate(rows):
        while i not in found and i not in implied:
            known = known or program(size, [rows[k] for k in found], [0] * len(found))
            outcome = known.minimize(terms(row), budget)
            if not isinstance(outcome, Unbounded):
                break
            # The program is rebuilt only once a facet that it lacks gets in the way.
            if (facet := first_hit(outcome.ray)) in found:
                known = None
            found.add(facet)
    return found


def _alone_in_sign(rows: Sequence[IntVector]) -> set[int]:
    """Return the rows that alone are positive, or negative, in a column. No others imply them."""
    signed = defaultdict(list)
    for i, row in enumerate(rows):
        for j, x in terms(row).items():
            signed[j, x > 0].append(i)
    return {holders[0] for holders in signed.values() if len(holders) == 1}


def _first_hit(rows: Sequence[IntVector], values: Sequence[int], rates: Sequence[Any]) -> int:
    """Return the facet through which a ray from inside leaves the cone."""
    hits = [(i, -rate) for i, rate in enumerate(rates) if rate < 0]
    value, speed = 1, 0
    for i, rate in hits:
        if values[i] * speed < value * rate:
            value, speed = values[i], rate
    tied = [(i, rate) for i, rate in hits if values[i] * speed == value * rate]
    if len(tied) == 1:
        return tied[0][0]
    # Moving the start by (e, e^2, ...) breaks the tie, so the wall that is hit is a facet.
    return min(tied, key=lambda hit: [fmpq(x, hit[1]) for x in rows[hit[0]]])[0]
