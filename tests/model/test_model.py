"""Kernels, rewards and policies: validation, terminal states, outcomes and repairs."""

import gc
import pickle
import random
from dataclasses import replace
from fractions import Fraction as F

import numpy as np
import oracle
import pytest

from exactmdp import InputError, Kernel, example, solve
from exactmdp.model import align, as_policy
from exactmdp.model.float_gaps import float_sized_gaps
from exactmdp.render.hints import replay_hint, rounding_hint

THIRDS = {"x": F(1, 3), "y": F(2, 3)}


def two_states(row, **options):
    return Kernel({"x": {"a": row}, "y": {"a": {"y": 1}}}, "9/10", **options)


def problems(*arguments, **options):
    with pytest.raises(InputError) as caught:
        Kernel(*arguments, **options)
    return caught.value.problems


def values(kernel, reward):
    table = dict(replace(reward, once=()))  # what it pays at each step
    return oracle.optimal(oracle.from_kernel(kernel), kernel.discount, table)[0]


def spelled(rng, p, style):
    if style == "mixed":
        style = rng.choice(["lowest", "unreduced", "object", "typed"])
    k = rng.randint(1, 99)
    return {
        "lowest": str(p),
        "unreduced": f"{p.numerator * k}/{p.denominator * k}",
        "typed": f" +0{p.numerator} / {p.denominator}",
        "object": p,
    }[style]


@pytest.mark.parametrize("style", ["lowest", "unreduced", "object", "mixed"])
@pytest.mark.parametrize(("n", "most"), [(1, 3), (4, 3), (55, 2), (55, 10**11)])
def test_every_path_reads_the_same_rows(style, n, most):
    rng = random.Random(n)
    states = [f"s{i}" for i in range(n)]
    expected = {}
    for state in states:
        counts = [
            [1] + [rng.randint(0, most) for _ in states[1:]] for _ in range(rng.randint(1, 3))
        ]
        expected[state] = {str(a): [F(c, sum(row)) for c in row] for a, row in enumerate(counts)}

    def written(row, form):
        pairs = [(x, spelled(rng, p, style)) for x, p in zip(states, row)]
        if form == "either":
            form = rng.choice(["list", "mapping", "outcomes"])
        if form == "list":
            return [p for _, p in pairs]
        rng.shuffle(pairs)
        return dict(pairs) if form == "mapping" else [(p, x) for x, p in pairs]

    stack = tuple(tuple(row) for choice in expected.values() for row in choice.values())
    kernels = [
        Kernel({s: {a: written(row, form) for a, row in expected[s].items()} for s in states})
        for form in ("list", "mapping", "either")
    ]
    assert kernels[0].matrix() == stack
    assert kernels[0].rows == kernels[1].rows == kernels[2].rows


@pytest.mark.parametrize("bad", ["1/0", "1/2,1/2", "/7", "-1/7", "1/7/1", "1/7 1", None, True, [1]])
def test_a_bad_entry_among_many_fractions_is_found(bad):
    rng = random.Random(0)
    counts = [[rng.randint(1, 10**9) for _ in range(70)] for _ in range(70)]
    table = {s: {"a": [f"{c}/{sum(row)}" for c in row]} for s, row in enumerate(counts)}
    table[41]["a"][5] = bad
    (problem,) = problems(table)
    assert problem.startswith('state "41", action "a": the probability of "5"')


def test_all_problems_are_listed_with_exact_sums():
    table = {
        "low": {"a": ["0.333", "0.666"], "b": ["3/2", "-1/2"], "c": [0, 0]},
        "high": {"a": {"hihg": 1}, "b": ["1/2", "1/3"], "c": [1]},
    }
    causes = [
        "sum to 999/1000, not 1. 0.333 looks like 1/3",
        '"high" is negative: -1/2',
        "leave its row out",
        'Did you mean "high"?',
        "sum to 5/6",
        "1 entries for 2 states",
        "at most 1",
        'rewards: unknown state "lwo"',
    ]
    found = problems(table, 2, rewards={"lwo": 1})
    assert all(cause in problem for cause, problem in zip(causes, found, strict=True))


