"""Tasks, features, parameters and programs that could be taken for something else."""

from fractions import Fraction

import numpy as np
import pytest
import sympy

from exactmdp import InputError, Kernel, load, load_features, load_reward, load_tasks

TABLE = {"x": {"a": {"x": 1}, "b": {"y": 1}}, "y": {"a": {"y": 1}, "b": {"x": 1}}}
MODEL = Kernel(TABLE, "1/2")
DRN = "@type: MDP\n@reward_models\nr\n@nr_states\n1\n@model\nstate 0 {}\naction a\n0 : 1\n"
COSTS = '// exactmdp: {"objective": "minimize"}\n'
PROGRAM = "mdp const int k={}; module m x:[0..3] init 3; [a] true -> (x'={}); endmodule"


@pytest.mark.parametrize("other", ["1.0", "gohome", "go_home", "go home,", "*", "all", '""'])
def test_a_task_is_not_split_by_a_spelling_or_a_wildcard(write, other):
    table = f'task,state,reward\n1,x,1\ngo home,x,2\n"{other}",y,3\n'
    with pytest.raises(InputError, match="could be"):
        load_tasks(write("t.csv", table), MODEL)


def test_a_product_of_features_is_a_name(write):
    table = "feature,state,reward\nu,x,1\nv,x,2\nu*v,x,2\n"
    assert load_features(write("f.csv", table), MODEL).names == ("u", "v", "u*v")


@pytest.mark.parametrize("name", ["w", "theta", "weight", "bounds", "base_reward", "goals", "cost"])
def test_a_name_that_could_be_a_key_needs_the_full_form(write, name):
    key, read = ("tasks", load_tasks) if name in ("goals", "cost") else ("features", load_features)
    bare = {"f": [1, 3], "g": [0, 2], name: [0, 1]}
    with pytest.raises(InputError, match=f'under the key "{key}"'):
        read(write("f.json", bare), MODEL)
    assert read(write("f.json", {key: bare}), MODEL).names == ("f", "g", name)


def test_the_features_of_each_state_are_not_transposed(write):
    with pytest.raises(InputError, match="the features of a state"):
        load_features(write("f.json", {"x": [1, 3], "y": [0, 2]}), MODEL)
    np.savez("f.npz", phi=np.eye(2), r=np.ones(2))
    with pytest.raises(InputError, match="one feature or all"):
        load_features("f.npz", MODEL)


def test_a_cost_structure_is_not_maximized_as_a_task(write):
    path = write("m.json", {"transitions": TABLE, "features": {"cost": {"x": 1}, "b": {"y": 1}}})
    with pytest.raises(InputError, match="suggests a cost"):
        load_tasks(path, MODEL)
    assert load_features(path, MODEL).names == ("cost", "b")


@pytest.mark.parametrize("extra", [{"d": "1 - c"}, {"assume": ["c > 1/2"]}, {"set": "c=1"}])
def test_a_condition_on_parameters_is_not_passed_over(write, extra):
    model = {"transitions": TABLE, "parameters": {"c": [0, 1], "d": [0, 1]}}
    with pytest.raises(InputError, match="could change the answer"):
        load(write("m.json", model | extra))
    assert list(load(write("m.json", model | {"metadata": extra})).parameters) == ["c", "d"]


@pytest.mark.parametrize("x", [1 / 3, 0.1, 1 + 4e-15])
def test_a_float_in_sympy_is_read_as_a_float(x):
    p = sympy.Symbol("p")
    model = Kernel(TABLE, "1/2", parameters={"p": [0, 1]}, rewards={"x": x * p})
    expected = Fraction(1, 3) if x == 1 / 3 else Fraction(repr(x))
    assert model.subs(p=1).rewards["x"] == expected


def test_drn_drops_no_reward_and_no_objective(write):
    plain = DRN.format("[1]")
    assert load(write("m.drn", COSTS.replace("// ", "//") + plain)).minimize
    for text, cause in [
        (DRN.format("[1] [2]"), "one pair of brackets"),
        (plain + COSTS, "belongs before"),
        (COSTS + '// exactmdp: {"discount": "0.9"}\n' + plain, "second comment"),
    ]:
        with pytest.raises(InputError, match=cause):
            load(write("m.drn", text))


def test_a_model_given_for_its_rewards_is_told_the_right_option(write):
    path = write("m.json", {"transitions": TABLE, "features": {"u": {"x": 1}, "v": {"y": 1}}})
    with pytest.raises(InputError, match='reward_structure="max:u"'):
        load_reward(path, MODEL)
    assert load_reward(path, MODEL, reward_structure="u")["x"] == 1
    path = write("m.json", {"transitions": TABLE, "features": {"u": {"x": 1}}})
    with pytest.raises(InputError, match="just one reward"):
        load_tasks(path, MODEL)


def test_a_quotient_in_a_program_is_not_truncated(write):
    for constant, update in ("1", "min(3, x/2)"), ("3/2", "k"):
        with pytest.raises(InputError, match=r"does not round|Round it"):
            load(write("m.prism", PROGRAM.format(constant, update)))
    rounded = PROGRAM.format("floor(3/2)", "x/2 > k ? mod(ceil(x/2), 4) : round(x/2)")
    assert load(write("m.prism", rounded)).states == ("x=3", "x=2", "x=1")


def test_a_guard_that_doubles_would_misjudge_is_exact(write):
    pytest.importorskip("stormpy")
    program = "mdp module m x:[0..3] init 1; [a] {} -> (x'=0); [b] true -> true; endmodule"
    for guard in "x/10 + 0.2 <= 0.3", "floor(0.29 * 100 * x * 0.1) = 2", "x/2 + 0.5 = 1":
        assert "a" in load(write("m.prism", program.format(guard))).actions["x=1"]
