"""Names, settings and precisions that objects carry are obeyed, or the object is refused."""

import json
from argparse import Namespace
from collections import defaultdict, namedtuple
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import exactmdp as em
from exactmdp import InputError

TABLE = {
    "x": {"l": {"x": 1}, "r": {"y": 1}},
    "y": {"l": {"x": 1}, "r": {"z": 1}},
    "z": {"l": {"z": 1}, "r": {"z": 1}},
}
MODEL = em.Kernel(TABLE, "1/2")
P, STATES = em.to_arrays(MODEL).P, list(TABLE)
Backwards, Swapped = namedtuple("Backwards", "z y x"), namedtuple("Swapped", "r l")
Edge = namedtuple("Edge", "next action state probability")
EDGES = [Edge("x", "a", "y", 1), Edge("x", "a", "x", 1)]
UNPLACED = {"discount": 0.9, "terminal": ["z"], "transitions": {s: TABLE[s] for s in "xy"}}


def with_metadata(tmp_path, meta):
    np.savez(tmp_path / "m.npz", P=P, R=[0, 1, 2], gamma=0.9, states=STATES, meta=meta)
    return em.load(tmp_path / "m.npz")


@pytest.mark.parametrize(
    "meta",
    [
        json.dumps({"objective": "minimize"}),
        json.dumps({"run": json.dumps({"gamma": 0.5})}),
        json.dumps(STATES[::-1]),
        str({"horizon": 10}),
        str(STATES[::-1]),
        str(Namespace(seed=1, horizon=10)),
        "seed: 1\nobjective: minimize",
        np.array((10,), [("horizon", int)]),
        np.array([(b"minimize",)], [("mode", "S8")]),
        ["minimize", "demo"],
        ["action", "state", "next"],
        STATES[::-1],
    ],
    ids=str,
)
def test_a_setting_in_an_archive_s_metadata_is_refused(tmp_path, meta):
    with pytest.raises(InputError, match="could change the answer"):
        with_metadata(tmp_path, meta)


@pytest.mark.parametrize(
    "meta",
    [json.dumps({"seed": 1, "gamma": 0.9}), "seed=1, gamma=0.9", ["demo"], STATES, np.eye(2)],
    ids=str,
)
def test_harmless_metadata_passes(tmp_path, meta):
    assert with_metadata(tmp_path, meta).discount == Fraction(9, 10)


@pytest.mark.parametrize(
    "meta", [Namespace(horizon=3), namedtuple("Run", "horizon")(3), {"minimize"}], ids=str
)
def test_a_setting_in_an_object_under_metadata_is_refused(meta):
    with pytest.raises(InputError, match="could change the answer"):
        em.convert({"transitions": TABLE, "meta": meta})


@pytest.mark.parametrize(
    ("load", "written"),
    [
        (em.load_tasks, {"tasks": {"t": [0, 5, 0]}}),
        (em.load_tasks, [[0, 5, 0]]),
        (em.load_tasks, {"t": {"x": {"l": [0, 5, 0]}}}),
        (em.load_features, {"features": {"f": [0, 5, 0]}}),
        (em.load_features, {"features": {"f": {"x": 1}}, "base": [0, 5, 0]}),
    ],
)
def test_a_family_s_file_needs_a_place_for_every_state(tmp_path, load, written):
    (path := tmp_path / "f.json").write_text(json.dumps(written))
    with pytest.raises(InputError, match="has no key"):
        load(path, em.convert(UNPLACED))
    assert len(load(path, em.convert(UNPLACED | {"states": STATES})).names) == 1


def test_a_family_needs_no_places_in_mappings_or_in_python(tmp_path):
    model = em.convert(UNPLACED)
    (path := tmp_path / "f.json").write_text('[{"y": 5}]')
    assert em.load_tasks(path, model).rewards[0]["y"] == 5
    assert em.load_features(path, model, base=[0, 7, 0]).base["y"] == 7
    assert em.compare(model, model, tasks={"t": [0, 5, 0]}).verdict == "equivalent"


def test_an_order_in_an_archive_is_no_task(tmp_path):
    np.savez(tmp_path / "t.npz", t=[0, 5, 0], state_order=[2, 1, 0])
    with pytest.raises(InputError, match="order of the states"):
        em.load_tasks(tmp_path / "t.npz", em.from_arrays(P, discount=0.5))


