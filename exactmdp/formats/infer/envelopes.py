"""What stands around a reward, a policy or a matrix in its file, and what that changes."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from exactmdp.algebra.matrices import is_list
from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.formats.documents import is_records
from exactmdp.formats.infer.aliases import COLUMN, MODEL
from exactmdp.formats.infer.unread_keys import UnreadKeys, is_values
from exactmdp.formats.model_data import discount_document
from exactmdp.formats.options import Options, as_records
from exactmdp.model import Kernel
from exactmdp.model.space import STAY, label_list
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.vocabulary import folded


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
        unknown = (
            c for c, key, role in zip(columns, document, roles) if not role and key != "policy"
        )
        keyed = keyed or any(_holds_states(column, kernel) for column in unknown)
    if keyed and all(is_list(column) and len(column) == len(columns[0]) for column in columns):
        is_grid = any(is_list(cell) for column in columns for cell in column)  # beside its axes
        return document if is_grid else [dict(zip(document, cells)) for cells in zip(*columns)]
    return document


def _holds_states(column: list[Any], kernel: Kernel) -> bool:
    return all(isinstance(cell, str) and cell in kernel.space.index for cell in column)


def unwrapped(
    document: Mapping[str, Any], key: str, kernel: Kernel, options: Options, reader: NumberReader
) -> tuple[Any, tuple[str, ...] | None]:
    """Return what stands under one key, and any order of states that the other keys give it."""
    content, order, others = document[key], None, []
    for name, value in document.items():
        if MODEL.role(name) == "states" and is_list(value):
            if order not in (None, order := label_list(value, "state")):
                raise InputError("the states are listed twice, in two ways. Keep one list.")
        elif name != key:
            others.append(name)
    if _is_printed(document) and MODEL.role(key) != "rewards":
        if key != "policy":  # which can be evaluated at any discount
            require_discount(document, kernel, options)
        if key != "policy" and str(document.get("equivalent")).lower() == "false":
            reader.remarks.append("this L was only a candidate: the two models are not equivalent.")
        others = ["horizon"] if "horizon" in document else []
    actions = dict.fromkeys(action for choice in kernel.space.actions for action in choice)
    UnreadKeys(kernel.space.index, actions, kernel.discount, kernel.minimize).refuse(
        {x: document[x] for x in others if not _repeats(x, document[x], kernel, options)}
    )
    beside = _at_any_depth({x: document[x] for x in document if x != key})
    roles = (MODEL.role(name) or f"{folded(name)}s" for name, _ in beside)
    axes = [role for role in roles if role in ("states", "actions")]
    is_square = is_list(content) and all(is_list(x) and len(x) == len(content) for x in content)
    if is_square and "states" in axes and axes[0] == "actions" and folded(key) != "l":
        raise InputError(
            "the actions are listed before the states, so the square table could have either "
            "first. If it has a row for each state, list the states first."
        )
    is_grid = is_list(content) and any(map(is_list, content))
    has_axes = is_grid and (order is not None or "state" in map(folded, document))
    if is_list(content) and not (has_axes or is_records(content)):
        # Beside "states", only the actions can still be a column.
        fields = {x: document[x] for x in others}
        columns = fields.items() if is_grid else _at_any_depth(fields)
        is_paid = MODEL.role(key) == "rewards"
        doubtful = (
            (name, x)
            for name, x in columns
            if order is None
            or folded(name) == "action"
            or (is_paid and MODEL.role(name) == "actions")
        )
        _refuse_columns(doubtful, key, len(content), kernel)
    if others:
        reader.remarks.append(f"ignored the keys {listed(others)}.")
    return content, order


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
    others: Iterable[tuple[str, Any]], key: str, length: int, kernel: Kernel
) -> None:
    """Refuse a list that could say what the entries of the list under `key` belong to."""
    for name, value in others:
        is_column = is_list(value) and len(value) == length
        is_column = is_column and not (is_values(name) or name in kernel.space.index)
        if is_column and tuple(map(str, value)) != kernel.states:
            raise InputError(
                f"{quoted(name)} is as long as {quoted(key)}, and could label its entries. If they "
                f"are by state, in the model's order, delete {quoted(name)}. Else write a mapping "
                "with the states as its keys."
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


def _is_printed(document: Mapping[str, Any]) -> bool:
    """Tell what `solve` and `recover` print under --json, whose other keys are results."""
    return any(document.keys() > {"states", "notes", x} for x in ("optimal", "equivalent"))


def _repeats(name: str, value: Any, kernel: Kernel, options: Options) -> bool:
    """Tell whether a key of a model file only says what the model or an option settles."""
    role, labels = MODEL.role(name), tuple(map(str, value)) if is_list(value) else None
    if role == "actions":
        return set(kernel.space.actions) - {(STAY,)} == {labels}
    if role in ("terminal", "ends"):
        return labels is not None and kernel.terminal | kernel.ends >= set(labels)
    return role == "discount" and options.get("discount") is not None
