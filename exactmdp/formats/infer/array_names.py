"""Which array of a .npz file is which."""

import re
from typing import Any

from exactmdp.errors import InputError
from exactmdp.formats.files import Source
from exactmdp.formats.infer.aliases import MODEL
from exactmdp.formats.syntax.numpy_files import parse_numpy
from exactmdp.model.validate.vocabulary import folded


def read(path: Source, data: bytes) -> Any:
    """Return a file's one array, or its arrays under the names of a model's parts."""
    arrays = parse_numpy(data)
    if not isinstance(arrays, dict):
        return arrays
    if {"data", "format", "shape"} <= arrays.keys():
        raise InputError(
            "this is one scipy.sparse matrix, which does not say what its rows are. In Python, "
            "pass one matrix for each action to exactmdp.from_arrays."
        )
    if len(arrays) == 1 and not re.search("cost|loss|penalt|^c$", folded(min(arrays))):
        return arrays.popitem()[1]
    named = {MODEL.role(key) for key in arrays}
    if "Q" in arrays and "transitions" not in named:
        arrays["transitions"] = arrays.pop("Q")  # QuantEcon's name
    return arrays
