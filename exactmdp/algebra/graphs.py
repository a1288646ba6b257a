"""Directed graphs on the nodes 0..n-1, given as each node's successors."""

from collections.abc import Iterable, Sequence, Set


def strong_components(successors: Sequence[Sequence[int]]) -> list[list[int]]:
    """Return the strongly connected components, each after all those that it can reach.

    This is Tarjan's algorithm with an explicit stack, so a path of any length is fine.

    >>> strong_components([[1], [2], [1], []])
    [[1, 2], [0], [3]]
    """
    done = len(successors) + 1
    low = [0] * len(successors)  # 0 if unseen, else the least stack height known to be reachable
    components: list[list[int]] = []
    for root in range(len(successors)):
        if low[root]:
            continue
        stack, path = [root], [(root, 1, iter(successors[root]))]
        low[root] = 1
        while path:
            node, height, rest = path[-1]
            for other in rest:
                if not low[other]:
                    stack.append(other)
                    low[other] = len(stack)
                    path.append((other, len(stack), iter(successors[other])))
                    break
                if low[other] < low[node]:
                    low[node] = low[other]
            else:
                path.pop()
                if low[node] == height:
                    components.append(stack[height - 1 :])
                    del stack[height - 1 :]
                    for member in components[-1]:
                        low[member] = done
                elif low[node] < low[path[-1][0]]:
                    low[path[-1][0]] = low[node]
    return components


def reachable(
    successors: Sequence[Sequence[int]], sources: Iterable[int], closed: Set[int] = frozenset()
) -> set[int]:
    """Return the sources and every node to which a path leads from them, never entering `closed`.

    >>> sorted(reachable([[1], [2], [1], [0]], [0]))
    [0, 1, 2]
    """
    seen = set(sources)
    frontier = seen
    while frontier:
        frontier = set().union(*map(successors.__getitem__, frontier)) - seen - closed
        seen |= frontier
    return seen


def predecessors(successors: Sequence[Iterable[int]]) -> list[list[int]]:
    """Return the graph with every edge reversed.

    >>> predecessors([[1], [1, 2], []])
    [[], [0, 1], [1]]
    """
    sources: list[list[int]] = [[] for _ in successors]
    for node, targets in enumerate(successors):
        for target in targets:
            sources[target].append(node)
    return sources


def closed_classes(successors: Sequence[Sequence[int]]) -> list[list[int]]:
    """Return the strong components that hold a cycle and that no edge leaves, each ascending.

    >>> closed_classes([[1, 3], [2], [1], []])
    [[1, 2]]
    """
    found = []
    for component in strong_components(successors):
        members = set(component)
        if successors[component[0]] and all(members.issuperset(successors[x]) for x in component):
            found.append(sorted(component))
    return found
