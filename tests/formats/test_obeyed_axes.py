"""Which axis comes first, in a model and in the files beside it, and what else is saved there."""

import json
from fractions import Fraction as F

import numpy as np
import pytest

from exactmdp import InputError, convert, load, load_policy, load_reward, save, solve

LEVELS = {s: {"wait": {"low": 1}, "work": {"high": 1}} for s in ("low", "high")}
MODEL = {"discount": "0.9", "transitions": LEVELS}
MATRICES = [[[1, 0], [0.5, 0.5]], [[0.2, 0.8], [0, 1]]]
GRID = [[1, 2], [3, 0]]
ACTIONS, STATES = ["wait", "work"], ["low", "high"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.json", MODEL),
        ("p.json", {"states": [{"name": s, "actions": x} for s, x in LEVELS.items()]}),
        ("p.json", [{"state": "x", "action": "a", "next": "x", "probability": 1}]),
        ("p.csv", "from,action,to,prob\nx,a,x,1\n"),
    ],
)
@pytest.mark.parametrize("command", ["validate", "convert", "solve"])
def test_axes_that_no_file_obeys_are_refused_before_the_answer(run, write, command, name, content):
    arguments = [command, write(name, content), "--discount", "0.9"]
    arguments += ["--reward", write("r.json", {})] if command == "solve" else []
    refused = run(*arguments, "--axes", "ASS")
    assert (refused.exit_code, refused.stdout) == (2, "")
    assert "fits no file" in refused.stderr
    assert run(*arguments).exit_code == 0


@pytest.mark.parametrize("name", ["p.json", "p.yaml", "p.csv", "p.tsv"])
@pytest.mark.parametrize("axes", ["ASS", "ATS"])
def test_a_saved_model_loads_under_the_axes_of_another_file(run, write, name, axes):
    save(convert(MODEL), name)
    assert "fits no file" in run("validate", name, "--axes", axes).stderr
    other = write("q.json", {"discount": "0.9", "P": [[[1]]]})
    assert run("validate", name, other, "--axes", axes).exit_code == 0


SQUARE = [[[1, 0], [0, 1]], [[0, 1], [0, 1]]]
PAID = {"0": {"0": 1, "1": 2}, "1": {"0": 3, "1": 4}}
RECORDS = [{"state": s, "action": a, "reward": PAID[a][s]} for a in PAID for s in PAID]


def test_a_model_with_a_version_obeys_only_its_own_axes(run, write):
    table = {str(a): dict(zip("01", matrix)) for a, matrix in enumerate(SQUARE)}
    model = {"version": 1, "discount": "1/2", "states": ["0", "1"], "transitions": table}
    assert 'own key "axes"' in run("convert", write("p.json", model), "--axes=ASS").stderr
    assert load(write("p.json", model | {"axes": "ASS"})).row("1", "0") == {"1": 1}
    assert load("p.json").row("0", "1") == {"1": 1}


@pytest.mark.parametrize(
    "table",
    [
        {"matrices": SQUARE},
        {"matrices": SQUARE, "actions": [0, 1]},
        {"P": SQUARE, "axes": "ASS"},
        {"P": np.array(SQUARE), "axes": "ASS"},
        {"P": np.transpose(SQUARE, (0, 2, 1)).tolist(), "axes": "ATS"},
    ],
)
@pytest.mark.parametrize("paid", [PAID, [*PAID.values()]])
def test_a_square_mapping_beside_action_first_lists_is_refused(table, paid):
    with pytest.raises(InputError, match="either first"):
        convert(table | {"gamma": "1/2", "R": paid})
    assert dict(solve(convert(table | {"gamma": "1/2", "R": RECORDS})).values) == {"0": 7, "1": 8}


def test_a_lone_matrix_is_not_one_matrix_for_each_action():
    model = convert({"P": SQUARE[0], "R": {0: {0: 1}, 1: {0: 3}}}, axes="ASS")
    assert model.rewards["1"]["0"] == 3


@pytest.mark.parametrize("paid", [PAID, {"rewards": PAID}])
def test_action_first_axes_could_be_meant_for_a_square_reward_file(run, write, paid):
    command = "solve", write("p.json", {"gamma": "1/2", "P": SQUARE}), "--axes=ASS", "--reward"
    assert "either first" in run(*command, write("r.json", paid)).stderr
    result = run(*command, write("r.json", {"rewards": RECORDS}), "--json")
    assert json.loads(result.stdout)["values"] == {"0": "7", "1": "8"}


def test_one_file_that_obeys_is_enough(run, write):
    keyed = {"states": STATES, "actions": ACTIONS, "P": [[[1, 0]] * 2, [[0, 1]] * 2]}
    assert (
        run("compare", write("p.json", MODEL), write("q.json", keyed), "--axes=ASS").exit_code == 0
    )


def test_a_list_of_matrices_has_the_actions_first(run, write):
    write("m.json", {"discount": "0.9", "matrices": MATRICES})
    np.save("sas.npy", np.transpose(MATRICES, (1, 0, 2)))
    assert "convert that file first" in run("compare", "m.json", "sas.npy", "--axes=SAS").stderr
    run("convert", "sas.npy", "--axes=SAS", "-o", "sas.json")
    assert run("compare", "m.json", "sas.json").exit_code == 0


