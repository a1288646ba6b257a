"""Points inside cones {x : row . x >= 0}, and the Farkas vectors that show when there are none."""

from collections.abc import Sequence
from itertools import compress
from math import gcd
from operator import mul

from flint import fmpz_mat

from exactmdp.algebra.lp import Constraint, Infeasible, Program
from exactmdp.budget import Budget

IntVector = tuple[int, ...]
"""A direction, a normal or a point: integers with no denominator."""


def inner(u: Sequence[int], v: Sequence[int]) -> int:
    """Return the product of two dense integer vectors."""
    return sum(map(mul, u, v))


def negated(vector: Sequence[int]) -> IntVector:
    """Return the opposite vector."""
    return tuple([-x for x in vector])


def direction(vector: Sequence[int]) -> IntVector:
    """Return the positive multiple of an integer vector whose entries share no factor."""
    divisor = gcd(*vector)
    return tuple([x // divisor for x in vector]) if divisor > 1 else tuple(vector)


def vectors(matrix: fmpz_mat) -> list[IntVector]:
    """Return the rows of a flint matrix."""
    return [tuple(map(int, line)) for line in matrix.tolist()]


def echelon(rows: Sequence[Sequence[int]]) -> tuple[list[IntVector], list[int]]:
    """Return the reduced echelon basis of the rows' span, and its pivot columns.

    The basis is scaled so that every pivot is the same positive integer. A combination of the
    rows is zero exactly when it is zero in the pivot columns.
    """
    if not rows:
        return [], []
    reduced, scale, rank = fmpz_mat([list(row) for row in rows]).rref()
    basis = vectors(reduced if scale > 0 else -reduced)[:rank]
    return basis, [next(j for j, x in enumerate(row) if x) for row in basis]


def terms(row: IntVector) -> dict[int, int]:
    """Return the non-zero entries by position."""
    return dict(compress(enumerate(row), row))


def program(size: int, rows: Sequence[IntVector], bounds: Sequence[int]) -> Program:
    """Return the linear program whose constraints are row . x >= bound."""
    return Program(size, [Constraint(terms(r), b) for r, b in zip(rows, bounds)])


def find_point(
    size: int, strict: Sequence[IntVector], weak: Sequence[IntVector], budget: Budget
) -> IntVector | Infeasible:
    """Return a point on which the `strict` rows are positive and the `weak` ones not negative.

    If there is none, return weights on `strict` and then `weak` that combine them into zero. None
    is negative, and one on `strict` is positive.
    """
    bounds = [max(map(abs, row), default=0) or 1 for row in strict] + [0] * len(weak)
    outcome = program(size, [*strict, *weak], bounds).minimize({}, budget)
    return outcome if isinstance(outcome, Infeasible) else direction(outcome.point.numerators)


def relative_interior(
    size: int, rows: Sequence[IntVector], budget: Budget
) -> tuple[IntVector, dict[int, int]]:
    """Return a point in the cone's relative interior, and the rows that vanish on the whole cone.

    Those rows come with positive weights that combine them into zero, and every other row is
    positive at the point. Together these prove the split.
    """
    weights = {i: 1 for i, row in enumerate(rows) if not any(row)}
    while True:
        loose = [i for i in range(len(rows)) if i not in weights]
        order = [*loose, *weights]
        found = find_point(size, [rows[i] for i in loose], [rows[i] for i in weights], budget)
        if not isinstance(found, Infeasible):
            return found, weights
        for i, weight in zip(order, found.farkas):
            if weight:
                weights[i] = weights.get(i, 0) + weight
        weights = _with_span(rows, weights)


def _with_span(rows: Sequence[IntVector], weights: dict[int, int]) -> dict[int, int]:
    """Extend positive weights that combine some rows into zero to every row in their span."""
    if len(weights) == len(rows):
        return weights
    order = [*weights, *(i for i in range(len(rows)) if i not in weights)]
    basis, pivots = echelon(list(zip(*map(rows.__getitem__, order))))
    # Column k of the echelon form expresses row order[k] by the rows at the pivots.
    own = sum(j < len(weights) for j in pivots)
    spanned = [k for k in range(len(weights), len(order)) if not any(b[k] for b in basis[own:])]
    if not spanned:
        return weights
    owed = {order[j]: sum(b[k] for k in spanned) for b, j in zip(basis, pivots[:own])}
    scale = 1 + max(0, *(amount // weights[i] for i, amount in owed.items()))
    extended = {i: scale * weight - owed.get(i, 0) for i, weight in weights.items()}
    return extended | {order[k]: basis[0][pivots[0]] for k in spanned}


def step_inside(point: IntVector, rows: Sequence[IntVector]) -> IntVector | None:
    """Try to reach a point at which every row is positive, by one step against the others."""
    values = [inner(row, point) for row in rows]
    wrong = [row for row, value in zip(rows, values) if value <= 0]
    step = [sum(column) for column in zip(*wrong)]
    low, low_scale, high, high_scale = 0, 1, 1, 0
    for row, value in zip(rows, values):
        rate = inner(row, step)
        if value <= 0:
            if rate <= 0:
                return None
            if -value * low_scale > low * rate:
                low, low_scale = -value, rate
        elif value * high_scale < high * -rate:
            high, high_scale = value, -rate
    if low * high_scale >= high * low_scale:
        return None
    if not high_scale:
        high, high_scale = 3 * low + low_scale, low_scale
    top, bottom = low * high_scale + high * low_scale, 2 * low_scale * high_scale
    return tuple([bottom * x + top * d for x, d in zip(point, step)])


def shortened(point: IntVector, rows: Sequence[IntVector], least: int = 1) -> IntVector:
    """Round a point at which every row is positive to small integers that keep them so."""
    largest = max(map(abs, point), default=0)
    size = least
    while size < largest:
        rounded = [(2 * size * x + largest) // (2 * largest) for x in point]
        if all(inner(row, rounded) > 0 for row in rows):
            return tuple(rounded)
        size <<= 1 + size.bit_length() // 8
    return point
