"""`identify`: whether its optimal actions determine a kernel."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from exactmdp.algebra.numbers import kind_of
from exactmdp.algebra.rows import Row
from exactmdp.budget import DEFAULT_TIMEOUT, Budget, Progress
from exactmdp.errors import InputError
from exactmdp.identifiability.results import IdentifiableClass, Identification, member
from exactmdp.model import Kernel, as_kernel
from exactmdp.orbit.free_pairs import Support, numerator_at

if TYPE_CHECKING:
    from exactmdp.identifiability.polytope import Entry


def read_class(rewards: object) -> IdentifiableClass:
    """Return one of the two reward classes whose equivalence classes are polytopes."""
    if rewards == "state-action":
        return "state-action"
    if rewards == "transition":
        return "transition"
    raise InputError(f'the reward class is "state-action" or "transition", not {kind_of(rewards)}.')


def identify(
    P: Kernel,
    rewards: IdentifiableClass = "state-action",
    *,
    dimension: bool = False,
    bounds: bool | Iterable[Any] | None = False,
    discount: Any = None,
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
    P.gamma  # noqa: B018  (a class is defined only at a discount)
    entries = None
    if bounds is not False and bounds is not None:
        from exactmdp.identifiability.bounds import read_places

        entries = read_places(P.space, bounds)
    return decide(P, dimension, entries, Budget(timeout, progress))


def _state_action(
    P: Kernel, dimension: bool, entries: "list[Entry] | None", budget: Budget
) -> Identification:
    from exactmdp.identifiability.alternative import second_member

    found = Identification(P, "state-action", True)
    if second := second_member(P, budget):
        Q, value_map, cause = second
        found = replace(found, identified=False, alternative=Q, value_map=value_map, cause=cause)
    support = Support(P, budget)
    if dimension:
        found = replace(found, dimension=0 if found.identified else support.dimension)
    if entries is not None:
        from exactmdp.identifiability.bounds import state_action_bounds
        from exactmdp.identifiability.polytope import Polytope

        polytope = Polytope.of_state_action(P, support)
        found = replace(found, ranges=state_action_bounds(polytope, entries, budget))
    return found


def _transition(
    P: Kernel, dimension: bool, entries: "list[Entry] | None", budget: Budget
) -> Identification:
    from exactmdp.identifiability.hidden import hidden_rows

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
        from exactmdp.identifiability.bounds import transition_bounds

        found = replace(found, ranges=transition_bounds(P, proof.states, entries))
    return found


def _redirected(P: Kernel, state: int) -> Kernel:
    """Send a hidden row, with certainty, to its least likely successor."""
    i = P.space.starts[state]
    x = min(range(len(P.states)), key=lambda x: numerator_at(P.rows[i], x))
    return member(P, (*P.rows[:i], Row((x,), (1,), 1), *P.rows[i + 1 :]))
