"""The two rewards that the paper derives from a kernel."""

from dataclasses import replace

from exactmdp.algebra.numbers import fraction, over_common_denominator
from exactmdp.algebra.rows import reward_for_values
from exactmdp.arguments import Labelled, NumberLike, RewardLike, Settings, TerminalRule
from exactmdp.model import Kernel, Reward, as_kernel
from exactmdp.model.borrowed_rewards import holds_costs
from exactmdp.model.per_state import read_numbers
from exactmdp.model.validate.number_reader import NumberReader


def shaping_reward(
    P: Kernel, values: Labelled, *, discount: NumberLike | None = None, set: Settings | None = None
) -> Reward:
    """Return r_v of formula (9), under which every action is optimal and V* = v (Lemma 3.1).

    `values` maps states to numbers, with 0 for those omitted, or lists them in state order.

    >>> from exactmdp import example
    >>> shaping_reward(example("3.9-p"), {"0": 25})["0"]["a"]
    Fraction(12, 1)
    """
    P = as_kernel(P, discount, set)
    reading = NumberReader()
    v, common = over_common_denominator(read_numbers(P.space, values, "values", reading))
    ratios = reward_for_values(P.rows, P.space.owners, P.gamma, v)
    data = tuple(fraction(p, q * common) for p, q in ratios)
    return Reward(P.space, "state-action", data, notes=P.notes + reading.notes())


def expected_reward(
    P: Kernel,
    reward: RewardLike | None = None,
    *,
    discount: NumberLike | None = None,
    set: Settings | None = None,
    terminal_reward: TerminalRule | None = None,
) -> Reward:
    """Return the state-action reward that any reward induces under P: formula (25).

    >>> from exactmdp import example
    >>> expected_reward(example("taxicab"))["A"]["stand"]
    Fraction(11, 4)
    """
    P = as_kernel(P, discount, set)
    paid = P.reward(reward, terminal_reward, minimize=holds_costs(reward) or None)
    notes = P.noted(paid.notes).notes
    return replace(paid, kind="state-action", data=tuple(paid.expected(P.rows)), notes=notes)
