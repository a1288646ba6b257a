"""Solves with many rows, and the small formulas on rows, against plain Fractions."""

import random
from fractions import Fraction as F

import pytest

from exactmdp.algebra.linear import Resolvent
from exactmdp.algebra.rows import (
    ScaledVector,
    action_value,
    entries,
    make_row,
    reward_for_values,
    same_rows,
    sparse_row,
    unit_row,
)
from exactmdp.budget import Budget
from exactmdp.tuning import TUNING, tuned

GAMMA = F(9, 10)


def stochastic(rng, n, width, reach):
    rows = []
    for s in range(n):
        columns = sorted({min(n - 1, max(0, s + rng.randint(*reach))) for _ in range(width)})
        counts = [rng.randint(1, 9) for _ in columns]
        rows.append(make_row(columns, counts, sum(counts)))
    return rows


@pytest.mark.parametrize("factor", [1, F(2, 3)])
@pytest.mark.parametrize(
    ("n", "count", "width", "reach"),
    [(6, 2, 6, (-6, 6)), (6, 40, 6, (-6, 6)), (60, 5, 2, (0, 3)), (60, 5, 3, (-2, 3))],
    ids=["solves", "inverse", "acyclic", "components"],
)
def test_left_solve_rows_satisfies_its_equation(n, count, width, reach, factor):
    rng = random.Random(n + count)
    rows = stochastic(rng, n, width, reach)
    left = [
        sparse_row((s, F(rng.randint(-9, 9), 7)) for s in rng.sample(range(n), 3))
        for _ in range(count)
    ]
    solved = Resolvent(rows, GAMMA).left_solve_rows(left, Budget(), factor)
    for given, y in zip(left, solved, strict=True):
        image = entries(y)
        assert y == sparse_row(image.items())
        for s, visits in entries(y).items():
            for t, p in entries(rows[s]).items():
                image[t] = image.get(t, 0) - GAMMA * visits * p
        assert sparse_row(image.items()) == sparse_row(
            (s, factor * x) for s, x in entries(given).items()
        )


def test_the_reward_for_values_gives_each_action_those_values():
    rows, values = stochastic(random.Random(0), 5, 3, (-5, 5)), [3, -1, 4, 1, -5]
    for s, ratio in enumerate(reward_for_values(rows, range(5), GAMMA, values)):
        reward = F(*ratio)
        assert reward == values[s] - GAMMA * sum(p * values[t] for t, p in entries(rows[s]).items())
        assert F(*action_value(reward / 7, GAMMA, rows[s], ScaledVector(values, 7))) == values[s]


def test_same_rows_ignores_the_container():
    a, b = unit_row(0), unit_row(1)
    assert same_rows([a, b], (a, b))
    assert not same_rows([a, b], (a,))
    assert not same_rows([a, b], (a, a))


def test_tuned_restores_the_thresholds_after_an_error():
    before = TUNING.flint_unknowns
    with pytest.raises(KeyError), tuned(flint_unknowns=before + 1):
        assert TUNING.flint_unknowns == before + 1
        raise KeyError
    assert TUNING.flint_unknowns == before
