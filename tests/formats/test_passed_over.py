"""Names, options and rules that are obeyed or refused, and never passed over."""

from collections import namedtuple
from fractions import Fraction as F

import click
import numpy as np
import pytest

import exactmdp as em
from exactmdp import InputError, Kernel
from exactmdp.algebra.expressions import Expression
from exactmdp.cli.main import cli

TABLE = {"x": {"a": {"x": 1}, "b": {"y": 1}}, "y": {"a": {"y": 1}, "b": {"x": 1}}}
MODEL = Kernel(TABLE, "1/2")
FREE = Kernel(TABLE, "1/2", rewards={"x": "c"}, parameters={"c": [0, 9]})
DOCUMENT = {"transitions": TABLE, "discount": "1/2", "rewards": {"x": "c"}}
DOCUMENT |= {"parameters": {"c": [0, 9]}}
THIRD = F("0.3333333333333333")


def test_a_named_outcome_is_read_by_its_names():
    with pytest.raises(InputError, match='not "cost"'):
        Kernel({"x": {"a": [namedtuple("O", "prob next_state cost")(1, "x", 3)]}})
    paid = Kernel({"x": {"a": [namedtuple("O", "prob next_state reward")(1, "x", 3)]}}).rewards
    assert paid["x"]["a"]["x"] == 3


@pytest.mark.parametrize("name", cli.list_commands(None))
def test_no_option_keeps_only_its_last_value(run, name):
    for option in cli.get_command(None, name).params:
        if isinstance(option, click.Option) and not (option.is_flag or option.multiple):
            first, last = option.opts[0], option.opts[-1]
            result = run(name, first, *"1" * option.nargs, last, *"2" * option.nargs)
            assert result.exit_code == 2 and f"{last} is given different" in result.stderr


def test_an_option_may_repeat_its_value(run, write):
    twice = ["--discount", "1/3", "--discount=1/3", "--set", "c=1"]
    assert run("solve", write("p.json", DOCUMENT), *twice).exit_code == 0


def corridor():
    """The last step ends the episode at state 4, which is not absorbing."""
    table = {s: {a: [(1, min(s + 1, 4), None, s >= 3)] for a in "ab"} for s in range(5)}
    table[4]["b"] = [(1, 0, None, False)]
    return Kernel(table, "1/2")


@pytest.mark.parametrize("reward", [{4: 8}, {4: {"a": 8, "b": 8}}, [-1, -1, -1, -1, 8, 0]])
@pytest.mark.parametrize("rule", [None, "once"])
def test_a_prize_at_a_state_that_ends_the_episode_is_not_lost(reward, rule):
    with pytest.raises(InputError, match='at "4" is never paid'):
        em.solve(corridor(), reward, terminal_reward=rule)
    assert em.solve(corridor(), reward, terminal_reward="forever").values["3"] <= 0
    assert em.solve(corridor(), {"__end__": 8}, terminal_reward="once").values["3"] == 4


def test_rewards_that_single_out_no_prize_stand():
    P = corridor()
    for reward in ([3, 1, 4, 5, 9, 0], [-1] * 5 + [0], {4: {"a": 1}}, {3: 1}):
        assert em.solve(P, reward).values["__end__"] == 0
    assert em.solve(P.with_rewards({4: 8})).values["4"] == 8
    assert em.compare(P, P, goals=True).verdict == "equivalent"


def test_the_goal_of_cliff_walking():
    import gymnasium

    cliff = em.convert(gymnasium.make("CliffWalking-v1"), discount="9/10")
    with pytest.raises(InputError, match='at "47" is never paid'):
        em.solve(cliff, {47: 10}, terminal_reward="once")
    assert em.solve(cliff, {"__end__": 10}, terminal_reward="once").values["35"] == 9
    assert em.solve(cliff, [*np.random.default_rng(0).random(48), 0]).values["35"] > 0


