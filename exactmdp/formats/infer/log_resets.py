"""Resets that a log shows as steps.

An environment that resets itself reports the new start as the next state of an episode's last
step, or in one step more. Where a true step leads does not depend on the clock, so the steps on
both sides of a time limit, and those after an end, must look like the other steps of their states
and actions.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import compress, islice
from math import exp, lgamma, log, prod
from typing import NamedTuple

from exactmdp.errors import InputError, quoted
from exactmdp.model import Kernel
from exactmdp.model.counting import Log, Step
from exactmdp.model.space import END

Rows = Callable[[float], Sequence[tuple[int, bool]]]
"""Gives the first share of a log in order: the number of each row's step, and whether it pays."""

_CHANCE = 0.001
_CHANCE_IF_UNBROKEN = 0.02
"""Few true logs run on through their time limits, so less evidence is needed against those."""
_LIMITS = 300
"""The order is examined over about this many time limits, and for as many environments."""
_LONG = 20_000
"""Past this many rows, at most a quarter are read in order, and only if the counts call for it."""


class _Move(NamedTuple):
    state: str
    action: str
    to: str
    pays: bool = False


def refuse_resets(
    counted: Log, cut: Sequence[bool], rows: Rows, like: Kernel | None, advice: str
) -> None:
    """Refuse a step that could be a reset, next to the steps that are `cut` by a time limit."""
    ends = like.terminal | like.ends if like else ()
    cut = [flag and step[2] not in ends for step, flag in zip(counted.steps, cut)]
    if any(cut) and (found := _impossible(counted, cut, like) or _odd(counted, cut, rows, like)):
        raise InputError(
            f"the step from {quoted(found[0][0])} to {quoted(found[0][2])} could be a reset, and "
            "a reset at a time limit would count as a move. Log each episode's true last state, "
            f"and no step for a reset. If every row is a true step, pass {advice}."
        )


def refuse_resets_after_ends(counted: Log, rows: Rows, like: Kernel | None) -> None:
    """Refuse a step that could be a reset, from a state at which only some episodes terminate.

    No move leads to the other ends, so a reset from one of those changes no episode.
    """
    passed = {to for _, _, to, ended in counted.steps if not ended} - {END}
    passed -= like.terminal | like.ends if like else set()
    cut = [ended and to in passed for _, _, to, ended in counted.steps]
    if any(cut) and (found := _odd(counted, cut, rows, like, at_ends=True)):
        raise InputError(
            f"the step from {quoted(found[0][0])} to {quoted(found[0][2])} could be a reset after "
            "an episode's end, and would count as a move. Log no step for a reset. If every row "
            f"is a true step, write {END} as the next state of each step that terminates."
        )


def refuse_joined_episodes(
    counted: Log,
    order: Sequence[tuple[int, bool]],
    stops: Collection[int],
    like: Kernel | None,
    advice: str,
) -> None:
    """Test the rows at which episodes stop with no flag as time limits, if they lead to the next.

    They do if the next states were made by shifting the states of the whole log by one row.
    """
    steps = counted.steps
    stops = {k for k in stops if not steps[order[k][0]][3]}
    joined = sum(steps[order[k][0]][2] == steps[order[k + 1][0]][0] for k in stops)
    if not stops or 10 * joined < 9 * len(stops):
        return
    keys = [(step, pays, k in stops) for k, (step, pays) in enumerate(order)]
    counts = Counter(keys)
    numbers = {key: k for k, key in enumerate(counts)}
    marked = counted._replace(
        steps=[steps[key[0]] for key in counts],
        counts=list(counts.values()),
        totals=None,
        pays=[key[1] for key in counts],
    )

    def rows(share: float) -> list[tuple[int, bool]]:
        return [(numbers[key], key[1]) for key in keys[: int(share * len(keys)) + 1]]

    refuse_resets(marked, [key[2] for key in counts], rows, like, advice)


