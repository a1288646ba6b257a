"""Edge lists as spreadsheets save them."""

import csv
import json
from fractions import Fraction as F

import pytest

from exactmdp import InputError, Kernel, load, save
from exactmdp.formats import load_reward

HEADER = "state,action,next,probability,reward\n"
BODY = "A,go,A,0.25,1250.5\nA,go,B,0.75,-2\nB,go,A,1,3.125\n"
CLEAN = HEADER + BODY
MODEL = Kernel(
    {"A": {"go": [("1/4", "A", "1250.5"), ("3/4", "B", -2)]}, "B": {"go": [(1, "A", "3.125")]}}
)


@pytest.mark.parametrize(
    "text",
    [
        BODY,
        "# My model\n" + CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", " , ").replace("go", '"go"'),
        "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
        BODY.replace(",", ";").replace(".", ",").replace("1250", "1.250"),
        CLEAN.replace("1250.5", '"1,250.5"').replace("-2", "(2)").replace("0.25", "25%"),
        "A model,,,,\n,,,,\n" + CLEAN.replace("\n", ",\n\n") + "Source: a lecture\n",
        "# " + CLEAN + "# B,go,B,1,0\n" + HEADER,
        ",P,R,To,From,Action\n0,.25,1250.5,A,A,go\n1,.75,-2,B,A,go\n2,1,3.125,A,B,go\n",
        CLEAN.replace("A,go,B,0.75,-2", "A,go,B,0.25,0\nA,go,B,1/2,-3"),
    ],
    ids=range(14),
)
def test_saved_forms_give_one_model(write, text):
    assert load(write("p.csv", text)) == MODEL


@pytest.mark.parametrize(
    "columns",
    [
        "state=Von,action=Zug,next=Nach,probability=W,reward=Lohn",
        "Von,Zug,Nach,W,Lohn",
        "state,action,next,probability,reward",
        {"state": "Von", "action": "Zug", "next": "Nach", "p": "W", "r": "Lohn"},
    ],
)
def test_unusual_columns_are_named(write, columns):
    path = write("p.csv", "Von,Zug,Nach,W,Lohn\n" + BODY)
    assert load(path, columns=columns) == MODEL
    with pytest.raises(InputError, match="columns="):
        load(path)


def test_columns_in_another_order(write):
    kernel = load(write("p.csv", "9,3,A,go,A\n"), columns="_,p,next,action,state", normalize=True)
    assert kernel == Kernel({"A": {"go": [1]}})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("0.25", "0,25"), "line 2 has 6 cells for 5"),
        (BODY.replace("-2", "-2,1"), "line 2 has 6 cells"),
        (CLEAN.replace("0.25", "04-Jan"), "line 2: probability: .* looks like a date"),
        (CLEAN.replace("0.75", ""), "line 3: the probability is missing"),
        (CLEAN.replace("A,go,B", ",go,B"), "line 3: the state is missing"),
        (CLEAN.replace("A,go,B", "A,,B"), "line 3: the action is missing"),
        (CLEAN.replace("B,go,A", "B,go,C"), 'unknown state "C".* marked terminal'),
        (CLEAN.replace("A,go,B", '"A,go,B'), "line 3: .*quotation"),
        (CLEAN + "#B,stop,B,1,0\n", "label or a comment"),
        (CLEAN + "B;stop;B;1;0\n", "line 5"),
        ("B,stop,B,1,0\n" + CLEAN, "below any header"),
        ("s;a;to;p;r\nA;go;A;1;1,250\n", "could be a decimal or 1250"),
        ("s;a;to;p;r\nA;go;A;0,5;1.250\nA;go;A;0,5;0\n", "could be a decimal or 1250"),
        ("s,a,to,p,rewrd\nA,go,A,1,2\n", 'Did you mean "reward"'),
        ("s,a,to,p,gamma\nA,go,A,1,0.9\nA,b,A,1,0.8\n", "line 3: the discount is 4/5"),
        (HEADER, "no rows"),
        ("A,stop,B\n" + BODY, "line 1: the probability is missing"),
        ("A,go,0.5,A\nA,go,0.5,B\n", "do not fit the order state, action, next"),
        ("0,0,0.5,1\n0,0,0.5,0\n1,0,1,1\n", "swapped.*read the columns as"),
    ],
    ids=range(19),
)
def test_doubtful_sheets_name_their_cause(write, text, cause):
    with pytest.raises(InputError, match=cause):
        load(write("p.csv", text))


