"""Everyday inputs that resemble doubtful ones. Each loads, and its doubtful neighbour does not."""

import json

import numpy as np
import pandas as pd
import pytest

from exactmdp import (
    InputError,
    Kernel,
    convert,
    estimate,
    from_arrays,
    load,
    load_policy,
    load_reward,
    load_tasks,
)

TABLE = {"high": {"go": {"low": 1}}, "low": {"go": {"high": 1}}}
ROBOT = Kernel(TABLE, "1/2")
HEADER, ROWS = "state,action,next,probability,reward", ["high,go,low,1,1", "low,go,high,1,2"]
STEPS = [
    {"state": "x", "action": "go", "next": "y", "reward": 1},
    {"state": "y", "action": "go", "next": "x", "reward": 0},
]


@pytest.fixture
def write(tmp_path):
    def write(content):
        path = tmp_path / ("f.csv" if isinstance(content, str) else "f.json")
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    return write


def ring(states, actions):
    return Kernel({s: {a: {s: 1} for a in range(actions)} for s in states}, "1/2")


def grid(reward):
    return [[*paid.values()] for paid in reward.values()]


def with_column(name, cells):
    return "\n".join([f"{HEADER},{name}", *map(",".join, zip(ROWS, cells)), ""])


def test_a_saved_series(write):
    text = pd.Series({"low": 2, "high": 1}, name="reward").to_csv()
    assert dict(load_reward(write(text), ROBOT)) == {"high": 1, "low": 2}
    assert load_policy(write(",action\nhigh,go\nlow,go\n"), ROBOT) == load_policy(
        write("state,action\nhigh,go\nlow,go\n"), ROBOT
    )


def test_a_series_that_could_have_row_numbers(write):
    path, model = write(",reward\n0,5\n1,7\n"), ring([1, 0], 1)
    with pytest.raises(InputError, match="state,reward"):
        load_reward(path, model)
    assert load_reward(path, model, columns="state,reward")["1"] == 7


def test_nested_rewards_beside_arrays():
    P, R = [np.eye(3)] * 2, [[0, 0], [1, 0], [2, 0]]
    assert grid(from_arrays(P, R, axes="ASS").rewards) == R
    for rewards, states in (list(map(tuple, R)), None), (R, [2, 1, 0]):
        with pytest.raises(InputError, match="could be a record"):
            from_arrays(P, rewards, axes="ASS", states=states)


def test_lists_of_three_that_would_leave_a_state_out():
    model, R = ring(range(3), 3), [[0, 0, 5], [0, 1, 3], [2, 0, 1]]
    assert grid(model.reward(R)) == R
    for records in list(map(tuple, R)), [[0, 0, 5], [1, 1, 3], [2, 0, 1]]:
        with pytest.raises(InputError, match="could be a record"):
            model.reward(records)


@pytest.mark.parametrize("copies", [1, 4000])
@pytest.mark.parametrize(
    ("name", "harmless", "doubtful"),
    [
        ("info", {}, {"TimeLimit.truncated": True}),
        ("info", {"prob": 0.5, "action_mask": np.ones(2, "int8")}, {"prob": 0.5, "cost": 2}),
        *((x, "first", "second") for x in ("agent", "policy", "algorithm", "experiment", "event")),
    ],
)
def test_a_column_beside_a_log(write, copies, name, harmless, doubtful):
    steps = [step | {name: harmless} for step in STEPS] * copies
    mixed = [*steps, STEPS[0] | {name: doubtful}]
    for form in list, lambda log: write(pd.DataFrame(log).to_csv(index=False)):
        assert estimate(form(steps)) == estimate(STEPS)
        with pytest.raises(InputError, match=name):
            estimate(form(mixed))


@pytest.mark.parametrize("key", ["trajectory", "history", "experience", "buffer"])
def test_a_key_around_a_log(key):
    assert estimate({key: STEPS}) == estimate(STEPS)


