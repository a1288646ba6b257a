"""The matrix L, and the map Phi_L, where there are free parameters.

With B = E - gamma Q, the matrix L = I + gamma X carries P to Q exactly when B X = Q - P.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from random import Random

from exactmdp.algebra.expressions import Expression, Polynomial, moved
from exactmdp.algebra.symbolic_systems import (
    Solved,
    Vector,
    cleared,
    combination,
    inverse,
    ring_of,
    solve_system,
    transposed,
)
from exactmdp.budget import Budget
from exactmdp.display import Displayable
from exactmdp.errors import InputError, NotAKernelError
from exactmdp.model import Kernel, Policy
from exactmdp.model.formulas import bellman_rows, discount_below_one, rows_of
from exactmdp.model.parameters import Range, Symbolic
from exactmdp.model.state_matrices import over_states
from exactmdp.model.symbolic_matrices import ExpressionMatrix, dense, policy_rows
from exactmdp.model.validate.symbols import ZERO, terms_of

ONE = Expression.of(1)

SymbolicOffset = tuple[tuple[tuple[int, Expression], ...], ...]
"""The sparse rows of L - I."""


class Equations:
    """B X = Q - P for two aligned kernels, solved on one policy's rows and tried on the others.

    Since B 1 = (1 - gamma) 1, a row that all of Q - P has in common is set aside at no cost.
    """

    def __init__(self, P: Kernel, Q: Kernel, policy: Policy, budget: Budget) -> None:
        self.gamma, self._policy, self._budget = discount_below_one(P), policy, budget
        self._first, second = rows_of(P), rows_of(Q)
        self._B = bellman_rows(second, P.space.owners, self.gamma)
        changes = [combination([(1, q), (-1, p)]) for p, q in zip(self._first, second)]
        counts = Counter(terms_of(row.items()) for row in policy_rows(changes, policy))
        self._usual = dict(counts.most_common(1)[0][0])
        self.changes = [combination([(1, row), (-1, self._usual)]) for row in changes]
        self.context = ring_of([*self._first, *second, {0: self.gamma}])
        self._W = transposed(policy_rows(self.changes, policy))
        self._solved: Solved | None = None

    def _solve(self, sides: Sequence[Vector]) -> Solved:
        if not sides:
            return Solved([], ONE)
        rows = policy_rows(self._B, self._policy)
        self._solved = solve_system(rows, sides, self._budget, self.context)
        return self._solved

    @cached_property
    def _whole(self) -> Solved:
        return self._solve(list(self._W.values()))

    def units(self) -> list[Polynomial]:
        """Return polynomials that are not zero wherever both are models with a discount below 1."""
        entries = {x for row in (*self._first, *self._B, *self.changes) for x in row.values()}
        parts = {Expression(x.bottom) for x in entries} | {self.gamma, 1 - self.gamma}
        parts |= set() if self._solved is None else {self._solved.determinant}
        return [moved(x.top, self.context) for x in parts if x.names]

    def errors(self) -> Iterator[tuple[int, Polynomial]]:
        """Yield the row and the numerator of each entry of B X - (Q - P) that is not zero."""
        return self._errors(self.changes, dict(zip(self._W, self._whole.columns)))

    def mixed_errors(self) -> Iterator[tuple[int, Polynomial]]:
        """Do so for one random combination of the columns, which vanishes wherever they all do."""
        rng = Random(0)
        weights = [rng.randrange(1, 2**16) for _ in self._policy.weights]
        totals = (sum((x * weights[c] for c, x in row.items()), ZERO) for row in self.changes)
        mixed = [{0: total} if total else {} for total in totals]
        sides = transposed(policy_rows(mixed, self._policy))
        return self._errors(mixed, dict(zip(sides, self._solve(list(sides.values())).columns)))

    def _errors(
        self, wanted: Sequence[Vector], X: Mapping[int, tuple[list[Polynomial], Polynomial]]
    ) -> Iterator[tuple[int, Polynomial]]:
        context = self.context
        solved = {w.columns[0] for w in self._policy.weights if len(w.columns) == 1}
        for i, goal in enumerate(wanted):
            if i in solved:
                continue
            row, scale = cleared(self._B[i], context) if X else ({}, None)
            for k in goal.keys() | X.keys():
                self._budget.check("checking the matrix on every row")
                top, bottom = (moved(x, context) for x in _parts(goal.get(k, ZERO)))
                error = top
                if k in X:
                    u, common = X[k]
                    error = sum(x * u[c] for c, x in row.items()) * bottom - top * scale * common
                if not error.is_zero():
                    yield i, error

    def offset(self) -> SymbolicOffset:
        """Return the rows of L - I."""
        columns = [self._whole.expressions(k, self._budget) for k in range(len(self._W))]
        usual = [(c, x * self.gamma / (1 - self.gamma)) for c, x in self._usual.items()]
        return tuple(
            terms_of([*usual, *((c, self.gamma * x[s]) for c, x in zip(self._W, columns))])
            for s in range(len(self._policy.weights))
        )

    def determinant(self) -> Expression:
        """Return det L, which is the ratio (22)."""
        if not self._W:
            return ONE
        own = policy_rows(self._first, self._policy)
        above = solve_system(bellman_rows(own, range(len(own)), self.gamma), [], self._budget)
        return above.determinant / self._whole.determinant


def _parts(value: Expression) -> tuple[Polynomial, Polynomial]:
    return value.top, value.bottom


def plus_identity(offset: SymbolicOffset) -> ExpressionMatrix:
    """Return L itself."""
    return dense([dict(terms_of([*row, (s, ONE)])) for s, row in enumerate(offset)], len(offset))


@dataclass(frozen=True)
class SymbolicRecovery(Displayable, view="symbolic_orbit"):
    """L by formula (20) for `policy`, and the pairs at which (11) fails for some parameters."""

    policy: Policy
    determinant: Expression
    failures: tuple[tuple[str, str], ...]
    offset: SymbolicOffset = field(repr=False)
    P: Kernel = field(repr=False, compare=False)
    Q: Kernel = field(repr=False, compare=False)

    @cached_property
    def L(self) -> ExpressionMatrix:
        """The matrix, in the first kernel's state order."""
        return over_states(self.P.states, plus_identity(self.offset))

    @property
    def parameters(self) -> Mapping[str, Range]:
        """The ranges of the names that L may use."""
        return self.P.parameters

    @property
    def equivalent(self) -> bool:
        """Whether L carries the first kernel to the second at all values of the parameters."""
        return not self.failures

    def __bool__(self) -> bool:
        return self.equivalent


