"""`infer` and `confirm` with a function, held against plain Fraction arithmetic."""

import json
import pickle
import random
import threading
from fractions import Fraction as F
from itertools import product

import numpy as np
import oracle
import pytest

import exactmdp
from exactmdp import InputError, Kernel, OutOfBudget, certify, verify
from exactmdp.inference import PlannerError, confirm, infer

ROOMS = {
    "hall": {"left": {"hall": "1/3", "pit": "2/3"}, "right": {"hall": "1/4", "den": "3/4"}},
    "den": {"left": {"hall": 1}, "right": {"goal": "4/5", "den": "1/5"}, "dig": {"pit": 1}},
    "pit": {},
    "goal": {},
}


def exact_planner(kernel, choose=min, seen=lambda state, r: r):
    table = oracle.from_kernel(kernel)

    def planner(reward):
        reward = {s: {a: seen(s, r) for a, r in paid.items()} for s, paid in reward.items()}
        return {
            s: choose(sorted(x)) for s, x in oracle.optimal(table, kernel.gamma, reward)[1].items()
        }

    return planner


def float_planner(kernel):
    arrays = exactmdp.to_arrays(kernel.with_rewards(None), axes="SAS")
    P, every = arrays.P, np.arange(len(arrays.P))

    def planner(R):
        policy = R.argmax(axis=1)
        while True:
            V = np.linalg.solve(
                np.eye(len(P)) - arrays.discount * P[every, policy], R[every, policy]
            )
            q = R + arrays.discount * P @ V
            better = q.max(axis=1) > q[every, policy] + 1e-13
            if not better.any():
                return policy
            policy = np.where(better, q.argmax(axis=1), policy)

    return planner


def hardest_regret(truth, model):
    """The worst loss over the rewards that tie all the model's actions, scaled into [0, 1]."""
    P, Q, gamma = oracle.from_kernel(truth), oracle.from_kernel(model), truth.gamma
    worst = 0
    for bits in range(1, 2 ** len(P) - 1):
        V = [bits >> k & 1 for k in range(len(P))]
        r = {s: {a: v - gamma * oracle.dot(Q[s][a], V) for a in Q[s]} for s, v in zip(Q, V)}
        cost = {s: {a: -x for a, x in paid.items()} for s, paid in r.items()}
        best, least = oracle.optimal(P, gamma, r)[0], oracle.optimal(P, gamma, cost)[0]
        paid = [x for by_action in r.values() for x in by_action.values()]
        worst = max(worst, max(best[s] + least[s] for s in P) / (max(paid) - min(paid)))
    return worst


def lake(discount="9/10", **settings):
    import gymnasium

    return exactmdp.from_gymnasium(gymnasium.make("FrozenLake-v1", **settings), discount=discount)


@pytest.mark.parametrize(("discount", "rate"), [("9/10", 1 / 3), ("9/10", 0.8), ("99/100", 1 / 3)])
def test_frozen_lake_comes_back_exactly_from_quantecon(discount, rate):
    from quantecon.markov import DiscreteDP

    truth = lake(discount, success_rate=rate)
    P, gamma = exactmdp.to_arrays(truth, axes="SAS").P, float(truth.gamma)
    found = infer(lambda R: DiscreteDP(R, P, gamma).solve().sigma, truth, arrays=True)
    assert found.kernel == truth.with_rewards(None)
    assert found.identified and found.regret == F(1, 1000)
    assert found.queries <= 80 * 3 * 16


def test_mdptoolbox_gives_a_kernel_within_the_tolerance():
    from mdptoolbox.mdp import PolicyIteration

    truth = exactmdp.example("3.9-p")
    arrays = exactmdp.to_arrays(truth)

    def planner(R):
        (solver := PolicyIteration(arrays.P, R, arrays.discount)).run()
        return solver.policy

    found = infer(planner, truth, arrays=True)
    assert found and found.identified is False
    assert hardest_regret(truth, found.kernel) <= found.regret
    assert "one member of a class" in " ".join(str(found).split())


@pytest.mark.parametrize("seed", range(8))
def test_the_true_regret_is_within_the_proved_one(seed):
    rng = random.Random(seed)
    table = oracle.random_kernel(rng, 4, total=rng.choice([2, 12, 997]))
    if seed % 2:  # a restart
        for rows in table.values():
            for a, row in rows.items():
                rows[a] = [p * F(9, 10) + F(k == 0, 10) for k, p in enumerate(row)]
    truth = Kernel(table, rng.choice(["1/2", "9/10", "99/100"]))
    blank = Kernel({s: {a: {s: 1} for a in table[s]} for s in table}, truth.gamma)
    tolerance = rng.choice([F(1, 1000), F(1, 2)])
    found = infer(float_planner(truth), blank, arrays=True, tolerance=tolerance)
    assert found and hardest_regret(truth, found.kernel) <= found.regret == tolerance
    assert verify(certify(found), against=[found.kernel])


