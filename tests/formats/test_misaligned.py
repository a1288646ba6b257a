"""A cell or a line of a sheet is never taken for another one, nor for a title."""

import pytest

from exactmdp import InputError, Kernel, load, load_matrix, load_reward, solve

HEADER = "state,action,next,p,reward"
RING = Kernel({s: {a: {(s + a) % 4: 1} for a in (0, 1)} for s in range(4)}, "1/2")


def value(path, **options):
    return solve(load(path, discount="1/2", **options)).values["a"]


def test_spaces_do_not_show_an_empty_cell(write):
    with pytest.raises(InputError, match="which is empty"):
        load(write("p.csv", "state action next p reward done\na go a 1  1\n"))
    assert value(write("p.csv", "state action next p reward note\na x a 1 3 so\na y a 1\n")) == 6


@pytest.mark.parametrize("text", ["0,1\n3,10\n2,-1\n", "0,1,2\n3,0,10\n", ",0\n3,10\n"])
def test_pandas_numbers_are_no_data(write, text):
    with pytest.raises(InputError, match="header that pandas"):
        load_reward(write("r.csv", text), RING)
    assert load_reward(write("r.csv", "0,1\n1,5\n2,7\n"), RING, columns="s,r")["0"] == 1


@pytest.mark.parametrize("columns", ["_=reward", "probability=5,reward=4", "_=5"])
def test_names_of_columns_need_a_header(write, columns):
    with pytest.raises(InputError, match="has no header"):
        load(write("p.csv", "a,go,a,1,5\n"), columns=columns)
    with pytest.raises(InputError, match="has no header"):
        load_reward(write("r.csv", "3,0,5\n"), RING, columns=columns)


@pytest.mark.parametrize("names", ["action_id state_id reward", "Zug Zustand Lohn"])
def test_a_comment_with_a_word_for_each_column_could_be_a_header(write, names):
    with pytest.raises(InputError, match="could be a header"):
        load_reward(write("r.csv", f"# {names}\n1 3 5\n"), RING)
    assert load_reward("r.csv", RING, columns="action,state,reward")["3"]["1"] == 5


def test_listed_roles_cannot_contradict_the_names_that_are_known(write):
    with pytest.raises(InputError, match="contradicts"):
        load(write("p.csv", "action,state,nxt,p\n0,0,0,1\n"), columns="state,action,next,p")


@pytest.mark.parametrize(
    "line",
    [
        *("Step reward,-1", "Goal state,a", "living-reward,-1", "steps,10,years", "a,y,3"),
        *("Number of steps = 10", "gamma=0.5, steps=10", "a,y,a,1,9", "Step reward:,-1"),
    ],
)
def test_data_above_the_header_is_no_title(write, line):
    with pytest.raises(InputError, match=r"line 1: .* could change the answer"):
        value(write("p.csv", f"{line}\n{HEADER}\na,x,a,1,5\n"))


@pytest.mark.parametrize(
    "line",
    [
        *("Machine upkeep, second draft", "# a,y,a,1,9", "Exported 2026-01-01 12:30", "gamma,0.9"),
        *("# see https://example.org/mdp", "Example 3.9: two states", "Date,2026-01-01"),
    ],
)
def test_a_title_or_a_row_that_is_commented_out_passes(write, line):
    assert value(write("p.csv", f"{line}\n{HEADER}\na,x,a,1,5\n")) == 10


@pytest.mark.parametrize("text", ["3,10\n0,0,1\n0,1,2\n", "3,10\nstate,action,reward\n0,0,1\n"])
def test_a_narrow_row_at_the_top_is_no_title(write, text):
    with pytest.raises(InputError, match="line 1"):
        load_reward(write("r.csv", text), RING)


def test_ditto_marks_hide_no_row(write):
    rows = 'a,x,a,1,1,guess\na,y,a,1,2,"\na,z,a,1,9,"\n'
    with pytest.raises(InputError, match=r"line 3: .* ditto"):
        load(write("p.csv", f"{HEADER},note\n{rows}"))
    assert value(write("p.csv", f'{HEADER},note\na,x,a,1,1,"so, far,\nso good"\n')) == 2


