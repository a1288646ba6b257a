"""A class as a polytope: its free variables, the probabilities they move, and linear programs.

A variable is a pair (s,x), and the variables of one state s sum to zero. Raising (s,x) by 1 adds
lever_s(i) / scale(i) to the probability (i,x), for every row i. For state-action rewards the
variables are the free entries of L^-1 - I. For transition rewards they are the changes to the
hidden rows themselves.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from exactmdp.algebra.graphs import strong_components
from exactmdp.algebra.lp import Constraint, Optimal, Program
from exactmdp.algebra.products import combine
from exactmdp.algebra.rows import Row, ScaledVector, make_row, numerator_at
from exactmdp.budget import Budget
from exactmdp.errors import OutOfBudget
from exactmdp.identifiability.members import Offset, member
from exactmdp.model import Kernel
from exactmdp.orbit.free_pairs import Support

Entry = tuple[int, int]
"""A row and a successor."""

MAX_COEFFICIENTS = 2_000_000
_MANY_ACTIONS = 8
_BLOCK = 48  # states up to which dense elimination in each column beats a sparse one of all


def _require_small(count: int) -> None:
    if count > MAX_COEFFICIENTS:
        raise OutOfBudget(
            f"the linear program over this class has at least {count:,} coefficients, "
            f"and the limit is {MAX_COEFFICIENTS:,}"
        )


class Polytope:
    """The kernels that the variables (s,x), for x in `columns[s]`, make from P."""

    def __init__(
        self,
        P: Kernel,
        levers: Mapping[int, Mapping[int, int]],
        columns: Mapping[int, Sequence[int]],
        budget: Budget | None = None,
    ) -> None:
        _require_small(sum(len(levers[s]) * len(xs) for s, xs in columns.items()))
        self.P, self.levers, self.columns = P, levers, columns
        self._top = P.gamma.numerator
        self.terms: dict[Entry, dict[int, int]] = {}
        """For each probability that is not constant, the lever of each state that moves it."""
        for s, xs in columns.items():
            if budget:
                budget.check("setting up the linear program")
            for i, lever in levers[s].items():
                for x in xs:
                    self.terms.setdefault((i, x), {})[s] = lever

    @classmethod
    def of_state_action(
        cls, P: Kernel, support: Support, budget: Budget | None = None
    ) -> "Polytope":
        """Return the state-action class."""
        _require_small(support.dimension)
        columns = {s: sorted([s, *xs]) for s, xs in support.free_columns().items()}
        if not columns:
            return cls(P, {}, {})
        top, bottom = P.gamma.numerator, P.gamma.denominator
        levers = {
            s: {i: -bottom * P.rows[i].denominator for i in P.space.rows_at(s)} for s in columns
        }
        for i, row in enumerate(P.rows):
            for s, numerator in zip(row.columns, row.numerators):
                if s in levers:
                    levers[s][i] = levers[s].get(i, 0) + top * numerator
        return cls(P, levers, columns, budget)

    @classmethod
    def of_hidden(cls, P: Kernel, hidden: Sequence[int]) -> "Polytope":
        """Return the transition-reward class, a product of simplices."""
        rows = {u: P.space.starts[u] for u in hidden if len(P.states) > 1}
        levers = {u: {i: P.gamma.numerator * P.rows[i].denominator} for u, i in rows.items()}
        return cls(P, levers, dict.fromkeys(rows, range(len(P.states))))

    def scale(self, row: int) -> int:
        """Return the denominator of a row's levers and constants."""
        return self._top * self.P.rows[row].denominator

    def constant(self, entry: Entry) -> int:
        """Return P's own probability, times its row's scale."""
        return self._top * numerator_at(self.P.rows[entry[0]], entry[1])

    def axes(self) -> list[tuple[int, int]]:
        """Return the pairs (s,x) whose directions, (s,x) up and (s,s) down, are a basis."""
        return [(s, x) for s, xs in self.columns.items() for x in xs if x != s]

    def changes(self, point: Mapping[tuple[int, int], int]) -> dict[Entry, int]:
        """Return what integer values of some variables add to the entries, times their scales."""
        total: dict[Entry, int] = {}
        for (s, x), value in point.items():
            if value:
                for i, lever in self.levers[s].items():
                    total[i, x] = total.get((i, x), 0) + lever * value
        return total

    def kernel_at(self, offsets: Iterable[Offset], budget: Budget | None = None) -> Kernel:
        """Return the member at which the variables take these values, and the others 0."""
        terms: dict[int, list[tuple[int, Row]]] = {}
        for offset in offsets:
            for s, values in offset:
                for i, lever in self.levers[s].items():
                    terms.setdefault(i, []).append((lever, values))
        rows = list(self.P.rows)
        for i, moves in terms.items():
            if budget:
                budget.check("finding the kernel")
            rows[i] = combine([(self.scale(i), rows[i]), *moves], self.scale(i))
        return member(self.P, rows)

    @cached_property
    def factors(self) -> Mapping[int, "Factor"]:
        """The factor of each state. No two move the same probability, so each is its own LP."""
        states = list(self.columns)
        number = dict(zip(states, range(len(states))))
        linked: list[set[int]] = [set() for _ in states]
        for first, *others in set(map(tuple, self.terms.values())):
            for other in others:
                linked[number[first]].add(number[other])
                linked[number[other]].add(number[first])
        blocks = strong_components(list(map(list, linked)))
        factors = [Factor(self, sorted(states[k] for k in block)) for block in blocks]
        return {s: factor for factor in factors for s in factor.states}

    def factor_of(self, entry: Entry) -> "Factor":
        """Return the factor that moves a probability which is not constant."""
        return self.factors[next(iter(self.terms[entry]))]


