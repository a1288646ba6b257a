"""Nothing that is passed over may split a reward, or a distribution that is normalized."""

import pytest

import exactmdp
from exactmdp import InputError
from exactmdp.formats.options import new_reader
from exactmdp.formats.policy_files import start_in

MODEL = "state,action,next,p/good,run,good,1/good,fix,worn,1/worn,run,worn,1/worn,fix,good,1"


@pytest.fixture
def read(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text.replace("/", "\n") + "\n")
        return tmp_path / name

    model = exactmdp.load(write("m.csv", MODEL), discount="1/2")

    def read(kind, text, **options):
        path = write("t.csv", text)
        if kind == "model":
            return exactmdp.load(path, discount="1/2", normalize=True, **options)
        if kind == "start":
            options["normalize"] = True
            return start_in(path, model, options, new_reader(options))
        if kind == "policy":
            options["normalize"] = True
        return getattr(exactmdp, f"load_{kind}")(path, model, **options)

    return read


@pytest.mark.parametrize("name", ["id", "env", "version", "seed", "year", "sheet", "example"])
@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("reward", "{},state,reward/A,good,1/B,worn,1"),
        ("reward", "{},state,action,reward/1,good,run,1/1,good,fix,1/2,worn,run,1/2,worn,fix,1"),
        ("tasks", "task,{},state,reward/t,A,good,1/t,B,worn,1"),
        ("policy", "{},state,action,p/1,good,run,1/1,worn,run,1/2,good,fix,1/2,worn,fix,1"),
        ("start", "{},state,p/A,good,1/B,worn,1"),
        ("model", "{},state,action,next,p/A,x,go,x,10/A,y,go,y,10/B,x,go,y,10/B,y,go,x,10"),
    ],
)
def test_a_column_that_splits_a_whole(read, kind, text, name):
    with pytest.raises(InputError, match=f"which table.*_={name}"):
        read(kind, text.format(name))
    read(kind, text.format(name), columns=f"_={name}")


@pytest.mark.parametrize("line", [None, "# Reward B", "# Scenario 2", "# action fix"])
@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("reward", "state,reward/good,1/{}/worn,1"),
        ("tasks", "task,state,reward/t,good,1/{}/t,worn,1"),
        ("policy", "state,action,p/good,run,1/worn,run,1/{}/good,fix,1/worn,fix,1"),
        ("start", "state,p/good,1/{}/worn,1"),
        ("model", "state,action,next,p/x,go,x,10/y,go,y,10/{}/x,go,y,10/y,go,x,10"),
    ],
)
def test_a_line_that_splits_a_whole(read, kind, text, line):
    with pytest.raises(InputError, match="second table"):
        read(kind, text.format(line or text.split("/")[0]))
    assert read(kind, text.format("# Note: more")) is not None


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("reward", "id,state,reward,note,env/1,good,1,fine,A/2,worn,-1,penalty,A"),
        ("reward", "state,label,reward,citation/good,As new,1,Smith/worn,Worn out,2,Jones"),
        ("reward", ",state,reward/0,good,1/1,worn,2"),
        ("reward", "state reward/good 1/# worn 3/worn 2"),
        ("reward", "state,action,reward/good,run,1/# good,fix,3/worn,run,2"),
        ("tasks", "task,env,state,reward/t,A,good,1/t,A,worn,2/# second/u,B,worn,1"),
        ("policy", "state,action,p,q/good,run,1,5/good,fix,3,6/# later/worn,fix,1,7"),
        ("model", ",state,action,next,p/0,x,go,x,1/1,x,go,y,3//0,y,go,x,2/1,y,go,y,2"),
        ("model", "state,action,next,next_name,p/x,go,x,Ex,1/x,go,y,Why,3/y,go,y,Why,2"),
    ],
)
def test_what_splits_nothing_is_passed_over(read, kind, text):
    assert read(kind, text) is not None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",state,reward/1,good,1/1,worn,1", "second table"),
        (",run/state,reward/good,1/worn,2", "line 1"),
        ("state,action,value,label/good,run,5,reward/worn,fix,2,cost", "are costs"),
        ("state,reward,category/good,5,income/worn,2,expense", "are costs"),
        ("state,reward,category/good,5,expenses/worn,2,expenses", "are costs"),
    ],
)
def test_a_reward_with_another_reading(read, text, message):
    with pytest.raises(InputError, match=message):
        read("reward", text)


@pytest.mark.parametrize("columns", ["_=cost,reward=cost", "state_reward=cost,reward=cost"])
def test_a_column_has_one_role(read, columns):
    with pytest.raises(InputError, match="Keep one"):
        read("model", "state,action,next,p,cost/x,a,x,1,5/x,b,x,1,1", columns=columns)


@pytest.mark.parametrize(
    "line",
    ["Scenario 2: rain", "Reward 2 (sparse)", "Case B: high price", "Agent 2", "R2", "second task"],
)
def test_a_heading_splits_a_reward(read, line):
    with pytest.raises(InputError, match="second table"):
        read("reward", f"state,reward/good,1/# {line}/worn,1")


@pytest.mark.parametrize("line", ["the goal", "traps", "A worn machine pays less"])
def test_a_remark_splits_no_reward(read, line):
    assert read("reward", f"state,reward/good,1/# {line}/worn,2").to_dict() == {
        "good": 1,
        "worn": 2,
    }


@pytest.mark.parametrize("mark", ["% ", "%", "-- ", "; ", "REM "])
def test_a_row_under_another_comment_mark(read, mark):
    with pytest.raises(InputError, match="# "):
        read("model", f"{MODEL}/{mark}old,run,good,1")
    assert read("model", f"{MODEL}/# old,run,good,1").states == ("good", "worn")
    with pytest.raises(InputError, match="could be a task"):
        read("tasks", f"task,state,reward/A,good,1/{mark}A,worn,2")


@pytest.mark.parametrize(
    "state",
    [
        "(all states)",
        "<any state>",
        "__all__",
        "everything else",
        "the rest",
        "\u2200s",
        "[default]",
        "all remaining states",
        "from any state",
        "any non-goal state",
        "all the others",
    ],
)
def test_a_phrase_for_every_state(read, state):
    with pytest.raises(InputError, match="stand for several"):
        read("model", f"{MODEL}/{state},reset,good,1")


@pytest.mark.parametrize("action", ["(any action)", "(otherwise)", "all moves"])
def test_a_phrase_for_every_action(read, action):
    with pytest.raises(InputError, match="stand for several"):
        read("model", f"{MODEL}/old,{action},good,1")


@pytest.mark.parametrize("state", ["all working", "at rest", "rest", "all_up"])
def test_a_start_that_only_begins_like_a_wildcard(read, state):
    assert state in read("model", f"{MODEL}/{state},all in,good,1").states


def test_a_legend_of_a_matrix(read):
    grid = ",good,worn/good,0.9,0.1/worn,0.1,0.9"
    with pytest.raises(InputError, match="transposed"):
        read("matrix", f"# rows: next state/{grid}")
    assert read("matrix", f"# Shaping/{grid}") == read("matrix", grid)


def test_a_line_that_is_pasted_twice_is_named(tmp_path):
    (path := tmp_path / "m.csv").write_text(f"{MODEL}/worn,fix,good,1".replace("/", "\n"))
    with pytest.raises(InputError, match='"worn", action "fix" stands twice'):
        exactmdp.load(path)
