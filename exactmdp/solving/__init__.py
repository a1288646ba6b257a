"""Optimal values, all optimal actions, policy evaluation and regions in the discount.

The names load on first use, because a witness needs only the optimizer.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from exactmdp.solving.discounts import Breakpoint, Interval, Sweep, sweep
    from exactmdp.solving.evidence import Evidence
    from exactmdp.solving.optimum import solve
    from exactmdp.solving.policies import evaluate
    from exactmdp.solving.results import Evaluation, Solution
    from exactmdp.solving.stepping import Trajectory, ValueIteration, trajectory, value_iteration

__all__ = [
    "Breakpoint",
    "Evaluation",
    "Evidence",
    "Interval",
    "Solution",
    "Sweep",
    "Trajectory",
    "ValueIteration",
    "evaluate",
    "solve",
    "sweep",
    "trajectory",
    "value_iteration",
]
_MODULES = ("evidence", "results", "optimum", "policies", "discounts", "stepping")


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    modules = (import_module(f"{__name__}.{module}") for module in _MODULES)
    return next(getattr(module, name) for module in modules if hasattr(module, name))
