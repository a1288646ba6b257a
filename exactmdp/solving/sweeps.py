"""The optimal actions at every value of one parameter, or at every discount."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from itertools import compress

from exactmdp.algebra.numbers import brief_text
from exactmdp.algebra.roots import AlgebraicNumber, rational_between, separated
from exactmdp.arguments import NumberLike, RewardLike, Settings, TerminalRule
from exactmdp.budget import DEFAULT_TIMEOUT, Budget, Progress
from exactmdp.display import Displayable
from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.frozen import FrozenMap
from exactmdp.model import Kernel, Reward, as_kernel
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.solving.breakpoints import pieces
from exactmdp.solving.one_parameter import PolynomialProblem, over_discount, over_parameter

OptimalSets = Mapping[str, frozenset[str]]


@dataclass(frozen=True, eq=False)
class Breakpoint(AlgebraicNumber):
    """A value at which the optimal actions change, and all those that are optimal at it."""

    optimal: OptimalSets
    variable: str = "gamma"
    """The name in which its polynomial is written."""


@dataclass(frozen=True)
class Interval:
    """The values strictly between `low` and `high`, such as `sample`, share `optimal`.

    An end is None where the parameter's range is open.
    """

    low: AlgebraicNumber | None
    high: AlgebraicNumber | None
    sample: Fraction
    optimal: OptimalSets
    rows: tuple[int, ...] = field(default=(), repr=False, compare=False)
    """An optimal row at each state. At discount 1, the number after the last row is stopping."""


@dataclass(frozen=True, repr=False)
class Sweep(Displayable, view="sweeps", plot="sweeps"):
    """Ascending breakpoints, and the intervals, one more, into which they cut the range."""

    kernel: Kernel
    reward: Reward
    minimize: bool
    breakpoints: tuple[Breakpoint, ...]
    intervals: tuple[Interval, ...]
    over: str | None
    """The parameter, or None for the discount."""
    blackwell: OptimalSets | None
    """The actions optimal at every discount close enough to 1, if that is where the range ends."""

    def at(self, discount: AlgebraicNumber | NumberLike) -> OptimalSets:
        """Return every optimal action at one discount, or one value of the parameter."""
        low, high, x = self.intervals[0].low, self.intervals[-1].high, discount
        if not isinstance(x, AlgebraicNumber):
            x = AlgebraicNumber.of(NumberReader().number(x))
        if (low is not None and x <= low) or (high is not None and x >= high):
            ends = ("none" if end is None else brief_text(end.interval[0]) for end in (low, high))
            raise InputError(
                f"the sweep covers only what lies strictly between the ends {' and '.join(ends)}."
            )
        k = bisect_left(self.breakpoints, x)
        on_one = k < len(self.breakpoints) and self.breakpoints[k] == x
        return (self.breakpoints if on_one else self.intervals)[k].optimal

    def __repr__(self) -> str:
        return f"<Sweep: {len(self.kernel.states)} states, {len(self.breakpoints)} breakpoints>"


def swept_parameter(kernel: Kernel, over: str | None) -> str | None:
    """Return the free parameter that `over` names, or None for the discount."""
    if over is None or (isinstance(over, str) and over in kernel.parameters):
        return over
    if over == "discount":
        return None
    free = f"Its free parameters are {listed(kernel.parameters)}" if kernel.parameters else ""
    advice = free or f"Leave out {option('over')} to sweep the discount"
    raise InputError(f"the model has no free parameter {quoted(str(over))}. {advice}.")


def for_any_discount(kernel: Kernel, reward: Reward | RewardLike | None = None) -> Kernel:
    """Return the model with some discount below 1: a reward that pays once is read under one."""
    known = reward.discount if isinstance(reward, Reward) else None
    return kernel.with_discount(known if isinstance(known, Fraction) else Fraction(1, 2))


def problem_of(
    kernel: Kernel, reward: Reward, minimize: bool, over: str | None
) -> PolynomialProblem:
    """Return what a sweep solves."""
    if over is not None:
        is_used = kernel.is_symbolic or reward.is_symbolic
        if not is_used and over.casefold() in ("discount", "gamma", "beta", "\u03b3", "\u03b2"):
            raise InputError(
                f"neither the model nor the reward uses {quoted(over)}. Leave out {option('over')} "
                "to sweep the discount."
            )
        return over_parameter(kernel, reward, minimize, over)
    numeric = for_any_discount(kernel, reward)
    if numeric.is_symbolic or reward.is_symbolic:
        raise InputError(
            f"the model leaves {listed(kernel.parameters)} free. Sweep a parameter with "
            f"{option('over')}, or fix it with {option('set')} to sweep the discount."
        )
    return over_discount(numeric, reward, minimize)


def sweep(
    model: Kernel,
    reward: Reward | RewardLike | None = None,
    *,
    over: str | None = None,
    discount: NumberLike | None = None,
    set: Settings | None = None,
    minimize: bool | None = None,
    terminal_reward: TerminalRule | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> Sweep:
    """Return every optimal action at every value inside the range of the parameter `over`.

    Without one, the sweep is over every discount in (0, 1), and the model's own is not used.

    >>> P = Kernel({"s0": {"a0": ["1/2", "1/2"], "a1": [0, 1]}, "s1": {"a0": [0, 1]}})
    >>> result = sweep(P, {"s0": {"a0": 5, "a1": 10}, "s1": {"a0": -1}})
    >>> result.breakpoints[0].rational, result.blackwell["s0"]
    (Fraction(10, 11), frozenset({'a0'}))
    """
    kernel = as_kernel(model, discount, set)
    over, minimize = swept_parameter(kernel, over), kernel.minimizing(minimize)
    budget = Budget(timeout, progress)
    reading = for_any_discount(kernel, reward) if over is None else kernel
    reward = reading.reward(reward, terminal_reward, minimize=minimize)
    problem = problem_of(kernel, reward, minimize, over)
    found = pieces(problem, budget)
    ends = separated([found[0].low, *(piece.high for piece in found)])
    labels = cache(lambda actions, marks: frozenset(compress(actions, marks)))
    space = kernel.space
    spans: Sequence[slice] = list(map(slice, space.starts, space.starts[1:]))

    def sets(marks: bytes) -> OptimalSets:
        return FrozenMap(
            zip(space.states, map(labels, space.actions, map(marks.__getitem__, spans)))
        )

    breakpoints = tuple(
        Breakpoint(root.polynomial, root.interval, sets(piece.tied), over or "gamma")
        for root, piece in zip(ends[1:-1], found)
        if root is not None
    )
    intervals = tuple(
        Interval(low, high, rational_between(low, high), sets(piece.optimal), tuple(piece.policy))
        for low, high, piece in zip(ends, ends[1:], found)
    )
    blackwell = intervals[-1].optimal if problem.is_discount and problem.high == 1 else None
    return Sweep(kernel, reward, minimize, breakpoints, intervals, over, blackwell)
