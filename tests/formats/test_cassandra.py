"""Cassandra's format."""

import random
from fractions import Fraction as F
from itertools import product

import pytest

from exactmdp import InputError, Kernel, load, solve

PREAMBLE = "discount : 0.5 # half\nvalues: reward\nstates: dry wet\nactions: L R\n"


def test_every_form_of_entry(write):
    text = """start: wet
    T: * uniform
    T: L identity   T:L:wet 0.25
    0.75
    T: R : 0 reset
    R: * : * : * -1
    R: R : wet 3 3"""
    wanted = Kernel(
        {"dry": {"L": [1, 0], "R": [0, 1]}, "wet": {"L": [0.25, 0.75], "R": [0.5, 0.5]}},
        "1/2",
        rewards={"dry": {"L": -1, "R": -1}, "wet": {"L": -1, "R": 3}},
    )
    assert load(write("m.mdp", PREAMBLE + text)) == wanted


def test_costs_are_minimized(write):
    text = "discount: 0.5 values: cost states: 1 actions: 2 T: * identity R: 0 1 R: 1:*:*:* 4"
    assert solve(load(write("m.mdp", text))).values["0"] == 2


def test_a_reward_on_arrival_holds_for_other_kernels_too(write):
    model = load(write("m.mdp", PREAMBLE + "T: * identity\nR: * : * : * 1\nR: * : * : wet 5"))
    assert model.rewards["dry"]["L"] == {"dry": 1, "wet": 5}


def test_it_is_recognised_without_its_extension(write):
    assert load(write("m.txt", PREAMBLE + "T: * identity\n")).states == ("dry", "wet")


@pytest.mark.parametrize("seed", range(20))
def test_the_last_entry_wins(write, seed):
    rng, size = random.Random(seed), 3
    tables = {key: dict.fromkeys(product(range(size), repeat=3), 0) for key in "TR"}
    lines = ["states: 3 actions: 3 T: * : * : * 0"]
    for _ in range(12):
        key, depth = rng.choice("TR"), rng.randint(1, 3)
        fields = [rng.choice(["*", 0, 1, 2]) for _ in range(depth)]
        values = {rest: rng.randint(0, 3) for rest in product(range(size), repeat=3 - depth)}
        lines.append(f"{key}: {' : '.join(map(str, fields))} {' '.join(map(str, values.values()))}")
        for place in tables[key]:
            if all(field in ("*", k) for field, k in zip(fields, place)):
                tables[key][place] = values[place[depth:]]
    lines.append("T: * : * : 0 1  R: 0 : 0 : 0 9")
    tables["T"] |= {(a, s, 0): 1 for a in range(size) for s in range(size)}
    tables["R"][0, 0, 0] = 9
    model = load(write("m.mdp", "\n".join(lines)), normalize=True)
    for (a, s, t), weight in tables["T"].items():
        total = sum(tables["T"][a, s, x] for x in range(size))
        assert model.probability(s, a, t) == F(weight, total)
        assert model.rewards[str(s)][str(a)].get(str(t), 0) == tables["R"][a, s, t]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("observations: 2\nT: * identity", "line 5: this is a partially observed"),
        ("T: L identity", 'no "T:" covers the action "R"'),
        ("T: * identity\nT: L : dry : wet 0.5", 'line 6: state "dry", action "L": .* sum to 3/2'),
        ("T: *\n1 0\n0", "line 5: expected 4 numbers, found 3"),
        ("T: * : damp uniform", 'line 5: unknown state "damp"'),
        ("T: 2 identity", "line 5: there is no action 2"),
        ("T: * : * reset", 'line 5: "reset" needs'),
        ("T: * identity\nR: L : dry : wet x", "line 6: .* not a number"),
        ("T: * identity\nQ: 1", "line 6: expected"),
        ("T: * identity\nR: L :", "line 6: expected at most"),
        ("states: 3", "line 5: .* twice"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(write, text, message):
    with pytest.raises(InputError, match=message):
        load(write("m.mdp", PREAMBLE + text))


@pytest.mark.parametrize("sizes", ["3000000 actions: 1", "10000 actions: 1"])
def test_wildcards_cannot_pass_the_limits(write, sizes):
    with pytest.raises(InputError, match="limit"):
        load(write("m.mdp", f"states: {sizes} T: * uniform"))
