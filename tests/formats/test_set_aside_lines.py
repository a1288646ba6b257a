"""Nothing that a table sets aside, trims or adds up may change what the table says."""

import re
from fractions import Fraction

import pytest

from exactmdp import InputError, Kernel, load, load_matrix, load_policy, load_reward, load_tasks

HEADER = "state,action,next,probability,reward\n"
ORDER = "action,state,next,probability"
NUMBERS = "0,0,0,1\n0,1,0,1\n1,0,1,1\n1,1,1,1\n"
MODEL = Kernel({s: {"go": {"hi": 1}, "stay": {s: 1}} for s in ("lo", "hi")}, "1/2")
NUMBERED = Kernel({s: {0: [1, 0], 1: [0, 1]} for s in (0, 1)}, "1/2")
GRID = "0.9,0.1\n0.3,0.7\n"
SIDED = "lo,0.9,0.1\nhi,0.3,0.7\n"


def advised(read, *arguments, **options):
    with pytest.raises(InputError) as caught:
        read(*arguments, **options)
    return re.findall(r'columns="([^"]*)"', str(caught.value))


@pytest.mark.parametrize("delimiter", ",;\t ")
@pytest.mark.parametrize("other", ['" X"', "X"])
def test_quoted_spaces_do_not_merge_labels(write, delimiter, other):
    text = f'{HEADER}"X~",right,{other},1,0\n{other},left,"X~",1,5\n'.replace(",", delimiter)
    with pytest.raises(InputError, match="spaces at an end"):
        load(write("p.csv", text.replace("~", " ")))
    assert load(write("p.csv", text.replace('" X"', "~X"))).states[0] == "X~"


def test_quoted_spaces_do_not_merge_tasks_and_may_stand_in_a_note(write):
    with pytest.raises(InputError, match="spaces at an end"):
        load_tasks(write("t.csv", 'task,state,reward\n"a ",lo,1\n" a",hi,2\n'), MODEL)
    assert load_reward(write("r.csv", 'state,reward,note\n"lo", 1, "ok "\n'), MODEL)["lo"] == 1


@pytest.mark.parametrize("name", ["action_name", "label"])
def test_a_column_of_actions_is_not_dropped(write, name):
    path = write("t.csv", f"task,state,{name},reward\nreach,hi,,1\nwork,lo,go,5\n")
    (columns,) = advised(load_tasks, path, MODEL)
    clean = write("clean.csv", "task,state,action,reward\nreach,hi,,1\nwork,lo,go,5\n")
    assert load_tasks(path, MODEL, columns=columns) == load_tasks(clean, MODEL)


def test_a_name_is_a_remark_only_beside_its_column(write):
    path = write("r.csv", "state,action_name,reward\n0,left,5\n")
    assert advised(load_reward, path, NUMBERED) == ["_=action_name", "action=action_name"]
    path = write("r.csv", "state,action,action_name,reward\n0,0,left,5\n")
    assert load_reward(path, NUMBERED)["0"] == {"0": 5, "1": 0}


@pytest.mark.parametrize(
    "comment",
    [
        "action, state, next, probability:",
        "Transition table (action, state, next, probability)",
        "P[a,s,s']",
        "Column 1: action\n# Column 2: state",
        "columns: action, state, next, p (written 12:30)",
        "a,s,t,1",
        "action first 0 1",
    ],
)
@pytest.mark.parametrize("layout", ["# {}\n" + NUMBERS, NUMBERS + "# {}\n"])
def test_a_comment_needs_a_header_or_the_roles(write, comment, layout):
    path = write("p.csv", layout.format(comment))
    assert advised(load, path) == ["state,action,next,probability"]
    assert load(path, columns=ORDER).row(1, 0) == {"0": 1}


def test_a_row_may_be_commented_out(write):
    assert load(write("p.csv", f"# 2,0,1,0.5\n{NUMBERS}")).states == ("0", "1")
    assert load_reward(write("r.csv", "lo;1,5\n# hi;2,5\n"), MODEL)["hi"] == 0
    assert advised(load_policy, write("pi.csv", "# Zug,Ort\n0,1\n1,1\n"), NUMBERED)


@pytest.mark.parametrize("rows", [GRID, SIDED])
@pytest.mark.parametrize(
    "comment", ["# hi, lo (state order)", "# State order is hi, lo.", "# hi;lo", "reversed"]
)
def test_a_matrix_with_a_comment_needs_its_states(write, comment, rows):
    with pytest.raises(InputError, match="could give the order"):
        load_matrix(write("L.csv", f"{comment}\n{rows}"), MODEL)
    assert load_matrix(write("L.csv", f"{comment}\nhi,lo\n{GRID}"), MODEL)[0][0] == Fraction("0.7")


