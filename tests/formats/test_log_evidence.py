"""A log's columns and steps are taken, or passed over, only on the evidence of their cells."""

import random
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest

from exactmdp import InputError, Kernel, estimate
from exactmdp.formats.infer import logs

TITLES = "env_name", "environment", "environment_name", "mdp_name", "model_name", "label", "version"


def lines(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def ring(size):
    rng = random.Random(0)
    return [(rng.randrange(3), rng.randrange(2), rng.randrange(3)) for _ in range(size)]


@pytest.mark.parametrize("rewards", [(0, 1), (0, 1, 5), (-1, 0, 1), (0,)])
@pytest.mark.parametrize("more", [(), (0.5,), (0.5, False)])
def test_whole_rewards_are_no_next_states(write, rewards, more):
    rng = random.Random(0)
    log = [(rng.randrange(2, 8) % 6, 0, rng.choice(rewards), *more) for _ in range(12000)]
    log.insert(0, (0, *log[0][1:]))
    for form in log, write("log.csv", lines(log)):
        with pytest.raises(InputError, match="could be a reward"):
            estimate(form)


def test_a_state_may_be_left_for_good():
    assert estimate([(0, 0, 1), (1, 0, 2), (2, 0, 1)][::-1] * 5).row(0, 0) == {"1": 1}
    with pytest.raises(InputError, match='columns="state,action,next"'):
        estimate([(0, 0, 0), (1, 0, 0), (2, 0, 1)])


@pytest.mark.parametrize("name", ["FrozenLake", "CliffWalking", "Taxi"])
@pytest.mark.parametrize("sequential", [False, True])
@pytest.mark.parametrize("width", [3, 4])
def test_usual_tuples_need_no_names(write, name, sequential, width):
    import gymnasium

    env = gymnasium.make(max(x for x in gymnasium.registry if x.startswith(f"{name}-")))
    table, rng, log = env.unwrapped.P, random.Random(0), []
    pairs = [(s, a) for s in table for a in table[s] for _ in range(4)]
    state = start = env.reset(seed=0)[0]
    for s, a in pairs:
        s, a = (state, rng.choice(list(table[state]))) if sequential else (s, a)
        _, to, reward, done = rng.choice(table[s][a])
        log.append((s, a, int(to), float(reward))[:width])
        state = start if done else int(to)
    named = estimate(log, columns=["state", "action", "next", "reward"][:width], unseen="stay")
    assert estimate(log, unseen="stay") == named
    assert estimate(write("log.csv", lines(log)), unseen="stay") == named


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("x,go,g,0,0\ng,go,,10,1", "no plain restart"),
        ("x,go,g,0,1\ng,go,g,10,1", "no plain restart"),
        ("x,go,g,0,1\ng,go,x,10,0", "no plain restart"),
        ("x,go,g,0,1\ng,go,x,0,1", "no plain restart"),
        ("x,go,g,0,0\ng,go,x,0,0", "no plain restart"),
        ("x,go,g,0,1\ng,foo,x,0,0", "unknown action"),
        ("x,go,g,0,1\ng,go,bar,0,0", "unknown state"),
        ("x,go,zzz,0,1", "unknown state"),
    ],
)
def test_only_a_restart_is_left_out(write, rows, message):
    like = Kernel({"x": {"go": {"g": "1/2", "__end__": "1/2"}}, "g": {}, "__end__": {}}, "1/2")
    with pytest.raises(InputError, match=message):
        estimate(write("log.csv", f"s,a,next,r,terminated\n{rows}\n"), like=like)


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("t", [0, 1, 2], [0.9, 0.1, 1]),
        ("t", [5, 6, 7], [90, 10, 1]),
        ("T", None, [0, 1, 2]),
        ("episode", ["ep_1", "ep_1", "ep_2"], [False, False, True]),
        ("run", ["dry"] * 3, ["dry", "wet", "dry"]),
        ("step", [0.0, 1.0, 2.0], ["FIRST", "MID", "LAST"]),
        ("time", ["2024-01-01 10:00:00"] * 3, ["day", "night", "day"]),
        ("run", ["run_1", "run_2", "run_2"], ["lake4", "lake8", "lake8"]),
        ("env", [0, 0, 0], [0, 1, 1]),
        *((x, ["Lake-v1"] * 3, ["Lake-v1", "Lake8x8-v1", "Lake-v1"]) for x in TITLES),
        ("env_name", None, ["lake", "lake", None]),
        ("next_action", None, ["x", "y", "x"]),
    ],
)
def test_bookkeeping_holds_what_its_name_says(name, good, bad):
    log = {"s": [*"xxy"], "a": ["go"] * 3, "next": [*"xyx"]}
    with pytest.raises(InputError, match=f"_={name}"):
        estimate(log | {name: bad})
    assert estimate(log | {name: bad}, columns=f"_={name}") == estimate(log)
    assert not good or estimate(log | {name: good}) == estimate(log)


@pytest.mark.parametrize("name", ["", "index", "step", "t", "time"])
@pytest.mark.parametrize("first", [False, True])
def test_one_late_cell_of_a_long_file_is_judged(write, monkeypatch, name, first):
    monkeypatch.setattr("exactmdp.formats.syntax.repeated_lines._TRIAL", 1000)
    extra = [name, *(k / 20000 if name == "time" else k for k in range(12000)), "Total"]
    steps = [("s", "a", "next"), *ring(12001)]
    rows = [(x, *step) if first or not name else (*step, x) for x, step in zip(extra, steps)]
    with pytest.raises(InputError, match="_=" + (name or "level_0")):
        estimate(write("log.csv", lines(rows)))
    text = lines(rows[:-1])
    assert estimate(write("log.csv", text)) == estimate(steps[1:-1])
    named = logs.with_index_named(logs.CsvText(text), naming := logs.Naming(logs.LOG))
    assert logs.without_repeats(named, naming) is not None


