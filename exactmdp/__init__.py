"""Exact answers, with evidence, about the optimal actions of discounted MDPs.

Public names load on first use, so a small comparison never imports numpy or sympy.
"""

from importlib import import_module
from typing import Any

from exactmdp.display import Displayable

__version__ = "0.1.0"

_EXPORTS = {
    "errors": "ExactMDPError InputError NotAKernelError OutOfBudget",
    "model": "Kernel Policy Reward",
    "formats": "load load_all load_reward load_policy load_matrix save convert validate "
    "from_arrays from_gymnasium from_quantecon to_arrays to_quantecon",
    "orbit": "transform recover Recovery compose invert determinant invariant "
    "shaping_reward expected_reward",
    "solving": "solve evaluate sweep trajectory value_iteration",
    "equivalence": "compare Comparison Comparisons Witness",
    "cones": "regions state_region state_action_region Region Cone",
    "identifiability": "identify distance group EquivalenceClass",
    "builders": "example gridworld",
    "certificates": "certify verify",
    "proofs": "replay",
    "render.plots": "plot",
    "render.report": "report",
}
_HOMES = {name: home for home, names in _EXPORTS.items() for name in names.split()}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'exactmdp' has no attribute {name!r}")
    return getattr(import_module(f"exactmdp.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def _show(thing: object, medium: str) -> str:
    from exactmdp.render import show

    return show(thing, medium)


Displayable.renderer = _show
