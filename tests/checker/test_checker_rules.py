"""The checker's rules, each fed evidence that no solver chose, against independent oracles."""

import json
import random
from fractions import Fraction as F
from pathlib import Path

import oracle
import pytest
from certificate_oracle import Polytope, claims_are_true, hidden_states

from exactmdp.checker import Refused, check, classes
from exactmdp.checker.hidden import classify, probed
from exactmdp.checker.maps import check_map
from exactmdp.checker.models import read_model
from exactmdp.checker.rows import Row, products
from exactmdp.checker.values import Enclosure

GAMMA = F(3, 4)


def document(P):
    table = {s: {a: list(map(str, row)) for a, row in P[s].items()} for s in P}
    return {"version": 1, "discount": str(GAMMA), "states": list(P), "transitions": table}


def model(P):
    return read_model(document(P), [list(P[s]) for s in P])


def vector(values):
    denominator = 1
    for value in values:
        denominator *= (value * denominator).denominator
    return [[hex(int(value * denominator)) for value in values], hex(denominator)]


def row(values):
    return [[c for c, x in enumerate(values) if x], *vector([x for x in values if x])]


def kernels(count, most_states=5, most_actions=3):
    rng = random.Random(count)
    for _ in range(count):
        n = rng.randint(1, most_states)
        yield rng, oracle.random_kernel(rng, n, most_actions, total=rng.choice([1, 1, 2, 3]))


@pytest.mark.parametrize("size", [1, 127, 128, 255, 256, 2**64])
def test_packed_products_at_the_edge_of_a_slot(size):
    rng = random.Random(size)
    for signs in ([1], [-1], [1, -1, 0]):
        A, B = ([[rng.choice(signs) * k for _ in range(4)] for _ in range(4)] for k in (8, size))
        scales = [1, 1, 1, 1] if len(signs) == 1 else [1, 2, 3, 4]
        left = [Row({c: x for c, x in enumerate(line) if x}, 7) for line in A]
        right = {t: Row({c: x for c, x in enumerate(B[t]) if x}, scales[t]) for t in range(4)}
        exact = oracle.multiply(A, [[F(x, 7 * d) for x in line] for line, d in zip(B, scales)])
        assert [list(map(found.at, range(4))) for found in products(left, right)] == exact


def test_the_free_pairs_count_the_dimension(monkeypatch):
    seen = set()
    for rng, P in kernels(70):
        monkeypatch.setattr(classes, "WINDOW_BITS", rng.choice([1, 2 * len(P), 1000]))
        count = sum(bits.bit_count() for _, _, bits in classes.free_pairs(model(P)))
        assert count == Polytope(P, GAMMA).dimension(), P
        seen.add(count)
    assert len(seen) > 5


def test_a_state_that_is_bound_only_for_itself_is_no_anchor():
    home = [1, 0, 0]
    P = {"s": {"a": [0, 1, 0], "b": [0, 0, 1]}, "t": {"a": home}, "u": {"a": home}}
    free = {s: bits for s, _, bits in classes.free_pairs(model(P))}
    assert free[0] == 0b110 and Polytope(P, GAMMA).dimension() == 6


def test_any_estimate_settles_only_the_true_optimal_actions():
    outcomes = []
    for rng, P in kernels(300):
        reward = {s: {a: rng.randint(0, 2) for a in P[s]} for s in P}
        values, best = oracle.optimal(P, GAMMA, reward)
        noise, shift = rng.choice([0, F(1, 100), F(1, 5), 2]), rng.randint(0, 1)
        estimate = [v + shift + noise * rng.randint(-1, 1) for v in values.values()]
        closed = [s for s in range(len(P)) if rng.random() < rng.choice([0, 0.9])]
        exact = vector([values[f"s{s}"] + (rng.random() < 0.1) for s in closed])
        evidence = {"estimate": vector(estimate), "closed": closed, "exact": exact}
        K, paid = model(P), [F(r) for s in P for r in reward[s].values()]
        for s, label in enumerate(P):
            try:
                rows = Enclosure(K, paid, evidence).optimal(s)
            except Refused:
                rows = None
            assert rows in (None, [i for a, i in K.named[s].items() if a in best[label]])
            outcomes.append(rows is None)
    assert 100 < sum(outcomes) < len(outcomes) - 100


