"""The hook through which models and results print themselves.

The layers that compute know nothing of layout. A class only names the modules that present it, and
they load when it is first shown. The package's `__init__` plugs the renderer in.
"""

from collections.abc import Callable
from functools import singledispatch
from importlib import import_module
from typing import Any, ClassVar, Concatenate, Generic, Literal, ParamSpec, TypeVar

Role = Literal["view", "plot", "certificate"]

PACKAGES: dict[Role, str] = {
    "view": "exactmdp.render.views",
    "plot": "exactmdp.render.plots",
    "certificate": "exactmdp.certificates",
}

T = TypeVar("T")
R = TypeVar("R")
Rest = ParamSpec("Rest")


class Displayable:
    """An object that prints as readable text, shows as HTML in Jupyter, and gives LaTeX.

    `class Sweep(Displayable, view="sweeps", plot="discounts")` says which module of each of the
    `PACKAGES` registers the class's presenters. A subclass inherits them, and may name more.
    """

    renderer: ClassVar[Callable[[object, str], str]]
    _presenters: ClassVar[tuple[tuple[Role, str], ...]] = ()

    def __init_subclass__(cls, view: str = "", plot: str = "", certificate: str = "") -> None:
        super().__init_subclass__()
        named: dict[Role, str] = {"view": view, "plot": plot, "certificate": certificate}
        cls._presenters += tuple((role, name) for role, name in named.items() if name)

    def __str__(self) -> str:
        return Displayable.renderer(self, "text")

    def latex(self) -> str:
        """Return the object as a LaTeX fragment that needs only the amsmath package."""
        return Displayable.renderer(self, "latex")

    def _repr_html_(self) -> str:
        return Displayable.renderer(self, "html")

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def presenter_modules(kind: type, role: Role) -> list[str]:
    """Return the modules that a class and its bases name for a role."""
    named = kind._presenters if issubclass(kind, Displayable) else ()
    return [f"{PACKAGES[role]}.{name}" for one, name in named if one == role]


class Presenter(Generic[Rest, R]):
    """A `singledispatch` function that first loads the modules which its argument's class names."""

    def __init__(self, role: Role, default: Callable[Concatenate[object, Rest], R]) -> None:
        self._role = role
        self._cases = singledispatch(default)

    def register(
        self, case: Callable[Concatenate[T, Rest], R]
    ) -> Callable[Concatenate[T, Rest], R]:
        """Add the case for the type, or union of types, that annotates the first parameter."""
        self._cases.register(case)
        return case

    def handles(self, kind: type) -> bool:
        """Tell whether a case is registered for a class or for one of its bases."""
        return self._case(kind) is not self._cases.registry[object]

    def __call__(self, thing: object, /, *args: Rest.args, **kwargs: Rest.kwargs) -> R:
        return self._case(type(thing))(thing, *args, **kwargs)

    def _case(self, kind: type) -> Callable[..., R]:
        for module in presenter_modules(kind, self._role):
            import_module(module)
        return self._cases.dispatch(kind)
