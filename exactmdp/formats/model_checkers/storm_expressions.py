"""Expressions rewritten into the few forms that Storm evaluates rightly.

Storm computes conditions and updates in doubles, and misplaces signs in powers and remainders. So
constants are worked out here, and it is given conditions and updates on small integers alone.
"""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial, reduce
from itertools import count, takewhile
from typing import Any, Literal, NamedTuple

from exactmdp.errors import InputError, quoted
from exactmdp.formats.model_checkers.storm_files import MissingConstants


class Term(NamedTuple):
    """An operator, spelt as in JANI, and its operands. Without any, a "var" or a "parameter"."""

    op: str
    operands: tuple["Node", ...] = ()
    span: tuple[int, int] = (0, 1)
    """The least and the greatest value of a variable, or of a rewritten integer."""
    name: str = ""


Node = Term | Fraction | bool
Use = Literal["condition", "integer", "amount"]
UNBOUNDED = (-(2**31), 2**31 - 1)
"""What Storm can store in an integer without bounds."""


class Step(NamedTuple):
    """A command of PRISM or an edge of JANI, as it is rewritten."""

    guard: Node
    chances: Sequence[Node]
    labels: Sequence[str]
    """The labels of the choices in which it takes part. An empty one stands for any."""
    prefix: str
    """What Storm may put before the names of its local variables."""
    initial: Mapping[str, int]
    """The values of the variables that Storm leaves out, as nothing assigns them."""


_LIMIT = 2**50  # which leaves room for the three roundings of a regrouped quotient
_HUGE = Fraction(10**30)
_ZERO, _ONE, _TWO = map(Fraction, range(3))
_COMPARISONS: dict[str, Callable[..., Any]] = {
    "=": operator.eq,
    "≠": operator.ne,
    "<": operator.lt,
    "≤": operator.le,
    ">": operator.gt,
    "≥": operator.ge,
}
_LOGIC: dict[str, Callable[..., Any]] = {"∧": operator.and_, "∨": operator.or_, "¬": operator.not_}  # noqa: RUF001
_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "min": min,
    "max": max,
}
_EVERY: dict[str, Callable[..., Any]] = {
    **_COMPARISONS,
    **_LOGIC,
    **_ARITHMETIC,
    "/": lambda a, b: a / b if b else None,
    "floor": lambda a: Fraction(math.floor(a)),
    "ceil": lambda a: Fraction(math.ceil(a)),
    "pow": lambda a, b: a**b if b.denominator == 1 and abs(b) < 10**4 and (a or b >= 0) else None,
}


def term(op: str, *operands: Node) -> Node:
    """Apply an operator, and work it out if it is constant. A fault counts only once it is used."""
    first, last = operands[0], operands[-1]
    if op == "⇒":
        return term("∨", term("¬", first), last)  # noqa: RUF001
    if op == "abs":
        return term("max", first, term("-", first))
    if op == "-" and len(operands) == 1:
        return term("-", _ZERO, first)
    if op == "ite" and isinstance(first, bool):
        return operands[1] if first else last
    if op in _LOGIC and op != "¬" and (decisive := op != "∧") in operands:
        return decisive
    if op in _EVERY and not any(isinstance(x, Term) for x in operands):
        value: Node | None = _EVERY[op](*operands)
        return Term(op, operands) if value is None else value
    found = Term(op, operands)
    if op in ("%", "floor", "ceil") and not _has_name(found):
        try:
            return _integer(found)
        except InputError:
            pass
    return found


def _has_name(node: Node) -> bool:
    return isinstance(node, Term) and (not node.operands or any(map(_has_name, node.operands)))


def rewritten(node: Node, use: Use, text: Callable[[], str]) -> Node:
    """Return an equal expression that Storm gets right, or refuse it by its text."""
    try:
        return _amount(node) if use == "amount" else _integer(node)
    except MissingConstants:
        raise
    except InputError as error:
        raise InputError(f"cannot evaluate {quoted(text(), 200)}: {error}") from None


