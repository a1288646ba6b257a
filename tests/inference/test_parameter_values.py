"""The values of a parameter that fit observed actions, held against solving at sample values."""

import json
import random
from fractions import Fraction as F

import oracle
import pytest

from exactmdp import InputError, Kernel, confirm

BRIDGE = {
    "bank": {"cross": {"gold": "1 - p", "river": "p"}, "walk": {"town": 1}},
    **{state: {"rest": {state: 1}} for state in ("gold", "river", "town")},
}


def choices(*pairs, **more):
    """Each pair is what the town pays, beside 1 at the gold, and the actions seen at the bank."""
    tasks = {str(k): {"gold": 1, "town": pay} for k, (pay, _) in enumerate(pairs)}
    observed = {str(k): {"bank": seen} for k, (_, seen) in enumerate(pairs)}
    return {"tasks": tasks, "observed": observed, **more}


def spans(result):
    return [(v.low, v.high, v.low_included, v.high_included) for v in result.values]


@pytest.mark.parametrize(
    ("pairs", "expected"),
    [
        ([("13/16", "cross"), ("6/7", "walk")], [(F(1, 7), F(3, 16), True, True)]),
        ([("1/2", ["cross", "walk"]), (0, "cross")], [(F(1, 2), F(1, 2), True, True)]),
        ([(1, "cross")], [(0, 0, True, True)]),
        ([(0, "walk")], [(1, 1, True, True)]),
        ([(0, "cross")], [(0, 1, True, True)]),
        ([("3/4", "cross"), ("1/4", "walk")], []),
    ],
)
@pytest.mark.parametrize("minimize", [False, True])
def test_choices_bound_the_slip(pairs, expected, minimize):
    model, data = Kernel(BRIDGE, "9/10", parameters={"p": [0, 1]}), choices(*pairs)
    if minimize:
        data["tasks"] = {t: {s: -F(x) for s, x in r.items()} for t, r in data["tasks"].items()}
    result = confirm(model.replace(minimize=minimize), tasks=data)
    assert spans(result) == expected and bool(result) == bool(expected)


@pytest.mark.parametrize("seed", range(12))
def test_a_value_is_listed_exactly_when_it_fits(seed):
    rng = random.Random(seed)
    first = oracle.random_kernel(rng, 4, total=2)
    second = {s: {a: oracle.random_row(rng, 4, 2) for a in first[s]} for s in first}

    def mixed(entry):
        return {
            s: {a: list(map(entry, first[s][a], second[s][a])) for a in first[s]} for s in first
        }

    def optimal(p, reward):
        return oracle.optimal(mixed(lambda x, y: x + p * (y - x)), F(3, 4), reward)[1]

    model = Kernel(mixed(lambda x, y: f"{x} + p*({y - x})"), "3/4", parameters={"p": [0, 1]})
    tasks = {t: {s: rng.randrange(3) for s in first} for t in "tuv"}
    truth = F(rng.randrange(5), 4)
    seen = {t: {s: min(x) for s, x in optimal(truth, r).items()} for t, r in tasks.items()}
    found = confirm(model, tasks={"tasks": tasks, "observed": seen}).values
    ends = [x for v in found for end in (v.low, v.high) for x in end.interval]
    near = [x + d for x in ends for d in (0, F(1, 10**12), -F(1, 10**12)) if 0 <= x + d <= 1]
    for p in {F(k, 12) for k in range(13)}.union(near):
        fits = all(a in optimal(p, tasks[t])[s] for t in tasks for s, a in seen[t].items())
        listed = any(
            v.low < p < v.high
            or (v.low == p and v.low_included)
            or (v.high == p and v.high_included)
            for v in found
        )
        assert fits == listed, p


def test_a_discount_of_0_is_no_model_and_terminal_states_may_pay_once():
    rows = {"x": {"now": {"small": 1}, "later": {"y": 1}}, "y": {"go": {"z": 1}}}
    rows |= {"z": {"go": {"big": 1}}, "small": {}, "big": {}}
    model = Kernel(rows, "g", parameters={"g": [0, 1]})
    data = {"tasks": {"t": {"small": 1, "big": 2}}, "terminal_reward": "once"}
    (impatient,) = confirm(model, tasks=data | {"observed": {"t": {"x": "now"}}}).values
    assert (impatient.low, impatient.low_included) == (0, False)
    assert impatient.high.polynomial == (-1, 0, 2) and impatient.high_included
    (patient,) = confirm(model, tasks=data | {"observed": {"t": {"x": "later"}}}).values
    assert (patient.low, patient.high, patient.high_included) == (impatient.high, 1, True)
    assert confirm(model, set="g=1", tasks=data | {"observed": {"t": {"x": "later"}}})


@pytest.mark.parametrize("minimize", [False, True])
def test_a_parameter_in_the_tasks_may_be_unbounded(minimize):
    model = Kernel(BRIDGE, "9/10", parameters={"p": [0, 1], "c": [None, None]})
    model, data = model.replace(minimize=minimize), choices(("c", "cross" if minimize else "walk"))
    result = confirm(model, tasks=data, set={"p": "1/4"})
    assert spans(result) == [(F(3, 4), None, True, False)]
    assert "3/4 <= c." in str(result)
    with pytest.raises(InputError, match="one parameter"):
        confirm(model, tasks=data)
    assert confirm(model, tasks=choices((0, "cross"))).parameter == "p"


def test_the_command(run, write):
    model = write("m.json", {"parameters": {"p": [0, 1]}, "discount": "1/2", "transitions": BRIDGE})
    words = (
        "confirm",
        model,
        "--tasks",
        write("t.json", choices(("13/16", "cross"), ("6/7", "walk"))),
    )
    (found,) = json.loads(run(*words, "--json").stdout)["values"]
    assert found["low"]["interval"] == ["1/7", "1/7"] and found["high_included"]
    assert "1/7 <= p <= 3/16" in run(*words).stdout
    assert [run(*words, "--set", f"p={p}").exit_code for p in ("1/7", "1/8")] == [0, 1]
    assert "--set" in run("confirm", model, "--planner", "unused").stderr
