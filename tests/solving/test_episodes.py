"""Total reward and fixed horizons, against published tables, brute force and Storm."""

import pickle
import random
from fractions import Fraction as F

import oracle
import pytest

from exactmdp import (
    InputError,
    Kernel,
    evaluate,
    example,
    gridworld,
    solve,
    trajectory,
    value_iteration,
)
from exactmdp.tuning import tuned

LAKE = ["SFFF", "FHFH", "FFFH", "HFFG"]


def gambler(goal=100, least=1):
    table = {0: {}, goal: {}} | {
        s: {
            a: {s + a: "2/5", s - a: "3/5"} if a else {s: 1}
            for a in range(least, min(s, goal - s) + 1)
        }
        for s in range(1, goal)
    }
    return Kernel(table, 1, rewards={goal: 1})


def random_episodes(rng):
    """A few states, with many zero rewards and sure moves, so that all kinds of loops arise."""
    n = rng.randint(1, 4)
    table, reward = {n: {}}, {}
    for s in range(n):
        table[s], reward[s] = {}, {}
        for a in range(rng.randint(1, 3)):
            first, second = rng.sample(range(n + 1), 2)
            table[s][a] = rng.choice([{first: 1}, {first: "1/3", second: "2/3"}])
            reward[s][a] = rng.choice([0, 0, 0, -1, -1, -2, 1])
    return Kernel(table, 1, rewards=reward)


def totals_until(rows, paid, ends):
    n = len(rows)
    A = [[F(s == t) - (0 if s in ends else rows[s][t]) for t in range(n)] for s in range(n)]
    return [x for (x,) in oracle.solve(A, [[F(0 if s in ends else paid[s])] for s in range(n)])]


def brute_force(kernel):
    """Return the best totals over the stationary policies that stop, or the refusal."""
    P, r, n = oracle.from_kernel(kernel), kernel.reward(), len(kernel.states)
    best = None
    for policy in oracle.policies(P):
        rows, paid = zip(*((P[s][a], r[s][a]) for s, a in policy.items()))
        reach = [{s} for s in range(n)]
        for _ in range(n):
            reach = [seen | {t for u in seen for t in range(n) if rows[u][t]} for seen in reach]
        recurrent = [s for s in range(n) if all(s in reach[t] for t in reach[s])]
        heads = {min(reach[s]) for s in recurrent}
        totals = totals_until(rows, paid, heads)
        if any(paid[head] + oracle.dot(rows[head], totals) > 0 for head in heads):
            return "unbounded"
        if not any(paid[s] for s in recurrent):
            best = list(map(max, best or totals, totals))
    return best or "no policy can stop"


def test_the_gambler():
    result = solve(gambler())
    assert [result.values[s] for s in ("25", "50", "75")] == [F(4, 25), F(2, 5), F(16, 25)]
    assert result.optimal["51"] == {"1", "49"} and result.optimal["64"] == {"11", "14", "36"}
    assert not result.looping and pickle.loads(pickle.dumps(result)) == result


def test_a_stake_of_nothing_ties_but_is_not_in_the_policy():
    result = solve(gambler(16, least=0))
    assert result.optimal["8"] == {"0", "8"} and len(result.looping) == 15
    assert "0" not in result.policy.values() and "loop for ever" in str(result)


def test_russell_and_norvigs_world():
    world = gridworld(["...G", ".#.T", "...."], discount=1, slip="1/10", step_reward="-1/25")
    values = solve(world).values
    assert [round(float(values[f"r2c{c}"]), 3) for c in range(4)] == [0.705, 0.655, 0.611, 0.388]


def test_on_frozen_lake_the_first_of_each_tie_is_not_enough():
    lake = gridworld(LAKE, discount=1, slip="1/3", trap_reward=0)
    result = solve(lake)
    assert result.values["r0c0"] == F(14, 17) and result.looping == ("r0c0", "r0c1", "r0c2", "r0c3")
    assert evaluate(lake, result.policy).values == result.values
    greedy = evaluate(
        lake, {s: result.policy[s] for s in lake.states} | {"r0c0": "up"}, start="r0c0"
    )
    assert "up" in result.optimal["r0c0"] and greedy.expected_return == 0
    assert not greedy.is_optimal and greedy.occupancy is None


@pytest.mark.parametrize("routes", [{}, {"flint_unknowns": 0}])
def test_random_models_agree_with_brute_force(routes):
    rng, seen = random.Random(1), set()
    for _ in range(150):
        kernel = random_episodes(rng)
        expected = brute_force(kernel)
        with tuned(**routes):
            if isinstance(expected, str):
                seen.add(expected)
                with pytest.raises(InputError, match=expected):
                    solve(kernel)
                continue
            result = solve(kernel)
            attained = evaluate(kernel, result.policy)
        seen.add(bool(result.looping))
        assert list(result.values.values()) == expected == list(attained.values.values())
        assert attained.is_optimal
        for s, by_action in result.advantages.items():
            assert result.optimal[s] == {a for a, x in by_action.items() if x == 0}
        costs = {s: {a: -x for a, x in paid.items()} for s, paid in kernel.reward().items()}
        least = solve(kernel.replace(minimize=True), costs, actions_only=True)
        assert [low for low, _ in least.intervals.values()] == [-x for x in expected]
    assert len(seen) == 4


