"""Deciding whether a kernel is identified, and finding what else was asked about its class."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from exactmdp.algebra.rows import numerator_at, unit_row
from exactmdp.arguments import Label, NumberLike, Settings
from exactmdp.budget import DEFAULT_TIMEOUT, Budget, Progress
from exactmdp.errors import InputError, is_on, option
from exactmdp.identifiability.alternative import second_member
from exactmdp.identifiability.enclosures import read_within
from exactmdp.identifiability.evidence import HiddenRows
from exactmdp.identifiability.hidden import hidden_rows
from exactmdp.identifiability.members import IdentifiableClass, member, read_class
from exactmdp.identifiability.results import Identification
from exactmdp.model import Kernel, as_kernel
from exactmdp.orbit.free_pairs import Support


def identify(
    P: Kernel,
    rewards: IdentifiableClass = "state-action",
    *,
    dimension: bool = False,
    bounds: bool | Iterable[Label | Sequence[Label]] | None = False,
    within: NumberLike | None = None,
    discount: NumberLike | None = None,
    set: Settings | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> Identification:
    """Decide whether any other kernel has P's optimal actions for every reward of a class.

    `rewards` is "state-action" or "transition". With `dimension`, also find the dimension of P's
    class. With `bounds`, find the exact range of every probability over it, or of a list of places:
    states, (state, action) pairs and (state, action, successor) triples. If the time runs out or
    a program is too large, `OutOfBudget` is raised.

    With `within`, each range is a proved enclosure of the true one, whose ends are at most so far
    from the true ends. On a large class that is much quicker.

    >>> from exactmdp import example
    >>> found = identify(example("3.9-p"), dimension=True, bounds=[("0", "a")])
    >>> found.identified, found.dimension, found.bounds["0"]["a"]["0"]
    (False, 2, (Fraction(15, 46), Fraction(1, 1)))
    """
    P, width = as_kernel(P, discount, set), read_within(within)
    dimension = is_on("dimension", dimension)
    rewards = read_class(rewards)
    P.require_discount()
    entries = None
    if bounds is not False and bounds is not None:
        from exactmdp.identifiability.bounds import find_bounds, read_places

        entries = read_places(P.space, bounds)
    elif width is not None:
        raise InputError(f"{option('within')} applies to ranges: add {option('bounds', True)}.")
    budget = Budget(timeout, progress)
    shape = Support(P, budget) if rewards == "state-action" else hidden_rows(P, budget)
    if isinstance(shape, Support):
        found = _state_action(P, shape, dimension, budget)
    else:
        found = _transition(P, shape, dimension)
    if entries is None:
        return found
    return replace(found, _ranges=find_bounds(P, shape, entries, budget, width), within=width)


def _state_action(P: Kernel, support: Support, dimension: bool, budget: Budget) -> Identification:
    if (second := second_member(P, budget)) is None:
        return Identification(P, "state-action", True, dimension=0 if dimension else None)
    Q, value_map, cause = second
    size = support.dimension if dimension else None
    return Identification(P, "state-action", False, Q, cause, size, value_map)


def _transition(P: Kernel, proof: HiddenRows, dimension: bool) -> Identification:
    size = len(proof.states) * (len(P.states) - 1)
    return Identification(
        P,
        "transition",
        identified=size == 0,
        alternative=_redirected(P, proof.states[0]) if size else None,
        dimension=size if dimension else None,
        hidden_rows=proof,
    )


def _redirected(P: Kernel, state: int) -> Kernel:
    """Send a hidden row, with certainty, to its least likely successor."""
    i = P.space.starts[state]
    x = min(range(len(P.states)), key=lambda x: numerator_at(P.rows[i], x))
    return member(P, (*P.rows[:i], unit_row(x), *P.rows[i + 1 :]))
