"""The member of P's class that is nearest to Q, in worst-row total variation.

Rows of equal mass differ in total variation by the sum of the shortfalls u = max(0, Q - Q'). So the
program minimises t, with Q' + u >= Q and 0 <= u <= Q in each entry, and sum u <= t in each row. The
upper bound on u is what keeps Q' non-negative.
"""

from dataclasses import replace
from fractions import Fraction

from exactmdp.algebra.lp import Constraint, Optimal
from exactmdp.algebra.rows import ZERO_ROW, make_row, numerator_at, same_rows
from exactmdp.arguments import NumberLike, Settings
from exactmdp.budget import DEFAULT_TIMEOUT, Budget, Progress
from exactmdp.equivalence.state_action import find_value_map
from exactmdp.errors import OutOfBudget
from exactmdp.identifiability.enclosures import advised, outward, patch_for, read_within
from exactmdp.identifiability.evidence import Separation
from exactmdp.identifiability.members import Multipliers, member, shortfall, value_map_of
from exactmdp.identifiability.polytope import Entry, Factor, Polytope, optimal
from exactmdp.identifiability.results import Distance
from exactmdp.model import Kernel, align, as_kernels
from exactmdp.orbit.free_pairs import Support
from exactmdp.orbit.value_map import ValueMap

EXACT_DIMENSION = 20
"""Up to this dimension, the exact program is solved before numpy is imported."""


def distance(
    P: Kernel,
    Q: Kernel,
    *,
    within: NumberLike | None = None,
    discount: NumberLike | None = None,
    set: Settings | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> Distance:
    """Return how far Q is from the kernels that are state-action equivalent to P.

    The distance is the least, over those kernels, of the largest total variation between a row of
    Q and the same row of theirs. It is exact, and 0 only if P and Q are equivalent. The order of
    the arguments matters. Running out of time, or too large a program, raises `OutOfBudget`.

    With `within`, the result has a proved `lower` and `upper` at most so far apart, in place of the
    exact `distance`. On a large class that is much quicker.

    >>> from exactmdp import example
    >>> distance(example("3.9-p"), example("3.9-q")).distance
    Fraction(0, 1)
    >>> distance(example("3.9-p"), example("3.9-q"), discount="1/2").distance > 0
    True
    """
    width, (P, Q) = read_within(within), as_kernels([P, Q], discount, set)
    P, Q = align(P, Q)
    P.require_discount()
    budget = Budget(timeout, progress)
    support = Support(P, budget)
    if same_rows(P.rows, Q.rows) or support.dimension:
        found = find_value_map(P, Q, budget)
        if isinstance(found, ValueMap):
            zero, nothing = Fraction(0), Separation(ZERO_ROW, Multipliers())
            return Distance(P, Q, zero, zero, member(P, Q.rows), found, nothing, width)
    if width and (patch := patch_for(P, support, width, EXACT_DIMENSION)):
        from exactmdp.identifiability.enclosed_distance import enclosed_distance

        if enclosed := enclosed_distance(patch, Q, width, budget):
            return enclosed
    try:
        exact = _Fit(Polytope.of_state_action(P, support, budget), Q, budget).nearest(budget)
    except OutOfBudget as error:
        raise advised(error, width) from None
    lower, upper = outward(exact.lower, width, -1), outward(exact.upper, width, 1)
    return replace(exact, lower=lower, upper=upper, within=width)


class _Fit:
    def __init__(self, polytope: Polytope, Q: Kernel, budget: Budget) -> None:
        self._polytope, self._Q = polytope, Q
        self._factor = factor = Factor(polytope, list(polytope.columns))
        self._t = len(factor.variables)
        self._extra: list[int | None] = [None]  # t, and the column of each shortfall
        self._constraints = factor.row_sums()
        self._entries: dict[Entry, tuple[int, int]] = {}  # its constraint, and that one's multiple
        self._rows: dict[int, tuple[int, int, list[int]]] = {}  # likewise, and where it is short
        slacks: dict[int, list[int]] = {}
        for entry in factor.entries:
            budget.check("setting up the linear program")
            slacks.setdefault(entry[0], []).extend(self._add_entry(entry))
        P = polytope.P
        fixed = (i for i, (p, q) in enumerate(zip(P.rows, Q.rows)) if p != q and i not in slacks)
        worst = max(fixed, key=lambda i: shortfall(P, Q, i, ())[0], default=None)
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
        fixed, columns = shortfall(self._polytope.P, self._Q, i, self._entries)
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
        nearest, value_map = self._polytope.kernel_at([offset], budget), value_map_of(P, offset)
        d = best.value
        return Distance(P, self._Q, d, d, nearest, value_map, self._separation(best))

    def _separation(self, best: Optimal) -> Separation:
        y, denominator = best.dual
        table = {entry: y[k] * times for entry, (k, times) in self._entries.items() if y[k]}
        weights = {i: y[k] * times for i, (k, times, _) in sorted(self._rows.items()) if y[k]}
        table |= {(i, x): weight for i, weight in weights.items() for x in self._rows[i][2]}
        rows = make_row(weights, list(weights.values()), denominator)
        return Separation(rows, Multipliers(tuple(table), tuple(table.values()), denominator))
