"""The claim of `compare` on tasks: how the optimal sets under Q stand to those under P."""

from collections.abc import Iterator
from typing import Any

from .comparing import label_set
from .goals import goal_optimum
from .guards import mention, need, quote, within
from .models import REWARD_SHAPES, Model, expected_reward
from .reading import fields, items, labels, one_of, typed
from .rules import Rule, Subject
from .values import Enclosure

_MEANINGS = {
    "same": "the same optimal actions at every state",
    "within": "every action that is optimal under Q is optimal under P, but not the reverse",
    "different": "some action is optimal under Q and not under P",
}


def _tasks(subject: Subject, claims: list[Any]) -> Iterator[str]:
    kind, verdict, table = fields(claims[0], "rewards verdict tasks")
    one_of(kind, ["tasks"])
    tasks = [fields(task, "name shape reward outcome evidence") for task in items(table)]
    need(labels([name for name, *_ in tasks]), "there is no task")
    lines: dict[str, list[str]] = {outcome: [] for outcome in _MEANINGS}
    for name, shape, reward, claimed, evidence in tasks:
        with within(f"task {mention(name)}"):
            sides = zip("PQ", subject.models, items(evidence, 2))
            first, second = (
                _optimal(*side, one_of(shape, REWARD_SHAPES), reward) for side in sides
            )
            outcome, example = _outcome(subject.models[0], first, second)
            need(claimed == outcome, f'the outcome is "{outcome}", not as claimed')
        lines[outcome].append(f"  {quote(name)}{example}")
    proved = "equivalent" if len(lines["same"]) == len(tasks) else "different"
    need(verdict == proved, f'the tasks give the verdict "{proved}", not as claimed')
    yield f"P and Q are {proved} for the rewards that the certificate lists (tasks: {len(tasks)})."
    for outcome, meaning in _MEANINGS.items():
        if lines[outcome]:
            yield f"Tasks that are {quote(outcome)} ({len(lines[outcome])}): {meaning}."
            yield from lines[outcome]


def _optimal(name: str, model: Model, evidence: Any, shape: str, reward: Any) -> list[set[int]]:
    with within(f"under {name}"):
        if shape == "state" and "classes" in typed(evidence, dict):
            return goal_optimum(model, reward, evidence)
        enclosure = Enclosure(model, expected_reward(reward, shape, model), evidence)
        return [set(enclosure.optimal(s)) for s in range(len(model.states))]


def _outcome(P: Model, first: list[set[int]], second: list[set[int]]) -> tuple[str, str]:
    """Return a task's outcome and, unless that is "same", a state that shows it."""
    differing = [s for s, pair in enumerate(zip(first, second)) if pair[0] != pair[1]]
    if not differing:
        return "same", ""
    unsafe = [s for s in differing if not second[s] <= first[s]]
    s = (unsafe or differing)[0]
    mine, theirs = (
        label_set([action for action, i in P.named[s].items() if i in side[s]])
        for side in (first, second)
    )
    example = f": at state {quote(P.states[s])}, {mine} under P and {theirs} under Q"
    return "different" if unsafe else "within", example


TASKS = Rule(_tasks, 2)
