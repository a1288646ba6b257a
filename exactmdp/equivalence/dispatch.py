"""`compare`: one entry to the decision procedure of each reward class."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, overload

from exactmdp.algebra.numbers import kind_of
from exactmdp.arguments import NumberLike
from exactmdp.budget import DEFAULT_TIMEOUT, Budget, Progress
from exactmdp.equivalence.results import Comparison, Comparisons, RewardClass
from exactmdp.equivalence.reward_classes import REWARD_CLASSES
from exactmdp.errors import InputError, OutOfBudget, option
from exactmdp.model import Kernel, align

if TYPE_CHECKING:
    from exactmdp.equivalence.discounts import EquivalentDiscounts


@overload
def compare(
    P: Kernel,
    Q: Kernel,
    rewards: RewardClass = ...,
    *,
    discount: NumberLike | None = ...,
    all_discounts: Literal[False] = ...,
    timeout: float | None = ...,
    progress: Progress | None = ...,
) -> Comparison: ...
@overload
def compare(
    P: Kernel,
    Q: Kernel,
    rewards: Literal["all"],
    *,
    discount: NumberLike | None = ...,
    all_discounts: Literal[False] = ...,
    timeout: float | None = ...,
    progress: Progress | None = ...,
) -> Comparisons: ...
@overload
def compare(
    P: Kernel,
    Q: Kernel,
    rewards: Literal["state-action"] = ...,
    *,
    discount: None = ...,
    all_discounts: Literal[True],
    timeout: float | None = ...,
    progress: Progress | None = ...,
) -> "EquivalentDiscounts": ...
@overload
def compare(
    P: Kernel,
    Q: Kernel,
    rewards: RewardClass | Literal["all"] = ...,
    *,
    discount: NumberLike | None = ...,
    all_discounts: bool = ...,
    timeout: float | None = ...,
    progress: Progress | None = ...,
) -> "Comparison | Comparisons | EquivalentDiscounts": ...
def compare(
    P: Kernel,
    Q: Kernel,
    rewards: RewardClass | Literal["all"] = "state-action",
    *,
    discount: NumberLike | None = None,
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
    if rewards not in (*REWARD_CLASSES, "all"):
        choices = ", ".join(f'"{name}"' for name in REWARD_CLASSES)
        raise InputError(f'the reward class is {choices} or "all", not {kind_of(rewards)}.')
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
        return equivalent_discounts(P, Q, timeout=timeout, progress=progress)
    budget = Budget(timeout, progress)
    P, Q = align(P, Q, discount)
    P.require_discount()  # even where the rows alone would decide
    if rewards != "all":
        return replace(_decide(P, Q, rewards, budget), timeout=timeout)
    results: dict[RewardClass, Comparison] = {}
    for name in REWARD_CLASSES:
        if (source := _implying(name, results.values())) is not None:
            results[name] = replace(source, rewards=name, implied_by=source.rewards)
        else:
            results[name] = replace(_decide(P, Q, name, budget), timeout=timeout)
    return Comparisons(tuple(results.values()))


def _implying(rewards: RewardClass, results: Iterable[Comparison]) -> Comparison | None:
    """Return a result whose matrix L proves equivalence for this class too (Corollary 5.3)."""
    finer = [name for name, rules in REWARD_CLASSES.items() if rewards in rules.implies]
    return next((r for r in results if r.value_map is not None and r.rewards in finer), None)


def _decide(P: Kernel, Q: Kernel, rewards: RewardClass, budget: Budget) -> Comparison:
    try:
        return REWARD_CLASSES[rewards].decide(P, Q, budget)
    except OutOfBudget as error:
        return Comparison(rewards, "undecided", P, Q, reason=str(error))
