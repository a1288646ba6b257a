"""The claims of `solve` about total reward, and about a fixed number of steps."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

from .comparing import described, label_set, match_actions, value_text
from .graphs import reachable
from .guards import common_multiple, mention, need, quote
from .models import Model
from .reading import fields, indices, items, lookup, one_of, typed, vector
from .rows import ZERO
from .rules import Rule, Subject
from .values import backed_up, exact_optimum


def _problem(subject: Subject, goal: Any, once: list[int]) -> tuple[Model, list[Fraction], int]:
    """Return the model and what to maximise, with no step after a state that pays once."""
    (model,), _, expected = subject
    sign = 1 if one_of(goal, ("maximize", "minimize")) == "maximize" else -1
    rows, paid = list(model.rows), [sign * r for r in expected]
    for s in once:
        for i in model.at[s]:
            need(rows[i].entries.keys() == {s}, "a state that pays once is not absorbing")
            rows[i] = ZERO
            paid[i] /= 1 - model.gamma or 1
    return replace(model, rows=rows), paid, sign


def _resting(model: Model, paid: list[Fraction]) -> set[int]:
    """Return the states from which some policy earns 0 at every step."""
    free = [{i for i in rows if not paid[i]} for rows in model.at]
    entering: list[list[int]] = [[] for _ in free]
    for i, row in enumerate(model.rows):
        for t in row.entries:
            entering[t].append(i)
    lost = [s for s, rows in enumerate(free) if not rows]
    for t in lost:
        for i in entering[t]:
            if i in (rows := free[model.owner[i]]):
                rows.remove(i)
                if not rows:
                    lost.append(model.owner[i])
    return {s for s, rows in enumerate(free) if rows}


def _stops(model: Model, chosen: list[int], v: list[int]) -> bool:
    """Tell whether a policy surely ends, or comes to states of value 0 that it never leaves."""
    before: list[list[int]] = [[] for _ in chosen]
    for s, i in enumerate(chosen):
        for t in model.rows[i].entries:
            before[t].append(s)
    moving = reachable((s for s, x in enumerate(v) if x), before.__getitem__)
    ends = {s for s, i in enumerate(chosen) if s not in moving or not model.rows[i].entries}
    return len(reachable(ends, before.__getitem__)) == len(chosen)


def _check_sets(model: Model, optimal: Any, best: list[list[int]]) -> None:
    need(typed(optimal, dict).keys() == model.index.keys(), "the optimal sets omit or add a state")
    for s, state in enumerate(model.states):
        match_actions(model, s, optimal[state], best[s])


def _reward_lines(subject: Subject, kind: str, once: list[int]) -> Iterator[str]:
    yield from described(f"The {kind} reward", subject.reward)
    model = subject.models[0]
    if once:
        scaled = "" if model.gamma == 1 else ", divided by 1 - discount,"
        states = label_set([model.states[s] for s in once])
        yield f"The reward at {states}{scaled} is paid once, on arrival."


def _table(model: Model, optimal: Any, v: list[int], below: int) -> Iterator[str]:
    for state, x in zip(model.states, v):
        yield f"  {quote(state)}: {label_set(optimal[state])}, value {value_text(x, below, len(v))}"


def _total(subject: Subject, claims: list[Any]) -> Iterator[str]:
    """No policy that stops beats v if v >= Tv, and v >= 0 wherever it can rest. One attains v."""
    kind, goal, optimal, values, policy, ending = fields(
        claims[0], "rewards goal optimal values policy once"
    )
    once = indices(ending, n := len(subject.models[0].states))
    model, paid, sign = _problem(subject, goal, once)
    need(model.gamma == 1, "a total is claimed, but the discount is not 1")
    written, below = vector(values, n)
    v = [sign * x for x in written]
    best = exact_optimum(model, paid, v, below)
    _check_sets(model, optimal, best)
    need(all(v[s] >= 0 for s in _resting(model, paid)), "resting for ever would beat a value")
    need(typed(policy, dict).keys() == model.index.keys(), "the policy omits or adds a state")
    chosen = [lookup(policy[state], model.named[s]) for s, state in enumerate(model.states)]
    for state, i, rows in zip(model.states, chosen, best):
        need(i in rows, f"the policy's action at state {mention(state)} is not optimal")
    need(_stops(model, chosen, v), "the policy can loop for ever")
    yield from _reward_lines(subject, kind, once)
    yield (
        f"To {goal} its expected total under P, over the stationary policies that stop, the "
        "optimal actions and values are these, and the listed policy attains them:"
    )
    yield from _table(model, optimal, written, below)


def _horizon(subject: Subject, claims: list[Any]) -> Iterator[str]:
    """Each stage is one backup of the next. After the last, only what pays once is still paid."""
    kind, goal, stages, ending = fields(claims[0], "rewards goal stages once")
    once = indices(ending, n := len(subject.models[0].states))
    model, paid, sign = _problem(subject, goal, once)
    need(items(stages), "there is no stage")
    last = {s: max(paid[i] for i in model.at[s]) for s in once}
    unit = common_multiple([x.denominator for x in last.values()], n)
    later = [int(last.get(s, 0) * unit) for s in range(n)]
    for stage in reversed(stages):
        optimal, values = fields(stage, "optimal values")
        written, below = vector(values, n)
        v = [sign * x for x in written]
        _check_sets(model, optimal, backed_up(model, paid, (later, unit), (v, below)))
        later, unit = v, below
    yield from _reward_lines(subject, kind, once)
    yield (
        f"To {goal} its expected discounted sum under P with horizon {len(stages)}, every stage "
        "is as listed. At the first, the optimal actions and values are:"
    )
    yield from _table(model, optimal, written, below)


TOTAL = Rule(_total, 1, rewarded=True, undiscounted=True)
HORIZON = Rule(_horizon, 1, rewarded=True, undiscounted=True)
