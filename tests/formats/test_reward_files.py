"""Reward, policy and matrix files: no key or column that could matter is passed over."""

import json

import numpy as np
import pytest

from exactmdp import InputError, Kernel, example, load_matrix, load_policy, load_reward

MODEL = Kernel({"x": {"a": [1, 0], "b": [0, 1]}, "y": {"a": [0, 1], "b": [1, 0]}}, "1/2")
NUMBERED = Kernel({0: {0: [1, 0], 1: [0, 1]}, 1: {0: [0, 1], 1: [1, 0]}}, "1/2")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("r.json", {"state": ["y", "x"], "reward": [3, 1]}),
        ("r.json", {"state": {"0": "y", "1": "x"}, "reward": {"1": 1, "0": 3}}),
        ("r.json", {"S": ["y", "x"], "R": [3, 1]}),
        ("r.json", {"s": {"0": "y", "1": "x"}, "r": {"0": 3, "1": 1}}),
        ("r.json", {"S": ["x", "y"], "R": [1, 3], "meta": {"by": "me"}}),
        ("r.csv", ",Rewards\nstate,reward\ny,3\nx,1\n"),
        ("r.csv", ",state,reward\n0,y,3\n1,x,1\n"),
        ("r.csv", "state,note,reward\nx,10,1\ny,30,3\n"),
    ],
)
def test_exported_rewards(write, name, content):
    assert load_reward(write(name, content), MODEL) == {"x": 1, "y": 3}


def test_columns_of_arrays(tmp_path):
    np.savez(tmp_path / "r.npz", state=[1, 0], action=[0, 1], reward=[5, 7])
    paid = load_reward(tmp_path / "r.npz", NUMBERED)
    assert paid == {"0": {"0": 0, "1": 7}, "1": {"0": 5, "1": 0}}


def test_a_list_follows_the_states_beside_it(write):
    policy = load_policy(write("pi.json", {"states": ["y", "x"], "policy": ["a", "b"]}), MODEL)
    assert policy == {"x": "b", "y": "a"}
    matrix = write("L.json", {"S": ["y", "x"], "L": [[1, 0], [-1, 2]]})
    assert load_matrix(matrix, MODEL) == ((2, -1), (0, 1))


@pytest.mark.parametrize(
    ("read", "content"),
    [
        (load_reward, {"rewards": [[0, 5], [1, 2]], "actions": [1, 0]}),
        (load_reward, {"R": [5, 7], "s_indices": [1, 0], "a_indices": [0, 0]}),
        (load_policy, {"policy": [0, 1], "index": [1, 0]}),
        (load_matrix, {"L": [[1, 0], [-1, 2]], "columns": [1, 0]}),
    ],
)
def test_a_list_beside_another_order_is_refused(write, read, content):
    with pytest.raises(InputError, match="could change the answer"):
        read(write("f.json", content), NUMBERED)


@pytest.mark.parametrize(
    ("name", "content", "dropped"),
    [
        ("r.json", {"rewards": {"x": 1}, "author": "me"}, '"author"'),
        ("r.csv", "state,reward,why\nx,1,goal\n", '"why"'),
        ("r.csv", "state,action,next,p,r\nx,a,y,1,5\ny,a,y,1,0\n", "lacks 3 of"),
    ],
)
def test_what_is_dropped_is_reported(write, name, content, dropped):
    assert dropped in " ".join(load_reward(write(name, content), MODEL).notes)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("r.csv", ",cell,reward\n0,1,10\n"),
        ("r.json", {"cell": {"0": 1}, "reward": {"0": 10}}),
    ],
)
def test_a_row_number_is_not_taken_for_the_state(write, name, content):
    with pytest.raises(InputError, match='columns="state='):
        load_reward(write(name, content), NUMBERED)
    assert load_reward(name, NUMBERED, columns="state=cell") == {"0": 0, "1": 10}


def test_a_table_of_probabilities_needs_one_order_of_actions(write):
    path = write("pi.json", [[0, 1], [1, 0]])
    assert load_policy(path, MODEL) == {"x": "b", "y": "a"}
    with pytest.raises(InputError, match="in doubt"):
        load_policy(
            path, Kernel({"x": {"a": [1, 0], "b": [0, 1]}, "y": {"b": [1, 0], "a": [0, 1]}})
        )


def test_an_action_that_is_ruled_out_does_not_pay_zero(tmp_path):
    P, R = [[[1, 0], [0, 1]], [[0, 1], [1, 0]]], [[-np.inf, -5], [-1, -2]]
    np.savez(tmp_path / "m.npz", P=P, R=R, axes="SAS")
    with pytest.raises(InputError, match='no state "0", action "0"'):
        load_reward(tmp_path / "m.npz", NUMBERED)


def test_columns_apply_to_a_reward_table(write):
    paid = load_reward(write("r.csv", "1,0,5\n"), NUMBERED, columns="action,state,reward")
    assert paid["0"]["1"] == 5
    assert load_reward(write("r.csv", "10,1\n"), NUMBERED, columns="reward,state")["1"] == 10
    path = write("r.csv", "state,value,cost,note\nx,10,1,why\n")
    assert load_reward(path, MODEL, columns="state=Von,reward=cost,_=value")["x"] == 1


def test_a_printed_matrix_is_read_without_remark(run, write):
    for side in "pq":
        run("example", f"3.9-{side}", "-o", f"{side}.json")
    printed = json.loads(run("recover", "p.json", "q.json", "--json").stdout)
    moved = run("transform", "p.json", "--matrix", write("L.json", printed))
    assert not moved.stderr
    assert Kernel(json.loads(moved.stdout)["transitions"], "4/5") == example("3.9-q")
