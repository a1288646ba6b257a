"""The exact LP layer, against substitution in Fractions and against z3."""

import random
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction

import pytest
import z3

from exactmdp.algebra.elimination import Elimination
from exactmdp.algebra.lp import (
    Constraint,
    Infeasible,
    Optimal,
    Program,
    Unbounded,
    guess,
    simplex,
)
from exactmdp.algebra.lp.constraints import ConstraintSystem
from exactmdp.algebra.lp.outcomes import proves
from exactmdp.algebra.rows import ScaledVector
from exactmdp.budget import Budget
from exactmdp.errors import OutOfBudget
from exactmdp.tuning import TUNING, tuned

METHODS = pytest.mark.parametrize("method", ["pivot", "guess"])


def program_by(method, *arguments):
    with tuned(exact_pivoting_work=float("inf") if method == "pivot" else -1):
        return Program(*arguments)


def times(row, x):
    return sum(entry * x[j] for j, entry in row.items())


def check(outcome, size, constraints, objective):
    """Duality makes each kind of evidence a complete proof of its answer."""

    def feasible(x, scale):
        gaps = [(times(c.row, x) - scale * c.bound, c.equality) for c in constraints]
        return all(gap == 0 if equality else gap >= 0 for gap, equality in gaps)

    def combined(y):
        assert all(w >= 0 or c.equality for w, c in zip(y, constraints, strict=True))
        used = [(w, c) for w, c in zip(y, constraints) if w]
        left = [sum(w * c.row.get(j, 0) for w, c in used) for j in range(size)]
        return left, sum(w * c.bound for w, c in used)

    if isinstance(outcome, Infeasible):
        left, right = combined(outcome.farkas)
        assert not any(left) and right > 0
        return
    assert outcome.point.denominator > 0 and feasible(*outcome.point)
    if isinstance(outcome, Unbounded):
        assert feasible(outcome.ray, 0) and times(objective, outcome.ray) < 0
        return
    left, right = combined(outcome.dual.fractions())
    assert left == [objective.get(j, 0) for j in range(size)]
    assert right == outcome.value == times(objective, outcome.point.fractions())


def random_row(rng, size, blur=1):
    """Coarse entries, so that ties abound; with `blur`, ties are broken far below a double."""
    columns = rng.sample(range(size), rng.randint(0, size))
    return {j: rng.randint(-2, 2) * blur + (blur > 1) * rng.randint(-1, 1) for j in columns}


def random_constraints(rng, size, blur=1):
    return [
        Constraint(random_row(rng, size, blur), rng.choice([0, 0, -1, -2, 1]) * blur, equality)
        for equality in rng.choices([False, True], [9, 1], k=rng.randint(0, 3 * size + 1))
    ]


@METHODS
@pytest.mark.parametrize("blur", [1, 10**30])
def test_degenerate_programs_with_changing_objectives(method, blur):
    rng = random.Random(1)
    kinds = []
    for _ in range(120):
        size = rng.randint(0, 6)
        constraints = random_constraints(rng, size, blur)
        program = program_by(method, size, constraints)
        for _ in range(3):
            objective = random_row(rng, size, blur)
            outcome = program.minimize(objective)
            check(outcome, size, constraints, objective)
            kinds.append(type(outcome))
    assert min(map(kinds.count, [Optimal, Infeasible, Unbounded])) > 25


def test_feasibility_agrees_with_z3():
    rng = random.Random(2)
    x = z3.RealVector("x", 4)
    for _ in range(40):
        constraints = random_constraints(rng, 4)
        solver = z3.Solver()
        for row, bound, equality, _ in constraints:
            solver.add(times(row, x) == bound if equality else times(row, x) >= bound)
        infeasible = isinstance(Program(4, constraints).minimize({}), Infeasible)
        assert infeasible == (solver.check() == z3.unsat)


@METHODS
def test_beales_cycling_example(method):
    rows = [{0: -1, 1: 32, 2: 4, 3: -36}, {0: -1, 1: 24, 2: 1, 3: -6}]
    constraints = [*(Constraint({j: 1}) for j in range(4)), *map(Constraint, rows)]
    program = program_by(method, 4, [*constraints, Constraint({2: -1}, -1)])
    assert program.minimize({0: -3, 1: 80, 2: -2, 3: 24}).value == -5


@METHODS
@pytest.mark.parametrize("width", [1, 0, -1])
def test_a_cone_far_thinner_than_a_double(method, width):
    big = 10**5000
    constraints = [Constraint({0: big, 1: -big}, 1), Constraint({0: -big, 1: big + width}, 1)]
    constraints.append(Constraint({1: 1}))
    outcome = program_by(method, 2, constraints).minimize({})
    check(outcome, 2, constraints, {})
    assert isinstance(outcome, Optimal) == (width > 0)


@pytest.mark.parametrize("cap", [None, -1])
def test_a_large_sparse_fit(cap):
    """Least absolute deviations from data that fit to within 10^-30."""
    rng = random.Random(3)
    free, count, big = 20, 160, 10**30
    truth = [rng.randint(-9, 9) for _ in range(free)]
    constraints = []
    for i in range(count):
        row = {j: rng.randint(1, 99) * big for j in rng.sample(range(free), 4)}
        target = times(row, truth) + rng.randint(-5, 5)
        constraints.append(Constraint({**row, free + i: big}, target))
        constraints.append(Constraint({j: -e for j, e in row.items()} | {free + i: big}, -target))
    objective = dict.fromkeys(range(free, free + count), 1)
    if cap:
        constraints.append(Constraint(dict.fromkeys(objective, cap)))
    outcome = Program(free + count, constraints).minimize(objective)
    check(outcome, free + count, constraints, objective)
    assert isinstance(outcome, Infeasible) if cap else 0 < outcome.value < Fraction(1000, big)


