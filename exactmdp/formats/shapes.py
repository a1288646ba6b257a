"""The other shapes that a model's parts may take, brought to state -> action -> row."""

from collections.abc import Mapping
from itertools import chain, islice
from typing import Any

from exactmdp.algebra.matrices import is_list
from exactmdp.algebra.numbers import kind_of
from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.formats.nesting import is_by_action, is_order
from exactmdp.formats.options import Options
from exactmdp.formats.schema import Parts, is_records
from exactmdp.formats.unread_keys import refuse_unread
from exactmdp.model.names import (
    NAMES,
    folded,
    out_of_order,
    refuse_near_misses,
    roles,
    to_flag,
)
from exactmdp.model.space import STAY, by_label, label_list, to_label, unknown
from exactmdp.model.validate.limits import MAX_PROBLEMS, MAX_STATES, require_at_most
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.rows import has_outcomes


def reshape(parts: Parts, options: Options, reading: NumberReader) -> None:
    """Rewrite the parts in place, as `Kernel.read` takes them."""
    if "axes" in parts and options.get("axes") is not None:
        from exactmdp.formats.infer.axes import agreed_axes

        agreed_axes(parts["axes"], options["axes"])
    _read_states(parts, reading)
    _read_terminal(parts)
    if "state_rewards" in parts:
        set_rewards(parts, _by_state(parts.pop("state_rewards"), parts))
    table = parts.get("transitions")
    axes = parts.get("axes", options.get("axes"))
    if isinstance(table, Mapping) and is_by_action(
        by_label(table, "states to actions"), parts, axes
    ):
        reading.assume(f"read {listed(map(to_label, table))} as actions, not states.")
        parts["matrices"] = parts.pop("transitions")
    if "matrices" in parts:
        _from_matrices(parts, axes, reading)
    elif isinstance(table, Mapping):
        _require_nesting(parts, "SAS", "state -> action -> row")
        _take_flags(parts)
        _check_actions(parts, reading)
    elif isinstance(table, list | tuple) and "s_indices" not in parts and _is_records(table):
        from exactmdp.formats.edges import add_records

        add_records(table, parts, options, reading)
        _check_actions(parts, reading)
    elif is_list(table):
        from exactmdp.formats.arrays import add_arrays

        add_arrays(table, parts, axes, reading)
    else:
        raise InputError(
            f"expected the transitions as a mapping or a list, found {kind_of(table)}."
        )
    _check_offered(parts.get("offered", {}), parts["transitions"])


def _require_nesting(parts: Parts, axes: str, nesting: str) -> None:
    """Refuse the keys that describe an array, where they contradict a mapping."""
    if "axes" in parts and not is_order(parts["axes"], axes):
        raise InputError(
            f'"axes" contradicts these transitions, which are read as {nesting}. Put one '
            'matrix for each action under "matrices", and leave "axes" out.'
        )
    if parts.keys() & {"s_indices", "a_indices"}:
        raise InputError("with s_indices and a_indices, the transitions are one stack of rows.")


def set_rewards(parts: Parts, rewards: Any) -> None:
    """Give the model a reward, unless it has one from another place."""
    if parts.get("rewards") is not None:
        raise InputError("rewards are given in two places. Keep one.")
    parts["rewards"] = rewards


def _by_state(values: Any, parts: Parts) -> Any:
    if not is_list(values):
        return values
    states = parts.get("states") or range(len(values))
    if len(states) != len(values):
        raise InputError(f"there are {len(values)} state rewards for {len(states)} states.")
    return dict(zip(states, values))


def labels_of(written: Any, what: str) -> tuple[str, ...]:
    """Read a list of labels, or their number n, which stands for 0 to n - 1."""
    if is_list(written) or isinstance(written, range):
        return label_list(written, what)
    count = to_label(written) if isinstance(written, str) or hasattr(written, "__index__") else ""
    if not (count.isascii() and count.isdigit()):
        raise InputError(f"expected a list of {what}s, found {kind_of(written)}.")
    require_at_most(int(count[:12]), MAX_STATES, f"{what}s")
    return tuple(map(str, range(int(count))))


