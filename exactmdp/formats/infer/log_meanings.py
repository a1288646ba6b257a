"""What a log's flags and rewards mean: ends or time limits, gains or costs."""

from collections.abc import Mapping, Sequence
from typing import Any

from exactmdp.errors import InputError, option, quoted
from exactmdp.formats.infer.column_roles import Naming
from exactmdp.formats.infer.columns import Columns
from exactmdp.formats.infer.logs import COST, EITHER, LOG
from exactmdp.model import Kernel
from exactmdp.model.counting import Log, lively_states
from exactmdp.model.space import END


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
        is_open = EITHER in naming.form.roles and "truncated" not in columns.values
        if is_open and like is None and any(done):
            raise InputError(
                f"nothing tells the ends from the time limits under {EITHER}. Log a "
                f'"truncated" column, or take the ends from {option("like")}.'
            )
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
    """Refuse a "done" with no next state, or at any state but one where nothing more happens."""
    lively = lively_states(log) | (set() if END in map(str, columns.values["next"]) else {END})
    if doubtful := [to for _, _, to, ended in log.steps if ended and to in lively]:
        where = f"on reaching {quoted(doubtful[0])}, but the log goes on there"
        raise InputError(
            f'some episodes are "done" {"with no next state" if doubtful[0] == END else where}, '
            'so "done" could mean terminated, or also truncated by a time limit, which is no end '
            "of the model. "
            f"Pass {role_advice(columns, naming, 'terminated', 'done')} for the first. For "
            f'the second, log "terminated" apart, or take the ends from {option("like")}.'
        )