@pytest.mark.parametrize("wrap", [np.float32, np.float16, lambda x: np.array(x, np.float32)])
def test_a_short_float_in_a_flat_list_keeps_its_precision(wrap):
    rewards = em.from_arrays(P, [0, wrap(0.1), 0.1]).rewards
    assert rewards["1"] == rewards["2"] == Fraction(1, 10)


@pytest.mark.parametrize(
    "read",
    [
        lambda: em.from_arrays(P, [Swapped(1, 4)] * 3, actions=["l", "r"]),
        lambda: em.from_arrays(P, Backwards(1, 2, 3), states=STATES),
        lambda: em.from_arrays(Swapped(*P), actions=["l", "r"]),
        lambda: em.from_arrays([[Backwards(*row) for row in P[0]]], states=STATES),
        lambda: em.from_arrays(P, states=STATES, terminal=Backwards(False, False, True)),
        lambda: em.Kernel.from_matrices({"l": Backwards(*P[0])}, states=STATES),
        lambda: em.Kernel(TABLE, parameters={"p": namedtuple("Ends", "high low")(None, 0)}),
        lambda: em.transform(MODEL, [Backwards(*row) for row in np.eye(3)]),
        lambda: em.convert(EDGES),
        lambda: em.convert({"transitions": EDGES}),
        lambda: em.convert({"P": TABLE, "states": STATES, "state_rewards": Backwards(1, 2, 3)}),
        lambda: MODEL.reward(list(pd.DataFrame({"reward": [4, 5, 6]}).itertuples())),
        lambda: MODEL.reward(Swapped(np.zeros(3), np.ones(3))),
        lambda: em.compare(MODEL, MODEL, features=[Swapped(1, 2)] * 3),
        lambda: em.compare(MODEL, MODEL, features=Backwards([1, 2], [3, 4], [5, 6])),
        lambda: em.compare(MODEL, MODEL, tasks=Swapped([1, 2, 3], [4, 5, 6])),
    ],
)
def test_a_named_tuple_is_not_read_against_its_names(read):
    with pytest.raises(InputError, match="named tuple"):
        read()


def test_names_that_agree_are_read():
    Row = namedtuple("Row", STATES)
    matrices = {a: Row(*(Row(*row) for row in matrix)) for a, matrix in zip("lr", P)}
    assert em.Kernel.from_matrices(matrices, "1/2", STATES) == MODEL
    assert MODEL.reward([namedtuple("Paid", "l r")(4, 1)] * 3)["x"] == {"l": 4, "r": 1}
    assert em.convert([edge._asdict() for edge in EDGES]).row("y", "a") == {"x": 1}


@pytest.mark.parametrize(
    "load", [em.load_tasks, em.load_features, em.load_matrix, em.load_reward, em.load_policy]
)
def test_axes_is_refused_for_a_file_that_is_no_model(tmp_path, load):
    np.save(path := tmp_path / "a.npy", np.eye(3) if load is em.load_matrix else [[1, 0]] * 3)
    if load is em.load_tasks:
        np.save(path, [[0, 5, 0]])
    with pytest.raises(InputError, match="no model"):
        load(path, MODEL, axes="ATS")
    assert load(path, MODEL)


def test_the_options_of_a_loader_are_obeyed(tmp_path):
    (path := tmp_path / "f.json").write_text('{"x": "l", "y": "l", "z": "l"}')
    with pytest.raises(InputError, match='"p"'):
        em.load_policy(path, MODEL, set="p=1")
    path.write_text('{"z": 10}')
    assert em.load_reward(path, em.convert(UNPLACED), "once", discount=0.5).discount == 0.5


def test_other_doubtful_objects_are_refused():
    with pytest.raises(InputError, match="pandas"):
        em.Kernel(TABLE, states=pd.Series(STATES, [2, 1, 0]))
    with pytest.raises(InputError, match="defaultdict"):
        em.from_arrays(P, {0: {0: defaultdict(lambda: -1, {2: -np.inf})}})
    with pytest.raises(InputError, match="timedelta64"):
        MODEL.reward(np.array([1, 2, 3], "m8[s]"))
