"""The common zeros of polynomials inside a box, as a short list of factored conditions."""

from collections.abc import Iterable, Sequence
from functools import reduce

from flint import fmpz_mat

from exactmdp.algebra.boxes import Box, proved_sign
from exactmdp.algebra.expressions import Expression, Polynomial
from exactmdp.budget import Budget

Condition = tuple[Expression, ...]
"""Irreducible polynomials, of which at least one must vanish. With none, it is never met."""

_MOST_CELLS = 200_000


def common_divisor(polynomials: Iterable[Polynomial], zero: Polynomial) -> Polynomial:
    """Return the gcd up to a constant, and read no further once it is one."""
    divisor = zero
    for polynomial in polynomials:
        divisor = divisor.gcd(polynomial)
        if divisor.total_degree() == 0:
            return divisor**0
    return divisor


def conditions(
    polynomials: Sequence[Polynomial], units: Sequence[Polynomial], box: Box, budget: Budget
) -> list[Condition]:
    """Return conditions that are all met exactly where the non-zero `polynomials` all vanish.

    This holds in the open box, wherever none of the `units` is zero.
    """

    def factors(polynomial: Polynomial) -> frozenset[Expression]:
        budget.check("factoring the conditions")
        for unit in units:
            while not (shared := polynomial.gcd(unit)).is_constant():
                polynomial = polynomial / shared
        return frozenset(
            Expression(f) for f, _ in polynomial.factor()[1] if not proved_sign(f, box)
        )

    def least(group: Iterable[Polynomial]) -> list[frozenset[Expression]]:
        """Drop each condition that another implies."""
        kept: list[frozenset[Expression]] = []
        for polynomial in sorted(group, key=len):
            if not (found := factors(polynomial)):
                return [found]
            if not any(other <= found for other in kept):
                kept = [*(other for other in kept if not found <= other), found]
        return kept

    def product(group: Iterable[Expression]) -> Polynomial:
        return reduce(lambda total, f: total * f.top, group, divisor**0)

    divisor = common_divisor(polynomials, polynomials[0])
    rest = least(polynomial / divisor for polynomial in polynomials)
    if len(rest) > 1:
        products = _joined(list(map(product, rest)))
        simpler = least(_joined(_echelon(products)))
        rest = min(least(products), simpler, key=lambda found: sum(len(product(c)) for c in found))
    shared = factors(divisor)
    return [tuple(sorted(shared | own, key=lambda f: (len(f.top), str(f)))) for own in rest]


def _joined(polynomials: Sequence[Polynomial]) -> list[Polynomial]:
    """Replace the polynomials in any one name by their gcd, which has their common zeros."""
    alone: dict[tuple[str, ...], Polynomial] = {}
    others = []
    for polynomial in polynomials:
        if len(names := Expression(polynomial).names) == 1:
            alone[names] = polynomial.gcd(alone.get(names, polynomial))
        else:
            others.append(polynomial)
    return [*alone.values(), *others]


def _echelon(polynomials: Sequence[Polynomial]) -> list[Polynomial]:
    """Return a basis of the span, in which the high terms are eliminated as far as can be."""
    terms = [polynomial.to_dict() for polynomial in polynomials]
    monomials = sorted({m for one in terms for m in one}, key=lambda m: (sum(m), m), reverse=True)
    if len(terms) * len(monomials) > _MOST_CELLS:
        return list(polynomials)
    reduced, _, rank = fmpz_mat([[one.get(m, 0) for m in monomials] for one in terms]).rref()
    context = polynomials[0].context()
    rows = reduced.tolist()[:rank]
    return [context.from_dict({m: c for m, c in zip(monomials, row) if c}) for row in rows]
