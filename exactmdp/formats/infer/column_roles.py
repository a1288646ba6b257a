"""Which column of a table plays which role: by its usual name, or as the `columns` option says."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.formats.infer.aliases import COLUMN
from exactmdp.formats.shared_columns import SharedColumns, refuse_items
from exactmdp.model.validate.vocabulary import Vocabulary, folded

EDGE_ORDER = ("state", "action", "next", "probability", "reward", "terminated")
LABELS = ("state", "action", "next")
FLAGS = ("terminated", "done", "truncated")
_SKIP = ("", "_", "-")

Roles = Sequence[str | None]


class Form(NamedTuple):
    """What a table must have: the roles of its header or, without one, its columns by count."""

    required: tuple[str, ...]
    orders: Mapping[int, tuple[str | None, ...]]
    spare_names: Mapping[str, str] = {}
    """Names that take a role only if no other column has it."""
    results: tuple[str, ...] = ()
    """Names of columns that follow from the table, and so cannot change it."""
    vocabulary: Vocabulary = COLUMN
    roles: tuple[str, ...] = EDGE_ORDER
    """The roles that `columns` offers, in the order in which it takes a list of names."""

    def uses(self, role: str | None) -> bool:
        """Tell whether a column with this role has any effect."""
        return self is EDGES or role in self.orders[max(self.orders)]


EDGES = Form(EDGE_ORDER[:4], {width: EDGE_ORDER[:width] for width in (4, 5, 6)})


def _key(name: str) -> str:
    """Fold a header. A minus sign before it stays, as "-reward" is no column of rewards."""
    name = name.lstrip("# ")
    return f"-{folded(name)}" if name.startswith("-") else folded(name)


class Naming(NamedTuple):
    """What `columns` says of one form of table: (role, name) pairs, or each position's role."""

    form: Form
    pairs: tuple[tuple[str, str], ...] = ()
    listing: tuple[str | None, ...] = ()
    shared: SharedColumns | None = None
    implied: tuple[str, ...] = ()
    """The optional roles that a list of headers gives by their places alone."""

    @property
    def by_position(self) -> tuple[str | None, ...]:
        """The listed roles if they fit this form. Otherwise they are another table's."""
        roles, form = set(self.listing) - {None}, self.form
        return self.listing if roles >= set(form.required) and all(map(form.uses, roles)) else ()

    def advice(self, *pairs: str) -> str:
        """Spell the option with more role=name pairs than it has."""
        return option("columns", ",".join([*map("=".join, self.pairs), *pairs]))

    def way_to_skip(self, name: str) -> str:
        """Say how to leave a column out."""
        return "delete that column" if self.listing else f"pass {self.advice(f'_={name}')}"

    def skips(self, name: str, position: int, among: Sequence[str]) -> bool:
        """Tell whether the option leaves a column out, or gives its role to one `among` these."""
        if position < len(self.by_position) or self._named(name, among) == "_":
            return True
        taken = {*self.by_position, *(self._named(other, among) for other in among)} - {None}
        return self.form.vocabulary.by_name.get(_key(name)) in taken

    def _items(self, name: str, among: Sequence[str]) -> list[tuple[str, str]]:
        """Return the items that fit a column. A name `among` the headers means just that one."""
        fits = (x for x in self.pairs if x[0] == "_" or self.form.uses(x[0]))
        return [x for x in fits if _key(x[1]) == _key(name) and (x[1] == name or x[1] not in among)]

    def _named(self, name: str, among: Sequence[str] = ()) -> str | None:
        return next((role for role, _ in self._items(name, among)), None)

    def role(self, name: str, among: Sequence[str] = ()) -> str | None:
        """Return the role that a name is known for, even if this table has no use for it."""
        key = _key(name)
        return (
            self._named(name, among)
            or self.form.spare_names.get(key)
            or self.form.vocabulary.by_name.get(key)
        )

    def roles(self, names: Sequence[str]) -> list[str | None]:
        """Return each column's role. The option outranks a usual name, and that a spare one."""
        roles: list[str | None] = [None] * len(names)
        keys = list(map(_key, names))
        usual = map(self.form.vocabulary.by_name.get, keys)
        spare = map(self.form.spare_names.get, keys)
        for claims in ([self._named(name, names) for name in names], usual, spare):
            usable = (role if role == "_" or self.form.uses(role) else None for role in claims)
            free = [None if role in roles else role for role in usable]
            roles = [old or new for old, new in zip(roles, free)]
        return [None if role == "_" else role for role in roles]

    def header_roles(self, names: Sequence[str]) -> list[str | None]:
        """Return the roles under a known header, unless the option would then go unheeded."""
        roles = self.roles(names)
        if not self.by_position:
            self._refuse_displaced(names)
            self._report(names, roles)
            return roles
        given, count = self.by_position, len(self.by_position)
        if count > len(names) or any(a and b and a != b for a, b in zip(given, roles)):
            raise InputError(
                f"{option('columns')} lists roles that the "
                f"header ({listed(names, 12)}) contradicts. Give "
                "role=name pairs instead, and a header to any file that has none."
            )
        return [*given, *(None if role in given else role for role in roles[count:])]

    def _refuse_displaced(self, names: Sequence[str]) -> None:
        """Refuse to give an optional role by its place in a list, if a column is named for it."""
        named = {self._named(name, names): name for name in names}
        for name in names:
            role = self.role(name, names)
            if role in self.implied and named.get(role, name) != name:
                raise _unsure_role(named[role], str(role))

    def _report(self, names: Sequence[str], roles: Roles) -> None:
        """Say which items a header obeys, and which others could be slips for its columns."""
        items = [self._items(name, names) for name in names]
        for name, own in zip(names, map(dict, items)):
            if len(own) > 1:
                raise InputError(
                    f"{option('columns')} gives the column {quoted(name)} the roles {listed(own)}. "
                    "Keep one. If another is for a second file, rename the column there."
                )
        pairs = [own[0] if own else None for own in items]
        needed = (*LABELS, *self.form.required)
        free = {
            x for x, name, pair in zip(roles, names, pairs) if name and not (pair or x in needed)
        }
        # Wrong labels would not fit the model, so a side file need not doubt those that it has.
        sure = () if self.form is EDGES else {*roles} & {*LABELS}
        missed = [
            k
            for k, (role, name) in enumerate(self.pairs)
            if (role, name) not in pairs
            and role not in sure
            and (free if role == "_" else self.form.uses(role) and free & {role, None})
        ]
        if self.shared is not None:
            self.shared.obeyed.update(k for k, x in enumerate(self.pairs) if x in pairs)
            self.shared.missed.update(missed)
        else:
            refuse_items(self.pairs[k] for k in missed)

    def require_header(self) -> None:
        """Refuse to read a table's columns in the usual order when the option says otherwise."""
        if self.listing and not self.by_position:
            raise InputError(
                f"the table has no header, and {option('columns')} lacks a role that it needs, or "
                f"has one that it cannot use. It needs {listed(self.form.required)}. If the list "
                "is meant for another file, give this one a header."
            )
        # Beside a model with a header, a side file needs none. But a number is no header's name.
        skipped = (x for role, x in self.pairs if role == "_" and self.form.uses(COLUMN.role(x)))
        here = [*skipped, *(x for _, x in self.pairs if x.isdigit())]
        if names := [x for _, x in self.pairs] if self.form is EDGES else here:
            raise InputError(
                f"{option('columns')} names the headers "
                f"{listed(names)}, but the table has no header. Add "
                f"one, or list each column's role in turn, from {listed(EDGE_ORDER)}."
            )


