"""A proved enclosure of the distance to a class, from guesses in floats."""

from fractions import Fraction

import numpy as np

from exactmdp.algebra.rows import ZERO_ROW, make_row, numerator_at, unit_row
from exactmdp.algebra.threads import one_thread
from exactmdp.budget import Budget
from exactmdp.identifiability.enclosures import outward
from exactmdp.identifiability.evidence import Separation
from exactmdp.identifiability.interior import Guess, towards_nearest
from exactmdp.identifiability.members import Multipliers, member, shortfall, value_map_of
from exactmdp.identifiability.patch import BITS, Patch, numerators
from exactmdp.identifiability.results import Distance
from exactmdp.model import Kernel
from exactmdp.orbit.value_map import carry

_Floor = tuple[Fraction, Separation]


@one_thread()
def enclosed_distance(patch: Patch, Q: Kernel, within: Fraction, budget: Budget) -> Distance | None:
    """Return an enclosure at most `within` wide, unless the guesses are never good enough."""
    P, shape, moving = patch.P, patch.shape, set(patch.entries)
    fixed = {i: shortfall(P, Q, i, moving) for i in range(len(P.rows)) if P.rows[i] != Q.rows[i]}
    floor = _worst_fixed_row(fixed)
    shorts = np.array([float(fixed[i][0]) if i in fixed else 0.0 for i in patch.rows])
    for guess in towards_nearest(shape, patch.floats(Q)[shape.moving], shorts, budget):
        if guess.gap > within * Fraction(3, 4) or (offset := patch.member(guess.D, within)) is None:
            continue
        value_map = value_map_of(P, offset)
        nearest = member(P, carry(P, value_map.offset, budget))
        budget.check("proving the enclosure")
        farthest = max(shortfall(nearest, Q, i, ())[0] for i in range(len(P.rows)))
        floor = max(floor, _separated(patch, Q, guess, fixed), key=lambda found: found[0])
        lower, upper = outward(floor[0], within, -1), outward(farthest, within, 1)
        if upper - lower <= within:
            return Distance(P, Q, lower, upper, nearest, value_map, floor[1], within)
    return None


def _worst_fixed_row(fixed: dict[int, tuple[Fraction, list[int]]]) -> _Floor:
    """Return the most by which every member falls short of Q in one row's constant entries."""
    i = max(fixed, key=lambda i: fixed[i][0])
    value, columns = fixed[i]
    table = Multipliers(tuple((i, x) for x in columns), (1,) * len(columns))
    return value, Separation(unit_row(i) if columns else ZERO_ROW, table)


def _separated(
    patch: Patch, Q: Kernel, guess: Guess, fixed: dict[int, tuple[Fraction, list[int]]]
) -> _Floor:
    """Round the multipliers, and return the lower bound that they prove."""
    scale = guess.weights.sum()
    f, w = numerators(guess.multipliers / scale), numerators(guess.weights / scale)
    w[w.index(max(w))] -= sum(w) - (1 << BITS)
    weight = dict(zip(patch.rows, w))
    paid = dict.fromkeys(patch.rows, 0)
    for (i, x), multiplier in zip(patch.entries, f):
        paid[i] += min(multiplier, weight[i]) * numerator_at(Q.rows[i], x)
    total = sum(paid[i] // Q.rows[i].denominator for i in paid)
    short = [i for i in patch.rows if i in fixed and weight[i]]
    total += sum(weight[i] * fixed[i][0] // 1 for i in short)
    others = {(i, x): weight[i] for i in short for x in fixed[i][1]}
    lower = Fraction(total, 1 << BITS) - patch.ceiling(f, sum(others.values()))
    table = patch.weights(f)
    table = Multipliers((*table.entries, *others), (*table.numerators, *others.values()), 1 << BITS)
    return lower, Separation(make_row(patch.rows, w, 1 << BITS), table, BITS)
