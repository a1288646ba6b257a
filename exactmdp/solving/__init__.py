"""Optimal values, all optimal actions, policy evaluation and regions in the discount.

The names load on first use, because a witness needs only the optimizer.
"""

from typing import TYPE_CHECKING

from exactmdp.lazy import exports

if TYPE_CHECKING:
    from exactmdp.solving.discounts import (
        Breakpoint as Breakpoint,
        Interval as Interval,
        Sweep as Sweep,
        sweep as sweep,
    )
    from exactmdp.solving.evaluation import evaluate as evaluate
    from exactmdp.solving.finite_steps import (
        Trajectory as Trajectory,
        ValueIteration as ValueIteration,
        trajectory as trajectory,
        value_iteration as value_iteration,
    )
    from exactmdp.solving.results import Evaluation as Evaluation, Solution as Solution
    from exactmdp.solving.solution import solve as solve

__all__, __getattr__ = exports(
    __name__,
    {
        "discounts": "Breakpoint Interval Sweep sweep",
        "solution": "solve",
        "evaluation": "evaluate",
        "results": "Evaluation Solution",
        "finite_steps": "Trajectory ValueIteration trajectory value_iteration",
    },
)
