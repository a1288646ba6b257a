"""A first estimate of y = g + gamma y P by one pass or plain iteration, with an exact error bound.

At ordinary discounts this is over before scipy, which refinement needs, has been imported.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import chain

from exactmdp.algebra.linear.system import Approximation
from exactmdp.algebra.rows import Row

_DIGITS = 24  # natural logarithms of precision to gain
_MOST_STEPS = 3 * 10**7
_BITS = 50


def first_estimate(rows: Sequence[Row], gamma: Fraction, g: Sequence[int]) -> Approximation | None:
    """Return an estimate whose error is the residual's 1-norm over 1 - gamma, if that is quick."""
    if not (size := max(map(abs, g))):
        return None
    start = [x / size for x in g]
    if not (y := _in_one_pass(rows, gamma, start) or _iterated(rows, gamma, start)):
        return None
    # Multiples of each row's denominator keep the residual in integers.
    unit = max(row.denominator for row in rows) * gamma.denominator << _BITS
    tops = (int(x * 2.0**_BITS) * size * (unit >> _BITS) for x in y)
    shares = [top // (gamma.denominator * row.denominator) for top, row in zip(tops, rows)]
    estimate = [share * gamma.denominator * row.denominator for share, row in zip(shares, rows)]
    residual = [unit * x - e for x, e in zip(g, estimate)]
    for share, (columns, numerators, _) in zip(shares, rows):
        flow = share * gamma.numerator
        for column, numerator in zip(columns, numerators):
            residual[column] += flow * numerator
    return Approximation(estimate, unit, Fraction(sum(map(abs, residual)), unit) / (1 - gamma))


def _in_one_pass(rows: Sequence[Row], gamma: Fraction, g: list[float]) -> list[float] | None:
    """Solve a chain or a model in stages, where no row leads to an earlier state."""
    if any(row.columns[0] < s for s, row in enumerate(rows)) or 1 - gamma < 2.0**-30:
        return None
    y, discount = list(g), float(gamma)
    for s, (columns, numerators, denominator) in enumerate(rows):
        if columns[0] == s:
            y[s] /= 1 - discount * (numerators[0] / denominator)
        for column, numerator in zip(columns, numerators):
            if column != s:
                y[column] += discount * (numerator / denominator) * y[s]
    return y


def _iterated(rows: Sequence[Row], gamma: Fraction, g: list[float]) -> list[float] | None:
    lengths = [len(row.columns) for row in rows]
    rounds = _DIGITS // (1 - gamma)
    if rounds * (sum(lengths) + 4 * len(rows)) > _MOST_STEPS:
        return None
    import numpy as np

    targets = np.fromiter(chain.from_iterable(row.columns for row in rows), np.intp)
    origins = np.arange(len(rows)).repeat(lengths)
    chances = float(gamma) * np.array([x / row.denominator for row in rows for x in row.numerators])
    y = start = np.array(g)
    for _ in range(rounds):
        y = start + np.bincount(targets, chances * y[origins], len(rows))
    return list(y.tolist())
