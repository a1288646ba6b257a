"""Models with parameters, named rewards and an objective."""

import pickle
import random
from fractions import Fraction

import pytest
import sympy

from exactmdp import InputError, Kernel, convert, example, gridworld, load, save, solve
from exactmdp.algebra.boxes import proved_sign
from exactmdp.algebra.grammar import parse_expression

MODEL = {
    "parameters": {"p": [0, "1/2"], "c": [-2, 0]},
    "discount": "9/10",
    "transitions": {"x": {"go": {"y": "1 - 2p", "x": "2*p"}, "wait": {"x": 1}}, "y": {}},
    "rewards": {"x": "c"},
}


def coin(heads, tails, p=(0, 1), **others):
    table = {"x": {"go": {"x": heads, "y": tails}}, "y": {}}
    return Kernel(table, others.pop("discount", "1/2"), parameters={"p": p, "q": [0, 1]}, **others)


def test_the_grammar_agrees_with_sympy_and_reads_what_it_writes():
    rng = random.Random(0)

    def text(depth):
        if not depth:
            return rng.choice(["p", "q", "2", "7", "-p", "q**2"])
        form = rng.choice(
            ["{} + {}", "{} - {}", "{} * {}", "({}) / (3 + ({})**2)", "-({})**2 * ({})"]
        )
        return form.format(text(depth - 1), text(rng.randrange(depth)))

    for _ in range(60):
        value = parse_expression(written := text(3), "pq")
        assert sympy.cancel(sympy.sympify(written) - sympy.sympify(str(value))) == 0
        assert sympy.cancel(sympy.sympify(written) - sympy.sympify(value)) == 0
        again = parse_expression(str(value), "pq")
        assert (
            (again, hash(again))
            == (value, hash(value))
            == (pickle.loads(pickle.dumps(value)), hash(value))
        )


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("2p", "2*p"),
        ("2p^2q", "2*p*p*q"),
        ("(1-p)(1-q)", "1 - p - q + p*q"),
        ("1 \u2212 p\xb2", "1 - p*p"),
        ("-p^2", "0 - p*p"),
        ("2^-1 p", "p/2"),
        ("0.1p + 5%", "p/10 + 1/20"),
    ],
)
def test_expressions_may_be_typed_as_on_paper(typed, plain):
    assert parse_expression(typed, ["p", "q"]) == parse_expression(plain, ["p", "q"])


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("1/2p", "two readings"),
        ("pq", 'unknown name "pq"'),
        ("sqrt(p)", 'unknown name "sqrt"'),
        ("p.real", "cannot be read"),
        ("p 2", "cannot be read"),
        ("(1 - p", "not closed"),
        ("p +", "ends too soon"),
        ("1/(p - p)", "divides by zero"),
        ("p^(1/2)", "not an integer"),
        ("p^201", "too large"),
        ("9^9^9", "too large"),
        ("(1 + p + q)^150", "too large"),
        pytest.param("(" * 40 + "p" + ")" * 40, "nested", id="deep"),
        pytest.param("p+" * 20_000 + "p", "longer than", id="long"),
    ],
)
def test_bad_expressions_are_refused(written, cause):
    with pytest.raises(InputError, match=cause):
        coin(written, "1 - p")


@pytest.mark.parametrize(
    ("heads", "tails", "others", "cause"),
    [
        ("p", "1 - 2p", {}, "sum to 1 - p, not 1"),
        ("2p", "1 - 2p", {}, r"negative for 1/2 < p < 1.*\[0, 1/2\]"),
        ("2p^2", "1 - 2p^2", {}, "negative for ~0.707107 < p < 1"),
        ("p + 2", "-1 - p", {}, "negative for 0 < p < 1"),
        ("p", "1 - p", {"rewards": {"x": "1/(3p - 1)"}}, "pole at p = 1/3"),
        ("p", "1 - p", {"discount": "2p"}, "above 1 for 1/2 < p < 1"),
        ("p", "1 - p", {"p": (1, 0)}, "must be below"),
    ],
)
def test_what_is_no_model_says_where(heads, tails, others, cause):
    with pytest.raises(InputError, match=cause):
        coin(heads, tails, **others)


def test_ranges_shrink_to_where_there_is_a_model():
    assert coin("2p", "1 - 2p", (None, None)).parameters["p"] == (0, Fraction(1, 2))
    assert coin("(2p - 1)^2", "4p(1 - p)").parameters["p"] == (0, 1)
    joint = coin("p + q", "1 - p - q")
    assert "such as p = 99/100, q = 99/100" in joint.notes[0]
    assert joint.subs(q="1/4").parameters["p"] == (0, Fraction(3, 4))
    with pytest.raises(InputError, match="is negative at p = 1, q = 1/2"):
        joint.subs(p=1, q="1/2")


