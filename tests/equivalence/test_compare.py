"""State-action and transition equivalence against the Fraction oracle."""

import copy
import json
import pickle
import random
import shlex
from collections import Counter
from dataclasses import replace
from fractions import Fraction as F

import oracle
import pytest

import exactmdp
from exactmdp import InputError, Kernel, OutOfBudget, compare, example
from exactmdp.equivalence.guesses import PRIME

GAMMA = F(9, 10)
ORACLES = {
    "state-action": oracle.state_action_equivalent,
    "transition": oracle.transition_equivalent,
}


def shuffled(table, gamma, rng):
    order = rng.sample(list(table), len(table))
    return Kernel(
        {
            s: {a: dict(zip(table, table[s][a])) for a in rng.sample(list(table[s]), len(table[s]))}
            for s in order
        },
        gamma,
    )


def check(p, q, gamma=GAMMA, rewards="state-action", rng=None):
    """Compare, and hold the verdict and all its evidence against the oracle."""
    result = compare(Kernel(p, gamma), shuffled(q, gamma, rng or random.Random(0)), rewards)
    assert bool(result) == ORACLES[rewards](p, q, gamma)
    if result:
        assert result.witness is None
        assert oracle.phi(p, gamma, result.L) == q
        assert oracle.multiply(result.L, result.L_inverse) == oracle.identity(len(p))
        for u, vector in (result.hidden or {}).items():
            h = oracle.values(p, gamma, {u: 1}, oracle.first_policy(p))
            assert [vector.get(s, 0) for s in p] == h
    else:
        witness = result.witness
        first, second = (oracle.optimal(k, gamma, witness.reward)[1] for k in (p, q))
        assert result.L is None
        assert witness.reward.kind == rewards
        assert witness.first == first[witness.state] != second[witness.state] == witness.second
        if rewards == "state-action":
            assert all(len(best) == 1 for best in [*first.values(), *second.values()])
    return result


def nudged(table, amount, state=None):
    result = copy.deepcopy(table)
    row = list(result[state or max(table, key=lambda s: len(table[s]))].values())[-1]
    most = row.index(max(row))
    row[most] -= amount
    row[most - 1] += amount
    return result


def equivalent_pair(rng, n, gamma=GAMMA):
    p = oracle.random_kernel(rng, n, positive=True)
    p["s0"]["z"] = oracle.random_row(rng, n, positive=True)
    return p, oracle.phi(p, gamma, oracle.random_L(rng, n))


@pytest.mark.parametrize("rewards", ORACLES)
def test_random_pairs(rewards):
    verdicts = Counter()
    for seed in range(150):
        rng = random.Random(seed)
        n = rng.randint(1, 4)
        p = oracle.random_kernel(rng, n, rng.randint(1, 3), rng.choice([1, 2, 12]))
        for s in p:
            if rng.random() < 0.4:
                p[s] = dict.fromkeys(p[s], p[s]["a"])
        q = copy.deepcopy(p)
        for s in rng.sample(list(p), rng.randint(1, min(n, 2))):
            q[s][rng.choice(list(q[s]))] = oracle.random_row(rng, n, rng.choice([1, 2, 12]))
        result = check(p, q, rng.choice([F(1, 2), GAMMA, F(999, 1000)]), rewards, rng)
        verdicts[result.verdict, p == q] += 1
    assert min(verdicts["equivalent", False], verdicts["different", False]) >= 20


@pytest.mark.parametrize("seed", range(20))
def test_transformed_kernels_are_equivalent_both_ways(seed):
    rng = random.Random(seed)
    p, q = equivalent_pair(rng, rng.randint(2, 7))
    assert check(p, q, rng=rng)
    assert check(q, p, rng=rng)
    assert not check(p, q, rewards="transition", rng=rng)


@pytest.mark.parametrize("rewards", ORACLES)
@pytest.mark.parametrize(
    "amount",
    [F(1, 10**60), F(PRIME, 10**30), F(1, PRIME), F(1, 10**400), F(1, 10**5000)],
    ids=["tiny", "multiple of the prime", "prime below", "beyond floats", "5000 digits"],
)
def test_a_difference_that_no_guess_can_see(amount, rewards):
    p, q = equivalent_pair(random.Random(1), 3)
    assert not check(p, nudged(p, amount), rewards=rewards)
    assert not check(p, nudged(q, amount), rewards=rewards)


def test_a_guess_that_is_wrong_by_a_multiple_of_the_prime():
    rng = random.Random(2)
    p, _ = equivalent_pair(rng, 3)
    M = oracle.random_L(rng, 3)
    M[0][0] += F(PRIME, 10**30)
    M[0][1] -= F(PRIME, 10**30)
    assert check(p, oracle.phi(p, GAMMA, oracle.inverse(M)))


