"""Terminal states: their one row, and what a reward at one means."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from exactmdp.algebra.matrices import is_list
from exactmdp.algebra.numbers import to_fraction
from exactmdp.algebra.rows import Row
from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.model.reward import Reward
from exactmdp.model.space import END, STAY, to_label
from exactmdp.model.validate.outcomes import Outcome, to_outcome
from exactmdp.model.validate.rows import has_outcomes


def stay(state: str, written: Mapping[str, Any], order: Sequence[str]) -> dict[str, Any]:
    """Return a terminal state's one action. Rows written for it may only stay, or be empty."""
    rewards: dict[Fraction, Any] = {}
    for action, row in written.items():
        outcomes = _outcomes(row, order)
        for probability, successor, reward, _ in outcomes:
            if (p := to_fraction(probability)) and to_label(successor) != state:
                raise InputError(
                    f"it is terminal, but action {quoted(action)} leads to "
                    f"{quoted(to_label(successor))}. Remove its transitions, or its flag."
                )
            if p:
                rewards[Fraction(0) if reward is None else to_fraction(reward)] = reward
        # The row is about to be replaced, so printed thirds need only come close.
        shares = [to_fraction(outcome[0]) for outcome in outcomes]
        if any(shares) and (min(shares) < 0 or abs(sum(shares, Fraction(-1))) > Fraction(1, 10**6)):
            raise InputError(f"it is terminal, but action {quoted(action)} does not sum to 1.")
    if list(written) == [STAY] and rewards:
        return dict(written)
    if len(rewards) > 1:
        raise InputError(f"it is terminal, so its one action is {STAY}, but its rewards differ.")
    reward = next(iter(rewards.values()), None)
    return {STAY: {state: "1"} if reward is None else [("1", state, reward, None)]}


def _outcomes(row: Any, order: Sequence[str]) -> list[Outcome]:
    if has_outcomes(row):
        return list(map(to_outcome, row))
    if isinstance(row, Mapping):
        return [(p, label, None, None) for label, p in row.items()]
    if is_list(row) and len(row) in (0, len(order)):
        return [(p, label, None, None) for label, p in zip(order, row)]
    raise InputError("it is terminal, but has a row that is malformed. Write {} for its actions.")


def paying(reward: Reward, labels: Collection[str]) -> list[int]:
    """Return those of the absorbing states at which a reward pays."""
    space = reward.space
    states = sorted(map(space.index.__getitem__, labels))
    if reward.kind == "state":
        return [s for s in states if reward.data[s]]
    if reward.kind == "state-action":
        return [s for s in states if any(reward.data[i] for i in space.rows_at(s))]
    return [s for s in states if any(s in reward.data[i][0] for i in space.rows_at(s))]


def stranded(reward: Reward, rows: Sequence[Row]) -> list[tuple[int, int]]:
    """Return each row and successor whose reward may be meant for an outcome sent to the end."""
    end = reward.space.index.get(END)
    if end is None or reward.kind != "transition":
        return []
    return [
        (i, c)
        for i, (row, paid) in enumerate(zip(rows, reward.data))
        if paid[0] and end in row.columns and end not in paid[0] and reward.space.owners[i] != end
        for c in paid[0]
        if c not in row.columns
    ]


def settle(
    reward: Reward,
    rows: Sequence[Row],
    ending: tuple[frozenset[str], frozenset[str]],
    discount: Fraction | None,
    rule: str | None,
) -> Reward:
    """Return a written reward with `rule` applied to what it pays at the terminal states and ends.

    An absorbing state that pays (1 - gamma) r at every step is worth r, as if it paid once.
    """
    space = reward.space
    if reward.final:
        pays = reward.once or paying(reward, ending[0] | ending[1])
        if pays and rule not in (None, own := "once" if reward.once else "forever"):
            raise InputError(
                f'this Reward is already read as paying "{own}" at terminal states. To have it '
                f'pay "{rule}", pass the numbers as a plain mapping.'
            )
        return reward
    if rule != "forever" and (lost := stranded(reward, rows)):
        raise InputError(
            f"{space.place(lost[0][0])}: the reward for reaching "
            f"{quoted(space.states[lost[0][1]])} is never paid, since outcomes that end the "
            f"episode lead to {quoted(END)}. Give the reward to {quoted(END)}, or pass "
            f"{option('terminal_reward', 'forever')} to take it as it stands."
        )
    states = paying(reward, ending[0] | ending[1])
    if not states or rule == "forever":
        return replace(reward, final=True)
    if rule is None:
        raise InputError(*_ambiguity([space.states[s] for s in states], ending[0]))
    if discount is None:
        raise InputError(
            f"{option('terminal_reward', 'once')} needs a discount. Pass {option('discount')}."
        )
    scaled = reward.scaled_at(states, 1 - discount)
    return replace(scaled, final=True, once=tuple(states), discount=discount)


def _ambiguity(labels: list[str], terminal: frozenset[str]) -> list[str]:
    way_out = f"{option('terminal_reward', 'once')} or {option('terminal_reward', 'forever')}."
    problems = []
    if flagged := [label for label in labels if label in terminal]:
        problems.append(
            f"the reward pays at the terminal state {listed(flagged)}: once, on arrival, or at "
            f"every step from then on? Pass {way_out}"
        )
    if others := [label for label in labels if label not in terminal]:
        problems.append(
            f'"ends" or a "terminated" flag ends the episode at the absorbing state '
            f"{listed(others)}, but the reward goes on paying there. Remove the reward or the "
            f"flag, or pass {way_out}"
        )
    return problems
