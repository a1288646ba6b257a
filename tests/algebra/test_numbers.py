"""Numbers from text and from other libraries, back to text, and the float reading."""

import random
from decimal import Decimal
from fractions import Fraction as F
from itertools import count
from math import floor

import numpy as np
import pytest
from flint import fmpq, fmpz

from exactmdp import InputError
from exactmdp.algebra.doubles import float_reading
from exactmdp.algebra.numbers import number_text, ratio_texts, to_fraction
from exactmdp.algebra.simplest import simplest_between


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        *[(text, F(1, 10)) for text in ("0.1", ".1", "1e-1", "10%", "+1/10", " 1 / 10 ", "０．１")],
        *[(text, F(-1, 3)) for text in ("−1/3", "- 1⁄3", "-⅓", "-0.1/0.3")],
        ("007", 7),
        ("5.", 5),
        ("1E+3", 1000),
        ("1e-1000", F(1, 10**1000)),
        ("0.3333333333333333", F(3333333333333333, 10**16)),
        (Decimal("0.3333333333333333"), F(3333333333333333, 10**16)),
        (0.1, F(1, 10)),
        (1 / 3, F(1, 3)),
        (0.1 + 0.2, F(3, 10)),
        (np.float32(0.1), F(1, 10)),
        (np.float32(1 / 3), F(1, 3)),
        (np.int8(-3), -3),
        (fmpq(2, 6), F(1, 3)),
        (fmpz(4), 4),
    ],
)
def test_spellings(value, expected):
    assert to_fraction(value) == expected


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("1 2/3", "mixed number"),
        ("1½", "mixed number"),
        ("0,5", "comma"),
        ("1/0", "zero"),
        ("NaN", "finite"),
        (float("inf"), "finite"),
        ("1e1001", "exponent"),
        ("1" * 100_001, "100,000 digits"),
        ("", "missing"),
        (True, "true"),
        *[(text, "not a number") for text in (".", "1_0", "10²", "1 2", "1/2/3", "0x10", "1/-2")],
    ],
    ids=lambda value: str(value)[:12],
)
def test_refused(value, cause):
    with pytest.raises(InputError, match=cause):
        to_fraction(value)


def test_long_numbers_round_trip():
    value = F(-(7**9000), 10**6000 + 1)
    assert to_fraction(number_text(value)) == value


@pytest.mark.parametrize("scale", [1, 10**5000], ids=["short", "long"])
def test_ratio_texts(scale):
    row = [0, 6, -4, 12, 24, 6]
    texts = ratio_texts((x * scale for x in row), 12 * scale)
    assert texts == [str(F(x, 12)) for x in row]


def test_simplest_fraction_against_search():
    rng = random.Random(0)
    for _ in range(300):
        low = F(rng.randint(0, 300), rng.randint(1, 100))
        high = low + F(1, rng.randint(1, 500))
        first = (F(floor(low * q) + 1, q) for q in count(1))
        assert simplest_between(low, high) == next(x for x in first if x < high)


@pytest.mark.parametrize("style", ["{!r}", "{:.17g}", "{:.15g}", "{:.18e}"])
def test_printed_fractions_are_recovered(style):
    rng = random.Random(1)
    for _ in range(500):
        q = rng.randint(3, 10**6)
        value = F(rng.randint(1, q - 1), q)
        text = style.format(float(value))
        meant = float_reading(text, in_row=True, padded=True)
        assert (F(*meant) if meant else F(text)) == value


@pytest.mark.parametrize(
    "text",
    ["0.33", "0.3333333333333", "0.333333333333333333", "0.3333333333333433", "0.5000000000000000"],
)
def test_other_decimals_have_no_float_reading(text):
    assert float_reading(text, in_row=True) is None


def test_a_tiny_probability_never_becomes_zero():
    assert float_reading("1.2345678901234567e-20", in_row=True) is None
