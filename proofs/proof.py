"""Writing a claim: a function that takes a `Proof` and records its steps."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from exactmdp.budget import Budget
from exactmdp.errors import ExactMDPError, OutOfBudget
from exactmdp.model.space import Space
from exactmdp.replay_results import CROSS_CHECK, LIBRARY, PROOF, PROSE, STATEMENT, Step

from .any_size import AnySize
from .explicit import Explicit
from .rewriting import NotDerived
from .transcript import Transcript


@dataclass(frozen=True)
class Case:
    """Explicit matrices over a space, each as `name = expression`, and the symbols in them."""

    text: str
    space: Space
    definitions: tuple[str, ...]
    symbols: str = ""


class Proof(Transcript):
    """The steps of one claim so far: its statement, its proof, and then any cross-checks."""

    def state(self, text: str, *formulas: str) -> None:
        """Say what is claimed."""
        self.part = STATEMENT
        self.add(STATEMENT, text, *formulas)
        self.part = PROOF

    def any_size(self) -> AnySize:
        """Start afresh with matrix symbols, and no hypotheses."""
        return AnySize(self)

    def explicit(
        self, case: Case, *definitions: str, symbols: str = "", again: bool = False
    ) -> Explicit:
        """Start afresh with the matrices of `case`, after any further definitions and symbols.

        With `again`, the reader has just seen the case, and is shown only what is new.
        """
        names = f"{case.symbols} {symbols}".strip()
        setting = Explicit(self, case.space, names)
        if not again:
            setting.let(case.text, *definitions, *case.definitions)
            return setting
        if definitions:
            setting.let("Take the same kernels at", *definitions)
        setting.define(*case.definitions)
        return setting

    def argue(self, text: str) -> None:
        """Give a step of logic in prose, which nothing checks."""
        self.add(PROSE, text)

    def qed(self) -> None:
        """End the proof. What follows are cross-checks, which can fail a claim but not prove it."""
        self.part = CROSS_CHECK

    def library(self, text: str, agrees: Callable[[], bool]) -> None:
        """Record whether the library agrees with what was derived. Its refusal is a failure."""
        try:
            passed = agrees()
            reason = "" if passed else "the library gives another answer"
        except OutOfBudget:
            self.check_time()  # names the timeout of the replay, if that is what ran out
            raise
        except (ExactMDPError, NotDerived) as error:
            passed, reason = False, str(error)
        self.add(LIBRARY, text, passed=passed, reason=reason)


Derivation = Callable[[Proof], None]


@dataclass(frozen=True)
class Statement:
    """A claim that has yet to be replayed. `equations` are further numbers that it answers to.

    `by_example` says that explicit matrices can prove it, because it is about those very matrices
    or says that some exist.
    """

    id: str
    name: str
    title: str
    equations: tuple[str, ...]
    by_example: bool
    derive: Derivation

    def steps(self, citable: Mapping[str, str], budget: Budget | None = None) -> tuple[Step, ...]:
        """Compute and check every step. A setting that cannot be built is a failed step."""
        proof = Proof(citable, budget, self.name)
        try:
            self.derive(proof)
        except NotDerived as error:
            text = "The derivation cannot go on."
            proof.add(proof.steps[-1].kind, text, passed=False, reason=str(error))
        return tuple(proof.steps)


def claim(
    name: str, title: str, *equations: str, by_example: bool = False
) -> Callable[[Derivation], Statement]:
    """Make a function of a section's file one of the claims. Its id is its name's last word."""
    id = name.split()[-1].strip("()")
    return lambda derive: Statement(id, name, title, equations, by_example, derive)
