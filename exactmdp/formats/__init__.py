"""Reading and writing model, reward, policy and matrix files.

A plain JSON model loads through the few modules imported here. The others load on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from exactmdp.formats.loading import convert, load, load_all
from exactmdp.formats.writing import model_document, save

if TYPE_CHECKING:
    from exactmdp.formats.companions import load_matrix, load_policy, load_reward
    from exactmdp.formats.libraries import (
        from_arrays,
        from_gymnasium,
        from_quantecon,
        to_arrays,
        to_quantecon,
    )
    from exactmdp.formats.validation import validate

__all__ = [
    "convert",
    "from_arrays",
    "from_gymnasium",
    "from_quantecon",
    "load",
    "load_all",
    "load_matrix",
    "load_policy",
    "load_reward",
    "model_document",
    "save",
    "to_arrays",
    "to_quantecon",
    "validate",
]
_HOMES = {"load": "companions", "from": "libraries", "to": "libraries", "validate": "validation"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name.partition('_')[0]]}"), name)
