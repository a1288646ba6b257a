"""Files that give a model's states and actions new labels."""

import os
from collections.abc import Mapping
from typing import Any

from exactmdp.errors import InputError, listed
from exactmdp.formats.files import Source, errors_in
from exactmdp.formats.registry import parse
from exactmdp.model import Kernel
from exactmdp.model.renaming import renamed

_FORM = 'Write {"states": {"old": "new"}, "actions": {"old": "new"}}, in JSON or YAML.'


def with_new_labels(kernel: Kernel, names: Source | Mapping[str, Any] | None) -> Kernel:
    """Rename a model as a file says, or as the data of such a file says."""
    if names is None:
        return kernel
    if not isinstance(names, str | os.PathLike):
        return _renamed(kernel, names)
    with errors_in(names):
        return _renamed(kernel, parse(names))


def _renamed(kernel: Kernel, document: Any) -> Kernel:
    if not isinstance(document, Mapping):
        raise InputError(f"this is not a table of new labels. {_FORM}")
    if others := [str(key) for key in document if key not in ("states", "actions")]:
        raise InputError(f"a table of new labels cannot have the keys {listed(others)}. {_FORM}")
    return renamed(kernel, document.get("states"), document.get("actions"))
