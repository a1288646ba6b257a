"""Policy iteration in exact arithmetic."""

from collections.abc import Iterator, Sequence
from itertools import count
from math import inf

from exactmdp.algebra.graphs import closed_classes
from exactmdp.algebra.linear import Approximation, Resolvent
from exactmdp.budget import Budget
from exactmdp.solving.optimizer.problem import Problem


class GainingLoop(Exception):
    """At discount 1, these `rows` keep the agent among their states, and gain on average."""

    def __init__(self, rows: Sequence[int]) -> None:
        super().__init__(rows)
        self.rows = rows


class SlowProgress(Exception):
    """The policy was still changing after the rounds allowed."""


class PolicyIteration:
    """Improves a policy until it is optimal. `leaders` then holds every optimal row by state.

    A state switches only on a gain that is certain, given the error of the evaluation. So each
    policy is strictly better than the last, and ties cannot make the search cycle.

    At discount 1 the first policy must stop, by reaching an empty row. If a switch closes a loop,
    no step of that loop loses against the old values and one gains, so it is a `GainingLoop`.
    """

    def __init__(self, problem: Problem, policy: Sequence[int], budget: Budget) -> None:
        self._problem = problem
        self._budget = budget
        self.policy = list(policy)
        self.leaders = list(problem.choices)

    def stages(self, most_rounds: float = inf) -> Iterator[Approximation]:
        """Yield each evaluation that shows no certain gain. The last is exact, and optimal."""
        rows, rewards, _, gamma = self._problem
        for rounds in count():
            if rounds >= most_rounds:
                raise SlowProgress
            self._budget.check("improving the policy")
            resolvent = Resolvent([rows[i] for i in self.policy], gamma)
            rivals = list(self._problem.choices)
            for values in resolvent.approximations([rewards[i] for i in self.policy], self._budget):
                if self._improve(values, rivals):
                    break
                yield values
            else:
                return
            if gamma == 1 and (loops := closed_classes([rows[i].columns for i in self.policy])):
                raise GainingLoop([self.policy[s] for s in loops[0]])

    def separates(self, s: int, values: Approximation) -> bool:
        """Tell whether these values put one action at s, or copies of it, clearly ahead."""
        problem, vector = self._problem, values.vector
        leaders, (top, bottom) = problem.best(problem.choices[s], vector)
        others = [i for i in problem.choices[s] if not problem.identical((leaders[0], i))]
        p, q = problem.best(others, vector)[1]
        return top * q - p * bottom > _doubt(values) * bottom * q

    def _improve(self, values: Approximation, rivals: list[Sequence[int]]) -> bool:
        """Switch on every certain gain. A state loses its `rivals` once all are certain losses."""
        numerators, vector, doubt = values.numerators, values.vector, _doubt(values)
        if doubt and doubt > max(numerators) - min(numerators):
            return False  # too rough to repay a pass over all the rows
        switched = False
        for s, choices in enumerate(rivals):
            if len(choices) > 1:
                if doubt:
                    choices = [i for i in choices if i != self.policy[s]]
                leaders, (top, bottom) = self._problem.best(choices, vector)
                self.leaders[s] = leaders
                if top > (numerators[s] + doubt) * bottom:
                    self.policy[s] = leaders[0]
                    switched = True
                elif top < (numerators[s] - doubt) * bottom:
                    rivals[s] = self.leaders[s] = [self.policy[s]]
        return switched


def _doubt(values: Approximation) -> int:
    """Bound the error of a difference of two action values, in the unit of the numerators."""
    return -(-2 * values.error.numerator * values.denominator // values.error.denominator)
