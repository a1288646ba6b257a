"""No reward, policy or start at a terminal state is dropped, spread or renamed."""

import json
from fractions import Fraction

import pytest

import exactmdp
from exactmdp import InputError, Kernel
from exactmdp.formats.policy_files import load_policy
from exactmdp.formats.reward_files import load_reward, load_shared_reward
from exactmdp.model.matching import align


@pytest.fixture
def saved(tmp_path):
    def save(document):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.json"
        path.write_text(json.dumps(document))
        return path

    return save


def values(model, reward=None, rule="once"):
    return list(exactmdp.solve(model, reward, terminal_reward=rule).values.values())


def rowless(rewards):
    matrices = [[[0, 1], None], [[1, 0], None]]
    model = {"discount": 0.5, "states": ["s", "goal"], "terminal": ["goal"]}
    return model | {"actions": ["go", "wait"], "matrices": matrices, "rewards": rewards}


@pytest.mark.parametrize(
    ("rewards", "expected"),
    [
        ([[-1, 0], [10, 10]], [4, 10]),
        ([[-1, 0], [10, None]], [4, 10]),
        ([[-1, 0], [10, "-inf"]], [4, 10]),
        ([[-1, 0], None], [0, 0]),
        ([[-1, 0], [None, None]], [0, 0]),
        ({"s": {"go": -1}, "goal": {"go": 10, "wait": 10}}, [4, 10]),
        ({"s": {"go": -1}, "goal": {"stay": 10}}, [4, 10]),
    ],
)
def test_null_rows_keep_a_terminal_reward(saved, rewards, expected):
    assert values(exactmdp.load(saved(rowless(rewards)))) == expected


@pytest.mark.parametrize("rewards", [[[-1, 0], [10, 0]], {"goal": {"go": 10}}])
def test_null_rows_must_pay_alike(saved, rewards):
    with pytest.raises(InputError, match="must pay alike"):
        exactmdp.load(saved(rowless(rewards)))


@pytest.mark.parametrize("action", ["x", "stay"])
def test_an_empty_outcome_keeps_a_terminal_reward(saved, action):
    table = {"a": {"x": [[1, "g", 0]]}, "g": {action: [[0, "g", 10]]}}
    model = exactmdp.load(saved({"discount": 0.5, "P": table, "terminal": ["g"]}))
    assert values(model) == [5, 10]


def looping(actions, **keywords):
    table = {"a": {"x": {"g": 1}, "y": {"a": 1}}, "g": {x: {"g": 1} for x in actions}}
    return Kernel(table, "1/2", **keywords)


@pytest.mark.parametrize(
    ("actions", "named"),
    [("xy", "x"), ("", "x"), ("xyz", "xy"), (["stay", "x"], ["stay"]), ("xy", ["stay", "x"])],
)
def test_a_reward_for_some_actions_is_not_spread(saved, actions, named):
    reward = {"g": dict.fromkeys(named, -10)}
    with pytest.raises(InputError, match="must pay alike"):
        looping(actions, terminal=["g"]).reward(reward, "forever")
    for pair in (looping(actions), looping("")), (looping(""), looping(actions)):
        with pytest.raises(InputError, match="must pay alike"):
            load_shared_reward(saved(reward), align(*pair), "forever", {})


@pytest.mark.parametrize(
    ("actions", "named"),
    [("xy", "xy"), ("", "xy"), ("x", "x"), ("z", "z"), ("xy", ["stay"]), (["stay", "x"],) * 2],
)
def test_a_reward_for_all_actions_is_that_of_stay(saved, actions, named):
    reward = {"g": dict.fromkeys(named, 10)}
    assert values(looping(actions, terminal=["g"]), reward) == [5, 10]
    pair = align(looping(""), looping(actions))
    assert load_shared_reward(saved(reward), pair, "forever", {})["g"] == {"stay": 10}


