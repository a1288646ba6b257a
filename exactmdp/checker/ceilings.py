"""An upper bound on the regret over all rewards in [0, 1], from its dual evidence.

Let V be optimal under Q, and R = gamma (P - Q) - B_P D. Against V + DV, row i has under P its
advantage under Q plus R_i V. So the loss is at most the optimal value under P of upper bounds on
those advantages (the gains), plus that of upper bounds on -R_i V for Q's optimal rows (the losses).
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any

from .gaps import bounds, gap
from .guards import afford, need
from .models import Model
from .reading import fields, matrix, weights
from .rows import ZERO, Row, combine, minus, products

_GRID = 1 << 40  # V >= 0, so a constraint stays true when its entries are rounded down to this


def _on_grid(row: Row, sign: int = 1) -> Row:
    return Row({c: sign * x * _GRID // row.denominator for c, x in row.entries.items()}, _GRID)


class _Values:
    """What is known of the optimal values V under Q of a reward in [0, 1]."""

    def __init__(self, Q: Model, centre: Any) -> None:
        self.Q, self.horizon = Q, 1 / (1 - Q.gamma)
        self.span = self.horizon
        if centre is not None:
            shares, total = weights(centre, len(Q.states))
            need(sum(shares.values()) == total, "the centre does not sum to 1")
            overlap = min(
                Fraction(
                    sum(min(x * total, shares.get(c, 0) * d) for c, x in xs.items()), d * total
                )
                for xs, d in Q.rows
            )
            self.span = 1 / (1 - Q.gamma * min(2 * (1 - overlap), Fraction(1)))

    def most(self, row: Row) -> Fraction:
        """Bound row . V, given that V lies in [0, horizon] and has at most this span."""
        rising = sum(x for x in row.entries.values() if x > 0)
        total = max(sum(row.entries.values()), 0)
        return (self.span * rising + (self.horizon - self.span) * total) / row.denominator

    def _bellman(self, s: int, row: Row) -> Row:
        top, bottom = self.Q.gamma.as_integer_ratio()
        return combine([(bottom, Row({s: 1}, 1)), (-top, row)], bottom)

    @cached_property
    def _constraints(self) -> list[tuple[Row, Fraction]]:
        """Pairs with row . V <= limit: B_Q V >= 0, and then one for each state."""
        Q = self.Q
        found = [(_on_grid(self._bellman(*pair), -1), Fraction(0)) for pair in zip(Q.owner, Q.rows)]
        for s, rows in enumerate(Q.at):
            tables = [_on_grid(Q.rows[i]).entries for i in rows]
            shared = Row({c: min(table.get(c, 0) for table in tables) for c in tables[0]}, _GRID)
            limit = (1 - Q.gamma * Fraction(sum(shared.entries.values()), _GRID)) * self.horizon
            found.append((_on_grid(self._bellman(s, shared)), limit))
        return found

    def bound(self, i: int, row: Row, dual: Row, gain: bool) -> Fraction:
        """Bound row . V. The last multiplier is for (B_Q V)_i <= 1.

        That holds if row i is optimal. If it is not, its advantage is at most 1 - (B_Q V)_i and at
        most 0, and so pays for a multiplier of up to 1.
        """
        known, last = self._constraints, len(self._constraints)
        need(min(dual.entries.values(), default=0) >= 0, "a multiplier is negative")
        need(not gain or dual.at(last) <= 1, "the multiplier of a row's own reward is above 1")
        own = _on_grid(self._bellman(self.Q.owner[i], self.Q.rows[i])), Fraction(1)
        used = [(y, *(known[k] if k < last else own)) for k, y in dual.entries.items()]
        rest = combine([(dual.denominator, row), *((-y, a) for y, a, _ in used)], dual.denominator)
        paid = sum((y * limit for y, _, limit in used if limit), Fraction(0))
        return paid / dual.denominator + self.most(rest)


def _residuals(P: Model, Q: Model, D: dict[int, Row]) -> Iterator[Row]:
    top, bottom = P.gamma.as_integer_ratio()
    for s, p, q, later in zip(P.owner, P.rows, Q.rows, products(P.rows, D)):
        yield combine([(top, minus(p, q)), (top, later), (-bottom, D.get(s, ZERO))], bottom)


def ceiling(P: Model, Q: Model, evidence: Any, start: int | None) -> Fraction:
    """Return the bound that the evidence proves."""
    offset, centre, *sides = fields(evidence, "offset centre gains losses")
    n, count, known = len(P.states), len(P.rows), _Values(Q, centre)
    listed, values = zip(*(fields(side, "multipliers values") for side in sides))
    duals = [matrix(pairs, count, count + n + 1) for pairs in listed]
    paid: tuple[list[Fraction], list[Fraction]] = [], []
    bits = 0
    for i, residual in enumerate(_residuals(P, Q, matrix(offset, n, n))):
        for side, row in enumerate((residual, combine([(-1, residual)]))):
            dual = duals[side].get(i)
            most = known.most(row) if dual is None else known.bound(i, row, dual, side == 0)
            afford(bits := bits + most.numerator.bit_length() + most.denominator.bit_length())
            paid[side].append(most)
    gains, losses = (bounds(P, *pair, P.at, max) for pair in zip(paid, values))
    return gap(gains, -losses, start)[1]
