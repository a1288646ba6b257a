"""Python objects that carry more than their positions show are obeyed, or refused with advice."""

import enum
import pickle
import re
from collections import Counter, defaultdict, namedtuple
from fractions import Fraction

import mpmath
import numpy as np
import pandas as pd
import pytest
import sympy

from exactmdp import (
    InputError,
    Kernel,
    compare,
    evaluate,
    from_arrays,
    load_features,
    load_tasks,
    solve,
    transform,
)
from exactmdp.model.family_reading import read_family

TABLE = {"x": {"a": {"x": 1}, "b": {"y": 1}}, "y": {"a": {"y": 1}, "b": {"x": 1}}}
MODEL = Kernel(TABLE, "1/2")
CUBE = np.array([np.eye(3), np.roll(np.eye(3), 1, axis=1)])
NUMBERED = from_arrays(CUBE, discount=0.5)
GOAL = Kernel({"x": {"go": {"y": 1}}, "y": {}}, "9/10")
BACKWARDS = pd.Series({"y": 1, "x": 0})


@pytest.mark.parametrize(
    "read",
    [
        lambda row: Kernel({"x": {"a": row}, "y": {}}).row("x", "a"),
        lambda row: MODEL.reward({"x": {"a": row}})["x"]["a"],
    ],
)
def test_a_series_is_not_read_by_position(read):
    with pytest.raises(InputError, match=r"pandas.*to_dict"):
        read(BACKWARDS)
    assert read(BACKWARDS.to_dict()) == {"y": 1}
    assert read(BACKWARDS.to_numpy()) == {"x": 1}


@pytest.mark.parametrize(
    "read",
    [
        lambda: Kernel.from_matrix([BACKWARDS, BACKWARDS]),
        lambda: transform(MODEL, [BACKWARDS, 1 - BACKWARDS]),
        lambda: read_family(
            [MODEL],
            features={"f": [1, 0], "g": [0, 1]},
            weights=pd.Series({"g": (0, 1), "f": (2, 3)}),
        ),
    ],
)
def test_a_series_is_refused_at_any_depth(read):
    with pytest.raises(InputError, match="pandas"):
        read()


def test_the_names_in_a_named_tuple_are_not_passed_over():
    backwards = namedtuple("Row", "y x")(1, 0)
    for read in MODEL.reward, lambda row: Kernel({"x": {"a": row}, "y": {}}).row("x", "a"):
        with pytest.raises(InputError, match="_asdict"):
            read(backwards)
        assert read(backwards._asdict())["y"] == read(list(backwards))["x"] == 1
        assert read(namedtuple("Row", "x y")(0, 1))["y"] == 1
    outcome = namedtuple("Outcome", "prob reward next_state")
    model = Kernel({0: {0: [outcome(1, 0, 1)]}, 1: {0: [outcome(1, 1, 0)]}})
    assert (model.row(0, 0), model.rewards[1][0]) == ({"1": 1}, {"0": 1})


@pytest.mark.parametrize(
    "reward",
    [
        defaultdict(lambda: -1, x=5),
        {"x": defaultdict(lambda: -1, a=5)},
        {"x": {"a": defaultdict(lambda: -1, x=5)}},
        defaultdict(lambda: defaultdict(lambda: -1), x={"a": 5}),
    ],
)
def test_a_default_reward_is_not_taken_for_zero(reward):
    cube = np.array([np.eye(2), np.eye(2)])
    labels = {"states": ["x", "y"], "actions": ["a", "b"], "axes": "ASS"}
    for read in MODEL.reward, lambda R: from_arrays(cube, R, **labels):
        with pytest.raises(InputError, match="defaultdict"):
            read(reward)


def test_a_default_that_changes_nothing_is_read():
    for reward in Counter(x=5), defaultdict(float, x=5), defaultdict(lambda: -1, x=5, y=0):
        assert MODEL.reward(reward) == {"x": 5, "y": 0}
    assert MODEL.reward(defaultdict(lambda: defaultdict(int), x={"a": 5}))["x"]["a"] == 5


def test_a_member_of_a_text_enum_is_its_text():
    move = enum.Enum("Move", {"LEFT": "left"}, type=str)
    model = Kernel({"x": {move.LEFT: {"y": 1}}, "y": {"left": {"x": 1}}})
    assert dict(model.actions) == {"x": ("left",), "y": ("left",)}


