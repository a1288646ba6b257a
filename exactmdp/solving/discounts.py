"""The optimal actions at every discount: Smallwood's regions.

Solve at one rational discount. That policy stays optimal, with the same ties, up to the nearest
roots of its advantage polynomials on either side, and at each root another action joins the tie.
What lies beyond those roots is then covered in the same way.
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor

from flint import fmpz_poly

from exactmdp.algebra.numbers import over_common_denominator, to_flint
from exactmdp.algebra.roots import AlgebraicNumber, apart, separated, sign_changes, unit_roots
from exactmdp.algebra.simplest import simplest_between
from exactmdp.arguments import NumberLike, RewardLike, TerminalRule
from exactmdp.budget import DEFAULT_TIMEOUT, Budget, Progress
from exactmdp.display import Displayable
from exactmdp.frozen import FrozenMap
from exactmdp.model import Kernel, Reward, as_kernel
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.solving.optimizer import Optimizer
from exactmdp.solving.polynomials import advantage_polynomials
from exactmdp.solving.results import action_set, gains

OptimalSets = Mapping[str, frozenset[str]]

_ZERO, _ONE = AlgebraicNumber.of(0), AlgebraicNumber.of(1)


@dataclass(frozen=True, eq=False)
class Breakpoint(AlgebraicNumber):
    """A discount at which the optimal actions change, and all those that are optimal at it."""

    optimal: OptimalSets


@dataclass(frozen=True)
class Interval:
    """The discounts strictly between `low` and `high`, such as `sample`, share `optimal`."""

    low: AlgebraicNumber
    high: AlgebraicNumber
    sample: Fraction
    optimal: OptimalSets


@dataclass(frozen=True, repr=False)
class Sweep(Displayable, view="sweeps", plot="discounts"):
    """Ascending breakpoints, and the intervals, one more, into which they cut (0, 1)."""

    kernel: Kernel
    reward: Reward
    minimize: bool
    breakpoints: tuple[Breakpoint, ...]
    intervals: tuple[Interval, ...]

    @property
    def blackwell(self) -> OptimalSets:
        """The actions that are optimal at every discount close enough to 1."""
        return self.intervals[-1].optimal

    def at(self, discount: AlgebraicNumber | NumberLike) -> OptimalSets:
        """Return every optimal action at one discount."""
        if isinstance(discount, AlgebraicNumber) and 0 < discount < 1:
            gamma = discount
        else:
            gamma = AlgebraicNumber.of(NumberReader().discount(discount))
        k = bisect_left(self.breakpoints, gamma)
        on_one = k < len(self.breakpoints) and self.breakpoints[k] == gamma
        return (self.breakpoints if on_one else self.intervals)[k].optimal

    def __repr__(self) -> str:
        return f"<Sweep: {len(self.kernel.states)} states, {len(self.breakpoints)} breakpoints>"


def for_any_discount(kernel: Kernel, reward: Reward | RewardLike | None = None) -> Kernel:
    """Return the model with some discount: a reward that pays once is read under one."""
    settled = getattr(reward, "discount", None)
    return kernel.with_discount(settled or kernel.discount or Fraction(1, 2))


def sweep(
    model: Kernel,
    reward: Reward | RewardLike | None = None,
    *,
    minimize: bool = False,
    terminal_reward: TerminalRule | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> Sweep:
    """Return every optimal action at every discount in (0, 1). The model's own is not used.

    >>> P = Kernel({"s0": {"a0": ["1/2", "1/2"], "a1": [0, 1]}, "s1": {"a0": [0, 1]}})
    >>> result = sweep(P, {"s0": {"a0": 5, "a1": 10}, "s1": {"a0": -1}})
    >>> result.breakpoints[0].rational, result.blackwell["s0"]
    (Fraction(10, 11), frozenset({'a0'}))
    """
    kernel = as_kernel(model)
    reward = for_any_discount(kernel, reward).reward(reward, terminal_reward)
    search = _Search(
        kernel, _reward_polynomials(kernel, reward, minimize), Budget(timeout, progress)
    )
    found = search.cover()
    roots = separated([interval.high for interval, _ in found[:-1]])
    ends = [_ZERO, *roots, _ONE]
    breakpoints = tuple(
        Breakpoint(root.polynomial, root.interval, tied) for root, (_, tied) in zip(roots, found)
    )
    intervals = tuple(
        Interval(low, high, _between(low, high), interval.optimal)
        for low, high, (interval, _) in zip(ends, ends[1:], found)
    )
    return Sweep(kernel, reward, minimize, breakpoints, intervals)


def _reward_polynomials(kernel: Kernel, reward: Reward, minimize: bool) -> list[fmpz_poly]:
    """Return a positive multiple of each row's reward. One paid once is (1 - gamma) r a step."""
    amounts = list(gains(kernel, reward, minimize))
    once = {i for s in reward.once for i in kernel.space.rows_at(s)}
    for i in once:
        amounts[i] /= 1 - (reward.discount or Fraction(0))
    whole, _ = over_common_denominator(amounts)
    return [fmpz_poly([r, -r] if i in once else [r]) for i, r in enumerate(whole)]


