"""The two rewards that the paper derives from a kernel."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from exactmdp.algebra.matrices import is_list
from exactmdp.algebra.numbers import fraction, over_common_denominator
from exactmdp.algebra.rows import reward_for_values
from exactmdp.errors import InputError
from exactmdp.model import Kernel, Reward, as_kernel
from exactmdp.model.names import labelled
from exactmdp.model.validate.number_reader import NumberReader


def shaping_reward(P: Kernel, values: Any, *, discount: Any = None) -> Reward:
    """Return r_v of formula (9), under which every action is optimal and V* = v (Lemma 3.1).

    `values` maps states to numbers, with 0 for those omitted, or lists them in state order.

    >>> from exactmdp import example
    >>> shaping_reward(example("3.9-p"), {"0": 25})["0"]["a"]
    Fraction(12, 1)
    """
    P = as_kernel(P, discount)
    if is_list(values):
        values = labelled(P.states, values, "states")
    if not isinstance(values, Mapping):
        raise InputError(f"the values are a mapping by state, or a list of {len(P.states)}.")
    given = {P.space.find_state(state): value for state, value in values.items()}
    values = [given.get(s, 0) for s in range(len(P.states))]
    reading = NumberReader()
    v, common = over_common_denominator(list(map(reading.number, values)))
    ratios = reward_for_values(P.rows, P.space.owners, P.gamma, v)
    data = tuple(fraction(p, q * common) for p, q in ratios)
    return Reward(P.space, "state-action", data, notes=P.notes + reading.notes())


def expected_reward(
    P: Kernel, reward: Any = None, *, discount: Any = None, terminal_reward: str | None = None
) -> Reward:
    """Return the state-action reward that any reward induces under P: formula (25).

    >>> from exactmdp import example
    >>> expected_reward(example("taxicab"))["A"]["stand"]
    Fraction(11, 4)
    """
    P = as_kernel(P, discount)
    paid = P.reward(reward, terminal_reward)
    notes = P.noted(paid.notes).notes
    return replace(paid, kind="state-action", data=tuple(paid.expected(P.rows)), notes=notes)
