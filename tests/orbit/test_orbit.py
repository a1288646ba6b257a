"""The algebra of Section 3 against the Fraction oracle."""

import json
import pickle
import random
from fractions import Fraction as F

import flint
import oracle
import pytest
import sympy

import exactmdp
from exactmdp import InputError, Kernel, NotAKernelError
from exactmdp.algebra.linear import Resolvent
from exactmdp.algebra.rows import entries, sparse_row
from exactmdp.algebra.simplest import simplest_between
from exactmdp.budget import Budget
from exactmdp.orbit import recovery
from exactmdp.orbit.value_map import misses
from exactmdp.tuning import TUNING

GAMMA = F(9, 10)
L39 = [["11/10", "-1/10"], ["1/5", "4/5"]]


def lists(matrix):
    return [list(row) for row in matrix]


def case(seed):
    rng = random.Random(seed)
    n = rng.randint(1, 5)
    return rng, n, oracle.random_kernel(rng, n, positive=True), oracle.random_L(rng, n)


@pytest.mark.parametrize("seed", range(25))
def test_transform_and_recover_round_trip_from_every_policy(seed):
    _, _, table, L = case(seed)
    P = Kernel(table, GAMMA)
    Q = exactmdp.transform(P, L)
    assert oracle.from_kernel(Q) == oracle.phi(table, GAMMA, L)
    assert exactmdp.transform(P, oracle.inverse(L), inverse=True) == Q
    mixed = {s: dict.fromkeys(table[s], F(1, len(table[s]))) for s in table}
    for policy in [*oracle.policies(table)[:30], mixed]:
        found = exactmdp.recover(P, Q, policy)
        assert lists(found.L) == L
        assert found.equivalent
        assert found.determinant == sympy.Matrix(L).det() == exactmdp.determinant(L)
    assert exactmdp.invariant(P) == exactmdp.invariant(Q)
    assert pickle.loads(pickle.dumps(found)) == found


@pytest.mark.parametrize("seed", range(15))
def test_composition_laws(seed):
    rng, n, table, L = case(seed)
    P, M = Kernel(table, GAMMA), oracle.random_L(rng, n)
    Q = exactmdp.transform(P, L)
    assert lists(exactmdp.compose(M, L)) == oracle.multiply(M, L)
    assert exactmdp.transform(Q, M) == exactmdp.transform(P, exactmdp.compose(M, L))
    assert exactmdp.transform(Q, exactmdp.invert(L)) == P
    assert exactmdp.transform(P, oracle.identity(n)) == P


@pytest.mark.parametrize("seed", range(15))
def test_recover_names_the_rows_that_fail(seed):
    rng = random.Random(seed)
    p = oracle.random_kernel(rng, 3)
    q = {s: {a: oracle.random_row(rng, 3) for a in p[s]} for s in p}
    found = exactmdp.recover(Kernel(p, GAMMA), Kernel(q, GAMMA))
    L = oracle.recover(p, q, GAMMA)
    image = oracle.phi(p, GAMMA, L)
    assert lists(found.L) == L
    assert list(found.failures) == [(s, a) for s in p for a in p[s] if image[s][a] != q[s][a]]


@pytest.mark.parametrize("seed", range(10))
def test_shaping_reward_makes_every_action_optimal(seed):
    rng, n, table, _ = case(seed)
    v = [F(rng.randint(-9, 9), rng.randint(1, 4)) for _ in range(n)]
    values, best = oracle.optimal(table, GAMMA, exactmdp.shaping_reward(Kernel(table, GAMMA), v))
    assert list(values.values()) == v
    assert best == {s: set(table[s]) for s in table}


def test_expected_reward_is_formula_25():
    P = exactmdp.example("taxicab")
    assert exactmdp.expected_reward(P) == oracle.expected(oracle.from_kernel(P), P.rewards)


