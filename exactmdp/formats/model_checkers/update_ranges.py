"""The ranges of a program's parameters, which Storm's rows hide where it has added up updates."""

from collections.abc import Sequence

from exactmdp.algebra.grammar import parse_expression
from exactmdp.errors import InputError, option, quoted
from exactmdp.formats.model_checkers.listing import Listing
from exactmdp.model.parameters import Range, sample_points, values_text
from exactmdp.model.validate.domains import Demand, valid_ranges


def update_ranges(
    listing: Listing, parameters: list[str], chances: Sequence[str], free: Sequence[str]
) -> dict[str, Range]:
    """Return ranges in which no update is negative, or none if the rows show every update.

    Of the `free` constants, only the `parameters` are left in the model.
    """

    def demands(texts: Sequence[str], place: str) -> dict[Demand, str]:
        return {Demand(parse_expression(x, free), "probability"): place for x in texts}

    rows = demands(sorted({str(p) for x in listing.rows for p in x.values()}), "a probability")
    updates = demands(chances, "the probability of an update")
    if not (hidden := [x for x in updates if x not in rows]):
        return {}
    ranges = valid_ranges(rows | updates, dict.fromkeys(free, Range(None, None)), False)[0]
    joint = [x for x in hidden if x.value.names[1:] and {*x.value.names} & {*parameters}]
    for point in sample_points(ranges) if joint else ():
        negative = next((x for x in joint if x.fault_at(point) == "is negative"), None)
        if negative and not any(x.fault_at(point) for x in rows):
            raise InputError(
                f"the probability {quoted(str(negative.value))} is negative at "
                f"{values_text(point)}, but Storm adds it to another, which hides that. Fix all "
                f"but one of its parameters with {option('set')}."
            )
    found = {x: Range(*ranges[x]) for x in parameters if ranges[x] != (None, None)}
    listing.notes += [
        f"{x} ranges over {ends}, since elsewhere this is not a model." for x, ends in found.items()
    ]
    return found
