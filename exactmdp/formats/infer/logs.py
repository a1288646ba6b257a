"""Logs of transitions: one observed step to a line, a record or a row of an array."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import takewhile
from operator import countOf, indexOf, itemgetter
from typing import Any, NamedTuple

from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.formats.documents import CsvText
from exactmdp.formats.infer.aliases import COLUMN
from exactmdp.formats.infer.column_roles import FLAGS, LABELS, Form, Naming, read_naming
from exactmdp.formats.infer.columns import Columns, by_role, missing_roles
from exactmdp.formats.infer.locales import looks_numeric
from exactmdp.formats.infer.log_bookkeeping import CELLS, LEVELS, is_bookkeeping, takes_any_number
from exactmdp.formats.infer.log_objects import log_table
from exactmdp.formats.infer.log_orders import column_order
from exactmdp.formats.infer.sheets import header_of, table_columns
from exactmdp.formats.infer.unread import holds_flags, pass_over_columns, refuse_commented_header
from exactmdp.formats.infer.unread_keys import CAPTION, PROSE, REMARK
from exactmdp.formats.options import Options
from exactmdp.formats.shared_columns import SharedColumns
from exactmdp.formats.syntax.csv_files import DELIMITERS, read_lines
from exactmdp.formats.syntax.repeated_lines import count_lines, merge_lines
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.vocabulary import Vocabulary, folded

_ROLES = (*LABELS, "reward", *FLAGS)


def _names(role: str, more: str) -> str:
    """Return an edge list's names for a role, and some more."""
    return " ".join([more, *(name for name, x in COLUMN.by_name.items() if x == role)])


