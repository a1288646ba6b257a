"""Dense exact matrices: between sparse rows, Fractions, flint and sympy."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import chain
from typing import Any, Literal, cast

from flint import fmpq, fmpq_mat, fmpz_mat

from exactmdp.algebra.numbers import Integer, fraction, kind_of
from exactmdp.algebra.rows import Row, dense_numerators, make_row
from exactmdp.errors import InputError, OutOfBudget

Matrix = tuple[tuple[Fraction, ...], ...]
MatrixKind = Literal["fraction", "flint", "sympy"]

MAX_DENSE_ENTRIES = 50_000_000


def require_dense(height: int, width: int) -> None:
    """Refuse a dense matrix that is too large: a failed allocation in flint kills the process."""
    if height * width > MAX_DENSE_ENTRIES:
        raise OutOfBudget(
            f"this needs a dense {height:,} x {width:,} matrix, "
            f"and the limit is {MAX_DENSE_ENTRIES:,} entries"
        )


def integer_matrix(rows: Sequence[Row], width: int) -> fmpz_mat:
    """Return the rows' numerators; each row keeps its own denominator outside."""
    require_dense(len(rows), width)
    dense = (
        row.numerators if len(row.numerators) == width else dense_numerators(row, width)
        for row in rows
    )
    return fmpz_mat(len(rows), width, list(chain.from_iterable(dense)))


def rational_matrix(rows: Sequence[Row], width: int) -> fmpq_mat:
    """Return sparse rows as a flint matrix."""
    require_dense(len(rows), width)
    flat = [fmpq(x, row.denominator) for row in rows for x in dense_numerators(row, width)]
    return fmpq_mat(len(rows), width, flat)


def fraction_matrix(rows: Sequence[Row], width: int) -> Matrix:
    """Return sparse rows as tuples of Fractions."""
    require_dense(len(rows), width)
    zero = Fraction(0)
    return tuple(
        tuple(fraction(x, row.denominator) if x else zero for x in dense_numerators(row, width))
        for row in rows
    )


def export_matrix(rows: Sequence[Row], width: int, kind: MatrixKind) -> Any:
    """Return sparse rows as Fractions, an `fmpq_mat` or a sympy `ImmutableMatrix`."""
    if kind == "fraction":
        return fraction_matrix(rows, width)
    if kind == "flint":
        return rational_matrix(rows, width)
    if kind == "sympy":
        import sympy

        return sympy.ImmutableMatrix(fraction_matrix(rows, width))
    raise InputError(f'the matrix kind is "fraction", "flint" or "sympy", not {kind_of(kind)}.')


def rows_of(matrix: fmpq_mat) -> list[Row]:
    """Return a flint matrix as sparse rows."""
    width = matrix.ncols()
    rows = []
    for line in matrix.tolist():
        numerators, denominator = fmpq_mat(1, width, line).numer_denom()
        rows.append(make_row(range(width), list(map(int, numerators.entries())), int(denominator)))
    return rows


def solve_dense(A: fmpq_mat | fmpz_mat, B: fmpq_mat | fmpz_mat | None = None) -> fmpq_mat:
    """Return A^-1 B, or A^-1 alone. A singular A raises ZeroDivisionError."""
    matrix: Any = A
    return cast(fmpq_mat, matrix.inv() if B is None else matrix.solve(B))


def solve_vector(A: fmpq_mat | fmpz_mat, b: Sequence[Integer]) -> tuple[list[Integer], Integer]:
    """Return A^-1 b, as numerators and a positive denominator."""
    numerators, denominator = solve_dense(A, type(A)(len(b), 1, list(b))).numer_denom()
    return list(numerators.entries()), denominator


def is_list(value: object) -> bool:
    """Tell whether a value is a list, a tuple or an array of at least one dimension.

    Every reader asks this before it goes by position, so this is where pandas objects are refused.
    """
    if isinstance(value, list | tuple):
        return True
    if (has_axes := getattr(value, "ndim", 0) > 0) and hasattr(value, "iloc"):
        raise InputError(
            "a pandas object has labels and an order, and either could be meant. Pass .to_dict() "
            'of a Series, .to_dict("index") of a DataFrame, or .to_numpy().'
        )
    return has_axes


def refuse_other_order(values: Any, labels: Iterable[str] = ()) -> None:
    """Refuse to read a named tuple by position, unless its fields are these labels in order."""
    if hasattr(values, "_fields") and tuple(values._fields) != tuple(labels):
        raise InputError(
            "a named tuple would be read by position, whatever its fields are called. Pass a list "
            "in the model's order or, where a mapping can stand, ._asdict()."
        )


def plain(matrix: Any) -> Any:
    """Return a flint, sympy, scipy.sparse or `numpy.matrix` matrix in a form that yields rows."""
    if not is_list(matrix):
        return matrix.tolist() if hasattr(matrix, "tolist") else matrix
    if hasattr(matrix, "toarray"):
        require_dense(matrix.shape[0], matrix.shape[-1])
        return matrix.toarray()
    return matrix.getA() if hasattr(matrix, "getA") else matrix


def table(matrix: Any, states: Iterable[str] = ()) -> list[Any]:
    """Return the rows of nested lists or of another library's matrix, entries unread."""
    matrix = plain(matrix)
    if isinstance(matrix, Mapping) or not is_list(matrix) or not all(map(is_list, matrix)):
        raise InputError(f"expected a matrix, as a list of rows, found {kind_of(matrix)}.")
    if any(is_list(entry) for row in matrix for entry in plain(row)[:1]):
        raise InputError("expected a matrix, found an array with more than two axes.")
    for line in matrix, *matrix:
        refuse_other_order(line, states)
    return list(matrix)


def read_square(matrix: Any, size: int, read: Callable[[Any], Fraction]) -> Matrix:
    """Read a user's `size` x `size` matrix, with `read` for each entry."""
    read_text = cache(read)
    lines = table(matrix)
    if len(lines) != size:
        raise InputError(f"the matrix has {len(lines)} rows, but the model has {size} states.")
    result = []
    for number, line in enumerate(lines, 1):
        if len(line) != size:
            raise InputError(f"row {number} of the matrix has {len(line)} entries, not {size}.")
        try:
            result.append(tuple([read_text(x) if type(x) is str else read(x) for x in line]))
        except InputError as error:
            raise error.within(f"row {number} of the matrix") from None
    return tuple(result)
