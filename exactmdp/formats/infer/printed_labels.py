"""What printing an object can do to a label, in a log or an edge list."""

import re
from collections.abc import Collection, Iterator

from exactmdp.errors import quoted

VECTOR = re.compile(r"(?is)(\w+\.)*(\w*array|tensor|u?int\d+|float\d+)?[(\[{].*[)\]}]")
SCALAR = re.compile(r"(?:np\.(?:u?int|float)[0-9]+|array|tensor)\(([-+.e0-9]+)\)")
_WRAPPED = re.compile(r"""(?:b(?=')|[(\[{<])+['"]?([^'",:]+?)['"]?(?:,|: .*|, ?\{.*)?[)\]}>]*""")
"""One item as a vector, as bytes, as the member of an enum or with the info of a reset."""
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+>")


def uninformative(labels: Collection[str]) -> Iterator[tuple[str, str]]:
    """Yield each label that does not show the value for which it stands, with its problem."""
    for label in (x for x in labels if " at 0x" in x and _ADDRESS.search(x)):
        problem = (
            f"{quoted(label)} is an address in memory, which says nothing of an object's value. "
            "Write the value, or give its class a __repr__ that shows it."
        )
        yield label, problem
    for label in (x for x in labels if "..." in x and VECTOR.fullmatch(x)):
        problem = (
            f"{quoted(label)} is abbreviated, so it could stand for several labels. Save each "
            "vector in full, as a list, or number them."
        )
        yield label, problem


def unclosed(label: str) -> int:
    """Count the opening brackets less the closing ones, of any kind, as in the interval (0, 1]."""
    return sum(map(label.count, "([{")) - sum(map(label.count, ")]}"))


def torn(label: str) -> str:
    """Word the problem of a label whose brackets do not match."""
    return (
        f"{quoted(label)} could be a piece of a label. Put each whole label in quotes, with commas "
        "between the cells."
    )


def rewrapped(labels: Collection[str]) -> Iterator[list[str]]:
    """Yield each label that is another in a wrapper, with that other.

    >>> list(rewrapped(["1", "[1]", "np.int64(1)", "[2]"]))
    [['[1]', '1'], ['np.int64(1)', '1']]
    """
    known = set(labels)
    for label in labels:
        if label[:1] in "b([{<" and (item := _WRAPPED.fullmatch(label)) and item[1] in known:
            yield [label, item[1]]
        elif "(" in label[1:]:
            flat = f"({re.sub('[()]', '', label)})" if label[0] == "(" else label
            forms = flat, SCALAR.sub(r"\1", label)
            yield from ([label, x] for x in forms if x != label and x in known)
