"""Logs that have two readings are refused, and the advice gives each."""

import json
import re
from collections import namedtuple
from enum import IntEnum
from fractions import Fraction as F
from itertools import permutations

import numpy as np
import pytest

from exactmdp import InputError, Kernel, convert, estimate, load, solve

DONE = "state,action,next,done"


def values(model):
    return list(solve(model, discount="1/2").values.values())


def advice(log, **options):
    with pytest.raises(InputError) as refused:
        estimate(log, **options)
    return re.findall(r'columns="([^"]*)"', str(refused.value))


@pytest.mark.parametrize("flags", [("False", "True"), ("0", "1")])
@pytest.mark.parametrize("repeats", [1, 5000])
def test_t_may_mean_terminal(write, flags, repeats):
    log = write("log.csv", "t,s,a,r,s2\n" + "{},x,go,0,y\n{},y,go,1,x\n".format(*flags) * repeats)
    left_out, *_, ending = advice(log)
    assert values(estimate(log, columns=left_out)) == [F(2, 3), F(4, 3)]
    assert values(estimate(log, columns=ending)) == [F(1, 2), 1, 0]


@pytest.mark.parametrize(
    "words",
    [
        ("", "done"),
        ("running", "terminated"),
        ("MID", "LAST"),
        ("ok", "forbidden"),
        ("ok", "blocked"),
        ("", "game over"),
        ("running", "terminate"),
        ("bonus", "penalty"),
        ("gain", "loss"),
        ("+", "-"),
        ("{}", "{'terminated': True}"),
    ],
)
def test_a_column_of_words_may_end_forbid_or_give_a_sign(write, words):
    text = "s,a,next,status\nx,go,y,{}\ny,go,x,{}\n".format(*words)
    edges = (
        text.replace("next,", "next,p,").replace("y,go,x,", "y,go,x,1,").replace("go,y,", "go,y,1,")
    )
    for read, content in (estimate, text), (load, edges):
        with pytest.raises(InputError, match='"status" could change the answer'):
            read(write("log.csv", content))


def test_done_on_a_loop_may_be_a_time_limit():
    loops = [("x", "go", "x", False), ("x", "go", "x", True)]
    for log in loops, [*loops, ("x", "mv", "y", False)], [("w", "go", "x", False), loops[1]]:
        assert advice(log, unseen="stay", columns=DONE) == ["state,action,next,terminated"]
    assert estimate(loops, columns="s,a,next,terminated").row("x", "go")["__end__"] == F(1, 2)
    assert estimate([("w", "go", "x", True), loops[1]], columns=DONE).ends == {"x"}


def test_a_state_that_pays_as_the_episode_ends_is_no_end():
    log = [{"s": "in", "a": "quit", "next": "in", "r": 10, "terminated": True}]
    assert values(estimate(log)) == [10, 0]


def test_a_state_is_not_terminal_if_an_episode_goes_on_there():
    log = [("x", "go", "y", False), ("y", "go", "z", False), ("x", "go", "z", True)]
    with pytest.raises(InputError, match='state "z": the log never shows'):
        estimate(log, columns="s,a,next,terminated")


@pytest.mark.parametrize("flag", [(), (False,)])
def test_a_third_column_of_floats_may_be_the_reward(flag):
    log = [(*step, *flag) for step in [(0, 0, 0.0), (1, 0, 1.0), (0, 1, 1.0), (1, 1, 0.0)]]
    (order,) = advice(log)
    assert estimate(log, columns=order).row(0, 1) == {"1": 1}


def test_a_fifth_column_may_be_the_next_action():
    log = [("x", 0, 1, "y", 0), ("y", 0, 1, "x", 1), ("x", 1, 0, "x", 0), ("y", 1, 0, "y", 0)]
    for rows in permutations(log):
        _, sarsa = advice(list(rows))
        assert values(estimate(rows, columns=sarsa)) == [2, 2]
    episodes = [("x", 0, 1, "x", 0), ("x", 1, 1, "z", 1)]
    assert estimate(episodes, columns=advice(episodes)[0]).terminal == {"z"}
    assert estimate([(*x[:4], bool(x[4])) for x in episodes]).terminal == {"z"}


@pytest.mark.parametrize(("label", "twin"), [("y", "Y"), ("1", "1.0"), ("a b", "a_b")])
def test_a_stray_spelling_is_no_absorbing_state(label, twin):
    log = [("end", "go", label), (label, "go", "end"), ("end", "go", twin)]
    with pytest.raises(InputError, match=r"one state or two|one label, spelt in several ways"):
        estimate(log, unseen="stay", columns="s,a,next")


