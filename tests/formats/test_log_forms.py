"""One log gives one answer, whatever its form and, if its counters allow, its order."""

import random

import pytest

from exactmdp import estimate
from exactmdp.errors import InputError

pd = pytest.importorskip("pandas")


def logged(seed, episodes, counters, shifted):
    """Return episodes of a chain whose last state absorbs. If `shifted`, resets are moves."""
    rng, levels = random.Random(seed), []
    rows = []
    for episode in range(episodes):
        state = 0
        for step in range(rng.randint(7, 9)):
            to = min(3, state + (rng.random() < 0.9))
            rows.append((episode, step, f"s{state}", "go", int(state == 3), f"s{to}"))
            state = to
    frame = pd.DataFrame(rows, columns=["episode", "step", "state", "action", "reward", "next"])
    if shifted:
        frame = frame.assign(next=frame.state.shift(-1)).dropna()
    for name in counters:
        levels.append(frame.pop(name).to_numpy())
    if levels:
        frame.index = pd.MultiIndex.from_arrays(levels) if levels[1:] else levels[0]
    return frame


def outcome(log):
    try:
        model = estimate(log)
    except InputError as error:
        assert "could be a reset" in str(error)
        return "reset"
    states = sorted(model.space.states)
    return [model.probability(x, "go", y) for x in states for y in states]


def forms(frame, path):
    frame.to_csv(path)
    return frame, path, frame.reset_index().to_dict("records")


def expected(frame, shifted):
    return "reset" if shifted else outcome(frame[["state", "action", "next"]].to_dict("records"))


@pytest.mark.parametrize("shifted", [False, True])
@pytest.mark.parametrize("episodes", [8, 600])
@pytest.mark.parametrize("unnamed", [(), ("step",), ("episode",), ("episode", "step")])
def test_forms_and_orders_agree(tmp_path, unnamed, episodes, shifted):
    frame = logged(episodes + len(unnamed), episodes, unnamed, shifted)
    plain = logged(episodes + len(unnamed), episodes, (), shifted)
    orders = {
        "own": plain.index,
        "reversed": plain.index[::-1],
        "shuffled": plain.sample(frac=1, random_state=0).index,
        "by step": plain.sort_values("step", kind="stable").index,
        "by state": plain.sort_values("state", kind="stable").index,
    }
    right = expected(frame, shifted)
    for name, order in orders.items():
        moved = frame.iloc[list(order)]
        for rows in [moved] if unnamed else [moved, moved.reset_index(drop=True)]:
            for log in forms(rows, tmp_path / "log.csv"):
                assert outcome(log) == right, (name, type(log))


@pytest.mark.parametrize("shifted", [False, True])
@pytest.mark.parametrize("episodes", [8, 700])
@pytest.mark.parametrize("kept, other", [("step", "episode"), ("episode", "step")])
def test_an_unnamed_index_alone_shows_the_episodes(tmp_path, kept, other, episodes, shifted):
    frame = logged(0, episodes, [kept], shifted).drop(columns=other)
    for log in forms(frame, path := tmp_path / "log.csv"):
        assert outcome(log) == expected(frame, shifted)
    assert estimate(path, columns="_=level_0").rows == estimate(frame, columns="_=level_0").rows


def test_an_unnamed_index_could_be_counts(tmp_path):
    (path := tmp_path / "log.csv").write_text(",state,action,next\n50,x,a,y\n7,x,a,x\n21,y,a,x\n")
    for log in path, pd.read_csv(path, index_col=0):
        with pytest.raises(InputError, match="how often"):
            estimate(log)


def test_a_header_of_costs_is_enough_for_a_model_that_minimizes(tmp_path):
    (path := tmp_path / "log.csv").write_text("s,a,next,cost\nx,go,x,2\n")
    like = estimate(path, columns="reward=cost").replace(minimize=True)
    assert estimate(path, like=like).rewards["x"]["go"]["x"] == 2