def test_confirm_never_passes_a_model_that_loses_more():
    rng, verdicts = random.Random(0), set()
    for _ in range(40):
        P, other = (oracle.random_kernel(random.Random(k), 3, total=5) for k in [rng.random()] * 2)
        t = F(1, 2 ** rng.randrange(1, 12))
        for rows in other.values():
            for a, row in rows.items():
                rows[a] = [p + t * (q - p) for p, q in zip(row, oracle.random_row(rng, 3, 1))]
        truth, model = Kernel(P, "1/4"), Kernel(other, "1/4")
        result = confirm(exact_planner(truth), model, tolerance="1/20")
        verdicts.add(result.verdict)
        assert verify(certify(result))
        if result:
            assert hardest_regret(truth, model) <= result.regret
        else:
            w = result.witness
            assert w.action in oracle.optimal(P, truth.gamma, w.reward)[1][w.state]
            assert w.action not in oracle.optimal(other, truth.gamma, w.reward)[1][w.state]
    assert verdicts == {"confirmed", "contradicted"}


def test_an_equivalent_model_is_confirmed_in_m_n_queries():
    planner = exact_planner(exactmdp.example("3.9-p"), random.Random(1).choice)
    model = exactmdp.example("3.9-q")
    result = confirm(planner, model, tolerance="1e-40")
    assert result and result.queries == len(model.rows)
    assert pickle.loads(pickle.dumps(result)) == result


@pytest.mark.parametrize("rule", ["once", "forever"])
@pytest.mark.parametrize("minimize", [False, True])
def test_terminal_states_ragged_actions_costs_and_random_ties(rule, minimize):
    truth, rng = Kernel(ROOMS, "4/5").replace(minimize=minimize), random.Random(0)

    def seen(state, r):
        return (-r if minimize else r) / (5 if rule == "once" and state in truth.terminal else 1)

    found = infer(exact_planner(truth, rng.choice, seen), truth, terminal_reward=rule)
    assert found and hardest_regret(truth, found.kernel) <= found.regret
    assert found.kernel.terminal == truth.terminal and found.kernel.minimize == minimize
    assert verify(certify(found))
    assert confirm(truth, tasks=found.transcript)


def test_another_rule_for_terminal_states_is_named_and_is_no_contradiction():
    truth = Kernel(ROOMS, "4/5")
    planner = exact_planner(truth, seen=lambda s, r: r / 5 if s in truth.terminal else r)
    for result in confirm(planner, truth), infer(planner, truth):
        assert result.confirmed is None and 'terminal_reward="once"' in result.reason


def test_one_terminal_state_needs_no_rule():
    rows = {"x": {"a": {"x": "1/2", "end": "1/2"}, "b": {"x": 1}}, "end": {}}
    truth = Kernel(rows, "9/10")
    found = infer(exact_planner(truth, seen=lambda s, r: 0 if s == "end" else r), truth)
    assert found and hardest_regret(truth, found.kernel) <= found.regret


def test_a_coarse_planner_leaves_the_best_bound_that_held():
    truth = exactmdp.example("taxicab")
    planner = exact_planner(truth, seen=lambda s, r: round(r, 5))
    for result in infer(planner, truth), confirm(planner, truth):
        assert result.verdict == "undecided" and "too coarse" in result.reason
        assert hardest_regret(truth, result.kernel) <= result.regret
        assert F(1, 1000) < result.regret < 10
        assert verify(certify(result))
        with pytest.raises(OutOfBudget):
            bool(result)


def test_value_iteration_that_stops_early_does_not_contradict_its_own_model():
    from quantecon.markov import DiscreteDP

    truth = lake()
    P = exactmdp.to_arrays(truth, axes="SAS").P

    def planner(R):
        return DiscreteDP(R, P, 0.9).solve("value_iteration", epsilon=1e-4).sigma

    for result in confirm(planner, truth, arrays=True), infer(planner, truth, arrays=True):
        assert result.verdict == "undecided" and result.regret < 10


