"""`solve`, `evaluate` and exact steps: published figures, the oracle, and the commands."""

import json
import pickle
import random
import subprocess
import sys
from fractions import Fraction as F

import gymnasium
import oracle
import pytest

from exactmdp import InputError, Kernel, OutOfBudget, evaluate, example, formats, gridworld, solve
from exactmdp.algebra.linear.lowest import LowestTerms
from exactmdp.formats.model_data import model_document
from exactmdp.solving import trajectory, value_iteration
from exactmdp.tuning import TUNING

PUTERMAN = Kernel(
    {"s0": {"a0": ["1/2", "1/2"], "a1": [0, 1]}, "s1": {"a0": [0, 1]}},
    "19/20",
    rewards={"s0": {"a0": 5, "a1": 10}, "s1": {"a0": -1}},
)
GOAL = Kernel({"s": {"go": {"goal": 1}, "idle": {"s": 1}}, "goal": {}}, "1/2")


def random_reward(rng, P):
    def number():
        return F(rng.randint(-2, 2), rng.randint(1, 2))

    return rng.choice(
        [
            {s: number() for s in P},
            {s: {a: number() for a in P[s]} for s in P},
            {s: {a: {x: number() for x in P} for a in P[s]} for s in P},
        ]
    )


def negated(reward):
    return {k: negated(v) for k, v in reward.items()} if isinstance(reward, dict) else -reward


def test_howards_taxicab():
    taxicab = example("taxicab")
    values = solve(taxicab).values.values()
    assert [round(value, 2) for value in values] == [F("121.65"), F("135.31"), F("122.84")]
    uniform = {s: dict.fromkeys(a, F(1, len(a))) for s, a in taxicab.actions.items()}
    worth = [F(156420, 1789), F(5113540, 51881), F(13602460, 155643)]
    assert list(evaluate(taxicab, uniform).values.values()) == worth


def test_putermans_two_states():
    assert solve(PUTERMAN).values == {"s0": F(-60, 7), "s1": -20}
    tiny = F(1, 10**40)
    found = [solve(PUTERMAN, discount=F(10, 11) + d).optimal["s0"] for d in (-tiny, 0, tiny)]
    assert found == [{"a1"}, {"a0", "a1"}, {"a0"}]


def test_forest_management():
    wait = [[".1", ".9", 0], [".1", 0, ".9"], [".1", 0, ".9"]]
    forest = Kernel.from_matrices({"wait": wait, "cut": [[1, 0, 0]] * 3}, "9/10")
    values = solve(forest, {1: {"cut": 1}, 2: {"wait": 4, "cut": 2}}).values
    assert list(values.values()) == [F("26.244"), F("29.484"), F("33.484")]


def test_gymnasium():
    def solved(name, **options):
        return solve(formats.from_gymnasium(gymnasium.make(name, **options), discount="9/10"))

    assert solved("FrozenLake-v1").optimal["6"] == {"0", "2"}
    assert solved("CliffWalking-v1").values["36"] == -10 * (1 - F(9, 10) ** 13)
    assert F("1.62") < solved("Taxi-v4").values["1"] < F("1.63")
    lake = solved("FrozenLake-v1", map_name="8x8")
    assert sum(1 < len(actions) < 4 for actions in lake.optimal.values()) == 7


@pytest.mark.parametrize("minimize", [False, True])
def test_solutions_agree_with_the_oracle(minimize):
    rng = random.Random(1)
    sign = -1 if minimize else 1
    for n in [1, 2, 3, 4, 5] * 6 + [26]:
        P = oracle.random_kernel(rng, n, total=rng.choice([1, 2, 12]))
        gamma, reward = F(rng.randint(1, 9), 10), random_reward(rng, P)
        V, best = oracle.optimal(P, gamma, negated(reward) if minimize else reward)
        V = {s: sign * value for s, value in V.items()}
        q = oracle.action_values(P, gamma, reward, list(V.values()))
        result = solve(Kernel(P, states=P), reward, discount=gamma, minimize=minimize)
        assert (result.values, result.optimal, result.action_values) == (V, best, q)
        assert result.advantages == {s: {a: q[s][a] - V[s] for a in P[s]} for s in P}
        assert evaluate(result.kernel, result.policy, reward, minimize=minimize).is_optimal
        bounded = solve(result.kernel, reward, minimize=minimize, actions_only=True)
        assert bounded.optimal == best and not bounded.undecided
        assert all(low <= V[s] <= high for s, (low, high) in bounded.intervals.items())


