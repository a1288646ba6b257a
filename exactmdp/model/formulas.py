"""A model and a reward as expressions, for work that leaves the parameters free."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from exactmdp.algebra.expressions import Expression
from exactmdp.algebra.matrices import read_square
from exactmdp.errors import InputError
from exactmdp.model.kernel import Kernel
from exactmdp.model.parameters import Range, Symbolic
from exactmdp.model.reward import Reward
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.symbols import ZERO, SymbolReader, lifted

Vector = dict[int, Expression]
"""The entries that are not zero, by column."""


class Formulas(NamedTuple):
    """The rows, the discount and each row's expected reward, with the ranges of their names."""

    ranges: Mapping[str, Range]
    rows: list[Vector]
    discount: Expression | None
    rewards: list[Expression] | None


def rows_of(kernel: Kernel) -> list[Vector]:
    """Return the rows of any kernel as expressions."""
    rows = kernel.rows
    return list(map(dict, rows.entries if isinstance(rows, Symbolic) else lifted(rows)))


def discount_below_one(kernel: Kernel) -> Expression:
    """Return the discount, which may have parameters. Refuse a model with none, or with 1."""
    varies = isinstance(kernel.discount, Expression)
    return Expression.of(kernel.discount if varies and kernel.discount else kernel.gamma)


def bellman_rows(
    rows: Sequence[Mapping[int, Expression]], owners: Iterable[int], gamma: Expression
) -> list[Vector]:
    """Return the rows of E - gamma P."""
    scaled = cache(lambda p: -gamma * p)
    found = [{c: scaled(p) for c, p in row.items()} for row in rows]
    for row, s in zip(found, owners):
        row[s] = row.get(s, ZERO) + 1
    return found


def read_expressions(matrix: Any, kernel: Kernel, reader: NumberReader) -> Any:
    """Read a square matrix in a model's parameters, free or fixed."""
    values = kernel.fixed_numbers()
    symbols = SymbolReader([*kernel.parameters, *values], reader)

    def read(written: Any) -> Any:
        try:
            return symbols.read(written).subs(values)
        except ZeroDivisionError:
            raise InputError(f"{written} has a pole at the values that are set.") from None

    return read_square(matrix, len(kernel.states), read)


def formulas_of(kernel: Kernel, reward: Reward | None = None) -> Formulas:
    """Return any kernel, and a reward from `Kernel.reward`, as expressions.

    A terminal state that pays once has its amount scaled by 1 - discount, unless that is 0.
    """
    rows = rows_of(kernel)
    discount = None if kernel.discount is None else Expression.of(kernel.discount)
    rewards = None if reward is None else _expected(reward, rows, discount)
    distinct = {x for row in rows for x in row.values()} | {*(rewards or ()), discount or ZERO}
    used = {name for x in distinct for name in x.names}
    ranges = {name: ends for name, ends in kernel.parameters.items() if name in used}
    return Formulas(ranges, rows, discount, rewards)


def _expected(reward: Reward, rows: list[Vector], discount: Expression | None) -> list[Expression]:
    data, space = reward.data, reward.space
    if reward.kind == "transition":
        paid = data.entries if isinstance(data, Symbolic) else lifted(data)
        amounts = [
            sum((row[c] * r for c, r in terms if c in row), ZERO) for row, terms in zip(rows, paid)
        ]
    else:
        given = data.entries if isinstance(data, Symbolic) else list(map(Expression.of, data))
        amounts = [given[s] for s in space.owners] if reward.kind == "state" else list(given)
    if reward.is_symbolic and discount is not None and discount != 1:
        for i in (i for s in reward.once for i in space.rows_at(s)):
            amounts[i] *= 1 - discount
    return amounts
