"""The answers of `confirm` and `infer`."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

from exactmdp.algebra.roots import AlgebraicNumber
from exactmdp.arguments import TerminalRule
from exactmdp.budget import Budget
from exactmdp.display import Displayable
from exactmdp.errors import OutOfBudget
from exactmdp.inference.rechecking import unexplained
from exactmdp.inference.transcripts import Query, task_data
from exactmdp.model import Kernel, Reward

ConfirmationVerdict = Literal["confirmed", "contradicted", "undecided"]


@dataclass(frozen=True)
class Violation:
    """Under the `reward` of a `task`, `action` was seen at `state`. The model has `optimal`."""

    task: str
    state: str
    action: str
    optimal: frozenset[str]
    reward: Reward = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class PlannerResult:
    """What a planner's answers prove about a kernel, if they were optimal.

    Planning in the kernel then loses at most `regret` in the planner's world, from any state and
    for any reward r(s,a) in [0, 1]. An undecided result has the best bound that held, and `reason`.
    """

    verdict: ConfirmationVerdict
    regret: Fraction | None
    tolerance: Fraction
    reason: str = ""
    asked: tuple[Query, ...] = field(repr=False)
    proof: tuple[Query, ...] = field(default=(), repr=False)
    """The queries of the deciding test, state by state. A contradiction is the last of them."""
    worth: tuple[Fraction, ...] = field(repr=False)
    """For each row, what 1 in a query is worth as a gain that is paid at every step."""
    like: Kernel = field(repr=False)
    terminal_reward: TerminalRule | None = field(default=None, repr=False)

    @property
    def confirmed(self) -> bool | None:
        """Whether the regret is proved to be within the tolerance, or None if undecided."""
        return None if self.verdict == "undecided" else self.verdict == "confirmed"

    @property
    def queries(self) -> int:
        """The number of rewards that the planner answered."""
        return len(self.asked)

    @property
    def transcript(self) -> dict[str, Any]:
        """Every reward and answer, as the data of a task file, which `tasks=` takes."""
        return task_data(self.like, self.asked, self.terminal_reward, self._unexplained())

    def _unexplained(self) -> list[str]:
        return []

    def __bool__(self) -> bool:
        if self.verdict == "undecided":
            raise OutOfBudget(f"the result is undecided: {self.reason}")
        return self.verdict == "confirmed"


@dataclass(frozen=True, kw_only=True)
class Confirmation(PlannerResult, Displayable, view="planners", certificate="planners"):
    """A test of `kernel` against a planner. A contradiction has a `witness` and no `regret`."""

    witness: Violation | None = None

    @property
    def kernel(self) -> Kernel:
        """The model that was tested."""
        return self.like


@dataclass(frozen=True, kw_only=True)
class Inference(PlannerResult, Displayable, view="planners", certificate="planners"):
    """A `kernel` built from a planner's answers, or None if the work stopped before the first.

    `identified` says whether it is the only kernel with its optimal actions, if that is known.
    """

    kernel: Kernel | None
    identified: bool | None = None

    @property
    def model(self) -> Kernel | None:
        """The kernel, under its name in the JSON."""
        return self.kernel

    def _unexplained(self) -> list[str]:
        return unexplained(self.kernel, self.worth, self.asked, self.proof, Budget())


@dataclass(frozen=True)
class ValueRange:
    """An interval of a parameter's values, which may be one point. None is no bound."""

    low: AlgebraicNumber | None
    high: AlgebraicNumber | None
    low_included: bool
    high_included: bool


@dataclass(frozen=True)
class Consistency(Displayable, view="planners"):
    """Whether all the `observations` are optimal in `kernel`, with the `violations` if not.

    With a free `parameter`, `values` are exactly those at which they are, and the result is true
    if there are any.
    """

    kernel: Kernel = field(repr=False)
    confirmed: bool
    observations: int
    violations: tuple[Violation, ...] = ()
    parameter: str | None = None
    values: tuple[ValueRange, ...] | None = None
    notes: tuple[str, ...] = field(default=(), repr=False)

    @property
    def witness(self) -> Violation | None:
        """The first violation, if there is one."""
        return self.violations[0] if self.violations else None

    def __bool__(self) -> bool:
        return self.confirmed
