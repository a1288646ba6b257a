"""The blocks into which the question splits, read off the two invariants.

With x = (I - gamma P^base) V, the optimality equation is x = r + y, where y_s = max_a G(s,a) . x.
States of one group share y, so only a row's sum over a group carries that group's choices to it.
"""

from collections import defaultdict
from dataclasses import dataclass

from exactmdp.algebra.graphs import predecessors, reachable, strong_components
from exactmdp.algebra.rows import Row
from exactmdp.budget import Budget
from exactmdp.model import Kernel


@dataclass(frozen=True)
class Pair:
    """The pruned kernels, and their invariants against one base policy."""

    P: Kernel
    Q: Kernel
    base: tuple[int, ...]
    first: tuple[Row, ...]
    second: tuple[Row, ...]

    def rows_at(self, s: int) -> range:
        """Return the rows of a state."""
        return self.P.space.rows_at(s)

    def differs(self, s: int) -> bool:
        """Tell whether a row of G differs at a state."""
        return any(self.first[i] != self.second[i] for i in self.rows_at(s))


def find_blocks(pair: Pair, budget: Budget) -> list[tuple[int, ...]]:
    """Return the states of each block, the smallest block first."""
    groups = _groups(pair)
    needs = _dependencies(pair, groups, budget)
    differing = [k for k, group in enumerate(groups) if pair.differs(group[0])]
    affected = reachable(predecessors(needs), differing)
    needs = [[other for other in others if other in affected] for others in needs]
    blocks = []
    uncovered = set(affected)
    for component in reversed(strong_components(needs)):
        if component[0] in uncovered:
            budget.check()
            closure = reachable(needs, component)
            uncovered -= closure
            blocks.append(tuple(sorted(s for k in closure for s in groups[k])))
    return sorted(blocks, key=lambda block: (len(block), block))


def _groups(pair: Pair) -> list[list[int]]:
    groups = defaultdict(list)
    for s in range(len(pair.P.states)):
        if len(rows := pair.rows_at(s)) > 1:
            groups[frozenset((pair.first[i], pair.second[i]) for i in rows)].append(s)
    return list(groups.values())


def _dependencies(pair: Pair, groups: list[list[int]], budget: Budget) -> list[list[int]]:
    group_of = {s: k for k, group in enumerate(groups) for s in group}
    needs = []
    for group in groups:
        budget.check()
        found: set[int] = set()
        for row in {G[i] for G in (pair.first, pair.second) for i in pair.rows_at(group[0])}:
            sums: dict[int, int] = defaultdict(int)
            for s, numerator in zip(row.columns, row.numerators):
                if s in group_of:
                    sums[group_of[s]] += numerator
            found.update(k for k, total in sums.items() if total)
        needs.append(sorted(found))
    return needs
