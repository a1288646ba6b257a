"""No certificate is written that the checker would refuse for its size.

Checking can take longer than finding the result. So a quick bound on the checker's numbers comes
first, and the checker itself runs only if that bound passes one of its limits.
"""

import json
import re
from collections.abc import Container
from itertools import accumulate, chain

from flint import fmpz

from exactmdp import checker
from exactmdp.algebra.numbers import number_text
from exactmdp.certificates.presenter import Claims
from exactmdp.checker import guards
from exactmdp.errors import InputError
from exactmdp.formats.model_data import reward_document
from exactmdp.model.validate.limits import MAX_BYTES

# A label may match too, which only makes the bound safer.
_LONG_INTEGER = re.compile(r'"-?(?:0x)?[0-9a-f]{14,}')
_NUMBER_DENOMINATOR = re.compile(r'/([1-9][0-9]*)"')
_ROW_DENOMINATOR = re.compile(r'\],(?:([1-9][0-9]{0,15})|"0x([1-9a-f][0-9a-f]*)")\]')


def require_checkable(found: Claims, text: str) -> None:
    """Raise `InputError`, with the checker's reason, if it would refuse these claims' text."""
    start = "no certificate was written, because"
    if len(text) > MAX_BYTES:
        raise InputError(f"{start} it would pass the limit of {MAX_BYTES:,} bytes on a file.")
    if not _within_limits(found, len(text)):
        try:
            checker.check(text)
        except checker.Refused as refusal:
            raise InputError(f"{start} the checker would refuse it: {refusal}.") from None


def _within_limits(found: Claims, size: int) -> bool:
    """Tell whether the checker is sure to stay within its limits.

    Each number that it stores is a short sum of products of at most two numerators and three
    divisors of the common multiple of all denominators. It stores the models, and otherwise two
    numbers for each row or, for some claims, for each row and state.
    """
    if (footprint := found.footprint) is None:
        return False
    text, allowance = _other_numbers(found, footprint.skipped), guards.allowance(size)
    kernels = *found.models, *footprint.kernels
    rows, states = len(kernels[0].rows), len(kernels[0].states)
    width = states if footprint.fills_tables else 1
    room = min(allowance // (2 * rows * width + 1), guards.MAX_COMMON_BITS, 3 * guards.MAX_DIGITS)
    longest = max((m.end() - m.start() for m in _LONG_INTEGER.finditer(text)), default=14)
    spare = (room - 2 * 4 * longest - 64) // 3
    for kernel in kernels:
        if sum((len(xs) + 1) * d.bit_length() for _, xs, d in kernel.rows) > allowance:
            return False
    denominators = chain[int | fmpz](
        {row.denominator for kernel in kernels for row in kernel.rows},
        map(fmpz, set(_NUMBER_DENOMINATOR.findall(text))),
        (int(x) if x else int(y, 16) for x, y in set(_ROW_DENOMINATOR.findall(text))),
    )
    multiples = accumulate(denominators, fmpz.lcm, initial=fmpz(1))
    return all(common.bit_length() <= spare for common in multiples)


def _other_numbers(found: Claims, skipped: Container[str]) -> str:
    """Return JSON text that has every number but the probabilities."""
    reward = None if found.reward is None else reward_document(found.reward)
    parts = [x for claim in found.claims for key, x in claim.items() if key not in skipped]
    return json.dumps([number_text(found.models[0].gamma), reward, parts], separators=(",", ":"))
