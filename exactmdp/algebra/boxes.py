"""Where polynomials vanish, inside a box that gives each name a range. An end of None is open."""

from collections.abc import Mapping
from fractions import Fraction
from math import prod

from flint import fmpz_poly

from exactmdp.algebra.expressions import Expression, Polynomial, names_of, univariate
from exactmdp.algebra.roots import AlgebraicNumber, apart, sign_changes
from exactmdp.budget import Budget

End = Fraction | None
Box = Mapping[str, tuple[End, End]]

_MOST_COEFFICIENTS = 50_000


def roots_inside(
    polynomial: fmpz_poly, low: End, high: End, budget: Budget | None = None
) -> list[AlgebraicNumber]:
    """Return the distinct roots of a non-zero polynomial strictly between two ends, ascending.

    >>> [root.approx for root in roots_inside(fmpz_poly([-2, 0, 1]), None, Fraction(0))]
    [-1.4142135623730951]
    """
    if low is not None and high is not None and not sign_changes(polynomial, low, high):
        return []
    roots = []
    for factor, _ in polynomial.factor()[1]:
        coefficients = tuple(map(int, factor.coeffs()))
        reach = Fraction(2 + max(map(abs, coefficients)) // coefficients[-1])  # Cauchy's bound
        ends = -reach if low is None else low, reach if high is None else high
        if len(coefficients) == 2:
            root = Fraction(-coefficients[0], coefficients[1])
            roots += [AlgebraicNumber.of(root)] if ends[0] < root < ends[1] else []
            continue
        pending = [ends] if ends[0] < ends[1] else []
        while pending:
            (budget or Budget()).check()
            a, b = pending.pop()
            if (count := sign_changes(factor, a, b)) == 1:
                roots.append(AlgebraicNumber(coefficients, (a, b)).within(Fraction(1, 2**24)))
            elif count:
                pending += [(a, (a + b) / 2), ((a + b) / 2, b)]
    roots.sort()
    for k in range(len(roots) - 1):
        roots[k], roots[k + 1] = apart(roots[k], roots[k + 1])
    return roots


def between(low: AlgebraicNumber | None, high: AlgebraicNumber | None) -> Fraction:
    """Return a rational strictly between two different numbers."""
    if low is None:
        return Fraction(0) if high is None else high.interval[0] - 1
    if high is None:
        return low.interval[1] + 1
    low, high = apart(low, high)
    return (low.interval[1] + high.interval[0]) / 2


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
        if roots_inside(univariate(polynomial), low, high):
            return 0
        point = between(*(None if x is None else AlgebraicNumber.of(x) for x in (low, high)))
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
