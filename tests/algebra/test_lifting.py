"""Dense solves by lifting, and determinants by primes, against flint's own."""

import random

import pytest
from flint import fmpq_mat, fmpz_mat

from exactmdp.algebra.linear import lifting
from exactmdp.algebra.linear.lifting import lift
from exactmdp.algebra.multimodular import determinant
from exactmdp.budget import Budget
from exactmdp.errors import OutOfBudget
from exactmdp.tuning import tuned


def matrix(rng, height, width, bits):
    return fmpz_mat(
        height, width, [rng.randint(-(2**bits), 2**bits) for _ in range(height * width)]
    )


def agrees(A, B):
    rows, denominator = lift(A, B, Budget())
    return denominator > 0 and fmpq_mat(rows) / denominator == A.solve(B)


@pytest.mark.parametrize("size", [1, 2, 7, 24])
@pytest.mark.parametrize(("own", "given"), [(3, 3), (60, 2), (5, 400), (350, 350)])
def test_lifting_agrees_with_flint(size, own, given):
    rng = random.Random(size + own)
    while (A := matrix(rng, size, size, own)).det() == 0:
        pass
    B = matrix(rng, size, rng.choice([1, 3, 11]), given)
    assert agrees(A, B)
    assert agrees(A, A * B)
    assert agrees(A, B * 0)


def test_a_denominator_that_the_mixtures_miss_is_found(monkeypatch):
    monkeypatch.setattr(lifting, "_MIXTURES", 1)
    monkeypatch.setattr(lifting, "_ENTRIES_AT_ONCE", 8)
    rng = random.Random(0)
    for _ in range(40):
        A = fmpz_mat([[2, 0, 0], [0, 3, 0], [1, 0, 4]])
        assert agrees(A, matrix(rng, 3, 5, 4))


def test_a_singular_matrix_and_a_spent_budget_stop_the_lifting():
    B = fmpz_mat([[1], [0]])
    with pytest.raises(ZeroDivisionError):
        lift(fmpz_mat([[1, 2], [2, 4]]), B, Budget())
    with pytest.raises(OutOfBudget):
        lift(fmpz_mat([[1, 2], [3, 4]]), B, Budget(0))


def test_a_determinant_by_primes_agrees_with_flint():
    rng = random.Random(0)
    with tuned(flint_steps_per_second=1_000):
        for bits in (1, 40, 300) * 4:
            A = matrix(rng, 6, 6, bits)
            assert determinant(A, Budget(5)) == A.det()
        with pytest.raises(OutOfBudget):
            determinant(A, Budget(0))
