"""Which array of a .npz file is which."""

import re
from typing import Any

from exactmdp.errors import InputError, quoted
from exactmdp.formats.files import Source
from exactmdp.formats.infer.aliases import MODEL
from exactmdp.formats.syntax.numpy_files import parse_numpy
from exactmdp.model.validate.vocabulary import Vocabulary, folded

_LONE = Vocabulary(
    transitions="transition_matrix transition_tensor probs",
    rewards="R_s R_sa reward_vector reward_matrix",
    policy="pi sigma optimal_policy",
    start="initial init mu0 p0 start_distribution initial_distribution",
    L="",
)
"""The names that say what a file's one array is, besides those of a model's parts."""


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
    named = {MODEL.role(key) for key in arrays}
    if "Q" in arrays and "transitions" not in named:
        arrays["transitions"] = arrays.pop("Q")  # QuantEcon's name
    return _lone(*arrays.popitem()) if len(arrays) == 1 else arrays


def _lone(name: str, array: Any) -> Any:
    """Return an array whose name says nothing, or keep it under the role that its name gives."""
    if re.fullmatch("arr(ay|0)?|data|matrix", folded(name)):
        return array
    if (role := _LONE.role(name) or MODEL.role(name)) not in (*_LONE.roles, "matrices"):
        raise InputError(
            f"the one array is named {quoted(name)}, which could change its meaning. Save what is "
            "asked for with numpy.save, or name it P, R, L, policy or start."
        )
    return {role: array}
