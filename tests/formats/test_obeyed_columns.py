"""Every item of `columns` is obeyed, and no mark in a table passes for a label or a number."""

from fractions import Fraction

import pytest

from exactmdp import InputError, Kernel, load, load_all, load_reward, load_tasks, save, solve

H = "state,action,next,probability"
ENDING = f"{H},reward,done\na,go,b,1,1,1\nb,go,a,1,5,0\n"
OWN = "state,action,next,W\nlo,go,hi,1\nhi,go,hi,1\n"
MODEL = Kernel({s: {"go": {"hi": 1}} for s in ("lo", "hi")}, "1/2")


@pytest.mark.parametrize("columns", ["_=terminated", "_=dnoe", "reward=cost", "_=done,_=gamma"])
def test_an_item_that_no_table_obeys(run, write, columns):
    path = write("c.csv", ENDING)
    refused = run("solve", path, "--discount", ".5", "--columns", columns)
    assert (refused.exit_code, refused.stdout) == (2, "")
    assert run("validate", path, "--discount", ".5", "--columns", columns).exit_code == 2
    with pytest.raises(InputError, match="no table that was read"):
        load(path, columns=columns)
    assert solve(load(path, columns="_=done", discount=".5")).values["a"] == Fraction(14, 3)


def test_files_share_the_option(run, write):
    model, reward = write("m.csv", OWN), write("r.csv", "state,cost\nhi,10\n")
    command = "solve", model, "--reward", reward, "--discount", ".5", "--columns"
    columns = "probability=W,reward=cost"
    assert run(*command, columns).exit_code == 0
    refused = run(*command, f"{columns},terminated=end")
    assert (refused.exit_code, refused.stdout) == (2, "")
    assert load_reward(reward, load(model, columns=columns), columns=columns)["hi"] == 10
    paths = write("p.csv", ENDING), write("q.csv", f"{H},reward\na,go,a,1,1\n")
    assert len(load_all(paths, columns={"_": "done"})) == 2


def test_roles_that_only_a_log_or_a_reward_has(run, write):
    log = write("log.csv", "state,action,next,cut\na,go,a,0\n")
    assert run("estimate", log, "--columns", "truncated=cut").exit_code == 0
    assert run("estimate", log, "--columns", "truncated=cut,_=x").exit_code == 2
    model, reward = write("m.csv", OWN), write("r.csv", "state,cost\nhi,10\n")
    command = "solve", model, "--reward", reward, "--discount", ".5", "--columns"
    assert run(*command, "p=W,state_reward=cost").exit_code == 0


def test_a_list_of_roles_that_no_table_takes(run, write):
    assert run("convert", write("c.csv", ENDING), "--columns", "reward,state").exit_code == 2


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("state,reward,prob\nhi,10,0.5\n", "probability=W"),
        ("state,reward,W\nhi,10,0.5\n", "probability=W"),
        ("state,reward,discount\nhi,10,0.9\n", "discount=g"),
        ("state,cost,state_reward\nhi,10,3\n", "reward=cost"),
    ],
)
def test_no_column_is_dropped_for_another_table(write, text, columns):
    path, name = write("r.csv", text), text.split()[0].split(",")[-1]
    with pytest.raises(InputError, match=f"_={name}"):
        load_reward(path, MODEL, columns=columns)
    assert load_reward(path, MODEL, columns=f"{columns},_={name}")["hi"] == 10


@pytest.mark.parametrize("delimiter", ",;\t ")
@pytest.mark.parametrize("rows", ['b,",b,1\nc,",a,1\n', '",x,a,1\n",y,a,1\n'])
def test_ditto_marks(write, delimiter, rows):
    text = f"{H}\na,go,a,1\n{rows}".replace(",", delimiter)
    with pytest.raises(InputError, match=r"line 3: .*ditto"):
        load(write("d.csv", text))


@pytest.mark.parametrize("form", ["{:.1f}", "{:.18e}"])
def test_states_that_are_numbered_as_floats(write, form):
    zero, one = map(form.format, (0, 1))
    model = load(write("f.csv", f"{H}\n{one},0,{one},1\n{zero},0,{zero},1\n"), discount=".5")
    assert solve(model, load_reward(write("r.json", [0, 10]), model)).values[one] == 20


def test_a_saved_file_keeps_the_order_of_such_states(write):
    save(Kernel({x: {"go": {x: 1}} for x in ("1.0", "0.0")}, "1/2"), path := write("f.csv", ""))
    assert load(path).states == ("1.0", "0.0")
    with pytest.raises(InputError, match="do not ascend"):
        load_reward(write("r.json", [0, 10]), load(path))


@pytest.mark.parametrize("name", ["index", "id", "Unnamed: 0"])
def test_named_row_numbers_that_start_afresh(write, name):
    path = write("i.csv", f"{name},{H}\n" + "0,a,go,b,9\n1,b,go,b,1\n" * 2)
    with pytest.raises(InputError, match="to which table it belongs"):
        load(path, normalize=True)
    assert load(path, normalize=True, columns=f"_={name}").states == ("a", "b")


@pytest.mark.parametrize("last", ["NA", "nan", "t1  # bonus"])
def test_a_gap_or_a_comment_is_no_label(write, last):
    with pytest.raises(InputError, match="could"):
        load_tasks(write("t.csv", f"state,reward,task\nlo,1,t1\nhi,2,{last}\n"), MODEL)
    with pytest.raises(InputError, match="could"):
        load(write("p.csv", f"state,next,p,action\na,a,1,t1\nb,a,1,{last}\n"))


@pytest.mark.parametrize("mark", ["\u201d", "ditto", "''"])
def test_other_ditto_marks(write, mark):
    with pytest.raises(InputError, match="action is missing"):
        load(write("p.csv", f"{H}\na,go,b,1\nb,{mark},a,1\n"))


def test_row_numbers_may_start_afresh_from_any_number(write):
    with pytest.raises(InputError, match="fresh row numbers"):
        load(
            write("p.csv", f",{H}\n0,a,go,a,1\n1,a,go,b,1\n2,b,go,b,1\n1,a,go,b,3\n"),
            normalize=True,
        )


def test_na_is_a_state_only_if_it_is_written_as_the_others(write):
    text = f'{H}\n"EU","go",NA,1\nNA,"go","EU",1\n'
    with pytest.raises(InputError, match="missing label"):
        load(write("p.csv", text))
    for clear in text.replace("NA", '"NA"'), text.replace('"', ""):
        assert load(write("p.csv", clear)).states == ("EU", "NA")


def test_a_second_header_in_another_order(write):
    model = Kernel({s: {a: {s: 1} for a in range(3)} for s in range(3)}, "1/2")
    path = write("r.csv", "# state,action,reward\n0,1,5\n# action,state,reward\n0,2,7\n")
    with pytest.raises(InputError, match="another order"):
        load_reward(path, model)


def test_a_count_with_a_point(write):
    text = f"{H}\na,go,a,1.250\na,go,b,750\nb,go,b,1\n".replace(",", "\t")
    with pytest.raises(InputError, match=r"Write 1\.2500 or 1250"):
        load(write("n.tsv", text), normalize=True)


def test_a_text_file_with_a_commented_header(write):
    assert load(write("n.txt", "# state action next probability\n0 0 0 1\n")).states == ("0",)
