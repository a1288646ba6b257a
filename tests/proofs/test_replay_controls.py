"""Negative controls: a false variant of each claim, of a definition or of the library must fail."""

import inspect
import re
import sys
from dataclasses import replace

import pytest
from exactmdp.proofs import library, notation, replay
from exactmdp.proofs.any_size import AnySize
from exactmdp.proofs.catalogue import STATEMENTS, find
from exactmdp.proofs.proof import Proof

from exactmdp import Kernel
from exactmdp.replay_results import ALL_SIZES, FIXED_SIZE, INSTANCES, LIBRARY

# The claim, some source text of its file, a false variant, and the reach of a step that must fail.
CONTROLS = [
    ("3.1", "r_v = E v - gamma P v", "r_v = E v - P v", ALL_SIZES),
    ("3.1", "V*[P, r_v] = v", "V*[P, r_v] = gamma v", INSTANCES),
    ("3.2", "Q^pi0)^-1 (I - gamma P^pi0)", "P^pi0)^-1 (I - gamma Q^pi0)", ALL_SIZES),
    ("3.2", "Q L = P + E (L - I)/gamma", "Q L = P + E (L - I)", ALL_SIZES),
    ("3.2", "D[Q, E - gamma P](X) = 0", "D[Q, E - gamma P](X)^pi0 = 0", ALL_SIZES),
    ("3.3", "Q L v - E L v", "Q L v - E v", ALL_SIZES),
    ("3.3", 'x.group("L")', 'x.assume("", invertible=("L",))', ALL_SIZES),
    ("3.4", "V[Q, r] = L V[P, r]", "V[P, r] = L V[Q, r]", ALL_SIZES),
    ("3.4", "x.orbit()", 'x.kernels("P", "Q")', ALL_SIZES),
    ("3.4", "V*[Q, r] = L V*[P, r]", "V*[Q, r] = V*[P, r]", INSTANCES),
    ("3.5", "L = {FORMULA_20}", "L = (I - gamma P^pi) (I - gamma Q^pi)^-1", ALL_SIZES),
    ("3.5", "explicit(EXAMPLE_5_4, ", "explicit(EQUIVALENT_PAIR, ", INSTANCES),
    ("21", "^T Q L = (i_a - i_b)^T P", "^T Q = (i_a - i_b)^T P L", ALL_SIZES),
    ("21", "i_a^T E = i_b^T E", "i_a^T E ones = i_b^T E ones", ALL_SIZES),
    ("22", "Q^pi) = det(L)", "Q^pi) = 1/det(L)", FIXED_SIZE),
    ("3.6", "T = E H/gamma - P H", "T = E H - P H", ALL_SIZES),
    ("3.6", "J = E/gamma - P", "J = E - P", FIXED_SIZE),
    ("3.6", "rank(J) = 3 (3 - 1)", "rank(J) = 3^2", INSTANCES),
    ("3.7", "- m n = m n (n - 1)", "- m n = m n^2", ALL_SIZES),
    ("3.7", "(m * n * (n - 1), n * (n - 1))", "(m * n * (n - 1), m * (n - 1))", INSTANCES),
    ("3.8", "= 1/m", "= 1/n", ALL_SIZES),
    ("3.8", '"n = 1 + k"', '"n = k"', ALL_SIZES),
    ("3.9", "Q = [23/36, 13/36;", "Q = [22/36, 14/36;", INSTANCES),
    ("3.9", "A[Q, r] = A[P, r]", "V[Q, r] = V[P, r]", FIXED_SIZE),
    ("4.1", "w = w_1 + c w_2", "w = w_1 + w_2", ALL_SIZES),
    ("4.1", "z = 7 e_1", "z = 7 e_2", INSTANCES),
    ("4.2", "h = (g - ones x g)/k", "h = g/k", ALL_SIZES),
    ("4.2", '"(P - E P^pi) h_u = 0"', '"h_u = h_u"', ALL_SIZES),
    ("4.2", "Q = P + E e_1 [", "Q = P + E e_2 [", INSTANCES),
    ("4.3", "gamma A[P, E e_u] x V[Q, r]", "gamma A[P, E e_u] x V[P, r]", ALL_SIZES),
    ("4.4", "f_u = delta", "f_u = gamma delta", ALL_SIZES),
    ("4.4", "gamma/(n (1 - gamma))", "gamma/(1 - gamma)", ALL_SIZES),
    ("4.4", "f_1/(p_a - p_b)", "f_1/(p_a - p_c)", FIXED_SIZE),
    ("4.5", "A[Q, rbar[Q](R)] = A[P,", "A[Q, 2 rbar[Q](R)] = A[P,", FIXED_SIZE),
    ("4.5", "Phi[L](P) = Q", "Phi[L](Q) = P", FIXED_SIZE),
    ("5.1", "= -gamma W[P] z", "= gamma W[P] z", ALL_SIZES),
    ("5.1", "min(row) >= 0", "max(row) >= 0", INSTANCES),
    ("5.2", "min(row) >= 0", "row[0] >= 0", INSTANCES),
    ("5.2", "W[P] ones = 0", "W[P] z = 0", ALL_SIZES),
    ("5.2", "k = (1 - gamma)/det", "k = 1/det", FIXED_SIZE),
    ("5.3", "W[Q] = W[P]", "W[Q] L = W[P]", ALL_SIZES),
    ("5.4", "lambda_1 = 2/3", "lambda_1 = 3/2", FIXED_SIZE),
    ("5.4", "= 1 - gamma u Pi_", "= 1 + gamma u Pi_", FIXED_SIZE),
    ("5.4", "k_{Ra} > 0", "k_{Ra} > 19/20", FIXED_SIZE),
    ("5.5", "x ones = 1", "x ones = gamma", ALL_SIZES),
    ("5.5", "r = (E - gamma P) [0; 20]", "r = E [0; 20]", INSTANCES),
    ("A.1", "eps/(1 - gamma) ones", "eps ones", ALL_SIZES),
    ("A.1", "eps = 1/10^9", "eps = 0", INSTANCES),
    ("A.2", "A[Q, r] = A[Q, r_v] -", "A[Q, r] = A[P, r_v] -", ALL_SIZES),
    ("A.2", "[1; 0; 1; 0]/10", "[1; 0; 1; 0] 10", INSTANCES),
    ("A.3", "(P)) = Phi[M L](P)", "(P)) = Phi[L M](P)", ALL_SIZES),
    ("G", '"G[Q] = G[P]")\n    x.let', '"G[Q] ones = G[P] ones")\n    x.let', ALL_SIZES),
    ("G", "[1, -1, 0]/1000", "[0, 0, 0]/1000", INSTANCES),
    ("affine", "E (I - L^-1)/gamma", "E (I - L^-1)", ALL_SIZES),
    ("affine", "M = (2 I + L^-1)/3", "M = ((2 I + L)/3)^-1", INSTANCES),
]

