"""The evidence for goals: honest certificates pass, and altered ones prove nothing false."""

import json
import random
from fractions import Fraction as F

import pytest

from exactmdp import Kernel, certify, compare, gridworld, verify
from exactmdp.checker import Refused
from exactmdp.checker.goals import goal_optimum
from exactmdp.checker.models import read_model
from exactmdp.solving import task_solver
from tests.support import oracle

FORK = {
    "s": {"a": {"x": 1}, "b": {"y": 1}, "c": {"pit": 1}},
    "x": {"a": {"g": 1}},
    "y": {"a": {"g": "2/3", "pit": "1/3"}},
    "g": {"a": {"g": 1}},
    "pit": {"a": {"pit": 1}, "b": {"pit": 1}},
}
HONEST = {"states": [0, 1, 2, 3], "estimate": [[3, 6, 4, 12], 12], "classes": [0, 1, 2, 3]}


@pytest.fixture
def batched(monkeypatch):
    monkeypatch.setattr(task_solver, "_BATCHED_STATES", 1)
    monkeypatch.setattr(task_solver, "_BATCHED_GOALS", 1)


def embedded(P, Q):
    document = json.loads(certify(compare(P, Q, goals=True)))
    return document, read_model(document["models"][0], document["actions"])


def fork():
    return embedded(*[Kernel(FORK, "1/2")] * 2)[1]


def test_a_state_that_cannot_reach_the_goal_ties_all_its_actions():
    assert goal_optimum(fork(), {"g": "5"}, HONEST) == [{0}, {3}, {4}, {5}, {6, 7}]


@pytest.mark.parametrize(
    ("reward", "change", "reason"),
    [
        ({"g": "-1"}, {}, "not a gain at one state"),
        ({"g": "1", "y": "9"}, {}, "not a gain at one state"),
        ({"pit": "1"}, {}, "not 1 at the goal"),
        ({"g": "1"}, {"estimate": [[0, 0, 0, 0], 12]}, "not 1 at the goal"),
        ({"g": "1"}, {"estimate": [[3, 4, 6, 12], 12]}, "lead to the classes differently"),
        ({"g": "1"}, {"classes": [0, 1, 1, 3]}, "lead to the classes differently"),
        ({"g": "1"}, {"classes": [0, 3, 2, 3]}, "not alone"),
        ({"g": "1"}, {"states": [1, 2, 3, 4]}, "not 1 at the goal"),
        ({"g": "1"}, {"states": [3], "estimate": [[1], 1], "classes": [0]}, "can be entered"),
    ],
)
def test_false_evidence_is_refused(reward, change, reason):
    with pytest.raises(Refused, match=reason):
        goal_optimum(fork(), reward, HONEST | change)


def test_altered_evidence_never_yields_wrong_actions(batched):
    accepted = refused = 0
    for seed in range(40):
        rng, gamma = random.Random(seed), F(1, 2)
        rows = oracle.random_kernel(rng, 4, total=rng.choice([1, 2]))
        P = Kernel(rows, gamma)
        document, model = embedded(P, P)
        assert verify(json.dumps(document), [P, P], goals=True)
        pairs = list(P.space.pairs())
        for task in document["claims"][0]["tasks"]:
            if "classes" not in (evidence := task["evidence"][0]):
                continue
            best = oracle.optimal(rows, gamma, {task["name"]: 1})[1]
            numerators, one = evidence["estimate"]
            for _ in range(6):
                altered = [rng.choice([x, x, x, x, 0, one]) for x in numerators]
                classes = [rng.choice([x, x, 0, 1]) for x in evidence["classes"]]
                forged = evidence | {"estimate": [altered, one], "classes": classes}
                try:
                    found = goal_optimum(model, task["reward"], forged)
                except Refused:
                    refused += 1
                    continue
                accepted += 1
                assert [{pairs[i][1] for i in x} for x in found] == [best[s] for s in rows]
    assert min(accepted, refused) > 100


def test_a_grid_with_symmetric_ties_is_certified_from_its_batches():
    P = gridworld(["." * 7] * 6, discount="9/10")
    Q = gridworld(["." * 7] * 6, slip="1/10", discount="9/10")
    text = certify(result := compare(P, Q, goals=True))
    assert text.count('"classes"') > 70
    assert verify(text, [P, Q], goals=True, expect=result.verdict)
    assert not verify(text.replace('"within"', '"same"', 1))
