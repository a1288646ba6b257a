"""Every internal path of the optimizer against the oracle, and its evidence against the rule."""

import pickle
import random
from dataclasses import replace
from fractions import Fraction as F

import numpy as np
import oracle
import pytest

from exactmdp import Kernel, example
from exactmdp.algebra.rows import entries
from exactmdp.budget import Budget
from exactmdp.errors import OutOfBudget
from exactmdp.solving.optimizer import (
    Optimizer,
    array_enclosure,
)
from exactmdp.tuning import TUNING

NEAR_ONE = 1 - F(1, 10**30)
WRONG = {"zeros": 0, "noise": 1, "nan": np.nan}


@pytest.fixture(params=["exact", "sweeps", "floats", "slow", "lifting", *WRONG])
def path(request, monkeypatch):
    """Send small models down the routes that larger ones take, with good or useless guesses."""
    name = request.param
    if name != "exact":
        monkeypatch.setattr(TUNING, "exact_policy_iteration_states", 0)
    if name not in ("exact", "sweeps"):
        monkeypatch.setattr(TUNING, "plain_sweep_entries", 0)
        monkeypatch.setattr(TUNING, "nearby_tie_states", 2)
    if name == "slow":
        monkeypatch.setattr(TUNING, "float_sweeps", 1)
        monkeypatch.setattr(TUNING, "float_policy_rounds", 0)
    if name in ("lifting", "zeros"):
        monkeypatch.setattr(TUNING, "flint_unknowns", 0)
    if name in WRONG:
        noise = lambda model, *_: WRONG[name] * np.cos(np.arange(len(model.starts)))  # noqa: E731
        monkeypatch.setattr(array_enclosure, "guess_values", noise)


def proved(kernel, rewards, evidence):
    """Apply the rule in the docstring of Evidence; return the optimal rows that it proves."""
    gamma, n = kernel.gamma, len(kernel.states)

    def q(i, v):
        return rewards[i] + gamma * sum(p * v[x] for x, p in entries(kernel.rows[i]).items())

    v = [F(x, evidence.denominator) for x in evidence.numerators]
    qs = [{i: q(i, v) for i in kernel.space.rows_at(s)} for s in range(n)]
    best = [max(at.values()) for at in qs]
    residuals = [b - x for b, x in zip(best, v, strict=True)]
    span = max(residuals) - min(residuals)
    alive = [
        tuple(i for i in qs[s] if (1 - gamma) * (best[s] - qs[s][i]) <= gamma * span)
        for s in range(n)
    ]
    result = {
        s: rows
        for s, rows in enumerate(alive)
        if span == 0 or len({(kernel.rows[i], rewards[i]) for i in rows}) == 1
    }
    exact = zip(evidence.exact_states, evidence.exact_numerators, strict=True)
    W = {s: F(x, evidence.exact_denominator) for s, x in exact}
    if all(W[s] == max(q(i, W) for i in alive[s]) for s in W):
        result |= {s: tuple(i for i in alive[s] if q(i, W) == W[s]) for s in W}
    return result


def hard_rewards(rng, kernel):
    """Coarse rewards with ties, or a shaping reward, on which all tie, less small or tiny costs."""
    kind = rng.choice(["coarse", "coarse", "zero", "shaped", "shaped"])
    if kind != "shaped":
        scale = (kind == "coarse") * rng.choice([1, 1, F(1, 3), 10**400, F(1, 10**400)])
        return [rng.randint(-2, 1) * scale for _ in kernel.rows]
    size, gap = rng.choice([(1, 0), (1, F(1, 10**40)), (10**60, 1)])
    v = [rng.randint(-9, 9) * size for _ in kernel.states]
    return [
        v[s]
        - kernel.gamma * sum(p * v[x] for x, p in entries(row).items())
        - gap * rng.randint(0, 2)
        for s, row in zip(kernel.space.owners, kernel.rows)
    ]


