"""Policies, with their values and margins as linear functions of the weights."""

from collections.abc import Sequence
from functools import lru_cache
from math import lcm
from operator import mul
from typing import NamedTuple

from flint import fmpz_mat

from exactmdp.algebra.linear import Resolvent
from exactmdp.algebra.matrices import solve_dense
from exactmdp.algebra.numbers import over_common_denominator
from exactmdp.algebra.products import bellman_matrix
from exactmdp.algebra.rows import dense_numerators, make_row
from exactmdp.budget import Budget
from exactmdp.cones.points import IntVector, direction, inner, vectors
from exactmdp.cones.weights.domain import Domain
from exactmdp.model import Kernel
from exactmdp.solving.optimizer import Optimizer
from exactmdp.tuning import TUNING

_REMEMBERED_ENTRIES = 200_000


class Plan(NamedTuple):
    """The policy that takes the rows `chosen`, in the coordinates x of a `Domain`.

    The value of state s is `values[s]` . x / `denominator`. The policy's lead over row i, which is
    minus that row's advantage, is a positive multiple of `margins[i]` . x.
    """

    chosen: tuple[int, ...]
    values: list[IntVector]
    denominator: int
    margins: list[IntVector]


class WeightSolver:
    """Evaluates and improves policies of one kernel, for all the weights of a family at once."""

    def __init__(self, kernel: Kernel, domain: Domain, budget: Budget) -> None:
        self.kernel, self.domain, self.budget = kernel, domain, budget
        self.columns = domain.columns(kernel)
        self._paid = [over_common_denominator(paid) for paid in zip(*self.columns)]
        self._unit = lcm(*(below for _, below in self._paid))
        # Row i of E - gamma P, and of the rewards, times what clears their denominators.
        self._scales = [kernel.gamma.denominator * row.denominator for row in kernel.rows]
        self._rewards = [
            [x * scale * (self._unit // below) for x in paid]
            for (paid, below), scale in zip(self._paid, self._scales)
        ]
        n = len(kernel.states)
        self._dense = None
        if n <= TUNING.dense_plan_states:
            bellman = bellman_matrix(kernel.rows, kernel.space.owners, kernel.gamma, n)
            self._dense = bellman, bellman.tolist(), fmpz_mat(self._rewards)
        room = _REMEMBERED_ENTRIES // (len(kernel.rows) * domain.size)
        self.evaluate = lru_cache(max(room, 2))(self._evaluate)

    def _evaluate(self, chosen: tuple[int, ...]) -> Plan:
        self.budget.check()
        if self._dense is None:
            return self._evaluate_sparse(chosen)
        bellman, lines, rewards = self._dense
        system = fmpz_mat([lines[i] for i in chosen])
        values, below = solve_dense(
            system, fmpz_mat([self._rewards[i] for i in chosen])
        ).numer_denom()
        margins = vectors(bellman * values - rewards * below)
        return Plan(chosen, vectors(values), int(below) * self._unit, margins)

    def _evaluate_sparse(self, chosen: tuple[int, ...]) -> Plan:
        kernel, size = self.kernel, self.domain.size
        right = [make_row(range(size), self._rewards[i], self._scales[i]) for i in chosen]
        resolvent = Resolvent([kernel.rows[i] for i in chosen], kernel.gamma)
        solved = resolvent.solve_rows(right, self.budget)
        below, top = lcm(*{row.denominator for row in solved}), kernel.gamma.numerator
        values = [
            tuple([x * (below // row.denominator) for x in dense_numerators(row, size)])
            for row in solved
        ]
        margins = []
        for row, s, scale, paid in zip(
            kernel.rows, kernel.space.owners, self._scales, self._rewards
        ):
            later = zip(*map(values.__getitem__, row.columns))
            margin = [
                scale * now - top * sum(map(mul, row.numerators, after)) - below * r
                for now, after, r in zip(values[s], later, paid)
            ]
            margins.append(tuple(margin))
        return Plan(chosen, values, below * self._unit, margins)

    def first(self) -> Plan:
        """Return a policy that is optimal on a full-dimensional part of the domain."""
        x = self.domain.inside
        paid = [sum(map(mul, entries, x)) for entries in zip(*self.columns)]
        guess = Optimizer(self.kernel, paid, self.budget).outcome()[0]
        return self.best(self.evaluate(tuple(guess)), x)

    def best(self, plan: Plan, x: IntVector) -> Plan:
        """Return the policy that is optimal at x, and at generic points of the domain beside it.

        Ties at x are broken by a step towards the domain's inside, and then along each axis.
        """
        inside, rows = self.domain.inside, range(len(self.kernel.rows))
        while True:
            losses = []
            for i in rows:
                if (lead := inner(margin := plan.margins[i], x)) < 0:
                    losses.append((lead // self._scales[i], i))
                elif not lead and (inner(margin, inside), *margin) < (0,) * (len(x) + 1):
                    losses.append((0, i))
            if not losses:
                return self._earliest(plan)
            plan = self.evaluate(self.switched(plan.chosen, [i for _, i in sorted(losses)[::-1]]))

    def across(self, guess: tuple[int, ...], facet: IntVector, tied: Sequence[int]) -> Plan:
        """Return the policy beyond a facet, on which exactly the rows `tied` are optimal.

        The `guess` takes only such rows. Among them, every margin of every policy is a multiple
        of the facet's normal, so policy iteration needs no point of the facet, only the way out.
        """
        plan = self.evaluate(guess)
        while gains := [i for i in tied if inner(plan.margins[i], facet) > 0]:
            plan = self.evaluate(self.switched(plan.chosen, gains))
        return self._earliest(plan)

    def _earliest(self, plan: Plan) -> Plan:
        """Take the first of the actions that tie for all weights, which changes no value."""
        ties = [i for i, margin in enumerate(plan.margins) if not any(margin)]
        return plan._replace(chosen=self.switched(plan.chosen, ties[::-1]))

    def switched(self, chosen: Sequence[int], rows: Sequence[int]) -> tuple[int, ...]:
        """Return a policy changed to take these rows. Of two at one state, the later wins."""
        changed, owners = list(chosen), self.kernel.space.owners
        for i in rows:
            changed[owners[i]] = i
        return tuple(changed)


def walls_of(plan: Plan) -> dict[IntVector, list[int]]:
    """Return the rows by the primitive direction of their margin, which may be zero."""
    found: dict[IntVector, list[int]] = {}
    for i, margin in enumerate(plan.margins):
        found.setdefault(direction(margin), []).append(i)
    return found
