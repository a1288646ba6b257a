"""Python arguments in the types that other libraries hand out."""

from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import sympy

import exactmdp as em

P = np.array([[[1, 0], [0.5, 0.5]], [[0.25, 0.75], [0, 1]]])
R = [[1, 2], [3, 4]]
MODEL = em.from_arrays(P, R, discount=0.9, axes="ASS")
GOAL = em.Kernel({"s": {"go": {"g": 1}, "wait": {"s": 1}}, "g": {}}, "9/10")


@pytest.mark.parametrize("kind", [scipy.sparse.csr_matrix, scipy.sparse.coo_array, sympy.Matrix])
def test_a_matrix_for_each_action(kind):
    matrices = [kind(matrix) for matrix in P]
    assert em.from_arrays(matrices, R, discount=0.9, axes="ASS") == MODEL
    assert em.Kernel.from_matrices(dict(enumerate(matrices)), 0.9) == MODEL.with_rewards(None)
    assert em.transform(MODEL, kind(np.eye(2))).rows == MODEL.rows


def test_other_tables():
    sparse = scipy.sparse.csr_matrix
    assert em.solve(MODEL, sparse(R)).values == em.solve(MODEL).values
    assert em.Kernel.from_matrices({a: sparse(P[a]).todense() for a in (0, 1)}).rows == MODEL.rows
    indices = {"s_indices": [0, 1, 0, 1], "a_indices": [0, 0, 1, 1]}
    assert em.from_arrays(P.reshape(4, 2), [1, 3, 2, 4], discount=0.9, **indices) == MODEL


@pytest.mark.parametrize(
    "call",
    [
        lambda: em.from_arrays(list(map(scipy.sparse.csr_matrix, P)), axes="SAS"),
        lambda: em.from_arrays(P, np.ma.array(R, mask=[[0, 1], [0, 0]]), axes="ASS"),
        lambda: em.identify(MODEL, bounds={0: {0}}),
        lambda: em.solve(MODEL, timeout="5"),
        lambda: em.validate(MODEL),
        lambda: em.evaluate(MODEL, pd.Series({1: 0, 0: 1})),
        lambda: em.solve(MODEL, pd.DataFrame(R)),
        lambda: em.from_arrays(P, pd.Series({1: 0, 0: 1}), axes="ASS"),
        lambda: em.solve(GOAL.with_rewards(GOAL.reward({"g": 1}, "forever"))),
    ],
    ids=["axes", "mask", "bounds", "timeout", "validate", "policy", "frame", "series", "rule"],
)
def test_what_would_be_misread_is_refused(call):
    with pytest.raises(em.InputError):
        call()


@pytest.mark.parametrize(
    "call",
    [
        lambda K: em.evaluate(K, {1: "a"}, {0: 1}, start=[1, 0]),
        lambda K: em.evaluate(K, ["a", "a"], {0: 1}),
        lambda K: em.shaping_reward(K, [1, 0]),
        lambda K: [1, 0] in em.state_region(K, {1: "b"}),
    ],
    ids=["start", "policy", "values", "cone"],
)
def test_a_list_needs_numbered_states_to_ascend(call):
    with pytest.raises(em.InputError, match="do not ascend"):
        call(em.Kernel({1: {"a": {1: 1}, "b": {0: 1}}, 0: {"a": {0: 1}}}, "1/2"))


def test_a_policy_in_state_order():
    for listed in (np.array([1, 0]), [[0, 1], [1, 0]]):
        assert em.evaluate(MODEL, listed).policy == {"0": "1", "1": "0"}
    assert em.evaluate(GOAL, ["go", "go"], {"s": 1}).policy["g"] == "stay"


def test_a_reward_paid_once_is_saved_as_it_was_written(tmp_path):
    model = GOAL.with_rewards(GOAL.reward({"s": "1/2", "g": 10}, "once"))
    em.save(model, tmp_path / "m.json")
    for kernel in (model, em.load(tmp_path / "m.json")):
        assert em.solve(kernel, terminal_reward="once").values == {"s": F(19, 2), "g": 10}


@pytest.mark.parametrize(("read", "asked"), [("once", "forever"), ("forever", "once")])
def test_a_reward_keeps_its_rule(read, asked):
    reward = GOAL.reward({"g": 10}, read)
    assert em.solve(GOAL, reward, terminal_reward=read).values == em.solve(GOAL, reward).values
    with pytest.raises(em.InputError, match=f'already read as paying "{read}"'):
        em.solve(GOAL, reward, terminal_reward=asked)


def test_a_terminal_state_that_is_left_is_named_as_such():
    with pytest.raises(em.InputError, match='leads to "1"'):
        em.from_arrays(P[1:], terminal=[0], axes="ASS")


def test_a_breakpoint_is_a_discount():
    taxicab = em.example("taxicab")
    swept = em.sweep(taxicab)
    first = swept.breakpoints[0]
    assert 0.13 < first < 0.14
    assert swept.at(first) == first.optimal == em.solve(taxicab, discount=first).optimal
    irrational = next(point for point in swept.breakpoints if point.rational is None)
    assert swept.at(irrational) == irrational.optimal
    with pytest.raises(em.InputError, match="irrational"):
        em.solve(taxicab, discount=irrational)


def test_numpy_integers():
    kernels = em.EquivalenceClass(em.example("3.9-p"))
    assert kernels.sample(np.int64(3)) == kernels.sample(3)
    assert em.invariant(MODEL)[np.int64(0), 1] == em.invariant(MODEL)["0", "1"]
