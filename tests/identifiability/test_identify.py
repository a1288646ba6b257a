"""`identify` under state-action rewards, against linear programs that know nothing of graphs."""

import json
import pickle
import random
from fractions import Fraction as F

import identification_checks as checks
import oracle
import pytest
from flint import fmpq, fmpq_mat

from exactmdp import InputError, Kernel, OutOfBudget, compare, example, formats, identify
from exactmdp.algebra.lp import Constraint, Program
from exactmdp.algebra.numbers import primitive
from exactmdp.identifiability import polytope
from exactmdp.orbit import free_pairs as support
from exactmdp.tuning import TUNING, tuned


def whole_program(P):
    """Q(i,x) >= 0 and H 1 = 0 over all n^2 entries of H, with each constraint's scale."""
    n, signs, scales = len(P.states), [], []
    for i, row in enumerate(checks.stack(P)):
        A = checks.levers(P, i)
        for x in range(n):
            *factors, constant, scale = primitive([*A.values(), F(row.get(x, 0)), F(1)])
            signs.append(Constraint({s * n + x: a for s, a in zip(A, factors)}, -constant))
            scales.append(scale)
    sums = [Constraint(dict.fromkeys(range(s * n, s * n + n), 1), 0, True) for s in range(n)]
    with tuned(exact_pivoting_work=float("inf")):
        return Program(n * n, signs + sums), signs, scales, sums


def by_linear_programs(P):
    """Return every probability's range, and the dimension that the constant ones leave."""
    program, signs, scales, sums = whole_program(P)
    ranges = []
    for sign, scale in zip(signs, scales):
        low = program.minimize(sign.row).value
        high = -program.minimize({j: -a for j, a in sign.row.items()}).value
        ranges.append(((low - sign.bound) / scale, (high - sign.bound) / scale))
    size = len(P.states) ** 2
    fixed = [sign for sign, (low, high) in zip(signs, ranges) if low == high] + sums
    matrix = fmpq_mat([[fmpq(c.row.get(j, 0)) for j in range(size)] for c in fixed])
    return ranges, size - matrix.rank()


def test_example_3_9():
    found = identify(example("3.9-p"), dimension=True, bounds=True)
    assert (found.identified, found.dimension, found.ambient_dimension) == (False, 2, 4)
    assert found.bounds["0"]["a"]["0"] == (F(15, 46), 1)
    assert pickle.loads(pickle.dumps(found)) == found


def test_the_taxicab_has_full_dimension_despite_its_zero():
    found = identify(example("taxicab"), dimension=True, discount="9/10")
    assert (found.dimension, found.ambient_dimension) == (6, 16)


def test_the_graph_agrees_with_linear_programs():
    rng = random.Random(1)
    kinds, dimensions = [], set()
    for _ in range(90):
        P = checks.sparse_kernel(rng, rng.randint(1, 4), lazy=rng.choice([0, 0.5]))
        found = identify(P, dimension=True, bounds=True)
        ranges, dimension = by_linear_programs(P)
        assert [(r.low, r.high) for r in found.bounds_evidence().ranges] == ranges
        assert (found.dimension, found.identified) == (dimension, dimension == 0)
        checks.check_bounds(P, found.bounds_evidence())
        kinds.append(found.cause and found.cause.kind)
        dimensions.add(dimension)
    assert min(map(kinds.count, [None, "restart", "common", "pocket"])) >= 3
    assert dimensions >= {0, 1, 2, 3, 4, 6, 12}


@pytest.mark.parametrize("window", [3, 1 << 14])
def test_the_bitsets_follow_the_definition(monkeypatch, window):
    monkeypatch.setattr(support, "_WINDOW", window)
    rng = random.Random(window)
    kinds = []
    for _ in range(300):
        P = checks.sparse_kernel(rng, rng.randint(2, 9), rng.randint(2, 4), rng.random())
        found, pairs = identify(P, dimension=True), checks.free_pairs(P)
        columns = support.Support(P, support.Budget()).free_columns()
        assert {(s, x) for s in columns for x in columns[s]} == pairs
        assert (found.dimension, found.identified) == (len(pairs), not pairs)
        if pairs:
            assert found.alternative != P
            offset = list(enumerate(found.value_map.offset))
            assert checks.member(P, offset) == checks.stack(found.alternative)
        kinds.append(found.cause and found.cause.kind)
    assert min(map(kinds.count, [None, "common", "pocket"])) >= 15


def test_the_alternative_is_equivalent_visible_and_short():
    rng = random.Random(2)
    for _ in range(40):
        P = Kernel(oracle.random_kernel(rng, rng.randint(2, 4), 2, 6, positive=True), "9/10")
        Q = identify(P).alternative
        assert checks.equivalent(P, Q)
        assert checks.worst_row(P, Q) >= F(1, 20)
        assert max(row[2] for row in Q.rows) <= 1000


def test_a_faint_common_successor_gives_way_to_a_pocket():
    tiny = F(1, 10**30)
    P = Kernel({0: {"a": [1 - tiny, tiny]}, 1: {"a": [0, 1], "b": ["1/2", "1/2"]}}, "1/2")
    Q = identify(P).alternative
    assert checks.equivalent(P, Q) and checks.worst_row(P, Q) > F(1, 10)


def test_each_bound_is_attained_by_a_kernel_that_compare_accepts():
    P = Kernel(oracle.random_kernel(random.Random(3), 3, positive=True), "9/10")
    bounds = identify(P, bounds=True).bounds_evidence()
    for found in bounds.ranges:
        for value, proof in zip((found.low, found.high), found.proofs):
            rows = iter(checks.member(P, bounds.members[proof.member]))
            table = {
                s: {a: {P.states[x]: p for x, p in next(rows).items()} for a in P.actions[s]}
                for s in P.states
            }
            Q = Kernel(table, P.discount)
            assert compare(P, Q) and checks.stack(Q)[found.row].get(found.column, 0) == value


