"""Reachability in a directed graph."""

from collections.abc import Callable, Iterable


def reachable(starts: Iterable[int], successors: Callable[[int], Iterable[int]]) -> set[int]:
    """Return the starts, and every node to which a path leads from them."""
    seen = set(starts)
    queue = list(seen)
    for s in queue:
        for t in successors(s):
            if t not in seen:
                seen.add(t)
                queue.append(t)
    return seen
