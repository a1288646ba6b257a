"""Polynomial systems, and systems at discount 1, checked by substitution."""

import random
from fractions import Fraction as F

import pytest
from flint import fmpz_mat, fmpz_poly

from exactmdp.algebra.linear import Resolvent
from exactmdp.algebra.linear.fraction_free import solve_polynomial
from exactmdp.algebra.rows import ZERO_ROW, entries, sparse_row
from exactmdp.budget import Budget
from exactmdp.tuning import tuned


def test_sparse_polynomial_systems():
    rng = random.Random(3)
    for n in range(1, 14):
        rows = [
            {rng.randrange(n): fmpz_poly([0, rng.randint(-3, 3), 1]) for _ in range(3)}
            | {s: fmpz_poly([rng.randint(1, 4), -1])}
            for s in range(n)
        ]
        sides = [[fmpz_poly([rng.randint(-1, 1), k]) for _ in rows] for k in (0, 1)]
        solutions, determinant = solve_polynomial(rows, sides, Budget())
        for u, side in zip(solutions, sides):
            found = [sum(x * u[c] for c, x in row.items()) for row in rows]
            assert found == [determinant * b for b in side]
        at_two = [[row.get(c, fmpz_poly())(2) for c in range(n)] for row in rows]
        assert determinant(2) == fmpz_mat(at_two).det()


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("forward", [F(1, 2), F(2, 5), F(1, 10)])
def test_error_bounds_hold_at_discount_1_however_long_the_walk(forward, transposed):
    n = 30
    rows = [sparse_row([(max(s - 1, 0), 1 - forward), (s + 1, forward)]) for s in range(n)]
    rows.append(ZERO_ROW)
    b = [F(s % 3 - 1, 7) for s in range(n + 1)]
    with tuned(flint_unknowns=0):
        *stages, last = Resolvent(rows, F(1)).approximations(b, Budget(), transposed)
    x, P = last.vector.fractions(), list(map(entries, rows))
    for s in range(n + 1):
        line = {t: row.get(s, 0) for t, row in enumerate(P)} if transposed else P[s]
        assert x[s] == b[s] + sum(p * x[t] for t, p in line.items())
    for stage in stages:
        assert all(abs(y - z) <= stage.error for y, z in zip(stage.vector.fractions(), x))
