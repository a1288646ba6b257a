"""Exact linear programming: every answer carries vectors that prove it, checked in integers."""

from exactmdp.algebra.lp.outcomes import Infeasible, Optimal, Outcome, Scaled, Unbounded
from exactmdp.algebra.lp.program import Program
from exactmdp.algebra.lp.system import Constraint

__all__ = ["Constraint", "Infeasible", "Optimal", "Outcome", "Program", "Scaled", "Unbounded"]
