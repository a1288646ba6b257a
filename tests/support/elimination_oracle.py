"""State-reward equivalence by Fourier-Motzkin elimination. It shares no code with exactmdp."""

from fractions import Fraction as F
from itertools import product

import oracle


def region_rows(P, gamma, policy):
    """The inequalities that define R_P(pi) in Section 5, all of them."""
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
