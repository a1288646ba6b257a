"""Labels that carry numbers, such as "s0" and "s1", and the order that these suggest."""

import re
from collections.abc import Collection, Iterable
from decimal import Decimal

_DECIMAL = re.compile(r"-?[0-9]{1,18}(\.[0-9]{0,30})?([eE]\+?[0-9]{1,2})?")


def numbering(labels: Iterable[str], decimals: bool = True) -> tuple[str, list[int]] | None:
    """Return the shared prefix and the numbers of labels such as "s0", "s1", if they are such.

    With `decimals`, whole numbers may also be written as floats are, such as "1.0".
    """
    labels = list(labels)
    if decimals and all(map(_DECIMAL.fullmatch, labels)) and not all(map(str.isdigit, labels)):
        values = list(map(Decimal, labels))
        if (whole := list(map(int, values))) == values:
            return "", whole
    prefix, numbers = None, []
    for label in labels:
        stem = label.rstrip("0123456789")
        if not 0 < len(label) - len(stem) < 19:
            return None
        negative = stem == "-"
        numbers.append(int(label if negative else label[len(stem) :]))
        stem = "" if negative else stem
        if prefix not in (None, stem):
            return None
        prefix = stem
    return None if prefix is None else (prefix, numbers)


def out_of_order(labels: Iterable[str]) -> bool:
    """Tell whether labels are numbered and do not ascend, which puts their order in doubt."""
    numbered = numbering(labels)
    return numbered is not None and numbered[1] != sorted(numbered[1])


def in_number_order(labels: Collection[str], decimals: bool = True) -> list[str]:
    """Return numbered labels by number, and any others as they come."""
    numbered = numbering(labels, decimals)
    return list(labels) if numbered is None else [x for _, x in sorted(zip(numbered[1], labels))]


def state_likeness(labels: Iterable[str]) -> int:
    """Rate labels from -1, for "a0" and "a1", to 2, for "s0" and "s1"."""
    numbered = numbering(labels)
    prefix = "other" if numbered is None else re.sub(r"[\W_]", "", numbered[0].casefold())
    return {"s": 2, "state": 2, "x": 1, "a": -1, "act": -1, "action": -1}.get(prefix, 0)
