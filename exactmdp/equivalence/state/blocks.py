"""Deciding a block part by part.

A part starts as the states that share all their walls. If the kernels agree on each part, and no
part's difference in value shows in the others' choices, they agree on the block. A part that
leaks grows, at worst to the whole block, where a disagreement is a witness.
"""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

from exactmdp.algebra.rows import Row, difference
from exactmdp.budget import Budget
from exactmdp.cones.points import IntVector, direction, negated
from exactmdp.cones.search import Fan, FanCell
from exactmdp.equivalence.results import Witness
from exactmdp.equivalence.state.leaves import Disagreement, Leak, Leaves, Viewers
from exactmdp.equivalence.state.proof import Branch, CoupledStates, CoveredPart, Cut, Leaf, Split
from exactmdp.equivalence.state.splitting import Pair, find_blocks
from exactmdp.equivalence.state.trials import Trials

_LEAVES_PER_DIVE = 16
_FEW_STATES = 3

_States = frozenset[int]
_Ray = tuple[tuple[int, ...], IntVector]


@dataclass
class Coverage:
    """How far the search has come."""

    blocks: int = 0
    blocks_done: int = 0
    part_size: int = 0
    regions: int = 0

    def __str__(self) -> str:
        return (
            f"blocks done: {self.blocks_done:,} of {self.blocks:,}; "
            f"regions done in a part of size {self.part_size:,}: {self.regions:,}"
        )


class Search:
    """The search through the blocks of one pair."""

    def __init__(self, pair: Pair, trials: Trials, coverage: Coverage, budget: Budget) -> None:
        self._pair, self._trials, self._coverage, self._budget = pair, trials, coverage, budget
        self._rng = random.Random(0)
        self._walls = cache(self._walls_at)

    def run(self) -> Split | Witness:
        """Prove that the kernels agree on every block, or return a witness."""
        pair, blocks = self._pair, []
        wanted = find_blocks(pair, self._budget)
        self._coverage.blocks = len(wanted)
        for states in wanted:
            if isinstance(block := self._decide(states), Witness):
                return block
            blocks.append(block)
            self._coverage.blocks_done += 1
        return Split(pair.base, pair.first, pair.second, tuple(blocks))

    def _decide(self, block: tuple[int, ...]) -> CoupledStates | Witness:
        viewers = self._viewers(block)
        part_of = {s: part for part in self._same_walls(block) for s in part}
        proved: dict[_States, CoveredPart] = {}
        for s in filter(self._pair.differs, block):
            values: dict[int, int] = {}
            while (part := part_of[s]) not in proved:
                outcome = self._search(sorted(part), viewers, values)
                if isinstance(outcome, CoveredPart):
                    proved[part] = outcome
                    break
                if witness := self._trials.probed:
                    return witness
                if isinstance(outcome, Leak):
                    # A kink in one state's value can be cancelled only by a kink on the same wall.
                    joining = self._sharing_walls(part, block) or outcome.states
                elif witness := self._trials.check(outcome.reward):
                    return witness
                elif len(part) == len(block):
                    raise AssertionError("a reward that separates a block is no witness")
                else:
                    joining = frozenset(block)
                grown = part.union(*{part_of[t] for t in joining})
                part_of.update(dict.fromkeys(grown, grown))
        return CoupledStates(
            block, tuple(p for part, p in proved.items() if part_of[min(part)] == part)
        )

    def _viewers(self, block: Iterable[int]) -> Viewers:
        viewers = defaultdict(list)
        for s in block:
            for i in self._pair.rows_at(s):
                columns, numerators, _ = self._pair.second[i]
                for column, numerator in zip(columns, numerators):
                    viewers[column].append((i, numerator))
        return viewers

    def _same_walls(self, block: Iterable[int]) -> Iterable[_States]:
        """Sort the states by the directions of their rows of G_P."""
        classes = defaultdict(set)
        for s in block:
            classes[frozenset(_ray(self._pair.first[i]) for i in self._pair.rows_at(s))].add(s)
        return map(frozenset, classes.values())

    def _walls_at(self, s: int) -> set[_Ray]:
        self._budget.check()
        rows = [self._pair.P.rows[i] for i in self._pair.rows_at(s)]
        rays = (_ray(difference(a, b)) for a, b in combinations(rows, 2))
        return {(columns, max(normal, negated(normal))) for columns, normal in rays}

    def _sharing_walls(self, part: _States, block: Iterable[int]) -> _States:
        walls: set[_Ray] = set().union(*map(self._walls, part))
        return frozenset(s for s in block if s not in part and not walls.isdisjoint(self._walls(s)))

    def _search(
        self, states: Sequence[int], viewers: Viewers, values: dict[int, int]
    ) -> CoveredPart | Disagreement | Leak:
        """Check every region of a part, beginning near `values`, which a failure overwrites."""
        budget, coverage = self._budget, self._coverage
        coverage.part_size, coverage.regions = len(states), 0
        fan = Fan(self._pair.P.rows, {s: self._pair.rows_at(s) for s in states})
        leaves = Leaves(self._pair, states, viewers)

        def check(cell: FanCell) -> Leaf | Disagreement | Leak:
            budget.check(str(coverage))
            outcome = leaves.check(cell.chosen, budget)
            if not isinstance(outcome, Leaf):
                values.clear()
                values.update(zip(fan.frame.columns, cell.point))
            return outcome

        tree: list[Branch | Cut | Leaf] = []
        for node in fan.walk(fan.frame.point_near(values, self._rng), budget):
            if not isinstance(node, FanCell):
                tree.append(node)
                continue
            if not isinstance(leaf := check(node), Leaf):
                return leaf
            tree.append(leaf)
            coverage.regions += 1
            # Depth-first order could leave a common difference until last.
            if coverage.regions % _LEAVES_PER_DIVE == 1 and len(states) > _FEW_STATES:
                dive = fan.walk(fan.frame.point_near({}, self._rng), budget)
                cell = next(c for c in dive if isinstance(c, FanCell))
                if not isinstance(leaf := check(cell), Leaf):
                    return leaf
        return CoveredPart(tuple(states), tuple(tree))


def _ray(row: Row) -> _Ray:
    return row.columns, direction(row.numerators)
