"""Two slow deciders of state-reward equivalence. They share no code with exactmdp or each other.

Kernels are state -> action -> list of Fractions, as in oracle.py.
"""

from fractions import Fraction as F
from itertools import product

import z3


def z3_equivalent(P, Q, gamma, seconds=60):
    """Definition 2.1: is there no reward whose optimal sets differ? None if z3 gives up."""
    solver = z3.SolverFor("QF_LRA")
    solver.set(timeout=int(1000 * seconds))
    r = z3.RealVector("r", len(P))
    optimal = []
    for name, kernel in (("v", P), ("w", Q)):
        V = z3.RealVector(name, len(P))
        ties = []
        for i, s in enumerate(P):
            gains = [
                r[i] + z3.Sum([z3.RealVal(gamma * p) * v for p, v in zip(kernel[s][a], V) if p])
                for a in P[s]
            ]
            solver.add(*[V[i] >= gain for gain in gains], z3.Or([V[i] == g for g in gains]))
            ties += [V[i] == gain for gain in gains]
        optimal.append(ties)
    solver.add(z3.Or([z3.Xor(first, second) for first, second in zip(*optimal)]))
    return {"unsat": True, "sat": False, "unknown": None}[str(solver.check())]


def region_rows(P, gamma, policy):
    """The inequalities that define R_P(pi) in Section 5, all of them."""
    import oracle

    resolvent = oracle.inverse(oracle.base(P, gamma, policy))
    gaps = [[x - y for x, y in zip(P[s][policy[s]], row)] for s in P for row in P[s].values()]
    return oracle.multiply(gaps, resolvent)


def solvable(strict, weak=()):
    """Fourier-Motzkin: has some x all the strict rows positive and no weak row negative?"""
    rows = {(tuple(map(F, row)), True) for row in strict} | {
        (tuple(map(F, r)), False) for r in weak
    }
    while any(row for row, _ in rows):
        signs = {1: set(), -1: set(), 0: set()}
        for (head, *tail), sharp in rows:
            size = abs(head) or next((abs(x) for x in tail if x), 1)
            signs[(head > 0) - (head < 0)].add((tuple(x / size for x in tail), sharp))
        rows = signs[0] | {
            (tuple(x + y for x, y in zip(u, v)), first or second)
            for (u, first), (v, second) in product(signs[1], signs[-1])
        }
    return not any(sharp for _, sharp in rows)


def included(inner, outer):
    """Does the cone of the `inner` inequalities lie in that of the `outer` ones?"""
    return not any(solvable([[-x for x in row]], inner) for row in outer if any(row))


def brute_force_equivalent(P, Q, gamma):
    """Theorem 5.2: every policy has the same region under both kernels."""
    for choice in product(*P.values()):
        first, second = (region_rows(kernel, gamma, dict(zip(P, choice))) for kernel in (P, Q))
        if not (included(first, second) and included(second, first)):
            return False
    return True