# The example, one entry of its data, and another value.
ALTERED_ENTRIES = [
    ("3.9", "EXAMPLE_3_9", "13/20, 7/20; 7/20", "12/20, 8/20; 7/20"),
    ("3.9", "EXAMPLE_3_9", "gamma = 4/5", "gamma = 3/4"),
    ("4.5", "EXAMPLE_4_5", "[1/2, 1/2; 1/2, 1/2;", "[1/3, 2/3; 1/2, 1/2;"),
    ("5.4", "EXAMPLE_5_4", "8, 2; 5, 5]", "4, 6; 5, 5]"),
]

IDS = [statement.id for statement in STATEMENTS]


@pytest.fixture
def without_library(monkeypatch):
    """The derivations must notice a fault by themselves, and any call to the library crashes."""
    monkeypatch.setattr(library, "exactmdp", None)
    monkeypatch.setattr(Proof, "library", lambda *_: None)


def failures(claim):
    return {step.kind for step in claim.checks if not step.passed}


def section_of(id):
    return sys.modules[find(id).derive.__module__]


def test_every_claim_has_a_control():
    assert {control[0] for control in CONTROLS} == set(IDS)


@pytest.mark.parametrize(("id", "true", "false", "reach"), CONTROLS)
def test_a_false_variant_fails(without_library, id, true, false, reach):
    section = section_of(id)
    source = inspect.getsource(section)
    assert true in source
    names = {"__name__": section.__name__, "__package__": section.__package__}
    exec(source.replace(true, false), names)
    claim = names[find(id).derive.__name__].replay()
    assert not claim.passed
    assert reach in failures(claim)


