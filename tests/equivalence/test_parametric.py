"""Free parameters in compare, recover, transform and evaluate, against sympy and fixed values."""

import json
import pickle
import random
from fractions import Fraction
from itertools import product

import pytest
import sympy

from exactmdp import (
    InputError,
    Kernel,
    NotAKernelError,
    certify,
    compare,
    evaluate,
    example,
    gridworld,
    recover,
    save,
    solve,
    transform,
)

UNIT = [0, 1]
SYMBOLS = {name: sympy.Symbol(name) for name in ["a", "b", "c", "p", "q", "gamma", "epsilon"]}


def read(text):
    return sympy.sympify(str(text), locals=SYMBOLS)


def free_discount(kernel):
    return kernel.with_parameters({"gamma": UNIT}).with_discount("gamma")


def coins(first, second, discount="1/2", **ranges):
    """Two states, with the chance of moving to the first under each action."""
    table = {
        s: {a: {"x": p, "y": f"1 - ({p})"} for a, p in zip("ab", chances)}
        for s, chances in (("x", first), ("y", second))
    }
    return Kernel(table, discount, parameters=ranges)


def random_coins(rng, names):
    forms = ["1/2", "1/3", "{0}", "{1}", "1 - {0}", "{0}*{1}", "{0}/(1 + {1})", "({0} + {1})/2"]
    return [[rng.choice(forms).format(names[0], names[-1]) for _ in "ab"] for _ in "xy"]


@pytest.mark.parametrize("names", ["p", "pq"])
def test_conditions_vanish_exactly_where_the_fixed_kernels_are_equivalent(names):
    rng, met = random.Random(1), 0
    grid = [Fraction(1, 3), Fraction(1, 2), Fraction(2, 3), Fraction(1, 4)]
    for _ in range(25):
        first, other = random_coins(rng, names), random_coins(rng, names)
        second = [[rng.choice([x, x, y]) for x, y in zip(*rows)] for rows in zip(first, other)]
        P, Q = (coins(*rows, **dict.fromkeys(names, UNIT)) for rows in (first, second))
        if not (P.is_symbolic or Q.is_symbolic):
            continue
        result = compare(P, Q)
        conditions = list(map(read, result.conditions))
        assert result.always == (not conditions) == bool(result)
        for values in product(grid, repeat=len(names)):
            point = dict(zip(names, values))
            holds = all(c.subs(point) == 0 for c in conditions)
            assert holds == bool(compare(P, Q, set=point))
            met += holds and not result.always
            if names == "p" and not result.always:
                assert holds == (values[0] in result.solutions)
        if witness := result.witness:
            sets = [solve(K.subs(witness.parameters), witness.reward).optimal for K in (P, Q)]
            assert [x[witness.state] for x in sets] == [witness.first, witness.second]
            assert witness.first != witness.second
    assert met > 3


def test_a_free_discount_agrees_with_all_discounts():
    P, Q = example("3.9-p"), example("3.9-q")
    result = compare(free_discount(P), free_discount(Q))
    assert result.solutions == compare(P, Q, all_discounts=True).discounts == (Fraction(4, 5),)
    assert result.conditions == ("5*Symbol('gamma') - 4",)
    assert pickle.loads(pickle.dumps(result)).conditions == result.conditions


def test_two_slips_meet_at_an_irrational_value():
    P, Q = (
        gridworld(["S..", ".T.", "..G"], slip=slip, parameters={"p": [0, "1/2"]})
        for slip in ("p", "1/10 + p^2")
    )
    result = compare(P, Q)
    assert [root.polynomial for root in result.solutions] == [(1, -10, 10)]
    assert compare(P, gridworld(["S..", ".T.", "..G"], slip="q")).conditions == ("p - q",)


def test_a_root_at_the_end_of_a_range_is_not_inside_it():
    P, Q = (coins([x, "1/3"], ["1/4", "1/5"], p=[0, "1/2"]) for x in ("p", "1/2"))
    assert (compare(P, Q).solutions, compare(P, Q).conditions) == ((), ("1",))


def test_a_witness_is_found_inside_a_simplex():
    names = "abcde"
    row = {**{x: x for x in names}, "z": "1 - a - b - c - d - e"}
    P, Q = (
        Kernel(
            {"z": {"go": go, "wait": {"z": 1}}, **{x: {} for x in names}},
            "1/2",
            parameters=dict.fromkeys(names, UNIT),
        )
        for go in (row, row | {"a": "b", "b": "a"})
    )
    result = compare(P, Q)
    assert result.conditions == ("a - b",)
    assert sum(result.witness.parameters.values()) <= 1


def test_restarts_change_nothing_for_any_epsilon_and_discount():
    P, Q = (
        gridworld(drawing, slip="p", restart="epsilon", discount="gamma")
        for drawing in (["S..", "..G"], ["...", "S.G"])
    )
    result = compare(P, Q)
    assert result.always and result.conditions == ()
    point = {"p": "1/7", "epsilon": "1/3", "gamma": "2/3"}
    exact = {name: Fraction(x) for name, x in point.items()}
    fixed = compare(P, Q, set=point)
    for found, wanted in (result.L, fixed.L), (result.L_inverse, fixed.L_inverse):
        assert tuple(tuple(x.subs(exact) for x in row) for row in found) == wanted


