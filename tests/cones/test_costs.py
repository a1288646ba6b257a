"""Regions and saved rewards of models that minimise."""

import json
import random

import pytest

from exactmdp import InputError, Kernel, compare, example, regions, solve
from exactmdp.cones import state_action_region, state_region
from exactmdp.formats import load_reward
from exactmdp.render import document
from tests.support import oracle

GAINS = example("5.4-p")
COSTS = GAINS.replace(minimize=True)


@pytest.mark.parametrize("seed", range(12))
def test_the_regions_of_a_model_that_minimises_hold_costs(seed):
    rng = random.Random(seed)
    P = Kernel(oracle.random_kernel(rng, 3, total=3), "1/2").replace(minimize=True)
    cost = {s: rng.randint(-3, 3) for s in P.states}
    best = solve(P, cost).optimal
    for region in regions(P):
        assert region.interior in region
        assert solve(P, region.interior).optimal == region.optimal
        optimal = all(action in best[s] for s, action in region.policy.items())
        assert (cost in region) == optimal
        assert (cost in state_action_region(P, region.policy).closure) == optimal
        assert state_region(P, region.policy) == region
    assert list(regions(P, reward=cost)) == [region for region in regions(P) if cost in region]


def test_set_fixes_the_parameters_of_one_region():
    rows = {"s": {"a": {"s": "p", "t": "1 - p"}, "b": {"s": "1/2", "t": "1/2"}}, "t": {"a": [0, 1]}}
    P, policy = Kernel(rows, "1/2", parameters={"p": [0, 1]}), {"s": "a", "t": "a"}
    for region in (state_region, state_action_region):
        assert {"s": 1} in region(P, policy, set={"p": 1})
        assert {"s": 1} not in region(P, policy, set={"p": 0})


@pytest.mark.parametrize(("own", "other"), [(COSTS, GAINS), (GAINS, COSTS)])
def test_a_witness_is_replayed_only_under_its_own_objective(write, own, other):
    result = compare(own, example("5.4-q").replace(minimize=own.minimize))
    path = write("witness.json", json.dumps(document(result), default=_plain))
    assert solve(own, load_reward(path, own)).optimal[result.witness.state] == result.witness.first
    with pytest.raises(InputError, match="gains or costs"):
        load_reward(path, other)


def _plain(value):
    return dict(value) if hasattr(value, "keys") else str(value)


def test_a_reward_file_must_agree_with_the_objective(write):
    def load(kernel, **keys):
        return load_reward(write("r.json", {"rewards": {"0": 1}, **keys}), kernel)

    assert load(COSTS, objective="minimize") == load(GAINS, objective="maximize") == load(COSTS)
    for keys in ({"objective": "maximize"}, {"sense": "max"}, {"minimize": False}):
        with pytest.raises(InputError, match=r"gains or costs|objective here is to minimize"):
            load(COSTS, **keys)
    with pytest.raises(InputError, match="gains or costs"):
        load(GAINS, objective="minimize")
