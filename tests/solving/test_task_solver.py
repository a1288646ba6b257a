"""Batches of goals, against policy iteration in plain Fractions."""

import random
from fractions import Fraction as F

import numpy as np
import pytest

from exactmdp import Kernel, gridworld, solve
from exactmdp.budget import Budget
from exactmdp.model.family_reading import read_family
from exactmdp.solving.goal_batches import GoalBatches
from exactmdp.solving.task_solver import TaskSolver, rows_in
from tests.support import oracle


def proved_goals(rows, gamma):
    """Check each goal that the batch proves, and count them."""
    kernel = Kernel(rows, gamma)
    batches, pairs, count = (
        GoalBatches(kernel, set(range(len(rows))), Budget()),
        list(kernel.space.pairs()),
        0,
    )
    for k, goal in enumerate(rows):
        if (bits := batches.optimal(k)) is not None:
            best = oracle.optimal(rows, gamma, {goal: 1})[1]
            assert {pairs[i] for i in rows_in(bits)} == {(s, a) for s in best for a in best[s]}
            count += 1
    return count


def test_coarse_kernels_with_many_ties():
    proved = 0
    for seed in range(60):
        rng = random.Random(seed)
        rows = oracle.random_kernel(rng, 6, total=rng.choice([1, 2, 3]))
        proved += proved_goals(rows, rng.choice([F(1, 2), F(9, 10), F(1, 1000)]))
    assert proved > 300


@pytest.mark.parametrize("gap", [F(1, 10**9), F(1, 10**17), F(1, 10**40)])
def test_a_gap_below_rounding_is_never_a_tie(gap):
    rows = {
        "s": {"a": [0, F(1, 2), F(1, 2)], "b": [0, F(1, 2) + gap, F(1, 2) - gap]},
        "x": {"a": [0, 1, 0]},
        "y": {"a": [0, 0, 1]},
    }
    assert proved_goals(rows, F(1, 2)) == (3 if gap > 1e-10 else 0)


@pytest.mark.parametrize("spoil", [np.zeros_like, np.round, lambda u: np.round(u, 1)])
def test_a_bad_guess_proves_nothing_false(monkeypatch, spoil):
    original = GoalBatches._guess
    monkeypatch.setattr(GoalBatches, "_guess", lambda *given: spoil(original(*given)))
    for seed in range(15):
        proved_goals(oracle.random_kernel(random.Random(seed), 5, total=2), F(1, 2))


def test_values_too_small_for_the_batch_go_to_the_one_solver():
    n = 45
    moves = {"back": -1, "on": 1}
    rows = {s: {a: {min(max(s + d, 0), n - 1): 1} for a, d in moves.items()} for s in range(n)}
    kernel = Kernel(rows, "1/1000")
    assert GoalBatches(kernel, {0}, Budget()).optimal(0) is None
    solver = TaskSolver(kernel, read_family([kernel], goals=True), Budget())
    for k in (0, 20):
        solution = solve(kernel, {k: 1})
        assert rows_in(solver.optimal(k)) == [i for s in range(n) for i in solution.rows_at(s)]


def test_goals_among_other_tasks():
    kernel = gridworld(["." * 7] * 6, discount="9/10")
    a, b = kernel.states[:2]
    rewards = [{a: -1}, {a: 1, b: 2}, *({state: 3} for state in kernel.states[::-4]), {}]
    solver = TaskSolver(kernel, read_family([kernel], tasks=rewards), Budget())
    for k, reward in enumerate(rewards):
        solution = solve(kernel, reward)
        assert rows_in(solver.optimal(k)) == [i for s in range(42) for i in solution.rows_at(s)]


def test_a_slowly_mixing_queue_is_solved_in_a_batch():
    n = 100

    def row(s, down):
        down, up = down * (s > 0), F(3, 10) * (s < n - 1)
        return {x: p for x, p in {s - 1: down, s: 1 - up - down, s + 1: up}.items() if p}

    rows = {s: {"slow": row(s, F(3, 10)), "fast": row(s, F(7, 20))} for s in range(n)}
    kernel = Kernel(rows, "0.99")
    batches = GoalBatches(kernel, {0, 70}, Budget())
    for goal in (0, 70):
        solution = solve(kernel, {goal: 1})
        assert rows_in(batches.optimal(goal)) == [i for s in range(n) for i in solution.rows_at(s)]
