"""`regret`: one entry for tasks, for features and for all rewards."""

from typing import Unpack

from exactmdp.algebra.numbers import to_fraction
from exactmdp.arguments import Label, NumberLike, Settings
from exactmdp.budget import DEFAULT_TIMEOUT, Budget, Progress
from exactmdp.errors import InputError, option
from exactmdp.losses.results import Question, Regret
from exactmdp.losses.tasks import task_regret
from exactmdp.model import Kernel, align, as_kernels
from exactmdp.model.families import Tasks
from exactmdp.model.family_reading import FamilyOptions, read_family
from exactmdp.model.parameters import needs_numbers


def regret(
    P: Kernel,
    Q: Kernel,
    *,
    start: Label | None = None,
    at_most: NumberLike | None = None,
    discount: NumberLike | None = None,
    set: Settings | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
    **family: Unpack[FamilyOptions],
) -> Regret:
    """Return the most that a policy which is optimal under the model Q loses under the truth P.

    The loss is taken at `start` or, by default, at the worst state. For a family (`reward`,
    `tasks`, `goals` or `features`) it is exact, unless exact values would be too long, and running
    out of time raises `OutOfBudget`. With no family it is bracketed over every r(s,a) in [0, 1].
    That search ends when it stops gaining, when `at_most` is settled or after `timeout` seconds,
    and its bracket is proved whenever it ends.

    >>> P = Kernel({"x": {"stay": [1, 0], "try": ["9/10", "1/10"]}, "y": {"stay": [0, 1]}}, "1/2")
    >>> Q = Kernel({"x": {"stay": [1, 0], "try": ["1/10", "9/10"]}, "y": {"stay": [0, 1]}}, "1/2")
    >>> found = regret(P, Q, reward={"x": {"stay": 1}, "y": {"stay": 3}})
    >>> found.upper, found.witness.policy["x"]
    (Fraction(16, 11), 'try')
    """
    P, Q = as_kernels([P, Q], discount, set)
    P, Q = align(P, Q)
    if P.is_symbolic or Q.is_symbolic:
        raise needs_numbers({**P.parameters, **Q.parameters})
    P.require_discount()
    budget = Budget(timeout, progress)
    try:
        state = None if start is None else P.space.find_state(start)
    except InputError as error:
        raise error.within(option("start")) from None
    try:
        limit = None if at_most is None else to_fraction(at_most)
    except InputError as error:
        raise error.within(option("at_most")) from None
    question, rewards = Question(P, Q, state, limit), read_family([P, Q], **family)
    if rewards is None:
        if (rule := family.get("terminal_reward")) not in (None, "forever"):
            raise InputError(
                "the bracket is over rewards that pay at every step, so "
                f"{option('terminal_reward', rule)} cannot apply. Omit it, or give "
                f"{option('reward')}, {option('tasks')} or {option('features')}."
            )
        from exactmdp.losses.bracket import bracket

        return bracket(question, budget)
    if isinstance(rewards, Tasks):
        return task_regret(question, rewards, budget)
    from exactmdp.losses.features import feature_regret

    return feature_regret(question, rewards, budget)
