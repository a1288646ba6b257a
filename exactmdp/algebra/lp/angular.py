"""Bases of a program whose variables fall into small blocks that few constraints link.

Each block's own active rows are brought to echelon form once and remembered. What they leave free
is fixed by the linking rows, in one small system. Neighbouring bases share most blocks.
"""

from collections.abc import Sequence
from functools import lru_cache, reduce
from typing import NamedTuple

from flint import fmpz, fmpz_mat

from exactmdp.algebra.lp.basis import FlintVector, LargeBasis
from exactmdp.algebra.lp.constraints import ConstraintSystem, LinearForm, dense
from exactmdp.algebra.matrices import solve_dense
from exactmdp.algebra.numbers import Integer

_REMEMBERED = 40  # factors for each block
_ECHELON_SPEED = 2e4  # these turn the estimates below into steps, and come from timing flint
_LINKING_SPEED = 100


class _Factor(NamedTuple):
    """A block's active rows A. flint finds this form several times faster than an inverse."""

    echelon: fmpz_mat  # the reduced form of [A | I], times `scale`
    scale: fmpz
    pivots: list[int]
    spare: list[list[Integer]]  # a basis of the vectors that A sends to zero
    tied: list[Integer]  # the linking rows on each of those, one after another
    corner: FlintVector  # a point at which A's constraints hold with equality

    def solve(self, right: Sequence[Integer]) -> FlintVector:
        size = len(self.pivots) + len(self.spare)
        x = (self.echelon * _column([0] * size + list(right))).entries()
        return _reduced(dense(dict(zip(self.pivots, x)), size), self.scale)

    def express(self, row: Sequence[Integer]) -> FlintVector:
        """Return the weights that combine A into a row which is known to be in its span."""
        picked = fmpz_mat(1, len(self.pivots), [row[j] for j in self.pivots])
        return _reduced((picked * self.echelon).entries()[len(row) :], self.scale)


class Layout:
    """The blocks of a system, which hold each of its variables once."""

    def __init__(self, system: ConstraintSystem, blocks: Sequence[Sequence[int]]) -> None:
        self.system, self.blocks = system, list(map(tuple, blocks))
        self.order = [j for block in blocks for j in block]
        owner = dense({j: b for b, block in enumerate(blocks) for j in block}, system.size)
        self._place = {j: k for block in blocks for k, j in enumerate(block)}
        homes = [{owner[j] for j in row} for row in system.rows]
        # The placeholder ~j finds its block from the end of the list. Links are in block -1.
        self.home = [home.pop() if len(home) == 1 else -1 for home in homes] + owner[::-1]
        self.factor = lru_cache(_REMEMBERED * len(blocks))(self._factor)
        self.matrix = lru_cache(2 * len(blocks) + 2)(self._matrix)

    def _matrix(self, rows: tuple[int, ...], columns: Sequence[int]) -> fmpz_mat:
        flat = [row.get(j, 0) for row in map(self.system.row, rows) for j in columns]
        return fmpz_mat(len(rows), len(columns), flat)

    def _factor(self, b: int, own: tuple[int, ...], links: tuple[int, ...]) -> _Factor:
        block, count = self.blocks[b], len(own)
        size = len(block)
        bits = sum(self.system.norm(i).bit_length() for i in own)
        self.system.afford(count**2 * (size + count) * bits**2 / _ECHELON_SPEED)
        both = fmpz_mat(count, size + count)
        for k, i in enumerate(own):
            both[k, size + k] = 1
            for j, entry in self.system.row(i).items():
                both[k, self._place[j]] = entry
        echelon, scale, _ = both.rref()
        pivots: list[int] = []
        spare = []
        for j in range(size):
            if len(pivots) < count and echelon[len(pivots), j]:
                pivots.append(j)
            else:
                free = {pivot: -echelon[k, j] for k, pivot in enumerate(pivots)} | {j: scale}
                spare.append(_reduced(dense(free, size), scale)[0])
        if len(pivots) < count:
            raise ZeroDivisionError("singular matrix")
        tied = [e for x in spare for e in (self.matrix(links, block) * _column(x)).entries()]
        factor = _Factor(echelon, scale, pivots, spare, tied, ([], 1))
        return factor._replace(corner=factor.solve(list(map(self.system.bound, own))))


