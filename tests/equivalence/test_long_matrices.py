"""Pairs between which both L and its inverse are long, against plain flint."""

import random
from fractions import Fraction

import pytest
from flint import fmpq, fmpq_mat

import exactmdp
from exactmdp import Kernel
from exactmdp.errors import OutOfBudget
from exactmdp.tuning import tuned

GAMMA = Fraction(9, 10)


def member(n, hubs, seed):
    """Apply a short L^-1, on the first few columns, to one fixed kernel."""
    fixed, rng = random.Random(0), random.Random(seed)
    H = [[Fraction(rng.randint(-999, 999), 10**9 + 7) for _ in range(hubs)] for _ in range(n)]
    for line in H:
        line[0] -= sum(line)

    def row(s):
        start = {x: fixed.randint(1, 9) for x in [*range(hubs), *fixed.sample(range(n), 2)]}
        start = {x: Fraction(count, sum(start.values())) for x, count in start.items()}
        moved = dict(start)
        for c in range(hubs):
            moved[c] += sum(p * H[x][c] for x, p in start.items()) - H[s][c] / GAMMA
        return moved

    return {s: {a: row(s) for a in "ab"} for s in range(n)}


def bellman(table):
    def entry(s, x):
        return fmpq(*Fraction((s == x) - GAMMA * table[s]["a"].get(x, 0)).as_integer_ratio())

    return fmpq_mat([[entry(s, x) for x in table] for s in table])


@pytest.mark.parametrize(("n", "hubs"), [(20, 20), (170, 11)])
def test_long_matrices_are_found_and_every_row_is_checked(n, hubs):
    first, second = member(n, hubs, 1), member(n, hubs, 2)
    P, Q = Kernel(first, GAMMA), Kernel(second, GAMMA)
    with tuned(longest_flint_solve=0, flint_unknowns=100):
        result = exactmdp.compare(P, Q)
        L = fmpq_mat([[fmpq(*x.as_integer_ratio()) for x in line] for line in result.L])
        assert bellman(second) * L == bellman(first)
        assert max(x.denominator for x in result.L[0]).bit_length() > 256
        tiny = Fraction(1, 10**40)
        for s, gains in (3, 1), (n - 1, n - 1):
            second[s]["b"][0] -= tiny
            second[s]["b"][gains] = second[s]["b"].get(gains, 0) + tiny
        altered = Kernel(second, GAMMA)
        assert exactmdp.recover(P, altered).failures == (("3", "b"), (str(n - 1), "b"))
        assert exactmdp.compare(P, altered).verdict == "different"


def test_an_estimate_refuses_long_values_and_spares_short_ones():
    n = 2_000
    table = {s: {"go": {max(s - 1, 0): "3/10", min(s + 1, n - 1): "7/10"}} for s in range(n)}
    queue = Kernel(table, GAMMA)
    with tuned(most_vector_bits=n * 5_000):
        with pytest.raises(OutOfBudget, match=r"about .* digits.*actions_only=True"):
            exactmdp.solve(queue, {"0": 1})
        assert exactmdp.solve(queue, dict.fromkeys(queue.states, 1)).values["7"] == 10
