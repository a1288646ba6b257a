"""The `columns` option as several tables share it: each item must be obeyed by one of them."""

from collections.abc import Iterable

from exactmdp.errors import InputError, listed, option

Item = tuple[str, str]
"""A role, or "_", and the name of its column."""


class SharedColumns(str):
    """The option's text, with what the tables that were read under it have made of it."""

    def __init__(self, given: object) -> None:
        self.given = given
        self.obeyed: set[Item] = set()
        self.missed: set[Item] = set()
        """The items that some table lacks, although it has a column that they could mean."""
        self.has_placed = False
        """Whether a table took the roles of its columns from the option's list."""

    def require_obeyed(self, pairs: Iterable[Item], is_listing: bool) -> None:
        """Refuse whatever no table has obeyed."""
        refuse_items(x for x in pairs if x not in self.obeyed)
        if is_listing and not self.has_placed:
            raise InputError(
                f"{option('columns')} lists roles that fit no table that was read. Correct the "
                "list, or leave the option out."
            )


def refuse_items(items: Iterable[Item]) -> None:
    """Refuse items that found no column."""
    if texts := list(map("=".join, items)):
        raise InputError(
            f"{option('columns')} has {listed(texts)}, but no table that was read has such a "
            "column for that use. Write the name as its header does, or leave that item out."
        )