def test_all_paths_agree_with_the_oracle(path):
    rng = random.Random(6)
    for _ in range(40):
        n = rng.randint(1, 7)
        P = oracle.random_kernel(rng, n, total=rng.choice([1, 2, 12]))
        gamma = rng.choice([F(1, 2), F(9, 10), F(999, 1000), NEAR_ONE, F(1, 10**30)])
        kernel = Kernel(P, gamma, states=P)
        space, rewards = kernel.space, hard_rewards(rng, kernel)
        V, best = oracle.optimal(P, gamma, {x: space.at_state(s, rewards) for s, x in enumerate(P)})
        truth = [tuple(sorted(space.find_row(s, a) for a in best[x])) for s, x in enumerate(P)]
        start = rng.choice([None, [rng.choice(space.rows_at(s)) for s in range(n)]])
        solver = Optimizer(kernel, rewards, Budget(), start)
        assert all(set(truth[s]) <= set(solver.candidates(s)) for s in range(n))
        (v, unit), low, high = solver.bounds()
        assert all(low <= exact - F(x, unit) <= high for x, exact in zip(v, V.values()))
        asked = rng.sample(range(n), rng.randint(1, n))
        assert [solver.optimal(s) for s in asked] == [truth[s] for s in asked]
        confirmed = proved(kernel, rewards, pickle.loads(pickle.dumps(solver.evidence(asked))))
        assert set(asked) <= set(confirmed) and all(truth[s] == confirmed[s] for s in confirmed)
        solver.settle()
        assert [solver.known(s) for s in range(n)] == truth
        numerators, denominator = solver.values()
        assert [F(x, denominator) for x in numerators] == list(V.values())


def scattered(rng, n):
    def row():
        return dict(zip(rng.sample(range(n), 3), ["1/2", "1/3", "1/6"]))

    return {s: {"a": row(), "b": row()} for s in range(n)}


@pytest.mark.parametrize("gamma", [F(19, 20), NEAR_ONE])
def test_a_large_model_needs_only_a_short_vector(gamma):
    rng = random.Random(7)
    kernel = Kernel(scattered(rng, 1200), gamma)
    rewards = [rng.randint(0, 10**6) for _ in kernel.rows]
    solver = Optimizer(kernel, rewards, Budget())
    evidence = solver.evidence(range(1200))
    assert not evidence.exact_states and evidence.denominator < 2**300
    assert proved(kernel, rewards, evidence) == {s: solver.optimal(s) for s in range(1200)}


def test_a_tie_is_solved_only_on_the_states_that_it_reaches():
    rng = random.Random(8)
    table = scattered(rng, 1200)
    table |= {"tie": {"a": {"x": 1}, "b": {"y": 1}}, "x": {"a": {"x": 1}}, "y": {"a": {"x": 1}}}
    kernel = Kernel(table, "9/10")
    rewards = [rng.randint(0, 99) for _ in range(2400)] + [0, 0, F(1, 3), F(1, 3)]
    evidence = Optimizer(kernel, rewards, Budget()).evidence([1200])
    assert evidence.exact_states == (1200, 1201, 1202)
    assert proved(kernel, rewards, evidence)[1200] == (2400, 2401)
    assert 1200 not in proved(kernel, rewards, replace(evidence, exact_numerators=(0, 0, 0)))


def test_a_gap_far_down_a_corridor_is_found_without_exact_values():
    rng = random.Random(9)
    table = scattered(rng, 1200)
    for side in "lr":
        table |= {f"{side}{k}": {"a": {f"{side}{k + 1}" if k < 399 else 0: 1}} for k in range(400)}
    kernel = Kernel(table | {"fork": {"a": {"l0": 1}, "b": {"r0": 1}}}, "1/2")
    rewards = [rng.randint(0, 99) for _ in range(2400)] + [0] * 799 + [1, 0, 0]
    evidence = Optimizer(kernel, rewards, Budget()).evidence([2000])
    assert not evidence.exact_states and proved(kernel, rewards, evidence)[2000] == (3201,)


def test_no_time_means_no_answer(path):
    with pytest.raises(OutOfBudget):
        Optimizer(example("3.9-p"), [0, 1, 5, 2], Budget(0)).optimal(0)
