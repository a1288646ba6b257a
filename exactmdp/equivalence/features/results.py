"""The verdict on a family of features."""

from dataclasses import dataclass, field
from typing import NamedTuple

from exactmdp.cones.weights.results import WeightListing, WeightRegions
from exactmdp.equivalence.results import Comparison
from exactmdp.model.families import Features


class Agreement(NamedTuple):
    """The kernels agree wherever the rows `chosen` are optimal under P.

    `earlier` numbers the agreements before this one whose regions share a facet with it.
    """

    chosen: tuple[int, ...]
    earlier: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class FeatureComparison(Comparison, view="features", plot="features", certificate="features"):
    """Whether P and Q have the same optimal actions for all the weights of a `family`.

    An "equivalent" has a `value_map`, or `agreements` that cover all the weights. If
    `decides_state_action`, the verdict is also the one for all state-action rewards.
    """

    family: Features = field(repr=False)
    agreements: tuple[Agreement, ...] = field(default=(), repr=False)
    decides_state_action: bool = False

    @property
    def features(self) -> tuple[str, ...]:
        """The names of the features."""
        return self.family.names

    @property
    def covered(self) -> int:
        """The number of P's regions throughout which the kernels were seen to agree."""
        return len(self.agreements)

    def weight_listings(self, timeout: float | None = 20.0) -> tuple[WeightListing, WeightListing]:
        """Return the regions of weights of P and of Q that are found in `timeout` seconds each."""
        first, second = (WeightRegions(K, self.family, None, timeout) for K in (self.P, self.Q))
        return first.take(), second.take()
