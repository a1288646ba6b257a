"""The value of a given policy, as expressions in the free parameters."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from itertools import islice, pairwise
from typing import Any

from exactmdp.algebra.boxes import proved_sign
from exactmdp.algebra.expressions import Expression
from exactmdp.algebra.roots import algebraic_ends, rational_between, roots_between
from exactmdp.algebra.rows import ZERO_ROW, Row, entries
from exactmdp.algebra.symbolic_systems import solve_system, transposed
from exactmdp.budget import Budget
from exactmdp.display import Displayable
from exactmdp.errors import InputError
from exactmdp.frozen import FrozenMap, SparseMap
from exactmdp.model import Kernel, Policy, Reward
from exactmdp.model.formulas import Formulas, bellman_rows, formulas_of
from exactmdp.model.kernel import no_discount
from exactmdp.model.parameters import Range, sample_points
from exactmdp.model.symbolic_matrices import policy_rows
from exactmdp.model.terminals import outline
from exactmdp.model.validate.symbols import ZERO
from exactmdp.solving.episodes import rows_paying_once, stopped_chain
from exactmdp.solving.optimizer.problem import Problem
from exactmdp.solving.optimizer.stopping import resting_rows

_TRIED_POINTS = 40

ParameterPoint = Mapping[str, Fraction]
ByAction = Mapping[str, Mapping[str, Expression]]


@dataclass(frozen=True, repr=False)
class SymbolicEvaluation(Displayable, view="symbolic_values"):
    """A policy's values and advantages as expressions. It has the attributes of an `Evaluation`."""

    kernel: Kernel
    reward: Reward
    minimize: bool
    policy: Policy
    parameters: Mapping[str, Range]
    values: Mapping[str, Expression]
    action_values: ByAction
    advantages: ByAction
    is_optimal: bool | None
    """Whether the policy is optimal at all values inside the ranges. None if that is not known."""
    improvements: Mapping[str, frozenset[str]]
    """The actions that are shown to beat the policy at some values, at each state that has any."""
    start: Mapping[str, Fraction] | None = None
    expected_return: Expression | None = None
    occupancy: Mapping[str, Expression] | None = None
    action_occupancy: ByAction | None = None
    notes: tuple[str, ...] = field(default=())

    def __repr__(self) -> str:
        return f"<Evaluation: {len(self.values)} states, in {', '.join(self.parameters)}>"


def evaluate_symbolic(
    kernel: Kernel,
    policy: Policy,
    reward: Reward,
    minimize: bool,
    start: Row | None,
    notes: tuple[str, ...],
    improvements_at: Callable[[ParameterPoint], Mapping[str, frozenset[str]]],
    budget: Budget,
) -> SymbolicEvaluation:
    """Return a policy's values for a reward that `Kernel.reward` has settled.

    `improvements_at` evaluates with numbers, at the values where the expressions may not hold.
    """
    space, given = kernel.space, formulas_of(kernel, reward)
    rows, gamma, paid = given.rows, given.discount, given.rewards or []
    if gamma is None:
        raise InputError(no_discount())
    resting: Mapping[int, Sequence[int]] = {}
    chain = policy_rows(rows, policy)
    if gamma == 1:
        ended = rows_paying_once(space, reward)
        rows = [{} if i in ended else row for i, row in enumerate(rows)]
        chain, resting = _stopping(rows, paid, policy)
    system = bellman_rows(chain, range(len(chain)), gamma)
    earned = policy_rows([{0: r} for r in paid], policy)
    V = solve_system(system, [transposed(earned).get(0, {})], budget).expressions(0, budget)
    chosen = {w.columns[0] for w in policy.weights if len(w.columns) == 1}
    Q, gaps = [], []
    for i, (s, row) in enumerate(zip(space.owners, rows)):
        budget.check("computing the action values")
        later = () if i in chosen else (p * V[c] for c, p in row.items())
        Q.append(V[s] if i in chosen else paid[i] + gamma * sum(later, ZERO))
        gaps.append(Q[i] - V[s])
    sign = -1 if minimize else 1
    gains = _ever_positive(kernel, given, budget)
    verdicts = [gains(sign * gap) for gap in gaps]
    for s, ways in resting.items():  # resting is worth 0, which no single step of it need show
        for i in ways:
            verdicts[i] = _either(verdicts[i], gains(-sign * V[s]))
    sure = True
    for point in _jumps(given, budget):
        try:
            found = {} if point is None else improvements_at(point)
        except InputError:  # the policy has no total there
            point, found = None, {}
        sure &= point is not None
        for x, actions in found.items():
            for action in actions:
                verdicts[space.find_row(space.index[x], action)] = True
    better = (
        (x, frozenset(a for a, v in space.at_state(s, verdicts).items() if v))
        for s, x in enumerate(space.states)
    )
    improvements = FrozenMap((x, actions) for x, actions in better if actions)

    def by_action(per_row: Sequence[Expression]) -> ByAction:
        return FrozenMap(
            (x, FrozenMap(space.at_state(s, per_row))) for s, x in enumerate(space.states)
        )

    extra: dict[str, Any] = {}
    if start is not None:
        mass = entries(start)
        extra["start"] = SparseMap(((space.states[s], p) for s, p in mass.items()), space.states)
        extra["expected_return"] = sum((V[s] * p for s, p in mass.items()), ZERO)
        if gamma != 1:
            columns = transposed(system)
            side = {s: (1 - gamma) * p for s, p in mass.items()}
            visits = solve_system([columns[s] for s in range(len(V))], [side], budget)
            shares = visits.expressions(0, budget)
            weights = {i: w for weight in policy.weights for i, w in entries(weight).items()}
            extra["occupancy"] = FrozenMap(zip(space.states, shares))
            extra["action_occupancy"] = by_action(
                [shares[s] * weights.get(i, 0) for i, s in enumerate(space.owners)]
            )
    return SymbolicEvaluation(
        kernel,
        reward,
        minimize,
        policy,
        FrozenMap(given.ranges),
        FrozenMap(zip(space.states, V)),
        by_action(Q),
        by_action(gaps),
        False if improvements else True if sure and None not in verdicts else None,
        improvements,
        notes=notes,
        **extra,
    )


