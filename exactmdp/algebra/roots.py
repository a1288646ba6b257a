"""Exact real algebraic numbers: the roots of integer polynomials.

Roots are isolated by Descartes' rule of signs and bisection, in rational arithmetic throughout.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import total_ordering
from itertools import accumulate, pairwise, repeat
from math import ceil, floor, lcm
from operator import mul
from typing import Self, TypeVar

from flint import fmpz, fmpz_poly

from exactmdp.algebra.numbers import Number, from_flint, to_flint
from exactmdp.algebra.simplest import simplest_within
from exactmdp.budget import Budget
from exactmdp.display import Displayable

_WIDTH = Fraction(1, 2**24)
_FLOAT_BITS = 60


@total_ordering
@dataclass(frozen=True, eq=False)
class AlgebraicNumber(Displayable, view="algebra"):
    """The one root of `polynomial` in `interval`. It compares exactly, also with rationals.

    `polynomial` holds the minimal polynomial's coprime integer coefficients, constant first, the
    last one positive. The interval of a rational number is that number twice.

    >>> (root,) = unit_roots(fmpz_poly([-1, 0, 2]))
    >>> root.polynomial, root.approx, Fraction(7, 10) < root < Fraction(5, 7)
    ((-1, 0, 2), 0.7071067811865476, True)
    """

    polynomial: tuple[int, ...]
    interval: tuple[Fraction, Fraction]

    @staticmethod
    def of(value: Number) -> "AlgebraicNumber":
        """Return a rational number in this form."""
        return AlgebraicNumber((-value.numerator, value.denominator), (Fraction(value),) * 2)

    @property
    def rational(self) -> Fraction | None:
        """The number as a Fraction, or None if it is irrational."""
        return self.interval[0] if len(self.polynomial) == 2 else None

    @property
    def approx(self) -> float:
        """The number as a float, for reading and plotting."""
        number = self
        while number.width * 2**_FLOAT_BITS > abs(number.interval[0]):
            number = number.within(number.width / 2**_FLOAT_BITS)
        return float(number.interval[0])

    @property
    def width(self) -> Fraction:
        """The length of the interval."""
        return self.interval[1] - self.interval[0]

    def within(self, width: Fraction) -> Self:
        """Return the same number with an interval of at most this positive length."""
        if self.width <= width:
            return self
        polynomial, goal = fmpz_poly(list(self.polynomial)), to_flint(width)
        low, high = map(to_flint, self.interval)
        rising = polynomial(low) < 0
        while high - low > goal:
            middle = (low + high) / 2
            low, high = (middle, high) if (polynomial(middle) < 0) == rising else (low, middle)
        return replace(self, interval=(from_flint(low), from_flint(high)))

    def is_root_of(self, polynomial: fmpz_poly) -> bool:
        """Tell whether an integer polynomial vanishes here."""
        if self.rational is not None:
            return not cleared_value(polynomial, self.rational)
        if polynomial.degree() < len(self.polynomial) - 1:
            return polynomial.is_zero()
        return polynomial.gcd(fmpz_poly(list(self.polynomial))).degree() > 0

    def sign_of(self, polynomial: fmpz_poly) -> int:
        """Return the sign of an integer polynomial here: -1, 0 or 1."""
        if self.is_root_of(polynomial):
            return 0
        number = self
        while number.width and sign_changes(polynomial, *number.interval):
            number = number.within(number.width / 256)
        return 1 if cleared_value(polynomial, sum(number.interval, Fraction(0)) / 2) > 0 else -1

    def __float__(self) -> float:
        return self.approx

    def __hash__(self) -> int:
        return hash(self.polynomial if self.rational is None else self.rational)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, int | float | Fraction):
            return self.rational == other
        if not isinstance(other, AlgebraicNumber):
            return NotImplemented
        lows, highs = zip(self.interval, other.interval)
        if self.polynomial != other.polynomial or max(lows) > min(highs):
            return False
        polynomial = fmpz_poly(list(self.polynomial))
        return bool(polynomial(to_flint(max(lows))) * polynomial(to_flint(min(highs))) <= 0)

    def __lt__(self, other: "AlgebraicNumber | Number | float") -> bool:
        if isinstance(other, int | float | Fraction):
            other = AlgebraicNumber.of(Fraction(other))
        if not isinstance(other, AlgebraicNumber):
            return NotImplemented
        if self == other:
            return False
        first, second = apart(self, other)
        return first.interval < second.interval


A = TypeVar("A", bound=AlgebraicNumber)


def apart(first: A, second: A) -> tuple[A, A]:
    """Return two different numbers with intervals that do not meet."""
    while first.interval[0] <= second.interval[1] and second.interval[0] <= first.interval[1]:
        width = max(first.width, second.width) / 256
        first, second = first.within(width), second.within(width)
    return first, second


End = AlgebraicNumber | None
"""An end of an interval. None is an open one."""
E = TypeVar("E", AlgebraicNumber, End)


def separated(numbers: Sequence[E]) -> list[E]:
    """Return ascending numbers with intervals that do not meet."""
    chain = list(numbers)
    for k in range(len(chain) - 1):
        first, second = chain[k : k + 2]
        if first is not None and second is not None:
            chain[k], chain[k + 1] = apart(first, second)
    return chain


def _bound(end: End, side: int) -> Fraction | None:
    return None if end is None else end.interval[side]


def algebraic_ends(low: Fraction | None, high: Fraction | None) -> tuple[End, End]:
    """Return the rational ends of a range as algebraic numbers. An open end stays None."""
    first, last = (None if end is None else AlgebraicNumber.of(end) for end in (low, high))
    return first, last


def rational_between(low: End, high: End) -> Fraction:
    """Return a short fraction strictly between two numbers."""
    low, high = separated([low, high])
    return simplest_within(_bound(low, 1), _bound(high, 0))


def cleared_value(polynomial: fmpz_poly, x: Fraction, degree: int = 0) -> fmpz:
    """Return the value at p/q times q^n, where n is the polynomial's degree or a higher one."""
    p, q = x.as_integer_ratio()
    own = polynomial.degree()
    if own <= 1 and degree <= 1:
        return polynomial[0] * q + polynomial[1] * p if max(own, degree) == 1 else polynomial[0]
    return (polynomial(to_flint(x)) * fmpz(q) ** max(own, degree)).numer()


