"""Floats change only if they stand for a fraction, and the advice on bad rows works."""

import json
import math
import random
import re
from fractions import Fraction as F

import numpy as np
import pytest
import sympy

import exactmdp as mdp
from exactmdp import InputError, Kernel
from exactmdp.algebra.doubles import float_reading
from exactmdp.algebra.numbers import to_fraction

RANDOM_ROW = [0.950212931632136, 0.049787068367863944]
WIDTHS = [float, np.float64, np.float32, np.float16, np.longdouble]


def chain(row, **options):
    return Kernel({"x": {"a": row, "b": [0, 1]}, "y": {"a": [1, 0], "b": [0, 1]}}, "1/2", **options)


def refusal(call, *arguments, **options):
    with pytest.raises(InputError) as caught:
        call(*arguments, **options)
    return str(caught.value)


def follow(call):
    """Make a call that is refused, and then make it again with the option that it advises."""
    name, value = re.search(r'(\w+)=(True|"[^"]*")', refusal(call)).groups()
    return call(**{name: value == "True" or value.strip('"')})


def test_rows_ninety_units_apart_are_different():
    near = chain([0.5 + 1e-14, 0.5 - 1e-14])
    assert mdp.compare(near, chain([0.5, 0.5]), "state-action").verdict == "different"


def test_a_reward_just_above_one_breaks_the_tie():
    kernel = Kernel({"s": {"a": [1], "b": [1]}}, "1/2")
    assert mdp.solve(kernel, {"s": {"a": 1.0000000000001, "b": 1.0}}).optimal["s"] == {"a"}


@pytest.mark.parametrize(
    "text", ["0.50000000000001", "1.0000000000001", "1.000000000000001", "0.33333333333334"]
)
@pytest.mark.parametrize("in_row", [False, True])
def test_digits_that_no_short_fraction_rounds_to_stay(text, in_row):
    assert float_reading(text, in_row=in_row) is None
    assert to_fraction(float(text)) == F(text)


def test_a_rounded_third_is_one_only_as_text():
    assert float_reading("0.33333333333333") == (1, 3)
    assert to_fraction(0.33333333333333) == F("0.33333333333333")
    assert "sum to" in refusal(mdp.from_arrays, np.full((1, 3, 3), 0.33333333333333), axes="ASS")


@pytest.mark.parametrize("width", WIDTHS)
def test_no_float_moves_more_than_a_few_units(width):
    rng = random.Random(1)
    for _ in range(300):
        value = width(rng.randint(1, 900)) / width(rng.randint(1, 12))
        for _ in range(rng.choice([0, 1, 3, 8, 40])):
            value = width(np.nextafter(value, width(math.inf)))
        exact, unit = (F(*x.as_integer_ratio()) for x in (value, np.spacing(value)))
        assert abs(to_fraction(value) - exact) <= 5 * unit


@pytest.mark.parametrize(
    "value",
    [np.float16(520), np.float16(65504), np.float32(2**24), np.float32(2**40), 2.0**60, -(2.0**53)],
)
def test_a_whole_float_stays(value):
    assert to_fraction(value) == int(value)


def test_a_float_is_not_cut_to_the_digits_that_it_prints():
    values = [np.float64(0.1234567890123456), np.float32(0.71234566), sympy.Float(1 + 2e-15)]
    with np.printoptions(legacy="1.13"):
        read = list(map(to_fraction, values))
        row = chain(np.array([1 / 3, 2 / 3])).row("x", "a")
    assert read == [F("0.1234567890123456"), F("0.71234566"), F("1.000000000000002")]
    assert row == {"x": F(1, 3), "y": F(2, 3)}


