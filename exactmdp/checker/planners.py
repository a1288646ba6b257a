"""What a planner's answers prove, on the assumption that they were optimal.

Each query names a state x. Its reward less (E - gamma P) e_x is its *premium*, which under P has
the same optimal actions. docs/theory/planners.md proves the bound.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from .guards import need, within
from .models import Model
from .reading import fields, items, lookup, number, typed, vector
from .rules import Rule, Subject

_ASSUMPTION = (
    "Assumed, and not checked: the listed answers were given by a planner, and each is optimal at "
    "every state under one kernel T with P's labels and discount."
)


def _query(P: Model, x: int, value: Any) -> tuple[list[Fraction], list[int]]:
    """Return a query's premium on each row, and the rows of its answer."""
    reward, answer = fields(value, "reward answer")
    units, below = vector(reward, len(P.rows))
    premiums = [Fraction(paid, below) for paid in units]
    for i, row in enumerate(P.rows):
        if x in row.entries:
            premiums[i] += P.gamma * Fraction(row.entries[x], row.denominator)
    for i in P.at[x]:
        premiums[i] -= 1
    return premiums, list(map(lookup, items(answer, len(P.states)), P.named))


def _only_optimum(P: Model, premiums: list[Fraction]) -> list[int]:
    """Return the best-paid rows, if they lead by more than the future could make up."""
    best = [max(rows, key=premiums.__getitem__) for rows in P.at]
    paid = [premiums[i] for i in best]
    future = (max(paid) - min(paid)) * P.gamma / (1 - P.gamma)
    for rows, first, top in zip(P.at, best, paid):
        limit = top - future
        clear = all(premiums[i] < limit for i in rows if i != first)
        need(clear, "a reward does not single out one policy under P")
    return best


def _margin(P: Model, x: int, queries: Any) -> Fraction:
    """Return the most that any answer was favoured by, once the answers take every action."""
    taken: set[int] = set()
    margin = Fraction(0)
    for value in items(queries):
        premiums, answer = _query(P, x, value)
        need(answer == _only_optimum(P, premiums), "an answer is not optimal under P")
        margin = max(margin, max(premiums) - min(premiums))
        taken.update(answer)
    need(len(taken) == len(P.rows), "the answers do not take every action")
    return margin


def _confirmation(subject: Subject, claims: list[Any]) -> Iterator[str]:
    (P,), (regret, queries) = subject.models, fields(claims[0], "regret queries")
    yield _ASSUMPTION
    if regret is None:
        ((state, listed),) = items(list(typed(queries, dict).items()), 1)
        premiums, answer = _query(P, lookup(state, P.index), items(listed, 1)[0])
        need(answer != _only_optimum(P, premiums), "the answer is optimal under P")
        yield "The answer is not optimal under P, so T and P are not state-action equivalent."
        return
    need(typed(queries, dict).keys() == P.index.keys(), "there are not queries for every state")
    with within("the queries"):
        margin = max(_margin(P, x, queries[state]) for x, state in enumerate(P.states))
    proved = len(P.states) * margin / (1 - P.gamma) ** 3
    need(number(regret) >= proved, "the queries do not prove so small a regret")
    yield (
        "Then for every reward r(s,a) in [0, 1], every policy that is optimal at all states under "
        f"P loses at most {regret} under T, from any state."
    )
    yield "It is not claimed that T and P are equivalent."


CONFIRM = Rule(_confirmation, models=1)