@pytest.mark.parametrize("minimize", [False, True])
def test_a_large_grid_satisfies_the_bellman_equation(minimize):
    drawing = ["T" + "." * 18] + ["." * 19] * 17 + ["." * 18 + "G"]
    grid = gridworld(drawing, slip="1/10", step_reward="-1/25")
    exact, bounded = (solve(grid, minimize=minimize, actions_only=only) for only in (False, True))
    V, paid = exact.values, dict(grid.rewards)
    for s in grid.states[::7]:
        q = {
            a: sum(
                p * (paid[s][a].get(x, 0) + grid.gamma * V[x]) for x, p in grid.row(s, a).items()
            )
            for a in grid.actions[s]
        }
        assert V[s] == (min if minimize else max)(q.values())
        assert exact.optimal[s] == {a for a in q if q[a] == V[s]}
        assert bounded.intervals[s][0] <= V[s] <= bounded.intervals[s][1]
    assert exact.ties and bounded.optimal == exact.optimal


def test_a_tie_beyond_the_budget_is_undecided_and_never_guessed(monkeypatch, run, write):
    monkeypatch.setattr(TUNING, "most_vector_bits", 10_000)
    grid = gridworld(["." * 19] * 18 + ["." * 18 + "G"], slip="1/10")
    result = solve(grid, actions_only=True)
    assert result.undecided == {f"r{k}c{k}": {"down", "right"} for k in range(18)}
    assert len(result.optimal) == 19 * 19 - 18 and result.optimal["r18c17"] == {"right"}
    assert result.evidence is None and result.policy is None and "r0c0" not in result.optimal
    with pytest.raises(OutOfBudget, match="actions_only=True"):
        solve(grid)
    with pytest.raises(InputError, match="intervals"):
        dict(result.values)
    model = write("grid.json", model_document(grid))
    plain = run("solve", model, "--actions-only")
    assert plain.exit_code == 3 and plain.stdout.startswith("Undecided at 18 states.")
    document = json.loads(run("solve", model, "--actions-only", "--json").stdout)
    assert document["undecided"]["r0c0"] == ["down", "right"] and "r0c0" not in document["optimal"]


def test_terminal_rewards_need_a_rule():
    with pytest.raises(InputError, match="terminal"):
        solve(GOAL, {"goal": 8})
    for rule, value in [("once", 4), ("forever", 8)]:
        assert solve(GOAL, {"goal": 8}, terminal_reward=rule).values["s"] == value
        assert evaluate(GOAL, {"s": "go"}, {"goal": 8}, terminal_reward=rule).values["s"] == value
    for path in (["s", "go", "goal"], ["s", "go", "goal", "stay", "goal", "stay", "goal"]):
        walk = trajectory(GOAL, path, reward={"goal": 8}, terminal_reward="once")
        assert walk.discounted_return == 4 and "discounted return 4" in str(walk)


@pytest.mark.parametrize("small", [0, 300])
def test_evaluations_agree_with_the_oracle(monkeypatch, small):
    monkeypatch.setattr(TUNING, "flint_unknowns", small)
    rng = random.Random(2)
    for _ in range(25):
        P = oracle.random_kernel(rng, rng.randint(1, 5), total=3)
        gamma, reward = F(rng.randint(1, 9), 10), random_reward(rng, P)
        policy = {s: dict(zip(P[s], oracle.random_row(rng, len(P[s]), 2))) for s in P}
        start = oracle.random_row(rng, len(P), 3)
        weights, r = {s: list(policy[s].values()) for s in P}, oracle.expected(P, reward)
        chain = {s: {0: oracle.multiply([weights[s]], list(P[s].values()))[0]} for s in P}
        paid, only = {s: oracle.dot(weights[s], r[s].values()) for s in P}, dict.fromkeys(P, 0)
        V = oracle.values(chain, gamma, paid, only)
        (visits,) = oracle.multiply([start], oracle.inverse(oracle.base(chain, gamma, only)))
        result = evaluate(Kernel(P, gamma, states=P), policy, reward, start=start)
        assert list(result.values.values()) == V and result.expected_return == oracle.dot(start, V)
        assert result.action_values == oracle.action_values(P, gamma, reward, V)
        assert result.is_optimal == (result.values == oracle.optimal(P, gamma, reward)[0])
        assert list(result.occupancy.values()) == [(1 - gamma) * x for x in visits]
        earned = sum(result.action_occupancy[s][a] * r[s][a] for s in P for a in P[s])
        assert earned == (1 - gamma) * result.expected_return


