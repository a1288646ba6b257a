"""Writing models and other documents as JSON, and replacing files safely."""

import errno
import json
import os
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from exactmdp.algebra.numbers import MAX_DIGITS, number_text, ratio_texts
from exactmdp.algebra.rows import Row
from exactmdp.errors import InputError
from exactmdp.formats.schema import VERSION
from exactmdp.formats.sources import Source, extension_of, format_of, naming, unsupported
from exactmdp.model import Kernel, Reward, as_kernel
from exactmdp.model.limits import MAX_BYTES


def row_document(row: Row, labels: Sequence[str]) -> dict[str, str]:
    """Return a sparse row as label -> number text."""
    return dict(
        zip(map(labels.__getitem__, row.columns), ratio_texts(row.numerators, row.denominator))
    )


def reward_document(reward: Reward) -> dict[str, Any]:
    """Return a reward as a model file holds it, without its zeros."""
    space = reward.space
    if reward.kind == "state":
        return {x: number_text(r) for x, r in zip(space.states, reward.data) if r}
    document: dict[str, Any] = {}
    for (state, action), paid in zip(space.pairs(), reward.data):
        if reward.kind == "state-action":
            if paid:
                document.setdefault(state, {})[action] = number_text(paid)
        elif paid[0]:
            document.setdefault(state, {})[action] = row_document(paid, space.states)
    # The depth tells the class, so a reward that is zero everywhere keeps one entry.
    zero = "0" if reward.kind == "state-action" else {}
    return document or {space.states[0]: {space.actions[0][0]: zero}}


def model_document(kernel: Kernel) -> dict[str, Any]:
    """Return a model as the JSON data of a model file."""
    labels = kernel.states
    rows = [
        ratio_texts(row.numerators, row.denominator)
        if len(row.columns) == len(labels)
        else row_document(row, labels)
        for row in kernel.rows
    ]
    document: dict[str, Any] = {"version": VERSION}
    if kernel.discount is not None:
        document["discount"] = number_text(kernel.discount)
    document["states"] = list(labels)
    for key, flagged in (("terminal", kernel.terminal), ("ends", kernel.ends)):
        if flagged:
            document[key] = [label for label in labels if label in flagged]
    document["transitions"] = {x: kernel.space.at_state(s, rows) for s, x in enumerate(labels)}
    if kernel.rewards is not None:
        document["rewards"] = reward_document(kernel.rewards)
    return document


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


def write_file(path: Source, content: str | bytes) -> None:
    """Replace a file whole or not at all, keeping its permissions and any link to it."""
    from pathlib import Path

    data = content.encode() if isinstance(content, str) else content
    try:
        is_stream = os.fspath(path).startswith(("/dev/std", "/dev/fd/"))
        if is_stream or (Path(path).exists() and not Path(path).is_file()):
            with open(path, "ab") as stream:  # a device or a pipe cannot be replaced
                stream.write(data)
            return
        target = Path(path).resolve()
        # Renaming ignores a file's permissions, and so does os.access for the superuser.
        if target.exists() and not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
            raise PermissionError(errno.EACCES, "the file is read-only")
        draft = target.with_name(f".exactmdp-{os.urandom(8).hex()}.tmp")
        try:
            with draft.open("xb") as stream:
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot write: {error.strerror}.") from None


def save(kernel: Kernel, path: Source) -> None:
    """Write a model in the format that the extension names, or as JSON if there is none.

    Loading the file gives an equal model. A format that cannot hold the model is refused.
    """
    with naming(path):
        if extension_of(path) and not format_of(path):
            raise unsupported(path)
        content = _encoded(as_kernel(kernel), format_of(path) or "json")
        data = _within_limits(content.encode()) if isinstance(content, str) else content
    write_file(path, data)


def _within_limits(text: bytes) -> bytes:
    """Refuse what `load` would refuse. Arithmetic can lengthen numbers past its limits."""
    if len(text) > MAX_BYTES:
        raise InputError("not written: it would be larger than 1 GiB, and so could not be loaded.")
    if b"0" * (MAX_DIGITS + 1) in text.translate(bytes.maketrans(b"123456789", b"0" * 9)):
        raise InputError(
            f"not written: a number has more than {MAX_DIGITS:,} digits, so it could not be loaded."
        )
    return text


def _encoded(kernel: Kernel, kind: str) -> str | bytes:
    if kind == "json":
        return json_text(kernel)
    if kind == "yaml":
        from exactmdp.formats.yaml_files import yaml_text

        return yaml_text(model_document(kernel))
    if kind in ("csv", "tsv"):
        from exactmdp.formats.edge_writing import edge_list

        return edge_list(kernel, "," if kind == "csv" else "\t")
    from exactmdp.formats.numpy_files import numpy_bytes

    return numpy_bytes(kernel, kind)
