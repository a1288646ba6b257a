"""Orders that are stated in a remark, and options that have nothing to apply to."""

import json

import numpy as np
import pytest

from exactmdp import (
    InputError,
    Kernel,
    convert,
    estimate,
    from_arrays,
    load,
    load_features,
    load_matrix,
    load_reward,
)

MODEL = Kernel({s: {"a": {"x": 1}, "b": {s: 1}} for s in "xyz"}, "1/2")
SWAP = [[1, 0, 0], [0, 0, 1], [0, 1, 0]]
EDGES = [[0, 0, 1, 1], [0, 1, 1, 1], [1, 0, 0, 1], [1, 1, 1, 1]]


@pytest.mark.parametrize(
    "beside", [{"states": "z y x"}, {"order": "[z, y, x]"}, {"actions": "b,a"}]
)
def test_labels_in_one_string_are_no_remark(write, beside):
    rewards = {"rewards": [[1, 2], [3, 4], [5, 6]]}
    with pytest.raises(InputError, match="could change the answer"):
        load_reward(write("r.json", json.dumps(rewards | beside)), MODEL)
    prose = {"why": "a cheap way to z"}
    assert load_reward(write("r.json", json.dumps(rewards | prose)), MODEL)["z"]["b"] == 6


def test_a_model_s_order_in_one_string_is_no_remark():
    with pytest.raises(InputError, match="could change the answer"):
        convert({"order": "y, x", "transitions": {"x": {"a": [1, 0]}, "y": {"a": [1, 0]}}})


@pytest.mark.parametrize("delimiter", [",", "\t"])
def test_a_matrix_s_commented_header_must_agree(tmp_path, delimiter):
    def saved(order, **style):
        np.savetxt(tmp_path / "L.csv", SWAP, "%d", delimiter, header=delimiter.join(order), **style)
        return [list(row) for row in load_matrix(tmp_path / "L.csv", MODEL)]

    assert saved("xyz") == SWAP
    with pytest.raises(InputError, match="could give the order"):
        saved("zyx")
    assert saved("zyx", comments="") == [[0, 1, 0], [1, 0, 0], [0, 0, 1]]


@pytest.mark.parametrize(
    "header",
    [
        "u,here,there,w",
        "action state there p",
        "columns: action,state,next,p\nseed 3",
        "each line is action state next probability",
    ],
)
def test_an_unknown_header_in_a_comment_is_refused(tmp_path, header):
    path = tmp_path / "p.csv"
    np.savetxt(path, EDGES, "%d", "," if "," in header else " ", header=header)
    with pytest.raises(InputError, match="could be a header"):
        load(path)
    assert load(path, columns="action,state,next,probability").row(1, 0) == {"1": 1}


@pytest.mark.parametrize(
    "header",
    [
        "a small test model",
        "columns: state action next p",
        "a way to go",
        "state transition probability table",
        "P(s'|s,a)",
        "by make.py, 2024-01-01, seed 3, v2",
    ],
)
def test_any_other_comment_needs_the_roles(tmp_path, header):
    np.savetxt(tmp_path / "p.csv", EDGES, "%d", header=header)
    with pytest.raises(InputError, match="could be a header"):
        load(tmp_path / "p.csv")
    assert load(tmp_path / "p.csv", columns="state,action,next,probability").row(1, 0) == {"0": 1}


def test_arrays_have_nothing_to_set():
    with pytest.raises(InputError, match='"p"'):
        from_arrays(np.eye(2), set="p=1")


def test_a_structure_is_picked_from_the_reward_file(write, run):
    table = {"x": {"a": {"x": 1}, "b": {"x": 1}}}
    features = {"t": {"x": {"a": 1, "b": 2}}, "u": {"x": 0}}
    write("a.json", json.dumps({"discount": 0.5, "transitions": table}))
    write("b.json", json.dumps({"transitions": table, "features": features}))
    write("plain.json", '{"x": 1}')

    def solved(reward, picked):
        return run("solve", "a.json", "--reward", reward, "--reward-structure", picked, "--json")

    for picked, value in ("t", "4"), ("max:t", "4"), ("min:t", "2"):
        assert json.loads(solved("b.json", picked).stdout)["values"] == {"x": value}
    for reward in "b.json", "plain.json":
        refused = solved(reward, "v")
        assert (refused.exit_code, refused.stderr.split(":")[0]) == (2, reward)


@pytest.mark.parametrize(("objective", "agrees"), [("Minimise", True), ("maximum", False)])
def test_a_reward_file_s_objective_is_held_to_the_model_s(write, objective, agrees):
    costs = MODEL.replace(minimize=True)
    path = write("r.json", json.dumps({"rewards": {"x": 1}, "sense": objective}))
    if agrees:
        assert load_reward(path, costs)["x"] == 1
    else:
        with pytest.raises(InputError, match="objective"):
            load_reward(path, costs)


@pytest.mark.parametrize(
    "text",
    [
        "# columns: state,action,next,p,visits\n0,0,0,1,7\n",
        "0,0,0,1\n# columns: action,state,next,p\n",
    ],
)
def test_a_comment_is_held_to_every_column_wherever_it_stands(write, text):
    with pytest.raises(InputError, match="could be a header"):
        load(write("p.csv", text))


def test_a_log_s_commented_header_must_agree(write):
    steps = "0,0,1\n0,1,1\n1,0,0\n1,1,1\n"
    assert estimate(write("log.csv", f"# 1,0,1\n{steps}")).row(1, 0) == {"0": 1}
    with pytest.raises(InputError, match="could be a header"):
        estimate(write("log.csv", f"# columns: a,s,next\n{steps}"))
    assert estimate("log.csv", columns="action,state,next").row(1, 0) == {"1": 1}


@pytest.mark.parametrize(
    "beside",
    [
        *({"columns": ["action", "state", "next", "p"]}, {"format": "state, action, next, reward"}),
        *({"shape": "(A,S)"}, {"dims": ["actions", "states"]}, {"convention": "R[a][s]"}),
    ],
)
def test_a_key_that_names_columns_or_axes_is_refused(beside):
    with pytest.raises(InputError, match="could change the answer"):
        convert({"transitions": [["x", "go", "x", 1]]} | beside)


def test_one_named_matrix_could_be_all_the_features(tmp_path):
    path, matrix = tmp_path / "f.npz", np.ones((3, 2))
    np.savez(path, phi=matrix)
    with pytest.raises(InputError, match="one feature or all"):
        load_features(path, MODEL)
    for array, count in (matrix, 2), (matrix[..., None], 1):
        np.savez(path, features=array)
        assert len(load_features(path, MODEL).names) == count
