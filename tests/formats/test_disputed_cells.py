"""Flags that disagree, and labels, names and numbers that have a second reading."""

import json
from fractions import Fraction

import pytest
from click.testing import CliRunner

import exactmdp
from exactmdp.cli.main import cli
from exactmdp.errors import InputError
from exactmdp.model.validate.lookalikes import twins, wild_actions, wild_states

HEAD = "state,action,next,probability,reward"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(command, **files):
        for name, text in files.items():
            (tmp_path / f"{name}.csv").write_text(text, encoding="utf-8")
        return CliRunner().invoke(cli, [*command.split(), "--discount", "1/2"])

    return invoke


@pytest.mark.parametrize("no", [False, None])
@pytest.mark.parametrize("loops", [False, True])
def test_flags_that_disagree_belong_to_their_outcomes(tmp_path, no, loops):
    rows = [("x", "sell", 3, True), ("x", "keep", 0, no), ("y", "go", 5, no)]
    if loops:
        rows = [("y", "sell", 3, True), ("y", "keep", 5, no)]
    table, lines = {}, [f"{HEAD},done"]
    for state, action, reward, flag in rows:
        table.setdefault(state, {})[action] = [(1, "y", reward, flag)]
        lines.append(f"{state},{action},y,1,{reward},{'' if flag is None else int(flag)}")
    (tmp_path / "m.csv").write_text("\n".join(lines))
    (tmp_path / "m.json").write_text(json.dumps({"transitions": table}))
    kernel = exactmdp.Kernel(table)
    assert kernel == exactmdp.load(tmp_path / "m.csv") == exactmdp.load(tmp_path / "m.json")
    assert (kernel.terminal, kernel.ends) == ({"__end__"}, set())
    values = exactmdp.solve(kernel, discount=Fraction(1, 2)).values
    assert values[rows[0][0]] == (10 if loops else 5)


@pytest.mark.parametrize(("arrives", "loops"), [(True, True), (True, False), (False, True)])
def test_flags_that_agree_keep_their_target(arrives, loops):
    table = {"x": {"a": [(1, "y", 0, arrives)]}, "y": {"a": [(1, "y", 0, loops)]}}
    assert exactmdp.Kernel(table).ends == {"y"}


@pytest.mark.parametrize(
    "pair",
    [
        ("x=0.0", "x=-0.0"),
        ("x0.0", "x-0.0"),
        ("x=+0.0", "x=-0.0"),
        ("1.0-0.0", "1.0--0.0"),
        ("(0,1)", "(-0,1)"),
        ("[0. 1.]", "[-0.  1.]"),
        ("(0.0, 0.0)", "(-0.0, 0.0)"),
        ("0,0", "(0, 0)"),
        ("cafe", "caf\xe9"),
    ],
)
def test_second_spellings(pair):
    assert twins(pair) == [list(pair)]


def test_labels_that_differ():
    assert not twins(["x=-0.05", "x=0.05", "-0,5", "0,5", "1-0", "10", "a", "\xe2", "x-01", "x01"])


@pytest.mark.parametrize("label", ["(0,any)", "(0, _)", "(all,1)", "s?", "s[1-2]", "s any"])
def test_an_open_part_is_refused(run, label):
    text = f'{HEAD}\n"(0,1)",go,s1,1,1\ns1,go,"(0,1)",1,1\n"{label}",quit,s1,1,9\n'
    assert "stand for several" in run("solve m.csv", m=text).output


def test_ordinary_labels_have_no_open_part():
    assert not wild_states(["all_up", "1_up", "sick?", "sick"])
    assert "(x,_,_)" not in wild_states(["(x,_,_)", "(x,o,_)", "(x,o,x)"])


@pytest.mark.parametrize("word", ["otherwise", "any other", "else"])
def test_the_other_actions(word):
    assert wild_actions([["go", "wait"], ["go", word]]) == [word]
    assert not wild_actions([["go", "wait"], ["go", "wait", word], ["stay"]])


def test_names_in_a_task_table(run):
    model = f"{HEAD}\nlow,go,high,1,0\nhigh,go,low,1,0\n"
    tasks = "task,state,name,value\nA,low,fuel_cost,3\nA,high,profit,2\n"
    command = "compare m.csv m.csv --tasks k.csv"
    assert "could say what each number is" in run(command, m=model, k=tasks).output
    assert run(f"{command} --columns _=name").exit_code == 0


def test_a_pivot_of_unnamed_columns(run):
    model = HEAD + "".join(f"\n{s},{a},0,1,0" for s in range(3) for a in range(2))
    grid, command = "0,0,1\n0,1,2\n1,0,3\n2,1,1\n", "solve m.csv --reward g.csv"
    assert "could be a grid" in run(command, m=model, g=grid).output
    assert run(command, g=f"state,action,reward\n{grid}").exit_code == 0


def test_thousands_in_a_fraction(tmp_path):
    text = HEAD.replace(",", ";") + "\nx;a;x;1;2,5\nx;b;x;1;1/1.000\n"
    (tmp_path / "m.csv").write_text(text)
    with pytest.raises(InputError, match="or 1/1000"):
        exactmdp.load(tmp_path / "m.csv")


def test_an_empty_action_in_a_policy(tmp_path):
    (tmp_path / "p.csv").write_text("state,action\nx,a\ny,\n")
    kernel = exactmdp.Kernel({"x": {"a": {"y": 1}}, "y": {"a": {"x": 1}}})
    with pytest.raises(InputError, match=r"line 3: the action at .y. is missing"):
        exactmdp.load_policy(tmp_path / "p.csv", kernel)


def test_a_ditto_mark_as_both_state_and_successor(run):
    text = f"{HEAD}\nx,go,y,1,0\n\u201d,wait,x,1,0\ny,go,\u201d,1,0\n"
    assert "where the state is missing" in run("solve m.csv", m=text).output


def test_two_columns_of_one_name(run):
    assert "Rename or delete one" in run("solve m.csv", m=f"{HEAD},reward\nx,a,x,1,0,1\n").output
