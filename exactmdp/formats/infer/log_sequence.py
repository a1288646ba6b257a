"""The order in which a log's steps were taken, as its counters give it."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from operator import eq, lt
from typing import Any

from exactmdp.formats.infer.log_bookkeeping import CLOCK, INDEXES, SERIALS, ordinals
from exactmdp.model.counting import Step
from exactmdp.model.validate.vocabulary import folded

Counters = Mapping[str, Sequence[Any]]


def may_be_reordered(counters: Counters) -> bool:
    """Tell from a log's first rows whether its counters could give it another order."""
    ranks = {x: ordinals(cells) for x, cells in counters.items()}
    ranks = {x: y for x, y in ranks.items() if not (folded(x) in INDEXES and _counts_on(y))}
    rows = list(zip(*ranks.values()))
    if len(set(rows)) < max(len(rows), 2):
        return False
    for *outer, inner in _nestings(ranks):
        keys = list(zip(*(ranks[x] for x in (*outer, inner))))
        runs = [(x[-1], y[-1]) for x, y in pairwise(keys) if x[:-1] == y[:-1]]
        is_time = re.fullmatch("time(stamp)?|date", folded(inner))
        is_whole = is_time or 20 * sum(y != (x[0] + 1,) for x, y in runs if x) <= len(runs)
        if is_whole and 3 * len(runs) >= len(keys) and all(map(lt, keys, keys[1:])):
            return False
    return True


def restored_order(counters: Counters, steps: Sequence[Step]) -> list[int] | None:
    """Return the rows as the counters sort them, if more then lead to the next than as given."""
    ranks = {x: ordinals(cells) for x, cells in counters.items()}
    orders = []
    for names in _nestings(ranks):
        keys = list(zip(*map(ranks.__getitem__, names)))
        if len(set(keys)) == len(steps):
            orders.append(sorted(range(len(steps)), key=keys.__getitem__))

    def links(order: list[int]) -> int:
        return sum(map(eq, (steps[k][2] for k in order), (steps[k][0] for k in order[1:])))

    given = list(range(len(steps)))
    best = max([*orders, given], key=links)
    return None if best == given else best


def _counts_on(ranks: Sequence[tuple[float, ...]]) -> bool:
    """Tell whether row numbers rise, and leave few gaps."""
    gaps = sum(y != (x[0] + 1,) for x, y in pairwise(ranks) if x)
    return all(map(lt, ranks, ranks[1:])) and 20 * gaps <= len(ranks)


def _nestings(counters: Counters) -> list[tuple[str, ...]]:
    """Return the usual ways to nest the counters, outermost first. An index may be any of them."""
    known = {folded(x): x for x in counters}
    serials = [known[x] for x in SERIALS if x in known]
    indexes = [known[x] for x in INDEXES if x in known]
    clocks = [known[x] for x in sorted(known) if CLOCK.fullmatch(x)]
    ways = [[*serials, *clocks], [*serials, *indexes, *clocks]]
    ways += [[*indexes[:1], *clocks], *([x] for x in (*clocks, *indexes))]
    return list(dict.fromkeys(map(tuple, filter(None, ways))))