def sign_checked(chance: Node, parametric: bool) -> Node:
    """Make a negative probability so large that its row's sum, which Storm checks, is negative."""
    if parametric and isinstance(chance, Term):  # there Storm has no min
        return chance
    return term("min", chance, term("*", _HUGE, chance))


def check_synchronised(chances: list[Node], action: str) -> None:
    """Check constant probabilities. Where parts synchronise, Storm checks only their product."""
    constants = [x for x in chances if isinstance(x, Fraction)]
    if len(constants) == len(chances) and (total := sum(constants)) != 1:
        raise InputError(
            f"the probabilities of a step with the action {quoted(action)} sum to {total}. They "
            "must sum to one."
        )


def shares(weights: list[Node], parametric: bool) -> list[Node]:
    """Divide rewritten amounts by their sum. If that is not positive, they still miss 1."""
    total = reduce(partial(term, "+"), weights)
    if not (parametric and isinstance(total, Term)):  # there Storm has no max
        total = term("max", total, 1 / _HUGE)
    return [term("/", x, total) for x in weights]


def variable(name: str, span: tuple[Node, Node] | None, initial: Node | None) -> Term:
    """Return an integer variable, given its rewritten bounds and initial value."""
    low, high = span or map(Fraction, UNBOUNDED)
    if isinstance(low, Term) or isinstance(high, Term) or isinstance(initial, Term):
        raise InputError(f"the bounds and the initial value of {quoted(name)} must be constants.")
    if span is None and initial is None:
        raise InputError(f"{quoted(name)} has no initial value of its own, so it needs bounds.")
    if not low <= (low if initial is None else initial) <= high:
        raise InputError(f"{quoted(name)} must start from {low} to {high}. Give it wider bounds.")
    return Term("var", span=(int(low), int(high)), name=name)


def _amount(node: Node) -> Node:
    """Rewrite a probability or a reward, which Storm computes exactly, but for its conditions."""
    if not isinstance(node, Term) or not node.operands:
        return node
    op, (first, *others) = node.op, node.operands
    if op == "ite":
        return term(op, _integer(first), *map(_amount, others))
    if op == "pow" and _has_name(node):
        return term(op, _amount(first), _integer(others[0]))
    if op in (*_ARITHMETIC, "floor", "ceil") or (op == "/" and others[0] != 0):
        return _integer(node) if _is_log(first) else term(op, *map(_amount, node.operands))
    return _integer(node)


def _is_log(node: Node) -> bool:
    return isinstance(node, Term) and node.op == "log"


def _integer(node: Node) -> Node:
    """Rewrite an integer or a condition."""
    top, bottom = _quotient(node)
    if bottom != 1:
        raise InputError("it needs an integer, and / does not round. Write floor(a/b) to round.")
    return top


def _quotient(node: Node) -> tuple[Node, Node]:
    """Rewrite a number as an integer over a positive integer. A condition stands over 1."""
    if isinstance(node, Fraction):
        return _small(Fraction(node.numerator)), _small(Fraction(node.denominator))
    if isinstance(node, bool) or node.op == "var":
        return _small(node), _ONE
    op, operands = node.op, node.operands
    if op in ("floor", "ceil") and isinstance(operands[0], Term) and _is_log(operands[0]):
        return _rounded_log(op, *operands[0].operands), _ONE
    if op == "parameter":
        raise MissingConstants(node.name)
    if op not in (*_EVERY, "ite", "%"):
        raise InputError(
            f"Storm has no exact form of {op}. A logarithm must stand directly under floor or ceil."
        )
    if op in _LOGIC:
        return term(op, *map(_integer, operands)), _ONE
    if op == "%":
        a, b = _integer(operands[0]), _positive(_integer(operands[1]))
        rest = _whole("-", a, _whole("*", b, _floor(a, b)))
        return rest._replace(span=(0, _span(b)[1] - 1)) if isinstance(rest, Term) else rest, _ONE
    if op == "pow":
        a, b = _quotient(operands[0])
        return _power(a, exponent := _integer(operands[1])), _power(b, exponent)
    if op in ("floor", "ceil"):
        a, b = _quotient(operands[0])
        return _floor(a if op == "floor" else _whole("+", a, _whole("-", b, _ONE)), b), _ONE
    (a, b), (c, d) = map(_quotient, operands[-2:])
    if op == "*":
        return _whole("*", a, c), _whole("*", b, d)
    if op == "/":
        if _span(c)[1] < 0:
            a, c = _whole("-", _ZERO, a), _whole("-", _ZERO, c)
        return _whole("*", a, d), _whole("*", b, _positive(c))
    if isinstance(b, Fraction) and isinstance(d, Fraction):
        shared = math.gcd(int(b), int(d))
        a, c, b = _whole("*", a, d / shared), _whole("*", c, b / shared), b * d / shared
    else:
        a, c, b = _whole("*", a, d), _whole("*", c, b), _whole("*", b, d)
    if op in _COMPARISONS:
        return term(op, a, c), _ONE
    return _whole(op, *map(_integer, operands[:-2]), a, c), _small(b)


