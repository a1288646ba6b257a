"""The matrix X = I + H that carries one kernel to another, kept as the sparse offset H.

With B_A = E - gamma A, X carries A to B when B_A X = B_B, that is B = A + A H - E H / gamma.
X is L^-1 when it carries P to Q, and L when it carries Q to P.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from math import inf, lcm

from exactmdp.algebra.linear import Resolvent
from exactmdp.algebra.matrices import integer_matrix
from exactmdp.algebra.numbers import Integer
from exactmdp.algebra.products import bellman_matrix, combine, is_dense, times
from exactmdp.algebra.rows import (
    ZERO_ROW,
    Row,
    ScaledVector,
    dense_numerators,
    difference,
    make_row,
    unit_row,
)
from exactmdp.budget import Budget
from exactmdp.model import Kernel

_LONG_BITS = 512
_ROWS_AT_ONCE = 16  # flint cannot be interrupted, so it gets a long product in batches


@dataclass(frozen=True)
class ValueMap:
    """The matrix L with V_Q = L V_P, or L^-1 if `inverse`, as the rows of its offset from I.

    If `scope` is given, only the rows of those states are held. They are all that any choice of
    action depends on (see `choice_scope`); formula (20) defines the others.
    """

    offset: tuple[Row, ...]
    inverse: bool = False
    scope: frozenset[int] | None = None

    def rows(self) -> list[Row]:
        """Return the sparse rows of the matrix itself."""
        return [plus_identity(row, s, 1) for s, row in enumerate(self.offset)]


def plus_identity(row: Row, column: int, sign: int) -> Row:
    """Add `sign` to one entry of a row."""
    k = bisect_left(row.columns, column)
    if row.columns[k : k + 1] == (column,):
        numerators = list(row.numerators)
        numerators[k] += sign * row.denominator
        return make_row(row.columns, numerators, row.denominator)
    return combine([(1, row), (sign, unit_row(column))])


def solve_offset(
    source: Sequence[Row],
    target: Sequence[Row],
    gamma: Fraction,
    budget: Budget,
    most_entries: float = inf,
) -> list[Row]:
    """Return the H that carries one policy's rows to another's: formula (20), exactly."""
    top, bottom = gamma.numerator, gamma.denominator
    right = [
        ZERO_ROW if a == b else combine([(top, a), (-top, b)], bottom)
        for a, b in zip(source, target)
    ]
    return Resolvent(source, gamma).solve_rows(right, budget, most_entries)


def carry(kernel: Kernel, offset: Sequence[Row], budget: Budget) -> list[Row]:
    """Return the rows to which I + `offset` carries a kernel. They may have negative entries."""
    dense = _dense_product(kernel, offset)
    rows = []
    for row in (
        map(_reduced, _carry_dense(kernel, offset)) if dense else _carry_sparse(kernel, offset)
    ):
        budget.check("applying the matrix")
        rows.append(row)
    return rows


def misses(
    kernel: Kernel, offset: Sequence[Row], target: Kernel, budget: Budget
) -> Iterator[tuple[int, Callable[[], Row]]]:
    """Yield each row that I + `offset` fails to carry to the target's, and how to get its error.

    Reducing a long error costs more than finding that there is one.
    """
    if not _dense_product(kernel, offset):
        for i, (row, wanted) in enumerate(zip(_carry_sparse(kernel, offset), target.rows)):
            budget.check("checking the matrix on every row")
            if row != wanted:
                yield i, partial(difference, row, wanted)
        return
    n = len(kernel.states)
    for i, (found, wanted) in enumerate(zip(_carry_dense(kernel, offset), target.rows)):
        budget.check("checking the matrix on every row")
        factor, rest = divmod(found.denominator, wanted.denominator)
        if rest or found.numerators != [x * factor for x in dense_numerators(wanted, n)]:
            yield i, partial(_error, found, wanted)


def _error(found: ScaledVector, wanted: Row) -> Row:
    return difference(_reduced(found), wanted)


def _reduced(row: ScaledVector) -> Row:
    return make_row(range(len(row.numerators)), list(map(int, row.numerators)), row.denominator)


def _is_uniform(offset: Sequence[Row]) -> bool:
    """Tell whether all rows are equal, without reading one that is repeated by reference."""
    return offset.count(offset[0]) == len(offset)


def _dense_product(kernel: Kernel, offset: Sequence[Row]) -> bool:
    n = len(kernel.states)
    if _is_uniform(offset):
        return False  # every row then takes the same step
    width = sum(len(row.columns) for row in offset) / n
    steps = sum(len(row.columns) for row in kernel.rows) * width
    return steps > len(kernel.rows) * n and (is_dense(kernel.rows, n) or is_dense(offset, n))


def _carry_sparse(kernel: Kernel, offset: Sequence[Row]) -> Iterator[Row]:
    top, bottom = kernel.gamma.numerator, kernel.gamma.denominator
    kinds: dict[Row, int] = {}
    if _is_uniform(offset):
        kinds[offset[0]], kind = 0, [0] * len(offset)
    else:
        kind = [kinds.setdefault(row, len(kinds)) for row in offset]
    distinct = list(kinds)

    def shift(average: Row, own: Row) -> Row:
        return combine([(top, average), (-bottom, own)], top)

    shared = cache(lambda theirs, own: shift(distinct[theirs], distinct[own]))
    for row, s in zip(kernel.rows, kernel.space.owners):
        # Where all successors have the same row of H, as most do, that row is their average.
        met = set(map(kind.__getitem__, row.columns)) if len(distinct) > 1 else {0}
        step = shared(*met, kind[s]) if len(met) == 1 else shift(times(row, offset), offset[s])
        yield combine([(1, row), (1, step)]) if step.columns else row


def _carry_dense(kernel: Kernel, offset: Sequence[Row]) -> Iterator[ScaledVector]:
    """The integer product B_A X gives every row as (E - B_A X) / gamma."""
    n, gamma, owners = len(kernel.states), kernel.gamma, kernel.space.owners
    common = lcm(*{row.denominator for row in offset})
    cleared = [Row(c, tuple([x * (common // d) for x in xs]), 1) for c, xs, d in offset]
    X = integer_matrix(cleared, n)
    for s in range(n):
        X[s, s] += common
    X, step = -X, _ROWS_AT_ONCE if common.bit_length() > _LONG_BITS else len(owners)
    for start in range(0, len(owners), step):
        rows, states = kernel.rows[start : start + step], owners[start : start + step]
        flat = (bellman_matrix(rows, states, gamma, n) * X).entries()
        for i, (row, s) in enumerate(zip(rows, states)):
            line: list[Integer] = flat[i * n : (i + 1) * n]
            line[s] += gamma.denominator * row.denominator * common
            yield ScaledVector(line, gamma.numerator * row.denominator * common)
