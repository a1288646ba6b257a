"""A replay as LaTeX that needs only the amsmath package."""

from collections.abc import Iterable, Iterator, Sequence

from exactmdp.render.latex import escape
from exactmdp.render.readings import notes_of
from exactmdp.render.replay_text import (
    LEGEND,
    OVERVIEW,
    answer,
    as_replay,
    cells,
    display_lines,
    heading,
    mark,
    overview,
)
from exactmdp.render.views.model import echo
from exactmdp.replay_results import Claim, Math, Replay, Step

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


def latex(thing: Replay | Claim) -> str:
    """Return the summary, the notation and every step, as a fragment."""
    return "\n\n".join(_parts(as_replay(thing)))


def _parts(replay: Replay) -> Iterator[str]:
    yield rf"\textbf{{{escape(answer(replay).text)}}}"
    yield from (escape(echo(kernel).text) for kernel in replay.kernels[:1])
    yield from map(escape, notes_of(replay))
    yield escape(LEGEND)
    if len(replay.claims) > 1:
        yield escape(OVERVIEW)
        yield _tabular(overview(replay), "ll" + "c" * 5 + "l")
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


def _step(step: Step) -> str:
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


def _tabular(rows: Iterable[Sequence[str | Math]], columns: str) -> str:
    header, *body = (" & ".join(map(_inline, row)) + r" \\" for row in rows)
    return "\n".join(
        [rf"\begin{{tabular}}{{{columns}}}", header, r"\hline", *body, r"\end{tabular}"]
    )


def _inline(part: str | Math) -> str:
    return escape(part) if isinstance(part, str) else f"${part.latex}$"
