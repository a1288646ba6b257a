"""Total reward, at discount 1. docs/theory/episodes.md has the proofs."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from exactmdp.algebra.graphs import closed_classes
from exactmdp.algebra.rows import ZERO_ROW, Row, ScaledVector
from exactmdp.budget import Budget
from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.frozen import FrozenMap
from exactmdp.model import Kernel, Policy, Reward, Space
from exactmdp.solving.optimizer.iteration import GainingLoop, PolicyIteration
from exactmdp.solving.optimizer.problem import Problem
from exactmdp.solving.optimizer.stopping import (
    RowsByState,
    end_components,
    leading_to,
    resting_rows,
    with_stops,
)
from exactmdp.solving.results import Solution, paying_once
from exactmdp.tuning import TUNING

_NEARLY_ONE = 1 - Fraction(1, 2**20)
_SHOWN_STEPS = 6


class Totals(NamedTuple):
    """The best totals, every row that attains them, and the rows by which a state can rest."""

    values: ScaledVector
    leaders: list[tuple[int, ...]]
    resting: RowsByState
    policy: list[int]
    """An optimal policy of the problem `with_stops`, which stops with probability 1."""


def best_totals(space: Space, problem: Problem, budget: Budget, advice: str) -> Totals:
    """Solve at discount 1, or refuse a total that is unbounded or that a state does not have."""
    resting, size, stop = resting_rows(problem), len(problem.choices), len(problem.rows)
    stoppable = with_stops(problem, resting)
    start = _start(space, stoppable, resting, budget)
    stuck = [space.states[s] for s in range(size) if s not in start]
    if stuck:  # a loop that gains is the better explanation, and this finds any
        stoppable, start = with_stops(problem, range(size)), dict.fromkeys(range(size), stop)
    search = PolicyIteration(stoppable, [start[s] for s in range(size)], budget)
    try:
        *_, values = search.stages()
    except GainingLoop as loop:
        raise unbounded(space, loop.rows, advice) from None
    if stuck:
        raise InputError(
            f"there is no total at discount 1: from {listed(stuck)}, no policy can stop, by "
            f"reaching a terminal state or a loop on which every reward is 0. {advice}"
        )
    leaders = [tuple(i for i in rows if i != stop) for rows in search.leaders]
    return Totals(values.vector, leaders, resting, search.policy)


def unbounded(space: Space, loop: Iterable[int], advice: str) -> InputError:
    """Return the refusal of a model in which these rows form a loop that gains."""
    return InputError(
        "the total is unbounded at discount 1: it improves without end by repeating the loop "
        f"{_loop_text(space, loop)}. {advice}"
    )


def _start(space: Space, problem: Problem, resting: RowsByState, budget: Budget) -> dict[int, int]:
    """Return a policy that stops, at all the states that can. On a large model it is a good one."""
    rows, stop = problem.rows, len(problem.rows) - 1
    settled = dict.fromkeys(resting, stop)
    if len(problem.choices) > TUNING.flint_unknowns:
        guess = _discounted_guess(space, problem, budget)
        loops = closed_classes([rows[i].columns for i in guess])
        ends = {s: stop for loop in loops for s in loop if s in resting}
        settled |= leading_to(ends, rows, [[i] for i in guess])
    return leading_to(settled, rows, problem.choices)


def _discounted_guess(space: Space, problem: Problem, budget: Budget) -> list[int]:
    """Return the policy that floats find best at a discount close to 1."""
    from exactmdp.solving.optimizer.array_enclosure import ArrayEnclosure

    rows, rewards = list(problem.rows[:-1]), list(problem.rewards[:-1])
    for i, s in enumerate(space.owners):
        if not rows[i].columns:
            rows[i], rewards[i] = Row((s,), (1,), 1), rewards[i] * (1 - _NEARLY_ONE)
    kernel = Kernel.from_rows(space, rows, _NEARLY_ONE)
    return ArrayEnclosure(kernel, Problem.of(kernel, rewards), budget).policy


def solve_total(
    kernel: Kernel, reward: Reward, minimize: bool, exact: bool, budget: Budget
) -> Solution:
    """Return the best totals, every optimal action, and a policy that attains the totals."""
    problem = paying_once(kernel, reward, minimize)
    advice = f"Use a discount below 1, or solve for a number of steps with {option('horizon')}."
    values, leaders, resting, _ = best_totals(kernel.space, problem, budget, advice)
    numerators, denominator = values
    loops = end_components(problem.rows, leaders)
    looping = sorted(s for loop in loops if any(numerators[t] for t in loop) for s in loop)
    chosen = [rows[0] for rows in leaders]
    if looping:
        at_rest = {s: rows[0] for s, rows in resting.items() if not numerators[s]}
        sound = leading_to(at_rest, problem.rows, [[i] for i in chosen])
        chosen = [i for _, i in sorted(leading_to(sound, problem.rows, leaders).items())]
    return Solution(
        kernel,
        reward,
        minimize,
        exact,
        chosen=tuple(chosen),
        ties=FrozenMap((s, rows) for s, rows in enumerate(leaders) if len(rows) > 1),
        _unsettled=FrozenMap(()),
        estimate=ScaledVector.of((-x if minimize else x for x in numerators), denominator),
        offsets=(Fraction(0), Fraction(0)),
        evidence=None,
        looping=tuple(kernel.states[s] for s in looping),
    )


def rows_paying_once(space: Space, reward: Reward) -> set[int]:
    """Return the rows of the states that pay once."""
    return {i for s in reward.once for i in space.rows_at(s)}


def stopped_chain(problem: Problem, policy: Policy, chain: Sequence[Row]) -> list[Row]:
    """Return a policy's rows, emptied where it rests. Refuse it if it loops on other rewards."""
    stopped = list(chain)
    for loop in closed_classes([row.columns for row in chain]):
        used = [i for s in loop for i in policy.weights[s].columns]
        if any(problem.rewards[i] for i in used):
            raise InputError(
                "the policy has no total at discount 1: it never leaves the loop "
                f"{_loop_text(policy.space, used)}, on which the rewards are not all 0. "
                f"Pass {option('discount')} with a number below 1."
            )
        for s in loop:
            stopped[s] = ZERO_ROW
    return stopped


def _loop_text(space: Space, rows: Iterable[int]) -> str:
    steps = [
        f"{quoted(space.action_of(i))} at {quoted(space.states[space.owners[i]])}" for i in rows
    ]
    more = f" and {len(steps) - _SHOWN_STEPS:,} more" if len(steps) > _SHOWN_STEPS else ""
    return ", ".join(steps[:_SHOWN_STEPS]) + more
