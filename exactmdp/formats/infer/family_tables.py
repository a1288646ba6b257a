"""Several rewards in one table, told apart by a `task` or a `feature` column."""

import re
from collections.abc import Collection
from typing import Any

from exactmdp.errors import InputError, option, quoted
from exactmdp.formats.documents import CsvText
from exactmdp.formats.infer.column_roles import LABELS, read_naming
from exactmdp.formats.infer.columns import Columns
from exactmdp.formats.infer.printed_labels import rewrapped
from exactmdp.formats.infer.reward_tables import (
    REWARDS,
    refuse_finer_key,
    refuse_hidden_key,
    rewards_in,
)
from exactmdp.formats.infer.sheets import header_of, table_columns
from exactmdp.formats.infer.unread import pass_over_columns
from exactmdp.formats.options import Options
from exactmdp.formats.syntax.csv_files import read_label
from exactmdp.model.space import Space, to_label
from exactmdp.model.validate.lookalikes import MISSING, WILD, twins, wild_states
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.vocabulary import folded

_SUM = re.compile(r"default|\w+([*+:-]\w+)+")
"""Names that would be wild for a state, but are usual for a reward, such as x*y."""
_RANGE = re.compile(r"\w+[:-]\w+")
_SEVERAL = re.compile(
    r"(?i)\W*(for )?(all|any|each|every|both|other|remaining)([ _-]?(the|other|\d+))?"
    r"[ _-]?(task|feature|reward)s?\W*|both|" + WILD
)


def family_table(
    document: Any, what: str, space: Space, options: Options, reader: NumberReader
) -> dict[str, Any]:
    """Return name -> reward, where `what` heads the column of names.

    A reward that leaves its cells empty under action or next does not depend on them.
    """
    layout = (
        f"a table of {what}s has one reward to a line, under the header {what},state,reward, with "
        "columns for action and next if the rewards depend on them."
    )
    naming = read_naming(options.get("columns"), REWARDS)
    if isinstance(document, CsvText) and not header_of(document.text, naming):
        raise InputError(layout)
    if isinstance(document, CsvText) and naming.by_position:
        raise InputError(
            f"a table of {what}s is read by its header, so {option('columns')} cannot list its "
            "roles. Give role=name pairs instead, and a header to any file that has none."
        )
    columns = table_columns(document, naming, options, reader, space)
    others = dict(columns.ignored)
    heads = [name for name in others if folded(name) in (what, f"{what}s", f"{what}name")]
    if not heads:
        raise InputError(f"no column gives the {what}: {layout}")
    cells = others.pop(heads[0])
    if heads[1:] or len(cells) != len(columns.numbers):
        raise InputError(f"two columns give the {what}. Delete one.")
    columns = columns._replace(ignored=others)
    refuse_hidden_key(columns, space)
    refuse_finer_key(columns, options)
    lines: dict[str, list[int]] = {}
    for k, cell in enumerate(cells):
        name = read_label(cell) if isinstance(document, CsvText) else cell
        if name is None:
            raise InputError(f"{columns.place(k)}: the {what} is missing.")
        lines.setdefault(to_label(name), []).append(k)
    _refuse_slips(lines, what)
    pass_over_columns(columns._replace(values={**columns.values, "task": [*cells]}), naming, reader)
    return {name: _reward(columns, own, what, name) for name, own in lines.items()}


def _refuse_slips(names: Collection[str], what: str) -> None:
    """A name that is typed another way on one line would split its reward in two."""
    trimmed = [[name[:-1], name] for name in names if name[-1:] in ",;:" and name[:-1] in names]
    if alike := twins(names) or trimmed or [*rewrapped(names)]:
        raise InputError(
            f"{quoted(alike[0][0])} and {quoted(alike[0][1])} could be one {what}. Write them "
            "alike, or give one another name."
        )
    ranges = set(filter(_RANGE.fullmatch, names)) if what == "task" else ()
    wild = [x for x in wild_states(names) if x in ranges or not _SUM.fullmatch(x)]
    wild += [x for x in names if x in MISSING or _SEVERAL.fullmatch(x)]
    if len(names) > 1 and wild:
        raise InputError(
            f"{quoted(wild[0])} could be a {what} or stand for others. Write a line for each that "
            'it stands for, or rename it. A comment starts with "# ".'
        )


def _reward(columns: Columns, lines: list[int], what: str, name: str) -> dict[str, Any]:
    values = {role: [cells[k] for k in lines] for role, cells in columns.values.items()}
    for role in LABELS[1:]:
        if all(cell is None for cell in values.get(role, ())):
            values.pop(role, None)
    numbers = [columns.numbers[k] for k in lines]
    try:
        return rewards_in(columns._replace(values=values, numbers=numbers))
    except InputError as error:
        raise error.within(f"{what} {quoted(name)}") from None
