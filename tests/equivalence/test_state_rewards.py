"""State-reward equivalence: every verdict against two oracles, and its evidence substituted."""

import json
import pickle
import random
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from fractions import Fraction as F

import oracle
import pytest
from elimination_oracle import brute_force_equivalent
from state_proof_checks import check_proof, sparse

import exactmdp
from benchmarks import state_families as families
from benchmarks.state_families import listed, mix
from benchmarks.z3_oracle import z3_equivalent
from exactmdp import Kernel, compare, example
from exactmdp.algebra.linear import resolvent
from exactmdp.budget import Budget
from exactmdp.equivalence.state import compare_state, procedure, trials
from exactmdp.equivalence.state.base import base_policy
from exactmdp.equivalence.state.proof import Cut, Leaf, Split
from exactmdp.errors import OutOfBudget
from exactmdp.orbit.invariants import invariant_rows
from exactmdp.solving.optimizer import Optimizer
from exactmdp.tuning import TUNING

GAMMA = F(9, 10)


@pytest.fixture(params=["probing", "searching"])
def either_way(request, monkeypatch):
    """Without the probes, every difference has to be found by pruning or by the search."""
    if request.param == "searching":
        monkeypatch.setattr(TUNING, "state_probes", False)


def decided(P, Q, gamma=GAMMA):
    """Compare two tables, and confirm the evidence without exactmdp."""
    result = compare(Kernel(P, gamma), Kernel(Q, gamma), "state", timeout=30)
    P, Q = listed(P), listed(Q)
    if witness := result.witness:
        assert result.verdict == "different" and witness.reward.kind == "state"
        found = [oracle.optimal(K, gamma, witness.reward)[1][witness.state] for K in (P, Q)]
        assert found == [witness.first, witness.second] and witness.first != witness.second
    elif result.proof:
        check_proof(result.proof, P, Q, gamma)
    else:
        assert result.verdict == "equivalent" and oracle.state_action_equivalent(P, Q, gamma)
    return result


def parts(result):
    return [part for block in result.proof.rest.blocks for part in block.parts]


def leaves(result):
    return [node for part in parts(result) for node in part.tree if isinstance(node, Leaf)]


def sinks(labels):
    return {x: {"stay": {x: 1}} for x in labels}


def kind(result):
    if result.proof is None:
        return result.verdict
    return "searched" if isinstance(result.proof.rest, Split) else "pruned"


@pytest.mark.parametrize(
    ("decider", "most_states", "count"), [(z3_equivalent, 5, 110), (brute_force_equivalent, 3, 90)]
)
def test_degenerate_pairs_against_an_oracle(decider, most_states, count):
    rng, kinds = random.Random(most_states), Counter()
    for _ in range(count):
        P, Q = families.degenerate_pair(rng, most_states)
        gamma = rng.choice([F(1, 2), GAMMA])
        result = decided(P, Q, gamma)
        assert bool(result) == decider(listed(P), listed(Q), gamma), (P, Q, gamma)
        kinds[kind(result)] += 1
    assert kinds["different"] > count / 5 and kinds["searched"] > count / 5 and kinds["pruned"]


def test_degenerate_pairs_without_probes(monkeypatch):
    monkeypatch.setattr(TUNING, "state_probes", False)
    monkeypatch.setattr(trials, "allowed_checks", lambda _: 0)
    rng = random.Random(7)
    kinds = Counter(kind(decided(*families.degenerate_pair(rng, 6))) for _ in range(150))
    assert kinds["different"] > 30 and kinds["searched"] > 20


def test_example_5_4():
    P, Q = example("5.4-p"), example("5.4-q")
    for gamma in ("1/1000", "1/2", "999/1000"):
        results = compare(P, Q, "all", discount=gamma)
        assert [r.verdict for r in results.values()] == ["different", "different", "equivalent"]
    assert len(leaves(decided(*families.copies(1)))) == 2


def test_state_action_equivalence_is_enough():
    result = compare(example("3.9-p"), example("3.9-q"), "state")
    assert result.proof is None and result.L[0] == (F(11, 10), F(-1, 10))


