"""Listings whose numbers are expressions in parameters."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any
from zlib import crc32

from exactmdp.algebra.numbers import to_fraction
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


def sortable(listing: Listing, parameters: Sequence[str], options: Options) -> Listing:
    """Let a listing sort its rows as they will be read.

    They are repaired, and expressions take the values that are set, or else arbitrary ones.
    """
    repairs = new_reader(options) if options.get("snap") or options.get("normalize") else None
    listing = replace(listing, notes=[*listing.notes], repairs=repairs)
    if not parameters:
        return listing
    settings = read_settings(options.get("set"))

    def value_of(written: Written) -> Fraction:
        arbitrary = {x: Fraction(crc32(x.encode()) + 1, 2**32 + 15) for x in parameters}
        point = {x: to_fraction(settings.get(x, value)) for x, value in arbitrary.items()}
        try:
            return Fraction(exact_value(written, parameters).subs(point).constant)
        except ZeroDivisionError:
            raise InputError("it divides by zero.") from None

    free = set(parameters) - settings.keys()

    def is_free(written: Written) -> bool:
        return not free.isdisjoint(re.findall(r"\w+", str(written)))

    return replace(listing, value_of=value_of, is_free=is_free if free else None)


def unbounded(parameters: Sequence[str]) -> dict[str, list[None]]:
    """Return the ranges of parameters, of which model checkers know nothing."""
    return {name: [None, None] for name in parameters}
