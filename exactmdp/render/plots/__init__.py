"""Pictures of models and results. Floats place the ink; exact arithmetic decides every mark."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from exactmdp.algebra.numbers import kind_of
from exactmdp.display import Presenter
from exactmdp.errors import InputError
from exactmdp.formats.files import write_file

if TYPE_CHECKING:
    from exactmdp.render.plots.sheet import Picture, Sheet

NEEDS_EXTRA = 'pictures need matplotlib, the `plot` extra. In a checkout: pip install ".[plot]"'


def _no_picture(thing: object, sheet: "Sheet") -> None:
    raise InputError(
        f"there is no picture of {kind_of(thing)}. Give a Kernel, or a result of compare, "
        "regions, identify, distance, solve or sweep."
    )


draw: "Presenter[[Sheet], None]" = Presenter("plot", _no_picture)


def can_plot() -> bool:
    """Tell whether matplotlib is installed, without importing it."""
    return find_spec("matplotlib") is not None


def check_plot_path(path: str | os.PathLike[str] | None) -> None:
    """Raise `InputError` now if `plot` could not write this kind of file later."""
    if path is not None and _format(path) not in ("svg", "png", "pdf"):
        raise InputError(f"{path}: a picture's name ends in .svg, .png or .pdf.")
    if not can_plot():
        raise InputError(NEEDS_EXTRA)


def _format(path: str | os.PathLike[str]) -> str:
    return Path(path).suffix[1:].lower()


def plot(thing: object, path: str | os.PathLike[str] | None = None) -> "Picture":
    """Draw a kernel, or a result of compare, regions, identify, distance, solve or sweep.

    Return a matplotlib `Figure`, which shows itself in a notebook. With a `path` that ends in
    .svg, .png or .pdf, also write it there; the same input gives the same bytes.

    >>> from exactmdp import compare, example
    >>> plot(compare(example("4.5-p"), example("4.5-q"), "transition")).get_label()
    'Equivalent for transition rewards, \N{GREEK SMALL LETTER GAMMA} = 9/10'
    """
    check_plot_path(path)
    from exactmdp.render.plots.sheet import Sheet

    draw(thing, sheet := Sheet())
    picture = sheet.finish()
    if path is not None:
        write_file(path, picture.encode(_format(path)))
    return picture