def test_a_proved_sign_holds_at_sampled_points():
    rng, proved = random.Random(2), 0
    box = {"p": (Fraction(-1), Fraction(1, 2)), "q": (None, Fraction(2))}
    for _ in range(150):
        terms = (f"{rng.randint(-3, 3)}*{x}" for x in ["9", "p", "q", "p*q", "p^2", "q^2"])
        value = parse_expression(" + ".join(terms), "pq")
        if sign := proved_sign(value.top, box):
            proved += 1
            for _ in range(30):
                point = {
                    "p": Fraction(rng.randint(-99, 49), 100),
                    "q": 2 - Fraction(1.5 ** rng.randint(-9, 19)),
                }
                assert sign * value.subs(point).constant > 0
    assert proved > 5


@pytest.mark.parametrize("name", ["m.json", "m.yaml"])
def test_everything_is_saved_and_loaded_equal(tmp_path, name):
    outcomes = [["p/2", "x", "c"], ["p/2", "x", 1], ["1 - p", "y", 2, True]]
    for model in (
        convert(MODEL | {"objective": "minimize", "discount": "1 - p"}),
        convert(MODEL | {"features": {"time": {"x": -1}, "gold": {"x": {"go": "2c"}}}}),
        convert(MODEL | {"rewards": None, "transitions": {"x": {"go": outcomes}, "y": {}}}),
        example("4x3"),
    ):
        save(model, tmp_path / name)
        assert load(tmp_path / name) == model == pickle.loads(pickle.dumps(model))
        assert model != model.subs(c=-1)
        for other in "m.csv", "m.npz":
            with pytest.raises(InputError, match="cannot hold"):
                save(model, tmp_path / other)


def test_setting_gives_the_model_that_has_those_numbers():
    rows = {"x": {"go": {"x": "2/3", "y": "1/3"}, "wait": {"x": 1}}, "y": {}}
    plain, model = Kernel(rows, "9/10", rewards={"x": -1}), convert(MODEL)
    assert model.subs(p="1/3").subs({"c": -1}) == convert(MODEL, set="p=1/3,c=-1") == plain
    assert list(model.subs(p=0, c=0).row("x", "go")) == ["y"]
    assert model.subs("p=1/3,c=-1").reward({"x": "3c"})["x"] == -3
    assert model.rename(states={"x": "z"}).rewards["z"] == model.rewards["x"]


def test_outcomes_with_expressions_agree_with_outcomes_of_numbers():
    def model(p, c, **options):
        rest = "1 - p" if p == "p" else 1 - p
        table = {
            "x": {
                "go": [(p, "y", c), (rest, "y", 4), (0, "x", 1)],
                "end": [(p, "x", 1, True), (rest, "x", c)],
            },
            "y": {},
        }
        return Kernel(table, "1/2", **options)

    free = model("p", "c", parameters={"p": [0, 1], "c": [0, 9]})
    assert free.subs(p="1/4", c=8) == model(Fraction(1, 4), 8)


def test_sympy_matrices_go_in_and_come_out():
    p = sympy.Symbol("p")
    matrix = sympy.Matrix(
        [[p / (1 + p), 1 / (1 + p)], [sympy.Rational(1, 3), sympy.Rational(2, 3)]]
    )
    assert Kernel.from_matrix(matrix, parameters={p: (0, 1)}).matrix(kind="sympy") == matrix
    with pytest.raises(InputError, match='give the model "parameters"'):
        Kernel.from_matrix(matrix)


def test_hand_typed_json_may_leave_expressions_bare(tmp_path):
    (path := tmp_path / "m.json").write_text(
        "{parameters: {p: [0, 1/2], c: [-2, 0]}, discount: 0.9, rewards: {x: c}, // a comment\n"
        " transitions: {x: {go: {x: 2p, y: (1 - 2*p)}, wait: [(1, 'x')]}, y: {}}}"
    )
    assert load(path) == convert(MODEL)


def test_what_is_no_range_declares_no_parameter():
    table = {"transitions": {"x": {"go": {"x": 1}}}, "discount": 0.5}
    for remark in {"slip": 0.2}, {"shape": [4, 4]}:
        with pytest.raises(InputError, match='move it under "metadata"'):
            convert(table | {"parameters": remark})
        assert convert(table | {"metadata": {"parameters": remark}}) == convert(table)