class Factor:
    """The variables of some states, numbered column by column, and their constraints."""

    def __init__(self, polytope: Polytope, states: Sequence[int]) -> None:
        self.polytope, self.states = polytope, states
        pairs = sorted((x, s) for s in states for x in polytope.columns[s])
        self.variables = {(s, x): j for j, (x, s) in enumerate(pairs)}
        self._program: Program | None = None

    @cached_property
    def entries(self) -> list[Entry]:
        """The probabilities that these variables move."""
        levers = self.polytope.levers
        return sorted({(i, x) for s, x in self.variables for i in levers[s]})

    def form(self, entry: Entry, multiple: int = 1) -> dict[int, int]:
        """Return the variables' coefficients in an entry, times its scale and `multiple`."""
        terms, x = self.polytope.terms[entry], entry[1]
        return {self.variables[s, x]: multiple * lever for s, lever in terms.items()}

    def sign(self, entry: Entry) -> Constraint:
        """Return the constraint that an entry is not negative.

        One row of each state bounds the class, so where there are many, most can wait.
        """
        space = self.polytope.P.space
        rows = space.rows_at(space.owners[entry[0]])
        lazy = len(rows) > _MANY_ACTIONS and entry[0] not in rows[: _MANY_ACTIONS // 2]
        return Constraint(self.form(entry), -self.polytope.constant(entry), lazy=lazy)

    def row_sums(self) -> list[Constraint]:
        """Return the equations that keep every row's total at 1."""
        columns = self.polytope.columns
        return [
            Constraint({self.variables[s, x]: 1 for x in columns[s]}, equality=True)
            for s in self.states
        ]

    def offset(self, point: ScaledVector) -> Offset:
        """Return a point as the rows of its variables."""
        values, denominator = point
        rows = (
            (s, make_row(xs, [values[self.variables[s, x]] for x in xs], denominator))
            for s, xs in zip(self.states, map(self.polytope.columns.__getitem__, self.states))
        )
        return tuple((s, row) for s, row in rows if row.columns)

    def program(self, constraints: list[Constraint], extra: Sequence[int | None] = ()) -> Program:
        """Return a program on these variables, and one more for each column in `extra`.

        Few constraints link one column to another. None stands for a variable of no column.
        """
        columns = [*(x for _, x in self.variables), *extra]
        blocks: dict[int | None, list[int]] = {}
        for j, x in enumerate(columns):
            blocks.setdefault(x, []).append(j)
        few = len(self.states) <= _BLOCK
        return Program(len(columns), constraints, blocks=list(blocks.values()) if few else None)

    def least(self, objective: Mapping[int, int], budget: Budget) -> Optimal:
        """Minimise a linear function. The dual starts with a multiplier for each of `entries`."""
        if self._program is None:
            signs = []
            for entry in self.entries:
                budget.check("setting up the linear program")
                signs.append(self.sign(entry))
            self._program = self.program([*signs, *self.row_sums()])
        return optimal(self._program, objective, budget)


def optimal(program: Program, objective: Mapping[int, int], budget: Budget) -> Optimal:
    """Solve a program over a class, which holds P and is bounded."""
    outcome = program.minimize(objective, budget)
    if not isinstance(outcome, Optimal):
        raise AssertionError("a linear program over a class has no optimum")
    return outcome
