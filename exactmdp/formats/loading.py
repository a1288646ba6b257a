"""Model, reward, policy and matrix files."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from exactmdp.algebra.matrices import Matrix, read_square
from exactmdp.errors import InputError
from exactmdp.model import Kernel, Policy, Reward, as_policy
from exactmdp.model.space import by_label, distinct

Source = str | os.PathLike[str]


@contextmanager
def _document(path: Source) -> Iterator[Any]:
    """Yield a file's JSON, numbers left as text, and name the file in any error."""
    try:
        data = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
        yield json.loads(
            data, object_pairs_hook=_object, parse_int=str, parse_float=str, parse_constant=str
        )
    except InputError as error:
        raise error.within(str(path)) from None
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        distinct((key for key, _ in pairs), "key")
    return result


def load(path: Source, *, discount: Any = None) -> Kernel:
    """Read a model file; "-" is standard input. `discount` supplies or overrides the file's."""
    with _document(path) as document:
        model = by_label(document, "model keys")
        return Kernel(
            model.get("transitions", {}),
            model.get("discount") if discount is None else discount,
            states=model.get("states"),
            rewards=model.get("rewards"),
        )


def load_reward(path: Source, kernel: Kernel) -> Reward:
    """Read a reward file against a model."""
    with _document(path) as document:
        return kernel.reward(document)


def load_policy(path: Source, kernel: Kernel) -> Policy:
    """Read a policy file against a model."""
    with _document(path) as document:
        return as_policy(kernel.space, document)


def load_matrix(path: Source, kernel: Kernel) -> Matrix:
    """Read a square matrix, in the model's state order."""
    with _document(path) as document:
        return read_square(document, len(kernel.states))
