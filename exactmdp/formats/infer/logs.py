"""Logs of transitions: one observed step to a line, a record or a row of an array."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import repeat, takewhile
from operator import getitem
from typing import Any, NamedTuple

from exactmdp.algebra.numbers import kind_of
from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.formats.documents import CsvText
from exactmdp.formats.infer.aliases import COLUMN
from exactmdp.formats.infer.column_roles import FLAGS, LABELS, Form, Naming
from exactmdp.formats.infer.columns import Columns, by_role, missing_roles
from exactmdp.formats.infer.locales import looks_numeric, read_flag
from exactmdp.formats.infer.log_orders import column_order
from exactmdp.formats.infer.sheets import header_of, table_columns
from exactmdp.formats.infer.unread import holds_flags, pass_over_columns, refuse_commented_header
from exactmdp.formats.options import Options
from exactmdp.formats.syntax.csv_files import DELIMITERS, read_lines
from exactmdp.formats.syntax.repeated_lines import count_lines, merge_lines
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.vocabulary import Vocabulary, folded

_ROLES = (*LABELS, "reward", *FLAGS)
_BOOKKEEPING = (
    "episode episodeid ep trajectory trajectoryid traj run runid trial rollout env envid worker "
    "step steps timestep t time timestamp date seed id i index idx iteration epoch info infos "
    "epsilon return episodereturn episodestart episodestarts nextaction a' logprob actionprob"
)


def _names(role: str, more: str) -> str:
    """Return an edge list's names for a role, and some more."""
    return " ".join([more, *(name for name, x in COLUMN.by_name.items() if x == role)])


LOG = Form(
    LABELS,
    {len(_ROLES): _ROLES},
    results=tuple(_BOOKKEEPING.split()),
    vocabulary=Vocabulary(
        state=_names("state", "states obs observation observations s_t"),
        action=_names("action", "actions a_t"),
        next=_names("next", "next_states next_obs next_observation next_observations obs_next ns")
        + " new_obs state_next next_s s_t+1",
        reward=_names("reward", "r_t"),
        terminated=_names("terminated", "terminations terminateds term"),
        done="dones is_done d",  # last, so that it takes these names from `terminated`
        truncated="truncation truncations truncateds trunc is_truncated timeout timeouts "
        "TimeLimit.truncated",
    ),
    roles=_ROLES,
)
"""An episode that is `done` has either `terminated` or been `truncated` by a time limit."""

MEASURED = 1000
"""With more different rewards than this, they are measurements, and get no float reading."""

_SHARES = re.compile(r"^p$|prob|count|weight|freq")
_LONG = 2**16
_LENGTHS = range(len(LABELS), len(_ROLES))


class ShortLog(NamedTuple):
    """A table in which one line stands for many of a log."""

    sheet: CsvText
    repeats: list[int]
    """How many lines each stands for."""
    skipped: list[str]
    """The columns that were left out."""
    summed: bool = False
    """Whether a line's reward is the sum of theirs, which are measurements."""


def without_repeats(log: Any, naming: Naming) -> ShortLog | None:
    """Return a table with each line once, if that is much shorter.

    Columns such as the episode's number would make all lines differ, and usually come first.
    """
    if not isinstance(log, CsvText) or len(log.text) < _LONG:
        return None
    delimiter, position = header_of(log.text, naming) or (",", None)
    names = read_lines(log.text, delimiter, 1) if position == 0 and not naming.listing else []
    pairs = zip(names[0][1], naming.roles(names[0][1])) if names else ()
    idle = takewhile(lambda x: x[1] is None and folded(x[0]) in ("", *LOG.results), pairs)
    skipped = [name for name, _ in idle]
    if "t" in map(folded, skipped):
        head = read_lines(log.text, delimiter, 1000)[1:-1]
        k = list(map(folded, skipped)).index("t")
        if holds_flags(cells[k] for _, cells in head if len(cells) > k):
            del skipped[k:]
    if counted := count_lines(log.text, delimiter, len(skipped)):
        return ShortLog(CsvText(counted[0]), counted[1], list(filter(None, skipped)))
    return _merged(log.text, delimiter, naming) if names and names[0][0] == 1 else None