def test_paying_once_needs_a_terminal_state(run, write):
    model = {"transitions": {"s": {"go": {"g": 1}}, "g": {"go": {"g": 1}}}, "discount": "1/2"}
    P, once = em.convert(model), {"terminal_reward": "once"}
    result = run("solve", write("p.json", model | {"rewards": {"g": 8}}), "--terminal-reward=once")
    assert result.exit_code == 2 and 'under "terminal"' in result.stderr
    with pytest.raises(InputError, match="no state is terminal"):
        em.load_tasks(write("t.json", {"tasks": {"t": {"g": 8}}, **once}), P)
    assert em.solve(P, {"s": 8}, **once).values["s"] == 8
    assert em.solve(em.convert(model | {"terminal": ["g"]}), {"g": 8}, **once).values["s"] == 4


def test_lower_and_upper_bounds_are_not_two_ranges(write):
    path = write("f.json", {"f": {"x": 1}, "g": {"y": 1}})
    for bounds in ((np.zeros(2), np.ones(2)), [[0, 0], [1, 1]], [[-1, 0], [1, None]]):
        with pytest.raises(InputError, match="lower and the upper"):
            em.load_features(path, MODEL, weights=bounds)
    for ranges in ([[0, 1], [0, 1]], [[0, None], [0, None]], [[0, 1], [1, 2]], [[0, 5], [1, 2]]):
        assert list(map(list, em.load_features(path, MODEL, weights=ranges).weights)) == ranges
    named = em.load_features(path, MODEL, weights={"f": [0, 0], "g": [1, 1]})
    assert em.compare(MODEL, MODEL, features=named).verdict == "equivalent"


@pytest.mark.parametrize("name", ["phi", "Phi", "feature_matrix"])
def test_a_matrix_of_features_is_not_one_feature(write, name):
    P, matrix = Kernel(TABLE | {"z": TABLE["x"]}, "1/2"), [[1, 0], [0, 1], [2, 3]]
    with pytest.raises(InputError, match="one feature or all"):
        em.load_features(write("f.json", {name: matrix}), P)
    with pytest.raises(InputError, match="one feature or all"):
        em.compare(P, P, features={name: np.array(matrix)})
    assert em.load_features(write("f.json", {"features": matrix}), P).names == ("0", "1")
    assert em.load_features(write("f.json", {name: [1, 2, 3]}), P).names == (name,)


def test_the_name_of_a_lone_array_counts(run, write):
    def saved(name, array):
        np.savez("a.npz", **{name: array})
        return "a.npz"

    for name in ("neg_reward", "V", "R_as", "P", "L", "policy"):
        with pytest.raises(InputError):
            em.load_reward(saved(name, [[1, 2], [3, 4]]), MODEL)
    for name in ("L_inverse", "P", "R"):
        with pytest.raises(InputError):
            em.load_matrix(saved(name, np.eye(2)), MODEL)
    sides = Kernel({x: {"a": {"L": 1}, "b": {"R": 1}} for x in "LR"}, "1/2")
    for name in ("arr_0", "R", "rewards"):
        assert dict(em.load_reward(saved(name, [1, 2]), sides)) == {"L": 1, "R": 2}
    assert em.load_matrix(saved("L", np.eye(2)), sides) == ((1, 0), (0, 1))
    assert em.load_policy(saved("pi", np.eye(2)), MODEL)["y"] == "b"
    for name in ("P", "Q", "transition_matrix"):
        assert em.load(saved(name, np.eye(3))).states == ("0", "1", "2")
    files = (
        write("p.json", DOCUMENT),
        "--set=c=1",
        "--policy",
        write("a.json", {"x": "a", "y": "a"}),
    )
    given, named = (
        run("evaluate", *files, "--start", x) for x in ("uniform", saved("start", [0.5, 0.5]))
    )
    assert named.exit_code == 0 and named.stdout == given.stdout


