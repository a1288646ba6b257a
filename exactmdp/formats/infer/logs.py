"""Logs of transitions: one observed step to a line, a record or a row of an array."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import takewhile
from operator import countOf, indexOf, itemgetter
from typing import Any, NamedTuple

from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.formats.documents import CsvText
from exactmdp.formats.infer.aliases import COLUMN
from exactmdp.formats.infer.column_roles import FLAGS, LABELS, Form, Naming
from exactmdp.formats.infer.columns import Columns, by_role, missing_roles
from exactmdp.formats.infer.locales import looks_numeric, read_flag
from exactmdp.formats.infer.log_objects import log_table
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
    "episode episodeid ep trajectory trajectoryid traj run runid trial rollout worker step steps "
    "timestep time timestamp date seed id i index idx iteration epoch epsilon nextaction a' "
    "logprob actionprob"
)
"""The columns that are harmless whatever they hold."""
_WATCHED = ("t", "info", "infos", "env", "envid")
"""The columns that are harmless only if every cell is."""
_PLAIN_INFO = re.compile(r"""(\{(['"]prob['"]: ?['"]?[0-9.e-]+['"]?)?\})?|None""")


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

    Columns such as the episode's number would make all lines differ, and usually come first. Only
    those are left out that the whole log would be read without, whatever its other lines hold.
    """
    if not isinstance(log, CsvText) or len(log.text) < _LONG:
        return None
    delimiter, position = header_of(log.text, naming) or (",", None)
    if position is None:
        _order(log.text, naming)  # without its repeats, a log may not show that it has a header
    lines = read_lines(log.text, delimiter, 4 * MEASURED) if position == 0 else []
    names, *rows = [cells for _, cells in lines] if lines and not naming.listing else [[]]
    roles = naming.header_roles(names) if names else []
    head = [[row[k] for row in rows[:-1] if row[k:]] for k in range(len(names))]
    idle = [
        k
        for k, (name, role, cells) in enumerate(zip(names, roles, head))
        if not role
        and (not (k or name) or naming.skips(name, k) or _is_idle(name, cells, "reward" in roles))
    ]
    noted = [k for k in idle if names[k] and any(head[k]) and not naming.skips(names[k], k)]
    lead = len(list(takewhile(idle.__contains__, range(len(names)))))
    if counted := count_lines(log.text, delimiter, lead):
        return ShortLog(CsvText(counted[0]), counted[1], [names[k] for k in noted if k < lead])
    if not names or lines[0][0] != 1:
        return None
    summed = roles.index("reward") if "reward" in roles else None
    # Between semicolons, only the other rewards tell whether 1.234 is a decimal.
    if summed is not None and (delimiter == ";" or len(set(head[summed])) <= MEASURED):
        summed = None
    kept = [k for k in range(len(names)) if k not in idle and k != summed]
    # A remark is judged with the number before it, which a decimal comma could have split.
    if len(kept) == len(names) or any(not (roles[k] or folded(names[k]) in _WATCHED) for k in kept):
        return None
    if merged := merge_lines(log.text, delimiter, names, kept, summed):
        skipped = [names[k] for k in noted]
        return ShortLog(CsvText(merged[0]), merged[1], skipped, summed is not None)
    return None


def log_columns(log: Any, naming: Naming, options: Options, reader: NumberReader) -> Columns:
    """Read a log into a column for each role. Its cells are not yet checked."""
    if naming.listing and not naming.by_position:
        raise InputError(f"the roles that {option('columns')} lists must include {listed(LABELS)}.")
    if not isinstance(log, CsvText):
        columns = _from_table(*log_table(log, len(naming.listing)), naming, reader)
    elif header_of(log.text, naming):
        columns = table_columns(log, naming, options, reader)
    else:
        order = _order(log.text, naming)
        columns = table_columns(log, naming._replace(listing=order), options, reader)
    for role, name in naming.pairs:
        header = (columns.headers or {}).get(role, "")
        if role != "_" and folded(header.lstrip("# ")) != folded(name.lstrip("# ")):
            raise InputError(
                f"{option('columns')} names {quoted(name)} as the {role}, but the log has no such "
                "column, or it has another role."
            )
    pays = "reward" in columns.values
    unread = {
        name: cells
        for name, cells in columns.ignored.items()
        if not (_is_idle(name, cells, pays) or _says_nothing(name, cells))
    }
    if shares := [name for name in unread if _SHARES.search(folded(name))]:
        raise InputError(
            f"each row of a log counts once, so {quoted(shares[0])} would not be read. If it gives "
            f"a probability or a count, this is a model: load or convert it, with "
            f"{option('normalize', True)} for counts. If not, pass "
            f"{naming.advice(*(f'_={name}' for name in shares))}."
        )
    if watched := [x for x in unread if folded(x) in _WATCHED[1:] or "start" in folded(x)]:
        raise InputError(
            f"what stands under {listed(watched)} could mark the ends of episodes, or tell "
            "environments apart, but is not read. If every row is a true step of one environment, "
            f"with any end in a column of its own, pass "
            f"{naming.advice(*(f'_={name}' for name in watched))}."
        )
    pass_over_columns(columns._replace(ignored=unread), naming, reader)
    if others := [name for name in columns.ignored if name not in unread]:
        reader.remarks.append(f"ignored the columns {listed(others)}.")
    return columns


def refuse_header_rows(
    steps: Collection[tuple[Any, ...]], naming: Naming, columns: Columns
) -> None:
    """Refuse a row of words that could name columns, and that no other step starts or ends at.

    Two of its labels are known names, or it comes first and has an action of its own.
    """
    cells = set().union(*(map(itemgetter(k), steps) for k in range(3)))
    words = {x for x in cells if isinstance(x, str) and x and not looks_numeric(x)}
    names = {x for x in words if naming.role(x) or folded(x) in LOG.results}
    suspects = [x for x in steps if len(names.intersection(x[:3])) > 1] if len(names) > 1 else []
    first = next(iter(steps))
    if columns.headers is None and len(words.intersection(first[:3])) == 3:
        suspects += [first] if countOf(map(itemgetter(1), steps), first[1]) == 1 else []
    if not suspects:
        return
    # One header does not vouch for another, but short names such as s1 are usual labels too.
    long = {name for name in names if len(name) > 2}
    spelt = {x for x in suspects if len(long.intersection(x[:3])) > 1}
    uses = Counter(x for step in steps if step not in spelt for x in (step[0], step[2]))
    for step in suspects if uses and len(steps) > 1 else ():
        own = 0 if step in spelt else 1
        # A first row that names all three roles is in doubt even if one of them is also a state.
        leads = columns.headers is None and step is first
        is_full = leads and set(map(naming.role, names.intersection(step))).issuperset(LABELS)
        if (any if is_full else all)(uses[x] == own for x in (step[0], step[2])):
            k = indexOf(zip(*map(columns.get, LABELS)), step[:3])
            raise InputError(
                f"{columns.place(k)}: {listed(map(str, step[:3]))} could be a header. Delete it "
                f"if its columns are the {', '.join(columns.values)} in that order, or give each "
                f"step as a record with names. If it is a step, pass {option('like')}."
            )


def _is_idle(name: str, cells: Sequence[Any], pays: bool) -> bool:
    """Tell from some of its cells that a column cannot matter. "t" may be "terminal"."""
    key = folded(name)
    return (
        key in LOG.results
        or (pays and key in ("return", "episodereturn"))
        or (key == "t" and not holds_flags(x for x in cells if str(x)[:1].isdigit()))
    )


def _says_nothing(name: str, cells: Sequence[Any]) -> bool:
    """Tell from all of its cells that a column cannot matter."""
    if (key := folded(name)) not in _WATCHED:
        return False
    texts = set(map(str, cells))
    if key == "t":
        return holds_flags(texts - {"None"}) and not any(map(read_flag, texts - {"None"}))
    if key in ("info", "infos"):
        return all(map(_PLAIN_INFO.fullmatch, texts))
    return len(texts) == 1 or all(map(str.isdigit, texts))  # one environment, or copies of it


def _order(text: str, naming: Naming) -> tuple[str | None, ...]:
    """Return the roles of the columns of a text that has no known header."""
    lines = _first_lines(text)
    first, table, roles = lines[0], list(zip(*lines[1:])), naming.roles(lines[0])
    named = sum(len(cell) > 2 and role is not None for cell, role in zip(first, roles))
    if not naming.by_position and (named > 1 or naming.pairs):
        raise missing_roles(first, roles, LOG)
    # A header that is not known has words above columns of numbers, or words that never recur.
    numeric = (all(map(looks_numeric, set(column))) for column in table)
    words = [cell for cell, below in zip(first, numeric) if below and not looks_numeric(cell)]
    lone = [x for x in set(first).difference(*table) if table and not looks_numeric(x)]
    if len(words) > 1 or len(lone) >= (len(first) if naming.by_position or len(lines) < 4 else 2):
        error = missing_roles(first, roles, LOG)
        raise InputError(f"{error} If that line is a step, add a header above it.")
    order = naming.by_position or column_order(list(zip(*lines)))
    # pandas heads unnamed columns with their numbers, in whatever order they were selected.
    numbers = [cell for cell in first if cell]
    if table and len(set(numbers).intersection("0123456789")) == len(numbers):
        to, then = dict(zip(order, first)).get("next"), dict(zip(order, lines[1])).get("state")
        if to != then:
            raise InputError(
                f"the first line ({listed(numbers)}) could be a step, or the header that pandas "
                "gives unnamed columns. If it is a step, add a header above it. If not, write the "
                "columns' names in its place."
            )
    if naming.by_position:
        return order
    for number, line in enumerate(text[:_LONG].splitlines(), 1):
        if line.startswith("#"):
            refuse_commented_header(number, line, order, naming)
    return order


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
        if all(isinstance(x[0], list | tuple) and len(x[0]) > 2 for x in table):
            raise InputError(
                "every cell could be a whole step. If these are episodes, join them into one list "
                "of steps. If not, give the columns names."
            )
        roles = list(naming.by_position or column_order(table))
        names = [role or "" for role in roles]
        reader.assume(f"read the columns as {', '.join(filter(None, roles))}.")
    values, ignored = by_role(names, roles, table, naming)
    return Columns(values, range(1, len(table[0]) + 1), "row", ignored, {}, headers)
