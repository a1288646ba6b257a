"""From the data of any format to a model: which key is which, and which shape the table has."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

from exactmdp.algebra.matrices import is_list
from exactmdp.algebra.numbers import kind_of, to_fraction
from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.formats.lookalikes import refuse_lookalikes
from exactmdp.formats.model_data import VERSION
from exactmdp.formats.options import Options
from exactmdp.formats.registry import Sheet
from exactmdp.model import Kernel
from exactmdp.model.names import NAMES, folded, refuse_near_misses, roles
from exactmdp.model.space import by_label
from exactmdp.model.validate.number_reader import NumberReader

Parts = dict[str, Any]
"""The parts of a model by role, still as written."""

_PLAIN = {"version", "discount", "states", "transitions", "rewards", "ends"}


def read_model(
    document: Any, options: Options, reading: NumberReader, needs_discount: bool = False
) -> Kernel:
    """Return the model that a document holds, or raise all its problems."""
    parts = _parts(document, options, reading)
    if is_records(parts.get("rewards")):
        from exactmdp.formats.reward_tables import own_rewards

        parts["rewards"] = own_rewards(parts["rewards"], options, reading)
    if isinstance(document, Sheet):
        options = {**options, "axes": None}
    is_flat = isinstance(document, Sheet) or is_list(parts.get("transitions"))
    if options.get("axes") is not None or not _is_plain(parts):
        from exactmdp.formats.shapes import reshape

        reshape(parts, options, reading)
    if not is_flat:
        refuse_lookalikes(parts)
    given = options.get("discount")
    discount = parts.get("discount") if given is None else given
    no_discount = f'the model has no discount. Add "discount" to it, or pass {option("discount")}.'
    missing = [no_discount] if needs_discount and discount is None else []
    others = map(parts.get, ("states", "rewards", "terminal", "ends"))
    try:
        kernel = Kernel.read(reading, parts["transitions"], discount, *others)
    except InputError as error:
        if parts["transitions"] is document:
            _refuse_misspelt_wrapper(document)
        first = " ".join([error.problems[0], *(f"({x[:-1]})" for x in reading.assumptions)])
        raise InputError(first, *error.problems[1:], *missing) from None
    if missing:
        raise InputError(*missing)
    return kernel.replace(ignored_discount=parts.get("ignored_discount"))


def is_records(document: Any) -> bool:
    """Tell whether a value is a list of mappings."""
    return isinstance(document, list) and bool(document) and isinstance(document[0], dict)


def _is_plain(parts: Parts) -> bool:
    """Tell whether the parts are already state -> action -> row, with at most a list of labels."""
    table, states = parts.get("transitions"), parts.get("states")
    if parts.keys() - _PLAIN or type(table) is not dict or set(map(type, table.values())) != {dict}:
        return False
    if states is not None and (type(states) is not list or states != list(table)):
        return False
    actions = set(chain.from_iterable(table.values()))
    if states is None and len(actions) == len(table):  # square, so perhaps action -> state -> row
        return False
    return "terminal" not in {NAMES["state"].get(folded(str(action))) for action in actions}


def _parts(document: Any, options: Options, reading: NumberReader) -> Parts:
    if isinstance(document, Sheet):
        from exactmdp.formats.edges import sheet_parts

        return sheet_parts(document.text, options, reading)
    if is_list(document):
        return {"transitions": document}
    if not isinstance(document, Mapping):
        raise InputError(f"expected a model, found {kind_of(document)}.")
    mapping = by_label(document, "model keys")
    named = [key for key in mapping if folded(key) in NAMES["model"]]
    if _is_bare(mapping, named):
        return {"transitions": document}
    keys = roles(tuple(named), "model")
    parts = {role: mapping[key] for role, key in keys.items() if mapping[key] is not None}
    if str(parts.get("version", VERSION)) not in (str(VERSION), f"{VERSION}.0"):
        raise InputError(
            f"the version is {kind_of(parts['version'])}, but only {VERSION} is known."
        )
    _ignore({key: mapping[key] for key in mapping if key not in named}, parts, reading)
    if "transitions" in parts and "matrices" in parts:
        raise InputError('both "transitions" and "matrices" are given. Keep one.')
    if not parts.keys() & {"transitions", "matrices"} and not is_records(parts.get("states")):
        raise InputError(_no_transitions(mapping, keys))
    return parts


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
    if not clashes:
        return any(isinstance(value, Mapping) for value in mapping.values())
    tables = [k for k in clashes if NAMES["model"][folded(k)] in ("transitions", "matrices")]
    all_mappings = all(isinstance(value, Mapping) for value in mapping.values())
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
        for entry in row.values() if isinstance(row, Mapping) else row if is_list(row) else ():
            return not (isinstance(entry, Mapping | bool) or is_list(entry))
    return not mapping[key] and len(mapping) > 1


def _refuse_misspelt_wrapper(document: Any) -> None:
    if isinstance(document, Mapping) and len(document) < 20:
        others = set(NAMES["model"].values()) - {"transitions", "matrices", "discount"}
        refuse_near_misses(map(str, document), "model", others)


def _ignore(unknown: Mapping[str, Any], parts: Parts, reading: NumberReader) -> None:
    """Report unknown keys, refuse those that could matter, and mark a possible discount."""
    if not unknown:
        return
    from exactmdp.formats.unread_keys import refuse_unread

    tables = [key for key, value in unknown.items() if isinstance(value, Mapping) or is_list(value)]
    refuse_near_misses(tables, "model", parts)
    # A single value, such as n_states, could only have been meant as the discount.
    others = set(NAMES["model"].values()) - {"discount"}
    refuse_near_misses(unknown, "model", others | parts.keys())
    # One that names a state, and is no count, may also have been meant as the terminal state.
    table = parts.get("transitions")
    states = table if isinstance(table, Mapping) else ()
    single = (key for key, value in unknown.items() if isinstance(value, str) and value in states)
    naming = [key for key in single if not (key.startswith("n_") and unknown[key].isdigit())]
    refuse_near_misses(naming, "model", others - {"terminal"} | parts.keys())
    refuse_unread(unknown, parts.get("discount"))
    reading.remarks.append(f"ignored the keys {listed(unknown, 30)}.")
    doubtful = next((key for key in unknown if could_be_discount(key, unknown[key])), None)
    if doubtful is not None and "discount" not in parts:
        parts["ignored_discount"] = doubtful
        reading.remarks.append(f'if {quoted(doubtful)} gives the discount, rename it "discount".')


def _names_a_discount(text: str) -> bool:
    """Tell whether some text mentions a discount."""
    return any(word in text.casefold() for word in ("disc", "gamma", "beta", "\u03b3"))


def could_be_discount(key: str, value: Any) -> bool:
    """Tell whether an ignored key names a discount, holds one, or has a value that could be one."""
    if isinstance(value, Mapping):
        inner = (k for k, v in value.items() if isinstance(v, Mapping) or _names_a_discount(str(k)))
        return any(could_be_discount(str(k), value[k]) for k in inner)
    try:
        return _names_a_discount(key) or 0 < to_fraction(value) < 1
    except InputError:
        return False
