"""What every form of a replay says: its answer, its summary table and its steps' marks."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction

from exactmdp import replay_results
from exactmdp.render.blocks import MAX_COLUMNS, MAX_ROWS, Headline, counted, inline
from exactmdp.render.readings import notes_of
from exactmdp.render.views.model import echo
from exactmdp.replay_results import Claim, Grid, Math, Replay, Step

SHORT_KINDS = {
    replay_results.ALL_SIZES: "all sizes",
    replay_results.FIXED_SIZE: "fixed size",
    replay_results.INSTANCES: "instance",
    replay_results.LIBRARY: "library",
    replay_results.NOT_REPLAYED: "not replayed",
}

LEGEND = (
    "A check holds for all sizes (matrix symbols), at a fixed size (symbolic entries), or on an "
    "instance (exact numbers), which illustrates a statement and does not establish it. A library "
    "check compares with exactmdp's own answer. What is not replayed is left to the paper. "
    "Each setting starts afresh, without the hypotheses before it."
)

OVERVIEW = (
    "Checks for all sizes, at a fixed size, on instances and against the library, and "
    "arguments left to the paper:"
)

_LINE = 84

_ON_A_PAIR = {
    "equivalent": "equivalent: conditions (i), (ii) and (iii) of Theorem 3.4 all hold on this pair",
    "different": "different: conditions (i), (ii) and (iii) of Theorem 3.4 all fail on this pair",
}


def answer(replay: Replay) -> Headline:
    """Return the first line."""
    failed = [claim.name for claim in replay if not claim.passed]
    if replay.verdict:
        text = _ON_A_PAIR[replay.verdict]
    elif failed:
        text = f"failed: {', '.join(failed)}"
    else:
        checks = sum(len(claim.checks) for claim in replay)
        text = f"passed: {counted(len(replay.claims), 'claim')}, {counted(checks, 'check')}"
    return Headline(text, "no" if failed else "yes")


def preface(replay: Replay) -> list[str]:
    """Return the paragraphs that follow a document's first line: what was read, and the legend."""
    return [*(echo(kernel).text for kernel in replay.kernels[:1]), *notes_of(replay), LEGEND]


def overview(replay: Replay) -> list[list[str]]:
    """Return a header and a line for each claim, with its number of steps of each kind."""
    rows = [
        [
            claim.id,
            claim.title,
            *(str(claim.count(kind) or "-") for kind in SHORT_KINDS),
            "passed" if claim.passed else "FAILED",
        ]
        for claim in replay
    ]
    header = ["claim", "", "all", "fixed", "inst.", "lib.", "left", "result"]
    return [header, *rows]


def heading(claim: Claim) -> str:
    """Return a claim's name and title."""
    return f"{claim.name}: {claim.title}"


def mark(step: Step, replay: Replay) -> str:
    """Return a step's reach and outcome. On a reader's pair, a false condition is no fault."""
    if step.passed is None:
        return SHORT_KINDS.get(step.kind, step.kind)
    failure = "false" if replay.verdict == "different" else "FAILED"
    return f"{SHORT_KINDS[step.kind]}: {'ok' if step.passed else failure}"


def cells(grid: Grid) -> Iterator[list[str | Math]]:
    """Yield the header and the first rows of a table, as text and formulas. Dots mark a cut."""
    width = MAX_COLUMNS + 1
    for row in (grid.header, *grid.rows[:MAX_ROWS]):
        shown = [c if isinstance(c, str | Math) else _number(c) for c in row[:width]]
        yield [*shown, "..."] if len(row) > width else shown
    if len(grid.rows) > MAX_ROWS:
        yield ["..."] * min(len(grid.header), width + 1)


def display_lines(step: Step) -> list[str]:
    """Return a step's formulas and then its values as lines of LaTeX, short ones side by side."""
    values = _side_by_side(step.values)
    return _side_by_side(step.formulas) + [rf"\text{{computed:}} \quad {line}" for line in values]


def _side_by_side(formulas: Sequence[Math]) -> list[str]:
    lines: list[str] = []
    used = _LINE
    for formula in formulas:
        width = _width(formula.text) + 6
        if used + width > _LINE:
            lines.append(formula.latex)
            used = width
        else:
            lines[-1] += rf", \qquad {formula.latex}"
            used += width
    return lines


def _width(text: str) -> int:
    """Estimate a formula's printed width in characters: a matrix is as wide as its longest row."""
    text = re.sub(r"gamma|delta|lambda|ones|eps|Phi|[Pp]i", "x", text)
    return len(re.sub(r"\[[^][]*;[^][]*\]", lambda m: max(m[0].split(";"), key=len) + "()", text))


def _number(value: int | Fraction) -> Math:
    text = inline(value)
    if "~" not in text:
        return Math(text, text)
    rounded = text.partition("~")[2].rstrip(")")
    return Math(f"~{rounded}", rf"\approx \mathrm{{{rounded}}}")
