"""Exact real algebraic numbers: the roots of integer polynomials between 0 and 1.

Roots are isolated by Descartes' rule of signs and bisection, in rational arithmetic throughout.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import total_ordering
from itertools import accumulate, pairwise, repeat
from math import lcm
from operator import mul
from typing import Self, TypeVar

from flint import fmpz, fmpz_poly

from exactmdp.algebra.numbers import Number, from_flint, to_flint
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
        return polynomial.gcd(fmpz_poly(list(self.polynomial))).degree() > 0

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


def separated(numbers: Sequence[AlgebraicNumber]) -> list[AlgebraicNumber]:
    """Return ascending numbers of (0, 1) with intervals that meet neither each other nor 0 or 1."""
    chain = [AlgebraicNumber.of(0), *numbers, AlgebraicNumber.of(1)]
    for k in range(len(chain) - 1):
        chain[k], chain[k + 1] = apart(chain[k], chain[k + 1])
    return chain[1:-1]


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
    if polynomial.is_zero():
        raise ValueError("every number is a root of the zero polynomial")
    if not sign_changes(polynomial, Fraction(0), Fraction(1)):
        return []
    factors = [factor for factor, _ in polynomial.factor()[1]]
    return separated(sorted(root for f in factors for root in _isolate(f, budget or Budget())))


def _isolate(factor: fmpz_poly, budget: Budget) -> Iterator[AlgebraicNumber]:
    """Yield the roots in (0, 1) of an irreducible polynomial, so no midpoint can be one."""
    coefficients = tuple(map(int, factor.coeffs()))
    if len(coefficients) == 2:
        if 0 < (root := Fraction(-coefficients[0], coefficients[1])) < 1:
            yield AlgebraicNumber.of(root)
        return
    pending = [(Fraction(0), Fraction(1))]
    while pending:
        budget.check()
        low, high = pending.pop()
        count = sign_changes(factor, low, high)
        if count == 1:
            yield AlgebraicNumber(coefficients, (low, high)).within(_WIDTH)
        elif count:
            pending += [(low, (low + high) / 2), ((low + high) / 2, high)]