def test_labelled_rows_are_not_pooled(write):
    import pandas as pd

    frame = pd.DataFrame(ring(5000), columns=["s", "a", "next"])
    both = pd.concat({"dry": frame, "wet": frame})
    for table in both, both.droplevel(1):
        with pytest.raises(InputError, match="reset_index"):
            estimate(table)
        with pytest.raises(InputError, match="level_0"):
            estimate(write("log.csv", table.to_csv()))
    assert estimate(both.reset_index(drop=True)) == estimate(frame)


def test_a_batch_is_no_step(write):
    states, actions = np.arange(40).reshape(10, 4) % 3, np.arange(36).reshape(9, 4) % 2
    rows = [("s", "a", "next"), *zip(states, actions, states[1:])]
    for form in {"s": states[:-1], "a": actions, "next": states[1:]}, write("v.csv", lines(rows)):
        with pytest.raises(InputError, match="one joint step"):
            estimate(form, unseen="stay")
    moves = [((0, 0), (0, 1), (0, 1)), ((0, 1), (0, -1), (0, 0))]
    assert estimate(moves, unseen="omit").states == ("(0, 0)", "(0, 1)")


def test_an_abbreviated_vector_is_no_label():
    with pytest.raises(InputError, match="abbreviated"):
        estimate([(str(x), 0, str(x)) for x in np.eye(1100, dtype=int)[5:8]])


@pytest.mark.parametrize("repeats", [1, 9000])
@pytest.mark.parametrize(
    ("whole", "last", "rest"),
    [
        ("s,a,r,next,terminated\n|1,0,0,12,False\n12,0,0,1,False\n", "1,0,0,1", "2,False"),
        ("s,a,next,r,truncated\n|1,0,2,-100,0\n2,0,1,-1,0\n", "1,0,2,-1", "00,0"),
        ("s,a,next,r\n|1,0,2,-100\n2,0,1,-1\n", "1,0,2,-1", "00"),
        ("s a next r\n|1 0 2 -100\n2 0 1 -1\n", "1 0 2 -1", "00"),
        ("s,a,next\n|12,0,1\n", "1,0,1", "2"),
        ("|1,0,12\n12,0,1\n", "1,0,1", "2"),
    ],
)
def test_a_fragment_is_no_step(write, repeats, whole, last, rest):
    header, rows = whole.split("|")
    text = header + rows * repeats + last
    with pytest.raises(InputError, match="could be cut off"):
        estimate(write("log.csv", text))
    assert estimate(write("log.csv", text + rest)) == estimate(write("b.csv", f"{text}{rest}\n"))


def test_an_empty_flag_is_false_only_if_no_other_is(write):
    text = "s,a,next,terminated\n1,0,12,{}\n1,0,1\n12,0,3,True\n"
    with pytest.raises(InputError, match="line 3: terminated: the cell is empty"):
        estimate(write("log.csv", text.format(False)))
    assert estimate(write("log.csv", text.format(""))).terminal == {"3"}


def test_an_unnamed_fifth_flag_may_include_time_limits():
    log = [(0, "go", 0.5, 1, False, False), (1, "go", 0.5, 0, False, False)] * 2
    log += [(0, "go", 0.5, 1, True, True)]
    with pytest.raises(InputError, match='next,terminated_or_truncated,truncated" for the second'):
        estimate(log)
    right = estimate(log, columns="state,action,reward,next,terminated_or_truncated,truncated")
    assert right.row(0, "go") == {"1": 1}
    assert estimate(log, like=right.replace(discount=Fraction(1, 2))).row(0, "go") == {"1": 1}


def test_an_empty_truncated_column_says_nothing(write):
    with pytest.raises(InputError, match="the log goes on"):
        estimate(write("log.csv", "s,a,next,done,truncated\n0,0,1,0,\n1,0,0,0,\n0,0,1,1,\n"))


def test_a_second_commented_header_is_not_passed_over(write):
    text = "# state,action,next,reward\n0,0,1,1\n1,0,0,0\n# state,action,reward,next\n0,0,0,1\n"
    with pytest.raises(InputError, match="line 4"):
        estimate(write("log.csv", text))


@pytest.mark.parametrize("actions", [[["move-up", "move-down"]] * 2, [[-1, 1], [1, -1, 1]]])
def test_an_episode_is_no_step(actions):
    log = [{"s": ["x"] * len(a), "a": a, "next": ["x"] * len(a)} for a in actions]
    with pytest.raises(InputError, match="one joint step"):
        estimate(log, unseen="omit")


def test_groups_are_no_log():
    import pandas as pd

    with pytest.raises(InputError, match="expected a log"):
        estimate(pd.DataFrame(ring(9), columns=["s", "a", "next"]).groupby("s"))


def test_a_walk_that_pays_0_or_1_shows_the_order_of_its_columns():
    states = [k * k // 3 % 7 for k in range(60)]
    steps = [(x, k % 2, to, int(to == 5)) for k, (x, to) in enumerate(pairwise(states))]
    named = estimate(steps, columns="state,action,next,reward", unseen="stay")
    assert estimate(steps, unseen="stay") == named
    assert estimate([(x, a, r, to) for x, a, to, r in steps], unseen="stay") == named
    with pytest.raises(InputError, match="have no names"):
        estimate(steps[::7] * 3, unseen="stay")
