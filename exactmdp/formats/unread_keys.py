"""Keys that no reader uses: those that could change the answer are refused."""

import re
from collections.abc import Mapping
from typing import Any

from exactmdp.errors import InputError, option, quoted
from exactmdp.model.names import folded

_WAYS_OUT = {
    "cost|penalt|^loss|objective|minimi[sz]|maximi[sz]|^sense$|^opt(imi[sz].*|sense|dir.*)?$"
    "|^min$|^minimum$|^c$": 'Give costs as "rewards" and pass {minimize} when solving',
    "horizon|criteri|^finite|^average$|undiscounted|^total$|^h$|timelimit"
    "|^(n|num|max)?(time)?(steps|stages|periods|epochs)$": (
        "Only the discounted sum over an infinite horizon is solved"
    ),
    "reward|payoff|utilit|bonus": 'Put every reward, as it is paid, under "rewards"',
    "termina|absorb|^goals$|(goal|final|end|sink)state": 'List terminal states under "terminal"',
    "(allowed|available|valid|legal|admissible|feasible|forbidden)action|mask|constraint"
    "|transitions?$": "Give each state just the actions that it has, with their transitions",
    "observation(s$|prob|model|func|matri)|pomdp|^ctm(c|dp)$|^(exit|transition)?rates$"
    "|continuoustime|sojourn": "Only fully observed models in discrete time are read",
    "transpose|columnstochastic": 'Give the order of an array as "axes"',
}
_DISCOUNT = "discount|gamma|^beta$|\u03b3"
_MAXIMIZED = re.compile(r"(max(imi[sz]e|imum)?)?(discounted)?(rewards?)?")
_COUNT = re.compile(r"(n[_ -]|num[_ -]?|n(?=T))[tT](erminal|ransition).*")
_SETTING = re.compile(
    r"costs?|loss|min(imi[sz](e|ation)|imum)?(costs?)?|(average|total)(reward|cost)?|undiscounted"
    r"|finite(horizon)?|ssp|pomdp|ctm(c|dp)|continuoustime|columnstochastic"
)
_PROSE = {"name", "id", "title", "label", "description", "comment", "note", "notes"}


def refuse_unread(fields: Mapping[Any, Any], discount: Any = None) -> None:
    """Refuse a key or a setting, at any depth, that speaks of what is optimized or how.

    If a `discount` is given, a key that names a different one is refused too.

    >>> refuse_unread({"author": "N. Batra", "solver": {"objective": "maximize"}})
    """
    ways_out = _WAYS_OUT if discount is None else _WAYS_OUT | {_DISCOUNT: "Give one discount"}
    for key, value in fields.items():
        name = folded(str(key))
        text = folded(str(value)) if isinstance(value, str | int) else ""
        if value is None or _changes_nothing(str(key), name, text):
            continue
        if str(value) == str(discount) and re.search(_DISCOUNT, name):
            continue
        subject = text if name not in _PROSE and _SETTING.fullmatch(text) else name
        for pattern, way_out in ways_out.items():
            if re.search(pattern, subject) or re.search(pattern, name):
                said = quoted(str(key)) + (f": {quoted(str(value))}" if text else "")
                advice = way_out.format(minimize=option("minimize", True))
                raise InputError(
                    f"{said} could change the answer, but is not read. {advice}. Then delete "
                    f"{quoted(str(key))}."
                )
        for inner in value if isinstance(value, list | tuple) else [value]:
            if isinstance(inner, Mapping):
                refuse_unread(inner, discount)


def _changes_nothing(key: str, name: str, text: str) -> bool:
    """Tell a count, or a setting that says what is assumed anyway."""
    if _COUNT.fullmatch(key):
        return text.isdigit()
    if name.startswith(("minimi", "maximi")):
        return text == str(name.startswith("max")).lower()
    if "horizon" in name:
        return text in ("inf", ".inf", "infinite", "infinity")
    return bool(text and "cost" not in name and _MAXIMIZED.fullmatch(text))
