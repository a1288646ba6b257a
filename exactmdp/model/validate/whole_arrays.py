"""Validating arrays of probabilities and of rewards in bulk.

Each function gives what the general reader would, or None. The general reader then has to read the
arrays, so every refusal is its own.
"""

from collections.abc import Callable
from copy import deepcopy
from fractions import Fraction
from math import ceil, log10
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactmdp.algebra.array_rows import (
    DIVIDED,
    SHORT_DECIMALS,
    ArrayNumbers,
    ArrayRows,
    Distribution,
    Indices,
    Sparse,
    decimals,
)
from exactmdp.algebra.double_arrays import (
    SHORT,
    UNIT,
    Floats,
    Marks,
    may_be_fractions,
    printed,
    rounded_fractions,
    short_decimals,
)
from exactmdp.algebra.numbers import decimal_text
from exactmdp.algebra.rows import make_row
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.probabilities import read_rows
from exactmdp.model.validate.transposes import NEARLY, ROUNDING, TOTALS

FEW_ENTRIES = 2_000
"""So many entries are read one by one in no time."""

_RANGE = 2.0**500
_TRIAL = 50  # the rows that are read first, as arrays with one faulty row tend to have many
_SCREENED = 16_384
_PLAIN_CHANGE = 1e-9  # doubles give the first digits of a larger change

Placer = Callable[[int], str]


def is_numeric(values: NDArray[Any]) -> bool:
    """Tell whether doubles hold every value of an array exactly."""
    if values.dtype.kind in "iu":
        return bool(values.min(initial=0) > -(2**53) and values.max(initial=0) < 2**53)
    return values.dtype.kind == "f" and values.dtype.itemsize <= 8


def _is_narrow(values: NDArray[Any]) -> bool:
    return values.dtype.kind == "f" and values.dtype.itemsize < 8


def read_array_rows(matrix: Sparse, reader: NumberReader, place: Placer) -> ArrayRows | None:
    """Read each row of a matrix without zeros as a distribution. The result keeps the matrix.

    Short decimals that sum to 1 are valid as written. Under `normalize`, so is any row once it is
    divided by its sum, unless the float reading could change it. The general reader gets the other
    rows, each distinct list of values once.
    """
    lengths, x = matrix.lengths, matrix.values.astype(float, copy=False)
    if not (lengths.all() and x.min() > 0 and x.max() < _RANGE):
        return None
    kinds, floats = np.zeros(len(lengths), np.int32), x
    divided = np.zeros(len(lengths), bool)
    note = None
    if not _is_narrow(matrix.values):
        units, short = short_decimals(x, SHORT)
        if short.any():
            units[~short] = np.nan
            kinds[np.add.reduceat(units, matrix.starts[:-1]) == SHORT] = SHORT_DECIMALS
        if reader.normalize and lengths[kinds == 0].sum() > FEW_ENTRIES:
            sums = np.add.reduceat(x, matrix.starts[:-1])
            divided = (kinds == 0) & (sums > 1 / _RANGE) & (sums < _RANGE)
            if not reader.as_written:
                divided[_readable(matrix, x, sums, short)] = False
            if lengths[divided].sum() > FEW_ENTRIES and _misses_one(matrix, divided, sums):
                kinds[divided] = DIVIDED
                floats = x / np.where(divided, sums, 1).repeat(lengths)
                note = _division_note(matrix, x, sums, place)
    table: list[Distribution] | None = []
    remarks = len(reader.remarks)
    if len(rest := np.flatnonzero(kinds == 0)):
        if (alike := _alike(matrix, rest)) is None:
            return None
        firsts, kinds[rest] = alike
        samples = matrix.take(firsts)
        table = _read(samples, np.bincount(alike[1]), reader, lambda i: place(int(firsts[i])))
        if table is not None:
            rounded = np.array([p / bottom for tops, bottom in table for p in tops])
            floats = floats.copy()
            floats[matrix.places(rest)[1]] = rounded.take(samples.places(alike[1])[1])
    if note:
        reader.remarks[remarks:] = [note]
    return None if table is None else ArrayRows(matrix, kinds, table, floats)


