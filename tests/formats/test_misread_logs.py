"""Logs that have two readings are refused, and the advice gives each."""

import json
import re
from fractions import Fraction as F

import pytest

from exactmdp import InputError, convert, estimate, load, solve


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
    assert estimate(loops).ends == {"x"}
    with pytest.raises(InputError, match="others go on"):
        estimate([*loops, ("x", "mv", "y", False)], unseen="stay")


@pytest.mark.parametrize("flag", [(), (False,)])
def test_a_third_column_of_floats_may_be_the_reward(flag):
    log = [(*step, *flag) for step in [(0, 0, 0.0), (1, 0, 1.0), (0, 1, 1.0), (1, 1, 0.0)]]
    (order,) = advice(log)
    assert estimate(log, columns=order).row(0, 1) == {"1": 1}


def test_a_fifth_column_may_be_the_next_action():
    log = [("x", 0, 1, "y", 0), ("y", 0, 1, "x", 1), ("x", 1, 0, "x", 0), ("y", 1, 0, "y", 0)]
    _, sarsa = advice(log)
    assert values(estimate(log, columns=sarsa)) == [2, 2]
    episodes = [("x", 0, 1, "x", 0), ("x", 1, 1, "z", 1)]
    assert estimate(episodes).terminal == {"z"}


@pytest.mark.parametrize(("label", "twin"), [("y", "Y"), ("1", "1.0"), ("a b", "a_b")])
def test_a_stray_spelling_is_no_absorbing_state(label, twin):
    log = [("end", "go", label), (label, "go", "end"), ("end", "go", twin)]
    with pytest.raises(InputError, match="one label, spelt in several ways"):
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


def test_one_record_to_a_line(write):
    log = [{"s": "x", "a": "go", "next": to} for to in "xyy"] + [{"s": "y", "a": "go", "next": "x"}]
    text = "\ufeff" + "\r\n".join(map(json.dumps, log)) + "\r\n\r\n"
    assert estimate(write("log.jsonl", text)) == estimate(log)


def test_a_stray_spelling_is_no_action():
    log = [("x", "GO", "y"), ("y", "go", "x"), ("x", "go", "x")]
    with pytest.raises(InputError, match='"GO", "go" one label'):
        estimate(log, unseen="stay")