@pytest.mark.parametrize("row", [["0.567", "0.432"], ["0.34", "0.67"], ["0.123", "0.878"]])
def test_no_fraction_is_suggested_that_the_digits_do_not_show(row):
    assert "looks like" not in problems({"x": {"a": row}, "y": {}})[0]


def test_many_unknown_labels_are_cut_short():
    found = problems({f"s{i}": {"a": {f"t{i}": "1"}} for i in range(300)})
    assert len(found) == 51 and "not listed" in found[-1]


def test_a_misspelt_action_is_pointed_out():
    found = problems({"x": {"wait": {"x": "1/4"}, "Wait": {"y": "3/4"}}, "y": {}})
    assert '"Wait" it would' in found[0]


@pytest.mark.parametrize(
    ("outer", "inner", "cause"),
    [
        (["1", "10", "2"], "a", "ascend"),
        (["s1", "s0"], "a", "ascend"),
        ("ab", ["s0", "s1"], "square"),
    ],
)
def test_doubtful_list_rows_need_a_states_list(outer, inner, cause):
    table = {s: {a: [1] + [0] * (len(outer) - 1) for a in inner} for s in outer}
    assert cause in problems(table)[0]
    assert Kernel(table, states=list(outer)).states == tuple(outer)


@pytest.mark.parametrize("kind", ["fraction", "flint", "sympy"])
def test_matrices_go_out_and_come_back(kind):
    kernel = Kernel({"x": {"a": ["1/3", "2/3"], "b": [1, 0]}, "y": {"b": [0, 1], "a": [1, 0]}})
    assert Kernel.from_matrix(kernel.matrix(kind=kind), kernel.actions) == kernel
    matrices = {action: kernel.matrix(action, kind=kind) for action in "ab"}
    assert Kernel.from_matrices(matrices, states=kernel.states) == kernel


def test_zero_and_its_text_are_one_label():
    assert "twice" in problems({0: {"a": [1]}, "0": {"a": [1]}})[0]
    assert Kernel({0: {1: {0: 1}}}) == Kernel({"0": {"1": ["1"]}})


def test_floats_are_read_at_their_own_precision():
    for row in ([1 / 3, 2 / 3], [1 - 2 / 3, 2 / 3], np.array([1 / 3, 2 / 3], np.float32)):
        kernel = two_states(row)
        assert kernel.row("x", "a") == THIRDS and "as 1/3" in kernel.notes[0]
    assert two_states([0.33, 0.67]).probability("x", "a", "x") == F(33, 100)
    with pytest.raises(InputError, match="sum to 9999999999999999/"):
        two_states([1 / 3, 2 / 3], as_written=True)


def test_text_that_is_valid_as_written_stays():
    kernel = two_states(["0.3333333333333333", "0.6666666666666667"])
    assert kernel.probability("x", "a", "x") == F(3333333333333333, 10**16) and not kernel.notes
    exact = two_states(THIRDS)
    assert float_sized_gaps(kernel, exact) and 'snap="1e-13"' in rounding_hint(kernel, exact)
    assert "first model" in rounding_hint(kernel, two_states([0, 1]))
    assert rounding_hint(exact, exact) is rounding_hint(exact, two_states([0.33, 0.67])) is None
    assert two_states(["0.3333333333333333", "0.6666666666666667"], snap="1e-13") == exact


@pytest.mark.parametrize("printed", [float, repr, "{:.15g}".format])
def test_counts_printed_as_doubles_are_recovered(printed):
    rng = random.Random(2)
    counts = [[rng.randint(0, 500) for _ in range(50)] for _ in range(50)]
    table = {s: {"a": [printed(c / sum(row)) for c in row]} for s, row in enumerate(counts)}
    assert Kernel(table).matrix() == tuple(tuple(F(c, sum(row)) for c in row) for row in counts)


