"""Blocks as an HTML fragment, for notebooks and the report."""

import re
from collections.abc import Iterable
from fractions import Fraction
from html import escape as _escape

from exactmdp.render.blocks import Block, Cell, Headline, NamedMatrix, Table, Text, number, visible

_NUMBER = ' class="number"'


def escape(text: str) -> str:
    """Return text that neither a browser nor a notebook's MathJax will interpret."""
    # MathJax reads across entities, but never across an element.
    return re.sub(r"[$\\]", r"<span>\g<0></span>", _escape(visible(text)))


def render(blocks: Iterable[Block]) -> str:
    """Return the blocks as HTML with no script and no style of its own."""
    parts = []
    for block in blocks:
        if isinstance(block, Headline):
            parts.append(f'<h3 class="{block.tone}">{escape(block.text)}</h3>')
        elif isinstance(block, Text):
            parts.append(f"<p>{block.typeset(escape, _mathml)}</p>")
        elif isinstance(block, NamedMatrix):
            under = "" if block.action is None else escape(f" under action {block.action}")
            parts.append(f"<p>{_mathml(block.symbol)}{under} =</p>")
            parts.append(_table(block.table()._replace(caption="")))
        else:
            parts.append(_table(block))
    return '<div class="exactmdp tex2jax_ignore mathjax_ignore">\n' + "\n".join(parts) + "\n</div>"


def _mathml(latex: str) -> str:
    """Set a formula of ours as mathematics, which browsers show without a script."""
    from latex2mathml.converter import convert

    return convert(latex).replace(' xmlns="http://www.w3.org/1998/Math/MathML"', "")


def _table(table: Table) -> str:
    lines = [f"<p>{escape(table.caption)}</p>"] if table.caption else []
    first = table.rows[0] if table.rows else table.header
    header = "".join(
        f"<th{'' if isinstance(cell, str) else _NUMBER}>{escape(title)}</th>"
        for title, cell in zip(table.header, first)
    )
    lines.append("<table>")
    if any(table.header):
        lines.append(f"<thead><tr>{header}</tr></thead>")
    lines.append("<tbody>")
    lines += [f"<tr>{''.join(map(_cell, row))}</tr>" for row in table.rows]
    if table.omitted:
        more = f"&hellip; and {table.omitted:,} more"
        lines.append(f'<tr><td colspan="{len(table.header)}">{more}</td></tr>')
    return "\n".join([*lines, "</tbody>", "</table>"])


def _cell(cell: Cell) -> str:
    if isinstance(cell, str):
        return f"<td>{escape(cell)}</td>"
    exact, rounded = number(cell)
    if exact and exact.isascii() and not isinstance(cell, int | Fraction) and cell.constant is None:
        return f"<td{_NUMBER}>{_mathml(cell.latex())}</td>"
    approximate = f" <small>&asymp;{rounded}</small>" if rounded else ""
    return f"<td{_NUMBER}>{escape(exact)}{approximate}</td>"
