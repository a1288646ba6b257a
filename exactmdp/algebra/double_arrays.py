"""Which doubles of an array the float reading could change, decided in bulk."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactmdp.algebra.doubles import MAX_DENOMINATOR, float_text

Floats = NDArray[np.float64]
Marks = NDArray[np.bool_]

UNIT = 2.0**-53
"""The largest relative error of one rounding to a double."""

SHORT = 10**12
"""A decimal of at most this many units in its last place is too short for a float reading."""

_GRID = 2.0**52
_POWERS = np.array([float(10**k) for k in range(19)])
_BLOCK = 16_384  # so many doubles stay in the processor's cache


def scalars(values: NDArray[Any]) -> list[Any]:
    """Return Python objects, except for short floats, which keep their precision."""
    short = values.dtype.kind == "f" and values.dtype.itemsize != 8
    return list(values) if short else values.tolist()


def printed(values: NDArray[Any]) -> list[str]:
    """Print each distinct number once."""
    different, positions = np.unique(values, return_inverse=True)
    return list(map(list(map(float_text, scalars(different))).__getitem__, positions.tolist()))


def short_decimals(sizes: Floats, scale: int) -> tuple[Floats, Marks]:
    """Return whole numbers, and where a double >= 0 prints as its whole number over `scale`.

    `scale` is a power of ten. Division rounds correctly, so the test finds a decimal of at most 13
    digits that rounds to the double. No two decimals of 15 digits do so, so it is the shortest.
    """
    with np.errstate(over="ignore"):
        units = sizes * scale
    np.rint(units, out=units)
    return units, (units / scale == sizes) & (units <= SHORT)


def may_be_fractions(sizes: Floats, in_row: bool) -> Marks:
    """Mark every finite double >= 0 that has a float reading, and few others. In a row, x < 2.

    The shortest decimal of x is within UNIT x of x. Its reading p/q is within 4 UNIT x more or, in
    a row, within UNIT. Outside a row, 4000 UNIT x q^2 <= 1 too. So with the `slack` and `limit` of
    `_near_fractions`, |x - p/q| < slack and q <= limit, even after its test has rounded p/q.
    """
    sample = sizes[:: len(sizes) // 1000 + 1]
    if len(sizes) > _BLOCK and 4 * len(np.unique(sample)) < len(sample):
        different = np.unique(sizes)
        return np.isin(sizes, different[_near_fractions(different, in_row)])
    return _near_fractions(sizes, in_row)


def _near_fractions(sizes: Floats, in_row: bool) -> Marks:
    marks = np.zeros(len(sizes), bool)
    for first in range(0, len(sizes), _BLOCK):
        x = sizes[first : first + _BLOCK]
        slack = (6.1 * UNIT) * x + (UNIT if in_row else 0)
        limit: Any = MAX_DENOMINATOR
        if not in_row:
            limit = np.minimum(limit, np.maximum(3990 * UNIT * x, UNIT) ** -0.5)
        q = _denominators(x - np.floor(x), 0.5 * _GRID / limit)
        with np.errstate(all="ignore"):
            p = np.rint(q * x)
            marks[first : first + _BLOCK] = (q <= limit) & (p > 0) & (abs(p / q - x) <= slack)
    return marks


def rounded_fractions(sizes: Floats) -> NDArray[np.int64]:
    """Return for each double in (0, 1] the denominator that it has in a row, or 0 if in doubt.

    Let x be p/q rounded, with q <= 10^6. If q divides `SHORT`, x prints as p/q. If p/q has no last
    decimal and x prints with over 13 digits, then p/q is within 2 UNIT x of those. Every simpler
    fraction is 10^-12 away, so p/q is the float reading.
    """
    bar = 0.5 * _GRID / MAX_DENOMINATOR
    blocks = np.split(sizes, range(_BLOCK, len(sizes), _BLOCK))
    q = np.concatenate([_denominators(x - np.floor(x), bar) for x in blocks])
    found = (q <= MAX_DENOMINATOR) & (np.rint(q * sizes) / q == sizes)
    whole = np.where(found, q, 1).astype(np.int64)
    # This scale leaves 13 digits before the point. No fraction found is below 10^-6.
    scale = _POWERS[19 - np.searchsorted(1 / _POWERS[6::-1], sizes, "right").clip(1)]
    long = np.rint(sizes * scale) / scale != sizes
    endless = np.uint64(10**19) % whole.astype(np.uint64) != 0
    return np.where(found & ((SHORT % whole == 0) | (long & endless)), whole, 0)


def _denominators(parts: Floats, bar: Any) -> Floats:
    """Return for each y in [0, 1) the q of any p/q within 1/(100 Q^2), if q <= Q = 2^51/`bar`.

    This is Euclid's algorithm with nearest quotients, on M = 2^52 and the integer Y nearest to M y.
    Every product and difference is an integer below 2^53, so doubles hold it exactly. Each
    remainder is r = k Y - j M for coprime j and k, and with the one before it, |r' k - r k'| = M.
    The remainders about halve and the |k| grow, so the first r below `bar` has |k| <= 5Q.

    Let Y/M = p/q + e, where |e| < 1/(20 Q^2). Then r/M = (k p - j q)/q + k e, where |r/M| and |k e|
    are both below 1/(2Q). So the integer k p - j q is 0, and |k| = q.
    """
    b = np.rint((parts - np.rint(parts)) * _GRID)
    a, before, k = np.full(len(b), _GRID), np.zeros(len(b)), np.ones(len(b))
    found = np.ones(len(b))
    places: NDArray[Any] = np.arange(len(b))
    going = abs(b) >= bar
    with np.errstate(all="ignore"):  # those that are finished run on until they are dropped
        while count := np.count_nonzero(going):
            if 2 * count < len(b):
                kept = np.flatnonzero(going)
                a, b, before, k = a.take(kept), b.take(kept), before.take(kept), k.take(kept)
                places = places.take(kept)
                bar, going = bar.take(kept) if np.ndim(bar) else bar, going.take(kept)
            quotient = np.rint(a / b)
            a -= quotient * b
            quotient *= k
            before -= quotient
            a, b, before, k = b, a, k, before
            done = np.flatnonzero(going & (abs(b) < bar))
            found[places.take(done)] = k.take(done)
            going[done] = False
    return np.abs(found)
