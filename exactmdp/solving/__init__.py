"""Optimal values, all optimal actions, policy evaluation and regions in the discount.

The names load on first use, because a witness needs only the optimizer.
"""

from exactmdp.lazy import stub_exports

__all__, __getattr__ = stub_exports(__file__)