def recover_symbolic(P: Kernel, Q: Kernel, policy: Policy, budget: Budget) -> SymbolicRecovery:
    """Compute L for aligned kernels, and check it on every row."""
    equations, pairs = Equations(P, Q, policy, budget), list(P.space.pairs())
    failures = tuple(pairs[i] for i in dict.fromkeys(i for i, _ in equations.errors()))
    return SymbolicRecovery(policy, equations.determinant(), failures, equations.offset(), P, Q)


def transform_symbolic(
    P: Kernel, matrix: ExpressionMatrix, inverted: bool, budget: Budget
) -> Kernel:
    """Return Phi_L(P), over as much of the ranges as leaves it a kernel."""
    gamma, space = discount_below_one(P), P.space
    if problems := [
        f"row {number} of the matrix sums to {total}, and L 1 = 1 needs 1."
        for number, row in enumerate(matrix, 1)
        if (total := sum(row, ZERO)) != 1
    ]:
        raise InputError(*problems)
    given = [{c: x for c, x in enumerate(row) if x} for row in matrix]
    try:
        M = given if inverted else inverse(given, budget)
    except ZeroDivisionError:
        raise InputError("the matrix is singular, and L must be invertible.") from None
    H = [combination([(1, row), (-1, {s: ONE})]) for s, row in enumerate(M)]
    old, rows = rows_of(P), []
    for row, s in zip(old, space.owners):
        budget.check("applying the matrix")
        rows.append(
            combination([(1, row), (-1 / gamma, H[s]), *((p, H[c]) for c, p in row.items())])
        )
    changed = {space.states[s] for s, p, q in zip(space.owners, old, rows) if p != q}
    Q = P.replace(
        rows=Symbolic.holding((terms_of(row.items()) for row in rows), P.parameters),
        terminal=P.terminal - changed,
        ends=P.ends - changed,
    ).admitting(P.rewards, *P.features.values())
    try:
        return Q.checked(narrowing=True)
    except InputError as error:
        raise NotAKernelError(*error.problems) from None
