"""What a planner's answers, or observed actions, say about a model."""

from collections.abc import Iterable, Iterator
from typing import Any

from exactmdp.formats.model_data import action_list
from exactmdp.inference.results import (
    Confirmation,
    Consistency,
    Inference,
    PlannerResult,
    ValueRange,
    Violation,
)
from exactmdp.model.space import Space
from exactmdp.render.blocks import Block, Cell, Headline, Text, counted, inline, summary
from exactmdp.render.presenters import describe, document, sources
from exactmdp.render.views import algebra
from exactmdp.render.views.model import actions_text, kernel_table, reward_block

_LESS = {True: "<=", False: "<"}


def _verdict(result: PlannerResult, has_kernel: bool = True) -> Iterator[Block]:
    """Say exactly what is proved, for a result that is not a contradiction."""
    assert result.regret is not None
    queries = f"{result.queries:,} {'query' if result.queries == 1 else 'queries'}"
    if result.confirmed:
        yield Headline(f"confirmed: regret at most {inline(result.regret)}, in {queries}", "yes")
    else:
        yield Headline(f"undecided after {queries}", "open")
        yield Text(f"A regret of {inline(result.tolerance)} was not confirmed: {result.reason}.")
    if result.proof:
        yield Text(
            "If the planner's answers were optimal, then for every reward r(s,a) in [0, 1], a "
            f"policy that is optimal in this model loses at most {inline(result.regret)} in the "
            "planner's world, from any state. Finitely many answers never prove that the two are "
            "exactly equivalent."
        )
    elif has_kernel:
        yield Text(f"The only bound is {inline(result.regret)}, which holds for any policy.")


@describe.register
def _inference(result: Inference) -> Iterator[Block]:
    yield from _verdict(result, result.kernel is not None)
    if result.kernel is None:
        return
    if result.identified is None:
        yield Text("The time ran out before it was known whether this kernel is identified.")
    elif result.identified:
        yield Text("Identified: no other kernel has exactly this one's optimal actions.")
    else:
        yield Text(
            "Not identified: this kernel is one member of a class that has the same optimal "
            "actions for every reward, so its probabilities need not be the planner's."
        )
    yield kernel_table(result.kernel, "The kernel found" if result.proof else "The latest guess")


@describe.register
def _confirmation(result: Confirmation) -> Iterator[Block]:
    if (witness := result.witness) is None:
        yield from _verdict(result)
        return
    optimal = actions_text(result.kernel.space, witness.state, witness.optimal)
    yield Headline(f'contradicted by the answer to the query "{witness.task}"', "no")
    yield Text(
        f"At state {witness.state} the planner chose {witness.action}, but in the model only "
        f"{optimal} is optimal there. So the planner has another world model, or its answer was "
        "not optimal."
    )
    yield reward_block(witness.reward, "The cost" if result.kernel.minimize else "The reward")


def _range_text(name: str, values: ValueRange) -> str:
    low, high = values.low, values.high
    if low is not None and low == high:
        return f"{name} = {algebra.short_text(low)}"
    above = "" if low is None else f"{algebra.short_text(low)} {_LESS[values.low_included]} "
    below = "" if high is None else f" {_LESS[values.high_included]} {algebra.short_text(high)}"
    return above + name + (below if above or below else " has any value")


def _parameter_values(result: Consistency, seen: str) -> Iterator[Block]:
    assert result.parameter is not None
    if not result.values:
        yield Headline(f"contradicted: no value of {result.parameter} fits the {seen}", "no")
        return
    ranges = " or ".join(_range_text(result.parameter, part) for part in result.values)
    yield Headline(f"The model fits the {seen} exactly when {ranges}.", "yes")
    ends = [x for part in result.values for x in (part.low, part.high) if x and x.rational is None]
    exactly = {algebra.short_text(x): algebra.definition_text(x, result.parameter) for x in ends}
    if exactly:
        yield summary("", [result.parameter, "exactly"], exactly.items(), len(exactly))


@describe.register
def _consistency(result: Consistency) -> Iterator[Block]:
    seen = counted(result.observations, "observed action")
    if result.parameter is not None:
        yield from _parameter_values(result, seen)
    elif result.confirmed:
        yield Headline(f"confirmed: the model fits the {seen}", "yes")
        yield Text("Each is optimal for its task. Other models may fit them too.")
    else:
        count, space = len(result.violations), result.kernel.space
        yield Headline(f"contradicted by {count:,} of the {seen}", "no")
        rows: Iterator[list[Cell]] = (
            [v.task, v.state, v.action, actions_text(space, v.state, v.optimal)]
            for v in result.violations
        )
        yield summary("", ["task", "state", "observed", "optimal"], rows, count)


def _violation_document(space: Space, found: Violation) -> dict[str, Any]:
    optimal = action_list(space, found.state, found.optimal)
    return {"task": found.task, "state": found.state, "action": found.action, "optimal": optimal}


def _outcome_document(result: PlannerResult) -> dict[str, Any]:
    keys = "verdict", "confirmed", "regret", "tolerance", "queries"
    return {key: getattr(result, key) for key in keys} | {"reason": result.reason or None}


@document.register
def _inference_document(result: Inference) -> dict[str, Any]:
    return _outcome_document(result) | {"identified": result.identified, "model": result.kernel}


@document.register
def _confirmation_document(result: Confirmation) -> dict[str, Any]:
    witness = None
    if (found := result.witness) is not None:
        witness = _violation_document(result.kernel.space, found)
        witness["reward"] = found.reward.as_written()
    return _outcome_document(result) | {"witness": witness}


@document.register
def _consistency_document(result: Consistency) -> dict[str, Any]:
    found = {
        "confirmed": result.confirmed,
        "observations": result.observations,
        "violations": [_violation_document(result.kernel.space, v) for v in result.violations],
    }
    if result.values is None:
        return found
    values = [
        {"low": part.low and document(part.low), "high": part.high and document(part.high)}
        | {"low_included": part.low_included, "high_included": part.high_included}
        for part in result.values
    ]
    return found | {"parameter": result.parameter, "values": values}


@sources.register
def _outcome_sources(result: PlannerResult) -> Iterable[object]:
    return (result.like,)


@sources.register
def _consistency_sources(result: Consistency) -> Iterable[object]:
    return *result.notes, result.kernel
