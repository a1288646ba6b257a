"""The names that the fields of a record may have, in any letter case."""

from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Any

from exactmdp.algebra.numbers import kind_of
from exactmdp.errors import InputError, quoted

_FLAGS = {
    **dict.fromkeys(["true", "yes", "y", "t", "1", "1.0"], True),
    **dict.fromkeys(["false", "no", "n", "f", "0", "0.0", ""], False),
}


def folded(key: str) -> str:
    """Return a name without its letter case and word separators."""
    return "".join(key.casefold().replace("_", " ").replace("-", " ").split())


class Vocabulary:
    """Roles, each with its other names between spaces."""

    def __init__(self, **aliases: str) -> None:
        self.roles = frozenset(aliases)
        self.by_name = {
            folded(name): role for role in aliases for name in (role, *aliases[role].split())
        }
        self.keys = lru_cache(maxsize=64)(self._keys)

    def role(self, name: object) -> str | None:
        """Return the role that a name stands for, if any."""
        return self.by_name.get(folded(str(name)))

    def _keys(self, keys: tuple[str, ...]) -> dict[str, str]:
        """Return the key that plays each role. No two keys may play the same one."""
        found: dict[str, str] = {}
        for key in keys:
            if (role := self.role(key)) and found.setdefault(role, key) != key:
                raise InputError(
                    f"{quoted(found[role])} and {quoted(key)} both give the {role}. Keep one."
                )
        return found

    def refuse_near_misses(self, keys: Iterable[str], roles: Collection[str]) -> None:
        """Refuse an unknown key that looks like a misspelling of one of some roles."""
        from difflib import get_close_matches

        free = {name: role for name, role in self.by_name.items() if role in roles and name[3:]}
        problems = [
            f"unknown key {quoted(key)}. Did you mean {quoted(free[near[0]])}?"
            for key in keys
            if (near := get_close_matches(folded(key)[:40], free, n=1, cutoff=0.8))
            and len(key) > 3
            and abs(len(near[0]) - len(folded(key))) < 3
        ]
        if problems:
            raise InputError(*problems)


TERMINAL_NAMES = "terminal terminals terminal_states is_terminal"
OUTCOME_NAMES = {
    "probability": "prob p pr proba transition_probability",
    "next": "next_state to s' s\u2032 s\u2019 sp s2 s_next s_prime state' successor target dest "
    "destination dst to_state state_to new_state idstateto",
    "reward": "r rew rewards payoff",
    "terminated": f"done is_done {TERMINAL_NAMES}",
}
"""The fields of an outcome, in the order of its tuple. `Kernel` takes these with no file."""
OUTCOME = Vocabulary(**OUTCOME_NAMES)


def to_flag(value: Any) -> bool:
    """Read true or false, as programs write them."""
    flag = False if value is None else _FLAGS.get(str(value).strip().casefold())
    if flag is None:
        raise InputError(f"expected true or false, found {kind_of(value)}.")
    return flag
