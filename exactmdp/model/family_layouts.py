"""How a table of tasks or features is laid out. One that has a second reading is refused."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

from exactmdp.algebra.matrices import is_list, plain, refuse_other_order
from exactmdp.algebra.numbers import to_fraction
from exactmdp.errors import InputError, listed, quoted
from exactmdp.model.family_names import (
    STATE_COLUMN,
    refuse_family_keys,
    refuse_known_names,
    wrapping,
)
from exactmdp.model.per_state import labelled, refuse_records
from exactmdp.model.reward import Reward
from exactmdp.model.space import STAY, Space, unknown
from exactmdp.model.validate.vocabulary import folded

_KEYS = {
    "task": ("observed", "unexplained", "terminal_reward", "objective", "paid_once"),
    "feature": ("base", "weights", "terminal_reward"),
}
_END_OF_RANGE = re.compile("w?(lo|low|hi|high|min|max)s?")
_ALL_FEATURES = re.compile(
    "(phi|\u03c6|feat(ure)?)(s|matrix|array|map|table|vectors?)?|.*feat(ure)?s.*"
)


def family_parts(written: Any, what: str, space: Space) -> dict[str, Any]:
    """Return the keys of a file's data, or take a bare table as the tasks or the features."""
    main, optional = f"{what}s", _KEYS[what]
    if isinstance(written, str | os.PathLike):
        raise InputError(f"expected the {main} themselves. exactmdp.load_{main} reads a file.")
    if isinstance(written, Reward):
        raise InputError(f"expected {main}, found one reward. Give a mapping of names to rewards.")
    if hasattr(written, "iloc"):
        raise InputError(
            f"a pandas object could have the {main} along either axis. If each column is a "
            f'{what} and the index holds the states, pass {{"{main}": frame.to_dict()}}.'
        )
    if hasattr(written, "tocsr"):  # scipy's dictionary of keys is a mapping too
        written = written.tocsr()
    if not isinstance(written, Mapping):
        return {main: written}
    keys = [str(key) for key in written]
    if main in keys:
        if strange := [key for key in keys if key not in (main, *optional)]:
            known = unknown("key", strange[0], optional)
            raise InputError(f"beside {quoted(main)}: {known}", f"{quoted(main)}: {wrapping(what)}")
        _refuse_state_column(written[main], what, space)
        return dict(written)
    _refuse_state_column(written, what, space)
    axes = [getattr(entry, "ndim", 0) for entry in written.values()]
    for key, entry, own in zip(keys, written.values(), axes):
        stands_out = own > 1 and axes.count(1) == len(axes) - 1  # the one matrix among vectors
        is_suspect = what == "feature" and (stands_out or _ALL_FEATURES.fullmatch(folded(key)))
        if (len(keys) == 1 or is_suspect) and _could_be_all(entry, what, space):
            axis = "last" if what == "feature" else "first"
            raise InputError(
                f"{quoted(key)} could be one {what} or all of them. If it is all, name it "
                f'"{main}". If it is one, put it under the key "{main}" or, in a .npz file, name '
                f"it {main} and add a {axis} axis of length 1."
            )
    refuse_family_keys(keys, what)
    if what == "feature":
        _refuse_bounds(written)
    plain = {x for x, r in written.items() if is_own_goal(x, r) or _pays_at_end(x, r, space)}
    refuse_known_names((str(x) for x in written if x not in plain), what)
    return {main: written}


def _refuse_bounds(features: Mapping[Any, Any]) -> None:
    """Refuse two lists that are named and sized like the ends of the other features' weights."""
    sized = (str(x) for x, y in features.items() if is_list(y) and len(y) == len(features) - 2)
    if len(ends := [x for x in sized if _END_OF_RANGE.fullmatch(folded(x))]) > 1:
        raise InputError(
            f"{listed(ends)} could be features, or bound the weights. {wrapping('feature')}"
        )


def _refuse_state_column(table: Any, what: str, space: Space) -> None:
    """Refuse a table that is stored by column, whose row numbers would be taken for states."""
    for key, entry in table.items() if isinstance(table, Mapping) else ():
        if STATE_COLUMN.fullmatch(folded(str(key))) and not is_own_goal(key, entry):
            cells = {str(cell).removesuffix(".0") for cell in cells_of(entry)}
            if cells and cells <= space.index.keys():
                raise InputError(
                    f"{quoted(str(key))} could be a {what}, or the order of the states in the "
                    f"others. If it is a {what}, rename it. Otherwise write {what} -> state -> "
                    f"reward, or a CSV file with the columns {what},state,reward."
                )