def test_example_3_9_with_a_symbolic_matrix_and_discount():
    P, ranges = free_discount(example("3.9-p")), {"a": [0, "1/5"], "b": [0, "1/4"]}
    L = [["1 + a", "-a"], ["b", "1 - b"]]
    Q = transform(P, L, parameters=ranges)
    gamma, M = SYMBOLS["gamma"], sympy.Matrix([list(map(read, row)) for row in L]).inv()
    for action in "ab":
        wanted = (
            sympy.eye(2) - (sympy.eye(2) - gamma * P.matrix(action, kind="sympy")) * M
        ) / gamma
        assert (Q.matrix(action, kind="sympy") - wanted).applyfunc(sympy.cancel).is_zero_matrix
    assert Q.subs(a="1/10", b="1/5", gamma="4/5") == example("3.9-q")
    found = recover(P, Q, {"0": {"a": "1/3", "b": "2/3"}, "1": "b"})
    assert found and [list(map(read, row)) for row in found.L] == [list(map(read, x)) for x in L]
    assert read(found.determinant) == read("1 + a - b")
    assert compare(P, Q).L == found.L
    assert not recover(P, free_discount(example("3.9-q")))


def test_transform_says_where_its_result_is_a_kernel():
    P = example("3.9-p").with_parameters({"a": UNIT})
    Q = transform(P, [["1 - a", "a"], [0, 1]], inverse=True)
    high = Q.parameters["a"].high
    assert high < 1 and any("ranges over" in note for note in Q.notes)
    transform(P, [[1 - high, high], [0, 1]], inverse=True)
    with pytest.raises(NotAKernelError):
        transform(P, [[1 - high * 1001 / 1000, high * 1001 / 1000], [0, 1]], inverse=True)
    with pytest.raises(NotAKernelError, match="is negative"):
        transform(P, [[0, 1], ["1 + a", "-a"]])
    with pytest.raises(InputError, match="singular"):
        transform(P, [["a", "1 - a"], ["a", "1 - a"]])
    with pytest.raises(InputError, match="sums to a"):
        transform(P, [["a", 0], [0, 1]])


def test_a_symbolic_matrix_goes_through_the_command_line(run, write, tmp_path):
    save(example("3.9-p"), p := tmp_path / "p.json")
    matrix = write("L.json", {"parameters": {"a": [0, "1/10"]}, "L": [["1 + a", "-a"], [0, 1]]})
    run("transform", p, "--matrix", matrix, "-o", q := tmp_path / "q.json")
    found = json.loads(run("recover", p, q, "--json").stdout)
    assert found["L"] == [["a + 1", "-a"], ["0", "1"]]
    again = run("transform", p, "--matrix", write("found.json", found)).stdout
    assert again == q.read_text()
    (result,) = json.loads(run("compare", p, q, "--json").stdout)["results"]
    assert (result["always"], result["L"]) == (True, found["L"])
    assert r"\begin{pmatrix}" in run("recover", p, q, "--latex").stdout


@pytest.mark.parametrize("discount", ["gamma", "9/10", 1])
@pytest.mark.parametrize("minimize", [False, True])
def test_values_agree_with_those_at_fixed_parameters(discount, minimize):
    P = gridworld(["S.", "TG"], slip="p", step_reward="c", discount=discount)
    policy = {"r0c0": {"right": "2/3", "up": "1/3"}, "r0c1": "down"}
    point = {"p": Fraction(1, 7), "c": Fraction(-2, 3), "gamma": Fraction(3, 4)}
    point = {name: point[name] for name in P.parameters}
    for reward in None, {"r0c0": "c^2", "r1c1": "3p"}, {"r1c1": 2}:
        options = {"start": "uniform", "terminal_reward": "once", "minimize": minimize}
        free = evaluate(P, policy, reward, **options)
        fixed = evaluate(P, policy, reward, set=point, **options)
        assert {s: x.subs(point) for s, x in free.values.items()} == fixed.values
        assert free.expected_return.subs(point) == fixed.expected_return
        for s, a in P.space.pairs():
            assert free.advantages[s][a].subs(point) == fixed.advantages[s][a]
            if discount != 1:
                assert free.action_occupancy[s][a].subs(point) == fixed.action_occupancy[s][a]
        assert free.is_optimal is False or fixed.is_optimal


def test_optimality_is_claimed_only_for_the_whole_range():
    def verdict(low):
        table = {"x": {"safe": {"y": 1}, "bet": {"y": 1}}, "y": {}}
        rewards = {"x": {"safe": 0, "bet": "(c - 1)^2 (c - 1/100)"}}
        P = Kernel(table, "1/2", rewards=rewards, parameters={"c": [low, 5]})
        return evaluate(P, {"x": "bet"}).is_optimal

    assert (verdict("1/100"), verdict(0)) == (True, False)