@pytest.mark.parametrize("blur", [0, F(1, 10**30)])
def test_bounds_that_floats_guide_are_proved(blur):
    table = oracle.random_kernel(random.Random(4), 7, 3, total=9)
    for row in (row for s in table.values() for row in s.values()):
        row[:] = [p * (1 - 7 * blur) + blur for p in row]
    P = Kernel(table, "99/100")
    found = identify(P, bounds=["s0", ("s3", "a")])
    checks.check_bounds(P, found.bounds_evidence())
    assert any(r.low < r.high for r in found.bounds_evidence().ranges)


def test_named_places():
    P = example("taxicab").with_discount("9/10")
    whole = identify(P, bounds=True).bounds
    part = identify(P, bounds=[("C", "radio", "A"), "B", ["A", "stand"]]).bounds
    radio = {"radio": {"A": whole["C"]["radio"]["A"]}}
    assert part == {"A": {"stand": whole["A"]["stand"]}, "B": whole["B"], "C": radio}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bounds": [("0", "z")]}, 'unknown action "z"'),
        ({"bounds": [("0", "a", "0", "0")]}, "1 to 3 labels"),
        ({"bounds": ("0", "a")}, "not a bare tuple"),
        ({"bounds": "01"}, "bounds is True, or a list"),
        ({"rewards": "state"}, '"state-action" or "transition"'),
    ],
)
def test_bad_requests(options, message):
    with pytest.raises(InputError, match=message):
        identify(example("3.9-p"), **options)


def lazy_ring(n, back):
    """Every state but 0 can stay put under every action."""
    table = {s: {"on": {s: 0.5, (s + 1) % n: 0.5}, "back": {s: 0.5} | back(s)} for s in range(n)}
    return Kernel(table | {0: {"on": {1: 1}, "back": {n - 1: 1}}}, "9/10")


def test_long_rings():
    n = 1500
    assert identify(lazy_ring(n, lambda s: {s - 1: 0.5}))
    P = lazy_ring(n, lambda s: {s: 1})
    found = identify(P, dimension=True)
    assert found.cause.kind == "pocket" and found.dimension == (n - 2) * (n - 3) // 2
    assert compare(P, found.alternative)


def test_a_small_class_in_a_large_model_gets_small_programs():
    n = 1500
    table = {s: {"on": {(s + 1) % n: 1}, "back": {(s - 1) % n: 1}} for s in range(n)}
    P = Kernel(table | {7: {"on": {8: 1}, "back": {6: 0.5, 8: 0.5}}}, "1/2")
    found = identify(P, dimension=True, bounds=[(7, "back"), (6, "on", 7)])
    assert found.dimension == 1 and found.bounds["7"]["back"]["8"] == (0, F(1, 2))
    assert found.bounds["6"]["on"]["7"] == (F(3, 4), 1)


def test_too_much_is_refused(monkeypatch):
    with pytest.raises(OutOfBudget, match="name the states, rows or entries"):
        identify(lazy_ring(1500, lambda s: {s: 1}), bounds=True)
    with pytest.raises(OutOfBudget, match="ran out"):
        identify(example("3.9-p"), bounds=True, timeout=0)
    monkeypatch.setattr(polytope, "MAX_COEFFICIENTS", 10)
    with pytest.raises(OutOfBudget, match="coefficients"):
        identify(example("3.9-p"), bounds=True)


def test_the_command(run, write):
    run("example", "3.9-p", "-o", "p.json")
    plain = run("identify", "p.json", "--dimension", "--entry", 0, "a", 0)
    assert plain.exit_code == 0 and plain.stdout.startswith("not identified")
    assert "dimension 2" in plain.stdout and "15/46" in plain.stdout
    found = json.loads(run("identify", "p.json", "--bounds", "--dimension", "--json").stdout)
    assert (found["identified"], found["dimension"], found["ambient_dimension"]) == (False, 2, 4)
    assert found["bounds"]["0"]["a"] == {"0": ["15/46", "1"], "1": ["0", "31/46"]}
    assert run("compare", "p.json", write("q.json", found["alternative"])).exit_code == 0
    assert run("identify", "p.json", "--row", 0, "z").exit_code == 2
    assert run("identify", "p.json", "--bounds", "--timeout", 0).exit_code == 3


@pytest.mark.parametrize("size", ["4x4", "8x8"])
def test_frozen_lake_is_identified(size):
    import gymnasium

    lake = formats.from_gymnasium(gymnasium.make("FrozenLake-v1", map_name=size), discount="9/10")
    found = identify(lake, dimension=True, bounds=["6"])
    assert found.identified and found.alternative is None and found.dimension == 0
    assert all(r.low == r.high for r in found.bounds_evidence().ranges)


def test_a_restart_hides_the_grid():
    assert identify(example("gridworld"))
    P = example("restart-p")
    found = identify(P, dimension=True)
    assert (found.dimension, found.cause.kind, found.cause.successor) == (240, "restart", "r0c0")
    assert checks.member(P, list(enumerate(found.value_map.offset))) == checks.stack(
        found.alternative
    )


def test_bounds_with_many_actions(monkeypatch):
    monkeypatch.setattr(TUNING, "exact_pivoting_work", -1)
    rng = random.Random(8)
    table = {s: {a: oracle.random_row(rng, 3, positive=True) for a in range(12)} for s in range(3)}
    P = Kernel(table, "9/10")
    found = identify(P, bounds=True).bounds_evidence()
    assert [(r.low, r.high) for r in found.ranges] == by_linear_programs(P)[0]
    checks.check_bounds(P, found)