def is_own_goal(name: Any, reward: Any) -> bool:
    """Tell a reward that pays only at the state that it is named after."""
    return isinstance(reward, Mapping) and len(reward) == 1 and str(*reward) == str(name)


def _pays_at_end(name: Any, reward: Any, space: Space) -> bool:
    """Tell a reward by state that is called source or target from a column of an edge list."""
    if folded(str(name)) not in ("source", "target") or not isinstance(reward, Mapping):
        return False
    try:
        for amount in reward.values():
            to_fraction(amount)
    except InputError:
        return False
    cells = {str(amount).removesuffix(".0") for amount in reward.values()}
    could_be_column = len(reward) > 1 and not cells <= {"0", "1"} and cells <= space.index.keys()
    return bool(reward) and not could_be_column and all(str(x) in space.index for x in reward)


def is_by_state(table: Any, space: Space) -> bool:
    """Tell whether a bare table could have the states first and the names second."""
    if not isinstance(table, Mapping) or not _lists_states(list(table), space):
        return False
    return len(table) > 1 and not all(
        isinstance(r, Reward) or is_list(r) or is_own_goal(x, r) for x, r in table.items()
    )


def _could_be_all(entry: Any, what: str, space: Space) -> bool:
    """Tell whether a reward also reads as all the features by state, or as a list of tasks."""
    if what == "feature" and any(map(is_list, cells_of(entry))):
        return True
    return is_list(entry) and all(
        set(map(str, x)) <= space.index.keys()
        if isinstance(x, Mapping)
        else is_list(x) and len(x) in (len(space.states), len(space.written_states))
        for x in entry
    )


def cells_of(entry: Any) -> Iterable[Any]:
    return entry.values() if isinstance(entry, Mapping) else entry if is_list(entry) else ()


def _lists_states(entry: Any, space: Space) -> bool:
    return set(map(str, cells_of(entry))) in ({*space.states}, {*space.written_states})


def by_transition(space: Space, written: Any) -> Any:
    """Label an array with three axes, which are the state, the action and the next state."""
    if getattr(written, "ndim", 0) != 3:
        return written
    n, actions = len(space.states), {*space.actions} - {(STAY,)} or {(STAY,)}
    if len(actions) > 1 or written.shape != (n, len(labels := min(actions)), n) or len(labels) == n:
        raise InputError(
            f"the axes of an array of shape {written.shape} are in doubt here. Write state -> "
            "action -> next state -> reward."
        )
    by_state = labelled(space.states, written, "states")
    return {state: labelled(labels, rows, "actions") for state, rows in by_state.items()}


def by_feature(written: Any, space: Space) -> Any:
    """Split an array along its last axis, or a list with one list of numbers for each state."""
    states, own = len(space.states), len(space.written_states)
    by_name = isinstance(written, Mapping) and len(written) > 1
    if by_name and _lists_states(list(written), space) and all(map(is_list, written.values())):
        raise InputError(
            "the keys are the states, so each list could be a feature, or the features of a state. "
            "Write feature -> state -> reward."
        )
    if not is_list(written):
        return written
    if all(isinstance(item, Mapping) for item in written):
        keys = {tuple(map(str, item)) for item in written if not isinstance(item, Reward)}
        is_numbered = len(keys) == 1 and all(x.isdigit() for x in min(keys))
        if is_numbered and 1 < len(written) in (states, own):
            raise InputError(
                "each mapping could be a feature, or the features of a state. Write feature -> "
                'state -> reward, under the key "features".'
            )
        return written
    if getattr(written, "ndim", 0) < 2:
        refuse_other_order(written, space.states)
        for line in written:
            refuse_other_order(line)
        lengths = {len(line) if is_list(line) else states for line in written}
        if len(written) == states and len(lengths) == 1 and not lengths & {states, own}:
            columns = list(map(list, zip(*written)))
            if not any(is_list(entry) for column in columns for entry in column):
                forms = "Write feature -> state -> reward, or give a numpy array"
                if len(columns) == 2 and any(isinstance(line, tuple) for line in written):
                    refuse_records(written, space.states, (), forms)
                return columns
        raise InputError(
            "nested lists could have the features first or last. Give name -> reward, or a numpy "
            "array whose last axis is the features."
        )
    return plain(written).transpose(-1, *range(written.ndim - 1))
