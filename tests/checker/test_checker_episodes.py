"""Certificates of totals and of fixed horizons, as written and as altered."""

import json

import pytest

from exactmdp import Kernel, certify, example, gridworld, solve, verify

TABLE = {"s": {"wait": {"s": 1}, "go": {"end": 1}}, "end": {}}


def altered(result, **changes):
    document = json.loads(certify(result))
    document["claims"][0] |= changes
    return verify(json.dumps(document))


@pytest.mark.parametrize("minimize", [False, True])
@pytest.mark.parametrize("actions_only", [False, True])
def test_a_lake_verifies(minimize, actions_only):
    lake = gridworld(["SFFF", "FHFH", "FFFH", "HFFG"], discount=1, slip="1/3")
    assert verify(certify(solve(lake, minimize=minimize, actions_only=actions_only))).valid


@pytest.mark.parametrize(
    ("reward", "changes", "reason"),
    [
        ({"s": {"go": 1}}, {"policy": {"s": "wait", "end": "stay"}}, "loop for ever"),
        ({"s": {"go": 1}}, {"values": [[6, 5], 1]}, "loop for ever"),
        ({"s": {"go": 1}}, {"values": [[0, 0], 1]}, "optimality equation"),
        ({"s": {"go": 1}}, {"optimal": {"s": ["go"], "end": ["stay"]}}, "not as claimed"),
        ({"s": {"go": 1}}, {"once": [0]}, "not absorbing"),
        ({"s": {"go": 1}}, {"policy": {"s": "go"}}, "omits"),
        ({"s": {"go": 1}}, {"goal": "minimize"}, "resting"),
        ({"s": {"go": -1}}, {"policy": {"s": "go", "end": "stay"}}, "not optimal"),
        (
            {"s": {"go": -1}},
            {
                "values": [[-1, 0], 1],
                "optimal": {"s": ["wait", "go"], "end": ["stay"]},
                "policy": {"s": "go", "end": "stay"},
            },
            "resting",
        ),
        ({"end": 3}, {"once": []}, "optimality equation"),
    ],
)
def test_an_altered_total_is_refused(reward, changes, reason):
    result = solve(Kernel(TABLE, 1), reward)
    assert altered(result).valid
    verdict = altered(result, **changes)
    assert not verdict.valid and reason in str(verdict)


def test_the_rules_are_not_interchangeable():
    total = certify(solve(Kernel(TABLE, 1), {"s": {"go": 1}}))
    assert not verify(total.replace('"discount": "1"', '"discount": "1/2"')).valid
    discounted = certify(solve(Kernel(TABLE, "1/2"), {"s": {"go": 0}}))
    assert not verify(discounted.replace('"discount": "1/2"', '"discount": "1"')).valid


@pytest.mark.parametrize("discount", ["1/2", 1])
def test_stages_verify_and_altered_ones_do_not(discount):
    once = solve(Kernel(TABLE, discount), {"s": -1, "end": 3}, horizon=2, terminal_reward="once")
    for result in (once, solve(example("taxicab"), discount=discount, horizon=3, minimize=True)):
        stages = json.loads(certify(result))["claims"][0]["stages"]
        assert altered(result).valid and not altered(result, stages=[]).valid
        last = stages[-1]
        halved = last | {"values": [last["values"][0], 2 * last["values"][1]]}
        every = last | {"optimal": dict(result.kernel.actions)}
        for wrong in (halved, every):
            assert not altered(result, stages=[*stages[:-1], wrong]).valid
