"""A few rewards that separate most different kernels, before anything large is computed."""

import random
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain, islice

from exactmdp.algebra.numbers import Number, fraction
from exactmdp.algebra.rows import Row, dense_numerators, difference, dot, entries
from exactmdp.model import Kernel


def reward_with_values(kernel: Kernel, values: Sequence[int]) -> list[Number]:
    """Return the state reward whose optimal values these are: r = V - gamma max_a P_sa V."""
    rows, gamma = kernel.rows, kernel.gamma
    return [
        v - gamma * max(_mean(rows[i], values) for i in kernel.space.rows_at(s))
        for s, v in enumerate(values)
    ]


def _mean(row: Row, values: Sequence[int]) -> Number:
    total = dot(row, values)
    return fraction(total, row[2]) if total else 0


def unit_rewards(size: int, states: Sequence[int]) -> Iterator[list[int]]:
    """Yield a reward of 1, and then of -1, at each of the states alone."""
    return (dense_numerators(((s,), (sign,), 1), size) for sign in (1, -1) for s in states)


def probes(P: Kernel, Q: Kernel, suspect: int) -> Iterator[Sequence[Number]]:
    """Yield rewards to try, the simplest first. `suspect` is a row at which G differs."""
    n, owners, rng = len(P.states), P.space.owners, random.Random(0)
    changed = [i for i, (p, q) in enumerate(zip(P.rows, Q.rows)) if p != q]
    moved = difference(P.rows[changed[0]], Q.rows[changed[0]])[0]
    yield from unit_rewards(n, moved[:1])
    yield rng.choices(range(10), k=n)
    # A tie is broken by any difference at all, however far below the precision of a double.
    choosing = (i for i in changed if len(P.space.rows_at(owners[i])) > 1)
    for i in dict.fromkeys(chain(islice(choosing, 1), [suspect])):
        for kernel in (P, Q):
            if values := _tie(kernel, i, rng):
                yield reward_with_values(kernel, values)


def _tie(kernel: Kernel, i: int, rng: random.Random) -> list[int] | None:
    """Return values at which two different rows lead at a state, if possible row i among them."""
    rows = [kernel.rows[j] for j in kernel.space.rows_at(kernel.space.owners[i])]
    values = rng.choices(range(100), k=len(kernel.states))
    own, support = kernel.rows[i], sorted({column for row in rows for column in row[0]})
    for _ in range(8 * len(rows)):
        best = max(rows, key=lambda row: _mean(row, values))
        if _mean(own, values) == _mean(best, values):
            break
        for column in support:
            values[column] = rng.randrange(100)
    best = max([own, *rows], key=lambda row: _mean(row, values))
    gaps = [gap for row in rows if (gap := difference(row, best))[0]]
    if not gaps:
        return None
    # Raise one value until another row catches up.
    column = max(zip(gaps[0][1], gaps[0][0]))[1]
    rates = ((gap, entries(gap).get(column, 0)) for gap in gaps)
    step = min(Fraction(-_mean(gap, values), rate) for gap, rate in rates if rate > 0)
    values = [v * step.denominator for v in values]
    values[column] += step.numerator
    return values
