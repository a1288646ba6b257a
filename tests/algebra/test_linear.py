"""Linear solves, graphs and rational reconstruction, against substitution in Fractions."""

import random
from fractions import Fraction as F
from itertools import islice

import numpy as np
import oracle
import pytest

from exactmdp.algebra.graphs import reachable, strong_components
from exactmdp.algebra.linear import Resolvent, blocks, floating
from exactmdp.algebra.linear.digits import Digits
from exactmdp.algebra.linear.reconstruction import (
    ratio_from_residue,
    vector_from_residues,
    vector_near,
)
from exactmdp.algebra.rows import entries, make_row, sparse_row
from exactmdp.budget import Budget
from exactmdp.errors import OutOfBudget
from exactmdp.tuning import TUNING

NEAR_ONE = 1 - F(1, 10**30)
BOTH = pytest.mark.parametrize("transposed", [False, True])


def apply(rows, gamma, x, transposed):
    image = list(x)
    for i, row in enumerate(rows):
        for j, p in entries(row).items():
            image[j if transposed else i] -= gamma * p * x[i if transposed else j]
    return image


def fractions(vector):
    assert vector[1] > 0
    return [F(x, vector[1]) for x in vector[0]]


def random_rows(rng, n, most=3, size=9, leak=True):
    rows = []
    for _ in range(n):
        columns = sorted(rng.sample(range(n), rng.randint(1 - leak, min(most, n))))
        counts = [rng.randint(1, size) for _ in columns]
        rows.append(make_row(columns, counts, sum(counts) + (leak and rng.random() < 0.2) or 1))
    return rows


@pytest.fixture(params=["flint", "elimination", "lu", "krylov", "series"])
def path(request, monkeypatch):
    """Send small systems down the route that larger ones take."""
    if request.param == "elimination":
        monkeypatch.setattr(TUNING, "dense_block_unknowns", 1)
    elif request.param != "flint":
        monkeypatch.setattr(TUNING, "flint_unknowns", 0)
    if request.param in ("lu", "series"):
        monkeypatch.setattr(TUNING, "quick_krylov_steps", 0)
    if request.param in ("krylov", "series"):
        monkeypatch.setattr(TUNING, "planar_band", -1)
        monkeypatch.setattr(TUNING, "most_factoring_work", -1)
    if request.param == "series":
        monkeypatch.setattr(TUNING, "krylov_steps", 1)
        monkeypatch.setattr(TUNING, "series_steps", 20)
    return request.param


@BOTH
def test_every_path_is_exact_and_every_error_bound_holds(path, transposed):
    rng = random.Random(1)
    rough = 0
    for trial in range(24):
        n = rng.choice([1, 2, 7, 20])
        rows = random_rows(rng, n, size=rng.choice([9, 9, 10**18]), leak=trial % 2)
        gamma = rng.choice([F(1, 2), F(19, 20), F(19, 20), NEAR_ONE, F(1, 10**30)])
        scale = rng.choice([0, 1, 1, 10**400, F(1, 10**400)])
        b = [F(rng.randint(-9, 9), rng.randint(1, 3)) * scale for _ in range(n)]
        *stages, last = Resolvent(rows, gamma).approximations(b, Budget(), transposed)
        x = fractions(last)
        assert last.error == 0 and apply(rows, gamma, x, transposed) == b
        for stage in stages:
            assert max(abs(p - q) for p, q in zip(fractions(stage), x)) <= stage.error > 0
        rough += len(stages)
    assert (rough > 0) == (path not in ("flint", "elimination"))


@pytest.mark.parametrize("wrong", [np.nan, 0.0, 1.0, 1e300])
def test_useless_floats_change_nothing(monkeypatch, wrong):
    monkeypatch.setattr(TUNING, "flint_unknowns", 0)
    monkeypatch.setattr(floating.FloatSolver, "solve", lambda _, b, *__: np.full(len(b), wrong))
    rows, b = random_rows(random.Random(2), 9), list(range(9))
    x = fractions(Resolvent(rows, F(9, 10)).solve(b, Budget()))
    assert apply(rows, F(9, 10), x, False) == b


def test_a_solution_that_only_looks_short_is_not_accepted(monkeypatch):
    monkeypatch.setattr(TUNING, "flint_unknowns", 0)
    rows = [sparse_row([(1, 1)]), sparse_row([(0, 1 - F(1, 10**60)), (1, F(1, 10**60))])]
    x = fractions(Resolvent(rows, F(1, 2)).solve([1, 0], Budget()))
    assert apply(rows, F(1, 2), x, False) == [1, 0] and x[0] != F(4, 3)