def test_a_discount_close_to_one_is_not_rounded_up():
    assert two_states(THIRDS).with_discount(1 - 2e-16).discount == 1 - F(2, 10**16)


def test_repairs_are_made_on_request_and_reported():
    snapped = two_states(["0.333", "0.666"], snap="0.001")
    assert snapped.row("x", "a") == THIRDS and len(snapped.notes) == 1
    assert two_states(["1/2000", "1999/2000"], snap="0.001").notes == ()
    assert two_states(["0.333", "0.667"], snap="0.001").row("x", "a") == THIRDS
    for row in (["0.123", "0.877"], ["0.0005", "0.9995"]):
        assert two_states(row, snap="0.001") == two_states(row)
    assert two_states([1 + 2e-16, -2e-16], snap=1e-13).row("x", "a") == {"x": 1}
    normalized = two_states([10, 20], normalize=True)
    assert normalized.row("x", "a") == THIRDS and "its sum, 30" in normalized.notes[0]
    for row in ([0, 0], [-1, 3]):
        with pytest.raises(InputError):
            two_states(row, normalize=True)


def test_repeated_successors_add_up_and_average_their_rewards():
    kernel = two_states([("1/6", "y", 6), {"P": "1/3", "to": "x"}, ["1/2", "y", "2"]])
    assert kernel.row("x", "a") == THIRDS
    assert kernel.rewards["x"]["a"] == {"y": 3}


def test_terminal_states_in_every_form():
    start = {"go": {"goal": 1}}
    kernel = Kernel({"start": start, "goal": {}})
    assert kernel.terminal == {"goal"} and kernel.actions["goal"] == ("stay",)
    assert kernel.row("goal", "stay") == {"goal": 1}
    assert kernel == Kernel({"start": start}, terminal=["goal"])
    assert kernel == Kernel({"start": start, "goal": {"n": [0, 1], "s": [0, 0]}}, terminal=["goal"])
    assert kernel != Kernel({"start": start, "goal": {"stay": {"goal": 1}}})
    assert pickle.loads(pickle.dumps(kernel)).terminal == {"goal"}
    assert kernel.on(Kernel({"goal": {}, "start": start}).space).terminal == {"goal"}
    assert 'Did you mean "start"' in problems({"start": start}, terminal=["goal", "strat"])[0]
    assert "leads to" in problems({"start": start, "goal": start}, terminal=["start"])[0]


@pytest.mark.parametrize("paid", [10, {"stay": 10}, {"stay": {"goal": 10}}])
def test_a_reward_at_a_terminal_state_needs_a_rule(paid):
    kernel = Kernel({"start": {"go": {"goal": 1}}, "goal": {}}, "9/10", rewards={"goal": paid})
    for written in (None, {"goal": paid}, kernel.rewards):
        with pytest.raises(InputError, match="terminal_reward="):
            kernel.reward(written)
    once, forever = kernel.reward(None, "once"), kernel.reward(None, "forever")
    assert values(kernel, once) == {"start": 9, "goal": 10}
    assert values(kernel, forever) == {"start": 90, "goal": 100}
    assert kernel.reward(once, "once") == once and kernel.reward(forever) == forever
    assert 'terminal_reward="forever"' in replay_hint(kernel, forever)
    assert replay_hint(kernel, kernel.reward({"start": 1})) is None
    with pytest.raises(InputError, match="another discount"):
        kernel.with_discount("1/2").reward(once)


def test_a_terminated_outcome_ends_the_episode():
    table = {"x": {"a": [("1/2", "y", 4, True), ("1/2", "y", 0, False)]}, "y": {"a": [(1, "x", 1)]}}
    kernel = Kernel(table, "1/2")
    assert kernel.row("x", "a") == {"y": F(1, 2), "__end__": F(1, 2)}
    assert "__end__" in kernel.notes[0] and kernel.terminal == {"__end__"}
    assert values(kernel, kernel.reward())["x"] == F(18, 7)