def may_be_transposed(matrix: Sparse, choices: Indices, states: int) -> bool:
    """Tell whether `column_total` could object to an action. `choices` has each row's action."""
    x, lengths = matrix.values.astype(float, copy=False), matrix.lengths
    if not lengths.all():
        return True
    with np.errstate(all="ignore"):
        by_row = np.add.reduceat(x, matrix.starts[:-1])
    if (abs(by_row - 1) < NEARLY / 2).all():
        return False
    cells = (choices * states).repeat(lengths) + matrix.columns
    if cells.max() < 4 * len(x):
        by_column = np.bincount(cells, x)
        used = np.flatnonzero(by_column)
        by_column = by_column[used]
    else:
        used, places = np.unique(cells, return_inverse=True)
        by_column = np.bincount(places, x)
    for total in TOTALS:
        missing = choices[abs(by_row / total - 1) >= NEARLY / 2]
        cleared = used[abs(by_column / total - 1) > ROUNDING + NEARLY] // states
        if not np.isin(missing, cleared).all():
            return True
    return False


def _readable(matrix: Sparse, x: Floats, sums: Floats, short: Marks) -> Indices:
    """Return rows that include all those which the float reading changes.

    It must change a long decimal and make the sum 1, and it moves no entry by 10 UNIT.
    """
    lengths = matrix.lengths
    tried = (abs(sums - 1) <= 16 * UNIT * lengths).repeat(lengths) & ~short
    if 2 * np.count_nonzero(tried) > len(x):
        places = np.flatnonzero(may_be_fractions(np.minimum(x, 2), in_row=True) & tried)
    else:
        places = np.flatnonzero(tried)[may_be_fractions(x[tried], in_row=True)]
    return np.searchsorted(matrix.starts, places, "right") - 1


def _misses_one(matrix: Sparse, rows: Marks, sums: Floats) -> bool:
    """Tell whether one of the likeliest of these rows, as written, does not sum to 1."""
    off = np.flatnonzero(rows & (sums != 1))
    for i in [*off[:_TRIAL], *np.flatnonzero(rows)[:_TRIAL]]:
        tops, bottom = decimals(matrix.values[matrix.starts[i] : matrix.starts[i + 1]])
        if sum(tops) != bottom:
            return True
    return False


def _division_note(matrix: Sparse, x: Floats, sums: Floats, place: Placer) -> str:
    """Report the divisions. To count them would take the exact sum of every row."""
    start = "normalized every row that missed 1: divided each by its sum."
    if (miss := abs(sums - 1).max()) > _PLAIN_CHANGE:
        changes = np.maximum.reduceat(x, matrix.starts[:-1]) / sums * abs(sums - 1)
        i = int(changes.argmax())
        largest = decimal_text(Fraction(changes[i]), 2)
        return f"{start} The largest change to an entry is {largest}, at {place(i)}."
    bound = miss + 2 * UNIT * (matrix.lengths.max() + 1)
    return f"{start} No entry changes by more than 1e{ceil(log10(bound))}."


def _alike(matrix: Sparse, rows: Indices) -> tuple[Indices, Indices] | None:
    """Return the first of these rows with each list of values, and each row's place among those."""
    starts, _, values = part = matrix if len(rows) == len(matrix.lengths) else matrix.take(rows)
    bits = values.astype(float, copy=False).view(np.uint64)
    mixed = np.arange(len(bits), dtype=np.uint64) - starts[:-1].astype(np.uint64).repeat(
        part.lengths
    )
    for factor in 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9:
        mixed *= np.uint64(factor)
        mixed ^= mixed >> np.uint64(29)
        mixed += bits
    mixed ^= mixed >> np.uint64(32)
    mixed *= mixed >> np.uint64(7)
    hashes = np.add.reduceat(mixed, starts[:-1])
    _, firsts, groups = np.unique(hashes, return_index=True, return_inverse=True)
    if not part.same(np.arange(len(rows)), firsts[groups], columns=False).all():
        return None
    order = np.argsort(firsts)
    return rows[firsts[order]], np.argsort(order)[groups]


