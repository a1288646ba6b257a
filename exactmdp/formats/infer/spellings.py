"""Labels that may not be what they seem: second spellings and wildcards."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from itertools import chain, combinations, islice
from typing import TYPE_CHECKING
from unicodedata import normalize

from exactmdp.algebra.matrices import is_list
from exactmdp.algebra.numbers import to_fraction
from exactmdp.errors import InputError, quoted
from exactmdp.formats.infer import nesting
from exactmdp.formats.infer.draft import Draft

if TYPE_CHECKING:
    from exactmdp.formats.infer.columns import Columns

_NUMBER = re.compile(r"([-+]?[0-9]*\.?[0-9]+(?:e[-+]?[0-9]{1,3})?)(?:\.|,0+)?")
# Only an edge list pays for compiling these.
_WILD = r"\.?\*+|[(<\[]\s*(\*|any|all)\s*[)>\]]"
_EVERY = r"(any|all|each|every)([ _-]?(state|action)s?)?|[?%_]"
_THE_REST = r"else|other(s|wise)?|default|same|ditto|\W+|.*\*.*"
_CATCH_ALL = {"any", "all", "default", "else", "otherwise", "_", "?"}
_SEPARATOR = r"\s*(?:[|/,;+&-]|\.\.+|\bor\b|\band\b)\s*|\s+"


def refuse_lookalikes(draft: Draft) -> None:
    """Refuse such keys of a mapping, unless a `states` or `actions` list shows them to be meant."""
    table = draft.transitions
    choices = [x for x in table.values() if type(x) is dict or isinstance(x, Mapping)]
    declared = draft.version is not None or is_list(draft.actions)
    if not declared and any("*" in choice for choice in choices):
        raise _wildcard("*", "action")
    if draft.states is not None:
        return
    if "*" in table:
        raise _wildcard("*", "state")
    keys = dict(zip(map(str, table), table.values()))
    labels = list(dict.fromkeys(chain(keys, draft.flagged)))
    spellings = list(map(_plain, labels))
    if len(distinct := set(spellings)) == len(labels) and distinct.isdisjoint(_CATCH_ALL):
        return
    reached = nesting.successors(chain.from_iterable(choice.values() for choice in choices))
    if reached is None:  # the length of a list row confirms the number of states
        return
    groups: dict[str | Decimal, list[str]] = {}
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


def doubtful_labels(columns: "Columns", declared: Collection[str]) -> Iterator[str]:
    """Yield a problem for each undeclared label of an edge list that could stand for others."""
    states, actions, successors = (
        {label: None for label in dict.fromkeys(columns.values[role]) if label is not None}
        for role in ("state", "action", "next")
    )
    for role, label in _wildcards(columns, states, actions, successors):
        if label not in declared:
            yield (
                f"{columns.place(columns.values[role].index(label))}: {quoted(label)} could be a "
                "label or stand for several. Write a row for each that it stands for, or rename it."
            )
    # A numeric column with a gap in it comes out of pandas as 1.0, 2.0, ...
    strangers = [x for x in successors if x not in states and x.removesuffix(".0") not in states]
    for role, labels in ("state", [*states, *strangers]), ("action", list(actions)):
        for pair in _split(columns, role, labels, successors):
            if not all(label in declared for label in pair):
                yield (
                    f"{quoted(pair[0])} and {quoted(pair[1])} could be one {role} or two. Spell "
                    "them alike if they are one, and rename one if they are two."
                )


def _wildcards(
    columns: "Columns",
    states: Collection[str],
    actions: Collection[str],
    successors: Collection[str],
) -> Iterator[tuple[str, str]]:
    """Yield each wildcard's role and text. A word such as "all" is a label if it is used as one."""
    values = columns.values
    for role, labels in ("state", states), ("action", actions), ("next", successors):
        yield from ((role, label) for label in filter(re.compile(_WILD).fullmatch, labels))
    general, separator = re.compile(f"{_EVERY}|{_THE_REST}"), re.compile(_SEPARATOR)
    words = {x for x in states if general.fullmatch(x.lower())}
    if words:
        words -= {to for state, to in zip(values["state"], values["next"]) if state != to}
    for state in states:
        several = separator.split(state) if state not in successors else ()
        if state in words or (several[1:] and all(part in states for part in several)):
            yield "state", state
    for word in (action for action in actions if re.fullmatch(_EVERY, action.lower())):
        offered: dict[str, set[str]] = {}
        for state, action in zip(values["state"], values["action"]):
            offered.setdefault(state, set()).add(action)
        if any(len(choice) > 1 and word not in choice for choice in offered.values()):
            yield "action", word


def _split(
    columns: "Columns", role: str, labels: Iterable[str], successors: Collection[str]
) -> Iterator[tuple[str, str]]:
    """Yield the like spellings whose rows would also make sense under one label.

    Two states that each have a whole row for one action cannot be one, and likewise two actions.
    Counts show no row to be whole, so there both states must be reached and have the same actions.
    """
    groups: dict[str | Decimal, list[str]] = {}
    for label in labels:
        groups.setdefault(_plain(label), []).append(label)
    alike = [group for group in groups.values() if group[1:]]
    if not alike:
        return
    sums: dict[str, dict[str | None, Fraction]] = {x: {} for group in alike for x in group}
    other = "action" if role == "state" else "state"
    for label, key, p in zip(*map(columns.get, (role, other, "probability"))):
        if label in sums:
            with suppress(InputError):  # reported with the row
                sums[label][key] = sums[label].get(key, 0) + to_fraction(1 if p is None else p)
    whole = {x: {key for key, p in sums[x].items() if 50 * abs(p - 1) < 1} for x in sums}
    for group in alike:
        if set.intersection(*(whole[label] for label in group)):
            continue
        for a, b in combinations(group, 2):
            terminal = None in sums[a] or None in sums[b]
            reached = role == "state" and a in successors and b in successors
            same = reached and sums[a].keys() == sums[b].keys()
            if not (whole[a] & whole[b] or same or (terminal and sums[a] and sums[b])):
                yield a, b
                break


def _plain(label: str) -> str | Decimal:
    """Return what is left of a label without its case, its spaces and its way to write a number."""
    if label.isascii() and label.isdigit():
        return Decimal(label)
    text = " ".join(normalize("NFKC", label).casefold().split())
    number = _NUMBER.fullmatch(text) if len(text) < 100 else None
    return Decimal(number[1]) if number else text
