"""A quick proof that an observed policy is optimal, for files with thousands of tasks."""

from collections.abc import Sequence

import numpy as np

from exactmdp.algebra.numbers import Number
from exactmdp.algebra.rounding import binary_size
from exactmdp.algebra.rows import dot
from exactmdp.inference.float_matrices import bellman_floats
from exactmdp.model import Kernel
from exactmdp.solving.optimizer.enclosure import margin

_BITS = 60  # of the largest reward, in fixed point


class Screen:
    """Floats guess a policy's values, and integers then exclude every other action."""

    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel
        self._bellman = bellman_floats(kernel.space, kernel.rows, float(kernel.gamma))

    def proves(self, rewards: Sequence[Number], policy: Sequence[int]) -> bool:
        """Tell whether these rows are proved optimal. False proves nothing, and is so for a tie."""
        kernel, ratios = self._kernel, [r.as_integer_ratio() for r in rewards]
        size = binary_size(ratios)
        up, down = max(_BITS - size, 0), max(size - _BITS, 0)
        paid = [(p << up) // (q << down) for p, q in ratios]
        try:
            guess = np.linalg.solve(self._bellman[list(policy)], [float(paid[i]) for i in policy])
            v = list(map(int, guess.tolist()))
        except (np.linalg.LinAlgError, OverflowError, ValueError):
            return False
        top, bottom = kernel.gamma.as_integer_ratio()
        # Each q is rounded down twice, so the true one lies less than 2 units above it.
        q = [r + top * dot(p, v) // (bottom * p.denominator) for r, p in zip(paid, kernel.rows)]
        residuals = [q[i] - value for i, value in zip(policy, v)]
        doubt = margin(kernel.gamma, max(residuals) - min(residuals) + 2) + 3
        bars = [q[i] - doubt for i in policy]
        return sum([x >= bars[s] for x, s in zip(q, kernel.space.owners)]) == len(policy)
