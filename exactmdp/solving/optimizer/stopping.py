"""Where an undiscounted episode can stop, and how to get there. These are graph searches."""

from collections.abc import Iterable, Mapping, Sequence
from heapq import heappop, heappush

from exactmdp.algebra.graphs import strong_components
from exactmdp.algebra.rows import ZERO_ROW, Row
from exactmdp.solving.optimizer.problem import Problem

RowsByState = dict[int, tuple[int, ...]]


def staying_rows(rows: Sequence[Row], offered: Sequence[Sequence[int]]) -> RowsByState:
    """Return the most states that can be kept to by the rows offered, with the rows that do so."""
    # Each state watches one row, and moves on to its next when a successor of that one is lost.
    untried = list(map(iter, offered))
    watched: dict[int, int] = {}
    watchers: list[list[tuple[int, int]]] = [[] for _ in offered]
    lost: set[int] = set()
    pending = list(range(len(offered)))
    for s in pending:
        for i in untried[s]:
            if lost.isdisjoint(rows[i].columns):
                watched[s] = i
                for t in rows[i].columns:
                    watchers[t].append((s, i))
                break
        else:
            lost.add(s)
            for t, i in watchers[s]:
                if watched.get(t) == i:
                    del watched[t]
                    pending.append(t)
    return {
        s: tuple(i for i in offered[s] if lost.isdisjoint(rows[i].columns)) for s in sorted(watched)
    }


def resting_rows(problem: Problem) -> RowsByState:
    """Return the states from which a policy can earn 0 at every step, and the rows that do so."""
    rows, rewards, choices, _ = problem
    free = [[i for i in offered if not rewards[i]] for offered in choices]
    return staying_rows(rows, free)


def with_stops(problem: Problem, states: Iterable[int]) -> Problem:
    """Offer, at these states, one more row: the last, which pays 0 and has no successor."""
    choices, stop = list(problem.choices), len(problem.rows)
    for s in states:
        choices[s] = [*choices[s], stop]
    return Problem([*problem.rows, ZERO_ROW], [*problem.rewards, 0], choices, problem.gamma)


def leading_to(
    settled: Mapping[int, int], rows: Sequence[Row], offered: Sequence[Iterable[int]]
) -> dict[int, int]:
    """Extend a policy to each state from which the rows offered can reach its states, or stop.

    The row most likely to reach a settled state goes first, which keeps episodes short.
    """
    policy = dict(settled)
    entering: list[list[tuple[int, int, float]]] = [[] for _ in offered]
    queue: list[tuple[float, int, int]] = []
    for s, choices in enumerate(offered):
        for i in () if s in policy else choices:
            columns, numerators, denominator = rows[i]
            if not columns:
                heappush(queue, (-1.0, s, i))
            for t, x in zip(columns, numerators):
                entering[t].append((s, i, x / denominator))
    chances, best = [0.0] * len(rows), [-1.0] * len(offered)

    def settle(t: int) -> None:
        for s, i, chance in entering[t]:
            if s not in policy:
                chances[i] = total = chances[i] + chance
                if total > best[s]:
                    best[s] = total
                    heappush(queue, (-total, s, i))

    for t in settled:
        settle(t)
    while queue and len(policy) < len(offered):
        _, s, i = heappop(queue)
        if s not in policy:
            policy[s] = i
            settle(s)
    return policy


def end_components(rows: Sequence[Row], offered: Sequence[Iterable[int]]) -> list[list[int]]:
    """Return the largest sets of states that the rows offered can go round for ever."""
    kept = [[i for i in choices if rows[i].columns] for choices in offered]
    while True:
        staying = staying_rows(rows, kept)
        kept = [list(staying.get(s, ())) for s in range(len(kept))]
        parts = strong_components([[t for i in own for t in rows[i].columns] for own in kept])
        before = sum(map(len, kept))
        for members in map(set, parts):
            for s in members:
                kept[s] = [i for i in kept[s] if members.issuperset(rows[i].columns)]
        if sum(map(len, kept)) == before:
            return [part for part in parts if kept[part[0]]]
