"""Blocks as aligned plain text."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from unicodedata import combining, east_asian_width

from exactmdp.render.blocks import (
    Block,
    Cell,
    Headline,
    NamedMatrix,
    Table,
    Text,
    inline,
    number,
    plain,
    visible,
)


def render(blocks: Iterable[Block], paint: Callable[[Headline], str] | None = None) -> str:
    """Return the blocks as text, with `paint` applied to the headlines."""
    lines: list[str] = []
    after_table = False
    for block in blocks:
        is_table = isinstance(block, Table | NamedMatrix)
        if lines and (after_table or not isinstance(block, Text)):
            lines.append("")
        after_table = is_table
        if isinstance(block, Headline):
            lines.append(paint(block) if paint else visible(block.text))
        elif isinstance(block, Text):
            lines += _wrapped(visible(block.text))
        else:
            lines += _table(block.table() if isinstance(block, NamedMatrix) else block)
    return "\n".join(lines)


def _wrapped(text: str, width: int = 96) -> list[str]:
    if len(text) <= width:
        return [text]
    from textwrap import wrap

    return wrap(text, width, break_long_words=False, break_on_hyphens=False)


def _table(table: Table) -> list[str]:
    columns = [
        _column(title, [row[j] for row in table.rows]) for j, title in enumerate(table.header)
    ]
    lines = [("  " + "  ".join(cells)).rstrip() for cells in zip(*columns)]
    if table.omitted:
        lines.append(f"  ... and {table.omitted:,} more")
    caption = _wrapped(visible(table.caption)) if table.caption else []
    return caption + [line for line in lines if line]


def _column(title: str, cells: Sequence[Cell]) -> list[str]:
    """Return a header and its cells at one width, with the fractions' slashes in line."""
    if not all(isinstance(c, str) or isinstance(plain(c), int | Fraction) for c in cells):
        cells = [c if isinstance(c, str) else inline(c) for c in cells]
    parts = {i: _split(*number(c)) for i, c in enumerate(cells) if not isinstance(c, str)}
    left = max((len(top) for top, _, _ in parts.values()), default=0)
    right = max((len(bottom) for _, bottom, _ in parts.values()), default=0)
    texts = [visible(title)]
    for i, cell in enumerate(cells):
        if isinstance(cell, str):
            texts.append(visible(cell))
        else:
            top, bottom, rounded = parts[i]
            texts.append(f"{top:>{left}}{bottom:<{right}} {rounded}".rstrip())
    if not left:
        texts = [text.lstrip() if i - 1 in parts else text for i, text in enumerate(texts)]
    width = max(map(_width, texts))
    return [text + " " * (width - _width(text)) for text in texts]


def _split(exact: str, rounded: str) -> tuple[str, str, str]:
    top, slash, bottom = exact.partition("/")
    return top, slash + bottom, f"~{rounded}" if rounded else ""


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)
