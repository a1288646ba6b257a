"""State-reward equivalence (Section 5), without visiting every policy."""

from exactmdp.equivalence.state.procedure import compare_state

__all__ = ["compare_state"]
