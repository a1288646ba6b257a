"""Values that a user gives for each state: by label, or listed in the model's order."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from exactmdp.algebra.matrices import is_list, plain
from exactmdp.errors import InputError, quoted
from exactmdp.model.numbered import out_of_order
from exactmdp.model.space import Space, by_label, refuse_other_order
from exactmdp.model.validate.number_reader import NumberReader


def labelled(labels: Sequence[str], values: Any, what: str, stated: bool = False) -> dict[str, Any]:
    """Return a list as a mapping. Numbered labels must ascend, unless `stated` beside the list."""
    if len(values := plain(values)) != len(labels):
        raise InputError(f"a list has {len(values)} entries for {len(labels)} {what}.")
    if not stated and out_of_order(labels):
        raise InputError(
            f"the numbered {what} do not ascend, so the order of a list is in doubt. "
            "Write a mapping."
        )
    refuse_other_order(values, labels)
    return dict(zip(labels, values))


def zero_elsewhere(written: Any, count: int, what: str) -> dict[str, Any]:
    """Return a mapping with up to `count` labels, which must not give the others an amount."""
    table = by_label(written, what)
    if type(written) is not dict and len(table) < count and _defaults_to_amount(written):
        raise InputError(
            "a defaultdict has a default that is not 0, but what a mapping omits is 0. Give every "
            "label an entry, or pass dict() of it."
        )
    return table


def _defaults_to_amount(written: Any) -> bool:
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
