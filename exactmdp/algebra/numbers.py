"""Exact numbers of any length: from text and Python objects, to `Fraction`, and back to text.

Python's `int` and `str` refuse more than 4,300 digits, so long numbers pass through `fmpz`.
"""

import numbers
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import repeat
from math import gcd, lcm
from typing import Any
from unicodedata import normalize

from flint import fmpq, fmpz

from exactmdp.algebra.doubles import float_reading, float_text, precision_of
from exactmdp.algebra.simplest import Ratio as Ratio
from exactmdp.errors import InputError, quoted

Number = int | Fraction
Integer = Any  # int or fmpz: they mix freely, and converting costs more than most uses.

MAX_DIGITS = 100_000
MAX_EXPONENT = 1_000
_SHORT_DIGITS = 600  # below the least limit that sys.set_int_max_str_digits accepts
_SHORT_BITS = 1_900

_DECIMAL = r"(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?(?:[eE]([-+]?[0-9]+))?"
# Left as text, since compiling it would slow the start of every command.
_NUMBER = rf"\s*([-+]?)\s*{_DECIMAL}\s*(?:/\s*{_DECIMAL}\s*|(%)\s*)?"
_FULL_WIDTH = {code + 0xFEE0: code for code in b"0123456789.-+/%"}
_TYPOGRAPHY = str.maketrans("\u2212\u2013\u2044\u2215", "--//") | _FULL_WIDTH
_VULGAR = "[\xbc-\xbe\u2150-\u215e]"  # the characters that word processors make of 1/2 and 1/3


def parse_ratio(text: str) -> Ratio:
    """Read an integer, a decimal, a fraction or a percentage, exactly as written.

    >>> parse_ratio("0.35"), parse_ratio("-1 / 3"), parse_ratio("35%"), parse_ratio("1e-3")
    ((35, 100), (-1, 3), (35, 100), (1, 1000))
    """
    if len(text) < _SHORT_DIGITS and text.isascii():
        whole, _, decimals = text.partition(".")
        if (digits := whole + decimals).isdigit():
            return int(digits), 10 ** len(decimals)
        above, _, below = text.partition("/")
        if above.isdigit() and below.isdigit() and int(below):
            return int(above), int(below)
    return _parse_typed(text)


def _parse_typed(text: str) -> Ratio:
    if len(text) > 2 * MAX_DIGITS + 100:
        raise InputError(f"{quoted(text, 24)} has more than {MAX_DIGITS:,} digits.")
    match = re.fullmatch(_NUMBER, " ".join(text.translate(_TYPOGRAPHY).split()))
    if match is None and re.fullmatch(f"[-+]?{_VULGAR}", text.strip()):
        return _parse_typed(normalize("NFKC", text))
    if match is None:
        raise InputError(_why_not_a_number(text))
    sign, *parts, percent = match.groups()
    numerator, denominator = _decimal(text, *parts[:3])
    if parts[3] is not None:
        top, bottom = _decimal(text, *parts[3:])
        if top == 0:
            raise InputError(f"{quoted(text)} divides by zero.")
        numerator, denominator = numerator * bottom, denominator * top
    return -numerator if sign == "-" else numerator, denominator * 100 if percent else denominator


def _decimal(text: str, whole: str, decimals: str | None, exponent: str | None) -> Ratio:
    digits = whole + (decimals or "")
    if len(digits) > MAX_DIGITS:
        raise InputError(f"{quoted(text, 24)} has more than {MAX_DIGITS:,} digits.")
    if exponent and (len(exponent) > 12 or abs(int(exponent)) > MAX_EXPONENT):
        raise InputError(f"{quoted(text)} has an exponent beyond +-{MAX_EXPONENT:,}.")
    value = int(digits) if len(digits) < _SHORT_DIGITS else int(fmpz(digits))
    shift = int(exponent or 0) - len(decimals or "")
    return (value * 10**shift, 1) if shift >= 0 else (value, 10**-shift)


def _why_not_a_number(text: str) -> str:
    if not text.strip():
        return "a number is missing."
    if re.fullmatch(r"[-+]?[0-9]+(,[0-9]+)+(\.[0-9]+)?", text.strip()):
        return f"{quoted(text)} has a comma. Write a decimal point, and no thousands separators."
    if re.fullmatch(rf"[-+]?[0-9]+(\s+[0-9]+\s*/\s*[0-9]+|\s*{_VULGAR})", text.strip()):
        return f'{quoted(text)} is a mixed number. Write it as one fraction, such as "5/3".'
    if text.strip().lstrip("+-.").lower() in ("nan", "inf", "infinity"):
        return f"{quoted(text)} is not a finite number."
    return f'{quoted(text)} is not a number. Write an integer, a decimal or "p/q".'


def to_ratio(value: Any) -> Ratio:
    """Read text or a Python, flint, sympy or numpy number. A float means what it prints as."""
    if isinstance(value, str):
        return parse_ratio(value)
    is_amount = type(value).__name__ not in ("bool", "timedelta64")  # both pass for integers
    if is_amount and isinstance(value, fmpz | fmpq | numbers.Rational):
        return int(value.numerator), int(value.denominator)
    if is_amount and isinstance(value, numbers.Real | Decimal):
        return parse_ratio(float_text(value))
    if hasattr(value, "polynomial"):  # an algebraic number, such as a breakpoint of a sweep
        if value.rational is None:
            raise InputError(f"the number near {value.approx:.6g} is irrational. Give a fraction.")
        return to_ratio(value.rational)
    raise InputError(f"expected a number, found {kind_of(value)}.")


def is_float(value: object) -> bool:
    """Tell whether a value is a Python, numpy or sympy floating-point number."""
    return isinstance(value, numbers.Real) and not isinstance(value, numbers.Rational)


