"""`regret`, against brute force over policies."""

import json
import pickle
import random
from fractions import Fraction as F
from itertools import product

import numpy as np
import oracle
import pytest
from scipy.optimize import linprog

import exactmdp
from exactmdp import InputError, Kernel, certify, regret, verify
from exactmdp.errors import OutOfBudget
from exactmdp.losses import tasks

GAMMA = F(4, 5)


def kernel(table, gamma=GAMMA, **options):
    return Kernel({s: dict(enumerate(rows)) for s, rows in enumerate(table)}, gamma, **options)


def tables(seed, n=3, mix=F(1, 4)):
    rng = random.Random(seed)
    P = [[oracle.random_row(rng, n, 4) for _ in range(2)] for _ in range(n)]
    Q = [
        [[p + mix * (x - p) for p, x in zip(row, oracle.random_row(rng, n, 4))] for row in rows]
        for rows in P
    ]
    return P, Q


def pair(seed, n=3, mix=F(1, 4), gamma=GAMMA, **options):
    return [kernel(table, gamma, **options) for table in tables(seed, n, mix)]


def values_of(model, reward):
    """Map each deterministic policy to its values."""
    table, found = [list(rows.values()) for rows in oracle.from_kernel(model).values()], {}
    paid = model.reward(reward).expected(model.rows)
    for policy in product(*(range(len(rows)) for rows in table)):
        right = [[paid[model.space.starts[s] + a]] for s, a in enumerate(policy)]
        system = [
            [(s == x) - model.gamma * p for x, p in enumerate(table[s][a])]
            for s, a in enumerate(policy)
        ]
        found[policy] = [row[0] for row in oracle.solve(system, right)]
    return found


def losses_of(P, Q, reward):
    """Map each of Q's optimal policies to its loss at each state."""
    true, planned = values_of(P, reward), values_of(Q, reward)
    best, promised = ([max(v) for v in zip(*x.values())] for x in (true, planned))
    return {pi: [b - v for b, v in zip(best, true[pi])] for pi in true if planned[pi] == promised}


def worst_case(P, Q, start):
    """Solve a program over the rewards for each planned policy, each rival and each state."""
    gamma, n, rows = float(P.gamma), len(P.states), len(P.rows)
    own = np.eye(n)[list(P.space.owners)]
    BP, BQ = (own - gamma * np.array(x.matrix(), float) for x in (P, Q))
    policies = [list(pi) for pi in product(*map(P.space.rows_at, range(n)))]
    visits = [np.linalg.solve(BP[pi], np.eye(rows)[pi]) for pi in policies]
    worst = 0
    for pi, followed in zip(policies, visits):
        advantages = np.eye(rows) - BQ @ np.linalg.solve(BQ[pi], np.eye(rows)[pi])
        for rival, s in product(visits, range(n) if start is None else [start]):
            found = linprog(followed[s] - rival[s], advantages, np.zeros(rows), bounds=(0, 1))
            worst = max(worst, -found.fun)
    return worst


def assert_witness(result):
    witness = result.witness
    policy = tuple(map(int, witness.policy.values()))
    assert losses_of(result.P, result.Q, witness.reward)[policy][int(witness.state)] >= result.lower


@pytest.mark.parametrize("seed", range(6))
def test_the_worst_case_lies_in_the_bracket(seed):
    P, Q = pair(seed, mix=[F(1, 4), F(1, 100), F(1)][seed % 3])
    start = None if seed % 2 else 1
    result, true = regret(P, Q, start=start), worst_case(P, Q, start)
    assert 0.95 * true - 1e-9 <= result.lower <= true + 1e-9
    assert true - 1e-9 <= result.upper <= min(10 * true + 1e-3, 1 / (1 - GAMMA))
    assert all(0 <= r <= 1 for r in result.witness.reward.data)
    assert_witness(result)
    assert verify(certify(result), against=[P, Q])


@pytest.mark.parametrize(
    ("mix", "gamma"), [(F(1, 10**30), GAMMA), (F(1, 9), 1 - F(1, 10**12)), (F(1, 9), F(1, 10**9))]
)
def test_extreme_numbers_leave_a_useful_bracket(mix, gamma):
    result = regret(*pair(1, mix=mix, gamma=gamma))
    assert 0 < result.lower <= result.upper < 1000 * mix / (1 - gamma)
    assert_witness(result)
    assert verify(certify(result))


def test_an_equivalent_pair_gives_zero():
    result = regret(exactmdp.example("3.9-p"), exactmdp.example("3.9-q"))
    assert (result.lower, result.upper) == (0, 0)
    assert verify(certify(result))


