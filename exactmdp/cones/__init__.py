"""Exact cones of rewards: Smallwood's regions R_P(pi), and the regions U_P(pi) of Appendix A."""

from exactmdp.lazy import stub_exports

__all__, __getattr__ = stub_exports(__file__)
