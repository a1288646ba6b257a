"""The `columns` option as several tables share it: each item must be obeyed by one of them."""

from collections.abc import Iterable, Sequence

from exactmdp.errors import InputError, listed, option

Item = tuple[str, str]
"""A role, or "_", and the name of its column."""


class SharedColumns(str):
    """The option's text, with what the tables that were read under it have made of it."""

    def __init__(self, given: object) -> None:
        self.given = given
        self.items: Sequence[Item] = ()
        """The pairs, as they were last read. A list of roles has none."""
        self.obeyed: set[int] = set()
        """Positions among the pairs, since forms of table may name one role differently."""
        self.missed: set[int] = set()
        """Those that some table lacks, although it has a column that they could mean."""
        self.has_placed = False
        """Whether a table took the roles of its columns from the option's list."""

    def require_obeyed(self) -> None:
        """Refuse whatever no table has obeyed."""
        if self.has_placed:
            return
        if not self.items:
            raise InputError(
                f"{option('columns')} lists roles that fit no table that was read. Correct the "
                "list, or leave the option out."
            )
        refuse_items(x for k, x in enumerate(self.items) if k not in self.obeyed)


def refuse_items(items: Iterable[Item]) -> None:
    """Refuse items that found no column."""
    if texts := list(map("=".join, items)):
        raise InputError(
            f"{option('columns')} has {listed(texts)}, but no table that was read has such a "
            "column for that use. Write the name as its header does, or leave that item out."
        )
