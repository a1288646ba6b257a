"""A JANI file written out again, with only what is read and with safe expressions."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from itertools import chain
from typing import Any

from exactmdp.errors import InputError, quoted
from exactmdp.formats.model_checkers.lines import unique_keys
from exactmdp.formats.model_checkers.storm_expressions import (
    Node,
    Step,
    Term,
    Use,
    check_synchronised,
    rewritten,
    shares,
    sign_checked,
    term,
    variable,
)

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
_OPERANDS = {1: ("exp",), 2: ("left", "right"), 3: ("if", "then", "else")}
_USES: dict[str, Use] = {"bool": "condition", "real": "amount", "int": "integer"}
_COUNTED_BY = {"edges": "steps", "locations": "exit"}
"""What a property accumulates to count the rewards of each."""
_IDLE = "exactmdp_idle"
Scope = dict[str, Any]
"""Each name's use and meaning, which is None for a transient variable.

Under a function's name and "()" stand the function and its own scope.
"""


def document_of(text: str) -> Any:
    """Return the data of a JANI file that Storm has parsed, with exact decimals."""
    return json.loads(text, parse_float=Fraction, object_pairs_hook=unique_keys)


def safe_program(
    document: Any, values: Mapping[str, Node], rescaled: bool = False, repairs: bool = False
) -> tuple[str, list[Step]]:
    """Return an equal program and its steps, given the values of its undefined constants.

    If it is `rescaled`, the probabilities of each edge are divided by their sum. With `repairs`,
    they need not sum to 1.
    """
    _refuse_unread(document, "model")
    scope: Scope = {}
    _add_functions(document, scope)
    for constant in document.get("constants", ()):
        name, use = constant["name"], _use(constant["type"])
        node = _node(constant["value"], scope) if "value" in constant else values[name]
        if use == "integer" and isinstance(node, Fraction) and node.denominator > 1:
            raise InputError(f"the integer {quoted(name)} is {node}. Round it with floor.")
        _check_bounds(name, node, constant["type"], scope)
        scope[name] = use, node
    free = [{"name": x, "type": "real"} for x, value in values.items() if isinstance(value, Term)]
    safe: Any = _safe(document, "model", scope) | {"constants": free}
    _check_composition(safe)
    _check_rewards(safe, document.get("properties"))
    steps = []
    for automaton, edge in ((y, x) for y in safe["automata"] for x in y["edges"]):
        chances = [x.get("probability", {"exp": Fraction(1)})["exp"] for x in edge["destinations"]]
        if not repairs and "action" in edge and len(safe["system"]["elements"]) > 1:
            check_synchronised(chances, edge["action"])
        guard = edge.get("guard", {"exp": True})["exp"]
        edge["guard"] = {"exp": _written(guard)}
        if free:
            steps.append(_step(safe, automaton, edge, guard, chances))
        chances = [sign_checked(x, bool(free)) for x in chances]
        for x, p in zip(edge["destinations"], shares(chances, bool(free)) if rescaled else chances):
            x["probability"] = {"exp": _written(p)}
    return _dumped(safe), steps


def _step(safe: Any, automaton: Any, edge: Any, guard: Node, chances: list[Node]) -> Step:
    name, system = automaton["name"], safe["system"]
    place = [x["name"] for x in automaton["locations"]].index(edge["location"])
    there = term("=", Term("var", name=f"_loc_{name}"), Fraction(place))
    labels = [
        vector.get("result", "")
        for k, element in enumerate(system["elements"])
        if element["automaton"] == name
        for vector in (system.get("syncs", ()) if "action" in edge else [{}])
        if not vector or vector["synchronise"][k] == edge["action"]
    ]
    declared = (*safe.get("variables", ()), *automaton.get("variables", ()))
    initial = {x["name"]: x["initial-value"] for x in declared if "initial-value" in x}
    return Step(term("∧", there, guard), chances, labels, f"{name}_", initial)


def _loaded(text: str, **hooks: Any) -> Any:
    return json.loads(text, parse_float=lambda digits: f"{_IDLE}:{digits}", **hooks)


def _dumped(document: Any) -> str:
    return re.sub(f'"{_IDLE}:([^"]*)"', r"\1", json.dumps(document, default=float))


def without_rewards(text: str) -> str:
    """Return a safe program without its rewards. Storm finds its states in the same order."""
    rewards = _rewards(_loaded(text))

    def kept(part: dict[str, Any]) -> dict[str, Any]:
        keys = part.keys() & {"variables", "assignments", "transient-values"}
        return part | {
            key: [x for x in part[key] if x.get("ref", x.get("name")) not in rewards]
            for key in keys
        }

    return _dumped(_loaded(text, object_hook=kept))


def with_loops(text: str) -> str:
    """Return a safe program with one more automaton, which can stay where it is at every state."""
    document = _loaded(text)
    edge = {"location": _IDLE, "destinations": [{"location": _IDLE}]}
    places = {"locations": [{"name": _IDLE}], "initial-locations": [_IDLE]}
    document["automata"].append({"name": _IDLE, "edges": [edge], **places})
    document["system"]["elements"].append({"automaton": _IDLE})
    for vector in document["system"].get("syncs", ()):
        vector["synchronise"].append(None)
    return _dumped(document)


def _use(declared: Any) -> Use:
    if isinstance(declared, dict) and declared["kind"] == "bounded":
        declared = declared["base"]
    if not isinstance(declared, str) or declared not in _USES:
        raise InputError(
            f"the type {quoted(_text(declared))} is not read. Use bool, int or real, with one "
            "variable for each element of an array."
        )
    return _USES[declared]


def _check_bounds(name: str, value: Node, declared: Any, scope: Scope) -> None:
    """Refuse a constant that is not known to lie within the bounds of its type."""
    for key, sign in (("lower-bound", 1), ("upper-bound", -1)):
        if isinstance(declared, dict) and key in declared:
            bound = _node(declared[key], scope)
            if not (isinstance(value, Fraction) and isinstance(bound, Fraction)):
                raise InputError(
                    f"the {key} of the constant {quoted(name)} cannot be checked. Give every "
                    "constant a value, or declare this one without bounds."
                )
            if sign * (value - bound) < 0:
                raise InputError(
                    f"the constant {quoted(name)} is {value}, but its {key} is {bound}."
                )


def _refuse_unread(part: Any, kind: str) -> None:
    for key, value in part.items():
        if key not in (*_KEYS[kind].split(), "comment") and value != []:
            raise InputError(
                f"the key {quoted(key)} under {quoted(kind)} could change the model, but is not "
                "read. Correct it, or delete it."
            )
        if key in _KEYS and not isinstance(value, str):
            for child in value if isinstance(value, list) else [value]:
                _refuse_unread(child, key)
    if kind == "assignments" and part.get("index"):
        raise InputError(
            'an assignment with an "index" other than 0 is not read. Write its value in terms of '
            "the state before the step."
        )
    if kind == "automata" and part.get("restrict-initial", {"exp": True})["exp"] is not True:
        raise InputError(
            'Storm can pass over the "restrict-initial" of an automaton. Move it to the top '
            "level, with the variables that it reads."
        )


def _safe(part: Any, kind: str, scope: Scope) -> dict[str, Any]:
    """Rewrite an object. Labels, which are the transient truth values, are left out."""
    safe = {x: y for x, y in part.items() if x not in ("constants", "functions", "properties")}
    if kind == "automata":
        _add_functions(part, scope := dict(scope))
    declared = [_declared(x, kind, scope) for x in part.get("variables", ())]
    for key, value in safe.items():
        if key == "variables":
            safe[key] = list(filter(None, declared))
        elif key == "exp" and kind == "probability":  # written once the edge is whole
            safe[key] = _safe_node(value, "amount", scope)
        elif key == "exp" and kind == "guard":  # likewise
            safe[key] = _safe_node(value, "condition", scope)
        elif key == "exp":
            safe[key] = _written(_safe_node(value, "condition", scope))
        elif key in ("assignments", "transient-values"):
            safe[key] = [y for x in value for y in _assigned(x, kind, scope)]
        elif key in _KEYS and isinstance(value, dict):
            safe[key] = _safe(value, key, scope)
        elif key in _KEYS and isinstance(value, list):
            safe[key] = [_safe(x, key, scope) for x in value]
    return safe


def _add_functions(part: Any, scope: Scope) -> None:
    scope.update({f"{x['name']}()": (x, scope) for x in part.get("functions", ())})


def _declared(written: Any, kind: str, scope: Scope) -> Any:
    """Add a variable to the scope, and return its safe declaration, if it needs one."""
    name, declared, use = written["name"], written["type"], _use(written["type"])
    if name in scope:
        raise InputError(f"two things are called {quoted(name)}. Rename one of them.")
    if written.get("transient") and use == "condition":
        scope[name] = use, None
        return None
    start = written.get("initial-value")
    initial = None if start is None else _safe_node(start, use, scope)
    safe = written if initial is None else written | {"initial-value": _written(initial)}
    if written.get("transient"):
        if kind == "automata" or initial not in (0, None):
            raise InputError(
                f"Storm takes {quoted(name)} for a reward, and pays it rightly "
                'only if it is among the global "variables", with the "initial-value" 0.'
            )
        scope[name] = use, None
        return safe | {"type": "real" if use == "amount" else "int"}
    span: tuple[Node, Node] | None = (False, True) if use == "condition" else None
    ends = "lower-bound", "upper-bound"
    if use == "amount" or (isinstance(declared, dict) and not declared.keys() >= set(ends)):
        raise InputError(f"{quoted(name)} must be a bool, or an int with both bounds or neither.")
    if isinstance(declared, dict):
        span = _safe_node(declared[ends[0]], use, scope), _safe_node(declared[ends[1]], use, scope)
        safe = safe | {"type": declared | dict(zip(ends, map(_written, span)))}
    scope[name] = use, variable(name, span, initial)
    return safe


def _assigned(assignment: Any, kind: str, scope: Scope) -> Iterator[Any]:
    use, meaning = scope[name := assignment["ref"]]
    if meaning is not None and kind != "destinations":
        raise InputError(
            f"Storm would drop this assignment to {quoted(name)} under {quoted(kind)}. Move it "
            'into each of the "destinations".'
        )
    if meaning is not None or use != "condition":
        yield {"ref": name, "value": _written(_safe_node(assignment["value"], use, scope))}


def _check_composition(safe: Any) -> None:
    """Refuse what Storm would drop when it joins the automata, and spell out a lone one's syncs."""
    system, named = safe["system"], {x["name"]: x for x in safe["automata"]}
    automata = [named[x["automaton"]] for x in system["elements"]]
    rewards = _rewards(safe)
    _require_one_writer(
        "the locations of several automata", (_set_by(x["locations"]) for x in automata)
    )
    for vector in system.get("syncs", ()):
        joined = (
            rewards & _set_by(x for x in automaton["edges"] if x.get("action") == action)
            for automaton, action in zip(automata, vector["synchronise"])
            if action is not None
        )
        _require_one_writer(
            f"the edges that synchronise as {quoted(_text(vector['synchronise']))}", joined
        )
    actions = sorted({x["action"] for y in automata for x in y["edges"] if "action" in x})
    if actions and not system.get("syncs"):
        if len(automata) > 1:
            raise InputError(
                f'the system has no "syncs", so no edge with the action {quoted(actions[0])} '
                'could be taken. List each action under "syncs".'
            )
        system["syncs"] = [{"synchronise": [x], "result": x} for x in actions]


