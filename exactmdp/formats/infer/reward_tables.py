"""Rewards, policies and start distributions as sheets or lists of records."""

import re
from itertools import compress
from typing import Any

from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.formats.documents import CsvText
from exactmdp.formats.infer.column_roles import EDGES, LABELS, Form, Naming, read_naming
from exactmdp.formats.infer.columns import Columns, record_columns
from exactmdp.formats.infer.locales import looks_numeric, may_sum_to_1
from exactmdp.formats.infer.sheets import header_of, table_columns
from exactmdp.formats.infer.unread import pass_over_columns
from exactmdp.formats.options import Options
from exactmdp.formats.syntax.csv_files import guess_lines
from exactmdp.model.space import STAY, Space
from exactmdp.model.validate.number_reader import NumberReader

_AMOUNTS = dict.fromkeys(["value", "statereward", "actionreward"], "reward")
REWARDS = Form(("state", "reward"), {k + 1: (*LABELS[:k], "reward") for k in (1, 2, 3)}, _AMOUNTS)
_KINDS = Form((), {0: (*LABELS, "reward", "state_reward", "action_reward")}, {"value": "reward"})
"""Tells apart the three kinds of reward that `REWARDS` takes alike."""
_POLICY = Form(
    ("state", "action"),
    {2: LABELS[:2], 3: (*LABELS[:2], "probability")},
    {"policy": "action"},
    results=("value", "v", "q", "actionvalue"),
)
_START = Form(("state", "probability"), {2: ("state", "probability")})
_MONEY = re.compile("[$\xa3\xa5\u20ac]")


def _columns(
    document: Any, form: Form, space: Space, options: Options, reader: NumberReader
) -> Columns:
    naming = read_naming(options.get("columns"), form)
    if isinstance(document, CsvText) and not naming.listing:
        document = _with_index_named(document, naming, space)
    columns = table_columns(document, naming, options, reader, space)
    if isinstance(document, CsvText) and not (
        naming.by_position or header_of(document.text, naming)
    ):
        _refuse_grid(document.text, form, space, reader)
    if form is REWARDS:
        refuse_hidden_key(columns, space)
        refuse_finer_key(columns, options)
    pass_over_columns(columns, naming, reader)
    return columns


def _with_index_named(sheet: CsvText, naming: Naming, space: Space) -> CsvText:
    """Head the first column of a saved Series with "state", if its cells can be nothing else."""
    role = naming.form.required[-1]
    blank = re.match('("")?(?=[,;\t])', sheet.text)
    head = guess_lines(sheet.text, 20)[1] if blank else []
    if not (blank and head[1:]) or naming.roles(head[0][1]) != [None, role]:
        return sheet
    if header_of(sheet.text, naming):  # that line is a title
        return sheet
    labels = [cells[0] for _, cells in guess_lines(sheet.text)[1][1:]]
    if all(map(str.isdigit, labels)) or not all(x in space.index for x in labels):
        raise InputError(
            "the first column has no name, and could hold row numbers or other labels. If it holds "
            f"the states, head it with state, or pass {option('columns', f'state,{role}')}."
        )
    return CsvText("state" + sheet.text[blank.end() :])


def _refuse_grid(text: str, form: Form, space: Space, reader: NumberReader) -> None:
    """Refuse a table with no header whose numbers could also be laid out by state and action."""
    rows = [
        cells
        for _, cells in guess_lines(text)[1]
        if cells[1:] and all(map(looks_numeric, cells[1:]))
    ]
    if not rows or (roles := form.orders.get(len(rows[0]))) is None:
        return
    choices = [len(actions) for actions in space.actions if actions != (STAY,)]
    lengths = {len(space.states), len(space.written_states)}
    heights, width = {*lengths, len(choices)}, max(choices, default=1)
    # A state such as $5 looks like a number, but no grid could hold it.
    is_labelled = all(cells[0] in space.index and _MONEY.search(cells[0]) for cells in rows)
    grids = [rows] if all(looks_numeric(cells[0]) for cells in rows) and not is_labelled else []
    grids += [[cells[1:] for cells in rows]] if len(roles) > 2 else []  # labels down the side
    # A pivot of unnamed columns has labels along the top as well, and a number in the corner.
    top, side = set(rows[0][1:]), {cells[0] for cells in rows[1:]}
    axes = [set(space.states), {action for _, action in space.pairs()}]
    are_distinct = len(side) == len(rows) - 1 and len(top) == len(roles) - 1 > 1
    if are_distinct and any(top <= across and side <= down for across, down in (axes, axes[::-1])):
        grids.append([cells[1:] for cells in rows[1:]])
    for grid in (*grids, *(list(map(list, zip(*grid))) for grid in grids)):
        listing = len(grid) == 1 and len(grid[0]) in lengths
        fits = form is not _START and len(grid) in heights and len(grid[0]) == width
        shares = form is _START if listing else form is _POLICY
        if (listing or fits) and (not shares or reader.normalize or all(map(may_sum_to_1, grid))):
            order = ",".join(map(str, roles))
            header = order if listing else ",".join(map(str, form.orders[3]))
            raise InputError(
                f"with no header, each line could be {order}, or the table could be a grid with "
                f"a number for each state{'' if listing else ' and action'}. For the first, add "
                f"that header or pass {option('columns', order)}. For a grid, write one entry to "
                f"a line, under the header {header}."
            )


