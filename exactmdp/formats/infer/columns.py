"""Flat tables, from a sheet or from a list of records, as one list of values for each role."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from exactmdp.algebra.numbers import kind_of
from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.formats.infer.column_roles import LABELS, Form, Naming
from exactmdp.formats.infer.locales import looks_numeric
from exactmdp.model.space import by_label, to_label
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.vocabulary import folded


class Columns(NamedTuple):
    """The values under each role, with None for an empty cell, and each row's number."""

    values: dict[str, list[Any]]
    numbers: Sequence[int]
    unit: str
    ignored: Mapping[str, Sequence[Any]]
    """The columns that have no role, although the user did not skip them."""
    found: dict[str, dict[Any, None]]
    """What `distinct` has found so far."""
    headers: Mapping[str, str] | None = None
    """The name above each role's column, if the columns have names."""
    names: Sequence[str] = ()
    """The names of all the columns, in order."""
    breaks: Sequence[int] = ()
    """Where a second table may start: a header, a comment, a gap or fresh row numbers."""

    def place(self, k: int) -> str:
        """Name a row in a message."""
        return f"{self.unit} {self.numbers[k]}"

    def distinct(self, role: str) -> dict[Any, None]:
        """Return the different values of a column, in order. They are found only once."""
        if role not in self.found:
            self.found[role] = dict.fromkeys(self.values.get(role, ()))
        return self.found[role]

    def get(self, role: str) -> list[Any]:
        """Return a column, which is empty throughout if the table lacks it."""
        return self.values.get(role) or [None] * len(self.numbers)


def by_role(
    names: Sequence[str],
    roles: Sequence[str | None],
    table: Sequence[Sequence[Any]],
    naming: Naming,
) -> tuple[dict[str, list[Any]], dict[str, Any]]:
    """Return the columns that have a role, and those that have none and are not skipped."""
    values: dict[str, list[Any]] = {}
    ignored: dict[str, Any] = {}
    if naming.shared is not None and naming.by_position and not naming.pairs:
        naming.shared.has_placed = True
    for k, (name, role, column) in enumerate(zip(names, roles, table)):
        if role in values:
            first = names[roles.index(role)]
            if first == name:
                raise InputError(
                    f"two columns named {quoted(name)} both give the {role}. Rename or delete one."
                )
            raise InputError(
                f"the columns {quoted(first)} and {quoted(name)} both give the {role}. Choose one "
                f"with {naming.advice(f'{role}={name}')}, or rename one."
            )
        if role:
            values[role] = column if isinstance(column, list) else list(column)
        elif not (name or k) and all(str(cell).isdigit() for cell in column):
            continue  # the row numbers that pandas and R write
        elif any(cell not in (None, "") for cell in column) and not naming.skips(name, k, names):
            ignored[name] = [*ignored[name], *column] if name in ignored else column
    # A field may be misspelt in just the records that lack it.
    if strangers := [name for name in ignored if folded(name) not in naming.form.results]:
        known = naming.form.vocabulary
        complete = {role for role in values if None not in values[role]}
        known.refuse_near_misses(strangers, set(filter(naming.form.uses, known.roles)) - complete)
    return values, ignored


def missing_roles(names: Sequence[str], roles: Sequence[str | None], form: Form) -> InputError:
    """Say which columns were not found, and how to name them."""
    missing = [role for role in form.required if role not in roles]
    if not missing:
        return InputError(
            f"{listed(names, 12)} could be a header or a sentence. Put commas between the cells."
        )
    if any(map(looks_numeric, names)) and len(set(filter(None, roles))) < 2:
        order = ", ".join(map(str, form.orders[max(form.orders)]))
        return InputError(
            f"there is no header, and the columns ({listed(names)}) do not fit the order {order}. "
            f"Add a header, or list their roles in order with {option('columns')}."
        )
    example = ",".join(f"{role}=NAME" for role in missing)
    problem = (
        f"no column gives the {' or the '.join(missing)}: the columns are "
        f"{listed(filter(None, names), 12)}. Name them with {option('columns', example)}."
    )
    if "reward" in missing:
        problem += f" For a cost, also pass {option('minimize', True)} when solving."
    if "state" in roles and form.required[-1] in missing and roles.count(None) > 1:
        problem += f" If each is a state or an action, write one {form.required[-1]} to a line."
    return InputError(problem)


def record_columns(records: Sequence[Any], naming: Naming, reader: NumberReader) -> Columns:
    """Read a list of records, or of lists in the form's order."""
    if not records:
        raise InputError("the list of records is empty.")
    form, numbers = naming.form, range(1, len(records) + 1)
    if is_named := isinstance(records[0], Mapping):
        rows = [_fields(record, number) for number, record in zip(numbers, records)]
        names = list(dict.fromkeys(key for row in rows for key in row))
        roles = naming.roles(names)
        table: list[Any] = [[row.get(name) for row in rows] for name in names]
        if any(role not in roles for role in form.required):
            raise missing_roles(names, roles, form)
        naming = naming._replace(listing=())  # fields have no order
        roles = naming.header_roles(names)
    else:
        for number, record in zip(numbers, records):
            if not isinstance(record, list | tuple) or len(record) != len(records[0]):
                raise InputError(f"record {number} is not a list as long as the first.")
        naming.require_header()
        roles = list(naming.by_position or form.orders[len(records[0])])
        names, table = [role or "" for role in roles], list(zip(*records))
        reader.assume(f"read each list as {', '.join(filter(None, roles))}.")
    values, ignored = by_role(names, roles, table, naming)
    for role in values.keys() & LABELS:
        values[role] = [x if x is None or type(x) is str else _label(x, role) for x in values[role]]
    headers = {role: name for role, name in zip(roles, names) if role} if is_named else None
    return Columns(values, numbers, "record", ignored, {}, headers, names)


def _fields(record: Any, number: int) -> dict[str, Any]:
    try:
        return by_label(record, "fields")
    except InputError as error:
        raise error.within(f"record {number}") from None


def _label(value: Any, role: str) -> str:
    try:
        return to_label(value)
    except InputError:
        raise InputError(f"a record's {role} is {kind_of(value)}, not a label.") from None