def test_a_pair_near_to_equivalent_has_a_small_ceiling():
    P, Q = exactmdp.example("3.9-p"), exactmdp.example("3.9-q")
    result = regret(P, Q, discount=P.gamma - F(1, 10**7))
    assert 0 < result.lower <= result.upper < F(1, 10**5)
    assert verify(certify(result))


def test_the_bracket_is_valid_wherever_the_time_runs_out(monkeypatch):
    P, Q = pair(0)
    true, seen = worst_case(P, Q, None), set()
    for allowed in (0, 3, 10, 30, 100, 200, 400, 800, 1600):
        calls = iter(range(allowed))

        def check(self, status="", calls=calls):
            if self.remaining < 1000 and next(calls, None) is None:
                raise OutOfBudget("the time ran out")

        monkeypatch.setattr("exactmdp.budget.Budget.check", check)
        result = regret(P, Q)
        assert result.lower - 1e-9 <= true <= result.upper + 1e-9
        assert verify(certify(result))
        seen.add((result.lower, result.upper))
    assert (0, 5) in seen and len(seen) > 2


def test_a_limit_stops_the_search():
    P, Q = pair(0)
    whole = regret(P, Q)
    loose, tight = regret(P, Q, at_most=5), regret(P, Q, at_most=whole.lower / 10)
    assert (loose.verdict, tight.verdict) == ("yes", "no")
    assert min(loose.upper, tight.upper) > whole.upper
    assert regret(P, Q, at_most=(whole.lower + whole.upper) / 2).verdict == "undecided"


def random_rewards(seed, n=3):
    rng = random.Random(seed)
    return {
        "level": [rng.randint(-1, 1) for _ in range(n)],
        "pair": {s: {a: rng.randint(0, 1) for a in range(2)} for s in range(n)},
        "step": {s: {a: {rng.randrange(n): 1} for a in range(2)} for s in range(n)},
    }


