"""What optimal actions reveal about a kernel: its class, and the distance to that class.

Each name loads on first use, so `identify` never pays for the linear programs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from exactmdp.identifiability.classes import EquivalenceClass
    from exactmdp.identifiability.grouping import group
    from exactmdp.identifiability.identification import identify
    from exactmdp.identifiability.nearest import distance

_HOMES = {
    "EquivalenceClass": "classes",
    "distance": "nearest",
    "group": "grouping",
    "identify": "identification",
}
__all__ = ["EquivalenceClass", "distance", "group", "identify"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
