"""Where two kernels with free parameters are state-action equivalent.

docs/theory/symbols.md has the proofs.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import count
from keyword import iskeyword
from typing import Any

from exactmdp.algebra.expressions import Expression, from_univariate, univariate
from exactmdp.algebra.roots import AlgebraicNumber, roots_between
from exactmdp.algebra.varieties import Condition, common_divisor, conditions
from exactmdp.budget import Budget
from exactmdp.equivalence.results import Comparison
from exactmdp.equivalence.state_action import compare_state_action
from exactmdp.errors import InputError, OutOfBudget
from exactmdp.frozen import FrozenMap
from exactmdp.model import Kernel, Policy
from exactmdp.model.formulas import discount_below_one, formulas_of, rows_of
from exactmdp.model.parameters import Range, sample_points, sharing
from exactmdp.model.state_matrices import over_states
from exactmdp.orbit.symbolic_maps import Equations, SymbolicOffset, plus_identity

_SYMPY_NAMES = {
    *("beta", "gamma", "pi", "zeta", "Lambda", "Chi", "E", "E1", "I", "N", "O", "Q", "S"),
    *("abs", "degree", "ff", "floor", "im", "li", "limit", "max", "min", "re", "rf", "sum", "var"),
}


@dataclass(frozen=True)
class ParametricComparison(Comparison, view="parametric", certificate="parametric"):
    """P and Q are equivalent `always`, or else exactly where all the `conditions` vanish.

    The claim is for the inside of the ranges, wherever both are models with a discount below 1.
    With one parameter, `solutions` lists those values. The `witness` is for one other point.
    """

    parameters: Mapping[str, Range] = field(default_factory=FrozenMap)
    factors: tuple[Condition, ...] | None = None
    """The irreducible factors of each condition, or None if the time ran out."""
    solutions: tuple[AlgebraicNumber, ...] | None = None
    offset: SymbolicOffset | None = field(default=None, repr=False)
    at_witness: Comparison | None = field(default=None, repr=False)

    @property
    def always(self) -> bool | None:
        """Whether the kernels are equivalent at all values. None if that is undecided."""
        return None if self.verdict == "undecided" else self.verdict == "equivalent"

    @property
    def conditions(self) -> tuple[str, ...] | None:
        """Factored polynomials, as text that sympy reads. "1" is the condition that never holds."""
        if self.factors is None:
            return None
        return tuple(_for_sympy(condition_text(factors)) for factors in self.factors)

    @cached_property
    def L(self) -> Any:
        """The matrix of expressions with Q = Phi_L(P), if the kernels are always equivalent."""
        return (
            None if self.offset is None else over_states(self.P.states, plus_identity(self.offset))
        )

    @cached_property
    def L_inverse(self) -> Any:
        """The inverse of `L`."""
        if self.offset is None:
            return None
        policy = _base_policy(self.P, self.Q)
        offset = Equations(self.Q, self.P, policy, Budget(self.timeout)).offset()
        return over_states(self.P.states, plus_identity(offset))


def _for_sympy(text: str) -> str:
    """Mark the names that sympy would take for a function, a constant or a keyword."""
    return re.sub(
        r"[^-+*/() ]+",
        lambda x: f"Symbol('{x[0]}')" if x[0] in _SYMPY_NAMES or iskeyword(x[0]) else x[0],
        text,
    )


def condition_text(factors: Condition) -> str:
    """Write a condition as a product."""
    if len(factors) < 2:
        return str(factors[0]) if factors else "1"
    return "*".join(f"({factor})" if len(factor.top) > 1 else str(factor) for factor in factors)


def with_free_discount(P: Kernel, Q: Kernel) -> tuple[Kernel, Kernel]:
    """Return two models whose discount is a parameter of its own, between 0 and 1."""
    P, Q = sharing(*(x.replace(discount=None).checked() for x in (P, Q)))
    used = {*formulas_of(P).ranges, *formulas_of(Q).ranges}
    names = ("gamma" + "_" * k for k in count())
    whole = Range(Fraction(0), Fraction(1))
    name = next(x for x in names if x not in used and P.parameters.get(x, whole) == whole)
    P, Q = (x.with_parameters({name: whole}).with_discount(name) for x in (P, Q))
    return P, Q


def compare_parametric(P: Kernel, Q: Kernel, budget: Budget) -> ParametricComparison:
    """Decide where aligned kernels, which share their parameters, are state-action equivalent."""
    discount_below_one(P)
    Q = Q.on(P.space)
    used = {*formulas_of(P).ranges, *formulas_of(Q).ranges}
    ranges = FrozenMap((name, ends) for name, ends in P.parameters.items() if name in used)
    result = ParametricComparison("state-action", "undecided", P, Q, parameters=ranges)
    try:
        equations = Equations(P, Q, _base_policy(P, Q), budget)
        if len(ranges) == 1:
            result = _one_parameter(result, equations, budget)
        elif errors := [error for _, error in equations.errors()]:
            found = conditions(errors, equations.units(), ranges, budget)
            result = replace(result, factors=tuple(found))
        else:
            result = replace(result, factors=())
        if result.factors:
            return _with_witness(result, budget)
        return replace(result, verdict="equivalent", offset=equations.offset())
    except OutOfBudget as error:
        return replace(result, reason=str(error))


def _base_policy(P: Kernel, Q: Kernel) -> Policy:
    """Prefer rows that the kernels share: only the others put anything into formula (20)."""
    same = [p == q for p, q in zip(rows_of(P), rows_of(Q))]
    spans = map(P.space.rows_at, range(len(P.states)))
    return Policy.from_rows(P.space, [max(rows, key=same.__getitem__) for rows in spans])


def _one_parameter(
    result: ParametricComparison, equations: Equations, budget: Budget
) -> ParametricComparison:
    """Take the roots of one gcd. A mixture of the columns mostly finds it with one solve."""
    ((name, ends),) = result.parameters.items()
    zero, undiscounted = equations.context.constant(0), (1 - equations.gamma).polynomials()[0]

    def roots(divisor: Any) -> list[AlgebraicNumber]:
        found = roots_between(univariate(divisor), *ends, budget)
        return [root for root in found if not root.is_root_of(undiscounted)]

    divisor = common_divisor((error for _, error in equations.mixed_errors()), zero)
    changes = {x for row in equations.changes for x in row.values()}
    # Where all rows change alike, the kernels are equivalent whatever the solve would give.
    if divisor.is_zero() or not all(
        root.is_root_of(x.polynomials()[0]) for root in roots(divisor) for x in changes
    ):
        divisor = common_divisor((error for _, error in equations.errors()), divisor)
    if divisor.is_zero():
        return replace(result, factors=(), solutions=())
    solutions = tuple(roots(divisor))
    minimal = dict.fromkeys(root.polynomial for root in solutions)
    factors: tuple[Expression, ...] = tuple(from_univariate(x, name) for x in minimal)
    return replace(result, factors=(factors,), solutions=solutions)


def _with_witness(result: ParametricComparison, budget: Budget) -> ParametricComparison:
    for point, P, Q in _failing_points(result, budget):
        found = compare_state_action(P, Q, budget)
        if found.witness is not None:
            witness = replace(found.witness, parameters=FrozenMap(point))
            shown = witness.as_cost() if P.minimize and Q.minimize else witness
            found = replace(found, witness=shown)
            return replace(result, verdict="different", witness=witness, at_witness=found)
    reason = "no values were found at which both are models and the conditions fail"
    return replace(result, reason=reason)


def _failing_points(
    result: ParametricComparison, budget: Budget
) -> Iterator[tuple[dict[str, Fraction], Kernel, Kernel]]:
    for point in sample_points(result.parameters):
        budget.check("looking for values at which the kernels differ")
        if any(all(factor.subs(point) for factor in factors) for factors in result.factors or ()):
            try:
                P, Q = result.P.subs(point), result.Q.subs(point)
            except InputError:
                continue
            if P.discount != 1:
                yield point, P, Q
