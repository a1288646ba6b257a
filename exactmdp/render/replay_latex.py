"""A replay as LaTeX that needs only the amsmath package."""

from collections.abc import Iterable, Iterator, Sequence

from exactmdp.render import replay_text
from exactmdp.render.latex import escape
from exactmdp.replay_results import STATEMENT, Math, Replay, Step

_PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath}
\addtolength{\textwidth}{4cm}\addtolength{\oddsidemargin}{-2cm}
\addtolength{\textheight}{4cm}\addtolength{\topmargin}{-2cm}
\setlength{\parindent}{0pt}\setlength{\parskip}{1ex}
\allowdisplaybreaks\sloppy
\renewcommand{\arraystretch}{1.15}
\raggedbottom
\begin{document}"""


def standalone(replay: Replay) -> str:
    """Return a whole document."""
    return f"{_PREAMBLE}\n\n{latex(replay)}\n\n\\end{{document}}"


def latex(replay: Replay) -> str:
    """Return the summary, the notation, the facts and every step, as a fragment."""
    return "\n\n".join(_parts(replay))


def _parts(replay: Replay) -> Iterator[str]:
    yield rf"\textbf{{{escape(replay_text.answer(replay).text)}}}"
    yield from map(escape, replay_text.preface(replay))
    if len(replay.claims) > 1:
        yield escape(replay_text.OVERVIEW)
        yield rf"{{\footnotesize {_tabular(replay_text.overview(replay), 'lllcc')}\par}}"
    if replay.notation:
        yield r"\subsection*{Notation}"
        yield from map(_step, replay.notation)
    if replay.facts:
        yield r"\subsection*{Standard facts, which are not checked}"
        for fact in replay.facts:
            yield rf"\textbf{{{fact.name}.}} " + "".join(map(_inline, fact.sentence))
    for claim in replay:
        yield rf"\subsection*{{{escape(replay_text.heading(claim))}}}"
        yield escape(replay_text.standing(claim, replay))
        for title, steps in replay_text.parts(claim, replay):
            if steps[0].kind == STATEMENT:
                yield rf"\textbf{{{title}.}} {_step(steps[0])}"
                continue
            yield rf"\textbf{{{title}.}}\nopagebreak"
            for step in steps:
                mark = escape(f"[{replay_text.mark(step, replay)}]")
                yield rf"\textsf{{\small {mark}}} {_step(step)}"


def _step(step: Step) -> str:
    parts = ["".join(map(_inline, step.sentence))]
    if lines := replay_text.display_lines(step):
        parts.append("\\begin{gather*}\n" + " \\\\\n".join(lines) + "\n\\end{gather*}")
    if multipliers := replay_text.short_multipliers(step):
        parts.append(f"The two sides differ by ${multipliers.latex}$.")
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
