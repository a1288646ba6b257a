"""Names of settings where states, tasks, features or parameters stand, and stated objectives."""

import json

import pytest

from exactmdp import InputError, load, load_features, load_tasks, solve
from exactmdp.formats.reward_files import load_shared_reward

ROWS = {"wait": {"low": 1}, "work": {"high": 1}}
TABLE = {"low": ROWS, "high": ROWS}
MODEL = {"discount": 0.5, "P": TABLE, "R": {"low": {"wait": 1}, "high": {"work": 5}}}


@pytest.fixture
def saved(tmp_path):
    def save(data):
        (path := tmp_path / "data.json").write_text(json.dumps(data))
        return path

    return save


@pytest.mark.parametrize(
    "said", [{"Objective": "maximize"}, {"sense": "maximize"}, {"lower_is_better": False}]
)
def test_a_model_that_says_maximize_is_not_minimized(saved, said):
    plain, stated = load(saved(MODEL)), load(path := saved(MODEL | said))
    assert solve(stated).values["high"] == 10
    assert solve(plain, minimize=True).values["high"] == 0
    with pytest.raises(InputError, match="contradicts"):
        solve(stated, minimize=True)
    with pytest.raises(InputError, match="contradicts"):
        load_shared_reward(path, [plain], None, {}, costs=True)


@pytest.mark.parametrize("name", ["costs", "payoffs", "stepRewards", "policies", "initial"])
def test_an_unreached_setting_is_no_state(saved, name):
    table = TABLE | {name: {"distribution": {"low": 1}}}
    with pytest.raises(InputError, match="a state or a setting"):
        load(saved(table))
    assert name in load(saved({"states": [*table], "transitions": table})).states


@pytest.mark.parametrize("name", ["start", "initial_state", "base", "upper", "high_cost"])
def test_ordinary_first_states(saved, name):
    assert name in load(saved(TABLE | {name: {"go": {"low": 1}}})).states


@pytest.mark.parametrize(
    "name", ["base_rewards", "lower_bounds", "lb", "max", "range", "coeffs", "discountfactor"]
)
def test_a_setting_is_no_feature(saved, name):
    kernel = load(saved(MODEL))
    with pytest.raises(InputError, match="could be a feature"):
        load_features(saved({"f": {"low": 1}, name: [0, 1]}), kernel)


@pytest.mark.parametrize("name", ["discount_factors", "gammas", "horizons"])
def test_a_setting_is_no_task(saved, name):
    kernel = load(saved(MODEL))
    with pytest.raises(InputError, match="could be a task"):
        load_tasks(saved({"a": {"low": 1}, name: [0.5, 0.9]}), kernel)


def test_ordinary_rewards(saved):
    kernel = load(saved(MODEL))
    names = ["fuel_cost", "cost", "goal", "time", "max_speed", "w1"]
    assert [*load_features(saved({x: {"low": 1} for x in names}), kernel).names] == names
    assert load_tasks(saved({"goal": {"low": 1}, "baseline": {"high": 1}}), kernel)


@pytest.mark.parametrize("name", ["cost", "action_costs"])
def test_unused_costs_are_no_range(saved, name):
    ranges = {"parameters": {name: [1, 10]}}
    with pytest.raises(InputError, match="no expression uses"):
        load(saved(MODEL | ranges))
    assert name in load(saved({"P": TABLE} | ranges)).parameters
    written = {"version": 1, "states": [*TABLE], "transitions": TABLE, "rewards": MODEL["R"]}
    assert name in load(saved(written | ranges)).parameters