LOG = Form(
    LABELS,
    {len(_ROLES): _ROLES},
    results=tuple(CELLS),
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

COST, EITHER = "cost", "terminated_or_truncated"
"""The spellings of the roles `reward` and `done` that also confirm what the column means."""

MEASURED = 1000
"""With more different rewards than this, they are measurements, and get no float reading."""

_SHARES = re.compile(r"^[pt]$|prob|(?<!dis)count|weight|freq")
_TITLE = re.compile(f"(?!({REMARK})[0-9]*$){PROSE}|{CAPTION}")
"""The names that describe a whole log, and so tell logs apart if their cells differ."""
_LONG = 2**16


class ShortLog(NamedTuple):
    """A table in which one line stands for many of a log."""

    sheet: CsvText
    repeats: list[int]
    """How many lines each stands for."""
    dropped: Mapping[str, Any] | None
    """If columns were left out, those to be judged, each with enough of its cells."""
    summed: bool = False
    """Whether a line's reward is the sum of theirs, which are measurements."""


def log_naming(columns: Any, minimize: bool) -> Naming:
    """Read the `columns` option. The roles of its form are spelt as the option confirms them."""
    plain = {EITHER: "done"} | ({COST: "reward"} if minimize else {})
    columns = list(columns) if isinstance(columns, Iterator) else columns
    spare = {folded(word): role for word, role in plain.items()}
    naming = read_naming(columns, LOG._replace(spare_names=spare))
    given: Any = columns.given if isinstance(columns, SharedColumns) else columns
    items = [] if given is None else given.split(",") if type(given) is str else [*map(str, given)]
    words = {folded(item.partition("=")[0]) for item in items}
    spelt = {role: word for word, role in plain.items() if folded(word) in words}
    roles = tuple(spelt.get(x, x) for x in _ROLES)
    costs = {COST: "reward"} if minimize else {}
    return naming._replace(form=LOG._replace(roles=roles, spare_names=costs))


def with_index_named(log: CsvText, naming: Naming) -> CsvText:
    """Head the unnamed columns that pandas writes first as the levels of a frame's index are."""
    delimiter, position = header_of(log.text, naming) or (" ", 0)
    lines = read_lines(log.text, delimiter, 100)[position:] if delimiter != " " else []
    if len(lines) < 2 or lines[0][1][0]:
        return log
    (number, names), rows = lines[0], [cells for _, cells in lines[1:] if cells[0][:1] != "#"]
    old = re.split("\r\n?|\n", log.text[: 4 * _LONG], maxsplit=number)[number - 1]
    cells, free = old.split(delimiter), (x for x in LEVELS if x not in names)
    for k in range(indexOf(map(bool, names), True)):
        if any("".join(row[k : k + 1]) for row in rows):
            cells[k] = next(free, "")
    new = delimiter.join(cells)
    header = f"{re.escape(old)}(?<![^\r\n]{re.escape(old)})(?![^\r\n])"  # joined files repeat it
    return log._replace(text=re.sub(header, lambda _: new, log.text))


def without_repeats(log: Any, naming: Naming) -> ShortLog | None:
    """Return a table with each line once, if that is much shorter.

    Columns such as the episode's number would make all lines differ, and usually come first. They
    are left out and judged apart, by all their cells but whole numbers that cannot matter.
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
    skipped = [k for k, name in enumerate(names) if naming.skips(name, k, names)]
    samples = {
        k: set(cells)
        for k, (name, cells) in enumerate(zip(names, head))
        if not roles[k] and (k in skipped or is_bookkeeping(name, cells))
    }
    numbered = {
        k
        for k, cells in samples.items()
        if "".join(cells).isdigit() and (k in skipped or takes_any_number(names[k], cells))
    }

    def dropped(width: int) -> Mapping[str, Any]:
        table = [list(samples.get(k, ())) for k in range(width)]
        return by_role(names, [None] * width, table, naming)[1]

    lead = len(list(takewhile(numbered.__contains__, range(len(names)))))
    if counted := count_lines(log.text, delimiter, lead):
        return ShortLog(CsvText(counted[0]), counted[1], dropped(lead) if lead else None)
    if not names or lines[0][0] != 1:
        return None
    summed = roles.index("reward") if "reward" in roles else None
    # Between semicolons or tabs, only the other rewards tell whether 1.234 is a decimal.
    if summed is not None and (delimiter in ";\t" or len(set(head[summed])) <= MEASURED):
        summed = None
    kept = [k for k in range(len(names)) if k not in samples and k != summed]
    # A remark is judged with the number before it, which a decimal comma could have split.
    if len(kept) == len(names) or not all(roles[k] for k in kept):
        return None
    if merged := merge_lines(log.text, delimiter, names, kept, summed, samples, numbered):
        return ShortLog(CsvText(merged[0]), merged[1], dropped(len(names)), summed is not None)
    return None


def log_columns(log: Any, naming: Naming, options: Options, reader: NumberReader) -> Columns:
    """Read a log into a column for each role. Its cells are not yet checked."""
    if naming.listing and not naming.by_position:
        raise InputError(f"the roles that {option('columns')} lists must include {listed(LABELS)}.")
    dropped: Mapping[str, Any] = {}
    if isinstance(log, ShortLog):
        if log.dropped is not None:  # the option has been checked against the whole header
            dropped, naming = log.dropped, naming._replace(shared=SharedColumns(None))
        log = log.sheet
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
    extras = {**dropped, **columns.ignored}
    extras |= {x: [*cells, *columns.ignored.get(x, ())] for x, cells in dropped.items()}
    unread = {x: y for x, y in extras.items() if not is_bookkeeping(x, y)}
    named = [x for x in unread if folded(x) != "t" or not holds_flags(unread[x])]  # "terminal"
    if shares := [name for name in named if _SHARES.search(folded(name))]:
        raise InputError(
            f"each row of a log counts once, so {quoted(shares[0])} would not be read. If it gives "
            f"a probability or a count, this is a model: load or convert it, with "
            f"{option('normalize', True)} for counts. If not, pass "
            f"{naming.advice(*(f'_={name}' for name in shares))}."
        )
    titles = [x for x in named if _TITLE.fullmatch(folded(x)) and len({*map(str, unread[x])}) > 1]
    if watched := [x for x in named if folded(x) in CELLS or "start" in folded(x) or x in titles]:
        raise InputError(
            f"what stands under {listed(watched)} is not plain bookkeeping, and is not read. It "
            "could be a reward, mark the ends of episodes, or tell environments apart. If every "
            "row is a true step of one environment, and that column changes nothing, pass "
            f"{naming.advice(*(f'_={name}' for name in watched))}."
        )
    pass_over_columns(columns._replace(ignored=unread), naming, reader)
    if others := [name for name in extras if name not in unread and name not in LEVELS]:
        reader.remarks.append(f"ignored the columns {listed(others)}.")
    return columns


def refuse_cut_line(text: str, naming: Naming) -> None:
    """Refuse a last line with no line end, if another line shows how it could have gone on."""
    if not (last := text[max(map(text.rfind, "\r\n")) + 1 :]) or last.startswith("#"):
        return
    delimiter, position = header_of(text, naming) or (max(DELIMITERS[:-1], key=last.count), -1)
    delimiter = delimiter if delimiter in last else " "
    lines = [cells for _, cells in read_lines(text, delimiter, len(text))]
    roles = naming.roles(lines[position]) if position >= 0 else ["state", None, "next", "next"]
    for _, cells in read_lines(last, delimiter, 1):
        k, rows = len(cells) - 1, [x for x in lines[position + 1 :] if not x[0].startswith("#")]
        alike = {k, roles.index("state")} if "next" in roles[k : k + 1] else {k}
        others = {x for row in rows for j in alike for x in row[j : j + 1]} - {cells[k]}
        is_short = any(row[k + 1 :] for row in rows)
        if k > 1 and (is_short or any(x.startswith(cells[k]) for x in others)):
            raise InputError(
                f"the last line, {quoted(last)}, has no line end, and could be cut off. If it is "
                "whole, end it with a newline. If not, delete it."
            )


def refuse_header_rows(
    steps: Collection[tuple[Any, ...]], naming: Naming, columns: Columns
) -> None:
    """Refuse a row of words that could name columns, and that no other step starts or ends at.

    Two of its labels are known names, or it comes first and has an action of its own.
    """
    header = tuple(map((columns.headers or {}).get, LABELS))
    states = set().union(*(map(itemgetter(k), steps) for k in (0, 2)))
    actions = set(map(itemgetter(1), steps))
    is_short = all(x is not None and len(x) <= 2 for x in header)  # as in s, a, s'
    if is_short and header[0] in states and header[1] in actions and header[2] in states:
        raise InputError(
            f"the header {listed(map(str, header))} could be a step, as the log has these labels. "
            "Head the columns with other names, such as state, action and next."
        )
    cells = states | actions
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
    roles = naming.header_roles(names) if names else []
    if names and not set(roles).issuperset(LABELS):
        raise missing_roles(names, roles, LOG)
    if len(lengths := set(map(len, table))) > 1:
        raise InputError(f"the columns have from {min(lengths)} to {max(lengths)} rows.")
    if not any(lengths):
        raise InputError("the log is empty.")
    headers = None
    if names is not None:
        headers = {role: name for role, name in zip(roles, names) if role}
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