def test_every_reading_of_an_argument_is_noted():
    kernel, policy, third = chain([1, 0]), {"x": "a", "y": "a"}, 1 / 3
    start, paid = [third, 2 / 3], {"x": 1}
    for notes in (
        mdp.solve(kernel, paid, discount=third).kernel.notes,
        mdp.solve(kernel.with_discount("1/3"), paid, discount=third).kernel.notes,
        mdp.solve(kernel, {"x": third}).reward.notes,
        mdp.evaluate(kernel, policy, paid, start=start).notes,
        mdp.trajectory(kernel, ["x"], start=start).notes,
        mdp.value_iteration(kernel, 1, paid, initial=start).notes,
        mdp.recover(kernel, kernel, discount=third).P.notes,
        mdp.shaping_reward(kernel, start).notes,
        mdp.transform(
            Kernel.from_matrix([[0, 1], [0, 1]], None, "1/2"),
            [[2 / 3, third], [0, 1]],
            inverse=True,
        ).notes,
    ):
        assert "0.3333333333333333 as 1/3" in notes[0] and "as_written" not in notes[0]


def test_a_claim_names_a_reading_that_the_other_file_brought_on(tmp_path):
    paths = [tmp_path / "a.json", tmp_path / "b.json"]
    for path, other in zip(paths, ["0.6666666666666667", "0.6666666666666666"]):
        rows = {"x": {"a": ["0.3333333333333333", other]}, "y": {"a": [0, 1]}}
        path.write_text(json.dumps({"discount": "1/2", "transitions": rows}))
    certificate = mdp.certify(mdp.compare(*mdp.load_all(paths), "state-action"))
    claim = mdp.verify(certificate, paths).claim
    assert re.search(r"a\.json. holds under the float reading, .* 0.6666666666666667 as 2/3", claim)


def test_random_rows_are_not_mistaken_for_fractions():
    rng = random.Random(2)
    rows = [RANDOM_ROW, ["0.8474337369372327", "0.15256626306276733"]]
    rows += [[p, 1 - p + 3e-16] for p in (rng.random() for _ in range(500))]
    for row in rows:
        message = refusal(chain, row)
        assert "normalize=True" in message and "looks like" not in message


@pytest.mark.parametrize("row", [RANDOM_ROW, [0.5, 0.4], [0.333, 0.666], [2, 5], [1, -1e-17]])
def test_advice_on_a_row_works_wherever_a_row_is_taken(row):
    kernel, policy, paid = chain([1, 0]), [row, row], {"x": 1}
    for call in (
        lambda **o: chain(row, **o),
        lambda **o: Kernel.from_matrix([row, [0, 1]], **o),
        lambda **o: Kernel.from_matrices({"a": [row, [0, 1]]}, **o),
        lambda **o: kernel.matrix(policy=policy, **o),
        lambda **o: mdp.evaluate(kernel, np.array(policy), paid, **o),
        lambda **o: mdp.evaluate(kernel, ["a", "a"], paid, start=row, **o),
        lambda **o: mdp.trajectory(kernel, ["x", "a", "x"], policy, start=row, **o),
        lambda **o: mdp.recover(kernel, kernel, policy, **o),
    ):
        assert follow(call)


@pytest.mark.parametrize("call", [mdp.regions, mdp.state_region, mdp.state_action_region])
def test_no_option_is_advised_where_there_is_none(call):
    assert "=" not in refusal(call, chain([1, 0]), [RANDOM_ROW, RANDOM_ROW])


def test_columns_that_sum_to_one_are_named():
    matrix = np.array([[0.25, 1], [0.75, 0]])
    message = refusal(Kernel.from_matrices, {"go": matrix})
    assert 'columns of "go" sum to 1' in message and "normalize" not in message
    assert Kernel.from_matrices({"go": matrix.T}).probability(0, "go", 1) == F(3, 4)


def test_many_repairs_make_one_note():
    counts = {s: {"a": {s: 0.5, 0 if s else 1: 0.49 if s else 0.3}} for s in range(9000)}
    (note,) = Kernel(counts, normalize=True).notes
    assert "9,000 rows" in note and 'is 0.12, at state "0"' in note
    rounded = {q: {"a": [f"{1 / q:.6f}", f"{1 - 1 / q:.6f}"] + [0] * 48} for q in range(50, 100)}
    (note,) = Kernel(rounded, snap="1e-6").notes
    assert "(94 entries in all). The largest change is" in note
