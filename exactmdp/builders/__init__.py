"""Models that come with exactmdp, and gridworlds drawn as text."""

from exactmdp.builders.bundled import EXAMPLES, Example, example
from exactmdp.builders.grids import GridLayout, grid_layout, gridworld

__all__ = ["EXAMPLES", "Example", "GridLayout", "example", "grid_layout", "gridworld"]