def test_a_reward_for_a_diverted_outcome_is_not_lost():
    kernel = Kernel({"x": {"a": [(1, "y", None, True)]}, "y": {"a": {"x": 1}}}, "1/2")
    written = {"x": {"a": {"y": 5}}}
    with pytest.raises(InputError, match="never paid"):
        kernel.reward(written)
    assert "forever" in replay_hint(kernel, kernel.reward(written, "forever"))


def test_the_kernel_never_depends_on_rewards():
    def model(paid):
        return Kernel({"x": {"a": [(1, "y", 1, True)]}, "y": {"b": [(1, "y", paid)]}}, "1/2")

    assert model(0).rows == model(5).rows and model(5).ends == {"y"}
    assert values(model(0), model(0).reward()) == {"x": 1, "y": 0}
    with pytest.raises(InputError, match=r'"terminated" flag .* "y"'):
        model(5).reward()


@pytest.mark.parametrize(
    ("written", "kind", "expected"),
    [
        ({"x": "1/2"}, "state", [F(1, 2), 0]),
        ([3, 4], "state", [3, 4]),
        ({"y": {"a": 2}}, "state-action", [0, 2]),
        (np.array([[1 / 3], [2]]), "state-action", [F(1, 3), 2]),
        ({"x": {"a": {"y": 3}}}, "transition", [2, 0]),
        ({"x": {"a": [3, 6]}}, "transition", [5, 0]),
    ],
)
def test_rewards_of_each_depth(written, kind, expected):
    kernel = two_states(THIRDS)
    reward = kernel.reward(written)
    assert (reward.kind, list(reward.expected(kernel.rows))) == (kind, expected)


@pytest.mark.parametrize(
    ("written", "cause"),
    [({"x": 1, "y": {"a": 1}}, "mixed"), ({"x": {"y": 1}}, "unknown action"), (None, "no reward")],
)
def test_bad_rewards(written, cause):
    with pytest.raises(InputError, match=cause):
        two_states(THIRDS).reward(written)


def test_policies():
    kernel = Kernel({"x": {"a": [1, 0], "b": [0, 1]}, "y": {"a": [0, 1]}})
    policy = as_policy(kernel.space, {"x": {"b": 2 / 3, "a": 1 / 3}})
    assert kernel.matrix(policy=policy) == ((F(1, 3), F(2, 3)), (0, 1))
    assert "float reading" in policy.notes[0]
    for written, cause in [({}, "no action"), ({"x": {"a": "1/2"}}, "sum to 1/2")]:
        with pytest.raises(InputError, match=cause):
            as_policy(kernel.space, written)


def test_models_are_matched_by_label():
    P = two_states(THIRDS)
    Q = Kernel({"y": {"a": [1, 0]}, "x": {"a": ["2/3", "1/3"]}})
    assert align(P, Q)[1].rows == P.rows and align(P, Q)[1].discount == P.discount
    with pytest.raises(InputError, match="discounts differ"):
        align(P, Q.with_discount("1/2"))
    with pytest.raises(InputError, match='only the second model has "z"'):
        align(P, Kernel({"x": {"a": {"z": 1}}, "z": {}}))


def test_an_integer_finds_its_label_in_results():
    P = example("3.9-p")
    best = solve(P, {0: 1})
    for table in (
        best.values,
        best.optimal,
        best.policy,
        P.actions,
        P.reward({0: 1}),
        P.row(0, "a"),
    ):
        assert table[1] == table.get(1) == table["1"]
        assert 0 in table
        assert 2 not in table


def test_reading_leaves_the_cycle_collector_as_it_was():
    with pytest.raises(InputError):
        Kernel({"x": {"a": ["1/2"]}})
    assert gc.isenabled()
    gc.disable()
    try:
        Kernel({"x": {"a": [1]}})
        assert not gc.isenabled()
    finally:
        gc.enable()
