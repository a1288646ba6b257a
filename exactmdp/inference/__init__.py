"""What a planner's optimal actions say about its world model.

The names load on first use, because only `infer` needs numpy.
"""

from exactmdp.lazy import stub_exports

__all__, __getattr__ = stub_exports(__file__)
