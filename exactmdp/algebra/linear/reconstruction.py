"""Rational reconstruction: guessing fractions from residues, or from approximations.

Every answer here is a guess, which the caller must check exactly.
"""

from collections.abc import Iterable, Sequence

from flint import fmpz

from exactmdp.algebra.numbers import Ratio, common_denominator
from exactmdp.algebra.rows import ScaledVector

_SPARE_BITS = 16  # a meaningless input passes for a fraction about once in 2^16 times
_PLAIN_BITS = 256
_LONG_BITS = 1_000  # from here on flint multiplies faster, conversions included

_Step = tuple[int, int, int]


def _euclid(a: int, b: int, bits: int) -> tuple[_Step, _Step]:
    """Run Euclid's algorithm on a >= b >= 0 until a remainder has at most `bits` bits.

    Return the last two remainders, each as (r, u, v) with r = u a + v b. Long runs of quotients
    come from the leading bits alone, as in Lehmer's method. If the last of a run is off, the two
    rows still span the same lattice, and that is all that reconstruction needs.
    """
    if 0 < b.bit_length() - bits <= _PLAIN_BITS:
        return _plain_euclid(a, b, bits)
    u, v, x, y = 1, 0, 0, 1
    while (excess := b.bit_length() - bits) > 0:
        half = excess if excess <= _PLAIN_BITS else excess // 2
        cut = max(0, 2 * (b.bit_length() - half) - a.bit_length() - 64)
        runs = _euclid(a >> cut, b >> cut, b.bit_length() - cut - half)
        steps = [(p * a + q * b, p * u + q * x, p * v + q * y) for _, p, q in runs]
        (b, x, y), (a, u, v) = sorted((-r, -p, -q) if r < 0 else (r, p, q) for r, p, q in steps)
        if b.bit_length() <= bits:
            break
        quotient, remainder = divmod(a, b)
        a, u, v, b, x, y = b, x, y, remainder, u - quotient * x, v - quotient * y
    return (a, u, v), (b, x, y)


def _plain_euclid(first: int, second: int, bits: int) -> tuple[_Step, _Step]:
    a, b, v, y, bound = first, second, 0, 1, 1 << bits
    while b >= bound:
        quotient, remainder = divmod(a, b)
        a, b = b, remainder
        v, y = y, v - quotient * y
    return (a, (a - v * second) // first, v), (b, (b - y * second) // first, y)


def _short_multiple(value: int, modulus: int, bits: int) -> Ratio:
    """Return (r, q) with r = q value (mod modulus), |r| < 2^bits, and q > 0 as small as may be."""
    remainder, _, factor = _euclid(modulus, value % modulus, bits)[1]
    return (remainder, factor) if factor > 0 else (-remainder, -factor)


def ratio_from_residue(residue: int, modulus: int) -> Ratio | None:
    """Guess p/q from its residue. It is found if p and q are well below sqrt(modulus).

    >>> ratio_from_residue(-22 * pow(7, -1, 2**61 - 1), 2**61 - 1)
    (-22, 7)
    """
    p, q = _short_multiple(residue, modulus, modulus.bit_length() // 2)
    return (p, q) if (abs(p) * q) << _SPARE_BITS < modulus else None


def vector_from_residues(residues: Iterable[int], modulus: int) -> ScaledVector | None:
    """Guess fractions from their residues, if they are short over one common denominator.

    >>> m = 2**61 - 1
    >>> vector_from_residues([pow(2, -1, m), -pow(3, -1, m), 5], m)
    ScaledVector(numerators=[3, -2, 30], denominator=6)
    """
    bound = 1 << modulus.bit_length() // 2
    found, denominator = [], 1
    for residue in residues:
        numerator = (residue * denominator + bound) % modulus - bound
        if numerator > bound:
            ratio = ratio_from_residue(numerator, modulus)
            if ratio is None or denominator * ratio[1] > bound:
                return None
            numerator, denominator = ratio[0], denominator * ratio[1]
        found.append((numerator, denominator))
    return ScaledVector(*common_denominator(found))


def ratio_near(numerator: int, denominator: int, error: int) -> Ratio | None:
    """Guess the p/q within error/denominator of a quotient, with q^2 well below their ratio.

    >>> ratio_near(3142857142857, 10**12, 1)
    (22, 7)
    """
    bits = (denominator.bit_length() + error.bit_length()) // 2
    miss, q = _short_multiple(numerator, denominator, bits)
    if abs(miss) > q * error or (q * q * error) << _SPARE_BITS > denominator:
        return None
    return (q * numerator - miss) // denominator, q


def vector_near(
    numerators: Sequence[int], bits: int, error: int, factor: int = 1
) -> ScaledVector | None:
    """Guess fractions over one denominator, each within error/2^bits of its numerator/2^bits.

    A `factor` of the denominator, if one is known, need not be found again.

    >>> vector_near([2**60 // 3, 2**60 // 7], 60, 1)
    ScaledVector(numerators=[7, 3], denominator=21)
    """
    # A mixture of the entries has nearly all of the denominator, so a hopeless try ends at once.
    weights = [1 + i * i % 61 for i in range(len(numerators))]
    mixture = sum(map(int.__mul__, weights, numerators))
    ratio = ratio_near(mixture * factor, 1 << bits, error * sum(weights) * factor)
    if ratio is None:
        return None
    found: list[Ratio] = []
    denominator = ratio[1] * factor
    while True:
        rest = numerators[len(found) :]
        found += [(p, denominator) for p in _rounded(rest, bits, error, denominator)]
        if len(found) == len(numerators):
            return ScaledVector(*common_denominator(found))
        ratio = ratio_near(numerators[len(found)] * denominator, 1 << bits, error * denominator)
        if ratio is None:
            return None
        denominator *= ratio[1]
        found.append((ratio[0], denominator))


def _rounded(numerators: Iterable[int], bits: int, error: int, denominator: int) -> Iterable[int]:
    """Yield numerator * denominator / 2^bits for as long as that is very near an integer.

    A few places after the point usually tell. Their number grows with the precision to spare, so
    an entry that merely lies close to an integer cannot pass at every precision.
    """
    length = denominator.bit_length()
    known = bits - length - error.bit_length() - 1
    near = min(known, max(48, known - length))
    cut = max(0, bits - length - near - 16)
    factor = fmpz(denominator) if length > _LONG_BITS else denominator
    for numerator in numerators:
        scaled = int(factor * (numerator >> cut) >> (bits - cut - near)) + 1
        if scaled & ((1 << near) - 2):
            return
        yield scaled >> near
