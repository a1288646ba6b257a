"""Transposed tables, defaults, symbols and lone matrices that could be taken for something else."""

from collections import defaultdict
from fractions import Fraction as F

import numpy as np
import pytest
import sympy

import exactmdp as em
from exactmdp import InputError, Kernel

B = np.array([[0.9, 0.5], [0.1, 0.5]])
TABLE = {"x": {"a": {"x": 1}, "b": {"y": 1}}, "y": {"a": {"y": 1}, "b": {"x": 1}}}
MODEL = Kernel(TABLE, "1/2")


def edges(matrix):
    return [
        {"state": f"s{s}", "action": "go", "next": f"s{t}", "probability": p}
        for s, row in enumerate(matrix.tolist())
        for t, p in enumerate(row)
        if p
    ]


def mapping(matrix):
    rows = enumerate(matrix.tolist())
    return {f"s{s}": {"go": {f"s{t}": p for t, p in enumerate(row) if p}} for s, row in rows}


LAYOUTS = [
    lambda x: Kernel.from_matrices({"go": x}, normalize=True),
    lambda x: Kernel.from_matrix(x, normalize=True),
    lambda x: Kernel(mapping(x), normalize=True),
    lambda x: em.convert(mapping(x), normalize=True),
    lambda x: em.convert(edges(x), normalize=True),
    lambda x: em.convert(np.array([x] * 3), normalize=True),
    lambda x: em.convert(np.stack([x] * 3, axis=2), normalize=True),
]


@pytest.mark.parametrize("read", LAYOUTS)
@pytest.mark.parametrize("matrix", [B, B * 100, np.array([[0.9, 0.33], [0.1, 0.66]])])
def test_normalizing_does_not_hide_a_transposed_matrix(read, matrix):
    with pytest.raises(InputError, match=r"columns of .* Transpose.*double them"):
        read(matrix)
    assert read(matrix.T).matrix()[0] == (F(9, 10), F(1, 10))
    weights = [F(str(x)) for x in matrix[0]]
    assert read(2 * matrix).matrix()[0] == tuple(x / sum(weights) for x in weights)


@pytest.mark.parametrize("dtype", [float, np.float32])
def test_a_large_transposed_array_is_refused(dtype):
    P = np.random.default_rng(0).dirichlet(np.ones(50), (2, 50)).astype(dtype)
    assert len(em.from_arrays(P, normalize=True).states) == 50
    P[1] = P[1].T.copy()
    with pytest.raises(InputError, match='columns of "1"'):
        em.from_arrays(P, normalize=True)
    assert len(em.from_arrays(2 * P, normalize=True).states) == 50


def test_swapped_columns_are_found_where_an_action_leads_nowhere():
    table = mapping(np.array([[0.9, 0.5, 1], [0.1, 0.5, 0]])) | {"s2": {"back": {"s0": 1}}}
    with pytest.raises(InputError, match='columns of "go"'):
        Kernel(table, normalize=True)


def test_counts_of_one_and_rounded_rows_are_not_transposed():
    tree = Kernel({"x": {"go": {"y": 1, "z": 1}}, "y": {}, "z": {}}, normalize=True)
    assert tree.probability("x", "go", "y") == F(1, 2)
    assert Kernel.from_matrix([["0.33"] * 3] * 3, normalize=True).probability(0, 0, 0) == F(1, 3)


def test_a_transposed_policy_or_matrix_is_refused(run, write):
    policy = {"x": {"a": 0.9, "b": 0.5}, "y": {"a": 0.1, "b": 0.5}}
    with pytest.raises(InputError, match="Transpose"):
        em.evaluate(MODEL, policy, {"x": 1}, normalize=True)
    doubled = {s: {a: 2 * p for a, p in row.items()} for s, row in policy.items()}
    assert MODEL.matrix(policy=doubled, normalize=True)[0] == (F(9, 14), F(5, 14))
    em.save(MODEL, "p.json")
    for L in write("L.json", B.tolist()), write("L.csv", "0.9,0.5\n0.1,0.5\n"):
        result = run("transform", "p.json", "--matrix", L, "--normalize")
        assert result.exit_code == 2 and "sums to 7/5" in result.stderr


def smoothed(**counts):
    return defaultdict(lambda: 1, counts)


@pytest.mark.parametrize(
    "read",
    [
        lambda t: Kernel(t, normalize=True),
        lambda t: em.convert(t, normalize=True),
        lambda t: em.convert({"P": t, "states": ["x", "y"], "actions": ["a"]}, normalize=True),
        lambda t: em.convert({"P": t, "terminal": ["y"]}, normalize=True),
        lambda t: em.convert(
            {"matrices": {"a": {"x": t["x"]["a"], "y": {"y": 1}}}}, normalize=True
        ),
    ],
)
def test_the_default_of_a_row_is_not_dropped(read):
    with pytest.raises(InputError, match="defaultdict"):
        read({"x": {"a": smoothed(x=4)}, "y": {}})
    assert read({"x": {"a": smoothed(x=4, y=1)}, "y": {}}).probability("x", "a", "x") == F(4, 5)
    assert read({"x": {"a": defaultdict(int, x=4)}, "y": {}}).probability("x", "a", "x") == 1


