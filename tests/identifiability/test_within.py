"""`within`: enclosures against exact values, their certificates, and altered ones."""

import copy
import json
import pickle
import random
from fractions import Fraction as F

import identification_checks as checks
import oracle
import pytest

import exactmdp
from exactmdp import InputError, Kernel, OutOfBudget, certify, distance, example, identify, verify
from exactmdp.identifiability import bounds, distances

EPS = F(1, 10**6)


@pytest.fixture(autouse=True)
def floats_on_small_classes(monkeypatch):
    monkeypatch.setattr(distances, "EXACT_DIMENSION", 0)
    monkeypatch.setattr(bounds, "EXACT_DIMENSION", 0)


def dense(rng, n, discount="9/10"):
    table = {s: {a: oracle.random_row(rng, n, 997, True) for a in "abc"} for s in range(n)}
    return Kernel(table, discount)


def pairs(count):
    rng = random.Random(3)
    for k in range(count):
        n = rng.randint(2, 6)
        P = checks.sparse_kernel(rng, n, lazy=rng.random()) if k % 4 else dense(rng, n, "0.99")
        table = {s: {a: oracle.random_row(rng, n, 7) for a in P.actions[s]} for s in P.states}
        yield P, Kernel(table, P.discount)


def test_an_enclosure_holds_the_exact_distance():
    rounded = 0
    for P, Q in pairs(60):
        found = distance(P, Q, within=EPS)
        assert found.lower <= distance(P, Q).distance <= found.upper <= found.lower + EPS
        assert checks.equivalent(P, found.nearest)
        assert found.lower <= checks.worst_row(found.nearest, Q) <= found.upper
        assert verify(certify(found), [P, Q])
        rounded += found.separation.bits is not None
    assert rounded >= 20


def test_enclosures_hold_the_exact_ranges():
    rounded = 0
    for P, _ in pairs(10):
        found = identify(P, bounds=True, within=EPS)
        exact = identify(P, bounds=True).bounds_evidence().ranges
        for outer, true in zip(found.bounds_evidence().ranges, exact, strict=True):
            assert 0 <= outer.low <= true.low <= outer.low + EPS
            assert 1 >= outer.high >= true.high >= outer.high - EPS
            rounded += sum(end.bits is not None for end in outer.proofs)
        assert verify(certify(found))
    assert rounded >= 100


@pytest.mark.parametrize("within", ["1e-12", "1e-40", 0.25, 10**400])
def test_any_width_is_met(within):
    rng = random.Random(1)
    P, Q = dense(rng, 4), dense(rng, 4)
    found = distance(P, Q, within=within)
    assert 0 <= found.lower <= distance(P, Q).distance <= found.upper <= found.lower + F(within)
    ranges = identify(P, bounds=[("0", "a")], within=within)
    assert verify(certify(found)) and verify(certify(ranges))
    assert pickle.loads(pickle.dumps(found)) == found


def test_an_enclosure_has_no_exact_distance_unless_its_ends_meet():
    P, Q = example("3.9-p"), example("3.9-q")
    assert distance(P, Q, within=EPS).distance == 0
    found = distance(P, Q, discount="3/4", within=EPS)
    assert found.regret == 24 * found.upper
    with pytest.raises(AttributeError, match=r"read \.lower and \.upper"):
        _ = found.distance


def test_a_pair_closer_than_the_width_is_not_called_equivalent():
    P = dense(random.Random(2), 4)
    table = oracle.from_kernel(P)
    table["0"]["a"][0] += F(1, 10**30)
    table["0"]["a"][1] -= F(1, 10**30)
    found = distance(P, Kernel(table), within=EPS)
    assert found.lower == 0 < found.upper and "not equivalent" in str(found)
    assert verify(certify(found))


@pytest.mark.parametrize("within", [0, "-1", "soon", float("nan"), True])
def test_a_bad_width_is_refused(within):
    with pytest.raises(InputError, match="within="):
        distance(example("3.9-p"), example("3.9-q"), within=within)


