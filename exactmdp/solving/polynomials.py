"""A policy's advantages as polynomials in the discount.

With P the policy's matrix, V = u/d where d = det(I - gamma P) is positive on (0, 1) and u is a
vector of polynomials. So each advantage has the sign of a polynomial, which is returned here.
"""

from collections.abc import Sequence
from typing import Any

from flint import fmpz_poly, nmod_mat

from exactmdp.algebra.graphs import strong_components
from exactmdp.algebra.multimodular import cleared_image
from exactmdp.algebra.rows import Row, dot
from exactmdp.budget import Budget
from exactmdp.errors import OutOfBudget
from exactmdp.model import Kernel

LARGEST_COMPONENT = 1_000
"""Beyond this size, one step of a determinant would overrun the timeout by too much."""

_GAMMA = fmpz_poly([0, 1])


def advantage_polynomials(
    kernel: Kernel, rewards: Sequence[fmpz_poly], policy: Sequence[int], budget: Budget
) -> list[fmpz_poly]:
    """Return, for each row, a polynomial that has the sign of its advantage on (0, 1)."""
    rows = [kernel.rows[i] for i in policy]
    determinant = _determinant(rows, budget)
    u: Any = _numerators(rows, [determinant * rewards[i] for i in policy], budget)
    found = []
    for i, (s, row) in enumerate(zip(kernel.space.owners, kernel.rows)):
        budget.check()
        if i == policy[s]:
            found.append(fmpz_poly())
        else:
            found.append((rewards[i] * determinant - u[s]) * row.denominator + _GAMMA * dot(row, u))
    return found


def _determinant(rows: Sequence[Row], budget: Budget) -> fmpz_poly:
    """Return det(I - gamma P) times the rows' denominators, which makes it and u integral."""
    total = fmpz_poly([1])
    for component in strong_components([row.columns for row in rows]):
        budget.check()
        if len(component) > LARGEST_COMPONENT:
            raise OutOfBudget(
                f"{len(component):,} states all reach one another under an optimal policy, and a "
                f"sweep can take {LARGEST_COMPONENT:,}"
            )
        place = {s: k for k, s in enumerate(sorted(component))}
        inner = []  # not in lowest terms: each keeps its whole row's denominator
        for columns, numerators, denominator in map(rows.__getitem__, place):
            kept = [(place[c], x) for c, x in zip(columns, numerators) if c in place]
            inner.append(Row(tuple(c for c, _ in kept), tuple(x for _, x in kept), denominator))
        total *= _component_determinant(inner, budget)
    return total


def _component_determinant(rows: Sequence[Row], budget: Budget) -> fmpz_poly:
    """Return det(I - gamma P) times the rows' denominators.

    Each row's coefficients sum to at most 2 in size, which bounds those of the determinant.
    """
    if len(rows) == 1:
        return fmpz_poly([rows[0].denominator, -sum(rows[0].numerators)])

    def coefficients(P: nmod_mat) -> nmod_mat:
        return nmod_mat([P.charpoly().coeffs()[::-1]], P.modulus())

    return fmpz_poly(cleared_image(rows, coefficients, 1 << len(rows), budget).entries())


def _numerators(rows: Sequence[Row], right: Sequence[fmpz_poly], budget: Budget) -> list[fmpz_poly]:
    """Solve u = right + gamma P u, one power of gamma at a time. Every division is exact."""
    sides = [list(map(int, polynomial.coeffs())) for polynomial in right]
    top = max(map(len, sides))
    coefficients: list[list[int]] = []
    last = [0] * len(rows)
    while len(coefficients) < top or any(last):
        budget.check()
        k = len(coefficients)
        last = [
            dot(row, last) // row.denominator + (side[k] if k < len(side) else 0)
            for row, side in zip(rows, sides)
        ]
        coefficients.append(last)
    return [fmpz_poly([power[s] for power in coefficients]) for s in range(len(rows))]
