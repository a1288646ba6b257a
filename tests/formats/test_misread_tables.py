"""Tables that could be read in two ways are refused, and the advice works when it is followed."""

import json
import re
import shlex

import pytest

from exactmdp import InputError, Kernel, load, load_matrix, load_policy, load_reward, save, solve

HEADER = "state,action,next,probability,reward\n"
COSTS = "state,action,next,probability,cost\npump,cheap,pump,1,1\npump,dear,pump,1,9\n"
ROWS = {0: [1, 0], 1: [0, 1]}
NUMBERED = Kernel({0: ROWS, 1: ROWS}, "1/2")


def refusal(read, *arguments, **options):
    with pytest.raises(InputError) as caught:
        read(*arguments, **options)
    return str(caught.value)


def advised(message):
    """Return the values of `columns` that a message in Python suggests."""
    return re.findall(r'columns="([^"]*)"', message)


@pytest.mark.parametrize(
    ("body", "first", "second"),
    [
        ("idle,wait,idle,1,0\nIdle,work,idle,1,4\n", "idle", "Idle"),
        ("idle,wait,Idle,1,0\nIdle,work,idle,1,4\n", "idle", "Idle"),
        ("0,go,1,1,0\n1,go,0,1,0\n1.0,wait,1,1,5\n", "1", "1.0"),
        ("1,go,1,1,0\n01,wait,1,1,5\n", "1", "01"),
        ("a b,go,a b,1,0\na  b,wait,a b,1,5\n", "a b", "a  b"),
        ("x,go,x,3,0\nX,go,y,2,0\ny,go,y,1,0\n", "x", "X"),
        ("x,go,y,1,0\ny,Go,x,1,0\n", "go", "Go"),
        ("x,1,x,3,0\nx,1.0,y,2,0\ny,1,y,1,0\n", "1", "1.0"),
    ],
)
def test_a_second_spelling_is_refused(write, body, first, second):
    both = f'"{first}" and "{second}" could be one'
    assert both in refusal(load, write("p.csv", HEADER + body), normalize=True)
    records = [dict(zip(HEADER[:-1].split(","), x.split(","))) for x in body.splitlines()]
    assert both in refusal(load, write("p.json", records), normalize=True)


def test_a_second_spelling_of_a_successor_that_ends_the_episode(write):
    text = "s,a,to,p,done\nx,go,Goal,1,true\ngoal,go,goal,1,false\n"
    assert '"goal" and "Goal"' in refusal(load, write("p.csv", text))


@pytest.mark.parametrize(
    ("body", "states"),
    [
        ("Aa,self,Aa,.5,0\nAa,self,aa,.5,0\naa,self,aa,1,1\n", ("Aa", "aa")),
        ("Aa,self,aa,1,0\nAa,cross,Aa,1,0\naa,self,aa,1,1\n", ("Aa", "aa")),
        ("Aa,self,aa,1,0\naa,,,,\n", ("Aa", "aa")),
        ("x,A,x,1,0\nx,a,x,1,1\n", ("x",)),
        (
            "x,all,default,1,0\nx,half,s*,1,0\ndefault,go,x,1,0\ns*,go,x,1,0\n",
            ("x", "default", "s*"),
        ),
    ],
)
def test_real_labels_are_kept(write, body, states):
    assert load(write("p.csv", HEADER + body)).states == states


def test_declared_and_saved_labels_are_kept(write, tmp_path):
    model = Kernel(
        {"a": {"x": {"A": 1}}, "A": {"X": {"*": 1}}, "*": {"*": {"a": 1}}}, states=["a", "A", "*"]
    )
    save(model, tmp_path / "p.csv")
    assert load(tmp_path / "p.csv") == model
    records = [{"s": "a", "a": "x", "to": "A", "p": 1}, {"s": "A", "a": "y", "to": "a", "p": 1}]
    assert load(write("p.json", {"states": ["a", "A"], "P": records})).states == ("a", "A")


@pytest.mark.parametrize(
    "row",
    [
        "*,sell,dry",
        "*,sell,*",
        "ANY,sell,dry",
        "all,sell,all",
        "dry|wet,sell,dry",
        "wet,*,dry",
        "wet,any,dry",
        "d*,sell,dry",
        "-,sell,dry",
    ],
)
def test_a_wildcard_is_refused(write, row):
    text = f"{HEADER}dry,water,wet,1,-1\ndry,idle,dry,1,0\nwet,idle,dry,1,0\n{row},1,5\n"
    assert "line 5" in (message := refusal(load, write("p.csv", text)))
    assert "stand for several" in message


@pytest.mark.parametrize("text", ["state,reward\n*,1\n", "state,action,reward\n0,*,1\n"])
def test_a_wildcard_in_a_reward_is_refused(write, text):
    assert '"*"' in refusal(load_reward, write("r.csv", text), NUMBERED)


def test_a_cost_is_refused_and_then_obeyed(run, write):
    path = write("p.csv", COSTS)
    message = refusal(load, path)
    skip, use = advised(message)
    assert load(path, columns=skip).rewards is None
    assert "minimize=True" in message
    assert solve(load(path, columns=use, discount="1/2"), minimize=True).values["pump"] == 2
    refused = run("solve", path, "--discount", "1/2")
    assert refused.exit_code == 2
    flags = re.search(r"(--columns reward=\S+),.*(--minimize)", " ".join(refused.stderr.split()))
    solved = run(
        "solve", path, "--discount", "1/2", "--json", *shlex.split(" ".join(flags.groups()))
    )
    assert json.loads(solved.stdout)["values"] == {"pump": "2"}


