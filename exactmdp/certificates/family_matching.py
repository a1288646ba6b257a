"""Whether a valid certificate about tasks or features is about the user's own."""

import os
from collections.abc import Callable, Sequence
from typing import Any

from exactmdp import formats
from exactmdp.checker import Checked, Refused
from exactmdp.checker.guards import quote
from exactmdp.checker.models import Model, expected_reward
from exactmdp.formats.files import name_of
from exactmdp.formats.options import Options
from exactmdp.model import Kernel, Reward
from exactmdp.model.families import Family, Tasks
from exactmdp.model.family_reading import FamilyOptions, named_family, read_family


def match_family(
    checked: Checked,
    claim: dict[str, Any],
    embedded: Sequence[Kernel],
    kernels: Sequence[Kernel],
    given: dict[str, Any],
    options: Options,
) -> tuple[str, tuple[str, ...]]:
    """Return a sentence on the certificate's family, and the reader's notes; or raise `Refused`."""
    if (found := _given_family(kernels, given, options)) is None:
        return "Its rewards were not compared with any family of yours.", ()
    family, name = found
    rewards = _Rewards(checked.subject.models, embedded, name)
    line = MATCHERS[checked.question](claim, family, rewards, name)
    return line + (" The costs there are negated." if family.minimize else ""), family.notes


def _given_family(
    kernels: Sequence[Kernel], given: dict[str, Any], options: Options
) -> tuple[Family, str] | None:
    """Return the family that the keywords name, as data or as a file, and how to refer to it."""
    keywords: FamilyOptions = {**given}  # type: ignore[typeddict-item]
    if (kind := named_family(keywords)) is None:
        return None
    source, rule = given[kind], given.get("terminal_reward")
    name = "the goals" if kind == "goals" else f"the given {kind}"
    if isinstance(source, str | os.PathLike):
        name = quote(name_of(source))
        if kind == "reward":
            keywords["reward"] = formats.load_reward(source, kernels[0], rule, **options)
        elif kind == "tasks":
            keywords["tasks"] = formats.load_tasks(source, kernels, rule, **options)
        else:
            weights, base = given["weights"], given["base"]
            keywords["features"] = formats.load_features(
                source, kernels, rule, weights=weights, base=base, **options
            )
    family = read_family(kernels, **keywords)
    assert family is not None
    return family, name


class _Rewards:
    """Compares a certificate's rewards with a user's, by what each row expects under each model."""

    def __init__(self, models: Sequence[Model], kernels: Sequence[Kernel], source: str) -> None:
        self._sides, self._source = list(zip(models, kernels)), source

    def require_same(self, what: str, written: Any, shape: str, reward: Reward | None) -> None:
        """Raise `Refused` unless the two agree. No reward is the same as a reward of 0."""
        for model, kernel in self._sides:
            ours = expected_reward(written or {}, shape, model)
            theirs: Sequence[Any] = [0] * len(ours)
            if reward is not None:
                theirs = reward.on(kernel.space).expected(kernel.rows)
            if ours != list(theirs):
                i = next(i for i, (x, y) in enumerate(zip(ours, theirs)) if x != y)
                raise Refused(f"its {what} differs from {self._source} at {kernel.space.place(i)}")


def _tasks(claim: dict[str, Any], tasks: Family, rewards: _Rewards, name: str) -> str:
    """Say that the listed tasks are the user's. One that separates the kernels needs no others."""
    if not isinstance(tasks, Tasks):
        raise Refused("it is about tasks, not features")
    position = {task: k for k, task in enumerate(tasks.names)}
    for task in claim["tasks"]:
        what = f"task {quote(task['name'])}"
        if task["name"] not in position:
            raise Refused(f"its {what} is not in {name}")
        reward = tasks.rewards[position[task["name"]]]
        rewards.require_same(what, task["reward"], task["shape"], reward)
    missing = len(tasks.names) - len(claim["tasks"])
    if missing and claim["verdict"] != "different":
        listed = {task["name"] for task in claim["tasks"]}
        first = next(task for task in tasks.names if task not in listed)
        raise Refused(f"it says nothing of the task {quote(first)} of {name}")
    if missing:
        return f"Its tasks are in {name}. It says nothing of the other {missing:,} there."
    return f"Its tasks match {name}, by name and by each action's expected reward."


MATCHERS: dict[str, Callable[[dict[str, Any], Family, _Rewards, str], str]] = {"tasks": _tasks}
"""For each question about a family, the function that matches its claim to the user's."""
