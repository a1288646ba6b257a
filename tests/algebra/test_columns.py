"""Many right sides of a sparse system at once, checked by substitution in flint."""

import random
from fractions import Fraction

import pytest
from flint import fmpq, fmpq_mat

from exactmdp.algebra.linear import Resolvent, columns
from exactmdp.algebra.linear.correction import Stalled
from exactmdp.algebra.linear.refinement import Refiner
from exactmdp.algebra.linear.system import BellmanSystem
from exactmdp.algebra.rows import entries, make_row, sparse_row
from exactmdp.budget import Budget
from exactmdp.tuning import tuned

SIZE, WIDTH = 30, 7


def connected_rows(rng, bits):
    rows = []
    for s in range(SIZE):
        targets = sorted({(s + 1) % SIZE, *rng.sample(range(SIZE), 2)})
        weights = [rng.randint(1, 2**bits) for _ in targets]
        rows.append(make_row(targets, weights, sum(weights)))
    return rows


def dense(rows, width):
    lines = map(entries, rows)
    return fmpq_mat(
        [[fmpq(*line.get(c, 0).as_integer_ratio()) for c in range(width)] for line in lines]
    )


@pytest.mark.parametrize("dense_up_to", [0, SIZE])
@pytest.mark.parametrize("gamma", ["1/2", "99/100", "999999/1000000", "999999999/1000000000"])
@pytest.mark.parametrize(("own", "given"), [(2, 3), (20, 3), (60, 3), (3, 45), (3, 200)])
def test_many_columns_solve_the_system(own, given, gamma, dense_up_to):
    rng = random.Random(own + given)
    rows = connected_rows(rng, own)
    right = [
        sparse_row(
            (c, Fraction(rng.randint(-(2**given), 2**given), rng.randint(1, 6)))
            for c in rng.sample(range(WIDTH), 3)
        )
        for _ in rows
    ]
    with tuned(flint_unknowns=5, dense_float_unknowns=dense_up_to):
        found = list(Resolvent(rows, Fraction(gamma)).solve_columns(right, range(WIDTH), Budget()))
    X = fmpq_mat([[fmpq(x, d) for x in xs] for xs, d in found]).transpose()
    assert X - fmpq(gamma) * dense(rows, SIZE) * X == dense(right, WIDTH)


def test_a_missing_factor_is_found_and_a_wrong_denominator_proves_nothing():
    swap = BellmanSystem([make_row([1], [1], 1), make_row([0], [1], 1)], Fraction(1, 4))
    refiner, sides, guesses = Refiner(swap, False), [[1, 0], [0, 2]], iter([3, 1, 5])
    found = columns.solve_columns(refiner, sides, lambda _: next(guesses), Budget())
    assert found == ([[4, 1], [2, 8]], 15)
    with pytest.raises(Stalled):
        columns.solve_columns(refiner, sides, lambda _: 3, Budget())