def _merged(text: str, delimiter: str, naming: Naming) -> ShortLog | None:
    """Merge the lines that differ only in bookkeeping columns, or in measured rewards."""
    names, *rows = (cells for _, cells in read_lines(text, delimiter, 4 * MEASURED))
    roles, head = naming.header_roles(names), list(zip(*rows[:-1]))  # the last may be cut short
    if len(head) < len(names):
        return None
    idle = [k for k, role in enumerate(roles) if role is None and (k or names[k])]
    for k in idle:
        key = folded(names[k])
        if key not in LOG.results or not any(head[k]) or (key == "t" and holds_flags(head[k])):
            return None
    summed = roles.index("reward") if "reward" in roles else None
    # Between semicolons, only the other rewards tell whether 1.234 is a decimal.
    if summed is not None and (delimiter == ";" or len(set(head[summed])) <= MEASURED):
        summed = None
    kept = [k for k, role in enumerate(roles) if role and k != summed]
    if len(kept) == len(names) or not (merged := merge_lines(text, delimiter, names, kept, summed)):
        return None
    skipped = dict.fromkeys(names[k] for k in idle if not naming.skips(names[k], k))
    return ShortLog(CsvText(merged[0]), merged[1], list(skipped), summed is not None)


def log_columns(log: Any, naming: Naming, options: Options, reader: NumberReader) -> Columns:
    """Read a log into a column for each role. Its cells are not yet checked."""
    if isinstance(log, CsvText):
        columns = _from_text(log, naming, options, reader)
    else:
        columns = _from_table(*_table(log), naming, reader)
    unread = {x: cells for x, cells in columns.ignored.items() if not _is_bookkeeping(x, cells)}
    if shares := [name for name in unread if _SHARES.search(folded(name))]:
        raise InputError(
            f"each row of a log counts once, so {quoted(shares[0])} would not be read. If it gives "
            f"a probability or a count, this is a model: load or convert it, with "
            f"{option('normalize', True)} for counts. If not, pass "
            f"{naming.advice(*(f'_={name}' for name in shares))}."
        )
    pass_over_columns(columns._replace(ignored=unread), naming, reader)
    if others := [name for name in columns.ignored if name not in unread]:
        reader.remarks.append(f"ignored the columns {listed(others)}.")
    return columns


def _is_bookkeeping(name: str, cells: Sequence[Any]) -> bool:
    """Tell a column that cannot matter. "t" is the time, or "terminal" if it could hold flags."""
    if folded(name) == "t" and holds_flags(cells):
        return not any(read_flag(cell) for cell in cells if cell not in (None, ""))
    return folded(name) in LOG.results


def _from_text(sheet: CsvText, naming: Naming, options: Options, reader: NumberReader) -> Columns:
    if header_of(sheet.text, naming):
        return table_columns(sheet, naming, options, reader)
    lines = _first_lines(sheet.text)
    roles = naming.roles(lines[0])
    named = sum(len(cell) > 2 and role is not None for cell, role in zip(lines[0], roles))
    if not naming.by_position and (named > 1 or naming.pairs):
        raise missing_roles(lines[0], roles, LOG)
    # A header that is not known has a word above a column of numbers, or no cell that recurs.
    first, table = lines[0], list(zip(*lines[1:]))
    numeric = (all(map(looks_numeric, set(column))) for column in table)
    words = [cell for cell, below in zip(first, numeric) if below and not looks_numeric(cell)]
    lone = len(lines) > 3 and set(first).isdisjoint(set().union(*table))
    if len(words) > 1 or (lone and not any(map(looks_numeric, first))):
        raise missing_roles(first, roles, LOG)
    order = naming.by_position or column_order(list(zip(*lines)))
    if not naming.by_position:
        for number, line in enumerate(sheet.text[:_LONG].splitlines(), 1):
            if line.startswith("#"):
                refuse_commented_header(number, line, order, naming)
    return table_columns(sheet, naming._replace(listing=order), options, reader)


def _first_lines(text: str) -> list[list[str]]:
    """Return the first few thousand lines that have the usual number of cells."""
    for delimiter in DELIMITERS:
        head = read_lines(text, delimiter, len(text))
        lines = [cells for _, cells in head if not cells[0].startswith("#")]
        for width, _ in Counter(map(len, lines)).most_common(1):
            if width >= len(LABELS):
                whole = [cells for cells in lines if len(cells) == width]
                return whole[:-1] if len(whole) > 1000 else whole  # the last may be cut short
    raise InputError(
        "a log needs at least three columns: the state, the action and the next state."
    )


