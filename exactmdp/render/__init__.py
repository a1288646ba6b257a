"""Models and results as terminal text, JSON data, LaTeX, HTML and pictures."""

from importlib import import_module
from types import ModuleType
from typing import Any

from exactmdp.render.blocks import Block
from exactmdp.render.readings import models_of, notes_of, with_reading

_MEDIA = {"text": "terminal", "html": "html", "latex": "latex"}


def _view(thing: object) -> ModuleType:
    """Each subpackage has one view, imported only when one of its objects is shown."""
    home = next(c.__module__ for c in type(thing).__mro__ if c.__module__.startswith("exactmdp."))
    package = home.split(".")[1]
    return import_module("exactmdp.render.views." + package.replace("replay_results", "proofs"))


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
    blocks = with_reading(describe(thing), models_of(thing), notes_of(thing))
    return str(import_module(f"exactmdp.render.{_MEDIA[medium]}").render(blocks))
