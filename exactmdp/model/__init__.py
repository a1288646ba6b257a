"""Kernels, rewards and policies: labelled, validated at construction, then immutable."""

from exactmdp.model.kernel import Kernel
from exactmdp.model.matching import align, as_kernel, as_kernels
from exactmdp.model.policy import Policy, as_policy
from exactmdp.model.reward import Reward, RewardShape
from exactmdp.model.space import Space

__all__ = [
    "Kernel",
    "Policy",
    "Reward",
    "RewardShape",
    "Space",
    "align",
    "as_kernel",
    "as_kernels",
    "as_policy",
]
