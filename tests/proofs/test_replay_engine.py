"""The machinery under the claims: formulas, signs, and derivations for all sizes."""

import doctest
import importlib
import pkgutil
import random

import exactmdp.proofs
import pytest
import sympy
from exactmdp.proofs import any_size
from exactmdp.proofs.any_size import AnySize
from exactmdp.proofs.cases import EQUIVALENT_PAIR, FORMULA_20, HIDDEN_ROW, KERNEL
from exactmdp.proofs.catalogue import STATEMENTS, citable
from exactmdp.proofs.explicit import Explicit
from exactmdp.proofs.formulas import parse, sides_of, substitute, typeset
from exactmdp.proofs.notation import SHAPES
from exactmdp.proofs.printing import fractions
from exactmdp.proofs.proof import Proof
from exactmdp.proofs.rewriting import NotDerived
from exactmdp.proofs.signs import sign
from exactmdp.proofs.spaces import matrix, numbered
from exactmdp.proofs.symbols import FIELD, SCALARS

MODULES = ["", *(f".{found.name}" for found in pkgutil.iter_modules(exactmdp.proofs.__path__))]


def test_doctests():
    found = [doctest.testmod(importlib.import_module(f"exactmdp.proofs{m}")) for m in MODULES]
    assert sum(result.attempted for result in found) > 5
    assert not any(result.failed for result in found)


@pytest.mark.parametrize(
    "formula",
    [
        "1 - 2 - 3 = -4",
        "12/2 3 = 18",
        "-2^2 = -4",
        "2^-1 4 = 2",
        "[1, 2; 3, 4]^T [1; 0] = [1; 2]",
        "det([1, 2; 3, 4]) = -2 < rank([1, 2; 2, 4]) = 1",
        "[0, 1] >= [0, 0] != [0, 1]",
    ],
)
def test_formulas_read_as_mathematics_does(formula):
    assert Explicit(Proof(), numbered("a")).holds(formula)


@pytest.mark.parametrize("formula", ["[0, 1] > 0", "1 = 1 = 2", "[1, 1] != [1, 1]", "[1, -1] <= 0"])
def test_false_formulas_do_not_hold(formula):
    assert not Explicit(Proof(), numbered("a")).holds(formula)


@pytest.mark.parametrize(
    "formula",
    ["(a = b", "a = ", "a ? b", "V[P, r) = v", "[1, 2 = 3", "L^0 = L", "2^-10 = 0", "P^pi2 = P"],
)
def test_a_malformed_formula_is_never_half_read(formula):
    with pytest.raises(SyntaxError):
        parse(formula)


def test_a_check_must_assert_something():
    with pytest.raises(SyntaxError):
        AnySize(Proof()).check("", "L ones")


def test_latex_of_a_formula():
    latex = typeset("V*[P, r_eps]^T >= [1/2, gamma; 0, e_u^T ones]").latex.replace(" ", "")
    assert latex == (
        r"V^{*}_{P,r_{\varepsilon}}{}^{\mathsf{T}}\geq"
        r"\begin{pmatrix}1/2&\gamma\\0&e_{u}^{\mathsf{T}}\mathbf{1}\end{pmatrix}"
    )


def test_a_certified_sign_is_the_sign_at_every_point_tried():
    rng = random.Random(4)
    gamma, p, k, c = symbols = sympy.symbols("gamma p_1 k c")
    monomials = [1, 1, 1, gamma, p, k, gamma * p, gamma**2, p * k, c]
    ends = [sympy.Rational(1, 100), sympy.Rational(1, 2), sympy.Rational(99, 100)]
    certified = 0
    for _ in range(120):
        f = sum(rng.randint(-3, 3) * rng.choice(monomials) for _ in range(3)) + sympy.Integer(0)
        if (claimed := sign(f)) is not None:
            certified += 1
            for _ in range(12):
                point = [*rng.choices(ends, k=2), rng.choice(ends) ** rng.choice((1, -1)), -9]
                assert sympy.sign(f.xreplace(dict(zip(symbols, point)))) == claimed
    assert certified > 30


