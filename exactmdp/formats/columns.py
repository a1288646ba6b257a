"""Flat tables, from a sheet or from a list of records, as one list of values for each role."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from exactmdp.algebra.numbers import kind_of
from exactmdp.errors import InputError, listed, quoted
from exactmdp.formats.cells import looks_numeric
from exactmdp.model.names import NAMES, folded, refuse_near_misses
from exactmdp.model.reading import Reading
from exactmdp.model.space import by_label, to_label

EDGE_ORDER = ("state", "action", "next", "probability", "reward", "terminated")
LABELS = ("state", "action", "next")
_SKIP = ("", "_", "-")


class Form(NamedTuple):
    """What a table must have: the roles of its header or, without one, its columns by count."""

    required: tuple[str, ...]
    orders: Mapping[int, tuple[str | None, ...]]


EDGES = Form(EDGE_ORDER[:4], {width: EDGE_ORDER[:width] for width in (4, 5, 6)})


class Columns(NamedTuple):
    """The values under each role, with None for an empty cell, and each row's number."""

    values: dict[str, list[Any]]
    numbers: Sequence[int]
    unit: str
    ignored: Mapping[str, Any]
    """Each ignored column or line, with its first value."""

    def place(self, k: int) -> str:
        """Name a row in a message."""
        return f"{self.unit} {self.numbers[k]}"

    def get(self, role: str) -> list[Any]:
        """Return a column, which is empty throughout if the table lacks it."""
        return self.values.get(role) or [None] * len(self.numbers)


class Naming(NamedTuple):
    """What --columns says: the role of each unusual name, or the role of each position."""

    by_name: dict[str, str]
    by_position: tuple[str | None, ...] = ()
    asked: tuple[tuple[str, str], ...] = ()
    """The (role, name) pairs as the user typed them."""

    def role(self, name: str) -> str | None:
        """Return the role of a column's name."""
        key = folded(name.lstrip("#"))
        return self.by_name.get(key) or NAMES["record"].get(key)

    def roles(self, names: Sequence[str]) -> list[str | None]:
        """Return each column's role. One that --columns gives goes to no other column."""
        named = [self.by_name.get(folded(name.lstrip("#"))) for name in names]
        usual = map(self.role, names)
        return [own or (None if role in named else role) for own, role in zip(named, usual)]

    def confirm(self, names: Sequence[str], form: Form) -> None:
        """Refuse a header under which --columns would go unheeded, where that could matter.

        A name that this table lacks may be meant for another file. But if a column is left over,
        the name may as well be a slip for that one.
        """
        roles = self.roles(names)
        if self.by_position and tuple(roles[: len(self.by_position)]) != self.by_position:
            raise InputError(
                f"--columns lists roles that the header ({listed(names, 12)}) contradicts. Leave "
                "it out to follow the header, or give role=name pairs."
            )
        spare = [name for name, role in zip(names, roles) if name and not role]
        present = {folded(name.lstrip("#")) for name in names}
        found = {role for role, name in self.asked if folded(name) in present}
        for role, name in self.asked if spare else ():
            if role not in found and (role in roles or (role == "terminated" and form is EDGES)):
                usual = names[roles.index(role)] if role in roles else None
                raise InputError(
                    f"--columns names {quoted(name)} as the {role}, but there is no such column. "
                    f"Is it one of {listed(spare)}? If it is in another file, "
                    + (f"add {role}={usual} for this one." if usual else "delete those here.")
                )


