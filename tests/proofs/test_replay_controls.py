"""Negative controls: a claim must fail if a definition, an identity or the library is corrupted."""

import inspect
import re
import sys
from contextlib import suppress
from dataclasses import replace

import pytest
from exactmdp.proofs import explicit, library, notation
from exactmdp.proofs.any_size import AnySize, _at_trial_point
from exactmdp.proofs.cases import KERNEL
from exactmdp.proofs.catalogue import STATEMENTS, citable, find
from exactmdp.proofs.formulas import sides_of
from exactmdp.proofs.proof import Proof
from exactmdp.proofs.rewriting import NotDerived, derive
from exactmdp.proofs.setting import Setting
from exactmdp.proofs.status import replay_claim
from sympy import Rational

from exactmdp import Kernel
from exactmdp.budget import Budget
from exactmdp.replay_results import LIBRARY, PROOF

IDS = [statement.id for statement in STATEMENTS]
WITH_CHECKS = [id for id in IDS if id != "4.3"]


class Finished(Exception):
    """The proof has ended, or one of its checks has failed."""


def proof_steps(id):
    """Run a claim's own proof to its first failure, without cross-checks or the library."""

    class Alone(Proof):
        def qed(self):
            raise Finished

        def add(self, *arguments, **fields):
            super().add(*arguments, **fields)
            if self.steps[-1].passed is False:
                raise Finished

    proof = Alone(citable(find(id)))
    with suppress(Finished):
        find(id).derive(proof)
    return [step for step in proof.steps if step.part == PROOF]


def survives(id):
    try:
        return all(step.passed is not False for step in proof_steps(id))
    except NotDerived:
        return False


@pytest.fixture
def corrupt_notation(monkeypatch):
    original = notation.DEFINITIONS

    def corrupt(name):
        """Halve one factor in a definition: the discount, unless another is named here."""
        halved = {"A": ("(V[", "(1/2 V["), "Phi": ("(P +", "(P/2 +")}
        true, false = halved.get(name, ("gamma", "(gamma/2)"))
        wrong = [
            (d.replace(true, false) if d.startswith(f"{name}[") else d, t) for d, t in original
        ]
        assert wrong != list(original)
        monkeypatch.setattr(notation, "DEFINITIONS", wrong)
        notation.unfold.cache_clear()

    yield corrupt
    notation.unfold.cache_clear()


@pytest.mark.parametrize("id", WITH_CHECKS)
def test_corrupting_any_shared_definition_that_a_proof_uses_fails_it(corrupt_notation, id):
    used = " ".join(str(formula) for step in proof_steps(id) for formula in step.formulas)
    names = []
    for definition, _ in reversed(notation.DEFINITIONS):
        if re.search(rf"\b{(name := definition.partition('[')[0])}\[", used):
            names.append(name)
            used += f" {definition}"
    assert [name for name in names if corrupt_notation(name) or survives(id)] == []


@pytest.mark.parametrize("id", WITH_CHECKS)
def test_corrupting_any_definition_within_a_proof_fails_it(monkeypatch, id):
    """A matrix symbol's definition gains a term; one entry of an explicit matrix changes."""
    define, seen, target = Setting.define, [], [None]

    def corrupting(setting, *definitions):
        for definition in definitions:
            define(setting, definition)
            name = definition.partition(" = ")[0]
            if name == target[0]:
                alter(setting, name)
            seen.append(name)

    monkeypatch.setattr(Setting, "define", corrupting)
    assert survives(id)
    names = list(dict.fromkeys(seen))
    assert [name for name in names if target.__setitem__(0, name) or survives(id)] == []


def alter(setting, name):
    if isinstance(setting, AnySize):
        shape = setting._symbols.value(setting._tree(name)).shape
        letter = next((x for x, one in notation.SHAPES.items() if one == shape), None)
        setting._names[name] = (
            "+",
            setting._names[name],
            ("name", f"{letter}_9" if letter else "c"),
        )
    else:
        rows = setting.value(name).to_Matrix().tolist()
        rows[-1][0] += Rational(1, 7)
        setting.bind(name, rows)


