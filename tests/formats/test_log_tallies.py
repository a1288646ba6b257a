"""Counts, headers and closing rows that a log must not take for steps and rewards."""

import pytest

import exactmdp
from exactmdp.errors import InputError


@pytest.fixture
def read(tmp_path):
    def run(text, reader=exactmdp.estimate, **options):
        path = tmp_path / "log.csv"
        path.write_text(text.replace(" ", "\n") + "\n")
        return reader(path, discount="9/10", **options)

    return run


@pytest.mark.parametrize("word", ["probability", "count", "episode", "is_last", "cost"])
def test_a_listed_word_is_no_reward(read, word):
    header = f"state,action,next,{word}"
    with pytest.raises(InputError, match="roles of a log"):
        read(f"{header} x,go,x,1 x,go,y,5 y,go,x,1", columns=header)


def test_headers_need_their_roles(read):
    text = "S0,A0,R1,S1 0,go,0,1 1,go,0,2 2,go,1,0"
    with pytest.raises(InputError, match="role=name"):
        read(text, columns="S0,A0,R1,S1")
    named = read(text, columns="state=S0,action=A0,reward=R1,next=S1")
    assert named == read(text.replace("S0,A0,R1,S1", "state,action,reward,next"))


@pytest.mark.parametrize(
    ("name", "counts"),
    [("steps", (90, 70, 30, 10)), ("steps", (10, 30, 70, 90)), ("episode", (30, 90, 10, 70))],
)
def test_counts_in_any_order(read, name, counts):
    text = "state,action,next,{} x,go,x,{} y,go,y,{} y,go,x,{} x,go,y,{}".format(name, *counts)
    with pytest.raises(InputError, match="how often"):
        read(text)
    read(text, columns=f"_={name}")
    read(text, exactmdp.load, columns=f"probability={name}", normalize=True)


def test_a_clock_is_no_count(read):
    timed = read("state,action,next,time x,go,x,10 y,go,y,25 x,go,y,30 y,go,x,42")
    assert any("time" in note for note in timed.notes)


def test_unnamed_counts(read):
    text = "a,go,a,12 a,go,b,88 b,go,a,3 b,go,b,97"
    with pytest.raises(InputError, match="how often"):
        read(text)
    read(text, columns="state,action,next,reward")
    read(text, exactmdp.load, normalize=True)


def test_a_closing_row_has_no_action(read):
    text = "state,action,next,reward,terminated x,go,g,1,0 g,None,None,0,1"
    with pytest.raises(InputError, match="could be missing"):
        read(text, unseen="stay")
    read(text.replace("g,None", "g,quit"), unseen="stay")


@pytest.mark.parametrize("counts", [(1, 3, 2), (1, 2, 1)])
def test_counts_without_a_gap(read, counts):
    text = "state,action,next,t x,go,x,{} x,go,y,{} y,go,x,{}".format(*counts)
    with pytest.raises(InputError, match="how often each was seen"):
        read(text)
    assert read(text, columns="_=t").row("x", "go")["x"] * 2 == 1


def test_an_end_that_could_be_a_time_limit(read):
    text = "state,action,next,done,truncated x,go,y,0, y,go,x,0, x,go,y,1,{} x,go,y,0,{} y,go,x,1,1"
    with pytest.raises(InputError, match="an end or a time limit"):
        read(text.format("", 0))
    either = {"columns": "terminated_or_truncated=done"}
    assert "__end__" not in read(text.format(1, 0), **either).states
    assert "__end__" in read(text.format("", ""), **either).states


def test_a_comment_where_the_next_state_comes_first(tmp_path):
    pd = pytest.importorskip("pandas")
    (path := tmp_path / "log.csv").write_text("next,action,state\ny,go,x\nx,go,y\n# y,go,y\n")
    assert exactmdp.estimate(path).row("y", "go") == {"x": 1}
    with pytest.raises(InputError, match="A comment starts"):
        exactmdp.estimate(pd.read_csv(path), unseen="stay")


@pytest.mark.parametrize(
    ("one", "other", "action"),
    [
        ("[(0, 0), (0, 1)]", "[(0, 1), (0, 0)]", "[0, 1]"),
        ("[[0 0] [0 1]]", "[[0 1] [0 0]]", "[0 1]"),
        ("['low stock', 'a b']", "['a b', 'low stock']", "['buy', 'sell']"),
    ],
)
def test_printed_batches_of_vectors(one, other, action):
    with pytest.raises(InputError, match="as many items"):
        exactmdp.estimate([(one, action, other), (other, action, one)])


def test_an_index_that_differs_from_the_column_of_its_name():
    pd = pytest.importorskip("pandas")
    dry = pd.DataFrame({"state": [0, 1], "action": [0, 0], "next": [1, 0], "env": "grid"})
    both = pd.concat({"dry": dry, "wet": dry.assign(next=[0, 1])}, names=["env", "step"])
    with pytest.raises(InputError, match="env"):
        exactmdp.estimate(both)
    assert exactmdp.estimate(dry.set_index("state", drop=False)) == exactmdp.estimate(dry)


