"""A log comes in a known container, and its labels and rewards lose nothing on the way in."""

import copy
import csv
import itertools
import sqlite3
from collections import deque
from contextlib import closing
from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest

from exactmdp import InputError, estimate

STEPS = [("a", "go", "b"), ("b", "go", "c"), ("c", "go", "a")]
NAMES = ("state", "action", "next")
BIG = 2**60


def swapping(x, y):
    return {"state": [x, y], "action": ["go", "go"], "next": [y, x]}


def test_the_known_containers_agree():
    steps = STEPS * 100
    lines = list(map(",".join, steps))
    logs = [tuple(steps), deque(steps), iter(deque(steps)), (x for x in steps), np.array(steps)]
    logs += [zip(*zip(*steps)), itertools.chain(steps), csv.reader(lines)]
    logs += [csv.DictReader(lines, NAMES), pd.DataFrame(steps, columns=NAMES).itertuples(False)]
    for log in logs:
        model = estimate(log)
        assert model == estimate(STEPS)
        assert "counted 300 steps" in model.notes[-1]


def test_a_series_is_refused_and_its_mapping_is_read():
    series = pd.Series({**swapping("a", "b"), "terminated": [0, 0]})
    for log in series, {"log": series}, pd.Series(STEPS, index=["calm", "calm", "windy"]):
        with pytest.raises(InputError, match="pass a list"):
            estimate(log)
    assert estimate(series.to_dict()).rewards is None


def test_a_cursor_is_refused_and_its_frame_is_read():
    query = "select 'b' as next, 'go' as action, 'a' as state, 1 as done"
    with closing(sqlite3.connect(":memory:")) as connection:
        with pytest.raises(InputError, match="read_sql"):
            estimate(connection.execute(query))
        assert estimate(pd.read_sql(query, connection)).terminal == {"b"}


@pytest.mark.parametrize("kind", [list, np.array])
def test_a_state_that_is_changed_in_place_is_refused(kind):
    def walk():
        position = kind([0, 0])
        for k in range(1, 10):
            before = kind(position)
            position[0] = k % 3
            yield {"state": before, "action": "go", "next": position}

    with pytest.raises(InputError, match="changed in place"):
        estimate(walk())
    assert estimate(map(copy.deepcopy, walk())).row("(0, 0)", "go") == {"(1, 0)": 1}


@pytest.mark.parametrize(
    "pair",
    [
        *[("0_1", "0.0_1"), ("0,1", "0.0,1.0"), ("0|1", "0.0|1.0"), ("s1", "s1.0")],
        *[("0.3_1", "0.30000000000000004_1"), ("0_1", "5.5e-17_1"), ("x0y1", "x-0.0y1.0")],
        *[("s-0", "s-0.0"), ("1-0", "1.0-0.0"), ("2x3", "2.0x3.0"), ("12_0", "12_False")],
        *[("S(n=12, ace=0)", "S(n=12, ace=False)"), ("S(n=1)", "S(n=np.int64(1))")],
        ("S(ace=True)", "S(ace=np.True_)"),
    ],
)
def test_a_value_spelt_in_two_ways_within_a_label_is_refused(pair):
    with pytest.raises(InputError, match="written in different ways"):
        estimate(swapping(*pair))


@pytest.mark.parametrize(
    "pair",
    [("a0e12", "a0e34"), ("room.1", "room.10"), ("1-0", "10-0"), ("x-1.0", "x1.0"), ("0_1", "1_0")],
)
def test_different_joined_labels_are_kept(pair):
    assert estimate(swapping(*pair)).row(pair[0], "go") == {pair[1]: 1}


@pytest.mark.parametrize("mark", ";\t")
def test_a_point_that_could_group_thousands_is_refused(write, mark):
    text = "state,action,next\n1,go,1.000\n1.000,go,1\n"
    assert estimate(write("log.csv", text)).states == ("1",)
    text = text.replace(",", mark)
    with pytest.raises(InputError, match="could be 1 or 1000"):
        estimate(write("log.csv", text))
    assert estimate(write("log.csv", text.replace(".", ""))).states == ("1", "1000")
    assert estimate(swapping("0.000", "1.000")).states == ("0", "1")


@pytest.mark.parametrize("dtype", ["Int64", "UInt64", "category"])
def test_large_integers_beside_a_gap_stay_whole(dtype):
    to = pd.Series(pd.array([BIG + 1, BIG, None], dtype="Int64")).astype(dtype)
    log = {"state": [BIG, BIG + 1, BIG + 1], "action": "go", "next": to, "terminated": [0, 0, 1]}
    assert estimate(pd.DataFrame(log)).row(BIG, "go") == {str(BIG + 1): 1}


@pytest.mark.parametrize(
    "label", [2.0**53, -(2.0**53) - 2, np.float32(2**24), "1.23457E+11", "1.152921504606847e+18"]
)
def test_a_label_that_could_be_rounded_is_refused(label):
    with pytest.raises(InputError, match="lost its last digits"):
        estimate(swapping(label, 0))
    assert estimate(swapping(2.0**53 - 1, 0)).row(0, "go") == {str(2**53 - 1): 1}


@pytest.mark.parametrize("size", [2, 1200])
def test_a_duration_is_a_time_and_no_reward(size):
    spans = np.arange(size).astype("m8[D]").astype("m8[ns]")
    log = {"state": [0] * size, "action": [0] * size, "next": [0] * size}
    for rewards in spans, list(spans), pd.Series(spans):
        with pytest.raises(InputError, match="duration"):
            estimate({**log, "reward": rewards})
    model = estimate({**log, "time": spans, "reward": spans / np.timedelta64(1, "D")})
    assert model.rewards["0"]["0"]["0"] == F(size - 1, 2)


def test_a_duration_is_no_label():
    with pytest.raises(InputError, match="duration"):
        estimate(swapping(np.timedelta64(1, "ns"), np.timedelta64(1, "s")))
