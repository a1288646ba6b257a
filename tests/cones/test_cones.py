"""Cones and regions, against the definitions, Fourier-Motzkin elimination and the slow solver."""

import json
import pickle
import random
from fractions import Fraction as F
from itertools import islice
from math import gcd

import oracle
import pytest
from elimination_oracle import included, region_rows, solvable

from benchmarks import state_families as families
from exactmdp import Cone, InputError, Kernel, OutOfBudget, example, regions
from exactmdp.budget import Budget
from exactmdp.cones import points, state_action_region, state_region

GAMMA = F(9, 10)


def still(labels):
    return Kernel({s: {"stay": {s: 1}} for s in labels}, GAMMA)


def check_cone(cone, rows):
    """The cone is that of the rows, with nothing to spare, and its interior is where it says."""
    own = cone.inequalities
    assert included(own, rows) and included(rows, own)
    assert all(gcd(*row) == 1 for row in own)
    assert not any(included(own[:k] + own[k + 1 :], [row]) for k, row in enumerate(own))
    point = cone.interior.data
    assert all(oracle.dot(row, point) > 0 for row in cone.facets)
    assert not any(oracle.dot(row, point) for row in cone.equations)
    assert cone.interior in cone


def random_rows(rng, n):
    return [[rng.randint(-1, 2) for _ in range(n)] for _ in range(rng.randint(0, 7))]


def test_random_cones():
    rng, dimensions, answers = random.Random(1), set(), set()
    for _ in range(120):
        n = rng.randint(1, 3)
        P, first, second = still("xyz"[:n]), random_rows(rng, n), random_rows(rng, n)
        cone, other = Cone.from_inequalities(P, first), Cone.from_inequalities(P, second)
        check_cone(cone, first)
        dimensions.add(cone.dimension)
        inside, outside = included(first, second), included(second, first)
        assert (cone <= other, cone >= other) == (inside, outside)
        assert (cone == other, cone < other) == (inside and outside, inside and not outside)
        answers.add((inside, outside))
        point = [rng.randint(-1, 1) for _ in range(n)]
        assert (point in cone) == all(oracle.dot(row, point) >= 0 for row in first)
        mirrored = Cone.from_inequalities(still("xyz"[:n][::-1]), [row[::-1] for row in first])
        assert mirrored == cone and hash(mirrored) == hash(cone)
    assert dimensions == {0, 1, 2, 3} and len(answers) == 4


def test_walls_that_only_touch_a_cone_are_dropped():
    sides = [(1, 0, 1), (-1, 0, 1), (0, 1, 1), (0, -1, 1)]
    touching = [(x, y, 2) for x in (1, -1) for y in (1, -1)]
    assert set(Cone.from_inequalities(still("xyz"), touching + sides).facets) == set(sides)


def small_kernels(count):
    rng = random.Random(2)
    tables = (families.listed(families.degenerate_pair(rng, 4)[1]) for _ in range(10 * count))
    return islice((table for table in tables if 1 < len(oracle.policies(table)) <= 12), count)


def test_every_policy_of_degenerate_kernels():
    thin = 0
    for table in small_kernels(25):
        P, full = Kernel(table, GAMMA), set()
        for policy in oracle.policies(table):
            rows, region = region_rows(table, GAMMA, policy), state_region(P, policy)
            check_cone(region, rows)
            assert region.optimal == oracle.optimal(table, GAMMA, region.interior)[1]
            if solvable([row for row in rows if any(row)]):
                full.add(region)
            thin += region.dimension < len(table)
        found = list(regions(P))
        assert len(found) == len(full) and set(found) == full
        assert all(region == state_region(P, region.policy) for region in found)
    assert thin > 20


def test_the_regions_around_a_reward():
    rng, sizes = random.Random(3), set()
    for table in small_kernels(25):
        P, reward = Kernel(table, GAMMA), {s: rng.choice([0, 0, 1]) for s in table}
        best = oracle.optimal(table, GAMMA, reward)[1]
        wanted = {r for r in regions(P) if all(r.policy[s] in best[s] for s in table)}
        assert set(regions(P, reward=reward)) == wanted == {r for r in regions(P) if reward in r}
        sizes.add(len(wanted))
    assert {1, 2} <= sizes


