"""A model and a reward as expressions, for work that leaves the parameters free."""

from collections.abc import Mapping
from typing import NamedTuple

from exactmdp.algebra.expressions import Expression
from exactmdp.model.kernel import Kernel
from exactmdp.model.parameters import Range, Symbolic
from exactmdp.model.reward import Reward
from exactmdp.model.validate.symbols import ZERO, lifted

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
