"""Which key of a document is which part of a model, or whether all its keys are states."""

from collections.abc import Collection, Mapping
from typing import Any

from exactmdp.algebra.matrices import is_list
from exactmdp.algebra.numbers import kind_of
from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.formats.documents import is_records
from exactmdp.formats.infer.aliases import COLUMN, MODEL
from exactmdp.formats.infer.draft import Draft
from exactmdp.formats.model_data import VERSION
from exactmdp.formats.unspread_rewards import UNSPREAD
from exactmdp.model.parameters import are_ranges
from exactmdp.model.space import by_label
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.vocabulary import folded

_TABLES = {"transitions", "matrices"}
_SECTIONS = {"metadata", "parameters", "params", "features"}
_ANY_SECTION = _SECTIONS | {"meta", "info", "tags", "notes", "options", "settings", "config"}
"""Keys that are in doubt in a bare model if they are empty. `_SECTIONS` always are."""
OBJECTIVES = {
    **dict.fromkeys(["minimize", "minimise", "min"], True),
    **dict.fromkeys(["maximize", "maximise", "max"], False),
}
"""Whether each spelling of an objective minimizes."""


def read_keys(document: Any, reader: NumberReader) -> Draft:
    """Return what a document has under each role."""
    if is_list(document):
        return Draft(document)
    if not isinstance(document, Mapping):
        raise InputError(f"expected a model, found {kind_of(document)}.")
    mapping = by_label(document, "model keys")
    named = [key for key in mapping if MODEL.role(key)]
    if _is_bare(mapping, named):
        return Draft(document)
    keys = MODEL.keys(tuple(named))
    given = {role: mapping[key] for role, key in keys.items() if mapping[key] is not None}
    extras = _extras(mapping)
    mapping = {key: value for key, value in mapping.items() if folded(key) not in extras}
    draft = Draft(**given, is_saved="version" in given and mapping.keys() == given.keys())
    draft.minimize = OBJECTIVES[folded(extras.get("objective", "maximize"))]
    draft.says_maximize = "objective" in extras and not draft.minimize
    draft.features = by_label(extras.get("features", {}), "names to rewards")
    draft.parameters = extras.get("parameters", {})
    draft.notes = (UNSPREAD,) if "unspread" in extras else ()
    if draft.version is not None and str(draft.version) not in (str(VERSION), f"{VERSION}.0"):
        raise InputError(f"the version is {kind_of(draft.version)}, but only {VERSION} is known.")
    if unknown := {key: mapping[key] for key in mapping if key not in named}:
        _set_aside(unknown, MODEL.roles - given.keys(), draft)
        reader.remarks.append(f"ignored the keys {listed(unknown, 30)}.")
    if given.keys() >= _TABLES:
        raise InputError('both "transitions" and "matrices" are given. Keep one.')
    if _TABLES.isdisjoint(given) and not is_records(draft.states):
        raise InputError(_no_transitions(mapping, keys))
    return draft


def _extras(mapping: dict[str, Any]) -> dict[str, Any]:
    """Return the objective, features, parameters and "unspread", where they have the shape of such.

    Files also use these keys for remarks, which are judged like any key that is not read.
    """
    found: dict[str, Any] = {}
    for key in mapping:
        role, value = folded(key), mapping[key]
        if role == "objective":
            value = value.item() if getattr(value, "ndim", None) == 0 else value
            fits = isinstance(value, str) and folded(value) in OBJECTIVES
        elif role == "features":
            fits = _are_rewards(value, mapping)
        elif role == "unspread":
            fits = value is True or (isinstance(value, str) and value == "true")
        else:
            fits = role == "parameters" and are_ranges(value)
        if fits and found.setdefault(role, value) is not value:
            raise InputError(f"the key {quoted(role)} appears twice, in two spellings. Keep one.")
    return found


def _are_rewards(value: Any, mapping: dict[str, Any]) -> bool:
    """Tell name -> state -> reward from a description of each state."""
    if not (isinstance(value, Mapping) and value and (states := _states_in(mapping))):
        return False
    known = {*map(str, states)}
    if all(is_list(paid) and len(paid) == len(states) for paid in value.values()):
        from exactmdp.formats.infer.locales import looks_numeric

        numeric = (looks_numeric(str(x)) for paid in value.values() for x in paid)
        return known.isdisjoint(map(str, value)) and all(numeric)
    if not all(isinstance(paid, Mapping) for paid in value.values()):
        return False
    return not any(value.values()) or any(str(x) in known for paid in value.values() for x in paid)