def test_a_matrix_may_come_from_flint_or_sympy():
    P, Q = exactmdp.example("3.9-p"), exactmdp.example("3.9-q")
    assert exactmdp.transform(P, sympy.Matrix(L39)) == Q
    assert exactmdp.transform(P, flint.fmpq_mat([[flint.fmpq(x) for x in r] for r in L39])) == Q


@pytest.mark.parametrize("inverse", [False, True])
@pytest.mark.parametrize(
    ("matrix", "words"),
    [
        ([[1, 0], [1, 0]], "singular"),
        ([[1, 0], ["1/2", "1/3"]], "row 2 of the matrix sums to 5/6"),
        ([[1, 0]], "1 rows"),
        ([[1, 0], [0, "x"]], "not a number"),
    ],
)
def test_a_bad_matrix_is_bad_input(matrix, words, inverse):
    with pytest.raises(InputError, match=words) as caught:
        exactmdp.transform(exactmdp.example("3.9-p"), matrix, inverse=inverse)
    assert not isinstance(caught.value, NotAKernelError)


def test_commands_round_trip_and_keep_the_old_file_on_failure(run, write, tmp_path):
    run("example", "3.9-p", "-o", "p.json")
    assert (
        run("transform", "p.json", "--matrix", write("L.json", L39), "-o", "q.json").exit_code == 0
    )
    assert exactmdp.load("q.json") == exactmdp.example("3.9-q")
    recovered = run("recover", "p.json", "q.json", "--json")
    assert json.loads(recovered.stdout).items() >= {"L": L39, "determinant": "9/10"}.items()
    again = run("transform", "p.json", "--matrix", write("M.json", recovered.stdout))
    before = (tmp_path / "q.json").read_text()
    assert again.stdout == before
    far = write("far.json", [[0, 1], [1, 0]])
    failed = run("transform", "p.json", "--matrix", far, "-o", "q.json")
    assert failed.exit_code == 1
    assert 'state "0", action "a": the probability of "1" would be -3/5' in failed.stderr
    assert run("transform", "p.json", "--matrix", write("s.json", [[1, 0]] * 2)).exit_code == 2
    assert (tmp_path / "q.json").read_text() == before
    run("example", "5.4-p", "-o", "p.json")
    run("example", "5.4-q", "-o", "q.json")
    assert run("recover", "p.json", "q.json").exit_code == 1


@pytest.mark.parametrize(("n", "width"), [(1, 1), (6, 1), (6, 3), (60, 1), (60, 3), (110, 30)])
def test_solve_rows_satisfies_its_equation(n, width):
    rng = random.Random(n + width)
    rows = [sparse_row((c, F(1, width)) for c in rng.sample(range(n), width)) for _ in range(n)]
    right = [sparse_row([(s, F(rng.randint(-3, 3) or n, rng.randint(1, 5)))]) for s in range(n)]
    X = [entries(row) for row in Resolvent(rows, GAMMA).solve_rows(right, Budget())]
    for s in rng.sample(range(n), min(n, 5)):
        for x in range(n):
            later = sum(p * X[t].get(x, 0) for t, p in entries(rows[s]).items())
            assert X[s].get(x, 0) == entries(right[s]).get(x, 0) + GAMMA * later


def test_simplest_between_matches_a_search():
    grid = sorted({F(p, q) for p in range(-8, 9) for q in range(1, 7)})
    inside = sorted(
        {F(p, q) for p in range(-20, 21) for q in range(1, 14)},
        key=lambda x: (x.denominator, abs(x)),
    )
    for i, low in enumerate(grid):
        for high in [*grid[i + 1 : i + 6], None]:
            wanted = next(x for x in inside if low < x and (high is None or x < high))
            assert simplest_between(low, high) == wanted


