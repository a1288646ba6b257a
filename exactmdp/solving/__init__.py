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
    from exactmdp.solving.optimum import solve as solve
    from exactmdp.solving.policies import evaluate as evaluate
    from exactmdp.solving.results import Evaluation as Evaluation, Solution as Solution
    from exactmdp.solving.stepping import (
        Trajectory as Trajectory,
        ValueIteration as ValueIteration,
        trajectory as trajectory,
        value_iteration as value_iteration,
    )

__all__, __getattr__ = exports(
    __name__,
    {
        "discounts": "Breakpoint Interval Sweep sweep",
        "optimum": "solve",
        "policies": "evaluate",
        "results": "Evaluation Solution",
        "stepping": "Trajectory ValueIteration trajectory value_iteration",
    },
)
