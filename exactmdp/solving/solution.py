"""Optimal values and all optimal actions."""

from fractions import Fraction

from exactmdp.algebra.rows import ScaledVector
from exactmdp.arguments import NumberLike, RewardLike, Settings, TerminalRule
from exactmdp.budget import DEFAULT_TIMEOUT, Budget, Progress
from exactmdp.errors import OutOfBudget, is_on, option
from exactmdp.frozen import FrozenMap
from exactmdp.model import Kernel, Reward, as_kernel
from exactmdp.solving.optimizer import Evidence, Optimizer
from exactmdp.solving.results import Solution, gains


def solve(
    model: Kernel,
    reward: Reward | RewardLike | None = None,
    *,
    discount: NumberLike | None = None,
    set: Settings | None = None,
    minimize: bool | None = None,
    actions_only: bool = False,
    horizon: int | None = None,
    terminal_reward: TerminalRule | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> Solution:
    """Return the exact optimal values and every optimal action.

    The reward is r(s), r(s,a) or r(s,a,s'), by default the model's own; `minimize` reads it as a
    cost. Running out of time raises `OutOfBudget`.

    `actions_only` proves the optimal sets by enclosure, and gives rigorous `intervals` in place of
    values that could be enormous. States whose ties it cannot settle in time are `undecided`.

    At discount 1 the values are total rewards, and an unbounded one raises `InputError`. With a
    `horizon`, they are those of so many steps, and the result also has `stages`.

    >>> P = Kernel({"s0": {"a0": ["1/2", "1/2"], "a1": [0, 1]}, "s1": {"a0": [0, 1]}}, "19/20")
    >>> reward = {"s0": {"a0": 5, "a1": 10}, "s1": {"a0": -1}}
    >>> solve(P, reward).values["s0"]
    Fraction(-60, 7)
    >>> sorted(solve(P, reward, discount="10/11").optimal["s0"])
    ['a0', 'a1']
    """
    kernel = as_kernel(model, discount, set)
    budget = Budget(timeout, progress)
    reward = kernel.reward(reward, terminal_reward, minimize=minimize)
    minimize = kernel.minimizing(minimize)
    actions_only = is_on("actions_only", actions_only)
    if horizon is not None:
        from exactmdp.solving.horizons import solve_stages

        return solve_stages(kernel, reward, minimize, horizon, not actions_only, budget)
    if kernel.discount == 1:
        from exactmdp.solving.episodes import solve_total

        return solve_total(kernel, reward, minimize, not actions_only, budget)
    optimizer = Optimizer(kernel, gains(kernel, reward, minimize), budget)
    evidence, reason = _enclosed(optimizer) if actions_only else (_solved(optimizer), "")
    chosen, ties, unsettled = optimizer.outcome()
    estimate, offsets = _estimate(optimizer, -1 if minimize else 1)
    return Solution(
        kernel,
        reward,
        minimize,
        exact=not actions_only,
        chosen=tuple(chosen),
        ties=FrozenMap(ties),
        _unsettled=FrozenMap(unsettled),
        estimate=estimate,
        offsets=offsets,
        evidence=evidence,
        reason=reason,
    )


def _solved(optimizer: Optimizer) -> Evidence:
    try:
        numerators, denominator = optimizer.values()
    except OutOfBudget as error:
        hint = f"{option('actions_only', True)} may do without exact values"
        raise OutOfBudget(f"{error}; {hint}") from None
    return Evidence(tuple(numerators), denominator)


def _enclosed(optimizer: Optimizer) -> tuple[Evidence | None, str]:
    try:
        optimizer.settle()
        (numerators, denominator), low, high = optimizer.bounds()
        if low == high == 0:
            return Evidence(tuple(numerators), denominator), ""
        return optimizer.evidence(optimizer.contested()), ""
    except OutOfBudget as error:
        _, _, unsettled = optimizer.outcome()
        if not unsettled:
            raise
        return None, str(error)


def _estimate(optimizer: Optimizer, sign: int) -> tuple[ScaledVector, tuple[Fraction, Fraction]]:
    (numerators, denominator), low, high = optimizer.bounds()
    if sign < 0:
        numerators, low, high = [-x for x in numerators], -high, -low
    return ScaledVector(tuple(numerators), denominator), (low, high)
