""".npy and .npz files, never unpickled, and measured before they are decompressed."""

import io
import tokenize
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from math import prod
from typing import IO, Any

import numpy as np

from exactmdp.errors import InputError
from exactmdp.model.validate.limits import MAX_BYTES, MAX_ENTRIES, require_at_most

_DAMAGE = (
    *(ValueError, TypeError, OSError, EOFError, RuntimeError, SyntaxError, OverflowError),
    *(zipfile.BadZipFile, zlib.error, tokenize.TokenError),
)
_SEVERAL = (
    "something was added to this file after it was saved, such as a second array. Concatenate "
    "batches before saving, or save all the arrays with one call of numpy.savez."
)


def parse_numpy(data: bytes) -> Any:
    """Return the array in a .npy file, or the named arrays in a .npz file."""
    try:
        if not data.startswith(b"PK"):
            return _arrays({"": lambda: io.BytesIO(data)})[""]
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.namelist()
            is_joined = members and min(x.header_offset for x in archive.infolist()) > 0
            if is_joined or len(set(members)) < len(members):
                raise InputError(_SEVERAL)
            return _arrays({x.removesuffix(".npy"): partial(archive.open, x) for x in members})
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"this is not a readable .npy or .npz file: {error}.") from None


def _arrays(members: dict[str, Callable[[], IO[bytes]]]) -> dict[str, Any]:
    entries = size = 0
    for opened in members.values():
        with opened() as stream:
            shape, dtype = _header(stream)
        if dtype.hasobject:
            raise InputError("it holds pickled objects, which are never loaded. Save plain arrays.")
        entries, size = entries + prod(shape), size + prod(shape) * dtype.itemsize
        require_at_most(entries, MAX_ENTRIES, "entries")
        require_at_most(size, MAX_BYTES, "bytes once decompressed")
    arrays = {}
    for name, opened in members.items():
        with opened() as stream:
            array = np.lib.format.read_array(stream, allow_pickle=False)
            if stream.read(1):
                raise InputError(_SEVERAL)
        array = array.astype(str) if array.dtype.kind == "S" else array
        arrays[name] = array if array.ndim else array[()]
    return arrays


def _header(stream: IO[bytes]) -> tuple[tuple[int, ...], Any]:
    formats = np.lib.format
    first = formats.read_magic(stream) == (1, 0)
    shape, _, dtype = (formats.read_array_header_1_0 if first else formats.read_array_header_2_0)(
        stream
    )
    return shape, dtype
