"""What `within` means, and when floats can serve it."""

from fractions import Fraction
from typing import TYPE_CHECKING, Any

from exactmdp.algebra.numbers import number_text, to_fraction
from exactmdp.algebra.rounding import decimal_unit
from exactmdp.errors import InputError, OutOfBudget, option
from exactmdp.model import Kernel
from exactmdp.orbit.free_pairs import Support

if TYPE_CHECKING:
    from exactmdp.identifiability.patch import Patch

_FINEST = Fraction(1, 10**13)  # that doubles could prove
_MOST_ENTRIES = 30_000_000  # in the columns' matrices
_MOST_ROWS = 4_000
_SPARSEST = 30  # entries of the dense H for each that is free
_SMALL = 1_000_000


def read_within(within: Any) -> Fraction | None:
    """Return the width that an enclosure may have, or None for exact values."""
    if within is None:
        return None
    try:
        width = to_fraction(within)
    except InputError as error:
        raise error.within(option("within")) from None
    if width <= 0:
        raise InputError(
            f"{option('within')} is {number_text(width)}; give a positive width, such as "
            f"{option('within', '1e-6')}, or leave it out for exact values."
        )
    return width


def outward(value: Fraction, within: Fraction | None, sign: int) -> Fraction:
    """Round down for the sign -1 or up for 1, by a tenth of `within` at most, if that is shorter.

    >>> [outward(Fraction(1, d), Fraction(1, 100), 1) for d in (3, 1234)]
    [Fraction(1, 3), Fraction(1, 1000)]
    """
    if within is None:
        return value
    unit = decimal_unit(min(within, Fraction(1)), 2)
    return value if value.denominator * unit <= 1 else -sign * (-sign * value // unit) * unit


def patch_for(P: Kernel, support: Support, within: Fraction | None, least: int) -> "Patch | None":
    """Return the class in floats, if they can help: its dimension is over `least`, and it fits."""
    if within is None or within < _FINEST or not least < support.dimension <= _MOST_ENTRIES // 100:
        return None
    free = support.free_columns()
    rows = [
        i
        for i, (row, s) in enumerate(zip(P.rows, P.space.owners))
        if s in free or not free.keys().isdisjoint(row.columns)
    ]
    area = len(free) * len(set(free).union(*free.values()))
    size = area * len(free)
    if size > _MOST_ENTRIES or len(rows) > _MOST_ROWS or area // len(free) * len(rows) > _SMALL:
        return None
    if size > _SMALL and area > _SPARSEST * support.dimension:
        return None
    from exactmdp.identifiability.patch import Patch

    return Patch(P, free, rows)


def advised(error: OutOfBudget, within: Fraction | None) -> OutOfBudget:
    """Add to the failure of an exact program what `within` could do about it."""
    if within is None:
        advice = f"{option('within', '1e-6')} gives proved enclosures, often much sooner"
    else:
        advice = f"floats proved nothing as narrow as {option('within')} asks, so it was exact"
    return OutOfBudget(f"{error}; {advice}")