def reward_table(
    document: Any, space: Space, options: Options, reader: NumberReader
) -> dict[str, Any] | None:
    """Return the reward in a table, or None if the table is a whole model."""
    edges, own = (read_naming(options.get("columns"), form) for form in (EDGES, REWARDS))
    if isinstance(document, CsvText):
        wide = any(len(cells) > 4 for _, cells in guess_lines(document.text, 20)[1][-3:])
        if header_of(document.text, edges) or (
            wide and not (own.by_position or header_of(document.text, own))
        ):
            return None
    elif "probability" in edges.roles(list(document[0])):
        return None
    return rewards_in(_columns(document, REWARDS, space, options, reader))


def own_rewards(records: list[Any], options: Options, reader: NumberReader) -> Any:
    """Read the mappings listed as a model's rewards, which are records or else one to a state."""
    names = list(map(str, records[0]))
    naming = read_naming(options.get("columns"), REWARDS)
    roles = naming.roles(names)
    # Single letters, such as s and r, are as likely to be actions.
    if not {"state", "reward"} <= set(roles) or all(len(x) < 2 for x in compress(names, roles)):
        return records
    try:
        columns = record_columns(records, naming, reader)
        if columns.ignored:
            raise InputError(f"the fields {listed(columns.ignored)} have no place in a reward.")
        refuse_finer_key(columns, options)
        return rewards_in(columns)
    except InputError as error:
        raise error.within("rewards") from None


def rewards_in(columns: Columns) -> dict[str, Any]:
    """Return the reward that has a level for each column of labels."""
    keys = [role for role in LABELS if role in columns.values]
    if keys == ["state", "next"]:
        raise InputError("a reward that depends on the next state needs an action column too.")
    return _nested(columns, keys, "reward")


def refuse_finer_key(columns: Columns, options: Options) -> None:
    """Refuse r(s) beside a column of actions, and r(s,a) beside one of next states."""
    given = options.get("columns")
    naming, own = (read_naming(getattr(given, "given", given), x) for x in (_KINDS, REWARDS))
    kinds = {naming.role(columns.headers["reward"])} if columns.headers else set()
    kinds.update(naming.listing if own.by_position else ())
    for kind, keys in ("state_reward", LABELS[1:]), ("action_reward", LABELS[2:]):
        if kind in kinds and (finer := [key for key in keys if any(columns.get(key))]):
            raise InputError(
                f"the {kind} does not depend on {listed(finer)}. Delete what it does not depend "
                "on or, to pay it on just the rows that are listed, call it reward."
            )


def refuse_hidden_key(columns: Columns, space: Space) -> None:
    """Refuse to ignore a column that could be the one on which the reward depends."""
    if "next" in columns.values:
        return
    by_action = "action" in columns.values
    role = "next" if by_action else "action"
    labels = set(space.states if by_action else (action for _, action in space.pairs()))
    ignored = columns.ignored.items()
    if names := [name for name, cells in ignored if name and labels & set(map(str, cells))]:
        raise InputError(
            f"the column {quoted(names[0])} holds labels of the model. If the reward depends on "
            f"it, pass {option('columns', f'{role}={names[0]}')}. If not, delete it."
        )
    if names := [name for name in columns.ignored if name in labels]:
        raise InputError(
            f"the column {quoted(names[0])} is named after a label of the model. Write one reward "
            f"to a line, with a column for the {role}."
        )


def policy_table(
    document: Any, space: Space, options: Options, reader: NumberReader
) -> dict[str, Any]:
    """Return the policy in a table of states, actions and, if it randomises, probabilities."""
    columns = _columns(document, _POLICY, space, options, reader)
    if "probability" in columns.values:
        return _nested(columns, ["state", "action"], "probability")
    acting = {state for state, action in space.pairs() if action != STAY}
    for k, (state, action) in enumerate(zip(columns.get("state"), columns.get("action"))):
        if action is None and state in acting:
            raise InputError(f"{columns.place(k)}: the action at {quoted(state)} is missing.")
    return _nested(columns, ["state"], "action")


def start_table(
    document: Any, space: Space, options: Options, reader: NumberReader
) -> dict[str, Any]:
    """Return the distribution in a table of states and probabilities."""
    return _nested(_columns(document, _START, space, options, reader), ["state"], "probability")


def _nested(columns: Columns, keys: list[str], value: str) -> dict[str, Any]:
    table: dict[str, Any] = {}
    problems = []
    for k, (*path, item) in enumerate(zip(*map(columns.get, (*keys, value)))):
        if None in path or (item is None and value != "action"):
            role = keys[path.index(None)] if None in path else value
            problems.append(f"{columns.place(k)}: the {role} is missing.")
            continue
        level = table
        for label in path[:-1]:
            level = level.setdefault(label, {})
        if path[-1] in level:
            problems.append(f"{columns.place(k)}: {listed(path)} appears twice.")
        level[path[-1]] = item
    if problems:
        raise InputError(*problems)
    return table
