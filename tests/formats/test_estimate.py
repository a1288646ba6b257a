"""Counting logs into models, against counts made here with plain Fractions."""

import json
import random
from collections import Counter, namedtuple
from fractions import Fraction

import numpy as np
import pytest

import exactmdp
from exactmdp import InputError, Kernel, estimate

NAMES = ("state", "action", "next", "reward")


def random_log(seed, size=400, reward=lambda rng: rng.choice([-2, 0.5, 3.25])):
    rng = random.Random(seed)
    return [
        (rng.randrange(4), rng.randrange(2), rng.randrange(4), reward(rng)) for _ in range(size)
    ]


def expect_counts(model, log):
    pairs, triples = Counter(x[:2] for x in log), Counter(x[:3] for x in log)
    totals = Counter()
    for s, a, t, r in log:
        totals[s, a, t] += Fraction(str(r))
    for (s, a, t), count in triples.items():
        assert model.probability(s, a, t) == Fraction(count, pairs[s, a])
        assert model.rewards[str(s)][str(a)].get(str(t), 0) == totals[s, a, t] / count


def lines(rows, mark=","):
    return "".join(mark.join(map(str, row)) + "\n" for row in rows)


def sample(env, rounds, seed=0):
    """Draw (s, a, r, s', terminated) from each row of a Gymnasium table."""
    rng, log = random.Random(seed), []
    for s, choice in env.unwrapped.P.items():
        for a, outcomes in choice.items():
            drawn = rng.choices(outcomes, [x[0] for x in outcomes], k=rounds)
            log += [(s, a, r, t, done) for _, t, r, done in drawn]
    return log


GYM_ORDER = "state,action,reward,next,done"


@pytest.mark.parametrize("seed", range(3))
def test_frequencies_and_means_are_exact(seed):
    log = random_log(seed)
    expect_counts(estimate(log), log)


def test_rewards_that_all_differ_are_added_exactly(write):
    log = random_log(0, 3000, lambda rng: rng.gauss(0, 1e-3))
    expect_counts(estimate(log), log)
    expect_counts(estimate(write("log.csv", lines([NAMES, *log]))), log)
    log[-1] = (*log[-1][:3], Fraction(1, 3))
    expect_counts(estimate(write("log.csv", lines([NAMES, *log]))), log)


def test_every_form_gives_one_model(write):
    log = random_log(1)
    model, table = estimate(log), dict(zip(NAMES, map(list, zip(*log))))
    swapped = [(s, a, r, t) for s, a, t, r in log]
    records = [dict(zip(("s", "a", "r", "s'"), row)) for row in swapped]
    np.savez(
        "log.npz",
        t=range(len(log)),
        obs=table["state"],
        actions=table["action"],
        next_obs=table["next"],
        rewards=table["reward"],
    )
    np.savetxt("saved.txt", log, header="s a s2 r")
    np.save("log.npy", np.array([(*row[:3], row[3]) for row in log]))
    forms = [
        swapped,
        iter(log),
        records,
        table,
        tuple(map(np.array, table.values())),
        [namedtuple("Step", "state action reward next_state")(*row) for row in swapped],
        np.array(log, dtype=[(name, "f8") for name in NAMES]),
        np.array(log),
        "log.npy",
        "log.npz",
        "saved.txt",
        write("a.csv", lines([("episode", *NAMES), *((0, *row) for row in log)])),
        write("b.tsv", lines(swapped, "\t")),
        write("c.csv", "Run 7\n\n" + lines([NAMES, *log], ";").replace(".", ",")),
        write("d.json", records),
        write("e.json", table),
        write("f.json", {"log": swapped}),
        write("g.yaml", json.dumps(records)),
    ]
    for form in forms:
        assert estimate(form) == model, form


def test_data_frames(write):
    import pandas as pd

    log = random_log(2)
    frame = pd.DataFrame(log, columns=NAMES)
    frame.to_csv("log.csv")
    files = [write(f"{x}.json", frame.to_json(orient=x)) for x in ("columns", "records")]
    for form in frame, pd.DataFrame(log), "log.csv", *files:
        assert estimate(form) == estimate(log)


