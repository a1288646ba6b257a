"""Whether the outer keys of a nested mapping are the states or the actions."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

from exactmdp.algebra.matrices import is_list
from exactmdp.errors import InputError, listed, option
from exactmdp.formats.infer.draft import Draft
from exactmdp.model.numbered import numbering, state_likeness
from exactmdp.model.validate.row_forms import is_positional, successors


def is_order(axes: Any, *orders: str) -> bool:
    """Tell whether some axes are given, and are one of these."""
    if axes is None:
        return False
    from exactmdp.formats.infer.axes import read_axes

    return read_axes(axes) in map(read_axes, orders)


def is_by_action(table: dict[str, Any], draft: Draft, axes: Any) -> bool:
    """Tell whether the outer keys are actions. A table that reads both ways needs to be told."""
    states = set(draft.states or ())
    apart = bool(states and table) and states.isdisjoint(table)
    if table and all(is_list(value) and len(value) for value in table.values()):
        # Numbered actions share their labels with numbered states, but then their counts settle it.
        counted = states and numbering(table) and {*table, *draft.flagged} != states
        matrices = all(is_list(value[0]) for value in table.values())
        if matrices and (apart or counted or is_order(axes, "ASS")):
            return True
        raise InputError(
            f"the keys {listed(table)} each hold a list, so they could be states or actions. Put "
            'one matrix for each action under "matrices", or write state -> action -> row.'
        )
    if not table or not all(isinstance(value, Mapping) and value for value in table.values()):
        return False
    inner = dict.fromkeys(map(str, chain.from_iterable(table.values())))
    if apart:
        return states >= inner.keys()
    if states and draft.is_saved and draft.axes is None:
        return False  # a saved model is by state, whatever the option says of other files
    actions = {*map(str, draft.actions)} if is_list(draft.actions) else set()
    if is_order(axes, "SAS"):
        return False
    rows = [row for choice in table.values() for row in choice.values()]
    if not _reads_action_first(rows, {*inner, *draft.flagged}, states):
        # The axes may be meant for another file, if the labels show that this one is by state.
        is_shown = inner.keys().isdisjoint(table) and (states or not all(map(is_positional, rows)))
        if is_order(axes, "ASS") and not is_shown:
            raise InputError(
                f"with the axes {axes}, the states are {listed(inner)}, but a row has another "
                'length or leads elsewhere. List any others under "states" and "terminal". If the '
                "outer keys are the states, convert this file first, without those axes."
            )
        return False
    if axes is not None and not is_order(axes, "ASS"):
        raise InputError("the axes of a nested mapping are SAS or ASS.")
    if axes is not None or actions == table.keys() != inner.keys():
        return True
    is_square = len(inner) == len(table) > 1 and any(map(is_positional, rows))
    if is_square and not (states or actions - table.keys() or _shows_states(table, inner, draft)):
        raise InputError(
            f"the table is square, so the states could be {listed(table)} or {listed(inner)}. "
            f'Add a "states" list, or pass {option("axes", "SAS")} if the outer keys are the '
            f"states, and {option('axes', 'ASS')} if they are the actions."
        )
    return False


def _reads_action_first(rows: list[Any], states: set[str], declared: set[str]) -> bool:
    """Tell whether a table's rows fit the states that it has if its outer keys are actions."""
    return declared in (set(), states) and all(
        len(row) == len(states)
        if is_positional(row)
        else (successors([row], going_on=True) or set()) <= states
        for row in rows
    )


def _shows_states(outer: Mapping[str, Any], inner: Mapping[str, Any], draft: Draft) -> bool:
    """Tell whether the labels, or another part of the model, show the outer keys to be states."""
    if outer.keys() == inner.keys() or state_likeness(outer) == 2 > state_likeness(inner):
        return True
    if draft.unread:
        from exactmdp.formats.infer.unread_keys import hints_at_swap

        if hints_at_swap(draft.unread, outer.keys() - inner.keys(), inner.keys() - outer.keys()):
            return False
    if all(map(str.isdigit, outer)) and list(inner) == [*"abcde"[: len(inner)]]:
        return True  # the paper's own notation
    named = [*draft.flagged]
    if isinstance(rewards := draft.rewards, Mapping):
        named += [x for x, r in rewards.items() if not (isinstance(r, Mapping) or is_list(r))]
    return any(str(label) in outer and str(label) not in inner for label in named)
