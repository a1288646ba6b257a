"""A log's labels are of one kind, and its unnamed columns are read only on evidence."""

import random
from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest

from exactmdp import InputError, Kernel, estimate

ORDER = "state,action,next,reward"


def records(*steps):
    return [dict(zip(ORDER.split(","), step)) for step in steps]


def test_next_states_saved_as_floats_are_no_rewards(write):
    rows = [(0, "go", 1.0, 0), (1, "go", 2.0, 2), (2, "go", 0.0, 1)]
    for log in rows, rows[::-1], write("log.csv", "0,go,1.0,0\n1,go,2.0,2\n2,go,0.0,1\n"):
        with pytest.raises(InputError, match=r"could be \(state, action, next"):
            estimate(log)
        assert estimate(log, columns=ORDER).row(0, "go") == {"1": 1}


def test_a_missing_next_state_is_no_reward():
    log = [(0, "go", 1.0, 1, False), (1, "go", float("nan"), 0, True)]
    with pytest.raises(InputError, match="have no names"):
        estimate(log)
    assert estimate(log, columns=f"{ORDER},terminated").row(1, "go") == {"__end__": 1}


@pytest.mark.parametrize("shuffled", [False, True])
def test_rewards_of_zero_and_one_need_no_names(shuffled):
    rng, state, log = random.Random(1), 0, []
    for _ in range(300):
        action = rng.randrange(2)
        to = max(0, state + rng.choice([-1, action, 1]))
        log.append((state, action, to, float(to == 4)))
        state = to % 4
    if shuffled:
        rng.shuffle(log)
    right = estimate(log, unseen="stay", columns=ORDER)
    assert estimate(log, unseen="stay") == right
    assert estimate([(s, a, r, to) for s, a, to, r in log], unseen="stay") == right


def test_series_that_are_partly_named_need_their_roles():
    d = pd.DataFrame({"state": [0, 1], "action": "go", "to": [1, 0], "cost": [0.5, 2]})
    for log in (d.to, d.action, d.state, -d.cost.to_numpy()), (d.to, d.action, 1 - d.to, d.cost):
        with pytest.raises(InputError, match="carry names"):
            estimate(log)
        assert estimate(log, columns=ORDER).row(0, "go") == {"1": 1}
    with pytest.raises(InputError, match="different orders"):
        estimate({"s": d.state, "a": d.action, "next": d.to[::-1]})


TRAP = Kernel(
    {"ok": {"run": {"bad": 1}, "fix": {"ok": 1}}, "bad": {"run": {"bad": 1}, "fix": {"bad": 1}}},
    "1/2",
)


def test_a_time_limit_makes_no_end_of_a_trap(write):
    def read(rows, flag="done"):
        return estimate(write("log.csv", f"{ORDER},{flag}\nok,fix,ok,0,0\n{rows}"), like=TRAP)

    rows = "ok,run,bad,1,0\nbad,run,bad,-1,1\n"
    with pytest.raises(InputError, match='never shows "fix"'):
        read(rows)
    assert read(rows + "bad,fix,ok,-2,0\n").row("bad", "fix") == {"ok": 1}
    with pytest.raises(InputError, match="the model goes on"):
        read(rows, "terminated")
    restart = "ok,run,bad,1,1\nbad,run,ok,0,0\n"
    with pytest.raises(InputError, match="could be a reset"):
        read(restart)
    assert read(restart, "terminated").ends == {"bad"}


@pytest.mark.parametrize("repeats", [1, 9000])
@pytest.mark.parametrize(("kept", "columns"), [([0, 1, 3], None), ([0, 1, 3, 2], ORDER)])
def test_selected_column_numbers_are_no_step(write, repeats, kept, columns):
    frame = pd.DataFrame([(0, 1, 5, 3), (3, 1, 5, 0)] * repeats)[kept]
    with pytest.raises(InputError, match="header that pandas gives"):
        estimate(write("log.csv", frame.to_csv(index=False)), columns=columns)
    steps = write("log.csv", frame.to_csv(index=False, header=False))
    assert estimate(steps, columns=columns).row(0, 1) == {"3": 1}


@pytest.mark.parametrize("word", [".", "missing", "NAN", "none", "undefined", "#NULL!", "?", "-"])
def test_no_missing_value_is_a_label_among_numbers(word):
    for odd in [(word, 0, 0), (1, 0, word)], [(1, word, 0)], [(1, 0, word)]:
        with pytest.raises(InputError, match="missing"):
            estimate(records((0, 0, 1), (1, 0, 0), *odd), unseen="stay")