@pytest.mark.parametrize("as_file", [False, True])
def test_two_orders_are_refused_with_both_named(write, as_file):
    log = [(0, 0, 1, 0), (1, 0, 1, 1), (0, 0, 0, 1), (1, 0, 0, 0), (0, 0, 1, 0)]
    given = write("log.csv", lines(log)) if as_file else log
    with pytest.raises(InputError, match=r"state,action,next,reward.*state,action,reward,next"):
        estimate(given)
    assert estimate(given, columns="s,a,next,r").probability(0, 0, 1) == Fraction(2, 3)
    assert estimate(given, columns="s,a,r,next").probability(0, 0, 1) == Fraction(1, 3)


def test_a_next_state_that_starts_no_row_does_not_settle_the_order():
    with pytest.raises(InputError, match="could be"):
        estimate([(0, 0, 9, 0, True), (0, 0, 0, 0, False)])
    with pytest.raises(InputError, match="could be"):
        estimate([(0, 0, -1, 0, True), (0, 0, 0, 0, False)])


def flagged(names, *flags):
    steps = [("x", "go", "y"), ("y", "go", "x"), ("y", "go", "z"), ("x", "go", "y")]
    return [dict(zip(("s", "a", "next", *names), (*x, *f))) for x, f in zip(steps, flags)]


def test_a_time_limit_is_no_end():
    clean = estimate(flagged(["done"], [0], [0], [1], [0]))
    assert clean.terminal == {"z"} and clean.states == ("x", "y", "z")
    for name in "terminated", "done":
        assert estimate(flagged([name, "truncated"], [0, 0], [0, 0], [1, 0], [0, 1])) == clean
    either = flagged(["done", "timeout"], [0, 0], [0, 0], [1, 0], [1, 1])
    with pytest.raises(InputError, match=r'"terminated=done".*"terminated_or_truncated=done"'):
        estimate(either)
    assert estimate(either, columns="terminated_or_truncated=done") == clean
    assert estimate(either, columns="terminated=done").probability("x", "go", "__end__") == 0.5
    alone = flagged(["dones"], [0], [0], [1], [1])
    with pytest.raises(InputError, match=r'terminated.*truncated.*"terminated=dones"'):
        estimate(alone)
    assert estimate(alone, like=clean) == estimate(either, like=clean) == clean
    with pytest.raises(InputError, match="the model goes on"):
        estimate(alone, like=clean, columns="terminated=dones")


def test_unseen_pairs():
    log = [("x", "a", "y", 1), ("x", "b", "x", 0), ("y", "a", "x", 0)]
    with pytest.raises(InputError, match='state "y": the log never shows "b"'):
        estimate(log)
    assert estimate(log, unseen="stay").row("y", "b") == {"y": 1}
    assert estimate(log, unseen="uniform").row("y", "b") == {"x": 0.5, "y": 0.5}
    assert estimate(log, unseen="omit").actions["y"] == ("a",)
    with pytest.raises(InputError, match='state "z"'):
        estimate([*log, ("y", "a", "z", 0)], unseen="omit")
    with pytest.raises(InputError, match="takes"):
        estimate(log, unseen="guess")


@pytest.mark.parametrize("name", ["Taxi", "CliffWalking"])
@pytest.mark.parametrize("order", [GYM_ORDER, "state,action,reward,next,_"])
def test_a_full_log_of_a_deterministic_environment_gives_its_model(name, order):
    import gymnasium

    env = gymnasium.make(max(x for x in gymnasium.registry if x.startswith(f"{name}-")))
    model = exactmdp.from_gymnasium(env, discount="0.9")
    assert "__end__" in model.states
    assert estimate(sample(env, 1), like=model, columns=order) == model


def test_episodes_of_frozen_lake_compare_with_its_model():
    import gymnasium

    env = gymnasium.make("FrozenLake-v1", is_slippery=False)
    model = exactmdp.from_gymnasium(env, discount="0.9")
    log = [step for step in sample(env, 2) if str(step[0]) not in model.ends]
    assert estimate(log, like=env, discount="0.9", columns=GYM_ORDER) == model
    alone = estimate(log, columns=GYM_ORDER)
    assert alone.terminal == model.ends
    assert exactmdp.compare(model, alone)


