"""Writing a model as numpy arrays that load back equal."""

import io
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from exactmdp.algebra.matrices import require_dense
from exactmdp.algebra.numbers import number_text, ratio_texts
from exactmdp.algebra.rows import Row
from exactmdp.errors import InputError, OutOfBudget
from exactmdp.formats.infer import array_names
from exactmdp.formats.infer.layouts import read_model
from exactmdp.formats.model_data import require_plain
from exactmdp.model import Kernel
from exactmdp.model.validate.limits import MAX_BYTES, require_at_most
from exactmdp.model.validate.number_reader import NumberReader


def write_npz(kernel: Kernel) -> bytes:
    """Return a model as named arrays."""
    refusal = "arrays cannot hold this model. Write JSON."
    return _saved(kernel, lambda stream, arrays: np.savez_compressed(stream, **arrays), refusal)


def write_npy(kernel: Kernel) -> bytes:
    """Return a model that is nothing but its transitions as one array."""
    refusal = (
        "a .npy file is one bare array, which cannot hold this model's labels, axes, discount, "
        "rewards or flags. Write .npz."
    )
    return _saved(kernel, lambda stream, arrays: np.save(stream, arrays["P"]), refusal)


def _saved(kernel: Kernel, save: Callable[[io.BytesIO, Any], None], refusal: str) -> bytes:
    """Return a file that loads back equal: of floats if they can, else of text."""
    require_plain(kernel.replace(minimize=False), "arrays")
    for exact in (False, True):
        try:
            save(stream := io.BytesIO(), _model_arrays(kernel, exact))
        except OverflowError:
            continue
        except OutOfBudget as error:
            raise InputError(f"{error}. Write JSON, which stays sparse.") from None
        with suppress(InputError):
            if read_model(array_names.read("", stream.getvalue()), {}, NumberReader()) == kernel:
                return stream.getvalue()
    raise InputError(refusal)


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
    if kernel.minimize:
        arrays["objective"] = np.array("minimize")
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
