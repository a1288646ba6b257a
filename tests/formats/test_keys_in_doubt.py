"""Keys and signs that have a second usual meaning."""

import json
from math import inf

import pytest

import exactmdp
from exactmdp import InputError
from exactmdp.formats.reward_files import load_shared_reward

ROWS = {s: {"x": {"a": 1}, "y": {"b": 1}} for s in "ab"}
MODEL = {"gamma": 0.5, "P": ROWS, "R": {"b": 1}}
NUMBERED = {"0": [[1, 0, 0], [0, 1, 0], [0, 0, 1]], "1": [[0, 1, 0], [0, 0, 1], [0, 0, 1]]}


@pytest.fixture
def saved(tmp_path):
    def save(document):
        path = tmp_path / "file.json"
        path.write_text(json.dumps(document))
        return path

    return save


@pytest.mark.parametrize("paid", [{0: {0: 1, 1: 2}, 1: {0: 3, 1: 4}}, {1: {0: 5}}])
def test_a_sparse_reward_beside_action_first_matrices(saved, paid):
    model = {"gamma": 0.5, "matrices": NUMBERED}
    with pytest.raises(InputError, match="either first"):
        exactmdp.load(saved(model | {"R": paid}))
    kernel = exactmdp.load(saved(model))
    with pytest.raises(InputError, match="either first"):
        exactmdp.load_reward(saved(paid), kernel)
    records = [{"state": s, "action": a, "reward": paid[s][a]} for s in paid for a in paid[s]]
    whole = exactmdp.load(saved(model | {"R": paid | {2: {0: 0}}}))
    assert exactmdp.load(saved(model | {"R": records})).rewards == whole.rewards


@pytest.mark.parametrize("extra", [{"actions": ["y", "x"]}, {"epsilon": 0.1}])
def test_only_printed_keys_are_passed_over_beside_a_policy(saved, extra):
    kernel = exactmdp.load(saved(MODEL))
    result = {"states": ["a", "b"], "policy": [[1, 0], [1, 0]], "optimal": True, "notes": "mine"}
    with pytest.raises(InputError, match=next(iter(extra))):
        exactmdp.load_policy(saved(result | extra), kernel)


def test_only_printed_keys_are_passed_over_beside_a_matrix(saved):
    kernel = exactmdp.load(saved(MODEL))
    result = {"states": ["a", "b"], "L": [[1, 0], [0, 1]], "equivalent": True, "notes": []}
    with pytest.raises(InputError, match="inverse"):
        exactmdp.load_matrix(saved(result | {"inverse": True}), kernel)


def test_a_witness_has_only_what_is_written_in_one(saved):
    kernel = exactmdp.load(saved(MODEL))
    witness = {"reward": {"a": 1}, "first": ["x"], "second": ["y"]}
    with pytest.raises(InputError, match="weights"):
        exactmdp.load_reward(saved(witness | {"weights": 2}), kernel)
    result = {"verdict": "different", "witness": witness | {"scale": 2}}
    with pytest.raises(InputError, match="scale"):
        exactmdp.load_reward(saved(result), kernel)
    with pytest.raises(InputError, match="scale"):
        exactmdp.load_reward(saved(result | {"witness": witness, "scale": 2}), kernel)


@pytest.mark.parametrize("key", ["metadata", "parameters", "info"])
def test_a_section_in_a_bare_model(saved, key):
    with pytest.raises(InputError, match="could be a state"):
        exactmdp.load(saved(ROWS | {key: {}}))
    assert key in exactmdp.load(saved({"transitions": ROWS | {key: {}}})).terminal


def test_features_beside_records(saved):
    edges = [{"from": s, "action": "x", "to": "b", "probability": 1} for s in "ab"]
    features = {"time": {"a": 1}, "fuel": {"b": 2}}
    kernel = exactmdp.load(saved({"transitions": edges, "features": features}))
    assert list(kernel.features) == ["time", "fuel"]


def test_a_lender_that_maximizes_holds_no_costs(saved):
    kernel = exactmdp.load(saved(MODEL))
    with pytest.raises(InputError, match="contradicts"):
        load_shared_reward(saved(MODEL | {"objective": "maximize"}), [kernel], None, {}, costs=True)


def test_the_cost_that_bars_an_action_is_plus_infinity(saved):
    model = {"gamma": 0.5, "matrices": NUMBERED, "objective": "minimize"}
    kernel = exactmdp.load(saved(model | {"R": [[inf, 1], [2, 3], [0, 0]]}))
    assert kernel.actions["0"] == ("1",)
    assert exactmdp.solve(kernel).values["0"] == 2.5
    with pytest.raises(InputError, match="the cost inf"):
        exactmdp.load(saved(model | {"R": [[-inf, 1], [2, 3], [0, 0]]}))


def test_an_infinite_cost_in_an_array():
    np = pytest.importorskip("numpy")
    from exactmdp.formats.infer.infinite_costs import with_barred

    costs = np.array([[inf, 1.0]])
    assert with_barred(costs).tolist() == [[-inf, 1]]
    assert costs[0, 0] == inf
    with pytest.raises(InputError, match="the cost inf"):
        with_barred(-costs)
