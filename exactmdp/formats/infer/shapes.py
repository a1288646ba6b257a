"""Matrices, flat records and mappings by action, brought to state -> action -> row."""

from collections.abc import Iterable, Mapping
from itertools import chain, islice
from typing import Any

from exactmdp.algebra.matrices import is_list
from exactmdp.algebra.numbers import kind_of
from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.formats.infer.aliases import ACTION
from exactmdp.formats.infer.column_roles import EDGES, read_naming
from exactmdp.formats.infer.draft import Draft, labels_of
from exactmdp.formats.infer.nesting import is_by_action, is_order
from exactmdp.formats.infer.states import read_state_rewards, read_states, read_terminal, take_flags
from exactmdp.formats.options import Options, SharedAxes, lists_action_first
from exactmdp.model.numbered import out_of_order, state_likeness
from exactmdp.model.per_state import has_list, zero_elsewhere
from exactmdp.model.reward import refuse_square_list, refuse_square_rewards
from exactmdp.model.space import STAY, by_label, label_list, to_label, unknown
from exactmdp.model.validate.limits import MAX_PROBLEMS
from exactmdp.model.validate.lookalikes import refuse_wild_actions
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.row_forms import is_positional

_TWO_ORDERS = (
    'the "actions" list and the transitions order the actions differently, so a list of rewards '
    "is in doubt. Write state -> action -> reward."
)


def reshape(draft: Draft, options: Options, reader: NumberReader) -> None:
    """Rewrite a draft in place, as `Draft.finished` needs it."""
    if draft.axes is not None and options.get("axes") is not None:
        from exactmdp.formats.infer.axes import agreed_axes

        agreed_axes(draft.axes, options["axes"])
    read_states(draft, reader)
    read_terminal(draft)
    read_state_rewards(draft)
    if isinstance(draft.actions, list):
        draft.actions = [_name_of(x, draft) if isinstance(x, Mapping) else x for x in draft.actions]
    is_by_number = is_list(draft.state_rewards) and draft.states is None
    table = draft.transitions
    axes = options.get("axes") if draft.axes is None else draft.axes
    read_as = axes
    if draft.matrices is not None:
        _from_matrices(draft.matrices, draft, axes, reader)
        read_as = "ASS" if isinstance(draft.matrices, Mapping) else axes
    elif isinstance(table, Mapping):
        if is_by_action(by_label(table, "states to actions"), draft, axes):
            reader.assume(f"read {listed(map(to_label, table))} as actions, not states.")
            _from_matrices(table, draft, axes, reader)
            read_as = "ASS"
        else:
            _require_nesting(draft, "SAS", "state -> action -> row")
            take_flags(draft)
            _check_actions(draft)
            read_as = "SAS"
    elif isinstance(table, list | tuple) and not draft.is_stack and _is_flat(table, draft, options):
        _from_edges(table, draft, axes, options, reader)
        read_as = None
    elif is_list(table):
        _from_array(table, draft, axes, reader)
    else:
        raise InputError(
            f"expected the transitions as a mapping or a list, found {kind_of(table)}."
        )
    if is_by_number and out_of_order(map(str, draft.transitions)):
        raise InputError(
            "the numbered states do not ascend, so the order of the state rewards is in doubt. "
            'Add a "states" list, or write state -> reward.'
        )
    if isinstance(asked := options.get("axes"), SharedAxes) and read_as is not None:
        asked.is_obeyed |= is_order(asked, read_as)
    if draft.states is None and read_as and (read_as == "ASS" or is_order(axes, read_as)):
        _settle_states(draft)
    _check_offered(draft.offered, draft)
    if strangers := [x for x, flag in draft.flags.items() if not (flag or x in draft.transitions)]:
        if strangers[0] in (draft.states or ()):
            raise InputError(f"state {quoted(strangers[0])} is not terminal, but has no actions.")
        raise InputError(
            f"terminal: {unknown('state', strangers[0], draft.transitions)} A list of flags "
            'needs a "states" list.'
        )


def _settle_states(draft: Draft) -> None:
    """List the states, if the nesting is known and only the labels speak against it."""
    table = draft.transitions
    states, first = tuple(map(str, table)), next(iter(table.values()), None)
    if not isinstance(first, Mapping) or len(first) != len(states) or out_of_order(states):
        return
    if state_likeness(map(str, first)) > state_likeness(states) and {*draft.flagged} <= {*states}:
        rows = (row for x in table.values() if isinstance(x, Mapping) for row in x.values())
        draft.states = states if any(map(is_positional, rows)) else None


def _require_nesting(draft: Draft, axes: str, nesting: str) -> None:
    """Refuse the keys that describe an array, where they contradict a mapping."""
    if draft.axes is not None and not is_order(draft.axes, axes):
        raise InputError(
            f'"axes" contradicts these transitions, which are read as {nesting}. Put one '
            'matrix for each action under "matrices", and leave "axes" out.'
        )
    if draft.is_stack:
        raise InputError("with s_indices and a_indices, the transitions are one stack of rows.")