def test_refusals_name_the_loop():
    table = {"a": {"on": {"b": 1}, "off": {"end": 1}}, "b": {"back": {"a": 1}}, "end": {}}
    P = Kernel(table, 1, rewards={"a": {"on": 2}, "b": {"back": -1}})
    with pytest.raises(InputError, match=r'unbounded.*"on" at "a", "back" at "b"'):
        solve(P)
    with pytest.raises(InputError, match='never leaves the loop "on" at "a"'):
        evaluate(P, {"a": "on"})
    assert solve(P, minimize=True).optimal["a"] == {"off"}
    even = solve(P, {"a": {"on": 1}, "b": {"back": -1}})
    assert even.optimal["a"] == {"on", "off"} and even.policy["a"] == "off" and even.looping
    with pytest.raises(InputError, match=r'unbounded.*"stay" at "end"'):
        solve(P, {"end": 1}, terminal_reward="forever")
    assert solve(P, {"end": 1}, terminal_reward="once").values["b"] == 1


def test_a_policy_that_pays_to_leave_is_beaten_by_resting():
    P = Kernel({"s": {"wait": {"s": 1}, "go": {"end": 1}}, "end": {}}, 1, rewards={"s": {"go": -1}})
    assert evaluate(P, {"s": "go"}).improvements == {"s": {"wait"}}
    assert solve(P).optimal["s"] == {"wait"} and not solve(P).looping


def test_a_large_grid_agrees_with_storm(tmp_path):
    pytest.importorskip("stormpy")
    from benchmarks.solving_peers import storm

    rows = ["." * 17 + "G", "." * 17 + "T", *["." * 18] * 16]
    grid = gridworld(
        rows, discount=1, slip="1/10", step_reward="1/25", goal_reward=0, trap_reward=2
    )
    for kernel in (grid.replace(minimize=True), gambler(40)):
        run, read = storm(kernel, tmp_path)
        assert list(solve(kernel).values.values()) == read(run())


@pytest.mark.parametrize("discount", ["9/10", 1])
@pytest.mark.parametrize("minimize", [False, True])
def test_stages_follow_from_one_another(discount, minimize):
    cab = example("taxicab").with_discount(discount).replace(minimize=minimize)
    result, P = solve(cab, horizon=4), oracle.from_kernel(cab)
    later = [0, 0, 0]
    for stage in reversed(result.stages):
        q = oracle.action_values(P, F(discount), cab.reward(), later)
        later = [(min if minimize else max)(own.values()) for own in q.values()]
        assert list(stage.values.values()) == later
        for s, best in zip(cab.states, later):
            assert stage.optimal[s] == {a for a, x in q[s].items() if x == best}
    assert result.action_values == q
    assert result.values == result.stages[0].values == value_iteration(cab, 4).values[-1]
    assert pickle.loads(pickle.dumps(result)) == result and "4 steps to go" in str(result)


@pytest.mark.parametrize("discount", [F(1, 2), 1])
def test_a_terminal_state_pays_on_arrival_at_any_horizon(discount):
    P = Kernel({"s": {"go": {"end": 1}}, "end": {}}, discount, rewards={"end": 8})
    walk = trajectory(P, ["s", "go", "end"], terminal_reward="once")
    for horizon in (1, 5):
        result = solve(P, horizon=horizon, terminal_reward="once")
        assert result.values["s"] == walk.discounted_return == 8 * discount
    assert solve(P, horizon=3, terminal_reward="forever").values["s"] == 8 * (
        discount + discount**2
    )


@pytest.mark.parametrize("horizon", [0, -1, 1.5, True, "3", 10**9])
def test_a_bad_horizon_is_refused(horizon):
    with pytest.raises(InputError, match="horizon"):
        solve(example("taxicab"), horizon=horizon)


@pytest.mark.parametrize("command", ["solve", "sweep"])
def test_minimize_settles_the_objective_of_a_reward_file(run, write, command):
    model = write("m.json", '{"discount": 0.5, "transitions": {"s": {"a": [1], "b": [1]}}}')
    costs = write("c.json", '{"objective": "minimize", "rewards": {"s": {"a": 2, "b": 1}}}')
    plain = write("r.json", '{"s": {"a": 2, "b": 1}}')
    assert run(command, model, "--reward", costs).exit_code == 2
    first, second = (run(command, model, "--reward", x, "--minimize") for x in (costs, plain))
    assert first.exit_code == 0 and first.stdout == second.stdout