def test_a_float_that_is_set_is_reported_or_taken_as_written(write):
    path, reward = write("p.json", DOCUMENT), write("r.json", {"x": "c"})
    for read in (
        lambda **how: em.load(path, **how).reward(),
        lambda **how: em.convert(DOCUMENT, **how).reward(),
        lambda **how: em.convert(FREE, **how).reward(),
        lambda **how: em.load_reward(reward, FREE, **how),
    ):
        assert read(set={"c": 1 / 3})["x"] == F(1, 3)
        assert read(set={"c": 1 / 3}, as_written=True)["x"] == THIRD
    third = {"set": {"c": 1 / 3}}
    for result in (
        em.solve(FREE, **third),
        em.solve(em.load(path, **third)),
        em.solve(em.convert(FREE, **third)),
        em.solve(MODEL, em.load_reward(reward, FREE, **third)),
    ):
        assert "0.3333333333333333 as 1/3" in " ".join(str(result).split())
    assert em.convert(MODEL, discount=1 / 3, as_written=True).discount == THIRD
    assert "as 1/3" in em.convert(MODEL, discount=1 / 3).notes[0]


@pytest.mark.parametrize(
    ("read", "content"),
    [
        (em.load_reward, {"x": "c"}),
        (em.load_tasks, {"t": {"x": "c"}}),
        (em.load_features, {"t": {"x": "c"}}),
        (em.load_matrix, [["c", "1 - c"], [0, 1]]),
    ],
)
def test_a_setting_is_obeyed_or_refused(write, read, content):
    path, fixed = write("side.json", content), FREE.subs(c=3)
    with pytest.raises(InputError, match="already has c = 3"):
        read(path, fixed, set="c=5")
    with pytest.raises(InputError, match="zz"):
        read(path, fixed, set="zz=3")
    assert read(path, fixed, set="c=3.0") == read(path, FREE, set={"c": 3})
    if read is not em.load_matrix:
        with pytest.raises(InputError, match="cannot apply"):
            read(path, fixed, reward_structure="time")


def test_a_setting_may_belong_to_the_file_or_to_one_model(run, write):
    assert em.load_reward(write("p.json", DOCUMENT), MODEL, set="c=5")["x"] == 5
    matrix = {"L": [["t", "1 - t"], [0, 1]], "parameters": {"t": [0, 1]}}
    assert em.load_matrix(write("l.json", matrix), MODEL, set="t=1/4")[0] == (F(1, 4), F(3, 4))
    pair = write("q.json", {"transitions": TABLE, "discount": "1/2"}), "p.json", "--set=c=1"
    assert run("compare", *pair, "--tasks", write("t.json", {"t": {"x": 1}})).exit_code == 0
    assert run("compare", *pair, "--reward", write("r.json", {"x": 1})).exit_code == 0


def test_a_one_hot_list_is_not_two_observed_actions(write):
    P = Kernel({"x": {0: {"x": 1}, 1: {"x": 1}}}, "1/2")

    def observed(actions):
        data = {"tasks": {"t": {"x": 1}}, "observed": {"t": {"x": actions}}}
        return em.load_tasks(write("t.json", data), P).observed["t"]["x"]

    with pytest.raises(InputError, match="mark each"):
        observed([1, 0])
    assert observed([0, 1]) == {"0", "1"} and observed([1]) == {"1"}


@pytest.mark.parametrize("n", [2, 300])
def test_a_stack_orders_its_actions_by_their_indices(n):
    rows = np.tile([[1] + [0] * (n - 1), [1 / n] * n], (n, 1))
    stack = {"P": rows, "s_indices": np.arange(n).repeat(2), "a_indices": [1, 0] * n}
    P = em.convert(stack | {"actions": ["wait", "work"], "R": np.tile([7, 0], n)})
    assert P.actions["0"] == ("wait", "work") and P.row("0", "work") == {"0": 1}
    assert P.reward()["0"] == P.reward(np.tile([0, 7], (n, 1)))["0"] == {"wait": 0, "work": 7}


def test_a_saved_stack_keeps_the_order_of_each_state(tmp_path):
    P = Kernel(TABLE | {"y": {"b": {"x": 1}, "a": {"y": 1}}})
    em.save(P, tmp_path / "p.npz")
    assert em.load(tmp_path / "p.npz").actions["y"] == ("b", "a")


def test_numbers_in_and_for_expressions():
    with pytest.raises(InputError, match="raised dot"):
        FREE.reward({"x": "0\u22c55"})
    assert (1 / Expression.symbol("p")).subs({"p": 1 / 3}) == 3
