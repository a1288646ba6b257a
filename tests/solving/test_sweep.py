"""Regions in the discount, against published breakpoints, the oracle and sympy."""

import json
import pickle
import random
from fractions import Fraction as F
from itertools import pairwise

import oracle
import pytest
import sympy

from exactmdp import InputError, Kernel, OutOfBudget, example, solve, sweep


def corridors(*streams):
    """One choice, between reward streams; each is a polynomial in the discount."""
    table, reward = {"fork": {}, "end": {"stay": {"end": 1}}}, {"fork": {}}
    for a, stream in zip("abc", streams):
        path = [*(f"{a}{t}" for t in range(1, len(stream))), "end"]
        table["fork"][a], reward["fork"][a] = {path[0]: 1}, stream[0]
        for (here, there), paid in zip(pairwise(path), stream[1:]):
            table[here], reward[here] = {"go": {there: 1}}, {"go": paid}
    return Kernel(table, rewards=reward)


def at_the_fork(result):
    parts = (result.intervals, result.breakpoints)
    return tuple(["".join(sorted(x.optimal["fork"])) for x in part] for part in parts)


def test_howards_taxicab():
    result = sweep(example("taxicab"))
    polynomials = [point.polynomial for point in result.breakpoints]
    assert polynomials == [(-16, 115), (192, -416, 95), (-1344, 1632, 91)]
    assert result.breakpoints[0] == F(16, 115) and result.at("16/115")["B"] == {"cruise", "stand"}
    assert result.blackwell == {s: {"stand"} for s in "ABC"}
    assert pickle.loads(pickle.dumps(result)) == result and "16" in result.latex()
    assert str(result.breakpoints[1]).startswith("~0.524318, a root of 95 gamma^2")
    with pytest.raises(InputError):
        result.at(1)


def test_a_root_that_only_touches_is_a_tie():
    assert at_the_fork(sweep(corridors([1, -4, 4], [0]))) == (["a", "a"], ["ab"])
    result = sweep(corridors([1, 0, -4, 0, 4], [0]))
    assert at_the_fork(result) == (["a", "a"], ["ab"])
    assert result.breakpoints[0].polynomial == (-1, 0, 2)


def test_an_action_that_is_optimal_at_one_discount_only():
    assert at_the_fork(sweep(corridors([1, -3], [0], [-1, 3]))) == (["a", "c"], ["abc"])


def test_breakpoints_closer_than_floats_can_tell():
    big = 10**80
    result = sweep(corridors([big - 2, -4 * big, 4 * big], [0]))
    assert at_the_fork(result) == (["a", "b", "a"], ["ab", "ab"])
    assert result.at("1/2")["fork"] == {"b"} and result.intervals[1].sample == F(1, 2)
    late = sweep(corridors([big - 1, -big], [0]))
    assert late.blackwell["fork"] == {"b"} and late.breakpoints[0] == 1 - F(1, big)


def ties_by_sympy(P, reward, policy, minimal):
    """Return the actions whose advantage vanishes at the roots of a polynomial."""
    g, r = sympy.Symbol("g"), oracle.expected(P, reward)
    base = sympy.eye(len(P)) - g * sympy.Matrix([P[s][policy[s]] for s in P])
    d, u = base.det(), base.adjugate() * sympy.Matrix([r[s][policy[s]] for s in P])
    modulus = sympy.Poly(minimal[::-1], g)

    def vanishes(i, s, a):
        advantage = r[s][a] * d + g * sympy.Matrix(P[s][a]).dot(u) - u[i]
        return sympy.Poly(advantage, g).rem(modulus).is_zero

    return {s: {a for a in P[s] if vanishes(i, s, a)} for i, s in enumerate(P)}


def test_random_models_agree_with_the_oracle():
    rng = random.Random(1)
    irrational = 0
    for _ in range(90):
        P = oracle.random_kernel(rng, rng.randint(1, 4), total=rng.choice([1, 2, 5]))
        reward = {s: {a: F(rng.randint(-9, 9), rng.randint(1, 2)) for a in P[s]} for s in P}
        result = sweep(Kernel(P, states=P), reward)
        assert len(result.intervals) == len(result.breakpoints) + 1
        ends = [end for point in result.breakpoints for end in point.interval]
        for gamma in [F(1, 10**9), 1 - F(1, 10**9), F(1, 2), F(rng.randint(1, 99), 100), *ends]:
            assert result.at(gamma) == oracle.optimal(P, gamma, reward)[1]
        for part in result.intervals:
            assert part.low < part.sample < part.high
            assert part.optimal == oracle.optimal(P, part.sample, reward)[1]
        for point, below in zip(result.breakpoints, result.intervals):
            assert point.optimal != below.optimal
            if point.rational is None and (irrational := irrational + 1) < 6:
                policy = {s: min(below.optimal[s]) for s in P}
                assert point.optimal == ties_by_sympy(P, reward, policy, point.polynomial)
    assert irrational > 6


def test_long_denominators_and_more_states():
    rng = random.Random(2)
    counts = {
        s: {a: [rng.randrange(10**12) ** 9 for _ in range(9)] for a in "ab"} for s in range(9)
    }
    P = {str(s): {a: [F(c, sum(x)) for c in x] for a, x in at.items()} for s, at in counts.items()}
    reward = {s: {"a": (r := rng.randint(0, 99)), "b": r + 3} for s in P}
    result = sweep(Kernel(P), reward)
    assert len(result.breakpoints) > 1
    for point, below, above in zip(result.breakpoints, result.intervals, result.intervals[1:]):
        sets = [oracle.optimal(P, end, reward)[1] for end in point.interval]
        assert sets == [below.optimal, above.optimal]


def test_costs():
    assert at_the_fork(sweep(corridors([1, -3], [0]), minimize=True)) == (["b", "a"], ["ab"])


def test_a_terminal_reward_paid_once_is_paid_once_at_every_discount(run, write):
    table = {"s": {"wait": {"s": 1}, "go": {"goal": 1}}, "goal": {}}
    reward = {"s": {"wait": 1}, "goal": {"stay": 8}}
    model = write("m.json", {"transitions": table, "rewards": reward})
    document = json.loads(run("sweep", model, "--terminal-reward", "once", "--json").stdout)
    assert [point["polynomial"] for point in document["breakpoints"]] == [["1", "-8", "8"]] * 2
    assert [part["optimal"]["s"] for part in document["intervals"]] == [["wait"], ["go"], ["wait"]]
    result = sweep(Kernel(table, "1/7"), reward, terminal_reward="once")
    for gamma in "1/10", "1/2", "9/10":
        assert (
            result.at(gamma) == solve(Kernel(table, gamma), reward, terminal_reward="once").optimal
        )
    assert sweep(Kernel(table), reward, terminal_reward="forever").breakpoints == (F(1, 8),)
    assert run("sweep", model).exit_code == 2


def test_limits():
    with pytest.raises(OutOfBudget):
        sweep(example("taxicab"), timeout=0)
    with pytest.raises(OutOfBudget, match="reach one another"):
        sweep(
            Kernel({s: {"a": {(s + 1) % 1001: 1}, "b": {s: 1}} for s in range(1001)}), {0: {"a": 1}}
        )
