"""Row numbers, percent signs and titles that give a table a second reading."""

import pytest
from click.testing import CliRunner

import exactmdp
from exactmdp.cli.main import cli
from exactmdp.errors import InputError

HEADER = "state,action,next,p\n"
LOOPS = HEADER + "0,go,0,1\n1,go,1,1\n2,go,2,1\n"


@pytest.fixture
def write(tmp_path):
    def write(text, name="table.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return str(tmp_path / name)

    return write


@pytest.fixture
def load(write):
    return lambda text, **options: exactmdp.load(write(text), discount="1/2", **options)


@pytest.mark.parametrize(
    ("text", "normalize"),
    [
        ("0,1,0,1,3\n1,1,0,2,1\n2,1,1,2,4\n3,2,0,1,2\n4,2,1,2,5\n", True),
        ('"1" 1 1 1 3\n"2" 1 1 2 1\n"3" 2 1 2 4\n', True),
        ("0,1,0,1,1\n1,1,1,1,1\n2,2,0,1,1\n", False),
    ],
)
def test_row_numbers_are_not_taken_for_states(load, text, normalize):
    with pytest.raises(InputError, match=r"number the rows.*_,state,action,next,probability"):
        load(text, normalize=normalize)
    for columns, count in [
        ("_,state,action,next,probability", 2),
        ("state,action,next,probability,reward", text.count("\n")),
    ]:
        assert len(load(text, normalize=normalize, columns=columns).states) == count


@pytest.mark.parametrize("action", ["go", "0", "1"])
@pytest.mark.parametrize("normalize", [False, True])
def test_a_chain_with_one_line_for_each_state_loads(load, action, normalize):
    text = f"0,{action},1,1,5\n1,{action},2,1,0\n2,{action},0,1,1\n"
    assert load(text, normalize=normalize) == load("state,action,next,p,reward\n" + text)


def test_weights_may_not_mix_percentages_with_bare_ones(load):
    text = HEADER + "a,go,a,30%\na,go,b,{}\nb,go,b,1\n"
    with pytest.raises(InputError, match=r"line 3.*could be a percentage"):
        load(text.format("70"), normalize=True)
    for cell in "70%", "0.7":
        assert load(text.format(cell), normalize=True) == load(text.format("7/10"))


def test_a_spreadsheet_error_names_no_task(write):
    model, tasks = write(LOOPS, "m.csv"), write("state,task,reward\n0,A,1\n1,#N/A,1\n")
    result = CliRunner().invoke(cli, ["compare", model, model, "--discount=.9", "--tasks", tasks])
    assert result.exit_code == 2
    assert "spreadsheet's error" in result.output


def test_a_numbered_header_is_no_weight_of_a_start(write):
    model = write("state,action,next,p,r\n0,go,0,1,1\n1,go,1,1,2\n2,go,2,1,3\n", "m.csv")
    policy = write("state,action\n0,go\n1,go\n2,go\n", "policy.csv")
    command = ["evaluate", model, "--policy", policy, "--discount=.9", "--normalize", "--start"]
    rows = "0,1\n1,.5\n2,.5\n"
    assert "header that pandas" in CliRunner().invoke(cli, [*command, write(rows)]).output
    assert CliRunner().invoke(cli, [*command, write("state,p\n" + rows)]).exit_code == 0


@pytest.mark.parametrize(
    "line", ["steps 10", "Steps 10", "# max_steps 10", "default -1", "step reward -0.04"]
)
def test_a_setting_needs_only_a_space(load, line):
    with pytest.raises(InputError, match=r"line 1.*could change the answer"):
        load(f"{line}\n{LOOPS}")
    assert load(f"Note: {line}\n{LOOPS}") == load(LOOPS)


@pytest.mark.parametrize("line", ["Week 3", "Table 2", "table 2", "Problem Set 4", "# seed 1"])
def test_a_numbered_title_passes(load, line):
    assert load(f"{line}\n{LOOPS}") == load(LOOPS)


def test_a_numbered_comment_among_the_rows_passes(load):
    assert load(LOOPS.replace("\n1,", "\n# state 1\n1,")) == load(LOOPS)


@pytest.fixture
def reward(write, load):
    model = load(LOOPS)
    return lambda text, **options: dict(exactmdp.load_reward(write(text), model, **options))


def test_a_numbered_header_is_no_reward(reward):
    rows = "0,1\n1,5\n2,7\n"
    with pytest.raises(InputError, match=r"header that pandas.*state,reward"):
        reward(rows)
    assert reward(rows, columns="state,reward") == reward("state,reward\n" + rows)
    assert reward("state,reward\n" + rows) == {"0": 1, "1": 5, "2": 7}


@pytest.mark.parametrize("line", ["state,reward", "# state,reward", "# task B"])
def test_two_reward_tables_are_not_merged(reward, line):
    with pytest.raises(InputError, match="line 3 could start a second table"):
        reward(f"state,reward\n0,1\n{line}\n1,2\n")
    assert reward("state,reward\n0,1\n# the goal\n\n1,2\n") == reward("s,r\n0,1\n1,2\n")


@pytest.mark.parametrize(
    "text",
    [
        "name,state,reward\nA,0,1\nB,1,2\nB,2,3\n",
        "name,state,reward\nA,0,1\nB,1,2\nC,2,3\n",
        "state,name,reward\n0,A,1\n1,A,2\n2,B,3\n",
        "state,name,value\n0,cost,1\n1,cost,2\n2,cost,3\n",
        "state,name,value\n0,V,1\n1,V,2\n2,V,3\n",
        "state,name,reward\n0,step_cost,1\n1,step_cost,2\n2,step_cost,3\n",
    ],
)
def test_a_name_could_say_what_a_number_is(reward, text):
    with pytest.raises(InputError, match=r"_=name.*minimize"):
        reward(text)
    assert reward(text, columns="_=name") == {"0": 1, "1": 2, "2": 3}


@pytest.mark.parametrize(
    "text",
    [
        "state,name,reward\n0,start,1\n1,road,2\n2,home,3\n",
        "name,state,reward\nA,0,1\nA,1,2\nA,2,3\n",
        "state,name,value\n0,reward,1\n1,reward,2\n2,reward,3\n",
    ],
)
def test_the_names_of_states_or_of_one_reward_pass(reward, text):
    assert reward(text) == {"0": 1, "1": 2, "2": 3}


def test_a_blank_line_could_part_two_models(load):
    first, second = "a,go,a,1\na,go,b,3\n", "b,go,b,1\n"
    with pytest.raises(InputError, match=r"line 6 could start.*blank line"):
        load(f"{HEADER}{first}{second}\n{first}{second}", normalize=True)
    whole = load(HEADER + first + second, normalize=True)
    assert load(f"{HEADER}{first}\n{second}", normalize=True) == whole
    double_spaced = (HEADER + first + first + second).replace("\n", "\r\r\n")
    assert load(double_spaced, normalize=True) == whole


@pytest.mark.parametrize(
    "text",
    [
        "state,terminal,action,next,p,r\na,FALSE,go,b,1,1\nb,TRUE,go,a,1,5\n",
        "state,terminal,action,next,p,r\na,,go,b,1,1\nb,1,go,a,1,5\n",
        "state,action,next,p,r,terminal\na,go,b,1,1,FALSE\nb,go,a,1,5,TRUE\n",
    ],
)
def test_a_terminal_column_could_mark_the_state(load, text):
    with pytest.raises(InputError, match=r"line 3.*could mark the state.*terminated=terminal"):
        load(text)
    assert exactmdp.solve(load(text, columns="terminated=terminal")).values["b"] == 5


@pytest.mark.parametrize("last", ["b,TRUE", "b,TRUE,go,b,1,0"])
def test_a_terminal_column_passes_if_both_readings_agree(load, last):
    model = load(f"state,terminal,action,next,p,r\na,FALSE,go,b,1,1\n{last}\n")
    assert dict(exactmdp.solve(model).values) == {"a": 1, "b": 0}


@pytest.mark.parametrize("line", ["steps 10", "Scale 100", "living reward is -0.04", "T 10"])
def test_a_spaced_setting_above_a_side_file(write, load, reward, line):
    with pytest.raises(InputError, match="could change the answer"):
        reward(f"{line}\nstate,reward\n0,1\n")
    model = load(HEADER + "a,go,b,1\nb,go,a,1\n")
    with pytest.raises(InputError, match="could change the answer"):
        exactmdp.load_matrix(write(f"{line}\n,a,b\na,1,0\nb,0,1\n"), model)


def test_a_citation_passes(load):
    for note in "Adapted from Puterman (1994)", "See Puterman 1994 p. 33", "Week 3":
        assert load(f"# Puterman, 1994\n{LOOPS}{note}\n") == load(LOOPS)
    for text in f"# Steps, 1994\n{LOOPS}", f"# Budget, 2000\n{LOOPS}", f"{LOOPS}# default -1\n":
        with pytest.raises(InputError, match="could change the answer"):
            load(text)


@pytest.mark.parametrize("delimiter", " \t;")
def test_the_short_header_that_r_writes(load, reward, delimiter):
    text = '"state" "action" "next" "p"\n"1" 0 "go" 0 1\n"2" 1 "go" 1 1\n"3" 2 "go" 2 1\n'
    assert load(text.replace(" ", delimiter)) == load(LOOPS)
    text = '"state" "reward"\n"1" 2 5\n"2" 0 7\n'
    assert reward(text.replace(" ", delimiter)) == reward("s,r\n2,5\n0,7\n")


def test_a_short_title_needs_no_header_below_it(load):
    rows = LOOPS.removeprefix(HEADER)
    assert load(f"# Recycling robot\n{rows}") == load(f"{LOOPS}Exercise 2.1\n")
    for title in "# Actions first", "# Zug von nach wie", "# Raw counts", "# Columns swapped":
        with pytest.raises(InputError, match="could be a header"):
            load(f"{title}\n{rows}")


@pytest.mark.parametrize(
    "lines",
    [
        *("Discount factor,\n0.9,\n,", "Discount factor\n90%", "# Discount factor:\n# 0.9"),
        *("Default reward\n-1", "Steps\n10", "Scale\n\n1000", "gamma\n9/10", "Next,"),
        *("Periods 10", "Number of stages 10", "Alpha 0.9", "Slip Chance 20%"),
    ],
)
def test_a_setting_above_rewards(reward, lines):
    with pytest.raises(InputError, match="could change the answer"):
        reward(f"{lines}\nstate,reward\n1,1\n")


@pytest.mark.parametrize(
    "lines",
    [
        *("Gridworld 2", "Aufgabe 3", "Economics 101", "Exercise 0.1", "Lab 01", "Exercises 3"),
        *("Lecture notes 3", "Robot\n2026", "Robot\n2026-01-05", "Version\n7", "gamma\n0.5"),
        *("Results 2026", "Note: Periods 10"),
    ],
)
def test_an_ordinary_title(load, lines):
    assert load(f"{lines}\n{LOOPS}") == load(LOOPS)


@pytest.mark.parametrize("lines", ["# 1", "# Stages 2", "# 1,go,1,1\n# 2", "# old\n# 1,go,1,1"])
def test_an_ordinary_comment_among_the_rows(load, lines):
    assert load(LOOPS.replace("\n1,", f"\n{lines}\n1,")) == load(LOOPS)
