"""The one row of a terminal state."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import repeat
from typing import Any

from exactmdp.algebra.matrices import is_list
from exactmdp.algebra.numbers import to_fraction
from exactmdp.errors import InputError, quoted
from exactmdp.model.space import STAY
from exactmdp.model.validate.row_forms import is_positional, split_row


def stay(state: str, written: Mapping[str, Any], order: Sequence[str]) -> dict[str, Any]:
    """Return a terminal state's one action. Rows written for it may only stay, or be empty."""
    rewards: dict[Fraction | str, Any] = {}
    for action, row in written.items():
        misfit = is_positional(row) and len(row) not in (0, len(order))
        if misfit or not (is_list(row) or isinstance(row, Mapping)):
            raise InputError(
                "it is terminal, but has a row that is malformed. Write {} for its actions."
            )
        entries = split_row(row)
        shares = list(map(to_fraction, entries.probabilities))
        paid = entries.rewards or repeat(None)
        for p, successor, reward in zip(shares, entries.successors or order, paid):
            if p and successor != state:
                raise InputError(
                    f"it is terminal, but action {quoted(action)} leads to "
                    f"{quoted(successor)}. Remove its transitions, or its flag."
                )
            if p or (successor == state and not any(shares) and _amount(reward)):
                rewards[_amount(reward)] = reward
        # The row is about to be replaced, so printed thirds need only come close.
        if any(shares) and (min(shares) < 0 or abs(sum(shares, Fraction(-1))) > Fraction(1, 10**6)):
            raise InputError(f"it is terminal, but action {quoted(action)} does not sum to 1.")
    if list(written) == [STAY] and any(shares):
        return dict(written)
    if len(rewards) > 1:
        raise InputError(f"it is terminal, so its one action is {STAY}, but its rewards differ.")
    reward = next(iter(rewards.values()), None)
    return {STAY: {state: "1"} if reward is None else [("1", state, reward, None)]}


def _amount(reward: Any) -> Fraction | str:
    """Return what tells rewards apart. Any that is no number is read, or refused, later."""
    try:
        return to_fraction(0 if reward is None else reward)
    except InputError:
        return str(reward)