@pytest.mark.parametrize("enclosed", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_tasks_match_brute_force(seed, enclosed, monkeypatch):
    monkeypatch.setattr(tasks, "has_short_values", lambda *_: not enclosed)
    P, Q = pair(seed, mix=1)
    given, start = random_rewards(seed), None if seed % 2 else 2
    result = regret(P, Q, tasks=given, start=start)
    for name, reward in given.items():
        found = [max(x) if start is None else x[start] for x in losses_of(P, Q, reward).values()]
        loss, slack = result.tasks[name], F(enclosed, 10**7) * bool(max(found))
        assert loss.worst - slack <= loss.worst_at_least <= max(found) <= loss.worst
        assert loss.best <= min(found) <= loss.best_at_most <= loss.best + slack
    assert result.upper == max(loss.worst for loss in result.tasks.values())
    assert_witness(result)
    assert verify(certify(result))


def test_a_limit_inside_an_enclosure_is_decided(monkeypatch):
    P, Q = pair(1, mix=1)
    true = regret(P, Q, goals=True).upper
    monkeypatch.setattr(tasks, "has_short_values", lambda *_: False)
    assert not regret(P, Q, goals=True).exact
    assert regret(P, Q, goals=True, at_most=true).verdict == "yes"
    assert regret(P, Q, goals=True, at_most=true - F(1, 10**40)).verdict == "no"


def test_costs_are_minimised():
    costs, gains = pair(1, mix=1, objective="minimize"), pair(1, mix=1)
    found = regret(*costs, reward=[3, 0, 1])
    assert found.upper == regret(*gains, reward=[-3, 0, -1]).upper > 0
    assert found.witness.reward["0"] == 3
    bracket = regret(*costs)
    assert regret(*costs, reward=bracket.witness.reward).lower >= bracket.lower > 0


@pytest.mark.parametrize("seed", range(5))
def test_features_lose_most_at_the_witness(seed):
    P, Q = pair(seed, mix=1)
    given = random_rewards(seed)
    result = regret(P, Q, features=given, weights=[[-1, 2], [0, 1], [1, 1]], base=[0, 1, 0])
    family = exactmdp.model.family_reading.read_family([P, Q], features=given, base=[0, 1, 0])

    def worst(weights):
        return max(map(max, losses_of(P, Q, family.reward_at(weights)).values()))

    assert result.lower == result.upper == worst(list(result.witness.weights.values()))
    assert all(worst([F(x, 2), F(y, 4), 1]) <= result.upper for x in range(-2, 5) for y in range(5))


def test_unbounded_weights_are_refused_only_if_the_loss_grows():
    P, Q = pair(1, mix=1)
    with pytest.raises(InputError, match=r"unbounded.*mixtures"):
        regret(P, Q, features={"x": [1, 0, 0], "y": [0, 1, 0]})
    assert regret(P, P, features={"x": [1, 0, 0], "y": [0, 1, 0]}).upper == 0
    level = regret(P, Q, features={"level": [1, 1, 1]}, base=[-3, 0, -1])
    assert level.upper == regret(P, Q, reward=[-3, 0, -1]).upper > 0
    bonus = {"first": {s: {0: 1} for s in range(3)}}
    found = regret(P, Q, features=bonus, base=[-3, 0, -1])
    assert found.upper == regret(P, Q, features=bonus, base=[-3, 0, -1], weights=[[-99, 99]]).upper


def test_a_large_pair_has_a_checked_bracket_and_enclosure():
    rng, n = random.Random(0), 600
    places = [[rng.sample(range(n), 2) for _ in range(2)] for _ in range(n)]

    def model(noise):
        def row(x, y):
            return {x: (p := F(500_000 + rng.randint(0, noise), 1_000_003)), y: 1 - p}

        return kernel([[row(*two) for two in rows] for rows in places])

    P, Q = model(0), model(30_000)
    whole, one = regret(P, Q), regret(P, Q, reward=[rng.randrange(9) for _ in range(n)])
    assert 0 < whole.lower < whole.upper < 2
    assert 0 < one.lower < one.upper < one.lower + F(1, 10**6)
    assert verify(certify(whole)) and verify(certify(one))


def test_results_pickle():
    for family in ({}, {"goals": True}, {"features": random_rewards(0), "weights": "mixtures"}):
        result = regret(*pair(1), **family)
        assert str(pickle.loads(pickle.dumps(result))) == str(result)


def altered(result, path, change):
    document = json.loads(certify(result))
    *parents, last = path
    place = document["claims"][0]
    for key in parents:
        place = place[key]
    place[last] = change(place[last])
    return verify(json.dumps(document))


def times(factor):
    return lambda text: str(F(text) * factor)


def each_dual(change):
    return lambda duals: [[i, change(*row)] for i, row in duals]


@pytest.mark.parametrize(
    ("path", "change", "reason"),
    [
        (["upper"], times(F(99, 100)), "upper end"),
        (["lower"], times(F(101, 100)), "lower end"),
        (["start"], lambda _: "1", "not at the start"),
        (["evidence"], lambda _: None, "upper end"),
        (["evidence"], lambda _: {"matrix": "L", "offset": [], "scope": None}, "upper end"),
        (["evidence", "offset"], lambda _: [], "upper end"),
        (["evidence", "centre"], lambda _: [[0, 1, 2], [1, 1, 1], 1], "sum to 1"),
        (["evidence", "gains", "multipliers"], lambda _: [], "upper end"),
        (["evidence", "losses", "multipliers"], each_dual(lambda *_: [[0], [-1], 9]), "negative"),
        (["evidence", "gains", "multipliers"], each_dual(lambda *_: [[9], [2], 1]), "above 1"),
        (["evidence", "gains", "values"], lambda _: [[0, 0, 0], 1], "upper end"),
        (["witness", "state"], lambda _: "1", "not at the start"),
        (["witness", "policy"], lambda pi: [str(1 - int(a)) for a in pi], "witness"),
        (["witness", "task", "optimal"], lambda _: [[99, 0, 0], 1], "lower end"),
        (["witness", "task", "worst"], lambda _: [[-99, 0, 0], 1], "lower end"),
        (["witness", "task", "reward"], lambda r: {s: {"0": "2"} for s in r}, "witness"),
    ],
)
def test_an_altered_bracket_is_refused(bracket, path, change, reason):
    assert reason in altered(bracket, path, change).reason


@pytest.fixture(scope="module")
def bracket():
    return regret(*pair(0), start=0)


def test_a_witness_outside_the_range_is_refused(bracket):
    def raised(task):
        reward = {
            s: {a: str(F(r) + 1) for a, r in task["reward"].get(s, {}).items()} for s in "012"
        }
        return task | {"reward": reward}

    assert "not in [0, 1]" in altered(bracket, ["witness", "task"], raised).reason


@pytest.mark.parametrize(
    ("path", "change"),
    [
        (["upper"], times(F(999, 1000))),
        (["lower"], times(F(1001, 1000))),
        (["witness", "task"], lambda _: "other"),
        (["evidence"], lambda _: {}),
        (["evidence", "reward", "worst"], lambda _: ["0", "0"]),
        (["evidence", "reward", "best"], lambda _: ["99", "99"]),
        (["evidence", "reward", "proof", "reward"], lambda _: {}),
        (["evidence", "reward", "proof", "ties", "estimate"], lambda _: [[9, 0, 99], 1]),
    ],
)
def test_an_altered_task_is_refused(path, change):
    assert not altered(regret(*pair(1, mix=1), reward=[-3, 0, -1]), path, change)


def test_the_command_gates_and_draws(run):
    for name, model in zip("pq", pair(1, mix=1)):
        exactmdp.save(model, f"{name}.json")
    with open("f.json", "w") as file:
        json.dump({"features": random_rewards(0), "weights": "mixtures"}, file)
    found = json.loads(run("regret", "p.json", "q.json", "--json").stdout)
    middle = str((F(found["lower"]) + F(found["upper"])) / 2)
    for limit, status in ((found["upper"], 0), ("0", 1), (middle, 3), ("much", 2)):
        assert run("regret", "p.json", "q.json", "--at-most", limit).exit_code == status
    for family in ([], ["--goals"], ["--features", "f.json"]):
        assert run("regret", "p.json", "q.json", *family, "--plot", "x.svg").exit_code == 0
    run("regret", "p.json", "q.json", "--goals", "--certificate", "c.json")
    assert run("verify", "c.json", "--against", "p.json", "q.json").exit_code == 0
    assert run("verify", "c.json", "--against", "q.json", "p.json").exit_code == 1


def test_a_certificate_is_matched_to_the_users_tasks():
    P, Q = pair(1, mix=1)
    text = certify(regret(P, Q, tasks=random_rewards(0)))
    assert verify(text, against=[P, Q], tasks=random_rewards(0))
    assert not verify(text, against=[P, Q], tasks=random_rewards(1))
    assert not verify(text, against=[P, Q], tasks=random_rewards(0) | {"more": [1, 0, 0]})
    assert not verify(certify(regret(P, P)), against=[P, P], goals=True)


def test_rows_near_one_centre_bound_the_span():
    near = [[[[(x + 3) / 10 for x in row] for row in rows] for rows in t] for t in tables(2)]
    P, Q = map(kernel, near)
    result = regret(P, Q)
    assert result.evidence.centre is not None
    assert result.lower - 1e-9 <= worst_case(P, Q, None) <= regret(P, Q, at_most=1).upper
    assert verify(certify(regret(P, Q, at_most=1)))


def test_a_start_that_reaches_no_change_gives_zero():
    P, Q = (kernel([[[1, 0]], [[p, 1 - p], [0, 1]]]) for p in (F(1, 2), F(1, 3)))
    assert regret(P, Q, start=0).upper == 0 < regret(P, Q, start=1).lower


@pytest.mark.parametrize("objective", ["maximize", "minimize"])
def test_a_difference_too_small_for_floats_has_a_positive_lower_end(objective):
    P, Q = pair(1, mix=F(1, 10**400), objective=objective)
    result = regret(P, Q)
    assert 0 < result.lower <= result.upper < F(1, 10**390)
    assert all(0 <= r <= 1 for r in result.witness.reward.data)
    assert regret(P, Q, reward=result.witness.reward).lower >= result.lower
    assert verify(certify(result)) and "e-40" in str(result)
    assert regret(P, Q, at_most=0).verdict == "no"


def test_the_search_leaves_a_poor_summit():
    rest = [[[F(1, 3)] * 3, [0, 1, 0], [F(1, 3)] * 3], [[0, 0, 1]]]
    P, Q = (kernel([[[1, 0, 0], [0, 1 - p, p]], *rest], F(99, 100)) for p in (0, F(1, 1000)))
    assert regret(P, Q, start=0).lower > 0.95 * worst_case(P, Q, 0)


def test_parameters_are_set_or_refused():
    table = {"x": {"a": {"x": "p", "y": "1 - p"}, "b": {"x": 1}}, "y": {"a": {"x": 1}}}
    free = Kernel(table, GAMMA, parameters={"p": [0, 1]})
    P, Q = free.subs(p="1/2"), free.subs(p="1/3")
    assert regret(P, free, set={"p": "1/3"}).upper == regret(P, Q).upper > 0
    with pytest.raises(InputError, match="set="):
        regret(P, free)


def test_the_command_draws_and_reports_a_bracket(run, tmp_path):
    for name, model in zip("pq", pair(0, n=4)):
        exactmdp.save(model, f"{name}.json")
    done = run("regret", "p.json", "q.json", "--plot", "x.png", "--report", "x.html", "--json")
    assert done.exit_code == 0 and json.loads(done.stdout)["rewards"] == "all"
    assert (tmp_path / "x.png").exists() and "<img" in (tmp_path / "x.html").read_text()
