"""What a JANI file may hold. Storm passes over every key that it does not know."""

import json
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from exactmdp.errors import InputError, quoted
from exactmdp.formats.model_checkers.lines import unique_keys
from exactmdp.formats.model_checkers.storm_expressions import Node, Term, Use, constant_value

_KEYS = {
    "model": "jani-version name metadata type features actions constants variables functions "
    "restrict-initial properties automata system",
    "actions": "name",
    "constants": "name type value",
    "variables": "name type transient initial-value",
    "type": "kind base lower-bound upper-bound",
    "functions": "name type parameters body",
    "parameters": "name type",
    "automata": "name variables functions restrict-initial locations initial-locations edges",
    "locations": "name transient-values",
    "transient-values": "ref value",
    "edges": "location action guard assignments destinations",
    "destinations": "location probability assignments",
    "assignments": "ref value index",
    "system": "elements syncs",
    "elements": "automaton",
    "syncs": "synchronise result",
    **dict.fromkeys(("restrict-initial", "guard", "probability"), "exp"),
}
"""The keys of each object, by the key under which it stands. Any object may have a comment."""
_OPERANDS = ("if", "then", "else", "left", "right", "index", "exp", "length")
_USES: dict[str, Use] = {"bool": "condition", "real": "amount"}
Scope = Mapping[str, Any]


def document_of(text: str) -> Any:
    """Return the data of a JANI file that Storm has parsed, with exact decimals."""
    return json.loads(text, parse_float=Fraction, object_pairs_hook=unique_keys)


def expressions(document: Any, settings: Mapping[str, str]) -> Iterator[tuple[Node, Use, object]]:
    """Yield all that bears on the model, and refuse a key that Storm would pass over."""
    scope: dict[str, Any] = {}
    for constant in document.get("constants", ()):
        name, use = constant["name"], _use(constant["type"])
        if "value" in constant:
            scope[name] = use, _node(constant["value"], scope)
        elif name in settings and use != "condition":
            scope[name] = use, (Fraction if use == "amount" else int)(settings[name])
        else:
            scope[name] = use, Term("real" if use == "amount" else "var")
    return _within(document, "model", scope)


def _use(declared: Any) -> Use:
    return _use(declared["base"]) if isinstance(declared, dict) else _USES.get(declared, "integer")


def _within(part: Any, kind: str, outer: Scope) -> Iterator[tuple[Node, Use, object]]:
    for key in part.keys() - {*_KEYS[kind].split(), "comment"}:
        if part[key] != []:
            raise InputError(
                f"the key {quoted(key)} under {quoted(kind)} could change the model, but is not "
                "read. Correct it, or delete it."
            )
    scope = _scope(part, outer) if kind in ("model", "automata") else outer
    _refuse_lost_values(part, kind, scope)
    uses: dict[str, Use] = {"lower-bound": "integer", "upper-bound": "integer"}
    uses["exp"] = "amount" if kind == "probability" else "condition"
    if "ref" in part:
        target = part["ref"]
        while isinstance(target, dict):
            yield _node(target["index"], scope), "integer", _text(target)
            target = target["exp"]
        uses["value"] = scope[target][0]
    elif kind == "variables" or (kind == "constants" and _use(part["type"]) == "integer"):
        uses["value"] = uses["initial-value"] = _use(part["type"])
    for key, value in part.items():
        if key in uses:
            yield _node(value, scope), uses[key], _text(value)
        elif key in _KEYS and not isinstance(value, str):
            for child in value if isinstance(value, list) else [value]:
                yield from _within(child, key, scope)


def _refuse_lost_values(part: Any, kind: str, scope: Scope) -> None:
    """Refuse the assignments and the rewards that Storm would drop, or would count twice."""
    for variable in part.get("variables", ()):
        if variable.get("transient") and _use(variable["type"]) != "condition":
            initial = _node(variable.get("initial-value", 0), scope)
            if kind == "automata" or constant_value(initial) != 0:
                raise InputError(
                    f"Storm takes {quoted(variable['name'])} for a reward, and pays it rightly "
                    'only if it is among the global "variables", with the "initial-value" 0.'
                )
    for assignment in part.get("assignments", ()) if kind == "edges" else ():
        name = assignment["ref"]
        if not isinstance(name, str) or scope[name][1] is not None or assignment.get("index"):
            raise InputError(
                f"Storm would drop an edge's own assignment to {quoted(_text(name))}. Move it into "
                'each of the "destinations".'
            )


def _scope(part: Any, outer: Scope) -> Scope:
    """Return each name's use and meaning, which is None for a transient variable.

    A function stands under its name and "()".
    """
    scope = {**outer, **{f"{x['name']}()": x for x in part.get("functions", ())}}
    for variable in part.get("variables", ()):
        use = _use(variable["type"])
        scope[variable["name"]] = use, None if variable.get("transient") else Term("var")
    return scope


def _node(written: Any, scope: Scope) -> Node:
    if isinstance(written, int) and abs(written) >= 2**63:
        raise InputError(f"the integer {written} is too large for Storm. Write {written}.0.")
    if isinstance(written, int | Fraction):
        return written
    if isinstance(written, str):
        meaning: Node | None = scope[written][1]
        if meaning is None:
            raise InputError(
                f"Storm can miss the value of the transient variable {quoted(written)} where the "
                "model reads it. Write out its value there."
            )
        return meaning
    op = written.get("op")
    if op == "call":
        function = scope[f"{written['function']}()"]
        given = zip(function["parameters"], written["args"])
        return _node(
            function["body"], {**scope, **{x["name"]: (0, _node(y, scope)) for x, y in given}}
        )
    if op in (None, "sgn", "trc") or written.keys() - {
        *_OPERANDS,
        "op",
        "var",
        "elements",
        "comment",
    }:
        raise InputError(
            f"Storm does not read {quoted(_text(written), 200)} as it is written. Write it with "
            "fractions, ite, floor and ceil."
        )
    if op == "ac":
        scope = {**scope, written["var"]: ("integer", Term("var"))}
    operands = [written[key] for key in _OPERANDS if key in written] + written.get("elements", [])
    return Term(op, tuple(_node(x, scope) for x in operands))


def _text(written: Any) -> str:
    return json.dumps(written, ensure_ascii=False, default=float).replace('"', "")


def pays_destinations(document: Any) -> bool:
    """Tell whether some destination sets a reward."""
    transient = [x for x in document.get("variables", ()) if x.get("transient")]
    rewards = [x["name"] for x in transient if _use(x["type"]) != "condition"]
    edges = (x for automaton in document.get("automata", ()) for x in automaton["edges"])
    destinations = (x for edge in edges for x in edge["destinations"])
    return any(y["ref"] in rewards for x in destinations for y in x.get("assignments", ()))


def minimized(properties: Any) -> Iterator[str]:
    """Yield the variables whose expectation some property minimizes."""
    if isinstance(properties, dict):
        if properties.get("op") in ("Emin", "Smin"):
            yield from (x for x in _leaves(properties.get("exp")) if isinstance(x, str))
        properties = list(properties.values())
    for part in properties if isinstance(properties, list) else ():
        yield from minimized(part)


def _leaves(written: Any) -> list[Any]:
    parts = written.values() if isinstance(written, dict) else None
    return [written] if parts is None else [x for part in parts for x in _leaves(part)]
