"""The options that every reader takes."""

from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any, TypedDict

from exactmdp.algebra.matrices import refuse_other_order
from exactmdp.algebra.numbers import is_float, number_text, to_fraction
from exactmdp.arguments import NumberLike
from exactmdp.errors import InputError, option, quoted
from exactmdp.formats.shared_columns import SharedColumns
from exactmdp.model import Kernel
from exactmdp.model.parameters import read_settings, refuse_unknown
from exactmdp.model.validate.number_reader import NumberReader


class Options(TypedDict, total=False):
    """How input is read. Each has a command-line option of the same name."""

    discount: NumberLike | None
    """Supplies or overrides the model's discount."""
    snap: NumberLike | None
    """Moves each decimal probability to the simplest fraction less than this far away."""
    normalize: bool
    """Divides each row that misses 1 by its sum."""
    as_written: bool
    """Turns the float reading off."""
    columns: str | Sequence[str] | Mapping[str, str] | None
    """Names the columns of an edge list."""
    axes: str | None
    """Gives the order of a transition array's axes: "ASS", "SAS" or "SSA"."""
    set: str | Mapping[Any, Any] | None
    """Fixes parameters, as {"p": "1/3"} or "p=1/3"."""
    reward_structure: str | None
    """Picks one of a model's named rewards as its reward: NAME, "min:NAME" or "max:NAME"."""


class SharedAxes(str):
    """The text of `axes` as a command's files share it, like `SharedColumns`."""

    is_obeyed = False

    def require_obeyed(self) -> None:
        """Refuse the option, unless some file has obeyed it."""
        if not self.is_obeyed:
            raise InputError(
                f"{option('axes', str(self))} fits no file that was read. It orders only a model's "
                "transitions, as an array or a nested mapping. Leave it out, and give every other "
                'table a row for each state. A model with "version" and "states" obeys only its '
                'own key "axes".'
            )


class CallColumns(SharedColumns):
    """`columns` as the models of one Python call share it, while later calls may share it too."""

    has_levels = False
    """Whether one of them is a nested mapping or an array, which the option cannot order."""


def new_reader(options: Options, floats: bool = False) -> NumberReader:
    """Start reading one input."""
    if unknown := options.keys() - Options.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    normalize, as_written = options.get("normalize", False), options.get("as_written", False)
    return NumberReader(options.get("snap"), normalize, as_written, floats)


def check_settings(kernels: Iterable[Kernel], options: Options) -> None:
    """Refuse a name under `set` that none of the models has."""
    known = [name for kernel in kernels for name in (*kernel.fixed, *kernel.parameters)]
    refuse_unknown(read_settings(options.get("set")), dict.fromkeys(known))


def refuse_axes(options: Options) -> None:
    """Refuse `axes` where it can only be meant for a file that is no model."""
    if options.get("axes") is not None:
        raise InputError(
            f"this file is no model, so {option('axes')} cannot apply. Omit it, and save each "
            "table with a row for each state."
        )


def refuse_level_order(columns: Any) -> None:
    """Refuse `columns` that could be meant to order a nested mapping or an array.

    If files share the option, another may yet obey it, so it is judged after the last of them.
    """
    if isinstance(columns, CallColumns):
        columns.has_levels = True
    if columns is None or isinstance(columns, SharedColumns):
        return
    from exactmdp.formats.infer.column_roles import EDGES, LABELS, read_naming

    naming = read_naming(columns, EDGES)
    places = (x for role, x in naming.pairs if role in LABELS and x != role)
    if naming.listing or any(x.isdigit() or x in LABELS for x in places):
        raise InputError(
            f"{option('columns')} fits no table that was read, and cannot order a nested mapping "
            f"or an array. Leave it out. For transitions with the action first, pass "
            f"{option('axes', 'ASS')}. Write anything else with the state first."
        )


def refuse_picked_keys(unread: Container[str], options: Options) -> None:
    """Refuse `columns` that give a role to a key which is passed over, as it is no column."""
    if options.get("columns") is None:
        return
    from exactmdp.formats.infer.column_roles import EDGES, read_naming

    for role, name in read_naming(options["columns"], EDGES).pairs:
        if role != "_" and name in unread:
            raise InputError(
                f"{quoted(name)} is a key, and no column, so {option('columns')} cannot pick it. "
                "Save its content by itself, or write the table as records or as CSV."
            )


def lists_action_first(options: Options) -> bool:
    """Tell whether `columns` lists the roles of an edge list, with the action before the state."""
    from exactmdp.formats.infer.column_roles import EDGES, read_naming

    roles = read_naming(options.get("columns"), EDGES).by_position
    return bool(roles) and roles.index("action") < roles.index("state")


def exact_options(options: Options, reader: NumberReader) -> Options:
    """Read the floats under `set` and `discount`, which the reader then reports."""
    given = options.get("discount")
    settings = read_settings(options.get("set")).items()
    exact = options.copy()
    exact["discount"] = reader.discount(given) if is_float(given) else given
    exact["set"] = {
        name: reader.number(x) if is_float(x) or reader.float_reading(x) else x
        for name, x in settings
    }
    return exact


def with_settings(kernel: Kernel, options: Options, reader: NumberReader) -> Kernel:
    """Fix those parameters under `set` that a model still has, to read another file against it."""
    settings = read_settings(exact_options(options, reader)["set"])
    for name in filter(kernel.fixed.__contains__, settings):
        if (own := _setting_text(kernel.fixed[name])) != _setting_text(settings[name]):
            raise InputError(
                f"the model already has {name} = {own}. Pass the model in which it is still free, "
                f"or leave it out of {option('set')}."
            )
    return kernel.subs({name: settings[name] for name in kernel.parameters if name in settings})


def _setting_text(value: Any) -> str:
    try:
        return number_text(to_fraction(value))
    except InputError:  # a program's constant may be true or false
        return str(value).lower()


def as_records(rows: Any, options: Options) -> Any:
    """Return lists as records, if `columns` has a role for each item, and is not an edge list's."""
    if not isinstance(rows, list) or options.get("columns") is None:
        return rows
    from exactmdp.formats.infer.column_roles import EDGES, read_naming

    naming = read_naming(options["columns"], EDGES)
    fit = (isinstance(row, list | tuple) and len(row) == len(naming.listing) for row in rows)
    if naming.by_position or not all(fit):
        return rows
    if naming.shared is not None:
        naming.shared.has_placed = True
    for row in rows:
        refuse_other_order(row, map(str, naming.listing))
    return [{role: x for role, x in zip(naming.listing, row) if role} for row in rows]
