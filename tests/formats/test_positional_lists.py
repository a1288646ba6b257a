"""A list is read by position only if its order is beyond doubt, and it could not be records."""

import json
from fractions import Fraction

import numpy as np
import pytest

from exactmdp import (
    InputError,
    Kernel,
    convert,
    evaluate,
    from_arrays,
    load_matrix,
    load_policy,
    load_reward,
    solve,
)


def ring(states, actions):
    table = {s: {a: {(s + a) % states: 1} for a in range(actions)} for s in range(states)}
    return Kernel(table, "1/2")


TABLE = {s: {"w": {"lo": 1}, "k": {"hi": 1}} for s in ("lo", "hi")}
LEVELS = Kernel(TABLE, "1/2")
BET = {"transitions": {"play": {"bet": {"lose": 0.5, "win": 0.5}}}, "terminal": ["lose", "win"]}


@pytest.fixture
def saved(write):
    return lambda document: write("side.json", json.dumps(document))


def test_a_printed_regret_keeps_its_objective(saved):
    witness = {"reward": {"lo": "1"}, "policy": {"lo": "w", "hi": "w"}, "state": "lo"}
    path = saved({"verdict": None, "minimize": True, "witness": witness})
    with pytest.raises(InputError, match="gains or costs"):
        load_reward(path, LEVELS)
    assert load_reward(path, Kernel(TABLE, "1/2", objective="minimize"))["lo"] == 1


@pytest.mark.parametrize(
    "rows",
    [
        [[0.0, 5.0], [1.0, 0.5], [2.0, 0.0]],
        [[0, 1, 5], [1, 2, 3], [2, 0, 1]],
        [[0, 1, 1, 5], [1, 3, 1, 3], [2, 0, 2, 1]],
    ],
    ids=str,
)
def test_rewards_that_could_be_records_are_refused(saved, rows):
    model = ring(3, len(rows[0]))
    for document in rows, {"rewards": rows}, {"states": [2, 1, 0], "rewards": rows}:
        with pytest.raises(InputError, match="could be a record"):
            load_reward(saved(document), model)
    with pytest.raises(InputError, match="could be a record"):
        from_arrays([model.matrix(a) for a in model.actions["0"]], [*map(tuple, rows)], axes="ASS")
    assert model.reward(np.array(rows))["2"]["0"] == 2


def test_columns_say_that_lists_are_records(saved):
    path = saved([[0, 1, 5], [1, 2, 3], [2, 0, 1]])
    reward = load_reward(path, ring(3, 3), columns="state,action,reward")
    assert solve(ring(3, 3), reward).values["0"] == Fraction(26, 3)


@pytest.mark.parametrize(
    "rows", [[[0, -1, -2], [1, 0, -1], [2, 1, 0]], [[0, 0, 1], [0, 1, 0], [1, 0, 0]]], ids=str
)
def test_a_table_that_is_no_list_of_records_is_read(rows):
    assert [[*paid.values()] for paid in ring(3, 3).reward(rows).values()] == rows


@pytest.mark.parametrize("pairs", [[[0, 1], [1, 1], [2, 0]], [[0, 1], [1, 1]]], ids=str)
def test_a_policy_of_pairs_is_not_read_as_counts(saved, pairs):
    model = ring(len(pairs), 2)
    with pytest.raises(InputError, match="could be a record"):
        load_policy(saved(pairs), model, normalize=True)
    with pytest.raises(InputError, match="could be a record"):
        evaluate(model, np.array(pairs), {0: 1}, normalize=True)


def test_a_policy_whose_rows_sum_to_one_is_a_table(saved):
    assert dict(load_policy(saved([[1, 0], [0, 1]]), ring(2, 2))) == {"0": "0", "1": "1"}


def test_a_grid_beside_its_axes_is_not_read_as_columns(saved):
    grid = {"state": ["lo", "hi"], "action": ["w", "k"], "reward": [[1, 9], [3, 4]]}
    assert dict(solve(LEVELS, load_reward(saved(grid), LEVELS)).values) == {"lo": 14, "hi": 10}
    for other in {"state": ["hi", "lo"]}, {"action": ["k", "w"]}:
        with pytest.raises(InputError, match="could change the answer"):
            load_reward(saved(grid | other), LEVELS)
    with pytest.raises(InputError, match="either first"):
        load_reward(saved(dict(sorted(grid.items()))), LEVELS)


def test_nested_lists_follow_the_states_beside_them(saved):
    order = {"states": ["hi", "lo"]}
    assert load_reward(saved(order | {"rewards": [[3, 4], [1, 9]]}), LEVELS)["lo"]["k"] == 9
    assert load_policy(saved(order | {"policy": [[1, 0], [0, 1]]}), LEVELS)["lo"] == "k"


