"""Signs of rational functions, certified for every allowed value of their symbols."""

from functools import cache
from typing import Any

import sympy

# Symbols are told apart by their stem: p_1 is a probability. All others are any real number.
BETWEEN_0_AND_1 = ("gamma", "p", "q")
POSITIVE = ("delta", "eps", "eta", "k", "m", "n")


@cache
def sign(expression: Any) -> int | None:
    """Return the sign that the expression always has, or None if none could be certified.

    Writing x = t/(1 + t) turns the interval (0, 1) into t > 0, and a polynomial in positive
    variables whose coefficients share a sign has that sign.

    >>> gamma = sympy.Symbol("gamma")
    >>> sign(1 / (gamma - 1)), sign(1 - 2 * gamma)
    (-1, None)
    """
    above, below = map(_polynomial_sign, sympy.fraction(sympy.cancel(expression)))
    return None if above is None or below is None else above * below


def _polynomial_sign(expression: Any) -> int | None:
    if expression.is_Rational:
        return int(sympy.sign(expression))
    polynomial = sympy.Poly(expression)
    for symbol in polynomial.gens:
        stem = symbol.name.partition("_")[0]
        if stem in BETWEEN_0_AND_1:
            in_symbol = sympy.Poly(expression, symbol)
            t = sympy.Poly(symbol, symbol)
            expression = in_symbol.transform(t, 1 + t).as_expr()
        elif stem not in POSITIVE:
            return None
    signs = {int(sympy.sign(c)) for c in sympy.Poly(expression, *polynomial.gens).coeffs()}
    return signs.pop() if len(signs) == 1 else None