def test_numbered_states_in_a_comment_are_no_row(write):
    with pytest.raises(InputError, match="could give the order"):
        load_matrix(write("L.csv", f"# 1,0\n{GRID}"), NUMBERED)
    for comment in "0,1", "0.5,0.5":
        assert load_matrix(write("L.csv", f"# {comment}\n{GRID}"), NUMBERED)[0][0] == Fraction(".9")


@pytest.mark.parametrize(
    "top",
    [
        "state,lo,hi\nnext_state",
        "s\u2019\\s,lo,hi",
        "s\u2032\\s,lo,hi",
        "nach/von,lo,hi",
        "From\n,lo,hi",
    ],
)
def test_a_matrix_that_may_be_transposed(write, top):
    with pytest.raises(InputError, match="transposed"):
        load_matrix(write("L.csv", f"{top}\n{SIDED}"), MODEL)


@pytest.mark.parametrize("corner", ["", "state", "From \\ To", "s\\s\u2032", "My matrix\n"])
def test_plain_corners(write, corner):
    assert load_matrix(write("L.csv", f"{corner},lo,hi\n{SIDED}"), MODEL)[0][1] == Fraction("0.1")


def test_a_list_of_roles_is_obeyed_or_refused(write):
    rows = "0,1,5\n1,0,3\n1,1,2\n0,0,1\n"
    with pytest.raises(InputError, match="give this one a header"):
        load_reward(write("r.csv", rows), NUMBERED, columns=ORDER)
    path = write("r.csv", f"action,state,reward\n{rows}")
    assert load_reward(path, NUMBERED, columns=ORDER)["1"]["0"] == 5
    with pytest.raises(InputError, match="lists the action twice"):
        load(write("p.csv", NUMBERS), columns=f"{ORDER},action,state,reward")
    path = write("t.csv", "task,state,action,reward\nt,0,1,5\n")
    for columns in "_,action,state,reward", "_,state,_,reward":
        with pytest.raises(InputError, match="role=name"):
            load_tasks(path, NUMBERED, columns=columns)


@pytest.mark.parametrize(
    "text",
    [
        "p,state,action,next,reward\n1,a,go,a,1\n#DIV/0!,a,sell,a,7\n",
        f"{HEADER}a,go,a,1,1\n#REF!,sell,a,#REF!,7\n",
        f"{HEADER}a,go,a,1,1\n#REF!,sell,#REF!,1,7\n",
        f"{HEADER}a,go,a,1,1\n#####,sell,a,#####,\n",
        "action,state,next,p\ngo,a,a,1\nsell,#N/A,a,1\n",
    ],
)
def test_a_spreadsheet_s_error_is_no_comment_and_no_label(write, text):
    with pytest.raises(InputError, match=r"line 3: .* spreadsheet's error"):
        load(write("p.csv", text))


@pytest.mark.parametrize("text", ["reward,state\n1,lo\n#N/A,hi\n", "#N/A,hi\n1,lo\n"])
def test_a_reward_with_an_error(write, text):
    with pytest.raises(InputError, match="spreadsheet's error"):
        load_reward(write("r.csv", text), MODEL, columns="reward,state")


@pytest.mark.parametrize("state", ["source", "page1"])
@pytest.mark.parametrize("rest", ["", "{},y,sink,1,0\n"])
def test_a_row_above_the_header(write, state, rest):
    text = f"{state},x,sink,1,5\n{HEADER}{rest.format(state)}sink,x,sink,1,0\n"
    with pytest.raises(InputError, match="line 1 could be a row"):
        load(write("p.csv", text))
    assert load(write("p.csv", f"# {text}")).row("sink", "x") == {"sink": 1}


def test_stacked_tables_are_added_up_only_on_request(write):
    first, second, last = "a,go,a,3,0\na,go,b,1,0\n", "a,go,a,1,0\na,go,b,3,0\n", "b,go,b,1,0\n"
    pooled = load(write("p.csv", HEADER + first + second + last), normalize=True)
    assert pooled.row("a", "go")["a"] == Fraction(1, 2)
    for between in HEADER, "# the second\n":
        with pytest.raises(InputError, match="line 4 could start a second table"):
            load(write("p.csv", HEADER + first + between + second + last), normalize=True)
    assert load(write("p.csv", HEADER + first + second + HEADER + last), normalize=True) == pooled
    named = first.replace("\n", ",P\n") + (second + last).replace("\n", ",Q\n")
    path = write("p.csv", f"{HEADER[:-1]},model_name\n{named}")
    (columns,) = advised(load, path, normalize=True)
    assert load(path, normalize=True, columns=columns) == pooled


def test_row_numbers_that_start_again_part_two_tables(write):
    text = f",{HEADER}0,a,go,a,3,0\n1,a,stay,a,1,0\n{{}},a,go,a,1,0\n"
    with pytest.raises(InputError, match="line 4 could start a second table"):
        load(write("p.csv", text.format(0)), normalize=True)
    assert load(write("p.csv", text.format(2)), normalize=True).states == ("a",)
