"""Every public function that takes `discount` and `set` obeys both, or refuses the pair."""

import inspect
import json

import pytest

import exactmdp
from exactmdp import InputError, Kernel

T = {"x": {"a": {"x": 1}, "b": {"y": 1}}, "y": {"a": {"y": 1}, "b": {"x": 1}}}
MODEL = Kernel(T, "g", parameters={"g": [0, 1]}, rewards={"x": 1})
POLICY = {"x": "a", "y": "b"}
SOURCES = {"from_arrays", "from_gymnasium", "from_quantecon", "from_storm", "gridworld"}
"""These make a model of something else, so no model's own discount can be in the way."""
UNDISCOUNTED = {"load_matrix", "load_policy"}


def takes_both(name):
    function = getattr(exactmdp, name)
    if not inspect.isfunction(function):
        return False
    names = inspect.signature(function).parameters
    return "options" in names or {"discount", "set"} <= names.keys()


NAMES = sorted(set(filter(takes_both, exactmdp.__all__)) - SOURCES - UNDISCOUNTED)


def planner(reward):
    best = exactmdp.solve(MODEL, reward, set="g=1/2").optimal
    return {state: min(best[state]) for state in best}


def arguments(name, folder):
    def saved(data):
        (folder / "data.json").write_text(json.dumps(data))
        return folder / "data.json"

    exactmdp.save(MODEL, path := folder / "model.json")
    special = {
        "estimate": lambda: {"log": [(x, a, *T[x][a]) for x in T for a in T[x]], "like": MODEL},
        "confirm": lambda: {"model": MODEL, "planner": planner},
        "sweep": lambda: {"model": MODEL.with_parameters({"p": [0, 1]}), "over": "p"},
        "trajectory": lambda: {"path": ["x", "a", "x"]},
        "verify": lambda: {
            "certificate": exactmdp.certify(exactmdp.solve(MODEL, set="g=1/2")),
            "against": MODEL,
        },
        "load_reward": lambda: {"path": saved({"x": 1})},
        "load_tasks": lambda: {"path": saved({"tasks": {"t": {"x": 1}}}), "kernels": MODEL},
        "load_features": lambda: {"path": saved({"features": {"f": {"x": 1}}}), "kernels": MODEL},
    }
    usual = dict.fromkeys(["P", "Q", "model", "kernel", "like", "source"], MODEL)
    usual |= {"kernels": [MODEL], "policy": POLICY, "planner": planner, "values": {"x": 1}}
    usual |= {"matrix": [[1, 0], [0, 1]], "steps": 1, "path": path, "paths": [path]}
    given = special.get(name, dict)()
    for key, parameter in inspect.signature(getattr(exactmdp, name)).parameters.items():
        if parameter.default is parameter.empty and not str(parameter).startswith("*"):
            given[key] = given[key] if key in given else usual[key]
    return given


def call(name, folder, discount):
    if name == "to_quantecon":
        pytest.importorskip("quantecon")
    given, paths = arguments(name, folder), [folder / "model.json"] if name == "validate" else []
    return getattr(exactmdp, name)(*paths, **given, discount=discount, set="g=1/2")


def test_the_functions_are_found():
    assert {"compare", "solve", "transform", "load", "verify"} <= set(NAMES)


@pytest.mark.parametrize("name", NAMES)
def test_two_discounts_are_refused(name, tmp_path):
    if name == "validate":
        assert "Make them agree" in str(call(name, tmp_path, "9/10"))
        return
    with pytest.raises(InputError, match="Make them agree"):
        call(name, tmp_path, "9/10")


@pytest.mark.parametrize("name", NAMES)
def test_one_discount_may_be_given_twice(name, tmp_path):
    assert getattr(call(name, tmp_path, "1/2"), "valid", True)


def test_the_discount_may_name_a_parameter_of_one_model():
    other = Kernel(T, "9/10")
    found = exactmdp.compare(MODEL, other, discount="g/2", set="g=1/2")
    assert found.P.discount == found.Q.discount == 0.25
    assert exactmdp.recover(other, MODEL, discount="g").equivalent
