"""Estimating a model from a log of transitions."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import Any, get_args

from exactmdp.algebra.numbers import kind_of
from exactmdp.arguments import NumberLike, Settings
from exactmdp.budget import DEFAULT_TIMEOUT, Budget, Progress
from exactmdp.errors import InputError, option
from exactmdp.formats.files import (
    Source,
    decode,
    decompressed,
    errors_in,
    extension_of,
    name_of,
    read_bytes,
)
from exactmdp.formats.infer.log_counts import read_log
from exactmdp.formats.infer.logs import log_naming
from exactmdp.formats.loading import convert
from exactmdp.formats.options import Options
from exactmdp.formats.registry import format_of, parse
from exactmdp.formats.syntax import csv_files, plain_json
from exactmdp.model import Kernel
from exactmdp.model.collector import collector_paused
from exactmdp.model.counting import Unseen, counted_model
from exactmdp.model.validate.number_reader import NumberReader

_STRUCTURED = re.compile(rb"(\xef\xbb\xbf)?\s*([\[{]|-[- ]|\w+:\s)")
"""How JSON and YAML begin. Any other text without a known extension is a table."""


def estimate(
    log: Any,
    *,
    like: Any = None,
    unseen: Unseen | None = None,
    discount: NumberLike | None = None,
    set: Settings | None = None,
    columns: str | Sequence[str] | Mapping[str, str] | None = None,
    as_written: bool = False,
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> Kernel:
    """Count logged steps into a model: relative frequencies, and each transition's mean reward.

    `log` is a file name, a list, tuple, deque, generator or built-in iterator of tuples or of
    records, a mapping of columns, a pandas data frame or a numpy array.
    Each step has a state, an action and a next state, and perhaps a reward and flags.
    `like` is anything that `convert` reads, and gives the labels, the discount and the ends of
    episodes. A pair that is never seen is refused, unless `unseen` is "stay", "uniform" or "omit".

    >>> steps = [("x", "go", "y", 2), ("x", "go", "x", 0), ("x", "go", "y", 3), ("y", "go", "x", 0)]
    >>> Q = estimate(steps, discount="9/10")
    >>> Q.probability("x", "go", "y"), Q.rewards["x"]["go"]["y"]
    (Fraction(2, 3), Fraction(5, 2))
    """
    if unseen not in (None, *get_args(Unseen)):
        raise InputError(
            f'{option("unseen")} takes "stay", "uniform" or "omit", not {kind_of(unseen)}.'
        )
    if unseen == "omit" and like is not None:
        raise InputError(
            f"{option('unseen', 'omit')} would drop actions that the model of {option('like')} "
            f"has. Pass {option('unseen', 'stay')} or {option('unseen', 'uniform')}."
        )
    budget = Budget(timeout, progress)
    if like is None and set is not None:
        raise InputError(
            f"{option('set')} fixes parameters of {option('like')}, which is not given."
        )
    reading: Options = {"discount": discount, "set": set, "as_written": as_written}
    model = None if like is None else convert(like, **reading)
    minimize = bool(model and model.minimize)
    naming = log_naming(columns, minimize)
    roles = [role for role, _ in naming.pairs if role != "_"]
    if twice := [role for role in roles if roles.count(role) > 1]:
        raise InputError(
            f"{option('columns')} names several columns as the {twice[0]}. Keep one of them."
        )
    gamma = None if discount is None else NumberReader().discount(discount)
    options: Options = {"discount": gamma, "as_written": as_written}
    gamma = gamma if model is None else model.discount
    is_file = isinstance(log, str | os.PathLike)
    with errors_in(log) if is_file else nullcontext(), collector_paused():
        budget.check("reading the log")
        counted, remarks = read_log(_document(log) if is_file else log, naming, options, model)
        budget.check("building the model")
        kernel = counted_model(counted, model, unseen)
    notes = [*remarks, *kernel.notes]
    if minimize:
        notes.append("the estimate is to be minimised, as the given model is.")
    if is_file:
        notes = [f"{name_of(log)}: {note}" for note in notes]
    return kernel.replace(discount=gamma, minimize=minimize, notes=tuple(notes))


def _document(path: Source) -> Any:
    """Parse a file. A log's arrays and its header do not have the names of a model's parts."""
    data = read_bytes(path)
    known = format_of(path)
    if data.startswith((b"PK\x03\x04", b"\x93NUMPY")):
        from exactmdp.formats.syntax.numpy_files import parse_numpy

        return parse_numpy(data)
    if extension_of(path) in (".jsonl", ".ndjson"):
        lines = filter(bytes.strip, decode(decompressed(path, data)).encode().splitlines())
        return plain_json.read(path, b"[" + b",\n".join(lines) + b"]")
    if known is None and not _STRUCTURED.match(data):
        return csv_files.read(path, data)
    return parse(path, data)
