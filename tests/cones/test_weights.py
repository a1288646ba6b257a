"""Regions of weights and convex coverage sets, against brute force over policies."""

import json
import pickle
import random
from fractions import Fraction as F
from itertools import combinations

import pytest
from click.testing import CliRunner

import exactmdp
from exactmdp import InputError, Kernel, regions
from exactmdp.budget import Budget
from exactmdp.cli.regions import regions as command
from exactmdp.cones.facets import analyse
from exactmdp.cones.points import direction, inner
from exactmdp.cones.rays import Generators
from exactmdp.tuning import tuned
from tests.support import oracle
from tests.support.feature_cases import GAMMA, TREASURES, case, deep_sea_treasure

SHOP = Kernel({"s": {"a": [1], "b": [1], "c": [1]}}, "1/2")
GOODS = {"x": {"s": {"a": 3, "c": 2}}, "y": {"s": {"b": 3, "c": 2}}}


def samples(given, rng):
    for _ in range(30):
        w = [F(rng.randint(-6, 6), rng.choice([1, 2, 3])) for _ in given.features]
        if given.weights == "mixtures":
            w = [abs(x) / sum(map(abs, w)) for x in w] if any(w) else w
        elif given.weights != "all":
            w = [x if a is None else max(x, a) for x, (a, _) in zip(w, given.weights.values())]
            w = [x if b is None else min(x, b) for x, (_, b) in zip(w, given.weights.values())]
        if all(given.allows(w)):
            yield w


def optimal(given, weights):
    return oracle.optimal(given.P, GAMMA, given.paid(given.P, weights))[1]


def start_value(given, weights, policy):
    return oracle.values(given.P, GAMMA, given.paid(given.P, weights), policy)[0]


@pytest.mark.parametrize("seed", range(40))
def test_a_region_is_exactly_where_its_policy_is_optimal(seed):
    given = case(seed)
    found = list(regions(given.kernels[0], **given.keywords))
    for region in found:
        assert [other for other in found if region.interior in other] == [region]
        assert optimal(given, list(region.interior.values())) == dict(region.optimal)
        assert all(vertex in region for vertex in region.vertices or ())
    for weights in samples(given, random.Random(seed)):
        best = optimal(given, weights)
        holding = [all(a in best[s] for s, a in region.policy.items()) for region in found]
        assert any(holding) and holding == [weights in region for region in found]


@pytest.mark.parametrize("seed", range(40))
def test_the_front_holds_each_best_vector_once(seed):
    given = case(seed)
    found = list(regions(given.kernels[0], **given.keywords, start="s0"))
    for region in found:
        assert [other for other in found if region.interior in other] == [region]
        best = optimal(given, list(region.interior.values()))
        assert all(a in best[s] for s, a in region.policy.items())
    for weights in list(samples(given, random.Random(seed)))[:8]:
        best = max(start_value(given, weights, policy) for policy in oracle.policies(given.P))
        values = [inner(weights, list(x.values.values())) + (x.base_value or 0) for x in found]
        assert values == [start_value(given, weights, dict(x.policy)) for x in found]
        assert max(values) == best
        assert [value == best for value in values] == [weights in region for region in found]


@pytest.mark.parametrize("seed", range(25))
def test_the_routes_for_large_inputs_give_the_same_regions(seed):
    def listed():
        found = regions(case(seed).kernels[0], **case(seed).keywords)
        return {(tuple(x.policy.chosen), frozenset(x.inequalities)) for x in found}

    small = listed()
    with tuned(ray_dimensions=0, dense_plan_states=0):
        assert listed() == small


@pytest.mark.parametrize("seed", range(30))
def test_generators_and_linear_programs_find_the_same_facets(seed):
    rng = random.Random(seed)
    size = rng.randint(2, 5)
    rows = {
        direction([1, *rng.choices([-1, 0, 0, 1], k=size - 1)]) for _ in range(rng.randint(1, 14))
    }
    cone = Generators.everything(size).cut(sorted(rows), Budget())
    assert set(cone.facets()) == set(analyse(size, sorted(rows), Budget()).facets.values())
    assert all(inner(row, x) >= 0 for row in rows for x in cone.directions())
    assert all(a & b not in (a, b) for a, b in combinations(cone.tight, 2))


