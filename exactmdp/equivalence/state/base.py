"""The policy against which a state proof takes G, and whether G is then cheap."""

from collections.abc import Sequence
from functools import cmp_to_key

from exactmdp.algebra.linear.components import finite_series
from exactmdp.algebra.rows import Row, difference
from exactmdp.model import Kernel

_LOCAL_STATES = 8
_LOCAL_ACTIONS = 4


def base_policy(P: Kernel, Q: Kernel) -> tuple[int, ...]:
    """Take each state's lexicographically least row, among those that the kernels share if any.

    Shared rows keep the differences in G few. The order gives the same rows of G to states whose
    actions differ from each other in the same ways, whatever their labels.
    """

    def order(i: int, j: int) -> int:
        gaps = (difference(K.rows[i], K.rows[j]).numerators for K in (P, Q))
        return next((gap[0] for gap in gaps if gap), 0)

    spans = map(P.space.rows_at, range(len(P.states)))
    choices = ([i for i in rows if P.rows[i] == Q.rows[i]] or rows for rows in spans)
    return tuple(min(rows, key=cmp_to_key(order)) for rows in choices)


def is_local(kernel: Kernel, base: Sequence[int]) -> bool:
    """Tell whether every choice is small and concerns only a few states, so that G is cheap."""
    policy = [kernel.rows[i] for i in base]

    def stays_near(gap: Row) -> bool:
        if len(gap.columns) > _LOCAL_STATES:
            return False
        seen = frontier = set(gap.columns)
        while frontier and len(seen) <= _LOCAL_STATES:
            frontier = {t for s in frontier for t in policy[s].columns} - seen
            seen = seen | frontier
        return not frontier or finite_series(policy, kernel.gamma, gap) is not None

    gaps = (difference(row, policy[s]) for row, s in zip(kernel.rows, kernel.space.owners))
    return max(map(len, kernel.space.actions)) <= _LOCAL_ACTIONS and all(map(stays_near, gaps))
