"""Labels that a log or a table keeps apart are never merged, and no part of it is dropped."""

import json
from fractions import Fraction as F

import numpy as np
import pytest

from exactmdp import InputError, estimate, load, load_reward

HEADER = "state,action,next,reward\n"
CORRIDOR = "X  ,go, X ,{}\n X ,go,  X,{}\n  X,go,  X,{}\n"


def records(states, nexts, **more):
    return [{"state": s, "action": "go", "next": t, **more} for s, t in zip(states, nexts)]


@pytest.mark.parametrize("more", [{}, {"done": np.array([False])}, {"reward": np.array([[0.5]])}])
@pytest.mark.parametrize("kind", [list, tuple])
def test_stacks_keep_their_nesting(kind, more):
    apart, stacked = kind([kind("A"), kind("B")]), kind([kind("AB")])
    model = estimate(records([apart, stacked], [stacked, stacked], **more))
    assert set(model.states) == {"((A), (B))", "((A, B))"}


def test_stacks_in_a_file(write):
    rows = records([[["A"], ["B"]], [["A", "B"]]], [[["A", "B"]]] * 2)
    rows = [row | {"reward": r} for row, r in zip(rows, (1, 0))]
    model = estimate(write("log.jsonl", "\n".join(map(json.dumps, rows))))
    assert model.rewards["((A), (B))"]["go"]["((A, B))"] == 1


@pytest.mark.parametrize(
    ("states", "nexts", "labels"),
    [
        ([0, [1]], [[1], [0]], {"0", "1"}),
        (list(np.float32([[[0]], [[1]]])), list(np.float32([[[1]], [[0]]])), {"0", "1"}),
        ([[[0, 1]], [[1, 0]]], [[[1, 0]], [[0, 1]]], {"(0, 1)", "(1, 0)"}),
        ([["A"], ["A", "B"]], [["A", "B"], ["A"]], {"(A)", "(A, B)"}),
    ],
)
def test_brackets_that_all_cells_have_are_taken_off(states, nexts, labels):
    assert set(estimate(records(states, nexts)).states) == labels


@pytest.mark.parametrize(
    "pair",
    [
        (["A"], [["A"]]),
        ([0, 1], [[0, 1]]),
        ([0, 1], [[0], [1]]),
        (("a, b", "c"), ("a", "b, c")),
        (["a, b"], ["a", "b"]),
    ],
)
def test_one_content_in_two_shapes_is_refused(pair):
    with pytest.raises(InputError, match=r"different ways|different vectors"):
        estimate(records(pair, pair[::-1]))


@pytest.mark.parametrize("repeats", [1, 9000])
@pytest.mark.parametrize("columns", ["_=done", "_=reward", {"_": ["rewards", "dones"]}])
def test_a_column_to_leave_out_must_exist(write, columns, repeats):
    text = "step,state,action,next,rewards,dones\n" + "0,x,go,y,1,0\n1,y,go,z,2,1\n" * repeats
    log = write("log.csv", text)
    with pytest.raises(InputError, match="such a column"):
        estimate(log, columns=columns, unseen="uniform")
    model = estimate(log, columns="_=dones,_=step", unseen="uniform")
    assert model.probability("z", "go", "x") == F(1, 3)


@pytest.mark.parametrize("repeats", [1, 4000])
@pytest.mark.parametrize("measured", [False, True])
@pytest.mark.parametrize(
    "rows", [CORRIDOR, CORRIDOR.replace(",", ", "), "X,go, X,{}\n X,go,X,{}\nX,go,X,{}\n"]
)
def test_spaces_that_set_states_apart(write, rows, measured, repeats):
    body = "".join(rows.format(k * measured / 8, 1, 0) for k in range(repeats))
    with pytest.raises(InputError, match="write ~ for each"):
        estimate(write("log.csv", HEADER + body))


def test_spaces_in_edge_lists(write):
    edges = "state,action,next,probability\n" + CORRIDOR.format(1, 1, 1)
    with pytest.raises(InputError, match="write ~ for each"):
        load(write("m.csv", edges), discount="1/2", normalize=True)
    assert len(load(write("m.csv", edges.replace(" ", "~")), discount="1/2").states) == 3


@pytest.mark.parametrize(
    "rows",
    [
        "a  ,go,bcd,1\nbcd,go,a  ,0\n",
        "  a,go,bcd,1\nbcd,go,  a,0\n",
        "a  ,go,bcd,1\nbcd,go,  a,0\n",
        "a,   go, bcd, 1\nbcd, go, a,   0\n",
        "a   , go , bcd , 1\nbcd , go , a   , 0\n",
        "a ,go,bcd,1\nbcd,go, a,0\na,go,bcd ,1\n",
    ],
)
def test_aligned_columns(write, rows):
    assert set(estimate(write("log.csv", HEADER + rows)).states) == {"a", "bcd"}


@pytest.mark.parametrize("name", ["env", "count"])
def test_the_named_index_of_series_is_a_column(name):
    pd = pytest.importorskip("pandas")
    steps = {name: [0, 0, 1, 1], "state": list("xyxy"), "action": "go", "next": list("yxxy")}
    frame = pd.DataFrame(steps).set_index(name)
    series = frame.to_dict("series")
    late = series | {"state": frame.state.reset_index(drop=True)}
    for log in frame, series, tuple(series.values()), late:
        with pytest.raises(InputError, match=name):
            estimate(log)
        assert estimate(log, columns=f"_={name}").probability("x", "go", "y") == F(1, 2)
    with pytest.raises(InputError, match="reset_index"):
        estimate(tuple(x.rename(None) for x in series.values()), columns="state,action,next")
    paid = frame.rename_axis("reward").to_dict("series")
    assert estimate(paid).rewards["x"]["go"]["x"] == 1


@pytest.mark.parametrize("to", ["# . A", ". # A"])
@pytest.mark.parametrize(("last", "read"), [("reward", estimate), ("probability", load)])
def test_a_wall_is_no_comment(write, to, last, read):
    text = f"state,action,next,{last}\n# A .,right,{to},1\n{to},right,{to},1\n"
    with pytest.raises(InputError, match=r"line 2.*apostrophe"):
        read(write("t.csv", text), discount="1/2")
    text = text.replace("\n#", "\n'#").replace(",#", ",'#")
    assert set(read(write("t.csv", text), discount="1/2").states) == {"# A .", to}


def test_a_row_may_be_commented_out(write):
    assert estimate(write("log.csv", HEADER + "# y,go,x,1\nx,go,x,0\n")).states == ("x",)


def test_discounts_are_no_counts():
    with pytest.raises(InputError, match="discounts") as refused:
        estimate(records("xy", "yx", discounts=1.0))
    assert "normalize" not in str(refused.value)


def test_spaces_in_a_file_of_rewards(write):
    model = load(write("m.csv", "state,action,next,probability\nX,a,X,1\nX,b,X,1\n"), discount=0.5)
    with pytest.raises(InputError, match="write ~ for each"):
        load_reward(write("r.csv", "state,action,reward\nX ,a,1\n X,b,2\n"), model)
