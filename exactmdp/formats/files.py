"""Reading a file's bytes and text, and replacing a file safely."""

import errno
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any
from unicodedata import normalize

from exactmdp.algebra.numbers import kind_of
from exactmdp.deadline import CLOCK
from exactmdp.errors import InputError
from exactmdp.model.validate.limits import MAX_BYTES

Source = str | os.PathLike[str]


class UnopenableFile(InputError):
    """A file cannot be opened, so nothing is known of its content."""


def name_of(path: Source) -> str:
    """Name a file in messages."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(
            f"expected a file name, found {kind_of(path)}. exactmdp.convert reads other objects."
        )
    return "standard input" if path == "-" else os.fspath(path)


@contextmanager
def errors_in(path: Source) -> Iterator[None]:
    """Put a file's name before each problem raised within."""
    name = name_of(path)
    try:
        yield
    except InputError as error:
        raise error.within(name) from None


def notes_in(path: Source, notes: Iterable[str]) -> tuple[str, ...]:
    """Put a file's name before each note."""
    return tuple(f"{name_of(path)}: {note}" for note in notes)


def read_bytes(path: Source) -> bytes:
    """Read a file, or standard input for "-", up to the limit."""
    try:
        if path == "-":
            if sys.stdin is None:
                raise UnopenableFile("cannot read: it is closed.")
            return _up_to_limit(sys.stdin.buffer, 0)
        with open(path, "rb") as stream:
            return _up_to_limit(stream, os.fstat(stream.fileno()).st_size)
    except OSError as error:
        raise UnopenableFile(f"cannot read: {error.strerror}.") from None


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


def without_compression(path: Source) -> str:
    """Return a file's name without a final .gz or .xz."""
    stem, extension = os.path.splitext(path)
    return stem if extension.lower() in (".gz", ".xz") else os.fspath(path)


def extension_of(path: Source) -> str:
    """Return the extension that names a file's format, in lower case."""
    return os.path.splitext(without_compression(path))[1].lower()


def decompressed(path: Source, data: bytes) -> bytes:
    """Return a file's content, unpacked if its name ends in .gz or .xz."""
    return data if without_compression(path) == os.fspath(path) else inflated(data)


def inflated(data: bytes) -> bytes:
    """Unpack gzip or xz data up to the limit. Other data is returned as it is."""
    import gzip
    import lzma
    import zlib

    if not data.startswith((b"\x1f\x8b", b"\xfd7zXZ")):
        return data
    unpack: Any = gzip.open if data.startswith(b"\x1f") else lzma.open
    try:
        with unpack(io.BytesIO(data)) as stream:
            return _up_to_limit(stream, 0)
    except (OSError, EOFError, lzma.LZMAError, zlib.error):
        raise InputError("cannot unpack: the file is damaged or cut short.") from None
    except InputError as error:
        raise error.within("unpacked") from None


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


@CLOCK.paused()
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
