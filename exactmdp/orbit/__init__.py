"""The algebra of Section 3: the maps Phi_L, the matrix L between two kernels, the invariant G."""

from exactmdp.orbit.group import compose, determinant, invert, transform
from exactmdp.orbit.invariants import invariant
from exactmdp.orbit.recovery import Recovery, recover
from exactmdp.orbit.rewards import expected_reward, shaping_reward

__all__ = [
    "Recovery",
    "compose",
    "determinant",
    "expected_reward",
    "invariant",
    "invert",
    "recover",
    "shaping_reward",
    "transform",
]
