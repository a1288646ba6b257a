"""Files that hold a matrix L, which are read against a model."""

from collections.abc import Mapping
from itertools import compress
from typing import Any, Unpack

from exactmdp.algebra.matrices import Matrix, read_square, table
from exactmdp.algebra.numbers import fraction, over_common_denominator, to_ratio
from exactmdp.errors import InputError, listed
from exactmdp.formats.documents import CsvText, is_result
from exactmdp.formats.files import Source, errors_in, name_of
from exactmdp.formats.infer.envelopes import unwrapped
from exactmdp.formats.options import (
    Options,
    check_settings,
    new_reader,
    refuse_axes,
    refuse_level_order,
    with_settings,
)
from exactmdp.formats.registry import parse
from exactmdp.model import Kernel
from exactmdp.model.matching import refuse_model_options
from exactmdp.model.numbered import out_of_order
from exactmdp.model.parameters import are_ranges, read_ranges, values_in
from exactmdp.model.per_state import refuse_records, require_places
from exactmdp.model.state_matrices import over_states
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.vocabulary import folded


def load_matrix(path: Source, kernel: Kernel, **options: Unpack[Options]) -> Matrix:
    """Read a square matrix: rows in the model's state order, or an object with `states` and `L`."""
    refuse_axes(options)
    refuse_model_options(kernel, options.get("discount"), options.get("reward_structure"))
    return matrix_with_notes(path, kernel, options)[0]


def matrix_with_notes(
    path: Source, kernel: Kernel, options: Options
) -> tuple[Matrix, Kernel, tuple[str, ...]]:
    """Return a file's matrix in state order, the model with the file's parameters, and notes."""
    reader = new_reader(options, kernel.floats)
    with errors_in(path):
        document = parse(path)
        if not is_result(document):
            refuse_level_order(options.get("columns"))
        if isinstance(document, CsvText):
            from exactmdp.formats.infer.matrix_tables import matrix_table

            document = matrix_table(document.text, kernel.states, options, reader)
        if isinstance(document, dict) and are_ranges(document.get("parameters")):
            declared = read_ranges(document.pop("parameters"), reader)
            values = values_in(declared, kernel.fixed, reader)
            kernel = kernel.with_parameters({x: declared[x] for x in declared if x not in values})
        kernel = with_settings(kernel, options, reader)
        check_settings([kernel], options)
        written, order = _matrix_in(document, kernel, options, reader)
        lines = table(written)
        if order is None and out_of_order(kernel.states):
            raise InputError(
                "the numbered states do not ascend, so the order of the rows is in doubt. Write an "
                'object with "states" and "L".'
            )
        require_places(() if order else kernel.space.unplaced, lines)
        order = order or kernel.states
        if len(order) == 3:  # as a state, a successor and an entry are
            refuse_records(written, order, order, "Write every row whole, to sum to 1", shares=True)
        rows = _entries(lines, kernel, reader)
    notes = tuple(f"{name_of(path)}: {note}" for note in reader.notes())
    position = dict(zip(order, range(len(order))))
    places = [position[state] for state in kernel.states]
    ordered = (tuple(rows[i][j] for j in places) for i in places)
    return over_states(kernel.states, ordered), kernel, notes


def _entries(lines: list[Any], kernel: Kernel, reader: NumberReader) -> Any:
    """Read numbers or, if that fails for a model with parameters, expressions."""
    try:
        rows = read_square(lines, len(kernel.states), lambda value: fraction(*to_ratio(value)))
    except InputError:
        if not (kernel.parameters or kernel.fixed):
            raise
        from exactmdp.model.formulas import read_expressions

        return read_expressions(lines, kernel, reader)
    return _with_float_reading(lines, rows, reader)


def _matrix_in(
    document: Any, kernel: Kernel, options: Options, reader: NumberReader
) -> tuple[Any, tuple[str, ...] | None]:
    """Return the rows that a document is, or holds, and any order that it gives their states."""
    if not isinstance(document, Mapping):
        return document, None
    key = next((key for key in document if folded(key) == "l"), None)
    if key is None or document[key] is None:
        raise InputError(
            f'expected a list of rows, or an object with "states" and "L", found the keys '
            f"{listed(document)}. The JSON output of `exactmdp recover` is such an object."
        )
    rows, order = unwrapped(document, key, kernel, options, reader)
    if order is not None and (strangers := sorted(set(order) ^ set(kernel.states))):
        raise InputError(
            f"only one of the matrix and the model has the states {listed(strangers)}."
        )
    return rows, order


def _with_float_reading(lines: list[Any], rows: Matrix, reader: NumberReader) -> Matrix:
    """Apply the float reading as for a kernel: to a row that then sums to 1, if one needs it."""
    in_force = reader.floats or hasattr(lines[0], "dtype")
    invalid = {i for i, row in enumerate(rows) if sum(filter(None, row)) != 1}
    if not (in_force or invalid):
        return rows
    from exactmdp.model.validate.float_rows import FloatRows

    reader.floats = True
    float_rows, changed = FloatRows(reader), {}
    for i, row in enumerate(rows):
        written = tuple(compress(lines[i], row))
        if found := float_rows.read(written, *over_common_denominator(row)):
            changed[i] = written, *found
    if not in_force and invalid.isdisjoint(changed):
        return rows
    result = list(rows)
    for i, (written, changes, (numerators, denominator)) in changed.items():
        reader.record(written, changes)
        new = iter(numerators)
        result[i] = tuple(old and fraction(next(new), denominator) for old in rows[i])
    return tuple(result)