def test_the_default_of_a_policy_a_start_or_a_state_is_not_dropped():
    with pytest.raises(InputError, match="defaultdict"):
        em.evaluate(MODEL, {s: smoothed(a=3) for s in "xy"}, {"x": 1}, normalize=True)
    with pytest.raises(InputError, match="defaultdict"):
        em.evaluate(MODEL, {"x": "a", "y": "a"}, {"x": 1}, start=smoothed(x=3), normalize=True)
    with pytest.raises(InputError, match="defaultdict"):
        Kernel(TABLE | {"y": defaultdict(lambda: {"y": 1}, a={"x": 1})})


def test_an_expression_takes_values_as_a_kernel_does():
    P = Kernel({"x": {"a": {"x": "p", "y": "1 - p"}}, "y": {}}, parameters={"p": [0, 1]})
    e, p = P.probability("x", "a", "y"), sympy.Symbol("p")
    for values in {p: 1 / 3}, "p=1/3", {1 - e: "1/3"}, {p: sympy.Rational(1, 3)}:
        assert e.subs(values) == P.subs(values).probability("x", "a", "y") == F(2, 3)
    for values in [("p", 0.5)], {1 - p: 0.5}, {p: 0, "p": 1}:
        with pytest.raises(InputError):
            e.subs(values)


def test_a_lone_matrix_is_not_one_reward():
    P, matrix = Kernel(TABLE | {"z": TABLE["x"]}, "1/2"), [[1, 0], [0, 1], [1, 1]]
    by_state = dict(zip("xyz", matrix))
    for bare in {"F": matrix}, {"F": by_state}, {"state_features": matrix, "r": [1, 2, 3]}:
        with pytest.raises(InputError, match="one feature or all"):
            em.compare(P, P, features=bare)
    with pytest.raises(InputError, match="one task or all"):
        em.compare(MODEL, MODEL, tasks={"rewards": matrix[:2]})
    assert em.compare(P, P, features={"features": {"F": matrix}})
    assert em.compare(P, P, tasks={"t": matrix})
    assert em.compare(MODEL, MODEL, tasks={"tasks": {"rewards": matrix[:2]}})


@pytest.mark.parametrize("name", ["terminal_states", "ends", "absorbing", "horizon"])
def test_a_key_of_the_model_is_no_parameter(name):
    model = {"parameters": {name: [1, 2]}, "discount": 0.9, "P": TABLE}
    with pytest.raises(InputError, match="no expression uses"):
        em.convert(model)
    assert list(em.convert(model | {"R": {"x": name}}).parameters) == [name]


def test_a_discount_that_is_set_must_be_used():
    model = {"parameters": {"gamma": [0, 1]}, "discount": 0.9, "P": TABLE}
    with pytest.raises(InputError, match='Write "discount": "gamma"'):
        em.convert(model, set="gamma=1/2")
    assert em.convert(model | {"discount": "gamma"}, set="gamma=1/2").discount == F(1, 2)
    assert em.convert(model, set="gamma=1/2", discount="gamma").discount == F(1, 2)


def test_a_side_file_may_declare_the_parameter_that_is_set(run, write):
    em.save(MODEL, "p.json")
    paid = write("r.json", {"parameters": {"c": [0, 5]}, "P": TABLE, "R": {"x": "c"}})
    policy = write("pi.json", {"x": "a", "y": "b"})
    for command in ["solve"], ["sweep"], ["evaluate", "--policy", policy]:
        given = *command, "p.json", "--json", "--reward"
        result, plain = run(*given, paid, "--set", "c=2"), run(*given, write("two.json", {"x": 2}))
        assert result.exit_code == 0 and result.stdout == plain.stdout
        assert run(*given, paid, "--set", "c=2,d=1").exit_code == 2
        assert run(*given, "two.json", "--set", "c=2").exit_code == 2
    em.save(em.example("3.9-p"), "p.json")
    L = write("L.json", {"parameters": {"e": [0, 1]}, "L": [["1 + e", "-e"], ["2e", "1 - 2 e"]]})
    assert (
        run("transform", "p.json", "--matrix", L, "--set", "e=1/10", "-o", "q.json").exit_code == 0
    )
    assert em.load("q.json") == em.example("3.9-q")
    assert run("transform", "p.json", "--matrix", L, "--set", "f=1/10").exit_code == 2