def _read(
    samples: Sparse, copies: Indices, reader: NumberReader, place: Placer
) -> list[Distribution] | None:
    """Give rows to the general reader. Each stands for so many `copies` in its notes."""

    trial = samples.take(np.arange(min(_TRIAL, len(copies))))
    if (
        not reader.normalize
        and (
            read_rows(trial.cut(printed(trial.values)), deepcopy(reader), lambda i, _: place(i))[1]
        )
    ):
        return None
    known = _fractions(samples, reader)
    asked = np.flatnonzero([weights is None for weights in known])
    lines = samples.take(asked)
    weights, faults = read_rows(
        lines.cut(printed(lines.values)),
        reader,
        lambda i, _: place(asked[i]),
        copies[asked].tolist(),
    )
    if faults or not all(map(all, weights.numerators)):
        return None
    read = (make_row((), tops, bottom)[1:] for tops, bottom in zip(*weights))
    return [weights or next(read) for weights in known]


def _fractions(matrix: Sparse, reader: NumberReader) -> list[Distribution | None]:
    """Return those of many rows that are rounded fractions with the sum 1, such as frequencies.

    The first rows are left to the general reader, so that its note names some of the fractions.
    """
    (starts, _, x), lengths = matrix, matrix.lengths
    if reader.as_written or x.dtype != float or len(x) <= 5 * FEW_ENTRIES:
        return [None] * len(lengths)
    x = np.minimum(x, 2)
    denominators = np.where(x <= 1, rounded_fractions(x), 0)
    commons = np.lcm.reduceat(denominators, starts[:-1])  # if this overflows, a test below fails
    commons[(commons < 1) | (commons > SHORT)] = 1
    spread = commons.repeat(lengths)
    tops = np.rint(x * spread).astype(np.int64)
    fits = (denominators > 0) & (spread % np.maximum(denominators, 1) == 0)
    valid = np.logical_and.reduceat(fits, starts[:-1])
    valid &= np.add.reduceat(tops, starts[:-1]) == commons
    valid &= np.gcd.reduceat(tops, starts[:-1]) == 1
    valid[np.flatnonzero(valid)[:_TRIAL]] = False
    reader.counts_doubles &= not valid.any()
    rows = zip(valid.tolist(), zip(matrix.cut(tops.tolist()), commons.tolist()))
    return [weights if is_valid else None for is_valid, weights in rows]


def read_array_numbers(values: NDArray[Any], reader: NumberReader) -> ArrayNumbers | None:
    """Read a vector of numbers that are not probabilities. The result keeps the vector."""
    floats = values.astype(float)
    if not np.isfinite(floats).all():
        return None
    if values.dtype.kind != "f":
        return ArrayNumbers(values.astype(np.int64), floats, as_written=True)
    if _is_narrow(values):
        different, positions = np.unique(values, return_inverse=True)
        floats = np.array([float(reader.number(x)) for x in different])[positions]
    elif not reader.as_written:
        _note_readings(floats, reader)
    return ArrayNumbers(values, floats, reader.as_written)


def _note_readings(values: Floats, reader: NumberReader) -> None:
    """Let the reader record the doubles that it changes, until it has plenty to report."""
    tried = 0
    for block in np.split(values, range(_SCREENED, len(values), _SCREENED)):
        long = block[~short_decimals(abs(block), 10**6)[1]]
        for value in dict.fromkeys(long[may_be_fractions(abs(long), in_row=False)].tolist()):
            if (tried := tried + 1) > 2 * _TRIAL and len(reader.doubles) > _TRIAL:
                reader.counts_doubles = False
                return
            reader.number(value)
