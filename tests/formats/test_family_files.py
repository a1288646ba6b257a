"""Tasks and features, as Python data and as files."""

from fractions import Fraction as F

import numpy as np
import pytest

import exactmdp
from exactmdp import InputError, Kernel
from exactmdp.formats import load_features, load_tasks
from exactmdp.model.family_reading import read_family

ROWS = {s: {"a": {"x": 1}, "b": {"y": "1/2", "z": "1/2"}} for s in "xyz"}
P = Kernel(ROWS, "1/2")
ENDING = Kernel(ROWS | {"z": {}}, "1/2")
NAMED = {"time": {"x": -1}, "gold": {"y": {"b": 5}}, "fall": {"x": {"b": {"z": 2}}}}


def paid(family, kernel=P):
    return {x: list(r.expected(kernel.rows)) for x, r in zip(family.names, family.rewards)}


PAID = {"time": [-1, -1, 0, 0, 0, 0], "gold": [0, 0, 0, 5, 0, 0], "fall": [0, 1, 0, 0, 0, 0]}


@pytest.mark.parametrize(("what", "load"), [("task", load_tasks), ("feature", load_features)])
def test_every_format_gives_the_same_rewards(write, what, load):
    lines = [
        ("time", "x", None, None, -1),
        ("gold", "y", "b", None, 5),
        ("fall", "x", "b", "z", 2),
    ]
    header = what, "state", "action", "next", "reward"
    table = "\n".join(",".join(str(x or "") for x in line) for line in [header, *lines])
    fall = np.zeros((3, 2, 3))
    fall[0, 1, 2] = 2
    files = [
        write("bare.json", NAMED),
        write("wrapped.json", {f"{what}s": NAMED}),
        write("f.yaml", "time: {x: -1}\ngold: {y: {b: 5}}\nfall: {x: {b: {z: 2}}}\n"),
        write("f.csv", table),
        write("records.json", [dict(zip(header, line)) for line in lines]),
        write("model.json", {"discount": "1/2", "transitions": ROWS, "features": NAMED}),
        "f.npz",
    ]
    np.savez("f.npz", time=[-1, 0, 0], gold=[[0, 0], [0, 5], [0, 0]], fall=fall)
    for name in files:
        assert paid(load(name, P)) == PAID, name


def test_arrays_have_tasks_first_and_features_last(write):
    array = np.arange(24).reshape(4, 3, 2)
    expected = {str(k): array[k].ravel().tolist() for k in range(4)}
    np.save("tasks.npy", array)
    np.savez("features.npz", features=array.transpose(1, 2, 0), weights=[[0, np.inf]] * 4)
    assert paid(read_family([P], tasks=array)) == paid(load_tasks("tasks.npy", P)) == expected
    features = load_features("features.npz", P)
    assert paid(features) == expected and features.weights == ((0, None),) * 4
    np.savez("one.npz", gold=array[0, :, 0])
    assert load_features("one.npz", P).names == ("gold",)


def test_features_of_mixed_shapes_suit_a_kernel_that_they_were_not_read_against():
    other = Kernel(ROWS | {"x": {"a": {"y": 1}, "b": {"z": 1}}}, "1/2")
    features = read_family([P], features=NAMED, base={"z": 1})
    again = read_family([P, other], features=features)
    assert list(again.reward_at([1, 0, 1]).expected(other.rows)) == [-1, 1, 0, 0, 1, 1]


def test_costs_keep_their_sign():
    costly = Kernel(ROWS, "1/2", objective="minimize")
    for kind in ("tasks", "features"):
        once = read_family([costly], **{kind: NAMED})
        twice = read_family([costly], **{kind: once})
        assert paid(once) == paid(twice) == PAID


def test_rewards_at_terminal_states_need_a_rule():
    tasks = {"end": {"z": 1}}
    with pytest.raises(InputError, match=r'task "end".*terminal'):
        read_family([ENDING], tasks=tasks)
    ruled = {"tasks": tasks, "terminal_reward": "once"}
    assert read_family([ENDING], tasks=ruled).rewards[0].data[2] == F(1, 2)
    assert read_family([ENDING], tasks=tasks, terminal_reward="forever").rewards[0]["z"] == 1
    assert read_family([ENDING], goals=True).rewards[2]["z"] == 1
    with pytest.raises(InputError, match="Omit"):
        read_family([ENDING], tasks=ruled, terminal_reward="forever")


def test_the_float_reading_is_noted_and_shown():
    result = exactmdp.compare(P, P, tasks={"third": {"x": 1 / 3}})
    assert result.family.rewards[0]["x"] == F(1, 3)
    assert "float reading" in str(result)


def test_a_task_may_be_called_tasks_under_the_key():
    assert read_family([P], tasks={"tasks": {"tasks": {"x": 1}}}).names == ("tasks",)


