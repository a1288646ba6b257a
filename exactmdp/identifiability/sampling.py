"""Random members of a class, by a coordinate walk on a grid inside it."""

from random import Random

from exactmdp.algebra.lp import Constraint, Program, Scaled
from exactmdp.budget import Budget
from exactmdp.identifiability.evidence import Offset
from exactmdp.identifiability.polytope import Entry, Part, optimal

_SWEEPS = 6
_LEAST_MOVES = 60
_ROOM = 8  # grid steps that the start has in every direction


class Walk:
    """A grid point deep inside one factor of a class, from which each sample sets out."""

    def __init__(self, part: Part, budget: Budget) -> None:
        self._part = part
        polytope = part.polytope
        centre, denominator = self._centre(budget)
        self._grid = 1
        while True:
            self._grid *= 10
            self._start = {
                (s, x): centre[j] * self._grid // denominator
                for (s, x), j in part.variables.items()
            }
            for s in part.states:
                self._start[s, s] -= sum(self._start[s, x] for x in polytope.columns[s])
            moved = polytope.changes(self._start)
            self._heights = {
                entry: self._grid * polytope.constant(entry) + moved.get(entry, 0)
                for entry in part.entries
            }
            terms = polytope.terms
            if all(h >= _ROOM * max(map(abs, terms[e].values())) for e, h in self._heights.items()):
                return

    def _centre(self, budget: Budget) -> Scaled:
        """Return a point at which every probability that can move is positive: P, if it is one."""
        part, polytope = self._part, self._part.polytope
        least = len(part.variables)
        if all(map(polytope.constant, part.entries)):
            return Scaled((0,) * least, 1)
        floors = [
            Constraint(part.form(e) | {least: -polytope.scale(e[0])}, -polytope.constant(e))
            for e in part.entries
        ]
        return optimal(Program(least + 1, floors + part.row_sums()), {least: -1}, budget).point

    def sample(self, rng: Random, budget: Budget) -> Offset:
        """Walk, each time to a uniform grid point on a random line, and return the end."""
        part, columns = self._part, self._part.polytope.columns
        point, heights = dict(self._start), dict(self._heights)
        for done in range(max(_LEAST_MOVES, _SWEEPS * len(point))):
            if done % 64 == 0:
                budget.check("sampling")
            states = [rng.choice(part.states)]
            x, y = rng.sample(columns[states[0]], 2)
            # Near a discount of 1 the class is longest where all the states move together.
            if rng.randrange(len(part.states) + 1) == 0:
                states = [s for s in part.states if (s, x) in point and (s, y) in point]
            line = {(s, t): sign for s in states for t, sign in ((x, 1), (y, -1))}
            steps = _move(heights, part.polytope.changes(line), rng)
            for pair, sign in line.items():
                point[pair] += sign * steps
        return part.offset(Scaled(tuple(map(point.__getitem__, part.variables)), self._grid))


def _move(heights: dict[Entry, int], rates: dict[Entry, int], rng: Random) -> int:
    back = min(heights[entry] // rate for entry, rate in rates.items() if rate > 0)
    forth = min(heights[entry] // -rate for entry, rate in rates.items() if rate < 0)
    steps = rng.randint(-back, forth)
    for entry, rate in rates.items():
        heights[entry] += rate * steps
    return steps
