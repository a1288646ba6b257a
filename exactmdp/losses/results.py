"""The result of `regret`, and the evidence for each of its ends."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal, NamedTuple

from exactmdp.algebra.rows import Row, ScaledVector
from exactmdp.display import Displayable
from exactmdp.frozen import FrozenMap
from exactmdp.model import Kernel, Policy, Reward
from exactmdp.orbit.value_map import ValueMap
from exactmdp.solving.optimizer import Evidence


class LossProof(NamedTuple):
    """What proves the loss of one reward, which is to be maximised.

    `ties` proves Q's optimal actions. The vectors enclose three values under P: the optimal ones,
    and those of the worst and the best of Q's optimal policies. `truth` proves P's optimal
    actions, where a loss of exactly 0 rests on them.
    """

    reward: Reward
    ties: Evidence
    optimal: ScaledVector
    worst: ScaledVector
    best: ScaledVector | None
    truth: Evidence | None = None


@dataclass(frozen=True)
class TaskLoss:
    """The loss on one task of the `worst` and of the `best` of Q's optimal policies.

    Where exact values would be too long, the first lies between `worst_at_least` and `worst`, and
    the second between `best` and `best_at_most`.
    """

    worst: Fraction
    best: Fraction
    worst_at_least: Fraction
    best_at_most: Fraction
    proof: LossProof = field(repr=False, compare=False)


@dataclass(frozen=True)
class RegretWitness:
    """For `reward`, `policy` is optimal under Q, and under P loses at least `lower` at `state`.

    If the models minimise, `reward` is a cost.
    """

    reward: Reward
    policy: Policy
    state: str
    proof: LossProof = field(repr=False, compare=False)
    task: str | None = None
    weights: Mapping[str, Fraction] | None = None


class Ceiling(NamedTuple):
    """The dual evidence for an upper bound on all rewards, as docs/theory/regret.md proves it.

    `offset` is D, or empty for 0. No two rows of Q are further apart in total variation than twice
    the largest distance to `centre`. For the gains, and then the losses, `multipliers` holds a
    dual vector for some rows, and `values` encloses the optimal values of the rows' bounds.
    """

    bound: Fraction
    offset: tuple[Row, ...]
    centre: Row | None
    multipliers: tuple[Mapping[int, Row], Mapping[int, Row]]
    values: tuple[ScaledVector, ScaledVector]


class Corner(NamedTuple):
    """A vertex of Q's regions of weights, and the worst loss there."""

    weights: Mapping[str, Fraction]
    worst: Fraction


@dataclass(frozen=True)
class Regret(Displayable, view="losses", plot="losses", certificate="losses"):
    """The most that a policy which is optimal under Q loses under P: from `lower` to `upper`.

    The loss is taken at `start` or, with none, at the worst state. `reason` says why a search
    stopped while it could still have narrowed the bracket. For features, `regions` lists the
    `corners` of each of Q's regions of weights, by number.
    """

    P: Kernel = field(repr=False)
    Q: Kernel = field(repr=False)
    rewards: Literal["all", "tasks", "features"]
    lower: Fraction
    upper: Fraction
    witness: RegretWitness = field(repr=False)
    start: str | None = None
    at_most: Fraction | None = None
    tasks: Mapping[str, TaskLoss] = field(default=FrozenMap(), repr=False)
    corners: tuple[Corner, ...] = field(default=(), repr=False)
    regions: tuple[tuple[int, ...], ...] = field(default=(), repr=False)
    evidence: Ceiling | ValueMap | None = field(default=None, repr=False, compare=False)
    minimize: bool = False
    reason: str | None = None
    notes: tuple[str, ...] = ()

    @property
    def exact(self) -> bool:
        """Whether the two ends meet."""
        return self.lower == self.upper

    @property
    def verdict(self) -> Literal["yes", "no", "undecided"] | None:
        """Whether the regret is at most `at_most`, if that was asked."""
        if self.at_most is None:
            return None
        if self.upper <= self.at_most:
            return "yes"
        return "no" if self.lower > self.at_most else "undecided"


class Question(NamedTuple):
    """Two aligned kernels, the state at which the loss is taken if one is named, and any limit."""

    P: Kernel
    Q: Kernel
    start: int | None
    at_most: Fraction | None

    def settled_by(self, lower: Fraction, upper: Fraction) -> bool:
        """Tell whether there is a limit, and these ends lie on one side of it."""
        return self.at_most is not None and not lower <= self.at_most < upper

    @property
    def start_label(self) -> str | None:
        """The label of the start."""
        return None if self.start is None else self.P.states[self.start]
