"""Finitely many steps, exactly: one trajectory, and value iteration."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from exactmdp.algebra.matrices import is_list
from exactmdp.algebra.numbers import fraction, over_common_denominator
from exactmdp.algebra.rows import ScaledVector, entries
from exactmdp.arguments import (
    Label,
    Labelled,
    NumberLike,
    PolicyLike,
    RewardLike,
    Settings,
    StartLike,
    TerminalRule,
)
from exactmdp.budget import DEFAULT_TIMEOUT, Budget, Progress
from exactmdp.display import Displayable
from exactmdp.errors import InputError
from exactmdp.frozen import FrozenMap
from exactmdp.model import Kernel, Policy, Reward, as_kernel, as_policy
from exactmdp.model.borrowed_rewards import holds_costs
from exactmdp.model.per_state import read_numbers
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.solving.evaluation import read_start, start_notes
from exactmdp.solving.horizons import is_count
from exactmdp.solving.optimizer.problem import Problem, discount_up_to_one
from exactmdp.solving.results import action_set, gains, paying_once


@dataclass(frozen=True)
class Trajectory(Displayable, view="finite_steps"):
    """The probability of one path and, if there is a reward, what it earns."""

    steps: tuple[tuple[str, str, str], ...]
    """Each step's state, action and next state."""
    probability: Fraction
    rewards: tuple[Fraction, ...] | None
    discounted_return: Fraction | None
    kernel: Kernel = field(repr=False, compare=False)
    reward: Reward | None = field(repr=False, compare=False)
    policy: Policy | None = field(repr=False, compare=False)
    notes: tuple[str, ...] = field(repr=False, compare=False)
    """How the start was read."""


def trajectory(
    model: Kernel,
    path: Sequence[Label],
    policy: Policy | PolicyLike | None = None,
    reward: Reward | RewardLike | None = None,
    *,
    start: StartLike | None = None,
    discount: NumberLike | None = None,
    set: Settings | None = None,
    terminal_reward: TerminalRule | None = None,
    snap: NumberLike | None = None,
    normalize: bool = False,
) -> Trajectory:
    """Return the exact probability and discounted return of [s0, a0, s1, ..., sT].

    Without a policy the actions are taken as given, and without a `start` so is s0. Step t earns
    gamma^t times its reward. The last state takes no step, so it earns nothing, unless it is
    terminal and pays "once". `snap` and `normalize` repair the policy and the start.

    >>> P = Kernel({"s": {"go": {"s": "1/3", "t": "2/3"}}, "t": {"go": {"s": 1}}}, "1/2")
    >>> walk = trajectory(P, ["s", "go", "s", "go", "t"], reward={"s": 4})
    >>> walk.probability, walk.discounted_return
    (Fraction(2, 9), Fraction(6, 1))
    """
    kernel = as_kernel(model, discount, set)
    if not is_list(path) or len(path) % 2 == 0:
        raise InputError("a path is a list [state, action, state, ...] that ends with a state.")
    space = kernel.space
    states = [space.find_state(label) for label in path[::2]]
    rows = [space.find_row(s, action) for s, action in zip(states, path[1::2])]
    chances = [(kernel.rows[i], x) for i, x in zip(rows, states[1:])]
    reading = NumberReader(snap, normalize, floats=kernel.floats)
    if policy is not None:
        policy = as_policy(space, policy, NumberReader(snap, normalize), kernel.terminal)
        chances += [(policy.weights[s], i) for s, i in zip(states, rows)]
    if start is not None:
        chances.append((read_start(kernel, start, reading), states[0]))
    notes = start_notes(reading)
    probability = Fraction(1)
    for row, outcome in chances:
        probability *= entries(row).get(outcome, 0)
    labels = [space.states[s] for s in states]
    steps = tuple(zip(labels, map(space.action_of, rows), labels[1:]))
    if reward is None and kernel.rewards is None:
        return Trajectory(steps, probability, None, None, kernel, None, policy, notes)
    reward = kernel.reward(reward, terminal_reward, minimize=holds_costs(reward) or None)
    earned = _earnings(kernel, reward, states, rows)
    total, gamma = Fraction(0), discount_up_to_one(kernel)
    for amount in reversed(earned):
        total = amount + gamma * total
    return Trajectory(steps, probability, earned, total, kernel, reward, policy, notes)


def _earnings(
    kernel: Kernel, reward: Reward, states: list[int], rows: list[int]
) -> tuple[Fraction, ...]:
    """Return each step's reward. A terminal state that pays once pays all of it on arrival."""
    once, reward = reward.once, reward.as_written()

    def paid(s: int, i: int, x: int) -> Fraction:
        if reward.kind == "transition":
            return entries(reward.data[i]).get(x, Fraction(0))
        return Fraction(reward.data[s if reward.kind == "state" else i])

    earned = list(map(paid, states, rows, states[1:]))
    for t, s in enumerate(states):
        if s in once:
            i = rows[t] if t < len(rows) else kernel.space.starts[s]
            later = [Fraction(0)] * (len(rows) - t - 1)
            return (*earned[:t], paid(s, i, s), *later)
    return tuple(earned)


@dataclass(frozen=True)
class ValueIteration(Displayable, view="finite_steps"):
    """`values[k]` is V_k, and `greedy[k]` holds every action that attains V_(k+1) from V_k."""

    values: tuple[Mapping[str, Fraction], ...]
    greedy: tuple[Mapping[str, frozenset[str]], ...]
    kernel: Kernel = field(repr=False, compare=False)
    reward: Reward = field(repr=False, compare=False)
    notes: tuple[str, ...] = field(repr=False, compare=False)
    """How the initial values were read."""


def value_iteration(
    model: Kernel,
    steps: int,
    reward: Reward | RewardLike | None = None,
    *,
    initial: Labelled | None = None,
    discount: NumberLike | None = None,
    set: Settings | None = None,
    minimize: bool | None = None,
    terminal_reward: TerminalRule | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> ValueIteration:
    """Apply the Bellman optimality operator `steps` times, exactly, to `initial` or to zero.

    >>> run = value_iteration(Kernel({"s": {"a": [1]}}, "1/2"), 3, {"s": 1})
    >>> [str(values["s"]) for values in run.values]
    ['0', '1', '3/2', '7/4']
    """
    kernel = as_kernel(model, discount, set)
    if not is_count(steps, 0):
        raise InputError("the number of steps is an integer, 0 or more.")
    minimize = kernel.minimizing(minimize)
    budget, sign = Budget(timeout, progress), -1 if minimize else 1
    reward, reading = kernel.reward(reward, terminal_reward, minimize=minimize), NumberReader()
    problem = Problem.of(kernel, gains(kernel, reward, minimize))
    if problem.gamma == 1:
        problem = paying_once(kernel, reward, minimize)
    first = read_numbers(kernel.space, {} if initial is None else initial, "initial", reading)
    values, greedy = [FrozenMap(zip(kernel.states, first))], []
    v = ScaledVector(*over_common_denominator([sign * x for x in first]))
    for step in range(steps):
        budget.check(f"step {step + 1:,} of {steps:,}")
        leaders, v = problem.back_up(v)
        exact = (fraction(sign * x, v.denominator) for x in v.numerators)
        values.append(FrozenMap(zip(kernel.states, exact)))
        greedy.append(FrozenMap(zip(kernel.states, (action_set(kernel, x) for x in leaders))))
    notes = tuple(f"initial: {note}" for note in reading.notes())
    return ValueIteration(tuple(values), tuple(greedy), kernel, reward, notes)
