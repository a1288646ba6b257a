"""Linear combinations of sparse rows, and their products with matrices."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import lcm

from flint import fmpz_mat

from exactmdp.algebra.matrices import integer_matrix
from exactmdp.algebra.rows import ZERO_ROW, Row, make_row


def combine(terms: Iterable[tuple[int, Row]], denominator: int = 1) -> Row:
    """Return the sum of coefficient * row, divided by a positive integer."""
    used = [(coefficient, row) for coefficient, row in terms if row.columns]
    if not used:
        return ZERO_ROW
    common = lcm(*[row.denominator for _, row in used])
    total: dict[int, int] = {}
    for coefficient, (columns, numerators, bottom) in used:
        factor = coefficient * (common // bottom)
        for column, numerator in zip(columns, numerators):
            total[column] = total.get(column, 0) + factor * numerator
    order = sorted(total)
    return make_row(order, [total[column] for column in order], common * denominator)


def times(row: Row, matrix: Sequence[Row]) -> Row:
    """Return a row times a matrix."""
    return combine(zip(row.numerators, map(matrix.__getitem__, row.columns)), row.denominator)


def is_dense(rows: Sequence[Row], width: int) -> bool:
    """Tell whether flint's dense matrices will beat sparse loops on these rows."""
    return width <= 40 or 12 * sum(len(row.columns) for row in rows) >= len(rows) * width


def bellman_matrix(
    rows: Sequence[Row], owners: Iterable[int], gamma: Fraction, width: int
) -> fmpz_mat:
    """Return E - gamma * rows, each row multiplied by its own denominator and by gamma's."""
    matrix = integer_matrix(rows, width) * -gamma.numerator
    for i, (row, owner) in enumerate(zip(rows, owners)):
        matrix[i, owner] += gamma.denominator * row.denominator
    return matrix


def diagonal_matrix(entries: Sequence[int]) -> fmpz_mat:
    """Return the square matrix with this diagonal."""
    matrix = fmpz_mat(len(entries), len(entries))
    for s, entry in enumerate(entries):
        matrix[s, s] = entry
    return matrix


def restricted(rows: Sequence[Row], kept: Sequence[int]) -> list[Row]:
    """Return the rows on the `kept` columns, renumbered in that order."""
    position = {column: j for j, column in enumerate(kept)}
    result = []
    for columns, numerators, denominator in rows:
        pairs = sorted((position[c], x) for c, x in zip(columns, numerators) if c in position)
        result.append(make_row([c for c, _ in pairs], [x for _, x in pairs], denominator))
    return result
