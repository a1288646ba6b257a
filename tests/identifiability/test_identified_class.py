"""The class as an object."""

import pickle
import random
from fractions import Fraction as F

import identification_checks as checks
import oracle
import pytest
import sympy

from exactmdp import EquivalenceClass, InputError, Kernel, example, identify


def flat(kernel):
    return [p for row in kernel.matrix() for p in row]


def rank(rows):
    return sympy.polys.matrices.DomainMatrix.from_Matrix(sympy.Matrix(rows)).rank() if rows else 0


def entries(P):
    return [(s, a, x) for s, a in P.space.pairs() for x in P.states]


def classes(seed, count):
    rng = random.Random(seed)
    for k in range(count):
        P = checks.sparse_kernel(rng, rng.randint(1, 4), 2 - (k % 8 == 7), rng.random())
        yield rng, EquivalenceClass(P, "transition" if k % 4 == 3 else "state-action")


def test_samples_are_members_and_span_what_the_tangents_span():
    for _, kernels in classes(1, 24):
        P, size = kernels.P, kernels.dimension
        samples = [kernels.sample(seed) for seed in range(size + 1)]
        assert all(checks.equivalent(P, Q, kernels.rewards) and Q in kernels for Q in samples)
        assert samples[0] == pickle.loads(pickle.dumps(kernels)).sample(0)
        moves = [[q - p for p, q in zip(flat(P), flat(Q))] for Q in samples]
        tangents = [
            [d.get(s, {}).get(a, {}).get(x, 0) for s, a, x in entries(P)]
            for d in kernels.tangents()
        ]
        assert len(tangents) == rank(tangents) == rank(moves) == rank(moves + tangents) == size


def test_a_tangent_is_formula_24():
    P = example("3.9-p")
    first = next(EquivalenceClass(P).tangents())
    for s, a, x in entries(P):
        H = {"0": -1, "1": 1}[x]
        assert first[s][a][x] == (s == "0") * H / P.gamma - P.probability(s, a, "0") * H


def test_optima_match_the_bounds_and_beat_the_samples():
    for rng, kernels in classes(2, 24):
        P = kernels.P
        s, a, x = rng.choice(entries(P))
        one = {s: {a: {x: 1}}}
        ends = kernels.minimize(one).value, kernels.maximize(one).value
        assert ends == identify(P, kernels.rewards, bounds=True).bounds[s][a][x]
        weights = {s: {a: {} for a in P.actions[s]} for s in P.states}
        for s, a, x in entries(P):
            weights[s][a][x] = F(rng.randint(-5, 5), rng.randint(1, 3))
        best = kernels.maximize(weights)
        c = [weights[s][a][x] for s, a, x in entries(P)]
        assert checks.equivalent(P, best.kernel, kernels.rewards)
        assert best.value == oracle.dot(c, flat(best.kernel))
        others = kernels.vertices() if kernels.dimension <= 2 else [best.kernel, kernels.sample()]
        assert best.value == max(oracle.dot(c, flat(Q)) for Q in others)


def test_the_polygon_turns_one_way():
    rng = random.Random(3)
    for _ in range(20):
        P = Kernel(oracle.random_kernel(rng, 2, 4, total=4), "4/5")
        kernels = EquivalenceClass(P)
        corners = kernels.vertices()
        assert all(checks.equivalent(P, Q) for Q in corners)
        points = [[Q.probability(s, "a", "s0") for s in P.states] for Q in corners]
        if kernels.dimension < 2:
            assert len(points) == kernels.dimension + 1
            continue
        triples = zip(points, points[1:] + points[:1], points[2:] + points[:2])
        turns = [
            (b[0] - a[0]) * (c[1] - b[1]) - (b[1] - a[1]) * (c[0] - b[0]) for a, b, c in triples
        ]
        assert min(turns) > 0 or max(turns) < 0


def test_the_rewards_decide_membership():
    P = example("taxicab").with_discount("9/10")
    kernels = EquivalenceClass(P)
    rewards = list(kernels.test_rewards())

    def passes(table):
        best = (oracle.optimal(table, P.gamma, reward)[1] for reward in rewards)
        return all(chosen[s] == set(table[s]) for chosen in best for s in table)

    table = oracle.from_kernel(kernels.sample())
    assert len(rewards) == 2 and passes(table)
    table["C"]["radio"][1] += F(1, 10**30)
    table["C"]["radio"][2] -= F(1, 10**30)
    assert not passes(table) and Kernel(table) not in kernels


def test_bad_requests():
    kernels = identify(example("taxicab"), discount="1/2").equivalence_class
    assert "dimension 6" in str(kernels)
    for call, message in [
        (kernels.vertices, "up to dimension 2"),
        (lambda: kernels.minimize({"A": 1}), "weights: expected state -> action -> successor"),
        (lambda: kernels.minimize({"Z": {}}), 'weights: unknown state "Z"'),
        (lambda: kernels.minimize(None), "weights: expected"),
        (lambda: kernels.sample(None), "seed is an integer"),
        (lambda: example("3.9-p") in kernels, "states differ"),
        (EquivalenceClass(kernels.P, "transition").test_rewards, "state-action class only"),
    ]:
        with pytest.raises(InputError, match=message):
            call()
