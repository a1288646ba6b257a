"""Seeded degenerate families of features, a z3 oracle for them, and Deep Sea Treasure."""

import random
from fractions import Fraction
from typing import NamedTuple

from exactmdp import Kernel

GAMMA = Fraction(1, 2)
ENDS = [(0, 1), (-1, 1), (0, None), (None, None), (1, 1), (0, 0), (1, 2), (None, -1), (2, None)]


class Case(NamedTuple):
    """Kernels are state -> action -> list, and rewards state -> action -> successor -> number."""

    P: dict
    Q: dict
    features: dict
    base: dict | None
    weights: object

    @property
    def kernels(self):
        return Kernel(self.P, GAMMA), Kernel(self.Q, GAMMA)

    @property
    def keywords(self):
        return {"features": self.features, "base": self.base, "weights": self.weights}

    def paid(self, kernel, weights):
        """Return state -> action -> expected reward, for numbers or for z3's unknowns."""
        terms = [*zip(weights, self.features.values()), *([(1, self.base)] if self.base else [])]
        return {
            s: {
                a: sum(w * sum(p * r[s][a][t] for p, t in zip(row, kernel)) for w, r in terms)
                for a, row in kernel[s].items()
            }
            for s in kernel
        }

    def allows(self, weights):
        """Return the conditions for weights to be in the family."""
        if self.weights == "mixtures":
            return [sum(weights) == 1, *(w >= 0 for w in weights)]
        ranges = [] if self.weights == "all" else zip(weights, self.weights.values())
        ends = ((w, side, end) for w, pair in ranges for side, end in zip((1, -1), pair))
        return [side * w >= side * end for w, side, end in ends if end is not None]


def case(seed):
    """Return a pair whose few short numbers make ties, shared facets and dependence common."""
    rng = random.Random(seed)
    states = [f"s{s}" for s in range(rng.randint(2, 4))]

    def row():
        picks = rng.choices(states, k=2)
        return [Fraction(picks.count(s), 2) for s in states]

    P = {s: {f"a{a}": row() for a in range(rng.choice([1, 2, 2, 3]))} for s in states}
    Q = {s: dict(rows) for s, rows in P.items()}
    s = rng.choice(states)
    a, step = rng.choice(list(P[s])), rng.choice([1, Fraction(1, 2), Fraction(1, 10)])
    Q[s][a] = [p + step * (q - p) for p, q in zip(P[s][a], row())]
    depth = rng.choice([1, 2, 2, 3])

    def reward():
        amounts, sizes = {}, rng.choice([[0], [0, 0, 1], [-1, 0, 1], [0, 1, 2], [0, 0, -3]])
        return {
            s: {
                a: {t: amounts.setdefault((s, a, t)[:depth], rng.choice(sizes)) for t in states}
                for a in P[s]
            }
            for s in states
        }

    features = {f"f{j}": reward() for j in range(rng.choice([1, 2, 2, 3]))}
    if rng.random() < 0.2:
        features["again"] = features["f0"]
    weights = rng.choice(["all", "mixtures", None, None])
    weights = weights or {name: rng.choice(ENDS) for name in features}
    return Case(P, Q, features, reward() if rng.random() < 0.5 else None, weights)


def z3_equivalent(case):
    """Definition 2.1 on a family: are there no weights whose optimal sets differ?"""
    import z3

    solver, weights = z3.SolverFor("QF_LRA"), z3.RealVector("w", len(case.features))
    solver.add(*case.allows(weights))
    optimal = []
    for name, kernel in (("p", case.P), ("q", case.Q)):
        V, paid, ties = z3.RealVector(name, len(kernel)), case.paid(kernel, weights), []
        for value, (s, rows) in zip(V, kernel.items()):
            gains = [
                paid[s][a] + sum(z3.RealVal(GAMMA * p) * v for p, v in zip(row, V))
                for a, row in rows.items()
            ]
            solver.add(*[value >= g for g in gains], z3.Or([value == g for g in gains]))
            ties += [value == g for g in gains]
        optimal.append(ties)
    solver.add(z3.Or([z3.Xor(first, second) for first, second in zip(*optimal)]))
    return {"unsat": True, "sat": False}[str(solver.check())]


# MO-Gymnasium's convex map: the row of each column's treasure, and its worth.
DEPTHS = [1, 2, 3, 4, 4, 4, 7, 7, 9, 10]
TREASURES = ["0.7", "8.2", "11.5", "14", "15.1", "16.1", "19.6", "20.3", "22.4", "23.7"]


def deep_sea_treasure(discount):
    """Return the kernel, whose start is "0,0", and its features."""
    water = {(y, x) for x, depth in enumerate([*DEPTHS, 11]) for y in range(depth)}
    chests = {(y, x): worth for x, (y, worth) in enumerate(zip(DEPTHS, TREASURES))}
    moves = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
    table, treasure, time = {"end": {"stay": {"end": 1}}}, {}, {}
    for y, x in sorted(water):
        s = f"{y},{x}"
        table[s], treasure[s], time[s] = {}, {}, -1
        for a, (dy, dx) in moves.items():
            to = y + dy, x + dx
            after = "end" if to in chests else f"{to[0]},{to[1]}" if to in water else s
            table[s][a], treasure[s][a] = {after: 1}, chests.get(to, 0)
    return Kernel(table, discount), {"treasure": treasure, "time": time}
