"""A reset that is logged as a step, at a time limit or after it."""

import random

import pytest

from exactmdp import Kernel, estimate
from exactmdp.errors import InputError

HEADER = "state,action,next,reward,terminated,truncated\n"
EPISODE = "0,go,1,-1,0,0\n1,go,2,-1,0,0\n2,go,2,-1,0,1\n"
RESET = "2,go,0,0,0,0\n"


def saved(tmp_path, rows):
    path = tmp_path / "log.csv"
    path.write_text(HEADER + rows)
    return path


@pytest.mark.parametrize("episodes", [3, 20_000])
@pytest.mark.parametrize("has_model", [False, True])
def test_the_step_after_a_time_limit_is_no_move(tmp_path, episodes, has_model):
    chain = estimate(saved(tmp_path, EPISODE * episodes))
    like = chain if has_model else None
    assert estimate(saved(tmp_path, EPISODE * episodes), like=like).rows == chain.rows
    path = saved(tmp_path, (EPISODE + RESET) * episodes)
    with pytest.raises(InputError, match='from "2" to "0" could be a reset'):
        estimate(path, like=like)
    assert estimate(path, like=like, columns="_=truncated").rows[2].columns == (0, 2)


def test_a_true_move_to_the_start_may_be_as_frequent_as_the_time_limits(tmp_path):
    episode = "0,go,1,-1,0,0\n1,go,2,-1,0,0\n" + RESET + EPISODE
    assert estimate(saved(tmp_path, episode * 5)).rows[2].columns == (0, 2)


def played(reset, environments, steps, starts=20):
    """Return a log of a ring that pays -1. `reset` says what a time limit does to it."""
    rng, rows = random.Random(0), []
    places = [(rng.randrange(starts), 0) for _ in range(environments)]
    for k in range(steps):
        (state, age), action = places[k % environments], rng.randrange(2)
        to, start = (state + action + rng.randrange(2)) % 20, rng.randrange(starts)
        if age == 9:
            row, place = (start, 0, 0, 0), (start, 0)
        elif age < 8 or reset == "next step":
            row, place = (to, -1, 0, int(age == 8)), (to, age + 1)
        else:
            row = (start if reset == "same step" else to, -1, 0, 1)
            place = (to if reset == "none" else start, 0)
        rows.append(",".join(map(str, (state, action, *row))) + "\n")
        places[k % environments] = place
    return rows


@pytest.mark.parametrize("starts", [1, 20])
@pytest.mark.parametrize(("environments", "steps"), [(1, 500), (7, 500), (64, 30_000)])
@pytest.mark.parametrize("reset", ["next step", "same step", "between rows", "none"])
def test_only_a_logged_reset_is_refused(tmp_path, reset, environments, steps, starts):
    path = saved(tmp_path, "".join(played(reset, environments, steps, starts)))
    counted = estimate(path, unseen="stay", columns="_=truncated")
    anywhere = {x: {a: dict.fromkeys(range(20), "1/20") for a in (0, 1)} for x in range(20)}
    if reset in ("between rows", "none"):
        assert estimate(path, unseen="stay") == counted
        return
    for like in None, Kernel(anywhere, "1/2"):
        with pytest.raises(InputError, match="could be a reset"):
            estimate(path, like=like, unseen="stay")


@pytest.mark.parametrize("reset", ["next step", "same step", "between rows"])
def test_a_shuffled_log_is_judged_by_its_counts(tmp_path, reset):
    rows = played(reset, 1, 2000)
    random.Random(0).shuffle(rows)
    path = saved(tmp_path, "".join(rows))
    if reset == "between rows":
        assert estimate(path) == estimate(path, columns="_=truncated")
    else:
        with pytest.raises(InputError, match="could be a reset"):
            estimate(path)


@pytest.mark.parametrize("steps", [450, 45_000])
@pytest.mark.parametrize("column", ["episode", "t"])
@pytest.mark.parametrize("reset", ["same step", "between rows", "none"])
def test_a_reset_is_found_where_bookkeeping_shows_a_new_episode(tmp_path, reset, column, steps):
    path = tmp_path / "log.csv"
    rows = (
        f"{k // 9 if column == 'episode' else k % 9},{row[:-3]}\n"
        for k, row in enumerate(played(reset, 1, steps))
    )
    path.write_text(f"{column},state,action,next,reward,terminated\n" + "".join(rows))
    counted = estimate(path, unseen="stay", columns=f"_={column}")
    if reset == "same step":
        with pytest.raises(InputError, match=f"could be a reset.*_={column}"):
            estimate(path, unseen="stay")
    else:
        assert estimate(path, unseen="stay") == counted


def test_states_must_be_shifted_within_each_episode():
    pd = pytest.importorskip("pandas")
    log = pd.DataFrame({"episode": sorted([*range(5)] * 4), "state": [0, 1, 2, 2] * 5, "action": 0})
    with pytest.raises(InputError, match='from "2" to "0" could be a reset'):
        estimate(log.assign(next=log.state.shift(-1)).dropna())
    within = log.assign(next=log.groupby("episode").state.shift(-1)).dropna()
    assert estimate(within).probability("2", "0", "2") == 1


WON = "0,go,1,0,0\n1,go,1,1,1\n"


@pytest.mark.parametrize("episodes", [3, 50, 20_000])
@pytest.mark.parametrize("has_model", [False, True])
@pytest.mark.parametrize("flag", ["terminated", "done"])
def test_the_step_after_an_end_is_no_move(tmp_path, flag, has_model, episodes):
    def read(rows, **options):
        path = tmp_path / "log.csv"
        path.write_text(f"state,action,next,reward,{flag}\n" + rows * episodes)
        return estimate(path, **options)

    ends = {"columns": f"terminated={flag}"}
    true = read(WON, **ends)
    assert true.probability("1", "go", "__end__") == 1
    options = {"like": true} if has_model else ends
    assert read(WON, **options).rows == true.rows
    with pytest.raises(InputError, match='from "1" to "0" could be a reset'):
        read(WON + "1,go,0,0,0\n", **options)
    advised = read("0,go,1,0,0\n1,go,__end__,1,1\n1,go,0,0,0\n", **options)
    assert 2 * advised.probability("1", "go", "0") == 1


@pytest.mark.parametrize("name", ["steps", "episode"])
def test_counts_are_not_taken_for_bookkeeping(name):
    log = {"state": [*"xxy"], "action": ["go"] * 3, "next": [*"xyx"], name: [90, 10, 50]}
    with pytest.raises(InputError, match=f"how often.*_={name}"):
        estimate(log)
    assert estimate(log, columns=f"_={name}") == estimate(log | {name: [1, 2, 3]})


def test_a_start_may_be_named_after_another_state():
    steps = [("not started", "go", "started"), ("started", "go", "started")]
    assert estimate(steps).probability("not started", "go", "started") == 1