def test_twins_that_are_used_side_by_side_are_kept_with_a_note():
    model = estimate([("Aa", "go", "aa"), ("aa", "go", "aa"), ("Aa", "go", "Aa")])
    assert model.states == ("Aa", "aa")
    assert any('kept "Aa", "aa" apart' in note for note in model.notes)


def test_rewards_are_not_taken_for_costs_unasked():
    like = convert({"transitions": {"x": {"a": {"x": 1}}}, "objective": "minimize"})
    for log in [{"s": "x", "a": "a", "next": "x", "reward": -1}], [("x", "a", "x", -1)]:
        (as_costs,) = advice(log, like=like)
        assert estimate(log, like=like, columns=as_costs).minimize


BOTH_FLAGS = "0,0,1,1,False,False\n1,0,0,0,False,False\n1,1,1,0,True,True\n0,1,0,0,False,False\n"


@pytest.mark.parametrize("repeats", [1, 2000])
@pytest.mark.parametrize(
    ("header", "placed"),
    [
        ("", "state,action,reward,next,done,truncated"),
        ("", "s,a,r,next_state,dones,timeout"),
        ("s,a,r,s',done,limit\n", "truncated=limit"),
        ("s,a,r,s',done,limit\n", "state,action,reward,next,done,truncated"),
    ],
)
def test_placing_the_flags_does_not_say_what_done_means(write, header, placed, repeats):
    log = write("log.csv", header + BOTH_FLAGS * repeats)
    terminated, either = advice(log, columns=placed)
    assert estimate(log, columns=terminated).row(1, 1) == {"__end__": 1}
    assert estimate(log, columns=either).row(1, 1) == {"0": 1}


@pytest.mark.parametrize(
    ("header", "placed"),
    [
        ("", "state,action,reward,next,done,truncated"),
        ("", "state,action,reward,next,terminated_or_truncated,truncated"),
        ("s,a,gain,s',done,truncated\n", "reward=gain"),
        ("s,a,gain,s',done,truncated\n", {"reward": "gain", "terminated_or_truncated": "done"}),
    ],
)
def test_placing_the_rewards_does_not_make_them_costs(write, header, placed):
    rows = {"0": {"0": {"1": 1}, "1": {"0": 1}}, "1": {"0": {"0": 1}, "1": {"0": 1}}}
    like = convert({"states": ["0", "1"], "transitions": rows, "objective": "minimize"})
    log = write("log.csv", header + BOTH_FLAGS)
    (as_costs,) = advice(log, like=like, columns=placed)
    assert ("terminated_or" in as_costs) == ("terminated_or" in str(placed))
    model = estimate(log, like=like, columns=as_costs)
    assert model.minimize and model.rewards["0"]["0"]["1"] == 1
    with pytest.raises(InputError, match="cost"):
        estimate(log, like=like.replace(minimize=False), columns=as_costs)


def test_the_command_asks_for_the_order_and_then_for_the_meaning(run, write):
    given = "estimate", write("log.csv", BOTH_FLAGS), "--discount", "1/2"
    _, placed = re.findall(r"--columns ([\w,]*\w)", run(*given).stderr)
    meanings = re.findall(r"--columns ([\w,]*\w)", run(*given, "--columns", placed).stderr)
    results = [run(*given, "--columns", meaning) for meaning in meanings]
    assert [(x.exit_code, "__end__" in x.stdout) for x in results] == [(0, True), (0, False)]


def test_a_column_named_cost_holds_costs():
    like = convert({"transitions": {"x": {"a": {"x": 1}}}, "objective": "minimize"})
    log = [{"From": "x", "a": "a", "next": "x", "cost": 2}]
    for columns in "state=From,reward=cost", "state=From,cost=cost", "From,a,next,cost":
        assert estimate(log, like=like, columns=columns).rewards["x"]["a"]["x"] == 2


@pytest.mark.parametrize(
    ("buy", "sell"),
    [
        (namedtuple("Buy", "n")(1), namedtuple("Sell", "n")(1)),
        (IntEnum("Buy", "ONE").ONE, IntEnum("Sell", "ONE").ONE),
    ],
)
def test_equal_values_of_two_classes_are_not_merged(buy, sell):
    log = [("x", buy, "y"), ("x", sell, "x"), ("y", buy, "y"), ("y", sell, "x")]
    with pytest.raises(InputError, match=r"actions differ in their class.*Buy.*Sell"):
        estimate(log)
    assert estimate([(s, type(a).__name__, to) for s, a, to in log]).row("x", "Buy") == {"y": 1}


