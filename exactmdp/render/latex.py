"""Blocks as a LaTeX fragment that needs only the amsmath package, and fits an article's page."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from exactmdp.render.blocks import (
    Block,
    Cell,
    Headline,
    NamedMatrix,
    Table,
    Text,
    unabridged,
    visible,
)
from exactmdp.render.latex_numbers import Numbers, Typeset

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

# Lengths are in points, for the article class at 10 pt. Widths are estimates, on the safe side.
_PAGE, _PADDING, _LEAST_TEXT = 345.0, 8.0, 70.0
_LINES = 32  # of one tabular, which cannot break across pages
_SMALLER = 0.88  # \footnotesize


def escape(text: str) -> str:
    """Return text that compiles and stays text. What the default fonts lack is spelled U+XXXX."""
    return re.sub("-(?=-)", "-{}", "".join(map(_character, visible(text))))


def _character(c: str) -> str:
    if c.isascii() or _ACCENTED.match(c):
        return _SPECIAL.get(c, c)
    return f"${_GREEK[c]}$" if c in _GREEK else f"{{[U+{ord(c):04X}]}}"


def _width(text: str) -> float:
    def one(c: str) -> float:
        if not c.isascii() and _character(c).startswith("{"):
            return 46
        return 10 if c in "MW" else 8 if c.isupper() or c in "mw<>=+&%#@" else 5.2

    return sum(map(one, visible(text)))


def _breakable(text: str) -> Typeset:
    """Escape a text, and let a line break inside any word that is too long for a column."""

    def word(letters: str) -> str:
        if _width(letters) <= _LEAST_TEXT * 2:
            return escape(letters)
        return r"\hspace{0pt}".join(map(escape, letters))

    return Typeset(" ".join(map(word, text.split(" "))), _width(text))


def _paragraph(text: str, style: str = "") -> str:
    return rf"{{\raggedright\noindent{style} {_breakable(text).source}\par}}"


def render(blocks: Iterable[Block]) -> str:
    """Return the blocks as paragraphs, tables and displayed matrices, with nothing cut short."""
    parts: list[str] = []
    for is_matrix, run in groupby(unabridged(blocks), lambda b: isinstance(b, NamedMatrix)):
        if is_matrix:
            parts += _matrices([block for block in run if isinstance(block, NamedMatrix)])
            continue
        for block in run:
            if isinstance(block, Headline):
                parts.append(r"\medskip" * bool(parts) + _paragraph(block.text, r"\bfseries"))
            elif isinstance(block, Text):
                parts.append(_paragraph(block.text))
            elif isinstance(block, Table):
                parts += _table(block)
    return "\n\n".join(parts)


def _table(table: Table, keys: int | None = None) -> Iterator[str]:
    """Set a table, in as many pieces as a page needs. Each repeats the first `keys` columns."""
    numbers = Numbers(table.rows, stacked=False)

    def cell(value: Cell) -> Typeset:
        if isinstance(value, str):
            return _breakable(value)
        source, width = numbers.typeset(value)
        return Typeset(f"${source}$", width)

    lines = [list(map(cell, row)) for row in (table.header, *table.rows)]
    worded = [all(isinstance(row[j], str) for row in table.rows) for j in range(len(table.header))]
    if keys is None:
        keys = min(2, [*worded, False].index(False), len(worded) - 1)
    natural = [max(line[j].width for line in lines) for j in range(len(worded))]
    least = [max((line[j].width for line in lines[1:]), default=0) for j in range(len(worded))]
    widths = _fitted(natural, [0 if text else w for text, w in zip(worded, least)])
    if table.caption:
        yield _paragraph(table.caption)
    for columns in _pieces(widths, keys):
        kinds = [
            f"p{{{widths[j]:.0f}pt}}" if widths[j] < natural[j] else "rl"[worded[j]]
            for j in columns
        ]
        yield from _tabulars(
            [[line[j] for j in columns] for line in lines], kinds, [widths[j] for j in columns]
        )
    if table.omitted:
        yield rf"\noindent\dots{{}} and {table.omitted:,} more rows."
    yield from numbers.notes()


def _fitted(natural: Sequence[float], least: Sequence[float]) -> list[float]:
    """Narrow the widest columns of text until the table fits, or none can be narrower."""
    cap = _PAGE
    while True:
        widths = [max(floor, min(width, cap)) for width, floor in zip(natural, least)]
        if cap <= 2 * _LEAST_TEXT or sum(widths) + _PADDING * len(widths) <= _PAGE:
            return widths
        cap -= 5


def _pieces(widths: Sequence[float], keys: int) -> Iterator[list[int]]:
    columns = list(range(keys))
    for j in range(keys, len(widths)):
        needed = sum(widths[k] + _PADDING for k in (*columns, j))
        if needed > _PAGE / _SMALLER and len(columns) > keys:
            yield columns
            columns = list(range(keys))
        columns.append(j)
    yield columns


def _tabulars(
    lines: Sequence[Sequence[Typeset]], kinds: Sequence[str], widths: Sequence[float]
) -> Iterator[str]:
    def source(line: Sequence[Typeset]) -> str:
        cells = (r"\raggedright " * (k[0] == "p") + c.source for c, k in zip(line, kinds))
        return " & ".join(cells) + (r" \tabularnewline" if kinds[-1][0] == "p" else r" \\")

    pages: list[list[str]] = [[]]
    height = 0
    for line in lines[1:]:
        tall = max(1 + int(1.1 * c.width // w) if c.width > w else 1 for c, w in zip(line, widths))
        if height + tall > _LINES and pages[-1]:
            pages.append([])
            height = 0
        pages[-1].append(source(line))
        height += tall
    size = r"\footnotesize" * (sum(widths) + _PADDING * len(widths) > _PAGE)
    header = [source(lines[0]) + r" \hline"] * any(cell.source for cell in lines[0])
    start = r"\begin{center}\setlength{\tabcolsep}{4pt}\renewcommand{\arraystretch}{1.2}" + size
    for page in pages:
        opening = [start, rf"\begin{{tabular}}{{{''.join(kinds)}}}", *header]
        yield "\n".join([*opening, *page, r"\end{tabular}", r"\end{center}"])


def _matrices(matrices: Sequence[NamedMatrix]) -> Iterator[str]:
    """Set matrices side by side as far as they fit. One that is too wide becomes a table."""
    numbers = Numbers([row for matrix in matrices for row in matrix.rows], stacked=True)
    typeset = [_matrix(matrix, numbers) for matrix in matrices]
    if max(one.width for one in typeset) > _PAGE / _SMALLER:
        for matrix in matrices:
            yield from _table(matrix.table(), keys=1)
        return
    displays: list[list[Typeset]] = [[]]
    for one in typeset:
        if displays[-1] and sum(other.width + 20 for other in displays[-1]) + one.width > _PAGE:
            displays.append([])
        displays[-1].append(one)
    for display in displays:
        size = r"\footnotesize" * (display[0].width > _PAGE)
        tight = r"\setlength{\arraycolsep}{3pt}\renewcommand{\arraystretch}{1.3}"
        body = "\n\\qquad\n".join(one.source for one in display)
        yield f"\\begin{{center}}{size}{tight}$\n{body}\n$\\end{{center}}"
    yield _paragraph(f"Rows and columns are in the order {', '.join(matrices[0].labels)}.")
    yield from numbers.notes()


def _matrix(matrix: NamedMatrix, numbers: Numbers) -> Typeset:
    cells = [list(map(numbers.typeset, row)) for row in matrix.rows]
    name = matrix.name.replace("^-1", "^{-1}")
    if matrix.action is not None:
        name += rf"^{{\text{{{escape(matrix.action)}}}}}"
    # pmatrix takes ten columns, unless a global counter is changed.
    opening, closing = r"\begin{pmatrix}", r"\end{pmatrix}"
    if len(cells) > 10:
        opening, closing = rf"\left(\begin{{array}}{{{'c' * len(cells)}}}", r"\end{array}\right)"
    rows = ["  " + " & ".join(cell.source for cell in row) + r" \\" for row in cells]
    width = sum(max(cell.width for cell in column) + 6 for column in zip(*cells))
    source = "\n".join([f"{name} = {opening}", *rows, closing])
    return Typeset(source, width + 52 + 0.8 * _width(matrix.action or ""))
