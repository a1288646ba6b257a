"""Rewards, policies and matrices as sheets or lists of records."""

from collections.abc import Sequence
from typing import Any

from exactmdp.errors import InputError, listed
from exactmdp.formats.cells import looks_numeric, read_label, read_numbers
from exactmdp.formats.columns import (
    EDGES,
    LABELS,
    Columns,
    Form,
    Naming,
    read_naming,
    record_columns,
)
from exactmdp.formats.options import Options
from exactmdp.formats.sheets import DELIMITERS, header_of, read_lines, sheet_columns
from exactmdp.formats.sources import Sheet
from exactmdp.model.reading import Reading

_REWARDS = Form(("state", "reward"), {k + 1: (*LABELS[:k], "reward") for k in (1, 2, 3)})
_POLICY = Form(("state", "action"), {2: LABELS[:2], 3: (*LABELS[:2], "probability")})
_AMOUNTS = {"value": "reward", "statereward": "reward", "actionreward": "reward"}


def _columns(document: Any, form: Form, naming: Naming, reading: Reading) -> Columns:
    if isinstance(document, Sheet):
        return sheet_columns(document.text, form, naming, reading)
    return record_columns(document, form, naming, reading)


def reward_table(document: Any, options: Options, reading: Reading) -> dict[str, Any] | None:
    """Return the reward in a table, or None if the table is a whole model."""
    naming = read_naming(options.get("columns"))
    if isinstance(document, Sheet):
        wide = any(len(cells) > 4 for _, cells in _grid(document.text, 20)[1][-3:])
        named = header_of(document.text, _REWARDS, Naming(_AMOUNTS | naming.by_name))
        if header_of(document.text, EDGES, naming) or (wide and not named):
            return None
    elif "probability" in naming.roles(list(document[0])):
        return None
    columns = _columns(document, _REWARDS, Naming(_AMOUNTS | naming.by_name), reading)
    keys = [role for role in LABELS if role in columns.values]
    if keys == ["state", "next"]:
        raise InputError("a reward that depends on the next state needs an action column too.")
    # A column that is not understood may be the one that tells the rows apart.
    strangers = [name for name, value in columns.ignored.items() if value is not None]
    if strangers and keys == ["state", "action"] and _names_states(columns, strangers):
        raise InputError(f"if {listed(strangers)} gives the next state, pass --columns next=NAME.")
    return _nested(columns, keys, "reward")


def _names_states(columns: Columns, names: list[str]) -> bool:
    states = set(columns.values["state"])
    return any(isinstance(columns.ignored[x], str) and columns.ignored[x] in states for x in names)


def policy_table(document: Any, options: Options, reading: Reading) -> dict[str, Any]:
    """Return the policy in a table of states, actions and, if it randomises, probabilities."""
    columns = _columns(
        document, _POLICY, Naming(read_naming(options.get("columns")).by_name), reading
    )
    if "probability" in columns.values:
        return _nested(columns, ["state", "action"], "probability")
    return _nested(columns, ["state"], "action")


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


def _grid(text: str, limit: int | None = None) -> tuple[str, list[tuple[int, list[str]]]]:
    """Split by the first delimiter that divides most lines."""
    for delimiter in DELIMITERS:
        head = read_lines(text, delimiter, 20)
        if 2 * sum(len(cells) > 1 for _, cells in head) >= len(head):
            break
    return delimiter, read_lines(text, delimiter, limit)


def matrix_table(text: str, states: Sequence[str], reading: Reading) -> Any:
    """Return a grid of numbers, or one with the states along its top and perhaps its side."""
    delimiter, lines = _grid(text)
    n = len(states)
    asides = [line for line in lines if _is_aside(line[1], states)]
    if asides:
        reading.remarks.append(f"ignored the lines {listed(cells[0] for _, cells in asides)}.")
    lines = [line for line in lines if not _is_aside(line[1], states)]
    top: list[Any] = []
    if len(lines) == n + 1:
        top = list(map(read_label, lines.pop(0)[1][-n:]))
        if sorted(map(str, top)) != sorted(states):
            raise InputError(
                f"the matrix has {n + 1} rows, and the first does not list the states."
            )
    side = top or list(states)
    if lines and all(len(cells) == n + 1 for _, cells in lines):
        side = [read_label(cells.pop(0)) for _, cells in lines]
        if sorted(map(str, side)) != sorted(states):
            raise InputError(f"the matrix has {n + 1} columns, and the first is not the states.")
    top = top or side
    numbers = [number for number, cells in lines for _ in cells]
    cells = {"entry": [cell for _, row in lines for cell in row]}
    entries = iter(read_numbers(cells, delimiter, lambda k: f"line {numbers[k]}")["entry"])
    rows = [[next(entries) for _ in row] for _, row in lines]
    if len(rows) != n:
        return rows
    by_state = dict(zip(side, rows))
    return {"states": top, "L": [by_state[state] for state in top]}


def _is_aside(cells: list[str], states: Sequence[str]) -> bool:
    lone = len(cells) == 1 or cells[0].startswith("# ")
    return lone and not looks_numeric(cells[0]) and cells[0] not in states