def _check_rewards(safe: Any, properties: Any) -> None:
    """Refuse a reward with a part that may not be meant to count."""
    edges = [x for automaton in safe["automata"] for x in automaton["edges"]]
    for edge in edges:
        own = {x["ref"] for x in edge.get("assignments", ())}
        _require_one_writer("an edge and its destinations", (own, _set_by(edge["destinations"])))
    for part, word in _COUNTED_BY.items():
        paid = _rewards(safe) & _set_by(x for y in safe["automata"] for x in y[part])
        for asked, names in _expectations(properties, paid):
            if paid & names and word not in asked.get("accumulate", [word]):
                raise InputError(
                    f"{part} set {quoted(min(paid & names))}, but a property does not count them. "
                    f'Add "{word}" to its "accumulate", or give that part a reward of its own.'
                )


def _set_by(parts: Iterable[Any]) -> set[str]:
    """Return the variables that some locations, edges or destinations set."""
    every = (y for x in parts for y in (x, *x.get("destinations", ())))
    return {y["ref"] for x in every for y in x.get("assignments", x.get("transient-values", ()))}


def _require_one_writer(writers: str, written: Iterable[Iterable[str]]) -> None:
    if twice := [name for name, k in Counter(chain.from_iterable(written)).items() if k > 1]:
        raise InputError(
            f"{writers} set {quoted(min(twice))}, and Storm could keep only one value. Give each "
            "a reward of its own, or set the sum in one."
        )


