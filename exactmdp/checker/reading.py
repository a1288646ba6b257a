"""Strict JSON. Every value passes through one of these functions before it is used."""

import json
import re
from collections.abc import Collection, Mapping
from fractions import Fraction
from itertools import pairwise
from typing import Any, NoReturn, TypeVar

from .guards import MAX_BITS, MAX_DIGITS, Refused, afford, mention, need
from .rows import Row

T = TypeVar("T")

SAFE = 1 << 53  # JSON integers stay below this in size, so that every parser reads them alike

_HEXADECIMAL = re.compile(r"-?0x[0-9a-f]+").fullmatch
_NUMBER = re.compile(r"(-?)(0|[1-9][0-9]*)(?:/([1-9][0-9]*))?").fullmatch


def parse(data: str | bytes) -> Any:
    """Read JSON that has no repeated key and no floating-point number."""
    try:
        return json.loads(data, object_pairs_hook=_object, parse_float=_no, parse_constant=_no)
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise Refused(f"it is not complete JSON: {error}") from None
    except ValueError:
        raise Refused("a JSON integer is too long") from None
    except RecursionError:
        raise Refused("the JSON is nested too deeply") from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        keys = sorted(key for key, _ in pairs)
        twice = next(key for key, after in pairwise(keys) if key == after)
        raise Refused(f"the key {mention(twice)} appears twice")
    return result


def _no(text: str) -> NoReturn:
    raise Refused(f"{mention(text)} is a floating-point number")


def typed(value: Any, kind: type[T]) -> T:
    """Return a value of exactly this JSON type."""
    if type(value) is not kind:
        wanted = "text" if kind is str else mention(kind())
        raise Refused(f"expected {wanted}, found {mention(value)}")
    return value


def fields(value: Any, names: str) -> list[Any]:
    """Return the values of an object that has the named keys and no other."""
    keys = names.split()
    if odd := typed(value, dict).keys() ^ keys:
        key = min(odd)
        raise Refused(f"the key {mention(key)} is {'missing' if key in keys else 'unknown'}")
    return [value[key] for key in keys]


def items(value: Any, length: int | None = None) -> list[Any]:
    """Return a list, of the given length if there is one."""
    found: list[Any] = typed(value, list)
    if length not in (None, len(found)):
        raise Refused(f"expected a list of {length}, found one of {len(found)}")
    return found


def one_of(value: Any, options: Collection[str]) -> str:
    """Return one of a few words."""
    if typed(value, str) not in options:
        raise Refused(f"expected {' or '.join(map(mention, options))}, found {mention(value)}")
    return str(value)


def lookup(label: Any, known: Mapping[str, T]) -> T:
    """Return what a label stands for."""
    if typed(label, str) not in known:
        raise Refused(f"the label {mention(label)} is unknown")
    return known[label]


def labels(value: Any) -> list[str]:
    """Return a list of different labels."""
    texts = [typed(label, str) for label in items(value)]
    need(len(set(texts)) == len(texts), "a label is listed twice")
    return texts


def index(value: Any, size: int) -> int:
    """Return an index below `size`."""
    need(0 <= typed(value, int) < size, "an index is out of range")
    return int(value)


def indices(value: Any, size: int) -> list[int]:
    """Return indices below `size` that strictly ascend."""
    found = items(value)
    need(set(map(type, found)) <= {int}, "an index is not an integer")
    need(found == sorted(set(found)), "indices do not ascend")
    need(not found or (found[0] >= 0 and found[-1] < size), "an index is out of range")
    return found


def integer(value: Any) -> int:
    """Return a short JSON integer, or one of any length that is written in hexadecimal."""
    if type(value) is int and -SAFE < value < SAFE:
        return value
    need(type(value) is str and _HEXADECIMAL(value), 'an integer is below 2^53, or "0x..."')
    need(len(value) <= MAX_BITS // 4, "an integer is past the checker's limit on length")
    return int(value, 16)


def positive(value: Any) -> int:
    """Return a positive integer."""
    found = integer(value)
    need(found > 0, "a denominator or a weight is not positive")
    return found


def ratio(value: Any) -> tuple[int, int]:
    """Return the numerator and the positive denominator of "p" or "p/q", in decimal."""
    match = _NUMBER(value) if type(value) is str else None
    if match is None:
        raise Refused(f'expected a number as "p" or "p/q", found {mention(value)}')
    sign, above, below = match.groups("1")
    return -_decimal(above) if sign else _decimal(above), _decimal(below)


def _decimal(digits: str) -> int:
    """Python's `int` may refuse more than 640 digits, so long numbers are read by halves."""
    if len(digits) <= 600:
        return int(digits)
    need(len(digits) <= MAX_DIGITS, f"a number has more than {MAX_DIGITS:,} digits")
    half = len(digits) // 2
    return int(_decimal(digits[:-half]) * 10**half + _decimal(digits[-half:]))


def number(value: Any) -> Fraction:
    """Return the value of "p" or "p/q"."""
    return Fraction(*ratio(value))


def integers(value: Any, length: int) -> list[int]:
    """Return a list of integers, all of which are likely to grow as long as the longest."""
    found = list(map(integer, items(value, length)))
    afford(length * max(map(int.bit_length, found), default=0))
    return found


def vector(value: Any, length: int) -> tuple[list[int], int]:
    """Read [numerators, denominator]."""
    numerators, below = items(value, 2)
    afford(length * (denominator := positive(below)).bit_length())
    return integers(numerators, length), denominator


def row(value: Any, width: int) -> Row:
    """Read [columns, numerators, denominator], in which no numerator is 0."""
    columns, numerators, denominator = items(value, 3)
    entries = dict(zip(indices(columns, width), map(integer, items(numerators, len(columns)))))
    need(all(entries.values()), "a sparse row lists a zero")
    return Row(entries, positive(denominator))


def weights(value: Any, width: int) -> Row:
    """Read a row with no negative entry."""
    found = row(value, width)
    need(min(found.entries.values(), default=1) > 0, "a weight is negative")
    return found


def matrix(value: Any, height: int, width: int) -> dict[int, Row]:
    """Read the pairs [index, row], in ascending order, of the rows that are not zero."""
    pairs = [items(pair, 2) for pair in items(value)]
    places = indices([place for place, _ in pairs], height)
    return {place: row(pair[1], width) for place, pair in zip(places, pairs)}
