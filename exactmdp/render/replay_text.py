"""What every form of a replay says: its answer, its summary, and each claim's parts and marks."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby

from exactmdp import replay_results
from exactmdp.render.blocks import MAX_COLUMNS, MAX_ROWS, Headline, counted, inline
from exactmdp.render.readings import notes_of
from exactmdp.render.views.model import echo
from exactmdp.replay_results import Claim, DerivationLine, Math, Replay, Step, StepTable

SHORT_KINDS = {
    replay_results.ALL_SIZES: "all sizes",
    replay_results.FIXED_SIZE: "fixed size",
    replay_results.INSTANCES: "instance",
    replay_results.LIBRARY: "library",
    replay_results.PROSE: "prose",
}

LEGEND = (
    "The formulas of a step marked ok were checked by machine: for all sizes (matrix symbols), at "
    "a fixed size (symbolic entries), on an instance (exact numbers), or against exactmdp's own "
    "answer (library). A step marked prose is logic for the reader, which nothing checks. Nor is "
    "it checked that a formula says what the words and citations before it say. Each setting "
    "starts afresh. Numbers in square brackets label the relations of one claim."
)

STATUSES = (
    "A claim is proved if the machine checked every step of its proof. It is proved from named "
    "facts if the machine checked its algebra, and prose joins that to standard facts and earlier "
    "claims. It is illustrated if the machine checked only instances of it."
)

OVERVIEW = "The steps of each proof are counted as checked, or as arguing or citing in prose:"

PARTS = {
    replay_results.STATEMENT: "Statement",
    replay_results.PROOF: "Proof",
    replay_results.CROSS_CHECK: "Cross-checks, on which the proof does not rest",
}

_SHORT_MULTIPLIERS = 48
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
    return [
        *(echo(kernel).text for kernel in replay.kernels[:1]),
        *notes_of(replay),
        *legend(replay),
    ]


def legend(replay: Replay) -> list[str]:
    """Return the paragraphs that say what the statuses and the marks mean."""
    return [LEGEND] if replay.kernels else [STATUSES, LEGEND]


def overview(replay: Replay) -> list[list[str]]:
    """Return a header and a line for each claim."""
    rows = [["claim", "", "status", "checked", "prose"]]
    for claim in replay:
        proof = [step for step in claim.steps if step.part == replay_results.PROOF]
        checked = sum(step.passed is not None for step in proof)
        prose = sum(step.passed is None and _argues(step) for step in proof)
        rows.append([claim.id, claim.title, claim.status, str(checked or "-"), str(prose or "-")])
    return rows


def _argues(step: Step) -> bool:
    return step.kind == replay_results.PROSE or bool(step.cites)


def standing(claim: Claim, replay: Replay) -> str:
    """Return the sentences that give a claim's status, and the facts on which it rests."""
    names = [fact.name for fact in replay.facts if fact.id in claim.facts]
    listed = " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
    rests = f" It rests on {listed}." if names and claim.passed else ""
    if not claim.passed and all(step.passed for step in claim.checks):
        rests = " A claim that it cites failed."
    return f"Status: {claim.status}.{rests}"


def parts(claim: Claim, replay: Replay) -> Iterator[tuple[str, list[Step]]]:
    """Yield the title and the steps of each part of a claim."""
    for part, steps in groupby(claim.steps, lambda step: step.part):
        yield "On this pair" if replay.kernels else PARTS[part], list(steps)


def short_multipliers(step: Step) -> Math | None:
    """Return the multipliers of a step that has no intermediate lines, if a reader can use them."""
    found = step.lines[0].multipliers if len(step.lines) == 1 else None
    return found if found and len(found.text) <= _SHORT_MULTIPLIERS else None


def margin(line: DerivationLine) -> str:
    """Return what stands beside a line: its reason, and then its own label."""
    if line.because and line.label:
        return f"{line.because}, giving {line.label}"
    return line.because or line.label


def heading(claim: Claim) -> str:
    """Return a claim's name and title."""
    return f"{claim.name}: {claim.title}"


def mark(step: Step, replay: Replay) -> str:
    """Return a step's reach and outcome. On a reader's pair, a false condition is no fault."""
    if step.passed is None:
        return SHORT_KINDS.get(step.kind, step.kind)
    failure = "false" if replay.verdict == "different" else "FAILED"
    return f"{SHORT_KINDS[step.kind]}: {'ok' if step.passed else failure}"


def cells(grid: StepTable) -> Iterator[list[str | Math]]:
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
    if step.lines:
        return [*map(_aligned, _chains(step.lines))]
    return _side_by_side(step.formulas) + [rf"\text{{computed:}} \quad {line}" for line in values]


def _chains(lines: Sequence[DerivationLine]) -> Iterator[Sequence[DerivationLine]]:
    starts = [i for i, line in enumerate(lines) if line.left]
    return (lines[i:j] for i, j in zip(starts, [*starts[1:], len(lines)]))


def _aligned(chain: Sequence[DerivationLine]) -> str:
    """Set a chain with its relations in line. A long left side gets a line to itself."""
    left, rows = chain[0].left, []
    assert left is not None
    start = left.latex
    if _width(left.text) + max(_width(line.right.text + margin(line)) for line in chain) > _LINE:
        rows, start = [f"& {left.latex}"], ""
    for line in chain:
        indent = r"\quad {}" if rows and rows[0].startswith("&") else "{}"
        rows.append(rf"{start} &{indent} {line.right.latex} && \text{{{margin(line)}}}")
        start = "{}"
    return "\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}"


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
