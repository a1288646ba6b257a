"""Blocks as a LaTeX fragment that needs only the amsmath package."""

import re
from collections.abc import Iterable, Iterator
from fractions import Fraction

from exactmdp.render.blocks import Block, Headline, NamedMatrix, Table, Text, number, visible

_SPECIAL = {c: "\\" + c for c in "#$%&{}"} | {
    "_": r"\_",
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "[": "{[}",  # after a line break, a bare bracket or star would be read as its argument
    "*": "{*}",
    "`": "{`}",
}
# The accented letters that pdflatex's default fonts can set.
_ACCENTED = re.compile("[\xc0-\xcf\xd1-\xd6\xd8-\xdd\xdf-\xef\xf1-\xf6\xf8-\xfd\xff]")
_LETTERS = r"""\alpha \beta \gamma \delta \varepsilon \zeta \eta \theta \iota \kappa \lambda \mu \nu
\xi o \pi \rho \varsigma \sigma \tau \upsilon \varphi \chi \psi \omega"""
_GREEK = dict(zip(map(chr, range(0x3B1, 0x3CA)), _LETTERS.split()))


def escape(text: str) -> str:
    """Return text that compiles and stays text. What the default fonts lack is spelled U+XXXX."""
    return re.sub("-(?=-)", "-{}", "".join(map(_character, visible(text))))


def _character(c: str) -> str:
    if c.isascii() or _ACCENTED.match(c):
        return _SPECIAL.get(c, c)
    return f"${_GREEK[c]}$" if c in _GREEK else f"{{[U+{ord(c):04X}]}}"


def render(blocks: Iterable[Block]) -> str:
    """Return the blocks as paragraphs, tables and displayed matrices."""
    parts = []
    for block in blocks:
        if isinstance(block, Headline):
            parts.append(rf"\noindent\textbf{{{escape(block.text)}}}")
        elif isinstance(block, Text):
            parts.append(rf"\noindent {escape(block.text)}")
        else:
            parts.append("\n".join(_table(block) if isinstance(block, Table) else _matrix(block)))
    return "\n\n".join(parts)


def _table(table: Table) -> Iterator[str]:
    first = table.rows[0] if table.rows else table.header
    columns = "".join("l" if isinstance(cell, str) else "r" for cell in first)
    if table.caption:
        yield rf"\noindent {escape(table.caption)}"
    yield r"\begin{center}"
    yield rf"\begin{{tabular}}{{{columns}}}"
    yield " & ".join(map(escape, table.header)) + r" \\ \hline"
    for row in table.rows:
        yield (
            " & ".join(escape(c) if isinstance(c, str) else f"${_number(c)}$" for c in row) + r" \\"
        )
    if table.omitted:
        yield rf"\multicolumn{{{len(columns)}}}{{l}}{{\dots{{}} and {table.omitted:,} more}} \\"
    yield r"\end{tabular}"
    yield r"\end{center}"


def _matrix(matrix: NamedMatrix) -> Iterator[str]:
    yield rf"\[ {matrix.name.replace('^-1', '^{-1}')} = \begin{{pmatrix}}"
    for row in matrix.rows:
        yield "  " + " & ".join(map(_number, row)) + r" \\"
    yield r"\end{pmatrix} \]"


def _number(value: int | Fraction) -> str:
    exact, rounded = number(value)
    return exact or r"\approx " + re.sub(r"e\+?(-?\d+)", r" \\cdot 10^{\1}", rounded)
