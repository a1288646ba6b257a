"""An MDP whose numbers are polynomials in one parameter, which may be the discount."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce
from typing import TYPE_CHECKING, Any

from flint import fmpz_poly

from exactmdp.algebra.numbers import from_flint, over_common_denominator, to_flint
from exactmdp.algebra.roots import cleared_value, roots_between
from exactmdp.algebra.rows import ZERO_ROW, Row, make_row
from exactmdp.algebra.simplest import simplest_within
from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.model import Kernel, Reward, Space
from exactmdp.solving.episodes import rows_paying_once
from exactmdp.solving.optimizer.problem import Problem
from exactmdp.solving.results import gains

if TYPE_CHECKING:
    from exactmdp.algebra.expressions import Expression

ONE, VARIABLE = fmpz_poly([1]), fmpz_poly([0, 1])


@dataclass(frozen=True)
class PolynomialProblem:
    """What is to be maximised, strictly between `low` and `high`. None is an open end.

    Every denominator is positive there. A row that depends on the parameter holds polynomials in
    place of its integers.
    """

    space: Space
    name: str
    low: Fraction | None
    high: Fraction | None
    rows: Sequence[Row]
    rewards: Sequence[fmpz_poly]
    reward_denominator: fmpz_poly
    discount: tuple[fmpz_poly, fmpz_poly]

    @cached_property
    def varying(self) -> list[int]:
        """The rows that depend on the parameter."""
        return [i for i, row in enumerate(self.rows) if isinstance(row.denominator, fmpz_poly)]

    @property
    def undiscounted(self) -> bool:
        """Whether the discount is 1 throughout."""
        return bool(self.discount[0] == self.discount[1])

    @property
    def in_rewards_only(self) -> bool:
        """Whether neither the rows nor the discount depend on the parameter."""
        return not self.varying and max(p.degree() for p in self.discount) == 0

    @property
    def is_discount(self) -> bool:
        """Whether the parameter is the discount itself."""
        return bool(self.discount == (VARIABLE, ONE))

    @cached_property
    def reward_degree(self) -> int:
        """The highest power in any reward."""
        return max(0, *(int(r.degree()) for r in self.rewards))

    @cached_property
    def choices(self) -> list[range]:
        """The rows of each state."""
        return list(map(self.space.rows_at, range(len(self.space.states))))

    def at(self, x: Fraction) -> Problem:
        """Return the problem at one value. Its rewards are integers, in units of `unit(x)`."""
        rows = list(self.rows) if self.varying else self.rows
        for i in self.varying:
            polynomials: Any = (*rows[i].numerators, rows[i].denominator)
            degree = max(p.degree() for p in polynomials)
            *tops, bottom = (int(cleared_value(p, x, degree)) for p in polynomials)
            rows[i] = make_row(rows[i].columns, tops, bottom)  # type: ignore[index]
        rewards = [int(cleared_value(r, x, self.reward_degree)) for r in self.rewards]
        top, below = (p(to_flint(x)) for p in self.discount)
        return Problem(rows, rewards, self.choices, from_flint(top / below))

    def unit(self, x: Fraction) -> Fraction:
        """Return the positive number by which the rewards of `at(x)` give the true ones."""
        return 1 / from_flint(
            self.reward_denominator(to_flint(x)) * x.denominator**self.reward_degree
        )


def over_discount(kernel: Kernel, reward: Reward, minimize: bool) -> PolynomialProblem:
    """Let the discount vary. A reward that is paid once is (1 - gamma) r a step."""
    once = rows_paying_once(kernel.space, reward)
    whole, below = over_common_denominator(gains(kernel, reward.as_written(), minimize))
    rewards = [fmpz_poly([r, -r] if i in once else [r]) for i, r in enumerate(whole)]
    ends = Fraction(0), Fraction(1)
    return PolynomialProblem(
        kernel.space, "discount", *ends, kernel.rows, rewards, fmpz_poly([below]), (VARIABLE, ONE)
    )


def over_parameter(kernel: Kernel, reward: Reward, minimize: bool, name: str) -> PolynomialProblem:
    """Let one parameter vary. No other may be left free."""
    from exactmdp.model.formulas import formulas_of

    formulas = formulas_of(kernel, reward)
    if others := [other for other in formulas.ranges if other != name]:
        raise InputError(
            f"a sweep is over one parameter, but the model also has {listed(others)}. "
            f"Fix each with {option('set')}."
        )
    low, high = formulas.ranges.get(name) or kernel.parameters[name]
    if low is not None and low == high:
        raise InputError(f"the range of {quoted(name)} is one point, so there is nothing to sweep.")
    if formulas.discount is None:
        kernel.require_discount()
    assert formulas.discount is not None and formulas.rewards is not None
    inside = simplest_within(low, high)
    (top,), bottom = _cleared([formulas.discount], inside)
    rows = [_row(entries, inside) for entries in formulas.rows]
    if top != bottom and (ones := roots_between(bottom - top, low, high)):
        raise InputError(
            f"the discount reaches 1 inside the range of {quoted(name)}, at "
            f"{ones[0].approx:.6g}. Narrow the range, and sweep each side."
        )
    if top == bottom:
        for i in rows_paying_once(kernel.space, reward):
            rows[i] = ZERO_ROW
    paid, below = _cleared(formulas.rewards, inside)
    rewards = [-r for r in paid] if minimize else paid
    return PolynomialProblem(kernel.space, name, low, high, rows, rewards, below, (top, bottom))


def _cleared(
    expressions: Iterable["Expression"], inside: Fraction
) -> tuple[list[fmpz_poly], fmpz_poly]:
    """Return numerators over a denominator that is positive `inside`, and so on the whole range."""
    ratios = [expression.polynomials() for expression in expressions]
    common = reduce(lambda a, b: a * (b / a.gcd(b)), (bottom for _, bottom in ratios), ONE)
    if cleared_value(common, inside) < 0:
        common = -common
    return [top * (common / bottom) for top, bottom in ratios], common


def _row(entries: "dict[int, Expression]", inside: Fraction) -> Row:
    columns = tuple(sorted(entries))
    tops, bottom = _cleared(map(entries.__getitem__, columns), inside)
    if all(p.degree() < 1 for p in (*tops, bottom)):
        return make_row(columns, [int(p[0]) for p in tops], int(bottom[0]))
    polynomials: Any = tuple(tops), bottom
    return Row(columns, *polynomials)
