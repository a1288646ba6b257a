"""New labels, and the match between terminal and absorbing states."""

import json

import pytest

import exactmdp
from exactmdp import InputError, Kernel
from exactmdp.model import align

LAKE = {
    "states": {s: f"r{s // 4}c{s % 4}" for s in range(16)},
    "actions": dict(enumerate(["left", "down", "right", "up"])),
}
MOVES = {"a": {"x": "1/2", "z": "1/2"}, "b": {"z": 1}}
ENDING = Kernel({"x": MOVES, "z": {}}, "1/2", rewards={"x": {"a": 1, "b": 2}})
LOOPING = Kernel({"x": MOVES, "z": {"a": {"z": 1}, "b": {"z": 1}}}, "1/2")


def test_labels_change_at_once():
    model = ENDING.rename(states={"x": "z", "z": "x"}, actions={"a": "b", "b": "a"})
    moves = {"b": {"z": "1/2", "x": "1/2"}, "a": {"x": 1}}
    assert model == Kernel({"z": moves, "x": {}}, "1/2", rewards={"z": {"b": 1, "a": 2}})


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ({"states": {"y": "w"}}, 'unknown state "y"'),
        ({"states": {"x": "z"}}, "would both be called"),
        ({"actions": {"a": "b"}}, "would both be called"),
        ({"actions": {"stay": "rest"}}, "always"),
        ({"states": {"x": None}}, "the new name"),
        ({"states": ["x"]}, "expected a mapping"),
        ({"x": "y"}, "cannot have the keys"),
    ],
)
def test_bad_renamings(run, write, names, message):
    exactmdp.save(ENDING, "p.json")
    result = run("convert", "p.json", "--rename", write("names.json", names))
    assert result.exit_code == 2
    assert message in result.stderr


def test_frozen_lake_is_the_gridworld(run, write):
    import gymnasium

    exactmdp.convert(gymnasium.make("FrozenLake-v1"), "gym.json", discount="0.9")
    grid = exactmdp.gridworld(["SFFF", "FHFH", "FFFH", "HFFG"], slip="1/3")
    exactmdp.save(grid, "grid.json")
    run("convert", "gym.json", "--rename", write("names.json", LAKE), "-o", "lake.json")
    for pair in ("lake.json", "grid.json"), ("grid.json", "lake.json"):
        assert run("compare", *pair, "--certificate", "proof.json").exit_code == 0
        assert run("verify", "proof.json", "--against", *pair).exit_code == 0
        assert json.loads(run("distance", *pair, "--json").stdout)["distance"] == "0"


def test_only_absorbing_states_match_a_terminal_one():
    leaving = Kernel({"x": MOVES, "z": {"a": {"z": 1}, "b": {"x": 1}}}, "1/2")
    with pytest.raises(InputError, match='the actions differ at state "z"'):
        align(ENDING, leaving)


@pytest.mark.parametrize("paid", [{"a": 3, "b": 3}, {"a": 3, "b": 5}])
def test_matching_keeps_the_values_of_each_model(paid):
    looping = LOOPING.with_rewards({"x": {"a": 1}, "z": paid})
    for models in (ENDING, looping), (looping, ENDING):
        aligned = align(*models)
        assert aligned[0].space == aligned[1].space
        for before, after in zip(models, aligned):
            values = exactmdp.solve(after, terminal_reward="forever").values
            assert values == exactmdp.solve(before).values


def test_parametric_models_match():
    moves = {"a": {"x": "p", "z": "1 - p"}, "b": {"z": 1}}
    paid = {"x": {"a": "p"}, "z": {"a": "2*p", "b": "2*p"}}
    table = {"x": moves, "z": {"a": {"z": 1}, "b": {"z": 1}}}
    model = exactmdp.convert({"parameters": {"p": [0, 1]}, "transitions": table, "rewards": paid})
    matched = align(model, ENDING)[0].subs({"p": "1/2"})
    assert matched == ENDING.with_rewards({"x": {"a": "1/2"}, "z": {"stay": 1}})


def test_a_group_matches_all_its_models_at_once():
    other = LOOPING.replace(rows=(LOOPING.rows[1], *LOOPING.rows[1:]))
    assert exactmdp.group([LOOPING, other, ENDING]).groups == (("0", "2"), ("1",))


def test_a_reward_of_a_matched_model_is_read_against_the_other():
    reward = LOOPING.reward({"x": {"a": 1}, "z": {"a": 2, "b": 2}})
    assert ENDING.reward(reward)["z"] == {"stay": 2}
