"""Guesses, in floats, at a best member of a class and at multipliers that prove it best.

This is Mehrotra's interior-point method. The variables are D = H / gamma, and column x of a member
is P_x + G D_x, with G = gamma P - E. Only the row sums link one column to another. So a Newton
step factors one small matrix for each column and one for the links, and the program's own matrix is
never formed. Tables are held by column: `D[x, s]` and `moving[x, i]`.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactmdp.algebra.linear.arrays import Floats
from exactmdp.budget import Budget

Mask = NDArray[np.bool_]
_Solve = Callable[[Floats, Floats, Floats], tuple[Floats, Floats, Floats]]

_MOST_STEPS = 80
_TO_BOUNDARY = 0.99  # of the longest step
_DAMPINGS = (1.0, 1e-4)  # of the first run and of the second
_REFINEMENTS = 2
_PATIENCE = 20  # steps in which the gap must halve
_RIDGE = 1 + 1e-15
_START = 10.0  # multipliers so large leave the constraints met well before the gap closes
_FINEST_GAP = 1e-15
_BATCH = 1_000_000  # entries of the columns' matrices that are handled at once


class FloatClass(NamedTuple):
    """A class in floats. `P` lists the probabilities at the `moving` entries, column by column."""

    G: Floats
    P: Floats
    free: Mask
    moving: Mask
    gamma: float

    def change(self, D: Floats) -> Floats:
        """Return what D adds to each moving entry."""
        return np.asarray((D @ self.G.T)[self.moving])

    def table(self, values: Floats) -> Floats:
        """Return values for the moving entries as a whole table."""
        table = np.zeros(self.moving.shape)
        table[self.moving] = values
        return table


class Guess(NamedTuple):
    """An offset, multipliers of the moving entries and of the rows, and their likely gap."""

    D: Floats
    multipliers: Floats
    weights: Floats
    gap: float


class _Columns:
    """The matrices G^T diag(curvature_x) G of all columns, inverted, and their sum on the links.

    The links are the row sums of D and, given `shares`, the rows of the kernel as well.
    """

    def __init__(self, path: "_Path", curvature: Floats, shares: Floats | None) -> None:
        shape = path.shape
        G, free = shape.G, shape.free
        rows, states = G.shape
        size, own = states + (0 if shares is None else rows), np.arange(states)
        self._roots = np.empty((len(free), states, states))
        self.links = np.zeros((size, size))
        weights, step = shape.table(curvature), max(_BATCH // G.size, 1)
        for part in (slice(x, x + step) for x in range(0, len(free), step)):
            path.budget.check()
            kept = free[part, :, None] & free[part, None, :]
            K = (G.T * weights[part, None, :]) @ G * kept
            K[:, own, own] = np.where(free[part], K[:, own, own] * _RIDGE + path.damping, 1)
            self._roots[part] = root = np.linalg.inv(np.linalg.cholesky(K)) * kept
            if shares is not None:
                root = np.concatenate([root, root @ G.T * shares[part, None, :]], axis=2)
            stacked = root.reshape(-1, size)
            self.links += stacked.T @ stacked

    def inverse_times(self, right: Floats) -> Floats:
        """Solve each column's own system."""
        half = self._roots @ right[:, :, None]
        return np.asarray((half.transpose(0, 2, 1) @ self._roots)[:, 0])


class _Path:
    """Minimises over a point whose first entries are D, with `offsets + times(point) >= 0`."""

    offsets: Floats

    def __init__(self, shape: FloatClass, budget: Budget) -> None:
        self.shape, self.budget, self.damping = shape, budget, 0.0

    def times(self, point: Floats) -> Floats:
        raise NotImplementedError

    def factored(self, ratios: Floats) -> _Solve:
        """Return a solver for a step z with multipliers y = g - ratios * times(z) that balance.

        It takes g, the prices of D's row sums and what those sums are to lose. It returns z, y and
        the new prices.
        """
        raise NotImplementedError

    def offset(self, point: Floats) -> Floats:
        return point[: self.shape.free.size].reshape(self.shape.free.shape)

    def follow(self, point: Floats, s: Floats, y: Floats) -> Iterator[tuple[Floats, Floats, float]]:
        """Yield the point, the multipliers and the gap, from a start with positive slacks s.

        Where many members are best, an undamped step among them drowns the rest in rounding. On a
        long chain it is the damping that keeps the multipliers from balancing. So both are tried.
        """
        for strength in _DAMPINGS:
            self.damping = strength * min(1e-5, 1e-3 * (1 - self.shape.gamma) ** 2)
            yield from self._run(point, s, y)

    def _run(self, point: Floats, s: Floats, y: Floats) -> Iterator[tuple[Floats, Floats, float]]:
        prices = np.zeros(self.shape.G.shape[1])
        gaps = [np.inf] * _PATIENCE
        for _ in range(_MOST_STEPS):
            self.budget.check(f"narrowing a gap of {s @ y:.0e}")
            try:
                with np.errstate(all="raise", under="ignore"):
                    point, s, y, prices = self._step(point, s, y, prices)
            except (np.linalg.LinAlgError, FloatingPointError):
                return
            if not _FINEST_GAP < (gap := float(s @ y)) < gaps[-_PATIENCE] / 2:
                return
            gaps.append(gap)
            yield point, y, gap

    def _step(self, point: Floats, s: Floats, y: Floats, prices: Floats) -> tuple[Floats, ...]:
        ratios, missing = y / s, self.offsets + self.times(point) - s
        solve, sums = self.factored(ratios), self.offset(point).sum(axis=0)
        move, aim, _ = solve(-ratios * missing, prices, sums)
        ds, dy = self.times(move) + missing, aim - y
        reached = (s + _reach(s, ds) * ds) @ (y + _reach(y, dy) * dy)
        centre = (reached / (s @ y)) ** 2 * reached / len(s)
        move, aim, priced = solve((centre - ds * dy) / s - ratios * missing, prices, sums)
        # Solving again for what is left keeps the multipliers balanced as the ratios diverge.
        for _ in range(_REFINEMENTS):
            more, aim, priced = solve(aim, priced, sums + self.offset(move).sum(axis=0))
            move = move + more
        ds, dy = self.times(move) + missing, aim - y
        primal, dual = _reach(s, ds / _TO_BOUNDARY), _reach(y, dy / _TO_BOUNDARY)
        return (
            point + primal * move,
            s + primal * ds,
            y + dual * dy,
            prices + dual * (priced - prices),
        )