def _between(low: AlgebraicNumber, high: AlgebraicNumber) -> Fraction:
    low, high = apart(low, high)
    return simplest_between(low.interval[1], high.interval[0])


def _may_vanish(polynomial: fmpz_poly, low: Fraction, high: Fraction) -> bool:
    """Try a wider interval with short ends first: the test's cost grows with their length."""
    unit = 4 << int(1 / (high - low)).bit_length()
    wider = Fraction(floor(low * unit), unit), Fraction(ceil(high * unit), unit)
    return sign_changes(polynomial, *wider) > 0 and sign_changes(polynomial, low, high) > 0


class _Search:
    def __init__(self, kernel: Kernel, rewards: Sequence[fmpz_poly], budget: Budget) -> None:
        self._kernel, self._rewards, self._budget = kernel, rewards, budget

    def cover(self) -> list[tuple[Interval, OptimalSets]]:
        """Return the intervals in order, each with the optimal actions at its upper end."""
        found: list[tuple[Interval, OptimalSets]] = []
        gaps = [(_ZERO, _ONE)]
        while gaps:
            self._budget.check(f"{len(found):,} intervals found")
            low, high = gaps.pop()
            gamma, advantages = self._probe(low, high)
            left, right = self._nearest_roots(advantages, low, gamma, high)
            optimal = self._sets([p.is_zero() for p in advantages])
            tied = self._sets(list(map(right.is_root_of, advantages)))
            found.append((Interval(left, right, gamma, optimal), tied))
            gaps += [(a, b) for a, b in ((low, left), (right, high)) if a != b]
        return sorted(found, key=lambda pair: pair[0].sample)

    def _probe(
        self, low: AlgebraicNumber, high: AlgebraicNumber
    ) -> tuple[Fraction, list[fmpz_poly]]:
        """Return a discount in the gap that is no breakpoint, and the advantages of its optimum."""
        while True:
            gamma = _between(low, high)
            point = to_flint(gamma)
            rewards = [r[0] * gamma.denominator + r[1] * gamma.numerator for r in self._rewards]
            kernel = self._kernel.replace(discount=gamma)
            optimizer = Optimizer(kernel, list(map(int, rewards)), self._budget)
            policy = [optimizer.optimal(s)[0] for s in range(len(kernel.states))]
            advantages = advantage_polynomials(kernel, self._rewards, policy, self._budget)
            if all(p.is_zero() or p(point) for p in advantages):
                return gamma, advantages
            low = AlgebraicNumber.of(gamma)

    def _nearest_roots(
        self,
        advantages: list[fmpz_poly],
        low: AlgebraicNumber,
        gamma: Fraction,
        high: AlgebraicNumber,
    ) -> tuple[AlgebraicNumber, AlgebraicNumber]:
        """Narrow the gap to the roots nearest to gamma. Most polynomials are never factored."""
        for polynomial in advantages:
            self._budget.check()
            if not polynomial.is_zero() and _may_vanish(
                polynomial, low.interval[0], high.interval[1]
            ):
                for root in unit_roots(polynomial, self._budget):
                    low, high = (max(low, root), high) if root < gamma else (low, min(high, root))
        return low, high

    def _sets(self, marked: Sequence[bool]) -> OptimalSets:
        kernel = self._kernel
        return FrozenMap(
            (label, action_set(kernel, [i for i in kernel.space.rows_at(s) if marked[i]]))
            for s, label in enumerate(kernel.states)
        )
