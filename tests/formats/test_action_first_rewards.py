"""Rewards, tasks and features that go with transitions written with the action first."""

import json

import pytest

from exactmdp import InputError, convert, load, load_features, load_reward, load_tasks, solve

GOES = {0: {0: [1, 0], 1: [1, 0]}, 1: {0: [0, 1], 1: [0, 1]}}
MATRICES = {"a": [[1, 0], [1, 0]], "b": [[0, 1], [0, 1]]}
PAID = {0: {1: 5}}
RECORD = {"state": 1, "action": 0, "reward": 5}


def thirds(model, reward=None):
    return [3 * x for x in solve(model, reward).values.values()]


@pytest.fixture(
    params=[
        {"axes": "ASS", "P": GOES},
        {"axes": "ASS", "P": [*MATRICES.values()]},
        {"matrices": [*MATRICES.values()]},
        {"matrices": GOES},
        {"matrices": GOES, "parameters": {"t": [0, 1]}},
    ]
)
def model(request, write):
    return load(write("p.json", request.param | {"gamma": "1/2"}))


def test_a_file_is_in_doubt_and_its_records_are_not(model, write):
    for paid in PAID, {"rewards": PAID}, {"states": [0, 1], "rewards": PAID}:
        with pytest.raises(InputError, match="either first"):
            load_reward(write("r.json", paid), model)
    for paid in [RECORD], {"rewards": [RECORD]}, {"states": [0, 1], "rewards": [RECORD]}:
        assert load_reward(write("r.json", paid), model)["1"]["0"] == 5
    assert model.reward(PAID)["0"]["1"] == 5


@pytest.mark.parametrize(("what", "read"), [("task", load_tasks), ("feature", load_features)])
def test_so_is_a_family(model, write, what, read):
    with pytest.raises(InputError, match="either first"):
        read(write("f.json", {f"{what}s": {"u": PAID}}), model)
    assert read(write("f.json", [RECORD | {what: "u"}]), model).rewards[0]["1"]["0"] == 5


def test_so_are_a_base_and_the_features_of_a_model(model, write):
    with pytest.raises(InputError, match="either first"):
        load_features(write("f.json", {"features": {"u": {0: 1}}, "base": PAID}), model)
    for table in {"axes": "ASS", "P": GOES}, {"matrices": GOES}:
        with pytest.raises(InputError, match="either first"):
            convert(table | {"features": {"f": PAID}})


@pytest.mark.parametrize("matrices", [MATRICES, {"a": GOES[0], "b": GOES[1]}])
def test_a_square_list_beside_keyed_matrices(matrices):
    model = {"gamma": "1/2", "matrices": matrices}
    with pytest.raises(InputError, match="either first"):
        convert(model | {"R": [[0, 5], [0, 0]]})
    assert thirds(convert(model | {"R": [RECORD | {"action": "a"}]})) == [10, 20]
    assert thirds(convert(model | {"features": {"f": {1: {"a": 5}}}})) == [10, 20]


def test_matrices_with_listed_states_have_features():
    features = {"f": {"y": {"a": 5}}, "g": {"x": 1}}
    model = convert({"states": ["x", "y"], "matrices": MATRICES, "features": features})
    assert model.features["f"]["y"]["a"] == 5


@pytest.mark.parametrize("roles", ["probability,reward,next", "probability,next,terminated"])
def test_columns_cannot_reorder_outcomes(write, roles):
    path = write("p.json", {"gamma": "1/2", "P": {0: {"a": [[1, 1, 0]]}, 1: {"a": [[1, 0, 1]]}}})
    with pytest.raises(InputError, match="cannot reorder"):
        load(path, columns=roles)
    assert thirds(load(path, columns="probability,next,reward")) == [2, 4]
    keyed = {"probability": 1, "reward": 1, "next": 0, "terminated": False}
    assert thirds(convert({"gamma": "1/2", "P": {0: {"a": [keyed]}}})) == [6]


def test_a_converted_model_takes_a_base(run, write):
    path = write("p.json", {"gamma": "1/2", "matrices": GOES})
    model = load(write("q.json", json.loads(run("convert", path).stdout)))
    family = load_features(write("f.json", {"features": {"u": {0: 1}}, "base": PAID}), model)
    assert family.base["0"]["1"] == 5
