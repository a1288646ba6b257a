"""Exact solutions of (I - gamma P) x = b, and rational reconstruction."""

from exactmdp.lazy import stub_exports

__all__, __getattr__ = stub_exports(__file__)
