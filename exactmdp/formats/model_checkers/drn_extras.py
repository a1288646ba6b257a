"""What DRN has no place for, kept as JSON in one comment of the header, which Storm skips.

"discount", "objective", "states", "terminal", "ends" and "parameters" are as in a model file.
"actions" and "structures" give the true names of those that are not one word. "reward" names the
structure that is the model's own reward. "whole" holds each structure that its rewards by choice
do not determine, as a model file would. "unspread" says that these hold only where the model leads.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from exactmdp.errors import InputError, quoted
from exactmdp.formats.model_checkers.listing import Listing, Written, renamed
from exactmdp.formats.model_checkers.parametric import exact_value
from exactmdp.formats.unspread_rewards import UNSPREAD

MARK = "// exactmdp: "
MODEL_KEYS = ("discount", "objective", "states", "terminal", "ends", "parameters")
Extras = dict[str, Any]


def expected(row: Mapping[str, Written], paid: Any, parameters: Collection[str]) -> Any:
    """Return what a choice pays on average, given one reward or one for each successor."""
    if not isinstance(paid, dict):
        return exact_value(paid, parameters)
    terms = ((row[x], r) for x, r in paid.items() if x in row)
    return sum(exact_value(p, parameters) * exact_value(r, parameters) for p, r in terms)


def with_extras(
    listing: Listing, parameters: Collection[str], extras: Extras
) -> tuple[Listing, dict[str, Any]]:
    """Return a listing under its true names, and the other fields of its `ModelParts`."""
    try:
        return _restored(listing, parameters, extras)
    except (AttributeError, KeyError, TypeError):
        raise _misfit("it is malformed") from None


def _misfit(cause: str) -> InputError:
    return InputError(
        f"the comment {quoted(MARK.strip())} does not fit the file: {cause}. Correct it, or delete "
        "it to read the file as Storm does."
    )


def _restored(
    listing: Listing, parameters: Collection[str], extras: Extras
) -> tuple[Listing, dict[str, Any]]:
    known = {*MODEL_KEYS, "actions", "structures", "reward", "whole", "unspread"}
    if strangers := extras.keys() - known:
        raise _misfit(f"the key {quoted(min(strangers))} is unknown")
    if (states := extras.get("states")) is not None:
        if len(states) != len(listing.states) or set(map(type, states)) != {str}:
            raise _misfit(f"it does not name {len(listing.states):,} states")
        listing = replace(listing, states=states, rows=renamed(listing.rows, states))
    if actions := extras.get("actions"):
        listing = replace(listing, labels=[actions.get(x, x) for x in listing.labels])
    features = {name: listing.reward(paid) for name, paid in listing.structures.items()}
    for name, whole in extras.get("whole", {}).items():
        structure = listing.structures[name]
        for c, (state, action) in enumerate(zip(listing.owners, listing.actions)):
            mean = expected(listing.rows[c], whole.get(state, {}).get(action, "0"), parameters)
            listed = exact_value(structure.by_choice.get(c, "0"), parameters)
            if structure.by_state or listed != mean:
                raise _misfit(f"it has other rewards than line {listing.lines[c]}")
        features[name] = whole
    if extras.get("unspread"):
        listing.notes.append(UNSPREAD)
    rewards = features.pop(extras["reward"]) if "reward" in extras else None
    names = extras.get("structures", {})
    others = {key: extras[key] for key in MODEL_KEYS if key in extras and key != "states"}
    others["minimize"] = {"maximize": False, "minimize": True}[others.pop("objective", "maximize")]
    others["features"] = {names.get(name, name): paid for name, paid in features.items()}
    if len(others["features"]) < len(features):
        raise _misfit("it gives two structures one name")
    return listing, others | {"rewards": rewards}
