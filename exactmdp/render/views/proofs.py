"""Replays of the paper."""

from collections.abc import Iterable, Iterator, Sequence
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
from exactmdp.replay_results import SETTING, Claim, GridEntry, Math, Replay, Step

_WIDTH = 72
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
        blocks.append(Text("`exactmdp replay CLAIM` shows the steps of a claim."))
    shown = [claim for claim in replay if replay.detailed or not claim.passed]
    for claim in shown:
        blocks.append(Headline(replay_text.heading(claim)))
        blocks += _steps(claim.steps, [replay_text.mark(step, replay) for step in claim.steps])
    if shown and replay.notation:
        lines = [[line] for step in replay.notation for line in _lines(step, _WIDTH + _MARK_WIDTH)]
        blocks += [Headline("Notation"), Table("", [""], lines), Text(replay_text.LEGEND)]
    return blocks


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
    lines = wrap(step.text, width, break_on_hyphens=False)
    for formula in (*map(str, step.formulas), *(f"computed: {value}" for value in step.values)):
        lines += _formula(formula, width)
    return lines + (wrap(f"Reason: {step.reason}.", width) if step.reason else [])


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
        "notation": [" ".join(map(str, (s.text, *s.formulas))) for s in replay.notation],
    }
    if not replay.kernels:
        return data
    return envelope(replay.kernels[0], notes_of(replay)) | {"verdict": replay.verdict} | data


def _claim(claim: Claim) -> dict[str, Any]:
    keys = ("id", "name", "title", "method", "passed")
    return {key: getattr(claim, key) for key in keys} | {"steps": list(map(_step, claim.steps))}


def _step(step: Step) -> dict[str, Any]:
    def texts(row: Sequence[GridEntry]) -> list[str]:
        return [str(c) if isinstance(c, str | Math) else number_text(c) for c in row]

    return {
        "kind": step.kind,
        "text": step.text,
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