def choice(**rows):
    """One state chooses among distributions over three absorbing states."""
    return {"s": {a: dict(zip("xyz", map(F, row.split()))) for a, row in rows.items()}} | sinks(
        "xyz"
    )


CORNERS = {"a": "1 0 0", "b": "0 1 0", "c": "0 0 1"}


@pytest.mark.parametrize(
    ("first", "second", "equivalent"),
    [
        ("1/2 1/2 0", "1/3 2/3 0", True),  # on the same edge
        ("1/3 1/3 1/3", "1/2 1/4 1/4", True),  # both inside
        ("1/2 1/2 0", "1/3 1/3 1/3", False),  # never the only optimal action, yet it tells
        ("1/2 1/2 0", "0 1/2 1/2", False),
        ("1 0 0", "0 1 0", False),  # a duplicate of different actions
        ("1 0 0", "1/2 1/2 0", False),
    ],
)
def test_actions_that_are_optimal_only_in_a_tie(either_way, first, second, equivalent):
    P, Q = choice(**CORNERS, d=first), choice(**CORNERS, d=second)
    assert bool(decided(P, Q)) == bool(decided(Q, P)) == equivalent


def test_duplicate_actions_are_pruned_one_at_a_time():
    P, Q = (
        {s: rows | {"c": rows["a"], "d": rows["a"]} for s, rows in K.items()}
        for K in families.copies(1)
    )
    assert sorted(step.row for step in decided(P, Q).proof.pruned) == [2, 3, 6, 7]


def test_models_without_a_choice_are_all_equivalent():
    P = {"x": {"a": {"y": 1}, "b": {"y": 1}}, "y": {"stay": {"y": 1}}}
    Q = {"x": {"a": {"x": 1}, "b": {"x": 1}}, "y": {"stay": {"x": 1}}}
    assert decided(P, Q) and decided(sinks("x"), sinks("x"))


def test_opposite_parallel_walls_differ(either_way):
    P, Q = families.parallel(4)
    assert not decided(P, Q | {"s2": {"a": Q["s2"]["b"], "b": Q["s2"]["a"]}})


@pytest.mark.parametrize("amount", [F(1, 10**30), F(1, 10**5000)])
def test_a_tiny_difference(either_way, amount):
    P = families.dense(random.Random(1), 3, 2)
    assert not decided(P, families.nudged(P, "s1", "a1", "s0", "s2", amount))


@pytest.mark.parametrize("actions", [2, 3])
def test_a_state_that_keeps_its_walls_but_is_revisited(either_way, actions):
    P = families.dense(random.Random(2), 16, actions)
    rows = {a: mix(F(1, 10**30), P["s5"]["a0"], row) for a, row in P["s5"].items()}
    assert not decided(P, P | {"s5": rows})


@pytest.mark.parametrize("pair", [families.parallel(3), families.ring(2)])
def test_both_ways_of_solving_a_leaf_give_one_proof(monkeypatch, pair):
    expected = decided(*pair).proof
    monkeypatch.setattr(TUNING, "leaf_feedback_rank", 0)
    monkeypatch.setattr(TUNING, "leaf_states_per_rank", 100)
    assert decided(*pair).proof == expected


def test_a_tiny_difference_that_changes_nothing():
    P, _ = families.copies(2)
    assert decided(P, families.nudged(P, "c1.0", "a", "c1.0", "c1.1"))


def fan_of(count, dent=0):
    """Actions on a parabola, whose regions are a fan. A dent moves only the walls of one."""
    points = {f"a{k}": (F(k, 4 * count), F(k * k, 4 * count * count)) for k in range(count)}
    points["a7"] = (points["a7"][0], points["a7"][1] + dent)
    return {"s": {a: {"x": u, "y": v, "z": 1 - u - v} for a, (u, v) in points.items()}} | sinks(
        "xyz"
    )


def test_a_difference_in_one_thin_region_of_many(either_way):
    assert not decided(fan_of(14), fan_of(14, F(1, 10**30)))