def kind_of(value: object) -> str:
    """Name a misplaced value in a message."""
    if isinstance(value, str):
        return quoted(value)
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, dict):
        return "a mapping"
    return (
        "a list" if isinstance(value, list | tuple) else f"a value of type {type(value).__name__}"
    )


def to_fraction(value: Any) -> Fraction:
    """Return anything that `to_ratio` reads as a `Fraction`, a float under the float reading.

    >>> to_fraction(0.1), to_fraction(1 / 3)
    (Fraction(1, 10), Fraction(1, 3))
    """
    if type(value) is Fraction:
        return value
    meant = float_reading(float_text(value), precision_of(value)) if is_float(value) else None
    return fraction(*(meant or to_ratio(value)))


class _Reduced:
    """A pair in lowest terms. `Fraction` copies a `Rational` without taking the gcd again."""

    __slots__ = ("denominator", "numerator")

    def __init__(self, numerator: int, denominator: int) -> None:
        self.numerator = numerator
        self.denominator = denominator


numbers.Rational.register(_Reduced)


def fraction(numerator: int | fmpz, denominator: int | fmpz = 1) -> Fraction:
    """Return the quotient in lowest terms, with flint's gcd where the numbers are long."""
    if denominator.bit_length() < 400:
        return Fraction(int(numerator), int(denominator))
    return from_flint(fmpq(numerator, denominator))


def coprime_fraction(numerator: int, denominator: int) -> Fraction:
    """Return the quotient of integers known to be coprime, the second positive, with no gcd."""
    return Fraction(_Reduced(numerator, denominator))  # type: ignore[call-overload,no-any-return]


def from_flint(value: fmpq) -> Fraction:
    """Return a flint rational as a `Fraction`."""
    return coprime_fraction(int(value.p), int(value.q))


def to_flint(value: Number) -> fmpq:
    """Return an `int` or a `Fraction` as a flint rational."""
    return fmpq(value.numerator, value.denominator)


def common_denominator(ratios: Iterable[Ratio]) -> tuple[list[int], int]:
    """Return the numerators of (p, q) pairs over the least common multiple of the q, and that.

    >>> common_denominator([(1, 2), (2, 3)])
    ([3, 4], 6)
    """
    pairs = list(ratios)
    common = lcm(*{q for _, q in pairs})
    return [p if q == common else p * (common // q) for p, q in pairs], common


def over_common_denominator(values: Sequence[Number]) -> tuple[list[int], int]:
    """Return integers and the least denominator over which they equal `values`."""
    return common_denominator([(value.numerator, value.denominator) for value in values])


def primitive(values: Sequence[Number]) -> list[int]:
    """Return the coprime integers that are a positive multiple of `values`."""
    integers, _ = over_common_denominator(values)
    divisor = gcd(*integers)
    return [value // divisor for value in integers] if divisor > 1 else integers


def integer_text(value: int) -> str:
    """Write an integer of any length."""
    return str(value) if value.bit_length() < _SHORT_BITS else str(fmpz(value))


def number_text(value: Number) -> str:
    """Write a number of any length as `p` or `p/q`."""
    top = integer_text(value.numerator)
    return top if value.denominator == 1 else f"{top}/{integer_text(value.denominator)}"


def shared_factors(numerators: Sequence[fmpz], denominator: fmpz) -> list[fmpz]:
    """Return each numerator's gcd with the denominator, with one long gcd for them all.

    A factor that a numerator shares with the denominator also divides the numerators' product.
    That common part is usually short, and a product costs far less than a gcd.
    """
    product = fmpz(1)
    for x in filter(None, numerators):
        product = product * x % denominator
    shared = product.gcd(denominator)
    return [shared.gcd(x) if x else denominator for x in numerators]


def ratio_texts(numerators: Iterable[int], denominator: int) -> list[str]:
    """Write each numerator over the denominator in lowest terms, without building Fractions."""
    row = tuple(numerators)
    if not row or max(denominator, max(row), -min(row)).bit_length() >= _SHORT_BITS:
        tops, bottom = list(map(fmpz, row)), fmpz(denominator)
        factors = shared_factors(tops, bottom)
        under = {g: "" if g == bottom else f"/{bottom // g}" for g in set(factors)}
        return [f"{p // g}{under[g]}" for p, g in zip(tops, factors)]
    different = list(set(row))
    divisors = list(map(gcd, different, repeat(denominator)))
    below = {g: "" if g == denominator else f"/{denominator // g}" for g in set(divisors)}
    texts = {p: f"{p // g}{below[g]}" for p, g in zip(different, divisors)}
    return list(map(texts.__getitem__, row))


def decimal_text(value: Number, digits: int = 6) -> str:
    """Round a number of any size to a few significant digits, for reading only.

    >>> decimal_text(Fraction(2, 3)), decimal_text(Fraction(1, 10**400))
    ('0.666667', '1e-400')
    """
    top, bottom = value.numerator, value.denominator
    exponent = int((top.bit_length() - bottom.bit_length()) * 0.30103)
    if top == 0 or abs(exponent) < 290:
        return f"{top / bottom:.{digits}g}"
    scaled = top / (bottom * 10**exponent) if exponent > 0 else top * 10**-exponent / bottom
    mantissa, shift = f"{scaled:.{digits - 1}e}".split("e")
    return f"{mantissa.rstrip('0').rstrip('.')}e{exponent + int(shift):+d}"


def brief_text(value: Number) -> str:
    """Write a number for a message: exactly, unless that would fill the screen."""
    text = number_text(value)
    return text if len(text) <= 200 else f"{text[:20]}...{text[-20:]} (about {decimal_text(value)})"
