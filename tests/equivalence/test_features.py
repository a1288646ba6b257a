"""Comparing kernels on features, against z3, with certificates that are true and altered."""

import json
import pickle
from collections import Counter
from fractions import Fraction as F

import pytest

from exactmdp import Kernel, OutOfBudget, certify, compare, example, plot, regions, verify
from exactmdp.budget import Budget
from exactmdp.equivalence.features import trials
from exactmdp.equivalence.features.procedure import compare_features
from exactmdp.tuning import tuned
from tests.support import oracle
from tests.support.feature_cases import GAMMA, case, deep_sea_treasure, z3_equivalent


@pytest.mark.parametrize("route", ["usual", "no probes", "linear programs"])
def test_verdicts_match_z3(route, monkeypatch):
    pytest.importorskip("z3")
    if route != "usual":
        monkeypatch.setattr(trials, "_CANDIDATES", 0)
    seen = Counter()
    for seed in range(len(route), 480, 3):
        given = case(seed)
        with tuned(ray_dimensions=0 if route == "linear programs" else 6):
            result = compare(*given.kernels, **given.keywords)
            assert verify(certify(result), given.kernels).valid
        assert bool(result) == z3_equivalent(given), seed
        seen[result.verdict, result.covered > 1] += result.value_map is None
        if witness := result.witness:
            weights = list(witness.weights.values())
            assert all(given.allows(weights))
            for kernel, claimed in ((given.P, witness.first), (given.Q, witness.second)):
                best = oracle.optimal(kernel, GAMMA, given.paid(kernel, weights))[1]
                assert best[witness.state] == claimed
    assert seen["different", False] > 25 and seen["equivalent", False] > 20, seen
    assert seen["equivalent", True] > 4, seen


def bet(chance):
    """`risk` is worth chance * the reward at `won`, and `safe` is worth what it pays."""
    start = {"safe": {"lost": 1}, "risk": {"won": chance, "lost": 1 - chance}}
    return Kernel({"s": start, "won": {"stay": {"won": 1}}, "lost": {"stay": {"lost": 1}}}, "1/2")


FEE = {"fee": {"s": {"safe": 1}}}
PRIZE = {"won": 1}


@pytest.mark.parametrize(
    ("ends", "witness"),
    [
        ([0, "499/1000"], None),
        ([0, "1/2"], F(1, 2)),
        (["1/2", "1/2"], F(1, 2)),
        (["3/5", "3/5"], F(3, 5)),
        (["3/4", None], F(3, 4)),
        (["751/1000", None], None),
        ([None, "499/1000"], None),
    ],
)
def test_a_tie_on_the_boundary_counts_and_one_at_infinity_does_not(ends, witness):
    result = compare(bet(F(1, 2)), bet(F(3, 4)), features=FEE, base=PRIZE, weights={"fee": ends})
    assert (result.witness and result.witness.weights["fee"]) == witness
    assert result.verdict == ("different" if witness else "equivalent")
    assert verify(certify(result)).valid


def test_a_margin_that_vanishes_only_at_infinity_under_one_kernel():
    # The lead of `safe` is 1 under P, and 1 + w/4 under Q.
    P, Q, family = bet(F(0)), bet(F(1, 4)), {"features": {"u": {"won": -1}}, "base": FEE["fee"]}
    assert verify(certify(result := compare(P, Q, **family, weights={"u": [0, None]}))) and result
    assert compare(P, Q, **family).witness.weights["u"] <= -4


@pytest.mark.parametrize("order", [1, -1])
def test_a_witness_is_short_where_a_wall_with_long_numbers_moves(order):
    kernels = [bet(F(10**9 + 7, 7 * 10**9)), bet(F(10**9 + 7, 6 * 10**9))][::order]
    for ends in ([0, "1/4"], [0, 1]):
        result = compare(*kernels, features=FEE, base=PRIZE, weights={"fee": ends})
        assert result.witness.weights["fee"].denominator < 100


def test_transition_features_separate_state_action_equivalent_kernels():
    P, Q = example("3.9-p"), example("3.9-q")
    assert compare(P, Q, features={"f": {"0": {"a": 1}}}).value_map is not None
    result = compare(P, Q, features={"f": {"0": {"a": {"0": 1}}}, "g": {"0": {"a": 1}}})
    assert result.verdict == "different" and not result.decides_state_action


def test_rich_features_decide_state_action_equivalence():
    P, Q = example("5.4-p"), example("5.4-q")
    pairs = {f"{s}{a}": {s: {a: 1}} for s, a in P.space.pairs()}
    for weights in ("all", "mixtures", dict.fromkeys(pairs, (0, 1))):
        result = compare(P, Q, features=pairs, weights=weights)
        assert result.decides_state_action and result.verdict == "different"
        assert "rich enough" in str(result)
    apart = {name: (9, 10) if name.endswith("a") else (0, 1) for name in pairs}
    for family in ({"features": pairs, "weights": apart}, {"features": {"f": [1, 0], "g": [0, 1]}}):
        result = compare(P, Q, **family)
        assert result.verdict == "equivalent" and not result.decides_state_action


def test_out_of_time_is_undecided():
    result = compare(bet(F(1, 2)), bet(F(3, 4)), timeout=0, features=FEE)
    assert result.verdict == "undecided" and "0 regions of weights covered" in result.reason
    assert pickle.loads(pickle.dumps(result)).reason == result.reason
    with pytest.raises(OutOfBudget):
        certify(result)


