"""The rewards for which one deterministic policy is optimal."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from exactmdp.algebra.linear import Resolvent
from exactmdp.algebra.matrices import require_dense
from exactmdp.algebra.numbers import common_denominator
from exactmdp.algebra.rows import (
    Row,
    dense_numerators,
    difference,
    dot,
    make_row,
    reward_for_values,
)
from exactmdp.arguments import NumberLike, PolicyLike, Settings
from exactmdp.budget import DEFAULT_TIMEOUT, Budget, Progress
from exactmdp.cones.cone import Cone
from exactmdp.cones.facets import Shape, analyse, reduced, short_point
from exactmdp.cones.points import IntVector, direction, negated
from exactmdp.errors import OutOfBudget
from exactmdp.frozen import FrozenMap
from exactmdp.model import Kernel, Policy, Reward, as_kernel, as_policy, families

MAX_STATES = 1_000

GapFinder = Callable[[int, int], IntVector]
"""Gives a positive multiple of one row of a kernel minus another."""


@dataclass(frozen=True, eq=False, repr=False)
class Region(Cone, plot="regions"):
    """The cone of rewards for which `policy` is optimal under `kernel`.

    `walls` names, for each facet, a (state, action) that ties with the policy on it. If the kernel
    minimises, the cone holds costs.
    """

    kernel: Kernel
    policy: Policy
    walls: tuple[tuple[str, str], ...]
    _values: IntVector | None
    """Optimal values inside a region of state rewards, up to a factor and a constant."""

    @property
    def optimal(self) -> Mapping[str, frozenset[str]]:
        """All the optimal actions, which are the same throughout the relative interior."""
        space, rows, values = self.space, self.kernel.rows, self._values

        def ties(i: int, chosen: int) -> bool:
            if values is None:
                return i == chosen
            return dot(difference(rows[i], rows[chosen]), values) == 0

        return FrozenMap(
            (state, frozenset(space.action_of(i) for i in space.rows_at(s) if ties(i, chosen)))
            for s, (state, chosen) in enumerate(zip(space.states, self.policy.chosen))
        )


def state_region(
    P: Kernel,
    policy: Policy | PolicyLike,
    *,
    discount: NumberLike | None = None,
    set: Settings | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> Region:
    """Return R_P(pi), the state rewards for which the policy is optimal (Lemma 5.1).

    >>> from exactmdp import example
    >>> P = example("5.4-p")
    >>> state_region(P, {"0": "a", "1": "a"}).inequalities
    ((1, -1),)
    >>> state_region(P, {"0": "a", "1": "b"}).dimension
    1
    """
    P = as_kernel(P, discount, set)
    return region_at(
        P, as_policy(P.space, policy, terminal=P.terminal).chosen, Budget(timeout, progress)
    )


def require_small(kernel: Kernel) -> None:
    """Refuse a model whose regions are too large to write down."""
    n = len(kernel.states)
    if n > MAX_STATES:
        raise OutOfBudget(f"regions take at most {MAX_STATES:,} states, and the model has {n:,}")
    require_dense(len(kernel.rows), n)


def gap_finder(kernel: Kernel) -> GapFinder:
    """Return a function that remembers recent gaps, which neighbouring regions share."""
    rows, n = kernel.rows, len(kernel.states)

    @lru_cache(2 * len(rows))
    def gap(i: int, j: int) -> IntVector:
        return tuple(dense_numerators(difference(rows[i], rows[j]), n))

    return gap


def region_at(
    kernel: Kernel,
    chosen: Sequence[int],
    budget: Budget,
    values: IntVector | None = None,
    gap: GapFinder | None = None,
) -> Region:
    """Return R_P(pi) for the chosen rows. Give `values` if they make every choice strictly best.

    The cone is reduced among value vectors, where its rows are short, and then carried to rewards.
    """
    require_small(kernel)
    n, owners, gap = len(chosen), kernel.space.owners, gap or gap_finder(kernel)
    others = _rows_off(kernel, chosen)
    shape = analyse(n, [gap(chosen[owners[i]], i) for i in others], budget, values)
    count = len(shape.equations)
    kept = [make_row(range(n), row, 1) for row in (*shape.equations, *shape.facets.values())]
    solved = Resolvent([kernel.rows[i] for i in chosen], kernel.gamma).left_solve_rows(kept, budget)
    rows = [tuple(dense_numerators(row, n)) for row in solved]
    values = shape.point
    point = _reward_with_values(kernel, chosen, values)
    shape = reduced(Shape(rows[:count], dict(zip(shape.facets, rows[count:])), point))
    interior = Reward(kernel.space, "state", short_point(shape))
    return _region(kernel, chosen, shape, others, interior, values)


def state_action_region(
    P: Kernel,
    policy: Policy | PolicyLike,
    *,
    discount: NumberLike | None = None,
    set: Settings | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> Region:
    """Return U_P(pi), the open cone of state-action rewards with no other optimal action.

    Its `closure` holds the rewards for which the policy is optimal (Lemma A.1), and two kernels
    have the same U for one policy, or all, exactly when they are state-action equivalent.

    >>> from exactmdp import example
    >>> pi = {"0": "a", "1": "b"}
    >>> state_action_region(example("3.9-p"), pi) == state_action_region(example("3.9-q"), pi)
    True
    """
    P = as_kernel(P, discount, set)
    chosen, size = as_policy(P.space, policy, terminal=P.terminal).chosen, len(P.rows)
    require_small(P)
    require_dense(size - len(chosen), size)
    others = _rows_off(P, chosen)
    gaps = [difference(P.rows[chosen[P.space.owners[i]]], P.rows[i]) for i in others]
    budget = Budget(timeout, progress)
    solved = Resolvent([P.rows[i] for i in chosen], P.gamma).left_solve_rows(gaps, budget)
    facets = {}
    for k, (i, later) in enumerate(zip(others, solved)):
        # Minus the advantage (8) of row i. Only this facet involves r at i, so all are needed.
        row, now = [0] * size, P.gamma.denominator * later.denominator
        for s, x in zip(later.columns, later.numerators):
            row[chosen[s]] = P.gamma.numerator * x
        row[chosen[P.space.owners[i]]] += now
        row[i] = -now
        facets[k] = direction(row)
    point = tuple(dense_numerators(Row(tuple(chosen), (1,) * len(chosen), 1), size))
    interior = Reward(P.space, "state-action", point)
    return _region(P, chosen, Shape([], facets, point), others, interior)


def _region(
    kernel: Kernel,
    chosen: Sequence[int],
    shape: Shape,
    others: Sequence[int],
    interior: Reward,
    values: IntVector | None = None,
) -> Region:
    pairs, facets = list(kernel.space.pairs()), tuple(shape.facets.values())
    if kernel.minimize:
        facets, interior = tuple(map(negated, facets)), families.negated(interior)
    return Region(
        equations=tuple(shape.equations),
        facets=facets,
        interior=interior,
        strict=interior.kind == "state-action",
        kernel=kernel,
        policy=Policy.from_rows(kernel.space, chosen),
        walls=tuple(pairs[others[k]] for k in shape.facets),
        _values=values,
    )


def _rows_off(kernel: Kernel, chosen: Sequence[int]) -> list[int]:
    return [i for i, s in enumerate(kernel.space.owners) if i != chosen[s]]


def _reward_with_values(kernel: Kernel, chosen: Sequence[int], values: IntVector) -> IntVector:
    """Return a positive multiple of (I - gamma P^pi) V, shifted so that its least entry is 0."""
    policy = [kernel.rows[i] for i in chosen]
    paid = reward_for_values(policy, range(len(policy)), kernel.gamma, values)
    reward, _ = common_denominator(paid)
    least = min(reward)
    return tuple([r - least for r in reward])