def test_any_vectors_and_probes_classify_states_truly():
    cleared = 0
    for rng, P in kernels(250, 6, 2):
        K, base = model(P), oracle.base(P, GAMMA, oracle.first_policy(P))
        resolvent, truth = oracle.inverse(base), {K.index[u] for u in hidden_states(P, GAMMA)}
        states = rng.sample(range(len(P)), rng.randint(0, len(P)))
        zero, visible = classify(K, [[u, row([line[u] for line in resolvent])] for u in states])
        weights = [rng.randint(-2, 2) * (a != "a") for s in P for a in P[s]]
        gaps = [[p - q for p, q in zip(P[s][a], P[s]["a"])] for s in P for a in P[s]]
        (y,) = oracle.multiply(oracle.multiply([weights], gaps), resolvent)
        noise = rng.choice([0, F(1, 100), 1])
        rough = vector([x + noise * rng.randint(-1, 1) for x in y])
        clear = probed(K, zero, {"weights": weights, "estimate": rng.choice([None, rough])})
        assert all(y[s] for s in clear)
        assert zero & K.single <= truth and not visible & truth
        assert K.single & set(states) <= zero | visible
        cleared += len(clear)
    assert cleared > 100


def test_a_map_that_is_right_on_any_scope_proves_only_equivalences():
    accepted = refused = 0
    for rng, P in kernels(400, 4, 2):
        s = rng.choice(list(P))
        Q = P | {s: P[s] | {"a": oracle.random_row(rng, len(P), 1)}}
        L, scope = oracle.recover(P, Q, GAMMA), [t for t in range(len(P)) if rng.random() < 0.6]
        exact = [[t, row([x - (c == t) for c, x in enumerate(L[t])])] for t in scope]
        evidence = {"matrix": "L", "offset": rng.choice([[], exact]), "scope": scope}
        try:
            check_map(model(P), model(Q), evidence)
        except Refused:
            refused += 1
        else:
            accepted += P != Q
            assert oracle.state_action_equivalent(P, Q, GAMMA)
    assert min(accepted, refused) > 10


def fixture(name):
    return json.loads(
        (Path(__file__).parents[1] / "released_certificates" / f"{name}.json").read_text()
    )


def refuses(certificate, why):
    assert not claims_are_true(certificate)
    with pytest.raises(Refused, match=why):
        check(json.dumps(certificate))


def comparison(P, Q, kind, evidence):
    claim = {"rewards": kind, "verdict": "equivalent", "witness": None, "evidence": evidence}
    certificate = {"version": 1, "question": "compare", "actions": [list(P[s]) for s in P]}
    return certificate | {"models": [document(P), document(Q)], "claims": [claim]}


def test_a_state_with_a_choice_is_never_hidden():
    P, Q = ({"s": {"a": r, "b": r}, "t": {"a": [0, 1]}} for r in ([1, 0], [0, 1]))
    refuses(comparison(P, Q, "transition", {"vectors": []}), "not shown to be hidden")


def test_only_an_equivalence_implies_a_coarser_one():
    certificate = fixture("all-classes")
    certificate["models"] = (different := fixture("state-different"))["models"]
    certificate["actions"], certificate["claims"] = different["actions"], certificate["claims"][2:]
    refuses(certificate, "expected an object")
    certificate = fixture("state-equivalent")
    (claim,) = certificate["claims"]
    certificate["claims"].append(claim | {"rewards": "state-action", "evidence": None})
    refuses(certificate, "out of order")


def test_pruning_needs_the_same_rows_in_both_kernels():
    corners, sinks = {"a": [1, 0], "b": [0, 1]}, {"t": {"a": [0, 1]}}
    P, Q = ({"s": corners | {"c": r}} | sinks for r in ([1, 0], [F(1, 2)] * 2))
    step = {"row": 2, "first": [[0], [1], 1], "second": [[0, 1], [1, 1], 2]}
    evidence = {"pruned": [step], "rest": {"matrix": "L", "offset": [], "scope": None}}
    refuses(comparison(P, Q, "state", evidence), "different rows")
    step["first"] = step["second"] = [[2], [1], 1]
    refuses(comparison(P, Q, "state", evidence), "not a remaining one")


