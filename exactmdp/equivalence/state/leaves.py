"""Comparing the kernels on one region of a part, with every other state frozen.

The part's rows of G see a reward only through as many coordinates q as their rank, so all the
matrices here have that many columns. `Leaf` states the identities.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from flint import fmpq, fmpq_mat, fmpz_mat

from exactmdp.algebra.lp import Infeasible
from exactmdp.algebra.numbers import Number, fraction
from exactmdp.algebra.rows import Row, dot, sparse_row
from exactmdp.budget import Budget
from exactmdp.cones.frames import span
from exactmdp.cones.points import IntVector, direction, find_point, negated, shortened
from exactmdp.cones.signs import carry_sign
from exactmdp.equivalence.state.advantages import Advantages
from exactmdp.equivalence.state.proof import Leaf
from exactmdp.equivalence.state.splitting import Pair

Viewers = Mapping[int, Sequence[tuple[int, int]]]
"""For each state, the block's rows of G_Q that are not zero in its column, with the numerators."""


@dataclass(frozen=True)
class Disagreement:
    """The kernels do not agree on the part. If it is a whole block, `reward` is a witness."""

    reward: list[Number]


@dataclass(frozen=True)
class Leak:
    """The kernels agree on this region, but `states` outside the part can tell them apart."""

    states: frozenset[int]


class _Side(NamedTuple):
    """One kernel at one policy, as maps from q."""

    G: Sequence[Row]
    Y: list[list[fmpq]]  # to y at the part's states
    W: dict[int, list[fmpq]]  # to the margin of the policy over each other row


class Leaves:
    """Checks the regions of one part."""

    def __init__(self, pair: Pair, states: Sequence[int], viewers: Viewers) -> None:
        self._pair, self._states = pair, states
        self._rows = [i for s in states for i in pair.rows_at(s)]
        sides = (pair.P, pair.first), (pair.Q, pair.second)
        frame = span({G[i] for _, G in sides for i in self._rows})
        self._columns = frame[1]
        self._sides = [(G, Advantages(kernel, G, pair.base, states, frame)) for kernel, G in sides]
        self._views = self._outside_views(viewers)
        self._view_matrix = fmpz_mat([list(view) for view in self._views])
        self._shared: dict[Row, Row] = {}

    def _outside_views(self, viewers: Viewers) -> dict[IntVector, set[int]]:
        """Return each way in which the rest of the block weighs the part's y, and who does."""
        own, size = set(self._rows), len(self._states)
        weights: dict[int, list[int]] = defaultdict(lambda: [0] * size)
        for k, s in enumerate(self._states):
            for i, numerator in viewers.get(s, ()):
                if i not in own:
                    weights[i][k] = numerator
        views = defaultdict(set)
        for i, view in weights.items():
            views[direction(view)].add(self._pair.P.space.owners[i])
        return views

    def check(self, chosen: Sequence[int], budget: Budget) -> Leaf | Disagreement | Leak:
        """Compare the kernels where the policy with these rows in the part is optimal."""
        P, Q = (self._side(G, Z.under(chosen), chosen) for G, Z in self._sides)
        matrices = []
        for source, target in ((P, Q), (Q, P)):
            matrix = []
            for i in source.W:
                row = _multiple(source, target, i) or _combination(source, target, i, budget)
                if isinstance(row, list):
                    return Disagreement(self._reward(source, row))
                # A long search repeats a few rows very many times.
                matrix.append(self._shared.setdefault(row, row))
            matrices.append(tuple(matrix))
        return self._leak(P, Q) or Leaf(*matrices)

    def _side(self, G: Sequence[Row], Z: dict[int, list[fmpq]], chosen: Sequence[int]) -> _Side:
        W = {
            i: [y - z for y, z in zip(Z[c], Z[i])]
            for s, c in zip(self._states, chosen)
            for i in self._pair.rows_at(s)
            if i != c
        }
        return _Side(G, [Z[c] for c in chosen], W)

    def _leak(self, P: _Side, Q: _Side) -> Leak | None:
        if not self._views:
            return None
        seen = (self._view_matrix * (fmpq_mat(P.Y) - fmpq_mat(Q.Y))).tolist()
        states = {s for line, who in zip(seen, self._views.values()) if any(line) for s in who}
        return Leak(frozenset(states)) if states else None

    def _reward(self, side: _Side, q: Sequence[int]) -> list[Number]:
        """Return the reward for which the unfrozen kernel has the frozen one's x."""
        x = [fmpq(0)] * len(self._pair.P.states)
        for column, entry in zip(self._columns, q):
            x[column] = fmpq(entry)
        for s, line in zip(self._states, side.Y):
            x[s] += sum(y * entry for y, entry in zip(line, q))
        numerators, _ = _cleared(x)
        return [
            entry - max(fraction(dot(side.G[i], numerators), side.G[i].denominator) for i in rows)
            for entry, rows in zip(numerators, map(self._pair.rows_at, range(len(x))))
        ]


def _cleared(row: list[fmpq]) -> tuple[IntVector, int]:
    numerators, denominator = fmpq_mat([row]).numer_denom()
    return tuple(map(int, numerators.entries())), int(denominator)


def _multiple(source: _Side, target: _Side, i: int) -> Row | None:
    """Return row i of A if it has the one entry on the diagonal."""
    old, new = source.W[i], target.W[i]
    ratio = next(y / x for x, y in zip(old, new) if x)
    if ratio > 0 and new == [ratio * x for x in old]:
        return Row((i,), (int(ratio.p),), int(ratio.q))
    return None


def _combination(source: _Side, target: _Side, i: int, budget: Budget) -> Row | list[int]:
    """Return row i of A or, if there is none, a q in the source's region that tells them apart."""
    cleared = {j: _cleared(row) for j, row in source.W.items()}
    walls = [wall for wall, _ in cleared.values()]
    wanted, scale = _cleared(target.W[i])
    found = carry_sign(cleared[i][0], wanted, walls, budget)
    if not isinstance(found, list):
        (own, *others), below = found
        weights = dict(zip(cleared, others))
        weights[i] += own
        return sparse_row(
            (j, fraction(y * cleared[j][1], below * scale)) for j, y in weights.items()
        )
    weak = [negated(wanted), *walls]
    # A witness without ties survives rounding, so it can be made small.
    untied = find_point(len(wanted), weak, [], budget)
    return list(found if isinstance(untied, Infeasible) else shortened(untied, weak))
