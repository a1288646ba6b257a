"""Recovering L from two kernels and one policy (Corollary 3.5)."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from math import prod
from typing import TYPE_CHECKING

from exactmdp.algebra.graphs import strong_components
from exactmdp.algebra.matrices import Matrix, fraction_matrix, require_dense
from exactmdp.algebra.multimodular import determinant
from exactmdp.algebra.numbers import fraction
from exactmdp.algebra.products import bellman_matrix, restricted
from exactmdp.algebra.rows import Row
from exactmdp.arguments import NumberLike, PolicyLike, Settings
from exactmdp.budget import DEFAULT_TIMEOUT, Budget, Progress
from exactmdp.display import Displayable
from exactmdp.model import Kernel, Policy, align, as_kernels, as_policy
from exactmdp.model.parameters import sharing
from exactmdp.model.state_matrices import over_states
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.orbit.value_map import ValueMap, misses, solve_offset

if TYPE_CHECKING:
    from exactmdp.orbit.symbolic_maps import SymbolicRecovery


@dataclass(frozen=True)
class Recovery(Displayable, view="orbit"):
    """L by formula (20) for `policy`, and the (state, action) pairs at which (11) then fails."""

    policy: Policy
    determinant: Fraction
    failures: tuple[tuple[str, str], ...]
    value_map: ValueMap = field(repr=False)
    P: Kernel = field(repr=False, compare=False)
    Q: Kernel = field(repr=False, compare=False)

    @cached_property
    def L(self) -> Matrix:
        """The matrix, in the first kernel's state order."""
        return over_states(self.P.states, fraction_matrix(self.value_map.rows(), len(self.policy)))

    @property
    def equivalent(self) -> bool:
        """Whether L carries the first kernel to the second."""
        return not self.failures

    def __bool__(self) -> bool:
        return self.equivalent


def recover(
    P: Kernel,
    Q: Kernel,
    policy: PolicyLike | None = None,
    *,
    discount: NumberLike | None = None,
    set: Settings | None = None,
    snap: NumberLike | None = None,
    normalize: bool = False,
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> "Recovery | SymbolicRecovery":
    """Compute L = (I - gamma Q^pi)^-1 (I - gamma P^pi), and check it on every row.

    The policy defaults to each state's first action. Equivalent kernels give one L for all.
    `snap` and `normalize` repair the policy's probabilities.
    With free parameters, L holds expressions.

    >>> from exactmdp import example
    >>> recover(example("3.9-p"), example("3.9-q"), {"0": "b", "1": "a"}).L[0]
    (Fraction(11, 10), Fraction(-1, 10))
    """
    P, Q = align(*sharing(*as_kernels([P, Q], discount, set)))
    space = P.space
    require_dense(len(P.states), len(P.states))
    if policy is None:
        pi = Policy.from_rows(space, space.starts[:-1])
    else:
        pi = as_policy(space, policy, NumberReader(snap, normalize), P.terminal)
    budget = Budget(timeout, progress)
    if P.is_symbolic or Q.is_symbolic:
        from exactmdp.orbit.symbolic_maps import recover_symbolic

        return recover_symbolic(P, Q, pi, budget)
    first, second, gamma = pi.transition_rows(P.rows), pi.transition_rows(Q.rows), P.gamma
    offset = solve_offset(second, first, gamma, budget)
    pairs = list(space.pairs())
    failures = tuple(pairs[i] for i, _ in misses(Q, offset, P, budget))
    moved = sorted({column for row in offset for column in row.columns})
    if len(moved) ** 4 <= len(offset) ** 3:
        # The other columns of L are those of I. Its entries can be n times as long as P's.
        corner = restricted([offset[s] for s in moved], moved)
        ratio = _determinant(corner, Fraction(-1), budget)
    else:
        ratio = _determinant(first, gamma, budget) / _determinant(second, gamma, budget)
    return Recovery(pi, ratio, failures, ValueMap(tuple(offset)), P, Q)


def _determinant(rows: Sequence[Row], factor: Fraction, budget: Budget) -> Fraction:
    """Return det(I - factor * rows), the product over the strong components."""
    top = bottom = 1
    for block in strong_components([row.columns for row in rows]):
        budget.check("computing the determinant")
        inside, size = restricted([rows[s] for s in block], block), len(block)
        top *= determinant(bellman_matrix(inside, range(size), factor, size), budget)
        bottom *= prod(factor.denominator * row.denominator for row in inside)
    return fraction(top, bottom)
