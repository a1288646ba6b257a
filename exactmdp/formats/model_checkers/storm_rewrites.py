"""Programs rewritten so that Storm builds what they say.

Storm's remainder is b, and not 0, at a negative multiple of b. It reads an array's first element
in place of one that is not there, and it pays nothing where no command is enabled.
"""

import json
import re
from collections.abc import Mapping
from typing import Any

from exactmdp.errors import InputError

_IDLE = "exactmdp_idle"
# What stands in brackets is set aside, from the inside out, and leaves its number, as in `7`.
_ASIDE = re.compile(r"`(\d+)`")
_ATOM = r"(?:(?:\b(?:mod|pow|min|max|floor|ceil|round|log)\s*)?`\d+`|\w+(?:\.\d+)?)"
_MOD = re.compile(r"\bmod\s*`(\d+)`")
_PERCENT = re.compile(rf"({_ATOM})\s*%\s*(-?\s*{_ATOM})")
_SIGN = r"(?:[^\w\s`]|\binit|\brewards)\s*-"
_TWO_GROUPINGS = re.compile(rf"{_SIGN}\s*{_ATOM}\s*[%^]|[*/]\s*{_ATOM}\s*%")


def repaired(text: str, language: str) -> str:
    """Return a program whose remainders are right, and whose rewards read only inside arrays.

    >>> repaired("x = mod(a, 2)", "prism")
    'x = (mod(a, 2)=( 2) ? 0 : mod(a, 2))'
    """
    if language == "jani":
        return _dumped(_jani(_loaded(text), {})) if re.search('"(%|aa)"', text) else text
    if not re.search(r"\bmod\b|[%^]", program := re.sub("//.*", "", text)):
        return text
    aside: list[str] = []

    def set_aside(part: str) -> str:
        aside.append(part)
        return f"`{len(aside) - 1}`"

    def remainder(a: str, b: str) -> str:
        return set_aside(f"(mod({a},{b})=({b}) ? 0 : mod({a},{b}))")

    def level(part: str) -> str:
        if _TWO_GROUPINGS.search(part):
            raise InputError(
                "a form such as -x^2, -x%3 or 2*x%3 can be grouped in two ways. Write it with pow "
                "or mod, as in -pow(x,2) or mod(2*x,3)."
            )
        part = _MOD.sub(lambda x: remainder(*aside[int(x[1])][1:-1].split(",")), part)
        return _PERCENT.sub(lambda x: remainder(x[1], x[2]), part)

    found = 1
    while found:
        program, found = re.subn(r"\([^()]*\)", lambda x: set_aside(level(x[0])), program)
    program, found = level(program), 1
    while found:
        program, found = _ASIDE.subn(lambda x: aside[int(x[1])], program)
    return program


def _jani(part: Any, variables: Mapping[str, Any], is_paid: bool = False) -> Any:
    if isinstance(part, list):
        return [_jani(x, variables, is_paid) for x in part]
    if not isinstance(part, dict):
        return part
    if "variables" in part:
        variables = {**variables, **{x["name"]: x for x in part["variables"]}}
    if isinstance(name := part.get("ref"), str):
        is_paid = variables[name].get("transient") and variables[name]["type"] != "bool"
    new = {
        key: _jani(x, variables, is_paid and key not in ("if", "index")) for key, x in part.items()
    }
    if new.get("op") == "%":
        return {"op": "ite", "if": _op(new, "=", new["right"]), "then": 0, "else": new}
    if new.get("op") == "aa" and is_paid and (size := _size(part["exp"], variables)):
        index = new["index"]
        inside = _op(_op(0, "≤", index), "∧", _op(index, "<", size))
        failure = {"op": "floor", "exp": _op(1, "/", _op(index, "-", index))}
        return {"op": "ite", "if": inside, "then": new, "else": failure}
    return new


def _op(left: Any, op: str, right: Any) -> dict[str, Any]:
    return {"op": op, "left": left, "right": right}


def _size(array: Any, variables: Mapping[str, Any]) -> Any:
    """Return the length of an array of numbers, or None for any other."""
    if isinstance(array, str):
        array = variables.get(array, {}).get("initial-value", {})
    if not isinstance(array, dict) or re.search('"a[vc]".*"a[vc]"', json.dumps(array)):
        return None
    return len(array.get("elements", ())) or array.get("length")


def with_loops(text: str, language: str) -> str:
    """Return the program with one more component, which can stay where it is at every state."""
    if language == "prism":
        return f"{text}\nmodule {_IDLE} [] true -> true; endmodule\n"
    document = _loaded(text)
    edge = {"location": _IDLE, "destinations": [{"location": _IDLE}]}
    places = {"locations": [{"name": _IDLE}], "initial-locations": [_IDLE]}
    document["automata"].append({"name": _IDLE, "edges": [edge], **places})
    document["system"]["elements"].append({"automaton": _IDLE})
    for vector in document["system"].get("syncs", ()):
        vector["synchronise"].append(None)
    return _dumped(document)


def _loaded(text: str) -> Any:
    """Read JSON, with decimals as marked text, which keeps all their digits."""
    return json.loads(text, parse_float=lambda digits: f"{_IDLE}:{digits}")


def _dumped(document: Any) -> str:
    return re.sub(f'"{_IDLE}:([^"]*)"', r"\1", json.dumps(document))
