"""The expressions that Storm is known to evaluate as they are written. All others are refused.

Storm computes probabilities and rewards exactly. It computes conditions and updates in doubles,
where it also misreads decimals (109.0 comes out a little more) and regroups products (7*x/5 is
computed as 7/5 times x).
"""

import operator
from collections.abc import Callable, Iterable
from enum import IntEnum
from fractions import Fraction
from functools import reduce
from typing import Any, Literal, NamedTuple

from exactmdp.errors import InputError, quoted


class Term(NamedTuple):
    """An operator, spelt as in JANI, and its operands. "var" is an integer or Boolean variable."""

    op: str
    operands: tuple["Term | Fraction | int", ...] = ()


Node = Term | Fraction | int
"""A `Fraction` is a real literal, and an `int` an integer or Boolean one."""
Use = Literal["condition", "integer", "amount"]


class _Double(IntEnum):
    """What doubles make of a number."""

    WHOLE = 0
    EXACT = 1
    ROUNDED_ONCE = 2
    """The double nearest to a quotient of integers, which keeps its order and its floor."""
    UNSAFE = 3


_COMPARISONS = ("=", "≠", "<", "≤", ">", "≥")
_ON_WHOLES = ("var", "∧", "∨", "¬", "⇒", "%", "aa", "av", "ac")  # noqa: RUF001
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}
_EXACT = (*_ARITHMETIC, "min", "max", "abs", "floor", "ceil", "pow", "%", "var", "real", "av")
_ADVICE: dict[Use, str] = {
    "condition": "Compare integers, as in 10*x <= 3*N, with no decimal points, and declare whole "
    "constants as int. If a is a product, write floor(a/b) as floor((a - mod(a,b))/b).",
    "integer": "It must be an integer, and / does not round. Write floor(a/b) for integers a and "
    "b, or floor((a - mod(a,b))/b) if a is a product. Declare a fraction as const double.",
    "amount": "Compare integers in its conditions, as in 10*x <= 3*N, and write out any logarithm.",
}


def require_exact(expressions: Iterable[tuple[Node, Use, object]]) -> None:
    """Refuse what Storm could evaluate wrongly. Each comes with its use, and its text."""
    for node, use, text in expressions:
        if not (_is_exact(node) if use == "amount" else _double(node) == _Double.WHOLE):
            raise InputError(
                f"Storm could get {quoted(str(text), 200)} wrong, as it computes it in floating "
                f"point. {_ADVICE[use]}"
            )


def _is_exact(node: Node) -> bool:
    """Tell whether a probability or a reward is exact, with the conditions inside it."""
    if not isinstance(node, Term):
        return True
    if node.op in ("ite", "aa"):  # the condition, or the index, comes first
        return _double(node.operands[0]) == _Double.WHOLE and all(map(_is_exact, node.operands[1:]))
    return node.op in _EXACT and all(map(_is_exact, node.operands))


def _double(node: Node) -> _Double:
    """Judge a condition or a number. A truth value that comes out right is `WHOLE`."""
    value = constant_value(node)
    if value is not None and abs(value) >= 2**53:
        return _Double.UNSAFE
    if isinstance(node, int):
        return _Double.WHOLE
    if isinstance(node, Fraction):
        return _Double.EXACT if 4 % node.denominator == 0 and abs(node) < 100 else _Double.UNSAFE
    op, operands = node
    kinds = list(map(_double, operands))
    worst = max(kinds, default=_Double.WHOLE)
    if op in _ARITHMETIC and _has_real(node) and not _has_variable(node):
        return _Double.UNSAFE if value is None else _double(value)  # Storm makes it one literal
    if op in (*_COMPARISONS, "floor", "ceil"):
        doubtful = [x for x, kind in zip(operands, kinds) if kind != _Double.WHOLE]
        harmless = len(doubtful) == 1 and _is_safe_among_integers(doubtful[0])
        return _Double.WHOLE if worst < _Double.UNSAFE or harmless else _Double.UNSAFE
    if op in ("min", "max", "ite", "abs") or (op == "-" and len(operands) == 1):
        return worst
    if op in ("+", "-", "*") and worst <= _Double.EXACT:
        return worst
    if op == "/" and worst <= _Double.EXACT:
        if constant_value(operands[1]) in (1, 2, 4, 8, 16):
            return _Double.EXACT
        regrouped = any(_is_product(x) and constant_value(x) is None for x in operands)
        return _Double.UNSAFE if regrouped else _Double.ROUNDED_ONCE
    if op == "pow" and _is_negated(operands[0]):
        raise InputError(
            "Storm computes a power of -a as minus the power of a, in conditions and updates. "
            "Write pow(-x,2) as pow(0-x,2), and pow(-3,x) as (mod(x,2)=0 ? 1 : -1)*pow(3,x)."
        )
    if op == "%" and (divisor := constant_value(operands[1])) is not None and divisor <= 0:
        raise InputError(f"a remainder needs a positive divisor, not {divisor}.")
    if op in _ON_WHOLES or (op == "pow" and (constant_value(operands[1]) or 0) >= 0):
        return _Double.WHOLE if worst == _Double.WHOLE else _Double.UNSAFE
    return _Double.UNSAFE


def _is_negated(node: Node) -> bool:
    """Tell whether a number could start with a minus, once Storm has worked out its constants."""
    if not isinstance(node, Term):
        return node < 0
    if (value := constant_value(node)) is not None:
        return value < 0
    op, operands = node
    if not _has_variable(node) or op in ("aa", "av"):
        return op == "-" or any(map(_is_negated, operands))
    if op == "ite" and not _has_variable(operands[0]):
        return any(map(_is_negated, operands[1:]))
    return op == "-" and len(operands) == 1


def _has_real(node: Node) -> bool:
    if isinstance(node, Term):
        return node.op not in ("floor", "ceil") and any(map(_has_real, node.operands))
    return isinstance(node, Fraction)


def _has_variable(node: Node) -> bool:
    return isinstance(node, Term) and (not node.operands or any(map(_has_variable, node.operands)))


def _is_product(node: Node) -> bool:
    """Tell whether a number is a product or a quotient, once Storm has dropped what is idle."""
    if not isinstance(node, Term) or node.op not in ("+", "-", "ite"):
        return isinstance(node, Term) and node.op in ("*", "/")
    terms = node.operands[1:] if node.op == "ite" else node.operands
    busy = [x for x in terms if constant_value(x) != 0]
    # Storm also turns 3*x + 3*y into 3*(x + y).
    return (any if node.op == "ite" else all)(map(_is_product, busy))


def _is_safe_among_integers(node: Node) -> bool:
    """Tell whether a number stays on its side of every integer."""
    if isinstance(node, Term) and node.op == "log":
        return _double(node.operands[0]) == _Double.WHOLE and node.operands[1] in (2, 10)
    value = constant_value(node)
    return value is not None and abs(value - round(value)) > (1 + abs(value)) / 10**6


def constant_value(node: Node) -> Fraction | None:
    """Return the value of plain arithmetic on literals."""
    if not isinstance(node, Term):
        return Fraction(node)
    if node.op not in _ARITHMETIC:
        return None
    values = list(map(constant_value, node.operands))
    if None in values or (node.op == "/" and not values[1]):
        return None
    return reduce(_ARITHMETIC[node.op], values if len(values) > 1 else [Fraction(0), *values])
