"""A replay as LaTeX that needs only the amsmath package."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from exactmdp.render.blocks import visible
from exactmdp.render.replay_text import (
    LEGEND,
    answer,
    as_replay,
    cells,
    display_lines,
    heading,
    mark,
    overview,
)
from exactmdp.render.views.model import echo

_PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath}
\addtolength{\textwidth}{4cm}\addtolength{\oddsidemargin}{-2cm}
\addtolength{\textheight}{4cm}\addtolength{\topmargin}{-2cm}
\setlength{\parindent}{0pt}\setlength{\parskip}{1ex}
\allowdisplaybreaks
\renewcommand{\arraystretch}{1.15}
\raggedbottom
\begin{document}"""

_ESCAPES = {
    **{c: "\\" + c for c in "#$%&_{}"},
    # After a line break these would be read as its options, and the others form ligatures.
    **{c: f"{{{c}}}" for c in "[]*`"},
    "-": "-{}",
    '"': r"\texttt{\char34}",
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc"))


def escape(text: str) -> str:
    r"""Return any text as LaTeX. What pdflatex has no glyph for is written as its code point.

    >>> print(escape("50% \u00e9 \u4e00"))
    50\% \'{e} {[}U+4E00{]}
    """
    return "".join(map(_character, unicodedata.normalize("NFC", visible(text))))


def _character(c: str) -> str:
    if c.isascii():
        return _ESCAPES.get(c, c)
    base, *marks = list(unicodedata.normalize("NFD", c))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    return escape(f"[U+{ord(c):04X}]")


def standalone(replay: Any) -> str:
    """Return a whole document."""
    return f"{_PREAMBLE}\n\n{latex(replay)}\n\n\\end{{document}}"


def latex(thing: Any) -> str:
    """Return the summary, the notation and every step, as a fragment."""
    return "\n\n".join(_parts(as_replay(thing)))


def _parts(replay: Any) -> Iterator[str]:
    yield rf"\textbf{{{escape(answer(replay).text)}}}"
    yield from (escape(echo(kernel).text) for kernel in replay.kernels[:1])
    yield escape(LEGEND)
    if len(replay.claims) > 1:
        table = overview(replay)
        yield escape(table.caption)
        yield _tabular([table.header, *table.rows], "ll" + "c" * 5 + "l")
    if replay.notation:
        yield r"\subsection*{Notation}"
        yield from map(_step, replay.notation)
    for claim in replay:
        yield rf"\subsection*{{{escape(heading(claim))}}}"
        items = (
            rf"\item \textsf{{\small {escape(f'[{mark(step, replay)}]')}}} {_step(step)}"
            for step in claim.steps
        )
        yield "\n".join([r"\begin{enumerate}", *items, r"\end{enumerate}"])


def _step(step: Any) -> str:
    parts = ["".join(map(_inline, step.sentence))]
    if lines := display_lines(step):
        parts.append("\\begin{gather*}\n" + " \\\\\n".join(lines) + "\n\\end{gather*}")
    tables = [list(cells(grid)) for grid in step.tables]
    if tables:
        drawn = (_tabular(rows, "c|" + "c" * (len(rows[0]) - 1)) for rows in tables)
        parts.append("\\begin{center}\\small\n" + "\n\\qquad\n".join(drawn) + "\n\\end{center}")
    if step.reason:
        parts.append(rf"Reason: \texttt{{{escape(step.reason)}}}.")
    return "\n".join(parts)


def _tabular(rows: Iterable[Sequence[Any]], columns: str) -> str:
    header, *body = (" & ".join(map(_inline, row)) + r" \\" for row in rows)
    return "\n".join(
        [rf"\begin{{tabular}}{{{columns}}}", header, r"\hline", *body, r"\end{tabular}"]
    )


def _inline(part: Any) -> str:
    return escape(part) if isinstance(part, str) else f"${part.latex}$"
