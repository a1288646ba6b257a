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
    "~": r"$\sim$",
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
_LINES = 28  # of one tabular, which cannot break across pages
_SMALLER = 0.88  # \footnotesize
_KEEP = r"\nopagebreak"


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


def _breakable(text: str, room: float) -> str:
    """Escape a text, and let a line break inside any word that is wider than `room`."""
    return " ".join(
        escape(word) if _width(word) <= room else r"\hspace{0pt}".join(map(escape, word))
        for word in text.split(" ")
    )


def _paragraph(block: Text, style: str = "") -> str:
    source = block.typeset(lambda words: _breakable(words, _PAGE / 2), "${}$".format)
    return rf"{{\raggedright\noindent{style} {source}\par}}"


def _centred(setup: str, body: str) -> str:
    """Display something. Unlike the center environment, this invites no page break before it."""
    return f"\\medskip{{\\centering{setup}\n{body}\\par}}\\medskip"


def render(blocks: Iterable[Block]) -> str:
    """Return the blocks as paragraphs, tables and displayed matrices, with nothing cut short."""
    parts: list[str] = []
    for is_matrix, run in groupby(unabridged(blocks), lambda b: isinstance(b, NamedMatrix)):
        if is_matrix:
            if parts:
                parts.append(_KEEP)
            parts += _matrices([block for block in run if isinstance(block, NamedMatrix)])
            continue
        for block in run:
            if isinstance(block, Headline):
                headline = _paragraph(Text(block.text), r"\bfseries")
                parts.append((r"\medskip" if parts else "") + headline + _KEEP)
            elif isinstance(block, Text):
                parts.append(_paragraph(block))
            elif isinstance(block, Table):
                parts += _table(block)
    return "\n\n".join(parts)


def _table(table: Table, keys: int = 2) -> Iterator[str]:
    """Set a table, in as many pieces as a page needs. Each repeats up to `keys` columns of text."""
    numbers = Numbers(table.rows, stacked=False)
    given = list(zip(table.header, *table.rows))
    worded = [all(isinstance(cell, str) for cell in column) for column in given]
    columns = [[_cell(cell, numbers) for cell in column] for column in given]
    natural = [max(cell.width for cell in column) for column in columns]
    least = [0 if text else max(c.width for c in at[1:]) for text, at in zip(worded, columns)]
    widths = _fitted(natural, least)
    kinds = ["l" if text else "r" for text in worded]
    for j in (j for j, width in enumerate(widths) if width < natural[j]):
        kinds[j] = f"p{{{widths[j] / 10:.1f}em}}"
        columns[j] = [_cell(cell, numbers, widths[j]) for cell in given[j]]
    if table.caption:
        yield _paragraph(Text(table.caption)) + _KEEP
    for piece in _pieces(widths, min(keys, [*worded[:-1], False].index(False))):
        lines = list(zip(*(columns[j] for j in piece)))
        yield from _tabulars(lines, [kinds[j] for j in piece], [widths[j] for j in piece])
    if table.omitted:
        yield rf"\noindent\dots{{}} and {table.omitted:,} more rows."
    yield from numbers.notes()


def _cell(value: Cell, numbers: Numbers, room: float | None = None) -> Typeset:
    if not isinstance(value, str):
        source, width = numbers.typeset(value)
        return Typeset(f"${source}$", width)
    source = escape(value) if room is None else r"\raggedright " + _breakable(value, room)
    return Typeset(source, _width(value))


def _fitted(natural: Sequence[float], least: Sequence[float]) -> list[float]:
    """Narrow the widest columns of text until the table fits, or none can be narrower."""
    cap = _PAGE
    while True:
        widths = [max(floor, min(width, cap)) for width, floor in zip(natural, least)]
        if cap <= _LEAST_TEXT or sum(widths) + _PADDING * len(widths) <= _PAGE:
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
        end = r" \tabularnewline" if kinds[-1][0] == "p" else r" \\"
        return " & ".join(cell.source for cell in line) + end

    def tall(line: Sequence[Typeset]) -> int:
        return max(1 + int(1.3 * c.width / w) if c.width > w else 1 for c, w in zip(line, widths))

    pages: list[list[str]] = [[]]
    room = _LINES - tall(lines[0])
    for line in lines[1:]:
        if tall(line) > room and pages[-1]:
            pages.append([])
            room = _LINES - tall(lines[0])
        pages[-1].append(source(line))
        room -= tall(line)
    size = r"\footnotesize" if sum(widths) + _PADDING * len(widths) > _PAGE else ""
    header = [source(lines[0]) + r" \hline"] if any(cell.source for cell in lines[0]) else []
    stretch = 1.45 if any(r"\frac" in row for page in pages for row in page) else 1.15
    setup = size + rf"\setlength{{\tabcolsep}}{{.4em}}\renewcommand{{\arraystretch}}{{{stretch}}}"
    for page in pages:
        opening = rf"\begin{{tabular}}{{{''.join(kinds)}}}"
        yield _centred(setup, "\n".join([opening, *header, *page, r"\end{tabular}"]))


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
        size = r"\footnotesize" if display[0].width > _PAGE else ""
        tight = r"\setlength{\arraycolsep}{.3em}\renewcommand{\arraystretch}{1.45}"
        body = "\n\\qquad\n".join(one.source for one in display)
        yield _centred(size + tight, f"${body}$")
    yield _paragraph(Text(f"Rows and columns are in the order {', '.join(matrices[0].labels)}."))
    yield from numbers.notes()


def _matrix(matrix: NamedMatrix, numbers: Numbers) -> Typeset:
    cells = [list(map(numbers.typeset, row)) for row in matrix.rows]
    name = matrix.symbol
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