def read_naming(columns: Any, form: Form) -> Naming:
    """Read "state=From,next=To", or roles in column order, or an edge list's headers."""
    if columns is None:
        return Naming(form)
    if isinstance(columns, SharedColumns):
        naming = read_naming(columns.given, form)
        columns.items = naming.pairs
        return naming._replace(shared=columns)
    if isinstance(columns, Mapping):
        columns = [f"{role}={name}" for role, name in columns.items()]
    items = [str(x).strip() for x in (columns.split(",") if isinstance(columns, str) else columns)]
    known = {**form.vocabulary.by_name, **form.spare_names}
    if not any("=" in item for item in items):
        if form.vocabulary is COLUMN and not items[3:]:
            known.setdefault("value", "reward")  # A reward's roles are not another table's headers.
        roles = tuple(known.get(folded(item)) for item in items)
        if all(role or item in _SKIP for role, item in zip(roles, items)):
            if twice := [role for k, role in enumerate(roles) if role and role in roles[:k]]:
                raise InputError(
                    f"{option('columns')} lists the {twice[0]} twice. It takes one list of roles, "
                    "so give the other files headers."
                )
            return Naming(form, listing=roles)
        if form.vocabulary is not COLUMN:  # a log has no one order in which to list its headers
            unknown = [x for role, x in zip(roles, items) if not role and x not in _SKIP]
            raise InputError(
                f"{option('columns')} lists {listed(unknown)}, but the roles of a log are "
                f"{listed(form.roles)}, and _ skips a column. List roles only, or name headers in "
                "role=name pairs, as in next=To. A table of probabilities or counts is a model: "
                f"load or convert it. Costs need a model that minimizes as {option('like')}."
            )
        _refuse_mixed_list(items, roles, form.roles)
        if items[4:] and any(roles):
            k = next((k for k in range(4, len(items)) if not roles[k]), 4)
            raise _unsure_role(items[k], form.roles[k])
        items = [f"{role}={name}" for role, name in zip(form.roles, items)]
        return read_naming(items, form)._replace(implied=form.roles[4 : len(items)])
    pairs = [item.partition("=")[::2] for item in items]
    known = {**known, "": "_"}  # _=name skips a column
    if strange := [role for role, name in pairs if folded(role) not in known or not name]:
        raise InputError(
            f"{option('columns')} takes role=name pairs, as "
            f"in state=From, not {listed(strange)}. The roles "
            f"are {listed(form.roles)}, and _ skips a column."
        )
    return Naming(form, tuple((known[folded(role)], name.strip()) for role, name in pairs))


def _unsure_role(name: str, role: str) -> InputError:
    return InputError(
        f"{option('columns')} lists headers, and so would take {quoted(name)} for the {role}. Give "
        f"role=name pairs instead: {role}={name} if that is meant, or _={name} to leave it out."
    )


def _refuse_mixed_list(items: Sequence[str], roles: Roles, order: Sequence[str]) -> None:
    """One unknown word must not turn a list of roles into a list of names in another order."""
    if len(items) > len(order) or any(a and a != b for a, b in zip(roles, order)):
        unknown = [item for item, role in zip(items, roles) if not role and item not in _SKIP]
        raise InputError(
            f"{option('columns')} is not a list of roles, "
            f"because of {listed(unknown)}, nor of the headers "
            f"of the {', '.join(order[:4])} in that order. Give role=name pairs, as in "
            f"{order[3]}={unknown[0]}, or list roles only."
        )