@pytest.mark.parametrize("command", ["solve", "identify", "regions"])
def test_a_command_that_needs_numbers_says_what_to_set(run, write, command):
    path = write("m.json", MODEL)
    refusal = run(command, path).stderr
    assert run(command, path, "--set", refusal.rpartition("--set ")[2].strip(" .\n")).exit_code == 0


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("z=1", 'unknown parameter "z"'),
        ("p=1", "outside its range"),
        ("p", "not a name and a value"),
    ],
)
def test_a_bad_setting_is_refused(run, write, setting, cause):
    for command in "solve", "validate":
        result = run(command, write("m.json", MODEL), "--set", setting)
        assert result.exit_code and cause in result.output


def test_one_named_reward_is_the_reward_and_several_need_a_choice():
    table = {"discount": "1/2", "transitions": {"x": {"go": {"x": 1}}}}
    assert convert(table | {"features": {"time": {"x": 2}}}).rewards["x"] == 2
    both = table | {"features": {"time": {"x": 2}, "gold": {"x": 3}}}
    with pytest.raises(InputError, match='reward_structure="max:time"'):
        solve(convert(both))
    assert solve(convert(both, reward_structure="gold")).values["x"] == 6


def test_an_objective_is_kept_or_refused(tmp_path):
    model = Kernel({"x": {"go": {"x": 1}}}, 1, rewards={"x": 1}, objective="minimize")
    save(model, tmp_path / "m.npz")
    assert load(tmp_path / "m.npz") == model != model.replace(minimize=False)
    with pytest.raises(InputError, match="cannot hold this model's objective"):
        save(model, tmp_path / "m.csv")


def test_a_gridworld_with_parameters_is_the_gridworld_at_each_value():
    drawing = ["S.T", ".#G"]
    free = gridworld(drawing, slip="p", restart="e", step_reward="2c", discount="g")
    assert [str(free.parameters[x]) for x in "pecg"] == [
        "[0, 1/2]",
        "[0, 1]",
        "(-inf, inf)",
        "[0, 1]",
    ]
    fixed = gridworld(drawing, slip="1/7", restart="1/9", step_reward=-3, discount=1)
    assert free.subs(p="1/7", e="1/9", c="-3/2", g=1) == fixed
    with pytest.raises(InputError, match="1/2 < p < 1"):
        gridworld(drawing, slip="p", parameters={"p": [0, 1]})


def test_the_textbook_models_have_their_published_values():
    """Russell and Norvig's bottom row, and three values of Sutton and Barto's gambler."""
    values = solve(example("4x3", set={"c": "-0.04"})).values
    assert [round(float(values[f"r2c{k}"]), 3) for k in range(4)] == [0.705, 0.655, 0.611, 0.388]
    values = solve(example("gambler")).values
    assert [values[s] * 25 for s in (25, 50, 75)] == [4, 10, 16]


@pytest.mark.parametrize(
    "layout",
    [
        {"states": ["x", "y"], "matrices": {"go": [["p", "1 - p"], [1, 0]]}},
        {"states": ["x", "y"], "transitions": {"x": {"go": ["p", "1 - p"]}, "y": {"go": [1, 0]}}},
        {"transitions": [["x", "go", "x", "p"], ["x", "go", "y", "1 - p"], ["y", "go", "x", 1]]},
        {
            "transitions": [
                {"state": s, "action": "go", "next": t, "probability": p}
                for s, t, p in [("x", "x", "p"), ("x", "y", "1 - p"), ("y", "x", 1)]
            ]
        },
    ],
)
def test_every_layout_takes_expressions(layout):
    table = {"x": {"go": {"x": "p", "y": "1 - p"}}, "y": {"go": {"x": 1}}}
    ranges = {"parameters": {"p": [0, 1]}}
    assert convert(layout | ranges) == Kernel(table, **ranges)


@pytest.mark.parametrize(
    ("text", "name"), [("2e-1", "e"), ("2E+1", "E"), ("2e1", "e1"), ("p + 2e1", "e1")]
)
def test_a_number_that_also_spells_a_parameter_is_refused(text, name):
    def paid(*names):
        ranges = {x: [0, 1] for x in names}
        return Kernel({"s": {"a": [1]}}, "1/2", rewards={"s": text}, parameters=ranges).rewards["s"]

    assert paid("p")
    with pytest.raises(InputError, match=f"two readings, since {name} is"):
        paid("p", name)


@pytest.mark.parametrize(
    ("name", "source"),
    [("\u03f5", r"\epsilon"), ("\xb5", r"\mu"), ("\u0394", r"\Delta"), ("Gamma2", r"\Gamma_{2}")],
)
def test_greek_names_are_set_as_greek(name, source):
    kernel = Kernel({"s": {"a": [1]}}, name, parameters={name: [0, 1]})
    assert kernel.discount.latex() == source
