"""Arrays and other libraries' objects are read as they are meant, or refused with a way out."""

from fractions import Fraction as F
from types import SimpleNamespace

import gymnasium
import numpy as np
import pandas as pd
import pytest
from gymnasium import wrappers
from gymnasium.envs.toy_text import FrozenLakeEnv
from scipy.sparse import csr_matrix

from exactmdp import (
    InputError,
    Kernel,
    convert,
    from_arrays,
    from_gymnasium,
    from_quantecon,
    load,
    solve,
)

CUBE = np.array([[[1, 0], [0.5, 0.5]], [[0.25, 0.75], [0, 1]]])
BY_STATE = np.array([[1.0, 2.0], [3.0, 5.0]])
SQUARE = from_arrays(CUBE, BY_STATE, axes="ASS", discount=0.5)
TALL = np.array([[[0.25, 0.75, 0], [0, 1, 0], [0, 0, 1]], [[0, 0, 1], [1, 0, 0], [0, 1, 0]]])
UNEVEN = Kernel(
    {0: {0: [0.5, 0.5], 1: [1, 0]}, 1: {0: [0, 1]}}, 0.5, rewards={0: {0: 1, 1: 2}, 1: {0: 3}}
)


def test_a_tuple_of_vectors_has_one_for_each_action():
    """This is how a pymdptoolbox solver holds its P and its R."""
    assert SQUARE.rewards == {"0": {"0": 1, "1": 2}, "1": {"0": 3, "1": 5}}
    assert from_arrays(tuple(CUBE), tuple(BY_STATE.T), axes="ASS", discount=0.5) == SQUARE
    assert from_arrays(TALL).reward(tuple(np.eye(2, 3)))["1"] == {"0": 0, "1": 1}


@pytest.mark.parametrize(
    ("vectors", "read"),
    [
        (list(BY_STATE.T), lambda R: from_arrays(CUBE, R, axes="ASS").rewards),
        (tuple(BY_STATE.T.tolist()), lambda R: from_arrays(CUBE, R, axes="ASS").rewards),
        (tuple(BY_STATE.T), lambda R: from_arrays(CUBE, R, axes="SAS").rewards),
        (tuple(BY_STATE.T), SQUARE.reward),
    ],
)
def test_other_square_sequences_of_vectors_are_refused_until_they_are_settled(vectors, read):
    with pytest.raises(InputError, match=r"each state or .* each action.*np.array\(R\).T"):
        read(vectors)
    assert read(np.array(vectors).T)["0"]["1"] == 2
    assert read(np.array(vectors))["0"]["1"] == 3


def test_a_table_of_rewards_has_a_row_for_each_state_at_every_size():
    with pytest.raises(InputError, match="one row for each state"):
        from_arrays(TALL, np.arange(6).reshape(2, 3))


def test_columns_that_sum_to_one_are_refused_at_every_size():
    with pytest.raises(InputError, match="sum"):
        from_arrays(TALL.transpose(0, 2, 1))
    with pytest.raises(InputError, match=r'axes="SSA" or axes="ATS"'):
        from_arrays(CUBE.transpose(0, 2, 1))
    assert from_arrays(CUBE.transpose(0, 2, 1), BY_STATE, axes="ATS", discount=0.5) == SQUARE


def test_unavailable_actions_do_not_choose_the_axes():
    cube = np.array([[[1, 0], [9, 9]], [[0.25, 0.75], [0, 1]]])
    with pytest.raises(InputError, match="axes="):
        from_arrays(cube, [[0, -np.inf], [0, 0]])


def test_sparse_rewards_beside_dense_transitions():
    R = [csr_matrix([[0, 2, 0], [0, 0, 0], [0, 0, 0]]), csr_matrix((3, 3))]
    values = solve(from_arrays(TALL, R, discount=0.5, axes="ASS")).values
    assert values == {"0": F(24, 11), "1": F(12, 11), "2": F(6, 11)}
    R = [csr_matrix([[0, 2], [0, 0]]), csr_matrix((2, 2))]
    assert from_arrays(CUBE, R, axes="ASS").rewards["0"]["0"] == {"1": 2}


@pytest.mark.parametrize(
    "text",
    [
        '"axes":"SAS","P":[[[0.5,0.5],[1,0]],[[0,1],null]],"R":[[1,2],[3,0]]',
        '"axes":"ASS","P":[[[0.5,0.5],[0,1]],[[1,0],null]],"R":[[1,2],[3,null]]',
        '"P":[[[0.5,0.5],[1,0]],[[0,1]]],"R":[[1,2],[3]]',
    ],
)
def test_null_rows_and_short_lists_are_unavailable_actions(tmp_path, text):
    (tmp_path / "p.json").write_text(f'{{"gamma":0.5,{text}}}')
    assert load(tmp_path / "p.json") == UNEVEN


RAGGED = [[[0.5, 0.5], [1, 0]], [[0, 1]]]