@pytest.mark.parametrize(("cost", "expected"), [("3p - 1", False), ("2p^2 - 1", None), ("p", True)])
def test_optimality_covers_the_values_at_which_a_total_jumps(cost, expected):
    table = {"s": {"wait": {"s": 1}, "go": {"end": 1}}, "end": {}}
    paid = {"s": {"wait": f"-({cost})^2", "go": -1}}
    result = evaluate(Kernel(table, 1, rewards=paid, parameters={"p": UNIT}), {"s": "go"})
    assert result.is_optimal is expected
    assert result.improvements == ({"s": {"wait"}} if expected is False else {})


def test_conditions_whose_first_few_share_only_a_number():
    ranges = dict.fromkeys("abc", UNIT)
    P, Q = (
        Kernel(
            {0: {"u": [1, 0], **{k: [x, f"1 - {x}"] for k, x in enumerate(row)}}, 1: {"u": [0, 1]}},
            "1/2",
            parameters=ranges,
        )
        for row in (["2a^2/3", "2b^2/3", "c/3"], ["2b/3", "2c/3", "a/3"])
    )
    found = list(map(read, compare(P, Q).conditions))
    a, b, c = map(SYMBOLS.get, "abc")
    assert sympy.groebner(found, a, b, c) == sympy.groebner([a**2 - b, b**2 - c, c - a], a, b, c)


@pytest.mark.parametrize("name", ["gamma", "lambda", "beta", "E", "I", "S", "pi", "\u03b5", "slip"])
def test_sympy_reads_the_conditions_whatever_the_name(name):
    P, Q = (
        Kernel(
            {0: {"u": [1, 0], "v": [x, f"1 - {x}"]}, 1: {"u": [0, 1]}},
            "1/2",
            parameters={name: UNIT},
        )
        for x in (name, "1/3")
    )
    result = compare(P, Q)
    assert sympy.sympify(result.conditions[0]) == 3 * sympy.Symbol(name) - 1
    assert "Symbol" not in str(result)


def test_transform_and_gridworld_keep_to_a_timeout(run, write, tmp_path):
    save(example("3.9-p"), model := tmp_path / "p.json")
    matrix, drawing = write("L.json", "[[1, 0], [0, 1]]"), write("map.txt", "S.G")
    for words in (["transform", model, "--matrix", matrix], ["gridworld", drawing]):
        assert run(*words, "--timeout", "60").exit_code == 0
    assert run("transform", model, "--matrix", matrix, "--timeout", "0").exit_code == 3


def test_a_task_may_name_a_parameter_that_only_one_model_has():
    first, second = ({0: {"u": [1, 0], "v": v}, 1: {"u": [0, 1]}} for v in (["p", "1 - p"], [0, 1]))
    P = Kernel(first, "1/2", rewards={0: "c"}, parameters={"p": UNIT, "c": UNIT})
    result = compare(P, Kernel(second, "1/2"), tasks={"t": {0: "p"}}, set={"p": "1/3"})
    assert result.tasks == {"t": "same"}


def test_a_certificate_asks_for_numbers():
    P, Q = (free_discount(example(name)) for name in ("3.9-p", "3.9-q"))
    for other in (P, Q):
        with pytest.raises(InputError, match='set="gamma='):
            certify(compare(P, other))


def test_an_open_end_may_be_sympys_infinity():
    for ends in [(-sympy.oo, sympy.oo), ("-inf", "+inf")]:
        assert example("3.9-p").with_parameters({"c": ends}).parameters["c"] == (None, None)


def test_a_gridworld_with_too_wide_a_range_can_still_be_fixed():
    with pytest.raises(InputError, match="set="):
        gridworld(["S.G"], slip="1/10 + p^2")
    assert gridworld(["S.G"], slip="1/10 + p^2", set="p=1/2") == gridworld(["S.G"], slip="7/20")
    assert gridworld(["S.G"], slip="p q", set="p=1/2").parameters == {"q": (0, 1)}
    with pytest.raises(InputError, match=r"no slip.* negative at p = 1"):
        gridworld(["S.G"], slip="1/10 + p^2", set="p=1")


def test_a_difference_claims_nothing_about_the_ends_of_the_range():
    def slipping(chance):
        moves = {"go": {"x": chance, "y": f"1 - {chance}"}, "stay": {"x": 1}, "jump": {"y": 1}}
        return Kernel({"x": moves, "y": moves}, "1/2", parameters={"p": UNIT})

    P, Q = slipping("p"), slipping("p*p")
    shown = " ".join(str(compare(P, Q)).split())
    assert "for no p strictly inside the range" in shown and "not examined. Use set" in shown
    assert all(compare(P, Q, set={"p": end}).verdict == "equivalent" for end in UNIT)
    assert "not examined" not in str(compare(P, P))