def test_a_row_without_an_action_names_a_terminal_state(write):
    expected = Kernel({"A": {"go": {"C": 1}}, "C": {}})
    for last in ("C,,C,1.0,TRUE", "C,,,,", "C"):
        text = f"state,action,next,prob,terminal\nA,go,C,1,false\n{last}\n"
        assert load(write("p.csv", text)) == expected


def test_numbered_states_are_put_in_order(write):
    assert load(write("p.csv", "10,0,2.0,1\n2,0,1,1\n1,0,10,1\n")).states == ("1", "2", "10")


def test_reward_sheets(write):
    assert load_reward(write("r.csv", "A;0,5\nB;-1\n"), MODEL) == {"A": F(1, 2), "B": -1}
    assert load_reward(write("r.csv", BODY), MODEL) == MODEL.rewards
    for text, cause in [
        ("A,1\nA,2\n", "twice"),
        ("state,next,reward\nA,B,1\n", "action column"),
        ("state,action,Nach,reward\nA,go,B,1\n", 'columns="next=Nach"'),
    ]:
        with pytest.raises(InputError, match=cause):
            load_reward(write("r.csv", text), MODEL)


def test_no_label_is_written_as_a_formula(tmp_path):
    save(Kernel({"=1+1": {"@x": {"-a": 1}}, "-a": {"\t=1": {"-a": 1}}}), tmp_path / "p.csv")
    with (tmp_path / "p.csv").open() as stream:
        assert not any(cell[0] in "=+-@\t" for row in csv.reader(stream) for cell in row)


TWO = "state,action,next,p,reward,net,Ende\ns,a,s,1,5,1,no\ns,b,s,1,3,2,no\n"


@pytest.mark.parametrize(
    "columns",
    ["reward=nett", "probability=p_est", "terminated=End", "state,next,action,p"],
)
def test_columns_that_the_header_lacks_are_not_passed_over(run, write, columns):
    refused = run("solve", write("p.csv", TWO), "--discount", ".5", "--columns", columns)
    assert refused.exit_code == 2
    assert "--columns" in refused.stderr


def test_columns_may_be_meant_for_another_file(run, write):
    plain = write("plain.csv", "state,action,next,p\ns,a,s,1\ns,b,s,1\n")
    other = write("other.csv", "state,action,next,p_hat\ns,a,s,1\ns,b,s,1\n")
    options = "--discount", ".5", "--columns"
    assert run("compare", plain, other, *options, "p=p_hat").exit_code == 0
    wide = write("p.csv", TWO)
    assert '"net"' in run("compare", wide, other, *options, "p=p_hat").stderr
    assert run("compare", wide, other, *options, "p=p_hat,_=net,_=Ende").exit_code == 0
    assert load(wide, columns="reward=net,_=Ende").rewards["s"]["b"]["s"] == 2


def test_a_column_for_each_action_is_refused(write):
    kernel = Kernel({"s": {"rest": [1], "fish": [1]}}, "1/2")
    path = write("r.csv", "state,rest,fish\ns,1,2\n")
    for columns in (None, "reward=fish"):
        with pytest.raises(InputError, match="one reward to a line"):
            load_reward(path, kernel, columns=columns)


@pytest.mark.parametrize("text", ["A,1/4\nB,3/4\n", "State;Prob\nB;0,75\nA;0,25\n"])
def test_a_start_distribution_as_a_sheet(run, write, text):
    command = "evaluate", write("p.csv", CLEAN), "--policy", write("pi.json", {}), "--json"
    command += "--discount", "1/2", "--start"
    clean = run(*command, write("start.json", {"A": "1/4", "B": "3/4"}))
    assert clean.exit_code == 0
    sheet = run(*command, write("start.csv", text))
    assert json.loads(sheet.stdout) | {"notes": []} == json.loads(clean.stdout)


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("", "s,ns,a,p"),
        ("", "state,next,action"),
        ("", "state=0,next=1,action=2,probability=3"),
        ("source,target,action,weight\n", "source,target,action,weight"),
        ("s,to,a,p,cost\n", "reward=costs"),
    ],
)
def test_columns_are_never_read_in_another_order_than_asked(write, header, columns):
    path = write("p.csv", header + "0,1,0,1\n0,0,1,1\n1,0,0,1\n")
    with pytest.raises(InputError, match="columns="):
        load(path, columns=columns)


def test_a_list_of_roles_fills_in_a_known_header(run, write):
    path = write("p.csv", TWO)
    named = load(path, columns="reward=net,_=Ende")
    assert load(path, columns="state,action,next,p,_,reward,_") == named
    twice = run("convert", path, "--columns", "reward=net", "--columns", "_=Ende")
    assert load(write("p.json", twice.stdout)) == named