@pytest.mark.parametrize(("n", "count"), [(3, 6), (6, 62)])
def test_generic_kernels_with_two_actions(n, count):
    """n generic walls cut n - 1 dimensions into 2^n - 2 cells."""
    found = regions(Kernel(families.dense(random.Random(4), n, 2), GAMMA))
    assert len(found) == count == len({tuple(region.policy.values()) for region in found})


def test_many_actions_have_their_facets_in_pairs():
    table = families.listed(families.dense(random.Random(5), 4, 4))
    found = {tuple(r.policy.items()): r for r in regions(Kernel(table, GAMMA))}
    for region in found.values():
        for facet, (s, a) in zip(region.facets, region.walls, strict=True):
            beyond = found[tuple({**region.policy, s: a}.items())]
            assert tuple(-x for x in facet) in beyond.facets
    for region in islice(found.values(), 3):
        check_cone(region, region_rows(table, GAMMA, region.policy))


def test_a_region_far_thinner_than_a_double():
    gap = F(1, 10**5000)
    rows = {
        "a": ["1/2", 0, "1/2"],
        "b": [F(1, 4) + gap, F(1, 4), F(1, 2) - gap],
        "c": [0, "1/2", "1/2"],
    }
    P = Kernel({"x": rows, "y": {"a": [0, 1, 0]}, "z": {"a": [0, 0, 1]}}, GAMMA)
    found = regions(P)
    assert sorted(region.policy["x"] for region in found) == ["a", "b", "c"]
    assert all(region.optimal["x"] == {region.policy["x"]} for region in found)
    assert len(str(found)) < 3000


def test_example_5_4():
    P, Q = example("5.4-p"), example("5.4-q")
    assert set(regions(P)) == set(regions(Q))
    (tie,) = regions(P, {"0": "a", "1": "b"})
    assert (tie.dimension, tie.inequalities) == (1, ((1, -1), (-1, 1)))
    assert all(tie < region for region in regions(P))
    assert not regions(P, tie.policy, {"0": 1}) and regions(P, tie.policy, {"0": 1, "1": 1})


def test_state_action_regions():
    rng = random.Random(6)
    for table in small_kernels(12):
        P, policy = Kernel(table, GAMMA), rng.choice(oracle.policies(table))
        region = state_action_region(P, policy)
        assert region.interior in region and region < region.closure and {} not in region
        assert region.dimension == len(P.rows) == len(region.facets) + len(table)
        for _ in range(12):
            reward = {s: {a: rng.randint(0, 1) + (a == policy[s]) for a in table[s]} for s in table}
            best = oracle.optimal(table, GAMMA, reward)[1]
            assert (reward in region) == all(best[s] == {policy[s]} for s in table)
            assert (reward in region.closure) == all(policy[s] in best[s] for s in table)


def test_corollary_a_2():
    policy = {"0": "b", "1": "a"}
    for name, same in (("3.9", True), ("5.4", False)):
        first, second = (state_action_region(example(f"{name}-{k}"), policy) for k in "pq")
        assert (first == second) == same


def test_the_stream_starts_at_once_and_never_ends_silently():
    P = Kernel(families.copies(25)[0], GAMMA)
    assert regions(P)[1].dimension == 50 and regions(P)[:2][1] == regions(P)[1]
    assert (len(regions(P).take(2).found), regions(P).take(2).complete) == (2, False)
    assert regions(example("5.4-p")).take(2).complete
    late = regions(P, timeout=0)
    assert not late.complete
    for read in (list, len):
        with pytest.raises(OutOfBudget):
            read(late)


def test_regions_pickle_and_print():
    found = regions(example("5.4-p"), progress=lambda _: None)
    assert len(found) == 2 and list(pickle.loads(pickle.dumps(found))) == list(found)
    assert "r(0) >= r(1)" in str(found) and "dimension 2 of 2" in found[0]._repr_html_()


