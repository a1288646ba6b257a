"""Whether the outer keys of a nested mapping are the states or the actions."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

from exactmdp.algebra.matrices import is_list
from exactmdp.errors import InputError, listed, option
from exactmdp.formats.infer.draft import Draft
from exactmdp.model.numbered import numbering, out_of_order, state_likeness
from exactmdp.model.validate.row_forms import is_positional, successors


def is_order(axes: Any, order: str) -> bool:
    """Tell whether some axes are given, and are these."""
    if axes is None:
        return False
    from exactmdp.formats.infer.axes import read_axes

    return read_axes(axes) == read_axes(order)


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
    rows = [row for choice in table.values() for row in choice.values()]
    lists = list(filter(is_positional, rows))
    actions = {*map(str, draft.actions)} if is_list(draft.actions) else set()
    listed_as_actions = axes is None and actions == table.keys() != inner.keys()
    if (listed_as_actions or axes is not None) and not is_order(axes, "SAS"):
        others = {*inner, *draft.flagged}  # the states, if the outer keys are the actions
        named = successors((x for x in rows if not is_positional(x)), going_on=True)
        # The option may be meant for another file, if labels show that this one is by state.
        if states not in (set(), others) or not (named or set()) <= others:
            return False
        if any(len(row) != len(others) for row in lists):
            if states or axes is None:
                return False
            raise InputError(
                f"with the axes {axes}, the states are {listed(inner)}, but a row has another "
                'length. Add a "states" list.'
            )
        if axes is not None and not is_order(axes, "ASS"):
            raise InputError("the axes of a nested mapping are SAS or ASS.")
        return True
    square = len(lists) == len(rows) == len(table) ** 2 and len(inner) == len(table) > 1
    if square and not states and not out_of_order(table):
        if axes is None and actions <= table.keys() and not _shows_states(table, inner, draft):
            raise InputError(
                f"the table is square, so the states could be {listed(table)} or {listed(inner)}. "
                f'Add a "states" list, or pass {option("axes", "SAS")} if the outer keys are the '
                f"states, and {option('axes', 'ASS')} if they are the actions."
            )
        draft.states = tuple(table)
    return False


def _shows_states(outer: Mapping[str, Any], inner: Mapping[str, Any], draft: Draft) -> bool:
    """Tell whether the labels, or another part of the model, show the outer keys to be states."""
    if outer.keys() == inner.keys() or state_likeness(outer) > state_likeness(inner):
        return True
    if numbering(outer) and state_likeness(outer) == 0 and list(inner) == [*"abcde"[: len(inner)]]:
        return True  # the paper's own notation
    named = [*draft.flagged]
    if isinstance(rewards := draft.rewards, Mapping):
        named += [x for x, r in rewards.items() if not (isinstance(r, Mapping) or is_list(r))]
    return any(str(label) in outer and str(label) not in inner for label in named)