def _read_states(parts: Parts, reading: NumberReader) -> None:
    """Read the states, which may be records with a name, a terminal flag, a reward and actions."""
    written = parts.get("states")
    if written is None:
        return
    if not (isinstance(written, list) and any(isinstance(item, dict) for item in written)):
        parts["states"] = labels_of(written, "state")
        return
    ignored: dict[str, None] = {}
    states = _named_records(written, "state", ignored)
    parts["states"] = tuple(states)
    for state, flag in _field(states, "terminal").items():
        _flag(parts, state, to_flag(flag))
    if rewards := _field(states, "reward"):
        set_rewards(parts, rewards)
    table = _field(states, "actions")
    if not parts.keys() & {"transitions", "matrices"}:
        _nest_actions(table, parts, ignored)
    elif any(isinstance(choice, Mapping) or is_records(choice) for choice in table.values()):
        raise InputError("transitions are given in two places. Keep one.")
    elif table:
        parts["offered"] = table
    if ignored:
        reading.remarks.append(f"ignored the fields {listed(ignored)} of the states.")


def _named_records(items: list[Any], level: str, ignored: dict[str, None]) -> dict[str, Parts]:
    """Return each record's fields by role, under its name. Other fields are added to `ignored`."""
    names, records = [], []
    for number, item in enumerate(items, 1):
        try:
            record = by_label(item, "fields") if isinstance(item, dict) else {"name": item}
            keys = roles(tuple(record), level)
            if "name" not in keys:
                raise InputError(f'it has no "name" among {listed(record)}.')
            names.append(to_label(record[keys["name"]]))
            others = {key: value for key, value in record.items() if key not in keys.values()}
            if others.keys() - ignored.keys():
                refuse_near_misses(others, level, ())
            refuse_unread(others, discount="")
        except InputError as error:
            raise error.within(f"{level}s: item {number}") from None
        records.append({role: record[key] for role, key in keys.items()})
        ignored.update(dict.fromkeys(others))
    return dict(zip(label_list(names, level), records))


def _field(records: dict[str, Parts], role: str) -> dict[str, Any]:
    return {name: record[role] for name, record in records.items() if record.get(role) is not None}


def _nest_actions(table: dict[str, Any], parts: Parts, ignored: dict[str, None]) -> None:
    """Take the transitions from each state's actions, which are a mapping or records."""
    if not table:
        raise InputError('there are no "transitions", and no state has "actions".')
    rewards = {}
    for state, choice in table.items():
        if isinstance(choice, list):
            try:
                actions = _named_records(choice, "action", ignored)
            except InputError as error:
                raise error.within(f"state {quoted(state)}") from None
            table[state] = {action: record.get("outcomes") for action, record in actions.items()}
            if paid := _field(actions, "reward"):
                rewards[state] = paid
    parts["transitions"], parts["axes"] = table, "SAS"
    if rewards:
        set_rewards(parts, rewards)


def _flag(parts: Parts, state: str, flag: bool) -> None:
    """Record whether a state is terminal. Every place that says so must agree."""
    if parts.setdefault("flags", {}).setdefault(state, flag) != flag:
        raise InputError(f"state {quoted(state)} is marked both terminal and not. Keep one.")


def _read_terminal(parts: Parts) -> None:
    """Read the terminal states: a list, one label, state -> flag, or true and false by state."""
    written = parts.get("terminal", ())
    written = written.tolist() if hasattr(written, "tolist") else written
    try:
        if isinstance(written, Mapping):
            flags = {state: _is_set(flag) for state, flag in by_label(written, "flags").items()}
        elif is_list(written) and written and _is_mask(written, parts):
            states = parts.get("states") or _numbered(parts, len(written))
            if len(states) != len(written):
                raise InputError(f"there are {len(written)} flags for {len(states)} states.")
            flags = dict(zip(map(to_label, states), map(to_flag, written)))
        else:
            labels = [written] if isinstance(written, str | int) else written
            flags = dict.fromkeys(label_list(labels, "state"), True)
    except InputError as error:
        raise error.within("terminal") from None
    for state, flag in flags.items():
        _flag(parts, state, flag)
    parts["terminal"] = [state for state, flag in parts.get("flags", {}).items() if flag]