class AngularBasis(LargeBasis):
    """A `LargeBasis` that is factored block by block."""

    def __init__(self, layout: Layout, active: Sequence[int]) -> None:
        self._layout = layout
        super().__init__(layout.system, active)

    def _factor(self) -> None:
        layout, active = self._layout, self.active
        positions: list[list[int]] = [[] for _ in range(len(layout.blocks) + 1)]
        for k in sorted(range(len(active)), key=active.__getitem__):
            positions[layout.home[active[k]]].append(k)
        *own, links = (tuple([active[k] for k in group]) for group in positions)
        self._factors = [layout.factor(b, rows, links) for b, rows in enumerate(own)]
        *self._own, self._links = positions
        self._linking = layout.matrix(links, range(len(active)))
        tied = [entry for factor in self._factors for entry in factor.tied]
        self._core = fmpz_mat(len(links), len(links), tied)  # one row for each spare vector
        bits = sum(entry.bit_length() for entry in tied) / max(len(links), 1)  # of its determinant
        self._steps = len(links) * bits**2 / _LINKING_SPEED
        self._spare = [
            (block, x) for block, factor in zip(layout.blocks, self._factors) for x in factor.spare
        ]

    def solve(self, right: Sequence[Integer]) -> FlintVector:
        if right == list(map(self.system.bound, self.active)):
            x, common = _joined([factor.corner for factor in self._factors])
        else:
            sides = ([right[k] for k in own] for own in self._own)
            x, common = _joined(list(map(_Factor.solve, self._factors, sides)))
        x = dense(dict(zip(self._layout.order, x)), len(x))
        rest = _column([right[k] for k in self._links]) * common - self._linking * _column(x)
        self.system.afford(3 * self._steps)
        amounts, scale = solve_dense(self._core.transpose(), rest).numer_denom()
        x = [entry * scale for entry in x]
        for amount, (block, spare) in zip(amounts.entries(), self._spare):
            for j, entry in zip(block, spare):
                if entry:
                    x[j] += amount * entry
        self.system.budget.check()
        return _reduced(x, scale * common)

    def express(self, row: LinearForm) -> FlintVector:
        unwanted = [
            sum(entry * row[j] for j, entry in zip(block, x) if j in row)
            for block, x in self._spare
        ]
        self.system.afford(self._steps)
        linked, scale = solve_dense(self._core, _column(unwanted)).numer_denom()
        rest = (-linked.transpose() * self._linking).entries()
        for j, entry in row.items():
            rest[j] += scale * entry
        parts = zip(self._factors, self._layout.blocks)
        own = [factor.express([rest[j] for j in block]) for factor, block in parts]
        flat, common = _joined([*own, (linked.entries(), 1)])
        positions = [k for group in (*self._own, self._links) for k in group]
        return dense(dict(zip(positions, flat)), len(flat)), scale * common


def _column(entries: list[Integer]) -> fmpz_mat:
    return fmpz_mat(len(entries), 1, entries)


def _joined(vectors: list[FlintVector]) -> FlintVector:
    common = reduce(fmpz.lcm, [denominator for _, denominator in vectors], fmpz(1))
    shares = [(numerators, common // denominator) for numerators, denominator in vectors]
    return [share * entry for numerators, share in shares for entry in numerators], common


def _reduced(numerators: list[Integer], denominator: fmpz) -> FlintVector:
    """Return lowest terms, with a positive denominator whatever the sign of the one given."""
    divisor = reduce(fmpz.gcd, numerators, abs(denominator)) * (1 if denominator > 0 else -1)
    return [entry // divisor for entry in numerators], denominator // divisor