def sign_changes(polynomial: fmpz_poly, low: Fraction, high: Fraction) -> int:
    """Bound the number of roots strictly between two rationals. A bound of 0 or 1 is exact.

    This is Descartes' rule, after a change of variable that carries the interval to (0, infinity).
    """
    unit = lcm(low.denominator, high.denominator)
    powers = accumulate(repeat(fmpz(unit)), mul, initial=fmpz(1))
    scaled = list(map(mul, reversed(polynomial.coeffs()), powers))
    stretched = fmpz_poly(scaled[::-1])(fmpz_poly([int(low * unit), int((high - low) * unit)]))
    opened = fmpz_poly(stretched.coeffs()[::-1])(fmpz_poly([1, 1]))
    return sum(a != b for a, b in pairwise(c > 0 for c in opened.coeffs() if c))


def unit_roots(polynomial: fmpz_poly, budget: Budget | None = None) -> list[AlgebraicNumber]:
    """Return the distinct roots strictly between 0 and 1 of a non-zero polynomial, ascending.

    >>> [root.rational for root in unit_roots(fmpz_poly([0, 1, -4, 4]))]
    [Fraction(1, 2)]
    """
    return roots_between(polynomial, Fraction(0), Fraction(1), budget)


def roots_between(
    polynomial: fmpz_poly, low: Fraction | None, high: Fraction | None, budget: Budget | None = None
) -> list[AlgebraicNumber]:
    """Return the distinct roots strictly between two ends, ascending. None is an open end.

    >>> [root.approx for root in roots_between(fmpz_poly([-2, 0, 1]), None, Fraction(0))]
    [-1.4142135623730951]
    """
    if polynomial.is_zero():
        raise ValueError("every number is a root of the zero polynomial")
    if low is None or high is None:
        beyond = Fraction(2 << polynomial.height_bits())  # Cauchy's bound
        low, high = -beyond if low is None else low, beyond if high is None else high
    if low >= high or not sign_changes(polynomial, low, high):
        return []
    factors = [factor for factor, _ in polynomial.factor()[1]]
    roots = sorted(root for f in factors for root in _isolate(f, low, high, budget or Budget()))
    return separated([AlgebraicNumber.of(low), *roots, AlgebraicNumber.of(high)])[1:-1]


def nearest_roots(
    polynomials: Iterable[fmpz_poly], low: End, middle: AlgebraicNumber, high: End, budget: Budget
) -> tuple[End, End]:
    """Narrow an interval to the nearest roots on either side of `middle`, which may be `low`.

    Most of the polynomials are never factored.
    """
    search = _short_ends(low, high)
    for polynomial in polynomials:
        if polynomial.degree() < 1:
            continue
        budget.check()
        if not _may_vanish(polynomial, *search):
            continue
        if not _may_vanish(polynomial, _bound(low, 0), _bound(high, 1)):
            continue
        for root in roots_between(polynomial, *search, budget):
            if root < middle and (low is None or low < root):
                low = root
            elif middle < root and (high is None or root < high):
                high = root
        search = _short_ends(low, high)
    return low, high


def _short_ends(low: End, high: End) -> tuple[Fraction | None, Fraction | None]:
    """Widen an interval a little, since the cost of Descartes' rule grows with its ends' length."""
    first, last = _bound(low, 0), _bound(high, 1)
    if first is None or last is None:
        return first, last
    unit = 4 << int(1 / (last - first)).bit_length()
    return Fraction(floor(first * unit), unit), Fraction(ceil(last * unit), unit)


def _may_vanish(polynomial: fmpz_poly, low: Fraction | None, high: Fraction | None) -> bool:
    if low is None or high is None:
        return True
    if polynomial.degree() == 1:
        return bool((cleared_value(polynomial, low) > 0) != (cleared_value(polynomial, high) > 0))
    return sign_changes(polynomial, low, high) > 0


def _isolate(
    factor: fmpz_poly, low: Fraction, high: Fraction, budget: Budget
) -> Iterator[AlgebraicNumber]:
    """Yield the roots between two ends of an irreducible polynomial, so no midpoint can be one."""
    coefficients = tuple(map(int, factor.coeffs()))
    if len(coefficients) == 2:
        if low < (root := Fraction(-coefficients[0], coefficients[1])) < high:
            yield AlgebraicNumber.of(root)
        return
    pending = [(low, high)]
    while pending:
        budget.check()
        low, high = pending.pop()
        count = sign_changes(factor, low, high)
        if count == 1:
            yield AlgebraicNumber(coefficients, (low, high)).within(_WIDTH)
        elif count:
            pending += [(low, (low + high) / 2), ((low + high) / 2, high)]