def test_fields_in_two_orders_are_refused():
    pd = pytest.importorskip("pandas")
    makers = [
        pd.Series,
        lambda x: namedtuple("State", x)(**x),
        lambda x: np.array(tuple(x.values()), [(name, int) for name in x]),
    ]
    for make in makers:
        state, swapped = make({"x": 0, "y": 1}), make({"y": 1, "x": 0})
        with pytest.raises(InputError, match="one order of fields"):
            estimate([{"s": state, "a": "go", "next": swapped}])
        assert estimate([{"s": state, "a": "go", "next": state}]).states == ("(0, 1)",)
    states = np.array([(0, 1)], [("x", int), ("y", int)])
    with pytest.raises(InputError, match="fields in different orders"):
        estimate({"s": states, "a": ["go"], "next": states[["y", "x"]]})
    assert estimate({"s": states, "a": ["go"], "next": states}).states == ("(0, 1)",)


def test_an_address_is_no_label(write):
    text = "state,action,next\n{0},go,{1}\n{1},go,{0}\n"
    addresses = (f"<__main__.State object at 0x7fd69883{x}>" for x in ("3a90", "3b50"))
    with pytest.raises(InputError, match="address in memory"):
        estimate(write("log.csv", text.format(*addresses)))
    assert len(estimate(write("log.csv", text.format("State(1)", "State(2)"))).states) == 2


@pytest.mark.parametrize("info", ["{}", "{'prob': 1}"])
def test_the_pair_from_a_reset_is_no_second_state(write, info):
    text = f"state,action,next\n\"('low', {info})\",go,high\nhigh,go,low\nlow,go,low\n"
    with pytest.raises(InputError, match="written in different ways"):
        estimate(write("log.csv", text))


def test_one_record_to_a_line(write):
    log = [{"s": "x", "a": "go", "next": to} for to in "xyy"] + [{"s": "y", "a": "go", "next": "x"}]
    text = "\ufeff" + "\r\n".join(map(json.dumps, log)) + "\r\n\r\n"
    assert estimate(write("log.jsonl", text)) == estimate(log)


def test_a_stray_spelling_is_no_action():
    log = [("x", "GO", "y"), ("y", "go", "x"), ("x", "go", "x")]
    with pytest.raises(InputError, match='"GO", "go" one label'):
        estimate(log, unseen="stay")


STEPS = [(0, 0, 1), (1, 0, 0), (1, 0, 1), (2, 0, 2)]
COLUMNS = dict(zip(("state", "action", "next"), map(list, zip(*STEPS))))


def test_names_that_an_object_carries_are_obeyed(write):
    import pandas as pd

    frame = pd.DataFrame(COLUMNS)[["next", "action", "state"]]
    Back, Forth = (namedtuple("Step", x) for x in ("next action state", "state action next"))
    forms = [
        Back(*(frame[x].to_numpy() for x in frame)),
        tuple(frame[x] for x in frame),
        tuple(map(pd.Series, COLUMNS.values())),
        frame.set_index("state"),
        np.array(STEPS).view(np.matrix),
        write("log.json", frame.to_json(orient="index")),
    ]
    for form in forms:
        assert estimate(form) == estimate(STEPS), form
    for rows in (
        [Forth(*STEPS[0]), *(Back(*step[::-1]) for step in STEPS[1:])],
        [row for _, row in frame.iterrows()],
        list(frame.to_records(index=False)),
    ):
        with pytest.raises(InputError, match="Give each as a dict"):
            estimate(rows)
    assert estimate([dict(row) for _, row in frame.iterrows()]) == estimate(STEPS)
    assert values(estimate(frame.assign(r=3).set_index("r"))) == [6, 6, 6]


def test_a_masked_cell_is_empty():
    with pytest.raises(InputError, match="row 2: reward: the cell is empty"):
        estimate(COLUMNS | {"reward": np.ma.array([1, 9, 1, 1], mask=[0, 1, 0, 0])})


