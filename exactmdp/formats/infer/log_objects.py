"""A log in memory, or parsed from JSON, YAML or numpy, as a list of values for each column."""

import sys
from collections import deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice, repeat
from operator import getitem
from typing import Any

from exactmdp.algebra.numbers import kind_of
from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.formats.infer.log_bookkeeping import LEVELS, is_bookkeeping

Table = tuple[Sequence[str] | None, list[list[Any]]]
"""The names of the columns, if they have any, and the columns."""

_WRAPPERS = (
    *("transitions", "log", "steps", "data", "records", "rows", "samples", "arr_0"),
    *("trajectory", "history", "experience", "buffer"),
)
"""The keys around a log that say nothing about how to read it."""
_WIDTHS = range(3, 8)
"""How many parts a step may have."""
_ITERATORS = ("builtins", "itertools", "collections", "_collections", "csv", "_csv")
"""The modules whose iterators hold only their rows. A cursor also has the columns' names."""


def log_table(log: Any, width: int) -> Table:
    """Return a log's columns. `width` is how many the caller has listed roles for, or 0."""
    if isinstance(log, tuple) and hasattr(log, "_fields"):
        log = dict(zip(log._fields, log))
    if isinstance(log, Mapping):
        return _from_mapping(log, width)
    if _is_a(log, "pandas", "DataFrame"):
        return _named(list(log.columns), [x for _, x in log.items()])
    if _is_a(log, "numpy", "ndarray"):
        if fields := log.dtype.names:
            return _named(fields, [log[name] for name in fields])
        if log.ndim == 2:
            return None, [_column(column.T) for column in log.T]  # those of an np.matrix are rows
        if log.ndim == 1:
            return _from_rows(list(log), width)
    if isinstance(log, list | tuple | deque):
        return _from_rows(list(log) if isinstance(log, deque) else log, width)
    if isinstance(log, Iterator) and type(log).__module__ in _ITERATORS:
        return _from_rows(_drawn(log), width)
    raise InputError(
        f"expected a log of transitions, found {kind_of(log)}. In Python, pass a list, a tuple, a "
        "deque, a generator or a built-in iterator, a mapping, a numpy array of one or two "
        "dimensions or a pandas data frame. Keep the names of the columns, as to_dict() does for "
        "a Series of columns, and pandas.read_sql for a query."
    )


def _is_a(log: Any, module: str, kind: str) -> bool:
    return isinstance(log, getattr(sys.modules.get(module), kind, ()))


