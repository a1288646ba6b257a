"""Linear systems whose entries are expressions."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from math import prod
from typing import Any, NamedTuple

from exactmdp.algebra.expressions import Expression, Polynomial, moved, ring
from exactmdp.algebra.linear.fraction_free import solve_polynomial
from exactmdp.budget import Budget

Vector = Mapping[int, Expression]
"""The entries that are not zero, by index."""


def cleared(vector: Vector, context: Any) -> tuple[dict[int, Polynomial], Polynomial]:
    """Return a vector's numerators over its least common denominator, and that."""
    bottoms = [moved(x.bottom, context) for x in vector.values()]
    common = reduce(lambda a, b: a if a == b else a * (b / a.gcd(b)), bottoms, context.constant(1))
    tops = (moved(x.top, context) * (common / b) for x, b in zip(vector.values(), bottoms))
    return dict(zip(vector, tops)), common


def ring_of(vectors: Iterable[Vector]) -> Any:
    """Return the context that has every name of some vectors."""
    return ring(name for x in {x for v in vectors for x in v.values()} for name in x.names)


def transposed(rows: Sequence[Vector]) -> dict[int, dict[int, Expression]]:
    """Return the columns that are not zero."""
    columns: dict[int, dict[int, Expression]] = {}
    for i, row in enumerate(rows):
        for column, value in row.items():
            columns.setdefault(column, {})[i] = value
    return columns


def combination(terms: Iterable[tuple[Any, Vector]]) -> dict[int, Expression]:
    """Return the sum of some vectors, each times its factor."""
    total: dict[int, Expression] = {}
    for factor, vector in terms:
        for k, x in vector.items():
            total[k] = total[k] + x * factor if k in total else x * factor
    return {k: x for k, x in total.items() if x}


class Solved(NamedTuple):
    """For each right side, the solution's numerators and their one denominator, not reduced."""

    columns: list[tuple[list[Polynomial], Polynomial]]
    determinant: Expression

    def expressions(self, k: int, budget: Budget) -> list[Expression]:
        """Return one solution in lowest terms."""
        tops, bottom = self.columns[k]
        found = []
        for top in tops:
            budget.check("reducing the expressions")
            found.append(Expression(top, bottom))
        return found


def solve_system(
    rows: Sequence[Vector], sides: Sequence[Vector], budget: Budget, context: Any = None
) -> Solved:
    """Solve A x = b for each b. No principal minor of A may be identically zero."""
    context = context or ring_of([*rows, *sides])
    equations, scales = zip(*(cleared(row, context) for row in rows))
    zero = context.constant(0)
    right = [cleared(side, context) for side in sides]
    scaled = [[b.get(s, zero) * scale for s, scale in enumerate(scales)] for b, _ in right]
    found, determinant = solve_polynomial(equations, scaled, budget)
    columns = [(u, determinant * unit) for u, (_, unit) in zip(found, right)]
    return Solved(columns, Expression(determinant, prod(scales)))


def inverse(rows: Sequence[Vector], budget: Budget) -> list[dict[int, Expression]]:
    """Return the rows of A^-1. If A is singular identically, raise `ZeroDivisionError`."""
    size, one = len(rows), Expression.of(1)
    try:
        solved = solve_system(rows, [{k: one} for k in range(size)], budget)
    except (KeyError, ZeroDivisionError):
        # A pivot was zero. The principal minors of A'A are sums of squares, so none of them is.
        columns = transposed(rows)
        if len(columns) < size:
            raise ZeroDivisionError from None
        gram = [combination((x, rows[i]) for i, x in columns[k].items()) for k in range(size)]
        solved = solve_system(gram, rows, budget)
    found = [solved.expressions(k, budget) for k in range(size)]
    return [{k: x for k, x in enumerate(row) if x} for row in zip(*found)]
