"""What a user takes out of one object and passes to another call keeps its meaning."""

from fractions import Fraction

import pytest

from exactmdp import InputError, Kernel, evaluate, solve
from exactmdp.model.family_reading import read_family

T = {"x": {"a": {"x": 1}, "b": {"y": 1}}, "y": {"a": {"y": 1}, "b": {"x": 1}}}


def test_a_minimizing_model_refuses_the_negated_costs_of_a_family():
    costs = {"x": 1, "y": 5}
    C = Kernel(T, "1/2", objective="minimize", rewards=costs)
    tasks, features = read_family([C], tasks={"t": costs}), read_family([C], features={"f": costs})
    for gain in (tasks.rewards[0], features.rewards[0], features.reward_at([1])):
        with pytest.raises(InputError, match="costs negated"):
            solve(C, gain)
        with pytest.raises(InputError, match="costs negated"):
            C.with_rewards(gain)
        assert dict(solve(Kernel(T, "1/2"), gain).values) == {"x": -2, "y": -6}
    assert dict(solve(C, costs).values) == {"x": 2, "y": 6}
    assert read_family([C], tasks=tasks).rewards[0]["y"] == -5
    assert read_family([C], features=features).rewards[0]["y"] == -5


def test_the_weights_of_a_member_are_read():
    family = read_family([Kernel(T, "1/2")], features=[{"x": 1}, {"y": 1}], base={"x": 1})
    assert dict(family.reward_at({0: 5, 1: 7})) == {"x": 6, "y": 7}
    assert dict(family.reward_at({"1": 7})) == {"x": 1, "y": 7}
    assert dict(family.reward_at([0.1, 1 / 3])) == {"x": Fraction(11, 10), "y": Fraction(1, 3)}
    for wrong in ([5], [5, 7, 0], {"z": 1}, "57"):
        with pytest.raises(InputError):
            family.reward_at(wrong)


def test_the_advice_on_a_reward_that_pays_once_works():
    G = Kernel({"s": {"go": {"g": 1}}, "g": {}}, "1/2")
    moving = Kernel({"s": {"go": {"g": 1}}, "g": {"stay": {"s": 1}}}, "1/2")
    reward = G.reward({"g": 10}, "once")
    with pytest.raises(InputError, match=r"reward\.as_written\(\)"):
        solve(G, reward, terminal_reward="forever")
    assert solve(G, reward.as_written(), terminal_reward="forever").values["g"] == 20
    with pytest.raises(InputError, match=r"reward\.as_written\(\)"):
        solve(moving, reward)
    assert solve(moving, reward.as_written()).values["g"] == Fraction(40, 3)


@pytest.mark.parametrize("what", ["tasks", "features"])
@pytest.mark.parametrize("name", ["terminal_mask", "expertPolicy", "true_weights", "weight_ranges"])
def test_a_setting_is_no_member_of_a_bare_family(what, name):
    M, table = Kernel(T, "1/2"), {"lightweight": {"x": 1}, name: [0, 1]}
    with pytest.raises(InputError, match=name):
        read_family([M], **{what: table})
    assert read_family([M], **{what: {what: table}}).names == ("lightweight", name)


def test_set_and_discount_must_agree():
    S = Kernel(T, "g", parameters={"g": [0, 1]}, rewards={"x": 1})
    with pytest.raises(InputError, match="Make them agree"):
        solve(S, set={"g": "1/2"}, discount=0.9)
    with pytest.raises(InputError, match="Make them agree"):
        evaluate(S, {"x": "a", "y": "b"}, set={"g": "1/2"}, discount=0.9)
    assert solve(S, set={"g": "1/2"}, discount=0.5).values["x"] == 2
    assert solve(S, set={"g": "1/2"}).values["x"] == 2
