"""An MDP by indices, and its exact action values."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from exactmdp.algebra.linear import Vector
from exactmdp.algebra.numbers import Number, Ratio
from exactmdp.algebra.rows import Row, dot


class Problem(NamedTuple):
    """Rows, their expected rewards, the rows on offer at each state, and the discount."""

    rows: Sequence[Row]
    rewards: Sequence[Number]
    choices: Sequence[Sequence[int]]
    gamma: Fraction

    def action_value(self, i: int, values: Vector) -> Ratio:
        """Return r + gamma P.v for row i, times the denominator of v."""
        row, reward = self.rows[i], self.rewards[i]
        top, bottom = self.gamma.as_integer_ratio()
        paid, per = reward.as_integer_ratio()
        bottom *= row[2]
        return paid * bottom * values[1] + top * per * dot(row, values[0]), per * bottom

    def best(self, choices: Sequence[int], values: Vector) -> tuple[list[int], Ratio]:
        """Return the rows among `choices` with the largest `action_value`, and that value."""
        leaders = [choices[0]]
        top, bottom = self.action_value(choices[0], values)
        for i in choices[1:]:
            p, q = self.action_value(i, values)
            lead = p * bottom - top * q
            if lead > 0:
                leaders, top, bottom = [i], p, q
            elif lead == 0:
                leaders.append(i)
        return leaders, (top, bottom)

    def alike(self, choices: Sequence[int]) -> bool:
        """Tell whether these actions all have the same row and reward, and so must tie."""
        rows, rewards, first = self.rows, self.rewards, choices[0]
        return all(rows[i] == rows[first] and rewards[i] == rewards[first] for i in choices[1:])
