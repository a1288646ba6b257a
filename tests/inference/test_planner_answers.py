"""An answer is read whole, or refused."""

import sys

import numpy as np
import pytest

from exactmdp import InputError, Kernel
from exactmdp.inference import PlannerError, confirm

STILL = Kernel({x: {"a": {x: 1}, "b": {x: 1}} for x in "xy"}, "1/2")
PROGRAM = """
import json, sys
from fractions import Fraction
for line in sys.stdin:
    reward = json.loads(line)["reward"]
    best = {s: max(paid, key=lambda a: Fraction(paid[a])) for s, paid in reward.items()}
    print(sys.argv[1] % json.dumps(best)[1:-1], flush=True)
"""


def against(line):
    return confirm([sys.executable, "-c", PROGRAM, line], STILL)


def test_values_may_stand_beside_the_policy():
    assert against('{"policy": {%s}, "values": {"x": 1}}').confirmed


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"policy": {%s}, "converged": false}', '"converged" beside "policy"'),
        ('{"policy": {"x": "b", %s}}', 'the key "x" twice'),
    ],
)
def test_nothing_else_in_a_line_is_passed_over(line, message):
    with pytest.raises(PlannerError, match=message):
        against(line)


def test_an_array_with_labels_or_a_mask():
    import pandas as pd

    assert confirm(lambda R: pd.Series(R.argmax(1), ["x", "y"]), STILL, arrays=True).confirmed
    with pytest.raises(PlannerError, match="order of the model's states"):
        confirm(lambda R: pd.Series(R.argmax(1), ["y", "x"]), STILL, arrays=True)
    with pytest.raises(PlannerError, match='state "y": unknown action'):
        confirm(lambda R: np.ma.array(R.argmax(1), mask=[0, 1]), STILL, arrays=True)


@pytest.mark.parametrize(
    "answer",
    [
        lambda R: R,
        lambda R: R[:, 1] > R[:, 0],
        lambda R: R.max(1) + 0.25,
        lambda R: (R.argmax(1), R.argmax(1)),
        lambda R: R.argmax(1) + 1,
        lambda R: dict(enumerate(R.argmax(1))),
    ],
)
def test_only_a_flat_list_of_indices_is_an_answer(answer):
    with pytest.raises(PlannerError):
        confirm(answer, STILL, arrays=True)


def test_no_horizon_is_advised_at_discount_one():
    seen = {"tasks": {"t": {"x": 1}}, "observed": {"t": {"x": "a"}}}
    with pytest.raises(InputError, match=r"Use a discount below 1\.$"):
        confirm(STILL, tasks=seen, discount=1)
    assert confirm(STILL, tasks=seen, discount="9/10").confirmed


def test_positions_that_are_also_the_states_in_another_order():
    pd = pytest.importorskip("pandas")
    model = Kernel({s: {a: {a: 1} for a in "01"} for s in "10"}, "1/2")
    with pytest.raises(PlannerError, match="in the order of the model's states"):
        confirm(lambda reward: pd.Series([0, 0]), model, arrays=True)
