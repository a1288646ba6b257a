"""The functions that a module of `views/` extends for its types, as in `@describe.register`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NoReturn

from exactmdp.display import Presenter
from exactmdp.render.blocks import Block


def _no_view(thing: object) -> NoReturn:
    raise TypeError(f"{type(thing).__name__} has no view")


describe: Presenter[[], Iterable[Block]] = Presenter("view", _no_view)
"""Explain a model or a result: the answer, then the evidence, with long parts summarised."""

document: Presenter[[], dict[str, Any]] = Presenter("view", _no_view)
"""Return a model or a result, whole, as data for `json_text`."""

sources: Presenter[[], Iterable[object]] = Presenter("view", lambda thing: ())
"""List a thing's own notes, as text, and then what it was computed from. None is skipped."""

own_form: Presenter[[str], str | None] = Presenter("view", lambda thing, medium: None)
"""Return a thing in a medium for which its blocks will not do, and otherwise None."""

question: Presenter[[], str] = Presenter("view", lambda thing: "A result of exactmdp")
"""Return the question that a result answers, as the heading of its report."""
