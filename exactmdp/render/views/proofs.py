"""Replays of the paper."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from textwrap import wrap
from typing import Any

from exactmdp.algebra.numbers import number_text
from exactmdp.render import replay_text
from exactmdp.render.blocks import Block, Cell, Headline, Table, Text
from exactmdp.render.presenters import describe, document, own_form, sources
from exactmdp.render.readings import envelope, notes_of
from exactmdp.render.replay_latex import latex
from exactmdp.render.replay_markdown import markdown
from exactmdp.render.views.model import echo
from exactmdp.replay_results import (
    SETTING,
    STATEMENT,
    Claim,
    DerivationLine,
    GridEntry,
    Math,
    Replay,
    Step,
)

_WIDTH = 78
_TIE = "\0"  # stands for a space at which no line may break
_LONGEST_LEFT = 24
_MARK_WIDTH = len("fixed size: FAILED")


def _as_replay(thing: Replay | Claim) -> Replay:
    """Return a replay as it is, and one of its claims as a replay of that claim alone."""
    return thing if isinstance(thing, Replay) else Replay((thing,), (), True)


@describe.register
def _describe(thing: Replay | Claim) -> list[Block]:
    replay = _as_replay(thing)
    blocks: list[Block] = [replay_text.answer(replay), *map(echo, replay.kernels[:1])]
    if not replay.detailed:
        header, *rows = replay_text.overview(replay)
        blocks.append(Table(replay_text.OVERVIEW, header, rows))
        blocks.append(Text(replay_text.STATUSES))
        blocks.append(Text("`exactmdp replay CLAIM` shows the derivation of a claim."))
    shown = [claim for claim in replay if replay.detailed or not claim.passed]
    if shown and replay.notation:
        blocks += [*map(Text, replay_text.legend(replay) if replay.detailed else ())]
        blocks += [Headline("Notation"), _paragraphs(replay.notation)]
    if shown and replay.facts:
        facts = [Step(STATEMENT, (f"{fact.name}. ", *fact.sentence)) for fact in replay.facts]
        blocks += [Headline("Standard facts, which are not checked"), _paragraphs(facts)]
    for claim in shown:
        blocks += [Headline(replay_text.heading(claim)), Text(replay_text.standing(claim, replay))]
        for title, steps in replay_text.parts(claim, replay):
            blocks.append(Headline(title))
            if steps[0].kind == STATEMENT:
                blocks.append(_paragraphs(steps))
            else:
                blocks += _steps(steps, [replay_text.mark(step, replay) for step in steps])
    return blocks


def _paragraphs(steps: Sequence[Step]) -> Table:
    return Table(
        "", [""], [[line] for step in steps for line in _lines(step, _WIDTH + _MARK_WIDTH)]
    )


def _steps(steps: Sequence[Step], marks: Sequence[str]) -> Iterator[Block]:
    """Lay out steps beside their marks, breaking off wherever a step has tables of its own."""
    rows: list[list[Cell]] = []
    for step, label in zip(steps, marks):
        if rows and step.kind == SETTING:
            yield Table("", ["", ""], rows)
            rows = []
        first, *rest = _lines(step, _WIDTH)
        rows.append([label.ljust(_MARK_WIDTH), first])
        rows.extend(["", line] for line in rest)
        if step.tables:
            yield Table("", ["", ""], rows)
            rows = []
        for grid in step.tables:
            header, *body = ([str(cell) for cell in row] for row in replay_text.cells(grid))
            margin = " " * (_MARK_WIDTH + 2)
            yield Table("", [margin, *header], [[margin, *row] for row in body])
    if rows:
        yield Table("", ["", ""], rows)


def _lines(step: Step, width: int) -> list[str]:
    whole = (p if isinstance(p, str) else p.text.replace(" ", _TIE) for p in step.sentence)
    lines = _wrap(re.sub(r"(?<=Fact) ", _TIE, "".join(whole)), width)
    lines += _working(step.lines, width)
    formulas = () if step.lines else map(str, step.formulas)
    for formula in (*formulas, *(f"computed: {value}" for value in step.values)):
        lines += _formula(formula, width)
    if multipliers := replay_text.short_multipliers(step):
        lines.append(f"The two sides differ by {multipliers}.")
    return lines + (wrap(f"Reason: {step.reason}.", width) if step.reason else [])


def _working(lines: Sequence[DerivationLine], width: int) -> Iterator[str]:
    """Set each chain with its relations in line, and its reasons at the right margin."""
    indent = ""
    for line in lines:
        start, margin = indent, replay_text.margin(line)
        if line.left is not None:
            start = f"  {line.left} "
            indent = " " * (len(start) if len(start) <= _LONGEST_LEFT else 6)
            if line.because and len(start) > _LONGEST_LEFT:
                yield start
                start = indent
        *full, last = _wrap(_tied_terms(line.right.text), width, start, indent + "    ")
        yield from full
        if len(last) + len(margin) + 2 > width:
            yield last
            last = ""
        yield last + margin.rjust(width - len(last))


def _wrap(text: str, width: int, first: str = "", others: str = "") -> list[str]:
    lines = wrap(
        text,
        width,
        initial_indent=first,
        subsequent_indent=others,
        break_on_hyphens=False,
        break_long_words=False,
    )
    return [line.replace(_TIE, " ") for line in lines]


def _tied_terms(formula: str) -> str:
    """Let a formula break only before the sign of one of its outermost terms."""
    depths = accumulate((c in "([") - (c in ")]") for c in formula)
    return "".join(
        _TIE if c == " " and (depth or formula[i + 1 : i + 3] not in ("+ ", "- ")) else c
        for i, (c, depth) in enumerate(zip(formula, depths))
    )


def _formula(text: str, width: int) -> list[str]:
    """Indent a formula. A matrix that is too long for one line gets a line for each row."""
    if len(text) + 2 <= width or "; " not in text:
        return wrap(text, width, initial_indent="  ", subsequent_indent="      ")
    bracket = text.rindex("[", 0, text.index("; "))
    return f"  {text}".replace("; ", ";\n" + " " * (bracket + 3)).splitlines()


@document.register
def _document(thing: Replay | Claim) -> dict[str, Any]:
    replay = _as_replay(thing)
    data = {
        "passed": replay.passed,
        "claims": [_claim(claim) for claim in replay],
        "facts": [{"id": f.id, "name": f.name, "text": f.text} for f in replay.facts],
        "notation": [" ".join(map(str, (s.text, *s.formulas))) for s in replay.notation],
    }
    if not replay.kernels:
        return data
    return envelope(replay.kernels[0], notes_of(replay)) | {"verdict": replay.verdict} | data


def _claim(claim: Claim) -> dict[str, Any]:
    keys = ("id", "name", "title", "status", "method", "passed")
    return {key: getattr(claim, key) for key in keys} | {
        "cites": list(claim.cites),
        "facts": list(claim.facts),
        "steps": list(map(_step, claim.steps)),
    }


def _line(line: DerivationLine) -> dict[str, str | None]:
    return {key: str(value) if value else None for key, value in line._asdict().items()}


def _step(step: Step) -> dict[str, Any]:
    def texts(row: Sequence[GridEntry]) -> list[str]:
        return [str(c) if isinstance(c, str | Math) else number_text(c) for c in row]

    return {
        "kind": step.kind,
        "part": step.part,
        "text": step.text,
        "cites": list(step.cites),
        "lines": list(map(_line, step.lines)),
        "formulas": texts(step.formulas),
        "passed": step.passed,
        "reason": step.reason or None,
        "values": texts(step.values),
        "tables": [
            {"header": texts(t.header), "rows": list(map(texts, t.rows))} for t in step.tables
        ],
    }


@sources.register
def _sources(result: Replay) -> Iterable[object]:
    return result.kernels


@own_form.register
def _typeset(thing: Replay | Claim, medium: str) -> str | None:
    if medium == "markdown":
        return markdown(_as_replay(thing))
    return latex(_as_replay(thing)) if medium == "latex" else None