def test_states_beside_a_policy_do_not_say_what_its_integers_are(saved):
    model = Kernel({s: {1: {"a": 1}, 2: {"b": 1}} for s in "ab"}, "1/2")
    with pytest.raises(InputError, match="labels of actions or their positions"):
        load_policy(saved({"states": ["a", "b"], "policy": [1, 1]}), model)


def test_a_matrix_needs_its_states_if_their_numbers_do_not_ascend(saved):
    model = Kernel({s: {"a": {1: 1}} for s in (1, 10, 2)}, "1/2")
    rows = [[0, 1, 0], [0, 1, 0], [0, 0, 1]]
    for document in rows, {"L": rows}:
        with pytest.raises(InputError, match="do not ascend"):
            load_matrix(saved(document), model)
    assert load_matrix(saved({"states": [1, 2, 10], "L": rows}), model)[0] == (0, 0, 1)


def test_the_entries_of_a_sparse_matrix_are_not_its_rows(saved):
    with pytest.raises(InputError, match="could be a record"):
        load_matrix(saved([[0, 0, 1], [1, 1, 1], [2, 2, 1]]), ring(3, 2))
    assert load_matrix(saved([[2, 0, -1], [0, 1, 0], [0, 0, 1]]), ring(3, 2))[0] == (2, 0, -1)


@pytest.mark.parametrize(
    "metadata",
    [
        {"states": {"0": "hi", "1": "lo"}},
        {"index_to_state": {"2": "lo", "1": "hi"}},
        {"codes": {"lo": 2, "hi": 1}},
        {"codes": [["lo", 1], ["hi", 0]]},
        {"nodes": [{"name": "hi"}, {"name": "lo"}]},
        {"moves": {"0": "k", "1": "w"}},
        {"dims": ["action", "state"]},
        {"shape": ["n_actions", "n_states"]},
        {"dims": {"action": 0, "state": 1}},
        {"dims": {"rows": "actions", "cols": "states"}},
        {"dims": "(action, state)"},
        {"layout": "action-major"},
        {"columns": ["action", "state", "next", "p"]},
        {"columns": ["state", "next", "action", "p"]},
    ],
    ids=str,
)
def test_another_order_is_refused_as_metadata(metadata):
    with pytest.raises(InputError, match="could change the answer"):
        convert({"P": TABLE, "R": [[1, 2], [3, 4]], "metadata": metadata})


@pytest.mark.parametrize(
    "metadata",
    [
        {"states": {"1": "hi", "0": "lo"}},
        {"codes": {"hi": 2, "lo": 1}},
        {"names": {"hi": "high", "lo": "low"}},
        {"dims": ["state", "action"], "shape": [2, 2], "empty": [], "none": {}},
        {"origin": "from a to z"},
    ],
    ids=str,
)
def test_the_order_that_is_read_passes_as_metadata(metadata):
    assert convert({"P": TABLE, "R": [1, 2], "metadata": metadata}).rewards["lo"] == 1


@pytest.mark.parametrize(
    "paid",
    [
        {"rewards": [-1, 0, 1]},
        {"rewards": {"play": {"bet": [-1, 0, 1]}}},
        {"features": {"gain": {"play": {"bet": [-1, 0, 1]}}}},
    ],
    ids=str,
)
def test_a_terminal_state_with_no_key_has_no_place_in_a_list(paid):
    with pytest.raises(InputError, match="has no key"):
        convert(BET | paid)
    model = convert(BET | paid | {"states": ["lose", "play", "win"]}, discount="1/2")
    assert solve(model, terminal_reward="once").values["play"] == 0


def test_a_list_in_the_order_that_a_model_reports_is_read():
    model = convert(BET, discount="1/2")
    assert solve(model, np.zeros(len(model.states))).values["play"] == 0


def test_a_bare_grid_needs_numbered_states_that_ascend(write):
    model = Kernel({s: {"stay": {s: 1}} for s in ("0", "10", "2")}, "1/2")
    rows = "1,0,0\n1,0,0\n0,0,1\n"
    with pytest.raises(InputError, match="do not ascend"):
        load_matrix(write("L.csv", rows), model)
    assert list(load_matrix(write("L.csv", f"0,2,10\n{rows}"), model)[2]) == [1, 0, 0]


def test_a_list_in_another_file_needs_a_place_for_every_state(saved):
    model = convert(BET, discount="1/2")
    lists = {load_reward: [1, 0, 0], load_policy: ["bet"] * 3, load_matrix: np.eye(3).tolist()}
    for load, written in lists.items():
        with pytest.raises(InputError, match="has no key"):
            load(saved(written), model)
    stated = {"states": ["lose", "play", "win"], "rewards": [0, 1, 0]}
    assert load_reward(saved(stated), model)["play"] == 1
    with pytest.raises(InputError, match="has no key"):
        Kernel(BET["transitions"], terminal=BET["terminal"], rewards=[-1, 0, 1])
