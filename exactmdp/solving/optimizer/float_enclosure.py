"""An enclosure of V* from doubles alone, for a kernel whose exact rows have not been made."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import islice, repeat

import numpy as np

from exactmdp.algebra.array_rows import ArrayNumbers, ArrayRows
from exactmdp.algebra.double_arrays import UNIT, Floats
from exactmdp.algebra.linear.arrays import exponent
from exactmdp.algebra.numbers import Number
from exactmdp.algebra.rows import ScaledVector
from exactmdp.budget import Budget
from exactmdp.model import Kernel
from exactmdp.solving.optimizer.float_estimate import KernelArrays, guess_values

_RANGE = 2.0**200
_TINY = 2.0**-900
_TOLERANCES = 2.0**-28, 2.0**-48  # the first mostly suffices
_HOPELESS = 2.0**32


def enclose(kernel: Kernel, rewards: Sequence[Number], budget: Budget) -> "FloatEnclosure | None":
    """Return the enclosure, unless the model's numbers are out of the range of doubles."""
    try:
        floats = rewards.floats if isinstance(rewards, ArrayNumbers) else np.array(rewards, float)
    except OverflowError:
        return None
    if abs(floats).max() > _RANGE or 1 - kernel.gamma < 2.0**-40:
        return None
    return FloatEnclosure(kernel, rewards, floats, budget)


class FloatEnclosure:
    """An `Enclosure` that bounds every q = r + gamma P v from both sides, in doubles.

    v is a vector of doubles, and so exact. Write u for UNIT and V for the largest |v|. In a row of
    k entries, the computed q differs from the true one by the sum of at most:

    - 6 u |r|, for the reward's double, by the promise of `ArrayNumbers`, or u |r| if it is rounded;
    - (k + 4) u V, for the row's doubles, by the promise of `ArrayRows`;
    - k u V for the inner product, in any order, with or without fused operations;
    - 2 u V for rounding gamma and multiplying by it, and u (|r| + V) for the last addition.

    That is 7 u |r| + (2k + 7) u V. `error` is 12 u |r| + (3k + 12) u V + 2^-900. The excess covers
    the terms of second order, as k u < 2^-32, the roundings in `error` itself and in q - error and
    q + error, and all underflow. Nothing overflows, as |r| <= 2^200 and V < 2^300.

    So each q lies between `below` and `above`, and Tv between their largest at each state. Every
    later result is moved outward by one double after it is rounded. So `_low` <= Tv - v <= `_high`,
    and an action is dropped only if it is further behind than the rule of `Evidence` allows.
    """

    def __init__(
        self, kernel: Kernel, rewards: Sequence[Number], floats: Floats, budget: Budget
    ) -> None:
        assert isinstance(kernel.rows, ArrayRows)
        self._model = model = kernel.derived(KernelArrays)
        self._rows, self._gamma = kernel.rows, kernel.gamma
        self._rewards, self._floats = rewards, floats
        best = model.largest(floats)
        least = best.min()
        scale = max(np.ptp(best), abs(least) * UNIT, 1 / _RANGE)
        scaled = np.maximum((floats - least) / scale, -_HOPELESS)
        guess = None
        for tolerance in _TOLERANCES:
            guess = guess_values(model, scaled, float(self._gamma), budget, tolerance, guess)
            guess = np.where(abs(guess) < _HOPELESS**2, guess, 0)
            self._stand(guess * scale)
            if not self.doubtful:
                break

    def _stand(self, guess: Floats) -> None:
        model, gamma = self._model, self._gamma
        self._bits = min(max(0, 52 - exponent(guess)), 300)
        self._units = np.rint(np.ldexp(guess, self._bits))
        v = np.ldexp(self._units, -self._bits)
        q = self._floats + float(gamma) * (model.floats @ v)
        error = (3.0 * self._rows.written.lengths + 12) * (UNIT * abs(v).max())
        error += 12 * UNIT * abs(self._floats) + _TINY
        below, above = q - error, q + error
        floor, ceiling = model.largest(below), model.largest(above)
        self._low = Fraction(np.nextafter((floor - v).min(), -np.inf))
        self._high = Fraction(np.nextafter((ceiling - v).max(), np.inf))
        allowed = np.nextafter(float(gamma / (1 - gamma) * (self._high - self._low)), np.inf)
        alive = above >= np.nextafter(floor - allowed, -np.inf).repeat(model.counts)
        policy = model.pick(below == floor.repeat(model.counts))
        self.policy: list[int] = policy.tolist()
        self._list_rivals(np.flatnonzero(alive), policy)

    def _list_rivals(self, alive: np.ndarray, policy: np.ndarray) -> None:
        self.several: dict[int, tuple[int, ...]] = {}
        """The survivors, at each state that has more than one."""
        self.doubtful: set[int] = set()
        """Those of these states whose survivors are not written alike, and so may not tie."""
        if len(alive) == len(policy):
            return
        owners = self._model.owners[alive]
        counts = np.bincount(owners)
        states, rivals = np.flatnonzero(counts > 1), alive[counts[owners] > 1]
        lists = map(islice, repeat(iter(rivals.tolist())), counts[states].tolist())
        self.several = dict(zip(states.tolist(), map(tuple, lists)))
        rivals = alive[alive != policy[owners]]
        owners = self._model.owners[rivals]
        leaders, paid = policy[owners], self._rewards
        alike = self._rows.written.same(rivals, leaders)
        if isinstance(paid, ArrayNumbers):
            alike &= paid.written[rivals] == paid.written[leaders]
        else:
            alike &= np.array([paid[i] == paid[j] for i, j in zip(rivals, leaders)])
        self.doubtful = set(owners[~alike].tolist())

    def survivors(self, s: int) -> tuple[int, ...]:
        """Return the rows at s that v does not exclude."""
        return self.several.get(s) or (self.policy[s],)

    def vector(self) -> ScaledVector:
        """Return v."""
        units = self._units
        whole = units.astype(np.int64).tolist() if self._bits else list(map(int, units.tolist()))
        return ScaledVector(whole, 1 << self._bits)

    def residuals(self) -> tuple[Fraction, Fraction]:
        """Return a lower and an upper bound on the entries of Tv - v."""
        return self._low, self._high