def test_an_undecided_verdict_counts_what_was_covered():
    class OneRegion(Budget):
        def check(self, status=""):
            if status == "1 regions so far":
                raise OutOfBudget(f"time ran out ({status})")

    done = two_regions()
    result = compare_features(done.P, done.Q, done.family, OneRegion())
    assert (result.verdict, result.covered) == ("undecided", 1)
    assert result.reason.startswith("time ran out, with 1 region of weights covered")


def test_deep_sea_treasure_against_a_current():
    P, features = deep_sea_treasure("0.99")
    table = oracle.from_kernel(P)
    table["0,0"]["up"] = [(x + y) / 2 for x, y in zip(table["0,0"]["up"], table["0,1"]["right"])]
    result = compare(P, Kernel(table, P.gamma), features=features, weights="mixtures")
    assert result.verdict == "different" and verify(certify(result)).valid


def two_regions():
    P, Q = example("5.4-p"), example("5.4-q")
    return compare(P, Q, features={"f": [1, 0], "g": [0, 1]}, weights="mixtures")


def far_from_a_tie():
    return compare(bet(F(1, 2)), bet(F(3, 4)), features=FEE, base=PRIZE, weights={"fee": [1, 2]})


def at_a_tie():
    return compare(
        bet(F(1, 2)), bet(F(3, 4)), features=FEE, base=PRIZE, weights={"fee": [0, "1/2"]}
    )


def mapped():
    return compare(example("3.9-p"), example("3.9-q"), features={"f": {"0": {"a": 1}}})


def first(claim):
    return claim["evidence"]["regions"][0]


def drop_region(claim):
    claim["evidence"]["regions"].pop()
    first(claim)["neighbours"] = []


ALTERATIONS = [
    (two_regions, drop_region, "out of range"),
    (two_regions, lambda c: c["evidence"].update(regions=[]), "no region"),
    (two_regions, lambda c: first(c).update(supports=[[]] * 4), "no combination"),
    (two_regions, lambda c: first(c).update(supports=[[1, 2]] * 4), "negative weight"),
    (two_regions, lambda c: first(c).update(supports=[[0, 1, 2]] * 4), "not independent"),
    (two_regions, lambda c: first(c).update(policy=[0, 1]), "no policy"),
    (two_regions, lambda c: first(c).update(second=first(c)["first"]), "not those of the policy"),
    (two_regions, lambda c: c["family"].update(base={"0": "1"}), "not those of the policy"),
    (far_from_a_tie, lambda c: first(c).update(signs=[]), "exactly the margins that differ"),
    (far_from_a_tie, lambda c: c["family"].update(weights=[["3/5", "2"]]), "not as combined"),
    (far_from_a_tie, lambda c: c["family"].update(weights=[["0", "2"]]), "negative weight"),
    (far_from_a_tie, lambda c: c["family"].update(weights=[["2", "1"]]), "empty"),
    (far_from_a_tie, lambda c: first(c)["signs"][0].__setitem__(1, [[2], [1], 1]), "counterpart"),
    (far_from_a_tie, lambda c: c.update(witness={}), "has a witness"),
    (at_a_tie, lambda c: c["family"].update(weights=[["0", "1/3"]]), "outside the family"),
    (at_a_tie, lambda c: c["family"].update(weights="mixtures"), "outside the family"),
    (at_a_tie, lambda c: c["witness"].update(weights=["0"]), "not as claimed|too coarse"),
    (at_a_tie, lambda c: c["witness"].update(first=["safe"]), "not as claimed"),
    (
        mapped,
        lambda c: c["family"].update(shape="transition", features=[{"0": {"a": {"0": "1"}}}]),
        "expect different rewards",
    ),
    (mapped, lambda c: c["evidence"].update(offset=[]), "."),
]


@pytest.mark.parametrize(("result", "alter", "reason"), ALTERATIONS)
def test_an_altered_certificate_is_refused(result, alter, reason):
    from exactmdp.checker import Refused, check

    document = json.loads(certify(result()))
    alter(document["claims"][0])
    with pytest.raises(Refused, match=reason):
        check(json.dumps(document))


@pytest.mark.parametrize("seed", range(12))
def test_every_kind_of_family_is_drawn(seed):
    pytest.importorskip("matplotlib")
    given = case(seed)
    result = compare(*given.kernels, **given.keywords)
    assert plot(result).get_label().startswith(result.verdict.capitalize())
    if len(given.features) <= 3:
        front = regions(given.kernels[0], **given.keywords, start="s0")
        assert plot(front).get_label().startswith(f"{len(front)} value vector")


@pytest.mark.parametrize(("ends", "verdict"), [([0, "1/2"], "different"), ([1, 2], "equivalent")])
def test_costs_are_minimised(ends, verdict):
    tables = (oracle.from_kernel(bet(chance)) for chance in (F(1, 2), F(3, 4)))
    P, Q = (Kernel(table, "1/2", objective="minimize") for table in tables)
    family = {"features": FEE, "base": PRIZE, "weights": {"fee": ends}}
    result = compare(P, Q, **family)
    assert result.verdict == verdict and verify(certify(result), [P, Q], **family).valid
    if witness := result.witness:
        assert (witness.first, witness.second) == ({"safe", "risk"}, {"safe"})
