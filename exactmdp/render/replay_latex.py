"""A replay as LaTeX that needs only the amsmath package."""

from collections.abc import Iterable, Iterator, Sequence

from exactmdp.render import replay_text
from exactmdp.render.latex import escape
from exactmdp.replay_results import Math, Replay, Step

_PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath}
\addtolength{\textwidth}{4cm}\addtolength{\oddsidemargin}{-2cm}
\addtolength{\textheight}{4cm}\addtolength{\topmargin}{-2cm}
\setlength{\parindent}{0pt}\setlength{\parskip}{1ex}
\allowdisplaybreaks
\renewcommand{\arraystretch}{1.15}
\raggedbottom
\begin{document}"""


def standalone(replay: Replay) -> str:
    """Return a whole document."""
    return f"{_PREAMBLE}\n\n{latex(replay)}\n\n\\end{{document}}"


def latex(replay: Replay) -> str:
    """Return the summary, the notation and every step, as a fragment."""
    return "\n\n".join(_parts(replay))


def _parts(replay: Replay) -> Iterator[str]:
    yield rf"\textbf{{{escape(replay_text.answer(replay).text)}}}"
    yield from map(escape, replay_text.preface(replay))
    if len(replay.claims) > 1:
        yield escape(replay_text.OVERVIEW)
        yield _tabular(replay_text.overview(replay), "ll" + "c" * 5 + "l")
    if replay.notation:
        yield r"\subsection*{Notation}"
        yield from map(_step, replay.notation)
    for claim in replay:
        yield rf"\subsection*{{{escape(replay_text.heading(claim))}}}"
        marks = (escape(f"[{replay_text.mark(step, replay)}]") for step in claim.steps)
        texts = map(_step, claim.steps)
        items = (rf"\item \textsf{{\small {mark}}} {text}" for mark, text in zip(marks, texts))
        yield "\n".join([r"\begin{enumerate}", *items, r"\end{enumerate}"])


def _step(step: Step) -> str:
    parts = ["".join(map(_inline, step.sentence))]
    if lines := replay_text.display_lines(step):
        parts.append("\\begin{gather*}\n" + " \\\\\n".join(lines) + "\n\\end{gather*}")
    tables = [list(replay_text.cells(grid)) for grid in step.tables]
    if tables:
        drawn = (_tabular(rows, "c|" + "c" * (len(rows[0]) - 1)) for rows in tables)
        parts.append("\\begin{center}\\small\n" + "\n\\qquad\n".join(drawn) + "\n\\end{center}")
    if step.reason:
        parts.append(rf"Reason: \texttt{{{escape(step.reason)}}}.")
    return "\n".join(parts)


def _tabular(rows: Iterable[Sequence[str | Math]], columns: str) -> str:
    header, *body = (" & ".join(map(_inline, row)) + r" \\" for row in rows)
    return "\n".join(
        [rf"\begin{{tabular}}{{{columns}}}", header, r"\hline", *body, r"\end{tabular}"]
    )


def _inline(part: str | Math) -> str:
    return escape(part) if isinstance(part, str) else f"${part.latex}$"
