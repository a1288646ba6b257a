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