def test_the_determinant_of_a_few_moved_columns_needs_no_large_matrix(monkeypatch):
    def restarting(target, n=60):
        def row(s):
            return {(s + 1) % n: F(9, 10), target: F(1, 10) + F(9, 10) * ((s + 1) % n == target)}

        return {s: {"go": row(s)} for s in range(n)}

    P, Q = Kernel(restarting(0), GAMMA), Kernel(restarting(7), GAMMA)
    expected = flint.fmpq_mat([[str(x) for x in row] for row in exactmdp.recover(P, Q).L]).det()
    build, widths = recovery.bellman_matrix, []
    monkeypatch.setattr(recovery, "bellman_matrix", lambda *x: widths.append(x[3]) or build(*x))
    assert exactmdp.recover(P, Q).determinant == F(str(expected))
    assert max(widths) <= 2


@pytest.mark.parametrize("seed", range(12))
def test_the_determinant_is_that_of_l_whatever_the_components(seed):
    rng = random.Random(seed)
    p = oracle.random_kernel(rng, 7, most_actions=1, total=2)
    q = p | {s: {"a": oracle.random_row(rng, 7, 2)} for s in rng.sample(list(p), 1 + seed % 4)}
    found = exactmdp.recover(Kernel(p, GAMMA), Kernel(q, GAMMA))
    assert found.determinant == sympy.Matrix(oracle.recover(p, q, GAMMA)).det()


def test_transform_keeps_the_terminal_states_that_stay_absorbing():
    P = Kernel({"s": {"go": ["1/2", "1/2"]}, "goal": {}}, GAMMA, rewards={"goal": 10})
    assert exactmdp.transform(P, [[1, 0], [0, 1]]) == P
    Q = exactmdp.transform(P, [["9/10", "1/10"], [0, 1]])
    assert exactmdp.solve(Q, terminal_reward="once").values["goal"] == 10
    assert not exactmdp.transform(P, [[1, 0], ["1/100", "99/100"]]).terminal


def test_expected_reward_takes_the_rule_for_terminal_states():
    P = Kernel({"s": {"go": {"goal": 1}}, "goal": {}}, rewards={"goal": 10})
    once = exactmdp.expected_reward(P, discount=GAMMA, terminal_reward="once")
    assert exactmdp.solve(P, once, discount=GAMMA).values == {"s": 9, "goal": 10}


def test_a_matrix_that_would_exhaust_the_memory_is_refused(monkeypatch):
    monkeypatch.setattr(TUNING, "most_matrix_bytes", 10_000)
    chain = [sparse_row([(min(s + 1, 59), 1)]) for s in range(60)]
    cycle = [sparse_row([((s + 1) % 60, 1)]) for s in range(60)]
    for rows in (chain, cycle):
        with pytest.raises(exactmdp.OutOfBudget, match="too large to hold"):
            Resolvent(rows, GAMMA).solve_rows([sparse_row([(s, 1)]) for s in range(60)], Budget())


def test_a_long_product_is_checked_in_batches_within_the_budget():
    rng = random.Random(0)
    p = oracle.random_kernel(rng, 4, most_actions=8, positive=True)
    P, Q = Kernel(p, GAMMA), Kernel(oracle.phi(p, GAMMA, oracle.random_L(rng, 4, 10**200)), GAMMA)
    found = exactmdp.recover(P, Q)
    assert found and len(P.rows) > 16
    with pytest.raises(exactmdp.OutOfBudget):
        list(misses(Q, found.value_map.offset, P, Budget(0)))


def test_a_float_matrix_reports_its_reading():
    P = exactmdp.example("3.9-p")
    Q = exactmdp.transform(P, [[31 / 30, -1 / 30], [0, 1]])
    assert exactmdp.transform(P, [["31/30", "-1/30"], [0, 1]]) == Q
    assert "1.0333333333333334 as 31/30" in Q.notes[0]


def test_invariant_and_transform_take_a_timeout():
    P = exactmdp.example("3.9-p")
    with pytest.raises(exactmdp.OutOfBudget):
        exactmdp.invariant(P, timeout=0)
    with pytest.raises(exactmdp.OutOfBudget):
        exactmdp.transform(P, [[1, 0], [0, 1]], timeout=0)