@pytest.mark.parametrize(
    "gamma, transposed", [(F(19, 20), False), (F(19, 20), True), (NEAR_ONE, False)]
)
def test_a_short_solution_of_a_large_system_needs_no_exact_factors(monkeypatch, gamma, transposed):
    monkeypatch.delattr(blocks.Blocks, "solve")
    rng = random.Random(3)
    rows = random_rows(rng, 1500, most=5, leak=False)
    rows[:3] = [sparse_row([(s, 1)]) for s in range(3)]
    x = [F(rng.randint(-99, 99), 7) for _ in rows]
    b = apply(rows, gamma, x, transposed)
    assert fractions(Resolvent(rows, gamma).solve(b, Budget(), transposed)) == x


def test_digits_add_up():
    rng = random.Random(6)
    digits, expected = Digits(3), [0] * 3
    for step in range(60):
        choices = [2**62 - 1, 1 - 2**62, -1, 0, rng.getrandbits(50)]
        digit, power = rng.choices(choices, k=3), -200 if step == 0 else rng.randint(-200, 99)
        digits.add(np.array(digit, object if step % 9 == 8 else np.int64), power)
        expected = [x + (d << power + 200) for x, d in zip(expected, digit)]
        if rng.random() < 0.3:
            assert digits.total().tolist() == expected


def test_precision_doubles():
    rows = random_rows(random.Random(4), 1200, most=5, leak=False)
    stages = Resolvent(rows, F(9, 10)).approximations(range(1200), Budget())
    errors = [stage.error for stage in islice(stages, 4)]
    assert errors[0] < 2**-15 and 0 < errors[3] < 2**-200


def test_limits(monkeypatch):
    chain = [sparse_row([(min(s + 1, 399), 1)]) for s in range(400)]
    b = [0] * 399 + [1]
    assert fractions(Resolvent(chain, F(2, 3)).solve(b, Budget()))[0] == 3 * F(2, 3) ** 399
    with pytest.raises(OutOfBudget, match="ran out"):
        Resolvent(chain, F(2, 3)).solve(b, Budget(0))
    monkeypatch.setattr(TUNING, "flint_steps_per_second", 1)
    with pytest.raises(OutOfBudget, match="would outlast"):
        Resolvent(random_rows(random.Random(7), 9), F(2, 3)).solve(range(9), Budget(60))
    monkeypatch.setattr(TUNING, "most_vector_bits", 10_000)
    with pytest.raises(OutOfBudget, match="too much to hold"):
        Resolvent(chain, F(2, 3)).solve(b, Budget())


@pytest.mark.parametrize("bits", [3, 40, 700, 20_000])
def test_reconstruction(bits):
    rng = random.Random(bits)
    for _ in range(1 + 2000 // (bits + 100)):
        bottom = rng.getrandbits(bits) | 1
        x = [F(rng.getrandbits(bits) - bottom, rng.choice([1, 3, bottom])) for _ in range(4)]
        precision = 2 * bits + 60
        near = [int(value * 2**precision) + rng.randint(-3, 3) for value in x]
        assert fractions(vector_near(near, precision, 4)) == x
        modulus = 2 ** (4 * bits + 60)
        residues = [v.numerator * pow(v.denominator, -1, modulus) for v in x]
        assert fractions(vector_from_residues(residues, modulus)) == x
    assert vector_near([rng.getrandbits(bits + 60)], bits + 60, 1) is None
    assert ratio_from_residue(rng.getrandbits(bits + 60), 2 ** (bits + 60) + 1) is None


def test_components_and_reach_agree_with_the_transitive_closure():
    rng = random.Random(5)
    for _ in range(60):
        n = rng.randint(1, 8)
        edges = [rng.sample(range(n), rng.randint(0, min(n, 2))) for _ in range(n)]
        paths = [[int(i == j or j in edges[i]) for j in range(n)] for i in range(n)]
        for _ in range(3):
            paths = oracle.multiply(paths, paths)
        rank = {s: k for k, block in enumerate(strong_components(edges)) for s in block}
        for i in range(n):
            assert reachable(edges, [i]) == {j for j in range(n) if paths[i][j]}
            for j in reachable(edges, [i]):
                assert rank[j] == rank[i] if paths[j][i] else rank[j] < rank[i]


def test_a_long_cycle_is_one_component():
    assert len(strong_components([[(s + 1) % 50_000] for s in range(50_000)])) == 1


def test_entries_that_cancel_in_the_mixture_and_lie_close_to_integers():
    tiny = F(1, 10**40)
    x = [1 + 2 * tiny, 3 - tiny]  # the mixture weighs them 1 and 2
    assert fractions(vector_near([int(value * 2**600) for value in x], 600, 1)) == x
