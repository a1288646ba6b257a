"""The loss of one reward, and the regret over a list of tasks."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from exactmdp.algebra.graphs import reachable
from exactmdp.algebra.rounding import rounded_down, rounded_up
from exactmdp.budget import Budget
from exactmdp.frozen import FrozenMap
from exactmdp.losses.results import LossProof, Question, Regret, RegretWitness, TaskLoss
from exactmdp.losses.values import Gap, OfferedRows, Values, gap, greatest, least
from exactmdp.model import Kernel, Policy, Reward
from exactmdp.model.families import Tasks, gains_of, negated
from exactmdp.solving.optimizer import Optimizer
from exactmdp.solving.task_solver import repays_arrays

_ZERO = Fraction(0)
_DIGITS = 10  # of the ends of an enclosure
_WIDTH = Fraction(1, 10**9)  # of an enclosure, for each unit of the largest reward
_MOST_BITS = 12_000  # of an exact value
_MOST_WORK = 10**10  # those bits, times the probabilities of one policy, times the rewards


class Measured(NamedTuple):
    """A reward's loss, the state at which it is taken, and the worst of Q's optimal policies."""

    loss: TaskLoss
    state: int
    policy: Sequence[int]

    def witness(self, P: Kernel, minimize: bool) -> RegretWitness:
        """Return this as the user sees it."""
        proof = self.loss.proof
        reward = negated(proof.reward) if minimize else proof.reward
        policy = Policy.from_rows(P.space, self.policy)
        return RegretWitness(reward, policy, P.states[self.state], proof)


def has_short_values(P: Kernel, count: int) -> bool:
    """Tell whether exact values are worth finding for so many rewards, by Hadamard's bound."""
    n = len(P.states)
    if n * (P.gamma.denominator.bit_length() - 1) > _MOST_BITS and n > 100:
        return False
    scales = (P.gamma.denominator * row.denominator for row in P.rows)
    bits = sum(scale.bit_length() for scale in scales) * n // len(P.rows)
    entries = sum(len(row.columns) for row in P.rows) * n // len(P.rows)
    return n <= 100 or (bits <= _MOST_BITS and count * bits * entries <= _MOST_WORK)


def plan(
    Q: Kernel, reward: Reward, budget: Budget, count: int = 1
) -> tuple[Optimizer, OfferedRows]:
    """Return a kernel's solver for one of `count` rewards, and all its optimal rows."""
    optimizer = Optimizer(Q, reward.expected(Q.rows), budget, repeated=repays_arrays(Q, count))
    optimizer.settle()
    return optimizer, [optimizer.optimal(s) for s in range(len(Q.states))]


def measure(
    question: Question, reward: Reward, exact: bool, budget: Budget, count: int = 1
) -> Measured:
    """Return the loss of one of `count` rewards, exactly if an enclosure leaves the limit open."""
    P, Q, start, limit = question
    planner, ties = plan(Q, reward, budget, count)
    paid, states = reward.expected(P.rows), range(len(P.states))
    width = _ZERO if exact else _WIDTH * max(max(paid), -min(paid))
    if exact:
        solver, right = plan(P, reward, budget, count)
        optimal = Values(solver.values(), _ZERO, _ZERO, [rows[0] for rows in right])
    else:
        optimal = greatest(P, paid, width, budget)
    if exact and all(set(rows) <= set(others) for rows, others in zip(ties, right)):
        worst = best = optimal._replace(policy=[rows[0] for rows in ties])
    else:
        worst = best = least(P, paid, width, budget, ties)
        if any(len({(P.rows[i], paid[i]) for i in rows}) > 1 for rows in ties if len(rows) > 1):
            best = greatest(P, paid, width, budget, ties)
    most, fewest = _short(gap(optimal, worst, start)), _short(gap(optimal, best, start))
    truth = None
    if most.high > most.low == 0 or fewest.high > fewest.low == 0:
        solver, right = plan(P, reward, budget, count)
        truth = solver.evidence(states)
        if all(set(ties[s]) <= set(right[s]) for s in _reached(P, ties, start)):
            most = fewest = Gap(_ZERO, _ZERO, most.state)
        elif not any(set(rows).isdisjoint(others) for rows, others in zip(ties, right)):
            fewest = Gap(_ZERO, _ZERO, most.state)
    if limit is not None and not question.settled_by(most.low, most.high):
        return measure(question, reward, True, budget, count)
    vectors = optimal.vector, worst.vector, None if best is worst else best.vector
    proof = LossProof(reward, planner.evidence(states), *vectors, truth)
    loss = TaskLoss(most.high, fewest.low, most.low, fewest.high, proof)
    return Measured(loss, most.state, worst.policy)


def _short(found: Gap) -> Gap:
    if found.low == found.high:
        return found
    low = rounded_down(max(found.low, _ZERO), _DIGITS)
    return Gap(low, rounded_up(found.high, _DIGITS), found.state)


def _reached(P: Kernel, choices: OfferedRows, start: int | None) -> Iterable[int]:
    if start is None:
        return range(len(choices))
    return reachable([[x for i in rows for x in P.rows[i].columns] for rows in choices], [start])


def task_regret(question: Question, tasks: Tasks, budget: Budget) -> Regret:
    """Return the loss of each task, and the worst of them."""
    P, count = question.P, len(tasks.names)
    exact = has_short_values(P, count)
    found: dict[str, Measured] = {}
    for name, reward in zip(tasks.names, gains_of(tasks)):
        budget.check(f"task {len(found) + 1:,} of {count:,}")
        found[name] = measure(question, reward, exact, budget, count)
    name = max(found, key=lambda name: found[name].loss.worst_at_least)
    return Regret(
        P,
        question.Q,
        "tasks",
        found[name].loss.worst_at_least,
        max(one.loss.worst for one in found.values()),
        replace(found[name].witness(P, tasks.minimize), task=name),
        question.start_label,
        question.at_most,
        tasks=FrozenMap((name, one.loss) for name, one in found.items()),
        minimize=tasks.minimize,
        notes=tasks.notes,
    )
