"""What a user takes out of one object and passes to another call keeps its meaning."""

import pytest

from exactmdp import InputError, Kernel, solve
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