def read_naming(columns: Any) -> Naming:
    """Read "state=From,next=To", or roles in column order, or names in the order of the roles."""
    if columns is None:
        return Naming({})
    if isinstance(columns, Mapping):
        columns = [f"{role}={name}" for role, name in columns.items()]
    items = [str(x).strip() for x in (columns.split(",") if isinstance(columns, str) else columns)]
    known = NAMES["record"]
    if not any("=" in item for item in items):
        roles = tuple(known.get(folded(item)) for item in items)
        if all(role or item in _SKIP for role, item in zip(roles, items)):
            return Naming({}, roles)
        items = [f"{role}={name}" for role, name in zip(EDGE_ORDER, items)]
    pairs = [item.partition("=")[::2] for item in items]
    if strange := [role for role, name in pairs if folded(role) not in known or not name]:
        raise InputError(
            f"--columns takes role=name pairs, as in state=From, not {listed(strange)}. The roles "
            f"are {listed(EDGE_ORDER)}."
        )
    asked = tuple((known[folded(role)], name.strip()) for role, name in pairs)
    return Naming({folded(name): role for role, name in asked}, asked=asked)


def by_role(
    names: Sequence[str], roles: Sequence[str | None], table: Sequence[Sequence[Any]]
) -> tuple[dict[str, list[Any]], dict[str, Any]]:
    """Return the columns that have a role, and the first value of each named one that has none."""
    values: dict[str, list[Any]] = {}
    ignored = {}
    for name, role, column in zip(names, roles, table):
        if role in values:
            first = names[roles.index(role)]
            raise InputError(
                f"the columns {quoted(first)} and {quoted(name)} both give the {role}. Choose one "
                f"with --columns {role}=NAME."
            )
        if role:
            values[role] = list(column)
        elif name:
            ignored[name] = next((value for value in column if value), None)
    # A field may be misspelt in just the records that lack it.
    complete = [role for role in values if not ignored or None not in values[role]]
    refuse_near_misses(ignored, "record", complete)
    return values, ignored


def missing_roles(names: Sequence[str], roles: Sequence[str | None], form: Form) -> InputError:
    """Say which columns were not found, and how to name them."""
    missing = [role for role in form.required if role not in roles]
    if any(map(looks_numeric, names)) and len(set(filter(None, roles))) < 2:
        order = ", ".join(map(str, form.orders[max(form.orders)]))
        return InputError(
            f"there is no header, and the columns ({listed(names)}) do not fit the order {order}. "
            "Add a header, or list their roles in order with --columns."
        )
    example = ",".join(f"{role}=NAME" for role in missing)
    wide = "state" in roles and form.required[-1] in missing and roles.count(None) > 1
    return InputError(
        f"no column gives the {' or the '.join(missing)}: the columns are "
        f"{listed(filter(None, names), 12)}. Name them with --columns {example}."
        + wide
        * f" If each is a state or an action, write one {form.required[-1]} to a line."
    )


def record_columns(records: Sequence[Any], form: Form, naming: Naming, reading: Reading) -> Columns:
    """Read a list of records, or of lists in the form's order."""
    if not records:
        raise InputError("the list of records is empty.")
    numbers = range(1, len(records) + 1)
    if isinstance(records[0], Mapping):
        rows = [_fields(record, number) for number, record in zip(numbers, records)]
        names = list(dict.fromkeys(key for row in rows for key in row))
        roles = naming.roles(names)
        table: list[Any] = [[row.get(name) for row in rows] for name in names]
        if any(role not in roles for role in form.required):
            raise missing_roles(names, roles, form)
        naming._replace(by_position=()).confirm(names, form)
    else:
        for number, record in zip(numbers, records):
            if not isinstance(record, list | tuple) or len(record) != len(records[0]):
                raise InputError(f"record {number} is not a list as long as the first.")
        roles = list(naming.by_position or form.orders[len(records[0])])
        names, table = [role or "" for role in roles], list(zip(*records))
        reading.assume(f"read each list as {', '.join(filter(None, roles))}.")
    values, ignored = by_role(names, roles, table)
    if ignored:
        reading.remarks.append(f"ignored the fields {listed(ignored)}.")
    for role in values.keys() & LABELS:
        values[role] = [x if x is None or type(x) is str else _label(x, role) for x in values[role]]
    return Columns(values, numbers, "record", ignored)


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
