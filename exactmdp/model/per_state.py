"""Values that a user gives for each state: by label, or listed in the model's order.

A list is read by position only if its order is beyond doubt, and its rows could not be records.
"""

from collections import ChainMap, Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from types import MappingProxyType
from typing import Any

from exactmdp.algebra.matrices import is_list, plain, refuse_other_order
from exactmdp.errors import InputError, quoted
from exactmdp.model.numbered import out_of_order
from exactmdp.model.space import END, Space, by_label
from exactmdp.model.validate.number_reader import NumberReader


class Choices:
    """A mapping whose values are actions, which are no amounts even where they are numbered."""


def labelled(labels: Sequence[str], values: Any, what: str, stated: bool = False) -> dict[str, Any]:
    """Return a list as a mapping. Numbered labels must ascend, unless `stated` beside the list."""
    if len(values := plain(values)) != len(labels):
        is_short = END in labels and len(values) == len(labels) - 1
        hint = f" The added state {quoted(END)} needs one too." if is_short else ""
        raise InputError(f"a list has {len(values)} entries for {len(labels)} {what}.{hint}")
    if not stated and out_of_order(labels):
        raise InputError(
            f"the numbered {what} do not ascend, so the order of a list is in doubt. "
            "Write a mapping."
        )
    refuse_other_order(values, labels)
    return dict(zip(labels, values))


def require_places(unplaced: Sequence[str], written: Any) -> None:
    """Refuse a list by state, or by successor, if the model's author gave some states no place."""
    if unplaced and has_list(written):
        raise InputError(
            f"the terminal state {quoted(unplaced[0])} has no key, so its place in a list is in "
            'doubt. Give the model a "states" list, with that state marked terminal, or write a '
            "mapping."
        )


def has_list(written: Any) -> bool:
    """Tell whether a value is a list by state, or holds a list at any depth."""
    if isinstance(written, Mapping):
        return any(map(has_list, written.values()))
    return is_list(written)


def refuse_records(
    rows: Any, states: Collection[str], second: Collection[Any], forms: str, shares: bool = False
) -> None:
    """Refuse lists, one for each state, that could be records: a few labels, and then a value.

    The labels are a state, one of `second`, and a successor, as far as the length allows. Rows of
    `shares` that each sum to 1 are a table, and so is a numpy array. `forms` is the way out.
    """
    if not isinstance(rows, list | tuple) or len(rows) != len(states) or len(states) < 2:
        return
    width = len(rows[0]) if isinstance(rows[0], list | tuple) else 0
    if not 2 <= width <= 4:
        return
    known = [set(map(_value, labels)) for labels in (states, second, states)[: width - 1]]
    records = []
    for row in rows:
        if not isinstance(row, list | tuple) or len(row) != width:
            return
        records.append(list(map(_value, row)))
        if not all(x in labels for x, labels in zip(records[-1], known)):
            return
    if len({tuple(record[:-1]) for record in records}) < len(rows):
        return
    values = {x for record in records for x in record}
    if values <= {0, 1} and width > 2:  # these are labels too often by chance
        return
    if not (shares and str not in map(type, values) and all(sum(x) == 1 for x in records)):
        raise InputError(
            f"each list could be a record that starts with a state, or a row of a table. {forms}."
        )


def refuse_dashes(entries: Collection[Any], states: Collection[str]) -> None:
    """Refuse a list of one-key mappings that, put together, have the states as their keys."""
    are_single = all(isinstance(x, Mapping) and len(x) == 1 for x in entries)
    if are_single and len(entries) > 1 and {str(key) for x in entries for key in x} == set(states):
        raise InputError(
            "the one key of each mapping in the list could be a state or an action. Write one "
            "mapping with the states as its keys: in YAML, without the dashes."
        )


def _value(written: Any) -> Any:
    """Return a number as a float, since a table of floats holds the label 1 as 1.0."""
    try:
        return float(written)
    except (TypeError, ValueError, OverflowError):
        return str(written)


def zero_elsewhere(written: Any, count: int, what: str) -> dict[str, Any]:
    """Return a mapping with up to `count` labels, which must not give the others an amount."""
    if isinstance(written, Choices):
        raise InputError(f"expected a mapping of {what}, found a {type(written).__name__}.")
    table = by_label(written, what)
    if type(written) is not dict and len(table) < count and _defaults_to_amount(written):
        raise InputError(
            "a defaultdict, or a mapping like it, has a default that may not be 0, but what a "
            "mapping omits is 0. Give every label an entry, or pass dict() of it."
        )
    return table


def _defaults_to_amount(written: Any) -> bool:
    """Tell this without a look-up, which could add a key to the user's mapping."""
    if isinstance(written, MappingProxyType):
        try:
            written = written.copy()  # of the mapping behind it
        except AttributeError:
            return False
    missing = getattr(type(written), "__missing__", None)
    if missing is ChainMap.__missing__:
        return any(map(_defaults_to_amount, written.maps))
    if missing not in (None, Counter.__missing__, defaultdict.__missing__):
        return True
    factory = getattr(written, "default_factory", None)
    return factory is not None and _holds_amount(factory())


def _holds_amount(value: Any) -> bool:
    if isinstance(value, Mapping):
        return _defaults_to_amount(value) or any(map(_holds_amount, value.values()))
    return any(map(_holds_amount, value)) if is_list(value) else bool(value)


def by_state(space: Space, written: Any, what: str) -> dict[str, Any]:
    """Return a mapping by state, or a list in state order, as a mapping. It holds `what`."""
    if is_list(written):
        return labelled(space.states, written, "states")
    return zero_elsewhere(written, len(space.states), f"states to {what}")


def read_numbers(space: Space, written: Any, what: str, reader: NumberReader) -> list[Fraction]:
    """Read one number for each state, with 0 for those omitted. Messages start with `what`."""
    numbers = [Fraction(0)] * len(space.states)
    try:
        for state, value in by_state(space, written, "numbers").items():
            if type(value) is not str and (isinstance(value, Mapping) or is_list(value)):
                raise InputError("give one number for each state.")
            s = space.find_state(state)
            try:
                numbers[s] = reader.number(value)
            except InputError as error:
                raise error.within(f"state {quoted(state)}") from None
    except InputError as error:
        raise error.within(what) from None
    return numbers
