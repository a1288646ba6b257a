"""Arrays and other libraries' objects, against those libraries and published values."""

import io
import zipfile
from fractions import Fraction as F

import gymnasium
import numpy as np
import pytest
from scipy import sparse

import exactmdp
from exactmdp import InputError, Kernel, convert, load, save
from exactmdp.formats import from_arrays, from_gymnasium, from_quantecon, to_arrays, to_quantecon

# The forest management example of pymdptoolbox.
P = np.array([[[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]], [[1, 0, 0]] * 3])
R = np.array([[0, 0], [0, 1], [4, 2]])
FOREST = Kernel(
    {s: {0: {0: "1/10", min(s + 1, 2): "9/10"}, 1: {0: 1}} for s in range(3)},
    "9/10",
    rewards={1: {1: 1}, 2: {0: 4, 1: 2}},
)


@pytest.mark.parametrize(
    "array",
    [
        P,
        P.transpose(1, 0, 2),
        P.transpose(1, 2, 0),
        P.astype(np.float32),
        P.tolist(),
        list(P),
        [sparse.csr_array(P[0]), sparse.coo_matrix(P[1].astype(int))],
    ],
    ids=range(7),
)
def test_every_layout(array):
    assert from_arrays(array, R, discount=0.9) == FOREST


def test_rewards_of_every_shape():
    assert from_arrays(P, [1, 2, 1 / 3]).rewards == {"0": 1, "1": 2, "2": F(1, 3)}
    assert from_arrays(P, tuple(R.T), discount=0.9) == FOREST
    cube = np.arange(18).reshape(2, 3, 3)
    for order in [(0, 1, 2), (1, 0, 2), (1, 2, 0)]:
        kernel = from_arrays(P.transpose(order), cube.transpose(order))
        assert kernel.rewards["2"]["1"] == {"0": 15, "1": 16, "2": 17}
    with pytest.raises(InputError, match="shape"):
        from_arrays(P, [1, 2])


def test_a_cube_needs_axes_only_if_its_readings_differ():
    cube = np.array([[[1, 0], [0.5, 0.5]], [[0.25, 0.75], [0, 1]]])
    with pytest.raises(InputError, match=r"ASS .* or SAS .*axes="):
        from_arrays(cube)
    assert from_arrays(cube, axes="ASS").probability(0, 1, 0) == F(1, 4)
    assert from_arrays(cube, axes="s,a,s").probability(0, 1, 0) == F(1, 2)
    assert from_arrays(cube.transpose(1, 2, 0), axes="SSA") == from_arrays(cube, axes="ASS")
    cube[1, 0] = cube[0, 1]
    assert from_arrays(cube) == from_arrays(cube, axes="SAS")


def test_minus_infinity_marks_an_unavailable_action():
    transitions, rewards = P.copy(), R.astype(float)
    transitions[1, 0] = 0
    with pytest.raises(InputError, match="-inf"):
        from_arrays(transitions, rewards)
    rewards[0, 1] = -np.inf
    kernel = from_arrays(transitions, rewards)
    assert kernel.actions["0"] == ("0",)
    assert from_arrays(*to_arrays(kernel, axes="SSA")[:2]) == kernel
    rewards[0, 0] = -np.inf
    with pytest.raises(InputError, match="no available action"):
        from_arrays(transitions, rewards)


def test_numpy_files(tmp_path):
    np.savez(tmp_path / "p.npz", Q=P.transpose(1, 0, 2), R=R, beta=0.9)
    assert load(tmp_path / "p.npz") == FOREST
    bare = from_arrays(P)
    save(bare, tmp_path / "p.npy")
    assert np.array_equal(np.load(tmp_path / "p.npy"), P) and load(tmp_path / "p.npy") == bare
    np.save(tmp_path / "p.npy", P.astype(object))
    with pytest.raises(InputError, match="pickled"):
        load(tmp_path / "p.npy")


def test_a_file_s_own_axes_must_agree_with_the_option(tmp_path):
    kernel = from_arrays([[[1, 0], [0.5, 0.5]], [[0.25, 0.75], [0, 1]]], axes="ASS")
    save(kernel, tmp_path / "p.npz")
    assert load(tmp_path / "p.npz", axes="ASS") == kernel
    with pytest.raises(InputError, match="own axes"):
        load(tmp_path / "p.npz", axes="SAS")


def test_an_array_past_the_limit_is_refused_by_its_header(tmp_path):
    header = io.BytesIO()
    layout = {"descr": "<f8", "fortran_order": False, "shape": (4, 10**5, 10**5)}
    np.lib.format.write_array_header_1_0(header, layout)
    with zipfile.ZipFile(tmp_path / "p.npz", "w") as archive:
        archive.writestr("P.npy", header.getvalue())
    with pytest.raises(InputError, match="50,000,000 entries"):
        load(tmp_path / "p.npz")


def test_frozen_lake():
    kernel = from_gymnasium(gymnasium.make("FrozenLake-v1"), discount=0.9)
    assert len(kernel.states) == 16 and "as 1/3" in kernel.notes[0]
    assert exactmdp.solve(kernel).optimal["6"] == {"0", "2"}


@pytest.mark.parametrize(
    ("name", "state", "value"), [("CliffWalking-v1", "36", -7.458), ("Taxi-v4", "1", 1.623)]
)
def test_episodes_end(name, state, value):
    kernel = convert(gymnasium.make(name), discount=0.9)
    assert round(float(exactmdp.solve(kernel).values[state]), 3) == value


def test_repeated_successors_in_slippery_cliff_walking():
    env = gymnasium.make("CliffWalking-v1", is_slippery=True)
    kernel, table = from_gymnasium(env), env.unwrapped.P
    means = [sum(F(r, 3) for _, _, r, _ in row) for s in table for row in table[s].values()]
    assert list(kernel.reward().expected(kernel.rows)) == [*means, 0]


def test_an_environment_without_a_table_is_refused():
    with pytest.raises(InputError, match="no transition table"):
        from_gymnasium(gymnasium.make("CartPole-v1"))


def test_quantecon_in_both_forms_and_back():
    from quantecon.markov import DiscreteDP

    table = {0: {0: ["1/2", "1/2"], 1: [0, 1]}, 1: {0: [0, 1]}}
    puterman = Kernel(table, "19/20", rewards={0: {0: 5, 1: 10}, 1: {0: -1}})
    cube = [[(0.5, 0.5), (0, 1)], [(0, 1), (0.5, 0.5)]]
    assert from_quantecon(DiscreteDP([[5, 10], [-1, -np.inf]], cube, 0.95)) == puterman
    ddp = to_quantecon(puterman)
    assert convert(ddp) == puterman
    assert ddp.evaluate_policy([0, 0]) == pytest.approx([-60 / 7, -20])
