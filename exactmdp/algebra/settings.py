"""The values that a user gives to named parameters."""

from collections.abc import Mapping
from typing import Any

from exactmdp.algebra.numbers import kind_of
from exactmdp.errors import InputError, option, quoted

NAME_RULE = "a name is a letter, and then letters, digits or underscores."


def read_settings(written: Any) -> dict[str, Any]:
    """Read name -> value, or text such as "p=1/3,q=1/2". The values stay as they were given.

    >>> read_settings("p=1/3, N = 4")
    {'p': '1/3', 'N': '4'}
    """
    if written is None:
        return {}
    if not isinstance(written, str):
        if not isinstance(written, Mapping):
            raise InputError(f"{option('set')} takes name -> value, not {kind_of(written)}.")
        return by_name(written)
    settings: dict[str, Any] = {}
    for item in written.split(","):
        name, _, value = map(str.strip, item.partition("="))
        if not (name and value):
            raise InputError(
                f"{quoted(item)} is not a name and a value, as in {option('set', 'p=1/3')}."
            )
        if settings.setdefault(name, value) != value:
            raise InputError(f"{quoted(name)} is set to two values. Keep one.")
    return settings


def by_name(written: Mapping[Any, Any]) -> dict[str, Any]:
    """Return a mapping whose keys may be symbols, sympy's included, with their names as keys."""
    named: dict[str, Any] = {}
    for key, value in written.items():
        name = key.name if getattr(key, "is_Symbol", False) else str(key)
        if not (isinstance(key, str) or name.isidentifier()):
            raise InputError(f"parameter {quoted(name)}: {NAME_RULE}")
        if name in named:
            raise InputError(f"the parameter {quoted(name)} appears twice. Keep one.")
        named[name] = value
    return named
