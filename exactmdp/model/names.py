"""The usual names for the parts of a model, at each level of nesting, in any letter case."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from exactmdp.algebra.numbers import kind_of
from exactmdp.errors import InputError, quoted
from exactmdp.model.numbered import (
    in_number_order as in_number_order,
    numbering as numbering,
    out_of_order as out_of_order,
    state_likeness as state_likeness,
)
from exactmdp.model.per_state import labelled as labelled

_ENDED = "terminal terminals terminal_states is_terminal"
_DISCOUNT = "discount gamma beta discount_factor \u03b3 \u03b2"
_TABLE = {
    "model": {
        "version": "version",
        "discount": _DISCOUNT,
        "states": "states S state_names state_space",
        "actions": "actions A action_names action_space",
        "transitions": "transitions P T transition transition_probabilities transition_probs "
        "transition_function transition_model probabilities kernel",
        "matrices": "matrices transition_matrices",
        "rewards": "rewards R reward reward_function",
        "terminal": f"{_ENDED} terminal_state end_states",
        "ends": "ends",
        "axes": "axes",
        "s_indices": "s_indices",
        "a_indices": "a_indices",
        "state_rewards": "state_rewards",
    },
    "state": {
        "name": "name id label state",
        "terminal": _ENDED,
        "reward": "reward R",
        "actions": "actions transitions",
    },
    "action": {
        "name": "name id label action",
        "outcomes": "outcomes transitions next successors",
        "reward": "reward R",
    },
    "record": {
        "state": "state from s source src from_state state_from current_state idstatefrom",
        "action": "action a act idaction",
        "next": "next next_state to s' s\u2032 s\u2019 sp s2 s_next s_prime state' successor "
        "target dest destination dst to_state state_to new_state idstateto",
        "probability": "probability prob p pr proba transition_probability",
        "reward": "reward r rew rewards payoff",
        "terminated": f"terminated done is_done {_ENDED}",
        "state_reward": "state_reward",
        "action_reward": "action_reward",
        "discount": _DISCOUNT,
    },
}
_FLAGS = {
    **dict.fromkeys(["true", "yes", "y", "t", "1", "1.0", "wahr", "vrai", "verdadero"], True),
    **dict.fromkeys(["false", "no", "n", "f", "0", "0.0", "falsch", "faux", "falso", ""], False),
}


def folded(key: str) -> str:
    """Return a name without its letter case and word separators."""
    return "".join(key.casefold().replace("_", " ").replace("-", " ").split())


NAMES = {
    level: {folded(name): role for role, names in roles.items() for name in names.split()}
    for level, roles in _TABLE.items()
}
"""For "model", "state", "action" and "record": the role of each folded name."""


@lru_cache(maxsize=64)
def roles(keys: tuple[str, ...], level: str) -> dict[str, str]:
    """Return the key that plays each role. No two keys may play the same one."""
    found: dict[str, str] = {}
    for key in keys:
        if role := NAMES[level].get(folded(key)):
            if role in found:
                raise InputError(
                    f"{quoted(found[role])} and {quoted(key)} both give the {role}. Keep one."
                )
            found[role] = key
    return found


def refuse_near_misses(keys: Iterable[str], level: str, taken: Iterable[str]) -> None:
    """Refuse an unknown key that looks like a misspelling of a role that no key has taken."""
    from difflib import get_close_matches

    free = {name: role for name, role in NAMES[level].items() if role not in taken and name[3:]}
    problems = [
        f"unknown key {quoted(key)}. Did you mean {quoted(free[near[0]])}?"
        for key in keys
        if (near := get_close_matches(folded(key)[:40], free, n=1, cutoff=0.8))
        and len(key) > 3
        and abs(len(near[0]) - len(folded(key))) < 3
    ]
    if problems:
        raise InputError(*problems)


def to_flag(value: Any) -> bool:
    """Read true or false, as programs and spreadsheets write them."""
    flag = False if value is None else _FLAGS.get(str(value).strip().casefold())
    if flag is None:
        raise InputError(f"expected true or false, found {kind_of(value)}.")
    return flag