@pytest.mark.parametrize(("id", "name", "true", "false"), ALTERED_ENTRIES)
def test_an_altered_entry_fails(without_library, monkeypatch, id, name, true, false):
    case = getattr(section_of(id), name)
    altered = tuple(definition.replace(true, false) for definition in case.definitions)
    assert altered != case.definitions
    monkeypatch.setattr(section_of(id), name, replace(case, definitions=altered))
    assert not replay(id)


def test_dropping_one_over_gamma_from_the_definition_fails(without_library, monkeypatch):
    wrong = tuple((d.replace("(L - I)/gamma", "(L - I)"), t) for d, t in notation.DEFINITIONS)
    monkeypatch.setattr(notation, "DEFINITIONS", wrong)
    notation.unfold.cache_clear()
    try:
        result = replay("3.3", "3.9", "4.5", "22", "affine")
    finally:
        notation.unfold.cache_clear()
    assert [claim.passed for claim in result] == [False] * 5


@pytest.mark.parametrize("id", IDS)
def test_no_equation_for_all_sizes_survives_doubling_one_side(without_library, monkeypatch, id):
    """If its hypotheses were too strong, a step would follow whatever it said."""
    holds, survivors = AnySize.holds, []

    def with_a_false_twin(setting, formula):
        left, _, right = formula.rpartition(" = ")
        if right != "0" and holds(setting, f"{left.rpartition(' = ')[2]} = 2 ({right})"):
            survivors.append(formula)
        return holds(setting, formula)

    monkeypatch.setattr(AnySize, "holds", with_a_false_twin)
    assert replay(id)
    assert not survivors


def test_only_the_last_steps_can_reach_the_library():
    for module in [m for name, m in sys.modules.items() if name.startswith("exactmdp.proofs")]:
        imported = set(
            re.findall(r"^(?:from|import) exactmdp(\S*)", inspect.getsource(module), re.M)
        )
        plumbing = {
            ".replay_results",
            ".algebra.numbers",
            ".budget",
            ".display",
            ".errors",
            ".model",
            ".model.space",
        }
        assert imported <= plumbing or module is library


def all_rows_alike(kernel, name):
    return kernel.replace(rows=kernel.rows[:1] * len(kernel.rows))


def certain_moves(kernel, name):
    """In P, the kth action leads to the kth state."""
    n = len(kernel.states)
    moves = {s: {a: {k % n: 1} for k, a in enumerate(kernel.actions[s])} for s in kernel.states}
    return Kernel(moves, kernel.discount) if name == "P" else kernel


@pytest.mark.parametrize("id", IDS)
def test_the_last_step_fails_when_the_library_misreads_its_kernels(monkeypatch, id):
    # Making all rows alike keeps a class's dimension, and keeps a pair equivalent.
    misread = certain_moves if id in ("3.6", "3.7", "3.8", "5.3") else all_rows_alike
    kernel = library._kernel
    monkeypatch.setattr(library, "_kernel", lambda at, name: misread(kernel(at, name), name))
    assert failures(replay(id)[id]) == {LIBRARY}