def _from_table(
    names: Sequence[str] | None, table: Sequence[list[Any]], naming: Naming, reader: NumberReader
) -> Columns:
    if len(lengths := set(map(len, table))) > 1:
        raise InputError(f"the columns have from {min(lengths)} to {max(lengths)} rows.")
    if not any(lengths):
        raise InputError("the log is empty.")
    headers = None
    if names is not None:
        roles = naming.header_roles(names)
        headers = {role: name for role, name in zip(roles, names) if role}
        if not set(roles).issuperset(LABELS):
            raise missing_roles(names, roles, LOG)
    elif naming.pairs or (naming.listing and len(naming.by_position) != len(table)):
        raise InputError(
            f"the {len(table)} columns have no names, so {option('columns')} must list the role "
            f"of each in turn, from {listed(_ROLES)}, with _ to leave one out."
        )
    else:
        roles = list(naming.by_position or column_order(table))
        names = [role or "" for role in roles]
        reader.assume(f"read the columns as {', '.join(filter(None, roles))}.")
    values, ignored = by_role(names, roles, table, naming)
    return Columns(values, range(1, len(table[0]) + 1), "row", ignored, {}, headers)


def _table(log: Any) -> tuple[list[str] | None, list[list[Any]]]:
    """Return the columns of a log in memory, and their names if they have any."""
    if isinstance(log, Mapping):
        if len(log) == 1:  # such as {"transitions": [...]}
            return _table(next(iter(log.values())))
        if {"columns", "data"} <= log.keys():  # as pandas writes it
            return list(map(str, log["columns"])), _table(log["data"])[1]
        return _named(list(log), list(log.values()))
    if hasattr(log, "columns"):
        return _named(list(log.columns), [x for _, x in log.items()])
    if fields := getattr(getattr(log, "dtype", None), "names", None):
        return _named(fields, [log[name] for name in fields])
    if getattr(log, "ndim", 0) == 2:
        return None, list(map(_column, log.T))
    listable = hasattr(log, "__iter__") and getattr(log, "ndim", 1) == 1
    if isinstance(log, str | bytes | set | frozenset) or not listable:
        raise InputError(f"expected a log of transitions, found {kind_of(log)}.")
    return _from_rows(log if isinstance(log, list | tuple) else list(log))


def _named(names: Sequence[Any], table: Sequence[Any]) -> tuple[list[str] | None, list[list[Any]]]:
    labels = list(map(str, names))
    if all(isinstance(column, Mapping) for column in table):  # pandas' row number -> value
        rows = dict.fromkeys(key for column in table for key in column)
        table = [list(map(column.get, rows)) for column in table]
    numbered = all(name.removeprefix("arr_") == str(k) for k, name in enumerate(labels))
    columns = []
    for name, column in zip(labels, table):
        try:
            columns.append(_column(column))
        except InputError as error:
            raise error.within(quoted(name)) from None
    return None if numbered else labels, columns


def _from_rows(rows: Sequence[Any]) -> tuple[list[str] | None, list[list[Any]]]:
    if not len(rows):
        raise InputError("the log is empty.")
    is_record = isinstance(rows[0], Mapping)
    for kind in set(map(type, rows)):
        fits = issubclass(kind, list | tuple) or (
            hasattr(kind, "dtype") and hasattr(kind, "__len__")
        )
        if not (issubclass(kind, Mapping) if is_record else fits):
            k = list(map(type, rows)).index(kind)
            wanted = "a record, as the first is" if is_record else "a list or a record"
            raise InputError(f"row {k + 1} is {kind_of(rows[k])}, not {wanted}.")
    if is_record:
        keys = list(
            dict.fromkeys(key for layout in dict.fromkeys(map(tuple, rows)) for key in layout)
        )
        return list(map(str, keys)), [[row.get(key) for row in rows] for key in keys]
    width = len(rows[0])
    if len(set(map(len, rows))) > 1:
        k = next(k for k, row in enumerate(rows) if len(row) != width)
        raise InputError(f"row {k + 1} has {len(rows[k])} items, but the first has {width}.")
    vectors = isinstance(rows, tuple) and hasattr(rows[0], "dtype")
    if len(rows) in _LENGTHS and (width > len(_ROLES) or vectors):
        return None, list(map(_column, rows))
    table = [list(map(getitem, rows, repeat(k))) for k in range(width)]
    return getattr(rows[0], "_fields", None), table


def _column(values: Any) -> list[Any]:
    """Return a vector as a list. A matrix of one column is a vector, and any other has tuples."""
    if not hasattr(values, "dtype"):
        if not isinstance(values, list | tuple | range):
            raise InputError(
                f"expected a column of a log, with a value for each step, found {kind_of(values)}."
            )
        return list(values)
    import numpy as np

    array = np.asarray(values)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if not array.ndim:
        raise InputError("expected a column of a log, with a value for each step, found one value.")
    # A short float stays a numpy number, since as a double it would print with other digits.
    return list(array) if array.dtype.kind == "f" and array.itemsize < 8 else list(array.tolist())