def _impossible(counted: Log, cut: Sequence[bool], like: Kernel | None) -> list[Step]:
    """Return the steps that leave an end, and those at a time limit that the model rules out."""
    steps = counted.steps
    closed = {x[2] for x in steps if x[3]} - {x[2] for x in steps if not x[3]}
    found = [x for x in steps if x[0] in closed and x[0] != x[2]]
    stops = {x[2] for x in compress(steps, cut)}
    if like is None:
        return found if stops - closed else []
    left = {state for state, _, to, _ in steps if state != to}
    whole = {x[:3] for x, flag in zip(steps, cut) if not flag}
    if stops <= closed:  # the model's ends explain its restarts
        found = [x for x in found if x[0] not in like.terminal and x[0] not in like.ends]
    found += [x for x in compress(steps, cut) if x[2] in left and x[:3] not in whole]
    found += [x for x, _ in _idle(counted, cut) if x[0] in stops]
    return [x for x in found if not _allows(like, *x[:3])]


def _idle(counted: Log, cut: Sequence[bool]) -> list[tuple[Step, int]]:
    """Return the steps with no flag and no reward, as a step for a reset is, and their counts."""
    table = zip(counted.steps, counted.counts, cut, counted.pays)
    return [(step, count) for step, count, flag, paid in table if not (flag or paid or step[3])]


def _odd(
    counted: Log, cut: Sequence[bool], rows: Rows, like: Kernel | None, at_ends: bool = False
) -> Sequence[Step]:
    """Return the last steps of the episodes, or the steps after them, if they are unlike others.

    A log with resets is unbroken: it goes on from where its time limits arrive. The order of the
    rows shows that or, if they have none, the counts do. If the steps are cut `at_ends`, the next
    state of a last step is not counted, so only the steps after them matter.
    """
    steps = counted.steps
    left = {state for state, _, to, _ in steps if state != to}
    pairs = {x[:2] for x in compress(steps, cut)}
    last: Counter[_Move] = Counter()
    moves: Counter[_Move] = Counter()
    limits: Counter[str] = Counter()
    surplus: Counter[str] = Counter()  # arrivals less departures
    for (state, action, to, ended), count, flag in zip(steps, counted.counts, cut):
        surplus[to] += count
        surplus[state] -= count
        if flag:
            limits[to] += count
        if (flag or not ended) and (state, action) in pairs and to in left:
            moves[move := _Move(state, action, to)] += count
            if flag:
                last[move] += count
    # An episode that stops is an arrival with no departure. A reset that is logged supplies one.
    stranded, total = (limits & surplus).total(), limits.total()
    size = sum(counted.counts)
    share = min(_LIMITS / total, max(1 / 4, _LONG / size))
    order = rows(share) if 2 * stranded <= total or size < _LONG else []
    lag = turn_length([(*steps[k][:3], steps[k][3] or cut[k]) for k, _ in order[: 4 * _LIMITS]])
    turns = [(x, y) for (x, _), y in zip(order, order[lag:]) if cut[x]] if lag else []
    after = [y for x, y in turns if steps[x][2] == steps[y[0]][0]]
    is_unbroken = 10 * len(after) >= 9 * len(turns) if turns else stranded**2 <= total > stranded
    sides = [] if at_ends else [(last, moves)]
    if at_ends:
        idle = [(x, n) for x, n in _idle(counted, cut) if x[0] in limits]
        barred = {x: n for x, n in idle if like and not _allows(like, *x[:3], ending=False)}
        if is_unbroken and 3 * sum(barred.values()) >= total:
            return list(barred)
        # Without an order, a lone state could be the start, reported in place of every end.
        departures: Counter[str] = Counter()
        for step, count in idle:
            departures[step[0]] += count
        if not turns and (len(limits) < 2 or 10 * (departures & limits).total() < 9 * total):
            return []
    if is_unbroken and not turns and (spare := _spare(counted, cut, limits)):
        return spare
    if is_unbroken and after and not any(pays or cut[k] or steps[k][3] for k, pays in after):
        seen: Counter[_Move] = Counter()
        for (k, pays), count in Counter(order).items():
            seen[_Move(*steps[k][:3], pays)] += count
        sides.insert(0, (Counter(_Move(*steps[k][:3]) for k, _ in after), seen))
    for suspects, every in sides:
        alone = sum(count for x, count in suspects.items() if every[x] == count)
        is_new = is_unbroken and like is None and 2 * alone > max(2, suspects.total())
        if is_new or _chance(suspects, every) < (_CHANCE_IF_UNBROKEN if is_unbroken else _CHANCE):
            return sorted(suspects, key=lambda x: every[x] - suspects[x])
    return []