def _check_offered(offered: Mapping[Any, Any], draft: Draft) -> None:
    """Hold the table to any lists of each state's own actions."""
    for state, actions in offered.items():
        if not isinstance(choice := draft.transitions.get(str(state)), Mapping):
            continue
        said, given = [*map(str, actions if is_list(actions) else [actions])], [*map(str, choice)]
        if {*said} != {*given} and {*said, *given} != {STAY}:  # which a terminal state may list
            raise InputError(
                f"state {quoted(str(state))} lists the actions {listed(said)}, "
                f"but has transitions for {listed(given)}. Make them agree."
            )
        if said != given and len(given) > 1:
            if draft.has_reward_lists:
                raise InputError(_TWO_ORDERS)
            rows = dict(zip(given, choice.values()))
            draft.transitions[str(state)] = {action: rows[action] for action in said}


def _listed_actions(draft: Draft) -> Any:
    """Return the labels, if "actions" lists them. Hold the table to anything else that it says."""
    written, table = draft.actions, draft.transitions
    if is_list(written):
        return written
    choices = [x for x in table.values() if isinstance(x, Mapping)]
    used = set(map(str, chain.from_iterable(choices)))
    if not isinstance(written, Mapping):
        count = len(labels_of(written, "action"))
        if count not in (len(used), len(used - {STAY}), max(map(len, choices), default=0)):
            raise InputError(f'"actions" is {count}, but the model has {listed(sorted(used))}.')
        return None
    for label, x in by_label(written, "labels").items():
        if is_list(x) and label in table:
            _check_offered({label: x}, draft)
        elif not (label in used and isinstance(x, str) and x[:1].isalpha()):  # its description
            is_record = label in used and isinstance(x, Mapping)
            draft.unread_fields.append(("actions", x if is_record else {label: x}))
    described = [label for label, x in written.items() if not is_list(x)]
    return described if used - {STAY} <= {*map(str, described)} else None


def _name_of(record: Mapping[Any, Any], draft: Draft) -> Any:
    """Return the name in the record of an action. The draft keeps the other fields."""
    key = ACTION.keys(tuple(record)).get("name")
    draft.unread_fields.append(("actions", {k: x for k, x in record.items() if k != key}))
    return record.get(key)


def _check_actions(draft: Draft) -> None:
    """Hold the table to an "actions" list, which catches misspelt actions and gives their order."""
    if draft.actions is None or (written := _listed_actions(draft)) is None:
        return
    known = dict.fromkeys(label_list(written, "action"))
    table = draft.transitions
    usual: list[list[str]] = [[], [STAY], [*known]]
    unlike = [s for s, c in table.items() if isinstance(c, Mapping) and [*map(str, c)] not in usual]
    if draft.has_reward_lists and unlike:
        raise InputError(_TWO_ORDERS)
    problems = (
        f"state {quoted(state)}: {unknown('action', action, known)}"
        for state, choice in draft.transitions.items()
        if isinstance(choice, Mapping)
        for action in map(to_label, choice)
        if action not in known and (action != STAY or len(choice) > 1)
    )
    if first := list(islice(problems, MAX_PROBLEMS)):
        raise InputError(*first)
    rank = dict(zip(known, range(len(known))))
    draft.transitions = table | {
        s: dict(sorted(table[s].items(), key=lambda item: rank.get(to_label(item[0]), len(rank))))
        for s in unlike
    }


def _is_flat(table: Any, draft: Draft, options: Options) -> bool:
    """Tell flat records from arrays. A square list of lists is one action's matrix."""
    if not table or isinstance(table[0], Mapping):
        return True
    first = table[0]
    if not isinstance(first, list | tuple) or any(map(is_list, first)) or not 4 <= len(first) <= 6:
        return False
    is_square = all(is_list(row) and len(row) == len(table) for row in table)
    has_words = any(isinstance(x, str) and x[:1].isalpha() for x in first)
    if has_words or not is_square or read_naming(options.get("columns"), EDGES).by_position:
        return True
    # As a matrix, such records would have rows that miss 1, and be refused for that.
    if options.get("normalize") and draft.states is None:
        raise InputError(
            "the lists could be records or one square matrix. For records, pass "
            f"{option('columns', ','.join(map(str, EDGES.orders[len(first)])))}. For a matrix, "
            "put it in a list of its own."
        )
    return False


def _from_edges(
    table: Any, draft: Draft, axes: Any, options: Options, reader: NumberReader
) -> None:
    """Read flat records. If the action is said to come first, so it might in the rewards."""
    from exactmdp.formats.infer.edges import add_edges

    written = draft.rewards
    add_edges(table, draft, options, reader)
    draft.is_edge_list = True
    draft.action_first = is_order(axes, "ASS", "ATS") or lists_action_first(options)
    if draft.action_first and written is not None:
        actions = {*map(str, chain.from_iterable(draft.transitions.values()))} - {STAY}
        _check_rewards(actions, draft.transitions, draft)
        if len(actions) == len(draft.transitions):
            refuse_square_list(written, len(actions))
    _check_actions(draft)


