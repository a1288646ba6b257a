"""Exact linear programming: every answer carries vectors that prove it, checked in integers."""

from exactmdp.algebra.lp.constraints import Constraint
from exactmdp.algebra.lp.outcomes import Infeasible, Optimal, Outcome, Unbounded
from exactmdp.algebra.lp.program import Program

__all__ = ["Constraint", "Infeasible", "Optimal", "Outcome", "Program", "Unbounded"]
