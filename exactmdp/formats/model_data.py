"""Models and rewards as the plain data of a model file."""

from collections.abc import Container, Mapping, Sequence
from typing import Any

from exactmdp.algebra.numbers import number_text, ratio_texts
from exactmdp.algebra.rows import Row
from exactmdp.model import Kernel, Reward
from exactmdp.model.space import Space

VERSION = 1


def row_document(row: Row, labels: Sequence[str]) -> dict[str, str]:
    """Return a sparse row as label -> number text."""
    return dict(
        zip(map(labels.__getitem__, row.columns), ratio_texts(row.numerators, row.denominator))
    )


def reward_document(reward: Reward) -> dict[str, Any]:
    """Return a reward as a model file holds it, without its zeros."""
    space = reward.space
    if reward.kind == "state":
        return {x: number_text(r) for x, r in zip(space.states, reward.data) if r}
    document: dict[str, Any] = {}
    for (state, action), paid in zip(space.pairs(), reward.data):
        if reward.kind == "state-action":
            if paid:
                document.setdefault(state, {})[action] = number_text(paid)
        elif paid[0]:
            document.setdefault(state, {})[action] = row_document(paid, space.states)
    # The depth tells the class, so a reward that is zero everywhere keeps one entry.
    zero = "0" if reward.kind == "state-action" else {}
    return document or {space.states[0]: {space.actions[0][0]: zero}}


def model_document(kernel: Kernel) -> dict[str, Any]:
    """Return a model as the JSON data of a model file."""
    labels = kernel.states
    rows = [
        ratio_texts(row.numerators, row.denominator)
        if len(row.columns) == len(labels)
        else row_document(row, labels)
        for row in kernel.rows
    ]
    document: dict[str, Any] = {"version": VERSION}
    if kernel.discount is not None:
        document["discount"] = number_text(kernel.discount)
    document["states"] = list(labels)
    for key, flagged in (("terminal", kernel.terminal), ("ends", kernel.ends)):
        if flagged:
            document[key] = [label for label in labels if label in flagged]
    document["transitions"] = {x: kernel.space.at_state(s, rows) for s, x in enumerate(labels)}
    if kernel.rewards is not None:
        document["rewards"] = reward_document(kernel.rewards)
    return document


def action_list(space: Space, state: str, chosen: Container[str]) -> list[str]:
    """Return some of a state's actions, in the model's order."""
    return [action for action in space.actions[space.index[state]] if action in chosen]


def action_lists(space: Space, sets: Mapping[str, Container[str]]) -> dict[str, list[str]]:
    """Return a set of actions for each of some states, in the model's order."""
    return {state: action_list(space, state, chosen) for state, chosen in sets.items()}
