"""A policy's advantages as polynomials in one parameter.

With P the policy's matrix, V = u/d where d = det(I - gamma P) is positive wherever the policy has
values, and u is a vector of polynomials. So each advantage has the sign of a polynomial.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import lcm
from typing import Any

from flint import fmpz_poly, nmod_mat

from exactmdp.algebra.graphs import strong_components
from exactmdp.algebra.linear import Resolvent
from exactmdp.algebra.linear.fraction_free import solve_polynomial
from exactmdp.algebra.multimodular import cleared_image
from exactmdp.algebra.rows import ZERO_ROW, Row, dot
from exactmdp.budget import Budget
from exactmdp.errors import OutOfBudget
from exactmdp.solving.one_parameter import PolynomialProblem

LARGEST_COMPONENT = 1_000
"""Beyond this size, one step of a determinant would overrun the timeout by too much."""

_ZERO = fmpz_poly()


def advantage_polynomials(
    problem: PolynomialProblem, policy: Sequence[int], resting: Sequence[int], budget: Budget
) -> list[fmpz_poly]:
    """Return a polynomial with the sign of each row's advantage, and then of each way to stop.

    The policy takes the number after the last row where it stops, at one of the `resting` states.
    """
    rows, rewards = [*problem.rows, ZERO_ROW], [*problem.rewards, _ZERO]
    u: Any
    u, determinant = _values(
        problem, [rows[i] for i in policy], [rewards[i] for i in policy], budget
    )
    top, bottom = problem.discount
    found = []
    for i, (s, row) in enumerate(zip(problem.space.owners, rows)):
        budget.check()
        if i == policy[s]:
            found.append(_ZERO)
        else:
            now = (rewards[i] * determinant - u[s]) * (bottom * row.denominator)
            found.append(now + top * dot(row, u))
    return found + [-u[s] for s in resting]


def _values(
    problem: PolynomialProblem, rows: Sequence[Row], rewards: Sequence[fmpz_poly], budget: Budget
) -> tuple[list[fmpz_poly], fmpz_poly]:
    """Return u and d. Two common cases need no elimination with polynomials."""
    top, bottom = problem.discount
    if problem.in_rewards_only:
        resolvent = Resolvent(rows, Fraction(int(top[0]), int(bottom[0])))
        powers = range(problem.reward_degree + 1)
        parts = [resolvent.solve([int(r[k]) for r in rewards], budget) for k in powers]
        common = lcm(*(denominator for _, denominator in parts))
        scaled = [map((common // below).__mul__, numerators) for numerators, below in parts]
        return [fmpz_poly(list(terms)) for terms in zip(*scaled)], fmpz_poly([common])
    if problem.is_discount and not problem.varying:
        determinant = _determinant(rows, budget)
        return _numerators(rows, [determinant * r for r in rewards], budget), determinant
    equations = [{c: -top * x for c, x in zip(row.columns, row.numerators)} for row in rows]
    scales = [bottom * row.denominator for row in rows]
    for s, equation in enumerate(equations):
        equation[s] = equation.get(s, _ZERO) + scales[s]
    right = [scale * r for scale, r in zip(scales, rewards)]
    (u,), determinant = solve_polynomial(equations, [right], budget)
    return u, determinant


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
