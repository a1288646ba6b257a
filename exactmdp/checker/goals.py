"""The optimal actions for a reward that is a gain at one state g, and nothing else.

V* is then a positive multiple of u, where u(g) = 1 and elsewhere u is the largest gamma P u. So the
optimal actions are those that maximise P u. docs/theory/tasks.md has the argument.
"""

from collections import defaultdict
from fractions import Fraction
from typing import Any

from .guards import afford, need
from .models import Model
from .reading import fields, indices, integers, lookup, number, typed, vector
from .rows import Row, same


def goal_optimum(model: Model, reward: Any, evidence: Any) -> list[set[int]]:
    """Return the optimal rows of each state, for a state reward."""
    paid = {lookup(state, model.index): number(r) for state, r in typed(reward, dict).items()}
    need(len(paid) == 1 and min(paid.values()) > 0, "the reward is not a gain at one state")
    (goal,) = paid
    listed, estimate, grouping = fields(evidence, "states estimate classes")
    states = indices(listed, len(model.states))
    numerators, one = vector(estimate, len(states))
    v, classes = dict(zip(states, numerators)), dict(zip(states, integers(grouping, len(states))))
    need(v.get(goal) == one, "the estimate is not 1 at the goal")
    need(all(model.before[s] <= v.keys() for s in states), "the listed states can be entered")
    need(list(classes.values()).count(classes[goal]) == 1, "the goal is not alone in its class")
    survivors = _survivors(model, v, goal)
    first: dict[int, Row] = {}
    for s, rows in survivors.items():
        for chances in (_lumped(model.rows[i], classes) for i in rows):
            alike = same(first.setdefault(classes[s], chances), chances)
            need(alike, "the surviving actions of a class lead to the classes differently")
    return [set(survivors.get(s, rows)) for s, rows in enumerate(model.at)]


def _survivors(model: Model, v: dict[int, int], goal: int) -> dict[int, list[int]]:
    """If a backup moves v by at most d, then v is within d / (1 - gamma) of u."""
    top, bottom = model.gamma.as_integer_ratio()
    afford(max(map(len, model.at)) * max(map(int.bit_length, [bottom, *v.values()])))

    def later(s: int) -> list[Fraction]:
        rows = map(model.rows.__getitem__, model.at[s])
        return [
            Fraction(sum([p * v.get(t, 0) for t, p in entries.items()]), below)
            for entries, below in rows
        ]

    moves = (abs(top * max(later(s)) - bottom * v[s]) for s in v if s != goal)
    slack = 2 * max(moves, default=Fraction(0)) / (bottom - top)
    found = {}
    for s in v:
        least = max(means := later(s)) - slack
        found[s] = [i for i, mean in zip(model.at[s], means) if mean >= least]
    return found


def _lumped(row: Row, classes: dict[int, int]) -> Row:
    """Return the chance of each class. What is left goes to the states at which u is 0."""
    chances: dict[int, int] = defaultdict(int)
    for t in row.entries.keys() & classes.keys():
        chances[classes[t]] += row.entries[t]
    return Row(chances, row.denominator)
