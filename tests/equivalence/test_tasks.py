"""`compare` on tasks, against policy iteration in plain Fractions."""

import json
import pickle
import random
from collections import Counter
from fractions import Fraction as F
from pathlib import Path

import pytest

import exactmdp
from exactmdp import InputError, Kernel, OutOfBudget, certify, compare, verify
from exactmdp.solving.task_solver import TaskSolver
from tests.support import oracle

TRUE = {"s": {"left": {"x": 1}, "right": {"y": 1}}, "x": {"go": {"x": 1}}, "y": {"go": {"y": 1}}}
MODEL = TRUE | {"s": {"left": {"x": "9/10", "s": "1/10"}, "right": {"y": 1}}}
TASKS = {"x": {"x": 1}, "both": {"x": 1, "y": 1}, "near": {"x": 100, "y": 99}}
P, Q = Kernel(TRUE, "1/2"), Kernel(MODEL, "1/2")


def random_tasks(rng, kernel):
    return {
        "level": {s: rng.randint(0, 1) for s in kernel},
        "pair": {s: {a: rng.randint(0, 1) for a in kernel[s]} for s in kernel},
        "move": {s: {a: {rng.choice(list(kernel)): 1} for a in kernel[s]} for s in kernel},
    }


def test_the_table_agrees_with_the_oracle_and_is_certified():
    seen = Counter()
    for seed in range(40):
        rng, gamma = random.Random(seed), F(1, 2)
        first = oracle.random_kernel(rng, 3, total=2)
        second = first | {"s0": {a: oracle.random_row(rng, 3, 2) for a in first["s0"]}}
        tasks = random_tasks(rng, first)
        kernels = Kernel(first, gamma), Kernel(second, gamma)
        result = compare(*kernels, tasks=tasks)
        for name, reward in tasks.items():
            p, q = (oracle.optimal(kernel, gamma, reward)[1] for kernel in (first, second))
            where, unsafe = [s for s in p if p[s] != q[s]], [s for s in p if q[s] - p[s]]
            assert result.tasks[name] == ("different" if unsafe else "within" if where else "same")
            assert list(result.where.get(name, ())) == where
            assert list(result.unsafe.get(name, ())) == unsafe
            if (witness := result.witness) and witness.task == name:
                assert (witness.first, witness.second) == (p[witness.state], q[witness.state])
                assert witness.state in (unsafe or where)
        assert bool(result) == (set(result.tasks.values()) == {"same"})
        assert verify(certify(result), kernels, tasks=tasks, expect=result.verdict)
        seen.update([*result.tasks.values(), result.verdict + " verdict"])
    assert len(seen) == 5 and min(seen.values()) >= 5


def test_the_witness_is_an_unsafe_task_if_there_is_one():
    result = compare(P, Q, tasks=TASKS)
    assert result.tasks == {"x": "same", "both": "within", "near": "different"}
    assert (result.rewards, result.witness.task) == ("tasks", "near")
    assert result.where["both"] and pickle.loads(pickle.dumps(result)).where == result.where
    assert "planning in Q is safe for the task" in str(compare(P, Q, reward=TASKS["both"]))


@pytest.mark.parametrize(("solves", "verdict"), [(3, "undecided"), (5, "different")])
def test_running_out_of_time_keeps_what_was_covered(monkeypatch, solves, verdict):
    original, allowed = TaskSolver.optimal, iter(range(solves))

    def optimal(self, k):
        if next(allowed, None) is None:
            raise OutOfBudget("the time ran out")
        return original(self, k)

    monkeypatch.setattr(TaskSolver, "optimal", optimal)
    result = compare(P, Q, tasks=TASKS)
    assert (result.verdict, result.tasks["x"], result.tasks["near"]) == (
        verdict,
        "same",
        "undecided",
    )
    assert f"{solves // 2} of 3 tasks" in result.reason and "safe for" not in str(result)
    if verdict == "undecided":
        with pytest.raises(OutOfBudget):
            certify(result)
    else:
        assert "nothing of the other 1" in verify(certify(result), [P, Q], tasks=TASKS).claim


def test_models_that_minimise_take_tasks_as_costs_and_goals_as_gains():
    first, second = (Kernel(x, "1/2", objective="minimize") for x in (TRUE, MODEL))
    cost = {"x": -100, "y": -99}
    for result in (compare(first, second, reward=cost), compare(first, second)):
        witness = result.witness
        for kernel, actions in ((first, witness.first), (second, witness.second)):
            assert (
                exactmdp.solve(kernel, witness.reward, minimize=True).optimal[witness.state]
                == actions
            )
        assert verify(certify(result), [first, second])
    assert compare(first, second, reward=cost).witness.reward["x"] == -100
    assert compare(first, second, goals=True).tasks == compare(P, Q, goals=True).tasks
    with pytest.raises(InputError, match="same objective"):
        compare(first, Q, goals=True)


@pytest.mark.parametrize(
    "options",
    [
        {"goals": True, "rewards": "state"},
        {"goals": True, "all_discounts": True},
        {"goals": True, "tasks": TASKS},
        {"goals": ["x"]},
        {"weights": "mixtures"},
    ],
)
def test_options_that_do_not_go_together(options):
    with pytest.raises(InputError):
        compare(P, Q, **options)


def test_close_kernels_point_to_regret_and_to_families():
    close = Kernel(TRUE | {"s": TRUE["s"] | {"left": {"x": "0.99", "s": "0.01"}}}, "1/2")
    far = Kernel(TRUE | {"s": TRUE["s"] | {"left": {"s": 1}}}, "1/2")
    assert "regret" in str(compare(P, close)) and "goals=True" in str(compare(P, close))
    assert "regret" not in str(compare(P, far))


