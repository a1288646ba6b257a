"""Exact cones of rewards: Smallwood's regions R_P(pi), and the regions U_P(pi) of Appendix A."""

from exactmdp.cones.cone import Cone
from exactmdp.cones.listing import Listing, Regions, regions
from exactmdp.cones.policies import Region, state_action_region, state_region
from exactmdp.cones.streams import RegionStream

__all__ = [
    "Cone",
    "Listing",
    "Region",
    "RegionStream",
    "Regions",
    "regions",
    "state_action_region",
    "state_region",
]
