""".npy and .npz files, never unpickled, and measured before they are decompressed."""

import io
import tokenize
import zipfile
import zlib
from collections.abc import Callable, Sequence
from math import prod
from typing import IO, Any

import numpy as np

from exactmdp.algebra.matrices import require_dense
from exactmdp.algebra.numbers import number_text, ratio_texts
from exactmdp.algebra.rows import Row
from exactmdp.errors import InputError, OutOfBudget, listed
from exactmdp.formats.schema import read_model
from exactmdp.model import Kernel
from exactmdp.model.names import NAMES, folded
from exactmdp.model.validate.limits import MAX_BYTES, MAX_ENTRIES, require_at_most
from exactmdp.model.validate.number_reader import NumberReader

_DAMAGE = (
    *(ValueError, TypeError, OSError, EOFError, RuntimeError, SyntaxError, OverflowError),
    *(zipfile.BadZipFile, zlib.error, tokenize.TokenError),
)
_BYSTANDERS = {"v", "values", "policy", "pi", "start", "initial", "mu", "mu0", "p0"}
"""The usual names of a solution and of a start distribution, which are no part of a model."""


def parse_numpy(data: bytes) -> Any:
    """Return the array in a .npy file, or the named arrays in a .npz file."""
    try:
        if not data.startswith(b"PK"):
            return _arrays({"": lambda: io.BytesIO(data)})[""]
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.namelist()
            arrays = _arrays({x.removesuffix(".npy"): _opener(archive, x) for x in members})
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"this is not a readable .npy or .npz file: {error}.") from None
    if {"data", "format", "shape"} <= arrays.keys():
        raise InputError(
            "this is one scipy.sparse matrix, which does not say what its rows are. In Python, "
            "pass one matrix for each action to exactmdp.from_arrays."
        )
    if len(arrays) == 1 and "cost" not in folded(min(arrays)):
        return arrays.popitem()[1]
    named = {NAMES["model"].get(folded(key)) for key in arrays}
    if "Q" in arrays and "transitions" not in named:
        arrays["transitions"] = arrays.pop("Q")  # QuantEcon's name
    known = NAMES["model"].keys() | _BYSTANDERS
    unknown = [key for key, x in arrays.items() if x.ndim and folded(key) not in known]
    if unknown and ("transitions" in arrays or named & {"transitions", "matrices"}):
        raise InputError(
            f"the arrays {listed(unknown)} have unknown names, and could change the model. Name "
            "them P, R, states, actions or terminal, or save the file without them."
        )
    return arrays


def _opener(archive: zipfile.ZipFile, name: str) -> Callable[[], IO[bytes]]:
    return lambda: archive.open(name)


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


def numpy_bytes(kernel: Kernel, kind: str) -> bytes:
    """Return a .npz or .npy file that loads back equal: of floats if they can, else of text."""
    for exact in (False, True):
        try:
            arrays = _model_arrays(kernel, exact)
        except OverflowError:
            continue
        except OutOfBudget as error:
            raise InputError(f"{error}. Write JSON, which stays sparse.") from None
        stream = io.BytesIO()
        if kind == "npz":
            np.savez_compressed(stream, **arrays)
        else:
            np.save(stream, arrays["P"])
        try:
            if read_model(parse_numpy(stream.getvalue()), {}, NumberReader()) == kernel:
                return stream.getvalue()
        except InputError:
            continue
    if kind == "npz":
        raise InputError("arrays cannot hold this model. Write JSON.")
    raise InputError(
        "a .npy file is one bare array, which cannot hold this model's labels, axes, discount, "
        "rewards or flags. Write .npz."
    )


def _model_arrays(kernel: Kernel, exact: bool) -> dict[str, Any]:
    """Return (A,S,S) arrays if all states share their actions, and else a stack of rows."""
    space, n, reward = kernel.space, len(kernel.states), kernel.rewards
    actions = list(dict.fromkeys(action for _, action in space.pairs()))
    product = len(set(space.actions)) == 1

    def numbers(values: Sequence[Any]) -> Any:
        return np.array(list(map(number_text, values) if exact else map(float, values)))

    def stack(rows: Sequence[Row]) -> Any:
        array = dense_array(rows, n, exact)
        return array.reshape(n, -1, n).transpose(1, 0, 2) if product else array

    arrays = {
        "P": stack(kernel.rows),
        "states": np.array(space.states),
        "actions": np.array(actions),
    }
    if product:
        arrays["axes"] = np.array("ASS")
    else:
        index = dict(zip(actions, range(len(actions))))
        arrays["s_indices"] = np.array(space.owners)
        arrays["a_indices"] = np.array([index[action] for _, action in space.pairs()])
    if kernel.discount is not None:
        arrays["discount"] = numbers([kernel.discount])[0]
    if reward is not None and reward.kind == "state":
        arrays["R" if product else "state_rewards"] = numbers(reward.data)
    elif reward is not None and reward.kind == "state-action":
        arrays["R"] = numbers(reward.data).reshape((n, -1) if product else -1)
    elif reward is not None:
        arrays["R"] = stack(reward.data)
    flags = {"terminal": kernel.terminal, "ends": kernel.ends}
    return arrays | {key: np.array(sorted(labels)) for key, labels in flags.items() if labels}


def dense_array(rows: Sequence[Row], width: int, exact: bool = False) -> Any:
    """Return sparse rows as correctly rounded floats, or as exact text."""
    require_dense(len(rows), width)
    array: Any = np.full((len(rows), width), "0", object) if exact else np.zeros((len(rows), width))
    for line, (columns, numerators, denominator) in zip(array, rows):
        line[list(columns)] = (
            ratio_texts(numerators, denominator) if exact else [p / denominator for p in numerators]
        )
    if exact:
        size = 4 * array.size * max(map(len, array.flat))
        require_at_most(size, MAX_BYTES, "bytes in this model's arrays")
    return array.astype(str) if exact else array
