"""The validator: from a state -> action -> row mapping to a space and its exact rows."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from math import lcm
from typing import Any

from exactmdp.algebra.matrices import is_list
from exactmdp.algebra.numbers import (
    Ratio,
    brief_text,
    fraction,
    kind_of,
    parse_ratio,
    to_fraction,
    to_ratio,
)
from exactmdp.algebra.rows import Row, make_row
from exactmdp.errors import InputError, quoted
from exactmdp.model.space import Space, by_label, distinct, to_label, unknown


def read_discount(value: Any) -> Fraction:
    """Read a discount, which lies strictly between 0 and 1."""
    try:
        discount = to_fraction(value)
    except InputError as error:
        raise error.within("discount") from None
    if not 0 < discount < 1:
        raise InputError(f"the discount is {brief_text(discount)}, not strictly between 0 and 1.")
    return discount


def read_transitions(transitions: Any, states: Iterable[Any] | None) -> tuple[Space, list[Row]]:
    """Return the space and the rows, or raise `InputError` with every faulty row."""
    table = by_label(transitions, "states to actions")
    order = tuple(table) if states is None else distinct(map(to_label, states), "state")
    if not order:
        raise InputError("the model has no states.")
    known = set(order)
    problems = [unknown("state", label, order) for label in table if label not in known]
    choices = []
    for state in order:
        try:
            choices.append(by_label(table.get(state, {}), "actions to rows"))
            if not choices[-1]:
                raise InputError("it has no actions.")
        except InputError as error:
            problems += error.within(f"state {quoted(state)}").problems
    if problems:
        raise InputError(*problems)
    space = Space(order, tuple(map(tuple, choices)))
    numbers = _Numbers()
    rows = []
    for i, written in enumerate(row for choice in choices for row in choice.values()):
        try:
            rows.append(read_distribution(written, space.index, "state", numbers))
        except InputError as error:
            problems += error.within(space.place(i)).problems
    if problems:
        raise InputError(*problems)
    return space, rows


class _Numbers(dict[str, Ratio]):
    """Each distinct spelling is parsed once."""

    def __missing__(self, text: str) -> Ratio:
        self[text] = parse_ratio(text)
        return self[text]


def read_distribution(
    written: Any, index: Mapping[str, int], what: str, numbers: _Numbers | None = None
) -> Row:
    """Read probabilities over the labels of `index`, given by label or in order."""
    numbers = _Numbers() if numbers is None else numbers
    columns: Sequence[int]
    if isinstance(written, Mapping):
        written = by_label(written, f"{what}s to probabilities")
        if missing := [label for label in written if label not in index]:
            raise InputError(*(unknown(what, label, index) for label in missing[:3]))
        ordered = sorted(written, key=index.__getitem__)
        columns, values = [index[label] for label in ordered], [written[x] for x in ordered]
    elif is_list(written):
        if len(written) != len(index):
            raise InputError(f"the row has {len(written)} entries for {len(index)} {what}s.")
        columns, values = range(len(index)), written
    else:
        raise InputError(f"expected a row of probabilities, found {kind_of(written)}.")
    ratios = [numbers[value] if type(value) is str else to_ratio(value) for value in values]
    denominator = lcm(*{q for _, q in ratios})
    numerators = [p * (denominator // q) for p, q in ratios]
    if min(numerators, default=0) < 0:
        labels = list(index)
        raise InputError(
            *(
                f"the probability of {quoted(labels[c])} is negative: "
                f"{brief_text(fraction(p, denominator))}."
                for c, p in zip(columns, numerators)
                if p < 0
            )
        )
    if sum(numerators) != denominator:
        total = brief_text(fraction(sum(numerators), denominator))
        raise InputError(f"probabilities sum to {total}, not 1.")
    return make_row(columns, numerators, denominator)
