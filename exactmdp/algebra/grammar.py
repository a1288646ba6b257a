"""Expressions from text, by a small grammar. The text is data, and is never run.

sum     = product {("+" | "-") product}
product = signed {("*" | "/") signed | power}
signed  = {"+" | "-"} power
power   = (number | name | "(" sum ")") [("^" | "**") signed]
"""

import re
from collections.abc import Collection
from math import comb
from typing import NoReturn

from exactmdp.algebra.expressions import Expression, Polynomial
from exactmdp.algebra.numbers import fraction, parse_ratio
from exactmdp.errors import InputError, listed, quoted

MAX_LENGTH = 20_000
MAX_DEPTH = 32
MAX_DEGREE = 200
MAX_TERMS = 2_000
MAX_BITS = 20_000
_MAX_WORK = 5_000_000  # pairs of terms multiplied, in one expression

_RAISED = "\u2070\xb9\xb2\xb3\u2074\u2075\u2076\u2077\u2078\u2079"
_TYPOGRAPHY = str.maketrans(
    "\u2212\u2013\u2044\u2215\xf7\xb7\u22c5\xd7" + _RAISED, "--///***0123456789"
)
_TOKEN = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?%?|\w+|\*\*|\S")


def parse_expression(text: str, names: Collection[str]) -> Expression:
    """Read an expression in some names.

    >>> parse_expression("(1 - 2p)^2 / 4", ["p"])
    p**2 - p + 1/4
    """
    if len(text) > MAX_LENGTH:
        raise InputError(f"{quoted(text, 24)} is longer than {MAX_LENGTH:,} characters, the limit.")
    parser = _Parser(text, names)
    if re.search(r"\b[0-9]+[\xb7\u22c5][0-9]", text):
        parser.fail("has a raised dot, which could be a decimal point or a product. Write . or *")
    if re.search(r"\.[0-9]*\s*\(\s*[0-9]+\s*\)", text):
        parser.fail("could be a repeating decimal or a product. Write a fraction, or use *")
    try:
        value = parser.sum(0)
    except ZeroDivisionError:
        parser.fail("divides by zero")
    if parser.tokens:
        parser.unexpected()
    return value


def names_in(text: str) -> list[str]:
    """Return the names that a text would use as an expression."""
    return [token for token in _tokens(text[:MAX_LENGTH]) if token.isidentifier()]


def name_in_exponent(number: str, names: Collection[str]) -> str | None:
    """Return a name that a number's exponent also spells, as 2e-1 does e, and 2e1 does e1."""
    return next(
        (name for name in names_in(re.sub("[eE]", r" \g<0>", number)) if name in names), None
    )


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(re.sub(f"[{_RAISED}]+", r"^\g<0> ", text).translate(_TYPOGRAPHY))


def is_small(value: Expression) -> bool:
    """Tell whether an expression is within the limits on degree, terms and digits."""
    return all(_fits(x.total_degree(), len(x), _bits(x)) for x in (value.top, value.bottom))


def _fits(degree: int, terms: int, bits: int) -> bool:
    return degree <= MAX_DEGREE and terms <= MAX_TERMS and bits <= MAX_BITS


def _bits(polynomial: Polynomial) -> int:
    return int(sum(map(abs, polynomial.coeffs())).bit_length())


TOO_LARGE = (
    f"is too large. The limits are degree {MAX_DEGREE}, {MAX_TERMS:,} terms and "
    f"{MAX_BITS:,} bits in a coefficient"
)


class _Parser:
    def __init__(self, text: str, names: Collection[str]) -> None:
        self.text, self.names, self.work = text, names, 0
        self.tokens = _tokens(text)[::-1]

    def fail(self, problem: str) -> NoReturn:
        raise InputError(f"{quoted(self.text)} {problem}.") from None

    def unexpected(self) -> NoReturn:
        if not self.tokens:
            self.fail("ends too soon")
        self.fail(f"cannot be read at {quoted(self.tokens[-1])}. Use + - * / ^ and brackets")

    def take(self, *marks: str) -> str | None:
        return self.tokens.pop() if self.tokens and self.tokens[-1] in marks else None

    def combined(self, left: Expression, mark: str, right: Expression) -> Expression:
        pairs = (len(left.top) + len(left.bottom)) * (len(right.top) + len(right.bottom))
        self.work += pairs
        if self.work > _MAX_WORK or pairs > 100 * MAX_TERMS:
            self.fail(TOO_LARGE)
        if mark in "+-":
            value = left + right if mark == "+" else left - right
        else:
            value = left * right if mark == "*" else left / right
        if not is_small(value):
            self.fail(TOO_LARGE)
        return value

    def sum(self, depth: int) -> Expression:
        value = self.product(depth)
        while mark := self.take("+", "-"):
            value = self.combined(value, mark, self.product(depth))
        return value

    def product(self, depth: int) -> Expression:
        value, mark = self.signed(depth), None
        while self.tokens:
            last, mark = mark, self.take("*", "/")
            if mark is None:
                if not (self.tokens[-1] == "(" or self.tokens[-1].isidentifier()):
                    break
                if last == "/":
                    self.fail("has two readings, as 1/2p has. Write p/2, or 1/(2p)")
            value = self.combined(value, mark or "*", self.signed(depth))
        return value

    def signed(self, depth: int) -> Expression:
        if depth > MAX_DEPTH:
            self.fail(f"is nested more than {MAX_DEPTH} deep, which is the limit")
        if mark := self.take("+", "-"):
            value = self.signed(depth + 1)
            return -value if mark == "-" else value
        base = self.atom(depth)
        return self.power(base, self.signed(depth + 1)) if self.take("^", "**") else base

    def power(self, base: Expression, exponent: Expression) -> Expression:
        if (value := exponent.constant) is None or value.denominator != 1:
            self.fail("has an exponent that is not an integer")
        k, count = abs(int(value)), len(base.names)
        for part in (base.top, base.bottom):
            if k > MAX_BITS or (degree := k * max(part.total_degree(), 0)) > MAX_DEGREE:
                self.fail(TOO_LARGE)
            terms = min(comb(len(part) + k - 1, k), comb(int(degree) + count, count)) if part else 0
            self.work += 100 * terms
            if self.work > _MAX_WORK or not _fits(degree, terms, k * (_bits(part) - 1)):
                self.fail(TOO_LARGE)
        return base ** int(value)

    def atom(self, depth: int) -> Expression:
        if self.take("("):
            value = self.sum(depth + 1)
            if not self.take(")"):
                self.unexpected() if self.tokens else self.fail("has a bracket that is not closed")
            return value
        token = self.tokens[-1] if self.tokens else ""
        if token.isidentifier():
            if token not in self.names:
                self.fail(
                    f"has the unknown name {quoted(token)}. The parameters are {listed(self.names)}"
                )
            return Expression.symbol(self.tokens.pop())
        if not re.match(r"\.?[0-9]", token):
            self.unexpected()
        if name := name_in_exponent(token, self.names):
            self.fail(f"has two readings, since {name} is a parameter. Use * or a decimal")
        return Expression.of(fraction(*parse_ratio(self.tokens.pop())))