@pytest.mark.parametrize("n", [5, 40])
def test_a_changed_restart_counts_only_if_every_row_has_it(n):
    rng = random.Random(n)
    table = oracle.random_kernel(rng, n, 2, 1000)

    def restarting():
        start = oracle.random_row(rng, n, 1000)
        return {
            s: {a: [(9 * x + y) / 10 for x, y in zip(row, start)] for a, row in rows.items()}
            for s, rows in table.items()
        }

    p, q = restarting(), restarting()
    assert oracle.phi(p, GAMMA, compare(Kernel(p, GAMMA), Kernel(q, GAMMA)).L) == q
    q["s1"] = nudged(q, F(1, 10**60), "s1")["s1"]
    assert bool(compare(Kernel(p, GAMMA), Kernel(q, GAMMA))) is False


@pytest.mark.parametrize(
    "gamma",
    [1 - F(1, 10**30), F(1, 10**400), F(PRIME - 1, PRIME), F(PRIME, PRIME + 1), F(1, PRIME + 1)],
    ids=["near 1", "near 0", "prime below", "prime above", "singular modulo the prime"],
)
def test_hard_discounts(gamma):
    rng = random.Random(3)
    p, _ = equivalent_pair(rng, 3)
    q = oracle.phi(p, gamma, oracle.random_L(rng, 3, int(1000 / gamma)))
    assert check(p, q, gamma)
    assert not check(p, nudged(q, F(1, 100)), gamma)


def test_one_state_and_one_action():
    one = {"s": {"a": [F(1)], "b": [F(1)]}}
    rng = random.Random(4)
    p, q = (oracle.random_kernel(rng, 4, most_actions=1) for _ in range(2))
    for rewards in ORACLES:
        assert check(one, one, rewards=rewards)
        assert check(p, q, rewards=rewards)


def test_hand_sized_witnesses_are_small():
    for seed in range(20):
        rng = random.Random(seed)
        p, q = (
            {s: {a: oracle.random_row(rng, 3, 10) for a in "ab"} for s in "xyz"} for _ in range(2)
        )
        paid = [r for at in check(p, q).witness.reward.values() for r in at.values() if r]
        assert len(paid) <= 3
        assert all(r.denominator == 1 and abs(r) <= 9 for r in paid)


def sparse_table(rng, n, actions="ab", restart=None):
    def row():
        shares = Counter(rng.choices(range(n), k=4))
        shares[restart if restart is not None else rng.randrange(n)] += 1
        return {x: F(count, 5) for x, count in shares.items()}

    return {s: {a: row() for a in actions} for s in range(n)}


def resolved(result):
    witness = result.witness
    found = [exactmdp.solve(K, witness.reward).optimal[witness.state] for K in (result.P, result.Q)]
    return found == [witness.first, witness.second] and witness.first != witness.second


@pytest.mark.parametrize("amount", [F(1, 1000), F(1, 10**60), F(1, 10**400)])
def test_large_sparse_pairs(amount):
    p, q = (sparse_table(random.Random(5), 300, restart=x) for x in (0, 1))
    result = compare(Kernel(p, GAMMA), Kernel(q, GAMMA))
    assert result.verdict == "equivalent"
    assert result.L[7][:3] == (-GAMMA / 5 / (1 - GAMMA), GAMMA / 5 / (1 - GAMMA), 0)
    row = q[9]["b"]
    row[1] -= amount
    row[2] = row.get(2, 0) + amount
    for rewards in ORACLES:
        assert resolved(compare(Kernel(p, GAMMA), Kernel(q, GAMMA), rewards))


def test_a_long_matrix_is_computed_only_where_choices_depend_on_it(run):
    rng = random.Random(6)
    p, q = sparse_table(rng, 300, "a"), sparse_table(rng, 300, "a")
    for table, name in ((p, "3.9-p"), (q, "3.9-q")):
        core = example(name)
        for s in core.states:
            table[f"c{s}"] = {a: {f"c{x}": w for x, w in core.row(s, a).items()} for a in "ab"}
    for name, table in (("p.json", p), ("q.json", q)):
        exactmdp.save(Kernel(table, "4/5"), name)
    L = json.loads(run("compare", "p.json", "q.json", "--json").stdout)["results"][0]["L"]
    assert L["only_rows"] == ["c0", "c1"]
    assert L["identity_plus"]["c0"] == {"c0": "1/10", "c1": "-1/10"}
    p[0]["b"], q[0]["b"] = {1: 1}, {1: 1}
    assert resolved(compare(Kernel(p, "4/5"), Kernel(q, "4/5")))


def test_one_action_rows_of_a_large_model():
    p = sparse_table(random.Random(7), 300)
    p["entry"], p["used"] = {"go": {0: 1}}, {"go": {0: 1}}
    p[5]["b"] = {"used": 1}
    P = Kernel(p, GAMMA)
    assert set(compare(P, Kernel(p | {"entry": {"go": {1: 1}}}, GAMMA), "transition").hidden) == {
        "entry"
    }
    assert resolved(compare(P, Kernel(p | {"used": {"go": {1: 1}}}, GAMMA), "transition"))