def turn_length(steps: Sequence[Step]) -> int:
    """Return how many environments take turns, or 0 if the steps do not lead to later rows."""
    for lag in range(1, min(_LIMITS, len(steps) // 2) + 1):
        breaks = (x for x, y in zip(steps, steps[lag:]) if x[2] != y[0] and not x[3])
        if not any(islice(breaks, (len(steps) - lag) // 30, None)):
            return lag
    return 0


def _spare(counted: Log, cut: Sequence[bool], limits: Counter[str]) -> list[Step]:
    """In a log with no order, return idle steps that are no more frequent than the time limits.

    They must account for a third of those, or lead to a start to which nearly all could have led.
    """
    taken: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (state, _, to, _), count in zip(counted.steps, counted.counts):
        taken[to][state] += count
    outcomes = Counter(move[:2] for move in {step[:3] for step in counted.steps})
    idle = _idle(counted, cut)
    spare = {x: n for x, n in idle if taken[x[2]][x[0]] <= limits[x[0]] and outcomes[x[:2]] > 1}
    if 3 * sum(spare.values()) < (total := limits.total()):
        starts = {x for x in taken if 10 * (taken[x] & limits).total() >= 9 * total}
        spare = {x: n for x, n in spare.items() if x[2] in starts}
    return list(spare) if sum(spare.values()) >= 3 else []


def _chance(suspects: Mapping[_Move, int], moves: Mapping[_Move, int]) -> float:
    """Bound the chance that steps drawn from the same pairs stand out as the `suspects` do.

    Resets make moves that occur at no other time, or all lead to one state.
    """
    drawn, sizes, alike = (Counter[tuple[str, str]]() for _ in range(3))
    starts = {x.to for x in suspects}
    for x, count in moves.items():
        drawn[x[:2]] += suspects.get(x, 0)
        sizes[x[:2]] += count
        alike[x[:2]] += count * (x.to in starts)
    tested = [x for x in moves if 0 < drawn[x[:2]] < sizes[x[:2]]]
    expected = sum(_all_among(moves[x], drawn[x[:2]], sizes[x[:2]]) for x in tested)
    alone = sum(suspects.get(x) == moves[x] for x in tested)
    chance = 1.0
    if alone > expected:  # Chernoff's bound
        chance = exp(alone - expected + alone * log(expected / alone or 1e-300))
    if len(starts) == 1:
        chance = min(chance, 10 * prod(_all_among(drawn[x], alike[x], sizes[x]) for x in drawn))
    return chance


def _all_among(few: int, many: int, total: int) -> float:
    """Return the chance that `few` items drawn from a `total` are all among a given `many`."""
    if few > many:
        return 0
    return exp(
        lgamma(many + 1) - lgamma(many - few + 1) + lgamma(total - few + 1) - lgamma(total + 1)
    )


def _allows(like: Kernel, state: str, action: str, to: str, ending: bool = True) -> bool:
    """Tell whether a model's row reaches a state or, for a step that may be `ending`, the end.

    Unknown labels are refused later.
    """
    space = like.space
    if state not in space.index or action not in space.actions[space.index[state]]:
        return state not in like.terminal
    row = like.rows[space.find_row(space.index[state], action)]
    return any(space.states[column] in (to, END if ending else to) for column in row.columns)
