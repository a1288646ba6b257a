"""Names that need the full form, unavailable actions, and sympy's unevaluated expressions."""

from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest
import sympy
from scipy import sparse

import exactmdp as em
from exactmdp import InputError, Kernel
from exactmdp.formats.infer.aliases import COLUMN, MODEL
from exactmdp.model.family_reading import read_family

RING = Kernel({s: {"go": {(s + 1) % 3: 1}, "stay": {s: 1}} for s in range(3)}, "1/2")
KNOWN = {*MODEL.by_name, *COLUMN.by_name, "Q", "start", "policy", "notes", "task", "id", "T"}
COLUMNS = np.array([[0.9, 0.3, 0.2], [0.05, 0.6, 0.3], [0.05, 0.1, 0.5]])


@pytest.mark.parametrize("key", ["tasks", "features"])
def test_every_known_name_needs_the_full_form(key):
    for name in KNOWN - {"a", "t"}:
        bare = {name: [5, 6, 7], "gold": [0, 0, 9]}
        with pytest.raises(InputError, match=f'under the key "{key}"'):
            read_family([RING], **{key: bare})
        assert read_family([RING], **{key: {key: bare}}).names == (name, "gold")


def test_everyday_names_and_goals_stay_bare(write):
    names = ("a", "b", "time", "goal", "x", "r1")
    assert read_family([RING], tasks={x: {0: 1} for x in names}).names == names
    model = Kernel({"start": {"go": {"s2": 1}}, "s2": {"go": {"s2": 1}}}, "1/2")
    assert read_family([model], tasks={x: {x: 1} for x in model.states}).names == model.states
    table = write("t.csv", "task,state,reward\nstart,0,1\nP,1,2\n")
    assert em.load_tasks(table, RING).names == ("start", "P")


@pytest.mark.parametrize("name", ["state", "state_id", "s", "id", "index", "Unnamed: 0"])
@pytest.mark.parametrize("states", [[2, 1], [2, 1, 0], [2.0, 1.0]])
def test_a_column_of_states_is_no_feature(name, states):
    frame = pd.DataFrame({name: states, "gold": 5})
    for table in frame.to_dict(), frame.to_dict("list"):
        for written in table, {"features": table}:
            with pytest.raises(InputError, match="order of the states"):
                read_family([RING], features=written)


def test_a_model_with_short_keys_is_no_family(write):
    path = write("m.json", {"P": {s: {"go": {"0": 1}} for s in "012"}, "R": {"1": 1}})
    np.savez("m.npz", Q=np.ones((3, 2, 3)) / 3, R=np.ones((3, 2)))
    for source in path, "m.npz":
        with pytest.raises(InputError, match="one reward with reward"):
            em.load_tasks(source, RING)


def test_a_frame_by_state_is_not_transposed():
    frame = pd.DataFrame([[1, 2], [3, 4], [5, 6]])
    for orient in "index", "records":
        with pytest.raises(InputError, match='under the key "features"'):
            read_family([RING], features=frame.to_dict(orient))
    family = read_family([RING], features={"features": frame.to_dict()})
    assert list(family.rewards[1].data) == [2, 4, 6]


def test_a_model_s_own_reward_is_not_dropped(write):
    table = {s: {"go": {str((int(s) + 1) % 3): 1}, "stay": {s: 1}} for s in "012"}
    named = {"u": {"0": 1}, "v": {"1": 1}}
    path = write("m.json", {"transitions": table, "rewards": {"2": 1}, "features": named})
    with pytest.raises(InputError, match="a reward of its own"):
        em.load_features(path, RING)
    path = write("m.json", {"transitions": table, "features": named | {"own": {"2": 1}}})
    assert em.load_features(path, RING).names == ("u", "v", "own")


@pytest.mark.parametrize("zero", [0, 0.0, -0.0, "0.0", "0/1", F(0)])
def test_minus_infinity_at_a_stored_zero_bars_nothing(zero):
    P = [[[1, zero], [zero, 1]], [[0.5, 0.5], [0.5, 0.5]]]
    R = [[[5, -np.inf], [-np.inf, 5]], [[1, 1], [1, 1]]]
    assert em.solve(em.from_arrays(P, R, axes="ASS", discount="1/2")).values["0"] == 10
    P[0][0] = [zero, zero]
    assert em.from_arrays(P, R, axes="ASS").actions["0"] == ("1",)


@pytest.mark.parametrize("copies", [1, 400])
@pytest.mark.parametrize("normalize", [False, True])
def test_an_unavailable_action_hides_no_transpose(copies, normalize):
    C = sparse.block_diag([COLUMNS] * copies, format="csr")
    stay, R = sparse.eye(3 * copies, format="csr"), np.ones((3 * copies, 2))
    R[2, 0] = -np.inf
    with pytest.raises(InputError, match="Transpose"):
        em.from_arrays([C, stay], R, normalize=normalize)
    assert em.from_arrays([C.T, stay], R, normalize=normalize).row(0, 0)["0"] == F(9, 10)
    assert em.from_arrays([2 * C, stay], R, normalize=True).row(0, 0)["0"] == F(9, 14)


def test_a_shift_without_its_last_row_is_no_transpose():
    R = np.array([[0, 0], [0, 0], [-np.inf, 0]])
    assert em.from_arrays(np.array([np.eye(3, k=1), np.eye(3)]), R).row(0, 0) == {"1": 1}


def test_dok_and_sympy_matrices_are_arrays():
    P = [sparse.dok_matrix(np.eye(3))] * 2
    assert em.solve(em.from_arrays(P, P, discount="1/2")).values["0"] == 2
    assert em.solve(em.from_arrays(P, sympy.ones(3, 2), discount="1/2")).values["0"] == 2


@pytest.mark.parametrize(
    ("text", "value"),
    [("p+0.5-1/(1/2)", F(1, 2)), ("p/(2/(3/p))", F(3, 2)), ("(-2)**2*p**-1 - -p", 4)],
)
def test_an_unevaluated_expression_keeps_its_value(text, value):
    paid = {"x": sympy.sympify(text, evaluate=False)}
    model = Kernel({"x": {"a": {"x": 1}}}, "1/2", parameters={"p": [1, 3]}, rewards=paid)
    assert model.subs(p=2).rewards["x"] == value


@pytest.mark.parametrize("name", ["feat_map", "X", "basis"])
def test_a_lone_matrix_among_vectors_could_be_all_the_features(name):
    model = Kernel({s: {a: {(s + a) % 3: 1} for a in range(2)} for s in range(3)}, "1/2")
    bare = {name: np.array([[0, 0], [0, 0], [0, 1]]), "step": np.ones(3)}
    with pytest.raises(InputError, match="or all of them"):
        em.compare(model, model, features=bare)
    assert em.compare(model, model, features={"features": bare}).verdict == "equivalent"