def test_a_trajectory():
    policy = {"A": {"cruise": "1/3", "stand": "2/3"}, "B": "stand", "C": "radio"}
    path = ["A", "stand", "B", "stand", "C"]
    walk = trajectory(example("taxicab"), path, policy, start="uniform")
    assert walk.probability == F(1, 3) * F(2, 3) * F(3, 4) * F(1, 16)
    assert walk.rewards == (2, 8) and walk.discounted_return == 2 + F(9, 10) * 8
    assert trajectory(example("taxicab"), ["B", "cruise", "B"]).probability == 0
    assert trajectory(example("3.9-p"), [0, "a", 1]).discounted_return is None
    for bad in ([], ["A", "stand"], "A", ["B", "radio", "A"]):
        with pytest.raises(InputError):
            trajectory(example("taxicab"), bad)


def test_value_iteration_is_the_bellman_operator():
    rng = random.Random(3)
    P = oracle.random_kernel(rng, 5, total=2)
    reward = random_reward(rng, P)
    kernel = Kernel(P, "2/3", states=P)
    for minimize, best in [(False, max), (True, min)]:
        run = value_iteration(kernel, 6, reward, initial={"s1": "1/7"}, minimize=minimize)
        assert len(run.values) == 7 and run.values[0]["s1"] == F(1, 7) and "V6" in str(run)
        for before, after, greedy in zip(run.values, run.values[1:], run.greedy):
            q = oracle.action_values(P, F(2, 3), reward, list(before.values()))
            assert after == {s: best(q[s].values()) for s in P}
            assert greedy == {s: {a for a in P[s] if q[s][a] == after[s]} for s in P}
    for steps, initial in [(-1, None), (1.5, None), (1, {"nowhere": 1}), (1, {"s0": {"a": 1}})]:
        with pytest.raises(InputError):
            value_iteration(kernel, steps, reward, initial=initial)


def test_long_numbers_come_out_in_lowest_terms():
    rng = random.Random(4)
    core = rng.getrandbits(1500)
    tops = [rng.getrandbits(1500) * rng.choice([0, 1, -12, 2**70]) for _ in range(100)] + [core]
    terms = LowestTerms(tops, core * 6**40)
    assert [terms.entry(i) for i in range(101)] == [F(top, core * 6**40) for top in tops]


def test_results_pickle_and_print():
    taxicab = example("taxicab")
    for result in solve(taxicab), evaluate(taxicab, solve(taxicab).policy, start="A"):
        before = str(result)
        copy = pickle.loads(pickle.dumps(result))
        assert copy == result and str(copy) == before and "1459720/11999" in before
        assert "<table" in result._repr_html_() and "1459720" in result.latex()


def test_the_commands(run, write):
    run("example", "taxicab", "-o", "t.json")
    solved = run("solve", "t.json", "--discount", "16/115", "--json")
    document = json.loads(solved.stdout)
    assert document["optimal"]["B"] == ["cruise", "stand"]
    assert document["advantages"]["B"] == {"cruise": "0", "stand": "0"}
    policy, start = write("solved.json", solved.stdout), write("start.json", {"A": 0.5, "C": "1/2"})
    judged = run("evaluate", "t.json", "--policy", policy, "--start", start, "--json")
    document = json.loads(judged.stdout)
    assert judged.exit_code == 0 and document["is_optimal"] is False
    assert 2 * F(document["expected_return"]) == sum(F(document["values"][s]) for s in "AC")
    assert sum(map(F, document["occupancy"].values())) == 1
    assert run("solve", "t.json", "--minimize").stdout.startswith("Solved for least cost")
    assert run("solve", "t.json", "--timeout", 0).exit_code == 3
    for start, message in [("a", 'Did you mean "A"'), ("gone.json", "cannot read")]:
        refused = run("evaluate", "t.json", "--policy", policy, "--start", start)
        assert refused.exit_code == 2 and message in refused.stderr


def test_numbers_beyond_the_digit_limit(run, write):
    model = write("m.json", {"discount": "1/2", "transitions": {"s": {"a": [1], "b": [1]}}})
    reward = write("r.json", {"s": {"a": "1" + "0" * 5000, "b": "9" * 5000}})
    document = json.loads(run("solve", model, "--reward", reward, "--json").stdout)
    assert document["values"] == {"s": "2" + "0" * 5000} and document["optimal"] == {"s": ["a"]}
    assert "~2e+5000" in run("solve", model, "--reward", reward, "--actions-only").stdout
    assert "no reward" in run("solve", model).stderr


def test_small_models_stay_off_numpy():
    code = (
        "import sys, exactmdp as e; t = e.example('restart-p');"
        "print(e.solve(t), e.sweep(t), e.evaluate(t, e.solve(t).policy, start='uniform'));"
        "e.solve(e.gridworld(['.' * 8] * 7 + ['.......G'], slip='1/3'));"
        "sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