def test_rewards_are_doubles_and_a_tolerance_past_them_is_undecided():
    truth = exactmdp.example("taxicab")
    result = confirm(float_planner(truth), truth, arrays=True, tolerance="1e-30")
    assert result.verdict == "undecided" and result.regret < 1e-6
    for paid in result.transcript["tasks"].values():
        assert all(F(float(F(r))) == F(r) for rs in paid.values() for r in rs.values())
    through_floats = exact_planner(truth, seen=lambda s, r: F(float(r)))
    assert confirm(through_floats, truth, tolerance="1e-30").verdict == "undecided"


@pytest.mark.parametrize(
    ("planner", "arrays", "message"),
    [
        (lambda r: 1 / 0, False, "query 1: it raised ZeroDivisionError"),
        (lambda r: exit(0), False, "it raised SystemExit"),
        (lambda r: dict.fromkeys(r, "fly"), False, 'unknown action "fly"'),
        (lambda r: {"A": "cruise"}, False, 'no action for the state "B"'),
        (lambda r: {s: list(r[s]) for s in r}, False, "expected one action"),
        (lambda r: [0, 0, 0], False, "arrays=True"),
        (lambda r: {s: min(r[s], key=r[s].get) for s in r}, False, "It must maximise"),
        (lambda R: [0, 0, -1], True, "unknown action index -1"),
        (lambda R: R.argmin(axis=1), True, "unknown action index"),
        (lambda R: R, True, "expected 3 action indices"),
        (7, False, "a command or a function"),
    ],
)
@pytest.mark.parametrize("ask", [infer, confirm])
def test_a_failing_function_is_named(ask, planner, arrays, message):
    with pytest.raises(InputError, match=message):
        ask(planner, exactmdp.example("taxicab"), arrays=arrays)


def test_the_transcript_survives_a_failure_and_a_hang(tmp_path):
    truth, release = exactmdp.example("taxicab"), threading.Event()

    def tiring(then):
        good, left = exact_planner(truth), iter(range(5, -1, -1))
        return lambda reward: good(reward) if next(left) else then()

    with pytest.raises(PlannerError, match="query 6") as caught:
        infer(tiring(lambda: 1 / 0), truth, transcript=tmp_path / "a.json")
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    said = []
    hung = infer(
        tiring(release.wait), truth, transcript=tmp_path / "b.json", timeout=3, progress=said.append
    )
    release.set()
    assert hung.verdict == "undecided" and "query 6" in hung.reason and "query 6" in said[-1]
    for name in "ab":
        data = json.loads((tmp_path / f"{name}.json").read_text())
        assert len(data["observed"]) == 5 and confirm(truth, tasks=data)


def test_observed_actions_are_held_against_the_oracle():
    rng = random.Random(3)
    table = oracle.random_kernel(rng, 5, total=2)
    tasks = {f"t{k}": {s: rng.randrange(2) for s in table} for k in range(12)}
    observed = {
        t: {s: [rng.choice(list(table[s]))] for s in rng.sample(list(table), 3)} for t in tasks
    }
    result = confirm(Kernel(table, "1/2"), tasks={"tasks": tasks, "observed": observed})
    wrong = {
        (t, s, a)
        for t, seen in observed.items()
        for s, (a,) in seen.items()
        if a not in oracle.optimal(table, F(1, 2), tasks[t])[1][s]
    }
    assert wrong and not result
    assert {(v.task, v.state, v.action) for v in result.violations} == wrong
    with pytest.raises(InputError, match="no action was observed"):
        confirm(Kernel(table, "1/2"), tasks=tasks)


def first_query(claim):
    return claim["queries"]["A"][0]


@pytest.mark.parametrize(
    ("alter", "reason"),
    [
        (lambda c, m: c.update(regret="1/1100"), "so small a regret"),
        (lambda c, m: c.update(regret=None), "a list of 1"),
        (lambda c, m: c.update(regret=None, queries={"A": [first_query(c)]}), "is optimal under P"),
        (lambda c, m: c["queries"].pop("B"), "every state"),
        (lambda c, m: c["queries"]["A"].pop(), "every action"),
        (lambda c, m: c["queries"].update(B=c["queries"]["A"]), "single out"),
        (lambda c, m: first_query(c)["answer"].__setitem__(0, "stand"), "not optimal"),
        (lambda c, m: first_query(c)["reward"][0].__setitem__(1, -(2**50)), "so small a regret"),
        (lambda c, m: m["transitions"]["A"].update(stand=["1", "0", "0"]), ""),
        (lambda c, m: m.update(discount="1/2"), ""),
    ],
)
def test_an_altered_certificate_is_refused(alter, reason):
    model = exactmdp.example("taxicab")
    document = json.loads(certify(confirm(exact_planner(model), model)))
    assert "Assumed, and not checked" in verify(json.dumps(document)).claim
    alter(document["claims"][0], document["models"][0])
    checked = verify(json.dumps(document))
    assert not checked and reason in checked.reason


