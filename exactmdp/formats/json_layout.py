"""JSON text with one row to a line."""

import json
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from exactmdp.algebra.numbers import number_text
from exactmdp.formats.model_data import model_document, reward_document
from exactmdp.model import Kernel, Reward


def _plain(value: object) -> Any:
    if isinstance(value, Fraction):
        return number_text(value)
    if isinstance(value, Kernel):
        return model_document(value)
    if isinstance(value, Reward):
        return reward_document(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"{type(value).__name__} has no JSON form")


_flat = json.JSONEncoder(default=_plain, check_circular=False).encode


def json_text(document: Any) -> str:
    """Write JSON with one row to a line. Fractions become text, and models model files."""
    return _layout(document, "") + "\n"


def _layout(value: Any, indent: str) -> str:
    if isinstance(value, Kernel | Mapping) and not isinstance(value, dict):
        value = _plain(value)
    inner = indent + "  "
    if isinstance(value, dict) and (not indent or any(map(_nests, value.values()))):
        parts = [f"{inner}{_flat(key)}: {_layout(item, inner)}" for key, item in value.items()]
        return "{\n" + ",\n".join(parts) + f"\n{indent}}}"
    if isinstance(value, list | tuple) and value and _nests(value[0]):
        return "[\n" + ",\n".join(inner + _layout(item, inner) for item in value) + f"\n{indent}]"
    return _flat(value)


def _nests(value: object) -> bool:
    return type(value) is not str and isinstance(value, dict | list | tuple | Kernel | Mapping)
