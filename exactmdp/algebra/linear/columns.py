"""Exact solutions of a large sparse system M X = C, for many columns at once.

A mixture of the columns suggests their common denominator d. Then Y = d X is a matrix of integers,
which floats find from the leading digits down, while integers keep M Y + R = d C true. A residual R
of zero proves Y, so nothing is reconstructed. If d lacks a factor, a mixture of R reveals it.
"""

from collections.abc import Callable, Sequence
from random import Random

import numpy as np

from exactmdp.algebra.linear.arrays import (
    Floats,
    Integers,
    difference,
    exponent,
    narrowed,
    product,
    quotients,
    rounded,
    shifted,
)
from exactmdp.algebra.linear.correction import Stalled
from exactmdp.algebra.linear.digits import Digits
from exactmdp.algebra.linear.refinement import Refiner
from exactmdp.budget import Budget

_MIXTURES = 12
_TRUSTED_BITS = 36  # of a solution in floats
_LARGEST_BITS = 60
_NARROWEST = 6  # so many bits a step, in machine words, beat wide steps in Python integers
_LAST_CORRECTIONS = 3
_BITS_AT_ONCE = 2**28


def solve_columns(
    refiner: Refiner,
    sides: Sequence[Sequence[int]],
    denominator_of: Callable[[list[int]], int],
    budget: Budget,
) -> tuple[list[list[int]], int]:
    """Return the solution for each side, all over one denominator, or raise `Stalled`.

    `denominator_of` gives the denominator of the solution for one side.
    """
    residual, rng = narrowed(np.array(sides, object)), Random(0)
    numerators, denominator = np.zeros(residual.shape, object), 1
    for _ in range(_MIXTURES):
        weights = np.array(rng.choices(range(1, 2**10), k=len(sides)), object)
        factor = denominator_of((weights @ residual).tolist())
        if factor > 1:
            numerators *= factor
            denominator *= factor
        step = max(1, _BITS_AT_ONCE // (residual.shape[1] * factor.bit_length()))
        rests = []
        for start in range(0, len(sides), step):
            whole, rest = _nearest_integers(refiner, residual[start : start + step], factor, budget)
            numerators[start : start + step] += whole
            rests.append(rest)
        residual = np.concatenate(rests)
        if not residual.any():
            return numerators.tolist(), denominator
    raise Stalled


def _nearest_integers(
    refiner: Refiner, sides: Integers, factor: int, budget: Budget
) -> tuple[Integers, Integers]:
    """Return integers Y near the solutions for `factor` times the sides, and their residuals."""
    (part,), gamma = refiner.parts, refiner.system.gamma
    scales = np.tile(refiner.scales, len(sides))

    def solved(right: Integers) -> Floats:
        values, size = quotients(right.ravel(), scales)
        x = part.solve_each(values.reshape(right.shape), budget)
        if exponent(x) + size > _LARGEST_BITS:
            raise Stalled
        return np.ldexp(x, size)

    size = max(0, exponent(solved(sides))) + 2
    room = part.room if part.room - size >= _NARROWEST else _LARGEST_BITS - 2
    width = max(1, min(_TRUSTED_BITS, room - size))
    digits, residual = Digits(sides.size), np.zeros(sides.shape, np.int64)

    def correct(residual: Integers, power: int) -> Integers:
        digit = rounded(solved(residual), 0)
        digits.add(digit.ravel(), power)
        images = np.array([refiner.rows.discounted(gamma, line, line) for line in digit])
        return difference(residual, images)

    for power in reversed(range(0, factor.bit_length(), width)):
        budget.check("solving exactly")
        place = factor >> power & (1 << width) - 1
        residual = correct(difference(shifted(residual, width), product(sides, -place)), power)
    for _ in range(_LAST_CORRECTIONS):
        if residual.any():
            residual = correct(residual, 0)
    return digits.total().reshape(sides.shape), residual