def test_a_log_that_pays_the_number_of_the_next_state():
    log = [(0, 0, 0.0, 0), (0, 0, 1.0, 1), (1, 0, 0.0, 0), (0, 0, 1.0, 1), (1, 0, 1.0, 1)]
    assert estimate(log) == estimate(log, columns="state,action,reward,next")
    with pytest.raises(InputError, match="no names"):
        estimate([*log[:-1], (1, 0, 0.0, 1)])


@pytest.mark.parametrize(
    "name",
    [
        "model",
        "domain",
        "currency",
        "time_unit",
        "student",
        "instructor",
        "assignment",
        "event",
        "meaning",
        "details",
        "source_ref",
        "category",
        "color",
        "display_name",
        "units",
    ],
)
def test_words_that_describe(write, name):
    text = "dollars" if name == "units" else "Table 2"
    model = {"transitions": TABLE, "discount": "1/2"}
    assert convert(model | {name: text}) == ROBOT
    assert convert(model | {"states": [{"name": s, name: text} for s in TABLE]}) == ROBOT
    assert grid(load(write(with_column(name, [text] * 2))).rewards) == grid(
        load(write(with_column("note", "ab"))).rewards
    )
    for doubtful in 5, "5", "min cost", "finite horizon", "goal", "POMDP":
        with pytest.raises(InputError, match="could change the answer"):
            convert(model | {name: doubtful})
        with pytest.raises(InputError, match="could change the answer"):
            load(write(with_column(name, [str(doubtful)] * 2)))


@pytest.mark.parametrize("name", ["type", "kind", "status", "outcome", "units"])
def test_names_that_are_guarded_even_above_words(write, name):
    with pytest.raises(InputError, match="could change the answer"):
        convert({"transitions": TABLE, name: "robot"})
    with pytest.raises(InputError):
        load(write(with_column(name, ["robot"] * 2)))


@pytest.mark.parametrize("name", ["currency", "units", "model"])
def test_what_describes_a_whole_model_must_agree(write, name):
    with pytest.raises(InputError, match="could change the answer"):
        load(write(with_column(name, ["USD", "EUR"])))


@pytest.mark.parametrize("line", ["Homework: 3", "Model: robot", "Units: dollars"])
def test_a_title_or_a_footer(write, line):
    for lines in [line, HEADER, *ROWS], [HEADER, *ROWS, line]:
        assert load(write("\n".join(lines))).states == ROBOT.states


@pytest.mark.parametrize("line", ["Model: POMDP", "Units: thousands", "Student,go,low,1,1"])
def test_a_title_that_could_matter(write, line):
    with pytest.raises(InputError):
        load(write("\n".join([line, HEADER, *ROWS])))


def test_a_complement_is_no_spilt_number(write):
    plain = load(write(with_column("note", "ab"))).rewards
    assert load(write(with_column("note", ["", "1 - alpha"]))).rewards == plain
    with pytest.raises(InputError, match="could be one number"):
        load(write(with_column("note", ["", "5 EUR"])))


@pytest.mark.parametrize("name", ["source", "target"])
def test_a_task_named_like_the_end_of_an_edge(write, name):
    tasks = {name: {"high": 1}, "charge": {"low": 2}}
    assert repr(load_tasks(write(tasks), ROBOT)) == repr(load_tasks(write({"tasks": tasks}), ROBOT))
    with pytest.raises(InputError):
        load_tasks(write({name: {0: 1, 1: 2, 2: 0}, "gain": {0: 5}}), ring(range(3), 1))


def test_an_array_named_probs(tmp_path):
    P = np.array([np.eye(3)] * 2)
    np.savez(tmp_path / "m.npz", probs=P)
    assert load(tmp_path / "m.npz", axes="ASS") == from_arrays(P, axes="ASS")


def test_states_that_are_sums_of_money(write):
    model = ring(["$0", "$1", "$2"], 2)
    assert load_reward(write("$0,0\n$1,4\n$2,2\n"), model)["$1"] == 4
    with pytest.raises(InputError, match="could be a grid"):
        load_reward(write("0,0\n1,4\n2,2\n"), ring(range(3), 2))
