"""Mappings in models and results give numpy, pandas and matplotlib values, never labels."""

import pickle
from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import exactmdp
from exactmdp import Kernel

pytestmark = pytest.mark.filterwarnings("ignore:Passing a .* to DataFrame.from_dict")

# Every action stays where it is, so V = 2 max r and Q = r + V / 2.
P = Kernel({s: {a: {s: 1} for a in "01"} for s in "012"}, "1/2")
REWARD = [[10, 20], [40, 30], [50, 60]]
SOLUTION = exactmdp.solve(P, REWARD)
NUMBERS = {
    "values": (SOLUTION.values, [40, 80, 120]),
    "action values": (SOLUTION.action_values, [[30, 40], [80, 70], [110, 120]]),
    "one state's": (SOLUTION.action_values["1"], [80, 70]),
    "intervals": (SOLUTION.intervals, [[40, 40], [80, 80], [120, 120]]),
    "state reward": (P.reward([7, 8, 9]), [7, 8, 9]),
    "reward": (P.reward(REWARD), REWARD),
    "random policy": (
        exactmdp.evaluate(P, [["1/4", "3/4"]] * 3, REWARD).policy,
        [[0.25, 0.75]] * 3,
    ),
    "pickled": (pickle.loads(pickle.dumps(SOLUTION.values)), [40, 80, 120]),
}
OTHERS = {
    "optimal": SOLUTION.optimal,
    "policy": SOLUTION.policy,
    "actions": P.actions,
    "comparisons": exactmdp.compare(P, P, rewards="all"),
}


def plotted(mapping):
    return np.array([line.get_ydata() for line in Figure().subplots().plot(mapping)]).T


CONVERSIONS = {
    "to_numpy": lambda x: x.to_numpy(),
    "array": np.array,
    "asarray": lambda x: np.asarray(x, dtype=float),
    "DataFrame": pd.DataFrame,
    "from_dict": pd.DataFrame.from_dict,
    "plot": plotted,
}


@pytest.mark.parametrize("conversion", CONVERSIONS)
@pytest.mark.parametrize("name", NUMBERS)
def test_numbers_convert_to_their_values(name, conversion):
    mapping, expected = NUMBERS[name]
    assert np.squeeze(np.asarray(CONVERSIONS[conversion](mapping))).tolist() == expected
    assert np.sum(mapping) == np.sum(expected)


@pytest.mark.parametrize("conversion", [*CONVERSIONS.values(), np.sum])
@pytest.mark.parametrize("name", OTHERS)
def test_other_values_are_a_type_error(name, conversion):
    with pytest.raises(TypeError):
        conversion(OTHERS[name])


@pytest.mark.parametrize("mapping", [*(x for x, _ in NUMBERS.values()), *OTHERS.values()])
def test_a_series_has_the_labels_as_its_index(mapping):
    assert pd.Series(mapping).to_dict() == dict(mapping)


def test_plain_dicts_keep_labels_and_exact_values():
    solution = exactmdp.solve(P, {"0": {"1": "1/3"}})
    frame = pd.DataFrame.from_dict(solution.action_values.to_dict(), orient="index")
    assert frame.loc["0", "1"] == np.array(solution.values, dtype=object)[0] == F(2, 3)


def test_actions_are_matched_by_label():
    kernel = Kernel({"x": {"a": {"x": 1}, "b": {"x": 1}}, "y": {"b": {"y": 1}, "a": {"y": 1}}})
    reward = kernel.reward({"x": {"a": 1, "b": 2}, "y": {"a": 3, "b": 4}})
    assert reward.to_numpy().tolist() == [[1, 2], [3, 4]]


def test_different_action_sets_need_a_filler():
    kernel = Kernel({"end": {}, "x": {1: {"x": 1}}, "y": {2: {"y": 1}, 0: {"y": 1}}}, "1/2")
    values = exactmdp.solve(kernel, {"x": {1: 1}, "y": {0: 2}}).action_values
    with pytest.raises(TypeError, match="missing="):
        np.array(values)
    assert values.axis_labels() == (("end", "x", "y"), ("0", "1", "2", "stay"))
    assert values.to_numpy(missing=-1).tolist() == [
        [-1, -1, -1, 0],
        [-1, 2, -1, -1],
        [4, -1, 2, -1],
    ]


def test_omitted_zeros_take_their_places():
    reward = P.reward({"1": {"0": {"2": 5}}})
    expected = np.zeros((3, 2, 3))
    expected[1, 0, 2] = 5
    assert np.array_equal(reward.to_numpy(), expected)
    assert pickle.loads(pickle.dumps(reward["1"]["0"])).to_numpy().tolist() == [0, 0, 5]


def test_a_row_and_a_start_have_their_zeros():
    P = exactmdp.Kernel({"x": {"go": {"y": 1}}, "y": {"go": {"y": 1}}}, "1/2")
    assert np.array(P.row("x", "go")).tolist() == [0, 1]
    assert exactmdp.evaluate(P, {}, {"x": 1}, start="y").start.to_numpy().tolist() == [0, 1]
