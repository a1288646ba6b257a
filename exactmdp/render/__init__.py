"""Models and results as terminal text, JSON data, LaTeX, HTML and pictures."""

from importlib import import_module

from exactmdp.render.presenters import describe, document, own_form
from exactmdp.render.readings import models_of, notes_of, with_reading

__all__ = ["describe", "document", "show"]

_MEDIA = {"text": "terminal", "html": "html", "latex": "latex"}


def show(thing: object, medium: str) -> str:
    """Return a model or a result as "text", "html" or "latex"."""
    if (own := own_form(thing, medium)) is not None:
        return own
    blocks = with_reading(describe(thing), models_of(thing), notes_of(thing))
    return str(import_module(f"exactmdp.render.{_MEDIA[medium]}").render(blocks))