def test_another_model_pays_for_its_own_actions(saved):
    def read(actions, paid):
        table = {"a": {"x": {"g": 1}, "y": {"a": 1}}, "g": {x: {"g": 1} for x in actions}}
        path = saved({"P": table, "rewards": {"g": dict.fromkeys(paid, 10)}})
        return load_reward(path, looping(""), "forever")["g"]

    assert read("x", "x") == {"stay": 10}
    with pytest.raises(InputError, match="must pay alike"):
        read("xyz", "xy")


def test_a_witness_names_the_stay_of_the_matched_models(saved):
    witness = saved({"reward": {"g": {"stay": 1}}, "first": {}, "second": {}})
    pair = align(looping(["stay", "x"]), looping(""))
    assert load_shared_reward(witness, pair, None, {})["g"] == {"stay": 1}


@pytest.mark.parametrize("policy", [["go", "go"], [[0, 1], [0.5, 0.5]]])
def test_only_a_terminal_entry_of_a_list_policy_is_moot(saved, policy):
    start = {"stay": {"a": 1}, "go": {"b": 1}}
    moving = Kernel({"a": start, "b": {"stay": {"a": "1/2", "b": "1/2"}}}, "1/2")
    with pytest.raises(InputError):
        exactmdp.evaluate(moving, policy, {"b": 1})
    with pytest.raises(InputError):
        load_policy(saved(policy), moving)
    ending = Kernel({"a": start, "b": {}}, "1/2")
    assert load_policy(saved(policy), ending) == {"a": "go", "b": "stay"}
    assert exactmdp.evaluate(ending, policy, {"a": 1}).values["a"] == 1


CYCLE = {"a": {"x": [[1, "b"]]}, "b": {"x": [[1, "a"]]}}
ENDS_AT_A = {"a": {"x": [[1, "b", 2, True]]}, "b": {"x": [[1, "a", 4]]}}
ENDS_AT_B = {"a": {"x": [[1, "b", 2]]}, "b": {"x": [[1, "a", 0, True]]}}
OWN_END = {"a": {"x": {"b": 1}}, "b": {"x": {"end": 1}}, "end": {}}


@pytest.mark.parametrize("table", [CYCLE, ENDS_AT_A])
@pytest.mark.parametrize("other", [{"P": ENDS_AT_B}, {"P": OWN_END, "rewards": {"a": 1}}])
def test_a_reward_model_ends_only_where_the_model_does(saved, table, other):
    with pytest.raises(InputError, match="ends the episode only in this file"):
        load_reward(saved(other), Kernel(table, "1/2"))


def test_a_reward_model_may_end_where_one_of_two_models_does(saved):
    pair = align(Kernel(ENDS_AT_A, "1/2"), Kernel(ENDS_AT_B, "1/2"))
    assert load_shared_reward(saved({"P": ENDS_AT_B}), pair, "forever", {})["a"]["x"]["b"] == 2


def test_a_uniform_start_leaves_out_the_added_state():
    result = exactmdp.evaluate(Kernel(ENDS_AT_A, "1/2"), {"a": "x"}, start="uniform")
    assert result.expected_return == Fraction(7, 2)
    result = exactmdp.evaluate(Kernel(OWN_END, "1/2"), {}, {"a": 3}, start="uniform")
    assert result.expected_return == 1


def test_a_witness_keeps_its_optimal_values_where_a_state_is_terminal(saved):
    def witness(amount):
        return saved({"reward": {"g": {"x": amount}}, "first": {}, "second": {}})

    for model in looping("xy"), looping(""), looping("xy", terminal=["g"]):
        assert values(model, load_reward(witness(1), model), None) == [1, 2]
    with pytest.raises(InputError, match="must pay alike"):
        load_reward(witness(-1), looping(""))


def test_a_null_row_beside_a_loop_keeps_its_reward(saved):
    matrices = {"matrices": [[[0, 1], [0, 1]], [[1, 0], None]]}
    with pytest.raises(InputError, match="must pay alike"):
        exactmdp.load(saved(rowless([[-1, 0], [0, 10]]) | matrices))
    assert values(exactmdp.load(saved(rowless([[-1, 0], [10, None]]) | matrices))) == [4, 10]
