"""`group`, against comparing every pair."""

import itertools
import json
import random
from fractions import Fraction as F

import identification_checks as checks
import oracle
import pytest

from exactmdp import EquivalenceClass, InputError, Kernel, OutOfBudget, compare, example, group
from exactmdp.identifiability import grouping
from exactmdp.tuning import TUNING


def family(rng):
    """Coarse kernels on one space, so that every kind of equivalence occurs, and their kin."""
    kernels = []
    for seed in range(14):
        rows = [oracle.random_row(rng, 2, 3) for _ in range(3)]
        P = Kernel({0: {"a": rows[0], "b": rows[1]}, 1: {"c": rows[2]}}, "1/2")
        kin = EquivalenceClass(P, rng.choice(["state-action", "transition"]))
        kernels += [P, kin.sample(seed)]
    rng.shuffle(kernels)
    return kernels


@pytest.mark.parametrize("rewards", ["transition", "state-action", "state"])
@pytest.mark.parametrize("collide", [False, True])
def test_groups_are_the_classes(monkeypatch, rewards, collide):
    if collide:
        monkeypatch.setattr(TUNING, "whole_invariant_states", 0)
        monkeypatch.setattr(grouping, "_enclosures", lambda *_: itertools.repeat((0, 1)))
    kernels = family(random.Random(1))
    same = compare if rewards == "state" else checks.equivalent
    expected = {}
    for k, Q in enumerate(kernels):
        first = next((j for j in expected if same(kernels[j], Q, rewards)), k)
        expected.setdefault(first, []).append(str(k))
    assert group(kernels, rewards).groups == tuple(map(tuple, expected.values()))
    assert 1 < len(expected) < len(set(kernels))


def test_comparisons_are_linear_in_the_kernels(monkeypatch):
    rng, calls = random.Random(2), []
    tables = [
        {s: {a: oracle.random_row(rng, 3, 99, True) for a in "ab"} for s in range(3)}
        for _ in range(30)
    ]
    kernels = [EquivalenceClass(Kernel(t, "9/10")).sample(k) for k in range(2) for t in tables]
    monkeypatch.setattr(TUNING, "whole_invariant_states", 0)
    find = grouping.find_value_map
    monkeypatch.setattr(grouping, "find_value_map", lambda *given: calls.append(1) or find(*given))
    assert group(kernels).groups == tuple((str(k), str(k + 30)) for k in range(30))
    assert len(calls) == 30


def test_large_kernels_are_sorted_by_estimates():
    def ring(restart, chance):
        rows = [{x % 1100: 1 - chance, restart: chance} for x in range(1101)]
        rows[restart] = {restart: 1}
        return Kernel({s: {"on": rows[s + 1], "back": rows[s - 1]} for s in range(1100)}, "1/2")

    chances = [F(1, 10), F(1, 10) + F(1, 10**30), F(1, 5)]
    kernels = [ring(restart, chance) for restart in (3, 9) for chance in chances]
    assert group(kernels).groups == (("0", "3"), ("1", "4"), ("2", "5"))


def test_labels_decide_and_one_discount_serves_all():
    Q = example("3.9-q")
    table = {s: {a: dict(Q.row(s, a)) for a in "ba"} for s in "10"}
    assert group({"q": Kernel(table), "p": example("3.9-p")}).groups == (("q", "p"),)


@pytest.mark.parametrize(
    ("kernels", "message"),
    [
        (lambda P: [], "no kernels"),
        (lambda P: P, "expected kernels"),
        (lambda P: ["p.json"], "expected a Kernel"),
        (lambda P: [P.replace(discount=None)], "no discount"),
        (lambda P: {"p": P, "x": P.with_discount("1/2")}, "p has 4/5 and x has 1/2"),
        (lambda P: {"p": P, "x": example("taxicab").replace(discount=None)}, "only x has"),
    ],
)
def test_bad_input(kernels, message):
    with pytest.raises(InputError, match=message):
        group(kernels(example("3.9-p")))


def test_the_budget():
    with pytest.raises(OutOfBudget):
        group([example("3.9-p"), example("3.9-q")], timeout=0)


def test_the_command(run):
    for name in ("3.9-p", "5.4-p", "3.9-q"):
        run("example", name, "-o", f"{name}.json")
    files = ["3.9-p.json", "5.4-p.json", "3.9-q.json", "--discount", "4/5"]
    found = json.loads(run("group", *files, "--json").stdout)
    assert found["groups"] == [["3.9-p.json", "3.9-q.json"], ["5.4-p.json"]]
    assert run("group", *files).stdout.startswith("2 state-action classes among 3 kernels")
    assert run("group").exit_code == 2
