"""Writing a claim: a function that takes a `Proof` and records its steps."""

from collections.abc import Callable
from dataclasses import dataclass

from exactmdp.errors import ExactMDPError
from exactmdp.model.space import Space
from exactmdp.replay_results import LIBRARY, NOT_REPLAYED, Claim, Step

from .any_size import AnySize
from .explicit import Explicit
from .formulas import sentence
from .rewriting import NotDerived


@dataclass(frozen=True)
class Case:
    """Explicit matrices over a space, each as `name = expression`, and the symbols in them."""

    text: str
    space: Space
    definitions: tuple[str, ...]
    symbols: str = ""


class Proof:
    """The steps of one claim so far."""

    def __init__(self) -> None:
        self.steps: list[Step] = []

    def any_size(self) -> AnySize:
        """Start afresh with matrix symbols, and no hypotheses."""
        return AnySize(self.steps)

    def explicit(
        self, case: Case, *definitions: str, symbols: str = "", again: bool = False
    ) -> Explicit:
        """Start afresh with the matrices of `case`, after any further definitions and symbols.

        With `again`, the reader has just seen the case, and is shown only what is new.
        """
        names = f"{case.symbols} {symbols}".strip()
        setting = Explicit(self.steps, case.space, names)
        if not again:
            setting.let(case.text, *definitions, *case.definitions)
            return setting
        if definitions:
            setting.let("Take the same kernels at", *definitions)
        setting.define(*case.definitions)
        return setting

    def not_replayed(self, text: str) -> None:
        """Name an argument that the claim needs and that no step computes."""
        self.steps.append(Step(NOT_REPLAYED, sentence(text)))

    def library(self, text: str, agrees: Callable[[], bool]) -> None:
        """Record whether the library agrees with what was derived. Its refusal is a failure."""
        try:
            passed = agrees()
            reason = "" if passed else "the library gives another answer"
        except (ExactMDPError, NotDerived) as error:
            passed, reason = False, str(error)
        self.steps.append(Step(LIBRARY, sentence(text), passed=passed, reason=reason))


Derivation = Callable[[Proof], None]


@dataclass(frozen=True)
class Statement:
    """A claim that has yet to be replayed. `equations` are further numbers that it answers to."""

    name: str
    title: str
    equations: tuple[str, ...]
    derive: Derivation

    @property
    def id(self) -> str:
        """The last word of the name, without parentheses: `3.9` or `21`."""
        return self.name.split()[-1].strip("()")

    def replay(self) -> Claim:
        """Compute and check every step."""
        proof = Proof()
        self.derive(proof)
        return Claim(self.id, self.name, self.title, tuple(proof.steps))


def claim(name: str, title: str, *equations: str) -> Callable[[Derivation], Statement]:
    """Make a function of a section's file one of the claims."""
    return lambda derive: Statement(name, title, equations, derive)