@pytest.mark.parametrize("minimize", [False, True])
def test_a_transcript_rechecks_against_a_rounded_kernel_and_keeps_every_answer(tmp_path, minimize):
    table = oracle.random_kernel(random.Random(2), 4, total=99_991)
    truth = Kernel(table, "9/10").replace(minimize=minimize)
    planner = exact_planner(truth, seen=lambda s, r: -r if minimize else r)
    found = infer(planner, truth, transcript=tmp_path / "t.json")
    data = json.loads((tmp_path / "t.json").read_text())
    assert found and data == found.transcript and confirm(found.kernel, tasks=data)
    everything = {"tasks": data["tasks"], "observed": data["observed"] | data["unexplained"]}
    assert len(everything["observed"]) == found.queries and confirm(truth, tasks=everything)
    missed = confirm(found.kernel, tasks=everything).violations
    assert {v.task for v in missed} == data["unexplained"].keys()


@pytest.mark.parametrize("discount", ["1/10", "99/100"])
@pytest.mark.parametrize("scale", [F(1), F(10**400), F(1, 10**400)])
def test_the_screen_proves_only_optimal_policies(discount, scale):
    from exactmdp.inference.screening import Screen

    rng, proved = random.Random(0), 0
    table = oracle.random_kernel(rng, 3, total=7)
    model = Kernel(table, discount)
    screen = Screen(model)
    for digits in range(1, 25):
        V = [rng.randrange(9) for _ in table]
        reward = {
            s: {
                a: scale * (v - model.gamma * oracle.dot(p, V) + F(rng.randrange(99), 10**digits))
                for a, p in table[s].items()
            }
            for s, v in zip(table, V)
        }
        optimal = oracle.optimal(table, model.gamma, reward)[1]
        paid = [reward[s][a] for s, a in model.space.pairs()]
        for policy in product(*map(model.space.rows_at, range(3))):
            if screen.proves(paid, policy):
                proved += 1
                assert [{model.space.action_of(i)} for i in policy] == list(optimal.values())
    assert proved >= 8


def test_a_planner_that_cannot_start_leaves_no_empty_transcript(tmp_path):
    with pytest.raises(PlannerError, match="cannot start"):
        infer(tmp_path / "absent", exactmdp.example("taxicab"), transcript=tmp_path / "t.json")
    assert not list(tmp_path.iterdir())


def test_an_exact_planner_is_not_blamed_for_the_precision_of_the_search():
    truth = exactmdp.example("taxicab")
    found = infer(exact_planner(truth), truth, tolerance="1e-20")
    assert found.verdict == "undecided" and "search in floats" in found.reason
    assert hardest_regret(truth, found.kernel) <= found.regret < 1e-6


def test_a_transcript_says_whether_it_holds_costs():
    table = {x: {"a": {"x": 1}, "b": {"y": 1}} for x in "xy"}
    gains, costs = (Kernel(table, "1/2", objective=x) for x in ("maximize", "minimize"))
    for truth, other in (gains, costs), (costs, gains):
        data = confirm(lambda r, P=truth: exactmdp.solve(P, r).policy, truth).transcript
        with pytest.raises(InputError, match='the tasks say "objective"'):
            confirm(other, tasks=data)
        assert confirm(Kernel(table, "1/2", objective=data["objective"]), tasks=data)
        del data["objective"]
        assert confirm(truth, tasks=data)


def test_a_transcript_says_which_states_paid_once():
    table = {"x": {"a": {"g": 1}, "b": {"h": 1}}, "g": {}, "h": {}}
    truth, other = Kernel(table, "1/2"), Kernel(table | {"h": {"stay": {"h": 1}}}, "1/2")

    def planner(reward):
        return exactmdp.solve(truth, reward, terminal_reward="once").policy

    data = confirm(planner, truth, terminal_reward="once").transcript
    with pytest.raises(InputError, match='whether "h" pays once'):
        confirm(other, tasks=data)
    assert confirm(truth, tasks=data)
    del data["paid_once"]
    assert confirm(truth, tasks=data)
