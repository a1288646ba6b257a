"""Whether a valid certificate about tasks or features is about the user's own."""

import os
from collections.abc import Callable, Sequence
from typing import Any

from exactmdp.checker import Checked, Refused
from exactmdp.checker.guards import quote
from exactmdp.checker.models import Model, expected_reward
from exactmdp.checker.reading import number
from exactmdp.formats.family_sources import load_family
from exactmdp.formats.files import name_of
from exactmdp.formats.options import Options
from exactmdp.model import Kernel, Reward
from exactmdp.model.families import Family, Features, Tasks, gains_of
from exactmdp.model.family_reading import named_family, read_family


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
    return line, family.notes


def _given_family(
    kernels: Sequence[Kernel], given: dict[str, Any], options: Options
) -> tuple[Family, str] | None:
    """Return the family that the keywords name, as data or as a file, and how to refer to it."""
    keywords: Any = {**given}
    if (kind := named_family(keywords)) is None:
        return None
    source, rule = given[kind], given.get("terminal_reward")
    name = "the goals" if kind == "goals" else f"the given {kind}"
    if isinstance(source, str | os.PathLike):
        name = quote(name_of(source))
        weights, base = given.get("weights"), given.get("base")
        keywords[kind] = load_family(kind, source, kernels, rule, options, weights, base)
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
        reward = gains_of(tasks)[position[task["name"]]]
        rewards.require_same(what, task["reward"], task["shape"], reward)
    missing = len(tasks.names) - len(claim["tasks"])
    if missing and claim["verdict"] != "different":
        listed = {task["name"] for task in claim["tasks"]}
        first = next(task for task in tasks.names if task not in listed)
        raise Refused(f"it says nothing of the task {quote(first)} of {name}")
    costs = ", with the costs negated" if tasks.minimize else ""
    rest = f" It says nothing of the other {missing:,} there." if missing else ""
    return f"Its tasks match {name} by name and by each action's expected reward{costs}.{rest}"


def _losses(claim: dict[str, Any], tasks: Family, rewards: _Rewards, name: str) -> str:
    """Say that a regret is over all of the user's tasks, and no others."""
    if claim["rewards"] != "tasks":
        raise Refused(f"it is about every reward in [0, 1], not about {name}")
    proofs = ((task, entry["proof"]) for task, entry in claim["evidence"].items())
    listed = [{"name": task, "reward": x["reward"], "shape": x["rewards"]} for task, x in proofs]
    return _tasks({"tasks": listed, "verdict": None}, tasks, rewards, name)


def _features(claim: dict[str, Any], features: Family, rewards: _Rewards, name: str) -> str:
    """Say that the features, the base and the allowed weights are the user's, in any order."""
    if not isinstance(features, Features):
        raise Refused("it is about features, not tasks")
    own = claim["family"]
    if odd := set(own["names"]) ^ set(features.names):
        raise Refused(f"only one of it and {name} has the feature {quote(min(odd))}")
    order = list(map(features.names.index, own["names"]))
    pairs = [
        (f"feature {quote(label)}", written, gains_of(features)[k])
        for label, written, k in zip(own["names"], own["features"], order)
    ]
    base = None if features.base is None else gains_of(features)[-1]
    for what, written, reward in [*pairs, ("base", own["base"], base)]:
        rewards.require_same(what, written, own["shape"], reward)
    ours, theirs = _ranges(own["weights"], len(order)), _ranges(features.weights, len(order))
    if ours != [theirs[k] for k in order]:
        raise Refused(f"its weights do not range over those of {name}")
    costs = ", with the costs negated" if features.minimize else ""
    return f"Its features, base and weights match {name}, by each action's expected reward{costs}."


def _ranges(weights: Any, count: int) -> list[Any]:
    """Return what is allowed for each weight, from a certificate's text or from a family."""
    if isinstance(weights, str):
        return [[None, None] if weights == "all" else weights] * count
    return [[number(end) if isinstance(end, str) else end for end in ends] for ends in weights]


MATCHERS: dict[str, Callable[[dict[str, Any], Family, _Rewards, str], str]] = {
    "tasks": _tasks,
    "features": _features,
    "regret": _losses,
}
"""For each question about a family, the function that matches its claim to the user's."""
