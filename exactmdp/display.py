"""The hook through which models and results print themselves.

The layers that compute know nothing of layout. The package's `__init__` plugs the renderer in.
"""

from collections.abc import Callable
from typing import Any, ClassVar


class Displayable:
    """An object that prints as readable text, shows as HTML in Jupyter, and gives LaTeX."""

    renderer: ClassVar[Callable[[object, str], str]]

    def __str__(self) -> str:
        return Displayable.renderer(self, "text")

    def latex(self) -> str:
        """Return the object as a LaTeX fragment that needs only the amsmath package."""
        return Displayable.renderer(self, "latex")

    def _repr_html_(self) -> str:
        return Displayable.renderer(self, "html")

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))
