"""`compare --all-discounts`, against sympy on the definition of G."""

import json
import pickle
import random
from fractions import Fraction as F

import identification_checks as checks
import oracle
import pytest
import sympy
from sympy.polys.matrices import DomainMatrix

from exactmdp import EquivalenceClass, Kernel, OutOfBudget, compare, example
from exactmdp.equivalence import discounts
from exactmdp.tuning import TUNING

g = sympy.Symbol("g")
FIELD = sympy.QQ.frac_field(g)


def by_sympy(P, Q):
    """Return None for always, else the roots in (0, 1) of the numerators of G_P - G_Q."""

    def G(kernel):
        rows, starts = sympy.Matrix(kernel.matrix()), kernel.space.starts
        base = rows[list(starts[:-1]), :]
        gaps = rows - base[list(kernel.space.owners), :]
        left, right = (
            DomainMatrix.from_Matrix(m).convert_to(FIELD)
            for m in (gaps, sympy.eye(base.rows) - g * base)
        )
        return left * right.inv()

    tops = [entry.numer for line in (G(P) - G(Q)).to_list() for entry in line if entry]
    if not tops:
        return None
    divisor = sympy.Poly(sympy.gcd_list([top.as_expr() for top in tops]), g)
    return sorted({float(root) for root in divisor.real_roots() if 0 < root < 1})


def found(P, Q):
    result = compare(P, Q, all_discounts=True)
    return None if result.always else [gamma.approx for gamma in result.discounts]


def test_example_3_9(run):
    for name in "pq":
        run("example", f"3.9-{name}", "-o", f"{name}.json")
    plain = run("compare", "p.json", "q.json", "--all-discounts")
    assert plain.exit_code == 0 and "gamma = 4/5 only" in plain.stdout.splitlines()[0]
    document = json.loads(run("compare", "p.json", "q.json", "--all-discounts", "--json").stdout)
    assert document["always"] is False
    assert [gamma["interval"] for gamma in document["discounts"]] == [["4/5", "4/5"]]
    result = compare(example("3.9-p"), example("3.9-q"), all_discounts=True)
    assert pickle.loads(pickle.dumps(result)) == result


@pytest.mark.parametrize("mixtures", [1, 2])
def test_random_pairs(monkeypatch, mixtures):
    """A single mixture has many false roots, all of which must be rejected."""
    monkeypatch.setattr(TUNING, "discount_mixtures", mixtures)
    rng = random.Random(mixtures)
    kinds = []
    for trial in range(24):
        n = rng.randint(2, 3)
        table = oracle.random_kernel(rng, n, 2, total=rng.choice([1, 3]), positive=trial % 2)
        P = Kernel(table, F(rng.randint(1, 9), 10))
        other = {s: {a: oracle.random_row(rng, n, 2) for a in table[s]} for s in table}
        Q = EquivalenceClass(P).sample(trial) if trial % 2 else Kernel(other)
        expected = by_sympy(P, Q)
        assert found(P, Q) == (expected and pytest.approx(expected))
        kinds.append(expected and len(expected))
    assert min(map(kinds.count, [None, [], 1])) >= 3


@pytest.mark.parametrize("gap", [0, F(1, 10**30)])
def test_an_irrational_discount(gap):
    """Q moves mass one way at the choice, and twice as much the other way two steps later."""
    table = {0: {"a": {3: 1}, "b": {1: 1}}, 1: {"go": {2: 1}}, 2: {"go": {3: 1}}, 3: {"go": {3: 1}}}
    choice = {"a": {3: 1}, "b": {1: F(3, 4) - gap, 2: gap, 3: F(1, 4)}}
    P, Q = Kernel(table), Kernel(table | {0: choice, 2: {"go": {1: 0.5, 3: 0.5}}})
    assert found(P, Q) == found(Q, P) == pytest.approx(by_sympy(P, Q))
    result = compare(P, Q, all_discounts=True)
    assert [gamma.polynomial for gamma in result.discounts] == ([] if gap else [(-1, 0, 2)])
    assert ("no discount" if gap else "2 gamma^2 - 1") in str(result)


def test_a_tiny_change_removes_the_discount():
    P = Kernel(oracle.random_kernel(random.Random(5), 25, 3, 400, positive=True), "9/10")
    Q = EquivalenceClass(P).sample()
    assert compare(P, Q, all_discounts=True).discounts == (F(9, 10),)
    table = oracle.from_kernel(Q)
    table["s3"]["a"][0] += F(1, 10**30)
    table["s3"]["a"][1] -= F(1, 10**30)
    assert found(P, Kernel(table)) == []


def ring(n, restart, change=None):
    def row(x):
        return {x % n: F(9, 10), restart: F(1, 10)} if x % n != restart else {restart: 1}

    return Kernel({s: {"on": row(s + 1), "back": row(s - 1)} for s in range(n)} | (change or {}))


def test_large_pairs_that_the_structure_decides():
    n = 1200
    assert found(ring(n, 0), ring(n, 9)) is None
    assert found(ring(n, 0), ring(n, 0, {5: {"on": {6: 0.9, 0: 0.1}, "back": {4: 1}}})) == []
    cycle = {s: {"on": {(s + 1) % n: 1}, "back": {(s - 1) % n: 1}} for s in range(n)}
    assert found(Kernel(cycle), ring(n, 0)) == found(ring(n, 0), Kernel(cycle)) == []
    with pytest.raises(OutOfBudget, match="limit is 1,000"):
        found(ring(n, 0), ring(n, 0, {5: {"on": {6: 1}, "back": {4: 1}}}))


def test_members_with_zeros_keep_their_discount(monkeypatch):
    monkeypatch.setattr("exactmdp.orbit.free_pairs._WINDOW", 3)
    rng, moved = random.Random(6), 0
    for _ in range(60):
        P = checks.sparse_kernel(rng, rng.randint(2, 6), lazy=rng.random())
        Q = EquivalenceClass(P).sample()
        result = compare(P, Q, all_discounts=True)
        assert result.always or P.gamma in result.discounts
        moved += P != Q and not result.always
    assert moved >= 15


def test_equal_changes_along_the_base_policy_need_no_graph(monkeypatch):
    monkeypatch.setattr(discounts, "Support", None)
    table = {0: {"a": {0: "1/2", 1: "1/2"}, "b": {1: 1}}, 1: {"a": {1: 1}}}
    shifted = {0: {"a": {0: 1}, "b": {0: "1/2", 1: "1/2"}}, 1: {"a": {0: "1/2", 1: "1/2"}}}
    altered = table | {0: {"a": {0: 1}, "b": {1: 1}}}
    P = Kernel(table)
    for other, expected in ((shifted, None), (altered, [])):
        assert found(P, Kernel(other)) == by_sympy(P, Kernel(other)) == expected