def test_deep_sea_treasure_has_the_published_front():
    P, features = deep_sea_treasure("0.99")
    found = regions(P, features=features, weights="mixtures", start="0,0")
    steps = [1, 3, 5, 7, 8, 9, 13, 14, 17, 19]
    expected = [
        (F(x) * P.gamma ** (k - 1), (P.gamma**k - 1) * 100) for x, k in zip(TREASURES, steps)
    ]
    assert sorted(tuple(x.values.values()) for x in found) == expected
    assert [round(float(x), 3) for x in expected[-1]] == [19.778, -17.383]
    assert len(regions(P, features=features, weights="mixtures", start="0,0", discount="0.9")) == 3


def test_vertices_inequalities_and_pickling():
    found = regions(SHOP, features=GOODS, weights="mixtures")
    middle = next(region for region in found if region.policy["s"] == "c")
    assert [vertex["x"] for vertex in middle.vertices] == [F(1, 3), F(2, 3)]
    assert set(middle.inequalities) == {(-1, 2, 0), (2, -1, 0), (1, 1, -1), (-1, -1, 1)}
    assert {"x": "1/2", "y": "1/2"} in middle and [1, 1] not in middle
    assert pickle.loads(pickle.dumps(found)).regions == found.regions
    assert found.features == ("x", "y") and found.complete and not found.take(2).complete


def test_costs_are_minimised_and_keep_their_sign():
    costs = Kernel({"s": {"a": [1], "b": [1], "c": [1]}}, "1/2", objective="minimize")
    found = regions(costs, features=GOODS, weights="mixtures", start="s")
    assert {x.policy["s"]: tuple(x.values.values()) for x in found} == {"a": (6, 0), "b": (0, 6)}
    assert all(([0, 1] in x) == (x.policy["s"] == "a") for x in found)


def test_options_that_do_not_fit_are_refused():
    with pytest.raises(InputError, match=r"start.* goes with features"):
        regions(SHOP, start="s")
    with pytest.raises(InputError, match="selects regions of state rewards"):
        regions(SHOP, {"s": "a"}, features=GOODS)
    with pytest.raises(InputError, match="start"):
        regions(SHOP, features=GOODS, start="nowhere")
    assert "budget" in regions(SHOP, features=GOODS, timeout=0).take().reason


@pytest.mark.parametrize("count", [3, 40])
def test_the_command_gives_the_same_keys_whether_or_not_it_streams(count, tmp_path):
    arms = {f"a{k}": [1] for k in range(count)}
    exactmdp.save(Kernel({"s": arms}, "1/2"), tmp_path / "p.json")
    features = {"x": {"s": {f"a{k}": k for k in range(count)}}}
    base = {"s": {f"a{k}": -k * k for k in range(count)}}
    (tmp_path / "f.json").write_text(json.dumps({"features": features, "base": base}))
    words = [str(tmp_path / "p.json"), "--features", str(tmp_path / "f.json"), "--start", "s"]
    found = json.loads(CliRunner().invoke(command, [*words, "--json"]).stdout)
    assert found["features"] == ["x"] and found["complete"]
    assert sorted(int(x["values"]["x"]) for x in found["regions"]) == list(range(0, 2 * count, 2))
    short = CliRunner().invoke(command, [*words, "--limit", str(count - 1)])
    assert short.exit_code == 3 and f"incomplete: {count - 1} value vectors" in short.stdout


def test_features_may_be_an_array():
    np = pytest.importorskip("numpy")
    array = np.array([[[3, 0], [0, 3], [2, 2]]])
    found = regions(SHOP, features=array, weights="mixtures", start=[1])
    assert sorted(tuple(x.values.values()) for x in found) == [(0, 6), (4, 4), (6, 0)]


def test_set_fixes_a_parameter_in_the_model_and_in_its_features():
    rows = {"s": {"a": {"s": "p", "t": "1 - p"}, "b": {"s": 1}}, "t": {"a": {"t": 1}}}
    P = Kernel(rows, "1/2", parameters={"p": [0, 1]})
    features = {"here": {"s": 1}, "there": {"t": "3*p"}}
    found = regions(P, features=features, weights="mixtures", start="s", set={"p": "1/3"})
    values = {tuple(region.values.values()) for region in found}
    assert values == {(2, 0), (F(6, 5), F(4, 5))}
