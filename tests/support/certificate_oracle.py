"""Whether what a certificate claims is true, from its models alone.

It ignores the evidence, and shares no code with exactmdp or its checker.
"""

import json
from fractions import Fraction as F
from functools import cache

import oracle
import z3

from benchmarks.z3_oracle import z3_equivalent


def claims_are_true(document):
    claims = [{k: v for k, v in c.items() if k != "evidence"} for c in document["claims"]]
    return _true(json.dumps([document["question"], document["models"], claims]))


@cache
def _true(text):
    question, models, claims = json.loads(text)
    gamma, kernels = F(models[0]["discount"]), list(map(kernel, models))
    if question == "solve":
        kernels.append(models[0]["rewards"])
    judge = {"compare": _compared, "solve": _solved, "identify": _identified, "distance": _distant}
    well_posed = 0 < gamma < 1 and all(F(model["discount"]) == gamma for model in models)
    return well_posed and all(judge[question](*kernels, gamma, claim) for claim in claims)


def kernel(model):
    def listed(row):
        entries = [row.get(x, 0) for x in model["states"]] if isinstance(row, dict) else row
        numbers = list(map(F, entries))
        assert len(numbers) == len(model["states"]) and sum(numbers) == 1 and min(numbers) >= 0
        return numbers

    table = model["transitions"]
    return {s: {a: listed(row) for a, row in table[s].items()} for s in model["states"]}


def _is_of_class(reward, kind):
    def fits(value, depth):
        if isinstance(value, dict):
            return depth > 0 and all(fits(inner, depth - 1) for inner in value.values())
        return True

    return fits(reward, {"state": 1, "state-action": 2, "transition": 3}[kind])


EQUIVALENT = {
    "state": z3_equivalent,
    "state-action": oracle.state_action_equivalent,
    "transition": oracle.transition_equivalent,
}


def _compared(P, Q, gamma, claim):
    if claim["verdict"] == "equivalent":
        return EQUIVALENT[claim["rewards"]](P, Q, gamma)
    witness = claim["witness"]
    sets = [oracle.optimal(K, gamma, witness["reward"])[1][witness["state"]] for K in (P, Q)]
    named = [set(witness["first"]), set(witness["second"])]
    return _is_of_class(witness["reward"], claim["rewards"]) and sets == named != named[::-1]


def _solved(P, reward, gamma, claim):
    sign = {"maximize": 1, "minimize": -1}[claim["goal"]]
    paid = {s: {a: sign * r for a, r in rs.items()} for s, rs in oracle.expected(P, reward).items()}
    values, best = oracle.optimal(P, gamma, paid)
    if claim["values"] is not None:
        numerators, denominator = claim["values"]
        written = [F(int(str(x), 0), int(str(denominator), 0)) for x in numerators]
        if written != [sign * v for v in values.values()]:
            return False
    named = {s: set(actions) for s, actions in claim["optimal"].items()}
    return _is_of_class(reward, claim["rewards"]) and best == named


class Polytope:
    """Corollary 3.5 in z3: the kernels P M + E (I - M) / gamma with M 1 = 1."""

    def __init__(self, P, gamma):
        self.P, self.gamma, n = P, gamma, len(P)
        M = [z3.RealVector(f"m{s}", n) for s in range(n)]
        self.entry = {
            (s, a, x): z3.Sum([z3.RealVal(p) * M[t][j] for t, p in enumerate(row) if p])
            + (int(i == j) - M[i][j]) * z3.RealVal(1 / gamma)
            for i, s in enumerate(P)
            for a, row in P[s].items()
            for j, x in enumerate(P)
        }
        self.solver = z3.SolverFor("QF_LRA")
        self.solver.add(*[z3.Sum(line) == 1 for line in M], *[q >= 0 for q in self.entry.values()])

    def allows(self, *conditions):
        return self.solver.check(*conditions) == z3.sat

    def dimension(self):
        """n^2, less the rank of the equations that hold throughout."""
        states, n = list(self.P), len(self.P)
        equations = [[int(k // n == s) for k in range(n * n)] for s in range(n)]
        for (s, a, x), q in self.entry.items():
            row, j = self.P[s][a], states.index(x)
            if row[j] == 0 and not self.allows(q > 0):
                slope = [p - (t == s) / self.gamma for t, p in zip(states, row)]
                equations.append([slope[k // n] * (k % n == j) for k in range(n * n)])
        return n * n - _rank(equations)

    def has_range(self, place, low, high):
        q, low, high = self.entry[place], z3.RealVal(low), z3.RealVal(high)
        ends = self.allows(q == low) and self.allows(q == high)
        return ends and not self.allows(z3.Or(q < low, q > high))

    def comes_nearer_than(self, Q, distance):
        def gap(s, a):
            sizes = [z3.Abs(self.entry[s, a, x] - z3.RealVal(q)) for x, q in zip(Q, Q[s][a])]
            return z3.Sum(sizes) / 2

        return self.allows(*[gap(s, a) < z3.RealVal(distance) for s in Q for a in Q[s]])


def _rank(rows):
    rank = 0
    while rows := [row for row in rows if any(row)]:
        pivot, *rest = rows
        j = next(j for j, x in enumerate(pivot) if x)
        rows = [[x - F(r[j]) / pivot[j] * y for x, y in zip(r, pivot)] if r[j] else r for r in rest]
        rank += 1
    return rank


def hidden_states(P, gamma):
    """Condition (iii) of Theorem 4.2."""

    def unseen(u):
        return all(best == set(P[s]) for s, best in oracle.optimal(P, gamma, {u: 1})[1].items())

    return {u for u in P if len(P[u]) == 1 and unseen(u)}


def _identified(P, gamma, claim):
    bounds = [((s, a, x), F(low), F(high)) for s, a, x, low, high in claim["bounds"]]
    if claim["rewards"] == "transition":
        hidden, states = hidden_states(P, gamma), list(P)
        dimension = len(hidden) * (len(P) - 1)
        holds = hidden == set(claim["hidden"]) and all(
            (low, high)
            == ((0, 1) if s in hidden and dimension else (P[s][a][states.index(x)],) * 2)
            for (s, a, x), low, high in bounds
        )
    else:
        polytope = Polytope(P, gamma)
        dimension = polytope.dimension()
        holds = all(polytope.has_range(*bound) for bound in bounds)
    if claim["alternative"] is not None:
        Q = kernel(claim["alternative"])
        holds = holds and Q != P and EQUIVALENT[claim["rewards"]](P, Q, gamma)
    return (
        holds
        and claim["identified"] == (dimension == 0)
        and claim["dimension"] in (None, dimension)
    )


def _distant(P, Q, gamma, claim):
    nearest, distance = kernel(claim["nearest"]), F(claim["distance"])
    gaps = (zip(Q[s][a], nearest[s][a]) for s in Q for a in Q[s])
    attained = max(sum(abs(q - p) for q, p in gap) / 2 for gap in gaps) == distance
    member = oracle.state_action_equivalent(P, nearest, gamma)
    return attained and member and not Polytope(P, gamma).comes_nearer_than(Q, distance)
