"""The numbers of one LaTeX table or matrix, exact however long, as far as paper allows."""

import re
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from exactmdp.algebra.numbers import Number, decimal_text, integer_text, number_text
from exactmdp.render.blocks import Cell, Formula, plain

_IN_PLACE = 10**20  # a longer numerator or denominator is written out below its table
_WIDEST_FORMULA = 140  # points
_MAX_BITS = 40_000  # of all such numbers in one table: about three pages of digits


class Typeset(NamedTuple):
    """LaTeX source, and about how many points wide it comes out."""

    source: str
    width: float


def _is_long(value: Number) -> bool:
    return max(abs(value.numerator), value.denominator) >= _IN_PLACE


def _rounded(value: Number) -> str:
    return r"\approx " + re.sub(r"e\+?(-?)0*(\d+)", r" \\cdot 10^{\1\2}", decimal_text(value))


def _printed(markup: re.Match[str]) -> str:
    """Stand for a piece of LaTeX by as many characters as it prints."""
    return "" if markup[0] in (r"\mathit", r"\frac", r"\tfrac", *"{}^_") else "x"


class Numbers:
    """Sets short numbers in place. A long one gets a name there, and is given in `notes`."""

    def __init__(self, rows: Iterable[Sequence[Cell]], *, stacked: bool) -> None:
        cells = (plain(x) for row in rows for x in row if not isinstance(x, str))
        long = [x for x in cells if isinstance(x, int | Fraction) and _is_long(x)]
        self._formulas: dict[Formula, int] = {}
        bits = sum(x.numerator.bit_length() + x.denominator.bit_length() for x in long)
        self._stacked, self._exact = stacked, bits <= _MAX_BITS
        self._names = {x: k for k, x in enumerate(dict.fromkeys(long), 1)} if self._exact else {}

    def typeset(self, value: Number | Formula) -> Typeset:
        """Return a number or an expression for math mode."""
        if not isinstance(value := plain(value), int | Fraction):
            return self._formula(value)
        if _is_long(value):
            if self._exact:
                return Typeset(f"x_{{{self._names[value]}}}", 18)
            return Typeset(_rounded(value), 90 if "e" in decimal_text(value) else 65)
        text, sign = number_text(value).lstrip("-"), "-" if value < 0 else ""
        top, _, bottom = text.partition("/")
        if bottom and (self._stacked or len(text) > 15):
            width = 4 * max(len(top), len(bottom)) + 3
            return Typeset(rf"{sign}\frac{{{top}}}{{{bottom}}}", width + 8 * len(sign))
        return Typeset(sign + text, 5 * len(text) + 8 * len(sign))

    def _formula(self, value: Formula) -> Typeset:
        source = value.latex()
        lines = source.split("}{") if source.startswith(r"\frac") else [source]
        width = 5.5 * max(len(re.sub(r"\\mathit|\\[a-z]+|[{}^_]", _printed, x)) for x in lines)
        if width <= _WIDEST_FORMULA:
            return Typeset(source, width)
        return Typeset(f"F_{{{self._formulas.setdefault(value, len(self._formulas) + 1)}}}", 18)

    def notes(self) -> Iterator[str]:
        """Yield the paragraphs that give the named numbers, or say that some were rounded."""
        if not self._exact:
            yield (
                r"\noindent Entries marked $\approx$ are rounded: their digits would fill pages. "
                r"\texttt{-{}-json} gives them exactly."
            )
        for formula, k in self._formulas.items():
            # A line can break inside a sum, but not inside a fraction.
            source = formula.latex()
            if source.startswith(r"\frac"):
                above, below = source[6:-1].split("}{")
                source = rf"({above})\,/\,\allowbreak({below})"
            yield rf"{{\raggedright\small\noindent $F_{{{k}}} = {source}$\par}}"
        for value, k in self._names.items():
            parts = value.as_integer_ratio() if value.denominator > 1 else [value.numerator]
            runs = (re.findall(r"-?\d{1,10}", integer_text(part)) for part in parts)
            digits = r"\,/\,".join(r"\allowbreak ".join(run) for run in runs)
            yield rf"{{\raggedright\small\noindent $x_{{{k}}} = {digits} {_rounded(value)}$\par}}"
