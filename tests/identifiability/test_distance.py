"""`distance`: each answer's two proofs, a search over a grid, and the regret bound."""

import json
import pickle
import random
from fractions import Fraction as F
from itertools import product

import identification_checks as checks
import oracle
import pytest

from exactmdp import EquivalenceClass, InputError, Kernel, OutOfBudget, distance, example


def proved(P, Q):
    result = distance(P, Q)
    checks.check_distance(result)
    return result


def nudged(kernel, gap):
    """Move `gap` from the likeliest successor of the last row to the next state along."""
    table = oracle.from_kernel(kernel)
    row = table[kernel.states[-1]][kernel.space.actions[-1][-1]]
    x = row.index(max(row))
    row[x] -= gap
    row[x - 1] += gap
    return Kernel(table, kernel.discount)


def test_random_pairs_with_zeros():
    rng = random.Random(1)
    positive = 0
    for _ in range(80):
        n = rng.randint(1, 4)
        P = checks.sparse_kernel(rng, n, lazy=rng.random())
        table = {s: {a: oracle.random_row(rng, n, 3) for a in P.actions[s]} for s in P.states}
        Q = rng.choice([Kernel(table, P.discount), nudged(P, F(1, 10))])
        result = proved(P, Q)
        assert checks.equivalent(P, result.nearest)
        assert (result.distance == 0) == checks.equivalent(P, Q)
        positive += 0 < result.distance < checks.worst_row(P, Q)
    assert positive >= 15


def test_no_point_of_a_grid_is_nearer():
    P, Q = (example(f"5.4-{name}").with_discount("1/2") for name in "pq")
    best, found = proved(P, Q).distance, []
    for a, b in product([F(k, 20) for k in range(-8, 9)], repeat=2):
        table = oracle.phi(oracle.from_kernel(P), P.gamma, [[1 - a, a], [b, 1 - b]])
        if all(min(row) >= 0 for s in table.values() for row in s.values()):
            found.append(checks.worst_row(Kernel(table), Q))
    assert 0 < best <= min(found) < best + F(1, 20)


@pytest.mark.parametrize("n", [2, 4, 8])
def test_zero_exactly_for_equivalent_pairs(n):
    rng = random.Random(n)
    table = {s: {a: oracle.random_row(rng, n, 30, True) for a in "abc"} for s in range(n)}
    P = Kernel(table, "9/10")
    Q = EquivalenceClass(P).sample()
    assert proved(P, Q).distance == 0 and distance(P, Q).nearest == Q
    assert 0 < proved(P, nudged(Q, F(1, 10**30))).distance <= F(1, 10**30)


def test_the_regret_bound_holds_on_sampled_rewards():
    rng = random.Random(2)
    losses = 0
    for _ in range(12):
        table = {s: {a: oracle.random_row(rng, 3, 9, True) for a in "ab"} for s in "xyz"}
        P = Kernel(table, "1/4")
        Q = nudged(EquivalenceClass(P).sample(), F(1, 4))
        result = distance(P, Q)
        for _ in range(12):
            # Near a reward that ties every action under P, Q's choices are most often wrong.
            v = [rng.randint(-20, 20) for _ in table]
            reward = {
                s: {a: v[k] - oracle.dot(p, v) / 4 + F(rng.random()) / 9 for a, p in rows.items()}
                for k, (s, rows) in enumerate(table.items())
            }
            paid = [r for s in reward.values() for r in s.values()]
            V, _ = oracle.optimal(table, P.gamma, reward)
            worth = oracle.action_values(table, P.gamma, reward, list(V.values()))
            chosen = oracle.optimal(oracle.from_kernel(Q), P.gamma, reward)[1]
            loss = max(V[s] - worth[s][a] for s in table for a in chosen[s])
            assert loss <= result.regret * (max(paid) - min(paid))
            losses += loss > 0
    assert losses >= 20


def test_an_identified_kernel_needs_no_program():
    n = 2000
    table = {s: {"on": {(s + 1) % n: 1}, "back": {(s - 1) % n: 1}} for s in range(n)}
    P = Kernel(table, "9/10")
    result = distance(P, Kernel(table | {5: {"on": {6: 0.9, 0: 0.1}, "back": {4: 1}}}))
    assert (result.distance, result.nearest, result.regret) == (F(1, 10), P, 18)
    assert pickle.loads(pickle.dumps(result)) == result


def test_refusals():
    n = 2000
    table = {s: {"on": {(s + 1) % n: 0.5, s: 0.5}, "stay": {s: 1}} for s in range(n)}
    Q = Kernel(table | {5: {"on": {7: 1}, "stay": {5: 1}}})
    with pytest.raises(OutOfBudget, match="the limit is 2,000,000"):
        distance(Kernel(table, "1/2"), Q)
    with pytest.raises(InputError, match="no discount"):
        distance(Q, Q)
    with pytest.raises(OutOfBudget, match="ran out"):
        distance(example("3.9-p"), example("3.9-q"), discount="1/2", timeout=0)


def test_the_command(run, write):
    for name in "pq":
        run("example", f"3.9-{name}", "-o", f"{name}.json")
    assert run("distance", "p.json", "q.json").stdout.startswith("distance 0")
    files = ["p.json", "q.json", "--discount", "1/2"]
    assert "exactmdp distance p.json q.json" in run("compare", *files).stdout
    plain, found = run("distance", *files), json.loads(run("distance", *files, "--json").stdout)
    assert plain.exit_code == 0 and plain.stdout.startswith(f"distance {found['distance']}")
    assert F(found["regret"]) == 4 * F(found["distance"]) > 0
    nearest = write("nearest.json", found["nearest"])
    assert run("compare", "p.json", nearest, "--discount", "1/2").exit_code == 0
