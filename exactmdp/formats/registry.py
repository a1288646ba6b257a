"""The table of formats. A new one is a file with its reader, and a line here."""

import os
from importlib import import_module
from typing import Any, NamedTuple

from exactmdp.errors import InputError
from exactmdp.formats.files import Source, decode, read_bytes
from exactmdp.formats.infer.file_kind import kind_of_text
from exactmdp.model import Kernel


class Format(NamedTuple):
    """A file format. Its functions are "module:name" in this package, and load on first use."""

    name: str
    extensions: tuple[str, ...]
    reader: str
    """From a path and its bytes to a document, or to finished `ModelParts`."""
    writer: str | None = None
    """From a `Kernel` to text or bytes."""


TABLE = (
    Format(
        "json", (".json", ".jsonc", ".json5"), "syntax.plain_json:read", "json_layout:json_text"
    ),
    Format("yaml", (".yaml", ".yml"), "syntax.yaml_files:read", "syntax.yaml_files:write"),
    Format("csv", (".csv",), "syntax.csv_files:read", "edge_writing:write_csv"),
    Format("tsv", (".tsv", ".tab"), "syntax.csv_files:read", "edge_writing:write_tsv"),
    Format("npy", (".npy",), "infer.array_names:read", "array_writing:write_npy"),
    Format("npz", (".npz",), "infer.array_names:read", "array_writing:write_npz"),
)
FORMATS = {extension: entry for entry in TABLE for extension in entry.extensions}
"""The format of each extension."""

_FOREIGN = {".xlsx", ".xls", ".ods", ".mat", ".pkl", ".pickle", ".rds", ".toml", ".xml", ".gz"}
_FOREIGN |= {".tex", ".pdf", ".png", ".svg", ".html"}
_USUAL = [entry.extensions[0] for entry in TABLE]
_KNOWN = f"The formats are {', '.join(_USUAL[:-1])} and {_USUAL[-1]}."


def _function(name: str) -> Any:
    module, _, function = name.partition(":")
    return getattr(import_module(f"exactmdp.formats.{module}"), function)


def _extension(path: Source) -> str:
    return os.path.splitext(path)[1].lower()


def _unsupported(path: Source) -> InputError:
    return InputError(f"{_extension(path)} is not supported. {_KNOWN}")


def format_of(path: Source) -> Format | None:
    """Return the format that a file's extension names, if it names one."""
    if _extension(path) in _FOREIGN:
        raise _unsupported(path)
    return FORMATS.get(_extension(path))


def parse(path: Source, data: bytes | None = None) -> Any:
    """Return a file's document, or its `ModelParts`. Its bytes are read unless they are given."""
    data = read_bytes(path) if data is None else data
    return _function((format_of(path) or _by_content(path, data)).reader)(path, data)


def _by_content(path: Source, data: bytes) -> Format:
    if data.startswith((b"\x93NUMPY", b"PK\x03\x04")):
        return FORMATS[".npz"]
    is_plain = _extension(path) in ("", ".txt", ".dat")
    if extension := kind_of_text(decode(data), is_plain):
        return FORMATS[extension]
    if not is_plain:
        raise _unsupported(path)
    raise InputError(
        f"this format is not supported. {_KNOWN} If it is a table with spaces between its "
        "columns, give it a header, or the extension .csv."
    )


def encode(kernel: Kernel, path: Source) -> str | bytes:
    """Return a model in the format that the extension names, or as JSON if there is none."""
    entry = format_of(path) if _extension(path) else FORMATS[".json"]
    if entry is None:
        raise _unsupported(path)
    if entry.writer is None:
        raise InputError(f"the {entry.name} format can be read, but not written. Write JSON.")
    content: str | bytes = _function(entry.writer)(kernel)
    return content
