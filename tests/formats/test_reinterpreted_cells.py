"""A cell of a table is neither dropped nor given a meaning that its author may not have had."""

from fractions import Fraction

import pytest

from exactmdp import InputError, Kernel, load, load_policy, load_reward, solve

HEADER = "state,action,next,probability,reward"
MODEL = Kernel({"a": {"go": {"a": "1/2", "goal": "1/2"}}, "goal": {"go": {"a": 1}}}, "1/2")


@pytest.fixture
def read(write):
    return lambda *lines, **options: load(
        write("p.csv", "\n".join(lines)), discount="1/2", **options
    )


@pytest.mark.parametrize("cells", ["horizon,10", "objective,minimize", "gamma,0.9", "steps=3"])
def test_a_setting_beside_the_header(read, write, cells):
    with pytest.raises(InputError, match="could be a setting"):
        read(f"{HEADER},,{cells}", "a,x,a,1,1,,,")
    with pytest.raises(InputError, match="could be a setting"):
        load_reward(write("r.csv", f"state,reward,,{cells}\na,1\n"), MODEL)
    assert read(f"{HEADER},,note,Unnamed: 7", "a,x,a,1,1,,,").states == ("a",)


@pytest.mark.parametrize("cell", ["100,-", "100.-", "4-", "(1/2)", "(1,2)", "(5%)", "$5"])
def test_doubtful_signs(read, cell):
    with pytest.raises(InputError, match="line 2"):
        read(HEADER, f'a,x,a,1,"{cell}"')
    assert solve(read(HEADER, 'a,x,a,1,"(1,000.50)"')).values["a"] == -2001


@pytest.mark.parametrize(
    "rows", ["low,go,low,1 Low,go,b,1", "low,go,Low,2 Low,go,low,3", "low,go,b,1 low,Go,b,1"]
)
def test_counts_do_not_tell_spellings_apart(read, rows):
    with pytest.raises(InputError, match="could be one"):
        read(HEADER, *rows.split(), "b,go,low,4", normalize=True)


def test_rounded_probabilities_tell_spellings_apart(read):
    rows = "aa,x,aa,1", "Aa,x,aa,0.33", "Aa,x,Aa,0.66"
    assert read(HEADER, *rows, normalize=True).states == ("aa", "Aa")


@pytest.mark.parametrize(
    "row", ["goal,5 \u20ac", "goal,NA", "goal,-inf", "goal,five", "Goal,5 EUR"]
)
def test_a_first_row_is_no_header(write, row):
    with pytest.raises(InputError, match="line 1"):
        load_reward(write("r.csv", f"{row}\na,0\n"), MODEL, columns="state,reward")


@pytest.mark.parametrize("text", ["goal;1\u2019000\na;0\n", "Ort;Lohn in EUR\ngoal;1000\n"])
def test_listed_roles_keep_every_row(write, text):
    assert load_reward(write("r.csv", text), MODEL, columns="state,reward")["goal"] == 1000


@pytest.mark.parametrize("label", ["1\u20132", "1:2", "1 to 2", "\u22651", "not 2", "1to2", "2+"])
def test_a_range_is_no_state(read, label):
    with pytest.raises(InputError, match="stand for several"):
        read(HEADER, "1,run,2,1,0", "2,run,1,1,0", f"{label},fix,1,1,4")


@pytest.mark.parametrize("label", ["go/wait", '"go,wait"', "Go or Wait", "all but go"])
def test_a_list_is_no_action(read, label):
    with pytest.raises(InputError, match="stand for several"):
        read(HEADER, "a,go,b,1,0", "a,wait,a,1,0", f"b,{label},a,1,4")


def test_real_labels_may_hold_others(read):
    rows = "start,up-left,1,1", "1,up,2,1", "1,left,1,1", "1,far left,2,1", "2,up,1,1"
    assert len(read(HEADER, *rows, "-1,up,1,1", "1.5,up,1,1").states) == 5
    assert len(read(HEADER, "low,x,very low,1", "very low,x,low,1").states) == 2


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("state,action,next,action_reward\na,go,goal,4", None),
        ("state,action,state_reward\na,go,4", None),
        ("a,go,goal,4", "state,action,next,action_reward"),
        ("state,action,next,pay\na,go,goal,4", "action_reward=pay"),
    ],
)
def test_a_coarse_reward_beside_a_finer_key(write, text, columns):
    with pytest.raises(InputError, match="does not depend"):
        load_reward(write("r.csv", text), MODEL, columns=columns)
    reward = load_reward(write("r.csv", "state,action,action_reward\na,go,4"), MODEL)
    assert solve(MODEL, reward).values["a"] == Fraction(32, 5)


@pytest.mark.parametrize("cells", ["2 1/2", "1 000"])
def test_a_number_spills_between_spaces(read, cells):
    with pytest.raises(InputError, match="could be one number"):
        read("state action next p reward note", f"a x a 1 {cells}")


def test_row_numbers_do_not_shift_the_cells(write):
    ring = Kernel({s: {a: {a: 1} for a in range(3)} for s in range(3)}, "1/2")
    for loader, role in (load_reward, "reward"), (load_policy, "action"):
        with pytest.raises(InputError, match="delete those"):
            loader(write("r.csv", f"state {role} note\n0 2 1\n1 0 2\n2 1 0\n"), ring)
    assert load_reward(write("r.csv", "state reward note\n2 5\n0 7\n"), ring)["0"] == 7


def test_row_names_without_a_header_cell(read):
    rows = '"1" "a" "x" "a" 1', '"2" "a" "y" "a" 1'
    with pytest.raises(InputError, match="delete those"):
        read("state action next p", *rows)
    assert read('"state" "action" "next" "p"', *rows).states == ("a",)
    assert read("state action next p", *(row[4:] for row in rows)).states == ("a",)


def test_money_above_the_header_is_no_title(read):
    with pytest.raises(InputError, match="could change the answer"):
        read("Step reward,$5", HEADER, "a,x,a,1,1")


@pytest.mark.parametrize(("name", "cell"), [("note", "000 EUR"), ("id", "000")])
def test_thousands_spill_into_any_remark(read, name, cell):
    lines = f"{HEADER},{name}", f"a,x,a,1,1,{cell}", "a,y,a,1,2,"
    with pytest.raises(InputError, match="could be one number"):
        read(*lines)
    assert solve(read(*lines, columns=f"_={name}")).values["a"] == 4


def test_a_row_between_spaces_is_no_footnote(read):
    with pytest.raises(InputError, match="could change the answer"):
        read(HEADER, "a,x,a,1,1", "a,y,a,1,1", "a y a 1 5 the best one here")
