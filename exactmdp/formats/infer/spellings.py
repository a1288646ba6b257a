"""The second spellings and the wildcards among an edge list's labels."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain, combinations, compress
from operator import ne

from exactmdp.algebra.numbers import to_fraction
from exactmdp.errors import InputError, quoted
from exactmdp.formats.infer.columns import Columns
from exactmdp.formats.infer.printed_labels import rewrapped, torn, uninformative
from exactmdp.model.numbered import whole_label
from exactmdp.model.validate.lookalikes import (
    MISSING,
    WILD,
    among_numbers,
    composites,
    twins,
    wild_actions,
    wild_states,
)

_DITTO = {*',;"\u201c\u201d\u201e\u2033\u3003', "''", "ditto", "Ditto"}
"""Ditto marks, and the delimiter that is left between two of them on one line."""
_OPENS = re.compile(r"[\w.]*[(\[{]+[^()\[\]{}]+")
_CLOSES = re.compile(r"[^()\[\]{}]+[)\]}]+")
_MARGIN = re.compile(
    r"(.* |sub|grand)?totals?|total .*|sum|\(?all\)?|overall|margin", re.IGNORECASE
)


def doubtful_labels(columns: Columns, declared: Collection[str], normalize: bool) -> Iterator[str]:
    """Yield a problem for each undeclared label of an edge list that could stand for others."""
    states, actions, successors = (
        {label: None for label in columns.distinct(role) if label is not None}
        for role in ("state", "action", "next")
    )
    for role, label in _wildcards(columns, states, actions, successors):
        if label not in declared:
            yield (
                f"{columns.place(columns.values[role].index(label))}: {quoted(label)} could be a "
                "label or stand for several. Write a row for each that it stands for, or rename "
                'it. A comment starts with "# ".'
            )
    for role, label in _gaps(states, actions, successors):
        if label not in declared:
            yield (
                f"{columns.place(columns.values[role].index(label))}: {quoted(label)} could be a "
                f"label, or stand where the {role} is missing. Fill it in, or rename it."
            )
    for role, names in ("state", states), ("action", actions), ("next", successors):
        for label in filter(_MARGIN.fullmatch, names) if normalize else ():
            if label not in declared and _is_margin(columns, role, label):
                yield (
                    f"{columns.place(columns.values[role].index(label))}: {quoted(label)} could be "
                    "a label, or the total of other rows. Delete the totals, or rename it."
                )
    labelled = states | actions | successors
    for label, problem in chain(uninformative(labelled), _pieces(labelled)):
        if label not in declared:
            yield problem
    strangers = [x for x in successors if x not in states and whole_label(x) not in states]
    for role, labels in ("state", [*states, *strangers]), ("action", list(actions)):
        for pair in _split(columns, role, labels, normalize):
            if not all(label in declared for label in pair):
                yield (
                    f"{quoted(pair[0])} and {quoted(pair[1])} could be one {role} or two. Spell "
                    "them alike if they are one, and rename one if they are two."
                )


def _pieces(labels: Collection[str]) -> Iterator[tuple[str, str]]:
    """Yield the first piece of a vector that was cut at its commas, if a last piece is there too.

    A lone "a)" is a label, and so is a stack of brackets.
    """
    if any(map(_CLOSES.fullmatch, labels)):
        for label in filter(_OPENS.fullmatch, labels):
            yield label, f"{torn(label)} If the label is right, rename it."


def _is_margin(columns: Columns, role: str, label: str) -> bool:
    """Tell whether each count under a label is the sum of those under the labels beside it."""
    others = (x for x in ("state", "action", "next") if x != role)
    own: dict[tuple[str, ...], Fraction] = defaultdict(Fraction)
    rest = own.copy()
    for name, p, *key in zip(*map(columns.get, (role, "probability", *others))):
        if name == label or not _MARGIN.fullmatch(name or ""):
            with suppress(InputError):  # reported with the row
                (own if name == label else rest)[tuple(key)] += to_fraction(p or 0)
    is_absorbing = role == "state" and all(key[1] == label for key, p in own.items() if p)
    # Weights and percentages are rounded, and so are their totals.
    adds_up = all(50 * abs(rest[key] - p) <= p for key, p in own.items())
    return adds_up and any(own.values()) and not is_absorbing


def _gaps(
    states: Collection[str],
    actions: Collection[str],
    successors: Collection[str],
) -> Iterator[tuple[str, str]]:
    """Yield each mark for a gap, such as NA, that is not used as a state is, and ditto marks."""
    for mark in sorted(MISSING | _DITTO):
        if mark in actions:
            yield "action", mark
        is_ditto = mark in states and mark in _DITTO - {",", ";"}
        if is_ditto or (mark in states) != (mark in successors):
            yield "state" if mark in states else "next", mark


def _wildcards(
    columns: Columns,
    states: Collection[str],
    actions: Collection[str],
    successors: Collection[str],
) -> Iterator[tuple[str, str]]:
    """Yield each wildcard's role and text. A word such as "all" is a label if it is used as one."""
    values = columns.values
    for role, labels in ("state", states), ("action", actions), ("next", successors):
        yield from ((role, label) for label in filter(re.compile(WILD).fullmatch, labels))
    yield from (("next", x) for x in successors if x[:1] == "#" and x[1:].lstrip() in states)
    words = wild_states(states) + among_numbers(states)
    phrases = [x for x in states if not (x.isalnum() or x.isidentifier())]
    if words or phrases:
        reached = set(compress(values["next"], map(ne, values["state"], values["next"])))
        words += composites([x for x in phrases if x not in reached], states)
        yield from (("state", word) for word in words if word not in reached)
    # No action can be wild unless it would be so when offered alone, beside a state with two.
    if not wild_actions([*([action] for action in actions), [None, ...]], 1):
        return
    offered: dict[str, set[str]] = {}
    for state, action in set(zip(values["state"], values["action"])):
        offered.setdefault(state, set()).add(action)
    yield from (("action", word) for word in sorted(wild_actions(offered.values(), 1)))


def _split(
    columns: Columns, role: str, labels: Collection[str], normalize: bool
) -> Iterator[tuple[str, str]]:
    """Yield the like spellings whose rows would also make sense under one label.

    Two states that each have a whole row for one action cannot be one, and likewise two actions.
    Counts and weights show no row to be whole, even one that sums to 1.
    """
    if not (alike := [*twins(labels), *rewrapped(labels)]):
        return
    sums: dict[str, dict[str | None, Fraction]] = {x: {} for group in alike for x in group}
    other = "action" if role == "state" else "state"
    has_shares = False
    for label, key, p in zip(*map(columns.get, (role, other, "probability"))):
        if label in sums:
            with suppress(InputError):  # reported with the row
                share = to_fraction(1 if p is None else p)
                sums[label][key] = sums[label].get(key, 0) + share
                has_shares |= 0 < share < 1
    whole = {x: {key for key, p in sums[x].items() if 50 * abs(p - 1) < 1} for x in sums}
    if normalize and not (has_shares and all(whole[x] == sums[x].keys() for x in sums)):
        whole = {x: keys & {None} for x, keys in whole.items()}
    for group in alike:
        if set.intersection(*(whole[label] for label in group)):
            continue
        for a, b in combinations(group, 2):
            terminal = None in sums[a] or None in sums[b]
            if not (whole[a] & whole[b] or (terminal and sums[a] and sums[b])):
                yield a, b
                break
