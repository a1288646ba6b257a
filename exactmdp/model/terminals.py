"""What a reward at a terminal state means."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from fractions import Fraction

from exactmdp.algebra.rows import Row
from exactmdp.arguments import TerminalRule
from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.model.parameters import Symbolic
from exactmdp.model.reward import Reward
from exactmdp.model.space import END


def paying(reward: Reward, labels: Collection[str]) -> list[int]:
    """Return those of the absorbing states at which a reward pays."""
    space = reward.space
    states = sorted(map(space.index.__getitem__, labels))
    if reward.kind == "state":
        return [s for s in states if reward.data[s]]
    if reward.kind == "state-action":
        return [s for s in states if any(reward.data[i] for i in space.rows_at(s))]
    return [s for s in states if any(s in reward.data[i].columns for i in space.rows_at(s))]


def stranded(reward: Reward, rows: Sequence[Row]) -> list[tuple[int, int]]:
    """Return each row and successor whose reward may be meant for an outcome sent to the end."""
    end = reward.space.index.get(END)
    if end is None or reward.kind != "transition":
        return []
    return [
        (i, c)
        for i, (row, paid) in enumerate(zip(rows, reward.data))
        if paid.columns
        and end in row.columns
        and end not in paid.columns
        and reward.space.owners[i] != end
        for c in paid.columns
        if c not in row.columns
    ]


def settle(
    reward: Reward,
    rows: Sequence[Row],
    ending: tuple[frozenset[str], frozenset[str]],
    discount: Fraction | None,
    rule: TerminalRule | None,
) -> Reward:
    """Return a written reward with `rule` applied to what it pays at the terminal states and ends.

    An absorbing state that pays (1 - gamma) r at every step is worth r, as if it paid once. At
    discount 1 only paying once is finite, so that needs no rule, and the amounts stay as they are.
    """
    space = reward.space
    if isinstance(rows, Symbolic):
        rows = list(map(_outline, rows.entries))
    if isinstance(reward.data, Symbolic):
        shape = _outline if reward.kind == "transition" else bool
        shaped = replace(reward, data=tuple(map(shape, reward.data.entries)))
        once = settle(
            shaped, rows, ending, discount if discount == 1 else Fraction(1, 2), rule
        ).once
        return replace(reward, final=True, once=once)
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
    if discount == 1:
        return replace(reward, final=True, once=tuple(states), discount=discount)
    if rule is None:
        raise InputError(*_ambiguity([space.states[s] for s in states], ending[0]))
    if discount is None:
        raise InputError(
            f"{option('terminal_reward', 'once')} needs a discount. Pass {option('discount')}."
        )
    scaled = reward.scaled_at(states, 1 - discount)
    return replace(scaled, final=True, once=tuple(states), discount=discount)


def outline(columns: Sequence[int]) -> Row:
    """Return a row with ones in some columns, for work to which only the zeros matter."""
    return Row(tuple(columns), (1,) * len(columns), 1)


def _outline(terms: Sequence[tuple[int, object]]) -> Row:
    return outline([column for column, _ in terms])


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
