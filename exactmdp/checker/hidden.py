"""Transition rewards: the one-action states whose visits change no choice (Theorem 4.2).

Such a state is *hidden*: its column of G is zero. The base policy takes every first action.
"""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from math import ceil
from typing import Any

from .guards import need, within
from .models import Model
from .reading import fields, index, integers, items, row, vector
from .rows import Row

_GRID = 1 << 64  # each entry of a residual is rounded up to this grid, so that they add cheaply


def classify(model: Model, vectors: Any) -> tuple[set[int], set[int]]:
    """Return the states whose column of G is proved to be zero, and those proved not to be.

    A vector that changes no choice makes its state a *gate*. Every column is zero that first
    actions cannot reach from the sources without passing a gate.
    """
    n, scope = len(model.states), model.walk(model.sources)
    gates: set[int] = set()
    visible: set[int] = set()
    for k, pair in enumerate(items(vectors)):
        with within(f"vector {k}"):
            u, h = index(items(pair, 2)[0], n), row(pair[1], n)
            need(u not in gates and u not in visible, "its state already has a vector")
            (visible if _changes_a_choice(model, u, h, scope, gates) else gates).add(u)
    return set(range(n)) - model.walk(model.sources - gates, gates), visible


def _changes_a_choice(model: Model, u: int, h: Row, scope: set[int], gates: set[int]) -> bool:
    """Check formula (26), which may fail at the gates, and tell whether (27) fails."""
    near = set().union(*[model.before[t] for t in h.entries])
    for s in ((near | {u}) & scope | h.entries.keys()) - gates:
        holds = h.at(s) - model.gamma * model.first[s].inner(h) == (s == u)
        need(holds, "it does not solve formula (26)")
    choices = (model.at[s] for s in near if len(model.at[s]) > 1)
    return any(len({model.rows[i].inner(h) for i in rows}) > 1 for rows in choices)


def _spread(terms: Iterable[tuple[Fraction | int, Row]]) -> dict[int, Fraction | int]:
    """Sum weight * row, column by column: so many rows have no short common denominator."""
    total: dict[int, Fraction | int] = defaultdict(int)
    for weight, (entries, denominator) in terms:
        if weight:
            factor = Fraction(weight, denominator)
            unit = factor.numerator if factor.denominator == 1 else factor
            for column, numerator in entries.items():
                total[column] += unit * numerator
    return total


def probed(model: Model, zero: set[int], probe: Any) -> set[int]:
    """Return states at which y, a combination of the rows of G, is proved not to be zero.

    y solves y = g + gamma y P, where g combines the action differences. Its sign is known where an
    estimate exceeds its own error, and flows from there, and from g, into the other states.
    """
    given, estimate = fields(probe, "weights estimate")
    weights = integers(given, len(model.rows))
    for rows in model.at:
        need(weights[rows[0]] == 0, "a probe gives weight to a first action")
        weights[rows[0]] = -sum(weights[i] for i in rows)
    g = _spread(zip(weights, model.rows))
    signs, settled = dict(g), set(zero)
    if estimate is not None:
        e, below = vector(estimate, len(model.states))
        later = _spread((model.gamma * x, first) for x, first in zip(e, model.first))
        residuals: list[Fraction | int] = [below * g[s] + later[s] - x for s, x in enumerate(e)]
        norm = sum(ceil(max(r, -r) * _GRID) for r in residuals)
        error = norm // (_GRID * (1 - model.gamma))
        known = {s: x for s, x in enumerate(e) if abs(x) > error}
        signs |= known
        settled |= known.keys()
    above = model.walk({s for s, x in signs.items() if x > 0} - zero, settled)
    beneath = model.walk({s for s, x in signs.items() if x < 0} - zero, settled)
    return above ^ beneath
