"""Loading models, from files of any format and from Python objects."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Unpack

from exactmdp.errors import InputError, option
from exactmdp.formats.files import Source, errors_in, notes_in, read_bytes
from exactmdp.formats.infer.layouts import read_model
from exactmdp.formats.options import (
    CallColumns,
    Options,
    check_settings,
    exact_options,
    new_reader,
    refuse_level_order,
)
from exactmdp.formats.registry import parse
from exactmdp.formats.shared_columns import SharedColumns, refuse_items
from exactmdp.formats.writing import save
from exactmdp.model import Kernel, as_kernel
from exactmdp.model.collector import collector_paused
from exactmdp.model.parameters import read_settings
from exactmdp.model.validate.number_reader import float_readings


def load(path: Source, **options: Unpack[Options]) -> Kernel:
    """Read a model from JSON, YAML, CSV, TSV, .npy or .npz; "-" is standard input.

    A file that is valid as written means exactly what it says. The model's `notes` report whatever
    was ignored, added or repaired. The options are `discount`, `snap`, `normalize`, `as_written`,
    `columns`, `axes`, `set` and `reward_structure`, as on the command line.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "p.json")
    ...     _ = path.write_text('{"up": {"go": [1/3, 2/3]}, "down": {}}')
    ...     load(path, discount="0.9")
    <Kernel: 2 states, 2 rows, discount 9/10>
    """
    return load_all([path], **options)[0]


def load_all(paths: Iterable[Source], **options: Unpack[Options]) -> list[Kernel]:
    """Read models that are to be compared: if one needs the float reading, all get it.

    The problems of all the files are raised together.
    """
    with _sharing_columns(options) as shared:
        kernels = read_models(paths, shared)
    check_settings(kernels, options)
    return kernels


@contextmanager
def _sharing_columns(options: Options) -> Iterator[Options]:
    """Let one call's tables share `columns`. An item that none could mean may be a later call's."""
    if (columns := options.get("columns")) is None or isinstance(columns, SharedColumns):
        yield options
        return
    yield options | {"columns": (shared := CallColumns(columns))}
    if shared.has_levels and not (shared.has_placed or shared.obeyed):
        refuse_level_order(columns)
    refuse_items(shared.items[k] for k in sorted(shared.missed - shared.obeyed))


def read_models(paths: Iterable[Source], options: Options) -> list[Kernel]:
    """Read models as `load_all` does, but leave the names under `set` for the caller to check."""
    paths = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if paths.count("-") > 1:
        raise InputError('standard input ("-") can stand for only one file.')
    check_options(options)
    loaded: list[tuple[Source, bytes, Kernel]] = []
    problems: list[str] = []
    for path in paths:
        try:
            with errors_in(path):
                data = read_bytes(path)
            loaded.append((path, data, _from_bytes(path, data, options, floats=False)))
        except InputError as error:
            problems += error.problems
    check_named_discount(problems, options)
    if problems:
        raise InputError(*problems)
    floats = any(kernel.floats for _, _, kernel in loaded)
    return [
        _from_bytes(path, data, options, floats).replace(floats=True)
        if floats and not kernel.floats
        else kernel
        for path, data, kernel in loaded
    ]


def check_options(options: Options) -> None:
    """Refuse a bad option before any file can be blamed for it."""
    reader = new_reader(options)
    if options.get("discount") is not None and not _could_name_parameter(options["discount"]):
        reader.discount(options["discount"])
    read_settings(options.get("set"))
    if options.get("axes") is not None:
        from exactmdp.formats.infer.axes import read_axes

        read_axes(options["axes"])
    if options.get("columns") is not None:
        from exactmdp.formats.infer.column_roles import EDGES, read_naming

        read_naming(options["columns"], EDGES)


def check_named_discount(problems: Iterable[str], options: Options) -> None:
    """Blame the option, and not a file, for a discount that names no parameter of that file."""
    given = options.get("discount")
    if _could_name_parameter(given):
        for problem in problems:
            if found := re.search(r"(?:^|: )(discount: .*)", problem):
                raise InputError(found[1])


def _could_name_parameter(discount: object) -> bool:
    return isinstance(discount, str) and re.search(r"(?<![\w.])[^\W\d]", discount) is not None


def _from_bytes(path: Source, data: bytes | None, options: Options, floats: bool) -> Kernel:
    with errors_in(path), collector_paused():
        reader = new_reader(options, floats)
        kernel = read_model(parse(path, data), exact_options(options, reader), reader)
    return kernel.replace(notes=notes_in(path, kernel.notes))


def convert(
    source: Any,
    output: Source | None = None,
    *,
    rename: Source | Mapping[str, Any] | None = None,
    **options: Unpack[Options],
) -> Kernel:
    """Return anything readable as a model, and write it to `output` if that is given.

    `source` is a file name, the data of a model file, an array, a Gymnasium environment, a
    QuantEcon `DiscreteDP` or a `Kernel`. Loading `output` gives an equal model. `rename` is
    {"states": {old: new}, "actions": {old: new}}, or a file that holds that.

    >>> convert({"gamma": 0.5, "P": {"here": {"wait": [(1.0, "here", 3)]}}}).rewards.kind
    'transition'
    """
    if isinstance(source, str | os.PathLike):
        kernel = load(source, **options)
    elif isinstance(source, Kernel):
        check_options(options)
        if given := [
            x for x in ("snap", "axes", "columns", "reward_structure") if options.get(x) is not None
        ]:
            raise InputError(f"a Kernel is already read, so {option(given[0])} cannot apply.")
        if options.get("as_written") and float_readings(source.notes):
            raise InputError(
                f"this Kernel already had the float reading. Pass {option('as_written', True)} "
                "where it is built or loaded."
            )
        exact = exact_options(options, reader := new_reader(options))
        kernel = as_kernel(source, exact["discount"], exact["set"]).noted(reader.notes())
    else:
        from exactmdp.formats.libraries import as_document

        with _sharing_columns(options) as shared:
            kernel = read_model(as_document(source), shared, new_reader(options))
        check_settings([kernel], options)
    if rename is not None:
        from exactmdp.formats.rename_files import with_new_labels

        kernel = with_new_labels(kernel, rename)
    if output is not None:
        save(kernel, output)
    return kernel