def _reach(values: Floats, changes: Floats) -> float:
    """Return the longest step, up to 1, that leaves the values non-negative."""
    return 1 / max(1.0, float((-changes / values).max()))


class _Least(_Path):
    """The constraints are that no entry is negative."""

    def __init__(self, shape: FloatClass, costs: Floats, budget: Budget) -> None:
        super().__init__(shape, budget)
        self.offsets, self._costs = shape.P, costs

    def times(self, point: Floats) -> Floats:
        return self.shape.change(self.offset(point))

    def factored(self, ratios: Floats) -> _Solve:
        shape = self.shape
        columns = _Columns(self, ratios, None)

        def solve(g: Floats, prices: Floats, sums: Floats) -> tuple[Floats, Floats, Floats]:
            right = shape.table(g - self._costs) @ shape.G + prices
            rise = np.linalg.solve(columns.links, -sums - columns.inverse_times(right).sum(axis=0))
            D = columns.inverse_times(right + rise)
            return D.ravel(), g - ratios * shape.change(D), prices + rise

        return solve


def towards_least(shape: FloatClass, entry: int, sign: int, budget: Budget) -> Iterator[Guess]:
    """Yield ever better guesses at the least value of `sign` times one of the moving entries."""
    costs = np.zeros(len(shape.P))
    costs[entry] = sign
    slacks = np.maximum(shape.P, 1 / len(shape.free))
    path = _Least(shape, costs, budget)
    for point, y, gap in path.follow(
        np.zeros(shape.free.size), slacks, _START / slacks / len(shape.free)
    ):
        yield Guess(path.offset(point), y, np.zeros(0), gap)


class _Nearest(_Path):
    """The point is D, a shortfall u for each entry, and t.

    The constraints, in order, are member >= 0, member + u >= Q, u >= 0, and t >= each row's total.
    """

    def __init__(self, shape: FloatClass, Q: Floats, fixed: Floats, budget: Budget) -> None:
        super().__init__(shape, budget)
        self.offsets = np.concatenate([shape.P, shape.P - Q, np.zeros(len(Q)), -fixed])
        self._rows = np.nonzero(shape.moving)[1]

    def totals(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self._rows, values, len(self.shape.G)), dtype=float)

    def parts(self, values: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        m = len(self._rows)
        return values[:m], values[m : 2 * m], values[2 * m : 3 * m], values[3 * m :]

    def times(self, point: Floats) -> Floats:
        change, u = self.shape.change(self.offset(point)), point[self.shape.free.size : -1]
        return np.concatenate([change, change + u, u, point[-1] - self.totals(u)])

    def factored(self, ratios: Floats) -> _Solve:
        shape, states = self.shape, self.shape.G.shape[1]
        sign, cover, floor, total = self.parts(ratios)
        give = 1 / (cover + floor)
        share = cover * give
        columns = _Columns(self, sign + share * floor, shape.table(share))
        links = np.pad(columns.links, (0, 1))
        rows = np.arange(states, len(columns.links))
        links[rows, rows] += 1 / total + self.totals(give)
        links[rows, -1] = links[-1, rows] = 1

        def solve(g: Floats, prices: Floats, sums: Floats) -> tuple[Floats, Floats, Floats]:
            of_sign, of_cover, of_floor, weights = self.parts(g)
            excess = of_cover + of_floor - weights[self._rows]
            right = shape.table(of_sign + of_cover - share * excess) @ shape.G + prices
            alone = columns.inverse_times(right)
            short = self.totals(excess * give - share * shape.change(alone))
            wanted = np.concatenate([-sums - alone.sum(axis=0), short, [1 - weights.sum()]])
            found = np.linalg.solve(links, wanted)
            rise, heavier = found[:states], found[states:-1][self._rows]
            D = columns.inverse_times(right + rise + shape.table(share * heavier) @ shape.G)
            u = (excess - heavier) * give - share * shape.change(D)
            move = np.concatenate([D.ravel(), u, found[-1:]])
            y = g - ratios * self.times(move)
            y[-len(weights) :] = weights + found[states:-1]
            return move, y, prices + rise

        return solve


def towards_nearest(shape: FloatClass, Q: Floats, fixed: Floats, budget: Budget) -> Iterator[Guess]:
    """Yield ever better guesses at the member nearest to Q, which is given at the moving entries.

    `fixed` is what each row falls short by at its other entries.
    """
    path, room = _Nearest(shape, Q, fixed, budget), 1 / len(shape.free)
    u = np.maximum(Q - shape.P, 0) + room
    point = np.concatenate([np.zeros(shape.free.size), u, [(path.totals(u) + fixed).max() + 1]])
    slacks = np.maximum(path.offsets + path.times(point), room)
    y = np.full(len(slacks), 1 / len(fixed))
    y[: -len(fixed)] /= 2
    for found, multipliers, gap in path.follow(point, slacks, y):
        sign, cover, _, weights = path.parts(multipliers)
        yield Guess(path.offset(found), sign + cover, weights, gap)