def test_steps_out_of_a_terminal_state_are_restarts():
    like = Kernel({"x": {"go": {"x": "1/2", "z": "1/2"}}, "z": {}}, "1/2")
    log = [("x", "go", "z", True), ("z", "go", "x", False), ("x", "go", "x", False)]
    model = estimate(log, like=like, columns="s,a,next,done")
    assert model == like
    assert any("left out" in note for note in model.notes)
    for step in ("w", "go", "x"), ("x", "run", "x"), ("x", "go", "w"):
        with pytest.raises(InputError, match=r"does not fit.*unknown"):
            estimate([step], like=like)


def test_states_that_are_tuples_or_missing_at_the_end():
    log = [((1, True), 0, 0.0, (2, False), False), ((2, False), 0, 1.0, None, True)]
    model = estimate(log, columns="state,action,reward,next,terminated")
    assert model.states == ("(1, True)", "(2, False)", "__end__")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("state,action,next,reward\nx,a,x,1\nx,a,x,\n", "line 3: reward: the cell is empty"),
        ("state,action,next,reward\nx,a,x,nan\n", "line 2: reward"),
        ("state,action,next\nx,a,x\nx,,x\n", "line 3: action: the cell is empty"),
        ("state,action,next\nx,a,x\nx,a,\n", "line 3: the next state is missing"),
        ("state,action,next,done\nx,a,x,maybe\n", "line 2: done"),
        ("state,action,next,probability\nx,a,x,1\n", "this is a model"),
        ("state,action,next,count\nx,a,x,7\n", "this is a model"),
        ("state,action,next,cost\nx,a,x,7\n", "could change the answer"),
        ("state,action,reward\nx,a,1\n", "no column gives the next"),
        ("von,tat,nach\n0,0,0\n0,0,0\n", "no column gives"),
        ("state,action,next\n", "no rows"),
        ("s,a,next\nx,go,y\ny,Go,x\n", '"go" and "Go" could be one action'),
        ("x,a\n", "three columns"),
    ],
)
def test_bad_files(write, text, message):
    with pytest.raises(InputError, match=message):
        estimate(write("log.csv", text))


@pytest.mark.parametrize(
    "log",
    [
        [],
        {},
        7,
        None,
        [1, 2, 3],
        [()],
        [("x", "a", "x"), ("x", "a")],
        [("x", "a", "x"), {"s": "x"}],
        [(0.5, 0, 0.25)],
        [("x", "a", {"x": 1})],
        [("x", "a", "x", float("inf"))],
        {"s": [0], "a": [0, 1], "next": [0]},
        {"s": 0, "a": 0, "next": 0},
        {"x": {"a": {"x": 1}}},
        np.zeros((2, 2, 2)),
        np.zeros(5),
        np.array(1),
        Kernel({"x": {}}),
    ],
    ids=lambda log: repr(log)[:30],
)
def test_bad_objects(log):
    with pytest.raises(InputError):
        estimate(log)


@pytest.mark.parametrize("lead", [(), ("",), ("episode", "step")])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_long_file_with_repeated_lines(tmp_path, lead, end):
    log = random_log(3, 9000)
    rows = [(*lead, *NAMES), *((*[k] * len(lead), *step) for k, step in enumerate(log))]
    rows[50:50] = [(), rows[0]]
    path = tmp_path / "log.csv"
    path.write_bytes(lines(rows).replace("\n", end).encode())
    expect_counts(estimate(path), log)
    rows[8000] = (*rows[8000][:-1], "oops")
    path.write_bytes(lines(rows).replace("\n", end).encode())
    with pytest.raises(InputError, match="line 8001: reward"):
        estimate(path)


def test_the_command(run, write):
    like = write(
        "p.json", {"discount": "1/2", "transitions": {"x": {"a": {"y": 1}}, "y": {"a": {"x": 1}}}}
    )
    text = "From,Do,To\nx,a,x\nx,a,y\n"
    given = "estimate", "-", "--columns", "action=Do", "--like", like
    refused = run(*given, stdin=text)
    assert refused.exit_code == 2
    assert "--unseen stay" in refused.stderr
    assert run(*given, "--unseen", "stay", "-o", "q.json", stdin=text).exit_code == 0
    assert exactmdp.load("q.json") == Kernel({"x": {"a": [0.5, 0.5]}, "y": {"a": [0, 1]}}, "1/2")
