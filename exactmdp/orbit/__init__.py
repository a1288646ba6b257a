"""The algebra of Section 3: the maps Phi_L, the matrix L between two kernels, the invariant G."""

from exactmdp.lazy import stub_exports

__all__, __getattr__ = stub_exports(__file__)
