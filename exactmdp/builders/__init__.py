"""Models that come with exactmdp, and gridworlds drawn as text."""

from exactmdp.builders.bundled import EXAMPLES, Example, example

__all__ = ["EXAMPLES", "Example", "example"]
