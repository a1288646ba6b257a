"""The constraints of a linear program, and products with their matrix."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from operator import mul
from typing import NamedTuple

from flint import fmpz_mat

from exactmdp.algebra.numbers import Integer
from exactmdp.budget import Budget
from exactmdp.errors import OutOfBudget
from exactmdp.tuning import TUNING

LinearForm = Mapping[int, Integer]

# flint multiplies by a zero about this many times faster than Python multiplies by an entry.
_DENSE_ADVANTAGE = 12
_GRACE = 0.1  # seconds by which a call may be expected to overrun


class Constraint(NamedTuple):
    """`row . x >= bound`, or `row . x == bound`. The row maps a variable to its integer factor.

    An inequality is `lazy` if it is one of many that seldom bind. That changes only the speed.
    """

    row: Mapping[int, int]
    bound: int = 0
    equality: bool = False
    lazy: bool = False


def dot(row: LinearForm, x: Sequence[Integer]) -> Integer:
    """Return the product of a sparse row and a dense vector."""
    return sum(map(mul, row.values(), map(x.__getitem__, row)))


def dense(row: LinearForm, size: int) -> list[Integer]:
    """Return a sparse row with its zeros written out."""
    entries = [0] * size
    for j, entry in row.items():
        entries[j] = entry
    return entries


class ConstraintSystem:
    """The constraints on `size` free variables.

    A basis names its rows by index. The negative index `~j` is the placeholder `x_j == 0`, which
    pins a variable until a true constraint takes its place.
    """

    def __init__(self, size: int, constraints: Iterable[Constraint]) -> None:
        given = list(constraints)
        self.size = size
        self.budget = Budget()
        """That of the work in hand."""
        self.rows = [{j: entry for j, entry in c.row.items() if entry} for c in given]
        self.bounds = [c.bound for c in given]
        self.equalities = frozenset(i for i, c in enumerate(given) if c.equality)
        self.lazy = frozenset(i for i, c in enumerate(given) if c.lazy and not c.equality)
        for row in self.rows:
            self.check_variables(row)
        self.norms = [max(map(abs, row.values()), default=1) for row in self.rows]
        self._last: tuple[list[Integer], list[Integer]] = [], []

    def afford(self, steps: float) -> None:
        """Raise `OutOfBudget` unless there is time for work in flint, which cannot be stopped."""
        self.budget.check()
        if steps > TUNING.flint_steps_per_second * (self.budget.remaining + _GRACE):
            raise OutOfBudget("solving the linear program exactly would outlast the budget")

    def check_variables(self, row: LinearForm) -> None:
        """Raise `IndexError` if the row names a variable that does not exist."""
        if row and not 0 <= min(row) <= max(row) < self.size:
            raise IndexError(f"a row names a variable outside 0..{self.size - 1}")

    def row(self, i: int) -> LinearForm:
        """Return the left side of a constraint or a placeholder."""
        return self.rows[i] if i >= 0 else {~i: 1}

    def bound(self, i: int) -> int:
        """Return the right side of a constraint or a placeholder."""
        return self.bounds[i] if i >= 0 else 0

    def norm(self, i: int) -> int:
        """Return the largest magnitude in the left side of a constraint or a placeholder."""
        return self.norms[i] if i >= 0 else 1

    @cached_property
    def _matrix(self) -> fmpz_mat | None:
        if len(self.rows) * self.size > _DENSE_ADVANTAGE * sum(map(len, self.rows)):
            return None
        rows = zip(self.rows, self.bounds)
        entries = [entry for row, bound in rows for entry in (*dense(row, self.size), -bound)]
        return fmpz_mat(len(self.rows), self.size + 1, entries)

    @cached_property
    def _columns(self) -> list[dict[int, int]]:
        columns: list[dict[int, int]] = [{} for _ in range(self.size)]
        for i, row in enumerate(self.rows):
            for j, entry in row.items():
                columns[j][i] = entry
        return [*columns, {i: -bound for i, bound in enumerate(self.bounds) if bound}]

    def slacks(self, x: Sequence[Integer], scale: Integer) -> list[Integer]:
        """Return `row . x - scale * bound` for every constraint."""
        point = [*x, scale]
        if point != self._last[0]:  # an answer is checked at the point that was just tested
            if self._matrix is None:
                # By columns, because most coordinates of a vertex tend to be zero.
                found = _weighted_sum(zip(point, self._columns), len(self.rows))
            else:
                found = list((self._matrix * fmpz_mat(self.size + 1, 1, point)).entries())
            self._last = point, found
        return self._last[1]

    def violated(self, slacks: Sequence[Integer]) -> list[int]:
        """Return the constraints that these slacks break."""
        below = [i for i, slack in enumerate(slacks) if slack < 0]
        return below + [i for i in self.equalities if slacks[i] > 0]

    def combine(self, weights: LinearForm) -> tuple[list[Integer], Integer]:
        """Return the weighted sums of the constraints' left sides and of their right sides."""
        if self._matrix is not None:
            count = len(self.rows)
            *left, right = (fmpz_mat(1, count, dense(weights, count)) * self._matrix).entries()
            return left, -right
        terms = ((weight, self.rows[i]) for i, weight in weights.items())
        return _weighted_sum(terms, self.size), dot(weights, self.bounds)


def _weighted_sum(terms: Iterable[tuple[Integer, LinearForm]], size: int) -> list[Integer]:
    total = [0] * size
    for weight, row in terms:
        if weight:
            for j, entry in row.items():
                total[j] += weight * entry
    return total
