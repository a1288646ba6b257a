"""The values of one parameter at which every observed action is optimal.

A sweep gives each task's optimal actions inside the range, and the range's ends are solved by
themselves. The values that fit all the tasks so far narrow the range for the next.
"""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import groupby

from exactmdp.algebra.roots import AlgebraicNumber, algebraic_ends
from exactmdp.budget import Budget
from exactmdp.errors import InputError, OutOfBudget, listed, option, quoted
from exactmdp.inference.observations import Seen, observation_count, observed_tasks, violations
from exactmdp.inference.results import Consistency, ValueRange
from exactmdp.model import Kernel, Reward
from exactmdp.model.families import Tasks, gains_of
from exactmdp.model.formulas import formulas_of
from exactmdp.model.parameters import Range
from exactmdp.model.substitution import reward_at
from exactmdp.solving import sweep


def free_parameter(kernel: Kernel, tasks: Tasks) -> str | None:
    """Return the parameter whose values are asked for. One that nothing uses gives way."""
    if len(kernel.parameters) == 1:
        return next(iter(kernel.parameters))
    rewards = [reward for reward in gains_of(tasks) if reward.is_symbolic] or gains_of(tasks)[:1]
    used = dict.fromkeys(name for reward in rewards for name in formulas_of(kernel, reward).ranges)
    if len(used) > 1:
        raise InputError(
            f"the values that fit are found for one parameter, but {listed(used)} are free. "
            f"Fix all but one with {option('set')}."
        )
    return next(iter(used), None)


def fitting_values(kernel: Kernel, tasks: Tasks, name: str, budget: Budget) -> Consistency:
    """Return every value in the parameter's closed range at which the model fits."""
    low, high = algebraic_ends(*kernel.parameters[name])
    values = [ValueRange(low, high, low is not None, high is not None)]
    observed = observed_tasks(tasks)
    for k, (task, gain, seen) in enumerate(observed, 1):
        budget.check(status := f"task {k:,} of {len(observed):,}")
        low, high = values[0].low, values[-1].high
        hull = Range(low.interval[0] if low else None, high.interval[1] if high else None)
        try:
            own = list(_one_task(kernel, name, hull, gain, seen, budget))
        except InputError as error:
            raise error.within(f"task {quoted(task)}") from None
        except OutOfBudget:
            budget.check(status)  # the sweep knows only its own share of the time
            raise
        if not (values := [both for a in values for b in own if (both := _common(a, b))]):
            break
    count = observation_count(tasks)
    return Consistency(kernel, bool(values), count, (), name, tuple(values), tasks.notes)


def _one_task(
    kernel: Kernel, name: str, within: Range, gain: Reward, seen: Seen, budget: Budget
) -> Iterator[ValueRange]:
    def fits(optimal: Mapping[str, frozenset[str]]) -> bool:
        return all(actions <= optimal[state] for state, actions in seen.items())

    def end(x: Fraction | None) -> list[tuple[bool, ValueRange]]:
        if x is None:
            return []
        return [(_fits_at(kernel, {name: x}, gain, seen, budget), _point(AlgebraicNumber.of(x)))]

    cells = end(within.low)
    if within.low is None or within.low != within.high:
        narrowed = kernel.replace(minimize=False).with_parameters({name: within})
        found = sweep(narrowed, gain, over=name, timeout=budget.remaining)
        for part, point in zip(found.intervals, [*found.breakpoints, None]):
            low, high = (x and _plain(x) for x in (part.low, part.high))
            cells.append((fits(part.optimal), ValueRange(low, high, False, False)))
            if point is not None:
                cells.append((fits(point.optimal), _point(_plain(point))))
        cells += end(within.high)
    for good, run in groupby(cells, lambda cell: cell[0]):
        if good:
            yield _joined([part for _, part in run])


def _fits_at(
    kernel: Kernel, value: Mapping[str, Fraction], gain: Reward, seen: Seen, budget: Budget
) -> bool:
    """A value at which there is no model, or no optimum, does not fit."""
    try:
        model, paid = kernel.subs(value), gain.as_written()
        if paid.is_symbolic:
            paid = reward_at(paid, kernel.parameters, value)
        paid = model.reward(paid, "once" if gain.once else "forever")
        return next(violations(model, "", paid, seen, budget), None) is None
    except InputError:
        return False


def _plain(x: AlgebraicNumber) -> AlgebraicNumber:
    return AlgebraicNumber(x.polynomial, x.interval)


def _point(x: AlgebraicNumber) -> ValueRange:
    return ValueRange(x, x, True, True)


def _joined(run: Sequence[ValueRange]) -> ValueRange:
    return ValueRange(run[0].low, run[-1].high, run[0].low_included, run[-1].high_included)


def _common(*parts: ValueRange) -> ValueRange | None:
    """Return the intersection of intervals, unless it is empty."""
    low = max((part.low for part in parts if part.low is not None), default=None)
    high = min((part.high for part in parts if part.high is not None), default=None)
    has_low = all(part.low_included for part in parts if part.low == low)
    has_high = all(part.high_included for part in parts if part.high == high)
    if low is None or high is None or low < high or (low == high and has_low and has_high):
        return ValueRange(low, high, has_low, has_high)
    return None