@pytest.mark.parametrize(
    ("P", "R", "options", "cause"),
    [
        (RAGGED, None, {"axes": "ASS"}, "not a full array"),
        (RAGGED, None, {"actions": ["a", "b"]}, "which action"),
        (RAGGED, [[1], [2, 3]], {}, "differ in length"),
        (RAGGED, [[1, 2], [3, 4]], {}, "differ in length"),
        (CUBE, [[1, 2], [3]], {"axes": "SAS"}, "differ in length"),
        (CUBE, [[1, 2], [3, None]], {"axes": "SAS"}, "number"),
        (CUBE, [[[1, 2], None], [[1, 2], [3, 4]]], {"axes": "SAS"}, "number"),
        ([[[1, 0], [1]], [[0, 1], [0, 1]]], None, {"axes": "SAS"}, "not a full array"),
        ([[[1, None], [1, 0]], [[0, 1], [0, 1]]], None, {"axes": "SAS"}, "number"),
        ([[1, 0], [1]], None, {}, "not a full array"),
        (CUBE[0], None, {"axes": "ATS"}, "axes"),
        (CUBE[0], None, {"axes": "nonsense"}, "axes"),
        (CUBE[0], None, {"axes": "SSA", "s_indices": [0, 1], "a_indices": [0, 0]}, "axes"),
        (CUBE, None, {"axes": "a,s2,s1"}, "the axes are"),
        (CUBE.transpose(0, 2, 1), [csr_matrix(BY_STATE)] * 2, {"axes": "ATS"}, "next state first"),
        ([[np.ma.array([1, 0.5], mask=[0, 1])] * 2], None, {}, "masked"),
        ([[pd.Series([1, 0], index=[1, 0])] * 2], None, {}, "pandas"),
        (TALL, None, {"columns": "state=From"}, "columns="),
    ],
)
def test_nothing_is_filled_in_or_passed_over(P, R, options, cause):
    with pytest.raises(InputError, match=cause):
        from_arrays(P, R, **options)


def test_axes_that_contradict_a_library_are_refused():
    ddp = SimpleNamespace(Q=CUBE, R=BY_STATE, beta=0.5, s_indices=None, a_indices=None)
    for read, source in ((from_quantecon, ddp), (from_gymnasium, FrozenLakeEnv())):
        with pytest.raises(InputError, match="axes"):
            read(source, axes="ASS")


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64, np.longdouble])
def test_print_options_change_nothing(dtype):
    P = np.array([[[1, 2], [2, 1]]], dtype) / 3
    R = np.array([1.0000001, 1.0000000000001], dtype)
    expected = from_arrays(P, R, normalize=True)
    with np.printoptions(legacy="1.13", precision=2):
        assert from_arrays(P, R, normalize=True) == expected


@pytest.mark.parametrize("name", ["cost", "mask", "done", "Q"])
def test_an_unknown_array_in_a_file_is_refused(tmp_path, name):
    np.savez(tmp_path / "p.npz", P=TALL, **{name: np.ones((3, 2))})
    with pytest.raises(InputError, match=f'"{name}"'):
        load(tmp_path / "p.npz")


def test_a_solution_saved_beside_the_model_is_passed_over(tmp_path):
    np.savez(tmp_path / "p.npz", P=TALL, V=np.ones(3))
    assert load(tmp_path / "p.npz") == from_arrays(TALL)


class TimeLimit(gymnasium.Wrapper):
    """A user's wrapper that has a harmless one's name."""


@pytest.mark.parametrize(
    "wrap",
    [
        lambda env: wrappers.TransformReward(env, lambda r: -r),
        lambda env: wrappers.TimeLimit(wrappers.ClipReward(env, 0, 0.5), 10),
        lambda env: wrappers.TransformAction(env, lambda a: 3 - a, env.action_space),
        lambda env: wrappers.StickyAction(env, 0.25),
        wrappers.FlattenObservation,
        TimeLimit,
    ],
)
@pytest.mark.parametrize("read", [from_gymnasium, convert])
def test_a_wrapper_that_could_change_the_model_is_refused(wrap, read):
    env = wrap(gymnasium.make("FrozenLake-v1"))
    with pytest.raises(InputError, match=r"pass env\.unwrapped\.$"):
        read(env)
    assert len(read(env.unwrapped).states) == 16


def test_wrappers_that_change_nothing_pass():
    env = wrappers.RecordEpisodeStatistics(gymnasium.make("FrozenLake-v1", max_episode_steps=5))
    assert from_gymnasium(env) == from_gymnasium(FrozenLakeEnv())


class ShapedLake(FrozenLakeEnv):
    def step(self, action):
        state, reward, *rest = super().step(action)
        return state, reward - 1, *rest


@pytest.mark.parametrize(
    "make", [ShapedLake, lambda: gymnasium.make("Taxi-v4", fickle_passenger=True)]
)
def test_behaviour_outside_the_table_is_refused(make):
    env = make()
    with pytest.raises(InputError, match=r"env\.unwrapped\.P"):
        from_gymnasium(env)
    assert len(from_gymnasium(env.unwrapped.P).states) >= 16


def test_a_terminal_state_is_paid_only_under_an_action_of_the_model():
    kernel = Kernel({"s": {"go": {"g": 1}, "wait": {"s": 1}}, "g": {}}, "1/2")
    with pytest.raises(InputError, match='unknown action "typo"'):
        kernel.reward({"g": {"typo": 5}}, "once")
    for reward in ({"g": {"go": 5, "wait": 5}}, [[0, 0], [5, 5]], [[0, 0], [5]]):
        assert solve(kernel, reward, terminal_reward="once").values["g"] == 5
