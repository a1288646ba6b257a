"""`verify --against` for total reward, a horizon and an objective."""

import pytest

from exactmdp import Kernel, certify, solve, verify

ROWS = {"door": {"in": {"home": 1}, "out": {"away": 1}}, "home": {}, "away": {}}


@pytest.mark.parametrize("horizon", [None, 3])
def test_a_reward_paid_once_is_not_one_paid_for_ever(horizon):
    model = Kernel(ROWS, 1, rewards={"home": 1})
    text = certify(solve(model, horizon=horizon, terminal_reward="once"))
    assert verify(text, model, terminal_reward="once")
    assert "paid once" in verify(text, model, terminal_reward="forever").reason
    assert "discount is 1, not 1/2" in verify(text, model.with_discount("1/2")).reason


def test_a_maximum_is_not_about_a_model_that_minimises():
    paid = {"door": {"in": 1}}
    text = certify(solve(Kernel(ROWS, "1/2", rewards=paid)))
    assert (
        "minimize" in verify(text, Kernel(ROWS, "1/2", rewards=paid, objective="minimize")).reason
    )
