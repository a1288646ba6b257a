"""`compare`: one entry to the three decision procedures."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, overload

from exactmdp.algebra.numbers import kind_of
from exactmdp.budget import DEFAULT_TIMEOUT, Budget, Progress
from exactmdp.equivalence.results import Comparison, Comparisons, RewardClass
from exactmdp.equivalence.state_action import compare_state_action
from exactmdp.errors import InputError, OutOfBudget, option
from exactmdp.model import Kernel, align, as_kernel

if TYPE_CHECKING:
    from exactmdp.equivalence.discounts import EquivalentDiscounts

CLASSES: tuple[RewardClass, ...] = ("transition", "state-action", "state")


@overload
def compare(
    P: Kernel, Q: Kernel, *, all_discounts: Literal[True], **options: Any
) -> "EquivalentDiscounts": ...
@overload
def compare(P: Kernel, Q: Kernel, rewards: Literal["all"], **options: Any) -> Comparisons: ...
@overload
def compare(P: Kernel, Q: Kernel, rewards: RewardClass = ..., **options: Any) -> Comparison: ...
def compare(  # type: ignore[misc]
    P: Kernel,
    Q: Kernel,
    rewards: str = "state-action",
    *,
    discount: Any = None,
    all_discounts: bool = False,
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> "Comparison | Comparisons | EquivalentDiscounts":
    """Decide whether two kernels have the same optimal actions for every reward of a class.

    `rewards` is "state-action", "state", "transition", or "all" for a mapping from class to
    result. The kernels are matched by label. After `timeout` seconds the verdict is "undecided".
    With `all_discounts`, return instead the discounts at which they are state-action equivalent.

    >>> from exactmdp import example
    >>> P, Q = example("3.9-p"), example("3.9-q")
    >>> compare(P, Q).L[0]
    (Fraction(11, 10), Fraction(-1, 10))
    >>> compare(P, Q, rewards="transition").verdict
    'different'
    """
    if rewards not in (*CLASSES, "all"):
        choices = '"state-action", "state", "transition" or "all"'
        raise InputError(f"the reward class is {choices}, not {kind_of(rewards)}.")
    budget = Budget(timeout, progress)
    if all_discounts:
        from exactmdp.equivalence.discounts import equivalent_discounts

        if rewards != "state-action":
            raise InputError(
                f"{option('all_discounts', True)} takes state-action rewards only. "
                f"Omit {option('rewards')}."
            )
        if discount is not None:
            raise InputError(
                f"{option('all_discounts', True)} covers every discount. Omit {option('discount')}."
            )
        P, Q = (as_kernel(model).replace(discount=None) for model in (P, Q))
        return equivalent_discounts(*align(P, Q), budget)
    P, Q = align(P, Q, discount)
    P.gamma  # noqa: B018  (a missing discount is an error even where the rows alone would decide)
    for kind in CLASSES:
        if rewards == kind:
            return _decide(P, Q, kind, budget)
    transition, state_action = (_decide(P, Q, kind, budget) for kind in CLASSES[:2])
    if state_action.verdict == "equivalent":  # Corollary 5.3
        return Comparisons((transition, state_action, replace(state_action, rewards="state")))
    return Comparisons((transition, state_action, _decide(P, Q, "state", budget)))


def _decide(P: Kernel, Q: Kernel, rewards: RewardClass, budget: Budget) -> Comparison:
    try:
        if rewards == "state":
            from exactmdp.equivalence.state import compare_state

            return compare_state(P, Q, budget)
        if rewards == "transition":
            from exactmdp.equivalence.transition import compare_transition

            return compare_transition(P, Q, budget)
        return compare_state_action(P, Q, budget)
    except OutOfBudget as error:
        return Comparison(rewards, "undecided", P, Q, reason=str(error))