def _states_in(mapping: dict[str, Any]) -> Collection[Any]:
    """Return the states that have rows, as far as the keys of a model show them."""
    parts = {MODEL.role(key): value for key, value in mapping.items() if value is not None}
    if isinstance(table := parts.get("transitions"), Mapping):
        return table
    if table is not None and is_records(table):
        roles = {key: COLUMN.role(str(key)) for key in table[0]}
        ends = [key for key in roles if roles[key] in ("state", "next")]
        return {str(x[key]) for x in table if isinstance(x, dict) for key in ends if key in x}
    matrices = parts.get("matrices")
    if is_list(states := parts.get("states", 0)) and matrices is not None:
        return [*map(str, states)]
    each = matrices.values() if isinstance(matrices, Mapping) else matrices
    tables = (
        [x for x in each if is_list(x) or isinstance(x, Mapping)]
        if isinstance(each, Collection)
        else []
    )
    return {str(s) for x in tables for s in (x if isinstance(x, Mapping) else range(len(x)))}


def _no_transitions(mapping: dict[str, Any], keys: dict[str, str]) -> str:
    problem = f'there are no "transitions" among the keys {listed(mapping)}.'
    for key in filter(None, map(keys.get, ("actions", "states"))):
        if isinstance(mapping[key], Mapping):
            return (
                f'{problem} If {quoted(key)} holds them, rename it: "matrices" if '
                f'{listed(map(str, mapping[key]))} are actions, and "transitions" if they are '
                "states."
            )
    return f"{problem} The state -> action -> row mapping goes under that key."


def _is_bare(mapping: dict[str, Any], named: list[str]) -> bool:
    """Tell whether every key is a state. One that is also the name of a part is refused."""
    if not mapping:
        return False
    # As parts, S and A are lists, so states with these names cannot be mistaken for them.
    clashes = [k for k in named if folded(k) not in ("s", "a") or is_list(mapping[k])]
    for key, value in mapping.items():
        if isinstance(value, Mapping) and folded(key) in (
            _SECTIONS if len(value) else _ANY_SECTION
        ):
            clashes.append(key)
    if not clashes:
        return any(isinstance(value, Mapping) for value in mapping.values())
    tables = [k for k in clashes if MODEL.role(k) in _TABLES]
    all_mappings = not named or all(isinstance(value, Mapping) for value in mapping.values())
    if all_mappings and all(_is_a_state(key, mapping) for key in tables):
        raise InputError(
            f"{listed(clashes)} could be a state or a part of the model. If every key is a state, "
            'put the whole mapping under "transitions".'
        )
    return False


def _is_a_state(key: str, mapping: dict[str, Any]) -> bool:
    """Tell action -> row, which has numbers two levels down, from a table of transitions."""
    if key == "transitions":
        return False
    for row in mapping[key].values():
        if (isinstance(row, Mapping) or is_list(row)) and len(row):
            entry = next(iter(row.values() if isinstance(row, Mapping) else row))
            if isinstance(entry, str) and entry[:1].isalpha() and entry in mapping[key]:
                return False  # a successor in place of a row
            return not (isinstance(entry, Mapping | bool | None) or is_list(entry))
    return not mapping[key] and len(mapping) > 1


def refuse_misspelt_keys(document: Mapping[Any, Any]) -> None:
    """Refuse a key, of a document that failed as a bare table, that may be meant as a part."""
    if len(document) < 20:
        MODEL.refuse_near_misses(map(str, document), {*_TABLES, "discount"})


def _set_aside(unknown: Mapping[str, Any], absent: frozenset[str], draft: Draft) -> None:
    """Refuse near misses, and keep the other unknown keys until the labels are known."""
    tables = [key for key, value in unknown.items() if isinstance(value, Mapping) or is_list(value)]
    MODEL.refuse_near_misses(tables, absent)
    # A count, such as n_states, is no misspelt table.
    others = (key for key in unknown if not key.startswith("n"))
    MODEL.refuse_near_misses(others, absent & {"discount", "terminal"})
    if named := [key for key in unknown if key in draft.parameters]:
        raise InputError(
            f"{quoted(named[0])} could change the answer, but is not read. Delete it, and fix the "
            f"parameter with {option('set')}, or write what it equals in its place."
        )
    draft.unread = dict(unknown)
