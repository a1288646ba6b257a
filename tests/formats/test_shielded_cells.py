"""Settings, rows and labels that a harmless neighbour must not hide."""

import pytest
from click.testing import CliRunner

import exactmdp
from exactmdp.cli.main import cli
from exactmdp.errors import InputError
from exactmdp.formats.infer.matrix_tables import matrix_table

EDGES = "state,action,next,probability,reward\nlow,go,high,1,1\nhigh,go,low,1,2\n"


@pytest.fixture
def write(tmp_path):
    def write(text, name="table.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return str(tmp_path / name)

    return write


@pytest.fixture
def load(write):
    return lambda text, **options: exactmdp.load(write(text, "m.csv"), discount="1/2", **options)


@pytest.mark.parametrize(
    "line",
    [
        "# seed=1, steps=10",
        "# env=grid, step_reward=-1",
        "Date: 2026-01-01,Steps: 10",
        "Date,2026-01-01,,Steps,10",
        "# steps,10",
        "# default,-1",
        "High 5",
    ],
)
def test_every_setting_on_a_line_is_judged(load, line):
    with pytest.raises(InputError, match=r"line 1.*could change the answer"):
        load(f"{line}\n{EDGES}")
    assert load(f"Note: {line}\n{EDGES}") == load(EDGES)


@pytest.mark.parametrize(
    "line",
    [
        "# seed=1, env=grid",
        "Date:,2026-01-01,,Version,2",
        "Source: Puterman, Markov Decision Processes, 1994",
        "Source: https://example.org/mdp?n=3",
        "# low,go,low,1,3",
        "High and low demand",
    ],
)
def test_harmless_lines_pass(load, line):
    assert load(f"{line}\n{EDGES}") == load(EDGES)


def test_a_reward_may_be_commented_out(load, write):
    model = load(EDGES)
    plain = exactmdp.load_reward(write("state,reward\nlow,1\n"), model)
    assert exactmdp.load_reward(write("state,reward\nlow,1\n# high,2\n"), model) == plain


def test_the_roles_of_a_reward_are_not_the_headers_of_a_model(write):
    model = write("state,action,next,probability,value\n0,go,1,1,0\n1,go,0,1,1\n", "m.csv")
    command = ["solve", model, "--discount", "1/2", "--reward", write("0,go,0\n1,go,3\n")]
    result = CliRunner().invoke(cli, [*command, "--columns", "state,action,value"])
    assert result.exit_code == 2
    assert 'under "value" could change the answer' in result.output


@pytest.mark.parametrize("delimiter", ", ")
@pytest.mark.parametrize("gap", ["NA", "nan", "?", "#REF!"])
def test_a_first_row_without_its_number_is_no_header(load, gap, delimiter):
    text = f'"s0","go","s1",{gap}\n"s1","go","s1",1\n'.replace(",", delimiter)
    with pytest.raises(InputError, match="line 1 could be a row"):
        load(text, columns="state,action,next,probability")
    assert load(f"# {text}", columns="state,action,next,probability").states == ("s1",)


@pytest.mark.parametrize("name", ["1-3", "1:3", "(All)", "<all>", "[any]", "both"])
def test_a_task_does_not_stand_for_others(load, write, name):
    tasks = write(f"task,state,reward\n1,low,1\n2,low,2\n3,low,3\n{name},high,5\n")
    with pytest.raises(InputError, match="stand for others"):
        exactmdp.load_tasks(tasks, load(EDGES))


def test_the_second_word_of_a_label_is_no_remark(load, write):
    text = "state next probability action note\nx y 1 move left\ny x 1 move right\ny y 1 stay\n"
    with pytest.raises(InputError, match='"move left" could be one label'):
        load(text)
    assert load(text, columns="_=note").actions["x"] == ("move",)
    in_quotes = text.replace("move left", '"move left"').replace("move right", '"move right"')
    assert load(in_quotes).actions["x"] == ("move left",)
    tasks = write("state reward task note\nlow 1 go home\nhigh 1 go out\n")
    with pytest.raises(InputError, match='"go home" could be one label'):
        exactmdp.load_tasks(tasks, load(EDGES))


def test_pandas_may_number_a_terminal_state(load):
    text = "state,action,next,probability,reward\n1,go,2.0,1.0,5.0\n2,,,,\n"
    assert load(text) == load(text.replace(".0", ""))


def test_a_translated_flag_puts_a_point_in_doubt(load):
    text = "s\ta\tto\tp\tr\tdone\nx\tgo\ty\t1\t1.125\tFALSCH\ny\tgo\tx\t1\t500\tFALSCH\n"
    with pytest.raises(InputError, match="could be a decimal or 1125"):
        load(text)
    decimal = load(text.replace("1.125", "9/8"))
    assert load(text.replace("1.125", "1.1250")) == decimal
    assert load(text.replace("FALSCH", "FALSE")) == decimal


@pytest.mark.parametrize("title", ["From state ->", "columns: state"])
def test_a_title_may_not_put_the_states_along_the_top(title):
    text = f"{title}\n,x,y\nx,1,0\ny,0,1\n"
    with pytest.raises(InputError, match="transposed"):
        matrix_table(text, ["x", "y"], {}, None)