def test_a_word_among_numbers_starts_a_step_or_ends_an_episode():
    log = records((0, 0, 1), (1, 0, "out"))
    with pytest.raises(InputError, match='no step starts from "out"'):
        estimate(log, unseen="stay")
    assert estimate(log + records(("out", 0, 0))).row("out", 0) == {"0": 1}
    assert estimate([x | {"terminated": x["next"] == "out"} for x in log]).terminal == {"out"}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("((0, 0), 1)", "([0, 0], 1)"),
        ("((0, 0), 1)", "[[0, 0], 1]"),
        ("(1, False)", "(1, 0)"),
        ("(1, False)", (1, 0)),
        ("array([0, 1], dtype=int32)", "array([0, 1])"),
        ("array([0, 1], dtype=int32)", "array([0, 1], dtype=int8)"),
        ("tensor(1, device='cuda:0')", "1"),
        ("tensor(1, device='cuda:0')", "tensor(1, device='cuda:1')"),
        ("(0, {'prob': 1})", "0"),
        ("{'x': 0, 'y': 1}", "{'y': 1, 'x': 0}"),
        ("State(x=0, y=1)", "(0, 1)"),
        ("['up']", "up"),
        ("True", "1"),
        ("b'up'", "up"),
        ("<Move.UP: 0>", "Move.UP"),
        ("b'1'", "1"),
        ("(0.0, 1.0)", "(-0.0, 1.0)"),
        ("[0. 1.]", "[-0.  1.]"),
        ("[0.3, 1.0]", "[0.30000000000000004, 1.0]"),
        ("0.1", "0.10000000149011612"),
        ("Point(x=0.0)", "Point(x=-0.0)"),
        ("{0, 8}", "{8, 0}"),
        ("({(0, 1), (2, 3)}, 1)", "({(2, 3), (0, 1)}, 1)"),
        ("frozenset({'a', 'b'})", "frozenset({'b', 'a'})"),
        ("Action.LEFT", "0"),
        ("Action.LEFT", "LEFT"),
        ("<Actions.left: 0>", "left"),
    ],
)
def test_labels_of_two_kinds_are_refused(one, other):
    for log in [(one, "go", other), (other, "go", one)], [("x", one, "x"), ("x", other, "x")]:
        with pytest.raises(InputError, match="written in different ways"):
            estimate(records(*log))


@pytest.mark.parametrize(
    "labels",
    [
        ["[ 0 10]", "[-1  2]", "goal"],
        ["(14, 10, False)", "(9, 1, True)"],
        ["(0.0, 2.5]", "(2.5, inf]"],
        ["('a', 1)", "('bc', 20)"],
        ["pick(a)", "move(a, b)", "wait!"],
        ["1", "2", "3+", "K"],
        ["---", "x--"],
        ["[ 1 11]", "[11  1]", "[-1 -1]", "[ 1 -1]"],
        ["{(0, 1), (2, 3)}", "{(0, 3), (2, 1)}"],
        ["Room.HALL", "Room.ATTIC"],
        [(1, np.True_), (1, np.False_)],
        [(), (1,), (1, (2, 3))],
    ],
)
def test_labels_of_one_kind_are_read(labels):
    log = records(*((x, "go", to) for x in labels for to in labels))
    assert len(estimate(log).states) == len(labels)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(0, 0) up (0, 1) -1\n(0, 1) up (0, 0) -1\n", "piece of a label"),
        ("state|action|next\n---|:-:|--:\nx|go|x\n", "row that is no step"),
        ("| state | action | next |\n|---|---|---|\n| x | go | x |\n", "row that is no step"),
    ],
)
def test_the_syntax_of_a_table_is_no_label(write, text, message):
    with pytest.raises(InputError, match=message):
        estimate(write("log.txt", text), unseen="stay")


@pytest.mark.parametrize("shape", [(), (1,), (1, 1)])
def test_a_short_float_in_an_array_keeps_its_digits(shape):
    columns = {"s": ["x"], "a": ["go"], "next": ["x"], "r": np.full((1, *shape), 0.1, "f4")}
    for log in records(("x", "go", "x", np.full(shape, 0.1, "f4"))), columns:
        assert estimate(log).rewards["x"]["go"]["x"] == F(1, 10)


def test_a_reset_that_was_not_unpacked_is_named():
    with pytest.raises(InputError, match="a cell of the log is"):
        estimate([((0, {"prob": 1}), "go", 1), (1, "go", 0)])


def test_actions_are_not_both_named_and_numbered():
    with pytest.raises(InputError, match="written in different ways"):
        estimate(records(("x", "LEFT", "x"), ("x", 0, "x")))


def test_advice_can_be_followed(write):
    with pytest.raises(InputError, match=r"Write -4\.2110e-05 or"):
        estimate(write("log.csv", "s;a;next;r\nx;go;x;-4.211e-05\n"))
    model = estimate(write("log.csv", "s;a;next;r\nx;go;x;-4.2110e-05\n"))
    assert model.rewards["x"]["go"]["x"] == F("-4.211e-05")
    log = write("log.csv", "s,a,next,r1,r2\nx,go,x,1,2\n")
    with pytest.raises(InputError, match="Keep one"):
        estimate(log, columns="reward=r1,reward=r2")
    assert estimate(log, columns="reward=r2,_=r1").rewards["x"]["go"]["x"] == 2
