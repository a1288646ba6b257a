"""Algebraic numbers, against sympy's real roots."""

import pickle
import random
from fractions import Fraction as F
from itertools import pairwise

import pytest
import sympy
from flint import fmpz_poly

from exactmdp import render
from exactmdp.algebra.roots import AlgebraicNumber, unit_roots

X = fmpz_poly([0, 1])


def test_roots_agree_with_sympy():
    rng = random.Random(1)
    seen = 0
    for _ in range(60):
        polynomial = fmpz_poly([rng.choice([-3, 1])])
        for _ in range(rng.randint(0, 4)):
            factor = [rng.randint(-9, 9) for _ in range(rng.randint(1, 4))] + [rng.randint(1, 19)]
            polynomial *= fmpz_poly(factor) ** rng.randint(1, 2)
        theirs = sympy.Poly(
            [int(c) for c in polynomial.coeffs()][::-1], sympy.Symbol("x")
        ).sqf_part()
        roots = unit_roots(polynomial)
        assert len(roots) == theirs.count_roots(0, 1) - (theirs(0) == 0) - (theirs(1) == 0)
        ends = [(0, 0), *(root.interval for root in roots), (1, 1)]
        assert all(first[1] < second[0] for first, second in pairwise(ends))
        for root in roots:
            minimal = sympy.Poly(root.polynomial[::-1], theirs.gen)
            assert minimal.is_irreducible and minimal.LC() > 0 and minimal.content() == 1
            assert theirs.rem(minimal) == 0 and minimal.count_roots(*root.interval) == 1
            assert root.is_root_of(polynomial) and not root.is_root_of(polynomial + 1)
        seen += len(roots)
    assert seen > 40


def test_comparison_is_exact_far_below_floats():
    big = 10**100
    low, high = unit_roots((2 * X**2 - 1) * (2 * big * X**2 - big - 1))
    assert low.approx == high.approx and low < high and low != high and not high <= low
    assert len({low, low.within(F(1, big**3)), pickle.loads(pickle.dumps(low)), high}) == 2
    first, second = unit_roots(big * (2 * X - 1) ** 2 - 2)
    assert first.polynomial == second.polynomial and first != second
    assert first < F(1, 2) < second and AlgebraicNumber.of(F(1, 2)) in {F(1, 2)}


def test_text_and_json():
    (root,) = unit_roots(fmpz_poly([192, -416, 95]))
    assert str(root) == "~0.524318, a root of 95 gamma^2 - 416 gamma + 192"
    assert render.document(root)["polynomial"] == ["192", "-416", "95"]
    assert str(AlgebraicNumber.of(F(16, 115))) == "16/115"
    (late,) = unit_roots(10**60 * (1 - X) ** 2 - 2)
    assert str(late).startswith("~(1 - 1.41421e-30), a root of a polynomial of degree 2")
    assert unit_roots(10**60 * X**2 - 2)[0].approx == pytest.approx(
        2**0.5 * 1e-30, rel=1e-14, abs=0
    )


def test_the_zero_polynomial_is_refused():
    with pytest.raises(ValueError, match="zero polynomial"):
        unit_roots(fmpz_poly())