def test_a_width_needs_ranges_and_is_advised_when_time_runs_out():
    with pytest.raises(InputError, match="add bounds=True"):
        identify(example("3.9-p"), within=EPS)
    rng = random.Random(0)
    with pytest.raises(OutOfBudget, match='within="1e-6"'):
        distance(dense(rng, 30), dense(rng, 30), timeout=0.3)


def altered(document, change):
    document = copy.deepcopy(document)
    change(document["claims"][0])
    return verify(json.dumps(document))


def test_altered_distances_are_refused():
    rng = random.Random(5)
    P, Q = dense(rng, 4), dense(rng, 4)
    document, exact = json.loads(certify(distance(P, Q, within=EPS))), distance(P, Q).distance
    assert altered(document, lambda claim: claim.update(lower="0", upper="1"))
    for change in (
        lambda claim: claim.update(lower=str(exact + F(1, 10**30)), upper="1"),
        lambda claim: claim.update(lower="0", upper=str(exact - F(1, 10**30))),
        lambda claim: claim.update(distance=claim["upper"]),
        lambda claim: claim.update(nearest=document["models"][1]),
        lambda claim: claim["evidence"].update(bits=None),
        lambda claim: claim["evidence"].update(bits=8),
        lambda claim: claim["evidence"].update(bits=10**9),
        lambda claim: claim["evidence"].update(bits=-1),
        lambda claim: claim["evidence"]["table"].pop(),
    ):
        assert not altered(document, change)


def test_altered_ranges_are_refused():
    P, place = dense(random.Random(6), 4), [("0", "a", "1")]
    document = json.loads(certify(identify(P, bounds=place, within=EPS)))
    high = identify(P, bounds=place).bounds["0"]["a"]["1"][1]
    assert altered(document, lambda claim: claim.update(within="1/10"))
    for change in (
        lambda claim: claim["bounds"][0].__setitem__(4, str(high - F(1, 10**30))),
        lambda claim: claim["bounds"][0].__setitem__(4, str(high + 2 * EPS)),
        lambda claim: claim.update(within=f"1/{10**20}"),
        lambda claim: claim.update(within="0"),
        lambda claim: claim.pop("within"),
        lambda claim: claim["evidence"]["extremes"][0][1].__setitem__(0, 0),
        lambda claim: claim["evidence"]["extremes"][0][1].__setitem__(1, []),
    ):
        assert not altered(document, change)


def test_the_commands(run, tmp_path):
    for name in "pq":
        run("example", f"3.9-{name}", "-o", f"{name}.json")
    asked = ["distance", "p.json", "q.json", "--discount", "3/4", "--within", "1e-6"]
    found = json.loads(run(*asked, "--json", "--certificate", "c.json").stdout)
    assert F(found["lower"]) < F(1, 888) < F(found["upper"]) and "distance" not in found
    assert run(*asked).stdout.startswith("distance between 0.00112")
    assert "0.00112" in run(*asked, "--latex").stdout
    assert run("verify", "c.json").exit_code == 0
    ranges = run("identify", "p.json", "--row", "0", "a", "--within", "0.001")
    assert "at least" in ranges.stdout and "within 0.001 of each" in ranges.stdout
    assert "add --bounds" in run("identify", "p.json", "--within", "0.001").stderr


def test_parameters_are_set_and_the_objective_is_kept():
    table = {
        "x": {"a": {"x": "p", "y": "1 - p"}, "b": {"x": "1/2", "y": "1/2"}},
        "y": {"a": {"x": 1}},
    }
    P = Kernel(table, "1/2", parameters={"p": [0, 1]}, objective="minimize")
    first, second = P.subs(p="1/3"), P.subs(p="1/5")
    assert identify(P, set="p=1/3") == identify(first) and identify(first).alternative.minimize
    found = distance(P, second, set={"p": "1/3"})
    assert found == distance(first, second) and found.nearest.minimize
    assert exactmdp.group([P, first, second], set="p=1/3").groups == (("0", "1"), ("2",))
