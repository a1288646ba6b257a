"""The building blocks of a certificate, as docs/reference/certificate-format.md specifies them."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from exactmdp.algebra.rows import Row
from exactmdp.formats.model_data import model_document
from exactmdp.model import Kernel

if TYPE_CHECKING:
    from exactmdp.orbit.value_map import ValueMap
    from exactmdp.solving.optimizer.evidence import Evidence

Document = dict[str, Any]

_SAFE = 1 << 53


def integer(value: int) -> int | str:
    """Write a long integer in hexadecimal, which takes linear time to write and to read.

    >>> integer(-255), integer(-(2**64))
    (-255, '-0x10000000000000000')
    """
    return int(value) if -_SAFE < value < _SAFE else hex(value)


def integers(values: Iterable[int]) -> list[int | str]:
    """Write several integers."""
    return list(map(integer, values))


def vector(numerators: Iterable[int], denominator: int) -> list[Any]:
    """Write numerators over one denominator."""
    return [integers(numerators), integer(denominator)]


def row(sparse: Row) -> list[Any]:
    """Write a sparse row."""
    return [sparse.columns, integers(sparse.numerators), integer(sparse.denominator)]


def matrix(rows: Iterable[tuple[int, Row]]) -> list[Any]:
    """Write the rows that are not zero, each with its index."""
    return [[index, row(sparse)] for index, sparse in sorted(rows) if sparse.columns]


def model(kernel: Kernel) -> Document:
    """Write a kernel alone: without its reward, or the rules by which rewards are read."""
    return model_document(Kernel.from_rows(kernel.space, kernel.rows, kernel.discount))


def value_map(found: "ValueMap") -> Document:
    """Write L or its inverse."""
    return {
        "matrix": "L^-1" if found.inverse else "L",
        "offset": matrix(enumerate(found.offset)),
        "scope": None if found.scope is None else sorted(found.scope),
    }


def enclosure(evidence: "Evidence") -> Document:
    """Write the evidence for optimal actions."""
    return {
        "estimate": vector(evidence.numerators, evidence.denominator),
        "closed": evidence.exact_states,
        "exact": vector(evidence.exact_numerators, evidence.exact_denominator),
    }
