"""No certificate is written that the checker would refuse for its size.

Checking can take longer than finding the result. So a quick bound on the checker's numbers comes
first, and the checker itself runs only if that bound passes one of its limits.
"""

import re
from collections.abc import Iterable

from flint import fmpz

from exactmdp import checker
from exactmdp.certificates.encoding import Document
from exactmdp.checker import guards
from exactmdp.errors import InputError
from exactmdp.model.limits import MAX_BYTES

# A label may match too, which only makes the bound safer.
_LONG_INTEGER = re.compile(r'"-?(?:0x)?[0-9a-f]{14,}')
_NUMBER_DENOMINATOR = re.compile(r'/([1-9][0-9]*)"')
_ROW_DENOMINATOR = re.compile(r'\],(?:([1-9][0-9]{0,15})|"0x([1-9a-f][0-9a-f]*)")\]')


def require_checkable(document: Document, text: str) -> None:
    """Raise `InputError`, with the checker's reason, if it would refuse this text."""
    start = "no certificate was written, because"
    if len(text) > MAX_BYTES:
        raise InputError(f"{start} it would pass the limit of {MAX_BYTES:,} bytes on a file.")
    if not _within_limits(document, text):
        try:
            checker.check(text)
        except checker.Refused as refusal:
            raise InputError(f"{start} the checker would refuse it: {refusal}.") from None


def _within_limits(document: Document, text: str) -> bool:
    """Tell whether the checker is sure to stay within its limits.

    Each number that it stores is a short sum of products of at most two numerators and three
    divisors of the common multiple of all denominators. It stores the models, and otherwise two
    numbers for each row or, for some claims, for each row and state.
    """
    rows, allowance = sum(map(len, document["actions"])), guards.allowance(len(text))
    width = len(document["actions"]) if any(map(_fills_tables, document["claims"])) else 1
    room = min(allowance // (2 * rows * width + 1), guards.MAX_COMMON_BITS, 3 * guards.MAX_DIGITS)
    longest = max((m.end() - m.start() for m in _LONG_INTEGER.finditer(text)), default=14)
    spare = (room - 2 * 4 * longest - 64) // 3
    common = _multiple(map(fmpz, set(_NUMBER_DENOMINATOR.findall(text))), fmpz(1), spare)
    if (text.count("/") + 2 * rows) * common.bit_length() > allowance:
        return False
    others = (int(x) if x else int(y, 16) for x, y in set(_ROW_DENOMINATOR.findall(text)))
    return bool(_multiple(others, common, spare).bit_length() <= spare)


def _fills_tables(claim: Document) -> bool:
    evidence = claim["evidence"]
    has_trees = isinstance(evidence, dict) and "blocks" in evidence.get("rest", ())
    return has_trees or "nearest" in claim or bool(claim.get("bounds"))


def _multiple(denominators: Iterable[int | fmpz], common: fmpz, bits: int) -> fmpz:
    """Return their least common multiple with `common`, or some number of more than `bits` bits."""
    for denominator in denominators:
        if common.bit_length() > bits:
            break
        common = common.lcm(denominator)
    return common
