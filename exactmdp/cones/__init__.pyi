from exactmdp.cones.cone import Cone as Cone
from exactmdp.cones.listing import Listing as Listing, Regions as Regions, regions as regions
from exactmdp.cones.policies import (
    Region as Region,
    state_action_region as state_action_region,
    state_region as state_region,
)
from exactmdp.cones.streams import RegionStream as RegionStream
