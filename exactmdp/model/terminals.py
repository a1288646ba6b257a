"""What a reward at a terminal state means."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from exactmdp.algebra.rows import Row
from exactmdp.arguments import TerminalRule
from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.model.parameters import Symbolic
from exactmdp.model.reward import Reward
from exactmdp.model.space import END, Split


def paying(reward: Reward, labels: Collection[str]) -> list[int]:
    """Return those of the absorbing states at which a reward pays."""
    space = reward.space
    states = sorted(map(space.index.__getitem__, labels))
    if reward.kind == "state":
        return [s for s in states if reward.data[s]]
    if reward.kind == "state-action":
        return [s for s in states if any(reward.data[i] for i in space.rows_at(s))]
    return [s for s in states if any(s in reward.data[i].columns for i in space.rows_at(s))]


def stranded(reward: Reward, rows: Sequence[Row], split: Sequence[Split]) -> list[tuple[int, int]]:
    """Return each row and successor whose reward may be meant for an outcome sent to the end."""
    end = reward.space.index.get(END)
    if end is None or reward.kind != "transition":
        return []
    space, shared = reward.space, {x[:3] for x in split}
    return [
        (i, c)
        for i, (row, paid) in enumerate(zip(rows, reward.data))
        if paid.columns
        and end in row.columns
        and end not in paid.columns
        and space.owners[i] != end
        for c in paid.columns
        if c not in row.columns
        or (
            shared
            and (space.states[space.owners[i]], space.action_of(i), space.states[c]) in shared
        )
    ]


def unreached_prizes(reward: Reward, rows: Sequence[Row]) -> list[int]:
    """Return the states whose own reward may be meant for outcomes that are sent to the end.

    No other state leads to one, its actions pay alike, and that amount stands out from the one
    that two in three of the reached states share. A reward that varies everywhere, or that pays
    at the end itself, singles out no state.
    """
    space = reward.space
    if END not in space.index or reward.kind == "transition" or paying(reward, [END]):
        return []
    reached = {c for s, row in zip(space.owners, rows) for c in row.columns if c != s}
    if space.index[END] not in reached or len(reached) == len(space.states):
        return []
    by_row = list(reward.expected(rows))
    amounts = [frozenset(by_row[a:b]) for a, b in pairwise(space.starts)]
    usual, count = Counter(amounts[s] for s in reached).most_common(1)[0]
    if count < 2 or 3 * count < 2 * len(reached):
        return []
    return [
        s
        for s, paid in enumerate(amounts)
        if s not in reached and len(paid) == 1 and paid != usual and any(paid)
    ]


def _refuse_unpaid(
    reward: Reward, rows: Sequence[Row], split: Sequence[Split], is_own: bool, is_idle: bool
) -> None:
    """Refuse what seems meant for the end. A rule to pay once `is_idle` if no ending pays."""
    space = reward.space
    if lost := stranded(reward, rows, [x for x in split if not (is_own and x.is_priced)]):
        place, target = space.place(lost[0][0]), space.states[lost[0][1]]
        when = " on the last step" if lost[0][1] in rows[lost[0][0]].columns else ""
        problem = f"{place}: the reward for reaching {quoted(target)} is never paid{when}, since"
    elif not is_own and (prizes := unreached_prizes(reward, rows)):
        labels = listed(space.states[s] for s in prizes)
        problem = (
            f"the reward at {labels} is never paid on arrival: no other state leads there, and"
        )
    elif is_idle and reward.kind == "state" and END in space.index and any(reward.data):
        problem = "the reward pays at no terminal state, so there is nothing to pay once, and"
    else:
        return
    raise InputError(
        f"{problem} outcomes that end the episode lead to {quoted(END)}. Give the reward to "
        f"{quoted(END)}, or pass {option('terminal_reward', 'forever')} to take it as it stands."
    )


def _refuse_unmarked(reward: Reward, rows: Sequence[Row]) -> None:
    """Refuse to pay once in a model whose absorbing states are not marked as terminal."""
    space = reward.space
    left = {s for s, row in zip(space.owners, rows) if tuple(row.columns) != (s,)}
    if states := paying(reward, [x for s, x in enumerate(space.states) if s not in left]):
        raise InputError(
            f"{option('terminal_reward', 'once')} cannot apply, since no state is terminal. The "
            f"absorbing state {listed(space.states[s] for s in states)} pays at every step. To "
            'have it pay once, list it in the model under "terminal". Otherwise omit the rule.'
        )


def settle(
    reward: Reward,
    rows: Sequence[Row],
    ending: tuple[frozenset[str], frozenset[str]],
    discount: Fraction | None,
    rule: TerminalRule | None,
    is_own: bool,
    split: Sequence[Split],
) -> Reward:
    """Return a written reward with `rule` applied to what it pays at the terminal states and ends.

    An absorbing state that pays (1 - gamma) r at every step is worth r, as if it paid once. At
    discount 1 only paying once is finite, so that needs no rule, and the amounts stay as they are.
    But a step that is paid after a flag has ended the episode may not be meant to count at all.
    """
    space = reward.space
    if isinstance(rows, Symbolic):
        rows = list(map(_outline, rows.entries))
    if isinstance(reward.data, Symbolic):
        shape = _outline if reward.kind == "transition" else bool
        shaped = replace(reward, data=tuple(map(shape, reward.data.entries)))
        once = settle(
            shaped, rows, ending, discount if discount == 1 else Fraction(1, 2), rule, is_own, split
        ).once
        return replace(reward, final=True, once=once)
    if rule == "once" and not (any(ending) or reward.once):
        _refuse_unmarked(reward, rows)
    if reward.final:
        pays = reward.once or paying(reward, ending[0] | ending[1])
        if pays and rule not in (None, own := "once" if reward.once else "forever"):
            raise InputError(
                f'this Reward is already read as paying "{own}" at terminal states. To have it '
                f'pay "{rule}", pass reward.as_written(), which has the amounts without the rule.'
            )
        return reward
    states = paying(reward, ending[0] | ending[1])
    if rule != "forever":
        _refuse_unpaid(reward, rows, split, is_own, rule == "once" and not states)
    if not states or rule == "forever":
        return replace(reward, final=True)
    doubtful = [space.states[s] for s in states]
    if discount == 1:
        doubtful = [x for x in doubtful if x not in ending[0] and reward.kind != "state"]
    if rule is None and doubtful:
        raise InputError(*_ambiguity(doubtful, ending[0]))
    if discount == 1:
        return replace(reward, final=True, once=tuple(states), discount=discount)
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
            f"{listed(others)}, but the reward goes on paying there. If the episode is over on "
            "arrival, remove the reward there. To pay it as well as the arrival, remove the flag, "
            f"or pass {way_out}"
        )
    return problems
