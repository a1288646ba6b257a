"""The few blocks in which every result is explained, once, for all media.

Every string in a block is plain text. Each medium escapes it, so labels can never become markup.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import islice
from types import MappingProxyType
from typing import Literal, NamedTuple, Protocol

from exactmdp.algebra.numbers import decimal_text, number_text
from exactmdp.errors import option


class Formula(Protocol):
    """An expression in parameters, whose text is exact."""

    @property
    def constant(self) -> Fraction | None: ...
    def latex(self) -> str: ...


Cell = str | int | Fraction | Formula
Tone = Literal["yes", "no", "open", "plain"]

MAX_ROWS = 24
MAX_COLUMNS = 10
PAGE_ROWS = 500  # the limits of a document, which has more room than a terminal
PAGE_COLUMNS = 30
_LONG = 11  # characters beyond which a fraction is hard to size up
_TOO_LONG = 60
_LONGEST_FORMULA = 160


class Headline(NamedTuple):
    """An answer. It comes first, and a terminal colours it by its tone."""

    text: str
    tone: Tone = "plain"


class Text(NamedTuple):
    """A paragraph. If it holds no label, `formulas` may map pieces of it to their LaTeX."""

    text: str
    formulas: Mapping[str, str] = MappingProxyType({})

    def typeset(self, words: Callable[[str], str], formula: Callable[[str], str]) -> str:
        """Write the plain pieces with `words`, and the LaTeX of the others with `formula`."""
        pattern = "|".join(map(re.escape, self.formulas)) or "(?!)"
        pieces = enumerate(re.split(f"({pattern})", self.text))
        return "".join(formula(self.formulas[x]) if k % 2 else words(x) for k, x in pieces)


class Table(NamedTuple):
    """Rows of cells under a header. `omitted` counts the rows that a summary leaves out.

    `whole` gives the form that a document should have instead, if there is a fuller one.
    """

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    omitted: int = 0
    whole: Callable[[], Iterable["Block"]] | None = None


class NamedMatrix(NamedTuple):
    """A square matrix, such as L or one action's P, whose rows and columns are the states."""

    name: str
    labels: Sequence[str]
    rows: Sequence[Sequence[Fraction | Formula]]
    action: str | None = None

    @property
    def symbol(self) -> str:
        """The name, in LaTeX."""
        return self.name.replace("^-1", "^{-1}")

    def table(self) -> Table:
        """Return the matrix as a table with its labels down the side."""
        rows: list[list[Cell]] = [[label, *row] for label, row in zip(self.labels, self.rows)]
        name = self.name if self.action is None else f"{self.name} under action {self.action}"
        return Table(f"{name} =", ["", *self.labels], rows)


Block = Headline | Text | Table | NamedMatrix


def summary(
    caption: str, header: Sequence[str], rows: Iterable[Sequence[Cell]], count: int
) -> Table:
    """Return the first few of `count` rows. The others are computed only for a document."""
    stream = iter(rows)
    shown = list(islice(stream, MAX_ROWS))

    @cache
    def whole() -> list[Block]:
        return [Table(caption, header, [*shown, *stream])]

    abridged = len(shown) < count <= PAGE_ROWS
    return Table(caption, header, shown, count - len(shown), whole if abridged else None)


def unabridged(blocks: Iterable[Block]) -> Iterator[Block]:
    """Yield the blocks, with each summary that has a fuller form replaced by it."""
    for block in blocks:
        if isinstance(block, Table) and block.whole is not None:
            yield from unabridged(block.whole())
        else:
            yield block


def plain(value: int | Fraction | Formula) -> int | Fraction | Formula:
    """Return an expression that has no parameter as its number."""
    if isinstance(value, int | Fraction) or value.constant is None:
        return value
    return value.constant


def number(value: int | Fraction | Formula) -> tuple[str, str]:
    """Return a number's exact text and, if that is long, a decimal. A very long text is dropped."""
    if not isinstance(value := plain(value), int | Fraction):
        text = str(value)
        return text if len(
            text
        ) <= _LONGEST_FORMULA else f"{text[:40]}... ({len(text):,} characters)", ""
    bits = value.numerator.bit_length() + value.denominator.bit_length()
    exact = number_text(value) if bits < 4 * _TOO_LONG else ""
    if not exact or len(exact) > _TOO_LONG:
        return "", decimal_text(value, 10)
    return exact, decimal_text(value) if len(exact) > _LONG and value.denominator > 1 else ""


def inline(value: int | Fraction | Formula) -> str:
    """Write a number inside a sentence."""
    exact, rounded = number(value)
    return f"{exact} (~{rounded})" if exact and rounded else exact or f"~{rounded}"


def in_full(attribute: str) -> str:
    """Name where a summary is whole: the JSON of a command, or this attribute in Python."""
    flag = option("json", True)
    return flag if flag.startswith("-") else f"`.{attribute}`"


def some(labels: Sequence[str], limit: int = 8) -> str:
    """Write the first few labels of a list."""
    return ", ".join(labels[:limit]) + (", ..." if len(labels) > limit else "")


def counted(count: int, noun: str) -> str:
    """Write "1 state" or "2 states"."""
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def visible(text: str) -> str:
    """Spell out control, formatting and other unprintable characters."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
