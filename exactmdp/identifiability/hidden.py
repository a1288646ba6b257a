"""Which rows transition rewards cannot see: one-action states whose column of G is zero.

Solving (26) for every one-action state would be quadratic in the states, or worse. Instead one
combination of G's rows, estimated with a rigorous error, clears all visible states at once, and
the graph settles most hidden ones. `HiddenRows` states the rules.
"""

from collections.abc import Iterator, Mapping
from functools import cached_property
from heapq import heapify, heappop, heappush
from math import lcm
from random import Random

from exactmdp.algebra.graphs import predecessors, reachable, strong_components
from exactmdp.algebra.linear import Resolvent
from exactmdp.algebra.numbers import fraction
from exactmdp.algebra.products import restricted
from exactmdp.algebra.rows import ZERO_ROW, Row, difference, sparse_row, unit_row
from exactmdp.budget import Budget
from exactmdp.identifiability.evidence import HiddenRows, Probe
from exactmdp.model import Kernel
from exactmdp.orbit.invariants import base_rows, choice_rows

_WEIGHT_BITS = 12
_PROBES_FIRST = 5  # an exact vector on a large model costs far more than these estimates


def hidden_rows(P: Kernel, budget: Budget) -> HiddenRows:
    """Return exactly the states whose rows Theorem 4.2 leaves free, with the proof."""
    if all(len(actions) > 1 for actions in P.space.actions):
        return HiddenRows(())
    return _Search(P, budget).run()