def _jumps(given: Formulas, budget: Budget) -> Iterator[ParameterPoint | None]:
    """Yield the values at which a total can jump, and None for any that are no rational point."""
    assert given.discount is not None and given.rewards is not None
    watched = {1 - given.discount}
    if given.discount == 1:
        watched = {*given.rewards, *(p for row in given.rows for p in row.values())}
    vanishing = [x for x in watched if x.names and not proved_sign(x.top, given.ranges)]
    if len(given.ranges) == 1:
        ((name, ends),) = given.ranges.items()
        for x in {x for f in vanishing for x in roots_between(f.polynomials()[0], *ends, budget)}:
            yield None if x.rational is None else {name: x.rational}
    elif vanishing:
        yield None


def _either(first: bool | None, second: bool | None) -> bool | None:
    return first or second or (None if None in (first, second) else False)


def _stopping(
    rows: Sequence[Mapping[int, Expression]], paid: Sequence[Expression], policy: Policy
) -> tuple[list[dict[int, Expression]], Mapping[int, Sequence[int]]]:
    """Return the policy's rows, emptied where it rests, and the ways to rest. Only zeros matter."""
    chain, space = policy_rows(rows, policy), policy.space
    shapes = [outline(sorted(row)) for row in rows]
    choices = list(map(space.rows_at, range(len(chain))))
    problem = Problem(shapes, [int(bool(r)) for r in paid], choices, Fraction(1))
    stopped = stopped_chain(problem, policy, [outline(sorted(row)) for row in chain])
    kept = [{} if shape == ZERO_ROW else row for row, shape in zip(chain, stopped)]
    return kept, resting_rows(problem)


def _ever_positive(
    kernel: Kernel, given: Formulas, budget: Budget
) -> Callable[[Expression], bool | None]:
    """Return a test of whether an expression is positive for some model in the ranges."""

    @cache
    def points() -> list[dict[str, Fraction]]:
        found = []
        for point in islice(sample_points(given.ranges), _TRIED_POINTS):
            budget.check()
            try:
                kernel.subs(point)
            except InputError:
                continue
            found.append(point)
        return found

    def positive(value: Expression, point: ParameterPoint) -> bool:
        try:
            return (value.subs(point).constant or 0) > 0
        except ZeroDivisionError:
            return False

    @cache
    def test(value: Expression) -> bool | None:
        budget.check("testing whether the policy is optimal")
        if not value.names:
            return positive(value, {})
        if len(given.ranges) == 1:
            ((name, ends),) = given.ranges.items()
            top, bottom = value.polynomials()
            low, high = algebraic_ends(*ends)
            cuts = [low, *roots_between(top * bottom, *ends, budget), high]
            return any(positive(value, {name: rational_between(a, b)}) for a, b in pairwise(cuts))
        if proved_sign(value.top, given.ranges) * proved_sign(value.bottom, given.ranges) < 0:
            return False
        return any(positive(value, point) for point in points()) or None

    return test