def test_an_index_of_the_states_is_not_read_by_its_keys():
    table = {"x": {"a": [1, 0]}, "y": {"a": [1, 0]}}
    with pytest.raises(InputError, match="Pass a list"):
        Kernel(table, states={"x": 1, "y": 0})
    assert Kernel(table, states=["y", "x"]).row("x", "a") == {"y": 1}


def test_an_array_with_three_axes_is_no_matrix_of_outcomes():
    with pytest.raises(InputError, match="more than two axes"):
        Kernel.from_matrix([[[1, 0], [0, 1]], [[0, 1], [1, 0]]])


def test_pairs_are_refused_and_an_array_is_a_table():
    paid = {0: 5, 1: 3, 2: 4}
    for read in NUMBERED.reward, lambda R: from_arrays(CUBE, R).rewards:
        with pytest.raises(InputError, match="could be a record"):
            read(list(paid.items()))
        assert read(paid)["1"] == 3
        assert read(np.array(list(paid.items())))["1"] == {"0": 1, "1": 3}


def test_a_slice_of_a_family_may_start_with_the_states():
    table = np.array([[0, 5], [1, 3], [2, 4]])
    for family in {"tasks": table[None]}, {"features": table[..., None]}:
        assert read_family([NUMBERED], **family).rewards[0]["2"] == {"0": 2, "1": 4}


@pytest.mark.parametrize("key", ["tasks", "features"])
@pytest.mark.parametrize("reward", [{0: {0: 1, 1: 2}, 2: {1: 3}}, {0: {1: {1: 4}}}])
def test_one_numbered_reward_is_not_taken_for_a_family(key, reward):
    with pytest.raises(InputError, match=f'under the key "{key}".*reward='):
        read_family([NUMBERED], **{key: reward})
    assert read_family([NUMBERED], **{key: {key: reward}}).rewards[0].kind != "transition"
    assert read_family([NUMBERED], reward=reward).rewards[0].kind != "state"


def test_the_way_out_of_a_numbered_task_file_works(run, write):
    model = write("p.json", {"gamma": 0.5, "P": CUBE.tolist()})
    reward = {"0": {"0": 1, "1": 2}, "1": {"0": 3}}
    refusal = run("compare", model, model, "--tasks", write("r.json", reward))
    assert refusal.exit_code == 2
    assert "--reward" in refusal.stderr
    assert run("compare", model, model, "--reward", "r.json").exit_code == 0
    for path in (
        write("t.json", {"tasks": reward}),
        write("t.csv", "task,state,reward\n0,0,1\n0,1,2\n1,0,3\n"),
    ):
        assert [r["0"] for r in load_tasks(path, NUMBERED).rewards] == [1, 3]


def test_tasks_may_be_named_after_states_where_they_are_no_reward():
    for tasks in {0: {0: 1}, 1: {1: 1}}, {0: {2: 1}}, {0: NUMBERED.reward([1, 2, 3])}:
        assert read_family([NUMBERED], tasks=tasks).rewards[0].kind == "state"


@pytest.mark.parametrize(("key", "load"), [("tasks", load_tasks), ("features", load_features)])
def test_a_family_keeps_its_objective_and_its_settings(write, key, load):
    costly = Kernel(TABLE, "1/2", objective="minimize")
    path = write("f.json", {"f": {"x": 1}})
    for own, other in (costly, MODEL), (MODEL, costly):
        with pytest.raises(InputError, match="other objective"):
            compare(other, other, **{key: load(path, own)})
        assert compare(other, other, **{key: load(path, other)})
    free = MODEL.with_parameters({"c": [0, 9]})
    assert load(write("c.json", {"f": {"x": "c"}}), free, set="c=3").rewards[0]["x"] == 3


def test_a_reward_that_pays_once_is_not_shrunk_in_another_model():
    once = GOAL.reward({"y": 10}, "once")
    returning = Kernel({"x": {"go": {"y": 1}}, "y": {"stay": {"x": 1}}}, "9/10")
    with pytest.raises(InputError, match="does not end"):
        solve(returning, once)
    assert solve(returning, {"y": 10}).values["y"] == Fraction(1000, 19)
    rebuilt = from_arrays([[[0, 1], [0, 1]]], once, states=["x", "y"], terminal=["y"], discount=0.9)
    assert solve(rebuilt, terminal_reward="once").values["y"] == 10


