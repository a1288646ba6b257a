"""Bases of a program whose variables fall into small blocks that few constraints link.

Each block's own active rows, completed by unit rows, are inverted once and remembered. What they
leave free is fixed by the linking rows, in one small system. Neighbouring bases share most blocks.
"""

from collections.abc import Sequence
from functools import lru_cache, reduce
from typing import Any, NamedTuple, cast

from flint import fmpq_mat, fmpz, fmpz_mat

from exactmdp.algebra.lp.basis import Basis, Vector
from exactmdp.algebra.lp.system import Integer, Row, System

_REMEMBERED = 40  # factors for each block


class _Factor(NamedTuple):
    inverse: fmpz_mat  # of the block's active rows followed by the unit rows, times `scale`
    scale: fmpz
    links: fmpz_mat  # the linking rows on this block, times `inverse`
    spare: list[Integer]  # the columns of `links` that belong to the unit rows, one after another


class Layout:
    """The blocks of a system, as consecutive ranges that cover its variables."""

    def __init__(self, system: System, blocks: Sequence[range]) -> None:
        self.system, self.blocks = system, blocks
        owner = [b for b, block in enumerate(blocks) for _ in block]
        homes = [{owner[j] for j in row} for row in system.rows]
        # The placeholder ~j finds its block from the end of the list. Links are in block -1.
        self.home = [home.pop() if len(home) == 1 else -1 for home in homes] + owner[::-1]
        self.factor = lru_cache(_REMEMBERED * len(blocks))(self._factor)
        self._part = lru_cache(None)(self._restricted)

    def _restricted(self, b: int, i: int) -> list[Integer]:
        row = self.system.row(i)
        return [row.get(j, 0) for j in self.blocks[b]]

    def _factor(self, b: int, own: tuple[int, ...], links: tuple[int, ...]) -> _Factor:
        size, count = len(self.blocks[b]), len(own)
        flat = [entry for i in own for entry in self._part(b, i)]
        if count > size:
            raise ZeroDivisionError("singular matrix")
        if count < size:
            flat += _completion(fmpz_mat(count, size, flat))
        inverse, scale = _cleared(fmpz_mat(size, size, flat).inv())
        tied = fmpz_mat(len(links), size, [e for i in links for e in self._part(b, i)]) * inverse
        spare = [tied[k, j] for j in range(count, size) for k in range(len(links))]
        return _Factor(inverse, scale, tied, spare)


def _completion(matrix: fmpz_mat) -> list[int]:
    """Return, one after another, the unit rows that make independent rows a square matrix."""
    echelon, _, rank = matrix.rref()
    if rank < matrix.nrows():
        raise ZeroDivisionError("singular matrix")
    size, units, k = matrix.ncols(), [], 0
    for j in range(size):
        if k < rank and echelon[k, j]:
            k += 1
        else:
            units += [0] * j + [1] + [0] * (size - j - 1)
    return units


class AngularBasis(Basis):
    """Starts anywhere, like `LargeBasis`. Dependent rows raise ZeroDivisionError."""

    def __init__(self, layout: Layout, active: Sequence[int]) -> None:
        super().__init__(layout.system, active)
        self._layout = layout
        self._factor()
        self.vertex()

    def _factor(self) -> None:
        layout, active = self._layout, self.active
        positions: list[list[int]] = [[] for _ in range(len(layout.blocks) + 1)]
        for k in sorted(range(len(active)), key=active.__getitem__):
            positions[layout.home[active[k]]].append(k)
        *self._own, self._links = positions
        *own, links = (tuple([active[k] for k in group]) for group in positions)
        self._factors = [layout.factor(b, rows, links) for b, rows in enumerate(own)]
        spare = [entry for factor in self._factors for entry in factor.spare]
        self._core = fmpz_mat(len(links), len(links), spare)  # one row for each unit row
        self._common = reduce(fmpz.lcm, [factor.scale for factor in self._factors])
        self._shares = [self._common // factor.scale for factor in self._factors]

    def solve(self, right: Sequence[Integer]) -> Vector:
        sides = [[right[k] for k in own] for own in self._own]
        spares = [len(block) - len(own) for block, own in zip(self._layout.blocks, self._own)]
        parts = list(zip(self._factors, self._shares, sides, spares))
        rest = _column([right[k] for k in self._links]) * self._common
        for factor, share, side, spare in parts:
            rest -= factor.links * _column(side + [0] * spare) * share
        solved, scale = _cleared(self._core.transpose().solve(rest))
        free = iter(solved.entries())
        x: list[Integer] = []
        for factor, share, side, spare in parts:
            unit = share * scale
            whole = [entry * unit for entry in side] + [next(free) for _ in range(spare)]
            x += (factor.inverse * _column(whole)).entries()
        return _reduced(x, scale * self._common)

    def express(self, row: Row) -> Vector:
        alone = [
            fmpz_mat(1, len(block), [row.get(j, 0) for j in block]) * factor.inverse
            for factor, block in zip(self._factors, self._layout.blocks)
        ]
        unwanted = [y[0, j] for y, own in zip(alone, self._own) for j in range(len(own), y.ncols())]
        solved, scale = _cleared(self._core.solve(_column(unwanted)))
        linked = solved.transpose()
        weights = dict(zip(self._links, (linked * self._common).entries()))
        for factor, share, y, own in zip(self._factors, self._shares, alone, self._own):
            weights.update(zip(own, ((y * scale - linked * factor.links) * share).entries()))
        return _reduced([weights[k] for k in range(len(weights))], scale * self._common)

    def replace(self, k: int, i: int) -> None:
        super().replace(k, i)
        self._factor()


def _column(entries: list[Integer]) -> fmpz_mat:
    return fmpz_mat(len(entries), 1, entries)


def _cleared(matrix: Any) -> tuple[fmpz_mat, fmpz]:
    return cast(fmpq_mat, matrix).numer_denom()


def _reduced(numerators: list[Integer], denominator: fmpz) -> Vector:
    divisor = reduce(fmpz.gcd, numerators, denominator)
    return [entry // divisor for entry in numerators], denominator // divisor