@pytest.mark.parametrize(
    ("name", "cells"), [("note", "1,250.50"), ("note", "2,5%"), ("reason", "2,5"), ("note", ",5")]
)
def test_a_number_does_not_spill_into_a_remark(write, name, cells):
    path = write("p.csv", f"{HEADER},{name}\na,x,a,1,{cells}\na,y,a,1,0,\n")
    with pytest.raises(InputError, match=f"_={name}"):
        load(path)
    assert value(path, columns=f"_={name}") == 2 * int(cells.split(",")[0] or 0)


@pytest.mark.parametrize("label", ["##.", "#"])
def test_a_label_that_starts_like_a_comment_is_not_dropped(write, label):
    model = Kernel({label: {"go": {"a": 1}}, "a": {"go": {label: 1}}}, states=[label, "a"])
    with pytest.raises(InputError, match="a label or a comment"):
        load_reward(write("r.csv", f"state,reward\n{label},5\na,1\n"), model)
    assert load_reward(write("r.csv", f"state,reward\n'{label},5\na,1\n"), model)[label] == 5


def test_counts_do_not_show_two_spellings_of_a_number_to_differ(write):
    with pytest.raises(InputError, match="one state or two"):
        load(write("p.csv", "s,a,to,p\n1,go,1.0,5\n1.0,go,1,7\n"), normalize=True)


@pytest.mark.parametrize("corner", ["s'\\s", "new_state", "s_next"])
def test_a_corner_that_names_the_next_state_first_is_refused(write, corner):
    model = Kernel({"x": {"go": {"y": 1}}, "y": {"go": {"x": 1}}})
    with pytest.raises(InputError, match="transposed"):
        load_matrix(write("l.csv", f"{corner},x,y\nx,1,0\ny,0.5,0.5\n"), model)


def test_a_name_under_columns_means_the_header_that_is_spelt_so(write):
    path = write("p.csv", "s,a,to,p,r,R\na,x,a,1,1,5\n")
    assert [value(path, columns=x) for x in ("_=R", "_=r", "reward=R")] == [2, 10, 10]


@pytest.mark.parametrize(
    "names",
    [
        *("action, state, next state, transition prob, reward", "a, s, s', T(s,a,s'), R(s,a,s')"),
        *("Action ID,State ID,Next State ID,Probability,Reward", "action id state id next p r"),
    ],
)
def test_a_commented_header_may_have_spaces_and_brackets(write, names):
    with pytest.raises(InputError, match="could be a header"):
        load(write("p.csv", f"# {names}\n0,0,0,1,1\n"))


def test_a_numbered_label_is_no_comment(write):
    text = "action,state,next,p,reward\nwait,a,a,1,1\n{}#2 bus,a,a,1,5\n"
    with pytest.raises(InputError, match="a label or a comment"):
        load(write("p.csv", text.format("")))
    assert [value(write("p.csv", text.format(mark))) for mark in ("'", "# ")] == [10, 2]


@pytest.mark.parametrize("line", ["3 10", "3;10", "reward", "Step rewards"])
def test_a_table_without_a_header_has_no_title(write, line):
    with pytest.raises(InputError, match="add a header below it"):
        load_reward(write("r.csv", f"{line}\n0,5\n1,25\n2,5\n"), RING)
    assert load_reward(write("r.csv", f"# {line}\nstate,reward\n0,5\n1,25\n2,5\n"), RING)["1"] == 25


@pytest.mark.parametrize("line", ["a full repair a 1 9", "trap,,,,"])
def test_a_mistyped_row_is_no_footnote(write, line):
    with pytest.raises(InputError, match="line 3"):
        load(write("p.csv", f"{HEADER}\na,x,a,1,5\n{line}\n"))


def test_listed_roles_are_obeyed_or_refused_in_a_side_file(write):
    path = write("r.csv", "1,0,5\n0,3,1\n")
    assert load_reward(path, RING, columns="action,state,action_reward")["0"]["1"] == 5
    with pytest.raises(InputError, match="lacks a role"):
        load_reward(path, RING, columns="action,state")


def test_only_row_numbers_may_stand_under_an_empty_header(write):
    assert load_reward(write("r.csv", ",state,reward\n0,3,5\n"), RING)["3"] == 5
    with pytest.raises(InputError, match="no header"):
        load_reward(write("r.csv", ",state,reward\nwork,3,5\n"), RING)