class _Search:
    def __init__(self, P: Kernel, budget: Budget) -> None:
        self._P, self._budget = P, budget
        self._base = P.space.starts[:-1]
        self._rows = base_rows(P, self._base)
        self._successors = [row.columns for row in self._rows]
        self._choices = choice_rows(P, self._base)
        self._single = {s for s, actions in enumerate(P.space.actions) if len(actions) == 1}
        self._gates: set[int] = set()
        self._seen: set[int] = set()
        self._vectors: list[tuple[int, Row]] = []

    def run(self) -> HiddenRows:
        weights, g = self._combination()
        probes = self._probes(weights, g)
        sources = self._sources(g)
        reached = reachable(self._successors, sources)
        kept: list[Probe] = []
        for _ in range(_PROBES_FIRST):
            if reached & self._single - self._seen:
                self._try(next(probes, None), g, kept)
        if reached & self._single - self._seen:
            reached = self._downstream(sources, probes, g, kept)
        hidden = tuple(sorted(self._single - reached))
        return HiddenRows(hidden, tuple(self._vectors), tuple(kept))

    def _combination(self) -> tuple[tuple[int, ...], list[int]]:
        """Return random weights for the rows that make g a vector of integers, and g."""
        rows, owners = self._P.rows, self._P.space.owners
        weights, g = [0] * len(rows), [0] * len(self._base)
        units = [lcm(rows[i].denominator, self._rows[owners[i]].denominator) for i in self._choices]
        largest, draw = max(units, default=1), Random(0).getrandbits
        on_base = [0] * len(g)
        for i, unit in zip(self._choices, units):
            weights[i] = (draw(_WEIGHT_BITS) + 1) * (largest // unit) * unit
            on_base[owners[i]] -= weights[i]
        weighted = ((weights[i], rows[i]) for i in self._choices)
        for weight, row in (*weighted, *zip(on_base, self._rows)):
            if factor := weight // row.denominator:
                for column, numerator in zip(row.columns, row.numerators):
                    g[column] += factor * numerator
        return tuple(weights), g

    def _sources(self, g: list[int]) -> set[int]:
        """Return the states at which g is not zero, and the rare sources at which it cancels."""
        sources = {s for s, x in enumerate(g) if x}
        rows, owners = self._P.rows, self._P.space.owners
        if len(sources) == len(g):
            return sources
        for i in self._choices:
            base = self._rows[owners[i]]
            if not (sources.issuperset(rows[i].columns) and sources.issuperset(base.columns)):
                sources.update(difference(rows[i], base).columns)
        return sources

    def _probes(self, weights: tuple[int, ...], g: list[int]) -> Iterator[Probe]:
        yield Probe(weights)
        resolvent = Resolvent(self._rows, self._P.gamma)
        if first := resolvent.first_left_estimate(g):
            yield Probe(weights, tuple(first.numerators), first.denominator, first.error)
        for numerators, denominator, error in resolvent.approximations(g, self._budget, True):
            yield Probe(weights, tuple(numerators), denominator, error)

    def _try(self, probe: Probe | None, g: list[int], kept: list[Probe]) -> None:
        """Note the states that the probe shows to be visible, and keep it if the proof needs it."""
        if probe is None:
            return
        signs, settled = list(g), set(self._gates)
        margin = probe.error * probe.denominator // 1
        for s, value in enumerate(probe.estimate or ()):
            if abs(value) > margin:
                signs[s] = value
                settled.add(s)
        above = {s for s, x in enumerate(signs) if x > 0} - self._gates
        below = {s for s, x in enumerate(signs) if x < 0} - self._gates
        plus, minus = (reachable(self._successors, marked, settled) for marked in (above, below))
        clear = plus ^ minus
        if clear & self._single - self._seen:
            kept.append(probe)
        self._seen |= clear

    def _downstream(
        self, sources: set[int], probes: Iterator[Probe], g: list[int], kept: list[Probe]
    ) -> set[int]:
        """Walk from the sources, upstream states first, solving wherever there is still doubt.

        Any state on the way to a doubtful one may be a gate, and an early gate has a short vector.
        """
        order = [s for block in reversed(strong_components(self._successors)) for s in block]
        place = dict(zip(order, range(len(order))))
        reached = set(sources)
        queue = [place[s] for s in reached]
        heapify(queue)
        doubtful = self._doubtful()
        while queue:
            u = order[heappop(queue)]
            if u in doubtful:
                if self._is_gate(u):
                    continue
                # The estimate was too coarse, or marks met at a gate that is now known.
                self._try(next(probes, None), g, kept)
                doubtful = self._doubtful()
            for t in self._successors[u]:
                if t not in reached:
                    reached.add(t)
                    heappush(queue, place[t])
        return reached - self._gates

    def _doubtful(self) -> set[int]:
        return reachable(self._predecessors, self._single - self._seen, self._seen)

    def _is_gate(self, u: int) -> bool:
        """Solve (26) on the states that lead to u without passing a gate, and test (27)."""
        self._budget.check(f"testing one-action state {u + 1:,} of {len(self._base):,}")
        near = sorted(reachable(self._predecessors, {u}, self._gates))
        right = [unit_row(0) if s == u else ZERO_ROW for s in near]
        inside = restricted([self._rows[s] for s in near], near)
        solved = Resolvent(inside, self._P.gamma).solve_rows(right, self._budget)
        h = sparse_row(
            (s, fraction(row.numerators[0], row.denominator)) for s, row in zip(near, solved)
        )
        self._vectors.append((u, h))
        values = dict(zip(h.columns, h.numerators))
        gaps = {gap for s in near for gap in self._gaps_at.get(s, ())}
        visible = any(
            sum(x * values.get(s, 0) for s, x in zip(gap.columns, gap.numerators)) for gap in gaps
        )
        (self._seen if visible else self._gates).add(u)
        return not visible

    @cached_property
    def _gaps_at(self) -> Mapping[int, list[Row]]:
        """For each source, the differences from a base row that involve it."""
        gaps: dict[int, list[Row]] = {}
        for i in self._choices:
            gap = difference(self._P.rows[i], self._rows[self._P.space.owners[i]])
            for s in gap.columns:
                gaps.setdefault(s, []).append(gap)
        return gaps

    @cached_property
    def _predecessors(self) -> list[list[int]]:
        return predecessors(self._successors)