@pytest.mark.parametrize(
    ("hypothesis", "goal", "reason"),
    [
        ("L ones = ones", "L^-1 L = I", "not known to be invertible"),
        ("L M = I", "M L = I", "could not derive"),
        ("c v = 0", "v = 0", "could not derive"),
        ("(1 - 2 gamma) v = 0", "v = 0", "could not derive"),
        ("v = w", "c v/c = w", "may be zero"),
        ("x v = 0", "v x = 0", "could not derive"),
        ("x ones = 1", "x ones = I", "differ in shape"),
        ("v = w", "P P = P P", "differ in shape"),
        ("v = w", "r + v = r + w", "differ in shape"),
        ("I = 2 I", "v = w", "contradict"),
        ("v >= 0", "-v >= 0", "could not derive"),
        ("v >= 0", "c v >= 0", "could not derive"),
        ("v >= 0", "v - ones >= 0", "could not derive"),
        ("v >= 0", "L v >= 0", "could not derive"),
        ("v >= 0", "v = 0", "could not derive"),
        ("v <= w", "v - w >= 0", "could not derive"),
    ],
)
def test_unsound_moves_are_refused(hypothesis, goal, reason):
    proof = Proof()
    x = proof.any_size()
    x.assume("", hypothesis)
    assert not x.check("", goal)
    assert reason in proof.steps[-1].reason


@pytest.mark.parametrize("definition", ["L = M", "H = M", "v = u", "X = X + I", "gamma = 1/2"])
def test_a_letter_in_use_cannot_take_a_second_meaning(definition):
    """Two matrices called L would share the letter L^-1, and so be proved equal."""
    x = Proof().any_size()
    x.assume("", "B[P] v = r", invertible=("L",))
    x.let("", "H = L")
    with pytest.raises(NotDerived, match="already has a meaning"):
        x.let("", definition)


def test_a_product_of_rectangles_is_not_inverted_by_factors():
    x = Proof({"contraction": "Fact 1"}).any_size()
    x.kernels("P")
    assert not x.check("", "(Pi P)^-1 Pi P = I")
    assert not x.check("", "E Pi P = P")


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        ("rank([1, c; c, 1]) = 2", "rank can drop"),
        ("Opt[[1], [c]] = 1", "can change"),
        ("(p_a - p_b)/(p_a - p_b) = 1", "may be zero"),
        ("[1, c; c, 1]^-1 [1, c; c, 1] = [1, 0; 0, 1]", "may be singular"),
    ],
)
def test_what_is_true_only_for_most_values_is_refused(formula, reason):
    proof = Proof()
    assert not Explicit(proof, numbered("a"), "c p_a p_b").check("", formula)
    assert reason in proof.steps[-1].reason


@pytest.mark.parametrize(
    ("hypothesis", "goal", "lie"),
    [
        ("v = w", "L v = w", {(("L",), 0, ()): FIELD.one}),
        ("c v = 0", "v = 0", {((), 0, ()): 1 / FIELD.gens[SCALARS.index("c")]}),
    ],
)
def test_the_rewriter_is_not_trusted(monkeypatch, hypothesis, goal, lie):
    monkeypatch.setattr(any_size, "derive", lambda *_: lie)
    monkeypatch.setattr(AnySize, "_premises", lambda self, _: [self._equations])
    x = Proof().any_size()
    x.assume("", hypothesis)
    assert not x.check("", goal)


def random_letters(rng):
    """Numbers for every letter, which meet no hypothesis at all."""

    class Letters(Explicit):
        def _compute(self, tree, policy):
            if tree[0] != "name":
                return super()._compute(tree, policy)
            shape = SHAPES.get(tree[1].partition("_")[0], "11")
            height, width = ({"1": 1, "n": 2, "N": 3}[size] for size in shape)
            return matrix([[rng.randint(2, 999) for _ in range(width)] for _ in range(height)])

    at = Letters(Proof(), numbered("ab", "c"), policies=[(0, 2)])
    at._names = {"I": at._names["I"]}
    return at


@pytest.mark.parametrize("statement", STATEMENTS, ids=lambda statement: statement.id)
def test_the_printed_multipliers_are_identities(monkeypatch, statement):
    """Each link's two sides differ by its multipliers, on matrices that meet no hypothesis."""
    at, lines, wrong = random_letters(random.Random(statement.id)), AnySize._lines, []

    def checked_on_numbers(setting, formula):
        found, parts = lines(setting, formula), sides_of(formula)
        for line, left, relation, right in zip(found, parts[::2], parts[1::2], parts[2::2]):
            texts = [left, right, *([line.multipliers.text] if line.multipliers else [])]
            first, *rest = (setting._tree(text) for text in texts)
            for tree in rest:
                first = first if tree == ("number", 0) else ("-", first, tree)
            gap = at._value(substitute(first, at._names), at.policies[0])
            if relation == "=" and any(gap.to_list_flat()):
                wrong.append(texts)
        return found

    monkeypatch.setattr(AnySize, "_lines", checked_on_numbers)
    monkeypatch.setattr(Proof, "library", lambda *_: None)
    assert all(step.passed is not False for step in statement.steps(citable(statement)))
    assert not wrong