@pytest.mark.parametrize("name", ["Opt", "rbar"])
def test_corrupting_a_computed_definition_fails_the_proof_that_uses_it(monkeypatch, name):
    call = explicit.Explicit._call

    def negated_reward(setting, called, arguments, policy):
        if called == name:
            arguments = [arguments[0], -arguments[1]]
        return call(setting, called, arguments, policy)

    monkeypatch.setattr(explicit.Explicit, "_call", negated_reward)
    assert not survives("5.5")


@pytest.mark.parametrize("id", WITH_CHECKS)
def test_no_equation_for_all_sizes_survives_doubling_one_side(monkeypatch, id):
    """If its hypotheses were too strong, a step would follow whatever it said."""
    lines, survivors = AnySize._lines, []

    def with_a_false_twin(setting, formula):
        *_, left, relation, right = sides_of(formula)
        if relation == "=" and right != "0":
            false = setting._symbols.gap(setting._tree(left), setting._tree(f"2 ({right})"))
            known = [*(x.terms for x in setting._equations), *setting._symbols.cancellations]
            if derive(_at_trial_point(false), list(map(_at_trial_point, known))) is not None:
                survivors.append(formula)
        return lines(setting, formula)

    monkeypatch.setattr(AnySize, "_lines", with_a_false_twin)
    assert survives(id)
    assert not survivors


def status_of(derivation):
    return replay_claim(replace(find("5.3"), derive=derivation), {}, Budget()).status


def algebra(proof):
    proof.any_size().check("", "(L + M) v = L v + M v")


def instance(proof):
    proof.explicit(KERNEL).check("", "P ones = E ones")


@pytest.mark.parametrize(
    ("steps", "status"),
    [
        ([algebra], "proved"),
        ([algebra, lambda proof: proof.argue("By <null>.")], "proved from named facts"),
        ([algebra, lambda proof: proof.argue("By <4.3>.")], "illustrated"),
        ([instance], "illustrated"),
        ([Proof.qed, algebra], "illustrated"),
        ([lambda proof: proof.argue("Clearly.")], "failed"),
        ([algebra, Proof.qed, lambda proof: proof.library("", lambda: False)], "failed"),
        ([algebra, lambda proof: proof.any_size().assume("", "L^-1 v = w")], "failed"),
    ],
)
def test_a_status_is_earned(steps, status):
    assert status_of(lambda proof: [step(proof) for step in steps]) == status


@pytest.mark.parametrize("cited", ["5.3", "5.5", "nothing"])
def test_a_claim_cannot_cite_itself_or_a_later_one(cited):
    with pytest.raises(LookupError, match="neither a fact nor an earlier claim"):
        status_of(lambda proof: proof.argue(f"By <{cited}>."))


def test_only_cross_checks_can_reach_the_library():
    for module in [m for name, m in sys.modules.items() if name.startswith("exactmdp.proofs")]:
        imported = set(
            re.findall(r"^(?:from|import) exactmdp(\S*)", inspect.getsource(module), re.M)
        )
        plumbing = {
            ".arguments",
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


@pytest.mark.parametrize("id", [id for id in IDS if id not in ("3.8", "regret", "rows")])
def test_the_cross_check_fails_when_the_library_misreads_its_kernels(monkeypatch, id):
    # Making all rows alike keeps a class's dimension, and keeps a pair equivalent.
    misread = certain_moves if id in ("3.6", "3.7", "5.3") else all_rows_alike
    kernel = library._kernel
    monkeypatch.setattr(library, "_kernel", lambda at, name: misread(kernel(at, name), name))
    steps = find(id).steps(citable(find(id)))
    assert {step.kind for step in steps if step.passed is False} == {LIBRARY}
