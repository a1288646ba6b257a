"""Exact solutions from one float factorisation, a few dozen bits at a time.

This is iterative refinement with an exact residual (Z. Wan's numeric-symbolic method). Floats
choose each correction, but integers keep M X + R = 2^bits c true whatever they choose. The error
bound comes from R alone, and a reconstructed solution is checked by substitution.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import ceil

import numpy as np

from exactmdp.algebra.linear.arrays import (
    Floats,
    RowArrays,
    difference,
    integers,
    product,
    quotients,
    shifted,
)
from exactmdp.algebra.linear.correction import Stalled, Subsystem, subsystems
from exactmdp.algebra.linear.digits import Digits
from exactmdp.algebra.linear.reconstruction import vector_near
from exactmdp.algebra.linear.system import Approximation, BellmanSystem
from exactmdp.algebra.memory import require_room
from exactmdp.algebra.rows import ScaledVector
from exactmdp.budget import Budget
from exactmdp.tuning import TUNING

_LEAST_GAIN = 3
_TRIAL_SHARE = 16  # of the room, in which a short solution can show before an estimate decides


class Refiner:
    """The arrays and float factors of one system, or of its transpose."""

    def __init__(self, system: BellmanSystem, transposed: bool) -> None:
        self.system, self.transposed = system, transposed
        self.rows = RowArrays(system.rows, len(system.rows))
        self.scales = product(self.rows.denominators, system.gamma.denominator)
        self.parts = subsystems(self.rows, system.gamma, transposed)
        self._duration = None if system.gamma == 1 else 1 / (1 - system.gamma)
        self._denominator = 1  # of the last solution

    def duration(self, budget: Budget) -> Fraction:
        """Bound the row sums of the inverse of I - gamma P, or raise `Stalled`.

        That inverse has no negative entry. So if (I - P) t >= c > 0, the sums are at most t/c.
        """
        if self._duration is None:
            gamma = self.system.gamma
            (whole,) = subsystems(self.rows, gamma, False) if self.transposed else self.parts
            t, _ = whole.correction(np.ones(len(self.scales)), budget)
            least = int((self.rows.discounted(gamma, t, t) // self.scales).min())
            if least <= 0:
                raise Stalled
            self._duration = Fraction(int(t.max()), least)
        return self._duration

    def approximations(self, right: Sequence[int], budget: Budget) -> Iterator[Approximation]:
        """Yield approximations at doubling precision and then the solution, or raise `Stalled`."""
        lift, duration = _Lift(self, right), self.duration(budget)
        attempt = report = 0
        while True:
            while lift.steps <= attempt and lift.residual.any():
                budget.check(f"solving exactly: {lift.bits * 3 // 10:,} digits")
                lift.step(budget)
            numerators, error = lift.estimate(duration)
            bits = lift.bits
            for guess in self._guesses(numerators, bits, error):
                if guess and self.system.solved_by(guess, right, self.transposed):
                    self._denominator = guess.denominator
                    yield Approximation(*guess, Fraction(0))
                    return
            require_room(len(right), bits // 2)
            if len(right) * bits > TUNING.most_vector_bits // _TRIAL_SHARE:
                require_room(len(right), self.system.likely_bits, "about")
            if lift.steps > report:
                yield Approximation(numerators, 1 << bits, Fraction(error, 1 << bits))
                report = 2 * lift.steps - 1
            del numerators  # or the next digits would be added to a second copy
            attempt = min(report, lift.steps * 5 // 4)

    def _guesses(
        self, numerators: list[int], bits: int, error: int
    ) -> Iterator[ScaledVector | None]:
        if not error:
            yield ScaledVector(numerators, 1 << bits)
            return
        yield vector_near(numerators, bits, error)
        # Right sides tend to share their denominator, and with it half of the digits suffice.
        if 1 < self._denominator < (1 << bits) // error:
            yield vector_near(numerators, bits, error, self._denominator)


class _Lift:
    """One right side's digits so far, and its residual at the scale 2^bits."""

    def __init__(self, refiner: Refiner, right: Sequence[int]) -> None:
        self._refiner = refiner
        self._digits = Digits(len(right))
        self._units = refiner.scales
        if refiner.transposed:
            self._units = np.full(len(right), refiner.scales.max(), refiner.scales.dtype)
        self.residual = integers(lambda: right, len(right))
        self.bits = self.steps = 0
        self._sizes = self._measure()

    def _measure(self) -> dict[Subsystem, tuple[Floats, int]]:
        return {
            part: quotients(residual, self._units[part.states])
            for part in self._refiner.parts
            if (residual := self.residual[part.states]).any()
        }

    def step(self, budget: Budget) -> None:
        """Correct the part whose residual matters most."""
        refiner = self._refiner
        part = max(self._sizes, key=lambda part: self._sizes[part][1] + part.weight)
        residual, size = self._sizes[part]
        correction, width = part.correction(residual, budget)
        digit = np.zeros(len(self.residual), correction.dtype)
        digit[part.states] = correction
        self._digits.add(digit, size - width - self.bits)
        image = refiner.rows.discounted(refiner.system.gamma, digit, digit, refiner.transposed)
        finer = max(0, width - size)
        self.residual = difference(shifted(self.residual, finer), shifted(image, size - width))
        self.bits += finer
        self.steps += 1
        self._sizes = self._measure()
        if part in self._sizes and self._sizes[part][1] - finer > size - _LEAST_GAIN:
            raise Stalled

    def estimate(self, duration: Fraction) -> tuple[list[int], int]:
        """Return numerators over 2^bits, and a bound on their error in the same unit.

        The inverse of I - gamma P has row sums of at most `duration`. That bounds the error by
        the largest residual, and for the transpose by the sum of the residuals.
        """
        refiner, sizes = self._refiner, np.abs(self.residual)
        numerators = self._digits.total()
        if refiner.transposed:
            numerators, worst = product(numerators, refiner.scales), sum(sizes.tolist())
        else:
            worst = -int((-sizes // refiner.scales).min())
        return numerators.tolist(), ceil(worst * duration)
