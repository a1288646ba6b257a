"""The model that counted transitions estimate."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import islice, repeat
from math import lcm
from typing import Literal, NamedTuple

from exactmdp.algebra.rows import ZERO_ROW, Row, make_row, unit_row
from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.model.kernel import Kernel
from exactmdp.model.matching import absorbs
from exactmdp.model.numbered import in_number_order
from exactmdp.model.reward import Reward
from exactmdp.model.space import END, STAY, Space, Split, unknown
from exactmdp.model.validate.limits import MAX_ENTRIES, MAX_PROBLEMS, MAX_STATES, require_at_most
from exactmdp.model.validate.lookalikes import twins

Unseen = Literal["stay", "uniform", "omit"]
"""What becomes of a state-action pair that a log never shows."""

Step = tuple[str, str, str, bool]
"""A state, an action, the next state, and whether the episode ended there."""

_STATES_SHOWN = 20
_SYMBOLS = re.compile(r"(?i)(?<![^\W\d_])((([^\W\d_])\3)+|[^\W\d_])(?![^\W\d_])")
"""A letter by itself, or pairs of one letter, as in a genotype."""


class Log(NamedTuple):
    """Steps, each with its count and the sum of its rewards, which is `totals[k] / scale`."""

    steps: Sequence[Step]
    counts: Sequence[int]
    totals: Sequence[int] | None
    scale: int
    flagged: bool
    """Whether the log has a column for the ends of episodes."""
    doubtful: Sequence[bool]
    """For each step, whether its end could be a time limit."""
    pays: Sequence[bool]
    """For each step, whether any of its rewards is not 0, though they may cancel."""


class _Frame(NamedTuple):
    """The labels of the estimate, and the row and the successor at which each step counts."""

    space: Space
    terminal: frozenset[str]
    ends: frozenset[str]
    places: list[tuple[int, int] | None]
    notes: list[str]


def counted_model(log: Log, like: Kernel | None, unseen: Unseen | None) -> Kernel:
    """Return the relative frequencies and the mean rewards, with no discount."""
    frame = _own_frame(log, unseen == "omit") if like is None else _frame_of(like, log)
    space = frame.space
    counts = _by_row(frame.places, log.counts)
    resting = frame.terminal | frame.ends
    missing = [
        i for i, s in enumerate(space.owners) if i not in counts and space.states[s] not in resting
    ]
    if missing and unseen not in ("stay", "uniform"):
        raise InputError(*_unseen(space, missing, like is None))
    rows = [
        _frequencies(counts[i]) if i in counts else unit_row(s) for i, s in enumerate(space.owners)
    ]
    if missing and unseen == "uniform":
        n = len(space.states)
        require_at_most(n * len(missing), MAX_ENTRIES, "entries in the uniform rows")
        uniform = Row(tuple(range(n)), (1,) * n, n)
        for i in missing:
            rows[i] = uniform
    rewards = None
    if log.totals is not None:
        totals = _by_row(frame.places, log.totals)
        paid = (
            _means(totals[i], counts[i], log.scale) if i in counts else ZERO_ROW
            for i in range(len(rows))
        )
        rewards = Reward(space, "transition", tuple(paid), final=False)
    notes = [*frame.notes, *_summary(space, counts, resting)]
    if missing:
        move = "stay where they are" if unseen == "stay" else "go to every state alike"
        first = space.place(missing[0])
        notes.append(f"the pairs never seen ({len(missing):,}, from {first}) {move}, and pay 0.")
    return Kernel.from_rows(space, rows, None).replace(
        rewards=rewards, terminal=frame.terminal, ends=frame.ends, notes=tuple(notes)
    )


def lively_states(log: Log) -> set[str]:
    """Return the states that cannot be ends: a step leaves one, pays there, or goes on from it."""
    lively = {x for (x, _, to, _), paid in zip(log.steps, log.pays) if paid or x != to}
    return lively | {to for _, _, to, ended in log.steps if not ended and to != END}


def _own_frame(log: Log, only_seen: bool) -> _Frame:
    """Take the labels from the log. An episode ends at a state only if nothing happens there."""
    steps, live = log.steps, lively_states(log)
    sources = dict.fromkeys(step[0] for step in steps)
    if END in live:
        raise InputError(f"the state {quoted(END)} must be terminal, or have another name.")
    passed = dict.fromkeys(to for _, _, to, ended in steps if not ended and to != END)
    if len(sources) > 1 and passed and passed.keys().isdisjoint(sources):
        raise InputError(
            f"no step starts from any of the next states ({listed(passed, 3)}), so they may be "
            f"something else, or be written unlike the states ({listed(sources, 3)}). Check the "
            f"roles with {option('columns')}. If episodes end there, log a terminated column, or "
            f"pass {option('like')}."
        )
    last = dict.fromkeys(to for _, _, to, ended in steps if ended)
    diverted = [state for state in last if state in live]
    labels = sources | dict.fromkeys(step[2] for step in steps)
    has_end = labels.pop(END, False) is None or bool(diverted)
    states = (*in_number_order(labels), *([END] if has_end else []))
    require_at_most(len(states), MAX_STATES, "states")
    resting = last.keys() - live
    terminal = frozenset(resting - sources.keys()) | ({END} if has_end else set())
    every = tuple(in_number_order(dict.fromkeys(step[1] for step in steps)))
    offered = _seen_actions(steps, every) if only_seen else {}
    if not only_seen:
        require_at_most(len(states) * len(every), MAX_ENTRIES, "state-action pairs")
    split = (Split(x, a, to, True) for x, a, to, ended in steps if ended and to in live)
    space = Space(
        states,
        tuple((STAY,) if x in terminal else offered.get(x, every) for x in states),
        split=tuple(split),
    )
    index, find = space.index, _RowFinder(space, terminal)
    places: list[tuple[int, int] | None] = [
        (find(state, action), index[END if ended and to in live else to])
        for state, action, to, ended in steps
    ]
    notes = [
        f"steps that end the episode go to the added terminal state {quoted(END)}, "
        f"in place of {listed(diverted)}."
    ]
    notes = [*(notes if diverted else ()), *_twin_notes(steps, states, every)]
    if any(log.doubtful) and (stops := [x for x in last if x != END]):
        notes.append(f'took "done" for the end, and never for a time limit, at {listed(stops)}.')
    return _Frame(space, terminal, frozenset(resting - terminal), places, notes)


def _twin_notes(steps: Sequence[Step], states: Sequence[str], actions: Sequence[str]) -> list[str]:
    """Refuse labels that are spelt alike, unless the log uses them side by side.

    Such states start steps with the same actions. Such actions have the same states. They may
    differ only in the case of symbols, as A and a or the genotypes Aa and aa do.
    """
    kept = []
    for own, other, labels in (0, 1, states), (1, 0, actions):
        groups = twins(labels)
        partners: dict[str, set[str]] = {label: set() for group in groups for label in group}
        for step in steps if groups else ():
            partners.get(str(step[own]), set()).add(str(step[other]))
        for group in groups:
            apart = all(partners[x] and partners[x] == partners[group[0]] for x in group)
            if not apart or len({_SYMBOLS.sub(lambda x: x[0].lower(), y) for y in group}) > 1:
                raise InputError(
                    f"are {listed(group)} one label, spelt in several ways, or not? Spell them "
                    f"alike if they are. If not, rename them, or pass {option('like')}."
                )
            kept += group
    return [f"kept {listed(kept)} apart, although they are spelt alike."] if kept else []


def _seen_actions(steps: Iterable[Step], order: Sequence[str]) -> dict[str, tuple[str, ...]]:
    seen: dict[str, set[str]] = {}
    for state, action, _, _ in steps:
        seen.setdefault(state, set()).add(action)
    rank = dict(zip(order, range(len(order))))
    return {state: tuple(sorted(actions, key=rank.__getitem__)) for state, actions in seen.items()}


class _RowFinder:
    """Finds the row of a pair. Any action at a terminal state is its one action."""

    def __init__(self, space: Space, terminal: Collection[str]) -> None:
        self._space, self._terminal = space, terminal
        self._rows = dict(zip(space.pairs(), range(len(space.owners))))

    def __call__(self, state: str, action: str) -> int:
        row = self._rows.get((state, STAY if state in self._terminal else action))
        return self._space.find_row(self._space.find_state(state), action) if row is None else row


def _frame_of(like: Kernel, log: Log) -> _Frame:
    """Take the labels from a model, and end episodes where it does."""
    space, rows = like.space, like.rows
    index, find = space.index, _RowFinder(space, like.terminal)
    end = index.get(END, -1)
    # A state that only absorbs may be a trap. It is an end if the log says so beyond doubt.
    last = {step[2] for step, doubtful in zip(log.steps, log.doubtful) if step[3] and not doubtful}
    last -= {to for _, _, to, ended in log.steps if not ended}
    last -= {step[0] for step, paid in zip(log.steps, log.pays) if paid}
    absorbing = {x for x in last if absorbs(like, x)}
    resting = like.terminal | like.ends | absorbing
    # Only a step after the logged end of an episode can be a restart.
    closed = {to for _, _, to, ended in log.steps if ended}
    closed -= {to for state, _, to, ended in log.steps if not ended and state != to}
    actions = dict.fromkeys(action for offered in space.actions for action in offered)
    places: list[tuple[int, int] | None] = []
    problems: dict[str, None] = {}
    stays: dict[int, tuple[str, int, int]] = {}
    restarts = cut = 0
    steps = zip(log.steps, log.counts, log.doubtful, log.pays, log.totals or repeat(0))
    for (state, action, to, ended), count, doubtful, paid, amount in steps:
        try:
            row, column = find(state, action), index.get(to)
            reached = rows[row].columns if end >= 0 else ()
            if action not in actions:
                raise InputError(unknown("action", action, actions))
            if column is None and to != END:
                raise InputError(unknown("state", to, index))
            if state in resting:
                if to in (state, END) and not (paid and ended):
                    places.append((row, index[state]))
                    first, total, times = stays.setdefault(row, (action, amount, count))
                    if first != action and total * count != amount * times:
                        raise InputError(
                            f"{quoted(state)} is terminal, so it has one action, but its logged "
                            f"actions pay differently. Delete those steps, or leave out "
                            f"{option('like')}."
                        )
                elif state in closed and to not in resting and not (paid or ended):
                    restarts += count
                    places.append(None)
                else:
                    raise InputError(
                        f"episodes end at {quoted(state)}, but a step from there is no plain "
                        "restart, which follows a step marked as the end, and neither pays nor "
                        "ends. Delete such steps if they are restarts. If they are true, leave "
                        f"out {option('like')}."
                    )
                continue
            if doubtful and to == END and end not in rows[row].columns:
                raise InputError(
                    f'{space.place(row)}: "done" with no next state could be the end or a time '
                    "limit, as the model goes on. Log the next state or, if it is the end, call "
                    'the column "terminated".'
                )
            if to in resting:
                pass
            elif end in reached and doubtful and column in reached:
                raise InputError(
                    f'{space.place(row)}: "done" at {quoted(to)} could be the end or a time limit, '
                    'as the model allows both. If it is the end, call the column "terminated". '
                    'If it may be either, log "terminated" apart.'
                )
            elif end in reached and (ended if log.flagged else column not in reached):
                column = end
            elif ended and not doubtful:
                column = _end_for(like, row, to)
            elif ended:
                cut += count
            if column is None:
                raise InputError(unknown("state", to, index))
            places.append((row, column))
        except InputError as error:
            problems.update(dict.fromkeys(error.problems))
            if len(problems) >= MAX_PROBLEMS // 5:
                break
    if problems:
        raise InputError(*(f"the log does not fit {option('like')}: {x}" for x in problems))
    notes = []
    if restarts:
        notes.append(f"left out the steps ({restarts:,}) that leave a state where episodes end.")
    if cut:
        notes.append(
            f'took "done" for a time limit in the steps ({cut:,}) where the model goes on.'
        )
    return _Frame(space, like.terminal, frozenset(resting - like.terminal), places, notes)


def _end_for(like: Kernel, row: int, to: str) -> int:
    """Return the successor of a step that terminates, although the model's does not."""
    if END not in like.terminal:
        raise InputError(
            f"{like.space.place(row)}: an episode terminates at {quoted(to)}, but the model goes "
            'on from there. If that is a time limit, call the column "done" or "truncated".'
        )
    return like.space.index[END]