@pytest.mark.parametrize(
    "log",
    [
        tuple(COLUMNS.values()),
        tuple(zip(*STEPS)),
        list(map(np.array, COLUMNS.values())),
        dict(enumerate(COLUMNS.values())),
    ],
)
def test_a_few_short_lists_may_be_steps_or_columns(log):
    with pytest.raises(InputError, match="3 steps or 3 columns"):
        estimate(log)
    assert estimate(log, columns="s,a,next") == estimate(STEPS)


def test_a_few_wide_rows_are_not_turned():
    with pytest.raises(InputError, match="the 4 columns have no names"):
        estimate([(*step, 1) for step in STEPS[:3]], columns="s,a,next")
    rows = [[*step, 0, 1, 0, 1, 0] for step in STEPS]
    assert estimate(rows, columns="s,a,next,_,_,_,_,_") == estimate(STEPS)


@pytest.mark.parametrize(
    ("log", "message"),
    [
        ({"next_action_state": STEPS}, "could say how to read"),
        ({"columns": list(COLUMNS), "data": STEPS}, "no column gives"),
        ([STEPS[:3], STEPS[1:], STEPS[::-1][:3]], "episodes"),
        ([("x", "y", "go"), ("y", "x", "go")], "no step starts from"),
        ([("x", "go", 1), ("y", "go", 0)], "could be a reward"),
        (COLUMNS | {"state": np.eye(3)[COLUMNS["state"]]}, "written in different ways"),
        ([(0, 0, True), (1, 0, False)], "written unlike"),
        (COLUMNS | {"done": [0, 0, 0, 1], "terminated": [None] * 4}, "neither"),
    ],
)
def test_logs_that_may_mean_something_else(log, message):
    with pytest.raises(InputError, match=message):
        estimate(log, unseen="stay")


@pytest.mark.parametrize(
    ("name", "harmless", "doubtful"),
    [
        ("info", None, [{}, {"TimeLimit.truncated": True}]),
        ("infos", None, [{}, {"final_observation": 2}]),
        ("env_id", [1, 1], ["Lake", "Taxi"]),
        ("t", [0, 2], ["MID", "LAST"]),
        ("episode_starts", None, [0, 1]),
        ("return", None, [0, 5]),
        ("mask", None, [1, 0]),
    ],
)
def test_bookkeeping_that_could_matter(name, harmless, doubtful):
    log = COLUMNS | {name: doubtful * 2}
    assert estimate(log, columns=advice(log)[0]) == estimate(STEPS)
    if harmless:
        assert estimate(COLUMNS | {name: harmless * 2}) == estimate(STEPS)


@pytest.mark.parametrize("columns", ["reward=gain", "terminated=end", "state,action", "reward"])
def test_columns_is_obeyed_or_refused(write, columns):
    for log in COLUMNS, write("log.csv", "state,action,next\n0,0,0\n"):
        with pytest.raises(InputError, match="columns="):
            estimate(log, columns=columns)


@pytest.mark.parametrize("header", ["von,tat,nach", "begin,move,end"])
@pytest.mark.parametrize("repeats", [2, 9000])
def test_an_unknown_header_is_no_step(write, header, repeats):
    log = write("log.csv", f"{header}\n" + "x,go,end\nend,go,x\n" * repeats)
    with pytest.raises(InputError, match="no column gives"):
        estimate(log, unseen="stay")


CHAIN = Kernel({x: {"go": {x: "1/2", y: "1/2"}} for x, y in ("ab", "bc", "cz")} | {"z": {}}, "1/2")
WALK = [(x, "go", to, to == "z", False) for x, y in ("ab", "bc", "cz") for to in (x, y)]


@pytest.mark.parametrize("like", [None, CHAIN])
@pytest.mark.parametrize(
    "resets",
    [
        [("b", "go", "a", False, True), *WALK[:4], ("c", "go", "a", False, True)],
        [("a", "go", "c", False, True), ("c", "go", "b", False, True)],
        [("z", "go", "a", False, False), ("b", "go", "c", False, True)],
    ],
)
def test_a_reset_at_a_time_limit_is_no_move(like, resets):
    Step = namedtuple("Step", "s a next terminated truncated")
    log = [Step(*step) for step in WALK + resets]
    assert advice(log, like=like) == ["_=truncated"]
    assert estimate(log, like=like, columns="_=truncated") == estimate(
        log, like=like, columns="s,a,next,terminated,_"
    )
    assert estimate([*log[:6], *(x._replace(truncated=True) for x in log[:6])], like=like)