def _is_mask(flags: Any, parts: Parts) -> bool:
    """Tell true and false, which YAML leaves as text, from states with those names."""
    words = {str(flag) for flag in flags}
    table = parts.get("transitions")
    labels = parts.get("states") or (table if isinstance(table, Mapping) else ())
    return {word.lower() for word in words} <= {"true", "false"} and words.isdisjoint(labels)


def _is_set(flag: Any) -> bool:
    if str(flag).casefold() not in ("true", "false", "yes", "no"):
        raise InputError(f"expected true or false, found {kind_of(flag)}. Rewards go elsewhere.")
    return to_flag(flag)


def _numbered(parts: Parts, count: int) -> range:
    if isinstance(parts.get("transitions"), Mapping):
        raise InputError('a list of flags needs a "states" list. Or list the terminal states.')
    return range(count)


def _take_flags(parts: Parts) -> None:
    """Read a "terminal": true that stands among a state's actions."""
    table = parts["transitions"] = dict(by_label(parts["transitions"], "states to actions"))
    choices = {state: choice for state, choice in table.items() if isinstance(choice, Mapping)}
    actions = set(chain.from_iterable(choices.values()))
    names = {a for a in actions if NAMES["state"].get(folded(str(a))) == "terminal"}
    for state, choice in choices.items() if names else ():
        for name in names.intersection(choice):
            if isinstance(choice[name], bool | str):
                table[state] = {a: row for a, row in table[state].items() if a != name}
                _flag(parts, state, to_flag(choice[name]))
    flags = parts.get("flags", {})
    for state, flag in flags.items():
        if not flag and isinstance(table.get(state), Mapping) and not table[state]:
            raise InputError(f"state {quoted(state)} is not terminal, but has no actions.")
    parts["terminal"] = [state for state, flag in flags.items() if flag]


def _check_offered(offered: Mapping[Any, Any], table: Mapping[str, Any]) -> None:
    """Hold the table to any lists of each state's own actions."""
    for state, actions in offered.items():
        choice = table.get(str(state))
        if not (is_list(actions) and isinstance(choice, Mapping)):
            continue
        if {*map(str, actions)} - {STAY} != {*map(str, choice)} - {STAY}:
            raise InputError(
                f"state {quoted(str(state))} lists the actions {listed(map(str, actions))}, "
                f"but has transitions for {listed(map(str, choice))}. Make them agree."
            )


def _check_actions(parts: Parts, reading: NumberReader) -> None:
    """Hold the table to an "actions" list, which catches misspelt actions and gives their order."""
    written = parts.get("actions")
    if written is None:
        return
    if not is_list(written) or not all(isinstance(action, str | int) for action in written):
        refuse_unread({"actions": written}, discount="")
        if isinstance(written, Mapping):
            _check_offered(written, parts["transitions"])
        reading.remarks.append('ignored "actions": the transitions give each state\'s actions.')
        return
    known = dict.fromkeys(label_list(written, "action"))
    table = parts["transitions"]
    usual: list[list[str]] = [[], [STAY], [*known]]
    unlike = [s for s, c in table.items() if isinstance(c, Mapping) and [*map(str, c)] not in usual]
    rewards = parts.get("rewards", ())
    positional = is_list(rewards) and any(map(is_list, rewards))
    if positional and unlike:
        raise InputError(
            'the "actions" list and the transitions order the actions differently, so a list of '
            "rewards is in doubt. Write state -> action -> reward."
        )
    problems = (
        f"state {quoted(state)}: {unknown('action', action, known)}"
        for state, choice in parts["transitions"].items()
        if isinstance(choice, Mapping)
        for action in map(to_label, choice)
        if action not in known and action != STAY
    )
    if first := list(islice(problems, MAX_PROBLEMS)):
        raise InputError(*first)
    rank = dict(zip(known, range(len(known))))
    parts["transitions"] = table | {
        s: dict(sorted(table[s].items(), key=lambda item: rank.get(to_label(item[0]), len(rank))))
        for s in unlike
    }