ALTERATIONS = [
    lambda claim: claim.update(verdict="equivalent"),
    lambda claim: claim.update(tasks=[]),
    lambda claim: claim.update(tasks=claim["tasks"][:1]),
    lambda claim: claim["tasks"].append(claim["tasks"][0]),
    lambda claim: claim["tasks"][1].update(outcome="same"),
    lambda claim: claim["tasks"][2].update(outcome="within"),
    lambda claim: claim["tasks"][2].update(reward={"x": "1"}),
    lambda claim: claim["tasks"][2].update(shape="transition"),
    lambda claim: claim["tasks"][2]["evidence"].reverse(),
    lambda claim: claim["tasks"][1]["evidence"].pop(),
]


@pytest.mark.parametrize("alter", ALTERATIONS)
def test_an_altered_certificate_is_refused(alter):
    document = json.loads(certify(compare(P, Q, tasks=TASKS)))
    assert verify(json.dumps(document))
    alter(document["claims"][0])
    assert not verify(json.dumps(document))


def test_a_certificate_is_tied_to_the_users_tasks():
    text = certify(compare(P, Q, tasks={"x": {"x": 1}}))
    assert "not compared" in verify(text, [P, Q]).claim
    assert "nothing of the task" in verify(text, [P, Q], tasks=TASKS).reason
    assert "differs" in verify(text, [P, Q], tasks={"x": {"x": 2}}).reason
    assert "is not in" in verify(text, [P, Q], tasks={"y": {"x": 1}}).reason
    assert "other order" in verify(text, [Q, P]).reason
    assert verify(certify(compare(P, Q, goals=True)), [P, Q], goals=True)
    with pytest.raises(InputError, match="cannot be matched"):
        verify(certify(compare(P, Q)), [P, Q], goals=True)


def test_expect_needs_every_verdict():
    mixed = certify(compare(exactmdp.example("5.4-p"), exactmdp.example("5.4-q"), "all"))
    assert not verify(mixed, expect="equivalent") and not verify(mixed, expect="different")
    assert verify(certify(compare(P, P)), expect="equivalent")
    solved = certify(exactmdp.solve(P, {"x": 1}))
    assert "no verdict" in verify(solved, expect="equivalent").reason


def test_the_command_line(run, write):
    for name, kernel in (("p.json", P), ("q.json", Q)):
        exactmdp.save(kernel, name)
    tasks = write("tasks.json", {"tasks": TASKS | {"<b>$1$": {"y": 1}}})
    files = "--certificate", "c.json", "--report", "r.html"
    done = run("compare", "p.json", "q.json", "--tasks", tasks, "--json", *files)
    (result,) = json.loads(done.stdout)["results"]
    assert (done.exit_code, result["witness"]["task"]) == (1, "near")
    assert result["where"] == {"both": ["s"], "near": ["s"]}
    page = Path("r.html").read_text(encoding="utf-8")
    assert "<b>" not in page and "certificate.json" in page
    against = "verify", "c.json", "--against", "p.json", "q.json"
    assert run(*against, "--tasks", tasks, "--expect", "different").exit_code == 0
    assert run(*against, "--expect", "equivalent").exit_code == 1
    assert run(*against, "--goals").exit_code == 1
    one = write("r.json", {"x": 1})
    assert run("compare", "p.json", "q.json", "--reward", one).exit_code == 0
    assert run("compare", "p.json", "q.json", "--goals", "--timeout", 0).exit_code == 3
    assert "--rewards state" in run("compare", "p.json", "q.json", "--reward", "state").stderr


@pytest.mark.parametrize("objective", ["maximize", "minimize"])
@pytest.mark.parametrize("range_of_y", [[0, "1/2"], [0, 3]])
def test_a_certificate_is_tied_to_the_users_features(objective, range_of_y):
    kernels = [Kernel(x, "1/2", objective=objective) for x in (TRUE, MODEL)]
    named, weights = {"x": {"x": 1}, "y": {"y": 1}}, {"x": [1, 1], "y": range_of_y}
    family = {"features": named, "weights": weights, "base": {"s": "1/100"}}
    text = certify(compare(*kernels, **family))
    reordered = family | {"features": dict(reversed(named.items()))}
    assert "features, base and weights match" in verify(text, kernels, **reordered).claim
    assert "not compared" in verify(text, kernels).claim
    for change, reason in [
        ({"base": None}, "its base differs"),
        ({"weights": "mixtures"}, "its weights"),
        ({"weights": weights | {"x": [1, None]}}, "its weights"),
        ({"features": named | {"y": {"y": 2}}}, 'its feature "y" differs'),
        ({"features": {"x": {"x": 1}}, "weights": None}, "only one of"),
    ]:
        assert reason in verify(text, kernels, **family | change).reason
    assert "not tasks" in verify(text, kernels, goals=True).reason


def test_free_parameters_are_for_state_action_rewards_only(run, write):
    rows = TRUE | {"s": TRUE["s"] | {"left": {"x": "1 - p", "s": "p"}}}
    free = write("q.json", {"parameters": {"p": [0, 1]}, "discount": "1/2", "transitions": rows})
    exactmdp.save(P, "p.json")
    for options in ([], ["--all-discounts"]):
        done = run("compare", "p.json", free, "--json", *options)
        assert done.exit_code == 1
        assert "p" in json.loads(done.stdout)["results"][0]["witness"]["parameters"]
    for options in (["--goals"], ["--rewards", "state"]):
        done = run("compare", "p.json", free, *options)
        assert done.exit_code == 2 and "--set" in done.stderr
    result = compare(P, exactmdp.load(free), tasks=TASKS, set={"p": "1/10"})
    assert result.tasks == compare(P, Q, tasks=TASKS).tasks