def test_a_policy_is_no_reward():
    policy = solve(NUMBERED, [1, 0, 0]).policy
    with pytest.raises(InputError, match="found a Policy"):
        evaluate(NUMBERED, {0: 1, 1: 0, 2: 0}, policy)


def test_a_float_of_mpmath_keeps_its_last_digits():
    assert MODEL.reward([mpmath.mpf(1 + 4e-15), 0])["x"] == Fraction("1.000000000000004")


@pytest.mark.parametrize("odd", [sympy.E, sympy.Function("p")(2), sympy.Symbol("1-p")])
def test_sympy_is_not_read_by_how_it_prints(odd):
    with pytest.raises(InputError, match="is no parameter"):
        MODEL.with_parameters({"p": [0, 1], "E": [0, 1]}).reward([odd * sympy.Symbol("p"), 0])


@pytest.mark.parametrize("ends", [[0, 1], [0, None], [None, None], [0, 2]])
@pytest.mark.parametrize(
    "row", [["p", "q", "1-p-q", 0], ["p", "q", "r", "1-p-q-r"], ["p-q", "q", "r", "1-p-r"]]
)
@pytest.mark.parametrize("reward", [{"w": 1}, {"w": "r"}, {"w": "p*r"}])
def test_the_values_that_are_advised_give_a_model(run, write, ends, row, reward):
    table = {state: {"go": row} for state in "wxyz"}
    ranges = dict.fromkeys("pqr", ends)
    model = pickle.loads(pickle.dumps(Kernel(table, "1/2", parameters=ranges)))
    with pytest.raises(InputError, match="needs numbers") as refusal:
        solve(model, reward)
    assert solve(model, reward, set=re.search(r'set="(.*)"', str(refusal.value))[1]).values["w"]
    path = write("m.json", {"P": table, "R": reward, "gamma": 0.5, "parameters": ranges})
    advice = re.search(r"--set\s+(\S+)\.", run("solve", path).stderr)[1]
    assert run("solve", path, "--set", advice).exit_code == 0


def test_a_parameter_is_not_given_twice():
    p, free = sympy.Symbol("p"), MODEL.with_parameters({"p": [0, 1]})
    for give in (
        lambda: free.subs({"p": 0, p: 1}),
        lambda: free.subs({"p": 0}, p=1),
        lambda: MODEL.with_parameters({"p": [0, 1], p: [0, 2]}),
    ):
        with pytest.raises(InputError, match="appears twice"):
            give()


def test_a_raised_dot_between_digits_has_two_readings():
    free = MODEL.with_parameters({"p1": [0, 1]}).subs(p1=1)
    with pytest.raises(InputError, match="decimal point or a product"):
        free.reward(["0\xb75", 0])
    assert free.reward(["0.5", "2\xb7p1\xb73"]) == {"x": Fraction(1, 2), "y": 6}


def test_integers_in_a_policy_are_not_taken_for_labels_if_they_could_be_positions():
    model = Kernel({s: {1: {"x": 1}, 2: {"y": 1}} for s in "xy"}, "1/2")
    best = solve(model, [0, 1]).action_values.to_numpy().argmax(axis=1)
    with pytest.raises(InputError, match="labels of actions or their positions"):
        evaluate(model, best, [0, 1])
    for policy in ["2", "2"], {"x": 2, "y": 2}, [2, 2]:
        assert evaluate(model, policy, [0, 1]).is_optimal
    assert not evaluate(model, ["1", "1"], [0, 1]).is_optimal


def test_a_list_of_ranges_needs_numbered_features_to_ascend():
    features = {1: [1, 0], 0: [0, 1]}
    with pytest.raises(InputError, match="Write a mapping"):
        read_family([MODEL], features=features, weights=[(0, 1), (2, 3)])
    family = read_family([MODEL], features=features, weights={0: (0, 1), 1: (2, 3)})
    assert family.weights == ((2, 3), (0, 1))


def test_a_mask_is_not_a_list_of_observed_actions():
    def seen(actions):
        tasks = {"tasks": {"t": [1, 0, 0]}, "observed": {"t": {0: actions}}}
        return read_family([NUMBERED], tasks=tasks).observed["t"]["0"]

    with pytest.raises(InputError, match="Name each optimal action once"):
        seen([1, 1])
    assert (seen([0, 1]), seen([1])) == ({"0", "1"}, {"1"})
