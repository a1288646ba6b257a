"""A model means the same with parameters as without, and in whatever object it comes."""

import json
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
from scipy.sparse import csr_matrix

import exactmdp
from exactmdp import InputError, Kernel

COIN = Kernel(
    {"x": {"a": ["p", "1-p"], "b": ["p", "1-p"]}, "y": {"a": [0, 1]}},
    "1/2",
    parameters={"p": [0, 1]},
)
HALF = COIN.subs(p="1/2")
QUARTER = {"p": [0, "1/4"]}


@pytest.mark.parametrize(
    ("first", "second", "options", "share"),
    [
        (0.333, 0.667, {"snap": "0.001"}, Fraction(1, 3)),
        (1 - 0.9999, 0.9999, {}, Fraction(1, 10000)),
        (1, 3, {"normalize": True}, Fraction(1, 4)),
        ("c/9", "1 - c/9", {}, Fraction(1, 3)),
    ],
)
@pytest.mark.parametrize("paid", ["c", 3])
def test_rewards_average_by_the_repaired_probabilities(first, second, options, share, paid):
    table = {"x": {"go": [(first, "x", paid), (second, "x", 0)]}}
    model = Kernel(table, "1/2", parameters={"c": [0, 9]}, **options)
    assert exactmdp.solve(model, set="c=3").values["x"] == 6 * share


def test_a_fixed_name_that_is_declared_again_is_a_new_parameter():
    again = HALF.with_parameters(QUARTER)
    assert again.with_rewards({"x": "p"}).subs(p="1/8").reward()["x"] == Fraction(1, 8)
    assert again.probability("x", "a", "x") == Fraction(1, 2)
    found = exactmdp.sweep(again, {"x": {"a": "p", "b": "1/8"}}, over="p")
    assert [dict(part.optimal)["x"] for part in found.intervals] == [{"b"}, {"a"}]
    by_p = exactmdp.transform(HALF, [["1-p/4", "p/4"], [0, 1]], parameters=QUARTER)
    assert by_p.subs(p="1/8") == exactmdp.transform(HALF, [["31/32", "1/32"], [0, 1]])


def test_a_matrix_file_keeps_its_range_for_a_fixed_name(tmp_path):
    path = tmp_path / "L.json"
    path.write_text(json.dumps({"parameters": QUARTER, "L": [["1-p", "p"], [0, 1]]}))
    with pytest.raises(InputError, match="outside its range"):
        exactmdp.load_matrix(path, HALF)
    assert exactmdp.load_matrix(path, COIN.subs(p="1/8"))[0][1] == Fraction(1, 8)


@pytest.mark.parametrize(("states", "actions"), [("012", "10"), ("210", "01")])
def test_an_array_by_transition_needs_ascending_labels(states, actions):
    model = Kernel({s: {a: {s: 1} for a in actions} for s in states}, "1/2", states=list(states))
    with pytest.raises(InputError, match="do not ascend"):
        exactmdp.regions(model, features=np.ones((3, 2, 3, 1)))


def test_a_float_of_another_precision_is_never_cut_to_its_printed_digits():
    for value in sympy.Float(np.float32(1234567)), sympy.Float(2**70 + 1, precision=71):
        with pytest.raises(InputError, match="more digits than it prints"):
            HALF.reward([value, 0])
    for value in sympy.Float(np.float32(0.1)), sympy.Float("0.1", 30):
        assert HALF.reward([value, 0])["x"] == Fraction(1, 10)
    with mpmath.workdps(40):
        assert HALF.reward([mpmath.mpf("0.1"), 0])["x"] == Fraction(1, 10)


def test_converting_cannot_undo_the_float_reading():
    table = {"x": {"a": [1 / 3, 2 / 3]}, "y": {}}
    with pytest.raises(InputError, match="already had the float reading"):
        exactmdp.convert(Kernel(table), as_written=True)
    written = Kernel(table, as_written=True, normalize=True, rewards={"x": 1 / 3})
    assert exactmdp.convert(written, as_written=True).reward()["x"] == Fraction(str(1 / 3))


def test_a_list_of_sparse_rewards_is_refused_unless_actions_come_first():
    P, R = np.full((2, 2, 2), 0.5), np.arange(1, 9).reshape(2, 2, 2)
    for axes in "SAS", "SSA":
        with pytest.raises(InputError, match="for each state or for each action"):
            exactmdp.from_arrays(P, list(map(csr_matrix, R)), axes=axes)
    for given, axes, paid in (R, "SAS", 3), (list(map(csr_matrix, R)), "ASS", 5):
        assert exactmdp.from_arrays(P, given, axes=axes).reward()["0"]["1"]["0"] == paid


def test_a_state_called_uniform_is_no_start():
    model = Kernel({"uniform": {"a": [1, 0]}, "peaked": {"a": [0, 1]}}, "1/2", rewards=[1, 0])
    policy = dict.fromkeys(model.states, "a")
    with pytest.raises(InputError, match="also the name of a state"):
        exactmdp.evaluate(model, policy, start="uniform")
    assert exactmdp.evaluate(model, policy, start={"uniform": 1}).expected_return == 2


def test_a_terminal_state_may_pay_a_parameter():
    table = {"x": {"go": [(1, "x", "c")]}}
    model = Kernel(table, "1/2", terminal=["x"], parameters={"c": [0, 9]})
    assert exactmdp.solve(model, set="c=3", terminal_reward="forever").values["x"] == 6
    with pytest.raises(InputError, match="not a number"):
        Kernel(table, terminal=["x"])
