"""Keys of a mapping that would become extra states or actions: wildcards, and second spellings."""

import re
from collections.abc import Mapping
from itertools import chain, combinations, islice
from typing import Any

from exactmdp.algebra.matrices import is_list
from exactmdp.errors import InputError, quoted

_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,15}(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]{1,2})?")
_CATCH_ALL = {"any", "all", "default", "else", "otherwise", "_", "?"}


def _spelling(label: str) -> str:
    if label.isdigit():
        return label.lstrip("0") or "0"
    text = " ".join(label.casefold().split())
    return f"{float(text):.17g}" if _NUMBER.fullmatch(text) else text


def refuse_lookalikes(parts: Mapping[str, Any]) -> None:
    """Refuse such keys, unless a `states` or `actions` list shows that they are meant."""
    table = parts["transitions"]
    choices = [x for x in table.values() if type(x) is dict or isinstance(x, Mapping)]
    declared = "version" in parts or is_list(parts.get("actions"))
    if not declared and any("*" in choice for choice in choices):
        raise _wildcard("*", "action")
    if parts.get("states") is not None:
        return
    if "*" in table:
        raise _wildcard("*", "state")
    keys = dict(zip(map(str, table), table.values()))
    labels = list(dict.fromkeys(chain(keys, parts.get("terminal", ()))))
    spellings = list(map(_spelling, labels))
    if len(distinct := set(spellings)) == len(labels) and distinct.isdisjoint(_CATCH_ALL):
        return
    from exactmdp.formats.nesting import successors

    reached = successors(chain.from_iterable(choice.values() for choice in choices))
    if reached is None:  # the length of a list row confirms the number of states
        return
    groups: dict[str, list[str]] = {}
    for label, spelling in zip(labels, spellings):
        if spelling in _CATCH_ALL and label not in reached:
            raise _wildcard(label, "state")
        groups.setdefault(spelling, []).append(label)
    for pair in chain.from_iterable(islice(combinations(g, 2), 100) for g in groups.values()):
        first, second = (set(c) if isinstance(c := keys.get(x), Mapping) else set() for x in pair)
        # Two states that each define the same action cannot be halves of one.
        if first.isdisjoint(second) and ((first and second) or not reached.issuperset(pair)):
            raise InputError(
                f"{quoted(pair[0])} and {quoted(pair[1])} may be one state, spelt two ways. Spell "
                'it one way or, if they are two, add a "states" list.'
            )


def _wildcard(label: str, what: str) -> InputError:
    return InputError(
        f"{quoted(label)} is not read as a wildcard. Write out each {what} or, if this is the name "
        f'of one, list the {what}s under "{what}s".'
    )
