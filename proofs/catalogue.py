"""The claims in the paper's order, and finding one by its number."""

import re

from exactmdp.errors import InputError, quoted

from . import appendix, bounds, identities, section3, section3_1, section4, section5
from .facts import FACTS
from .proof import Statement

STATEMENTS = tuple(
    value
    for section in (section3, section3_1, section4, section5, appendix, identities, bounds)
    for value in vars(section).values()
    if isinstance(value, Statement)
)


def find(written: str) -> Statement:
    """Return the claim with this number or name, or the claim that holds this equation.

    >>> find("a.3").name, find("Theorem 3.4").id, find("(24)").id
    ('Proposition A.3', '3.4', '3.6')
    """
    for statement in STATEMENTS:
        if _key(written) in map(_key, (statement.id, statement.name, *statement.equations)):
            return statement
    known = ", ".join(statement.id for statement in STATEMENTS)
    raise InputError(f"there is no claim {quoted(written)}. The claims are {known}.")


def citable(statement: Statement) -> dict[str, str]:
    """Return the names, by id, of the facts and of the claims that come before this one."""
    earlier = STATEMENTS[: [each.id for each in STATEMENTS].index(statement.id)]
    names = {id: fact.name for id, fact in FACTS.items()}
    return names | {each.id: each.name for each in earlier}


def _key(name: str) -> str:
    return re.sub(r"[\s()]", "", name).rstrip(".,").casefold()
