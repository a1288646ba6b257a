"""Lowest terms for many long numerators over one denominator."""

from collections.abc import Sequence
from fractions import Fraction

from flint import fmpz

from exactmdp.algebra.numbers import coprime_fraction, fraction

_BATCH = 64
_LONG_BITS = 1_000


class LowestTerms:
    """Gives each entry as a Fraction, on demand, with one long gcd for a whole batch.

    A factor that a numerator shares with the denominator also divides the batch's product. That
    common part is usually short, and a product costs far less than a gcd.

    >>> LowestTerms([3, 0, 4], 6).entry(2)
    Fraction(2, 3)
    """

    def __init__(self, numerators: Sequence[int], denominator: int) -> None:
        self._numerators, self._denominator = numerators, denominator
        self._shared: dict[int, fmpz] = {}

    def entry(self, i: int) -> Fraction:
        """Return one entry."""
        numerator, denominator = self._numerators[i], self._denominator
        if not numerator or denominator.bit_length() < _LONG_BITS:
            return fraction(numerator, denominator)
        batch = i - i % _BATCH
        if batch not in self._shared:
            product, modulus = fmpz(1), fmpz(denominator)
            for x in filter(None, self._numerators[batch : batch + _BATCH]):
                product = product * x % modulus
            self._shared[batch] = product.gcd(modulus)
        divisor = self._shared[batch].gcd(numerator)
        return coprime_fraction(int(numerator // divisor), int(denominator // divisor))