def test_a_reset_that_is_done_is_no_time_limit():
    log = [(*step[:2], "a" if step[3] else step[2], step[3]) for step in WALK]
    assert advice(log, like=CHAIN, columns=DONE) == ["state,action,next,_"]


def test_a_model_that_may_end_settles_only_what_it_can():
    like = Kernel({"x": {"go": {"x": "1/2", "__end__": "1/2"}}, "__end__": {}}, "1/2")
    log = [("x", "go", "x", False), ("x", "go", "x", True)]
    with pytest.raises(InputError, match="the end or a time limit"):
        estimate(log, like=like, columns=DONE)
    assert estimate(log, like=like, columns="s,a,next,terminated") == like
    with pytest.raises(InputError, match='unknown state "X"'):
        estimate([("x", "go", "x"), ("x", "go", "X")], like=like)


@pytest.mark.parametrize(
    "given", ["--snap=0.1", "--normalize", "--axes=SAS", "--set=p=1", "--terminal-reward=once"]
)
def test_an_option_with_no_effect_is_refused(run, given):
    done = run("estimate", "-", given, stdin="s,a,next\nx,go,x\n")
    assert done.exit_code == 2
    assert given.partition("=")[0] in done.stderr


@pytest.mark.parametrize(
    "header", [("state", "next_state", "action"), ("s", "a", "s'"), ("von", "tat", "nach")]
)
def test_a_header_in_a_list_is_no_step(write, header):
    rows = [header, *STEPS]
    jsonl = write("log.jsonl", "\n".join(map(json.dumps, rows)))
    for log in rows, write("log.json", rows), jsonl, np.array(rows):
        with pytest.raises(InputError, match=r"row 1: .* could be a header"):
            estimate(log, unseen="stay")
    assert estimate([dict(zip(COLUMNS, step)) for step in rows[1:]]) == estimate(rows[1:])


@pytest.mark.parametrize("repeats", [1, 9000])
@pytest.mark.parametrize(
    "second", ["ep,next,action,state", "\ufeffep,state,action,next", "state,action,next,ep"]
)
def test_a_second_header_is_no_step(write, second, repeats):
    rows = "7,0,0,1\n7,1,0,0\n" * repeats
    log = write("log.csv", f"ep,state,action,next\n{rows}{second}\n{rows}")
    if second.startswith("\ufeff"):
        log = write("log.csv", re.sub("ep,|7,", "", f"state,action,next\n{rows}{second}\n{rows}"))
    with pytest.raises(InputError, match=f"line {2 * repeats + 2}: .* could be a header"):
        estimate(log, unseen="stay", columns=None if "\ufeff" in second else "_=ep")


def test_labels_may_be_the_names_of_columns():
    chain = [(f"s{k}", "a", f"s{min(k + 1, 6)}") for k in range(7)]
    for log in chain, chain[::-1]:
        assert estimate(log).row("s1", "a") == {"s2": 1}
    assert estimate([("s", "a", "t"), ("t", "a", "s")]).states == ("s", "t")
    assert estimate([("s", "a", "s2"), ("s2", "a", "s")]).row("s", "a") == {"s2": 1}
    with pytest.raises(InputError, match="could be a header"):
        estimate([("s", "a", "s2"), ("s1", "a", "s2"), ("s2", "a", "s1")])
    like = Kernel({"s": {"a": {"s2": 1}}, "s2": {}, "x": {"b": {"x": 1}}}, "1/2")
    assert estimate([("s", "a", "s2"), ("x", "b", "x")], like=like) == like


MAY_END = Kernel(
    {"x": {"go": {"x": "1/2", "__end__": "1/2"}}, "y": {"go": {"x": 1}}, "__end__": {}}, "1/2"
)


@pytest.mark.parametrize("flag", ["terminated", "done"])
def test_a_column_of_false_ends_nothing(write, flag):
    log = write("log.csv", f"state,action,next,{flag}\nx,go,y,False\ny,go,x,False\n")
    assert estimate(log, like=MAY_END).row("x", "go") == {"y": 1}


