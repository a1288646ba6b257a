"""The table of formats. A new one is a file with its reader, and a line here."""

import os
from collections.abc import Iterable
from importlib import import_module
from typing import Any, NamedTuple

from exactmdp.errors import InputError
from exactmdp.formats.files import (
    Source,
    decode,
    decompressed,
    extension_of,
    read_bytes,
    without_compression,
)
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
    Format("explicit", (".tra",), "model_checkers.tra_files:read"),
    Format("explicit reward", (".srew", ".trew", ".rew"), "model_checkers.tra_files:read_reward"),
    Format("DRN", (".drn",), "model_checkers.drn_reading:read", "model_checkers.drn_writing:write"),
    Format("Cassandra", (".mdp", ".pomdp"), "model_checkers.cassandra:read"),
    Format("PRISM", (".prism", ".nm", ".pm", ".sm"), "model_checkers.storm_files:read_prism"),
    Format("JANI", (".jani",), "model_checkers.storm_files:read_jani"),
    Format("UMB", (".umb",), "model_checkers.storm_files:read_umb"),
)
FORMATS = {extension: entry for entry in TABLE for extension in entry.extensions}
"""The format of each extension."""

_SAVED_JSON = b'{\n  "version": 1,\n'
_FOREIGN = {".xlsx", ".xls", ".ods", ".mat", ".pkl", ".pickle", ".rds", ".toml", ".xml"}
_FOREIGN |= {".tex", ".pdf", ".png", ".svg", ".html", ".zip", ".tar", ".bz2"}
_FOREIGN |= {".pomdpx", ".rddl", ".pddl", ".ppddl", ".spudd", ".modest", ".pexp", ".lab", ".sta"}


def _known(entries: Iterable[Format]) -> str:
    *others, last = (entry.extensions[0] for entry in entries)
    return f"The formats are {', '.join(others)} and {last}."


def _function(name: str) -> Any:
    module, _, function = name.partition(":")
    return getattr(import_module(f"exactmdp.formats.{module}"), function)


def _unsupported(path: Source, entries: Iterable[Format] = TABLE) -> InputError:
    return InputError(f"{extension_of(path)} is not supported. {_known(entries)}")


def format_of(path: Source) -> Format | None:
    """Return the format that a file's extension names, if it names one."""
    if extension_of(path) in _FOREIGN:
        raise _unsupported(path)
    return FORMATS.get(extension_of(path))


def parse(path: Source, data: bytes | None = None) -> Any:
    """Return a file's document, or its `ModelParts`. Its bytes are read unless they are given."""
    data = decompressed(path, read_bytes(path) if data is None else data)
    # Saved JSON says what it is, and an earlier release wrote it under any extension.
    entry = FORMATS[".json"] if data.startswith(_SAVED_JSON) else format_of(path)
    return _function((entry or _by_content(path, data)).reader)(path, data)


def _by_content(path: Source, data: bytes) -> Format:
    if data.startswith((b"\x93NUMPY", b"PK\x03\x04")):
        return FORMATS[".npz"]
    is_plain = extension_of(path) in ("", ".txt", ".dat")
    if extension := kind_of_text(decode(data), is_plain):
        return FORMATS[extension]
    if not is_plain:
        raise _unsupported(path)
    raise InputError(
        f"this format is not supported. {_known(TABLE)} If it is a table with spaces between "
        "its columns, give it a header, or the extension .csv."
    )


def writer_for(path: Source) -> str:
    """Return the writer of the format that the extension names, or JSON's if there is none."""
    written = [entry for entry in TABLE if entry.writer]
    if (plain := without_compression(path)) != os.fspath(path):
        raise InputError(f"a compressed file can be read, but not written. Write {plain}.")
    entry = FORMATS.get(extension_of(path) or ".json")
    if entry is None:
        raise _unsupported(path, written)
    if entry.writer is None:
        raise InputError(f"the {entry.name} format can be read, but not written. {_known(written)}")
    return entry.writer


def encode(kernel: Kernel, path: Source) -> str | bytes:
    """Return a model in the format that the extension names, or as JSON if there is none."""
    content: str | bytes = _function(writer_for(path))(kernel)
    return content
