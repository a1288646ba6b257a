"""Labels that carry numbers, such as "s0" and "s1", and the order that these suggest."""

import re
from collections.abc import Collection, Iterable
from decimal import Decimal
from functools import lru_cache

_NUMBER = re.compile(r"(?:(?<![^\W_])-)?(?:[0-9]+(?:\.[0-9]+)?|(?<![^\W_])\.[0-9]+)")
_DECIMAL = re.compile(r"-?[0-9]{1,18}(\.[0-9]{0,30})?([eE]\+?[0-9]{1,2})?")
_WITHIN_NUMBER = re.compile(r"([0-9]([,/]|[eE]-)|(?<![^\W\d_])\.|(?<![^\W_])[-\u2212])$")
"""The end of a prefix after which digits are no number by themselves, as in 0.25 or x=-1."""


def whole_label(label: str) -> str:
    """Return "1" for "1.0", which pandas writes in a column with a gap, and other text as it is."""
    return label[:-2] if label.endswith(".0") and label[:-2].removeprefix("-").isdigit() else label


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
    return None if prefix is None or _WITHIN_NUMBER.search(prefix) else (prefix, numbers)


def out_of_order(labels: Iterable[str]) -> bool:
    """Tell whether numbered labels do not ascend, which puts their order in doubt.

    Labels that differ only in their numbers are judged together. Unless they are a prefix and a
    number, they may run in any order but that of sorted text.

    >>> out_of_order(["s2", "s1", "win"]), out_of_order(["1,1", "1,10", "1,2"])
    (True, True)
    >>> out_of_order(["a1", "b0", "a2"]), out_of_order(["0,0", "1,0", "0,1"])
    (False, False)
    """
    return _out_of_order(tuple(labels))


@lru_cache(maxsize=2)  # every list by successor asks about the same states
def _out_of_order(labels: tuple[str, ...]) -> bool:
    if (numbered := numbering(labels)) is not None:
        return numbered[1] != sorted(numbered[1])
    groups: dict[str, list[str]] = {}
    for label in filter(_NUMBER.search, labels):
        groups.setdefault(_NUMBER.sub("0", label), []).append(label)
    for group in groups.values():
        if numbering(group) is not None or group == sorted(group):
            numbers = [[*map(Decimal, _NUMBER.findall(label))] for label in group]
            if numbers != sorted(numbers):
                return True
    return False


def in_number_order(labels: Collection[str], decimals: bool = True) -> list[str]:
    """Return numbered labels by number, and any others as they come."""
    numbered = numbering(labels, decimals)
    return list(labels) if numbered is None else [x for _, x in sorted(zip(numbered[1], labels))]


def state_likeness(labels: Iterable[str]) -> int:
    """Rate labels from -1, for "a0" and "a1", to 2, for "s0" and "s1"."""
    numbered = numbering(labels)
    prefix = "other" if numbered is None else re.sub(r"[\W_]", "", numbered[0].casefold())
    return {"s": 2, "state": 2, "x": 1, "a": -1, "act": -1, "action": -1}.get(prefix, 0)
