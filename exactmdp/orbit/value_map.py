"""The matrix X = I + H that carries one kernel to another, kept as the sparse offset H.

With B_A = E - gamma A, X carries A to B when B_A X = B_B, that is B = A + A H - E H / gamma.
X is L^-1 when it carries P to Q, and L when it carries Q to P.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from math import inf, lcm

from flint import fmpz, fmpz_mat

from exactmdp.algebra import linear
from exactmdp.algebra.matrices import integer_matrix
from exactmdp.algebra.numbers import Integer
from exactmdp.algebra.products import bellman_matrix, combine, is_dense, times
from exactmdp.algebra.rows import (
    ZERO_ROW,
    Row,
    ScaledVector,
    dense_numerators,
    difference,
    dot,
    make_row,
    unit_row,
)
from exactmdp.budget import Budget
from exactmdp.model import Kernel

_LONG_BITS = 512
_PACKED_BITS = 256
_PRODUCTS_AT_ONCE = 10**8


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
    return linear.Resolvent(source, gamma).solve_rows(right, budget, most_entries)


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
    if _is_long_and_full(offset):
        for i in _packed_misses(kernel, offset, target, budget):
            yield i, partial(_row_error, kernel, offset, target, i)
        return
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


def _is_long_and_full(offset: Sequence[Row]) -> bool:
    """Tell whether the rows are long, share about one denominator, and fill the columns in use."""
    longest = max(row.denominator for row in offset)
    if longest.bit_length() <= _PACKED_BITS or _is_uniform(offset):
        return False
    used = [row for row in offset if row.columns]
    width = len({column for row in used for column in row.columns})
    common = longest
    for row in used:
        if (common := lcm(common, row.denominator)).bit_length() > 2 * longest.bit_length():
            return False
    return 4 * sum(len(row.columns) for row in used) >= len(used) * width


def _packed_misses(
    kernel: Kernel, offset: Sequence[Row], target: Kernel, budget: Budget
) -> Iterator[int]:
    """Check gamma A H - E H = gamma (B - A), with each row of H packed into one integer.

    The slots are wider than any entry of either side, so equal integers have equal entries.
    """
    n, (top, bottom) = len(offset), kernel.gamma.as_integer_ratio()
    slots = {c: k for k, c in enumerate(sorted({c for row in offset for c in row.columns}))}
    common = lcm(*{row.denominator for row in offset})
    largest = max(max(map(abs, xs), default=0) * (common // d) for _, xs, d in offset)
    scale = max(p.denominator * q.denominator for p, q in zip(kernel.rows, target.rows))
    size = (8 * bottom * scale * max(common, largest)).bit_length() // 8 + 1
    half = 1 << 8 * size - 1  # added to every slot, so that none is negative
    empty = half.to_bytes(size, "little")
    halves = int.from_bytes(empty * len(slots), "little")

    def packed(columns: Iterable[int], numerators: Iterable[int]) -> fmpz:
        pieces = [empty] * len(slots)
        for column, x in zip(columns, numerators):
            pieces[slots[column]] = (x + half).to_bytes(size, "little")
        return fmpz(int.from_bytes(b"".join(pieces), "little") - halves)

    H: list[Integer] = []
    for columns, numerators, denominator in offset:
        budget.check("checking the matrix on every row")
        H.append(packed(columns, numerators) * (common // denominator))
    stacked = fmpz_mat(n, 1, H) if is_dense(kernel.rows, n) else None
    for i, (row, wanted, s) in enumerate(zip(kernel.rows, target.rows, kernel.space.owners)):
        budget.check("checking the matrix on every row")
        step = difference(wanted, row)
        if not all(map(slots.__contains__, step.columns)):
            yield i
            continue
        mean = dot(row, H) if stacked is None else (integer_matrix([row], n) * stacked)[0, 0]
        both = lcm(row.denominator, step.denominator)
        left = mean * (top * (both // row.denominator)) - H[s] * (bottom * both)
        if left != packed(*step[:2]) * (top * common * (both // step.denominator)):
            yield i


def _row_error(kernel: Kernel, offset: Sequence[Row], target: Kernel, i: int) -> Row:
    row, (top, bottom) = kernel.rows[i], kernel.gamma.as_integer_ratio()
    own = offset[kernel.space.owners[i]]
    terms = [(top, row), (top, times(row, offset)), (-bottom, own), (-top, target.rows[i])]
    return combine(terms, top)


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
    # flint cannot be interrupted, and multiplies a single row by long numbers fastest.
    X, step = -X, 1 if common.bit_length() > _LONG_BITS else max(1, _PRODUCTS_AT_ONCE // n**2)
    for start in range(0, len(owners), step):
        rows, states = kernel.rows[start : start + step], owners[start : start + step]
        flat = (bellman_matrix(rows, states, gamma, n) * X).entries()
        for i, (row, s) in enumerate(zip(rows, states)):
            line: list[Integer] = flat[i * n : (i + 1) * n]
            line[s] += gamma.denominator * row.denominator * common
            yield ScaledVector(line, gamma.numerator * row.denominator * common)