class OnNumbers(Explicit):
    """Runs the steps for all sizes on numbers, and insists that these meet every hypothesis."""

    kernels, group = AnySize.kernels, AnySize.group

    def assume(self, text, *formulas, invertible=()):
        for formula in (*formulas, *(f"det({square}) != 0" for square in invertible)):
            assert self.holds(formula), formula


LETTERS = (
    *("c = -5/3", "eps = 1/7", "delta = 1/11", "eta = 50", "k = 2", "m = 4", "n = 3"),
    *("v = [3; -1; 1/2]", "z = [2; 7; -3]", "e_u = [0; 1; 0]", "e_v = [0; 0; 1]", "e = e_u"),
    *("r = P v + E z + Pi_0^T v", "rho = E v - Pi_0^T z", "i = Pi^T ones", "w = z", "Z = P"),
    *("H = [1, 2, -3; 0, 4, -4; -1, 0, 1]", "M = I + H/5"),
)
HIDDEN_PAIR = (*HIDDEN_ROW.definitions, "Q = P + E e_1 [-1/2, 1/2, 0]", f"L = {FORMULA_20}")
OFF_POLICY = "(E ones - Pi^T ones)"

# For a claim, the further values in each of its settings. The last serve for any that are left.
OTHER_VALUES = {
    "3.1": [("r = B[P] v",)],
    "3.2": [("X = L", "M = L")],
    "21": [("i_a = [1; 0; 0; 0; 0; 0]", "i_b = [0; 1; 0; 0; 0; 0]")],
    "4.1": [("z_1 = e_1", "z_2 = ones", "w_1 = V[P, E z_1]", "w_2 = V[P, E z_2]")],
    "4.2": [
        ("i = [1; 0; 0; 0]", "Q = P + i [1, -1, 0]/4", "w = (Q - P)^T i", "k = w^T w"),
        ("z = e_1", "w = V[P, E z]"),
    ],
    "4.4": [("P = E ones ones^T/3",)],
    "5.2": [("z = ones",)],
    "affine": [("M = L^-1",)],
    "regret": [("X = H", f"r = B[Q] v - {OFF_POLICY}", "rho = 99 E ones", "d = rho")],
    "rows": [
        ("x_1 = [1, 0, 2]", "x_2 = [0, 1, 0]", "a = 2", "v = [3; 4; 5]", "S = 2", "t = 3"),
        ("y_0 = [1, 1, 0]/2", "y = y_0/2", "v = [3; 4; 5]", "t = e^T v - gamma y_0 v"),
    ],
    "stability": [(), ("w = e_u",)],
    "confirmation": [
        ("rho = Pi_0^T ones", "d = 2 Pi^T ones", "c = 0"),
        ("X = L^-1 + ones ones^T", "v = [3; 4; 5]", f"r = B[Q] v - {OFF_POLICY}"),
    ],
}


@pytest.mark.parametrize("statement", STATEMENTS, ids=lambda statement: statement.id)
def test_what_is_derived_for_all_sizes_is_true_of_numbers(monkeypatch, statement):
    """This also shows that each set of hypotheses can be met."""
    hidden = statement.id in ("4.1", "4.2")
    case = HIDDEN_ROW if hidden else EQUIVALENT_PAIR
    values = list(OTHER_VALUES.get(statement.id, [()]))

    def on_numbers(proof):
        at = OnNumbers(proof, case.space)
        at.policies = at.policies[-1:]
        at.define(*(HIDDEN_PAIR if hidden else case.definitions), *LETTERS)
        at.define(*(values.pop(0) if len(values) > 1 else values[0]))
        return at

    monkeypatch.setattr(Proof, "any_size", on_numbers)
    monkeypatch.setattr(Proof, "library", lambda *_: None)
    assert all(step.passed is not False for step in statement.steps(citable(statement)))


def test_optimal_values_are_the_best_over_all_policies():
    at = Proof().explicit(KERNEL)
    at.bind_all("r", 6, -1, 2)
    values = [fractions(at.value("V[P, r]", pi)) for pi in at.policies]
    best = [list(map(max, *rows)) for rows in zip(*values)]
    assert fractions(at.value("V*[P, r]")) == best
    gaps = fractions(at.value("D[P, r](V*[P, r])"))
    assert fractions(at.value("Opt[P, r]")) == [[gap == 0 for gap in row] for row in gaps]
