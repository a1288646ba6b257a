"""`identify` under transition rewards, against condition (iii) of Theorem 4.2 solved directly."""

import json
import random
from fractions import Fraction as F

import identification_checks as checks
import oracle
import pytest

from exactmdp import Kernel, example, identify
from exactmdp.algebra.linear import first_estimate


def hidden_by_solving(P):
    table = oracle.from_kernel(P)

    def unseen(u):
        best = oracle.optimal(table, P.gamma, {u: 1})[1]
        return all(best[s] == set(table[s]) for s in table)

    return tuple(u for u in table if len(table[u]) == 1 and unseen(u))


def proved(P):
    found = identify(P, "transition", dimension=True)
    checks.check_hidden(P, found.hidden_rows)
    return found


def test_example_4_5(run):
    run("example", "4.5-p", "-o", "p.json")
    options = ["--rewards", "transition", "--discount", "1/2", "--bounds", "--dimension"]
    found = json.loads(run("identify", "p.json", *options, "--json").stdout)
    assert (found["identified"], found["hidden"], found["dimension"]) == (False, ["1"], 1)
    assert found["bounds"]["1"]["c"] == {"0": ["0", "1"], "1": ["0", "1"]}
    assert found["bounds"]["0"]["a"]["0"] == ["1/2", "1/2"]
    assert "row of state 1 could be any" in run("identify", "p.json", *options).stdout


def test_choices_everywhere_and_one_state_are_identified():
    assert identify(example("3.9-p"), "transition")
    found = identify(Kernel({0: {"a": [1]}}, "1/2"), "transition", bounds=True)
    assert found.identified and found.bounds == {"0": {"a": {"0": (1, 1)}}}


def test_random_layers_against_the_theorem():
    """Paths of equal length that meet again hide a state which the graph alone cannot."""
    rng = random.Random(1)
    gates = mixed = 0
    for _ in range(80):
        widths = [rng.choice([1, 2, 2]) for _ in range(rng.randint(2, 5))]
        layers = [[f"{t}.{k}" for k in range(width)] for t, width in enumerate(widths)]
        table = {}
        for t, layer in enumerate(layers):
            for s in layer:
                after = layers[(t + 1 + (rng.random() < 0.1)) % len(layers)]
                rows = [oracle.random_row(rng, len(after), 2) for _ in range(rng.choice([1, 1, 2]))]
                table[s] = {a: dict(zip(after, row)) for a, row in enumerate(rows)}
        P = Kernel(table, "2/3")
        found = proved(P)
        assert found.hidden == hidden_by_solving(P)
        assert found.dimension == len(found.hidden) * (len(P.states) - 1)
        if found.hidden:
            assert found.alternative != P and checks.equivalent(P, found.alternative, "transition")
        gates += bool(found.hidden_rows.vectors)
        mixed += bool(found.hidden and found.hidden_rows.probes)
    assert min(gates, mixed) >= 10


@pytest.mark.parametrize("gap", [0, F(1, 10**30)])
def test_a_cancellation_that_floats_cannot_see(gap):
    table = {0: {"a": {1: 1}, "b": {2: 1}}, 1: {"go": {3: 1}}, 2: {"go": {3: 1 - gap, 2: gap}}}
    tail = {s: {"go": {s - 1: 0.5, min(s + 1, 299): 0.5}} for s in range(4, 300)}
    found = proved(Kernel(table | {3: {"go": {4: 1}}} | tail, "9/10"))
    assert len(found.hidden) == (0 if gap else 297)


def test_a_symmetric_walk_hides_its_middle():
    table = {s: {"go": {max(s - 1, 0): 0.5, min(s + 1, 200): 0.5}} for s in range(201)}
    P = Kernel(table | {"start": {"left": {40: 1}, "right": {160: 1}}}, "9/10")
    assert proved(P).hidden == ("100",)


def test_a_long_tail_is_visible_however_faintly():
    n = 3000
    table = {s: {"go": {s - 1: 0.3, s + 1: 0.3, min(s + 2, n): 0.4}} for s in range(1, n - 1)}
    ends = {n - 1: {"go": {n: 1}}, n: {"go": {n: 1}}}
    found = proved(Kernel({0: {"stay": {0: 1}, "go": {1: 1}}} | table | ends, "1/2"))
    assert found.identified and not found.hidden_rows.vectors


def test_a_chain_of_diamonds_needs_only_local_vectors():
    table = {"end": {"go": {"end": 1}}}
    for k in range(60):
        table[f"fork{k}"] = {"l": {f"l{k}": 1}, "r": {f"r{k}": 1}}
        table |= {f"{side}{k}": {"go": {f"join{k}": 1}} for side in "lr"}
        table[f"join{k}"] = {"go": {f"fork{k + 1}" if k < 59 else "end": 1}}
    found = proved(Kernel(table, "9/10"))
    assert set(found.hidden) == {"end", *(f"join{k}" for k in range(60))}
    assert max(len(h[0]) for _, h in found.hidden_rows.vectors) == 4


def test_an_alternative_for_a_terminal_state_is_a_valid_file(run, write):
    table = {"s": {"a": {"end": 1}, "b": {"end": 1}}, "end": {}}
    write("p.json", {"discount": "1/2", "transitions": table})
    for rewards in ("state-action", "transition"):
        found = json.loads(run("identify", "p.json", "--rewards", rewards, "--json").stdout)
        write("q.json", found["alternative"])
        assert run("compare", "p.json", "q.json", "--rewards", rewards).exit_code == 0


def test_a_gate_can_be_a_state_with_a_choice():
    n = 2000
    line = {s: {"a": {s + 1: 1}, "b": {s + 1: 1}} for s in range(1, n)} | {n: {"go": {n: 1}}}
    P = Kernel({0: {"a": {1: 1}, "b": {"z": 1}}, "z": {"go": {2: 1}}} | line, "9/10")
    found = proved(P)
    assert found.hidden == (str(n),) and [len(h[0]) for _, h in found.hidden_rows.vectors] == [4]


@pytest.mark.parametrize("discount", ["9/10", "9999/10000"])
def test_many_absorbing_states(discount):
    rng, n = random.Random(2), 400
    table = {s: {"stay": {s: 1}} for s in range(0, n, 4)}
    for s in sorted(set(range(n)) - set(table)):
        rows = (zip(rng.sample(range(n), 2), oracle.random_row(rng, 2, s, True)) for _ in "ab")
        table[s] = dict(zip("ab", map(dict, rows)))
    entered = {x for s in table for row in table[s].values() for x in row if x != s}
    found = proved(Kernel(table, discount))
    assert set(found.hidden) == {str(s) for s in range(0, n, 4) if s not in entered}


@pytest.mark.parametrize("gamma", [F(1, 2), F(999, 1000)])
def test_a_model_in_stages_is_estimated_in_one_pass(monkeypatch, gamma):
    monkeypatch.setattr(first_estimate, "_iterated", None)
    rng, n = random.Random(3), 8
    rows = [[0] * s + rng.choices(range(1, 4), k=n - s) for s in range(n)]
    P = Kernel({s: {"go": [F(x, sum(row)) for x in row]} for s, row in enumerate(rows)}, gamma)
    g = [rng.randint(-99, 99) for _ in range(n)]
    system = [[(s == t) - gamma * P.matrix()[t][s] for t in range(n)] for s in range(n)]
    numerators, denominator, error = first_estimate.first_estimate(P.rows, gamma, g)
    exact = oracle.solve(system, [[F(x)] for x in g])
    assert sum(abs(F(x, denominator) - y) for x, (y,) in zip(numerators, exact)) <= error < 1e-3
