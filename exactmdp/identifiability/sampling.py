"""Random members of a class, by a coordinate walk on a grid inside it."""

from random import Random

from exactmdp.algebra.lp import Constraint, Program
from exactmdp.algebra.rows import ScaledVector
from exactmdp.budget import Budget
from exactmdp.identifiability.members import Offset
from exactmdp.identifiability.polytope import Entry, Factor, optimal

_SWEEPS = 6
_LEAST_MOVES = 60
_ROOM = 8  # grid steps that the start has in every direction


class Walk:
    """A grid point deep inside one factor of a class, from which each sample sets out."""

    def __init__(self, factor: Factor, budget: Budget) -> None:
        self._factor = factor
        polytope = factor.polytope
        centre, denominator = self._centre(budget)
        self._grid = 1
        while True:
            self._grid *= 10
            self._start = {
                (s, x): centre[j] * self._grid // denominator
                for (s, x), j in factor.variables.items()
            }
            for s in factor.states:
                self._start[s, s] -= sum(self._start[s, x] for x in polytope.columns[s])
            moved = polytope.changes(self._start)
            self._heights = {
                entry: self._grid * polytope.constant(entry) + moved.get(entry, 0)
                for entry in factor.entries
            }
            terms = polytope.terms
            if all(h >= _ROOM * max(map(abs, terms[e].values())) for e, h in self._heights.items()):
                return

    def _centre(self, budget: Budget) -> ScaledVector:
        """Return a point at which every probability that can move is positive: P, if it is one."""
        factor, polytope = self._factor, self._factor.polytope
        least = len(factor.variables)
        if all(map(polytope.constant, factor.entries)):
            return ScaledVector((0,) * least, 1)
        floors = [
            Constraint(factor.form(e) | {least: -polytope.scale(e[0])}, -polytope.constant(e))
            for e in factor.entries
        ]
        return optimal(Program(least + 1, floors + factor.row_sums()), {least: -1}, budget).point

    def sample(self, rng: Random, budget: Budget) -> Offset:
        """Walk, each time to a uniform grid point on a random line, and return the end."""
        factor, columns = self._factor, self._factor.polytope.columns
        point, heights = dict(self._start), dict(self._heights)
        for done in range(max(_LEAST_MOVES, _SWEEPS * len(point))):
            if done % 64 == 0:
                budget.check("sampling")
            states = [rng.choice(factor.states)]
            x, y = rng.sample(columns[states[0]], 2)
            # Near a discount of 1 the class is longest where all the states move together.
            if rng.randrange(len(factor.states) + 1) == 0:
                states = [s for s in factor.states if (s, x) in point and (s, y) in point]
            line = {(s, t): sign for s in states for t, sign in ((x, 1), (y, -1))}
            steps = _move(heights, factor.polytope.changes(line), rng)
            for pair, sign in line.items():
                point[pair] += sign * steps
        return factor.offset(
            ScaledVector(tuple(map(point.__getitem__, factor.variables)), self._grid)
        )


def _move(heights: dict[Entry, int], rates: dict[Entry, int], rng: Random) -> int:
    back = min(heights[entry] // rate for entry, rate in rates.items() if rate > 0)
    forth = min(heights[entry] // -rate for entry, rate in rates.items() if rate < 0)
    steps = rng.randint(-back, forth)
    for entry, rate in rates.items():
        heights[entry] += rate * steps
    return steps
