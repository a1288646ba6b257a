"""Refusals, and the limits that keep a small file from demanding a large computation."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import lcm

MAX_DIGITS = 300_000  # of an integer in decimal
MAX_BITS = 1 << 22  # of an integer in hexadecimal
MAX_COMMON_BITS = 1 << 20  # of a common multiple of different denominators: a gcd is quadratic
TABLE_BITS = 1 << 29  # of one table of computed numbers, however small the file

_allowance: ContextVar[int] = ContextVar("allowance", default=TABLE_BITS)


class Refused(Exception):
    """The certificate does not prove its claim. The text says where and why."""


def need(condition: object, reason: str) -> None:
    """Refuse unless the condition holds."""
    if not condition:
        raise Refused(reason)


@contextmanager
def within(place: str) -> Iterator[None]:
    """Name the place in any refusal."""
    try:
        yield
    except Refused as refusal:
        raise Refused(f"{place}: {refusal}") from None


def allowance(size: int) -> int:
    """Return the bits that one table may take: 64 MB, plus 32 bytes for each byte of the file."""
    return TABLE_BITS + 256 * size


@contextmanager
def allowance_for(size: int) -> Iterator[None]:
    """Apply the allowance for a file of `size` bytes."""
    token = _allowance.set(allowance(size))
    try:
        yield
    finally:
        _allowance.reset(token)


def afford(bits: int) -> None:
    """Refuse before building a table of numbers that is out of all proportion to the file."""
    need(bits <= _allowance.get(), "its numbers would grow past the checker's memory limit")


def common_multiple(denominators: Iterable[int], entries: int) -> int:
    """Return the least common multiple, over which so many `entries` are about to be put."""
    common, different = 1, set(denominators)
    if len(different) < 8 and max(different, default=1) < 1 << 64:
        return lcm(*different)
    for denominator in different:
        longest = max(common, denominator).bit_length()
        short = common == 1 or longest <= MAX_COMMON_BITS
        need(short, "a common denominator is past the checker's limit")
        afford(entries * longest)
        common = lcm(common, denominator)
    return common


def quote(label: str) -> str:
    r"""Return a label in quotes, with nothing in it that a terminal would act on.

    >>> print(quote('caf\xe9 "1"\n\x1b[2J'))
    "café \"1\"\n\x1b[2J"
    """
    text = label.replace("\\", "\\\\").replace('"', '\\"')
    if not text.isprintable():
        text = "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
    return f'"{text}"'


def mention(value: object) -> str:
    """Name, briefly, something that should not be where it is."""
    if isinstance(value, str):
        return quote(value if len(value) <= 40 else value[:37] + "...")
    names = {dict: "an object", list: "a list", int: "an integer", bool: "true or false"}
    return names.get(type(value), "null")
