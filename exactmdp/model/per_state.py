"""Values that a user gives for each state: by label, or listed in the model's order."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from exactmdp.algebra.matrices import is_list, plain
from exactmdp.errors import InputError, quoted
from exactmdp.model.numbered import out_of_order
from exactmdp.model.space import Space, by_label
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
    return dict(zip(labels, values))


def by_state(space: Space, written: Any, what: str) -> dict[str, Any]:
    """Return a mapping by state, or a list in state order, as a mapping. It holds `what`."""
    if is_list(written):
        return labelled(space.states, written, "states")
    return by_label(written, f"states to {what}")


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
