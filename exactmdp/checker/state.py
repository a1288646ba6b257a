"""State-reward equivalence: pruning, the invariants G, blocks, and a tree for each part.

With x = (I - gamma P^base) V, the optimality equation reads x = r + y, y(s) = max_a G(s,a).x, and
the maximisers are the optimal actions. A leaf shows how to shift P's solution x into Q's.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from math import gcd
from typing import Any

from .guards import need, within
from .maps import check_map
from .models import Model
from .reading import fields, index, indices, items, row, typed, weights
from .rows import Row, combine, kept, minus, products, same, times


def check_state_proof(P: Model, Q: Model, evidence: Any) -> None:
    """Check that the kernels have the same optimal actions for every state reward."""
    pruned, rest = fields(evidence, "pruned rest")
    with within("pruning"):
        P, Q = _prune(P, Q, pruned)
    if "matrix" in typed(rest, dict):
        check_map(P, Q, rest)
        return
    given, first, second, listed = fields(rest, "base first second blocks")
    base = indices(given, len(P.rows))
    need([P.owner[i] for i in base] == list(range(len(P.states))), "the base is not a policy")
    pair = _Pair(P, _invariant(P, base, first), _invariant(Q, base, second))
    covered: set[int] = set()
    for k, block in enumerate(items(listed)):
        with within(f"block {k}"):
            covered |= pair.check_block(block)
    need(covered == pair.affected, "the blocks do not hold exactly the affected states")


def _prune(P: Model, Q: Model, steps: Any) -> tuple[Model, Model]:
    """Drop actions that, in both kernels, are optimal exactly when the same others all are."""
    alive = set(range(len(P.rows)))
    for step in items(steps):
        given, *mixtures = fields(step, "row first second")
        i = index(given, len(P.rows))
        need(i in alive, "a row is pruned twice")
        alive.remove(i)
        first, second = (weights(mixture, len(P.rows)) for mixture in mixtures)
        need(first.entries.keys() == second.entries.keys(), "the mixtures use different rows")
        others = all(j in alive and P.owner[j] == P.owner[i] for j in first.entries)
        need(others, "a mixture uses a row that is not a remaining one of the same state")
        for model, mixture in ((P, first), (Q, second)):
            mixed = times(mixture, {j: model.rows[j] for j in mixture.entries})
            need(same(mixed, model.rows[i]), f"row {i} is not the mixture that is given")
    actions = [[a for a, i in named.items() if i in alive] for named in P.named]
    P, Q = (replace(K, actions=actions, rows=[K.rows[i] for i in sorted(alive)]) for K in (P, Q))
    return P, Q


def _invariant(model: Model, base: list[int], given: Any) -> list[Row]:
    """Read G, and check that G(i) = gamma (G(i) P^base + P(i) - P(base))."""
    G = [row(line, len(base)) for line in items(given, len(model.rows))]
    chosen = {s: model.rows[i] for s, i in enumerate(base)}
    top, bottom = model.gamma.as_integer_ratio()
    for i, later in enumerate(products(G, chosen)):
        terms = [(top, later), (top, model.rows[i]), (-top, chosen[model.owner[i]])]
        need(same(G[i], combine(terms, bottom)), f"row {i} of G is wrong")
    return G


class _Pair:
    """The two invariants, and what depends on what. States of one group share their y."""

    def __init__(self, P: Model, first: list[Row], second: list[Row]) -> None:
        self.P, self.first, self.second = P, first, second
        self.differing = {s for s, a, b in zip(P.owner, first, second) if a != b}
        alike = defaultdict(list)
        for s, rows in enumerate(P.at):
            if len(rows) > 1:
                alike[frozenset((_key(first[i]), _key(second[i])) for i in rows)].append(s)
        self.groups = {group[0]: group for group in alike.values()}
        self.leader = {s: g for g, group in self.groups.items() for s in group}
        self.needs = {g: set(self._dependencies(g)) for g in self.groups}
        needed_by = defaultdict(list)
        for g, others in self.needs.items():
            for other in others:
                needed_by[other].append(g)
        self.affected: set[int] = set()
        queue = [g for g in self.groups if g in self.differing]
        for g in queue:
            if g not in self.affected:
                self.affected.update(self.groups[g])
                queue += needed_by[g]

    def _dependencies(self, g: int) -> Iterator[int]:
        for line in (G[i] for G in (self.first, self.second) for i in self.P.at[g]):
            sums: dict[int, int] = defaultdict(int)
            for s in line.entries.keys() & self.leader.keys():
                sums[self.leader[s]] += line.entries[s]
            yield from (other for other, total in sums.items() if total)

    def check_block(self, block: Any) -> set[int]:
        """Check that the kernels agree on a block, whatever the rest do, and return its states."""
        listed, parts = fields(block, "states parts")
        states = set(indices(listed, len(self.P.states)))
        need(states <= self.affected, "it holds a state that is not affected")
        for g in {self.leader[s] for s in states}:
            need(states.issuperset(self.groups[g]), "it splits a group")
            need(self.needs[g] & self.affected <= states, "it omits a state that it depends on")
        viewers = defaultdict(list)
        for i in (i for s in states for i in self.P.at[s]):
            for t in self.second[i].entries:
                viewers[t].append(i)
        left = set(states)
        for k, part in enumerate(items(parts)):
            with within(f"part {k}"):
                listed, tree = fields(part, "states tree")
                own = indices(listed, len(self.P.states))
                need(own and left.issuperset(own), "it is empty, or not in the rest of the block")
                left.difference_update(own)
                _Part(self, own, viewers).check_tree(items(tree))
        need(left.isdisjoint(self.differing), "a state at which G differs is in no part")
        return states


def _key(line: Row) -> tuple[object, ...]:
    return tuple(line.entries.items()), line.denominator


class _Part:
    """The tree of one part. Its path is the row chosen so far at each of some of its states."""

    def __init__(self, pair: _Pair, states: list[int], viewers: dict[int, list[int]]) -> None:
        self.pair, self.P, self.states = pair, pair.P, states
        self.rows = [i for s in states for i in self.P.at[s]]
        self.path: dict[int, int] = {}
        seen_by: dict[int, dict[int, int]] = defaultdict(dict)
        for t in states:
            for i in viewers[t]:
                seen_by[i][t] = pair.second[i].entries[t]
        self.own = [Row(seen_by.pop(i, {}), pair.second[i].denominator) for i in self.rows]
        directions = {_primitive(view) for view in seen_by.values()}
        self.outside = [Row(dict(direction), 1) for direction in directions]

    def check_tree(self, nodes: list[Any]) -> None:
        """Read the nodes in preorder. Each branch on the stack holds the rows still to come."""
        stack: list[tuple[int, list[int]]] = []
        free = set(self.states)
        for k, node in enumerate(nodes):
            with within(f"node {k}"):
                need(k == 0 or stack, "the tree has already ended")
                if "branch" in typed(node, dict):
                    stack.append(self._branch(node, free))
                elif "cut" in node:
                    self._cut(node)
                else:
                    need(not free, "a leaf leaves a state without a choice")
                    self._leaf(node)
            while stack and not stack[-1][1]:
                s = stack.pop()[0]
                free.add(s)
                del self.path[s]
            if stack:
                self.path[stack[-1][0]] = stack[-1][1].pop()
        need(nodes and not stack, "the tree lacks a branch")

    def _branch(self, node: Any, free: set[int]) -> tuple[int, list[int]]:
        s, listed = fields(node, "branch rows")
        need(typed(s, int) in free, "its state is outside the part, or already on the path")
        free.remove(s)
        rows = [typed(i, int) for i in items(listed)]
        need(sorted(rows) == list(self.P.at[s]), "it does not list each row of its state once")
        distinct = {_primitive(self.P.rows[i].entries) for i in rows}
        need(len(distinct) == len(rows), "two rows of its state are equal")
        return s, rows[::-1]

    def _cut(self, node: Any) -> None:
        """A positive combination of the path's margins is zero, so they are never all positive."""
        farkas, terms = weights(fields(node, "cut")[0], len(self.P.rows)).entries, []
        for i, weight in farkas.items():
            chosen = self.path.get(self.P.owner[i], i)
            need(chosen != i, "a cut weighs a row that the path did not pass over")
            terms += [(weight, self.P.rows[chosen]), (-weight, self.P.rows[i])]
        need(farkas and not combine(terms).entries, "the margins of a cut do not cancel")

    def _leaf(self, node: Any) -> None:
        """x + shift x solves Q's equation where x solves P's, and has the same maximisers."""
        given, *combinations = fields(node, "shift first second")
        lines = items(given, len(self.states))
        shift = {s: row(line, len(self.P.states)) for s, line in zip(self.states, lines)}
        leaks = any(seen.entries for seen in products(self.outside, shift))
        need(not leaks, "the shift shows at a state outside the part")
        moved = zip(self.rows, products(self.own, shift))
        shifted = kept(combine([(1, self.pair.second[i]), (1, line)]) for i, line in moved)
        first, second = self.pair.first, dict(zip(self.rows, shifted))
        for s, i in self.path.items():
            need(same(minus(second[i], first[i]), shift[s]), "the shift is wrong")
        passed = {i: self.path[self.P.owner[i]] for i in self.rows}
        passed = {i: chosen for i, chosen in passed.items() if chosen != i}
        margins = [
            dict(zip(passed, kept(minus(G[chosen], G[i]) for i, chosen in passed.items())))
            for G in (first, second)
        ]
        for lines, source, target in zip(combinations, margins, margins[::-1]):
            for i, line in zip(passed, items(lines, len(passed))):
                mix = weights(line, len(self.P.rows))
                need(i in mix.entries, "a margin has no weight on its counterpart")
                need(mix.entries.keys() <= passed.keys(), "a weight is on no margin")
                need(same(times(mix, source), target[i]), f"the margins do not give row {i}'s")


def _primitive(entries: dict[int, int]) -> frozenset[tuple[int, int]]:
    """Return the same key for rows that are positive multiples of each other."""
    divisor = gcd(*entries.values())
    return frozenset((c, x // divisor) for c, x in entries.items())