def test_bad_input():
    P = example("5.4-p")
    for call in [
        lambda: regions(P, reward={"0": {"a": 1}}),
        lambda: regions(P, {"0": {"a": "1/2", "b": "1/2"}, "1": "a"}),
        lambda: regions(P.replace(discount=None)),
        lambda: regions(P, timeout=-1),
        lambda: [1, 2, 3] in regions(P)[0],
        lambda: {"0": {"a": 1}} in regions(P)[0],
        lambda: regions(P)[0] <= regions(still("xy"))[0],
        lambda: Cone.from_inequalities(P, [[1, 0]], "transition"),
    ]:
        with pytest.raises(InputError):
            call()
    with pytest.raises(OutOfBudget, match="1,000 states"):
        regions(still(map(str, range(1001))))


def test_the_command(run, write):
    run("example", "5.4-p", "-o", "p.json")
    done = run("regions", "p.json")
    assert (done.exit_code, done.stdout.split(" of")[0]) == (0, "2 full-dimensional regions")
    paid = write("r.json", {"1": 1})
    found = json.loads(run("regions", "p.json", "--reward", paid, "--json").stdout)
    (region,) = found["regions"]
    assert found["complete"] and region["policy"] == {"0": "b", "1": "b"}
    assert (region["inequalities"], region["interior"]) == ([["-1", "1"]], {"0": "0", "1": "1"})
    tie = write("pi.json", {"0": "a", "1": "b"})
    assert "r(0) = r(1)" in run("regions", "p.json", "--policy", tie).stdout
    assert "does not contain" in run("regions", "p.json", "--policy", tie, "--reward", paid).stdout
    assert run("regions", "p.json", "--reward", write("sa.json", {"0": {"a": 1}})).exit_code == 2


@pytest.mark.parametrize(
    ("options", "count", "status"),
    [([], 30, 0), (["--limit", 30], 30, 0), (["--limit", 29], 29, 3), (["--timeout", 0], 0, 3)],
)
def test_the_command_streams_and_says_whether_it_finished(run, write, options, count, status):
    table = families.dense(random.Random(4), 5, 2)
    model = write("p.json", {"discount": GAMMA, "transitions": table})
    done = run("regions", model, "--json", *options)
    found = json.loads(done.stdout)
    assert (len(found["regions"]), found["complete"], done.exit_code) == (count, not status, status)
    assert found["states"] == list(table)
    done = run("regions", model, *options)
    assert (done.stdout.count("\nRegion "), done.exit_code) == (count, status)
    assert ("incomplete" in done.stdout) == bool(status)


def test_rows_in_the_span_of_a_relation_need_no_program_of_their_own(monkeypatch):
    find, calls = points.find_point, []
    monkeypatch.setattr(points, "find_point", lambda *x: calls.append(x) or find(*x))
    rng = random.Random(3)
    for _ in range(20):
        flat = [(*rng.choices(range(-9, 10), k=3), 0) for _ in range(30)]
        rows = rng.sample([*flat, (1, 2, 3, 1), (0, 0, -1, 5)], 32)
        calls.clear()
        point, weights = points.relative_interior(4, rows, Budget())
        assert len(calls) <= 4 and len(weights) == 30 and min(weights.values()) > 0
        assert not any(sum(w * rows[i][j] for i, w in weights.items()) for j in range(4))
        assert all((points.inner(row, point) > 0) != (i in weights) for i, row in enumerate(rows))


def test_a_reward_paid_once_is_said_to_be_scaled(run, write):
    table = {"s": {"go": {"goal": 1}, "wait": {"s": 1}}, "goal": {}}
    model = write("p.json", {"discount": 0.5, "P": table, "R": {"s": 3, "goal": 4}})
    shown = run("regions", model, "--reward", model, "--terminal-reward", "once")
    assert 'at "goal" this one is scaled by 1 - gamma' in shown.stderr
