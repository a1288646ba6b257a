"""A fixed number of steps, by backward induction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from math import gcd
from typing import SupportsIndex

from exactmdp.algebra.memory import require_room
from exactmdp.algebra.numbers import fraction, over_common_denominator
from exactmdp.algebra.rows import ScaledVector
from exactmdp.budget import Budget
from exactmdp.errors import InputError
from exactmdp.frozen import FrozenMap, LazyMap
from exactmdp.model import Kernel, Reward
from exactmdp.solving.results import Solution, action_set, paying_once

MOST_STAGE_ENTRIES = 10**7
"""The limit on the horizon times the number of states."""


@dataclass(frozen=True)
class Stage:
    """The optimal values and actions with `steps` steps to go."""

    steps: int
    kernel: Kernel = field(repr=False)
    vector: ScaledVector = field(repr=False)
    rows: tuple[tuple[int, ...], ...] = field(repr=False)
    """The optimal rows of each state."""

    @property
    def values(self) -> Mapping[str, Fraction]:
        """The value of each state."""
        numerators, denominator = self.vector
        return LazyMap(self.kernel.space.index, lambda s: fraction(numerators[s], denominator))

    @property
    def optimal(self) -> Mapping[str, frozenset[str]]:
        """Every optimal action of each state."""
        return LazyMap(self.kernel.space.index, lambda s: action_set(self.kernel, self.rows[s]))


@dataclass(frozen=True, repr=False, kw_only=True)
class StagedSolution(Solution, view="horizons"):
    """The solution at the first of `horizon` steps, and the `stages`, from first to last."""

    stages: tuple[Stage, ...]
    later: ScaledVector
    """The values after the first step, over the denominator of those before it."""

    @property
    def horizon(self) -> int:
        """The number of steps."""
        return len(self.stages)

    def _next_vector(self) -> ScaledVector:
        return self.later


def is_count(steps: int, least: int) -> bool:
    """Tell whether a user's number of steps is an integer of any library, and at least `least`."""
    return isinstance(steps, SupportsIndex) and not isinstance(steps, bool) and steps >= least


def solve_stages(
    kernel: Kernel, reward: Reward, minimize: bool, horizon: int, exact: bool, budget: Budget
) -> StagedSolution:
    """Solve for `horizon` steps. A state that pays once pays on arrival, even by the last step."""
    size = len(kernel.states)
    if not is_count(horizon, 1):
        raise InputError("the horizon is a whole number of steps, 1 or more.")
    if int(horizon) * size > MOST_STAGE_ENTRIES:
        raise InputError(
            f"the horizon times the number of states is past the limit of {MOST_STAGE_ENTRIES:,}."
        )
    problem = paying_once(kernel, reward, minimize)
    last = {s: max(problem.rewards[i] for i in problem.choices[s]) for s in reward.once}
    values = ScaledVector(*over_common_denominator([last.get(s, 0) for s in range(size)]))
    sign, stages = -1 if minimize else 1, []
    shared: dict[tuple[int, ...], tuple[int, ...]] = {}
    for steps in range(1, horizon + 1):
        budget.check(f"step {steps:,} of {horizon:,}")
        later = _reduced(values)
        leaders, values = problem.back_up(later)
        require_room(size * steps, values.denominator.bit_length() // 2)
        rows = tuple(shared.setdefault(best, best) for best in map(tuple, leaders))
        stages.append(Stage(steps, kernel, _scaled(*values, sign), rows))
    factor = values.denominator // later.denominator
    return StagedSolution(
        kernel,
        reward,
        minimize,
        exact,
        chosen=tuple(best[0] for best in rows),
        ties=FrozenMap((s, best) for s, best in enumerate(rows) if len(best) > 1),
        _unsettled=FrozenMap(()),
        estimate=stages[-1].vector,
        offsets=(Fraction(0), Fraction(0)),
        evidence=None,
        stages=tuple(reversed(stages)),
        later=_scaled(later.numerators, values.denominator, sign * factor),
    )


def _reduced(vector: ScaledVector) -> ScaledVector:
    divisor = gcd(vector.denominator, *vector.numerators)
    if divisor == 1:
        return vector
    return ScaledVector([x // divisor for x in vector.numerators], vector.denominator // divisor)


def _scaled(numerators: Sequence[int], denominator: int, factor: int) -> ScaledVector:
    return ScaledVector(tuple(x * factor for x in numerators), denominator)
