"""The exact value of a given policy."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, cast

from exactmdp.algebra.linear import Resolvent
from exactmdp.algebra.matrices import is_list
from exactmdp.algebra.numbers import Number
from exactmdp.algebra.rows import Row, ScaledVector, entries, unit_row
from exactmdp.arguments import NumberLike, PolicyLike, RewardLike, Settings, StartLike, TerminalRule
from exactmdp.budget import DEFAULT_TIMEOUT, Budget, Progress
from exactmdp.errors import InputError
from exactmdp.frozen import FrozenMap
from exactmdp.model import Kernel, Policy, Reward, as_kernel, as_policy
from exactmdp.model.per_state import labelled
from exactmdp.model.space import END
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.rows import read_distributions
from exactmdp.solving.episodes import stopped_chain
from exactmdp.solving.optimizer.problem import Problem
from exactmdp.solving.optimizer.stopping import resting_rows
from exactmdp.solving.results import Evaluation, paying_once


def read_start(kernel: Kernel, start: Any, reading: NumberReader | None = None) -> Row:
    """Read a state, probabilities by state or in order, or "uniform", which leaves out `END`."""
    if is_list(start):
        try:
            start = labelled(kernel.states, start, "states")
        except InputError as error:
            raise error.within("start") from None
    if isinstance(start, Mapping):
        written = [("start", start, kernel.space.index)]
        reader = reading or NumberReader(floats=kernel.floats)
        (row,) = read_distributions(written, "state", reader)
        return row
    if start == "uniform":
        if start in kernel.space.index and len(kernel.states) > 1:
            raise InputError(
                'start: "uniform" is also the name of a state. Give state -> probability, such as '
                '{"uniform": 1}, which on the command line goes in a file.'
            )
        own = [s for s, x in enumerate(kernel.states) if x != END or x not in kernel.terminal]
        return Row(tuple(own), (1,) * len(own), len(own)) if own else unit_row(0)
    try:
        return unit_row(kernel.space.find_state(start))
    except InputError as error:
        raise error.within("start") from None


def start_notes(reading: NumberReader) -> tuple[str, ...]:
    """Report how a start was read."""
    return tuple(f"start: {note}" for note in reading.notes())


def evaluate(
    model: Kernel,
    policy: Policy | PolicyLike,
    reward: Reward | RewardLike | None = None,
    *,
    start: StartLike | None = None,
    discount: NumberLike | None = None,
    set: Settings | None = None,
    minimize: bool | None = None,
    terminal_reward: TerminalRule | None = None,
    snap: NumberLike | None = None,
    normalize: bool = False,
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> Evaluation:
    """Return a policy's exact values and advantages, and whether it is optimal.

    The policy maps each state to an action, or to action -> probability. With a `start` (a state,
    "uniform" or a distribution) the result also has the expected return and the occupancy.
    `snap` and `normalize` repair the probabilities of the policy and the start.
    At discount 1 the values are total rewards, and a policy that never stops raises `InputError`.
    With parameters left free, the result has the same attributes, which hold expressions.

    >>> P = Kernel({"on": {"wait": [1, 0], "flip": [0, 1]}, "off": {"flip": [1, 0]}}, "1/2")
    >>> result = evaluate(P, {"on": "flip"}, {"on": 3}, start="off")
    >>> result.expected_return, result.occupancy["on"], result.is_optimal
    (Fraction(2, 1), Fraction(1, 3), False)
    """
    kernel = as_kernel(model, discount, set)
    budget = Budget(timeout, progress)
    pi = as_policy(kernel.space, policy, NumberReader(snap, normalize), kernel.terminal)
    r = kernel.reward(reward, terminal_reward, minimize=minimize)
    reading = NumberReader(snap, normalize, floats=kernel.floats)
    start_row = None if start is None else read_start(kernel, start, reading)
    minimize = kernel.minimizing(minimize)
    given = kernel, pi, r, minimize, start_row, start_notes(reading)
    if kernel.is_symbolic or r.is_symbolic:
        from exactmdp.solving.symbolic_values import evaluate_symbolic

        def improvements_at(point: Mapping[str, Fraction]) -> Mapping[str, frozenset[str]]:
            there = kernel.subs(point)
            paid = there.reward(r, minimize=minimize)
            return _evaluated(there, pi, paid, minimize, None, (), budget).improvements

        return cast(Evaluation, evaluate_symbolic(*given, improvements_at, budget))
    return _evaluated(*given, budget)


def _evaluated(
    kernel: Kernel,
    pi: Policy,
    r: Reward,
    minimize: bool,
    start_row: Row | None,
    notes: tuple[str, ...],
    budget: Budget,
) -> Evaluation:
    total = kernel.discount == 1
    problem = paying_once(kernel, r) if total else Problem.of(kernel, r.expected(kernel.rows))
    chain = pi.transition_rows(problem.rows)
    resolvent = Resolvent(stopped_chain(problem, pi, chain) if total else chain, problem.gamma)
    values = resolvent.solve(_paid(pi, problem.rewards), budget)
    visits = None
    if start_row is not None and not total:
        mass = entries(start_row)
        b = [mass.get(s, 0) for s in range(len(kernel.states))]
        visits = ScaledVector.of(*resolvent.solve(b, budget, transposed=True))
    sign = -1 if minimize else 1
    better = _better(problem, values, sign)
    if total:  # resting is worth 0, which no single step of it need show
        resting = resting_rows(problem).items()
        better = {s: rows for s, rows in resting if sign * values.numerators[s] < 0} | better
    vector = ScaledVector.of(*values)
    improved = FrozenMap(sorted(better.items()))
    return Evaluation(kernel, r, minimize, pi, vector, improved, start_row, visits, notes)


def _paid(policy: Policy, rewards: Sequence[Number]) -> list[Number]:
    return [
        sum((p * rewards[i] for i, p in entries(weight).items()), Fraction(0))
        if len(weight.columns) > 1
        else rewards[weight.columns[0]]
        for weight in policy.weights
    ]


def _better(problem: Problem, values: ScaledVector, sign: int) -> dict[int, tuple[int, ...]]:
    def beats(i: int, own: int) -> bool:
        p, q = problem.action_value(i, values)
        return sign * (p - q * own) > 0

    found = (
        tuple(i for i in rows if beats(i, x)) for rows, x in zip(problem.choices, values.numerators)
    )
    return {s: rows for s, rows in enumerate(found) if rows}
