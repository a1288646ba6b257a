"""An equivalence class as an object to test, sample and optimise over."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from numbers import Integral
from random import Random
from typing import Any, NamedTuple

from exactmdp.algebra.numbers import fraction, kind_of, primitive
from exactmdp.algebra.rows import entries
from exactmdp.arguments import NumberLike
from exactmdp.budget import DEFAULT_TIMEOUT, Budget
from exactmdp.display import Displayable
from exactmdp.equivalence import compare
from exactmdp.errors import InputError
from exactmdp.frozen import FrozenMap
from exactmdp.identifiability.hidden import hidden_rows
from exactmdp.identifiability.members import IdentifiableClass, read_class
from exactmdp.identifiability.polygon import corners
from exactmdp.identifiability.polytope import Factor, Polytope
from exactmdp.identifiability.sampling import Walk
from exactmdp.model import Kernel, Reward, as_kernel
from exactmdp.model.reward import read_reward
from exactmdp.orbit import shaping_reward
from exactmdp.orbit.free_pairs import Support

Direction = Mapping[str, Mapping[str, Mapping[str, Fraction]]]


class Optimum(NamedTuple):
    """The best value of a linear function over a class, and a member that attains it."""

    value: Fraction
    kernel: Kernel


@dataclass(frozen=True, init=False, eq=False)
class EquivalenceClass(Displayable, view="classes"):
    """All the kernels with P's optimal actions, for "state-action" or "transition" `rewards`.

    The class is a convex polytope. Each operation raises `OutOfBudget` after `timeout` seconds.

    >>> from exactmdp import example
    >>> kernels = EquivalenceClass(example("3.9-p"))
    >>> kernels.dimension, example("3.9-q") in kernels, kernels.sample(seed=1) in kernels
    (2, True, True)
    >>> kernels.minimize({"0": {"a": {"0": 1}}}).value
    Fraction(15, 46)
    """

    P: Kernel
    rewards: IdentifiableClass
    timeout: float | None

    def __init__(
        self,
        P: Kernel,
        rewards: IdentifiableClass = "state-action",
        *,
        discount: NumberLike | None = None,
        timeout: float | None = DEFAULT_TIMEOUT,
    ) -> None:
        P = as_kernel(P, discount)
        P.require_discount()
        vars(self).update(P=P, rewards=read_class(rewards), timeout=timeout)

    def __getstate__(self) -> dict[str, Any]:
        return {"P": self.P, "rewards": self.rewards, "timeout": self.timeout}

    def __contains__(self, Q: Kernel) -> bool:
        """Tell whether Q is a member. Other labels, or another discount, are an error."""
        return bool(compare(self.P, Q, self.rewards, timeout=self.timeout))

    @cached_property
    def dimension(self) -> int:
        """The dimension of the class, also where P lies on the boundary of the simplex."""
        if self.rewards == "transition":
            return len(self._hidden) * (len(self.P.states) - 1)
        return Support(self.P, Budget(self.timeout)).dimension

    @cached_property
    def _hidden(self) -> tuple[int, ...]:
        return hidden_rows(self.P, Budget(self.timeout)).states

    @cached_property
    def _polytope(self) -> Polytope:
        if self.rewards == "transition":
            return Polytope.of_hidden(self.P, self._hidden)
        return Polytope.of_state_action(self.P, Support(self.P, Budget(self.timeout)))

    def tangents(self) -> Iterator[Direction]:
        """Yield a basis of the directions within the class, as state -> action -> successor.

        Zeros are omitted. For state-action rewards each is formula (24) with H = e_s (e_x - e_s).
        Where P has zeros, a combination of these may be needed to stay non-negative.
        """
        polytope, space = self._polytope, self.P.space
        sign = -1 if self.rewards == "state-action" else 1  # the variables are those of L^-1
        for s, x in polytope.axes():
            rows: dict[str, dict[str, Mapping[str, Fraction]]] = {}
            for i, lever in sorted(polytope.levers[s].items()):
                rate = fraction(sign * lever, polytope.scale(i))
                row = FrozenMap((space.states[t], r) for t, r in sorted([(x, rate), (s, -rate)]))
                rows.setdefault(space.states[space.owners[i]], {})[space.action_of(i)] = row
            yield FrozenMap((state, FrozenMap(actions)) for state, actions in rows.items())

    def sample(self, seed: int = 0) -> Kernel:
        """Return a random member. The same seed gives the same one.

        It is the end of a short random walk from the middle of the class, on a decimal grid. It is
        exactly a member, but only roughly uniform.
        """
        if not isinstance(seed, Integral):
            raise InputError(f"the seed is an integer, not {kind_of(seed)}.")
        rng, budget = Random(int(seed)), Budget(self.timeout)
        return self._polytope.kernel_at(walk.sample(rng, budget) for walk in self._walks)

    @cached_property
    def _walks(self) -> list[Walk]:
        budget = Budget(self.timeout)
        return [Walk(factor, budget) for factor in dict.fromkeys(self._polytope.factors.values())]

    def minimize(self, weights: Mapping[Any, Any]) -> Optimum:
        """Minimise the sum of weight * probability. `weights` is state -> action -> successor."""
        return self._optimum(weights, 1)

    def maximize(self, weights: Mapping[Any, Any]) -> Optimum:
        """Maximise the sum of weight * probability. `weights` is state -> action -> successor."""
        return self._optimum(weights, -1)

    def _optimum(self, weights: Mapping[Any, Any], sign: int) -> Optimum:
        try:
            table = read_reward(self.P.space, weights)
        except InputError as error:
            problems = (problem.removeprefix("rewards: ") for problem in error.problems)
            raise InputError(*problems).within("weights") from None
        if table.kind != "transition":
            if any(table.data):
                raise InputError("weights: expected state -> action -> successor -> number.")
            return Optimum(Fraction(0), self.P)
        polytope, budget = self._polytope, Budget(self.timeout)
        objectives: dict[Factor, dict[int, Fraction]] = {}
        for i, row in enumerate(table.data):
            for x, weight in entries(row).items():
                if (i, x) in polytope.terms:
                    factor = polytope.factor_of((i, x))
                    total = objectives.setdefault(factor, {})
                    for j, lever in factor.form((i, x), sign).items():
                        total[j] = total.get(j, 0) + weight * lever / polytope.scale(i)
        best = polytope.kernel_at(
            factor.offset(factor.least(dict(zip(c, primitive(list(c.values())))), budget).point)
            for factor, c in objectives.items()
        )
        return Optimum(Fraction(sum(table.expected(best.rows))), best)

    def vertices(self) -> tuple[Kernel, ...]:
        """Return the corners of a class of dimension at most 2, in order around it."""
        if self.dimension > 2:
            raise InputError(f"corners are listed up to dimension 2, not {self.dimension:,}.")
        return tuple(self._polytope.kernel_at([corner]) for corner in corners(self._polytope))

    def test_rewards(self) -> Iterator[Reward]:
        """Yield n - 1 rewards. Q is a member exactly when each makes all its actions optimal.

        They are formula (9) with v = e_x, for every state x but the last.
        """
        if self.rewards != "state-action":
            raise InputError("the n - 1 test rewards decide the state-action class only.")
        return (shaping_reward(self.P, {x: 1}) for x in self.P.states[:-1])
