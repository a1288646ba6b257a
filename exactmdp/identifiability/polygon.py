"""The corners of a class with at most two dimensions."""

from fractions import Fraction

from exactmdp.algebra.rows import sparse_row
from exactmdp.identifiability.members import Offset
from exactmdp.identifiability.polytope import Polytope

_Point = tuple[Fraction, Fraction]


def corners(polytope: Polytope) -> list[Offset]:
    """Cut a box that holds the class by each probability's sign, and return what is left."""
    axes = polytope.axes()
    rates = [polytope.changes({(s, x): 1, (s, s): -1}) for s, x in axes]
    # L^-1 - I is gamma (I - gamma P)^-1 (P - Q), whose entries are smaller than this.
    a, b = (Fraction(k < len(axes)) / (1 - polytope.P.gamma) for k in range(2))
    points = list(dict.fromkeys([(-a, -b), (a, -b), (a, b), (-a, b)]))
    for entry in polytope.terms:
        factors = [rate.get(entry, 0) for rate in rates]
        heights = [
            polytope.constant(entry) + sum((f * z for f, z in zip(factors, point)), Fraction(0))
            for point in points
        ]
        points = _cut(points, heights)
    return [_offset(axes, point) for point in points]


def _cut(points: list[_Point], heights: list[Fraction]) -> list[_Point]:
    """Return the part of a convex polygon on which an affine function is not negative."""
    kept = []
    for k, (q, now) in enumerate(zip(points, heights)):
        p, before = points[k - 1], heights[k - 1]
        if before * now < 0:
            t = before / (before - now)
            kept.append((p[0] + t * (q[0] - p[0]), p[1] + t * (q[1] - p[1])))
        if now >= 0:
            kept.append(q)
    return list(dict.fromkeys(kept))


def _offset(axes: list[tuple[int, int]], point: _Point) -> Offset:
    rows: dict[int, dict[int, Fraction]] = {}
    for (s, x), value in zip(axes, point):
        row = rows.setdefault(s, {s: Fraction(0)})
        row[x] = value
        row[s] -= value
    return tuple((s, sparse_row(row.items())) for s, row in rows.items())
