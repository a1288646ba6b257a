"""A few rewards that separate most different kernels, before anything large is computed."""

import random
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from exactmdp.algebra.numbers import Number, fraction
from exactmdp.algebra.rows import Row, dense_numerators, difference, dot, entries, reward_for_values
from exactmdp.model import Kernel

_NUDGES = 40


def reward_with_values(kernel: Kernel, values: Sequence[int]) -> list[Number]:
    """Return the state reward whose optimal values these are: r = V - gamma max_a P_sa V."""
    rows, space = kernel.rows, kernel.space
    paid = reward_for_values(rows, space.owners, kernel.gamma, values)
    return [min(fraction(*paid[i]) for i in space.rows_at(s)) for s in range(len(values))]


def _mean(row: Row, values: Sequence[int]) -> Number:
    total = dot(row, values)
    return fraction(total, row.denominator) if total else 0


def unit_rewards(size: int, states: Sequence[int]) -> Iterator[list[int]]:
    """Yield a reward of 1, and then of -1, at each of the states alone."""
    return (dense_numerators(Row((s,), (sign,), 1), size) for sign in (1, -1) for s in states)


def probes(P: Kernel, Q: Kernel, suspect: int) -> Iterator[Sequence[Number]]:
    """Yield rewards to try, the simplest first. `suspect` is a row at which G differs."""
    n, space, rng = len(P.states), P.space, random.Random(0)
    changed, row = _changed(P, Q, suspect)
    near = sorted(
        {c for K in (P, Q) for i in space.rows_at(space.owners[row]) for c in K.rows[i].columns}
    )

    def scattered(size: int, states: Sequence[int]) -> list[int]:
        amounts = tuple(rng.choices(range(size), k=len(states)))
        return dense_numerators(Row(tuple(states), amounts, 1), n)

    yield from unit_rewards(n, difference(P.rows[changed[0]], Q.rows[changed[0]]).columns[:1])
    yield scattered(10, near)
    # A tie is broken by any difference at all, however far below the precision of a double.
    s = space.owners[row]
    for kernel in (P, Q):
        if values := _tie(kernel, s, _leading(kernel, row, scattered(100, near))):
            yield reward_with_values(kernel, values)
    # Where the walls of s stay put, only another state's choice can show the change in its value.
    for t in _observing_states(P, s, suspect):
        if values := _tie(P, t, _leading(P, row, scattered(100, range(n)))):
            yield reward_with_values(P, values)


def aims(P: Kernel, Q: Kernel, suspect: int) -> set[int]:
    """Return the states at which the probes set up their ties."""
    s = P.space.owners[_changed(P, Q, suspect)[1]]
    return {s, *_observing_states(P, s, suspect)}


def _changed(P: Kernel, Q: Kernel, suspect: int) -> tuple[list[int], int]:
    """Return the rows that differ, and the one to aim at."""
    space = P.space
    changed = [i for i, (p, q) in enumerate(zip(P.rows, Q.rows)) if p != q]
    # A state with one action can only be seen from a choice elsewhere.
    return changed, next((i for i in changed if len(space.rows_at(space.owners[i])) > 1), suspect)


def _observing_states(P: Kernel, s: int, suspect: int) -> Iterable[int]:
    """Return the suspect's state, and another at which the action changes the chance of s."""
    for t in range(len(P.states)):
        first, *others = (P.rows[i] for i in P.space.rows_at(t))
        if t != s and any(s in difference(row, first).columns for row in others):
            return dict.fromkeys([P.space.owners[suspect], t])
    return [P.space.owners[suspect]]


def _best(kernel: Kernel, s: int, values: Sequence[int]) -> Row:
    rows = map(kernel.rows.__getitem__, kernel.space.rows_at(s))
    return max(rows, key=lambda row: _mean(row, values))


def _leading(kernel: Kernel, i: int, values: list[int]) -> list[int]:
    """Nudge the values until row i is the best at its state, if that comes easily."""
    for _ in range(_NUDGES):
        best = _best(kernel, kernel.space.owners[i], values)
        columns, numerators, _ = difference(kernel.rows[i], best)
        if not columns:
            break
        largest = max(map(abs, numerators))
        for column, numerator in zip(columns, numerators):
            values[column] += 50 * numerator // largest
    return values


def _tie(kernel: Kernel, s: int, values: list[int]) -> list[int] | None:
    """Return the values, rescaled, with one raised until a second row catches up with the best."""
    best, rows = _best(kernel, s, values), map(kernel.rows.__getitem__, kernel.space.rows_at(s))
    gaps = [gap for row in rows if (gap := difference(row, best)).columns]
    if not gaps:
        return None
    column = max(zip(gaps[0].numerators, gaps[0].columns))[1]
    rates = ((gap, entries(gap).get(column, 0)) for gap in gaps)
    step = min(Fraction(-_mean(gap, values), rate) for gap, rate in rates if rate > 0)
    values = [v * step.denominator for v in values]
    values[column] += step.numerator
    return values