@pytest.mark.parametrize(
    "table",
    [
        {"keep": {"a": [0.7, 0.3], "b": [0, 1]}, "replace": {"b": [1, 0]}},
        {"u1": {"a": [0.7, 0.3], "b": [0, 1]}, "u2": {"a": [1, 0], "b": [0.5, 0.5]}},
    ],
)
def test_a_table_that_also_reads_action_first_is_refused(table):
    model = {"discount": "0.9", "transitions": table, "rewards": [5, 1]}
    with pytest.raises(InputError, match="square"):
        convert(model)
    assert convert(model, axes="ASS").states == ("a", "b")
    assert convert(model, axes="SAS").states == tuple(table)


@pytest.mark.parametrize("states", [None, 3])
def test_axes_are_not_dropped_for_a_goal_without_rows(states):
    table = {0: {0: {2: 1}, 1: {2: 1}}, 1: {0: {1: 1}, 1: {0: 1}}, 2: {0: {0: 1}, 1: {1: 1}}}
    with pytest.raises(InputError, match="leads elsewhere"):
        convert({"P": table, "states": states}, axes="ASS")
    model = convert({"P": table, "states": 3, "terminal": [2]}, axes="ASS")
    assert model.actions["0"] == ("0", "1", "2")


@pytest.mark.parametrize(
    "beside",
    [
        {"metadata": {"rows": ACTIONS}},
        {"metadata": {"index": dict(enumerate(ACTIONS))}},
        {"metadata": {"axis0": "wait, work"}},
        {"metadata": {"column_labels": STATES}},
        {"metadata": {"actions": ACTIONS, "states": STATES}},
        {"A": ACTIONS, "S": STATES},
        {"action_names": ACTIONS, "state_names": STATES},
        {"states": STATES, "state_names": STATES[::-1]},
    ],
)
def test_a_square_reward_with_the_actions_first_is_refused(write, beside):
    with pytest.raises(InputError):
        load_reward(write("r.json", beside | {"R": GRID}), convert(MODEL))


@pytest.mark.parametrize(
    "beside", [{"S": STATES, "A": ACTIONS}, {"metadata": {"rows": STATES, "columns": ACTIONS}}]
)
def test_a_square_reward_with_the_states_first_is_read(write, beside):
    reward = load_reward(write("r.json", beside | {"R": GRID}), model := convert(MODEL))
    assert solve(model, reward).values["low"] == F(470, 19)


@pytest.mark.parametrize(
    "beside", [{"name": dict(enumerate(ACTIONS))}, {"metadata": {"actions": ACTIONS}}]
)
def test_labels_beside_a_flat_reward_are_refused(write, beside):
    with pytest.raises(InputError, match=r"could label|could change the answer"):
        load_reward(write("r.json", beside | {"rewards": [1, 2]}), convert(MODEL))


def test_a_witness_is_not_paid_once(run, write):
    for name, p in ("p.json", F(1, 2)), ("q.json", F(99, 100)):
        table = {"s": {"a": {"g": p, "s": 1 - p}, "b": {"t": 1}}, "t": {"a": {"g": 1}}, "g": {}}
        write(name, {"discount": "0.9", "transitions": table})
    compare, once = ("compare", "p.json", "q.json", "--reward"), "--terminal-reward=once"
    write("c.json", run(*compare, write("r.json", {"g": 10, "t": 0.1}), once, "--json").stdout)
    assert "Leave it out" in run(*compare, "c.json", once).stderr
    assert run(*compare, "c.json").exit_code == 1


def test_a_merge_that_moves_keys_is_refused_beside_lists(write):
    text = "transitions:\n  a: {%s}\nrewards: %s\n"
    go, merge = "go: {a: 1}", "<<: {quit: {a: 1}}"
    with pytest.raises(InputError, match="order of the keys"):
        load(write("p.yaml", text % (f"{go}, {merge}", "[[1, 0]]")))
    assert load(write("p.yaml", text % (f"{merge}, {go}", "[[1, 0]]"))).rewards["a"]["quit"] == 1
    assert load(write("p.yaml", text % (f"{go}, {merge}", "{a: 1}"))).actions["a"] == ("go", "quit")


@pytest.mark.parametrize("field", ["row", "pos", "no", "nr"])
@pytest.mark.parametrize("first", [0, 1])
def test_a_field_that_renumbers_the_states_is_refused(field, first):
    states = [{"name": "hi", field: first + 1}, {"name": "lo", field: first}]
    with pytest.raises(InputError, match="another order"):
        convert({"states": states, "matrices": {"g": MATRICES[0]}})
    assert convert({"states": states[::-1], "matrices": {"g": MATRICES[0]}}).states == ("lo", "hi")


def test_a_solved_policy_keeps_its_objective(run, write):
    write("p.json", MODEL | {"rewards": {"high": 1}})
    write("least.json", run("solve", "p.json", "--minimize", "--json").stdout)
    write("most.json", run("solve", "p.json", "--json").stdout)
    evaluate = "evaluate", "p.json", "--policy"
    assert "Pass --minimize" in run(*evaluate, "least.json").stderr
    assert "delete that key" in run(*evaluate, "most.json", "--minimize").stderr
    assert "is optimal" in run(*evaluate, "least.json", "--minimize").stdout
    assert '"minimize": true' in load_policy("least.json", load("p.json")).notes[0]


@pytest.mark.parametrize(
    "start",
    [
        {"start": {"high": 1}},
        {"start": [0, 1]},
        {"states": STATES[::-1], "start": [1, 0]},
        {"start": [{"state": "high", "probability": 1}]},
    ],
)
def test_a_start_may_stand_under_its_name(run, write, start):
    model, policy = write("p.json", MODEL | {"R": [0, 1]}), write("pi.json", ["work", "work"])
    result = run("evaluate", model, "--policy", policy, "--start", write("s.json", start), "--json")
    assert json.loads(result.stdout)["expected_return"] == "10"