def _from_array(array: Any, draft: Draft, axes: Any, reader: NumberReader) -> None:
    from exactmdp.formats.infer.arrays import add_arrays

    is_dense = isinstance(array, list | tuple) or bool(getattr(array, "strides", None))
    draft.action_first = not draft.is_stack and is_order(axes, "ASS", "ATS")
    if draft.action_first and is_dense and isinstance(draft.rewards, Mapping | list | tuple):
        first: Any = next(iter(array), ())
        if is_list(first) and not hasattr(first, "tocsr") and any(map(is_list, first)):
            actions = labels_of(len(array) if draft.actions is None else draft.actions, "action")
            _check_rewards(actions, first, draft)
    if draft.minimize:
        from exactmdp.formats.infer.infinite_costs import with_barred

        draft.rewards = with_barred(draft.rewards)
    add_arrays(array, draft, axes, reader)


def _from_matrices(matrices: Any, draft: Draft, axes: Any, reader: NumberReader) -> None:
    """Turn action -> matrix, or action -> state -> row, inside out."""
    if not isinstance(matrices, Mapping):
        _require_action_first(axes, "ASS", "ATS")
        _from_array(matrices, draft, axes or "ASS", reader)
        return
    _require_nesting(draft, "ASS", "action -> matrix")
    sizes = {len(x) for x in matrices.values() if is_list(x) or isinstance(x, Mapping)}
    could_apply = sizes == {len(matrices)} and {*(draft.states or ())} <= {*map(str, matrices)}
    if could_apply or is_order(axes, "ATS"):
        _require_action_first(axes, "ASS")
    matrices = by_label(matrices, "actions to matrices")
    draft.action_first = True
    refuse_square_list(draft.rewards, len(matrices))
    if draft.states is None and len(matrices) not in {1, *sizes}:
        _refuse_paid_matrices(draft.rewards, matrices)
    _check_rewards(matrices, next(iter(matrices.values()), ()), draft)
    if not is_list(draft.actions):
        refuse_wild_actions({"": matrices}, 'list the actions under "actions"')
    if not any(isinstance(matrix, Mapping) for matrix in matrices.values()):
        order = labels_of(tuple(matrices) if draft.actions is None else draft.actions, "action")
        if set(order) != set(matrices):
            raise InputError(f"the actions are {listed(order)}, but not so the matrices.")
        if draft.has_reward_lists and draft.actions is None and out_of_order(order):
            raise InputError(
                f"the numbered actions do not ascend ({listed(order)}), so a list of rewards "
                'is in doubt. Add an "actions" list.'
            )
        draft.actions = order
        _from_array([matrices[action] for action in order], draft, "ASS", reader)
        return
    table: dict[str, dict[str, Any]] = {}
    size = len({*map(str, chain(*(x for x in matrices.values() if isinstance(x, Mapping))))})
    for action, matrix in matrices.items():
        rows = zero_elsewhere(matrix, size, f"states to rows under {quoted(action)}")
        for state, row in rows.items():
            table.setdefault(state, {})[action] = row
    if draft.states is None:
        _refuse_mixed_orders(matrices, table, {0: draft.rewards, 1: draft.features})
    draft.transitions = table
    _check_actions(draft)


def _require_action_first(axes: Any, *orders: str) -> None:
    """Refuse any other axes for one matrix for each action."""
    if axes is not None and not is_order(axes, *orders):
        raise InputError(
            f'{option("axes", str(axes))} contradicts "matrices", which are read as action -> '
            "state -> row. If it is meant for another file, convert that file first. If it is "
            'meant for this one, write one array under "transitions".'
        )


def _refuse_paid_matrices(paid: Any, matrices: Mapping[str, Any]) -> None:
    """Refuse one amount under each key of the matrices, where the states are only counted."""
    if (
        isinstance(paid, dict)
        and {*map(str, paid)} == matrices.keys()
        and all(map(is_list, matrices.values()))
        and not any(is_list(x) or isinstance(x, Mapping) for x in paid.values())
    ):
        raise InputError(
            "the rewards have the keys of the matrices, so they could be by action. If they are by "
            'state, list the "states". If not, write records with "state", "action" and "reward".'
        )


def _check_rewards(actions: Iterable[str], matrix: Any, draft: Draft) -> None:
    """Hold the model's own reward to one reading, before its -inf entries remove any action."""
    states = draft.states or (range(len(matrix)) if is_list(matrix) else matrix)
    if isinstance(states, Iterable) and not draft.has_reward_records:
        refuse_square_rewards(draft.rewards, [*map(str, states)], {*actions}, draft.flagged)


def _refuse_mixed_orders(matrices: Mapping[str, Any], table: dict[str, Any], rewards: Any) -> None:
    """Refuse lists in state order, unless the actions agree on that order."""
    rows = chain.from_iterable(map(dict.values, table.values()))
    if not (has_list(rewards) or any(map(is_positional, rows))):
        return
    position = dict(zip(table, range(len(table))))
    orders = [[position[to_label(state)] for state in matrix] for matrix in matrices.values()]
    if max(map(len, orders)) < len(table) or any(order != sorted(order) for order in orders):
        raise InputError(
            "the actions do not give the states in one order, so the order of a list is in doubt. "
            'Add a "states" list.'
        )
