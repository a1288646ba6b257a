"""The member of P's class that is nearest to Q, in worst-row total variation.

Rows of equal mass differ in total variation by the sum of the shortfalls u = max(0, Q - Q'). So the
program minimises t, with Q' + u >= Q and 0 <= u <= Q in each entry, and sum u <= t in each row. The
upper bound on u is what keeps Q' non-negative.
"""

from collections.abc import Container
from fractions import Fraction

from exactmdp.algebra.lp import Constraint, Optimal
from exactmdp.algebra.numbers import fraction
from exactmdp.algebra.rows import ZERO_ROW, difference, make_row, numerator_at, same_rows
from exactmdp.arguments import NumberLike
from exactmdp.budget import DEFAULT_TIMEOUT, Budget, Progress
from exactmdp.equivalence.state_action import find_value_map
from exactmdp.identifiability.evidence import Separation
from exactmdp.identifiability.members import Weights, member
from exactmdp.identifiability.polytope import Entry, Factor, Polytope, optimal
from exactmdp.identifiability.results import Distance
from exactmdp.model import Kernel, align
from exactmdp.orbit.free_pairs import Support
from exactmdp.orbit.value_map import ValueMap


def distance(
    P: Kernel,
    Q: Kernel,
    *,
    discount: NumberLike | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> Distance:
    """Return how far Q is from the kernels that are state-action equivalent to P.

    The distance is the least, over those kernels, of the largest total variation between a row of
    Q and the same row of theirs. It is exact, and 0 only if P and Q are equivalent. The order of
    the arguments matters. Running out of time, or too large a program, raises `OutOfBudget`.

    >>> from exactmdp import example
    >>> distance(example("3.9-p"), example("3.9-q")).distance
    Fraction(0, 1)
    >>> distance(example("3.9-p"), example("3.9-q"), discount="1/2").distance > 0
    True
    """
    P, Q = align(P, Q, discount)
    P.require_discount()
    budget = Budget(timeout, progress)
    support = Support(P, budget)
    if same_rows(P.rows, Q.rows) or support.dimension:
        found = find_value_map(P, Q, budget)
        if isinstance(found, ValueMap):
            nearest = member(P, Q.rows)
            return Distance(P, Q, Fraction(0), nearest, found, Separation(ZERO_ROW, Weights()))
    return _Fit(Polytope.of_state_action(P, support), Q).nearest(budget)


def _shortfall(
    P: Kernel, Q: Kernel, i: int, moving: Container[Entry]
) -> tuple[Fraction, list[int]]:
    """Return by how much, and where, every member falls short of Q in a row's constant entries."""
    columns, numerators, denominator = difference(Q.rows[i], P.rows[i])
    short = {x: gap for x, gap in zip(columns, numerators) if gap > 0 and (i, x) not in moving}
    return fraction(sum(short.values()), denominator), list(short)


class _Fit:
    def __init__(self, polytope: Polytope, Q: Kernel) -> None:
        self._polytope, self._Q = polytope, Q
        self._factor = factor = Factor(polytope, list(polytope.columns))
        self._t = len(factor.variables)
        self._extra: list[int | None] = [None]  # t, and the column of each shortfall
        self._constraints = factor.row_sums()
        self._entries: dict[Entry, tuple[int, int]] = {}  # its constraint, and that one's multiple
        self._rows: dict[int, tuple[int, int, list[int]]] = {}  # likewise, and where it is short
        slacks: dict[int, list[int]] = {}
        for entry in factor.entries:
            slacks.setdefault(entry[0], []).extend(self._add_entry(entry))
        P = polytope.P
        fixed = (i for i, (p, q) in enumerate(zip(P.rows, Q.rows)) if p != q and i not in slacks)
        worst = max(fixed, key=lambda i: _shortfall(P, Q, i, ())[0], default=None)
        if worst is not None:
            slacks[worst] = []
        for i, variables in slacks.items():
            self._add_row(i, variables)

    def _add_entry(self, entry: Entry) -> list[int]:
        """Constrain one entry, and return the variable of its shortfall if it can have one."""
        polytope, row = self._polytope, self._Q.rows[entry[0]]
        scale, constant = polytope.scale(entry[0]), polytope.constant(entry)
        top, bottom = Fraction(numerator_at(row, entry[1]), row.denominator).as_integer_ratio()
        self._entries[entry] = len(self._constraints), bottom * scale
        if not top:
            self._constraints.append(self._factor.sign(entry))
            return []
        form = self._factor.form(entry, bottom)
        u = self._t + len(self._extra)
        self._extra.append(entry[1])
        self._constraints += [
            Constraint(form | {u: bottom * scale}, top * scale - bottom * constant),
            Constraint({u: 1}),
            Constraint({u: -bottom}, -top),
        ]
        return [u]

    def _add_row(self, i: int, slacks: list[int]) -> None:
        fixed, columns = _shortfall(self._polytope.P, self._Q, i, self._entries)
        top, bottom = fixed.as_integer_ratio()
        self._rows[i] = len(self._constraints), bottom, columns
        self._constraints.append(
            Constraint(dict.fromkeys(slacks, -bottom) | {self._t: bottom}, top)
        )

    def nearest(self, budget: Budget) -> Distance:
        P = self._polytope.P
        budget.check("solving the linear program")
        best = optimal(self._factor.program(self._constraints, self._extra), {self._t: 1}, budget)
        offset = self._factor.offset(best.point)
        rows = dict(offset)
        value_map = ValueMap(tuple(rows.get(s, ZERO_ROW) for s in range(len(P.states))), True)
        nearest = self._polytope.kernel_at([offset])
        return Distance(P, self._Q, best.value, nearest, value_map, self._separation(best))

    def _separation(self, best: Optimal) -> Separation:
        y, denominator = best.dual
        table = {entry: y[k] * times for entry, (k, times) in self._entries.items() if y[k]}
        weights = {i: y[k] * times for i, (k, times, _) in sorted(self._rows.items()) if y[k]}
        table |= {(i, x): weight for i, weight in weights.items() for x in self._rows[i][2]}
        rows = make_row(weights, list(weights.values()), denominator)
        return Separation(rows, Weights(tuple(table), tuple(table.values()), denominator))
