"""What planning in one kernel loses in another."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from fractions import Fraction
from typing import Any

from exactmdp.errors import option
from exactmdp.losses import Regret, RegretWitness, TaskLoss
from exactmdp.render.blocks import Block, Cell, Headline, Text, counted, inline, number, summary
from exactmdp.render.presenters import describe, document, sources
from exactmdp.render.views.decimals import amount
from exactmdp.render.views.model import policy_table, reward_block


def extent(result: Regret) -> str:
    """Give the regret, or its two ends."""
    if result.exact:
        return inline(result.upper)
    return f"between {amount(result.lower)} and {amount(result.upper)}"


def scope(result: Regret) -> str:
    """Say over which rewards, and at which state, the loss is taken."""
    noun = "cost" if result.minimize else "reward"
    over = {
        "all": f"every {noun} r(s,a) in [0, 1]",
        "tasks": counted(len(result.tasks), "task"),
        "features": "all the allowed weights",
    }[result.rewards]
    where = "at the worst state" if result.start is None else f"from state {result.start}"
    return f"over {over}, {where}"


def _weights_text(weights: Mapping[str, Fraction]) -> str:
    """Write a weight for each feature."""
    return ", ".join(f"{name} = {inline(weight)}" for name, weight in weights.items())


def _headline(result: Regret) -> Headline:
    found = f"regret {extent(result)}"
    if result.at_most is None:
        return Headline(found, "plain" if result.upper else "yes")
    limit = amount(result.at_most)
    if result.verdict == "yes":
        return Headline(f"at most {limit}: {found}", "yes")
    if result.verdict == "no":
        return Headline(f"more than {limit}: {found}", "no")
    return Headline(f"undecided whether at most {limit}: {found}", "open")


@describe.register
def _regret(result: Regret) -> Iterator[Block]:
    yield _headline(result)
    yield Text(
        "This is the most that a policy which is optimal under the second model (Q) loses under "
        f"the first (P), {scope(result)}."
    )
    if result.rewards == "all":
        yield from _bracket(result)
    elif not result.exact:
        yield Text("Exact values would be too long, so this is a proved enclosure.")
    if result.tasks:
        yield _task_table(result)
    if result.corners:
        vertices = "1 vertex" if len(result.corners) == 1 else f"{len(result.corners):,} vertices"
        yield Text(
            f"Q has {counted(len(result.regions), 'region')} of weights, with {vertices}. No "
            "weights lose more than the worst vertex."
        )
    if result.lower:
        yield from _witness(result, result.witness)


def _bracket(result: Regret) -> Iterator[Block]:
    if not result.upper:
        if result.start is None:
            yield Text("The kernels are state-action equivalent.")
        return
    if result.upper == 1 / (1 - result.P.gamma):
        yield Text("The upper end is 1/(1 - discount), which holds for any two models.")
    if result.reason is not None:
        yield Text(f"The search stopped early, as {result.reason}. Both ends are proved.")


def _brief(value: Fraction) -> str:
    exact, rounded = number(value)
    return f"~{rounded}" if rounded else exact


def _task_table(result: Regret) -> Block:
    def line(name: str) -> list[Cell]:
        loss = result.tasks[name]
        if (loss.worst, loss.best) == (loss.worst_at_least, loss.best_at_most):
            return [name, _brief(loss.worst), _brief(loss.best)]
        return [name, f"at most {amount(loss.worst)}", f"at least {amount(loss.best)}"]

    names = sorted(result.tasks, key=lambda name: -result.tasks[name].worst)
    header = ["task", "worst", "best"]
    return summary("The loss on each task, over Q's ties", header, map(line, names), len(names))


def _witness(result: Regret, witness: RegretWitness) -> Iterator[Block]:
    noun = "cost" if result.minimize else "reward"
    case = f"For the {noun} below"
    if witness.task is not None:
        case = f"On task {witness.task}"
    elif witness.weights is not None:
        case = f"With the weights {_weights_text(witness.weights)}"
    loses = inline(result.lower) if result.exact else f"at least {amount(result.lower)}"
    yield Text(
        f"{case}, the policy below is optimal under Q, and loses {loses} under P at state "
        f"{witness.state}."
    )
    if result.rewards == "all":
        if result.P.terminal | result.P.ends:
            rule = option("terminal_reward", "forever")
            yield Text(f"It pays at every step in a terminal state, as under {rule}.")
        yield reward_block(witness.reward, f"The {noun}")
    yield policy_table(witness.policy, "The policy")


@document.register
def _document(result: Regret) -> dict[str, Any]:
    witness = result.witness
    shown = {"reward": witness.reward, "policy": witness.policy, "state": witness.state}
    cause = {"task": witness.task, "weights": witness.weights}
    keys = "rewards", "start", "lower", "upper", "exact", "at_most", "verdict", "reason", "minimize"
    found = {key: getattr(result, key) for key in keys}
    found["witness"] = shown | {key: value for key, value in cause.items() if value is not None}
    if result.tasks:
        names = [field.name for field in fields(TaskLoss) if field.repr]
        found["tasks"] = {
            task: {name: getattr(loss, name) for name in names}
            for task, loss in result.tasks.items()
        }
    if result.corners:
        found["corners"] = [corner._asdict() for corner in result.corners]
    return found


@sources.register
def _sources(result: Regret) -> Iterable[object]:
    return result.P, result.Q, *result.notes
