"""What a log's flags and rewards mean: ends or time limits, moves or resets, gains or costs."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import compress, repeat
from typing import Any

from exactmdp.errors import InputError, option, quoted
from exactmdp.formats.infer.column_roles import Naming
from exactmdp.formats.infer.columns import Columns
from exactmdp.formats.infer.logs import (
    COST,
    EITHER,
    LOG,
)
from exactmdp.model import Kernel
from exactmdp.model.counting import Log, Step, lively_states
from exactmdp.model.space import END

_FEWEST_RESETS = 3
"""Fewer steps than this can match the time limits by chance."""


def is_missing(cell: Any) -> bool:
    """Tell an empty cell, in text or as Python and pandas mark one."""
    return not cell if isinstance(cell, str) else str(cell) in ("None", "nan", "<NA>")


def read_endings(
    marked: Mapping[str, list[bool]],
    size: int,
    columns: Columns,
    naming: Naming,
    like: Kernel | None,
) -> tuple[list[bool], list[bool]]:
    """Return which steps end the episode, and which of those could instead be a time limit."""
    none = [False] * size
    if "terminated" in marked or "done" not in marked:
        return marked.get("terminated", none), none
    done = marked["done"]
    if "truncated" not in marked:
        return done, done
    if EITHER in naming.form.roles:
        return [flag and not cut for flag, cut in zip(done, marked["truncated"])], none
    pairs = set(zip(done, marked["truncated"]))
    if (False, True) in pairs or (True, True) not in pairs:
        return done, none
    if like is not None:
        return done, marked["truncated"]
    raise InputError(
        'every step that is "truncated" is also "done", so "done" could mean terminated, or '
        "terminated or truncated. A time limit is no end of the model. Pass "
        f"{role_advice(columns, naming, 'terminated', 'done')} for the first, or "
        f"{role_advice(columns, naming, EITHER, 'done')} for the second."
    )


def require_agreement(marked: Mapping[str, list[bool]], written: Sequence[Any]) -> None:
    """Beside "terminated", "done" is read only as a time limit, which the log must allow."""
    limits = marked.get("truncated") or [not is_missing(cell) for cell in written]
    flags = zip(marked["done"], marked["terminated"], limits)
    if any(done and not (ended or cut) for done, ended, cut in flags):
        raise InputError(
            'a step is "done", but marked as neither "terminated" nor "truncated". Fill those in, '
            f"or leave one column out with {option('columns', '_=NAME')}."
        )


def role_advice(columns: Columns, naming: Naming, role: str, found_as: str) -> str:
    """Spell the option that gives a role to the column that has the role `found_as`."""
    spelt = dict(zip(LOG.roles, naming.form.roles)) | {found_as: role}
    if columns.headers is None:
        order = naming.listing or columns.values
        return option("columns", ",".join(spelt[x] if x else "_" for x in order))
    pairs = naming.pairs or [
        (x, columns.headers[x]) for x in columns.headers if x in naming.listing
    ]
    others = tuple((spelt.get(x, x), name) for x, name in pairs if x != found_as)
    return naming._replace(pairs=others).advice(f"{role}={columns.headers[found_as]}")


def require_costs(columns: Columns, naming: Naming) -> None:
    """Refuse to take a log's rewards for a model's costs, unless its role or header says so."""
    header = (columns.headers or {}).get("reward", "")
    named = COST in naming.form.roles or header.casefold() == COST
    if "reward" in columns.values and not named:
        raise InputError(
            f"the model of {option('like')} minimizes, so the log's rewards could be gains or "
            f"costs. For costs, pass {role_advice(columns, naming, COST, 'reward')}. For gains, "
            "negate them in the log as well."
        )


def refuse_time_limits(log: Log, naming: Naming, columns: Columns) -> None:
    """Refuse a "done" on arrival at any state but one where nothing more happens."""
    lively = lively_states(log)
    if doubtful := [to for _, _, to, ended in log.steps if ended and to in lively]:
        raise InputError(
            f'some episodes are "done" on reaching {quoted(doubtful[0])}, but the log goes on '
            'there, so "done" could mean terminated, or also truncated by a time limit, which is '
            "no end of the model. "
            f"Pass {role_advice(columns, naming, 'terminated', 'done')} for the first. For "
            f'the second, log "terminated" apart, or take the ends from {option("like")}.'
        )


def refuse_resets(log: Log, cut: Sequence[bool], like: Kernel | None, advice: str) -> None:
    """Refuse the traces of an environment that resets itself, around steps `cut` by a time limit.

    It reports its new start as the next state of the last step, or in one step more.
    """
    steps = log.steps
    limited = list(compress(steps, cut))
    if not limited:
        return
    left = {state for state, _, to, _ in steps if state != to}
    passed = {to for _, _, to, ended in steps if not ended}
    whole = {step[:3] for step, is_cut in zip(steps, cut) if not is_cut}
    jumps = [x for x in limited if x[2] in left and x[:3] not in whole]
    if like is not None:
        jumps = [x for x in jumps if not _allows(like, *x[:3])]
    else:  # resets lead to one start, or seldom where the same pair leads at other times
        known = {step[:2] for step in whole}
        odd, tested = (sum(step[:2] in known for step in part) for part in (jumps, limited))
        has_one_start = len({step[2] for step in limited}) == 1
        jumps = jumps if len(jumps) > 1 and (has_one_start or 2 * odd > tested) else []
    closed = {to for _, _, to, ended in steps if ended} - passed
    if not any(step[2] in passed for step in limited):  # the model's ends explain its restarts
        closed = closed - like.terminal - like.ends if like else set()
    leaving = (x for x in steps if x[0] in closed and x[0] != x[2])
    jumps += [x for x in leaving if like is None or not _allows(like, *x[:3])]
    if like is None:
        jumps = jumps or _steps_back(log, cut)
    else:
        stops = {step[2] for step in limited} - like.terminal - like.ends
        unpaid = (x for x, paid in zip(steps, log.totals or repeat(0)) if not (paid or x[3]))
        jumps += [x for x in unpaid if x[0] in stops and not _allows(like, *x[:3])]
    if jumps:
        raise InputError(
            f"the step from {quoted(jumps[0][0])} to {quoted(jumps[0][2])} could be a reset, and "
            "a reset at a time limit would count as a move. Log each episode's true last state, "
            f"and no step for a reset. If every row is a true step, pass {advice}."
        )


def _steps_back(log: Log, cut: Sequence[bool]) -> list[Step]:
    """Return the steps that lead back to one start, once for each time limit, in any row order.

    A true log leaves a state once less for each episode that stops there. A log with steps for
    its resets leaves it as often as it arrives, except where the log itself stops.
    """
    limits: Counter[str] = Counter()
    stops: Counter[str] = Counter()  # arrivals less departures
    moves: Counter[tuple[str, str]] = Counter()
    successors = defaultdict(set)
    for (state, action, to, ended), count, is_cut in zip(log.steps, log.counts, cut):
        stops[to] += count
        stops[state] -= count
        successors[state, action].add(to)
        if is_cut:
            limits[to] += count
        elif not ended:
            moves[state, to] += count
    back = defaultdict(list)
    for step, count, is_cut, paid in zip(log.steps, log.counts, cut, log.totals or repeat(0)):
        state, action, to, ended = step
        if is_cut or ended or paid or state == to or len(successors[state, action]) == 1:
            continue
        if 2 * stops[state] < moves[state, to] <= limits[state]:
            back[to].append((step, count))
    for start, found in back.items():
        if sum(count for _, count in found) >= _FEWEST_RESETS and all(
            stops[x] >= max(0, limits[x] - moves[x, start]) for x in stops if x != start
        ):
            return [step for step, _ in found]
    return []


def _allows(like: Kernel, state: str, action: str, to: str) -> bool:
    """Tell whether a model's row reaches a state or may end. Unknown labels are refused later."""
    space = like.space
    if state not in space.index or action not in space.actions[space.index[state]]:
        return state not in like.terminal
    row = like.rows[space.find_row(space.index[state], action)]
    return any(space.states[column] in (to, END) for column in row.columns)
