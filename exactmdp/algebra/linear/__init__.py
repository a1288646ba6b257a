"""Exact solutions of (I - gamma P) x = b, and rational reconstruction."""

from exactmdp.algebra.linear.reconstruction import (
    ratio_from_residue,
    ratio_near,
    vector_from_residues,
    vector_near,
)
from exactmdp.algebra.linear.resolvent import Resolvent
from exactmdp.algebra.linear.system import Approximation

__all__ = [
    "Approximation",
    "Resolvent",
    "ratio_from_residue",
    "ratio_near",
    "vector_from_residues",
    "vector_near",
]
