"""Verdicts and their evidence."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from exactmdp.algebra.matrices import Matrix, fraction_matrix, require_dense
from exactmdp.algebra.rows import ScaledVector, entries
from exactmdp.budget import DEFAULT_TIMEOUT, Budget
from exactmdp.display import Displayable
from exactmdp.errors import OutOfBudget
from exactmdp.frozen import FrozenMap, LabelledMap, SparseMap
from exactmdp.model import Kernel, Reward
from exactmdp.model.state_matrices import over_states
from exactmdp.orbit.invariants import Visits, base_rows
from exactmdp.orbit.value_map import ValueMap, solve_offset

if TYPE_CHECKING:
    from exactmdp.cones import Listing
    from exactmdp.equivalence.state.proof import StateProof
    from exactmdp.solving.optimizer import Evidence
    from exactmdp.solving.results import OptimalValues

Verdict = Literal["equivalent", "different", "undecided"]
RewardClass = Literal["state", "state-action", "transition"]
"""Every reward of one shape."""
VerdictScope = RewardClass | Literal["tasks", "features"]
"""The rewards over which a verdict ranges: a class, or a family of the user's."""


@dataclass(frozen=True)
class Witness(Displayable, view="equivalence"):
    """Under `reward`, the complete optimal sets at `state` are `first` for P and `second` for Q."""

    reward: Reward
    state: str
    first: frozenset[str]
    second: frozenset[str]
    evidence: "tuple[Evidence, Evidence]" = field(repr=False)
    worked: "tuple[OptimalValues, OptimalValues] | None" = field(default=None, repr=False)
    """On a model small enough to check on paper, all the numbers under P and under Q."""
    task: str | None = None
    """The name of `reward`, among the tasks that were compared."""
    weights: Mapping[str, Fraction] | None = None
    """The weight of each feature in `reward`."""
    parameters: Mapping[str, Fraction] | None = None
    """The values of the kernels' free parameters at which `reward` separates them."""
    minimize: bool = False
    """Whether `reward` is a cost, as the models say. The `evidence` is for its negative."""

    def as_cost(self) -> "Witness":
        """Restate a reward that was maximised as the cost with the same optimal actions."""
        from exactmdp.model.families import negated

        cost, worked = negated(self.reward), self.worked
        if worked is not None:
            first, second = (
                replace(side, reward=cost, minimize=True, vector=_negative(side.vector))
                for side in worked
            )
            worked = first, second
        return replace(self, reward=cost, worked=worked, minimize=True)


def _negative(vector: ScaledVector) -> ScaledVector:
    return ScaledVector([-x for x in vector.numerators], vector.denominator)


@dataclass(frozen=True)
class Comparison(Displayable, view="equivalence", plot="comparisons", certificate="comparisons"):
    """Whether P and Q have the same optimal actions for every reward of one class.

    A "different" has a `witness`. An "equivalent" has a `value_map` (L or its inverse), or
    `visits` (the hidden rows, for transition rewards), or a `proof` (for state rewards that tell
    less than state-action rewards). An "undecided" has a `reason`.
    """

    rewards: VerdictScope
    verdict: Verdict
    P: Kernel = field(repr=False)
    Q: Kernel = field(repr=False)
    witness: Witness | None = None
    value_map: ValueMap | None = field(default=None, repr=False)
    visits: Visits | None = field(default=None, repr=False)
    proof: "StateProof | None" = field(default=None, repr=False)
    reason: str | None = None
    timeout: float | None = field(default=DEFAULT_TIMEOUT, repr=False, compare=False)
    """The seconds allowed for a matrix that the verdict did not need, when it is first read."""
    implied_by: VerdictScope | None = field(default=None, repr=False, compare=False)
    """The class, compared in the same call, whose "equivalent" and evidence this one repeats."""

    def __bool__(self) -> bool:
        if self.verdict == "undecided":
            raise OutOfBudget(f"the comparison is undecided: {self.reason}")
        return self.verdict == "equivalent"

    @cached_property
    def L(self) -> Matrix | None:
        """The matrix with Q = Phi_L(P), if the evidence shows that there is one."""
        return self._matrix(inverse=False)

    @cached_property
    def L_inverse(self) -> Matrix | None:
        """The inverse of `L`. One of the two can have far shorter entries than the other."""
        return self._matrix(inverse=True)

    def _matrix(self, inverse: bool) -> Matrix | None:
        held = self.value_map
        if held is None and self.visits is None:
            return None
        n = len(self.P.states)
        require_dense(n, n)
        if held is None or held.inverse != inverse or held.scope is not None:
            base = self.P.space.starts[:-1]
            pair = (self.P, self.Q) if inverse else (self.Q, self.P)
            source, target = (base_rows(kernel, base) for kernel in pair)
            offset = solve_offset(source, target, self.P.gamma, Budget(self.timeout))
            held = ValueMap(tuple(offset), inverse)
        return over_states(self.P.states, fraction_matrix(held.rows(), n))

    def region_listings(self, timeout: float | None = 20.0) -> "tuple[Listing, Listing]":
        """Return the policy regions of P and of Q that are found in `timeout` seconds each."""
        from exactmdp.cones import regions

        costs = self.P.minimize and self.Q.minimize  # as for the witness
        P, Q = (kernel.replace(minimize=costs) for kernel in (self.P, self.Q))
        return regions(P, timeout=timeout).take(), regions(Q, timeout=timeout).take()

    @cached_property
    def hidden(self) -> Mapping[str, Mapping[str, Fraction]] | None:
        """For each one-action state whose row differs unseen, the non-zero entries of (26)."""
        if self.visits is None:
            return None
        labels = self.P.states
        vectors: dict[int, dict[str, Fraction]] = {u: {} for u in self.visits.states}
        for label, row in zip(labels, self.visits.rows):
            for u, value in entries(row).items():
                vectors[u][label] = value
        return FrozenMap((labels[u], SparseMap(vector, labels)) for u, vector in vectors.items())


@dataclass(frozen=True, eq=False)
class Comparisons(
    Displayable,
    LabelledMap[str, Comparison],
    view="equivalence",
    plot="comparisons",
    certificate="comparisons",
):
    """One comparison for each reward class, from the finest equivalence to the coarsest.

    It is true if all three hold, and false if any fails.
    """

    results: tuple[Comparison, ...]

    def __getitem__(self, rewards: str) -> Comparison:
        return {str(result.rewards): result for result in self.results}[rewards]

    def __iter__(self) -> Iterator[str]:
        return (result.rewards for result in self.results)

    def __len__(self) -> int:
        return len(self.results)

    def __bool__(self) -> bool:
        return all(r.verdict != "different" for r in self.results) and all(self.results)
