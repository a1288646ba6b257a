"""Rational functions of named parameters, always in lowest terms."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from typing import Any
from unicodedata import normalize

from flint import fmpq, fmpq_mpoly_ctx, fmpz_mpoly_ctx, fmpz_poly

from exactmdp.algebra.doubles import float_reading, float_text, precision_of
from exactmdp.algebra.numbers import (
    Number,
    fraction,
    from_flint,
    integer_text,
    is_float,
    to_flint,
    to_fraction,
)
from exactmdp.algebra.settings import read_settings
from exactmdp.errors import InputError, quoted

Polynomial = Any
"""An `fmpz_mpoly`, in a context that `ring` returned."""
Term = tuple[Fraction, tuple[tuple[str, int], ...]]
"""A coefficient, and the power of each name."""


def ring(names: Iterable[str]) -> Any:
    """Return flint's context for polynomials in some names, which it holds in sorted order."""
    return _ring(frozenset(names))


@cache
def _ring(names: frozenset[str]) -> Any:
    # flint takes ASCII names only, and has no context without a variable.
    return fmpz_mpoly_ctx.get((*(f"v{x.encode().hex()}" for x in sorted(names)), "w"), "deglex")


@cache
def names_of(context: Any) -> tuple[str, ...]:
    """Return the names of a context, in the order of its exponents."""
    return tuple(bytes.fromhex(name[1:]).decode() for name in context.names()[:-1])


def moved(polynomial: Polynomial, context: Any) -> Polynomial:
    """Return a polynomial in another context that has the names which it uses."""
    if polynomial.context() is context:
        return polynomial
    if polynomial.is_constant():
        return context.constant(polynomial.leading_coefficient())
    return polynomial.project_to_context(context)


def _value(given: Any) -> Fraction:
    ratio = float_reading(float_text(given), precision_of(given)) if is_float(given) else None
    return fraction(*ratio) if ratio else to_fraction(given)


