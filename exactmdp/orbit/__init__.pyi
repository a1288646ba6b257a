from exactmdp.orbit.group import (
    compose as compose,
    determinant as determinant,
    invert as invert,
    transform as transform,
)
from exactmdp.orbit.invariants import invariant as invariant
from exactmdp.orbit.recovery import Recovery as Recovery, recover as recover
from exactmdp.orbit.rewards import (
    expected_reward as expected_reward,
    shaping_reward as shaping_reward,
)
