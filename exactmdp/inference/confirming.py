"""`confirm`: a model against a planner, or against observed actions."""

import os
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Literal, overload

from exactmdp.arguments import Labelled, NumberLike, Settings, TerminalRule
from exactmdp.budget import DEFAULT_TIMEOUT, Budget, Progress
from exactmdp.errors import InputError, OutOfBudget, option
from exactmdp.inference.dialogue import Dialogue, Planner
from exactmdp.inference.observations import check_observed, violations
from exactmdp.inference.probing import TOLERANCE, Prober, read_tolerance
from exactmdp.inference.results import Confirmation, Consistency, Violation
from exactmdp.inference.transcripts import Query, by_labels
from exactmdp.model import Kernel, as_kernel
from exactmdp.model.families import Tasks, negated
from exactmdp.model.family_reading import read_family
from exactmdp.model.parameters import needs_numbers


@overload
def confirm(
    planner: Planner,
    model: Kernel,
    *,
    tolerance: NumberLike | None = None,
    arrays: bool = False,
    transcript: str | os.PathLike[str] | None = None,
    discount: NumberLike | None = None,
    set: Settings | None = None,
    terminal_reward: TerminalRule | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> Confirmation: ...


@overload
def confirm(
    planner: Kernel | Literal[None] = None,
    model: Kernel | None = None,
    *,
    tasks: Labelled | Tasks,
    discount: NumberLike | None = None,
    set: Settings | None = None,
    terminal_reward: TerminalRule | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> Consistency: ...


def confirm(
    planner: Planner | Kernel | None = None,
    model: Kernel | None = None,
    *,
    tasks: Labelled | Tasks | None = None,
    tolerance: NumberLike | None = None,
    arrays: bool = False,
    transcript: str | os.PathLike[str] | None = None,
    discount: NumberLike | None = None,
    set: Settings | None = None,
    terminal_reward: TerminalRule | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> Confirmation | Consistency:
    """Test a model: `confirm(planner, model)`, or `confirm(model, tasks=...)`.

    A planner is as for `infer`. It is set m n rewards, and if it answers as the model does, the
    model's regret is proved to be at most `tolerance`, 1/1000 by default.

    `tasks` is the data of a task file with "observed" actions, each of which must be optimal. If
    the model has one free parameter, the result lists the `values` at which they all are.

    >>> P = Kernel({"x": {"rest": {"x": 1}, "go": {"y": 1}}, "y": {"rest": {"y": 1}}}, "1/2")
    >>> seen = {"tasks": {"reach": {"y": 1}}, "observed": {"reach": {"x": "rest"}}}
    >>> confirm(P, tasks=seen).violations
    (Violation(task='reach', state='x', action='rest', optimal=frozenset({'go'})),)
    """
    if isinstance(planner, Kernel):
        if model is not None and not isinstance(model, Kernel):
            raise InputError("the planner comes first, and then the model.")
        planner, model = model, planner
    if (planner is None) == (tasks is None) or isinstance(planner, Kernel):
        raise InputError(f"give a model, and either {option('planner')} or {option('tasks')}.")
    kernel, budget = as_kernel(model, discount, set), Budget(timeout, progress)
    if planner is not None:
        wanted = read_tolerance(TOLERANCE if tolerance is None else tolerance)
        if kernel.is_symbolic:
            raise needs_numbers(kernel.parameters)
        dialogue = Dialogue(kernel, arrays, terminal_reward, budget)
        with dialogue.talking_to(planner, transcript):
            return _against_planner(kernel, wanted, dialogue, budget)
    for name, value in {"tolerance": tolerance, "arrays": arrays, "transcript": transcript}.items():
        if value is not None and value is not False:
            raise InputError(f"{option(name)} goes with a planner, not with {option('tasks')}.")
    family = read_family([kernel], tasks=tasks, terminal_reward=terminal_reward)
    assert isinstance(family, Tasks)
    if kernel.parameters:
        from exactmdp.inference.parameter_values import fitting_values, free_parameter

        if (free := free_parameter(kernel, family)) is not None:
            return fitting_values(kernel, family, free, budget)
    return check_observed(kernel, family, budget)


def _against_planner(
    Q: Kernel, tolerance: Fraction, dialogue: Dialogue, budget: Budget
) -> Confirmation:
    prober = Prober(dialogue)
    result = partial(
        Confirmation,
        like=Q,
        worth=dialogue.worth,
        tolerance=tolerance,
        terminal_reward=dialogue.rule,
    )
    try:
        bound, reason = prober.within_reach(tolerance)
        queries, passed = prober.test(Q, bound)
        if not passed:
            prober.require_optimiser()
            if ending := prober.stops_paying():
                raise OutOfBudget(ending)
        # An answer contradicts the model only at a scale that the planner can resolve.
        while not passed and (flaw := prober.flaw(bound) or prober.wavers(queries[-1])):
            reason = reason or flaw
            if (looser := next(prober.looser_bounds(bound), None)) is None:
                raise OutOfBudget(reason)
            queries, passed = prober.test(Q, bound := looser)
        asked = tuple(dialogue.queries)
        if not passed:
            witness = _witness(Q, queries[-1], dialogue, budget)
            found = result(verdict="contradicted", regret=None, asked=asked, proof=queries)
            return replace(found, witness=witness)
    except OutOfBudget as error:
        asked = tuple(dialogue.queries)
        return result(verdict="undecided", regret=prober.trivial, reason=str(error), asked=asked)
    verdict: Literal["confirmed", "undecided"] = "undecided" if reason else "confirmed"
    return result(verdict=verdict, regret=bound, reason=reason, asked=asked, proof=queries)


def _witness(Q: Kernel, query: Query, dialogue: Dialogue, budget: Budget) -> Violation:
    """Solve the reward under Q, so that the contradiction rests on no argument about it."""
    paid = by_labels(Q.space, [Fraction(x, 1 << query.bits) for x in query.units])
    reward = Q.reward(paid, dialogue.rule)
    seen = {x: frozenset([Q.space.action_of(i)]) for x, i in zip(Q.states, query.answer)}
    return next(violations(Q, query.name, negated(reward) if Q.minimize else reward, seen, budget))
