"""From a file name to its bytes, and from those to plain data with every number still text."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple
from unicodedata import normalize

from exactmdp.algebra.numbers import kind_of
from exactmdp.errors import InputError
from exactmdp.formats.plain_json import parse_json
from exactmdp.model.limits import MAX_BYTES
from exactmdp.model.names import NAMES, folded

Source = str | os.PathLike[str]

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


def name_of(path: Source) -> str:
    """Name a file in messages."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(
            f"expected a file name, found {kind_of(path)}. exactmdp.convert reads other objects."
        )
    return "standard input" if path == "-" else os.fspath(path)


@contextmanager
def naming(path: Source) -> Iterator[None]:
    """Put a file's name before each problem raised within."""
    name = name_of(path)
    try:
        yield
    except InputError as error:
        raise error.within(name) from None


def read_bytes(path: Source) -> bytes:
    """Read a file, or standard input for "-", up to the limit."""
    try:
        if path == "-":
            if sys.stdin is None:
                raise InputError("cannot read: it is closed.")
            return _up_to_limit(sys.stdin.buffer, 0)
        with open(path, "rb") as stream:
            return _up_to_limit(stream, os.fstat(stream.fileno()).st_size)
    except OSError as error:
        raise InputError(f"cannot read: {error.strerror}.") from None


def _up_to_limit(stream: IO[bytes], size: int) -> bytes:
    """Read a stream of this size, which is 0 for a pipe."""
    chunks: list[bytes] = []
    total = 0
    while max(size, total) <= MAX_BYTES:
        if not (chunk := stream.read(max(size - total, 2**20))):
            return b"".join(chunks)
        chunks.append(chunk)
        total += len(chunk)
    raise InputError("the file is larger than 1 GiB, which is the limit.")


def parse(path: Source, data: bytes) -> Any:
    """Return a file's content as mappings, lists, text and arrays, or as a `Sheet`."""
    kind = format_of(path)
    if kind in ("npy", "npz") or (kind is None and data.startswith((b"\x93NUMPY", b"PK\x03\x04"))):
        from exactmdp.formats.numpy_files import parse_numpy

        return parse_numpy(data)
    text = decode(data)
    kind = kind or _opening(path, text)
    if kind == "json":
        return parse_json(text)
    if kind == "yaml":
        from exactmdp.formats.yaml_files import parse_yaml

        return parse_yaml(text)
    return Sheet(text)


def decode(data: bytes) -> str:
    """Return UTF-8 as text, with accents composed, so that labels that look alike are alike."""
    save_again = 'Save it as UTF-8 (in a spreadsheet, as "CSV UTF-8").'
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} is not UTF-8 text. {save_again}") from None
    if "\0" in text:
        raise InputError(f"the file has NUL bytes, so it is not UTF-8 text. {save_again}")
    if not text or text.isspace():
        raise InputError("the file is empty.")
    if text.startswith("```"):
        raise InputError("the file starts with a Markdown fence. Delete the lines of backticks.")
    return normalize("NFC", text)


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