def test_a_tree_cannot_be_cut_away_by_equal_rows_or_empty_weights():
    certificate = fixture("forged/missing-part")
    block = certificate["claims"][0]["evidence"]["rest"]["blocks"][0]
    block["parts"] = [{"states": block["states"], "tree": [{"cut": [[], [], 1]}]}]
    refuses(certificate, "do not cancel")
    P, Q = ({"s": {"a": [1, 0], "b": r}, "t": {"a": [0, 1]}} for r in ([1, 0], [0, 1]))
    tree = [{"branch": 0, "rows": [0, 1]}, {"cut": [[1], [1], 1]}, {"cut": [[0], [1], 1]}]
    zero, blocks = [[], [], 1], [{"states": [0], "parts": [{"states": [0], "tree": tree}]}]
    second = [zero, [[0, 1], [-3, 3], 1], zero]
    rest = {"base": [0, 2], "first": [zero] * 3, "second": second, "blocks": blocks}
    refuses(comparison(P, Q, "state", {"pruned": [], "rest": rest}), "rows of its state are equal")


def test_a_bound_needs_multipliers_that_balance():
    certificate = fixture("identify-bounds")
    (claim,) = certificate["claims"]
    claim["bounds"] = [["0", "a", "0", "13/20", "13/20"]]
    claim["evidence"]["extremes"] = [[[0, []], [0, []]]]
    refuses(certificate, "do not balance")


def test_a_kernel_is_not_its_own_alternative_nor_identified_by_silence():
    certificate = fixture("identify-identified")
    (claim,) = certificate["claims"]
    claim |= {"identified": False, "dimension": None, "alternative": certificate["models"][0]}
    claim["evidence"]["map"] = {"matrix": "L", "offset": [], "scope": None}
    refuses(certificate, "P itself")
    for name, evidence in (("identify-bounds", {"map": None}), ("identify-hidden", {})):
        certificate = fixture(name)
        (claim,) = certificate["claims"]
        claim |= {"identified": True, "dimension": None, "alternative": None}
        claim["evidence"] |= evidence
        refuses(certificate, "another kernel")


def test_a_distance_needs_its_lower_bound():
    certificate = fixture("distance")
    (claim,) = certificate["claims"]
    claim |= {"distance": "1/5", "nearest": certificate["models"][0]}
    claim["evidence"]["map"]["offset"] = []
    refuses(certificate, "another distance")
    claim["evidence"] |= {"weights": [[0], [1], 1], "table": [[1, [[0], [1], 1]]]}
    refuses(certificate, "do not balance")


def test_a_witness_with_equal_sets_proves_nothing():
    certificate = fixture("state-action-different")
    (claim,) = certificate["claims"]
    certificate["models"][1], claim["evidence"][1] = certificate["models"][0], claim["evidence"][0]
    claim["witness"]["second"] = claim["witness"]["first"]
    refuses(certificate, "sets are the same")


def test_an_alternative_may_change_hidden_rows_only():
    certificate = fixture("identify-probes")
    certificate["claims"][0]["alternative"]["transitions"]["1"]["a"] = {"0": "1"}
    refuses(certificate, "changes a visible row")


def test_rules_that_no_single_edit_reaches():
    negative, scoped, leaf = map(fixture, ("distance", "state-action-scope", "state-equivalent"))
    negative["claims"][0]["nearest"]["transitions"]["0"]["a"] = ["3/2", "-1/2"]
    scoped["claims"][0]["evidence"]["offset"].append([2, [[0], [1], 1]])
    node = leaf["claims"][0]["evidence"]["rest"]["blocks"][0]["parts"][0]["tree"][2]
    node["first"][0] = [[0, 1], [1, 91], 472]
    reasons = "probability is negative", "outside its scope", "on no margin"
    for certificate, why in zip((negative, scoped, leaf), reasons):
        with pytest.raises(Refused, match=why):
            check(json.dumps(certificate))


def test_denominators_too_long_to_combine():
    certificate = fixture("state-action-equivalent")
    for k, (_, line) in enumerate(certificate["claims"][0]["evidence"]["offset"]):
        line[2] = hex(2**1_100_000 + k)
    with pytest.raises(Refused, match="common denominator"):
        check(json.dumps(certificate))
