"""Every discount at which two kernels are state-action equivalent.

Fix a base policy. Let W be the base rows of Q - P, and take each other row minus its state's base
row: D from P, and C from Q - P. The kernels are equivalent at gamma exactly when

    C + gamma D (I - gamma P^base)^-1 W = 0.

Times the determinant, which is positive on (0, 1), the entries are polynomials. A few random
combinations of them give candidates, and each candidate is then confirmed on all of them.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce
from math import lcm
from random import Random

from flint import fmpz_mat, fmpz_poly, nmod_mat

from exactmdp.algebra.graphs import predecessors, reachable
from exactmdp.algebra.matrices import integer_matrix, rational_matrix
from exactmdp.algebra.multimodular import cleared_image
from exactmdp.algebra.products import combine, restricted
from exactmdp.algebra.roots import AlgebraicNumber, unit_roots
from exactmdp.algebra.rows import Row, difference, dot, make_row
from exactmdp.budget import DEFAULT_TIMEOUT, Budget, Progress
from exactmdp.display import Displayable
from exactmdp.equivalence.state_action import find_value_map, shared_base_policy
from exactmdp.errors import OutOfBudget
from exactmdp.model import Kernel, align, as_kernel
from exactmdp.orbit.free_pairs import Support
from exactmdp.orbit.value_map import ValueMap
from exactmdp.tuning import TUNING

MAX_STATES = 1_000
"""The most states that may lie between a choice and a changed row."""

_COLUMNS_AT_ONCE = 8


@dataclass(frozen=True)
class EquivalentDiscounts(Displayable, view="discounts"):
    """P and Q are state-action equivalent `always`, or else exactly at `discounts`, ascending."""

    P: Kernel = field(repr=False)
    Q: Kernel = field(repr=False)
    always: bool
    discounts: tuple[AlgebraicNumber, ...] = ()

    def __bool__(self) -> bool:
        return self.always or bool(self.discounts)


def equivalent_discounts(
    P: Kernel,
    Q: Kernel,
    *,
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> EquivalentDiscounts:
    """Return the discounts in (0, 1) at which two kernels are state-action equivalent.

    The kernels are matched by label, and their own discounts are ignored. Running out of time
    raises `OutOfBudget`.

    >>> from exactmdp import example
    >>> found = equivalent_discounts(example("3.9-p"), example("3.9-q"))
    >>> found.always, [gamma.rational for gamma in found.discounts]
    (False, [Fraction(4, 5)])
    """
    budget = Budget(timeout, progress)
    P, Q = align(as_kernel(P).replace(discount=None), as_kernel(Q).replace(discount=None))
    budget.check()
    changes = list(map(difference, Q.rows, P.rows))
    base = shared_base_policy(P, Q)
    if len({changes[i] for i in base}) == 1:  # W has equal rows, which leaves C = 0
        return EquivalentDiscounts(P, Q, len(set(changes)) == 1)
    # Which probabilities vary over a class does not depend on the discount.
    if not all(Support(kernel, budget).allows(changes) for kernel in (P, Q)):
        return EquivalentDiscounts(P, Q, False)
    equations = _Equations(P, base, changes, budget)
    if any(C.columns and not D.columns for D, C in equations.rows):
        return EquivalentDiscounts(P, Q, False)
    if not equations.rows:
        return EquivalentDiscounts(P, Q, True)
    divisor = equations.mixed_divisor()
    if not divisor.is_zero():
        roots = unit_roots(divisor, budget)
        if all(root.rational for root in roots):
            return EquivalentDiscounts(P, Q, False, tuple(_confirmed(P, Q, roots, budget)))
    divisor = reduce(fmpz_poly.gcd, equations.polynomials(), divisor)
    if divisor.is_zero():
        return EquivalentDiscounts(P, Q, True)
    return EquivalentDiscounts(P, Q, False, tuple(unit_roots(divisor, budget)))


def _confirmed(
    P: Kernel, Q: Kernel, roots: list[AlgebraicNumber], budget: Budget
) -> Iterator[AlgebraicNumber]:
    for root in roots:
        assert root.rational is not None
        first, second = P.with_discount(root.rational), Q.with_discount(root.rational)
        if isinstance(find_value_map(first, second, budget), ValueMap):
            yield root


class _Equations:
    """The distinct rows of D and C, on the states that lead from D's columns to W's rows."""

    def __init__(self, P: Kernel, base: list[int], changes: list[Row], budget: Budget) -> None:
        self._budget, self._width = budget, len(P.states)
        rows = dict.fromkeys(
            (difference(P.rows[i], P.rows[base[s]]), difference(changes[i], changes[base[s]]))
            for i, s in enumerate(P.space.owners)
        )
        # D (I - gamma P^base)^-1 sends constant columns to 0, so W may lose its commonest row.
        ((usual, _),) = Counter(changes[i] for i in base).most_common(1)
        W = [difference(changes[i], usual) for i in base]
        sources = {x for D, _ in rows for x in D.columns}
        successors = [P.rows[i].columns for i in base]
        changed = [s for s, w in enumerate(W) if w.columns]
        kept = sorted(reachable(successors, sources) & reachable(predecessors(successors), changed))
        narrowed = zip(restricted([D for D, _ in rows], kept), (C for _, C in rows))
        self.rows = [(D, C) for D, C in dict.fromkeys(narrowed) if D.columns or C.columns]
        self._base = restricted([P.rows[base[s]] for s in kept], kept)
        self._W = [W[s] for s in kept]

    def mixed_divisor(self) -> fmpz_poly:
        """Return the gcd of a few random combinations, which every answer is a root of."""
        if len(self._base) > MAX_STATES:
            raise OutOfBudget(
                f"the discounts depend on {len(self._base):,} states, "
                f"and the limit is {MAX_STATES:,}"
            )
        rng, count, mixtures = Random(0), len(self.rows), TUNING.discount_mixtures
        vectors = [[rng.getrandbits(16) for _ in range(self._width)] for _ in range(mixtures)]

        def project(rows: Sequence[Row]) -> list[Row]:
            return [
                make_row(range(mixtures), [dot(r, v) for v in vectors], r.denominator) for r in rows
            ]

        C, D, W = self._matrices(project, mixtures)
        mix = fmpz_mat(mixtures, count, [rng.getrandbits(16) for _ in range(mixtures * count)])
        return reduce(fmpz_poly.gcd, _numerators(mix * C, mix * D, self._base, W, self._budget))

    def polynomials(self) -> Iterator[fmpz_poly]:
        """Yield every entry's numerator, up to a constant factor."""
        used = {x for row in (*self._W, *(C for _, C in self.rows)) for x in row.columns}
        columns = sorted(used)[1:]  # rows sum to 0, so the others determine the first
        for start in range(0, len(columns), _COLUMNS_AT_ONCE):
            batch = columns[start : start + _COLUMNS_AT_ONCE]
            C, D, W = self._matrices(partial(restricted, kept=batch), len(batch))
            yield from _numerators(C, D, self._base, W, self._budget)

    def _matrices(
        self, project: Callable[[Sequence[Row]], list[Row]], width: int
    ) -> tuple[fmpz_mat, fmpz_mat, fmpz_mat]:
        """Return C, D and W in integers, with `project` applied to the rows of C and W."""
        W, common = rational_matrix(project(self._W), width).numer_denom()
        pairs = list(zip((D for D, _ in self.rows), project([C for _, C in self.rows])))
        units = [lcm(D.denominator, C.denominator) for D, C in pairs]
        D, C = (
            [combine([(unit, pair[side])]) for unit, pair in zip(units, pairs)] for side in (0, 1)
        )
        return integer_matrix(C, width) * common, integer_matrix(D, len(self._base)), W


