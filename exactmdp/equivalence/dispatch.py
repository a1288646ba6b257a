"""`compare`: one entry to the decision procedure of each reward class."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, Unpack, overload

from exactmdp.algebra.numbers import kind_of
from exactmdp.arguments import Labelled, NumberLike, RewardLike, Settings, TerminalRule
from exactmdp.budget import DEFAULT_TIMEOUT, Budget, Progress
from exactmdp.equivalence.results import Comparison, Comparisons, RewardClass
from exactmdp.equivalence.reward_classes import REWARD_CLASSES, implied_by
from exactmdp.errors import InputError, OutOfBudget, is_on, option
from exactmdp.model import Kernel, align, as_kernels
from exactmdp.model.matching import refuse_set_discount
from exactmdp.model.parameters import needs_numbers, sharing

if TYPE_CHECKING:
    from exactmdp.equivalence.discounts import EquivalentDiscounts
    from exactmdp.equivalence.features.results import FeatureComparison
    from exactmdp.equivalence.tasks import TaskComparison
    from exactmdp.model.families import Family, Features, Tasks
    from exactmdp.model.family_reading import FamilyOptions


@overload
def compare(
    P: Kernel,
    Q: Kernel,
    rewards: RewardClass = ...,
    *,
    discount: NumberLike | None = ...,
    all_discounts: Literal[False] = ...,
    set: Settings | None = ...,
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
    set: Settings | None = ...,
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
    set: Settings | None = ...,
    timeout: float | None = ...,
    progress: Progress | None = ...,
) -> "EquivalentDiscounts": ...
@overload
def compare(
    P: Kernel,
    Q: Kernel,
    *,
    reward: RewardLike,
    terminal_reward: TerminalRule | None = ...,
    discount: NumberLike | None = ...,
    set: Settings | None = ...,
    timeout: float | None = ...,
    progress: Progress | None = ...,
) -> "TaskComparison": ...
@overload
def compare(
    P: Kernel,
    Q: Kernel,
    *,
    tasks: "Labelled | Tasks",
    terminal_reward: TerminalRule | None = ...,
    discount: NumberLike | None = ...,
    set: Settings | None = ...,
    timeout: float | None = ...,
    progress: Progress | None = ...,
) -> "TaskComparison": ...
@overload
def compare(
    P: Kernel,
    Q: Kernel,
    *,
    goals: Literal[True],
    terminal_reward: TerminalRule | None = ...,
    discount: NumberLike | None = ...,
    set: Settings | None = ...,
    timeout: float | None = ...,
    progress: Progress | None = ...,
) -> "TaskComparison": ...
@overload
def compare(
    P: Kernel,
    Q: Kernel,
    *,
    features: "Labelled | Features",
    weights: str | Labelled | None = ...,
    base: RewardLike | None = ...,
    terminal_reward: TerminalRule | None = ...,
    discount: NumberLike | None = ...,
    set: Settings | None = ...,
    timeout: float | None = ...,
    progress: Progress | None = ...,
) -> "FeatureComparison": ...
@overload
def compare(
    P: Kernel,
    Q: Kernel,
    rewards: RewardClass | Literal["all"] = ...,
    *,
    discount: NumberLike | None = ...,
    all_discounts: bool = ...,
    set: Settings | None = ...,
    timeout: float | None = ...,
    progress: Progress | None = ...,
    **family: "Unpack[FamilyOptions]",
) -> "Comparison | Comparisons | EquivalentDiscounts": ...
def compare(
    P: Kernel,
    Q: Kernel,
    rewards: RewardClass | Literal["all"] = "state-action",
    *,
    discount: NumberLike | None = None,
    all_discounts: bool = False,
    set: Settings | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
    **family: "Unpack[FamilyOptions]",
) -> "Comparison | Comparisons | EquivalentDiscounts":
    """Decide whether two kernels have the same optimal actions for every reward of a class.

    `rewards` is "state-action", "state", "transition", or "all" for a mapping from class to
    result. The kernels are matched by label. After `timeout` seconds the verdict is "undecided".
    With `all_discounts`, return instead the discounts at which they are state-action equivalent.

    To compare on rewards of your own, give one `reward`, several `tasks`, `goals=True` for one task
    at each state, or `features` with any `weights` and `base`. `set` fixes parameters. With any
    left free, the result says where the kernels are state-action equivalent.

    >>> from exactmdp import example
    >>> P, Q = example("3.9-p"), example("3.9-q")
    >>> compare(P, Q).L[0]
    (Fraction(11, 10), Fraction(-1, 10))
    >>> compare(P, Q, rewards="transition").verdict
    'different'
    >>> set(compare(P, Q, goals=True).tasks.values())
    {'same'}
    """
    if rewards not in (*REWARD_CLASSES, "all"):
        choices = ", ".join(f'"{name}"' for name in REWARD_CLASSES)
        raise InputError(f'the reward class is {choices} or "all", not {kind_of(rewards)}.')
    all_discounts = is_on("all_discounts", all_discounts)
    kind = None
    if family:
        from exactmdp.model.family_reading import named_family, read_family

        kind = named_family(family)
    if kind and (all_discounts or rewards != "state-action"):
        other = option("all_discounts", True) if all_discounts else option("rewards")
        raise InputError(f"{other} is about a whole class of rewards. Omit it, or {option(kind)}.")
    models = P, Q
    P, Q = sharing(*as_kernels(models, discount, set))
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
        refuse_set_discount(models, set)
        P, Q = (x.replace(discount=None).checked() if x.is_symbolic else x for x in (P, Q))
        if P.is_symbolic or Q.is_symbolic:
            from exactmdp.equivalence.parametric import with_free_discount

            return _parametric(*align(*with_free_discount(P, Q)), timeout, progress)
        return equivalent_discounts(P, Q, timeout=timeout, progress=progress)
    budget = Budget(timeout, progress)
    P, Q = align(P, Q)
    if P.is_symbolic or Q.is_symbolic:
        if kind or rewards != "state-action":
            raise needs_numbers(P.parameters)
        return _parametric(P, Q, timeout, progress)
    P.require_discount()  # even where the rows alone would decide
    if family and (given := read_family([P, Q], **family)) is not None:
        return _finished(_decide_family(P, Q, given, budget), timeout)
    if rewards != "all":
        return _finished(_decide(P, Q, rewards, budget), timeout)
    results: dict[RewardClass, Comparison] = {}
    for name in REWARD_CLASSES:
        if (source := _implying(name, results.values())) is not None:
            results[name] = replace(source, rewards=name, implied_by=source.rewards)
        else:
            results[name] = _finished(_decide(P, Q, name, budget), timeout)
    return Comparisons(tuple(results.values()))


def _implying(rewards: RewardClass, results: Iterable[Comparison]) -> Comparison | None:
    """Return a result whose matrix L proves equivalence for this class too (Corollary 5.3)."""
    mapped = (result for result in results if result.value_map is not None)
    return next((result for result in mapped if rewards in implied_by(result.rewards)), None)


def _finished(result: Comparison, timeout: float | None) -> Comparison:
    """The procedures maximise. Models that minimise get a witness that `solve` can replay."""
    witness = result.witness
    if witness is not None and result.P.minimize and result.Q.minimize:
        witness = witness.as_cost()
    return replace(result, witness=witness, timeout=timeout)


def _parametric(
    P: Kernel, Q: Kernel, timeout: float | None, progress: Progress | None
) -> Comparison:
    from exactmdp.equivalence.parametric import compare_parametric

    return _finished(compare_parametric(P, Q, Budget(timeout, progress)), timeout)


def _decide_family(P: Kernel, Q: Kernel, family: "Family", budget: Budget) -> Comparison:
    from exactmdp.model.families import Tasks

    if isinstance(family, Tasks):
        from exactmdp.equivalence.tasks import compare_tasks

        return compare_tasks(P, Q, family, budget)
    from exactmdp.equivalence.features.procedure import compare_features

    return compare_features(P, Q, family, budget)


def _decide(P: Kernel, Q: Kernel, rewards: RewardClass, budget: Budget) -> Comparison:
    try:
        return REWARD_CLASSES[rewards].decide(P, Q, budget)
    except OutOfBudget as error:
        return Comparison(rewards, "undecided", P, Q, reason=str(error))
