"""An MDP by indices, and its exact action values."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate, chain
from operator import mul
from typing import NamedTuple

from exactmdp.algebra.numbers import Number, Ratio, common_denominator
from exactmdp.algebra.rows import Row, ScaledVector, action_value
from exactmdp.model import Kernel


def _all_choices(kernel: Kernel) -> list[range]:
    starts = kernel.space.starts
    return list(map(range, starts, starts[1:]))


def discount_up_to_one(kernel: Kernel) -> Fraction:
    """Return the discount, for work that can do with 1."""
    return Fraction(1) if kernel.discount == 1 else kernel.gamma


class Problem(NamedTuple):
    """Rows, their expected rewards, the rows on offer at each state, and the discount."""

    rows: Sequence[Row]
    rewards: Sequence[Number]
    choices: Sequence[Sequence[int]]
    gamma: Fraction

    @staticmethod
    def of(kernel: Kernel, rewards: Sequence[Number]) -> "Problem":
        """Return the problem in which every action of the kernel is on offer."""
        return Problem(
            kernel.rows, rewards, kernel.derived(_all_choices), discount_up_to_one(kernel)
        )

    def action_value(self, i: int, values: ScaledVector) -> Ratio:
        """Return r + gamma P.v for row i, times the denominator of v."""
        return action_value(self.rewards[i], self.gamma, self.rows[i], values)

    def best(self, choices: Sequence[int], values: ScaledVector) -> tuple[list[int], Ratio]:
        """Return the rows among `choices` with the largest `action_value`, and that value."""
        rows, rewards, _, gamma = self
        (numerators, denominator), (kept, whole) = values, gamma.as_integer_ratio()
        value, leaders, top, bottom = numerators.__getitem__, [], -1, 0
        for i in choices:  # `action_value`, written out: calls would take most of the time
            (columns, chances, total), (paid, below) = rows[i], rewards[i].as_integer_ratio()
            p = kept * below * sum(map(mul, chances, map(value, columns)))
            if paid:
                p += paid * whole * total * denominator
            q = whole * total * below
            lead = p - top if q == bottom else p * bottom - top * q
            if lead > 0:
                leaders, top, bottom = [i], p, q
            elif lead == 0:
                leaders.append(i)
        return leaders, (top, bottom)

    def back_up(self, values: ScaledVector) -> tuple[Sequence[list[int]], ScaledVector]:
        """Return each state's best rows, and their values over a multiple of the denominator."""
        leaders, ratios = zip(*(self.best(rows, values) for rows in self.choices))
        numerators, common = common_denominator(ratios)
        return leaders, ScaledVector(numerators, values.denominator * common)

    def identical(self, choices: Sequence[int]) -> bool:
        """Tell whether these actions all have the same row and reward, and so must tie."""
        rows, rewards, first = self.rows, self.rewards, choices[0]
        return all(rows[i] == rows[first] and rewards[i] == rewards[first] for i in choices[1:])

    def restricted(
        self, states: Sequence[int], offered: Sequence[Sequence[int]]
    ) -> tuple["Problem", Sequence[int]]:
        """Return the problem on ascending states, closed under the rows offered at them.

        The second result gives the row here of each row there.
        """
        if len(states) == len(self.choices):
            return Problem(self.rows, self.rewards, offered, self.gamma), range(len(self.rows))
        place = dict(zip(states, range(len(states)))).__getitem__
        names = list(chain.from_iterable(offered))
        rows = [Row(tuple(map(place, c)), x, d) for c, x, d in map(self.rows.__getitem__, names)]
        ends = list(accumulate(map(len, offered), initial=0))
        choices = list(map(range, ends, ends[1:]))
        return Problem(rows, [self.rewards[i] for i in names], choices, self.gamma), names