def test_the_actions_of_a_terminal_state_are_not_averaged(read):
    like = exactmdp.Kernel({"x": {"wait": {"x": 1}, "move": {"z": 1}}, "z": {}}, "9/10")
    text = "state,action,next,reward x,wait,x,-1 x,move,z,-1 z,wait,z,{} z,move,z,-4"
    with pytest.raises(InputError, match="pay differently"):
        read(text.format(0), like=like)
    assert read(text.format(0)).actions["z"] == ("wait", "move")
    assert read(text.format(-4), like=like).rewards["z"]["stay"] == {"z": -4}


def test_done_with_no_next_state(read):
    text = "state,action,reward,next,done a,go,1,a,False a,go,1,{},True"
    with pytest.raises(InputError, match="terminated=done"):
        read(text.format(""))
    ended = read(text.format(""), columns="terminated=done")
    assert ended.row("a", "go")["__end__"] * 2 == 1
    assert read(text.format("__end__")) == ended


def test_a_header_that_could_be_a_step(read):
    steps = "s,a,s' s',a,s s,a,s s,a,s'"
    with pytest.raises(InputError, match="could be a step"):
        read(steps)
    assert read(f"state,action,next {steps}").row("s", "a")["s"] * 3 == 1


@pytest.mark.parametrize(("one", "other"), [("low", "Low"), ("1", "01"), ("a b", "a  b")])
def test_two_spellings_with_the_same_actions(one, other):
    with pytest.raises(InputError, match="one label"):
        exactmdp.estimate([(one, "go", other), (other, "go", one)])
    with pytest.raises(InputError, match="one label"):
        exactmdp.estimate([("x", one, "x"), ("x", other, "x")])


@pytest.mark.parametrize(("one", "other"), [("Aa", "aa"), ("AaBb", "aabb"), ("A1", "a1")])
def test_symbols_that_differ_in_case(one, other):
    assert {*exactmdp.estimate([(one, "go", other), (other, "go", one)]).states} == {one, other}


@pytest.mark.parametrize("others", [0, 6000])
def test_rewards_that_cancel_are_paid(read, others):
    more = "".join(f" {k},u,bet,u,{k}.5,0" for k in range(others))
    text = f"step,state,action,next,reward,terminated{more} 0,s,bet,s,1,1 0,s,bet,s,{{}},1"
    assert read(text.format(-1)).row("s", "bet") == {"__end__": 1}
    assert read(text.replace("s,1,1", "s,0,1").format("0.0")).ends == {"s"}


def test_short_episodes_that_were_shifted():
    def log(shifted):
        rows = []
        for k in range(100):
            visits = ["first", "second"][: 1 + k % 2]
            last = "first" if shifted else "rest"
            rows += [(k, x, "go", y) for x, y in zip(visits, [*visits[1:], last])]
        return dict(zip(("episode", "state", "action", "next"), map(list, zip(*rows))))

    with pytest.raises(InputError, match="could be a reset"):
        exactmdp.estimate(log(shifted=True))
    assert exactmdp.estimate(log(shifted=False), unseen="stay").row("second", "go") == {"rest": 1}


def test_series_with_different_indexes():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame(
        {
            "state": ["x", None, "y", "x"],
            "action": ["go", "go", "go", None],
            "next": ["y", "x", None, "x"],
        }
    )
    with pytest.raises(InputError, match="different indexes"):
        exactmdp.estimate({name: frame[name].dropna() for name in frame}, unseen="stay")
    walk, actions = pd.Series(["x", "y", "x"]), pd.Series(["go", "go"])
    model = exactmdp.estimate({"state": walk[:-1], "action": actions, "next": walk[1:]})
    assert model.row("x", "go") == {"y": 1}


def test_batches_that_were_added_to_one_file(tmp_path):
    np = pytest.importorskip("numpy")
    batches = np.array([[0, 0, 1], [1, 0, 0]]), np.array([[0, 0, 0], [1, 0, 1]])
    with (path := tmp_path / "log.npy").open("wb") as stream:
        for batch in batches:
            np.save(stream, batch)
    np.savez(archive := tmp_path / "log.npz", state=[0], action=[0], next=[0])
    archive.write_bytes(2 * archive.read_bytes())
    for file in path, archive:
        with pytest.raises(InputError, match="Concatenate"):
            exactmdp.estimate(file)
    np.save(path, np.concatenate(batches))
    assert exactmdp.estimate(path).row(0, 0)["0"] * 2 == 1


def test_thousands_marks_between_tabs(tmp_path):
    def mean(one, other):
        text = f"state,action,next,reward\na,go,a,{one}\na,go,a,{other}\n"
        (path := tmp_path / "log.tsv").write_text(text.replace(",", "\t"))
        return exactmdp.estimate(path).rewards["a"]["go"]["a"]

    with pytest.raises(InputError, match="could be a decimal or 1250"):
        mean("1.250", "750")
    assert (mean("1250", "750"), mean("1.250", "2.750"), mean("1.125", "3") * 16) == (1000, 2, 33)