def test_one_broken_stage_in_a_long_cycle(either_way):
    P, Q = families.stages(12, (9, 8), (8, 7))
    assert not decided(P, families.nudged(Q, "t7.1", "to0", "t8.0", "t8.1"))


def test_one_broken_bet_among_too_many_regions_to_list(either_way):
    P, Q = families.ring(20)
    Q = families.nudged(Q, "p0", "b11", "x0.0", "x0.1")
    assert compare(Kernel(P, GAMMA), Kernel(Q, GAMMA), "state", timeout=20).verdict == "different"


@pytest.mark.parametrize(
    ("pair", "blocks", "regions"),
    [
        (families.copies(4), 4, 8),
        (families.copies(3, F(1, 10)), 3, 6),
        (families.core_and_decisions(4, 3, actions=3), 3, 9),
        (families.parallel(6), 1, 2),
        (families.stages(4), 4, 8),
        (families.stages(4, (9, 8), (8, 7)), 1, 8),
        (families.stages(3, (9, 8, 7), (8, 7, 6)), 1, 9),
        (families.ring(4), 1, 16),
    ],
)
def test_each_family_reduces_as_documented(pair, blocks, regions):
    result = decided(*pair)
    assert (len(result.proof.rest.blocks), len(leaves(result))) == (blocks, regions)


def test_mixtures_leave_state_action_equivalent_kernels():
    result = decided(*families.mixtures(5))
    assert kind(result) == "pruned" and len(result.proof.pruned) == 5


def test_a_wall_that_is_no_facet_may_move():
    """The diagonals of a rectangle turn when it is stretched, but its normal fan stays."""

    def rectangle(width):
        corners = {f"a{i}{j}": (i * width, F(j, 4)) for i in (0, 1) for j in (0, 1)}
        rows = {a: {"x": u, "y": v, "z": 1 - u - v} for a, (u, v) in corners.items()}
        return {"s": rows} | sinks("xyz")

    result = decided(rectangle(F(1, 4)), rectangle(F(1, 2)))
    assert any(len(row[0]) > 1 for leaf in leaves(result) for row in leaf.first)


def test_an_outside_choice_sees_a_rescaled_one(either_way):
    def table(hit):
        inner = {"a": mix(hit, {"x": 1}, {"y": 1}), "b": mix(hit, {"y": 1}, {"x": 1})}
        return {"top": {"in": {"s": 1}, "out": {"z": 1}}, "s": inner} | sinks("xyz")

    assert decided(table(F(9, 10)), table(F(4, 5))).witness.state == "top"


def test_a_long_chain_is_probed_before_g_is_computed(monkeypatch):
    """The first actions stay put, which makes G look cheap; the base policy does not take them."""

    def chain(hit):
        ahead = {k: mix(hit, {(k + 1) % 40: 1}, {(k + 2) % 40: 1}) for k in range(40)}
        return Kernel({k: {"stay": {k: 1}, "go": row} for k, row in ahead.items()}, GAMMA)

    monkeypatch.setattr(procedure, "base_policy", lambda P, _: tuple(range(1, 80, 2)))
    monkeypatch.delattr(procedure, "invariant_rows")
    assert compare(chain(F(9, 10)), chain(F(4, 5)), "state").verdict == "different"


def test_labels_are_matched_whatever_their_order():
    P, Q = families.stages(3)
    shuffled = {s: dict(reversed(Q[s].items())) for s in reversed(Q)}
    assert compare(Kernel(P, GAMMA), Kernel(shuffled, GAMMA), "state")


@pytest.mark.parametrize("pair", [families.stages(23, (9, 8)), families.copies(22, F(1, 10))])
def test_sparse_and_dense_invariants_agree(monkeypatch, pair):
    table = pair[0] | {"far": {"a": {"far": 1}, "b": {next(iter(pair[0])): 1}}}
    P = Kernel(table, GAMMA)
    base = base_policy(P, P)
    found = []
    for dense in (True, False):
        monkeypatch.setattr(resolvent, "is_dense", lambda *_, dense=dense: dense)
        found += invariant_rows([P], base, Budget())
    assert found[0] == found[1] and sparse(found[0][-1]) != sparse(found[0][-2])


