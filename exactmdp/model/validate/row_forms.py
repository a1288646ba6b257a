"""The three forms of a row: a mapping by successor, a list in state order, a list of outcomes."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import chain, repeat
from typing import Any, NamedTuple

from exactmdp.algebra.matrices import is_list
from exactmdp.algebra.numbers import kind_of
from exactmdp.errors import InputError, listed
from exactmdp.model.space import by_label, to_label
from exactmdp.model.validate.vocabulary import OUTCOME, OUTCOME_NAMES, to_flag

Line = Collection[Any]
"""The probabilities of one row, as written."""
Faults = dict[int, list[str]]
"""The problems of each faulty line."""
Namer = Callable[[int, int | None], str]
"""Names a line in a message or, given a position too, the label at that position."""


class Weights(NamedTuple):
    """Each line's numerators, zeros included, and each line's denominator."""

    numerators: list[tuple[int, ...]]
    denominators: list[int]


class WrittenRow(NamedTuple):
    """A row's entries, field by field. Only outcomes have rewards and flags, which may be None."""

    probabilities: Line
    successors: Collection[str] | None
    """None for a list in state order."""
    rewards: Sequence[Any] = ()
    flags: Sequence[Any] = ()


def has_outcomes(row: Any) -> bool:
    """Tell a list of outcomes from a flat list, which is always a dense row."""
    if not isinstance(row, list | tuple) or not row:
        return False
    return isinstance(row[0], list | tuple | dict | Mapping)


def is_positional(row: Any) -> bool:
    """Tell whether a row is a list in state order."""
    return is_list(row) and not has_outcomes(row)


def split_row(row: Any, what: str = "state") -> WrittenRow:
    """Take apart a row of any form, whose labels are those of `what`."""
    if has_outcomes(row):
        whole = (o if type(o) is tuple and len(o) == 4 else _outcome(o) for o in row)
        probabilities, labels, rewards, flags = zip(*whole)
        successors = [x if type(x) is str else to_label(x) for x in labels]
        return WrittenRow(probabilities, successors, rewards, flags)
    if isinstance(row, dict | Mapping):
        row = by_label(row, f"{what}s to probabilities")
        return WrittenRow(row.values(), row)
    if not is_list(row):
        raise InputError(f"expected a row of probabilities, found {kind_of(row)}.")
    return WrittenRow(row, None)


def successors(rows: Iterable[Any], going_on: bool = False) -> set[str] | None:
    """Return the states that rows name, or None if a row is a list in state order.

    With `going_on`, outcomes that end the episode are left out.
    """
    named: set[str] = set()
    for row in rows:
        if not (isinstance(row, Mapping) or has_outcomes(row)):
            return None
        written = split_row(row)
        ended = chain(map(to_flag, written.flags) if going_on else (), repeat(False))
        named.update(x for x, flag in zip(written.successors or (), ended) if not flag)
    return named


def _outcome(written: Any) -> Sequence[Any]:
    """Read a record, or [probability, next, reward, terminated] with the last two optional."""
    if hasattr(written, "_asdict"):
        written = written._asdict()
    if isinstance(written, list | tuple) and 2 <= len(written) <= 4:
        return [*written, None, None][:4]
    if not isinstance(written, Mapping):
        found = f"{len(written)} items" if isinstance(written, list | tuple) else kind_of(written)
        raise InputError(
            f"an outcome is a record or [probability, next, reward, terminated], found {found}."
        )
    record = by_label(written, "fields")
    keys = OUTCOME.keys(tuple(record))
    if others := [key for key in record if key not in keys.values()]:
        OUTCOME.refuse_near_misses(others, OUTCOME.roles - keys.keys())
        raise InputError(
            f"an outcome has the fields {listed(OUTCOME_NAMES)}, not {listed(others)}."
        )
    if missing := [field for field in ("probability", "next") if field not in keys]:
        raise InputError(f"an outcome has no {listed(missing)}: its fields are {listed(record)}.")
    return [record[keys[field]] if field in keys else None for field in OUTCOME_NAMES]
