"""A second way to print a label is no new state, and a key that announces costs is not skipped."""

import csv

import pytest

from exactmdp import InputError, convert, load

PAIRS = [
    *(("x", "x\u200b"), ("x", "\ufeffx"), ("x", "'x'"), ("low-1", "low\u20131"), ("-1", "\u22121")),
    *(("0.5", "1/2"), ("1", "np.int64(1)"), ("(0, 1)", "[0, 1]"), ("(0, 1)", "(0.0, 1.0)")),
    *(
        ("(0, 1)", "(np.int64(0), np.int64(1))"),
        ("c1", "\u04411"),
        ("x", "<b>x</b>"),
        ("B", "\u0412"),
    ),
]
MODEL = {"transitions": {"x": {"go": {"x": 1}}}, "rewards": {"x": 1}}


def edge_list(folder, *rows):
    path = folder / "edges.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("from", "action", "to", "p"), *((*row, 1) for row in rows)])
    return path


@pytest.mark.parametrize(("one", "other"), PAIRS)
def test_halves_of_one_state_are_refused(tmp_path, one, other):
    with pytest.raises(InputError, match="one state or two"):
        load(edge_list(tmp_path, (one, "wait", one), (other, "work", one)))
    with pytest.raises(InputError, match="spelt two ways"):
        convert({"transitions": {one: {"wait": {one: 1}}, other: {"work": {one: 1}}}})


@pytest.mark.parametrize(("one", "other"), PAIRS)
def test_rows_can_show_like_labels_to_be_distinct(tmp_path, one, other):
    assert len(load(edge_list(tmp_path, (one, "go", other), (other, "go", one))).states) == 2


@pytest.mark.parametrize(("one", "other"), [("s", "s'"), ("0/2", "0/3"), ("(1,10)", "(1,1)")])
def test_unlike_labels_need_no_proof(tmp_path, one, other):
    assert len(load(edge_list(tmp_path, (one, "wait", one), (other, "work", one))).states) == 2


def test_a_set_of_states_is_no_state(tmp_path):
    with pytest.raises(InputError, match="stand for several"):
        load(edge_list(tmp_path, ("x", "go", "y"), ("y", "go", "x"), ("{x,y}", "sell", "x")))


@pytest.mark.parametrize("extra", [{"reward_type": "penalty"}, {"units": "cost"}], ids=str)
def test_a_key_that_announces_costs_needs_the_objective(extra):
    with pytest.raises(InputError, match="If these are costs"):
        convert(MODEL | extra)
    assert convert(MODEL | extra | {"objective": "minimize"}).minimize


@pytest.mark.parametrize("extra", [{"type": "CTMDP"}, {"metadata": {"type": "SMDP"}}], ids=str)
def test_continuous_time_is_refused(extra):
    with pytest.raises(InputError, match="discrete time"):
        convert(MODEL | extra)


@pytest.mark.parametrize(
    "table",
    [
        "state,action,next,probability,-reward\nx,a,x,1,1\nx,b,x,1,9\n",
        "state,action,next,probability,reward\nx,a,x,1,1\nx.,b,x,1,9\n",
    ],
)
def test_a_stray_mark_is_not_passed_over(table, run, write):
    assert run("solve", write("m.csv", table), "--discount", "1/2").exit_code == 2


def test_text_is_no_switch():
    from exactmdp import example, solve

    with pytest.raises(InputError, match="True or False"):
        solve(example("taxicab"), minimize="False")
