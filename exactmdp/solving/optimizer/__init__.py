"""The one MDP solver, behind `solve`, the witnesses and the regions."""

from exactmdp.solving.optimizer.evidence import Evidence
from exactmdp.solving.optimizer.optimizer import Optimizer

__all__ = ["Evidence", "Optimizer"]
