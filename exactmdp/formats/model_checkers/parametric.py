"""Listings whose numbers are expressions in parameters."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Context
from fractions import Fraction
from typing import Any
from zlib import crc32

from exactmdp.algebra.numbers import number_text, to_fraction
from exactmdp.errors import InputError
from exactmdp.formats.model_checkers.listing import Listing, Written
from exactmdp.formats.options import Options, new_reader
from exactmdp.model.parameters import read_settings


def exact_value(written: Written, parameters: Collection[str]) -> Any:
    """Return a `Fraction` or, where there are parameters, an `Expression`."""
    if not parameters:
        return to_fraction(written)
    from exactmdp.algebra.grammar import parse_expression

    return parse_expression(str(written), parameters)


def sortable(
    listing: Listing, parameters: Sequence[str], options: Options, built: bool = False
) -> Listing:
    """Let a listing sort its rows as they will be read. `built` says that Storm computed them.

    They are repaired, and expressions take the values that are set, or else arbitrary ones.
    """
    reader, settings = new_reader(options), read_settings(options.get("set"))
    free, fixed = set(parameters) - settings.keys(), settings.keys() & parameters

    def value_of(written: Written) -> Fraction:
        point = {x: Fraction(crc32(x.encode()) + 1, 2**32 + 15) for x in free}
        point |= {x: reader.number(settings[x]) for x in fixed}
        try:
            return Fraction(exact_value(written, parameters).subs(point).constant)
        except ZeroDivisionError:
            raise InputError("it divides by zero.") from None

    def is_free(written: Written) -> bool:
        return not free.isdisjoint(_words(written))

    listing = replace(listing, notes=[*listing.notes], as_written=reader.as_written)
    if parameters:
        listing.value_of, listing.is_free = value_of, is_free if free else None
    if options.get("snap") or options.get("normalize"):
        listing.repairs, filled_in = new_reader(options), set[str]()
        respelt: dict[Written, Written] = {}
        for p in {p for row in listing.rows for p in row.values()} if built or fixed else ():
            used = fixed.intersection(_words(p))
            if isinstance(p, str) and (built or used) and not is_free(p):
                with suppress(InputError):  # the validator reports it
                    respelt[p] = _as_decimal(listing.value_of(p))
                    filled_in |= used
        listing.respelt, listing.filled_in = respelt, filled_in
    return listing


def _words(written: Written) -> list[str]:
    return re.findall(r"\w+", str(written))


def _as_decimal(value: Fraction) -> str:
    """Write 333/1000 as 0.333, since only decimals are snapped."""
    top, bottom = value.as_integer_ratio()
    if not 0 <= top < 10**8 or bottom >= 10**7 or 10**19 % bottom:
        return number_text(value)
    return f"{Context(prec=28).divide(top, bottom):f}"


def unbounded(parameters: Sequence[str]) -> dict[str, list[None]]:
    """Return the ranges of parameters, of which model checkers know nothing."""
    return {name: [None, None] for name in parameters}
