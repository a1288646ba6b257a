"""Whether the actions that were observed on some tasks are optimal in a model."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from exactmdp.budget import Budget
from exactmdp.errors import InputError
from exactmdp.inference.rechecking import screen
from exactmdp.inference.results import Consistency, Violation
from exactmdp.model import Kernel, Reward
from exactmdp.model.families import Tasks, gains_of, negated
from exactmdp.solving.optimizer import Optimizer
from exactmdp.solving.results import action_set, paying_once

Seen = Mapping[str, frozenset[str]]


def observed_tasks(tasks: Tasks) -> list[tuple[str, Reward, Seen]]:
    """Return the tasks that have observations. Without any there is nothing to confirm."""
    found = [
        (name, reward, seen)
        for name, reward in zip(tasks.names, gains_of(tasks))
        if any((seen := tasks.observed.get(name, {})).values())
    ]
    if not found:
        raise InputError(
            'no action was observed, so there is nothing to confirm. Beside "tasks", give '
            '"observed": task -> state -> action.'
        )
    return found


def observation_count(tasks: Tasks) -> int:
    """Count the observed actions."""
    return sum(len(actions) for seen in tasks.observed.values() for actions in seen.values())


def check_observed(kernel: Kernel, tasks: Tasks, budget: Budget) -> Consistency:
    """Solve each task, and list every observed action that is not optimal."""
    found: list[Violation] = []
    observed = observed_tasks(tasks)
    proves, rows = screen(kernel, len(observed)), {x: i for i, x in enumerate(kernel.space.pairs())}
    for k, (name, reward, seen) in enumerate(observed, 1):
        budget.check(f"task {k:,} of {len(observed):,}")
        policy = [rows[x, a] for x in kernel.states for a in seen.get(x, ())]
        is_policy = len(policy) == len(seen) == len(kernel.states)
        if not (is_policy and proves(reward.expected(kernel.rows), policy)):
            found += violations(kernel, name, reward, seen, budget)
    return Consistency(kernel, not found, observation_count(tasks), tuple(found), notes=tasks.notes)


def violations(
    kernel: Kernel, task: str, gain: Reward, seen: Seen, budget: Budget
) -> Iterator[Violation]:
    """Yield the actions that are not optimal for a reward which is to be maximised."""
    optimal_at, space = _solved(kernel, gain, budget), kernel.space
    written = negated(gain) if kernel.minimize else gain
    for s in sorted(map(space.index.__getitem__, seen)):
        state, optimal = space.states[s], action_set(kernel, optimal_at(s))
        for action in space.actions[s]:
            if action in seen[state] and action not in optimal:
                yield Violation(task, state, action, optimal, written)


def _solved(kernel: Kernel, gain: Reward, budget: Budget) -> Callable[[int], Sequence[int]]:
    """Return the optimal rows by state. With a discount, each is proved only if it is asked for."""
    if kernel.discount == 1:
        from exactmdp.solving.episodes import best_totals

        problem, advice = paying_once(kernel, gain, False), "Use a discount below 1."
        return best_totals(kernel.space, problem, budget, advice).leaders.__getitem__
    return Optimizer(kernel, gain.expected(kernel.rows), budget).optimal
