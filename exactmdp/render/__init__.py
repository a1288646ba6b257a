"""Models and results as terminal text, JSON data, LaTeX, HTML and pictures."""

from importlib import import_module
from types import ModuleType
from typing import Any

from exactmdp.render.blocks import Block

_MEDIA = {"text": "terminal", "html": "html", "latex": "latex"}


def _view(thing: object) -> ModuleType:
    """Each subpackage has one view, imported only when one of its objects is shown."""
    return import_module("exactmdp.render.views." + type(thing).__module__.split(".")[1])


def describe(thing: object) -> list[Block]:
    """Explain a model or a result: the answer, then the evidence, with long parts summarised."""
    return list(_view(thing).describe(thing))


def document(thing: object) -> dict[str, Any]:
    """Return a model or a result, whole, as data for `json_text`."""
    return dict(_view(thing).document(thing))


def show(thing: object, medium: str) -> str:
    """Return a model or a result as "text", "html" or "latex". A view may have its own form."""
    if own := getattr(_view(thing), medium, None):
        return str(own(thing))
    return str(import_module(f"exactmdp.render.{_MEDIA[medium]}").render(describe(thing)))