@pytest.mark.parametrize(
    "column",
    [
        "cost=$3",
        "utility=2",
        "value=2",
        "horizon=10",
        "objective=min",
        "reward2=1",
        "p_hat=1",
        "count=7",
        "weight=0.5",
        "allowed=no",
        "Kosten=3",
    ],
)
def test_a_column_that_could_matter_is_refused(write, column):
    name, cell = column.split("=")
    path = write("p.csv", f"{HEADER[:-1]},{name}\nx,go,x,1,4,{cell}\n")
    skip, *uses = advised(refusal(load, path))
    assert load(path, columns=skip).rewards["x"]["go"]["x"] == 4
    for use in uses if cell[0].isdigit() else ():
        assert load(path, columns=use, normalize=True).states == ("x",)
    record = {"s": "x", "a": "go", "to": "x", "p": 1, name: cell}
    assert name in refusal(load, write("p.json", [record]))
    assert name in refusal(load_reward, write("r.csv", f"s,r,{name}\n0,1,{cell}\n"), NUMBERED)


def test_row_numbers_are_passed_over(write):
    assert load(write("p.csv", '"",s,a,to,p\n"4",x,go,x,1\n')) == Kernel({"x": {"go": [1]}})


def test_line_ends_alone_do_not_make_a_saved_model(tmp_path):
    text = HEADER + "idle,wait,idle,1.0,0\nIdle,work,idle,1.0,4\n"
    (tmp_path / "p.csv").write_text(text, newline="\r\n")
    assert '"idle" and "Idle"' in refusal(load, tmp_path / "p.csv")


def test_remarks_are_passed_over_in_one_note(write):
    text = "id,s,a,to,p,why,note\n7,x,go,x,1,habit,12\n"
    assert load(write("p.csv", text)).notes == ('p.csv: ignored the columns "id", "why", "note".',)
    assert "no header" in refusal(load, write("p.csv", "s,a,to,,p\nx,go,x,5,1\n"))


@pytest.mark.parametrize(
    "line", ["gamma = 0.8", "# horizon: 10", "Rewards are costs", "objective,min", "# terminal: x"]
)
def test_a_line_that_could_matter_is_refused(write, line):
    assert "line 1" in refusal(load, write("p.csv", f"{line}\n{HEADER}x,go,x,1,4\n"))
    assert "line 3" in refusal(load, write("p.csv", f"{HEADER}x,go,x,1,4\n{line}\n"))
    assert "line 1" in refusal(load_reward, write("r.csv", f"{line}\ns,r\n0,1\n"), NUMBERED)


def test_the_option_settles_a_discount_in_a_title(write):
    path = write("p.csv", f"Upkeep (discount 0.8)\n{HEADER}x,go,x,1,4\n")
    assert "discount=" in refusal(load, path)
    assert solve(load(path, discount="0.8")).values["x"] == 20


@pytest.mark.parametrize(
    ("read", "text", "by_line"),
    [
        (load_reward, "0,5\n1,3\n", {"0": 5, "1": 3}),
        (load_reward, "0,5\n", {"0": 5, "1": 0}),
        (load_reward, "0,0,5\n1,1,3\n", {"0": {"0": 5, "1": 0}, "1": {"0": 0, "1": 3}}),
        (load_policy, "1,0\n0,1\n", {"0": "1", "1": "0"}),
    ],
)
def test_a_table_that_could_be_a_grid_is_refused(write, read, text, by_line):
    message = refusal(read, write("t.csv", text), NUMBERED)
    assert "grid" in message
    (order,) = advised(message)
    assert read("t.csv", NUMBERED, columns=order) == by_line
    assert read(write("t.csv", f"{order}\n{text}"), NUMBERED) == by_line


def test_a_policy_that_cannot_be_a_grid_is_read(write):
    assert load_policy(write("pi.csv", "0,1\n1,1\n"), NUMBERED) == {"0": "1", "1": "1"}


def test_a_start_that_could_be_a_vector_is_refused(run, write):
    save(NUMBERED, "p.json")
    command = "evaluate", "p.json", "--policy", write("pi.json", [0, 0]), "--reward"
    command += write("r.json", [1, 0]), "--start", write("s.csv", "0,1\n")
    assert "--columns state,probability" in " ".join(run(*command).stderr.split())
    assert run(*command, "--columns", "state,probability").exit_code == 0


def test_a_matrix_that_says_it_is_transposed_is_refused(write):
    body = ",0,1\n0,1,0\n1,-1,2\n"
    assert load_matrix(write("L.csv", "from/to" + body), NUMBERED) == ((1, 0), (-1, 2))
    assert "transposed" in refusal(load_matrix, write("L.csv", "to/from" + body), NUMBERED)


def test_an_exit_with_no_probability(write):
    text = "state,action,next,probability\ndry,go,done,1\n"
    message = refusal(load, write("p.csv", text + "done,EXIT,done,0\n"))
    assert "line 3" in message
    assert "terminal state" in message
    assert load(write("p.csv", text + "done,,,\n")).terminal == {"done"}
