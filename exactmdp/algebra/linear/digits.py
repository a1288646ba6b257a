"""Long integers, assembled from many arrays of short ones."""

import numpy as np

from exactmdp.algebra.linear.arrays import Integers, shifted

_LIMB = 32
_MASK = 2**_LIMB - 1


class Digits:
    """A sum of integer arrays, each times a power of two.

    Machine words wait, and are then carried together, so that each long integer is touched once.
    """

    def __init__(self, size: int) -> None:
        self._total: Integers = np.zeros(size, np.int64)
        self._power = 0
        self._waiting: list[tuple[Integers, int]] = []

    def add(self, digit: Integers, power: int) -> None:
        """Add digit * 2^power."""
        if digit.dtype == object:
            self._include(digit, power)
        else:
            self._waiting.append((digit, power))

    def total(self) -> Integers:
        """Return the sum, in units of the least power so far, or of 1 if that is less.

        The array changes when more is added.
        """
        if self._waiting:
            self._include(*(self._waiting[0] if len(self._waiting) == 1 else self._carried()))
            self._waiting = []
        return self._total

    def _include(self, numbers: Integers, power: int) -> None:
        # In place, since a copy of the long integers would double the memory.
        self._total = self._total.astype(object, copy=False)
        if power < self._power:
            self._total <<= self._power - power
        self._total += shifted(numbers, power - self._power)
        self._power = min(power, self._power)

    def _carried(self) -> tuple[Integers, int]:
        powers = [power for _, power in self._waiting]
        least = min(powers)
        limbs = np.zeros(((max(powers) - least) // _LIMB + 4, len(self._total)), np.int64)
        for digit, power in self._waiting:
            k, offset = divmod(power - least, _LIMB)
            low, high = (digit & _MASK) << offset, (digit >> _LIMB) << offset
            limbs[k] += low & _MASK
            limbs[k + 1] += (low >> _LIMB) + (high & _MASK)
            limbs[k + 2] += high >> _LIMB
        for k in range(len(limbs) - 1):
            limbs[k + 1] += limbs[k] >> _LIMB
        data, step = limbs.astype("<u4").T.tobytes(), 4 * len(limbs)
        pieces = (data[i : i + step] for i in range(0, len(data), step))
        numbers = (int.from_bytes(piece, "little", signed=True) for piece in pieces)
        return np.fromiter(numbers, object, len(self._total)), least