def _is_records(table: Any) -> bool:
    """Tell flat records from arrays. A square list of lists is one action's matrix."""
    if not table or isinstance(table[0], Mapping):
        return True
    first = table[0]
    flat = isinstance(first, list | tuple) and not any(map(is_list, first))
    return flat and 4 <= len(first) <= 6 and not _is_square(table)


def _is_square(table: Any) -> bool:
    if not all(is_list(row) and len(row) == len(table) for row in table):
        return False
    return not any(isinstance(x, str) and x[:1].isalpha() for x in table[0])


def _from_matrices(parts: Parts, axes: Any, reading: NumberReader) -> None:
    """Turn action -> matrix, or action -> state -> row, inside out."""
    matrices = parts.pop("matrices")
    if isinstance(matrices, Mapping):
        _require_nesting(parts, "ASS", "action -> matrix")
        sizes = {len(x) for x in matrices.values() if is_list(x) or isinstance(x, Mapping)}
        could_apply = sizes == {len(matrices)} and parts.get("states") is None
        if (
            axes is not None
            and not is_order(axes, "ASS")
            and (could_apply or is_order(axes, "ATS"))
        ):
            raise InputError(
                f'{option("axes", str(axes))} contradicts "matrices", which are read as action -> '
                "state -> row. Leave it out, or write the matrices as one list."
            )
        axes = None
        matrices = by_label(matrices, "actions to matrices")
        if not any(isinstance(matrix, Mapping) for matrix in matrices.values()):
            order = labels_of(parts.get("actions", tuple(matrices)), "action")
            if set(order) != set(matrices):
                raise InputError(f"the actions are {listed(order)}, but not so the matrices.")
            rewards = parts.get("rewards", ())
            by_action = is_list(rewards) and any(map(is_list, rewards))
            if by_action and "actions" not in parts and out_of_order(order):
                raise InputError(
                    f"the numbered actions do not ascend ({listed(order)}), so a list of rewards "
                    'is in doubt. Add an "actions" list.'
                )
            parts["actions"], matrices = order, [matrices[action] for action in order]
    if not isinstance(matrices, Mapping):
        from exactmdp.formats.arrays import add_arrays

        add_arrays(matrices, parts, axes or "ASS", reading)
        return
    table: dict[str, dict[str, Any]] = {}
    for action, matrix in matrices.items():
        for state, row in by_label(matrix, f"states to rows under {quoted(action)}").items():
            table.setdefault(state, {})[action] = row
    if parts.get("states") is None:
        _refuse_mixed_orders(matrices, table, parts.get("rewards"))
    parts["transitions"] = table
    _check_actions(parts, reading)


def _has_list(value: Any) -> bool:
    return any(map(_has_list, value.values())) if isinstance(value, Mapping) else is_list(value)


def _refuse_mixed_orders(matrices: Mapping[str, Any], table: dict[str, Any], rewards: Any) -> None:
    """Refuse lists in state order, unless the actions agree on that order."""
    rows = chain.from_iterable(map(dict.values, table.values()))
    if not (_has_list(rewards) or any(is_list(row) and not has_outcomes(row) for row in rows)):
        return
    position = dict(zip(table, range(len(table))))
    orders = [[position[to_label(state)] for state in matrix] for matrix in matrices.values()]
    if max(map(len, orders)) < len(table) or any(order != sorted(order) for order in orders):
        raise InputError(
            "the actions do not give the states in one order, so the order of a list is in doubt. "
            'Add a "states" list.'
        )
