"""The probabilities of a program's updates at its reachable states, before Storm adds them up."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache
from typing import Any

from exactmdp.errors import InputError
from exactmdp.formats.model_checkers.storm_expressions import Node, Step, Term, term
from exactmdp.formats.model_checkers.storm_files import MissingConstants


def chances_of(steps: Sequence[Step], model: Any, starts: Sequence[int]) -> list[str]:
    """Return each distinct probability with a parameter, given the first choice of each state.

    A negative number among the others is refused, as Storm does only if no parameter is free.
    """
    valuations, labeling = model.state_valuations, model.choice_labeling
    columns = {x.name: valuations.get_values_states(x) for x in valuations.get_all_variables()}

    @cache
    def offering(label: str) -> Sequence[int]:
        if not label:
            return range(model.nr_states)
        choices = labeling.get_choices(label) if label in labeling.get_labels() else ()
        return [bisect_right(starts, c) - 1 for c in choices]

    @cache
    def points(label: str, names: tuple[str, ...]) -> set[tuple[Any, ...]]:
        return {tuple(columns[x][s] for x in names) for s in offering(label)}

    found: set[Node] = set()
    for step in steps:
        if not (chances := {x for x in step.chances if isinstance(x, Term) or x < 0} - found):
            continue
        used = {y for x in (step.guard, *chances) for y in _names(x, "var")}
        stored = {x: y for x in used for y in (x, step.prefix + x) if y in columns}
        for point in set().union(*(points(x, (*stored.values(),)) for x in step.labels)):
            values = {**step.initial, **dict(zip(stored, point))}
            if _at(step.guard, values) is not False:
                found.update(_at(x, values) for x in chances)
                if chances <= found:
                    break
    if any(isinstance(x, Fraction) and x < 0 for x in found):
        raise InputError("a probability is negative at some state.")
    return sorted(_text(x, x) for x in found if _names(x, "parameter"))


def _names(node: Node, op: str) -> set[str]:
    if not isinstance(node, Term):
        return set()
    return {node.name} if node.op == op else {y for x in node.operands for y in _names(x, op)}


def _at(node: Node, values: Mapping[str, int]) -> Node:
    if not isinstance(node, Term):
        return node
    if node.operands:
        return term(node.op, *(_at(x, values) for x in node.operands))
    value = values.get(node.name)
    return node if value is None else value if isinstance(value, bool) else Fraction(value)


def _text(node: Node, whole: Node) -> str:
    if not isinstance(node, Term):
        return f"({node})"
    if node.op not in ("parameter", "+", "-", "*", "/", "pow"):
        raise MissingConstants(*sorted(_names(whole, "parameter")))
    sign = node.op.replace("pow", "^")
    return node.name or f"({sign.join(_text(x, whole) for x in node.operands)})"