def _drawn(steps: Iterator[Any]) -> list[Any]:
    """List an iterator's rows. The first few and ever fewer of the rest are watched for change."""
    rows: list[Any] = []
    watched = {}
    for row in steps:
        watched[len(rows)] = _contents(row)
        rows.append(row)
        rows.extend(islice(steps, len(rows) // 64))
    if changed := [k for k, before in watched.items() if _contents(rows[k]) != before]:
        raise InputError(
            f"row {changed[0] + 1} was changed in place after it was yielded. Yield a copy of "
            "each step, as copy.deepcopy makes."
        )
    return rows


def _contents(cell: Any) -> Any:
    if isinstance(cell, Mapping | list | tuple):
        return list(map(_contents, cell.values() if isinstance(cell, Mapping) else cell))
    return repr(cell.tolist()) if hasattr(cell, "tolist") else cell


def _from_mapping(log: Mapping[Any, Any], width: int) -> Table:
    if len(log) == 1:
        ((key, inner),) = log.items()
        if str(key).casefold() not in _WRAPPERS:
            raise InputError(
                f"the key {quoted(str(key))} could say how to read the log, but is not read. "
                f"Remove it, or rename it to one of {listed(_WRAPPERS[:4])}."
            )
        return log_table(inner, width)
    keys, table = list(map(str, log)), list(log.values())
    is_numbered = keys == list(map(str, range(len(keys))))
    if all(isinstance(column, Mapping) for column in table):  # pandas' row number -> value
        rows = dict.fromkeys(key for column in table for key in column)
        if is_numbered and not all(str(key).isdigit() for key in rows):
            return _from_rows(table, width)
        _require_row_numbers(rows)
        table = [list(map(column.get, rows)) for column in table]
        if not is_numbered and LEVELS[0] not in keys:
            keys, table = [*keys, LEVELS[0]], [*table, list(rows)]
    own, columns = _named(keys, table)
    if is_numbered and columns and not _are_columns(len(columns), len(columns[0]), width, None):
        return _from_rows(columns, len(columns[0]))
    return own, columns


def _are_in_step(one: Any, other: Any) -> bool:
    """Tell whether two indexes are equal, are those of s[:-1] and s[1:], or index other things."""
    if one.equals(other) or len(one) != len(other):  # unequal lengths have their own message
        return True
    is_shifted = one[1:].equals(other[:-1]) or other[1:].equals(one[:-1])
    return (is_shifted or one.names != other.names) and set(one) != set(other)


def _named(names: Sequence[Any], table: Sequence[Any]) -> Table:
    labels = list(map(str, names))
    numbered = all(name.removeprefix("arr_") == str(k) for k, name in enumerate(labels))
    indexes = [x.index for x in table if hasattr(x, "iloc")]
    if not all(_are_in_step(x, indexes[0]) for x in indexes[1:]):
        raise InputError(
            "the Series have different indexes, or one in different orders. "
            "Join them into a data frame to match "
            "them by index, or pass their values to match them by position."
        )
    for index in (x for k, x in enumerate(indexes) if not (k and x.identical(indexes[0]))):
        for level in map(index.get_level_values, range(index.nlevels)):
            if level.name is None:
                _require_row_numbers(() if level.dtype.kind in "iumM" else level.unique())
                # An index that does not just rise may show where episodes stop, or the true order.
                rises = index.nlevels == 1 and level.is_monotonic_increasing and level.is_unique
                is_signed = level.dtype.kind == "i" and (level < 0).any()
                free = [x for x in LEVELS if x not in labels]
                if free and not (numbered or rises or is_signed):
                    labels, table = [*labels, free[0]], [*table, level]
            elif numbered:
                _require_row_numbers(level.unique(), str(level.name))
            elif not any(
                name == str(level.name) and list(column) == list(level)
                for name, column in zip(labels, table)
            ):
                labels, table = [*labels, str(level.name)], [*table, level]
    fields = {getattr(getattr(x, "dtype", None), "names", None) or () for x in table}
    if len(set(map(frozenset, fields))) < len(fields):
        raise InputError("two columns have the same fields in different orders. Order them alike.")
    columns = []
    for name, column in zip(labels, table):
        try:
            columns.append(_column(column))
        except InputError as error:
            raise error.within(quoted(name)) from None
    return None if numbered else labels, columns


def _require_row_numbers(index: Collection[Any], name: str = "index") -> None:
    if not is_bookkeeping(name, index):
        raise InputError(
            f"the rows are labelled ({listed(dict.fromkeys(map(str, index)), 3)}), which could "
            "tell environments apart, or mark a total. If every row is a true step of one "
            "environment, drop the labels, as with reset_index(drop=True)."
        )


def _from_rows(rows: Sequence[Any], width: int) -> Table:
    if not len(rows):
        raise InputError("the log is empty.")
    first, kinds = rows[0], set(map(type, rows))
    is_tuple, is_array = isinstance(rows, tuple), hasattr(first, "dtype")
    if all(issubclass(kind, Mapping) for kind in kinds):
        keys = dict.fromkeys(key for layout in dict.fromkeys(map(tuple, rows)) for key in layout)
        return _named(list(keys), [[row.get(key) for row in rows] for key in keys])
    mixes_names = len({getattr(x, "_fields", issubclass(x, Mapping)) for x in kinds}) > 1
    is_labelled = hasattr(first, "iloc") and all(isinstance(key, str) for key in first.index)
    if mixes_names or is_labelled or (is_array and getattr(first.dtype, "names", None)):
        raise InputError(
            "some rows carry names, but not all are mappings or named tuples of one kind. Give "
            "each as a dict, or pass their data frame or array whole."
        )
    for kind in kinds:
        if not (issubclass(kind, list | tuple) or {"dtype", "__len__"} <= set(dir(kind))):
            k = list(map(type, rows)).index(kind)
            raise InputError(f"row {k + 1} is {kind_of(rows[k])}, not a list or a record.")
    if len(set(map(len, rows))) > 1:
        k = next(k for k, row in enumerate(rows) if len(row) != len(first))
        raise InputError(f"row {k + 1} has {len(rows[k])} items, but the first has {len(first)}.")
    fields = getattr(first, "_fields", None)
    # A tuple of arrays holds columns, and a list of tuples or of lists holds steps.
    usual = is_array if is_tuple == is_array else None
    if fields is None and _are_columns(len(rows), len(first), width, usual):
        names = [getattr(series, "name", None) for series in rows]
        is_named = len(set(names)) == len(names) and set(map(type, names)) == {str}
        carried = [str(name) for name in names if isinstance(name, str | tuple)]
        if carried and not (is_named or width):
            raise InputError(
                f"the columns carry names ({listed(carried)}), but not a different one each. List "
                f"the role of each in turn, as in {option('columns', 'state,action,next,reward')}."
            )
        return _named(names if is_named else range(len(rows)), rows)
    return fields, [list(map(getitem, rows, repeat(k))) for k in range(len(first))]


def _are_columns(count: int, length: int, width: int, usual: bool | None) -> bool:
    """Tell whether `count` lists of one `length` are columns. `usual` settles it if both fit."""
    widths = {*_WIDTHS, width or _WIDTHS[0]}
    if count not in widths or length not in widths:
        return count in widths
    if usual is None and count != length and width in (count, length):
        return count == width
    if usual is None:
        raise InputError(
            f"these could be {count} steps or {count} columns. Give steps as a list of tuples or "
            'of lists, and columns as a mapping from "state", "action" and "next".'
        )
    return usual


def _holds_integers(series: Any) -> bool:
    """Tell whether a pandas column has integers, which numpy rounds if some are missing."""
    return getattr(series.dtype, "categories", series).dtype.kind in "iu"


def _column(values: Any) -> list[Any]:
    """Return a vector as a list. A matrix of one column is a vector, and any other has tuples."""
    if not hasattr(values, "dtype"):
        if not isinstance(values, list | tuple | range):
            raise InputError(
                f"expected a column of a log, with a value for each step, found {kind_of(values)}."
            )
        return list(values)
    import numpy as np

    array = values if hasattr(values, "compressed") else np.asarray(values)  # a mask stays
    if array.dtype.kind in "mM":  # nanoseconds would be listed as plain integers
        array = array.astype(f"{array.dtype.kind}8[us]")
    elif array.dtype.kind == "f" and hasattr(values, "isna") and _holds_integers(values):
        array = np.where(values.isna(), np.array(None), values.astype(object))
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if not array.ndim:
        raise InputError("expected a column of a log, with a value for each step, found one value.")
    # A short float stays a numpy number, since as a double it would print with other digits.
    return list(array) if array.dtype.kind == "f" and array.itemsize < 8 else list(array.tolist())