def test_the_proof_checks_can_fail():
    P, Q = families.stages(3, (9, 8), (8, 7))
    proof = decided(P, Q).proof
    (block,) = proof.rest.blocks
    part, *others = block.parts
    cut = next(node for node in part.tree if isinstance(node, Cut))
    skewed = Cut((cut.weights[0], (1, 1000), 1))
    trees = [part.tree[:-1], tuple(skewed if node is cut else node for node in part.tree)]
    for kept in [others, *([replace(part, tree=tree), *others] for tree in trees)]:
        rest = replace(proof.rest, blocks=(replace(block, parts=tuple(kept)),))
        with pytest.raises(AssertionError):
            check_proof(replace(proof, rest=rest), listed(P), listed(Q), GAMMA)


class AfterRegions(Budget):
    """A budget that ends when the search reports this many regions."""

    def check(self, status=""):
        if status.endswith(": 40"):
            raise OutOfBudget("the budget ran out")


def test_running_out_says_what_was_covered():
    P, Q = (Kernel(table, GAMMA) for table in families.ring(20))
    result = compare_state(P, Q, AfterRegions())
    assert (result.verdict, result.proof) == ("undecided", None)
    assert "blocks done: 0 of 1; regions done in a part of size 20: 40" in result.reason
    with pytest.raises(OutOfBudget):
        bool(result)


def test_results_pickle_and_repeat():
    P, Q = (Kernel(table, GAMMA) for table in families.ring(4))
    result = compare(P, Q, "state")
    assert pickle.loads(pickle.dumps(result)).proof == result.proof == compare(P, Q, "state").proof


def files(write, pair):
    return [write(f"{n}.json", {"discount": GAMMA, "transitions": t}) for n, t in zip("pq", pair)]


def test_the_command_says_why(run, write):
    done = run("compare", *files(write, families.copies(3)), "--rewards", "state")
    assert done.exit_code == 0 and "3 blocks" in done.stdout and "6 regions" in done.stdout
    done = run("compare", *files(write, families.mixtures(3)), "--rewards", "state")
    assert done.exit_code == 0 and "Set aside 3 actions" in done.stdout
    done = run("compare", *files(write, families.copies(1)), "--rewards", "state", "--json")
    part = {"states": ["c0.0", "c0.1"], "regions": 2, "cuts": 2}
    assert json.loads(done.stdout)["results"][0]["proof"]["blocks"][0]["parts"] == [part]


def test_the_command_exits_3_when_undecided(run, write):
    done = run("compare", *files(write, families.ring(30)), "--rewards", "state", "--timeout", 0.1)
    assert done.exit_code == 3 and done.stdout.startswith("undecided")


def test_hand_sized_work_imports_no_numpy():
    code = (
        "import sys, exactmdp as x; P, Q = x.example('5.4-p'), x.example('5.4-q');"
        "str(x.compare(P, Q, 'state')); str(x.regions(P)); sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], timeout=60).returncode == 0


def test_mixtures_are_pruned_before_any_probe_is_solved(monkeypatch):
    monkeypatch.setattr(trials.Trials, "check", lambda *_: pytest.fail("a probe was solved"))
    assert kind(decided(*families.mixtures(12))) == "pruned"


def test_a_long_line_with_one_changed_row_settles_few_states(monkeypatch):
    n, asked = 2000, set()

    def line(change):
        def row(s, back):
            return {max(s - 1, 0): back, min(s + 1, n - 1): 1 - back}

        table = {s: {"left": row(s, F(4, 5)), "right": row(s, F(3, 10))} for s in range(n)}
        table[n // 2]["left"] = row(n // 2, F(4, 5) - change)
        return Kernel(table, "9/10")

    settle = Optimizer.optimal
    monkeypatch.setattr(Optimizer, "optimal", lambda self, s: asked.add(s) or settle(self, s))
    result = exactmdp.compare(line(0), line(F(1, 1000)), "state")
    assert result.verdict == "different"
    assert len(asked) < n // 10
    assert exactmdp.verify(exactmdp.certify(result)).valid