def _numerators(
    C: fmpz_mat, D: fmpz_mat, rows: Sequence[Row], W: fmpz_mat, budget: Budget
) -> list[fmpz_poly]:
    """Return the entries of C + gamma D (I - gamma P)^-1 W, times the determinant of I - gamma P
    and the denominators of P's `rows`, from their residues modulo enough primes."""
    size = len(rows)
    # Each row of I - gamma P has coefficients of total size at most 2, which bounds every minor.
    c, d, w = (max(map(abs, matrix.entries())) for matrix in (C, D, W))
    bound = (c + size * size * d * w) << size
    found = cleared_image(rows, partial(_coefficients, (C, D, W)), bound, budget)
    return list(map(fmpz_poly, found.transpose().tolist()))


def _coefficients(matrices: Sequence[fmpz_mat], P: nmod_mat) -> nmod_mat:
    """Return a row for each power of gamma, by Horner's rule for the adjugate of I - gamma P."""
    C, D, W = (nmod_mat(matrix, P.modulus()) for matrix in matrices)
    flat, X = list(C.entries()), W
    for coefficient in P.charpoly().coeffs()[-2::-1]:
        flat += (C * coefficient + D * X).entries()
        X = P * X + W * coefficient
    return nmod_mat(P.nrows() + 1, C.nrows() * C.ncols(), flat, P.modulus())