@pytest.mark.parametrize(
    ("load", "content", "message"),
    [
        (load_tasks, {"tasks": {}}, "there is no task"),
        (load_tasks, {"x": 1}, "task -> state -> reward"),
        (load_tasks, {"tasks": {"x": 1}, "other": {"x": 1}}, "put all the tasks under"),
        (load_tasks, {"features": NAMED}, "these are features"),
        (load_tasks, {"tasks": NAMED, "observed": {"tme": {}}}, "tme"),
        (load_tasks, {"tasks": NAMED, "observed": {"time": {"x": []}}}, "empty"),
        (load_tasks, {"t": {"w": 1}}, 'task "t"'),
        (load_features, NAMED | {"base": {"x": 1}}, "key of its own"),
        (load_features, {"features": NAMED, "weigths": "mixtures"}, "weigths"),
        (load_features, {"features": NAMED, "weights": "mixture"}, "mixtures"),
        (load_features, {"features": NAMED, "weights": {"time": [0, 1]}}, "no range"),
        (load_features, {"features": {"t": {"x": 1}}, "weights": {"t": [1, 0]}}, "empty"),
        (load_features, {"features": [[1, 2, 3], [4, 5, 6]]}, "first or last"),
        (load_features, {"discount": "1/2", "transitions": ROWS}, "no named rewards"),
        (load_tasks, "state,reward\nx,1\n", "no column gives the task"),
        (load_tasks, "state,time,gold\nx,1,2\n", "one reward to a line"),
        (load_tasks, "task,state,reward\nt,x,1\nt,x,2\n", "appears twice"),
        (load_tasks, "task,state,reward\ngo,x,1\nGo.,y,2\n", "could be one task"),
        (load_tasks, "task,state,reward\nt,x,1\n,y,2\n", "the task is missing"),
        (load_tasks, "task,state,action,reward\nt,x,a,1\nt,y,,2\n", "the action is missing"),
        (load_features, "feature,state,reward,weight\nt,x,1,2\n", "could change the answer"),
    ],
)
def test_bad_files(write, load, content, message):
    name = write("f.csv" if isinstance(content, str) else "f.json", content)
    with pytest.raises(InputError, match=message):
        load(name, P)


def test_a_models_reward_is_silent_on_transitions_that_only_the_other_has(run, write):
    paying = {"discount": "1/2", "transitions": ROWS, "rewards": NAMED["fall"]}
    other = {"discount": "1/2", "transitions": ROWS | {"y": {"a": {"z": 1}, "b": {"z": 1}}}}
    files = write("p.json", paying), write("q.json", other)
    assert "lacks 1 of the model's" in run("compare", *files, "--reward", "p.json").stderr


@pytest.mark.parametrize("paid", ["2*c", {"b": {"y": "2*c"}}])
def test_tasks_may_use_a_models_parameters(write, paid):
    model = {"discount": "1/2", "transitions": ROWS, "objective": "minimize"}
    name = write("p.json", model | {"parameters": {"c": [0, 1]}, "rewards": {"y": "c"}})
    tasks = write("tasks.json", {"t": {"x": paid}})
    assert load_tasks(tasks, exactmdp.load(name)).rewards[0].is_symbolic
    fixed = exactmdp.load(name, set={"c": "1/4"})
    assert load_tasks(tasks, fixed).rewards[0].expected(fixed.rows)[1] in (F(1, 2), F(1, 4))
    with pytest.raises(InputError, match="different values"):
        load_tasks(tasks, [fixed, exactmdp.load(name, set={"c": 1})])


def test_one_models_costs_are_not_anothers_gains(write):
    model = {"transitions": ROWS, "rewards": {"x": 1}, "objective": "minimize"}
    with pytest.raises(InputError, match="gains or costs"):
        exactmdp.load_reward(write("costs.json", model), P)


@pytest.mark.parametrize("order", [[2, 1, 0], np.array([0, 1, 2]), {0: "2", 1: "1", 2: "0"}])
@pytest.mark.parametrize("kind", ["tasks", "features"])
def test_an_order_of_the_states_is_not_one_more_reward(order, kind):
    kernel = Kernel({s: {"a": {0: 1}} for s in range(3)}, "1/2")
    table = {"states": order, "t": [1, 0, 0]}
    with pytest.raises(InputError, match="order of the states"):
        read_family([kernel], **{kind: table})
    with pytest.raises(InputError, match="rename it"):
        read_family([kernel], **{kind: {kind: table}})
    assert read_family([kernel], **{kind: {kind: {"state": [5, 0, 0]}}}).names == ("state",)


def test_nested_lists_have_the_features_last_where_nothing_else_fits():
    family = read_family([P], features=[[1, 2], [3, 4], [5, 6]])
    assert [reward.data for reward in family.rewards] == [(1, 3, 5), (2, 4, 6)]
    with pytest.raises(InputError, match="first or last"):
        read_family([P], features=[[1, 2, 3]] * 3)


def test_weights_beside_the_features_of_a_model_are_obeyed(write):
    model = {"transitions": ROWS, "discount": "1/2", "features": NAMED, "weights": "mixtures"}
    assert load_features(write("model.json", model), P).weights == "mixtures"
