"""The sign of a polynomial in a box that gives each name a range. An end of None is open."""

from collections.abc import Mapping
from fractions import Fraction
from math import prod

from exactmdp.algebra.expressions import Expression, Polynomial, names_of, univariate
from exactmdp.algebra.roots import roots_between
from exactmdp.algebra.simplest import simplest_within

End = Fraction | None
Box = Mapping[str, tuple[End, End]]

_MOST_COEFFICIENTS = 50_000


def proved_sign(polynomial: Polynomial, box: Box) -> int:
    """Return 1 or -1 if a polynomial is shown to have that sign throughout an open box, else 0.

    In one name the roots decide. In several, each range is carried to (0, infinity), and the
    coefficients must then agree in sign, which is enough but not necessary.
    """
    if polynomial.is_zero():
        return 0
    used = Expression(polynomial).names
    if len(used) == 1:
        low, high = box[used[0]]
        if roots_between(univariate(polynomial), low, high):
            return 0
        point = simplest_within(low, high)
        polynomial = Expression(polynomial).subs({used[0]: point}).top
    elif prod(max(d, 0) + 1 for d in polynomial.degrees()) > _MOST_COEFFICIENTS:
        return 0
    else:
        for name in used:
            if box[name][0] is None and box[name][1] is None:
                return 0
            polynomial = _opened(polynomial, name, *box[name])
    signs = {1 if c > 0 else -1 for c in polynomial.coeffs()}
    return signs.pop() if len(signs) == 1 else 0


def _opened(polynomial: Polynomial, name: str, low: End, high: End) -> Polynomial:
    """Return a positive multiple of a polynomial, in a variable that runs over (0, infinity)."""
    context = polynomial.context()
    k = names_of(context).index(name)
    t = Expression(context.gen(k))
    if low is not None and high is not None:
        x = (low + high * t) / (1 + t)
    else:
        x = (high or 0) - t if low is None else low + t
    by_power: dict[int, dict[tuple[int, ...], int]] = {}
    for monomial, c in polynomial.terms():
        by_power.setdefault(monomial[k], {})[(*monomial[:k], 0, *monomial[k + 1 :])] = c
    degree = max(by_power)
    parts = (
        context.from_dict(c) * x.top**j * x.bottom ** (degree - j) for j, c in by_power.items()
    )
    return sum(parts, context.constant(0))
