"""Exact answers, with evidence, about the optimal actions of discounted MDPs.

The public names are listed in `__init__.pyi`. They load on first use, so a small comparison never
imports numpy or sympy.
"""

from exactmdp.display import Displayable
from exactmdp.lazy import stub_exports
from exactmdp.version import __version__ as __version__

__all__, __getattr__ = stub_exports(__file__)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def _show(thing: object, medium: str) -> str:
    from exactmdp.render import show

    return show(thing, medium)


Displayable.renderer = _show