def _span(node: Node) -> tuple[int, int]:
    return node.span if isinstance(node, Term) else (int(node), int(node))


def _small(node: Node) -> Node:
    if max(map(abs, _span(node))) >= _LIMIT:
        raise InputError(
            "as a calculation on integers, it could reach 2^50, and Storm does it in floating "
            "point. Give its variables narrower bounds, or its decimals fewer digits."
        )
    return node


def _positive(divisor: Node) -> Node:
    if (least := _span(divisor)[0]) <= 0:
        raise InputError(
            f"it needs a positive divisor, and the bounds allow {least}. If an integer divisor b "
            "is positive wherever it is used, write max(1,b)."
        )
    return divisor


def _whole(op: str, *operands: Node) -> Node:
    """Apply an operator whose extremes lie at those of its two last operands."""
    a, b = operands[-2:]
    if op == "*" and 1 in (a, b):
        return a if b == 1 else b
    found = term(op, *operands)
    if isinstance(found, Term) and found.operands == operands:
        ends = [*_span(a), *_span(b)]
        if op != "ite":
            ends = [_EVERY[op](x, y) for x in ends[:2] for y in ends[2:]]
        found = found._replace(span=(min(ends), max(ends)))
    return _small(found)


def _floor(a: Node, b: Node) -> Node:
    """Round a/b down by way of (2a+1)/2b, which is too far from every integer to cross one."""
    if b == 1:
        return a
    found = term("/", _whole("+", _whole("*", _TWO, a), _ONE), _whole("*", _TWO, b))
    ends = [x // y for x in _span(a) for y in _span(b)]
    if not isinstance(found, Term):
        return Fraction(ends[0])
    return Term("floor", (found,), (min(ends), max(ends)))


def _power(base: Node, exponent: Node) -> Node:
    """Write out a power as products, with one case for each value of the exponent."""
    least, most = _span(exponent)
    if base == 1:
        return base
    if least < 0 or most > 64:
        raise InputError(
            "its exponent must be an integer that the bounds keep from 0 to 64. If an exponent b "
            "is not negative wherever it is used, write max(0,b)."
        )
    found = power = _whole("*", _ONE, _ONE)
    for k in range(1, most + 1):
        power = _whole("*", power, base)
        reached = k <= least or term("≥", exponent, Fraction(k))
        found = _whole("ite", reached, power, found)
    return found


def _rounded_log(op: str, number: Node, base: Node) -> Node:
    """Count the powers of the base that a number has reached."""
    number = _integer(number)
    least, most = _span(number)
    if not isinstance(base, Fraction) or base.denominator > 1 or base < 2 or least < 1:
        raise InputError(
            "a logarithm needs a constant integer base, and a number that the bounds keep "
            "positive, as in log(max(1,x),2)."
        )
    steps = (base ** (k + 1) if op == "floor" else base**k + 1 for k in count())
    found: Node = _ZERO
    for k, step in enumerate(takewhile(lambda x: x <= most, steps), 1):
        found = _whole("ite", term("≥", number, step), Fraction(k), found)
    return found
