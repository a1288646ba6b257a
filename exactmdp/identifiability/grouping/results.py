"""The answer of `group`."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from exactmdp.display import Displayable
from exactmdp.equivalence.results import RewardClass
from exactmdp.model import Kernel


@dataclass(frozen=True)
class Grouping(Displayable, view="grouping"):
    """Kernels sorted into their classes, each a tuple of names, in order of first appearance."""

    rewards: RewardClass
    groups: tuple[tuple[str, ...], ...]
    kernels: Mapping[str, Kernel] = field(repr=False)
