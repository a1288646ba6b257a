"""Exact solutions of (I - gamma P) x = b, and rational reconstruction."""

from exactmdp.algebra.linear.resolvent import Resolvent
from exactmdp.algebra.linear.system import Approximation

__all__ = ["Approximation", "Resolvent"]