@pytest.mark.parametrize("bad", [None, [0, 1], [2, 3]])
def test_a_missing_singular_or_wrong_guess_is_survived(monkeypatch, bad):
    monkeypatch.setattr(guess.Guesser, "_run", lambda *_: bad)
    box = [Constraint({0: 1}), Constraint({0: -1}, -1), Constraint({1: 1})]
    program = program_by("guess", 2, [*box, Constraint({0: -1, 1: -1}, -3)])
    assert program.minimize({0: -1, 1: -2}).value == -6


def test_elimination_with_a_dense_core():
    rng = random.Random(4)
    rows = [{j: rng.randint(1, 9) for j in range(30)} for _ in range(30)]
    rows += [{j: rng.randint(1, 9) for j in {i, *rng.sample(range(50), 2)}} for i in range(30, 50)]
    right = [rng.randint(-9, 9) for _ in rows]
    factors = Elimination(rows)
    x, scale = factors.solve(right)
    assert [times(row, x) for row in rows] == [scale * entry for entry in right]
    y, scale = factors.solve_transposed(right)
    left = [sum(w * row.get(j, 0) for w, row in zip(y, rows)) for j in range(50)]
    assert left == [scale * entry for entry in right]


def test_false_evidence_is_refused():
    constraints = [Constraint({0: 1}, 1), Constraint({0: -1}, -3)]
    system, best = ConstraintSystem(1, constraints), Program(1, constraints).minimize({0: 1})
    assert proves(best, system, {0: 1})
    for false in [
        replace(best, value=Fraction(2)),
        replace(best, point=ScaledVector((2,), 1)),
        Optimal(Fraction(3), ScaledVector((3,), 1), ScaledVector((0, -1), 1)),
        Infeasible((1, 1)),
        Infeasible((-1, -1)),
        Infeasible((1, 0)),
        Unbounded(best.point, (-1,)),
    ]:
        assert not proves(false, system, {0: 1})


@METHODS
def test_the_budget_stops_a_program_that_stays_usable(method):
    program = program_by(method, 1, [Constraint({0: 2}, 1)])
    with pytest.raises(OutOfBudget):
        program.minimize({0: 1}, Budget(0))
    assert program.minimize({0: 1}).value == Fraction(1, 2)


def test_an_unknown_variable_is_refused():
    with pytest.raises(IndexError):
        Program(1, [Constraint({-1: 1})])
    with pytest.raises(IndexError):
        Program(1, []).minimize({1: 1})


def test_small_programs_do_not_import_numpy():
    code = (
        "import sys; from exactmdp.algebra.lp import *;"
        "Program(12, [Constraint({j: 1}, j) for j in range(12)]).minimize({0: 1});"
        "sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], timeout=60).returncode == 0


@pytest.mark.parametrize("blur", [1, 10**30])
def test_blocks_that_few_constraints_link(blur):
    rng = random.Random(5)
    blocks, kinds = [(0, 4), (2,), (5, 1, 3)], []
    for _ in range(40):
        constraints = random_constraints(rng, 6, blur)[: rng.randint(0, 3)]
        for block in blocks:
            for row, bound, equality, _ in random_constraints(rng, len(block), blur):
                moved = {block[j]: entry for j, entry in row.items()}
                constraints.append(Constraint(moved, min(bound, 0), equality))
        program = program_by("guess", 6, constraints, blocks)
        for objective in (random_row(rng, 6, blur) for _ in range(3)):
            outcome = program.minimize(objective)
            check(outcome, 6, constraints, objective)
            kinds.append(type(outcome))
    assert min(map(kinds.count, [Optimal, Infeasible, Unbounded])) > 5


@pytest.mark.parametrize("blur", [1, 10**30])
def test_lazy_rows_change_no_answer(blur):
    rng, kinds = random.Random(7), set()
    for _ in range(60):
        constraints = [
            c._replace(lazy=rng.random() < 0.7) for c in random_constraints(rng, 4, blur)
        ]
        program = program_by("guess", 4, constraints)
        for objective in (random_row(rng, 4, blur) for _ in range(3)):
            outcome = program.minimize(objective)
            check(outcome, 4, constraints, objective)
            kinds.add(type(outcome))
    assert len(kinds) == 3


def test_a_violated_lazy_row_needs_no_exact_pivot(monkeypatch):
    monkeypatch.setattr(simplex, "minimize", None)
    cuts = [Constraint({0: -1, 1: -k}, -k * k - 1, lazy=True) for k in range(1, 9)]
    program = program_by("guess", 2, [Constraint({0: 1}), Constraint({1: 1}), *cuts])
    assert program.minimize({0: -1}).value == program.minimize({1: -1}).value == -2


def test_refinement_magnifies_a_violation_far_below_its_row(monkeypatch):
    """Exact pivots would also get there, but on a large program they take minutes."""
    monkeypatch.setattr(simplex, "minimize", None)
    big = 10**30
    constraints = [Constraint({j: 1}) for j in range(3)]
    constraints += [Constraint({0: big, 1: big}, 1), Constraint({1: big, 2: big}, 2)]
    assert program_by("guess", 3, constraints).minimize({0: 2, 1: 3, 2: 2}).value == Fraction(
        5, big
    )


def test_an_interior_point_start(monkeypatch):
    monkeypatch.setattr(TUNING, "interior_point_variables", 0)
    rng = random.Random(6)
    for _ in range(40):
        constraints, objective = random_constraints(rng, 5), random_row(rng, 5)
        check(program_by("guess", 5, constraints).minimize(objective), 5, constraints, objective)
