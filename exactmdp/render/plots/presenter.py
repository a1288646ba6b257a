"""The function with which each painter registers."""

from exactmdp.algebra.numbers import kind_of
from exactmdp.display import Presenter
from exactmdp.errors import InputError
from exactmdp.render.plots.sheet import Sheet


def _no_picture(thing: object, sheet: Sheet) -> None:
    raise InputError(
        f"there is no picture of {kind_of(thing)}. Give a Kernel, or a result of compare, "
        "regions, identify, distance, solve or sweep."
    )


draw: Presenter[[Sheet], None] = Presenter("plot", _no_picture)
"""Draw a model or a result on a sheet."""
