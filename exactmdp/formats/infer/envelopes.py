"""What stands around a reward, a policy or a matrix in its file, and what that changes."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from exactmdp.algebra.matrices import is_list
from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.formats.documents import is_records
from exactmdp.formats.infer.aliases import COLUMN, MODEL
from exactmdp.formats.infer.unread_keys import UnreadKeys, is_values
from exactmdp.formats.model_data import discount_document
from exactmdp.formats.options import Options, as_records, refuse_picked_keys
from exactmdp.model import Kernel
from exactmdp.model.space import STAY, label_list
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.vocabulary import folded

_PRINTED = {
    "optimal": "minimize policy looping values action_values advantages intervals undecided "
    "reason stages",
    "equivalent": "L determinant policy failures parameters",
}
"""What `solve` and `recover` print beside these keys, apart from the envelope and a horizon."""


def is_by_state(document: Any, kernel: Kernel) -> bool:
    """Tell whether a document has nothing around it: any keys that it has are states."""
    return not isinstance(document, Mapping) or all(key in kernel.space.index for key in document)


def by_rows(document: Any, kernel: Kernel, options: Options) -> Any:
    """Return a table as records, if pandas stored it by column or `columns` lists its roles."""
    document = as_records(document, options)
    if is_by_state(document, kernel) or len(document) < 2:
        return document
    columns = list(document.values())
    roles = [COLUMN.role(key) for key in document]
    # A list under S is the order of the states, beside which A is not a column.
    keyed = any(role == "state" and key != "S" for key, role in zip(document, roles))
    if all(isinstance(c, Mapping) and c.keys() == columns[0].keys() for c in columns):
        columns = [[column[index] for index in columns[0]] for column in columns]
        unknown = [c for c, x, role in zip(columns, document, roles) if not role and x != "policy"]
        keyed |= any(all(type(x) is str and x in kernel.space.index for x in c) for c in unknown)
    if keyed and all(is_list(column) and len(column) == len(columns[0]) for column in columns):
        is_grid = any(is_list(cell) for column in columns for cell in column)  # beside its axes
        return document if is_grid else [dict(zip(document, cells)) for cells in zip(*columns)]
    return document


def unwrapped(
    document: Mapping[str, Any], key: str, kernel: Kernel, options: Options, reader: NumberReader
) -> tuple[Any, tuple[str, ...] | None]:
    """Return what stands under one key, and any order of states that the other keys give it."""
    content, order, fields = document[key], None, {}
    for name, value in document.items():
        if MODEL.role(name) == "states" and is_list(value):
            if order not in (None, order := label_list(value, "state")):
                raise InputError("the states are listed twice, in two ways. Keep one list.")
        elif name != key:
            fields[name] = value
    answer = next((x for x in _PRINTED if document.keys() > {"states", "notes", x}), None)
    if answer and key in (printed := [answer, "discount", "notes", *_PRINTED[answer].split()]):
        if key != "policy":  # which can be evaluated at any discount
            require_discount(document, kernel, options)
        if str(document.get("equivalent")).lower() == "false":
            reader.remarks.append("this L was only a candidate: the two models are not equivalent.")
        fields = {name: x for name, x in fields.items() if name not in printed}
    actions = dict.fromkeys(action for choice in kernel.space.actions for action in choice)
    UnreadKeys(kernel.space.index, actions, kernel.discount, kernel.minimize).refuse(
        {name: x for name, x in fields.items() if not _repeats(name, x, kernel, options)}
    )
    refuse_picked_keys(fields, options)
    if is_list(content) and not is_records(content):
        _refuse_actions_first(document, key)
        if not any(map(is_list, content)):
            _refuse_columns(_at_any_depth(fields), key, len(content), kernel, order is not None)
            if MODEL.role(key) == "rewards":
                _refuse_by_action(fields, key, len(content))
        elif order is None and "state" not in map(folded, document):  # a grid without its axes
            _refuse_columns(fields.items(), key, len(content), kernel, has_order=False)
    if fields:
        reader.remarks.append(f"ignored the keys {listed(fields)}.")
    return content, order


def _refuse_actions_first(document: Mapping[str, Any], key: str) -> None:
    """Refuse a square table if the keys beside it list the actions before the states."""
    beside = _at_any_depth({x: document[x] for x in document if x != key})
    roles = (MODEL.role(name) or f"{folded(name)}s" for name, _ in beside)
    axes = [role for role in roles if role in ("states", "actions")]
    is_square = all(is_list(row) and len(row) == len(document[key]) for row in document[key])
    if is_square and "states" in axes and axes[0] == "actions" and folded(key) != "l":
        raise InputError(
            "the actions are listed before the states, so the square table could have either "
            "first. If it has a row for each state, list the states first."
        )


def _at_any_depth(fields: Mapping[Any, Any]) -> Iterator[tuple[str, Any]]:
    """Yield every key with its value. A mapping that is keyed by position counts as a list."""
    for name, value in fields.items():
        if not isinstance(value, Mapping) or folded(str(name)) in ("start", "policy"):
            yield str(name), value
        elif all(str(x).isdecimal() for x in value):
            yield str(name), [value[x] for x in sorted(value, key=lambda x: str(x).zfill(20))]
        else:
            yield from _at_any_depth(value)


def _refuse_columns(
    others: Iterable[tuple[str, Any]], key: str, length: int, kernel: Kernel, has_order: bool
) -> None:
    """Refuse a list that could say what the entries of the list under `key` belong to."""
    for name, value in others:
        # Beside a list of the states, only the actions can still be a column.
        if has_order and folded(name) != "action":
            continue
        is_column = is_list(value) and len(value) == length
        is_column = is_column and not (is_values(name) or name in kernel.space.index)
        if is_column and tuple(map(str, value)) != kernel.states:
            raise InputError(
                f"{quoted(name)} is as long as {quoted(key)}, and could label its entries. If they "
                f"are by state, in the model's order, delete {quoted(name)}. Else write a mapping "
                "with the states as its keys."
            )


def _refuse_by_action(others: Mapping[str, Any], key: str, length: int) -> None:
    """Refuse a flat reward beside as many actions, even if these are numbered as the states are."""
    for name, value in others.items():
        is_actions = folded(name).startswith("action") or MODEL.role(name) == "actions"
        if is_actions and is_list(value) and len(value) == length:
            raise InputError(
                f"{quoted(name)} is as long as {quoted(key)}, and could label its entries. If they "
                f"are by state, delete {quoted(name)}. Else write state -> action -> reward."
            )


def require_discount(result: Mapping[str, Any], kernel: Kernel, options: Options) -> None:
    """Refuse a saved result that was found at another discount, unless the caller gives one."""
    if options.get("discount") is not None or (ours := discount_document(kernel)) is None:
        return
    passes = UnreadKeys(discount=kernel.discount).passes
    for name, theirs in result.items():
        if MODEL.role(name) == "discount" and theirs != ours and not passes("discount", theirs):
            raise InputError(
                f"this result is for the discount {quoted(str(theirs))}, but the model has "
                f"{quoted(ours)}. Read both with {option('discount')}, to say which is meant."
            )


def _repeats(name: str, value: Any, kernel: Kernel, options: Options) -> bool:
    """Tell whether a key of a model file only says what the model or an option settles."""
    role, labels = MODEL.role(name), tuple(map(str, value)) if is_list(value) else None
    if role == "actions":
        return set(kernel.space.actions) - {(STAY,)} == {labels}
    if role in ("terminal", "ends"):
        return labels is not None and kernel.terminal | kernel.ends >= set(labels)
    return role == "discount" and options.get("discount") is not None