def _rewards(document: Any) -> set[str]:
    transient = (x for x in document.get("variables", ()) if x.get("transient"))
    return {x["name"] for x in transient if _use(x["type"]) != "condition"}


def _safe_node(written: Any, use: Use, scope: Scope) -> Node:
    return rewritten(_node(written, scope), use, lambda: _text(written))


def _node(written: Any, scope: Scope) -> Node:
    if isinstance(written, int | Fraction):
        return written if isinstance(written, bool) else Fraction(written)
    if isinstance(written, str):
        meaning: Node | None = scope.get(written, (0, None))[1]
        if meaning is None:
            raise InputError(
                f"Storm can miss the value of {quoted(written)} where the model reads it, as it is "
                "transient or declared later. Write out its value there."
            )
        return meaning
    op, keys = written.get("op"), written.keys() - {"op", "comment"}
    if op == "call":
        function, own = scope[f"{written['function']}()"]
        given = zip(function["parameters"], written["args"])
        return _node(function["body"], own | {x["name"]: (0, _node(y, scope)) for x, y in given})
    if op in (None, "sgn", "trc") or keys != set(operands := _OPERANDS.get(len(keys), ())):
        raise InputError(
            f"Storm does not read {quoted(_text(written), 200)} as it is written. Write it with "
            "fractions, ite, floor and ceil, and without arrays."
        )
    return term(op, *(_node(written[key], scope) for key in operands))