@pytest.mark.parametrize(
    ("name", "verdicts"),
    [("4.5", [True, True, True]), ("3.9", [False, True, True]), ("5.4", [False, False, True])],
)
def test_the_papers_pairs_fill_the_hierarchy(name, verdicts):
    results = compare(example(f"{name}-p"), example(f"{name}-q"), "all")
    assert [bool(results[c]) for c in ("transition", "state-action", "state")] == verdicts
    assert bool(results) == all(verdicts)
    assert str(pickle.loads(pickle.dumps(results))) == str(results)


def test_no_time_means_undecided(run):
    result = compare(example("3.9-p"), example("3.9-q"), timeout=0)
    assert (result.verdict, result.L, result.witness) == ("undecided", None, None)
    with pytest.raises(OutOfBudget):
        bool(result)
    for side in "pq":
        run("example", f"3.9-{side}", "-o", f"{side}.json")
    assert run("compare", "p.json", "q.json", "--timeout", 0).exit_code == 3


def test_bad_arguments():
    P = example("3.9-p")
    with pytest.raises(InputError, match="reward class"):
        compare(P, P, "states")
    with pytest.raises(InputError, match="no discount"):
        compare(*[Kernel({0: {"a": [1]}})] * 2, "transition")
    with pytest.raises(InputError, match="discounts differ"):
        compare(P, example("5.4-p"))
    with pytest.raises(InputError, match='actions differ at state "1"'):
        compare(P, example("4.5-p"), discount="1/2")


def test_the_command_prints_a_witness_that_solve_replays(run, write):
    for side in "pq":
        run("example", f"5.4-{side}", "-o", f"{side}.json")
    plain = run("compare", "p.json", "q.json")
    assert plain.exit_code == 1
    assert plain.stdout.startswith("different")
    assert "exactmdp distance p.json q.json" in plain.stdout
    for rewards in ORACLES:
        answer = json.loads(
            run("compare", "p.json", "q.json", "--json", "--rewards", rewards).stdout
        )
        witness = answer["results"][0]["witness"]
        write("r.json", witness["reward"])
        for name, key in (("p.json", "first"), ("q.json", "second")):
            solved = json.loads(run("solve", name, "--reward", "r.json", "--json").stdout)
            assert solved["optimal"][witness["state"]] == witness[key]


def test_numbers_beyond_4300_digits_print(run):
    p, _ = equivalent_pair(random.Random(8), 2)
    tiny = F(1, 10**5000)
    P = Kernel(p, GAMMA)
    exactmdp.save(P, "p.json")
    exactmdp.save(exactmdp.transform(P, [[1 + tiny, -tiny], [0, 1]]), "q.json")
    exactmdp.save(Kernel(nudged(p, tiny), GAMMA), "r.json")
    assert "1e-5000" in run("compare", "p.json", "q.json").stdout
    assert run("compare", "p.json", "r.json").exit_code == 1
    assert "0" * 4999 in run("compare", "p.json", "q.json", "--json").stdout
    assert repr(compare(P, exactmdp.load("r.json")))


def test_a_short_matrix_that_fills_in_is_narrowed_to_the_scope():
    def layers(seed, width=80, depth=6):
        rng = random.Random(seed)
        return {
            f"{k} {i}": {"go": {f"{k + 1} {j}": F(1, 4) for j in rng.sample(range(width), 4)}}
            for k in range(depth)
            for i in range(width)
        } | {f"{depth} {i}": {} for i in range(width)}

    choice = {"c": {"a": {"6 0": 1}, "b": {"6 1": 1}}}
    result = compare(*(Kernel(layers(seed) | choice, GAMMA) for seed in (0, 1)))
    assert result and len(result.value_map.scope) == 2
    assert exactmdp.verify(exactmdp.certify(result))
    choice = {"c": {"a": {"0 0": 1}, "b": {"0 1": 1}}}
    assert resolved(compare(*(Kernel(layers(seed) | choice, GAMMA) for seed in (0, 1))))


def test_the_hint_is_a_command_that_measures_the_same_pair(run):
    run("example", "3.9-p", "-o", "my p.json")
    run("example", "3.9-q", "-o", "q.json")
    shown = run("compare", "my p.json", "q.json", "--discount", "3/4", "--as-written").stdout
    words = shlex.split(shown.split("they are: exactmdp")[1])
    assert words == ["distance", "my p.json", "q.json", "--as-written", "--discount", "3/4"]
    assert json.loads(run(*words, "--json").stdout)["distance"] != "0"


def test_a_transition_witness_shows_at_the_state_that_it_rewards():
    witness = compare(example("restart-p"), example("restart-q"), "transition").witness
    assert any(witness.reward[witness.state].values())


def test_a_small_witness_carries_the_numbers_that_solve_finds():
    P, Q = example("3.9-p"), example("3.9-q")
    witness = compare(P, Q, "transition").witness
    for kernel, worked in zip((P, Q), witness.worked, strict=True):
        solution = exactmdp.solve(kernel, witness.reward)
        assert (worked.values, worked.advantages) == (solution.values, solution.advantages)


def test_a_matrix_that_the_verdict_did_not_need_has_a_deadline():
    result = replace(compare(example("3.9-p"), example("3.9-q")), timeout=0)
    with pytest.raises(exactmdp.OutOfBudget):
        _ = result.L, result.L_inverse
