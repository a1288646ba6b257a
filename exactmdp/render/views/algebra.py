"""Algebraic numbers."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from exactmdp.algebra.numbers import decimal_text, integer_text
from exactmdp.algebra.roots import AlgebraicNumber
from exactmdp.render.blocks import Block, Text, in_full, inline
from exactmdp.render.presenters import describe, document

_LONGEST_POLYNOMIAL = 70
_NEAR_ONE = Fraction(1, 10**4)


@describe.register
def _describe(number: AlgebraicNumber) -> list[Block]:
    return [Text(algebraic_text(number))]


@document.register
def _document(number: AlgebraicNumber) -> dict[str, Any]:
    return {
        "polynomial": list(map(integer_text, number.polynomial)),
        "interval": number.interval,
        "approx": number.approx,
    }


def short_text(number: AlgebraicNumber) -> str:
    """Write a rational number exactly, and round any other so that it never reads as 0 or 1."""
    if number.rational is not None and number.rational.denominator < 10**24:
        return inline(number.rational)
    while number.width * 10**9 > min(abs(number.interval[0]), abs(1 - number.interval[1])):
        number = number.within(number.width / 2**16)
    value = number.interval[0]
    if 0 < 1 - value < _NEAR_ONE:
        return f"~(1 - {decimal_text(1 - value)})"
    return f"~{decimal_text(value)}"


def definition_text(number: AlgebraicNumber, variable: str = "gamma") -> str:
    """Say exactly which number an irrational one is, or that its polynomial is too long to show."""
    text = polynomial_text(number.polynomial, variable)
    if len(text) > _LONGEST_POLYNOMIAL:
        text = f"a polynomial of degree {len(number.polynomial) - 1} (see {in_full('polynomial')})"
    return f"a root of {text}"


def algebraic_text(number: AlgebraicNumber, variable: str = "gamma") -> str:
    """Write a number inside a sentence."""
    if number.rational is not None:
        return short_text(number)
    return f"{short_text(number)}, {definition_text(number, variable)}"


def polynomial_text(coefficients: Sequence[int], variable: str = "gamma") -> str:
    """Write a polynomial whose last coefficient is positive.

    >>> polynomial_text([192, -416, 0, 1])
    'gamma^3 - 416 gamma + 192'
    """
    terms = []
    for power, c in reversed(list(enumerate(coefficients))):
        if c:
            size = [integer_text(abs(c))] if abs(c) != 1 or not power else []
            letter = [variable if power == 1 else f"{variable}^{power}"] if power else []
            terms += ["-" if c < 0 else "+", *size, *letter]
    return " ".join(terms[1:])
