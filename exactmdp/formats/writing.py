"""Saving a model in any format."""

from exactmdp.algebra.numbers import MAX_DIGITS
from exactmdp.errors import InputError
from exactmdp.formats.files import Source, errors_in, write_file
from exactmdp.formats.infer.layouts import read_model
from exactmdp.formats.model_data import model_document
from exactmdp.formats.registry import encode
from exactmdp.model import Kernel, as_kernel
from exactmdp.model.validate.limits import MAX_BYTES
from exactmdp.model.validate.number_reader import NumberReader


def save(kernel: Kernel, path: Source) -> None:
    """Write a model in the format that the extension names, or as JSON if there is none.

    Loading the file gives an equal model. A format that cannot hold the model is refused.
    """
    with errors_in(path):
        content = encode(as_kernel(kernel), path)
        if kernel.parameters:
            _require_readable(kernel)
        data = _within_limits(content.encode()) if isinstance(content, str) else content
    write_file(path, data)


def _require_readable(kernel: Kernel) -> None:
    """Refuse expressions that arithmetic has carried past the limits of `load`."""
    try:
        read_model(model_document(kernel), {}, NumberReader())
    except InputError as error:
        raise InputError(f"not written, as it could not be loaded: {error.problems[0]}") from None


def _within_limits(text: bytes) -> bytes:
    """Refuse what `load` would refuse. Arithmetic can lengthen numbers past its limits."""
    if len(text) > MAX_BYTES:
        raise InputError("not written: it would be larger than 1 GiB, and so could not be loaded.")
    if b"0" * (MAX_DIGITS + 1) in text.translate(bytes.maketrans(b"123456789", b"0" * 9)):
        raise InputError(
            f"not written: a number has more than {MAX_DIGITS:,} digits, so it could not be loaded."
        )
    return text
