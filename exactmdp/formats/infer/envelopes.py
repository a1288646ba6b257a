"""What stands around a reward, a policy or a matrix in its file, and what that changes."""

from collections.abc import Mapping
from typing import Any

from exactmdp.algebra.matrices import is_list
from exactmdp.errors import InputError, listed, quoted
from exactmdp.formats.documents import is_records
from exactmdp.formats.infer.aliases import COLUMN, MODEL
from exactmdp.formats.infer.unread import refuse_unread
from exactmdp.model import Kernel
from exactmdp.model.space import STAY, label_list
from exactmdp.model.validate.number_reader import NumberReader


def is_by_state(document: Any, kernel: Kernel) -> bool:
    """Tell whether a document has nothing around it: any keys that it has are states."""
    return not isinstance(document, Mapping) or all(key in kernel.space.index for key in document)


def by_rows(document: Any, kernel: Kernel) -> Any:
    """Turn a table that is stored column by column, as pandas can, into records."""
    if is_by_state(document, kernel) or len(document) < 2:
        return document
    columns = list(document.values())
    roles = [COLUMN.role(key) for key in document]
    # A list under S is the order of the states, beside which A is not a column.
    keyed = any(role == "state" and key != "S" for key, role in zip(document, roles))
    if all(isinstance(c, Mapping) and c.keys() == columns[0].keys() for c in columns):
        columns = [[column[index] for index in columns[0]] for column in columns]
        unknown = (
            c for c, key, role in zip(columns, document, roles) if not role and key != "policy"
        )
        keyed = keyed or any(_holds_states(column, kernel) for column in unknown)
    if keyed and all(is_list(column) and len(column) == len(columns[0]) for column in columns):
        return [dict(zip(document, cells)) for cells in zip(*columns)]
    return document


def _holds_states(column: list[Any], kernel: Kernel) -> bool:
    return all(isinstance(cell, str) and cell in kernel.space.index for cell in column)


def unwrapped(
    document: Mapping[str, Any], key: str, kernel: Kernel, reader: NumberReader
) -> tuple[Any, tuple[str, ...]]:
    """Return what stands under one key, and the order of states that the other keys give it."""
    content, order, others = document[key], kernel.states, []
    for name, value in document.items():
        if MODEL.role(name) == "states" and is_list(value):
            order = label_list(value, "state")
        elif name != key:
            others.append(name)
    if "notes" in others and "states" in document:  # what a command printed under --json
        return content, order
    positional = is_list(content) and not is_records(content)
    if positional and (doubtful := [x for x in others if _may_order(x, document[x], kernel)]):
        raise InputError(
            f"the keys {listed(doubtful)} may change what {quoted(key)} means, but are not read "
            'here. Delete them, and give any other order of the states as "states".'
        )
    if MODEL.role(key) == "rewards":
        refuse_unread({x: document[x] for x in others if not MODEL.role(x)})
    if others:
        reader.remarks.append(f"ignored the keys {listed(others)}.")
    return content, order


def _may_order(name: str, value: Any, kernel: Kernel) -> bool:
    """Tell whether a key could give a list another order than the model's."""
    role = MODEL.role(name)
    if role == "actions" and is_list(value):
        return set(kernel.space.actions) - {(STAY,)} != {tuple(map(str, value))}
    return is_list(value) and role not in ("terminal", "ends")