class Expression:
    """A quotient of polynomials in named parameters. Its text is readable by sympy.

    It does exact arithmetic with others, with integers and with Fractions, and a constant one
    equals its number.

    >>> p = Expression.symbol("p")
    >>> (1 - p**2) / (2 + 2 * p), (1 / p).subs({"p": Fraction(1, 3)}) == 3
    (1/2 - p/2, True)
    """

    __slots__ = ("_hash", "bottom", "top")

    def __init__(self, top: Polynomial, bottom: Polynomial | None = None) -> None:
        if bottom is None:
            bottom = top.context().constant(1)
        elif bottom.is_zero():
            raise ZeroDivisionError("division by zero")
        elif not bottom.is_one():
            divisor = top.gcd(bottom)
            divisor = -divisor if bottom.leading_coefficient() < 0 else divisor
            if not divisor.is_one():
                top, bottom = top / divisor, bottom / divisor
        self.top: Polynomial = top
        self.bottom: Polynomial = bottom
        self._hash: int | None = None

    @staticmethod
    def of(value: "Expression | Number") -> "Expression":
        """Return a number as an expression, and an expression as it is."""
        if isinstance(value, Expression):
            return value
        constant = ring(()).constant
        return Expression(constant(value.numerator), constant(value.denominator))

    @staticmethod
    def symbol(name: str) -> "Expression":
        """Return one parameter."""
        return Expression(ring([name]).gen(0))

    @property
    def names(self) -> tuple[str, ...]:
        """The parameters on which the value depends, sorted."""
        powers = zip(names_of(self.top.context()), self.top.degrees(), self.bottom.degrees())
        return tuple(name for name, above, below in powers if above > 0 or below > 0)

    @property
    def constant(self) -> Fraction | None:
        """The value, if it depends on no parameter."""
        if not (self.top.is_constant() and self.bottom.is_constant()):
            return None
        return fraction(self.top.leading_coefficient(), self.bottom.leading_coefficient())

    def subs(self, values: Mapping[Any, Any] | str) -> "Expression":
        """Give some parameters values, as for `Kernel.subs`. A pole is a `ZeroDivisionError`."""
        context, settings = self.top.context(), read_settings(values)
        names = enumerate(names_of(context))
        given = {k: to_flint(_value(settings[x])) for k, x in names if x in settings}
        if not given:
            return self
        rationals: Any = fmpq_mpoly_ctx.get(context.names(), "deglex")
        parts = [rationals.from_dict(x.to_dict()).subs(given) for x in (self.top, self.bottom)]
        unit = fmpq(1).q
        for coefficient in (*parts[0].coeffs(), *parts[1].coeffs()):
            unit = unit.lcm(coefficient.q)
        return Expression(
            *(context.from_dict({m: c.p for m, c in (x * unit).terms()}) for x in parts)
        )

    def polynomials(self) -> tuple[fmpz_poly, fmpz_poly]:
        """Return the numerator and the denominator of a function of at most one parameter."""
        if len(self.names) > 1:
            raise ValueError(f"{self} has several parameters")
        return univariate(self.top), univariate(self.bottom)

    def quotient(self) -> tuple[list[Term], list[Term]]:
        """Return the terms above and below the line, as they are written. Below may be none."""
        if self.bottom.is_constant():
            return _terms(self.top, fmpq(1, self.bottom.leading_coefficient())), []
        # 1/(1 - p) reads better than -1/(p - 1).
        sign = fmpq(-1 if self.bottom.coeffs()[-1] < 0 else 1)
        return _terms(self.top, sign), _terms(self.bottom, sign)

    def latex(self) -> str:
        """Return the expression for LaTeX's math mode."""
        above, below = ("".join(_signed(terms, latex=True)) for terms in self.quotient())
        return rf"\frac{{{above}}}{{{below}}}" if below else above or "0"

    def __str__(self) -> str:
        top, bottom = self.quotient()
        above, below = "".join(_signed(top)) or "0", "".join(_signed(bottom))
        if not below:
            return above
        above = f"({above})" if len(top) > 1 else above
        return f"{above}/{below}" if below.isidentifier() else f"{above}/({below})"

    __repr__ = __str__

    def _sympy_(self) -> Any:
        import sympy

        def total(terms: list[Term]) -> Any:
            powers = ((c, [sympy.Symbol(x) ** k for x, k in monomial]) for c, monomial in terms)
            return sympy.Add(*(sympy.Mul(sympy.Rational(c), *rest) for c, rest in powers))

        top, bottom = self.quotient()
        return total(top) / total(bottom) if bottom else total(top)

    def _with(self, other: "Expression | Number") -> tuple[Polynomial, ...]:
        """Return both numerators and denominators in one context."""
        other = Expression.of(other)
        parts = self.top, self.bottom, other.top, other.bottom
        mine, theirs = self.top.context(), other.top.context()
        if mine is theirs:
            return parts
        context = ring(names_of(mine) + names_of(theirs))
        return tuple([moved(part, context) for part in parts])

    def __add__(self, other: "Expression | Number") -> "Expression":
        if not isinstance(other, Expression | int | Fraction):
            return NotImplemented
        a, b, c, d = self._with(other)
        return Expression(a + c, b) if b == d else Expression(a * d + c * b, b * d)

    def __mul__(self, other: "Expression | Number") -> "Expression":
        if not isinstance(other, Expression | int | Fraction):
            return NotImplemented
        a, b, c, d = self._with(other)
        return Expression(a * c, b * d)

    def __truediv__(self, other: "Expression | Number") -> "Expression":
        a, b, c, d = self._with(other)
        return Expression(a * d, b * c)

    def __pow__(self, power: int) -> "Expression":
        top, bottom = (self.top, self.bottom) if power >= 0 else (self.bottom, self.top)
        return Expression(top ** abs(power), bottom ** abs(power))

    def __neg__(self) -> "Expression":
        return Expression(-self.top, self.bottom)

    def __sub__(self, other: "Expression | Number") -> "Expression":
        return self + -other

    def __rsub__(self, other: Number) -> "Expression":
        return -self + other

    def __rtruediv__(self, other: Number) -> "Expression":
        return Expression.of(other) / self

    __radd__ = __add__
    __rmul__ = __mul__

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def __float__(self) -> float:
        if (value := self.constant) is None:
            raise InputError(f"{quoted(str(self))} is not a number until its parameters are set.")
        return float(value)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Expression | int | Fraction):
            return NotImplemented
        a, b, c, d = self._with(other)
        return bool(a == c and b == d)

    def __hash__(self) -> int:
        if self._hash is None:
            value = self.constant
            shape = self.names, *self.top.coeffs(), *self.bottom.coeffs(), self.top.total_degree()
            self._hash = hash(shape if value is None else value)
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        parts = (
            {tuple(map(int, m)): int(c) for m, c in x.terms()} for x in (self.top, self.bottom)
        )
        return _rebuilt, (names_of(self.top.context()), *parts)


