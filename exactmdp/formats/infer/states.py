"""The states of a model, as labels or as records, and the ways to mark the terminal ones."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

from exactmdp.algebra.matrices import is_list
from exactmdp.algebra.numbers import kind_of
from exactmdp.errors import InputError, listed, quoted
from exactmdp.formats.documents import is_records
from exactmdp.formats.infer.aliases import ACTION, STATE
from exactmdp.formats.infer.draft import Draft, labels_of
from exactmdp.formats.infer.locales import read_flag
from exactmdp.formats.infer.nesting import is_order
from exactmdp.model.space import by_label, label_list, to_label
from exactmdp.model.validate.number_reader import NumberReader


def read_states(draft: Draft, reader: NumberReader) -> None:
    """Read the states, which may be records with a name, a terminal flag, a reward and actions."""
    written = draft.states
    if written is None:
        return
    if not (isinstance(written, list) and any(isinstance(item, dict) for item in written)):
        draft.states = labels_of(written, "state")
        return
    states = _named_records(written, "state", draft)
    draft.states = tuple(states)
    for state, flag in _field(states, "terminal").items():
        draft.flag(state, read_flag(flag))
    if rewards := _field(states, "reward"):
        draft.set_rewards(rewards)
    table = _field(states, "actions")
    if draft.transitions is None and draft.matrices is None:
        _nest_actions(table, draft)
    elif any(isinstance(choice, Mapping) or is_records(choice) for choice in table.values()):
        raise InputError("transitions are given in two places. Keep one.")
    elif table:
        draft.offered = table
    if ignored := dict.fromkeys(key for _, fields in draft.unread_fields for key in fields):
        reader.remarks.append(f"ignored the fields {listed(ignored)} of the states.")


def _named_records(items: list[Any], level: str, draft: Draft) -> dict[str, dict[str, Any]]:
    """Return each record's fields by role, under its name. The draft keeps the other fields."""
    vocabulary = STATE if level == "state" else ACTION
    names, records = [], []
    seen: set[str] = set()
    for number, item in enumerate(items, 1):
        try:
            record = by_label(item, "fields") if isinstance(item, dict) else {"name": item}
            keys = vocabulary.keys(tuple(record))
            if "name" not in keys:
                raise InputError(f'it has no "name" among {listed(record)}.')
            names.append(to_label(record[keys["name"]]))
            others = {key: value for key, value in record.items() if key not in keys.values()}
            if others.keys() - seen:
                vocabulary.refuse_near_misses(others, vocabulary.roles)
        except InputError as error:
            raise error.within(f"{level}s: item {number}") from None
        records.append({role: record[key] for role, key in keys.items()})
        if others:
            seen.update(others)
            draft.unread_fields.append((f"{level} {quoted(names[-1])}", others))
    return dict(zip(label_list(names, level), records))


def _field(records: dict[str, dict[str, Any]], role: str) -> dict[str, Any]:
    return {name: record[role] for name, record in records.items() if record.get(role) is not None}


def _nest_actions(table: dict[str, Any], draft: Draft) -> None:
    """Take the transitions from each state's actions, which are a mapping or records."""
    if not table:
        raise InputError('there are no "transitions", and no state has "actions".')
    if draft.axes is not None and not is_order(draft.axes, "SAS"):
        raise InputError('"axes" contradicts the states, which hold their "actions". Delete it.')
    rewards = {}
    for state, choice in table.items():
        if isinstance(choice, list):
            try:
                actions = _named_records(choice, "action", draft)
            except InputError as error:
                raise error.within(f"state {quoted(state)}") from None
            table[state] = {action: record.get("outcomes") for action, record in actions.items()}
            if paid := _field(actions, "reward"):
                rewards[state] = paid
    draft.transitions, draft.axes = table, "SAS"
    if rewards:
        draft.set_rewards(rewards)


def read_state_rewards(draft: Draft) -> None:
    """Take the rewards that are said to be by state, which no shape can put in doubt."""
    if is_list(paid := draft.state_rewards):
        paid = _in_state_order(paid, draft, "state rewards")
    if paid is not None:
        draft.set_rewards(paid)


def read_terminal(draft: Draft) -> None:
    """Read the terminal states: a list, one label, state -> flag, or true and false by state."""
    written: Any = () if draft.terminal is None else draft.terminal
    written = written.tolist() if hasattr(written, "tolist") else written
    try:
        if isinstance(written, Mapping):
            flags = {state: _is_set(flag) for state, flag in by_label(written, "flags").items()}
        elif is_list(written) and written and _is_mask(written, draft):
            if not draft.states and isinstance(draft.transitions, Mapping):
                raise InputError(
                    'a list of flags needs a "states" list. Or list the terminal states.'
                )
            flags = _in_state_order(list(map(read_flag, written)), draft, "flags")
        else:
            labels = [written] if isinstance(written, str | int) else written
            flags = dict.fromkeys(label_list(labels, "state"), True)
    except InputError as error:
        raise error.within("terminal") from None
    for state, flag in flags.items():
        draft.flag(state, flag)


def _is_mask(flags: Any, draft: Draft) -> bool:
    """Tell true and false, which YAML leaves as text, from states with those names."""
    words = {str(flag) for flag in flags}
    table = draft.transitions
    labels = draft.states or (table if isinstance(table, Mapping) else ())
    return {word.lower() for word in words} <= {"true", "false"} and words.isdisjoint(labels)


def _is_set(flag: Any) -> bool:
    if str(flag).casefold() not in ("true", "false", "yes", "no"):
        raise InputError(f"expected true or false, found {kind_of(flag)}. Rewards go elsewhere.")
    return read_flag(flag)


def _in_state_order(values: Any, draft: Draft, what: str) -> dict[str, Any]:
    """Label a list by the states that are listed, or else by number."""
    states = draft.states or labels_of(len(values), "state")
    if len(states) != len(values):
        raise InputError(f"there are {len(values)} {what} for {len(states)} states.")
    return dict(zip(states, values))


def take_flags(draft: Draft) -> None:
    """Read a "terminal": true that stands among a state's actions."""
    table = draft.transitions = dict(by_label(draft.transitions, "states to actions"))
    choices = {state: choice for state, choice in table.items() if isinstance(choice, Mapping)}
    actions = set(chain.from_iterable(choices.values()))
    names = {a for a in actions if STATE.role(a) == "terminal"}
    for name in names:
        for state, choice in choices.items():
            if isinstance(choice.get(name), bool | str):
                table[state] = {a: row for a, row in table[state].items() if a != name}
                draft.flag(state, read_flag(choice[name]))
    for state, flag in draft.flags.items():
        if not flag and isinstance(table.get(state), Mapping) and not table[state]:
            raise InputError(f"state {quoted(state)} is not terminal, but has no actions.")