def test_done_is_in_doubt_only_where_it_is_truncated(write):
    text = "state,action,next,done,truncated\nx,go,x,0,0\ny,go,x,0,0\n"
    model = estimate(write("log.csv", text + "y,go,x,1,0\ny,go,x,1,1\n"), like=MAY_END)
    assert model.row("y", "go") == {"x": F(2, 3), "__end__": F(1, 3)}
    text += "y,go,,1,1\n"
    with pytest.raises(InputError, match="no next state could be the end or a time limit"):
        estimate(write("log.csv", text), like=MAY_END)
    model = estimate(write("log.csv", text.replace("done", "terminated")), like=MAY_END)
    assert model.row("y", "go") == {"x": F(1, 2), "__end__": F(1, 2)}
    assert (
        estimate(write("log.csv", text.replace(",,", ",x,")), like=MAY_END).row("y", "go")["x"] == 1
    )


def test_the_column_before_a_flag_may_be_the_reward(write):
    rows = [(0, 0, 0, False), (1, 0, 0, False), (2, 0, 10, True)]
    for log in rows, write("log.csv", "0,0,0,False\n1,0,0,False\n2,0,10,True\n"):
        (order,) = advice(log)
        assert estimate(log, columns=order).terminal == {"10"}
    rows = [(0, 0, -1, 0), (1, 0, -1, 0), (2, 0, -5, 1)]
    (order,) = advice(rows)
    assert estimate(rows, columns=order).row(2, 0) == {"1": 1}


@pytest.mark.parametrize("word", ["NA", "NaN", "nan", "None", "null", "NULL"])
def test_a_word_for_a_missing_value_is_no_state(write, word):
    def read(rows, **options):
        return estimate(write("log.csv", "state,action,next,terminated\n" + rows), **options)

    rows = "1,go,2.0,0\n2,go,1.0,0\n"
    assert read(f"{rows}1,go,{word},1\n") == read(f"{rows}1,go,,1\n")
    with pytest.raises(InputError, match=r"line 4: the next state is missing.*rename it"):
        read(f"{rows}1,go,{word},0\n", unseen="stay")
    with pytest.raises(InputError, match=r"line 3: action: .* could be a missing value"):
        read(f"1,0,1,0\n1,{word},1,0\n")
    regions = read(f"EU,go,{word},0\n{word},go,EU,0\n")
    assert regions.row("EU", "go") == {word: 1}
    assert read(f"EU,go,{word},0\n", like=regions, unseen="stay").row("EU", "go") == {word: 1}


def test_the_states_where_done_is_an_end_are_named():
    model = estimate([("x", "go", "y", True)], columns=DONE)
    assert any('never for a time limit, at "y"' in note for note in model.notes)


@pytest.mark.parametrize(
    ("label", "twin"),
    [
        *(("(0, 0)", x) for x in ("[0, 0]", "[0 0]", "[0. 0.]", "(0,0)", "(np.int64(0), 0)")),
        *(("1", x) for x in ("1.0", "[1]", "tensor(1)", "array([1])")),
    ],
)
def test_two_ways_to_print_a_value_are_not_two_labels(label, twin):
    log = [(label, "go", "x"), ("x", "go", twin), (twin, "go", twin)]
    with pytest.raises(InputError, match="one label, spelt in several ways"):
        estimate(log)
    assert len(estimate([[label if x == twin else x for x in step] for step in log]).states) == 2


def test_a_discount_above_a_log_is_not_overruled_by_a_model(write):
    log = write("log.csv", "gamma,0.9\nstate,action,next\nx,go,x\ny,go,x\n")
    with pytest.raises(InputError, match="Give the discount with discount"):
        estimate(log, like=MAY_END)
    assert estimate(log, like=MAY_END, discount="0.9").discount == F(9, 10)


def test_a_move_of_the_model_is_no_reset():
    like = Kernel({"x": {"go": {"y": 1}}, "y": {"go": {"x": "1/2", "y": "1/2"}}}, "1/2")
    log = [("x", "go", "y", False), ("y", "go", "x", True), ("y", "go", "y", True)]
    assert estimate(log, like=like, columns=DONE) == like


@pytest.mark.parametrize("repeats", [1, 5000])
@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("order", ["state,action,next", "state,action,next,reward"])
def test_the_numbers_that_pandas_gives_columns_are_no_step(write, repeats, index, order):
    import pandas as pd

    names = order.split(",")
    rows = [(*step, 0.5)[: len(names)] for step in STEPS] * repeats
    log = write("log.csv", pd.DataFrame(rows).to_csv(index=index))
    for columns in None, "_," * index + order:
        with pytest.raises(InputError, match=r"pandas|have no names"):
            estimate(log, columns=columns)
    named = write("log.csv", pd.DataFrame(rows, columns=names).to_csv(index=index))
    assert estimate(named) == estimate(rows)