def _written(node: Node) -> Any:
    if isinstance(node, bool):
        return node
    if isinstance(node, Fraction):
        top, bottom = (x if abs(x) < 2**53 else f"{_IDLE}:{x}.0" for x in node.as_integer_ratio())
        return top if bottom == 1 else {"op": "/", "left": top, "right": bottom}
    operands = list(map(_written, node.operands))
    return node.name or {"op": node.op, **dict(zip(_OPERANDS[len(operands)], operands))}


def _text(written: Any) -> str:
    return json.dumps(written, ensure_ascii=False, default=float).replace('"', "")


def pays_destinations(document: Any) -> bool:
    """Tell whether some destination sets a reward."""
    edges = (x for automaton in document.get("automata", ()) for x in automaton["edges"])
    return bool(_rewards(document) & _set_by(y for x in edges for y in x["destinations"]))


def minimized(document: Any) -> Iterator[str]:
    """Yield the variables that some property may minimize, as one that maximizes 0 - r does."""
    for asked, names in _expectations(document.get("properties"), _rewards(document)):
        if asked["op"].endswith("min") or not isinstance(asked.get("exp"), str):
            yield from names


def _expectations(properties: Any, rewards: set[str]) -> Iterator[tuple[Any, set[str]]]:
    """Yield each expectation that a property asks for, and the names in its reward.

    A function that it calls may read any of the `rewards`.
    """
    if isinstance(properties, dict):
        if properties.get("op") in ("Emin", "Emax", "Smin", "Smax"):
            names = {x for x in _leaves(properties.get("exp")) if isinstance(x, str)}
            yield properties, names | rewards if "call" in names else names
        properties = list(properties.values())
    for part in properties if isinstance(properties, list) else ():
        yield from _expectations(part, rewards)


def _leaves(written: Any) -> list[Any]:
    parts = [*written.values()] if isinstance(written, dict) else written
    return [x for part in parts for x in _leaves(part)] if isinstance(parts, list) else [written]
