"""From a file name to its bytes, and from those to plain data with every number still text."""

import os
import re
from typing import Any, NamedTuple

from exactmdp.errors import InputError
from exactmdp.formats.files import Source, decode
from exactmdp.formats.syntax.plain_json import parse_json
from exactmdp.model.names import NAMES, folded

FORMATS = {
    ".json": "json",
    ".jsonc": "json",
    ".json5": "json",
    ".yaml": "yaml",
    ".yml": "yaml",
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".npy": "npy",
    ".npz": "npz",
}
_FOREIGN = {".xlsx", ".xls", ".ods", ".mat", ".pkl", ".pickle", ".rds", ".toml", ".xml", ".gz"}
_FOREIGN |= {".tex", ".pdf", ".png", ".svg", ".html"}
_PLAIN_TEXT = ("", ".txt", ".dat")
_KNOWN = "The formats are .json, .yaml, .csv, .tsv, .npy and .npz."


class Sheet(NamedTuple):
    """The text of a CSV or TSV file, whose columns depend on what it is read as."""

    text: str


def extension_of(path: Source) -> str:
    """Return a file's extension in lower case, with its dot."""
    return os.path.splitext(path)[1].lower()


def unsupported(path: Source) -> InputError:
    """Return the error for an extension that names none of the formats."""
    return InputError(f"{extension_of(path)} is not supported. {_KNOWN}")


def format_of(path: Source) -> str | None:
    """Return the format that a file's extension names, if it names one."""
    if extension_of(path) in _FOREIGN:
        raise unsupported(path)
    return FORMATS.get(extension_of(path))


def parse(path: Source, data: bytes) -> Any:
    """Return a file's content as mappings, lists, text and arrays, or as a `Sheet`."""
    kind = format_of(path)
    if kind in ("npy", "npz") or (kind is None and data.startswith((b"\x93NUMPY", b"PK\x03\x04"))):
        from exactmdp.formats.syntax.numpy_files import parse_numpy

        return parse_numpy(data)
    text = decode(data)
    kind = kind or _opening(path, text)
    if kind == "json":
        return parse_json(text)
    if kind == "yaml":
        from exactmdp.formats.syntax.yaml_files import parse_yaml

        return parse_yaml(text)
    return Sheet(text)


def _opening(path: Source, text: str) -> str:
    """Tell the format of a file without a known extension from its first lines of content.

    Other tools' formats are numbers between spaces too, so such a table needs a header.
    """
    stripped = (line.strip() for line in text[:65536].splitlines())
    lines = [line for line in stripped if line and not line.startswith("#")][:10] or ["{"]
    if extension_of(path) not in _PLAIN_TEXT and not lines[0].startswith(("{", "[")):
        raise unsupported(path)
    if lines[0].startswith(("{", "[", "//", "/*")):
        return "json"
    if re.match(r"---|%YAML|- |[^,;\t]*:(\s|$)", lines[0]):
        return "yaml"
    words = (re.split(r'[\s,;|"]+', line) for line in lines)
    has_header = any(len(NAMES["record"].keys() & map(folded, line)) > 1 for line in words)
    if has_header or re.search(r"[,;|\t]", lines[0]):
        return "csv"
    raise InputError(
        f"this format is not supported. {_KNOWN} If it is a table with spaces between its "
        "columns, give it a header, or the extension .csv."
    )
