"""Deciding whether a kernel is identified, and finding what else was asked about its class."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from exactmdp.algebra.rows import numerator_at, unit_row
from exactmdp.arguments import (
    Label,
    NumberLike,
)
from exactmdp.budget import DEFAULT_TIMEOUT, Budget, Progress
from exactmdp.identifiability.identification.results import Identification
from exactmdp.identifiability.members import IdentifiableClass, member, read_class
from exactmdp.model import Kernel, as_kernel
from exactmdp.orbit.free_pairs import Support

if TYPE_CHECKING:
    from exactmdp.identifiability.polytope import Entry


def identify(
    P: Kernel,
    rewards: IdentifiableClass = "state-action",
    *,
    dimension: bool = False,
    bounds: bool | Iterable[Label | Sequence[Label]] | None = False,
    discount: NumberLike | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> Identification:
    """Decide whether any other kernel has P's optimal actions for every reward of a class.

    `rewards` is "state-action" or "transition". With `dimension`, also find the dimension of P's
    class. With `bounds`, find the exact range of every probability over it, or of a list of places:
    states, (state, action) pairs and (state, action, successor) triples. If the time runs out or
    a program is too large, `OutOfBudget` is raised.

    >>> from exactmdp import example
    >>> found = identify(example("3.9-p"), dimension=True, bounds=[("0", "a")])
    >>> found.identified, found.dimension, found.bounds["0"]["a"]["0"]
    (False, 2, (Fraction(15, 46), Fraction(1, 1)))
    """
    P = as_kernel(P, discount)
    decide = _state_action if read_class(rewards) == "state-action" else _transition
    P.require_discount()
    entries = None
    if bounds is not False and bounds is not None:
        from exactmdp.identifiability.identification.bounds import read_places

        entries = read_places(P.space, bounds)
    return decide(P, dimension, entries, Budget(timeout, progress))


def _state_action(
    P: Kernel, dimension: bool, entries: "list[Entry] | None", budget: Budget
) -> Identification:
    from exactmdp.identifiability.identification.alternative import second_member

    found = Identification(P, "state-action", True)
    if second := second_member(P, budget):
        Q, value_map, cause = second
        found = replace(found, identified=False, alternative=Q, value_map=value_map, cause=cause)
    support = Support(P, budget)
    if dimension:
        found = replace(found, dimension=0 if found.identified else support.dimension)
    if entries is not None:
        from exactmdp.identifiability.identification.bounds import state_action_bounds
        from exactmdp.identifiability.polytope import Polytope

        polytope = Polytope.of_state_action(P, support)
        found = replace(found, _ranges=state_action_bounds(polytope, entries, budget))
    return found


def _transition(
    P: Kernel, dimension: bool, entries: "list[Entry] | None", budget: Budget
) -> Identification:
    from exactmdp.identifiability.hidden.search import hidden_rows

    proof = hidden_rows(P, budget)
    size = len(proof.states) * (len(P.states) - 1)
    found = Identification(
        P,
        "transition",
        identified=size == 0,
        alternative=_redirected(P, proof.states[0]) if size else None,
        dimension=size if dimension else None,
        hidden_rows=proof,
    )
    if entries is not None:
        from exactmdp.identifiability.identification.bounds import transition_bounds

        found = replace(found, _ranges=transition_bounds(P, proof.states, entries))
    return found


def _redirected(P: Kernel, state: int) -> Kernel:
    """Send a hidden row, with certainty, to its least likely successor."""
    i = P.space.starts[state]
    x = min(range(len(P.states)), key=lambda x: numerator_at(P.rows[i], x))
    return member(P, (*P.rows[:i], unit_row(x), *P.rows[i + 1 :]))
