"""No row passes for a title or a footnote, and no list of columns gives a role by accident."""

from fractions import Fraction as F

import pytest

from exactmdp import (
    InputError,
    Kernel,
    load,
    load_matrix,
    load_policy,
    load_reward,
    load_tasks,
    solve,
)

HEADER = "state,action,next,probability,reward\n"
ROWS = "in use,run,worn out,1,5\nworn out,run,worn out,1,0\n"
NUMBERS = "".join(f"{s},0,{s},1,1\n" for s in range(4))
MODEL = Kernel({s: {"work": {"high": 1}, "wait": {s: 1}} for s in ("low", "high")}, "1/2")


def values(path, **options):
    return list(solve(load(path, discount="1/2", **options)).values.values())


@pytest.mark.parametrize("gap", ["    ", " ", ";", ", ", " | "])
@pytest.mark.parametrize("layout", ["{h}{r}{x}\n", "{h}{x}\n{r}", "{x}\n{h}{r}"])
@pytest.mark.parametrize("tail", [[], ["best"], ["note: best"]])
def test_a_row_with_another_delimiter(write, gap, layout, tail):
    header, rows = HEADER.replace(",", "\t"), ROWS.replace(",", "\t")
    cells = ["worn out", "fix", "in use", "1", "-2"]
    with pytest.raises(InputError, match="with the same delimiter"):
        load(write("m.tsv", layout.format(h=header, r=rows, x=gap.join(cells + tail))))
    assert values(write("m.tsv", header + rows + "\t".join(cells))) == [F(16, 3), F(2, 3)]


@pytest.mark.parametrize("line", ["new one   idle   gone   \xbd", "worn out is final", "in use"])
def test_a_footnote_with_a_number_or_a_label(write, line):
    with pytest.raises(InputError, match="line 4"):
        load(write("m.csv", f"{HEADER}{ROWS}{line}\n"))
    assert values(write("m.csv", f"{HEADER}{ROWS}Note: {line}\n")) == [5, 0]


def test_prose_may_stand_below_the_rows_but_not_among_them(write):
    assert values(write("m.csv", f"{HEADER}{ROWS}From the lecture\n")) == [5, 0]
    with pytest.raises(InputError, match="line 2"):
        load(write("m.csv", f"{HEADER}From the lecture\n{ROWS}"))
    assert values(write("m.csv", f"{HEADER}Source: lecture 3\n{ROWS}")) == [5, 0]


@pytest.mark.parametrize(
    "title", ["Week 3", "Exercise 3.2", "Homework 3, Problem 2", "Table 1: rows", "2 state model"]
)
def test_a_title_above_numbered_states(write, title):
    assert values(write("m.csv", f'"{title}"\n{HEADER}{NUMBERS}')) == [2] * 4


@pytest.mark.parametrize("line", ["high;5", "high 5", "5 high 1/2", "work 5", "high -> $5"])
def test_a_reward_above_its_header(write, line):
    with pytest.raises(InputError, match="line 1"):
        load_reward(write("r.csv", f"{line}\nstate,reward\nlow,1\n"), MODEL)


def test_a_choice_above_its_header(write):
    with pytest.raises(InputError, match="line 1"):
        load_policy(write("pi.csv", "high;wait\nstate,action\nlow,work\nhigh,work\n"), MODEL)


def test_a_row_above_a_matrix(write):
    with pytest.raises(InputError, match="line 1"):
        load_matrix(write("L.csv", "high;0.5;0.5\nlow,high\n1,0\n0,1\n"), MODEL)


def test_a_task_is_no_footnote(write):
    text = "task,state,action,next,reward\nrest,low,wait,low,1\nclimb   low   work   high   5\n"
    with pytest.raises(InputError, match="line 3"):
        load_tasks(write("k.csv", text), MODEL)


@pytest.mark.parametrize("name", ["all tasks", "Every_Task", "all other tasks", "both tasks"])
def test_a_name_for_several_tasks(write, name):
    text = f"task,state,reward\nrest,low,1\nidle,low,2\n{name},high,-5\n"
    with pytest.raises(InputError, match="stand for others"):
        load_tasks(write("k.csv", text), MODEL)


def test_tasks_are_no_reward(write):
    with pytest.raises(InputError, match="Keep the lines of one task"):
        load_reward(write("k.csv", "task,state,reward\nrest,low,1\n"), MODEL)


@pytest.mark.parametrize("first", ["state,action,next,probability", "Von,Zug,Nach,W"])
def test_a_fifth_header_does_not_displace_the_reward(write, first):
    path = write("c.csv", f"{first},count,reward\na,x,a,1,7,0\na,y,a,1,3,1\n")
    with pytest.raises(InputError, match="_=count"):
        load(path, columns=f"{first},count")
    pairs = [f"{role}={name}" for role, name in zip(HEADER.split(","), first.split(","))]
    assert values(path, columns=[*pairs, "_=count"]) == [2]
    assert values(path, columns=[*pairs, "reward=count"]) == [14]


def test_a_fifth_header_after_the_names_of_roles(write):
    with pytest.raises(InputError, match="_=ended"):
        load(
            write("c.csv", "from,action,to,p,ended\na,x,a,1,1\n"), columns="from,action,to,p,ended"
        )


@pytest.mark.parametrize(
    ("header", "columns"),
    [("i,a,j,p,r", "state,next,action,probability,reward"), ("x,u,y,r,p", HEADER.strip())],
)
def test_short_names_contradict_a_list_of_roles(write, header, columns):
    with pytest.raises(InputError, match="contradicts"):
        load(write("q.csv", f"{header}\n{NUMBERS}"), columns=columns)


def test_a_reward_may_skip_a_column(write):
    path = write("r.csv", "low,work,high,9,5\n")
    reward = load_reward(path, MODEL, columns="state,action,next,_,reward")
    assert reward == load_reward(write("s.csv", "low,work,high,5\n"), MODEL)
