"""The machinery under the claims: formulas, signs, and derivations for all sizes."""

import doctest
import importlib
import pkgutil
import random

import exactmdp.proofs
import pytest
import sympy
from exactmdp.proofs.any_size import AnySize
from exactmdp.proofs.cases import EQUIVALENT_PAIR, FORMULA_20, HIDDEN_ROW, KERNEL
from exactmdp.proofs.catalogue import STATEMENTS
from exactmdp.proofs.explicit import Explicit
from exactmdp.proofs.formulas import parse, typeset
from exactmdp.proofs.printing import fractions
from exactmdp.proofs.proof import Proof
from exactmdp.proofs.signs import sign
from exactmdp.proofs.spaces import numbered

from exactmdp.replay_results import Claim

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
    assert Explicit([], numbered("a")).holds(formula)


@pytest.mark.parametrize("formula", ["[0, 1] > 0", "1 = 1 = 2", "[1, 1] != [1, 1]", "[1, -1] <= 0"])
def test_false_formulas_do_not_hold(formula):
    assert not Explicit([], numbered("a")).holds(formula)


@pytest.mark.parametrize("formula", ["(a = b", "a = ", "a ? b", "V[P, r) = v", "[1, 2 = 3"])
def test_a_malformed_formula_is_never_half_read(formula):
    with pytest.raises(SyntaxError):
        parse(formula)


def test_nothing_passes_without_a_check():
    with pytest.raises(SyntaxError):
        AnySize([]).check("", "L ones")
    assert not Claim("0", "", "", ()).passed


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
    ],
)
def test_unsound_moves_are_refused(hypothesis, goal, reason):
    steps = []
    x = AnySize(steps)
    x.assume("", hypothesis)
    assert not x.check("", goal)
    assert reason in steps[-1].reason


def test_a_product_of_rectangles_is_not_inverted_by_factors():
    x = AnySize([])
    x.kernels("P")
    assert not x.check("", "(Pi P)^-1 Pi P = I")
    assert not x.check("", "E Pi P = P")


class OnNumbers(Explicit):
    """Runs the steps for all sizes on numbers, and insists that these meet every hypothesis."""

    kernels, group, orbit = AnySize.kernels, AnySize.group, AnySize.orbit

    def assume(self, text, *equations, invertible=()):
        for formula in (*equations, *(f"det({matrix}) != 0" for matrix in invertible)):
            assert self.holds(formula), formula


LETTERS = (
    *("c = -5/3", "eps = 1/7", "delta = 1/11", "k = 2", "m = 4", "n = 3"),
    *("v = [3; -1; 1/2]", "z = [2; 7; -3]", "e_u = [0; 1; 0]", "e_v = [0; 0; 1]"),
    *("r = P v + E z + Pi_0^T v", "rho = E v - Pi_0^T z", "i = Pi^T ones"),
    *("H = [1, 2, -3; 0, 4, -4; -1, 0, 1]", "M = I + H/5", "x = [1/2, 1/3, 1/6]"),
)
HIDDEN_PAIR = (*HIDDEN_ROW.definitions, "Q = P + E e_1 [-1/2, 1/2, 0]", f"L = {FORMULA_20}")
OTHER_VALUES = {
    "3.1": ("r = (E - gamma P) v",),
    "3.2": ("X = L", "M = L"),
    "21": ("i_a = [1; 0; 0; 0; 0; 0]", "i_b = [0; 1; 0; 0; 0; 0]"),
    "4.1": ("z_1 = e_1", "z_2 = ones", "w_1 = V[P, E z_1]", "w_2 = V[P, E z_2]"),
    "4.2": ("y = [0, 1, 0]", "g = (y - x)^T", "k = g^T g", "i = [1; 0; 0; 0]"),
    "4.3": ("x = [-1/2, 1/2, 0]", "e_u = e_2", "Q = P + E e_u x"),
    "4.4": ("P = E ones ones^T/3",),
    "affine": ("M = L^-1",),
}


@pytest.mark.parametrize("statement", STATEMENTS, ids=lambda statement: statement.id)
def test_what_is_derived_for_all_sizes_is_true_of_numbers(monkeypatch, statement):
    """This also shows that each set of hypotheses can be met."""
    hidden = statement.id in ("4.1", "4.2", "4.3")
    case = HIDDEN_ROW if hidden else EQUIVALENT_PAIR

    def on_numbers(proof):
        at = OnNumbers(proof.steps, case.space)
        at.policies = at.policies[-1:]
        at.define(*(HIDDEN_PAIR if hidden else case.definitions), *LETTERS)
        at.define(*OTHER_VALUES.get(statement.id, ()))
        return at

    monkeypatch.setattr(Proof, "any_size", on_numbers)
    monkeypatch.setattr(Proof, "library", lambda *_: None)
    assert statement.replay().passed


def test_optimal_values_are_the_best_over_all_policies():
    at = Proof().explicit(KERNEL)
    at.bind_all("r", 6, -1, 2)
    values = [fractions(at.value("V[P, r]", pi)) for pi in at.policies]
    best = [list(map(max, *rows)) for rows in zip(*values)]
    assert fractions(at.value("V*[P, r]")) == best
    gaps = fractions(at.value("D[P, r](V*[P, r])"))
    assert fractions(at.value("Opt[P, r]")) == [[gap == 0 for gap in row] for row in gaps]
