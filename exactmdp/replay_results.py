"""What a replay returns: claims, their statuses and steps, and how far each step reaches."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from exactmdp.display import Displayable
from exactmdp.model import Kernel

ALL_SIZES = "all sizes"
FIXED_SIZE = "fixed size with symbolic entries"
INSTANCES = "exact instances"
LIBRARY = "library"
REACHES = (ALL_SIZES, FIXED_SIZE, INSTANCES)

SETTING = "setting"
GIVEN = "given"
PROSE = "not replayed"

STATEMENT = "statement"
PROOF = "proof"
CROSS_CHECK = "cross-check"

PROVED = "proved"
FROM_FACTS = "proved from named facts"
ILLUSTRATED = "illustrated"
FAILED = "failed"


@dataclass(frozen=True)
class Math:
    """A formula or a value, in ASCII and in LaTeX. It never holds a user's label."""

    text: str
    latex: str

    def __str__(self) -> str:
        return self.text


GridEntry = str | int | Fraction | Math


@dataclass(frozen=True)
class StepTable:
    """A table of derived values. A cell that is a `str` is plain text, and may be a label."""

    header: tuple[str | Math, ...]
    rows: tuple[tuple[GridEntry, ...], ...]


class DerivationLine(NamedTuple):
    """One link of a chain in matrix symbols. Without `left`, it goes on from the line before.

    `right` starts with the relation. `label` numbers what the chain shows, and `because` names the
    labels that this link uses. Its left side less its right side equals `multipliers`, a sum of
    multiples of those equations, whether or not they hold.
    """

    left: Math | None
    right: Math
    label: str = ""
    because: str = ""
    multipliers: Math | None = None


@dataclass(frozen=True)
class Fact:
    """A standard result that proofs cite, and that nothing checks."""

    id: str
    name: str
    sentence: tuple[str | Math, ...]

    @property
    def text(self) -> str:
        """The sentence in ASCII."""
        return "".join(map(str, self.sentence))


@dataclass(frozen=True)
class Step:
    """One step of a claim's `part`: its `STATEMENT`, its `PROOF` or a `CROSS_CHECK`.

    `kind` is one of `REACHES` or `LIBRARY` for a check, whose outcome is `passed`. Otherwise
    `passed` is None: a `SETTING` drops all earlier hypotheses and definitions, a `GIVEN` step adds
    to them, and `PROSE` is logic that nothing checks. `values` and `tables` hold what was computed,
    `lines` the working of the `formulas`, and `reason` may say why a check failed. `cites` holds
    the ids of facts and claims.
    """

    kind: str
    sentence: tuple[str | Math, ...]
    formulas: tuple[Math, ...] = ()
    passed: bool | None = None
    values: tuple[Math, ...] = ()
    tables: tuple[StepTable, ...] = ()
    reason: str = ""
    lines: tuple[DerivationLine, ...] = ()
    part: str = PROOF
    cites: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        """The sentence in ASCII."""
        return "".join(map(str, self.sentence))


@dataclass(frozen=True, repr=False)
class Claim(Displayable, view="proofs"):
    """A statement, replayed.

    `cites` holds the ids of the facts and claims that its proof names, and `facts` those of all
    the facts on which it rests, directly or through other claims.
    """

    id: str
    name: str
    title: str
    steps: tuple[Step, ...]
    status: str
    cites: tuple[str, ...] = ()
    facts: tuple[str, ...] = ()

    @property
    def checks(self) -> tuple[Step, ...]:
        """The steps that were computed, and could have failed."""
        return tuple(step for step in self.steps if step.passed is not None)

    @property
    def passed(self) -> bool:
        """Whether every check held, here and in the claims that this one cites."""
        return self.status != FAILED and all(step.passed for step in self.checks)

    @property
    def method(self) -> str:
        """The reaches of the claim's checks, strongest first."""
        return "; ".join(reach for reach in REACHES if self.count(reach))

    def count(self, kind: str) -> int:
        """Return the number of steps of this kind."""
        return sum(step.kind == kind for step in self.steps)

    def __repr__(self) -> str:
        return f"<{self.name}: {'passed' if self.passed else 'failed'}>"


@dataclass(frozen=True, repr=False)
class Replay(Displayable, view="proofs", plot="paper"):
    """The claims that were replayed. `result["3.9"]` is one of them; `bool(result)` is `passed`.

    `notation` defines what their formulas use, and `facts` are those on which they rest.
    A `detailed` result prints its steps, and another only its summary. For a reader's own pair,
    `kernels` holds it, and `verdict` is "equivalent" or "different" provided that the theorem's
    three conditions and the library all agree.
    """

    claims: tuple[Claim, ...]
    notation: tuple[Step, ...]
    detailed: bool = False
    kernels: tuple[Kernel, ...] = ()
    verdict: str | None = None
    facts: tuple[Fact, ...] = ()

    @property
    def passed(self) -> bool:
        """Whether every claim passed."""
        return all(claim.passed for claim in self.claims)

    def markdown(self) -> str:
        """Return the summary and every step as Markdown, with formulas between dollar signs."""
        return Displayable.renderer(self, "markdown")

    def __bool__(self) -> bool:
        return self.passed

    def __iter__(self) -> Iterator[Claim]:
        return iter(self.claims)

    def __getitem__(self, id: str) -> Claim:
        return {claim.id: claim for claim in self.claims}[id]

    def __repr__(self) -> str:
        return f"<Replay: {sum(claim.passed for claim in self)} of {len(self.claims)} passed>"