def _rebuilt(names: tuple[str, ...], *parts: dict[tuple[int, ...], int]) -> Expression:
    return Expression(*map(ring(names).from_dict, parts))


def univariate(polynomial: Polynomial) -> fmpz_poly:
    """Return a polynomial that uses at most one name in flint's dense form."""
    coefficients = [0] * (polynomial.total_degree() + 1)
    for monomial, coefficient in polynomial.terms():
        coefficients[sum(monomial)] = coefficient
    return fmpz_poly(coefficients)


def from_univariate(polynomial: fmpz_poly | Sequence[int], name: str) -> Expression:
    """Return a dense polynomial, or its rising coefficients, as an expression in one name."""
    coefficients = polynomial.coeffs() if isinstance(polynomial, fmpz_poly) else polynomial
    terms = {(k, 0): c for k, c in enumerate(coefficients) if c}
    return Expression(ring([name]).from_dict(terms))


def _terms(polynomial: Polynomial, scale: fmpq) -> list[Term]:
    """List the terms by falling degree, or by rising degree if that avoids a leading minus."""
    names = names_of(polynomial.context())
    terms = [
        (from_flint(c * scale), tuple((x, int(k)) for x, k in zip(names, monomial) if k))
        for monomial, c in polynomial.terms()
    ]
    if terms and terms[0][0] < 0 < terms[-1][0]:
        terms.sort(key=lambda term: sum(k for _, k in term[1]))
    return terms


def _signed(terms: list[Term], latex: bool = False) -> Iterator[str]:
    for k, (coefficient, powers) in enumerate(terms):
        yield (" - " if k else "-") if coefficient < 0 else (" + " if k else "")
        top, bottom = map(integer_text, abs(coefficient).as_integer_ratio())
        if latex:
            size = top if bottom == "1" else rf"\tfrac{{{top}}} {{{bottom}}}"
            letters = [_letter(x) + (f"^{{{n}}}" if n > 1 else "") for x, n in powers]
            yield " ".join(letters if size == "1" and letters else [size, *letters])
        else:
            letters = [x if n == 1 else f"{x}**{n}" for x, n in powers]
            product = "*".join(letters if top == "1" and letters else [top, *letters])
            yield product if bottom == "1" else f"{product}/{bottom}"


_GREEK_NAMES = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi - pi rho
varsigma sigma tau upsilon phi chi psi omega"""
_GREEK = _GREEK_NAMES.split()
_CAPITALS = ("Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Phi", "Psi", "Omega")


def _letter(name: str) -> str:
    """Set a name: Greek as Greek, digits at its end as a subscript, and a word as a word."""
    stem = name.rstrip("0123456789")
    index = f"_{{{name[len(stem) :]}}}" if stem != name else ""
    stem = stem.removesuffix("_") if index and stem != "_" else stem
    letter = normalize("NFKC", stem)  # the micro sign, and the other forms of epsilon and phi
    if len(small := letter.lower()) == 1 and "\u03b1" <= small <= "\u03c9":
        word = _GREEK[ord(small) - 0x3B1].replace("-", "o")
        stem = word if letter == small else word.title() if word.title() in _CAPITALS else stem
    if stem in _GREEK or stem in _CAPITALS:
        return f"\\{stem}{index}"
    plain = "".join(c if c.isascii() else f"[U{ord(c):04X}]" for c in stem).replace("_", r"\_")
    return (plain if len(plain) == 1 else rf"\,\mathit{{{plain}}}") + index
