"""Trajectories and value iteration."""

from collections.abc import Iterable, Iterator
from typing import Any

from exactmdp.formats.model_data import action_lists
from exactmdp.render.blocks import MAX_COLUMNS, Block, Cell, Headline, counted, inline, summary
from exactmdp.render.presenters import describe, document, sources
from exactmdp.solving import Trajectory, ValueIteration


@describe.register
def _trajectory(result: Trajectory) -> list[Block]:
    answer = f"Probability {inline(result.probability)}"
    if result.discounted_return is not None:
        answer += f", discounted return {inline(result.discounted_return)}"
    header, rewards = ["step", "state", "action", "next"], result.rewards
    rows: list[list[Cell]] = [[t, *step] for t, step in enumerate(result.steps)]
    if rewards is not None:
        rows += [[len(rows), "(the end)", "", ""]] * (len(rewards) - len(rows))
        header, rows = [*header, "reward"], [[*row, r] for row, r in zip(rows, rewards)]
    return [Headline(f"{answer}."), summary("", header, rows, len(rows))]


@describe.register
def _value_iteration(result: ValueIteration) -> list[Block]:
    steps = range(len(result.values))[-(MAX_COLUMNS // 2) :]
    states = result.values[0]
    rows: Iterator[list[Cell]] = ([s, *(result.values[k][s] for k in steps)] for s in states)
    return [
        Headline(f"{counted(len(result.greedy), 'step')} of value iteration"),
        summary("", ["state", *(f"V{k}" for k in steps)], rows, len(states)),
    ]


@document.register
def _trajectory_document(result: Trajectory) -> dict[str, Any]:
    return {
        "steps": result.steps,
        "probability": result.probability,
        "rewards": result.rewards,
        "discounted_return": result.discounted_return,
    }


@document.register
def _value_iteration_document(result: ValueIteration) -> dict[str, Any]:
    greedy = [action_lists(result.kernel.space, sets) for sets in result.greedy]
    return {"values": result.values, "greedy": greedy}


@sources.register
def _trajectory_sources(result: Trajectory) -> Iterable[object]:
    return *result.notes, result.kernel, result.reward, result.policy


@sources.register
def _sources(result: ValueIteration) -> Iterable[object]:
    return *result.notes, result.kernel, result.reward