def _by_row(
    places: Iterable[tuple[int, int] | None], amounts: Iterable[int]
) -> dict[int, dict[int, int]]:
    """Add up the amounts by row and successor."""
    table: dict[int, dict[int, int]] = {}
    for place, amount in zip(places, amounts):
        if place is not None:
            row = table.setdefault(place[0], {})
            row[place[1]] = row.get(place[1], 0) + amount
    return table


def _frequencies(counts: Mapping[int, int]) -> Row:
    columns = sorted(counts)
    return make_row(columns, [counts[c] for c in columns], sum(counts.values()))


def _means(totals: Mapping[int, int], counts: Mapping[int, int], scale: int) -> Row:
    columns = sorted(filter(totals.__getitem__, totals))
    common = lcm(*(counts[c] for c in columns))
    return make_row(columns, [totals[c] * (common // counts[c]) for c in columns], common * scale)


def _summary(
    space: Space, counts: Mapping[int, Mapping[int, int]], resting: Collection[str]
) -> list[str]:
    """Say how much the estimate rests on."""
    sizes = {i: sum(row.values()) for i, row in counts.items()}
    moving = [i for i in sorted(sizes) if space.states[space.owners[i]] not in resting]
    if not moving:
        return []
    least = min(moving, key=sizes.__getitem__)
    return [
        f"counted {sum(sizes.values()):,} steps. Of the pairs seen, {space.place(least)} has the "
        f"fewest, {sizes[least]:,}."
    ]


def _unseen(space: Space, missing: Sequence[int], own_labels: bool) -> list[str]:
    """List the pairs that were never seen, state by state, and the ways out."""
    by_state: dict[str, list[str]] = {}
    for i in missing:
        by_state.setdefault(space.states[space.owners[i]], []).append(space.action_of(i))
    lines = [
        f"state {quoted(state)}: the log never shows {listed(actions)}."
        for state, actions in islice(by_state.items(), _STATES_SHOWN)
    ]
    more = len(by_state) - len(lines)
    advice = (
        f"pairs never seen: {len(missing):,}"
        + (f", at these states and {more:,} more" if more else "")
        + f". Pass {option('unseen', 'stay')} to have them stay where they are, or "
        f"{option('unseen', 'uniform')} to have them go to every state alike."
    )
    if own_labels:
        advice += (
            f" If they are not available, pass {option('unseen', 'omit')}, which needs a step from "
            f"every state that is not terminal. If episodes end there, log a done column, or pass "
            f"{option('like')}."
        )
    return [*lines, advice]
