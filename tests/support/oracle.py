"""Slow, obvious Fraction arithmetic, straight from the definitions. It never calls exactmdp.

A kernel here is state -> action -> list of Fractions, with the columns in the order of the keys.
"""

from fractions import Fraction as F
from itertools import product


def identity(n):
    return [[F(i == j) for j in range(n)] for i in range(n)]


def dot(u, v):
    return sum(x * y for x, y in zip(u, v, strict=True))


def multiply(A, B):
    return [[dot(row, column) for column in zip(*B)] for row in A]


def solve(A, B):
    """Return X with A X = B by Gauss-Jordan elimination, or None if A is singular."""
    n = len(A)
    rows = [[F(x) for x in (*a, *b)] for a, b in zip(A, B, strict=True)]
    for j in range(n):
        pivot = next((i for i in range(j, n) if rows[i][j]), None)
        if pivot is None:
            return None
        rows[j], rows[pivot] = rows[pivot], rows[j]
        rows[j] = [x / rows[j][j] for x in rows[j]]
        for i in range(n):
            if i != j and rows[i][j]:
                rows[i] = [x - rows[i][j] * y for x, y in zip(rows[i], rows[j])]
    return [row[n:] for row in rows]


def inverse(A):
    return solve(A, identity(len(A)))


def policies(P):
    return [dict(zip(P, choice)) for choice in product(*P.values())]


def first_policy(P):
    return {s: next(iter(P[s])) for s in P}


def base(P, gamma, policy):
    """I - gamma P^pi."""
    return [[(i == j) - gamma * p for j, p in enumerate(P[s][policy[s]])] for i, s in enumerate(P)]


def expected(P, reward):
    """Turn a reward of any depth, with omitted zeros, into state -> action -> Fraction."""

    def at(s, a):
        r = reward.get(s, 0)
        if hasattr(r, "get"):
            r = r.get(a, 0)
        if hasattr(r, "get"):
            return sum(p * F(r.get(x, 0)) for x, p in zip(P, P[s][a]))
        return F(r)

    return {s: {a: at(s, a) for a in P[s]} for s in P}


def values(P, gamma, reward, policy):
    r = expected(P, reward)
    return [v for (v,) in solve(base(P, gamma, policy), [[r[s][policy[s]]] for s in P])]


def action_values(P, gamma, reward, V):
    r = expected(P, reward)
    return {s: {a: r[s][a] + gamma * dot(P[s][a], V) for a in P[s]} for s in P}


def optimal(P, gamma, reward):
    """Return V* by state and every optimal action, by policy iteration."""
    policy = first_policy(P)
    while True:
        V = values(P, gamma, reward, policy)
        q = action_values(P, gamma, reward, V)
        best = {s: {a for a in P[s] if q[s][a] == max(q[s].values())} for s in P}
        if all(policy[s] in best[s] for s in P):
            return dict(zip(P, V)), best
        policy = {s: policy[s] if policy[s] in best[s] else min(best[s]) for s in P}


def phi(P, gamma, L):
    """Formula (13)."""
    M = inverse(L)

    def row(i, p):
        return multiply([[x + (L[i][j] - (i == j)) / gamma for j, x in enumerate(p)]], M)[0]

    return {s: {a: row(i, p) for a, p in P[s].items()} for i, s in enumerate(P)}


def recover(P, Q, gamma, policy=None):
    """Formula (20)."""
    policy = policy or first_policy(P)
    return solve(base(Q, gamma, policy), base(P, gamma, policy))


def state_action_equivalent(P, Q, gamma):
    """Corollary 3.5."""
    return phi(P, gamma, recover(P, Q, gamma)) == Q


def transition_equivalent(P, Q, gamma):
    """Theorem 4.2, with condition (iii) decided by solving."""

    def all_optimal(u):
        return all(best == set(P[s]) for s, best in optimal(P, gamma, {u: 1})[1].items())

    changed = [s for s in P if P[s] != Q[s]]
    return state_action_equivalent(P, Q, gamma) and all(
        len(P[u]) == 1 and all_optimal(u) for u in changed
    )


def random_row(rng, n, total=12, positive=False):
    counts = [int(positive)] * n
    for _ in range(total):
        counts[rng.randrange(n)] += 1
    return [F(c, sum(counts)) for c in counts]


def random_kernel(rng, n, most_actions=3, total=12, positive=False):
    """Ragged action sets. A small `total` gives coarse rows with many zeros and ties."""
    return {
        f"s{i}": {
            a: random_row(rng, n, total, positive)
            for a in "abcdefgh"[: rng.randint(1, most_actions)]
        }
        for i in range(n)
    }


def random_L(rng, n, scale=1000):
    """A matrix near the identity whose rows sum to 1."""
    H = [[F(rng.randint(-9, 9), scale * n) for _ in range(n)] for _ in range(n)]
    return [[x + (i == j) * (1 - sum(row)) for j, x in enumerate(row)] for i, row in enumerate(H)]


def from_kernel(kernel):
    """Copy an exactmdp kernel's numbers into the form used here."""
    return {
        s: {a: [kernel.probability(s, a, x) for x in kernel.states] for a in kernel.actions[s]}
        for s in kernel.states
    }
