"""Lowest terms for many long numerators over one denominator."""

from collections.abc import Sequence
from fractions import Fraction

from flint import fmpz

from exactmdp.algebra.numbers import coprime_fraction, fraction, shared_factors

_BATCH = 64
_LONG_BITS = 1_000


class LowestTerms:
    """Gives each entry as a Fraction, on demand, with one long gcd for a whole batch.

    >>> LowestTerms([3, 0, 4], 6).entry(2)
    Fraction(2, 3)
    """

    def __init__(self, numerators: Sequence[int], denominator: int) -> None:
        self._numerators, self._denominator = numerators, denominator
        self._reduced: dict[int, list[Fraction]] = {}

    def entry(self, i: int) -> Fraction:
        """Return one entry."""
        if self._denominator.bit_length() < _LONG_BITS:
            return fraction(self._numerators[i], self._denominator)
        batch, place = divmod(i, _BATCH)
        if batch not in self._reduced:
            self._reduced[batch] = self._reduce(self._numerators[i - place : i - place + _BATCH])
        return self._reduced[batch][place]

    def _reduce(self, batch: Sequence[int]) -> list[Fraction]:
        numerators, denominator = list(map(fmpz, batch)), fmpz(self._denominator)
        divisors = shared_factors(numerators, denominator)
        below = {divisor: int(denominator // divisor) for divisor in set(divisors)}
        return [coprime_fraction(int(x // d), below[d]) for x, d in zip(numerators, divisors)]
